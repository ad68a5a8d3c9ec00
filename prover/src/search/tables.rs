//! A walk over a map as a loop over its keys, and the other way round. The loops are the library's, in
//! `Js/Lemmas/Tables.lean` and `Js/Lemmas/Walks.lean`.

use faithful_ir::{Kind, Primitive::*, Sort};

use crate::model::{Loop, LoopNames, Op, Place, Term, Terms};

impl Terms {
    /// For the values or the pairs of a map that a loop built, the same list made by looking up each key.
    pub fn by_keys(&self, list: Term) -> Option<Term> {
        let node = self.node(list);
        let (Op::Apply(walk @ (MapValues | MapPairs)), &[entries]) = (&node.op, &node.operands[..]) else {
            return None;
        };
        let local = |slot, sort| self.make(Op::Local(slot), vec![], sort);
        let key = local(2, Sort::Val);
        let value = self.apply(MapGet, &[local(0, Sort::Entries), key]);
        let pair =
            [key, value].into_iter().fold(self.apply(NoItems, &[]), |pair, item| self.apply(Push, &[pair, item]));
        let (name, item) = if *walk == MapValues {
            ("valuesAt", value)
        } else {
            ("pairsAt", self.apply(OfItems(Kind::Array), &[pair]))
        };
        self.over_keys(name, &[entries], self.apply(Push, &[local(1, Sort::List), item]), entries)
    }

    /// The set of a map's keys, which is its list of keys just when they are distinct.
    pub fn set_of_keys(&self, entries: Term) -> Option<Term> {
        let locals = [(0, Sort::List), (1, Sort::Val)].map(|(slot, sort)| self.make(Op::Local(slot), vec![], sort));
        self.over_keys("setOf", &[], self.apply(SetAdd, &locals), entries)
    }

    /// The first half of each pair.
    pub fn firsts(&self, pairs: Term, place: Place) -> Term {
        let [keys, pair] =
            [(0, Sort::List), (1, Sort::Val)].map(|(slot, sort)| self.make(Op::Local(slot), vec![], sort));
        let key = self.apply(At, &[self.apply(AsItems, &[pair]), self.num(0.0)]);
        self.library_loop("firsts", &[], self.apply(Push, &[keys, key]), pairs, place)
    }

    /// The index of a key among those of a map that a loop built.
    pub fn place_of(&self, entries: Term, key: Term) -> Option<Term> {
        let sorts = [Sort::Val, Sort::Num, Sort::Val, Sort::Num].into_iter().enumerate();
        let locals: Vec<Term> = sorts.map(|(slot, sort)| self.make(Op::Local(slot), vec![], sort)).collect();
        let first = self.and(self.apply(IsNaN, &[locals[1]]), self.apply(Same, &[locals[2], locals[0]]));
        self.over_keys("placeOf", &[key], self.ite(first, locals[3], locals[1]), entries)
    }

    fn over_keys(&self, name: &'static str, parameters: &[Term], step: Term, entries: Term) -> Option<Term> {
        let place = self.loop_names(self.part_of(entries)?.0.id).place;
        Some(self.library_loop(name, parameters, step, self.apply(MapKeys, &[entries]), place))
    }

    /// What the loop makes, starting from nothing.
    fn library_loop(&self, name: &'static str, parameters: &[Term], step: Term, list: Term, place: Place) -> Term {
        let sorts = parameters.iter().map(|&term| self.sort(term)).collect();
        let definition = Loop { over_list: true, parameters: sorts, step: vec![step], flags: 0, library: Some(name) };
        let id = self.define(definition, LoopNames { place, locals: vec![String::new(); 4], exits: vec![] });
        let operands = [parameters, &[self.unassigned(self.sort(step)), list]].concat();
        self.parts(self.make(Op::Run(id), operands, Sort::Bool))[0]
    }
}
