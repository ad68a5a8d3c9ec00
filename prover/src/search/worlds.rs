//! The inputs that guesses are tried on: those that the claim covers, chosen so that every test goes both ways.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use faithful_ir::{Datum, Named, Num, Primitive, Value};
use itertools::Itertools;

use super::{
    eval::{Branch, Coverage, Evaluator, World},
    pace::TICKS,
    sample::{Style, hash},
};
use crate::model::{Functions, LoopId, Op, Outcome, Term};

const DRAWN: usize = 360;
/// Operations after which no more are drawn.
const WORK: usize = 400_000;
/// So many are kept whether or not they show anything new.
const ORDINARY: usize = 40;
/// Up to so many are kept in all, as long as no more than [`ALIKE`] take the tests the same ways.
const VARIED: usize = 130;
const ALIKE: usize = 12;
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
    let mut sampler = Sampler { functions, evaluator, covered: HashSet::new(), combinations: HashMap::new() };
    let examples = examples.iter().filter(|arguments| arguments.len() == functions.arguments.len()).take(EXAMPLES);
    // The caller's come last: they matter where few drawn inputs pass the precondition.
    let mut worlds = sampler.draw(std::iter::repeat_n(None, DRAWN).chain(examples.cloned().map(Some)), &[])?;
    if worlds.is_empty() {
        return Err(Hopeless::NoInput);
    }
    // No small input reaches a limit such as 500, so what holds below it would pass for invariant. With a lower
    // limit the programs are other programs, and say something about these only if they still agree.
    let lowered = sampler.unreached_limits();
    if !lowered.is_empty() {
        worlds.extend(sampler.draw(std::iter::repeat_n(None, DRAWN / 3), &lowered).unwrap_or_default());
    }
    Ok(worlds)
}

struct Sampler<'s, 'a> {
    functions: &'s Functions<'a>,
    evaluator: &'s Evaluator<'s>,
    /// The outcomes of tests so far, each with how often it came in one run, roughly.
    covered: HashSet<(Branch, u32)>,
    /// How many runs have had each set of outcomes, by its hash.
    combinations: HashMap<u64, usize>,
}

impl<'a> Sampler<'_, 'a> {
    /// A world for each of `inputs` that is admitted and worth keeping. The arguments that are missing are drawn.
    fn draw(
        &mut self,
        inputs: impl Iterator<Item = Option<Vec<Value>>>,
        lowered: &[(f64, f64)],
    ) -> Result<Vec<World<'a>>, Hopeless> {
        let (functions, evaluator) = (self.functions, self.evaluator);
        let constants = constants(functions);
        let compile = |outcome: &Outcome| evaluator.compile(&outcome.parts());
        let sides = Vec::from_iter(functions.outcomes.iter().map(compile));
        let precondition = functions.precondition.as_ref().map(compile);
        let (yes, no) = (Datum::Bool(true), Datum::Val(Value::Bool(false)));
        let (mut worlds, started) = (Vec::new(), evaluator.work());
        for (seed, given) in (0..).zip(inputs) {
            if given.is_none() && worlds.len() >= ORDINARY && evaluator.work() - started > WORK {
                continue;
            }
            let mut style = Style::new(functions.model, &constants, seed);
            style.lowered = lowered.into();
            let arguments = given.unwrap_or_else(|| style.arguments()).into_iter().map(|it| Rc::new(Datum::Val(it)));
            let bindings = functions.arguments.iter().copied().zip(arguments).collect();
            let world = World { bindings, style: style.into() };
            if let Some(code) = &precondition
                && evaluator.run(code, &world, None).is_none_or(|ended| ended[2] == yes || ended[3] == no)
            {
                continue;
            }
            let mut coverage = Coverage::new();
            let ended: Option<Vec<_>> =
                sides.iter().map(|code| evaluator.run(code, &world, Some(&mut coverage))).collect();
            let Some([original, rewrite]) = ended.as_deref() else { continue };
            if original[2] == yes && functions.model.named.contains(&Named::NoThrow) {
                continue;
            } else if original[1] == yes || rewrite[1] == yes {
                return Err(Hopeless::Stuck);
            } else if original != rewrite {
                return Err(Hopeless::Differs);
            }
            let known = self.covered.len();
            let alike = self.combinations.entry(coverage.keys().fold(0, |all, branch| all ^ hash(branch))).or_default();
            *alike += 1;
            let is_varied = *alike <= ALIKE;
            self.covered.extend(coverage.into_iter().map(|(test, times)| (test, times.ilog2().min(3))));
            if self.covered.len() > known || worlds.len() < if is_varied { VARIED } else { ORDINARY } {
                worlds.push(world);
            }
        }
        Ok(worlds)
    }

    /// The constants in comparisons that went only one way, or that end a loop later than it is watched, each with a
    /// small number. Neighbours stay neighbours.
    fn unreached_limits(&self) -> Vec<(f64, f64)> {
        let terms = &self.functions.terms;
        let outcomes: HashSet<_> = self.covered.iter().map(|(outcome, _)| *outcome).collect();
        let ends_late = |inside: Option<LoopId>, test: Term| {
            let is_far = |&it: &Term| matches!(terms.node(it).op, Op::Literal(Datum::Num(Num(end))) if end >= TICKS as f64 - 1.0);
            let is_local = |&it: &Term| matches!(terms.node(it).op, Op::Local(_));
            let operands = &terms.node(test).operands;
            inside.is_some_and(|id| !terms.definition(id).over_list)
                && operands.iter().any(is_far)
                && operands.iter().any(is_local)
        };
        let one_way = outcomes.iter().filter(|&&(inside, test, outcome)| {
            !outcomes.contains(&(inside, test, !outcome)) || ends_late(inside, test)
        });
        let comparisons = one_way.map(|&(_, test, _)| terms.node(test));
        let comparisons =
            comparisons.filter(|node| matches!(node.op, Op::Apply(Primitive::Lt | Primitive::Le | Primitive::NumEq)));
        let limit = |term| match terms.node(term).op {
            Op::Literal(Datum::Num(Num(limit))) if limit > 3.0 && limit.is_finite() => Some(limit),
            _ => None,
        };
        let limits = comparisons
            .flat_map(|node| node.operands.clone())
            .filter_map(limit)
            .sorted_by(f64::total_cmp)
            .dedup()
            .collect_vec();
        let near = |&limit: &f64| [-1.0, 0.0, 1.0].map(|offset| (limit + offset, 2.0 + offset));
        limits.iter().flat_map(near).filter(|(constant, _)| *constant > 3.0).collect()
    }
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
