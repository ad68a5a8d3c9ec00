//! The quantities that an invariant may relate: the templates of the search.
//!
//! Each is a term over `seen`, the items that the loops of one group have consumed so far.

use std::collections::{BTreeMap, BTreeSet};

use faithful_ir::{Primitive::*, Sort};
use itertools::Itertools;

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
    /// Loops with which the step copies a variable, and their lists.
    pub copies: Vec<(LoopId, Term)>,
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
    observer.separators();
    observer.copies();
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
    pub list: Term,
    /// The variables of all the loops.
    pub parts: Vec<Term>,
    /// The subterms of their values after one more item.
    pub inside_steps: BTreeSet<Term>,
    pub found: Observations,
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

    pub fn with_item(&self, term: Term, item: Term) -> Term {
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

    /// A text that gets a separator after each item but the last is one separator ahead of a `join`.
    fn separators(&mut self) {
        let (terms, Binders { seen, item, .. }) = (self.terms, self.binders);
        let is_fixed = |term| !self.mentions(term, seen) && !self.mentions(term, item);
        let before_last = |&test: &Term| match (&terms.node(test).op, &terms.node(test).operands[..]) {
            (Op::Apply(Lt | NumEq), &[index, last])
                if terms.node(index).op == Op::Apply(Length) && terms.node(last).op == Op::Apply(Sub) =>
            {
                is_fixed(last)
                    .then(|| terms.and(terms.apply(Lt, &[terms.num(0.0), index]), terms.apply(Le, &[index, last])))
            }
            _ => None,
        };
        let Some(between) = self.inside_steps.iter().find_map(before_last) else { return };
        let is_text = |term: &Term| terms.sort(*term) == Sort::Str;
        let appends =
            self.inside_steps.iter().map(|&term| terms.node(term)).filter(|node| node.op == Op::Apply(StrAppend));
        let appended = appends.flat_map(|node| terms.below(&node.operands)).filter(is_text);
        let separators =
            appended.filter(|&text| is_fixed(text) && text != terms.unassigned(Sort::Str)).unique().collect_vec();
        for (text, separator) in self.parts.clone().into_iter().filter(is_text).cartesian_product(separators) {
            self.add(terms.ite(between, terms.apply(StrAppend, &[text, separator]), text), Role::Value);
        }
    }

    /// A step such as `new Set([...all, item])` starts with a copy, which may equal what it copies. That is asked of
    /// the lists that only grow, since a loop over one of those can be unfolded.
    fn copies(&mut self) {
        let terms = self.terms;
        let is_list = |&part: &Term| terms.sort(part) == Sort::List;
        let (growing, rebuilt): (Vec<Term>, Vec<Term>) =
            self.parts.iter().copied().filter(is_list).partition(|&part| terms.source(part).is_some());
        for (call, position) in self.inside_steps.clone().into_iter().filter(is_list).filter_map(|it| terms.part_of(it))
        {
            let joined = terms.node(call.list);
            let list = if joined.op == Op::Apply(Append) { joined.operands[0] } else { call.list };
            let copy = terms.parts(terms.run(&call, &call.start, list))[position];
            if !rebuilt.contains(terms.chain(list).last().unwrap_or(&list)) || self.mentions(copy, self.binders.item) {
                continue;
            }
            self.found.copies.push((call.id, list));
            for &other in &growing {
                self.add(terms.replace(&[copy], |term| rebuilt.contains(&term).then_some(other))[0], Role::State);
            }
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
                // Only the box says what type the result has.
                Op::Opaque(_) if let Some(opened) = self.opened(term) => self.add(terms.boxed(opened), Role::Value),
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
                Op::Apply(Length) if self.runs_another_loop(term) => {}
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

    /// A fixed value as the steps unbox it.
    fn opened(&self, value: Term) -> Option<Term> {
        let mut opened = [AsStr, AsNum].into_iter().map(|unbox| self.terms.apply(unbox, &[value]));
        opened.find(|it| self.inside_steps.contains(it) && !self.mentions(value, self.binders.seen))
    }

    /// What a step gets from a loop over another list is a matter for that step, and not for the invariant.
    fn runs_another_loop(&self, term: Term) -> bool {
        let mut calls = surface(self.terms, &[term]).into_iter().filter_map(|it| self.terms.call(it));
        calls.any(|call| !self.mentions(call.list, self.binders.seen))
    }

    fn reads_an_item(&self, term: Term) -> bool {
        surface(self.terms, &[term]).into_iter().any(|it| self.terms.node(it).op == Op::Apply(At))
    }

    fn is_last(&self, read: Term) -> bool {
        self.terms.node(self.terms.node(read).operands[1]).op == Op::Apply(Sub)
    }
}
