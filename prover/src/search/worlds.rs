//! The inputs that guesses are tried on: those that the claim covers, chosen so that every test goes both ways.

use std::{collections::HashSet, rc::Rc};

use faithful_ir::{Datum, Named, Value};

use super::{
    eval::{Coverage, Evaluator, World},
    sample::Style,
};
use crate::model::{Functions, Op, Outcome, Term};

const DRAWN: u64 = 400;
/// So many are kept whether or not they show anything new.
const ORDINARY: usize = 40;
const EXAMPLES: usize = 40;

/// Why there is no point in asking Lean.
pub enum Hopeless {
    NoInput,
    Stuck,
    Differs,
}

pub fn admitted<'a>(
    functions: &Functions<'a>,
    evaluator: &Evaluator,
    examples: &[Vec<Value>],
) -> Result<Vec<World<'a>>, Hopeless> {
    let constants = constants(functions);
    let compile = |outcome: &Outcome| evaluator.compile(&outcome.parts());
    let (sides, precondition) =
        (Vec::from_iter(functions.outcomes.iter().map(compile)), functions.precondition.as_ref().map(compile));
    let (yes, no) = (Datum::Bool(true), Datum::Val(Value::Bool(false)));
    let mut examples = examples.iter().filter(|arguments| arguments.len() == functions.arguments.len()).take(EXAMPLES);
    let (mut worlds, mut covered) = (Vec::new(), HashSet::new());
    for seed in 0..DRAWN {
        let style = Rc::new(Style::new(functions.model, &constants, seed));
        // The caller's come last: they matter where few drawn inputs pass the precondition.
        let example = if seed + EXAMPLES as u64 >= DRAWN { examples.next().cloned() } else { None };
        let arguments =
            example.unwrap_or_else(|| style.arguments()).into_iter().map(|value| Rc::new(Datum::Val(value)));
        let world = World { bindings: functions.arguments.iter().copied().zip(arguments).collect(), style };
        if let Some(code) = &precondition
            && evaluator.run(code, &world, None).is_none_or(|ended| ended[2] == yes || ended[3] == no)
        {
            continue;
        }
        let mut coverage = Coverage::new();
        let ended: Option<Vec<_>> = sides.iter().map(|code| evaluator.run(code, &world, Some(&mut coverage))).collect();
        let Some([original, rewrite]) = ended.as_deref() else { continue };
        if original[2] == yes && functions.model.named.contains(&Named::NoThrow) {
            continue;
        } else if original[1] == yes || rewrite[1] == yes {
            return Err(Hopeless::Stuck);
        } else if original != rewrite {
            return Err(Hopeless::Differs);
        }
        let known = covered.len();
        covered.extend(coverage.into_iter().map(|(test, times)| (test, times.ilog2().min(3))));
        if covered.len() > known || worlds.len() < ORDINARY {
            worlds.push(world);
        }
    }
    if worlds.is_empty() { Err(Hopeless::NoInput) } else { Ok(worlds) }
}

/// The numbers and strings in the programs, other than the names of properties.
fn constants(functions: &Functions) -> Vec<Datum> {
    let terms = &functions.terms;
    let mut roots: Vec<Term> =
        functions.outcomes.iter().chain(&functions.precondition).flat_map(Outcome::parts).collect();
    roots.extend(functions.loops().into_iter().flat_map(|id| terms.definition(id).step.clone()));
    let on_fields = |node: &crate::model::Node| {
        node.operands.first().is_some_and(|&it| terms.sort(it) == faithful_ir::Sort::Fields)
    };
    let operands = |node: &crate::model::Node| {
        let is_name = |position, term| position == 1 && on_fields(node) && terms.node(term).operands.is_empty();
        node.operands
            .iter()
            .enumerate()
            .filter(|&(position, &term)| !is_name(position, term))
            .map(|(_, &term)| term)
            .collect()
    };
    let literal = |term| match &terms.node(term).op {
        Op::Literal(Datum::Num(number)) if !number.0.is_finite() => None,
        Op::Literal(datum @ (Datum::Num(_) | Datum::Str(_))) => Some(datum.clone()),
        _ => None,
    };
    terms.reach(&roots, operands).into_iter().filter_map(literal).collect()
}
