//! Arrays that are read or written by position: what such reads come to, and the quantities that describe them.

use faithful_ir::{Primitive::*, Sort};

use super::{
    group::Group,
    laws::Law,
    observe::{Observer, Role},
    plan::{Planner, Scope},
    shape::Call,
};
use crate::model::{Op, Term};

impl Planner<'_> {
    /// The goals with each read from the result of a `map` made from its source, and each read of a list at the index
    /// of the loop over it made the item. So a table of precomputed values needs no invariant.
    pub(super) fn by_position(&mut self, scope: &Scope, goals: &[Term]) -> Vec<Term> {
        self.terms.rebuild(goals, |_, read| self.resolved(scope, read).or(Some(self.terms.plainly(read))))
    }

    /// A loop that is given all of the list that it runs over, as in `kept[0]`, needs to know how that list grows.
    pub(super) fn note_lookahead(&mut self, group: &Group) {
        let terms = self.terms;
        for call in group.runs.iter().filter_map(|&run| terms.call(run)) {
            let given = terms.below(&[call.parameters, call.start].concat());
            let stages = terms.chain(call.list).into_iter().filter(|stage| given.contains(stage));
            let built =
                stages.filter_map(|stage| terms.part_of(stage)).filter(|(it, part)| terms.only_pushes(it.id, *part));
            self.laws.extend(built.map(|(builder, part)| (builder.id, Law::Grows(part))));
        }
    }

    fn resolved(&mut self, scope: &Scope, read: Term) -> Option<Term> {
        let (terms, node) = (self.terms, self.terms.node(read));
        let (&Op::Apply(function @ (At | HasIndex | Take)), &[list, index]) = (&node.op, &node.operands[..]) else {
            return None;
        };
        let index = self.in_source(index);
        let is_index = |seen| index == terms.apply(Length, &[seen]);
        if let Some((binders, _)) = scope.around.iter().find(|(it, whole)| *whole == list && is_index(it.seen)) {
            return Some(match function {
                At => binders.item,
                HasIndex => terms.bool(true),
                _ => binders.seen,
            });
        }
        let (call, image) = (function != Take && !terms.is_literal(index)).then(|| self.as_map(list))??;
        let source = terms.apply(function, &[call.list, index]);
        let source = self.resolved(scope, source).unwrap_or(source);
        let local = |term| match terms.node(term).op {
            Op::Local(slot) => Some(call.parameters.get(slot).copied().unwrap_or(source)),
            _ => None,
        };
        Some(if function == At { terms.replace(&[image], local)[0] } else { source })
    }

    /// The length of the source, for that of the result of a `map`.
    fn in_source(&mut self, index: Term) -> Term {
        let (terms, node) = (self.terms, self.terms.node(index));
        let map = (node.op == Op::Apply(Length)).then(|| self.as_map(node.operands[0])).flatten();
        map.map_or(index, |(call, _)| self.in_source(terms.apply(Length, &[call.list])))
    }

    fn as_map(&mut self, list: Term) -> Option<(Call, Term)> {
        let terms = self.terms;
        let (call, _) = terms.part_of(list).filter(|(call, _)| terms.definition(call.id).library.is_none())?;
        let image = terms.mapping(call.id).filter(|_| call.start == [terms.apply(NoItems, &[])])?;
        self.laws.insert((call.id, Law::Maps));
        Some((call, image))
    }
}

impl Observer<'_> {
    /// An array that is filled in place is done on one side of the index, and as it started on the other.
    pub(super) fn filled_arrays(&mut self) {
        let terms = self.terms;
        for write in self.inside_steps.clone().into_iter().map(|term| terms.node(term)) {
            let (Op::Apply(SetAt), &[array, index, _]) = (&write.op, &write.operands[..]) else { continue };
            let Some((call, part)) = terms.part_of(array).filter(|_| self.parts.contains(&array)) else { continue };
            self.add(terms.apply(Length, &[array]), Role::State);
            self.add(terms.apply(Length, &[call.start[part]]), Role::Value);
            if self.mentions(index, self.binders.item) || terms.is_literal(index) {
                continue;
            }
            // A variable that remembers the last item of the array.
            if self.parts.contains(&index) {
                self.add(terms.apply(Sub, &[terms.apply(Length, &[array]), terms.num(1.0)]), Role::Value);
            }
            if call.start[part] == terms.apply(NoItems, &[]) {
                continue;
            }
            if terms.node(index).op == Op::Apply(Sub) {
                self.add(terms.apply(Drop, &[array, terms.apply(Add, &[index, terms.num(1.0)])]), Role::State);
            } else {
                self.add(terms.apply(Take, &[array, index]), Role::State);
            }
            if self.inside_steps.contains(&terms.apply(At, &[array, index])) {
                self.add(terms.apply(Drop, &[array, index]), Role::State);
                self.add(terms.apply(Drop, &[call.start[part], index]), Role::Value);
            }
        }
    }

    /// A loop that keeps pace with a list has a counter, or a copy of the list that it uses up from one end.
    pub(super) fn cursors(&mut self, call: &Call) {
        let terms = self.terms;
        let steps = terms.apply(Length, &[call.list]);
        self.add(steps, Role::Value);
        for &start in &call.start {
            let values = match terms.sort(start) {
                Sort::Num if start == terms.num(0.0) => continue,
                Sort::Num => [Add, Sub].map(|function| terms.apply(function, &[start, steps])),
                Sort::List => {
                    let left = terms.apply(Sub, &[terms.apply(Length, &[start]), steps]);
                    [terms.apply(Drop, &[start, steps]), terms.apply(Take, &[start, left])]
                }
                _ => continue,
            };
            values.into_iter().for_each(|value| self.add(value, Role::Value));
        }
    }
}
