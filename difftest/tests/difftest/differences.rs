use faithful_difftest::{Aspect, Replay};
use faithful_ir::Named;

use crate::{Case, case};

/// The printed call must show the difference too, when it is evaluated as a sample.
fn shows(case: Case, aspect: Aspect, point: &str) {
    let difference = case.difference();
    assert_eq!((difference.aspect, difference.point.as_str()), (aspect, point), "on {}", difference.calls);
    if let ([_], None) = (&difference.shown[..], case.result) {
        let replay = case.session().replay_sample(&format!("{}[0]", difference.calls)).unwrap();
        assert!(matches!(replay, Replay::Differ(_)), "{} gave {replay:?}", difference.calls);
    }
}

#[test]
fn shrinks_to_the_plainest_call() {
    let difference = case("xs: number[]", "return xs.toSorted((a, b) => a - b)", "return xs.toSorted()")
        .assuming(&["xs.every((x) => x >= 0)"])
        .difference();
    assert!(["[[[2, 10]]]", "[[[10, 2]]]"].contains(&difference.calls.as_str()), "{}", difference.calls);
    assert_eq!((difference.original.as_str(), difference.rewrite.as_str()), ("returns [2, 10]", "returns [10, 2]"));
    assert_eq!(difference.expected.as_deref(), Some("[2, 10]"));
    assert_eq!(difference.probe.map(|it| (it.actual, it.expected)), Some(("result[0]".into(), "2".into())));
    assert_eq!(difference.admitted_by, []);
}

#[test]
fn compares_key_order_prototypes_and_holes() {
    let keys = r#"the keys of the result are ["a", "b"] in the original and ["b", "a"] in the rewrite"#;
    shows(case("", "return { a: 1, b: 1 }", "return { b: 1, a: 1 }"), Aspect::Result, keys);
    let prototype = "the result is {} in the original and Object.create(null) in the rewrite";
    shows(case("", "return {}", "return Object.create(null)"), Aspect::Result, prototype);
    let hole = "`result[0]` is undefined in the original and a hole in the rewrite";
    shows(case("", "return [undefined]", "return new Array(1)"), Aspect::Result, hole);
    let order = "`result<item 0>` is 1 in the original and 2 in the rewrite";
    shows(case("", "return new Set([1, 2])", "return new Set([2, 1])"), Aspect::Result, order);
}

#[test]
fn compares_sharing() {
    let copy = "the result is a new object in the original and one of the caller's objects in the rewrite";
    shows(case("xs: number[]", "return [...xs]", "return xs"), Aspect::Sharing, copy);
    let rows = "`result[1]` is shared with another place in the rewrite only";
    shows(case("", "return [[], []]", "return new Array(2).fill([])"), Aspect::Sharing, rows);
    let view = case("b: Uint8Array", "return b.slice(1)", "return b.subarray(1)").difference();
    assert_eq!(view.point, "the result shares memory with an argument in the rewrite only");
}

#[test]
fn passes_one_object_twice() {
    let aliased =
        case("a: { n: number }, b: { n: number }", "a.n = 1; b.n = 2; return a.n", "a.n = 1; b.n = 2; return 1");
    assert_eq!(aliased.difference().calls, "((x1) => [[x1, x1]])({ n: 1 })");
}

#[test]
fn compares_the_arguments_after_a_throw() {
    let early = case(
        "o: { n: 1 | 2 }",
        "if (o.n === 1) throw new Error('no')",
        "if (o.n++ === 1) throw new Error('no'); o.n--",
    );
    shows(early, Aspect::Arguments, "after the call, `o.n` is 1 in the original and 2 in the rewrite");
}

#[test]
fn compares_only_messages_that_the_code_wrote() {
    let point = r#"the original throws Error("a"), and the rewrite throws Error("b")"#;
    shows(case("b: boolean", "if (b) throw new Error('a')", "if (b) throw new Error('b')"), Aspect::Ending, point);
    case("b: boolean", "if (b) null.x", "if (b) undefined.y").agreement();
}

#[test]
fn compares_the_calls_of_callbacks() {
    let early = case(
        "xs: T[], keep: (x: T) => boolean",
        "return xs.filter((x) => keep(x))[0]",
        "return xs.find((x) => keep(x))",
    );
    let difference = early.difference();
    assert_eq!(difference.point, "the number of callback calls is 2 in the original and 1 in the rewrite");
    assert_eq!(difference.probe.map(|it| it.actual).as_deref(), Some("log.length"));
    assert_eq!(difference.admitted_by, [Named::PureCallbacks]);
}

