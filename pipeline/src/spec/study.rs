//! One spec of one function, as the pair that goes through the funnel.

use faithful_difftest::{self as difftest, Aspect, Budget, Difference, Replay, Session, Side};
use faithful_ir::{Named, Overload, Parameter, Script, Signature, Slot, Type};
use faithful_prover as prover;
use faithful_translate::{
    Unit, lower,
    spec::{self, Harness},
};

use super::{Disagreement, Exclusion, Gap, Proposal, Spec, topic};
use crate::{
    Event, Problem, Result, Stage, counted,
    engine::{Job, Workers},
    formal::Plan,
    funnel::{Funnel, Judgement},
    original::Original,
    tree::Function,
};

/// Enough to meet a write that is not rare. The model, where there is one, knows of the others.
const RUNS: usize = 200;

pub(crate) struct Study {
    /// The function itself, under the spec's assumptions.
    pub subject: Original,
    /// The pair.
    pub calls: Original,
    pub checks: Function,
    pub spec: Spec,
    harness: Harness,
}

impl Study {
    pub fn new(function: &Function, spec: &Spec, assume: &[String], workers: &mut Workers) -> Result<Self> {
        let subject = Original::new(function.clone(), assume, &mut workers.compiler)?;
        let harness = harness(&function.unit, &subject, spec)?;
        harness.checks.completeness()?;
        let tree = function.tree.with_file(&function.file, harness.checks.text());
        let side = |unit: &Unit| Function { tree: tree.clone(), unit: unit.clone(), ..topic(function) };
        let (name, session) = (&function.name, &mut workers.session);
        match &harness.before {
            None if writes_to_arguments(&subject, session)? => {
                let message = format!("`{name}` writes to its arguments, so the spec would not see what they were");
                let help = "declare `function before(…)` with the same parameters, which returns a copy of what the \
                            spec needs; `spec` gets that as its second argument, after `result`";
                return Err(Problem::new("writes_to_arguments", message).help(help));
            }
            // The pair would not show a write that the function repeats. Impure code is left to the funnel.
            Some(before)
                if before.purity().is_ok() && writes_to_arguments(&subject.with_harness(side(before)), session)? =>
            {
                let message = format!("`before` writes to the arguments, so `{name}` would get other ones");
                return Err(Problem::new("writes_to_arguments", message).help("copy them first"));
            }
            _ => {}
        }
        let (calls, checks) = (subject.with_harness(side(&harness.calls)), side(&harness.checks));
        Ok(Self { subject, calls, checks, spec: spec.clone(), harness })
    }

