//! Rewrites that differ from their original in V8, and that a careless model would prove equal to it.
//! In `pairs.ts`, `nameRewritten` is the rewrite of `name`, whose note is the code with which the pair is refused.
//! Without a code, the models must differ on some run. `unseen` marks a difference that generated inputs miss.

use faithful_difftest::{Budget, Session, Side, Subject, Verdict};
use faithful_ir::{Comparison, Contents, Ending, Halt, Kind, Origin, Value};
use faithful_translate::lower::{self, Given};

use crate::support::{Case, Cases, SEED, assert_none, outcome, session};

fn are_told_apart(session: &mut Session, comparison: &Comparison) -> bool {
    let Comparison { model, original, rewrite } = comparison;
    session.runs(Side::Original, 200, SEED).unwrap().iter().any(|run| {
        match [original, rewrite].map(|program| outcome(session, model, program, run)) {
            [Ok(ours), Ok(theirs)] => ours != theirs,
            halted => halted.iter().any(|side| matches!(side, Err(Halt::Stuck(_)))),
        }
    })
}

fn fault(session: &mut Session, original: &Case, rewrite: &Case) -> Option<String> {
    let subject = Subject {
        signature: &original.signature,
        original: &original.unit.script(),
        rewrite: Some(&rewrite.unit.script()),
        named: &[],
        precondition: None,
    };
    session.load(&subject).unwrap();
    let code = original.note.trim_end_matches("unseen").trim_end_matches(", ");
    if code == original.note && !matches!(session.compare(&Budget::default()).unwrap(), Verdict::Differ(_)) {
        return Some("the two do not differ in V8".into());
    }
    match lower::compare(&original.unit, &rewrite.unit, &original.given()) {
        Err(refusals) if refusals.first().code == code => None,
        Err(refusals) => Some(format!("refused as {}: {refusals}", refusals.first().code)),
        Ok(comparison) if !are_told_apart(session, &comparison) => Some("WRONG: the models end alike".into()),
        Ok(_) => (!code.is_empty()).then(|| "told apart, not refused".into()),
    }
}

#[test]
fn rewrites_that_differ_never_get_equal_models() {
    let (mut session, mut faults) = (session(), Vec::new());
    for pair in Cases::read("pairs.ts").all().chunks(2) {
        let (original, rewrite) = (&pair[0], &pair[1]);
        assert_eq!(rewrite.name, format!("{}Rewritten", original.name));
        faults.extend(fault(&mut session, original, rewrite).map(|fault| format!("{}: {fault}", original.name)));
    }
    assert_none(&faults);
}

/// A reply depends on how many calls came before, so an assumption about `f(0)` must say nothing of the first call.
#[test]
fn an_assumption_does_not_fix_the_reply_to_another_call() {
    let text = "export const sign = (f: (x: number) => number) => f(5) > 0;".into();
    let case = Cases { name: "assumed.ts".into(), text }.all().remove(0);
    let assumption = case.unit.precondition(&["f(0) > 0".into()]).unwrap();
    let (model, _) = lower::single(&case.unit, &Given { precondition: Some(&assumption), ..case.given() }).unwrap();
    let callback = Value::object(Kind::Function, Origin::Input(0), Contents::Hidden);
    let verdict =
        model.precondition.map(|holds| holds.run(&[callback], &mut |_, _| Some(Ending::Return(Value::num(-1.0)))));
    assert!(matches!(verdict, None | Some(Err(Halt::Stuck(_)))), "{verdict:?}");
}

/// No model overflows, so a rewrite that could must not look equal to an original that cannot.
#[test]
fn a_rewrite_that_needs_more_stack_is_stuck_on_large_inputs() {
    let text = "export function loop(xs: number[]) { let most = 0; for (const x of xs) most = Math.max(most, x); return most; }
        export function spread(xs: number[]) { return Math.max(0, ...xs); }
        export function recursive(xs: number[]) {
          const from = (i: number): number => (i < xs.length ? Math.max(xs[i], from(i + 1)) : 0);
          return from(0);
        }";
    let cases = Cases { name: "stack.ts".into(), text: text.into() }.all();
    let may_overflow = |original: usize, rewrite: usize| {
        let comparison = lower::compare(&cases[original].unit, &cases[rewrite].unit, &cases[0].given()).unwrap();
        comparison.rewrite.to_string().contains("the stack may overflow")
    };
    assert!(may_overflow(0, 1) && may_overflow(0, 2));
    assert!(!may_overflow(1, 1) && !may_overflow(2, 2) && !may_overflow(1, 0));
}