#[test]
fn tries_callbacks_that_mutate() {
    let original = "for (let i = 0; i < xs.length; i++) visit(xs[i])";
    let difference =
        case("xs: number[], visit: (x: number) => void", original, "for (const x of [...xs]) visit(x)").difference();
    assert_eq!(difference.admitted_by, [Named::PureCallbacks]);
}

#[test]
fn calls_a_returned_function() {
    let curried = case("", "return (x) => x > 2", "return (x) => x >= 2");
    let point = "on calling `result(2)`, the result is false in the original and true in the rewrite";
    shows(Case { result: Some("(x: number) => boolean"), ..curried }, Aspect::Result, point);
    assert_eq!(curried.difference().aspect, Aspect::Result, "also where its type is unknown");
}

#[test]
fn calls_several_times() {
    let reused = Case { module: "const EMPTY = [];", ..case("n: number", "return []", "return EMPTY") };
    let point = "after the last call, the result of call 2 is shared with another place in the rewrite only";
    shows(reused, Aspect::Later, point);
    let stale = Case { module: "const word = /a/g;", ..case("s: string", "return /a/.test(s)", "return word.test(s)") };
    assert_eq!(stale.difference().calls, r#"[["a"], ["a"]]"#);
}

#[test]
fn offers_the_assumption_that_admits_a_narrow_difference() {
    let admitted = |case: Case| case.difference().admitted_by;
    assert_eq!(admitted(case("x: number", "return x - x", "return 0")), [Named::Finite]);
    assert_eq!(admitted(case("x: number", "return x + 0", "return x")), [Named::NoNegativeZero]);
    assert_eq!(admitted(case("s: string", "return false", "return s in {}")), [Named::PlainKeys]);
    assert_eq!(admitted(case("xs: 1[]", "return xs.reduce((a) => a)", "return xs[0]")), [Named::NoThrow]);
    assert_eq!(admitted(case("x: number", "return Math.floor(x)", "return Math.ceil(x)")), [Named::Integers]);
}

#[test]
fn solves_for_needles() {
    let needle = case("x: number", "return true", "return (Math.imul(x, 0x2545f491) + 0x1234567 | 0) !== 77");
    assert_eq!(needle.assuming(&["x === (x | 0)"]).difference().aspect, Aspect::Result);
    let hash = "const hash = (s) => [...s].reduce((h, c) => Math.imul(h ^ c.charCodeAt(0), 16777619), 2166136261);";
    let collision =
        Case { module: hash, ..case("a: string, b: string", "return a === b", "return hash(a) === hash(b)") };
    assert_eq!(collision.difference().rewrite, "returns true");
}

#[test]
fn builds_strings_from_the_regexes() {
    let date = case("s: string", r"return /^\d{4}-(0\d|1[0-2])T$/.test(s)", r"return /^\d{4}-[01]\dT$/.test(s)");
    assert_eq!(date.difference().rewrite, "returns true");
}

#[test]
fn overflows_counters_and_the_stack() {
    let counter = case("xs: string[]", "return xs.length", "return new Uint16Array([xs.length])[0]").difference();
    assert!(counter.calls.contains("length: 655"), "{}", counter.calls);
    for large in [
        case("xs: number[]", "return xs.reduce((a, b) => Math.max(a, b), 0)", "return Math.max(0, ...xs)"),
        case("o: Record<string, 1>", "return Object.keys(o).length", "return [].push(...Object.keys(o))"),
        case("l: List | null", "let n = 0; for (; l; l = l.next) n++; return n", "return l ? 1 + f(l.next) : 0"),
    ] {
        assert_eq!(large.difference().aspect, Aspect::Stack, "{}", large.rewrite);
    }
}

#[test]
fn an_original_that_expects_cycles_is_given_some() {
    let original = "const seen = new Set(); for (; l && !seen.has(l); l = l.next) seen.add(l); return seen.size";
    let difference =
        case("l: List | null", original, "let n = 0; for (; l && n < 1e6; l = l.next) n++; return n").difference();
    assert_eq!(difference.calls, "[[((inner) => Object.assign(inner, { next: inner }))({})]]");
}

#[test]
fn a_rewrite_must_end() {
    let original = "return step > 0 ? Math.ceil(3 / step) : 0";
    let hang =
        case("step: 0 | 1", original, "let n = 0; for (let i = 0; i < 3; i += step) try { n++ } catch {} return n")
            .difference();
    assert_eq!((hang.aspect, hang.calls.as_str()), (Aspect::Hang, "[[0]]"));
}