    /// What must be delivered with it.
    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        [Some(&self.checks.unit), self.subject.precondition_unit()].into_iter().flatten()
    }

    pub fn is_the_same_for(&self, copy: &Function) -> bool {
        let again = harness(&copy.unit, &self.subject, &self.spec);
        again.is_ok_and(|again| again.checks.fingerprint() == self.checks.unit.fingerprint())
    }

    pub fn funnel<'a>(&'a self, job: &'a Job<'a>, plan: Option<Plan<'a>>) -> Funnel<'a> {
        Funnel { job, original: &self.calls, budget: Budget::default(), plan }
    }

    pub fn judge(&self, job: &Job, workers: &mut Workers, plan: Option<Plan>) -> Result<Judgement> {
        self.funnel(job, plan).judge(workers, &self.checks)
    }

    /// The funnel speaks of two sides in one file. The user knows a function and a spec.
    pub fn restate(&self, mut problem: Problem) -> Problem {
        let message = ["in the original: ", "in the rewrite: ", " of the original", " of the rewrite"]
            .iter()
            .fold(problem.message.replace("; the change starts here", ""), |message, side| message.replace(side, ""));
        let message = message.replace("the two results could not be shown equal", "the predicate did not follow");
        let function = &self.subject.function;
        let own = problem.line.filter(|_| problem.file.as_ref() == Some(&function.file));
        match own.and_then(|line| line.checked_sub(self.harness.offset)).filter(|&line| line > 0) {
            None => problem = problem.saying(message),
            Some(line) => {
                let message = message.replace(&format!("line {}", line + self.harness.offset), &format!("line {line}"));
                problem = Problem::new(&problem.code, message).help(problem.help.clone().unwrap_or_default());
                if line <= self.spec.predicate.lines().count() {
                    problem = problem.at(spec::file_name(&function.unit), line, Some(&self.spec.predicate));
                }
            }
        }
        problem
    }

    pub fn proposal(&self) -> Proposal {
        Proposal { spec: self.spec.clone(), lean: self.lean(), assumptions: self.subject.assumptions.texts() }
    }

    /// Only to be read. In the theorem the predicate is inlined after the call.
    fn lean(&self) -> Option<String> {
        let Signature { overloads, definitions } = self.subject.signature().clone();
        let parameter = |name: &str, ty| Parameter { name: name.into(), ty, optional: false, rest: false };
        let of_predicate = |Overload { parameters, result }| {
            let old = self.harness.before.as_ref().map(|_| parameter("old", Type::Any));
            let parameters = [parameter("result", result)].into_iter().chain(old).chain(parameters).collect();
            Overload { parameters, result: Type::Boolean }
        };
        let signature = Signature { overloads: overloads.into_iter().map(of_predicate).collect(), definitions };
        let given = lower::Given { signature: &signature, named: &self.subject.assumptions.named, precondition: None };
        let (model, program) = lower::single(&self.harness.predicate, &given).ok()?;
        let text = prover::emit::single(&model, &program);
        let (loops, rest) = text.split_once("\n\n")?.1.split_once("def original")?;
        // Their comments give lines of a file that the user never sees.
        let loops: String = loops.split_inclusive('\n').filter(|line| !line.starts_with("/--")).collect();
        Some(format!("{loops}def spec{}\n", rest.split_once("\n\n")?.0))
    }

    pub fn disagreement(&self, session: &mut Session, difference: Difference) -> Result<Disagreement> {
        let Difference { calls, shown, original, rewrite, aspect, admitted_by, .. } = difference;
        let (function, predicate) = if original.starts_with("throws") {
            (original, None)
        } else {
            let predicate = match aspect {
                Aspect::Arguments => "writes to an argument; copy it first".into(),
                Aspect::Callbacks => "calls a callback, which the function's caller could notice".into(),
                _ => rewrite,
            };
            (self.ending(session, &calls)?, Some(predicate))
        };
        let shown = format!("{}({})", self.subject.function.name, shown.last().map_or("", String::as_str));
        let carve_outs = admitted_by.iter().map(|named| named.name().into()).collect();
        Ok(Disagreement { calls, shown, function, predicate, carve_outs })
    }

    /// The tester prints a result only as one side of a difference.
    fn ending(&self, session: &mut Session, calls: &str) -> Result<String> {
        let never_returns = Script { source: "return () => { throw new Error(); };".into(), lines: vec![] };
        session.load(&self.subject.subject(Some(&never_returns)))?;
        Ok(match session.replay_sample(&format!("({calls}).at(-1)")) {
            Ok(Replay::Differ(difference)) => difference.original,
            _ => "returns".into(),
        })
    }

    pub fn exclusion(&self, job: &Job, session: &mut Session) -> Result<Exclusion> {
        let stage = job.events.start(Stage::Strength);
        session.load(&self.subject.subject(None))?;
        let difftest::Gaps { excluded, open } = session.gaps(&self.harness.judge, &Budget::default())?;
        let of = counted((excluded + open.len()) as u64, "wrong version");
        match (excluded, open.len()) {
            (0, 0) => stage.undecided("no small change to the function alters what it does"),
            (_, 0) => stage.passed(format!("the spec excludes {excluded} of {of} of the function")),
            _ => stage.undecided(format!("the spec excludes only {excluded} of {of} of the function")),
        }
        let gap = |difftest::Gap { place, arguments, point }| Gap {
            file: place.file,
            line: place.line,
            change: place.text,
            shown: format!("{}({arguments})", self.subject.function.name),
            difference: point.replace("the rewrite", "the mutant"),
        };
        let mutants = Exclusion { excluded, survivors: open.into_iter().map(gap).collect() };
        job.events.emit(Event::Mutated(mutants.clone()));
        Ok(mutants)
    }
}

fn harness(unit: &Unit, subject: &Original, spec: &Spec) -> Result<Harness> {
    let may_throw = !subject.assumptions.named.contains(&Named::NoThrow);
    Ok(spec::harness(unit, subject.signature(), &spec.predicate, may_throw)?)
}

fn writes_to_arguments(subject: &Original, session: &mut Session) -> Result<bool> {
    if let Ok((model, _)) = subject.lower() {
        return Ok(model.observed.iter().any(|slot| *slot != Slot::Calls));
    }
    session.load(&subject.subject(None))?;
    Ok(session.runs(Side::Original, RUNS, Budget::default().seed)?.iter().any(|run| !run.changed.is_empty()))
}
