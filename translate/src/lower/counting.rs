//! A loop that counts through a list, or through part of one, becomes an `Each`, which always ends.

use std::cell::Cell as Flag;

use faithful_ir::{Kind, Primitive as P};
use swc_ecma_ast::{BinaryOp, Expr, Ident, Lit};

use super::{
    Lowerer,
    kinds::Kinds,
    loops::{Iteration, Walk},
    refusal::{Lowered, Stop},
    state::Val,
    term::{Node, Term},
};

/// A loop that is known to run at most this often is written out.
const MOST_UNROLLED: usize = 8;

/// A list or a string, as it was when it was measured.
#[derive(Clone)]
pub struct Sequence<'a> {
    container: Val<'a>,
    kinds: Kinds,
    contents: Term,
}

/// A test `i < bound` or `i >= 0`. Whether the loop really counts is seen by lowering it.
pub struct Counting<'a> {
    counter: &'a Ident,
    /// `None` when it counts down.
    bound: Option<&'a Expr>,
    /// What follows in the test, each after `&&`.
    conditions: Vec<&'a Expr>,
}

impl<'a> Counting<'a> {
    pub fn of(test: &'a Expr) -> Option<Self> {
        let test = test.as_bin()?;
        let is_zero = matches!(&*test.right, Expr::Lit(Lit::Num(number)) if number.value == 0.0);
        let (counter, bound) = match test.op {
            BinaryOp::Lt => (&test.left, Some(&*test.right)),
            BinaryOp::Gt => (&test.right, Some(&*test.left)),
            BinaryOp::GtEq if is_zero => (&test.left, None),
            BinaryOp::LogicalAnd => {
                let mut first = Self::of(&test.left)?;
                first.conditions.push(&test.right);
                return Some(first);
            }
            _ => return None,
        };
        Some(Self { counter: counter.as_ident()?, bound, conditions: Vec::new() })
    }
}

impl<'a> Lowerer<'a> {
    /// The value of an expression that is a number, and whose evaluation does nothing else.
    fn peek(&mut self, expr: &'a Expr) -> Option<Term> {
        let saved = self.save();
        let before = self.state.clone();
        let (code, value) = self.capture(|this| this.expression(expr).and_then(|value| this.read(&value)));
        let after = &self.state;
        let unchanged = before.observed == after.observed
            && before.slots.iter().all(|(id, value)| after.slots.get(id) == Some(value))
            && before.cells.iter().all(|(id, cell)| after.cells.get(id) == Some(cell));
        // A view that the expression made may be what a loop is about to walk.
        if !(unchanged && code.is_empty() && value.is_ok()) {
            self.restore(&saved);
            return None;
        }
        value.ok().filter(|data| data.shape.all_kinds() == Kinds::NUM).map(|data| self.t.unboxed(Kind::Num, data.term))
    }

    fn counter(&self, counting: &Counting<'a>) -> Option<Term> {
        let data = self.read(&self.variable(&counting.counter.to_id()).ok()?).ok()?;
        (data.shape.all_kinds() == Kinds::NUM).then(|| self.t.unboxed(Kind::Num, data.term))
    }

    pub(super) fn unroll(&mut self, counting: &Counting<'a>, test: &'a Expr, step: Iteration<'_, 'a>) -> Lowered<bool> {
        let t = self.t;
        let end = counting.bound.map_or(Some(-1.0), |bound| t.as_num(self.peek(bound)?));
        let start = self.counter(counting).and_then(|start| t.as_num(start));
        if !start.zip(end).is_some_and(|(start, end)| (end - start).abs() <= MOST_UNROLLED as f64) {
            return Ok(false);
        }
        let outside = self.state.slots.clone();
        for _ in 0..=MOST_UNROLLED {
            match t.as_bool(self.condition(test)?) {
                _ if self.keeps_function(&outside) => break,
                Some(true) => step(self)?,
                known => return Ok(known.is_some()),
            }
        }
        Ok(false)
    }

