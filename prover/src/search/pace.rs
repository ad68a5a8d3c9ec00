//! Loops without a list. Each has a twin that takes a step for each item of a list, and the question is which list.

use std::collections::HashMap;

use faithful_ir::{Datum, Primitive::*, Sort, Value};
use itertools::Itertools;

use super::{
    laws::Law,
    plan::{Plan, Planner, Scope},
};
use crate::model::{LoopId, Op, Term};

/// How long a loop in lock step is watched.
pub const TICKS: usize = 8;

impl<'a> Planner<'a> {
    /// The goals with each differing loop that has no list replaced by its twin. Where only one side has such loops
    /// they keep pace with a list of the other's, and otherwise all run in lock step.
    pub(super) fn paced(&mut self, scope: &mut Scope<'a>, goals: &[Term], plan: &mut Plan) -> Vec<Term> {
        let (terms, exposed) = (self.terms, self.exposed(scope, goals));
        let differing = |&run: &Term| match terms.node(run).op {
            Op::Run(id) if terms.call(run).is_none() && self.needs_proof(id) => Some((run, id)),
            _ => None,
        };
        let runs: Vec<(Term, LoopId)> = exposed.iter().filter_map(differing).collect();
        let one_sided = runs.iter().map(|(_, id)| self.sides.get(id)).all_equal();
        let lists =
            exposed.iter().filter_map(|&run| terms.call(run)).flat_map(|call| terms.chain(call.list)).collect_vec();
        let (mut twins, mut unpaced) = (HashMap::new(), Vec::new());
        for (run, id) in runs {
            if let Some(list) = (one_sided || self.thorough).then(|| self.pacemaker(scope, run, id, &lists)).flatten() {
                twins.insert(run, (id, list));
                plan.follows.push((run, list));
                self.laws.insert((id, Law::Follows));
            } else {
                let ticks = *self.ticks.entry(scope.depth).or_insert_with(|| terms.symbol("ticks", Sort::List));
                twins.insert(run, (id, ticks));
                unpaced.push(run);
                self.laws.insert((id, Law::Settles));
            }
        }
        if let Some(&ticks) = self.ticks.get(&scope.depth).filter(|_| !unpaced.is_empty()) {
            let many = Datum::List(vec![Value::Undefined; TICKS]);
            scope.worlds = scope.worlds.iter().map(|world| world.with(ticks, many.clone())).collect();
            plan.ticks = Some((ticks, unpaced));
        }
        terms.rebuild(goals, |original, rebuilt| {
            let node = terms.node(original);
            let (Op::Part(part), Some(run)) = (&node.op, node.operands.first()) else { return None };
            let &(id, list) = twins.get(run)?;
            let (parts, over) = self.twin(terms.node(rebuilt).operands[0], id, list);
            Some(parts.get(*part).copied().unwrap_or(terms.not(over)))
        })
    }

    /// The last state of the twin of `run` over `list`, and whether it is over by then.
    fn twin(&self, run: Term, id: LoopId, list: Term) -> (Vec<Term>, Term) {
        let (terms, node) = (self.terms, self.terms.node(run));
        let operands = node.operands.iter().copied().dropping_back(1).chain([list]).collect();
        let parts = terms.parts(terms.make(Op::Run(terms.ticking(id)), operands, Sort::Bool));
        let over = terms.any(parts[..terms.definition(id).flags].iter().copied());
        (parts, over)
    }

    /// The shortest list such that the loop takes a step for each item, and at most one more to find that it is done.
    fn pacemaker(&self, scope: &Scope, run: Term, id: LoopId, lists: &[Term]) -> Option<Term> {
        let (terms, node) = (self.terms, self.terms.node(run));
        let reached = *node.operands.last()?;
        let own = node.operands.iter().copied().filter(|&operand| terms.sort(operand) == Sort::List);
        // Among lists that are equally long, the one in the other side's order, and then the one that feeds the rest.
        let lists = lists.iter().copied().filter(|&list| !terms.below(&[list]).contains(&run)).chain(own).unique();
        let lists = lists.sorted_by_key(|&list| (terms.node(list).op != Op::Apply(Reverse), list));
        let steps = |list: Term| {
            let (_, over) = self.twin(run, id, terms.apply(Push, &[list, terms.unassigned(Sort::Val)]));
            let code = self.evaluator.compile(&[terms.or(terms.not(reached), over), list]);
            let runs = scope.worlds.iter().filter_map(|world| self.evaluator.run(&code, world, None));
            let length = |values: Vec<Datum>| match &values[..] {
                [Datum::Bool(true), Datum::List(items)] => Some(items.len()),
                _ => None,
            };
            Some((runs.map(length).sum::<Option<usize>>()?, list))
        };
        let numbers = node.operands.iter().copied().filter(|&it| terms.sort(it) == Sort::Num && !terms.is_literal(it));
        let cuts =
            [(Drop, terms.num(1.0))].into_iter().chain(numbers.flat_map(|it| [(Drop, it), (Take, it)])).collect_vec();
        let lists = lists.collect_vec();
        let slices = cuts.into_iter().cartesian_product(&lists).map(|((cut, at), &list)| terms.apply(cut, &[list, at]));
        let candidates = lists.iter().copied().chain(slices);
        candidates.filter_map(steps).min_by_key(|(steps, _)| *steps).map(|(_, list)| list)
    }
}
