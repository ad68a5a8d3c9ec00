//! What is claimed of a spec: that the original meets it, and so does a rewrite that is proved equal.

use faithful_difftest::Budget;
use faithful_ir::Assumptions;

use super::{Inheritance, Study};
use crate::{
    Claim, Level, Problem, Result, counted, engine::Workers, funnel::Passed, label::Label, original::Original,
    tree::Function,
};

/// A spec with the evidence that the original meets it.
pub(crate) struct Agreed {
    pub study: Study,
    pub passed: Passed,
}

impl Agreed {
    /// The error says why the rewrite, of which `equal` is claimed, inherits nothing.
    pub fn pass_on(&self, equal: &Claim, workers: &mut Workers) -> Result<Inheritance> {
        let original = claim(&self.passed.label, self.study.subject.assumptions.texts());
        let rewrite = inherited(&original, equal).ok_or_else(|| {
            let message = format!("the rewrite is {}, so it inherits no proof of the spec", equal.title);
            Problem::new("not_inherited", message)
        })?;
        match vacuity(&self.study.subject.function, &rewrite, workers)? {
            Some(why) => Err(why),
            None => Ok(Inheritance { spec: self.study.spec.clone(), original, rewrite }),
        }
    }
}

/// A spec is proved or it is not. What the challenge showed goes into the sentence.
pub(crate) fn claim(label: &Label, assumptions: Vec<String>) -> Claim {
    let claim = label.claim(assumptions);
    let is_proved = claim.label >= Level::ProvedTrustingCompiler;
    reworded(Claim { label: if is_proved { claim.label } else { Level::NotProved }, ..claim })
}

/// `verify` words a delivered claim again and compares, so this wording is part of the format.
pub(crate) fn reworded(claim: Claim) -> Claim {
    let sentence = if claim.label >= Level::ProvedTrustingCompiler {
        format!("Lean proved that the original {}. {}", meets(&claim), claim.about_the_proof())
    } else {
        let bounded = claim.bounds.as_ref().map_or(String::new(), |bounds| {
            format!(", and Z3 found no disagreement within these bounds: {}", bounds.trim_end_matches('.'))
        });
        let tested = counted(claim.inputs, "generated input");
        format!("That shows neither the function nor the spec to be wrong. They agreed on {tested}{bounded}.")
    };
    Claim { title: claim.label.title().into(), sentence, ..claim }
}

fn meets(claim: &Claim) -> String {
    let allowed = if claim.assumptions.is_empty() { "" } else { " that the assumptions allow" };
    format!(
        "returns a result of which the predicate is true, on every input of the declared types{allowed}, if it ends"
    )
}

/// The weaker of the two labels, under the assumptions of both. It takes two proofs.
pub(crate) fn inherited(met: &Claim, equal: &Claim) -> Option<Claim> {
    let label = Some(met.label.min(equal.label)).filter(|label| *label >= Level::ProvedTrustingCompiler)?;
    let assumptions = Assumptions::parse(met.assumptions.iter().chain(&equal.assumptions).map(String::as_str));
    let mut axioms = [&met.axioms[..], &equal.axioms].concat();
    axioms.sort();
    axioms.dedup();
    let (inputs, model_inputs) = (met.inputs.min(equal.inputs), met.model_inputs.min(equal.model_inputs));
    let claim = Claim { label, inputs, model_inputs, axioms, ..Claim::none(assumptions.texts()) };
    let sentence = format!(
        "Lean proved that the original meets the spec, and that the rewrite does the same as the original. So the \
         rewrite {}. {}",
        meets(&claim).replace("if it ends", "if the original ends"),
        claim.about_the_proof()
    );
    Some(Claim { title: label.title().into(), sentence, ..claim })
}

/// Each theorem had inputs of its own, and together they might have none.
pub(crate) fn vacuity(function: &Function, claim: &Claim, workers: &mut Workers) -> Result<Option<Problem>> {
    let both = Original::new(function.clone(), &claim.assumptions, &mut workers.compiler)?;
    workers.session.load(&both.subject(None))?;
    let message = "no input was found that satisfies both the spec's assumptions and the rewrite's";
    Ok(workers.session.testable(Budget::default().seed)?.map(|_| Problem::new("not_inherited", message)))
}
