//! The quantities that an invariant may relate: the templates of the search.
//!
//! Each is a term over `seen`, the items that the loops of one group have consumed so far.

use std::collections::{BTreeMap, BTreeSet};

use faithful_ir::{Kind, Primitive::*, Sort};

use itertools::Itertools;

use crate::model::{Exit, Node, Op, Term, Terms};

/// What an observation may be equated with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A value that a state may be found to have. It is never the subject of a fact.
    Value,
    /// A variable of a loop, or a question put to one: with anything.
    State,
    /// A larger part of the goal: with a part of the other side.
    Context,
}

/// The variables of one induction.
#[derive(Clone, Copy)]
pub struct Binders {
    pub seen: Term,
    pub item: Term,
    /// For facts about every key that a later iteration may ask for.
    pub probe: Term,
}

pub struct Observations {
    pub roles: BTreeMap<Term, Role>,
    /// Flags that are set when a loop throws or worse, after which little holds.
    pub aborts: Vec<Term>,
    /// Tests on whose two outcomes different things may hold.
    pub cases: BTreeSet<Term>,
    /// The sets and maps whose keys the probe stands for.
    pub probed: Vec<Term>,
}

/// `goals` and `runs` are already about `binders.seen`.
pub fn observe(terms: &Terms, goals: &[Term], runs: &[Term], binders: Binders) -> Observations {
    let observations = Observations { roles: BTreeMap::new(), aborts: vec![], cases: BTreeSet::new(), probed: vec![] };
    let parts: Vec<Term> = runs.iter().flat_map(|&run| terms.parts(run)).collect();
    let steps = terms.unfold(&parts, binders.seen, terms.apply(Push, &[binders.seen, binders.item]));
    let mut observer = Observer { terms, binders, inside_steps: surface(terms, &steps), parts, found: observations };
    runs.iter().for_each(|&run| observer.variables(run));
    observer.goals(goals);
    observer.tests_on_state();
    observer.later_questions();
    observer.found
}

/// The subterms outside the parameters and the first state of any loop.
pub fn surface(terms: &Terms, roots: &[Term]) -> BTreeSet<Term> {
    terms.reach(roots, |node| match node.op {
        Op::Run(_) => node.operands.last().copied().into_iter().collect(),
        _ => node.operands.clone(),
    })
}

/// Whether the first operand is a collection, and the second says what is wanted from it.
pub fn is_question(node: &Node) -> bool {
    matches!(node.op, Op::Apply(SetHas | MapHas | MapGet | FieldHas | FieldGet | At | HasIndex))
}

struct Observer<'a> {
    terms: &'a Terms,
    binders: Binders,
    /// The variables of all the loops.
    parts: Vec<Term>,
    /// The subterms of their values after one more item.
    inside_steps: BTreeSet<Term>,
    found: Observations,
}

