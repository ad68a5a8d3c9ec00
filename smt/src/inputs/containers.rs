//! Arrays, tuples, sets, maps and objects.

use std::rc::Rc;

use faithful_ir::{Index, Property, Str, Type};
use itertools::Itertools;

use super::{Inputs, Limit, Made, Wish};
use crate::{
    Undecided,
    symbolic::{Contents, Field, Fields, Merge, Sequence, Text, Val},
    term::{Range, TRUE, Term, Terms},
};

impl Inputs<'_> {
    /// Each slot is there only if the one before it is.
    pub(super) fn slots<T>(&mut self, count: usize, mut make: impl FnMut(&mut Self) -> T) -> Sequence<T> {
        let mut present = TRUE;
        let slots = (0..count).map(|_| {
            present = self.t.and(present, self.t.flag());
            (present, make(self))
        });
        slots.collect()
    }

    pub(super) fn several<T: Merge>(
        &mut self,
        mut make: impl FnMut(&mut Self) -> Made<T>,
    ) -> Result<Sequence<T>, Undecided> {
        self.limit_items();
        let items = (0..self.sizes.items).map(|_| make(self)).flatten_ok().collect::<Result<Vec<T>, _>>()?;
        let guards = self.slots(items.len(), |_| TRUE);
        Ok(guards.slots().iter().map(|slot| slot.0).zip(items).collect())
    }

    pub(super) fn tuple(&mut self, elements: &[Type], required: usize, rest: Option<&Type>) -> Made<Sequence<Val>> {
        let t = self.t;
        let (mut items, mut present) = (Sequence::default(), TRUE);
        for (index, element) in elements.iter().enumerate() {
            let Some(item) = self.value(element)? else { return Ok((index >= required).then_some(items)) };
            present = if index < required { TRUE } else { t.and(present, t.flag()) };
            items = items.push(t, present, item);
        }
        let Some(rest) = rest else { return Ok(Some(items)) };
        Ok(Some(items.append(t, &self.several(|this| this.value(rest))?.filter(t, |_| present))))
    }

    pub(super) fn fields(&mut self, properties: &[Property], index: Option<&Index>) -> Made<Fields> {
        let t = self.t;
        let declared: Rc<[Str]> = properties.iter().map(|property| property.name.as_str().into()).collect();
        let mut slots = Vec::new();
        for (property, name) in properties.iter().zip(&*declared) {
            match self.value(&property.ty)? {
                Some(value) => {
                    slots.push((if property.optional { t.flag() } else { TRUE }, Text::constant(t, name), value))
                }
                None if property.optional => {}
                None => return Ok(None),
            }
        }
        let values = match index {
            Some(index) => self.several(|this| this.value(&index.value))?,
            None => self.slots(1, |this| this.any(false)),
        };
        if index.is_none() {
            self.limits.insert(Limit::Undeclared);
            self.wishes.push((Wish::Plain, t.is(values.length(t), 0)));
        }
        for (present, value) in values.slots() {
            let key = if index.is_some() { self.string() } else { self.key(Rc::new([])) };
            let names = declared.iter().map(|name| Text::constant(t, name)).collect::<Vec<_>>();
            let others = names.iter().chain(slots.iter().map(|slot| &slot.1).filter(|key| key.is_free(t)));
            let is_new = t.all(others.map(|other| !key.equal(t, other)));
            let key = if declared.is_empty() && index.is_some() { key } else { key.undeclared(declared.clone()) };
            slots.push((t.and(*present, is_new), key, value.clone()));
        }
        // The keys of a dictionary are symbolic already, so they need no stamps to come in any order.
        let stamps = Range::new(0, if declared.is_empty() { 0 } else { slots.len() as i128 - 1 });
        let field = |(present, key, value)| {
            let stamp = t.variable(stamps);
            self.wishes.push((Wish::Plain, t.is(stamp, 0)));
            (present, Field { key, value, stamp })
        };
        Ok(Some(slots.into_iter().map(field).collect()))
    }
}

/// Ends the sequence at the first repeat.
pub(super) fn distinct<T: Merge>(t: &Terms, all: &Sequence<T>, same: impl Fn(&T, &T) -> Term) -> Sequence<T> {
    let mut unrepeated = TRUE;
    let slots = all.slots().iter().enumerate().map(|(index, (present, item))| {
        unrepeated = t.all(all.slots()[..index].iter().map(|(_, earlier)| !same(earlier, item)).chain([unrepeated]));
        (t.and(*present, unrepeated), item.clone())
    });
    slots.collect()
}

pub(super) fn set(t: &Terms, items: &Sequence<Val>) -> Contents {
    Contents::Items(distinct(t, &items.map(|item| item.without_negative_zero(t)), |a, b| a.same(t, b)))
}

pub(super) fn map(t: &Terms, entries: &Sequence<(Val, Val)>) -> Contents {
    let entries = entries.map(|(key, value)| (key.without_negative_zero(t), value.clone()));
    Contents::Entries(distinct(t, &entries, |a, b| a.0.same(t, &b.0)))
}
