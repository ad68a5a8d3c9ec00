//! Templates for collections that are asked for a key or searched: what a look-up may find, for one key or for any.

use std::collections::BTreeSet;

use faithful_ir::{Kind, Primitive::*, Sort};
use itertools::Itertools;

use super::{
    observe::{Binders, Observer, Role},
    shape::Call,
};
use crate::model::{Node, Op, Term, Terms};

impl Observer<'_> {
    /// A variable of a loop, perhaps behind a test or a box, or the items themselves.
    pub fn is_collection(&self, term: Term) -> bool {
        let node = self.terms.node(term);
        match node.op {
            Op::Apply(AsItems | AsEntries) => self.parts.contains(&node.operands[0]),
            _ => term == self.binders.seen || self.parts.contains(&term),
        }
    }

    /// A look-up, whether it hits, and what it may find.
    pub fn question(&mut self, term: Term) {
        let (terms, node) = (self.terms, self.terms.node(term));
        let key = terms.node(node.operands[1]);
        if key.op == Op::Apply(OfNum) && !self.mentions(term, self.binders.probe) {
            self.found.cases.insert(terms.apply(IsNaN, &key.operands));
        }
        let (has, get) = match node.op {
            Op::Apply(MapHas | MapGet) => (MapHas, MapGet),
            Op::Apply(FieldHas | FieldGet) => (FieldHas, FieldGet),
            Op::Apply(HasIndex | At) => (HasIndex, At),
            _ => return self.add(term, Role::State),
        };
        let [hit, answer] = [has, get].map(|function| terms.apply(function, &node.operands));
        self.add(hit, Role::State);
        self.add(answer, Role::State);
        self.found.cases.insert(hit);

        let mut items: Vec<Term> = self.parts.iter().copied().filter(|&part| terms.sort(part) == Sort::Val).collect();
        if get == At && !matches!(terms.node(node.operands[1]).op, Op::Literal(_)) {
            self.add(terms.apply(Length, &node.operands[..1]), Role::State);
        }
        items.extend((get == At).then(|| terms.apply(At, &[self.binders.seen, node.operands[1]])));
        for value in self.stored() {
            items.iter().for_each(|&item| self.add(self.with_item(value, item), Role::Value));
        }
        for part in self.parts.clone() {
            self.boxed(part);
        }
        if get != At && !self.mentions(term, self.binders.probe) {
            self.updated_record(answer, node.operands[1]);
        }
    }

    /// The properties of a record that the steps keep up to date under some key, and that it has no others.
    fn updated_record(&mut self, record: Term, key: Term) {
        let terms = self.terms;
        let nodes = || self.inside_steps.iter().map(|&term| terms.node(term));
        let is_record = |&value: &Term| terms.node(value).op == Op::Apply(OfFields(Kind::Object));
        let written =
            nodes().filter(|node| matches!(node.op, Op::Apply(MapSet | FieldSet))).map(|node| node.operands[2]);
        let records = written.filter(is_record).collect_vec();
        if !records.iter().any(|&value| self.mentions(value, self.binders.seen)) {
            return;
        }
        let Some(properties) = records.iter().find_map(|&value| terms.properties(terms.node(value).operands[0])) else {
            return;
        };
        let (fields, mut rebuilt) = (terms.apply(AsFields, &[record]), terms.apply(NoFields, &[]));
        self.add(terms.boxed(key), Role::Value);
        for (name, first) in properties {
            let property = terms.apply(FieldGet, &[fields, name]);
            rebuilt = terms.apply(FieldSet, &[rebuilt, name, property]);
            self.add(property, Role::State);
            if !self.mentions(first, self.binders.item) {
                self.add(first, Role::Value);
            }
        }
        self.add(terms.apply(OfFields(Kind::Object), &[rebuilt]), Role::Value);
    }

    fn boxed(&mut self, term: Term) {
        let terms = self.terms;
        let boxes = match terms.sort(term) {
            Sort::Bool => vec![terms.apply(OfBool, &[term])],
            Sort::Num => vec![terms.apply(OfNum, &[term])],
            Sort::Str => vec![terms.apply(OfStr, &[term])],
            Sort::List => {
                let size = terms.apply(OfNum, &[terms.apply(Length, &[term])]);
                vec![terms.apply(OfItems(Kind::Array), &[term]), terms.apply(OfItems(Kind::Set), &[term]), size]
            }
            _ => vec![],
        };
        boxes.into_iter().for_each(|boxed| self.add(boxed, Role::Value));
    }

    /// What a step puts into a collection, where that depends on the item alone.
    fn stored(&self) -> Vec<Term> {
        let nodes = self.inside_steps.iter().map(|&term| self.terms.node(term));
        let writes = nodes.filter(|node| matches!(node.op, Op::Apply(MapSet | FieldSet | Push)));
        writes
            .filter_map(|node| node.operands.last().copied())
            .filter(|&it| !self.mentions(it, self.binders.seen))
            .collect()
    }

    /// What the steps ask of the collections that they build. A fact about those must hold for any key to come.
    pub fn later_questions(&mut self) {
        let (terms, Binders { item, probe, .. }) = (self.terms, self.binders);
        let inside = self.inside_inner_steps();
        let is_scan = |&term: &Term| {
            let searches = |call: &Call| self.parts.contains(&call.list) || self.looks_back(call);
            terms.part_of(term).is_some_and(|(call, _)| searches(&call) && !self.parts.contains(&term))
        };
        let is_look_up =
            |&term: &Term| key_of(terms, term).is_some() && self.is_collection(terms.node(term).operands[0]);
        let scans: Vec<Term> = inside.iter().copied().filter(is_scan).collect();
        // Adding to a set asks whether it has the key, which matters only beside a search.
        let asks = |term| {
            let node = terms.node(term);
            if node.op == Op::Apply(SetAdd) && !scans.is_empty() { terms.apply(SetHas, &node.operands) } else { term }
        };
        let look_ups: Vec<Term> = inside.iter().copied().map(asks).filter(is_look_up).collect();
        let writes =
            inside.iter().map(|&term| terms.node(term)).filter(|node| matches!(node.op, Op::Apply(MapSet | FieldSet)));
        let stored: Vec<Term> = writes.map(|node| node.operands[2]).collect();
        for look_up in look_ups {
            let node = terms.node(look_up);
            let (key, general) = generalised(terms, node.operands[1], probe);
            if !self.mentions(key, item) && !self.mentions(key, self.binders.seen) {
                self.question(look_up);
                continue;
            }
            let for_any_key = |roots: &[Term]| {
                let images = terms.replace(roots, |term| (term == key).then_some(general));
                Vec::from_iter(images.into_iter().filter(|&image| !terms.below(&[image]).contains(&item)))
            };
            self.found.probed.push(node.operands[0]);
            for_any_key(&[look_up]).into_iter().for_each(|question| self.question(question));
            let kinds = inside.iter().copied().filter(|&term| {
                let test = terms.node(term);
                matches!(test.op, Op::Apply(Is(_))) && test.operands[0] == look_up
            });
            for_any_key(&kinds.collect_vec()).into_iter().for_each(|test| self.add(test, Role::State));
            for_any_key(&stored).into_iter().for_each(|value| self.add(value, Role::Value));
        }
        let searched = scans.iter().filter_map(|&scan| Some(terms.part_of(scan)?.0.list));
        if !self.found.probed.is_empty() || !searched.into_iter().all_equal() {
            scans.into_iter().for_each(|scan| self.scan_for_any_key(scan));
        }
    }

    /// Whether an inner loop searches the very list that the group is on, as in `xs.indexOf(x) === i`.
    fn looks_back(&self, call: &Call) -> bool {
        let terms = self.terms;
        let so_far = terms.apply(Take, &[self.list, terms.apply(Length, &[self.binders.seen])]);
        call.list == so_far || call.list == self.list && terms.definition(call.id).flags > 0
    }

    /// A search of a list that is being built, with the probe for what it looks for.
    fn scan_for_any_key(&mut self, scan: Term) {
        let (terms, Binders { seen, item, probe }) = (self.terms, self.binders);
        let Some((mut call, _)) = terms.part_of(scan) else { return };
        let varying = call.parameters.iter_mut().filter(|it| self.mentions(**it, item) || self.mentions(**it, seen));
        let Ok(wanted) = varying.exactly_one() else { return };
        let (key, general) = generalised(terms, *wanted, probe);
        *wanted = terms.replace(&[*wanted], |term| (term == key).then_some(general))[0];
        if terms.sort(key) != terms.sort(general) {
            return;
        }
        self.found.sought.push(terms.boxed(key));
        if terms.source(call.list).is_none() && self.parts.contains(&call.list) {
            let maps = self.found.probed.iter().filter(|&&it| terms.sort(it) == Sort::Entries);
            let places = maps.filter_map(|&map| terms.place_of(map, terms.boxed(general))).collect_vec();
            places.into_iter().for_each(|place| self.add(place, Role::Value));
        }
        if self.looks_back(&call) {
            self.found.scans.extend((call.list == self.list).then_some(call.id));
            call.list = seen;
        }
        for part in terms.parts(terms.run(&call, &call.start, call.list)) {
            self.add(part, Role::State);
            self.boxed(part);
            if terms.sort(part) == Sort::Bool {
                self.found.cases.insert(part);
                // A set that starts with something has that too.
                let sets = self.found.probed.iter().filter(|&&it| terms.sort(it) == Sort::List);
                let starts = sets.filter_map(|&set| terms.part_of(set)).map(|(call, position)| call.start[position]);
                for start in starts.filter(|&start| start != terms.apply(NoItems, &[])).collect_vec() {
                    self.add(terms.or(terms.apply(SetHas, &[start, terms.boxed(general)]), part), Role::Value);
                }
            }
        }
        self.found.cases.extend((terms.sort(general) == Sort::Num).then(|| terms.apply(IsNaN, &[general])));
    }

    /// The subterms of the steps, and of the first step of each loop in them.
    fn inside_inner_steps(&self) -> BTreeSet<Term> {
        let terms = self.terms;
        let one_item = terms.apply(Push, &[terms.apply(NoItems, &[]), self.binders.item]);
        let first_step = |node: &Node| match node.op {
            Op::Part(_) if self.parts.iter().any(|&part| terms.node(part).operands == node.operands) => vec![],
            Op::Part(_) => terms.call(node.operands[0]).map_or(vec![], |call| terms.first_step(&call, one_item)),
            _ => node.operands.clone(),
        };
        terms.reach(&Vec::from_iter(self.inside_steps.iter().copied()), first_step)
    }
}

/// The key, as a `Val`, if the term asks a set, a map or a dictionary for one.
pub fn key_of(terms: &Terms, term: Term) -> Option<Term> {
    let node = terms.node(term);
    match (&node.op, &node.operands[..]) {
        (Op::Apply(SetHas | MapHas | MapGet), &[_, key]) => Some(key),
        (Op::Apply(FieldHas | FieldGet), &[_, key]) if !matches!(terms.node(key).op, Op::Literal(_)) => {
            Some(terms.apply(OfStr, &[key]))
        }
        _ => None,
    }
}

/// A key without its box, and the probe read as the same sort.
fn generalised(terms: &Terms, key: Term, probe: Term) -> (Term, Term) {
    let node = terms.node(key);
    let key = if matches!(node.op, Op::Apply(OfStr | OfNum)) { node.operands[0] } else { key };
    match terms.sort(key) {
        Sort::Str => (key, terms.apply(AsStr, &[probe])),
        Sort::Num => (key, terms.apply(AsNum, &[probe])),
        _ => (key, probe),
    }
}
