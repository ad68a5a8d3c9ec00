//! Sequences as slots that may each be absent.
//!
//! A push under a condition adds one slot and moves nothing, so a filter and the loop that replaces it tend to give
//! the very same terms.

use std::rc::Rc;

use itertools::{EitherOrBoth, Itertools};

use super::Merge;
use crate::term::{FALSE, Op, TRUE, Term, Terms, Valuation};

#[derive(Debug)]
pub(crate) struct Sequence<T>(Rc<[(Term, T)]>);

impl<T> Clone for Sequence<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Sequence<T> {
    fn default() -> Self {
        Self(Rc::new([]))
    }
}

impl<T> FromIterator<(Term, T)> for Sequence<T> {
    fn from_iter<I: IntoIterator<Item = (Term, T)>>(slots: I) -> Self {
        Self(slots.into_iter().filter(|(present, _)| *present != FALSE).collect())
    }
}

impl<T> Sequence<T> {
    /// Each with whether it is present.
    pub fn slots(&self) -> &[(Term, T)] {
        &self.0
    }
}

impl<T: Merge> Sequence<T> {
    pub fn of(items: impl IntoIterator<Item = T>) -> Self {
        items.into_iter().map(|item| (TRUE, item)).collect()
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn read<'a>(&'a self, values: &'a Valuation) -> impl Iterator<Item = &'a T> {
        self.0.iter().filter(|(present, _)| values.holds(*present)).map(|(_, item)| item)
    }

    /// The index that each slot has where it is present, and the length.
    pub fn positions(&self, t: &Terms) -> (Vec<Term>, Term) {
        let (mut length, mut positions) = (t.int(0), Vec::new());
        // While each slot implies the one before, as those of an input do, indices are constants.
        let (mut packed, mut previous) = (true, TRUE);
        for (index, &(present, _)) in self.0.iter().enumerate() {
            packed &= t.given(present, previous) == TRUE;
            previous = present;
            let position = if packed { t.size(index) } else { length };
            positions.push(position);
            length = t.ite(present, t.by(Op::Add, position, 1), length);
        }
        (positions, length)
    }

    pub fn length(&self, t: &Terms) -> Term {
        self.positions(t).1
    }

    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Sequence<U> {
        self.0.iter().map(|(present, item)| (*present, change(item))).collect()
    }

    pub fn push(&self, t: &Terms, present: Term, item: T) -> Self {
        self.append(t, &Self::from_iter([(present, item)]))
    }

    pub fn append(&self, t: &Terms, other: &Self) -> Self {
        t.spend((self.0.len() + other.0.len()) / 4);
        self.0.iter().chain(other.slots()).cloned().collect()
    }

    pub fn reverse(&self) -> Self {
        self.0.iter().rev().cloned().collect()
    }

    pub fn has(&self, t: &Terms, test: impl Fn(&T) -> Term) -> Term {
        t.any(self.0.iter().map(|(present, item)| t.and(*present, test(item))))
    }

    pub fn filter(&self, t: &Terms, keep: impl Fn(&T) -> Term) -> Self {
        self.0.iter().map(|(present, item)| (t.and(*present, keep(item)), item.clone())).collect()
    }

    /// The `part` of the first item that passes.
    pub fn find<U: Merge>(&self, t: &Terms, test: impl Fn(&T) -> Term, part: fn(&T) -> &U, otherwise: U) -> U {
        U::first(t, self.0.iter().map(|(present, item)| (t.and(*present, test(item)), part(item))), otherwise)
    }

    /// Keeps the items whose index passes.
    pub fn filter_indices(&self, t: &Terms, keep: impl Fn(Term) -> Term) -> Self {
        let slots = self.0.iter().zip(self.positions(t).0);
        slots.map(|((present, item), position)| (t.and(*present, keep(position)), item.clone())).collect()
    }

    pub fn at(&self, t: &Terms, index: Term, otherwise: T) -> T {
        let (positions, length) = self.positions(t);
        let hits = self.0.iter().zip(positions).map(|((present, item), at)| (t.and(*present, t.eq(at, index)), item));
        match T::one_of(t, hits.collect()) {
            Some(item) => T::merge(t, t.is_index(index, length), &item, &otherwise),
            None => otherwise,
        }
    }

    pub fn set_at(&self, t: &Terms, index: Term, new: &T) -> Self {
        let slots = self.0.iter().zip(self.positions(t).0);
        slots.map(|((present, item), position)| (*present, T::merge(t, t.eq(position, index), new, item))).collect()
    }

    pub fn equal(&self, t: &Terms, other: &Self, equal: impl Fn(&T, &T) -> Term) -> Term {
        if self.is(other) {
            return TRUE;
        }
        if self.0.iter().map(|slot| slot.0).eq(other.0.iter().map(|slot| slot.0)) {
            return t.all(self.0.iter().zip(other.slots()).map(|((here, a), (_, b))| t.implies(*here, equal(a, b))));
        }
        let ((mine, length), (theirs, other_length)) = (self.positions(t), other.positions(t));
        let pairs = self.0.iter().zip(mine).cartesian_product(other.0.iter().zip(theirs));
        let items = pairs.take_while(|_| !t.exhausted()).map(|(((here, a), i), ((there, b), j))| {
            t.spend(1);
            match t.all([t.eq(i, j), *here, *there]) {
                FALSE => TRUE,
                aligned => t.implies(aligned, equal(a, b)),
            }
        });
        t.all([t.eq(length, other_length)].into_iter().chain(items))
    }
}

impl<T: Merge> Merge for Sequence<T> {
    fn choose(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self {
        if yes.is(no) {
            return yes.clone();
        }
        t.spend(yes.0.len() / 4);
        let slots = yes.0.iter().zip_longest(no.slots()).map(|slot| match slot {
            EitherOrBoth::Both(a, b) => Merge::choose(t, condition, a, b),
            EitherOrBoth::Left((present, item)) => (t.and(condition, *present), item.clone()),
            EitherOrBoth::Right((present, item)) => (t.and(!condition, *present), item.clone()),
        });
        slots.collect()
    }
}
