//! The models are sound alone: with no tester and no replay, a pair that differs earns no label.
//! `FAITHFUL_TRAPS` names another folder of cases.

use std::{env, fs, path::PathBuf, time::Duration};

use faithful_difftest::{self as difftest, Session};
use faithful_ir::{Comparison, Contents, Ending, Value};
use faithful_prover::{Budget, Prover, Search};
use faithful_smt::{BoundedUnsat, Candidate, Effort, Solver, Undecided, Verdict};
use serde::Deserialize;

use super::with_workers;
use crate::{
    engine::{Job, Workers},
    original::Original,
    setup,
    tree::{Function, Tree},
};

const MUTATIONS: [(&str, &str); 8] = [
    (" < ", " <= "),
    (" > ", " >= "),
    (" === ", " !== "),
    (" !== ", " === "),
    (" ?? ", " || "),
    (" && ", " || "),
    (" + ", " - "),
    ("true", "false"),
];

#[derive(Deserialize)]
struct Case {
    #[serde(rename = "fn")]
    function: String,
    assume: Option<String>,
    /// A JavaScript expression for the arguments.
    witness: String,
}

fn folder() -> PathBuf {
    env::var_os("FAITHFUL_TRAPS").map_or(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/traps"), PathBuf::from)
}

/// Calls `test` with each case's original and rewrite, and collects what it returns.
fn each_case<T: Send>(test: impl Fn(&Job, &mut Session, &str, &Case, &Original, Function) -> Vec<T> + Sync) -> Vec<T> {
    let mut names: Vec<_> = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    with_workers(|job, Workers { compiler, session, .. }| {
        let mut all = vec![];
        for name in names {
            let tree = Tree::on_disk(&folder().join(&name)).unwrap();
            let case: Case = serde_json::from_slice(&fs::read(tree.root.join("case.json")).unwrap()).unwrap();
            let [original, rewrite] = ["original.ts", "candidate.ts"].map(|file| tree.load(file, &case.function));
            let original = Original::new(original.unwrap(), case.assume.as_slice(), compiler).unwrap();
            session.load(&original.subject(None)).unwrap();
            all.extend(test(job, session, &name.to_string_lossy(), &case, &original, rewrite.unwrap()));
        }
        all
    })
}

/// Says of every input that the sides behave alike. Shared code still runs.
struct NoReplay<'a> {
    session: &'a mut Session,
    asked: bool,
}

impl faithful_smt::Engine for NoReplay<'_> {
    fn differs(&mut self, _: &Candidate) -> bool {
        self.asked = true;
        false
    }

    fn call(&mut self, source: &str, operands: &[Value]) -> Option<Ending> {
        self.session.oracle(source, operands).ok()
    }
}

/// Z3's verdict, and whether it offered an input.
fn z3(job: &Job, session: &mut Session, comparison: &Comparison) -> (Verdict, bool) {
    let mut engine = NoReplay { session, asked: false };
    let verdict = Solver::new(job.toolchain, &job.cancel).unwrap().compare(comparison, Effort::Quick, &mut engine);
    (verdict.unwrap(), engine.asked)
}

/// Why there is no proof. The search gives up when it sees the models differ, so its draft goes to Lean regardless.
fn lean(prover: &Prover, comparison: &Comparison) -> Option<String> {
    let budget = Budget { attempts: 2, time: Duration::from_secs(30) };
    let Search::Open(open) = prover.prove(comparison, &[], &[], budget).unwrap() else { return None };
    let draft_holds =
        open.goal.is_empty() && prover.check_within(comparison, &open.draft, budget.time).unwrap().is_ok();
    (!draft_holds).then_some(open.reason)
}

/// The length of the longest string or collection.
fn extent(value: &Value) -> usize {
    let parts: Vec<&Value> = match value {
        Value::Str(text) => return text.0.len(),
        Value::Object(object) => match &object.contents {
            Contents::Items(items) => items.iter().collect(),
            Contents::Entries(entries) => {
                return entries.iter().map(|(key, value)| extent(key).max(extent(value))).fold(entries.len(), Ord::max);
            }
            Contents::Fields(fields) => return fields.iter().map(|(_, value)| extent(value)).max().unwrap_or(0),
            Contents::Hidden => vec![],
        },
        _ => vec![],
    };
    parts.iter().copied().map(extent).fold(parts.len(), Ord::max)
}

