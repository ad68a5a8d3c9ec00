//! How loops feed each other, and what they become on no items or on one more. Lean does the same by its lemmas.

use std::{
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use faithful_ir::{
    Primitive::{self, *},
    Sort,
};

use itertools::Itertools;

use crate::model::{LoopId, Node, Op, Term, Terms};

/// A run of a loop over a list, taken apart.
pub struct Call {
    pub id: LoopId,
    pub parameters: Vec<Term>,
    pub start: Vec<Term>,
    pub list: Term,
}

impl Terms {
    /// A key as a `Val`.
    pub fn boxed(&self, key: Term) -> Term {
        match self.sort(key) {
            Sort::Str => self.apply(OfStr, &[key]),
            Sort::Num => self.apply(OfNum, &[key]),
            _ => key,
        }
    }

    /// Replaces from the inside out. `replacement` is given a subterm, and the same with its operands replaced.
    pub fn rebuild(&self, roots: &[Term], mut replacement: impl FnMut(Term, Term) -> Option<Term>) -> Vec<Term> {
        let mut images = HashMap::new();
        for term in self.below(roots) {
            let node = self.node(term);
            let rebuilt = self.make(node.op.clone(), node.operands.iter().map(|it| images[it]).collect(), node.sort);
            images.insert(term, replacement(term, rebuilt).unwrap_or(rebuilt));
        }
        roots.iter().map(|root| images[root]).collect()
    }

    pub fn call(&self, run: Term) -> Option<Call> {
        let node = self.node(run);
        let Op::Run(id) = node.op else { return None };
        let definition = self.definition(id);
        let (&list, rest) = node.operands.split_last().filter(|_| definition.over_list)?;
        let (parameters, start) = rest.split_at(definition.parameters.len());
        Some(Call { id, parameters: parameters.into(), start: start.into(), list })
    }

    /// The call that a term is a part of, and which part.
    pub fn part_of(&self, term: Term) -> Option<(Call, usize)> {
        let node = self.node(term);
        if let Op::Part(part) = node.op { Some((self.call(node.operands[0])?, part)) } else { None }
    }

    pub fn run(&self, call: &Call, start: &[Term], list: Term) -> Term {
        self.make(Op::Run(call.id), [&call.parameters, start, &[list]].concat(), Sort::Bool)
    }

    pub fn parts(&self, run: Term) -> Vec<Term> {
        let part = |(part, &start): (usize, &Term)| self.make(Op::Part(part), vec![run], self.sort(start));
        self.call(run).map_or_else(Vec::new, |call| call.start.iter().enumerate().map(part).collect())
    }

    /// The state after `list`, which is spelled out, in place of the call's own.
    pub fn first_step(&self, call: &Call, list: Term) -> Vec<Term> {
        Unfolding { terms: self, images: HashMap::new(), states: HashMap::new() }.state(self.run(
            call,
            &call.start,
            list,
        ))
    }

    fn is_spelled_out(&self, list: Term) -> bool {
        let node = self.node(list);
        match (&node.op, &node.operands[..]) {
            (Op::Apply(Push), &[rest, _]) => self.is_spelled_out(rest),
            (Op::If, &[_, yes, no]) => self.is_spelled_out(yes) && self.is_spelled_out(no),
            (op, _) => *op == Op::Apply(NoItems),
        }
    }

    fn item_of_literal(&self, list: Term, index: Term) -> Option<Term> {
        let shorter = |node: &Rc<Node>| (node.op == Op::Apply(Push)).then(|| self.node(node.operands[0]));
        let nodes = std::iter::successors(Some(self.node(list)), shorter).collect_vec();
        let (_, pushes) = nodes.split_last().filter(|(first, _)| first.op == Op::Apply(NoItems))?;
        pushes
            .iter()
            .rev()
            .zip(0u32..)
            .find(|(_, at)| self.num((*at).into()) == index)
            .map(|(push, _)| push.operands[1])
    }

    /// What a term comes to without thought: a loop over a literal, or a box that is opened at once.
    pub fn plainly(&self, term: Term) -> Term {
        let (node, nothing) = (self.node(term), self.apply(NoItems, &[]));
        if let Some((call, part)) = self.part_of(term) {
            return if self.is_spelled_out(call.list) { self.first_step(&call, call.list)[part] } else { term };
        }
        let Some(&first) = node.operands.first() else { return term };
        let inner = self.node(first);
        match (&node.op, &inner.op) {
            (Op::Apply(Reverse | Take | Drop), Op::Apply(NoItems)) => nothing,
            (Op::Apply(AsItems | AsFields | AsNum), _) if first == self.unassigned(Sort::Val) => {
                self.unassigned(node.sort)
            }
            (Op::Apply(FieldGet), Op::Apply(NoFields)) => self.unassigned(Sort::Val),
            (Op::Apply(At), Op::Apply(Push)) => self.item_of_literal(first, node.operands[1]).unwrap_or(term),
            (Op::Apply(Length), Op::Apply(NoItems)) => self.num(0.0),
            (Op::Apply(AsStr), Op::Apply(OfStr))
            | (Op::Apply(AsNum), Op::Apply(OfNum))
            | (Op::Apply(AsItems), Op::Apply(OfItems(_)))
            | (Op::Apply(AsFields), Op::Apply(OfFields(_))) => inner.operands[0],
            (Op::Apply(FieldGet), Op::Apply(FieldSet)) if inner.operands[1] == node.operands[1] => inner.operands[2],
            (Op::Apply(FieldGet), Op::Apply(FieldSet))
                if self.is_literal(inner.operands[1]) && self.is_literal(node.operands[1]) =>
            {
                self.plainly(self.apply(FieldGet, &[inner.operands[0], node.operands[1]]))
            }
            _ => term,
        }
    }

    /// The list whose items, one by one, only add to this collection.
    pub fn source(&self, collection: Term) -> Option<Term> {
        let node = self.node(collection);
        match (&node.op, &node.operands[..]) {
            (Op::Apply(Reverse | Take | Drop), &[list, ..]) | (Op::Apply(Append), &[_, list]) => Some(list),
            (Op::Apply(MapKeys), &[entries]) => self.source(entries),
            (Op::Apply(AsItems), &[group]) => {
                let look_up = Some(self.node(group)).filter(|it| matches!(it.op, Op::Apply(MapGet | FieldGet)))?;
                let (call, part) = self.part_of(look_up.operands[0])?;
                self.gathers_groups(call.id, part).then_some(call.list)
            }
            (Op::If, &[_, list, other] | &[_, other, list]) if other == self.apply(NoItems, &[]) => Some(list),
            _ => self
                .part_of(collection)
                .filter(|(call, part)| self.only_grows(call.id, *part))
                .map(|(call, _)| call.list),
        }
    }

    /// The list, its source, and so on.
    pub fn chain(&self, list: Term) -> Vec<Term> {
        std::iter::successors(Some(list), |&list| self.source(list)).collect()
    }

    fn only_grows(&self, id: LoopId, part: usize) -> bool {
        self.changes_only_by(id, part, &[Push, SetAdd, Append, MapSet])
    }

    /// Whether the loop keeps an array under each key of a map or an object, and only pushes to those.
    fn gathers_groups(&self, id: LoopId, part: usize) -> bool {
        let nodes = self.below(&[self.definition(id).step[part]]).into_iter().map(|term| self.node(term)).collect_vec();
        let pushes = |value: Term| {
            let array = self.node(value);
            matches!(array.op, Op::Apply(OfItems(_))) && self.node(array.operands[0]).op == Op::Apply(Push)
        };
        self.changes_only_by(id, part, &[FieldSet, MapSet])
            && nodes.iter().any(|node| matches!(node.op, Op::Apply(FieldSet | MapSet)) && pushes(node.operands[2]))
    }

    pub fn only_pushes(&self, id: LoopId, part: usize) -> bool {
        let definition = self.definition(id);
        let outcomes = self.outcomes(definition.step[part]).into_iter();
        definition.library.is_none()
            && self.changes_only_by(id, part, &[Push])
            && outcomes.filter_map(|it| self.part_of(it)).count() == 0
    }

    /// Whether a number in the state may come from a property or a computation, and so is small only by chance.
    pub fn holds_data(&self, id: LoopId, part: usize) -> bool {
        let values = self.reach(&[self.definition(id).step[part]], |node| match node.op {
            Op::If => node.operands[1..].into(),
            Op::Apply(Add | Sub | Min | Max | AsNum) => node.operands.clone(),
            _ => vec![],
        });
        values.into_iter().map(|term| self.node(term)).any(|node| match node.op {
            Op::Apply(FieldGet) => self.is_literal(node.operands[1]),
            _ => matches!(node.op, Op::Apply(Mul | Div | Abs) | Op::Opaque(_)),
        })
    }

    /// The term, and each branch that it may take.
    pub fn outcomes(&self, term: Term) -> BTreeSet<Term> {
        self.reach(&[term], |node| if node.op == Op::If { node.operands[1..].into() } else { vec![] })
    }

    /// Whether the loop does nothing to an object or a map but write to keys.
    pub fn only_sets(&self, id: LoopId, part: usize) -> bool {
        self.changes_only_by(id, part, &[FieldSet, MapSet]) && self.loops(&self.definition(id).step).is_empty()
    }

    fn changes_only_by(&self, id: LoopId, part: usize, writes: &[Primitive]) -> bool {
        let definition = self.definition(id);
        let grown_from = |node: &Node| match (&node.op, &node.operands[..]) {
            (Op::Apply(write), &[before, ..]) if writes.contains(write) => vec![before],
            (Op::If, branches) => branches[1..].into(),
            (Op::Part(part), &[run]) => self
                .call(run)
                .filter(|it| self.changes_only_by(it.id, *part, writes))
                .map_or(vec![], |it| vec![it.start[*part]]),
            _ => vec![],
        };
        let is_own = |node: &Node| node.op == Op::Local(definition.parameters.len() + part);
        let nodes = self.reach(&[definition.step[part]], grown_from).into_iter().map(|term| self.node(term));
        nodes.into_iter().all(|node| is_own(&node) || !grown_from(&node).is_empty())
    }

    /// The roots with `list` for the symbol `seen`, and each loop over it unfolded as far as `list` shows.
    pub fn unfold(&self, roots: &[Term], seen: Term, list: Term) -> Vec<Term> {
        let mut unfolding = Unfolding { terms: self, images: [(seen, list)].into(), states: HashMap::new() };
        roots.iter().map(|&root| unfolding.term(root)).collect()
    }
}

struct Unfolding<'a> {
    terms: &'a Terms,
    images: HashMap<Term, Term>,
    states: HashMap<Term, Vec<Term>>,
}

