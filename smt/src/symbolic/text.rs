//! Strings as a length and a vector of code units.

use std::rc::Rc;

use faithful_ir::{INHERITED_NAMES, Str};

use super::{Merge, Sequence};
use crate::term::{FALSE, Op, Range, TRUE, Term, Terms, Valuation};

/// Greater than every array index.
const NO_INDEX: i128 = u32::MAX as i128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Text {
    pub length: Term,
    /// As many as the length can be. Those past the length are 0.
    units: Rc<[Term]>,
    /// For an undeclared key: the declared ones, which it is not wherever it is present.
    declared: Option<Rc<[Str]>>,
}

impl Text {
    pub fn constant(t: &Terms, text: &Str) -> Self {
        Self::new(t, t.size(text.0.len()), |index| t.int(text.0[index].into()))
    }

    /// The first `length` of these units.
    pub fn cut(t: &Terms, length: Term, unit: impl Fn(usize) -> Term) -> Self {
        Self::new(t, length, |index| t.ite(t.lt(t.size(index), length), unit(index), t.int(0)))
    }

    fn new(t: &Terms, length: Term, unit: impl Fn(usize) -> Term) -> Self {
        let units = (0..t.range(length).high as usize).map(|index| if t.exhausted() { length } else { unit(index) });
        t.spend(units.len());
        Self { length, units: units.collect(), declared: None }
    }

    pub fn undeclared(self, declared: Rc<[Str]>) -> Self {
        Self { declared: Some(declared), ..self }
    }

    pub fn capacity(&self) -> usize {
        self.units.len()
    }

    pub fn terms(&self) -> Vec<Term> {
        [&[self.length], &*self.units].concat()
    }

    pub fn read(&self, values: &Valuation) -> Str {
        Str(self.units.iter().take(values.of(self.length) as usize).map(|&unit| values.of(unit) as u16).collect())
    }

    pub fn is_undeclared(&self) -> bool {
        self.declared.is_some()
    }

    /// Whether it is more than a choice between constants.
    pub fn is_free(&self, t: &Terms) -> bool {
        !self.units.iter().all(|&unit| t.is_choice(unit))
    }

    pub fn as_constant(&self, t: &Terms) -> Option<Str> {
        t.constant(self.length)?;
        self.units.iter().map(|&unit| t.constant(unit).map(|unit| unit as u16)).collect::<Option<_>>().map(Str)
    }

    /// Whether this is an undeclared key, and the other a declared one.
    pub fn excludes(&self, t: &Terms, other: &Self) -> bool {
        self.declared.as_ref().is_some_and(|names| other.as_constant(t).is_some_and(|name| names.contains(&name)))
    }

    fn unit(&self, t: &Terms, index: usize) -> Term {
        self.units.get(index).copied().unwrap_or_else(|| t.int(0))
    }

    /// 0 outside the string.
    pub fn unit_at(&self, t: &Terms, index: Term) -> Term {
        let Range { low, high } = t.range(index);
        let indices = low.max(0)..=high.min(self.capacity() as i128 - 1);
        indices.rev().fold(t.int(0), |rest, at| t.ite(t.is(index, at), self.units[at as usize], rest))
    }

    pub fn equal(&self, t: &Terms, other: &Self) -> Term {
        if self == other {
            return TRUE;
        }
        match t.eq(self.length, other.length) {
            FALSE => FALSE,
            _ if self.excludes(t, other) || other.excludes(t, self) => FALSE,
            lengths => t.all(self.units.iter().zip(&*other.units).map(|(&a, &b)| t.eq(a, b)).chain([lengths])),
        }
    }

    pub fn lt(&self, t: &Terms, other: &Self) -> Term {
        (0..self.capacity().max(other.capacity())).rfold(t.lt(self.length, other.length), |rest, index| {
            let (a, b) = (self.unit(t, index), other.unit(t, index));
            t.ite(t.eq(a, b), rest, t.lt(a, b))
        })
    }

    pub fn append(&self, t: &Terms, other: &Self) -> Self {
        let Range { low, high } = t.range(self.length);
        Self::new(t, t.add(self.length, other.length), |index| {
            let starts =
                (low.max(0) as usize).max((index + 1).saturating_sub(other.capacity()))..=index.min(high as usize);
            starts.fold(self.unit(t, index), |rest, at| {
                t.ite(t.is(self.length, at as i128), other.units[index - at], rest)
            })
        })
    }

    pub fn take(&self, t: &Terms, count: Term) -> Self {
        Self::cut(t, t.binary(Op::Min, self.length, count), |index| self.units[index])
    }

