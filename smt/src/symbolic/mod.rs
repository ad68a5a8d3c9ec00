//! The IR's sorts as bounded structures of terms, and the primitives on them.

mod fields;
mod number;
mod primitive;
mod sequence;
#[cfg(test)]
mod tests;
mod text;
mod value;
mod words;

pub(crate) use fields::{Field, Fields};
pub(crate) use number::Number;
pub(crate) use primitive::{Symbolic, apply};
pub(crate) use sequence::Sequence;
pub(crate) use text::Text;
pub(crate) use value::{Case, Contents, Depth, Val, tagged_origin};
pub(crate) use words::Words;

use crate::term::{FALSE, TRUE, Term, Terms};

/// What two paths can be joined in.
pub(crate) trait Merge: Clone {
    /// [`Self::merge`], on a condition that is not constant.
    fn choose(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self;

    fn merge(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self {
        match condition {
            TRUE => yes.clone(),
            FALSE => no.clone(),
            _ if t.exhausted() => no.clone(),
            _ => Self::choose(t, condition, yes, no),
        }
    }

    /// The first whose condition holds.
    fn first<'a>(t: &Terms, cases: impl DoubleEndedIterator<Item = (Term, &'a Self)>, otherwise: Self) -> Self
    where
        Self: 'a,
    {
        cases.rfold(otherwise, |rest, (condition, case)| Self::merge(t, condition, case, &rest))
    }

    /// The one whose condition holds, and any of them if none does.
    fn one_of(t: &Terms, mut cases: Vec<(Term, &Self)>) -> Option<Self> {
        cases.retain(|(condition, _)| *condition != FALSE);
        let (_, last) = cases.pop()?;
        Some(Self::first(t, cases.into_iter(), last.clone()))
    }
}

impl Merge for Term {
    fn choose(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self {
        t.ite(condition, *yes, *no)
    }
}

impl<A: Merge, B: Merge> Merge for (A, B) {
    fn choose(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self {
        (A::choose(t, condition, &yes.0, &no.0), B::choose(t, condition, &yes.1, &no.1))
    }
}