    /// Says whether the loop is an `Each`. If not, the caller undoes the attempt.
    pub(super) fn count_through(&mut self, counting: &Counting<'a>, step: Iteration<'_, 'a>) -> Lowered<bool> {
        let (t, counter) = (self.t, counting.counter.to_id());
        let Some(start) = self.counter(counting) else { return Ok(false) };
        let end = match counting.bound {
            // The first evaluation may throw, and then the later ones cannot.
            Some(bound) => self.expression(bound).map(|_| self.peek(bound))?.filter(|_| self.is_natural(start)),
            None => t.applied(P::Sub, start).filter(|&[_, one]| one == t.num(1.0)).map(|[end, _]| end),
        };
        let Some(end) = end else { return Ok(false) };
        let whole = self.sequence_of_length(end);
        let Some(sequence) = whole.clone().or_else(|| self.sequence_as_long_as(end)) else { return Ok(false) };
        let Sequence { container, kinds, contents } = sequence.clone();

        let items = if kinds == Kinds::STR { t.apply(P::StrSplit, [contents, t.str("")]) } else { contents };
        let items = if whole.is_some() { items } else { t.apply(P::Take, [items, end]) };
        let from_zero = start == t.num(0.0);
        let (list, last) = match counting.bound {
            Some(_) if from_zero => (items, if whole.is_some() { end } else { t.apply(P::Max, [start, end]) }),
            Some(_) => (t.apply(P::Drop, [items, start]), t.apply(P::Max, [start, end])),
            None if whole.is_some() => (t.apply(P::Reverse, [items]), t.num(-1.0)),
            None => (t.apply(P::Reverse, [items]), t.apply(P::Min, [start, t.num(-1.0)])),
        };
        let locate = |item, index| match counting.bound {
            Some(_) if from_zero => (index, item),
            Some(_) => (t.apply(P::Add, [index, start]), item),
            None => (t.apply(P::Sub, [start, index]), item),
        };
        let is_regular = Flag::new(true);
        let require = |holds: bool| if holds { Ok(()) } else { Err((is_regular.set(false), Stop::Left).1) };
        self.each(
            &Walk { container, kinds, contents, list, locate: &locate },
            &mut |this, index| {
                this.assign(&counter, this.number(index))?;
                require(counting.bound.is_none_or(|bound| this.peek(bound) == Some(end)))
            },
            &mut |this, index| {
                this.positions.push((index, sequence.clone()));
                let tested = counting.conditions.iter().try_for_each(|condition| this.go_on_if(Some(condition)));
                let ended = tested.and_then(|()| step(this));
                this.positions.pop();
                ended?;
                let next = t.apply(if counting.bound.is_some() { P::Add } else { P::Sub }, [index, t.num(1.0)]);
                require(this.counter(counting) == Some(next))?;
                this.assign(&counter, this.number(start))
            },
        )?;
        self.assign(&counter, self.number(last))?;
        Ok(is_regular.get())
    }

    /// What a loop around this one counts through, if this is its counter.
    fn indexed_by(&self, position: Term) -> Option<&Sequence<'a>> {
        self.positions.iter().find(|(known, _)| *known == position).map(|(_, sequence)| sequence)
    }

    /// A constant index, which is not -0.
    fn is_count(&self, number: Term) -> bool {
        self.t.as_index(number).is_some_and(|count| self.t.num(count as f64) == number)
    }

    /// Whether a number is sure to be an integer from 0 up, and so small that adding to it is exact.
    fn is_natural(&self, number: Term) -> bool {
        let is_offset = |[position, offset]: [Term; 2]| self.indexed_by(position).is_some() && self.is_count(offset);
        self.is_count(number)
            || self.indexed_by(number).is_some()
            || self.t.applied(P::Add, number).is_some_and(is_offset)
    }

    fn sequence_of_length(&mut self, length: Term) -> Option<Sequence<'a>> {
        if let Some(container) = self.measured.get(&length).cloned()
            && self.read(&container).is_ok_and(|data| data.shape.all_kinds().within(Kinds::LIST))
            && let Ok(opened) = self.open(&container, Kinds::LIST)
            && self.extent(&opened) == length
        {
            return Some(Sequence { container, kinds: opened.kinds, contents: opened.contents });
        }
        let Node::Apply(primitive @ (P::Length | P::StrLength), of) = &*self.t.node(length) else { return None };
        let kinds = if *primitive == P::Length { Kinds::NONE } else { Kinds::STR };
        Some(Sequence { container: self.undefined(), kinds, contents: of[0] })
    }

    /// A sequence with at least `end` items, where `end` is an integer: `i`, `i + 1` or `xs.length - 2`.
    fn sequence_as_long_as(&mut self, end: Term) -> Option<Sequence<'a>> {
        let t = self.t;
        if let Some([length, _]) = t.applied(P::Sub, end).filter(|&[_, fewer]| self.is_count(fewer)) {
            return self.sequence_of_length(length).or_else(|| self.indexed_by(length).cloned());
        }
        let before = t.applied(P::Add, end).filter(|&[_, one]| one == t.num(1.0)).map(|[position, _]| position);
        self.indexed_by(end).or_else(|| self.indexed_by(before?)).cloned()
    }
}
