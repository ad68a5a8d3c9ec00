use crate::{Repo, assert_says, example};

/// One fresh object in two places has no model.
pub const SHARES_A_ROW: &str = "export function square(x: number): number[][] {
  const row = [x, x];
  return [row, row];
}";

#[test]
fn emits_only_the_model_on_standard_output_and_the_same_for_crlf_and_a_bom() {
    let windows = format!("\u{feff}{}", example("tags.ts").replace('\n', "\r\n"));
    let repo = Repo::with(&[("tags.ts", &example("tags.ts")), ("windows/tags.ts", &windows)]);
    let lean = repo.run(&["translate", "tags.ts", "--fn", "uniqueTags", "--emit", "lean"]);
    assert_says(&lean.stdout, "def ");
    assert_says(lean.stderr, "Translated");
    let report = repo.json(&["translate", "tags.ts", "--fn", "uniqueTags", "--emit", "lean", "--repo", "windows"], 0);
    assert_eq!([&report["translated"], &report["testable"]], [true, true]);
    assert_eq!(report["emitted"], lean.stdout);
    assert_says(repo.run(&["translate", "tags.ts", "--fn", "uniqueTags", "--emit", "smt"]).stdout, "(declare-");
}

#[test]
fn a_refusal_has_a_code_a_line_and_a_hint() {
    let report = Repo::with(&[("square.ts", SHARES_A_ROW)]).json(&["translate", "square.ts", "--fn", "square"], 2);
    assert_eq!([&report["translated"], &report["testable"]], [false, true]);
    let refusal = &report["refusal"];
    assert!(refusal["code"].is_string() && refusal["message"].is_string() && refusal["help"].is_string());
    let line = SHARES_A_ROW.lines().nth(refusal["line"].as_u64().unwrap() as usize - 1).unwrap();
    assert_eq!(refusal["excerpt"], line.trim());
}

#[test]
fn an_impure_function_is_an_error_and_still_gets_its_answer() {
    let repo = Repo::with(&[("age.ts", "export const age = (born: number) =>\n  Date.now() - born;\n")]);
    let report = repo.json(&["translate", "age.ts", "--fn", "age"], 3);
    assert_eq!([&report["translated"], &report["testable"]], [false, false]);
    assert_eq!([&report["refusal"]["line"], &report["error"]["line"]], [2, 2]);
}
