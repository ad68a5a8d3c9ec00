//! From a table of observed values to the fewest equations that explain it.

use std::collections::{BTreeSet, HashMap, HashSet};

use faithful_ir::{Datum, Primitive, Sort};

use super::{observe::Role, sample::hash};
use crate::model::{Op, Term, Terms};

/// Fewer rows agree by chance.
const FEWEST_ROWS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Guard {
    Is(Term, bool),
    Among { item: Term, list: Term },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    /// An item of a list, and so of its type.
    Among,
}

/// Where the guards hold, two terms are related.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub guards: Vec<Guard>,
    pub relation: Relation,
    pub left: Term,
    pub right: Term,
}

impl Guard {
    pub fn terms(&self) -> Vec<Term> {
        match *self {
            Self::Is(test, _) => vec![test],
            Self::Among { item, list } => vec![item, list],
        }
    }
}

impl Fact {
    pub fn terms(&self) -> Vec<Term> {
        self.guards.iter().flat_map(Guard::terms).chain([self.left, self.right]).collect()
    }
}

pub struct Column {
    pub term: Term,
    pub role: Role,
    /// One bit for each side whose own loops it mentions.
    pub sides: u8,
    /// Whether it mentions the probe.
    pub general: bool,
    /// Whether it is built on loops outside the group, which have invariants of their own.
    pub foreign: bool,
}

/// The value of each term in each row, as a hash.
#[derive(Default)]
pub struct Table {
    pub rows: usize,
    values: HashMap<Term, Vec<u64>>,
    guards: HashMap<Guard, Vec<bool>>,
}

impl Table {
    /// `values` holds those of the guards' terms too.
    pub fn add_row(&mut self, values: &HashMap<Term, Datum>, guards: &BTreeSet<Guard>) {
        self.rows += 1;
        for (term, value) in values {
            self.values.entry(*term).or_default().push(hash(value));
        }
        for guard in guards {
            self.guards.entry(*guard).or_default().push(match guard {
                Guard::Is(test, outcome) => values[test] == Datum::Bool(*outcome),
                Guard::Among { item, list } => {
                    matches!((&values[item], &values[list]), (Datum::Val(item), Datum::List(items)) if items.contains(item))
                }
            });
        }
    }
}

/// The rows on which some guards hold, and what is known there.
#[derive(Clone)]
pub struct Regime {
    guards: Vec<Guard>,
    rows: Vec<usize>,
    /// For each term that is explained, an earlier one that it equals.
    equals: HashMap<Term, Term>,
}

pub struct Inference<'a> {
    pub terms: &'a Terms,
    /// Simplest first.
    pub columns: &'a [Column],
    pub table: &'a Table,
    /// Those that Lean could not prove.
    pub refuted: &'a HashSet<Fact>,
    pub facts: Vec<Fact>,
}