/// A witness that is too large to leave V8 is beyond any k. Rounds of a loop are not counted here, so a claim that limits
/// them is given the benefit of the doubt.
fn exceeds(session: &mut Session, witness: &str, unsat: &BoundedUnsat) -> bool {
    let longest = |at| session.oracle(&format!("() => ({witness})[{at}]"), &[]);
    unsat.words().contains(" rounds ")
        || (0..8).map(longest).any(|argument| match argument {
            Ok(Ending::Return(value)) => extent(&value) > unsat.k(),
            Ok(Ending::Throw(thrown)) => panic!("{witness} throws {thrown}"),
            Err(_) => true,
        })
}

/// Whether the models called the pair equal, if they could be asked.
fn is_unsound(
    job: &Job,
    session: &mut Session,
    name: &str,
    pair: (&Original, &Function),
    witness: &str,
) -> Option<bool> {
    let Some(comparison) = pair.1.impurity().is_none().then(|| pair.0.lower_with(pair.1).ok()).flatten() else {
        println!("{name}: impure, or not translated");
        return None;
    };
    let (verified, by_z3) = match z3(job, session, &comparison) {
        (Verdict::Verified(unsat), _) => (!exceeds(session, witness, &unsat), format!("verified: {}", unsat.words())),
        (_, true) => (false, "offers an input".into()),
        (verdict, false) => (false, format!("{verdict:?}")),
    };
    let by_lean = lean(&setup::prover(job).unwrap(), &comparison);
    println!("{name}: Z3 {by_z3}; Lean: {}", by_lean.as_deref().unwrap_or("PROVED"));
    Some(verified || by_lean.is_none())
}

#[track_caller]
fn assert_sound(results: &[(String, bool)], at_least: usize) {
    let unsound: Vec<_> = results.iter().filter(|(_, unsound)| *unsound).collect();
    assert!(unsound.is_empty(), "{unsound:#?}");
    assert!(results.len() >= at_least, "only {} pairs reached the models", results.len());
}

#[test]
fn no_trap_earns_a_label() {
    let results = each_case(|job, session, name, case, original, rewrite| {
        Vec::from_iter(is_unsound(job, session, name, (original, &rewrite), &case.witness).map(|it| (name.into(), it)))
    });
    assert_sound(&results, 6);
}

#[test]
fn no_mutant_that_differs_earns_a_label() {
    let results = each_case(|job, session, name, _, original, _| {
        let (function, text) = (&original.function, original.function.unit.text());
        let judge = |(from, to): (&str, &str)| {
            let mutant = function.rewritten(&text.replacen(from, to, 1)).ok().filter(|it| it.unit.text() != text)?;
            session.load(&original.subject(Some(&mutant.unit.script()))).ok()?;
            let difftest::Verdict::Differ(found) = session.compare(&difftest::Budget::default()).ok()? else {
                return None;
            };
            let (name, witness) = (format!("{name} with `{to}` for `{from}`"), format!("({}).at(-1)", found.calls));
            is_unsound(job, session, &name, (original, &mutant), &witness).map(|unsound| (name, unsound))
        };
        MUTATIONS.into_iter().filter_map(judge).collect()
    });
    assert_sound(&results, 4);
}

#[test]
fn contradictory_assumptions_prove_nothing() {
    let tree = Tree::on_disk(&super::check_clamp().repo).unwrap();
    let [function, rewrite] = ["original.ts", "rewrite.ts"].map(|file| tree.load(file, "clamp").unwrap());
    with_workers(|job, Workers { compiler, session, .. }| {
        let original = Original::new(function, &["min < max".into(), "max < min".into()], compiler).unwrap();
        let comparison = original.lower_with(&rewrite).unwrap();
        session.load(&original.subject(Some(&rewrite.unit.script()))).unwrap();
        assert!(matches!(z3(job, session, &comparison).0, Verdict::Undecided(Undecided::Vacuous)));

        // The claim is true and empty, so a proof of it may exist. A label also needs a run of the model.
        let prover = setup::prover(job).unwrap();
        assert!(matches!(prover.prove(&comparison, &[], &[], Budget::default()).unwrap(), Search::Open(_)));
        let sides = [(difftest::Side::Original, &comparison.original)];
        let trials = crate::trials::gather(session, &comparison.model, &sides, 1).unwrap().unwrap();
        let run = crate::lean::conform(&prover, &comparison.model, &trials).unwrap();
        assert!(matches!(run, crate::formal::Answer::Open(why) if why.code == "model_not_run"));
    });
}
