//! The properties of an object.
//!
//! Slots never move. The order of enumeration is worked out only where it is seen: array indices ascending, then the
//! other keys by their stamps.

use faithful_ir::{Str, Value};

use super::{Depth, Merge, Sequence, Text, Val};
use crate::term::{FALSE, Op, TRUE, Term, Terms, Valuation};

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub key: Text,
    pub value: Val,
    /// When it was added, as a natural number. Of two with one stamp, the earlier slot comes first.
    pub stamp: Term,
}

impl Merge for Field {
    fn choose(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self {
        Self {
            key: Text::merge(t, condition, &yes.key, &no.key),
            value: Val::merge(t, condition, &yes.value, &no.value),
            stamp: t.ite(condition, yes.stamp, no.stamp),
        }
    }
}

/// No two fields that are present have the same key.
pub(crate) type Fields = Sequence<Field>;

impl Fields {
    pub fn get(&self, t: &Terms, key: &Text) -> Val {
        let hits: Vec<_> =
            self.slots().iter().map(|(here, field)| (t.and(*here, field.key.equal(t, key)), field)).collect();
        match hits.iter().find(|(hit, _)| *hit == TRUE) {
            Some((_, field)) => field.value.clone(),
            None => Val::first(t, hits.iter().map(|(hit, field)| (*hit, &field.value)), Val::undefined()),
        }
    }

    /// Defines each of `new`, in their order.
    pub fn define(&self, t: &Terms, new: &Self) -> Self {
        let updated = self.map(|field| {
            let value = new.find(t, |new| new.key.equal(t, &field.key), |new| &new.value, field.value.clone());
            Field { value, ..field.clone() }
        });
        // Equal stamps keep the order of the slots, so the latest stamp will do for what comes after.
        let latest = self.slots().iter().map(|(_, field)| t.range(field.stamp).high).max().unwrap_or(0);
        let added = new.filter(t, |new| !self.has(t, |field| field.key.equal(t, &new.key)));
        updated.append(t, &added.map(|new| Field { stamp: t.by(Op::Add, new.stamp, latest), ..new.clone() }))
    }

    /// Whether slot `i` enumerates before the later slot `j`, as `[j][i]`.
    fn order(&self, t: &Terms) -> Vec<Vec<Term>> {
        let ranks: Vec<_> = self.slots().iter().map(|(_, field)| (field.key.array_index(t), field.stamp)).collect();
        let before = |a: &(Term, Term), b: &(Term, Term)| t.ite(t.eq(a.0, b.0), !t.lt(b.1, a.1), t.lt(a.0, b.0));
        t.spend(ranks.len() * ranks.len() / 4);
        ranks.iter().enumerate().map(|(j, later)| ranks[..j].iter().map(|rank| before(rank, later)).collect()).collect()
    }

    /// The place of each slot in the enumeration, where it is present.
    fn places(&self, t: &Terms, order: &[Vec<Term>]) -> Vec<Term> {
        let place = |slot: usize| {
            let others = self.slots().iter().enumerate().filter(|(other, _)| *other != slot);
            others.fold(t.int(0), |count, (other, (present, _))| {
                let before = if other < slot { order[slot][other] } else { !order[other][slot] };
                t.ite(t.and(*present, before), t.by(Op::Add, count, 1), count)
            })
        };
        (0..self.slots().len()).map(place).collect()
    }

    /// `part` of each field, in the order of enumeration.
    pub fn enumerate(&self, t: &Terms, part: impl Fn(&Field) -> Val) -> Sequence<Val> {
        let (parts, order) = (self.map(part), self.order(t));
        if order.iter().flatten().all(|&before| before == TRUE) {
            return parts;
        }
        let (places, length) = (self.places(t, &order), self.length(t));
        let at = |place: usize| {
            let slots = parts.slots().iter().zip(&places);
            let hits = slots.map(|((present, part), &own)| (t.and(*present, t.is(own, place as i128)), part));
            Some((t.lt(t.size(place), length), Val::one_of(t, hits.collect())?))
        };
        (0..places.len()).filter_map(at).collect()
    }

    pub fn equal_fields(&self, t: &Terms, other: &Self, depth: Depth) -> Term {
        if self.is(other) {
            return TRUE;
        }
        let lengths = t.eq(self.length(t), other.length(t));
        if lengths == FALSE {
            return FALSE;
        }
        let (mine, theirs) = (self.places(t, &self.order(t)), other.places(t, &other.order(t)));
        let matched = self.slots().iter().zip(mine).map(|((here, a), place)| {
            let matches = other.slots().iter().zip(&theirs).map(|((there, b), &own)| {
                match t.all([t.given(*here, *there), a.key.equal(t, &b.key), t.eq(place, own)]) {
                    FALSE => FALSE,
                    aligned => t.and(aligned, a.value.equal(t, &b.value, depth)),
                }
            });
            t.implies(*here, t.any(matches))
        });
        t.all(matched.chain([lengths]))
    }

    pub fn read_fields(&self, values: &Valuation) -> Vec<(Str, Value)> {
        let mut fields: Vec<_> = self.read(values).map(|field| (field.key.read(values), field)).collect();
        fields.sort_by_key(|(key, field)| (key.array_index().unwrap_or(u32::MAX), values.of(field.stamp)));
        fields.into_iter().map(|(key, field)| (key, field.value.read(values))).collect()
    }
}
