use faithful_bench::{Bench, Options, Subject};
use faithful_ir::Named;
use faithful_sandbox::{Compiler, Files, Target};
use insta::assert_snapshot;

use crate::{said, script, toolchain};

/// `declaration` gives the types of `f`, and `code` its JavaScript.
fn input(declaration: &str, code: &str, named: &[Named], assume: Option<&str>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("f.ts");
    std::fs::write(&file, format!("export {declaration} {{}}")).unwrap();
    let target = Target { file, function: "f".into(), files: Files::default() };
    let signature = Compiler::start(&toolchain()).unwrap().signature(&target).unwrap().signature;
    let precondition = assume.map(script);
    let subject = Subject {
        signature: &signature,
        original: &script(code),
        named,
        precondition: precondition.as_ref(),
        sample: None,
    };
    said(Bench::prepare(&toolchain(), &subject, Options::default()))
}

#[test]
fn references_join_and_repeat() {
    let declaration =
        "function f(orders: { buyer: string; total: number; status: string }[], users: { email: string }[])";
    let code =
        "(orders, users) => () => orders.filter((o) => o.status === 'paid' && users.some((u) => u.email === o.buyer))";
    let mostly_join = "(orders, users) => { const known = new Set(users.map((u) => u.email));
        return orders.filter((o) => known.has(o.buyer)).length * 2 > orders.length; }";
    assert_snapshot!(input(declaration, code, &[], Some(mostly_join)), @"
    orders: 1,000 objects (buyer: 664 distinct; total: 991 distinct, 0.63 to 499.9; status: 25 distinct)
    users: 1,000 objects (email: 671 distinct)
    ");
}

#[test]
fn callbacks_read_a_field_that_repeats() {
    let declaration = "function f<T, K>(items: T[], keyOf: (item: T) => K, keep: (item: T) => boolean)";
    let useful =
        "(items, keyOf, keep) => { const keys = new Set(items.map(keyOf)).size, kept = items.filter(keep).length;
        return keys > 100 && keys < items.length && kept > 100 && kept < items.length; }";
    assert_snapshot!(input(declaration, "() => 0", &[], Some(useful)), @"
    items: 1,000 objects (id: all distinct, 1 to 1000; key: 654 distinct; value: 660 distinct, 1 to 1099)
    keyOf: a function
    keep: a function
    ");
}

#[test]
fn honours_the_assumptions() {
    let sorted = "(prices, k) => k === 7 && prices.every((p, i) => i === 0 || prices[i - 1] < p)";
    assert_snapshot!(input("function f(prices: number[], k: number)", "() => 0", &[Named::Integers], Some(sorted)), @"
    prices: 1,000 numbers (all distinct, 1 to 1000)
    k: 7
    ");
}

#[test]
fn builds_trees_grids_and_dictionaries() {
    let declaration = "interface Tree { id: number; children: Tree[] }
        export function f(tree: Tree, grid: number[][], ages: Record<string, number>, ...bytes: Uint8Array[])";
    let large =
        "(tree) => { const count = (t) => t.children.reduce((n, c) => n + count(c), 1); return count(tree) > 500; }";
    assert_snapshot!(input(declaration, "() => 0", &[], Some(large)), @"
    tree: { id: 1; children: 3 objects (id: all distinct, 2 to 730; children: length 3) }
    grid: 64 arrays (length 64)
    ages: an object with 1,000 keys
    bytes: 1,000 objects (length 1 to 4)
    ");
}

#[test]
fn keeps_an_exponential_function_small() {
    let described =
        input("function f(n: number)", "function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2); }", &[], None);
    assert!(["n: 4", "n: 12", "n: 20", "n: 28"].contains(&&*described), "{described}");
}

#[test]
fn says_when_it_cannot() {
    assert_snapshot!(input("function f(x: number)", "() => 0", &[], Some("(x) => x < x")), @"could not build an input to time the function on: an assumed expression is false");
    assert_snapshot!(input("function f(x: WeakMap<object, 1>)", "() => 0", &[], None), @"could not build an input to time the function on: TypeError: no value of type `WeakMap<object, 1>` can be built");
}
