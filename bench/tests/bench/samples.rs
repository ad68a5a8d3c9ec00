use std::fs;

use faithful_ir::Named;
use insta::assert_snapshot;

use crate::{Case, on, said};

fn from_file(name: &str, text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    said(on(&format!("@{}", path.display()), "(xs) => xs")).replace(&format!("{}/", folder.path().display()), "")
}

#[test]
fn describes_each_argument() {
    let rows =
        "Array.from({ length: 1200 }, (_, id) => ({ id, team: 't' + id % 3, tags: id % 2 ? [1, 2] : undefined }))";
    assert_snapshot!(said(on(&format!("[{rows}, new Set([1.5, 4]), {{ deep: true }}, 'x'.repeat(50), () => 1] // note"), "() => 0")), @"
    xs: 1,200 objects (id: all distinct, 0 to 1199; team: 3 distinct; tags: length 2, 600 missing)
    argument 2: a Set of 2 numbers (all distinct, 1.5 to 4)
    argument 3: { deep: true }
    argument 4: a string of 50 characters
    argument 5: a function
    ");
}

#[test]
fn reads_json_and_modules() {
    assert_snapshot!(from_file("a.json", "\u{feff}[{\"__proto__\": 1}]\r\n"), @"xs: { __proto__: 1 }");
    assert_snapshot!(from_file("a.ts", "const n: number = 3;\nexport default [[n, n + 1]];"), @"xs: 2 numbers (all distinct, 3 to 4)");
    assert_snapshot!(from_file("a.cjs", "module.exports = () => [7];"), @"xs: 7");
}

#[test]
fn says_what_is_wrong_with_a_file() {
    assert_snapshot!(said(on("@absent.json", "() => 0")), @"cannot read the sample ./absent.json");
    assert_snapshot!(from_file("a.json", "[1,\n]"), @"the sample does not give a list of arguments: a.json: expected value at line 2 column 1");
    assert_snapshot!(from_file("a.ts", "\nexport default [1, ;"), @"the sample does not give a list of arguments: a.ts: line 2: Expression or comma expected.");
    assert_snapshot!(from_file("a.ts", "import fs from 'node:fs'; export default [fs];"), @"the sample does not give a list of arguments: Error: a sample cannot import node:fs");
    assert_snapshot!(from_file("a.ts", "export const rows = [1];"), @"the sample does not give a list of arguments: Error: the module does not export an array by default");
}

#[test]
fn says_what_is_wrong_with_an_expression() {
    assert_snapshot!(said(on("[1,", "() => 0")), @"the sample does not give a list of arguments: SyntaxError: Unexpected token ')'");
    assert_snapshot!(said(on("42", "() => 0")), @"the sample does not give a list of arguments: TypeError: it is not an array");
    assert_snapshot!(said(on("[rows]", "() => 0")), @"the sample does not give a list of arguments: ReferenceError: rows is not defined");
    assert_snapshot!(said(on("[1, 2]", "(xs) => xs.map(String)")), @"the original does not return on the sample: TypeError: xs.map is not a function");
}

#[test]
fn a_sample_must_satisfy_the_assumptions() {
    let under =
        |named, assume, sample| said(Case { original: "() => 0", sample, named, assume, ..Case::default() }.prepare());
    assert_snapshot!(under(&[Named::Integers], None, "[new Map([[1, { a: [0.5] }]])]"), @"the sample does not satisfy the assumptions: `integers` does not hold");
    assert_snapshot!(under(&[Named::Finite], None, "[new Float64Array([NaN])]"), @"the sample does not satisfy the assumptions: `finite` does not hold");
    assert_snapshot!(under(&[Named::NoNegativeZero], None, "[-0]"), @"the sample does not satisfy the assumptions: `no-negative-zero` does not hold");
    assert_snapshot!(under(&[Named::PlainKeys], None, "[['constructor']]"), @"the sample does not satisfy the assumptions: `plain-keys` does not hold");
    assert_snapshot!(under(&[], Some("(xs) => xs.length > 1"), "[[1]]"), @"the sample does not satisfy the assumptions: an assumed expression is false");
    assert_snapshot!(under(&Named::ALL, Some("(xs) => xs.length > 1"), "[[1, 2]]"), @"xs: 2 numbers (all distinct, 1 to 2)");
}

#[test]
fn stops_an_original_that_never_returns() {
    assert_snapshot!(said(on("[]", "() => { for (;;); }")), @"the original does not return on the sample: it takes more than 5 s");
}
