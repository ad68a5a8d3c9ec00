//! The quantities that an invariant may relate: the templates of the search.
//!
//! Each is a term over `seen`, the items that the loops of one group have consumed so far.

use std::collections::{BTreeMap, BTreeSet};

use faithful_ir::{Kind, Primitive::*, Sort};

use itertools::Itertools;

use super::shape::Call;
use crate::model::{Exit, LoopId, Node, Op, Term, Terms};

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

#[derive(Default)]
pub struct Observations {
    pub roles: BTreeMap<Term, Role>,
    /// Flags that are set when a loop throws or worse, after which little holds.
    pub aborts: Vec<Term>,
    /// Tests on whose two outcomes different things may hold.
    pub cases: BTreeSet<Term>,
    /// Whether a loop with several ways out has taken any.
    pub overs: Vec<Term>,
    /// Each flag with a variable of its loop that nothing reads once it is set.
    pub dead: Vec<(Term, Term)>,
    /// The sets and maps whose keys the probe stands for.
    pub probed: Vec<Term>,
    /// What the step searches a list for, which the probe also stands for.
    pub sought: Vec<Term>,
    /// Loops that the step runs over the whole list. They are known by what they do on `seen`.
    pub scans: Vec<LoopId>,
}

/// `goals` and `runs` are already about `binders.seen`, a prefix of `list`. `followers` keep pace with it.
pub fn observe(
    terms: &Terms,
    goals: &[Term],
    runs: &[Term],
    (binders, list): (Binders, Term),
    followers: &[LoopId],
) -> Observations {
    let parts: Vec<Term> = runs.iter().flat_map(|&run| terms.parts(run)).collect();
    let steps = terms.unfold(&parts, binders.seen, terms.apply(Push, &[binders.seen, binders.item]));
    let inside_steps = surface(terms, &steps);
    let mut observer = Observer { terms, binders, list, inside_steps, parts, found: Observations::default() };
    runs.iter().for_each(|&run| observer.variables(run, goals));
    let calls = runs.iter().filter_map(|&run| terms.call(run));
    calls.filter(|call| followers.contains(&call.id)).for_each(|call| observer.cursors(&call));
    observer.goals(goals);
    observer.tests_on_state();
    observer.filled_arrays();
    observer.remembered(goals);
    observer.head_starts();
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

pub struct Observer<'a> {
    pub terms: &'a Terms,
    pub binders: Binders,
    list: Term,
    /// The variables of all the loops.
    pub parts: Vec<Term>,
    /// The subterms of their values after one more item.
    pub inside_steps: BTreeSet<Term>,
    found: Observations,
}

