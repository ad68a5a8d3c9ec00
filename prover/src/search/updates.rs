//! Collections whose items are updated where they stand. `Js/Lemmas/Updates.lean` has the reasons.

use std::collections::{BTreeSet, HashMap};

use faithful_ir::{Kind, Primitive::*, Sort};

use super::{
    laws::Law,
    plan::{Planner, Scope},
};
use crate::model::{Functions, LoopId, Op, Term, Terms};

/// What a loop over the pairs of a map does to each value.
pub struct Update {
    /// Of the keys.
    pub kind: Kind,
    /// The new value, with the loop's item standing for the old one.
    pub value: Term,
}

impl Functions<'_> {
    /// The loops that search an array for the row that the loop around them then updates.
    pub(super) fn rescans(&self) -> BTreeSet<LoopId> {
        let terms = &self.terms;
        let in_step = |id| {
            let step = terms.below(&terms.definition(id).step);
            let writes = step.iter().map(|&term| terms.node(term)).filter(|node| node.op == Op::Apply(SetAt));
            let written: Vec<Term> = writes.map(|node| node.operands[0]).collect();
            let scans = step.iter().filter_map(|&run| terms.call(run));
            Vec::from_iter(scans.filter(|call| written.contains(&call.list)).map(|call| call.id))
        };
        self.loops().into_iter().flat_map(in_step).collect()
    }
}

impl Terms {
    /// The largest parts of a step that depend on the item alone.
    pub(super) fn views(&self, id: LoopId) -> BTreeSet<Term> {
        let step = &self.definition(id).step;
        let is_item = |term| self.is_variable(id, step.len(), term);
        let of_item = self.containing(step, is_item);
        let mixed = self.containing(step, |term| matches!(self.node(term).op, Op::Local(_)) && !is_item(term));
        let operands = mixed.iter().flat_map(|&term| self.node(term).operands.clone());
        operands.filter(|operand| of_item.contains(operand) && !mixed.contains(operand)).collect()
    }

    pub(super) fn update(&self, id: LoopId) -> Option<Update> {
        let definition = self.definition(id);
        let local = |slot, sort| self.make(Op::Local(definition.parameters.len() + slot), vec![], sort);
        let (map, item, index) = (local(0, Sort::Entries), local(1, Sort::Val), local(2, Sort::Num));
        let write = self.node(*definition.step.first().filter(|_| definition.step.len() == 1)?);
        let (Op::Apply(MapSet), &[written, key, value]) = (&write.op, &write.operands[..]) else { return None };
        let first = self.apply(At, &[self.apply(AsItems, &[item]), self.num(0.0)]);
        let (kind, ..) = [(Kind::Str, OfStr, AsStr), (Kind::Num, OfNum, AsNum)]
            .into_iter()
            .find(|&(_, boxed, unboxed)| key == self.apply(boxed, &[self.apply(unboxed, &[first])]))?;
        let old = self.apply(MapGet, &[map, key]);
        let with = |stand_in| self.replace(&[value], |term| (term == old).then_some(stand_in))[0];
        let rest = self.below(&[with(self.unassigned(Sort::Val))]);
        (written == map && [map, item, index].iter().all(|it| !rest.contains(it)))
            .then(|| Update { kind, value: with(item) })
    }
}

impl Planner<'_> {
    /// The goals with the keys and values of a map that a walk has updated given by those of the map before.
    pub(super) fn before_updates(&mut self, goals: &[Term]) -> Vec<Term> {
        let terms = self.terms;
        terms.rebuild(goals, |_, term| {
            let node = terms.node(term);
            let Op::Apply(function @ (MapKeys | MapHas | MapGet)) = node.op else { return None };
            let (walk, _) = terms.part_of(node.operands[0])?;
            let Update { kind, value } =
                terms.update(walk.id).filter(|_| walk.list == terms.apply(MapPairs, &walk.start))?;
            let (builder, part) = terms.part_of(walk.start[0]).filter(|(it, part)| terms.only_sets(it.id, *part))?;
            self.laws.extend([
                (walk.id, Law::Updates),
                (builder.id, Law::Distinct(part)),
                (builder.id, Law::KeysOf(part, kind)),
            ]);
            let before = terms.apply(function, &[&walk.start, &node.operands[1..]].concat());
            let locals: HashMap<usize, Term> = walk.parameters.iter().copied().enumerate().collect();
            let local = |term| {
                if let Op::Local(slot) = terms.node(term).op {
                    Some(*locals.get(&slot).unwrap_or(&before))
                } else {
                    None
                }
            };
            Some(if function == MapGet { terms.replace(&[value], local)[0] } else { before })
        })
    }

    /// Beside an array of rows that is searched and updated, a map is an array of pairs that is updated in place.
    pub(super) fn note_rows(&mut self, exposed: &BTreeSet<Term>) {
        let terms = self.terms;
        self.laws.extend(self.rescans.iter().map(|&id| (id, Law::Rescans)));
        for call in exposed.iter().filter_map(|&run| terms.call(run)).filter(|_| !self.rescans.is_empty()) {
            if terms.node(terms.chain(call.list).pop().unwrap_or(call.list)).op == Op::Apply(MapPairs)
                && terms.mapping(call.id).is_some()
            {
                self.laws.insert((call.id, Law::Maps));
            }
        }
    }

    /// The list that the loops of a group are inducted on.
    pub(super) fn root(&self, scope: &Scope, list: Term) -> Term {
        let chain = self.terms.chain(list);
        let root = chain.last().copied().unwrap_or(list);
        // No hypothesis speaks of the group that the step picks by its item.
        let is_picked = |stage: &&Term| {
            let mut around = scope.around.iter().filter(|(binders, _)| binders.seen == root);
            self.terms.node(**stage).op == Op::Apply(AsItems)
                && around.any(|(binders, _)| self.terms.below(&[**stage]).contains(&binders.item))
        };
        if let Some(&group) = chain.iter().find(is_picked) {
            return group;
        }
        let node = self.terms.node(root);
        let builder =
            (node.op == Op::Apply(MapPairs) && !self.rescans.is_empty()).then(|| self.terms.source(node.operands[0]));
        builder.flatten().map_or(root, |source| self.root(scope, source))
    }
}
