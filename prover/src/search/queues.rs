//! A queue that one side shifts, where the other leaves the items in place and moves an index past them.

use faithful_ir::{Datum, Primitive::*, Sort};
use itertools::Itertools;

use super::{
    observe::{Observations, Role},
    plan::{Planner, Scope},
};
use crate::model::{Functions, Op, Outcome, Term};

impl Functions<'_> {
    /// Whether a loop of just one side drops the first item of a list.
    pub(super) fn shifts(&self) -> bool {
        let terms = &self.terms;
        let shifts = |outcome: &Outcome| {
            let steps = terms.loops(&outcome.parts()).into_iter().flat_map(|id| terms.definition(id).step.clone());
            let mut nodes = terms.below(&steps.collect_vec()).into_iter().map(|term| terms.node(term));
            nodes.any(|node| node.op == Op::Apply(Drop) && node.operands[1] == terms.num(1.0))
        };
        self.outcomes.iter().filter(|outcome| shifts(outcome)).count() == 1
    }
}

impl Planner<'_> {
    /// The goals with each bound of a slice that is never negative in place of the choice that `slice` makes of it.
    pub(super) fn counted_from_start(&self, scope: &Scope, goals: &[Term]) -> Vec<Term> {
        let terms = self.terms;
        let never = |test: Term| {
            let code = self.evaluator.compile(&[test]);
            scope.worlds.iter().all(|world| self.evaluator.run(&code, world, None) != Some(vec![Datum::Bool(true)]))
        };
        terms.replace(goals, |term| {
            let node = terms.node(term);
            let (Op::If, &[test, _, bound]) = (&node.op, &node.operands[..]) else { return None };
            (self.shifts && test == terms.apply(Le, &[bound, terms.num(-1.0)]) && never(test)).then_some(bound)
        })
    }

    /// The lists of its own loop that a variable may be the head of.
    pub(super) fn queues(&self, head: Term) -> Vec<Term> {
        let terms = self.terms;
        let Some((call, _)) = terms.part_of(head).filter(|_| self.shifts && terms.sort(head) == Sort::Num) else {
            return Vec::new();
        };
        let lists = terms.parts(terms.node(head).operands[0]).into_iter().chain(call.parameters);
        lists.filter(|&list| terms.sort(list) == Sort::List).collect()
    }

    /// Adds what is left of each queue, and leaves out the tests on its length, which follow from that.
    pub(super) fn observe_queues(&self, runs: &[Term], observations: &mut Observations) {
        let terms = self.terms;
        for head in runs.iter().flat_map(|&run| terms.parts(run)) {
            for queue in self.queues(head) {
                observations.roles.insert(terms.apply(Drop, &[queue, head]), Role::State);
                let is_test = |term| matches!(terms.node(term).op, Op::Apply(Lt | Le));
                observations.roles.retain(|&term, _| !(is_test(term) && terms.below(&[term]).contains(&head)));
            }
        }
    }
}
