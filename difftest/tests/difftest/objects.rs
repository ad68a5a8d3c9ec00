//! Inputs that are not trees of plain data: rings, instances and overloaded callbacks.

use faithful_difftest::{Doubt, Replay, Verdict};

use crate::case;

const AROUND: &str = "let p = r, n = 0; do { n += p.x; p = p.next } while (p !== r); return n";

#[test]
fn a_type_that_always_holds_itself_is_built_as_a_ring() {
    assert!(case("r: Ring", AROUND, AROUND).agreement().returned() > 1000);
    let short = case("r: Ring", AROUND, "return 0 + r.x + (r.next === r ? 0 : r.next.x)").assuming(&["integers"]);
    let calls = short.difference().calls;
    assert!(calls.contains("Object.assign(x3, {"), "{calls}");
    assert!(matches!(short.session().replay_sample(&format!("{calls}[0]")).unwrap(), Replay::Differ(_)));
    assert_eq!(case("e: Edge", "return e.face.edge === e", "return true").difference().original, "returns false");
}

#[test]
fn untyped_code_that_walks_in_a_circle_is_given_rings() {
    let original = "let p = r, n = 0; do { n++; p = p.next } while (p !== r); return n";
    let rewrite = "let p = r, n = 0; do { n++; p = p.next } while (p !== r); return Math.min(n, 2)";
    assert_eq!(case("r: any", original, rewrite).difference().original, "returns 3");
}

#[test]
fn an_instance_is_tested_as_far_as_its_public_fields_go() {
    let point = |original, rewrite| case("p: Point", original, rewrite).verdict();
    assert!(matches!(point("p.x += p.y; return p", "p.x = p.y + p.x; return p"), Verdict::Agree(_)));
    assert!(matches!(point("return p.x", "return p.y"), Verdict::Differ(_)));
    let lacks = Verdict::Inconclusive(Doubt::Unbuildable { types: vec!["Point".into()] });
    for beyond in ["p.norm()", "p.name", "p instanceof Object", "({ ...p })", "'z' in p", "p.z = 1"] {
        let hidden = format!("try {{ if (p.x === 7) {beyond} }} catch {{}} return 1");
        assert_eq!(case("p: Point", "return 1", &hidden).verdict(), lacks, "{beyond}");
    }
    assert_eq!(point("return p.x > 0 ? p.norm() : 0", "return p.x > 0 ? 1 : 0"), lacks);
}

#[test]
fn an_overloaded_callback_is_built_if_its_results_agree() {
    case("set: { (n: number): void; (s: string): void }", "set(1)", "set('1')").difference();
}

#[test]
fn an_input_that_reaches_an_absent_package_never_agrees() {
    let verdict = |original, rewrite| case("n: number", original, rewrite).verdict();
    let absent = Verdict::Inconclusive(Doubt::AbsentImport { modules: vec!["gone".into()] });
    let hidden = "try { if (n === 7) typeof unavailableImport.gone } catch {} return 1";
    assert_eq!(verdict(hidden, hidden), absent);
    assert_eq!(verdict("return 1", hidden), absent);
    assert!(matches!(verdict(hidden, "return n === 8 ? 2 : 1"), Verdict::Differ(_)));
}
