//! Variables that hold the sum of a stretch of a list, and arrays that hold the sums of its prefixes.

use faithful_ir::{Datum, Num, Primitive::*, Sort};
use itertools::{Itertools, iproduct};

use super::{
    goal::{Goal, Run, showing},
    operations,
    trace::{Quantity, Trace, integer},
};
use crate::model::{Op, Term};

/// Each `item` of `list` contributes `amount`.
#[derive(Clone, Copy, PartialEq)]
pub struct Sum {
    list: Term,
    item: Term,
    amount: Term,
}

/// A sum, with its value on each prefix in each world.
pub struct Totals {
    sum: Sum,
    /// The list and the amount, as Lean's `total` and `Summable` take them.
    operands: String,
    prefixes: Vec<Vec<i64>>,
}

impl Totals {
    fn at(&self, origin: usize, position: i64) -> i64 {
        let prefixes = &self.prefixes[origin];
        prefixes[usize::try_from(position).unwrap_or(0).min(prefixes.len() - 1)]
    }

    fn before(&self, trace: &Trace, position: &Quantity) -> Quantity {
        let values = trace.rows.iter().zip(&position.values).map(|(row, at)| Some(self.at(row.origin, (*at)?)));
        Quantity { text: format!("total {} {}", self.operands, position.text), values: values.collect() }
    }

    /// Equations that say between which two of the positions `variable` is the sum, simplest first.
    pub fn stretches(&self, trace: &Trace, variable: &Quantity, positions: &[Quantity]) -> Vec<String> {
        let totals: Vec<Quantity> = positions.iter().map(|position| self.before(trace, position)).collect();
        let holds = |(from, to): &(&Quantity, &Quantity)| {
            let mut rows = itertools::izip!(&variable.values, &from.values, &to.values);
            rows.all(|(value, from, to)| from.zip(*to).is_some_and(|(from, to)| *value == Some(to - from)))
        };
        let stretches = iproduct!(&totals, &totals).filter(holds);
        stretches.map(|(from, to)| format!("{} = {} - {}", variable.text, to.text, from.text)).collect()
    }

    /// Facts that say how many items of the array `name` are sums of prefixes, strongest first.
    pub fn tables(&self, trace: &Trace, name: &str, arrays: &[Option<Datum>], counts: &[Quantity]) -> Vec<String> {
        let holds = |&(count, shift): &(&Quantity, i64)| {
            itertools::izip!(&trace.rows, arrays, &count.values).all(|(row, array, count)| {
                let (Some(Datum::List(items)), Some(count)) = (array, count) else { return false };
                let total = |at| faithful_ir::Value::num(self.at(row.origin, at + shift) as f64);
                (0..*count).all(|at| items.get(at as usize) == Some(&total(at)))
            })
        };
        let filled = |count: &Quantity| count.values.iter().flatten().sum::<i64>();
        let moving = counts.iter().filter(|count| count.values.iter().flatten().any(|&it| it > 2));
        let tables = iproduct!(moving, [0, 1]).filter(holds).sorted_by_key(|(count, _)| -filled(count));
        let text = |(count, shift): (&Quantity, i64)| {
            format!("Tabulates {name} {} (fun j => total {} (j + {shift}))", count.text, self.operands)
        };
        tables.map(text).collect()
    }
}

impl Goal<'_, '_, '_> {
    /// What the loop adds up, where that is a whole number for every item.
    pub fn totals(&mut self, run: &Run) -> Vec<Totals> {
        let terms = self.terms;
        let mut found: Vec<Totals> = Vec::new();
        for (list, step) in self.readings(run) {
            let amounts = terms.below(&step).into_iter().flat_map(|term| self.amounts(run, term)).collect_vec();
            for amount in amounts {
                let own = Sum { list, item: run.item, amount };
                let Some(prefixes) = self.prefixes(own) else { continue };
                let alike = |&known: &Sum| {
                    self.values(known.list) == self.values(list) && self.prefixes(known).as_ref() == Some(&prefixes)
                };
                let sum = self.theories.sums.iter().copied().find(alike).unwrap_or_else(|| {
                    self.theories.sums.push(own);
                    own
                });
                let [list, item, amount] = [sum.list, sum.item, sum.amount].map(|it| self.text(it));
                let operands = format!("{list} (fun {item} => {amount})");
                if !self.is_refuted(&operands) && found.iter().all(|known| known.sum != sum) {
                    found.push(Totals { sum, operands, prefixes });
                }
            }
        }
        found
    }

    /// What a term adds to a variable for the item, or takes from it: nothing, on a branch that adds nothing.
    fn amounts(&self, run: &Run, term: Term) -> Option<Term> {
        let (terms, node) = (self.terms, self.terms.node(term));
        let is_variable = |it| self.mentions(it, &run.state);
        let is_amount = |it| !is_variable(it) && !self.mentions(it, &[run.index]);
        let on_branch = |it| match self.amounts(run, it) {
            Some(amount) if terms.node(it).op == Op::Apply(Sub) => Some(terms.apply(Neg, &[amount])),
            amount => amount.or(is_variable(it).then(|| terms.num(0.0))),
        };
        match (&node.op, &node.operands[..]) {
            (Op::Apply(Add), &[sum, amount] | &[amount, sum]) if is_variable(sum) && is_amount(amount) => Some(amount),
            (Op::Apply(Sub), &[sum, amount]) if is_variable(sum) && is_amount(amount) => Some(amount),
            (Op::If, &[test, yes, no]) if node.sort == Sort::Num && self.is_about_item(run, test) => {
                Some(terms.ite(test, on_branch(yes)?, on_branch(no)?))
            }
            _ => None,
        }
    }

    fn prefixes(&self, sum: Sum) -> Option<Vec<Vec<i64>>> {
        let running = |amounts: Vec<Option<Datum>>| {
            amounts.iter().try_fold(vec![0i64], |mut totals, amount| {
                totals.push(totals.last()?.checked_add(integer(amount.as_ref()?)?)?);
                Some(totals)
            })
        };
        self.mentions(sum.amount, &[sum.item]).then_some(())?;
        self.over_items(sum.list, sum.item, sum.amount).into_iter().map(running).collect()
    }

    /// Bounds the amounts by the largest number in the precondition, which also covers counting.
    pub fn show_summable(&mut self, totals: &Totals) {
        if self.summable.contains(&totals.sum) {
            return;
        }
        self.summable.push(totals.sum);
        let assumed = self.theories.functions.precondition.iter().flat_map(|it| operations(self.terms, it));
        let limits =
            assumed.filter_map(|op| if let Op::Literal(Datum::Num(Num(x))) = op { Some(x.abs().ceil()) } else { None });
        let bound = limits.filter(|&limit| limit < 2f64.powi(52)).fold(1.0, f64::max);
        let (operands, closer) = (&totals.operands, showing(&self.theories.by_integers, &totals.operands));
        self.say(&format!("have : Summable {operands} {bound} := by\n  intro x among\n  {closer}"));
    }
}