impl Unfolding<'_> {
    fn term(&mut self, term: Term) -> Term {
        if let Some(&image) = self.images.get(&term) {
            return image;
        }
        let (terms, node) = (self.terms, self.terms.node(term));
        let operands: Vec<Term> = node.operands.iter().map(|&operand| self.term(operand)).collect();
        let image = match node.op {
            _ if operands == node.operands => term,
            Op::Part(part) if terms.call(operands[0]).is_some() => self.state(operands[0])[part],
            _ => self.expose(terms.make(node.op.clone(), operands, node.sort)),
        };
        self.images.insert(term, image);
        image
    }

    /// Brings a `Push` or an `If` to the outside of a list.
    fn expose(&self, list: Term) -> Term {
        let (terms, node) = (self.terms, self.terms.node(list));
        let (function, position) = match node.op {
            Op::Apply(SetAdd) => {
                let (set, item) = (node.operands[0], node.operands[1]);
                return terms.ite(terms.apply(SetHas, &[set, item]), set, terms.apply(Push, &[set, item]));
            }
            Op::Apply(function @ (Reverse | Take | Drop | MapKeys)) => (function, 0),
            Op::Apply(Append) => (Append, 1),
            Op::Apply(Length | NumEq | Lt | Le) => return self.by_branch(list),
            _ => return list,
        };
        let on = |inner: Term| {
            let mut operands = node.operands.clone();
            operands[position] = inner;
            self.expose(terms.apply(function, &operands))
        };
        let inner = terms.node(node.operands[position]);
        match (function, &inner.op, &inner.operands[..]) {
            (_, Op::If, &[condition, yes, no]) => terms.ite(condition, on(yes), on(no)),
            (Append, Op::Apply(NoItems), _) => node.operands[0],
            (_, Op::Apply(NoItems | NoEntries), _) => terms.apply(NoItems, &[]),
            (MapKeys, Op::Apply(MapSet), &[entries, key, _]) => self.expose(terms.apply(SetAdd, &[on(entries), key])),
            (Append, Op::Apply(Push), &[items, item]) => terms.apply(Push, &[on(items), item]),
            (Reverse, Op::Apply(Push), &[items, item]) => {
                terms.apply(Append, &[terms.apply(Push, &[terms.apply(NoItems, &[]), item]), on(items)])
            }
            (Take | Drop, Op::Apply(Push), &[items, item]) => {
                let short = terms.apply(Lt, &[terms.apply(Length, &[items]), node.operands[1]]);
                let kept = if function == Take { short } else { terms.not(short) };
                terms.ite(kept, terms.apply(Push, &[on(items), item]), on(items))
            }
            _ => list,
        }
    }

    /// Brings the writes to a map or an object to the outside of a group that is read from it.
    fn group(&self, list: Term) -> Term {
        let (terms, node) = (self.terms, self.terms.node(list));
        let Some(look_up) = (node.op == Op::Apply(AsItems)).then(|| terms.node(node.operands[0])) else { return list };
        let (&Op::Apply(get @ (MapGet | FieldGet)), &[groups, key]) = (&look_up.op, &look_up.operands[..]) else {
            return list;
        };
        let within = |groups| self.group(terms.apply(AsItems, &[terms.apply(get, &[groups, key])]));
        let last = terms.node(groups);
        match (&last.op, &last.operands[..]) {
            (Op::Apply(NoEntries | NoFields), _) => terms.apply(NoItems, &[]),
            (Op::If, &[condition, yes, no]) => terms.ite(condition, within(yes), within(no)),
            (Op::Apply(MapSet | FieldSet), &[before, written, array]) if !terms.is_literal(written) => {
                let items = terms.plainly(terms.apply(AsItems, &[array]));
                let items = terms.replace(&[items], |term| {
                    let read = terms.node(term);
                    (read.op == look_up.op && read.operands[1] == written)
                        .then(|| terms.apply(get, &[read.operands[0], key]))
                });
                let is_written = terms.apply(Same, &[terms.boxed(written), terms.boxed(key)]);
                terms.ite(is_written, items[0], within(before))
            }
            _ => list,
        }
    }

    /// Brings an `If` to the outside of a length, or of its comparison with a constant.
    fn by_branch(&self, term: Term) -> Term {
        let (terms, node) = (self.terms, self.terms.node(term));
        let varying = node.operands.iter().enumerate().filter(|&(_, &operand)| !terms.is_literal(operand));
        let Ok((position, &operand)) = varying.exactly_one() else { return term };
        let inner = terms.node(operand);
        let (Op::If, &[condition, yes, no]) = (&inner.op, &inner.operands[..]) else { return term };
        let on = |branch| {
            let mut operands = node.operands.clone();
            operands[position] = branch;
            self.by_branch(terms.make(node.op.clone(), operands, node.sort))
        };
        terms.ite(condition, on(yes), on(no))
    }

    /// The last state of a run.
    fn state(&mut self, run: Term) -> Vec<Term> {
        let terms = self.terms;
        let Some(call) = terms.call(run).filter(|_| !self.states.contains_key(&run)) else {
            return self.states.get(&run).cloned().unwrap_or_default();
        };
        let list = terms.node(self.expose(self.group(call.list)));
        let mut on = |start: &[Term], list| self.state(terms.run(&call, start, list));
        let state = match (&list.op, &list.operands[..]) {
            (Op::Apply(NoItems), _) => call.start.clone(),
            (Op::Apply(Push), &[items, item]) => {
                let locals =
                    [call.parameters.clone(), on(&call.start, items), vec![item, terms.apply(Length, &[items])]]
                        .concat();
                let local = |term| if let Op::Local(slot) = terms.node(term).op { Some(locals[slot]) } else { None };
                terms.replace(&terms.definition(call.id).step, local)
            }
            (Op::If, &[condition, yes, no]) => on(&call.start, yes)
                .into_iter()
                .zip(on(&call.start, no))
                .map(|(yes, no)| terms.ite(condition, yes, no))
                .collect(),
            (Op::Apply(Append), &[first, second]) if terms.node(first).op == Op::Apply(Push) => {
                let between = on(&call.start, first);
                on(&between, second)
            }
            _ => terms.parts(run),
        };
        self.states.insert(run, state.clone());
        state
    }
}
