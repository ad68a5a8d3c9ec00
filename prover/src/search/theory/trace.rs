//! The states that one loop goes through on each input, and the integers that can be read off them.

use faithful_ir::{Datum, Num, Primitive::*, Value};

use super::goal::{Goal, Run};
use crate::{
    model::{Op, Term},
    search::eval::World,
};

/// A loop without a list is followed this far.
const ROUNDS: usize = 40;

pub struct Row<'w> {
    /// With the state bound, and the item that comes next.
    pub world: World<'w>,
    /// Which of the goal's worlds it comes from.
    pub origin: usize,
    /// How many steps came before.
    pub round: usize,
    /// The flag that is set.
    pub left: Option<usize>,
}

/// The rows of one origin are consecutive.
pub struct Trace<'w> {
    pub rows: Vec<Row<'w>>,
}

/// An `Int` in Lean, with its value in each row where it has one.
#[derive(Clone, PartialEq)]
pub struct Quantity {
    pub text: String,
    pub values: Vec<Option<i64>>,
}

/// A list as a stretch of another.
pub struct Slice {
    pub whole: Term,
    pub from: Option<Term>,
    pub to: Option<Term>,
}

pub fn integer(datum: &Datum) -> Option<i64> {
    match datum {
        Datum::Num(Num(x)) | Datum::Val(Value::Num(Num(x))) if x.fract() == 0.0 && x.abs() <= 2f64.powi(53) => {
            Some(*x as i64)
        }
        _ => None,
    }
}

impl Quantity {
    pub fn new(text: String, trace: &Trace, value: impl Fn(&Row) -> Option<i64>) -> Self {
        Self { text, values: trace.rows.iter().map(value).collect() }
    }

    pub fn is_known(&self, rows: &[usize]) -> bool {
        rows.iter().all(|&row| self.values[row].is_some())
    }

    pub fn plus(&self, constant: i64) -> Self {
        let text = match constant {
            0 => self.text.clone(),
            _ => format!("({} {} {})", self.text, if constant < 0 { '-' } else { '+' }, constant.abs()),
        };
        Self { text, values: self.values.iter().map(|value| Some((*value)? + constant)).collect() }
    }

    pub fn add(&self, other: &Self) -> Self {
        self.with(other, format!("({} + {})", self.text, other.text), i64::saturating_add)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.with(other, format!("({} - {})", self.text, other.text), i64::saturating_sub)
    }

    pub fn min(&self, other: &Self) -> Self {
        self.with(other, format!("(min {} {})", self.text, other.text), i64::min)
    }

    pub fn max(&self, other: &Self) -> Self {
        self.with(other, format!("(max {} {})", self.text, other.text), i64::max)
    }

    fn with(&self, other: &Self, text: String, operation: fn(i64, i64) -> i64) -> Self {
        Self {
            text,
            values: self.values.iter().zip(&other.values).map(|(a, b)| Some(operation((*a)?, (*b)?))).collect(),
        }
    }
}

impl<'w> Goal<'_, '_, 'w> {
    pub fn trace(&self, run: &Run) -> Trace<'w> {
        let evaluator = self.theories.evaluator;
        let (start, next) = (evaluator.compile(&run.start), evaluator.compile(&run.next));
        let mut rows = Vec::new();
        for (origin, (world, driver)) in self.scope.worlds.iter().zip(self.values(run.driver)).enumerate() {
            let items = match driver {
                Some(Datum::List(items)) => items,
                Some(Datum::Bool(true)) => vec![Value::Undefined; ROUNDS],
                _ => continue,
            };
            let mut state = evaluator.run(&start, world, None);
            for round in 0..=items.len() {
                let Some(values) = state.take() else { break };
                let left = values[..run.flags].iter().position(|flag| *flag == Datum::Bool(true));
                let mut world = world.with(run.index, Datum::Num(Num(round as f64)));
                world.bindings.extend(run.state.iter().copied().zip(values.into_iter().map(Into::into)));
                if let Some(item) = items.get(round).filter(|_| left.is_none() || run.over_list) {
                    world = world.with(run.item, Datum::Val(item.clone()));
                    state = evaluator.run(&next, &world, None);
                }
                rows.push(Row { world, origin, round, left });
            }
        }
        Trace { rows }
    }

    pub fn column(&self, trace: &Trace, term: Term) -> Vec<Option<Datum>> {
        self.values_in(trace.rows.iter().map(|row| &row.world), term)
    }

    /// A number, where it is whole.
    pub fn quantity(&self, trace: &Trace, number: Term) -> Quantity {
        let values: Vec<Option<i64>> = self.column(trace, number).iter().map(|it| integer(it.as_ref()?)).collect();
        let text = match (&self.terms.node(number).op, values.first()) {
            (Op::Literal(_), Some(Some(constant))) => format!("({constant} : Int)"),
            _ => format!("{}.int", self.text(number)),
        };
        Quantity { text, values }
    }

    pub fn size(&self, trace: &Trace, list: Term) -> Quantity {
        let length = self.quantity(trace, self.terms.apply(Length, &[list]));
        Quantity { text: format!("(size {} : Int)", self.text(list)), ..length }
    }

    /// Each list that a step reads an item of, and the step with `run.item` for that item.
    pub fn readings(&self, run: &Run) -> Vec<(Term, Vec<Term>)> {
        let terms = self.terms;
        let reading = |read: Term| {
            let node = terms.node(read);
            let (Op::Apply(At), &[list, position]) = (&node.op, &node.operands[..]) else { return None };
            let inside = terms.apply(HasIndex, &node.operands);
            let image = |it| (it == read).then_some(run.item).or((it == inside).then(|| terms.bool(true)));
            let moves = self.mentions(position, &run.state) && !self.mentions(list, &run.state);
            moves.then(|| (list, terms.replace(&run.next, image)))
        };
        match run.over_list {
            true => vec![(self.slice(run.driver).whole, run.next.clone())],
            false => terms.below(&run.next).into_iter().filter_map(reading).collect(),
        }
    }

    pub fn slice(&self, list: Term) -> Slice {
        let through = |list: Term, cut| match (&self.terms.node(list).op, &self.terms.node(list).operands[..]) {
            (Op::Apply(function), &[longer, count]) if *function == cut => (longer, Some(count)),
            _ => (list, None),
        };
        let (front, from) = through(list, Drop);
        let (whole, to) = through(front, Take);
        Slice { whole, from, to }
    }

    /// A number as a count of items.
    pub fn count_text(&self, count: Term) -> String {
        format!("({}.toCount : Int)", self.text(count))
    }

    /// Whether the item is all that makes it differ from step to step.
    pub fn is_about_item(&self, run: &Run, term: Term) -> bool {
        self.mentions(term, &[run.item]) && !self.mentions(term, &run.state) && !self.mentions(term, &[run.index])
    }
}
