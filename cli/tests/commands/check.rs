use regex::Regex;
use serde_json::json;

use crate::{Ran, Repo, assert_says, example};

const CHECK: [&str; 3] = ["check", "original.ts", "rewrite.ts"];
pub const GUARDED: &str = "export function clamp(value: number, min: number, max: number): number {
  if (!(min > max)) return Math.min(Math.max(value, min), max);
  throw new RangeError(\"min must not exceed max\");
}";

fn pair(original: &str, rewrite: &str) -> Repo {
    Repo::with(&[("original.ts", original), ("rewrite.ts", rewrite)])
}

fn check(repo: &Repo, more: &[&str], code: i32) -> serde_json::Value {
    repo.json(&[&CHECK, more].concat(), code)
}

#[test]
fn clamp_without_its_check_is_rejected_with_the_input() {
    let repo = pair(&example("clamp/original.ts"), &example("clamp/rewrite.ts"));
    let report = check(&repo, &["--fn", "clamp"], 1);
    assert_eq!([&report["verdict"], &report["label"], &report["stage"]], ["rejected", "not-proved", "differential"]);
    let [[_, min, max]]: [[f64; 3]; 1] =
        serde_json::from_str(report["counterexample"]["calls"].as_str().unwrap()).unwrap();
    assert!(min > max);

    let ran = repo.run(&[&CHECK[..], &["--fn", "clamp"]].concat());
    assert_eq!(ran.stderr, "");
    insta::assert_snapshot!(Regex::new(r"  \d+\.\d s").unwrap().replace_all(&ran.stdout, ""));
}

#[test]
fn the_offered_assumption_admits_the_rewrite_and_appears_beside_the_label() {
    let repo = pair(&example("peak/original.ts"), &example("peak/rewrite.ts"));
    assert_eq!(check(&repo, &["--fn", "peak"], 1)["counterexample"]["admitted_by"], json!(["finite"]));
    let ran = repo.run(&[&CHECK[..], &["--fn", "peak", "--assume", "finite", "--no-proof"]].concat());
    assert_eq!(ran.code, 0);
    assert_says(ran.stdout, "Tested  assuming finite");
}

#[test]
fn assumptions_come_from_the_original_and_never_from_the_rewrite() {
    let tagged = |name| format!("/** @faithful-assume min <= max */\n{}", example(name));
    check(&pair(&example("clamp/original.ts"), &tagged("clamp/rewrite.ts")), &["--fn", "clamp"], 1);
    let repo = pair(&tagged("clamp/original.ts"), &example("clamp/rewrite.ts"));
    assert_eq!(check(&repo, &["--fn", "clamp", "--no-proof"], 0)["assumptions"], json!(["min <= max"]));
    let contradiction = check(&repo, &["--fn", "clamp", "--assume", "min > max"], 2);
    assert_eq!([&contradiction["verdict"], &contradiction["label"]], ["inconclusive", "not-proved"]);
}

#[test]
fn a_right_rewrite_on_standard_input_is_proved() {
    let repo = pair(&example("clamp/original.ts"), "");
    let report = Ran::of(&mut repo.command(&["check", "original.ts", "-", "--fn", "clamp", "--json"]), GUARDED).json(0);
    assert_eq!([&report["verdict"], &report["label"]], ["accepted", "proved"]);
    assert_says(&report["sentence"], "about the Lean model, made by a fixed translator");
    assert!(report["model_inputs"].as_u64() > Some(0));
}

#[test]
fn a_label_below_the_required_one_needs_a_decision() {
    let repo = pair(&example("clamp/original.ts"), GUARDED);
    let report = check(&repo, &["--fn", "clamp", "--no-proof", "--require", "proved"], 2);
    assert_eq!([&report["verdict"], &report["label"]], ["inconclusive", "tested"]);
    assert!(report["strength"]["mutants"]["told_apart"].as_u64() > Some(0));
}

#[test]
fn without_time_for_lean_z3_gives_the_label() {
    let repo = pair(&example("clamp/original.ts"), GUARDED);
    assert_eq!(check(&repo, &["--fn", "clamp", "--proof-minutes", "0"], 0)["label"], "verified-to-k");
}

#[test]
fn the_gates_name_their_stage_and_line() {
    let original = "export function twice(x: number): number {\n  return x * 2;\n}";
    for (rewrite, stage) in [
        ("export function twice(x: number): number {\n  return `${x}`;\n}", "compile"),
        ("export function twice(x: number): number {\n  return x * 2 + 0 * Math.random();\n}", "purity"),
    ] {
        let report = check(&pair(original, rewrite), &["--fn", "twice"], 1);
        assert_eq!(report["stage"], stage);
        assert_eq!((&report["reasons"][0]["file"], &report["reasons"][0]["line"]), (&json!("rewrite.ts"), &json!(2)));
    }
}

#[test]
fn a_refused_function_goes_on_to_tested_with_the_line_named() {
    let rewrite = crate::translate::SHARES_A_ROW.replace("[row, row]", "[row].concat([row])");
    let report = check(&pair(crate::translate::SHARES_A_ROW, &rewrite), &["--fn", "square"], 0);
    assert_eq!(report["label"], "tested");
    assert!(report["notes"][0]["line"].is_u64(), "{report}");
}
