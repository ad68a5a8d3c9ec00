//! The text of queries, the check against V8, and cancellation.

use std::time::Duration;

use faithful_difftest::Side;
use faithful_ir::{Ending, Stmt, Value};
use faithful_smt::{CrossCheck, Effort, Solver, Undecided, Verdict};
use faithful_toolchain::{Cancel, Program};

use crate::support::{Pair, TOOLCHAIN, solver};

const TEXT: &str = r#"export const f = (s: string, n: number) => (s === ")\n(assert false)\u2028" ? n + 1 : n);"#;

fn pair() -> Pair {
    Pair::load(TEXT, &TEXT.replace("n + 1", "1 + n"), "f", &[]).unwrap()
}

fn z3(query: &str) -> String {
    TOOLCHAIN.command(Program::Z3).unwrap().arg("-in").run(query, Duration::from_secs(60)).unwrap().stdout
}

#[test]
fn the_delivered_query_is_unsat_and_the_same_every_time() {
    let [first, second] = [(); 2].map(|()| match pair().compare(Effort::Quick) {
        Verdict::Verified(unsat) => unsat.query().to_owned(),
        other => panic!("{other:?}"),
    });
    assert_eq!(first, second);
    assert_eq!(z3(&first), "unsat\n");
    assert!(first.lines().all(|line| line.starts_with(';') || !line.contains("assert false")));
}

#[test]
fn z3_reads_what_is_emitted() {
    let comparison = pair().comparison;
    assert_eq!(z3(&faithful_smt::emit(&comparison.model, &comparison.original).unwrap()), "sat\n");
    assert_eq!(z3(&faithful_smt::emit_comparison(&comparison).unwrap()), "unsat\n");
}

#[test]
fn a_model_that_ends_otherwise_than_v8_is_reported() {
    let mut pair = pair();
    let mut trials = pair.trials(Side::Original);
    trials.iter_mut().for_each(|trial| trial.expected.ending = Ending::Return(Value::num(1234.5)));
    let checked = solver().cross_check(&pair.comparison.model, &pair.comparison.original, &trials).unwrap();
    assert!(matches!(checked, CrossCheck::Disagrees { .. }), "{checked:?}");
}

#[test]
fn a_precondition_that_turns_real_inputs_away_is_reported() {
    let mut pair = Pair::load(TEXT, TEXT, "f", &["n > 0"]).unwrap();
    let trials = pair.trials(Side::Original);
    let mut model = pair.comparison.model.clone();
    model.precondition = Pair::load(TEXT, TEXT, "f", &["n < 0"]).unwrap().comparison.model.precondition;
    let checked = solver().cross_check(&model, &pair.comparison.original, &trials).unwrap();
    assert!(matches!(checked, CrossCheck::Disagrees { .. }), "{checked:?}");
}

#[test]
fn reaching_what_the_model_does_not_describe_gives_no_verdict() {
    let mut pair = pair();
    pair.comparison.original.body = vec![Stmt::Stuck("a getter".into())];
    pair.comparison.rewrite = pair.comparison.original.clone();
    let verdict = pair.compare(Effort::Quick);
    assert!(matches!(&verdict, Verdict::Undecided(Undecided::Stuck(why)) if why == "a getter"), "{verdict:?}");
}

#[test]
fn a_huge_unrolling_is_refused() {
    let source = "export function f(s: string) { for (let i = 0; i < 60; i++) s += s; return s; }";
    let verdict = Pair::load(source, source, "f", &[]).unwrap().compare(Effort::Quick);
    assert!(matches!(verdict, Verdict::Undecided(Undecided::TooLarge)), "{verdict:?}");
}

#[test]
fn a_cancelled_check_says_so() {
    let (mut pair, cancel) = (pair(), Cancel::new());
    let solver = Solver::new(&TOOLCHAIN, &cancel).unwrap();
    cancel.cancel();
    let verdict = solver.compare(&pair.comparison, Effort::Thorough, &mut pair.v8).unwrap();
    assert!(matches!(verdict, Verdict::Undecided(Undecided::Cancelled)), "{verdict:?}");
}
