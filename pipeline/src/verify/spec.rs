//! A delivery's second theorem, that the original meets the agreed spec.

use super::{Delivery, edited, is_outdated, is_tool_failure, renewed};
use crate::{
    Checked, Event, Inheritance, Problem, Result,
    delivery::{self, FORMAT_WITH_SPEC, PROVENANCE, Provenance, SPEC_LEAN, SpecRecord},
    engine::Workers,
    funnel::Judgement,
    spec::{self, Study},
    tree::Function,
};

impl Delivery<'_> {
    /// What the rewrite inherits follows from the two claims, which are checked one by one.
    pub(super) fn consistent_spec(&self) -> Result<()> {
        let Provenance { format, claim, spec, .. } = self.provenance;
        let follows = |SpecRecord { claims: Inheritance { original, rewrite, .. }, .. }: &SpecRecord| {
            *original == spec::reworded(original.clone()) && spec::inherited(original, claim).as_ref() == Some(rewrite)
        };
        if spec.is_some() != (*format == FORMAT_WITH_SPEC) || !spec.iter().all(follows) {
            return Err(edited(format!("what {PROVENANCE} says of the spec does not follow from the rest of it")));
        }
        Ok(())
    }

    pub(super) fn verify_spec(&self, workers: &mut Workers, function: &Function, checked: &mut Checked) -> Result<()> {
        let Some(SpecRecord { claims: Inheritance { spec, original, rewrite }, theorem }) = &self.provenance.spec
        else {
            return Ok(());
        };
        let study = Study::new(function, spec, &original.assumptions, workers).and_then(|study| {
            let is_whole = delivery::same_assumptions(&study.subject.assumptions.texts(), &original.assumptions);
            is_whole.then_some(study).ok_or_else(|| edited("its claim leaves out an assumption"))
        });
        let planned =
            study.and_then(|study| Ok((self.recheck(&study.calls, &study.checks, theorem, SPEC_LEAN)?, study)));
        let (plan, study) = match planned {
            Ok(both) => both,
            Err(problem) if problem.code == "edited" || spec::is_objection(&problem) => {
                self.fail(checked, problem.about("the spec"), false);
                return Ok(());
            }
            Err(problem) => return Err(problem),
        };
        self.job.events.emit(Event::Proposed(Box::new(study.proposal())));
        let outdated = is_outdated(Some(plan));
        let (why, blameless) = match study.judge(self.job, workers, Some(plan))? {
            Judgement::Passed(passed) => match self.shortfall(original, &passed, SPEC_LEAN, outdated) {
                Some(shortfall) => {
                    let blameless = passed.label.proof.is_none() && (outdated || is_tool_failure(&passed.notes));
                    checked.notes.extend(passed.notes.into_iter().map(|note| study.restate(note)));
                    (Some(shortfall), blameless)
                }
                None => (spec::vacuity(function, rewrite, workers)?, false),
            },
            Judgement::Rejected { difference: Some(difference), .. } => {
                let found = study.disagreement(&mut workers.session, *difference)?;
                (Some(Problem::new("spec_not_met", format!("it is not met: {found}"))), false)
            }
            Judgement::Rejected { reasons, .. } => {
                let first = reasons.into_iter().next().map(|reason| study.restate(reason));
                (Some(first.unwrap_or_else(|| edited("it was rejected"))), false)
            }
            Judgement::Inconclusive(doubt) => (Some(doubt), true),
        };
        match why {
            Some(why) => self.fail(checked, why.about("the spec"), blameless),
            None => checked.reasons.extend(outdated.then(|| renewed(SPEC_LEAN))),
        }
        Ok(())
    }
}
