//! The search for a verdict: deeper bounds while work remains, and at each depth the ladder of encodings.

use std::time::Duration;

use faithful_ir::Comparison;
use faithful_toolchain::Command;

use crate::{
    BoundedUnsat, Bounds, Candidate, Effort, Engine, Error, Undecided, Verdict,
    inputs::Numbers,
    narrow::narrow,
    question::{self, MOST_TERMS, Plan, Question},
    rung::{Finding, Rung},
    symbolic::Words,
    term::{Terms, smtlib::Arithmetic},
    z3::{Stop, Z3},
};

/// With one item there are no duplicates and no order, which is too little to claim anything on.
const LEAST_K: usize = 2;
const MOST_K: usize = 8;

/// What one unit of our own work on terms counts as, in Z3's units.
const TERM_COST: u64 = 5;

struct Budget {
    work: u64,
    /// A depth that took more than this is the last.
    easy: u64,
    deepest: usize,
    backstop: Duration,
}

impl Effort {
    fn budget(self) -> Budget {
        let (work, easy, deepest, seconds) = match self {
            Self::Quick => (14_000_000, 400_000, 4, 10),
            Self::Thorough => (60_000_000, 6_000_000, MOST_K, 60),
            Self::Exactly(Bounds { k }) => (240_000_000, 0, k, 240),
        };
        Budget { work, easy, deepest, backstop: Duration::from_secs(seconds) }
    }
}

pub(crate) fn compare(
    command: &Command,
    pair: &Comparison,
    effort: Effort,
    engine: &mut dyn Engine,
) -> Result<Verdict, Error> {
    let budget = effort.budget();
    if !(LEAST_K..=MOST_K).contains(&budget.deepest) {
        return Ok(Verdict::Undecided(Undecided::Unsupported(format!("k={}", budget.deepest))));
    }
    let survey = match question::survey(&pair.model, &[&pair.original, &pair.rewrite]) {
        Ok(survey) => survey,
        Err(why) => return Ok(Verdict::Undecided(why)),
    };
    let first = if survey.grows && !matches!(effort, Effort::Exactly(_)) { 1 } else { budget.deepest };
    let z3 = Z3::new(command, budget.work, budget.backstop);
    let mut search = Search { z3, engine, pair, words: &survey.words, shared_units: 0, inhabited: false };
    let mut verdict = Verdict::Undecided(Undecided::Unknown);
    for k in first..=budget.deepest {
        let before = search.z3.left;
        match search.depth(k) {
            Ok(Depth::Differs(candidate)) => return Ok(Verdict::Differs(candidate)),
            Ok(Depth::Alike(None)) => {}
            Ok(Depth::Alike(Some(receipt))) => verdict = Verdict::Verified(receipt),
            Err(Stop::Failed(error)) => return Err(error),
            Err(Stop::Undecided(Undecided::Cancelled)) => return Ok(Verdict::Undecided(Undecided::Cancelled)),
            Err(Stop::Undecided(_)) if matches!(verdict, Verdict::Verified(_)) => break,
            Err(Stop::Undecided(why)) => verdict = Verdict::Undecided(why),
        }
        if k >= LEAST_K && before - search.z3.left > budget.easy {
            break;
        }
    }
    Ok(verdict)
}

/// The rungs in order, each with the fraction of the remaining work that it may spend, as a divisor.
fn ladder(all: Numbers<'_>) -> Vec<(Numbers<'_>, Arithmetic, u64)> {
    use Arithmetic::{Exact, Linear, Uninterpreted};
    let (finder, exact) = ((Numbers::Integers, Exact, 2), (all, Exact, 1));
    match all {
        Numbers::Split(_) => vec![(all, Linear, 2), finder, (all, Uninterpreted, 2), exact],
        // Long chains of comparisons are easy as integers, so bit-vectors get only a short first try.
        _ => vec![(all, Uninterpreted, 8), (all, Linear, 6), (all, Uninterpreted, 2), finder, exact],
    }
}

enum Depth {
    /// With a receipt from [`LEAST_K`] on.
    Alike(Option<BoundedUnsat>),
    Differs(Candidate),
}

struct Search<'a> {
    z3: Z3<'a>,
    engine: &'a mut dyn Engine,
    pair: &'a Comparison,
    words: &'a Words,
    /// What the strings of shared code have been seen to need.
    shared_units: usize,
    /// Whether a smaller depth has been shown to cover some real input.
    inhabited: bool,
}

impl Search<'_> {
    fn depth(&mut self, k: usize) -> Result<Depth, Stop> {
        let model = &self.pair.model;
        let narrowed = narrow(&mut self.z3, model, Plan::new(k), self.words)?;
        let ladder = ladder(match question::numbers_for(model) {
            Numbers::Split(_) => Numbers::Split(&narrowed.places),
            other => other,
        });
        let (mut plan, mut step, mut why) = (Plan::new(k), 0, Undecided::Unknown);
        while let Some(&(numbers, arithmetic, divisor)) = ladder.get(step).filter(|_| self.z3.left > 0) {
            plan.sizes.shared_units = self.shared_units.max(k);
            let t = Terms::new(MOST_TERMS);
            let question = Question::new(&t, self.pair, plan, numbers, self.words);
            self.z3.spend(t.work() * TERM_COST);
            let question = question?;
            t.allow(MOST_TERMS);
            if arithmetic == Arithmetic::Linear && t.scrambles(&[question.wrong]) {
                step += 1;
                continue;
            }
            let rounds = t.rounds(&[question.wrong]);
            // A rung that may be followed by another leaves it some work.
            let share = self.z3.left / divisor;
            let mut rung = Rung::new(&mut self.z3, self.engine, &question, arithmetic, share);

            if !plan.limits_rounds && rung.outgrows()? {
                plan.limits_rounds = plan.rounds >= 4 * k;
                (plan.rounds, plan.rewrite_rounds) = (4 * k, plan.rewrite_rounds.max(4 * k));
                continue;
            }
            match rung.decide()? {
                Finding::Differs(candidate) => return Ok(Depth::Differs(candidate)),
                Finding::Alike(_) if numbers == Numbers::Integers => {}
                Finding::Alike(_) if k < LEAST_K => return Ok(Depth::Alike(None)),
                Finding::Alike(assertions) => {
                    let needed = if self.inhabited { None } else { rung.inhabit(plan.sizes.shared_units)? };
                    if let Some(units) = needed {
                        self.shared_units = units;
                        continue;
                    }
                    self.inhabited = true;
                    let query = narrowed.proof.clone() + &question.file(&assertions, arithmetic);
                    let receipt = BoundedUnsat::new(k, question.bounds(), query);
                    return Ok(Depth::Alike(Some(receipt)));
                }
                Finding::RewriteOutgrows if plan.rewrite_rounds < 4 * plan.rounds => {
                    (plan.rewrite_rounds, step) = (plan.rewrite_rounds * 3 / 2 + 1, 0);
                    continue;
                }
                Finding::RewriteOutgrows => return Err(Undecided::Unbounded.into()),
                Finding::Open(Undecided::Unknown) => why = Undecided::Unknown,
                // Exact arithmetic cannot settle what does not turn on arithmetic.
                Finding::Open(open) if !rounds && numbers != Numbers::Integers => return Err(open.into()),
                Finding::Open(open) => {
                    why = open;
                    if arithmetic == Arithmetic::Uninterpreted {
                        // It has a model, which only exact arithmetic can rule out.
                        step += ladder[step + 1..].iter().take_while(|next| next.1 != Arithmetic::Exact).count();
                    }
                }
            }
            step += 1;
        }
        Err(why.into())
    }
}
