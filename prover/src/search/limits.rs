//! A loop that stops once it has enough, against one that goes on, where both results are then sliced.
//!
//! The bounds may be any numbers, and count from the end when they are negative, so no equation between the slices is
//! easy to keep. The invariant is that one list starts the other, and is long enough once its loop has stopped.

use faithful_ir::{Primitive::*, Sort};

use super::{
    infer::{Fact, Guard, Relation},
    observe::{Observations, Role},
    plan::Induction,
};
use crate::model::{Functions, Op, Outcome, Term, Terms};

impl Functions<'_> {
    /// Whether each side slices a list of its own at a bound that is no constant, and one of the two loops can stop.
    pub(super) fn cuts_short(&self) -> bool {
        let terms = &self.terms;
        let sliced = |outcome: &Outcome| {
            let nodes = terms.below(&outcome.parts()).into_iter().map(|term| terms.node(term));
            let mut slices = nodes.filter(|node| node.op == Op::Apply(Take) && !terms.is_literal(node.operands[1]));
            slices.find_map(|node| Some(terms.part_of(node.operands[0])?.0.id))
        };
        let [Some(ours), Some(theirs)] = [0, 1].map(|side| sliced(&self.outcomes[side])) else { return false };
        terms.definition(ours).flags != terms.definition(theirs).flags
    }
}

impl Terms {
    pub(super) fn reads_a_slice(&self, run: Term) -> bool {
        let is_slice = |&list: &Term| self.node(list).op == Op::Apply(Take);
        self.call(run).is_some_and(|call| self.chain(call.list).iter().any(is_slice))
    }
}

/// Leaves out the slices and their bounds, and adds the tests on the bounds that let a loop stop.
pub fn observe(terms: &Terms, runs: &[Term], observations: &mut Observations) {
    let is_of_slice = |term| {
        let node = terms.node(term);
        let is_test = matches!(node.op, Op::Apply(Lt | Le));
        let from_the_end =
            |&bound: &Term| terms.outcomes(bound).into_iter().any(|it| it != bound && !terms.loops(&[it]).is_empty());
        node.op == Op::Apply(Take) || is_test && node.operands.iter().any(from_the_end)
    };
    observations.roles.retain(|&term, role| *role != Role::Context && !is_of_slice(term));
    let stopping = runs.iter().filter_map(|&run| terms.call(run)).filter(|call| terms.definition(call.id).flags > 0);
    let tests = stopping.flat_map(|call| call.parameters).filter(|&it| terms.sort(it) == Sort::Bool);
    observations.roles.extend(tests.map(|test| (test, Role::State)));
}

/// Whether the loop with the shorter list has stopped, in the end.
pub fn flag(terms: &Terms, induction: &Induction) -> Option<Term> {
    let short = induction.facts.iter().find(|fact| fact.relation == Relation::Starts)?.left;
    let flag = *terms.parts(terms.node(short).operands[0]).first()?;
    terms.replace(&[flag], |term| (term == induction.binders.seen).then_some(induction.list)).pop()
}

/// Of two lists that are equal until the loop of one stops, that one starts the other.
pub fn starts(terms: &Terms, fact: &Fact) -> Option<Fact> {
    let (&Guard::Is(flag, false), guards) = fact.guards.split_last()? else { return None };
    let run = |term: Term| terms.part_of(term).map(|_| terms.node(term).operands[0]);
    let lists = fact.relation == Relation::Equal && terms.sort(fact.left) == Sort::List;
    let (left, right) = [(fact.left, fact.right), (fact.right, fact.left)]
        .into_iter()
        .find(|&(short, long)| lists && run(short) == run(flag) && run(long).is_some_and(|it| Some(it) != run(flag)))?;
    Some(Fact { guards: guards.into(), relation: Relation::Starts, left, right })
}
