use std::fs;

use serde_json::Value;

use crate::Repo;

const PRICES: &str = r#"import { RATE } from "./rate";
export function tax(net: number): number { return net * RATE; }
export function double(x: number): number { return x * 2; }
export function untouched(x: number): number { return x - 1; }
export function stamp(x: number): number { return Date.now() + x; }
export function gone(): number { return 1; }
"#;

/// `tax` breaks through a constant in another file, and `double` becomes an arrow with a helper in a new one.
fn edited() -> Repo {
    let repo = Repo::with(&[("src/prices.ts", PRICES), ("src/rate.ts", "export const RATE = 0.2;\n")]);
    repo.commit();
    repo.write("src/rate.ts", "export const RATE = 0.25;\n");
    repo.write("src/sum.ts", "export const sum = (a: number, b: number): number => a + b;\n");
    let prices = PRICES
        .replace(
            "function double(x: number): number { return x * 2; }",
            "const double = (x: number): number => sum(x, x);",
        )
        .replace("return x - 1;", "/* a comment */ return x - 1;")
        .replace("Date.now() + x", "x + Date.now()")
        .replace("export function gone(): number { return 1; }", "");
    repo.write("src/prices.ts", &format!("import {{ sum }} from \"./sum\";\n{prices}"));
    repo
}

fn listed(list: &Value, field: &str) -> Vec<String> {
    let line = |entry: &Value| format!("{} {}", entry["function"], entry.pointer(field).unwrap()).replace('"', "");
    list.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn checks_what_changed_names_what_it_skipped_and_touches_nothing() {
    let repo = edited();
    let index = fs::read(repo.path(".git/index")).unwrap();
    let report = repo.json(&["check", "--base", "HEAD", "--no-proof", "--sarif", "found.sarif"], 1);
    assert_eq!(listed(&report["functions"], "/verdict"), ["tax rejected", "double accepted"]);
    assert_eq!(listed(&report["skipped"], "/reason/code"), ["stamp clock", "gone removed", "sum new"]);
    assert_eq!(fs::read(repo.path(".git/index")).unwrap(), index);

    let sarif: Value = serde_json::from_str(&repo.read("found.sarif")).unwrap();
    let first = &sarif["runs"][0]["results"][0];
    assert_eq!([&first["ruleId"], &first["level"]], ["rewrite-rejected", "error"]);
    let place = &first["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "src/prices.ts");
    assert_eq!(place["region"]["startLine"], 3);
}

#[test]
fn shards_share_the_functions_out() {
    let repo = edited();
    let shard = |shard, code| {
        listed(&repo.json(&["check", "--base", "HEAD", "--no-proof", "--shard", shard], code)["functions"], "/verdict")
    };
    assert_eq!([shard("1/2", 1), shard("2/2", 0)], [["tax rejected"], ["double accepted"]]);
}

#[test]
fn one_named_function_reports_as_two_files_do() {
    let repo = edited();
    let report = repo.json(&["check", "prices.ts", "--fn", "tax", "--base", "HEAD", "--repo", "src"], 1);
    assert_eq!(report["verdict"], "rejected");
    assert!(report["counterexample"]["calls"].is_string());
    repo.json(&["check", "--fn", "stamp", "--base", "HEAD"], 3);
    assert_eq!(repo.json(&["check", "--base", "no-such-branch"], 3)["error"]["code"], "no_such_revision");
}

#[test]
fn a_file_that_no_longer_parses_fails_the_run() {
    let repo = Repo::with(&[("a.ts", "export const f = (x: number) => x;\n")]);
    repo.commit();
    assert_eq!(repo.json(&["check", "--base", "HEAD"], 0)["functions"], serde_json::json!([]));
    repo.write("a.ts", "export const f = (x: number) => ;\n");
    assert_eq!(repo.json(&["check", "--base", "HEAD"], 3)["failed"][0]["reason"]["code"], "syntax_error");
}

#[test]
fn a_function_is_followed_into_a_renamed_file() {
    let source = "export const paid = (x: number) => x > 0;\nexport const same = (x: number) => x;\n";
    let repo = Repo::with(&[("old.ts", source)]);
    repo.commit();
    repo.git(&["mv", "old.ts", "new.ts"]);
    repo.write("new.ts", &source.replace("x > 0", "x >= 0"));
    let report = repo.json(&["check", "--base", "HEAD", "--no-proof"], 1);
    assert_eq!(listed(&report["functions"], "/file"), ["paid new.ts"]);
    assert_eq!(listed(&report["skipped"], "/reason/code"), ["same moved"]);
}
