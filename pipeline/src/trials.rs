//! Runs in V8, restated for the models. Each back end must then end as V8 did.

use faithful_difftest::{Session, Side};
use faithful_ir::{Ending, Model, Program, Run, Trial, Value};

use crate::{Problem, Result};

const RUNS: usize = 40;

/// One side's program, with what it must give.
pub(crate) struct Trials<'a> {
    pub side: &'static str,
    pub program: &'a Program,
    pub trials: Vec<Trial>,
}

pub(crate) fn side_name(side: Side) -> &'static str {
    match side {
        Side::Original => "original",
        Side::Rewrite => "rewrite",
    }
}

/// One entry for each side, in order. The inner error is a disagreement between the IR and V8, which is our bug.
pub(crate) fn gather<'a>(
    session: &mut Session,
    model: &Model,
    sides: &[(Side, &'a Program)],
    seed: u64,
) -> Result<Result<Vec<Trials<'a>>>> {
    let mut all = vec![];
    for &(side, program) in sides {
        let runs = session.runs(side, RUNS, seed)?;
        let side = side_name(side);
        let mut oracle = |source: &str, operands: &[Value]| session.oracle(source, operands).ok();
        let mut trials = vec![];
        for run in runs {
            // A precondition that wrongly turned inputs away would make every claim too easy.
            let admitted = Run {
                arguments: run.arguments.clone(),
                ending: Ending::Return(Value::Bool(true)),
                changed: vec![],
                calls: vec![],
            };
            let assumed = model.precondition.as_ref().map(|holds| Trial::of(model, holds, &admitted, &mut oracle));
            match (Trial::of(model, program, &run, &mut oracle), assumed) {
                (Err(disagreement), _) => return Ok(Err(wrong(side, &disagreement))),
                (_, Some(Err(disagreement))) => return Ok(Err(wrong("assumptions", &disagreement))),
                (Ok(trial), _) => trials.extend(trial),
            }
        }
        all.push(Trials { side, program, trials });
    }
    Ok(Ok(all))
}

fn wrong(what: &str, disagreement: &dyn std::fmt::Display) -> Problem {
    Problem::our_bug(format!("our model of the {what} is wrong: {disagreement}"))
}

impl Trials<'_> {
    pub fn disagreement(&self, back_end: &str, trial: usize) -> Problem {
        let arguments =
            Value::fresh_array(self.trials.get(trial).map(|trial| trial.arguments.clone()).unwrap_or_default());
        Problem::our_bug(format!("our {back_end} model of the {} disagrees with V8 on {arguments}", self.side))
    }
}