impl Observer<'_> {
    fn add(&mut self, term: Term, role: Role) {
        let known = self.found.roles.entry(term).or_insert(role);
        if role == Role::State || *known == Role::Context {
            *known = role;
        }
    }

    fn mentions(&self, term: Term, symbol: Term) -> bool {
        self.terms.below(&[term]).contains(&symbol)
    }

    fn with_item(&self, term: Term, item: Term) -> Term {
        self.terms.replace(&[term], |it| (it == self.binders.item).then_some(item))[0]
    }

    fn variables(&mut self, run: Term) {
        let terms = self.terms;
        let Some(call) = terms.call(run) else { return };
        let exits = &terms.loop_names(call.id).exits;
        for (position, (part, start)) in terms.parts(run).into_iter().zip(call.start).enumerate() {
            self.add(part, Role::State);
            self.add(start, Role::Value);
            match exits.get(position) {
                Some(Exit::Throw | Exit::Stuck | Exit::Diverge) => self.found.aborts.push(part),
                Some(_) => self.found.cases.extend([part]),
                // A position that a search found is told from the -1 of `indexOf`.
                None if start == terms.unassigned(Sort::Num) && !exits.is_empty() => {
                    self.add(terms.apply(Lt, &[terms.num(-1.0), part]), Role::State);
                    self.add(terms.apply(Lt, &[part, terms.num(0.0)]), Role::State);
                }
                None => {}
            }
        }
        if terms.definition(call.id).library.is_some() {
            let entries = terms.node(call.list).operands.first().copied();
            entries.and_then(|it| terms.set_of_keys(it)).into_iter().for_each(|set| self.add(set, Role::State));
            self.add(call.list, Role::State);
        }
        self.add(self.binders.seen, Role::Value);
        self.add(terms.apply(Length, &[self.binders.seen]), Role::Value);
    }

    fn goals(&mut self, goals: &[Term]) {
        let terms = self.terms;
        let moving = terms.containing(goals, |term| term == self.binders.seen);
        for &term in surface(terms, goals).intersection(&moving) {
            let node = terms.node(term);
            if is_question(&node) && self.is_collection(node.operands[0]) {
                self.question(term);
            } else if matches!(node.op, Op::Apply(Length | MapKeys)) && self.parts.contains(&node.operands[0]) {
                self.add(term, Role::State);
            } else if !matches!(node.op, Op::Run(_) | Op::Symbol(_)) {
                self.add(term, Role::Context);
            }
            // An index that is built on first use is asked through an `if`.
            if is_question(&node) && terms.node(node.operands[0]).op == Op::If {
                let branches = terms
                    .reach(&node.operands[..1], |it| if it.op == Op::If { it.operands[1..].into() } else { vec![] });
                for collection in branches.into_iter().filter(|it| self.parts.contains(it)).collect_vec() {
                    self.question(terms.make(node.op.clone(), vec![collection, node.operands[1]], node.sort));
                }
            }
            if node.op == Op::Apply(Take) && self.parts.contains(&node.operands[0]) {
                self.add(term, Role::State);
                self.add(terms.apply(Le, &[node.operands[1], terms.apply(Length, &node.operands[..1])]), Role::State);
            }
            // A limit that is no constant may lie beyond 2^53, where lengths stop, so the list must be known to be short.
            if node.op == Op::Apply(Take) && !terms.node(node.operands[1]).operands.is_empty() {
                let lengths = [node.operands[0], self.binders.seen].map(|list| terms.apply(Length, &[list]));
                self.add(terms.apply(Le, &lengths), Role::State);
            }
        }
    }

    /// A variable of a loop, perhaps behind a test or a box, or the items themselves.
    fn is_collection(&self, term: Term) -> bool {
        let node = self.terms.node(term);
        match node.op {
            Op::Apply(AsItems | AsEntries) => self.parts.contains(&node.operands[0]),
            _ => term == self.binders.seen || self.parts.contains(&term),
        }
    }

    /// A look-up, whether it hits, and what it may find.
    fn question(&mut self, term: Term) {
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

    /// What the steps compute from the state alone, such as whether a limit is reached or an index is built yet.
    fn tests_on_state(&mut self) {
        let terms = self.terms;
        let before_update = |term| {
            let node = terms.node(term);
            node.operands
                .first()
                .copied()
                .filter(|it| matches!(node.op, Op::Apply(Push | Add | Sub)) && self.parts.contains(it))
        };
        let parts = self.parts.clone();
        let is_reboxed = |term| {
            let unboxed = terms.node(terms.node(term).operands[0]);
            matches!(unboxed.op, Op::Apply(AsStr | AsNum)) && parts.contains(&unboxed.operands[0])
        };
        let inside = Vec::from_iter(self.inside_steps.iter().copied());
        let candidates: BTreeSet<Term> = terms.replace(&inside, before_update).into_iter().chain(inside).collect();
        for term in candidates {
            if self.mentions(term, self.binders.item) {
                continue;
            }
            match terms.node(term).op {
                Op::Run(_) | Op::Literal(_) | Op::Symbol(_) => {}
                _ if !self.mentions(term, self.binders.seen) => self.add(term, Role::Value),
                Op::Apply(AsItems | AsEntries) if self.is_collection(term) => self.add(term, Role::State),
                // A variable that equals itself unboxed and boxed again has that type.
                Op::Apply(OfStr | OfNum) if is_reboxed(term) => self.add(term, Role::State),
                Op::Apply(Lt | Le | NumEq | FieldMerge | Length) => self.add(term, Role::State),
                Op::Apply(Is(_)) => {
                    self.add(term, Role::State);
                    self.found.cases.insert(term);
                }
                _ => {}
            }
        }
    }

    /// What the steps ask of the collections that they build. A fact about those must hold for any key to come.
    fn later_questions(&mut self) {
        let (terms, Binders { item, probe, .. }) = (self.terms, self.binders);
        let inside = self.inside_inner_steps();
        let is_scan = |&term: &Term| {
            terms.part_of(term).is_some_and(|(call, _)| self.parts.contains(&call.list) && !self.parts.contains(&term))
        };
        let is_look_up =
            |&term: &Term| key_of(terms, term).is_some() && self.is_collection(terms.node(term).operands[0]);
        let scans: Vec<Term> = inside.iter().copied().filter(is_scan).collect();
        let look_ups: Vec<Term> = inside.iter().copied().filter(is_look_up).collect();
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
            for_any_key(&stored).into_iter().for_each(|value| self.add(value, Role::Value));
        }
        if !self.found.probed.is_empty() {
            scans.into_iter().for_each(|scan| self.scan_for_any_key(scan));
        }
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
        for part in terms.parts(terms.run(&call, &call.start, call.list)) {
            self.add(part, Role::State);
            self.boxed(part);
            self.found.cases.extend((terms.sort(part) == Sort::Bool).then_some(part));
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
