//! Hash-consed terms of two sorts: booleans, and mathematical integers with a known range.
//!
//! Integers never wrap. Each is printed as a bit-vector that is wide enough for its range.

pub(crate) mod double;
mod evaluate;
mod integer;
pub(crate) mod linear;
mod logic;
pub(crate) mod smtlib;

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    ops::Not,
    rc::Rc,
};

pub(crate) use evaluate::{Assignment, Valuation};

/// The lowest bit negates a boolean, so a term and its negation sort side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(u32);

pub(crate) const TRUE: Term = Term(0);
pub(crate) const FALSE: Term = Term(1);

impl Term {
    fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    fn at(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Self {
        if value { TRUE } else { FALSE }
    }
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub const INT32: Self = Self::signed(32);
    pub const UINT32: Self = Self::unsigned(32);
    pub const UNIT: Self = Self::unsigned(16);

    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn signed(bits: u32) -> Self {
        Self::new(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self::new(0, (1 << bits) - 1)
    }

    fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The bits that hold it: in two's complement if it has negatives, and unsigned otherwise.
    fn width(self) -> u32 {
        let bits = |value: i128| 128 - value.max(!value).leading_zeros();
        (bits(self.low).max(bits(self.high)) + u32::from(self.low < 0)).max(1)
    }

    /// Every value of the same width.
    fn filled(self) -> Self {
        if self.low < 0 { Self::signed(self.width()) } else { Self::unsigned(self.width()) }
    }

    /// The member that is congruent to `value`, modulo the size of the range.
    fn wrap(self, value: i128) -> i128 {
        (value - self.low).rem_euclid(self.high - self.low + 1) + self.low
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Add,
    Sub,
    Mul,
    /// This and the next take a natural number and a positive one.
    Quotient,
    Remainder,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// This and the next shift by a natural number.
    Shl,
    Shr,
}

/// The operations on doubles that round, which a rung may leave uninterpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Rounded {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    True,
    Int(i128),
    /// Holds its own index, so that no two are equal.
    Variable(usize),
    /// Sorted, and none is itself a conjunction.
    And(Rc<[Term]>),
    Ite(Term, Term, Term),
    Eq(Term, Term),
    Lt(Term, Term),
    Binary(Op, Term, Term),
    /// Into a range that fills its width.
    Wrap(Term, Range),
    Rounded(Rounded, Term, Term),
    /// The double that an integer is: the integer, and the term that works out its ordinal.
    Converted(Term, Term),
}

impl Node {
    fn operands(&self) -> Vec<Term> {
        match *self {
            Self::True | Self::Int(_) | Self::Variable(_) => vec![],
            Self::And(ref all) => all.to_vec(),
            Self::Ite(c, a, b) => vec![c, a, b],
            Self::Eq(a, b)
            | Self::Lt(a, b)
            | Self::Binary(_, a, b)
            | Self::Rounded(_, a, b)
            | Self::Converted(a, b) => vec![a, b],
            Self::Wrap(a, _) => vec![a],
        }
    }
}

struct Entry {
    node: Node,
    /// `None` for a boolean.
    range: Option<Range>,
    /// How many constants it chooses from, if it is a small tree of choices between constants.
    leaves: Option<u8>,
}

const MOST_LEAVES: u8 = 16;

pub(crate) struct Terms {
    /// Operands come before the terms that use them.
    entries: RefCell<Vec<Entry>>,
    known: RefCell<HashMap<Node, Term>>,
    work: Cell<u64>,
    limit: Cell<u64>,
}

impl Terms {
    pub fn new(limit: u64) -> Self {
        let terms =
            Self { entries: RefCell::default(), known: RefCell::default(), work: Cell::new(0), limit: limit.into() };
        terms.intern(Node::True, None);
        terms
    }

    pub fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work as u64);
    }

    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// Once true, long operations cut their work short, and no term may be used any more.
    pub fn exhausted(&self) -> bool {
        self.work.get() > self.limit.get()
    }

    pub fn exhaust(&self) {
        self.limit.set(0);
    }

