//! Asks Z3 which numbers among the arguments the precondition makes small integers.
//!
//! Those need no double beside them, which shrinks a query about sums or indices many times over.

use faithful_ir::Model;
use itertools::Itertools;

use crate::{
    inputs::{Numbers, Place},
    question::{self, MOST_TERMS, Plan},
    symbolic::Words,
    term::{TRUE, Term, Terms, smtlib::Arithmetic},
    world::World,
    z3::{Answer, Stop, Z3},
};

#[derive(Default)]
pub(crate) struct Narrowed {
    pub places: Vec<Place>,
    /// The query that shows it, to go before the one that relies on it.
    pub proof: String,
}

pub(crate) fn narrow(z3: &mut Z3, model: &Model, plan: Plan, words: &Words) -> Result<Narrowed, Stop> {
    if model.precondition.is_none() || question::numbers_for(model) == Numbers::Doubles {
        return Ok(Narrowed::default());
    }
    let t = Terms::new(MOST_TERMS);
    let mut world = World::new(&t, model, &[], plan.sizes, Numbers::Split(&[]), words)?;
    let (_, fails) = question::precondition(&mut world, plan.rounds)?;
    // Shared code is given more room later, and so may admit more than it does here.
    if !world.calls.is_empty() {
        return Ok(Narrowed::default());
    }
    let mut numbers = Vec::new();
    for argument in &world.arguments {
        argument.each_number(&t, TRUE, &mut |present, number| numbers.push((present, number.whole)));
    }
    // For each number, when it is there and no small integer. One that was merged with another is taken to be there.
    let presence = |whole: Term| numbers.iter().find(|number| number.1 == whole).map_or(TRUE, |number| number.0);
    let mut open =
        world.inputs.splits.iter().map(|&(place, whole)| (place, t.and(presence(whole), !whole))).collect_vec();
    while !open.is_empty() {
        let assertions = [!fails, t.any(open.iter().map(|(_, escapes)| *escapes))];
        match z3.solve(&t, &assertions, Arithmetic::Uninterpreted, z3.left / 4)? {
            Answer::Unsat => {
                let title =
                    "unsat means that the assumptions make some numbers 33-bit integers, as the next query has them.";
                let proof = question::file(&t, &[title], &assertions, Arithmetic::Uninterpreted) + "(reset)\n";
                return Ok(Narrowed { places: open.iter().map(|(place, _)| *place).unique().collect(), proof });
            }
            Answer::Sat(model) => {
                let values = t.evaluate(&model);
                let escaped =
                    open.iter().filter(|(_, escapes)| values.holds(*escapes)).map(|(place, _)| *place).collect_vec();
                open.retain(|(place, _)| !escaped.contains(place));
            }
            Answer::Unknown => break,
        }
    }
    Ok(Narrowed::default())
}
