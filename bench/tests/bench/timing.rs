use faithful_bench::{Error, Options, Runtime, Verdict};

use crate::{Case, on, script};

const NUMBERS: &str = "[Array.from({ length: 1000 }, (_, i) => (i * 7919) % 1009)]";
const SORTS: &str = "(xs) => xs.toSorted((a, b) => a - b).length";

#[test]
fn measures_each_size_that_the_assumptions_allow() {
    let case = Case { original: SORTS, sample: NUMBERS, assume: Some("(xs) => xs.length >= 50"), ..Case::default() };
    let measured = case.prepare().unwrap().compare(&script("(xs) => xs.length")).unwrap();
    assert_eq!(measured.verdict, Verdict::Faster, "{measured:?}");
    assert!(measured.speedup.low <= measured.speedup.estimate && measured.speedup.estimate <= measured.speedup.high);
    assert_eq!(measured.by_size.iter().map(|row| row.size).collect::<Vec<_>>(), [100, 500, 1000]);
    assert!(measured.engine.starts_with("Deno "));
}

#[test]
fn a_function_that_writes_gets_a_fresh_input_for_each_call() {
    let marks = "(xs) => { if (xs[0].seen) throw new Error('reused'); xs[0].seen = true; }";
    let bench = on("[[{ seen: false }]]", marks).unwrap();
    assert!(bench.rank(&[&script(marks)]).unwrap()[0].is_some());
}

#[test]
fn every_process_sees_the_same_random_sample() {
    let bench = on("[Math.floor(Math.random() * 1e9)]", "() => 0").unwrap();
    let drawn = bench.input().arguments[0].strip_prefix("xs: ").unwrap();
    let insists = script(&format!("(x) => {{ if (x !== {drawn}) throw new Error(); }}"));
    assert!(bench.rank(&[&insists]).unwrap()[0].is_some());
}

#[test]
fn a_rewrite_that_throws_is_not_timed() {
    let bench = on(NUMBERS, SORTS).unwrap();
    let throws = script("() => { throw new Error('no'); }");
    assert_eq!(bench.rank(&[&throws]).unwrap(), [None]);
    assert!(matches!(bench.compare(&throws), Err(Error::RewriteFails { detail }) if detail == "no"));
}

#[test]
fn can_be_cancelled() {
    let options = Options::default();
    let bench = Case { original: SORTS, sample: NUMBERS, options: options.clone(), ..Case::default() }.prepare();
    options.cancel.cancel();
    assert!(matches!(bench.unwrap().compare(&script(SORTS)), Err(Error::Cancelled)));
}

#[test]
fn runs_on_node() {
    let node = crate::toolchain().path(faithful_toolchain::Program::Node).unwrap();
    let options = Options { runtime: Runtime::NodeAt(node), ..Options::default() };
    let original = "(xs) => { if (process.versions.deno) throw new Error(); return xs.toSorted().length; }";
    let bench = Case { original, sample: NUMBERS, options, ..Case::default() }.prepare().unwrap();
    let ranks = bench.rank(&[&script("(xs) => xs.length"), &script("(xs) => xs.no.such")]).unwrap();
    assert!(ranks[0].unwrap() > 1.0 && ranks[1].is_none(), "{ranks:?}");
}
