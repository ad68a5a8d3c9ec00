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
    /// The first items of a list.
    Starts,
    /// An index of a list.
    Indexes,
    /// A whole number from 0 to the length of a list.
    Counts,
    /// A count of items in the lists that the items of a list hold.
    Tallies,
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
    /// Whether it equates what two loops make.
    pub fn joins_loops(&self, terms: &Terms) -> bool {
        let [left, right] = [self.left, self.right].map(|term| terms.loops(&[term]));
        self.relation == Relation::Equal && !left.is_subset(&right) && !right.is_subset(&left)
    }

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
    /// Whether to equate larger parts of the goal, and not only states.
    pub large: bool,
    pub facts: Vec<Fact>,
}

impl Inference<'_> {
    /// Adds what holds wherever the loops matter. Elsewhere it would be needless, and may be hard to prove.
    pub fn given(&mut self, conditions: &[Guard]) -> Regime {
        let everywhere = Regime { guards: vec![], rows: (0..self.table.rows).collect(), equals: HashMap::new() };
        let mut regime = self.narrowed(&everywhere, conditions);
        if !regime.rows.is_empty() {
            self.explain(&mut regime, |_| true);
        }
        regime
    }

    /// Adds what holds only once some of `guards` narrow the rows, about the columns that are `wanted`.
    pub fn under(&mut self, wider: &Regime, guards: &[Guard], wanted: impl Fn(&Column) -> bool) -> Regime {
        let mut regime = self.narrowed(wider, guards);
        if regime.rows.len() < wider.rows.len() && regime.rows.len() >= FEWEST_ROWS {
            self.emptied(&mut regime, &wanted);
            self.explain(&mut regime, wanted);
        }
        regime
    }

    fn narrowed(&self, wider: &Regime, guards: &[Guard]) -> Regime {
        let mut regime = wider.clone();
        for guard in guards {
            let (holds, known) = (&self.table.guards[guard], regime.rows.len());
            regime.rows.retain(|&row| holds[row]);
            if regime.rows.len() < known {
                regime.guards.push(*guard);
                if let Guard::Is(test, outcome) = *guard {
                    let node = self.terms.node(test);
                    regime.equals.insert(test, self.terms.bool(outcome));
                    if let (&Op::Apply(same @ (Primitive::StrEq | Primitive::NumEq)), &[a, b]) =
                        (&node.op, &node.operands[..])
                    {
                        regime.equals.insert(self.terms.apply(same, &[b, a]), self.terms.bool(outcome));
                    }
                    regime.equals.extend(
                        self.missed(test).filter(|_| !outcome).map(|answer| (answer, self.terms.unassigned(Sort::Val))),
                    );
                }
            }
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

    /// Adds which numbers are positions or counts. One that equals another variable seldom needs that, unless `all`.
    pub fn counts(&mut self, regime: &Regime, counters: &[(Guard, Fact)], all: bool) {
        for (test, fact) in counters {
            let fact = Fact { guards: regime.guards.clone(), ..fact.clone() };
            let covers = |known: &Fact| match known.relation {
                Relation::Equal => fact.relation != Relation::Tallies && !all && known.right == fact.left,
                _ => known.left == fact.left,
            };
            let needless = self.facts.iter().any(covers)
                || fact.relation != Relation::Tallies && regime.equals.contains_key(&fact.left);
            let holds = regime.rows.len() >= FEWEST_ROWS && regime.rows.iter().all(|&row| self.table.guards[test][row]);
            if holds && !needless && !self.refuted.contains(&fact) {
                self.facts.push(fact);
            }
        }
    }

    /// Drops what is said of a loop that has taken no way out, if one way out alone says as much.
    pub fn drop_repeats(&mut self, overs: &[Term]) {
        let all = self.facts.clone();
        self.facts.retain(|fact| match fact.guards.last() {
            Some(&Guard::Is(over, _)) if overs.contains(&over) => {
                let flags = self.terms.reach(&[over], |node| {
                    if node.op == Op::Apply(Primitive::Or) { node.operands.clone() } else { vec![] }
                });
                let is_clear =
                    |guard: &Guard| matches!(*guard, Guard::Is(flag, false) if flag != over && flags.contains(&flag));
                let repeats = |other: &Fact| {
                    (other.left, other.right) == (fact.left, fact.right) && other.guards.last().is_some_and(is_clear)
                };
                !flags.contains(&fact.left) && !all.iter().any(repeats)
            }
            _ => true,
        });
    }

    /// The column that has the term or its negation.
    fn column(&self, term: Term) -> Option<&Column> {
        let opposite = (self.terms.sort(term) == Sort::Bool).then(|| self.terms.not(term));
        [Some(term), opposite].into_iter().find_map(|term| self.columns.iter().find(|column| Some(column.term) == term))
    }

    /// Whether it equates larger parts of the goal. Those are the slowest to prove.
    fn is_large(&self, fact: &Fact) -> bool {
        let terms = self.terms;
        let is_context = |term| self.column(term).is_some_and(|column| column.role == Role::Context);
        let spine =
            std::iter::successors(Some(terms.node(fact.left)), |node| Some(terms.node(*node.operands.first()?)));
        let branches = spine.take_while(|node| !matches!(node.op, Op::Part(_))).any(|node| node.op == Op::If);
        is_context(fact.left) && (is_context(fact.right) || branches)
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
        let sides = |term| self.column(term).map_or(0, |column| column.sides);
        let differ =
            |a: u8, b: u8| a != b && (a != 0 && b != 0 || self.columns.iter().all(|it| it.sides != 0b11 & !(a | b)));
        self.facts
            .iter()
            .filter(|fact| fact.relation == Relation::Equal)
            .filter(|fact| {
                differ(sides(fact.left), sides(fact.right)) && !self.terms.node(fact.right).operands.is_empty()
            })
            .count()
    }

    /// Whether a test is constant, or a copy of a simpler one among `cases`.
    pub fn is_covered(&self, regime: &Regime, test: Term, cases: &BTreeSet<Term>) -> bool {
        let is_case = |other| cases.contains(&other) || cases.contains(&self.terms.not(other));
        regime.equals.get(&test).is_some_and(|&other| self.terms.is_literal(other) || is_case(other))
    }

    /// States first which lists are empty, since much follows from that.
    fn emptied(&mut self, regime: &mut Regime, wanted: impl Fn(&Column) -> bool) {
        let (right, empty) = (self.terms.unassigned(Sort::List), hash(Datum::List(Vec::new())));
        for column in self.columns.iter().filter(|column| column.role == Role::State && wanted(column)) {
            let fact = Fact { guards: regime.guards.clone(), relation: Relation::Equal, left: column.term, right };
            let holds = regime.rows.iter().all(|&row| self.table.values[&column.term][row] == empty);
            let known = regime.equals.contains_key(&column.term);
            if holds && !known && !self.refuted.contains(&fact) {
                let implied = self.form(regime, column.term, &mut HashMap::new()) == right;
                self.facts.extend((!implied).then_some(fact));
                regime.equals.insert(column.term, right);
            }
        }
        for column in self.columns {
            let Some(&other) = regime.equals.get(&column.term) else { continue };
            let form = self.form(regime, column.term, &mut HashMap::new());
            let is_constant = |term| self.terms.node(term).operands.is_empty();
            if is_constant(form) && !is_constant(other) {
                regime.equals.entry(other).or_insert(form);
            }
        }
    }

    fn explain(&mut self, regime: &mut Regime, wanted: impl Fn(&Column) -> bool) {
        let mut classes: HashMap<u64, Vec<(&Column, bool)>> = HashMap::new();
        let mut forms: HashMap<Term, Term> = HashMap::new();
        let (terms, [yes, no]) = (self.terms, [true, false].map(|it| hash(Datum::Bool(it))));
        for column in self.columns {
            if regime.equals.contains_key(&column.term) {
                continue;
            }
            // What follows from earlier facts by congruence needs no fact.
            let form = self.form(regime, column.term, &mut HashMap::new());
            let implied = forms.get(&form).copied().or(terms.is_literal(form).then_some(form));
            if let Some(same) = implied {
                regime.equals.extend((same != column.term).then_some((column.term, same)));
                if same != column.term || !terms.is_literal(form) {
                    continue;
                }
            }
            let mut values: Vec<u64> = regime.rows.iter().map(|&row| self.table.values[&column.term][row]).collect();
            let constant = values.iter().all(|value| *value == values[0]);
            // A test and its opposite are in one class.
            let is_test = terms.sort(column.term) == Sort::Bool;
            let flipped = is_test && !constant && values[0] == yes;
            if flipped {
                values.iter_mut().for_each(|value| *value = if *value == yes { no } else { yes });
            }
            let class = classes.entry(hash((terms.sort(column.term), values))).or_default();
            let fact = |&(other, theirs): &(&Column, bool)| {
                let right = if theirs == flipped { other.term } else { terms.not(other.term) };
                let fact = Fact { guards: regime.guards.clone(), relation: Relation::Equal, left: column.term, right };
                let fits =
                    wanted(column) && may_equal(column, other, constant) && (self.large || !self.is_large(&fact));
                (fits && !self.refuted.contains(&fact)).then_some(fact)
            };
            let mut simplest = column.term;
            if let Some(fact) = class.iter().find_map(fact) {
                simplest = fact.right;
                regime.equals.insert(column.term, simplest);
                self.facts.push(fact);
            } else {
                class.push((column, flipped));
            }
            forms.insert(form, simplest);
            forms.extend(
                is_test.then(|| (terms.not(form), terms.not(simplest))).filter(|_| terms.truth(form).is_none()),
            );
        }
    }

    /// The term with each proper subterm replaced by the simplest that it is known to equal.
    fn form(&self, regime: &Regime, term: Term, known: &mut HashMap<Term, Term>) -> Term {
        let node = self.terms.node(term);
        let operands = node.operands.iter().map(|&operand| self.simplest(regime, operand, known)).collect();
        self.terms.plainly(self.terms.make(node.op.clone(), operands, node.sort))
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