    pub fn drop(&self, t: &Terms, count: Term) -> Self {
        let Range { low, high } = t.range(count);
        Self::new(t, t.by(Op::Max, t.sub(self.length, count), 0), |index| {
            let unit = |skipped: i128| self.unit(t, index + skipped as usize);
            (low..high).rfold(unit(high), |rest, skipped| t.ite(t.is(count, skipped), unit(skipped), rest))
        })
    }

    /// Whether `part` occurs at each index, the one past the end included.
    fn occurrences(&self, t: &Terms, part: &Self) -> Vec<Term> {
        let occurs = |start: usize| {
            let fits = !t.lt(self.length, t.by(Op::Add, part.length, start as i128));
            let units = part.units.iter().enumerate().take_while(|_| !t.exhausted()).map(|(index, &unit)| {
                t.implies(t.lt(t.size(index), part.length), t.eq(unit, self.unit(t, start + index)))
            });
            t.all([fits].into_iter().chain(units))
        };
        (0..=self.capacity()).map(occurs).collect()
    }

    pub fn index_of(&self, t: &Terms, part: &Self, from: Term) -> Term {
        let from = t.binary(Op::Min, from, self.length);
        self.occurrences(t, part).into_iter().enumerate().rfold(t.int(-1), |rest, (index, occurs)| {
            t.ite(t.and(occurs, !t.lt(t.size(index), from)), t.size(index), rest)
        })
    }

    pub fn last_index_of(&self, t: &Terms, part: &Self) -> Term {
        let occurrences = self.occurrences(t, part).into_iter().enumerate();
        occurrences.fold(t.int(-1), |rest, (index, occurs)| t.ite(occurs, t.size(index), rest))
    }

    /// One slot for each index at which a piece can start.
    pub fn split(&self, t: &Terms, separator: &Self) -> Sequence<Self> {
        let single = |index| (t.lt(t.size(index), self.length), Self::new(t, t.int(1), |_| self.units[index]));
        let mut cuts: Vec<Term> = Vec::new();
        let mut starts = Vec::new();
        for (index, occurs) in self.occurrences(t, separator).into_iter().enumerate() {
            let earlier = || cuts.iter().rev().zip(1..=separator.capacity() as i128);
            let overlaps = t.any(earlier().map(|(&cut, back)| t.and(cut, !t.below(separator.length, back + 1))));
            let follows = t.any(earlier().map(|(&cut, back)| t.and(cut, t.is(separator.length, back))));
            starts.push(if index == 0 { TRUE } else { follows });
            cuts.push(t.and(occurs, !overlaps));
        }
        let mut end = self.length;
        let pieces = (0..=self.capacity()).rev().map(|start| {
            end = t.ite(cuts[start], t.size(start), end);
            let length = t.by(Op::Max, t.sub(end, t.size(start)), 0);
            (starts[start], Self::cut(t, length, |index| self.unit(t, start + index)))
        });
        let pieces = pieces.collect::<Sequence<_>>().reverse();
        Sequence::merge(t, t.is(separator.length, 0), &(0..self.capacity()).map(single).collect(), &pieces)
    }

    pub fn is_inherited_name(&self, t: &Terms) -> Term {
        t.any(INHERITED_NAMES.map(|name| self.equal(t, &Self::constant(t, &name.into()))))
    }

    /// The array index that it names, or a number above them all.
    pub fn array_index(&self, t: &Terms) -> Term {
        let leading_zero = t.and(t.is(self.unit(t, 0), '0' as i128), !t.is(self.length, 1));
        let mut canonical = t.and(t.within(self.length, Range::new(1, 10)), !leading_zero);
        let mut value = t.int(0);
        for (index, &unit) in self.units.iter().enumerate().take(10) {
            let inside = t.lt(t.size(index), self.length);
            canonical = t.and(canonical, t.implies(inside, t.within(unit, Range::new('0' as i128, '9' as i128))));
            if canonical == FALSE {
                break;
            }
            value = t.ite(inside, t.add(t.by(Op::Mul, value, 10), t.by(Op::And, unit, 15)), value);
        }
        t.ite(canonical, t.by(Op::Min, value, NO_INDEX), t.int(NO_INDEX))
    }
}

impl Merge for Text {
    fn choose(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self {
        if yes == no {
            return yes.clone();
        }
        let unit = |index| t.ite(condition, yes.unit(t, index), no.unit(t, index));
        let declared = yes.declared.clone().filter(|_| yes.declared == no.declared);
        Self { declared, ..Self::new(t, t.ite(condition, yes.length, no.length), unit) }
    }
}