impl Observer<'_> {
    pub fn add(&mut self, term: Term, role: Role) {
        let known = self.found.roles.entry(term).or_insert(role);
        if role == Role::State || *known == Role::Context {
            *known = role;
        }
    }

    pub fn mentions(&self, term: Term, symbol: Term) -> bool {
        self.terms.below(&[term]).contains(&symbol)
    }

    fn with_item(&self, term: Term, item: Term) -> Term {
        self.terms.replace(&[term], |it| (it == self.binders.item).then_some(item))[0]
    }

    fn variables(&mut self, run: Term, goals: &[Term]) {
        let terms = self.terms;
        let Some(call) = terms.call(run) else { return };
        let exits = &terms.loop_names(call.id).exits;
        for (position, (part, start)) in terms.parts(run).into_iter().zip(call.start).enumerate() {
            self.add(part, Role::State);
            self.add(start, Role::Value);
            match exits.get(position) {
                Some(Exit::Throw | Exit::Stuck | Exit::Diverge) => self.found.aborts.push(part),
                _ => self.found.cases.extend((terms.sort(part) == Sort::Bool).then_some(part)),
            }
        }
        let unread = terms.parts(run).into_iter().skip(exits.len()).filter(|part| !goals.contains(part));
        self.found.dead.extend(
            unread.cartesian_product(terms.parts(run).into_iter().take(exits.len())).map(|(part, flag)| (flag, part)),
        );
        let flags = terms.parts(run).into_iter().take(exits.len()).filter(|flag| !self.found.aborts.contains(flag));
        let over = flags.reduce(|either, flag| terms.or(either, flag));
        self.found.overs.extend(over.filter(|&over| terms.part_of(over).is_none()));
        if terms.definition(call.id).library.is_some() {
            let entries = terms.node(call.list).operands.first().copied();
            entries
                .filter(|&it| terms.sort(it) == Sort::Entries)
                .and_then(|it| terms.set_of_keys(it))
                .into_iter()
                .for_each(|set| self.add(set, Role::State));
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
                let branches = terms.outcomes(node.operands[0]);
                for collection in branches.into_iter().filter(|it| self.parts.contains(it)).collect_vec() {
                    self.question(terms.make(node.op.clone(), vec![collection, node.operands[1]], node.sort));
                }
            }
            if node.op == Op::Apply(Take) && self.parts.contains(&node.operands[0]) {
                self.add(term, Role::State);
                self.add(terms.apply(Le, &[node.operands[1], terms.apply(Length, &node.operands[..1])]), Role::State);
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

    /// A variable that starts with something may be that, joined to what another gathers from nothing.
    fn head_starts(&mut self) {
        let terms = self.terms;
        let start = |part| terms.part_of(part).map(|(call, position)| call.start[position]);
        let is_blank = |part| start(part).is_some_and(|it| it == terms.unassigned(terms.sort(it)));
        let (blank, ahead): (Vec<Term>, Vec<Term>) = self.parts.iter().partition(|&&part| is_blank(part));
        for (first, &part) in ahead.into_iter().filter_map(start).cartesian_product(&blank) {
            let joined = match (terms.sort(first), terms.sort(part)) {
                (Sort::List, Sort::List) => terms.apply(Append, &[first, part]),
                (Sort::Str, Sort::Str) => terms.apply(StrAppend, &[first, part]),
                _ => continue,
            };
            self.add(joined, Role::Value);
        }
    }

    /// Where one variable keeps an item or its index, another may keep something that is worked out from that item.
    fn remembered(&mut self, goals: &[Term]) {
        let (terms, Binders { seen, item, .. }) = (self.terms, self.binders);
        let index = terms.apply(Length, &[seen]);
        let next = terms.unfold(&self.parts, seen, terms.apply(Push, &[seen, item]));
        let outcomes = next.into_iter().map(|next| terms.outcomes(next)).collect_vec();
        let is_of_item =
            |&term: &Term| terms.node(term).op != Op::If && self.mentions(term, item) && !self.mentions(term, seen);
        let kept = outcomes.iter().flatten().copied().filter(is_of_item).unique().collect_vec();
        let slices = terms.below(goals).into_iter().any(|term| matches!(terms.node(term).op, Op::Apply(Take | Drop)));
        for (part, outcomes) in self.parts.clone().into_iter().zip(&outcomes) {
            let found = match () {
                () if outcomes.contains(&item) => part,
                () if outcomes.contains(&index) => terms.apply(At, &[self.list, part]),
                () => continue,
            };
            kept.iter()
                .filter(|&&value| value != item || found != part)
                .for_each(|&value| self.add(self.with_item(value, found), Role::Value));
            if slices && found != part {
                self.add(terms.apply(Take, &[self.list, part]), Role::Value);
            }
        }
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
                // What the index alone gives, such as the item before this one.
                Op::Apply(At | OfStr | OfNum | AsStr | AsNum | Lt | NumEq) | Op::If
                    if terms.below(&[term]).iter().all(|it| !parts.contains(it)) =>
                {
                    self.add(term, Role::Value);
                }
                Op::Apply(At) if self.parts.contains(&terms.node(term).operands[0]) && self.is_last(term) => {
                    self.question(term);
                }
                Op::Apply(AsItems | AsEntries) if self.is_collection(term) => self.add(term, Role::State),
                // A variable that equals itself unboxed and boxed again has that type.
                Op::Apply(OfStr | OfNum) if is_reboxed(term) => self.add(term, Role::State),
                Op::Apply(Lt | Le | NumEq) if self.reads_an_item(term) => {}
                Op::Apply(Lt | Le | NumEq | FieldMerge | Length) => self.add(term, Role::State),
                Op::Apply(Is(_)) => {
                    self.add(term, Role::State);
                    self.found.cases.insert(term);
                }
                _ => {}
            }
        }
    }

    fn reads_an_item(&self, term: Term) -> bool {
        surface(self.terms, &[term]).into_iter().any(|it| self.terms.node(it).op == Op::Apply(At))
    }

    fn is_last(&self, read: Term) -> bool {
        self.terms.node(self.terms.node(read).operands[1]).op == Op::Apply(Sub)
    }

    /// What the steps ask of the collections that they build. A fact about those must hold for any key to come.
    fn later_questions(&mut self) {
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