impl Inference<'_> {
    pub fn everywhere(&mut self) -> Regime {
        let mut regime = Regime { guards: vec![], rows: (0..self.table.rows).collect(), equals: HashMap::new() };
        self.explain(&mut regime, |_| true);
        regime
    }

    /// Adds what holds only once some of `guards` narrow the rows, about the columns that are `wanted`.
    pub fn under(&mut self, wider: &Regime, guards: &[Guard], wanted: impl Fn(&Column) -> bool) -> Regime {
        let mut regime = wider.clone();
        for guard in guards {
            let (holds, known) = (&self.table.guards[guard], regime.rows.len());
            regime.rows.retain(|&row| holds[row]);
            if regime.rows.len() < known {
                regime.guards.push(*guard);
                if let Guard::Is(test, outcome) = *guard {
                    regime.equals.insert(test, self.terms.bool(outcome));
                    regime.equals.extend(
                        self.missed(test).filter(|_| !outcome).map(|answer| (answer, self.terms.unassigned(Sort::Val))),
                    );
                }
            }
        }
        if regime.rows.len() < wider.rows.len() && regime.rows.len() >= FEWEST_ROWS {
            self.explain(&mut regime, wanted);
        }
        regime
    }

    /// Adds that what a search found is one of the items, if it always is.
    pub fn found_among(&mut self, regime: &Regime, item: Term, list: Term) {
        let fact = Fact { guards: regime.guards.clone(), relation: Relation::Among, left: item, right: list };
        let holds = &self.table.guards[&Guard::Among { item, list }];
        let stated = self.facts.iter().any(|known| known.relation == Relation::Among && known.left == item);
        let is_copy = regime.equals.get(&item).is_some_and(|&other| !matches!(self.terms.node(other).op, Op::Apply(_)));
        let news = !is_copy && !stated && !self.refuted.contains(&fact);
        if news && regime.rows.len() >= FEWEST_ROWS && regime.rows.iter().all(|&row| holds[row]) {
            self.facts.push(fact);
        }
    }

    /// Drops the equations between larger parts of the goal if others relate the sides. They are the slowest to prove.
    pub fn prefer_states(&mut self) {
        let is_context = |term| self.columns.iter().any(|column| column.term == term && column.role == Role::Context);
        let all = self.facts.clone();
        let spine = |term| {
            std::iter::successors(Some(self.terms.node(term)), |node| Some(self.terms.node(*node.operands.first()?)))
        };
        let branches = |term| {
            is_context(term)
                && spine(term).take_while(|node| !matches!(node.op, Op::Part(_))).any(|node| node.op == Op::If)
        };
        self.facts.retain(|fact| !(is_context(fact.left) && is_context(fact.right) || branches(fact.left)));
        if self.bridges() == 0 {
            self.facts = all;
        }
    }

    /// The look-up that gives `undefined` when this test fails, as Lean knows without a fact.
    fn missed(&self, test: Term) -> Option<Term> {
        let node = self.terms.node(test);
        match node.op {
            Op::Apply(Primitive::MapHas) => Some(self.terms.apply(Primitive::MapGet, &node.operands)),
            Op::Apply(Primitive::FieldHas) => Some(self.terms.apply(Primitive::FieldGet, &node.operands)),
            Op::Apply(Primitive::HasIndex) => Some(self.terms.apply(Primitive::At, &node.operands)),
            _ => None,
        }
    }

    /// How many facts relate the two sides. Where one side has no loop of its own, any term stands for it.
    pub fn bridges(&self) -> usize {
        let sides = |term| self.columns.iter().find(|column| column.term == term).map_or(0, |column| column.sides);
        let differ =
            |a: u8, b: u8| a != b && (a != 0 && b != 0 || self.columns.iter().all(|it| it.sides != 0b11 & !(a | b)));
        self.facts
            .iter()
            .filter(|fact| {
                differ(sides(fact.left), sides(fact.right)) && !self.terms.node(fact.right).operands.is_empty()
            })
            .count()
    }

    /// Whether a test is no copy of a simpler one.
    pub fn is_independent(regime: &Regime, test: Term) -> bool {
        !regime.equals.contains_key(&test)
    }

    fn explain(&mut self, regime: &mut Regime, wanted: impl Fn(&Column) -> bool) {
        let mut classes: HashMap<u64, Vec<&Column>> = HashMap::new();
        let mut forms: HashMap<Term, Term> = HashMap::new();
        for column in self.columns {
            if regime.equals.contains_key(&column.term) {
                continue;
            }
            // What follows from earlier facts by congruence needs no fact.
            let form = self.form(regime, column.term, &mut HashMap::new());
            let implied = forms.get(&form).copied().or(self.terms.truth(form).map(|_| form));
            if let Some(same) = implied.filter(|&same| same != column.term) {
                regime.equals.insert(column.term, same);
                continue;
            }
            let values: Vec<u64> = regime.rows.iter().map(|&row| self.table.values[&column.term][row]).collect();
            let constant = values.iter().all(|value| *value == values[0]);
            let class = classes.entry(hash((self.terms.sort(column.term), values))).or_default();
            let fact = |other: &Column| Fact {
                guards: regime.guards.clone(),
                relation: Relation::Equal,
                left: column.term,
                right: other.term,
            };
            let fits = |other: &&&Column| {
                wanted(column) && may_equal(column, other, constant) && !self.refuted.contains(&fact(other))
            };
            match class.iter().find(fits) {
                Some(other) => {
                    self.facts.push(fact(other));
                    regime.equals.insert(column.term, other.term);
                    forms.insert(form, other.term);
                }
                None => {
                    class.push(column);
                    forms.insert(form, column.term);
                }
            }
        }
    }

    /// The term with each proper subterm replaced by the simplest that it is known to equal.
    fn form(&self, regime: &Regime, term: Term, known: &mut HashMap<Term, Term>) -> Term {
        let node = self.terms.node(term);
        let operands = node.operands.iter().map(|&operand| self.simplest(regime, operand, known)).collect();
        self.terms.make(node.op.clone(), operands, node.sort)
    }

    fn simplest(&self, regime: &Regime, term: Term, known: &mut HashMap<Term, Term>) -> Term {
        if let Some(&simplest) = known.get(&term) {
            return simplest;
        }
        // An equation may have a term on both sides.
        known.insert(term, term);
        let simplest = match regime.equals.get(&term) {
            Some(&other) => self.simplest(regime, other, known),
            None => self.form(regime, term, known),
        };
        known.insert(term, simplest);
        simplest
    }
}

fn may_equal(subject: &Column, other: &Column, constant: bool) -> bool {
    match (subject.role, other.role) {
        (Role::Value, _) => false,
        _ if subject.general != other.general && !constant => false,
        (Role::State, Role::Value | Role::State) => true,
        _ if constant => false,
        (Role::Context, Role::Context) if subject.foreign || other.foreign => false,
        (Role::Context, _) | (_, Role::Context) => subject.sides != other.sides,
    }
}