    /// Lets this much more work be done.
    pub fn allow(&self, work: u64) {
        if !self.exhausted() {
            self.limit.set(self.work.get() + work);
        }
    }

    pub fn flag(&self) -> Term {
        self.fresh(None)
    }

    pub fn variable(&self, range: Range) -> Term {
        self.fresh(Some(range))
    }

    pub fn range(&self, term: Term) -> Range {
        self.sort(term).unwrap_or(Range::new(0, 1))
    }

    pub fn constant(&self, term: Term) -> Option<i128> {
        self.sort(term).filter(|range| range.low == range.high).map(|range| range.low)
    }

    /// Whether it only chooses between a few constants.
    pub fn is_choice(&self, term: Term) -> bool {
        self.entries.borrow()[term.index()].leaves.is_some()
    }

    /// Applies `leaf` to each constant of a term that [`Self::is_choice`].
    pub fn map_choice(&self, term: Term, leaf: &dyn Fn(Term) -> Term) -> Term {
        match self.node(term) {
            Node::Ite(c, a, b) => self.ite(c, self.map_choice(a, leaf), self.map_choice(b, leaf)),
            _ => leaf(term),
        }
    }

    /// The variables that these terms depend on.
    pub fn variables(&self, roots: &[Term]) -> Vec<Term> {
        self.cone(roots).into_iter().filter(|&term| matches!(self.node(term), Node::Variable(_))).collect()
    }

    #[cfg(test)]
    pub fn all_variables(&self) -> Vec<Term> {
        let all: Vec<Term> = (0..self.entries.borrow().len()).map(Term::at).collect();
        self.variables(&all)
    }

    /// Whether these terms depend on an operation that rounds.
    pub fn rounds(&self, roots: &[Term]) -> bool {
        self.cone(roots).into_iter().any(|term| matches!(self.node(term), Node::Rounded(..)))
    }

    /// Whether they depend on a product that wraps around, as a hash does.
    pub fn scrambles(&self, roots: &[Term]) -> bool {
        let is_product = |term| matches!(self.node(term), Node::Binary(Op::Mul, ..));
        self.cone(roots).into_iter().any(|term| matches!(self.node(term), Node::Wrap(inner, _) if is_product(inner)))
    }

    /// All that these terms are made of, operands first.
    fn cone(&self, roots: &[Term]) -> Vec<Term> {
        self.cone_through(roots, Node::operands)
    }

    fn cone_through(&self, roots: &[Term], operands: fn(&Node) -> Vec<Term>) -> Vec<Term> {
        let entries = self.entries.borrow();
        let mut reached = vec![false; entries.len()];
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop() {
            if !std::mem::replace(&mut reached[term.index()], true) {
                pending.extend(operands(&entries[term.index()].node));
            }
        }
        (0..entries.len()).filter(|&index| reached[index]).map(Term::at).collect()
    }

    fn sort(&self, term: Term) -> Option<Range> {
        self.entries.borrow()[term.index()].range
    }

    /// Takes no notice of negation.
    fn node(&self, term: Term) -> Node {
        self.entries.borrow()[term.index()].node.clone()
    }

    fn fresh(&self, range: Option<Range>) -> Term {
        let index = self.entries.borrow().len();
        self.intern(Node::Variable(index), range)
    }

    fn intern(&self, node: Node, range: Option<Range>) -> Term {
        self.spend(1);
        let node = match range {
            Some(Range { low, high }) if low == high => Node::Int(low),
            _ => node,
        };
        *self.known.borrow_mut().entry(node).or_insert_with_key(|node| {
            let mut entries = self.entries.borrow_mut();
            let leaves = match *node {
                Node::Int(_) => Some(1),
                Node::Ite(_, a, b) => entries[a.index()].leaves.zip(entries[b.index()].leaves).map(|(a, b)| a + b),
                _ => None,
            };
            entries.push(Entry { node: node.clone(), range, leaves: leaves.filter(|&count| count <= MOST_LEAVES) });
            Term::at(entries.len() - 1)
        })
    }
}
