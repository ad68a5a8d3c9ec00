//! What the branches taken so far have shown. Terms never change, so a fact holds for the rest of its path.

use std::collections::{BTreeMap, BTreeSet};

use faithful_ir::{Primitive as P, Sort};

use super::{
    kinds::Kinds,
    term::{Node, Term, Terms},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    conditions: BTreeMap<Term, bool>,
    kinds: BTreeMap<Term, Kinds>,
    /// Strings that equal a literal.
    literals: BTreeMap<Term, Term>,
    /// For a list its length, and for fields or entries earlier ones with the same keys.
    extents: BTreeMap<Term, Term>,
    /// An extent, and a key that is in it.
    inside: BTreeSet<(Term, Term)>,
    /// Contents and a key, to the item of the loop that walks them.
    items: BTreeMap<(Term, Term), Term>,
}

impl Facts {
    pub fn assume(&mut self, t: &Terms, condition: Term, truth: bool) {
        if self.conditions.insert(condition, truth) == Some(truth) {
            return;
        }
        for (value, kinds) in t.excluded_by(condition, truth) {
            self.narrow(t, value, Kinds::ALL - kinds);
        }
        if let Some((value, kinds)) = kind_test(t, condition) {
            self.narrow(t, value, if truth { kinds } else { Kinds::ALL - kinds });
        }
        let Node::Apply(primitive, operands) = &*t.node(condition) else { return };
        match (primitive, &operands[..], truth) {
            (P::Not, &[a], _) => self.assume(t, a, !truth),
            (P::And, &[a, b], true) | (P::Or, &[a, b], false) => {
                self.assume(t, a, truth);
                self.assume(t, b, truth);
            }
            (P::And | P::Or, &[a, b], _) if self.decide(t, a) == Some(!truth) => self.assume(t, b, truth),
            (P::StrEq, &[text, literal], true) if t.as_str(literal).is_some() => {
                self.literals.insert(text, literal);
            }
            (P::HasIndex | P::MapHas | P::FieldHas, &[contents, key], true) => self.put_inside(t, contents, key),
            _ => {}
        }
    }

    pub fn decide(&self, t: &Terms, condition: Term) -> Option<bool> {
        self.decide_within(t, condition, 6)
    }

    fn decide_within(&self, t: &Terms, condition: Term, depth: usize) -> Option<bool> {
        if let Some(known) = t.as_bool(condition).or_else(|| self.conditions.get(&condition).copied()) {
            return Some(known);
        }
        let Node::Apply(primitive, operands) = &*t.node(condition) else { return None };
        let decide = |term| self.decide_within(t, term, depth.checked_sub(1)?);
        match (primitive, &operands[..]) {
            (P::Not, &[a]) => decide(a).map(|known| !known),
            (P::And | P::Or, &[a, b]) => {
                let decisive = Some(*primitive == P::Or);
                let (a, b) = (decide(a), decide(b));
                if a == decisive || b == decisive { decisive } else { a.and(b) }
            }
            (&P::Is(kind), &[value]) => {
                let kinds = self.kinds(t, value);
                (!kinds.meets(kind) || kinds.len() == 1).then(|| kinds.meets(kind))
            }
            (P::StrEq, &[text, literal]) => t.as_str(literal).and(self.literals.get(&text)).map(|&is| is == literal),
            (P::HasIndex | P::MapHas | P::FieldHas, &[contents, key]) => {
                self.is_inside(t, contents, key).then_some(true)
            }
            _ => None,
        }
    }

    /// The condition as a constant, where it is known.
    pub fn simplify(&self, t: &Terms, condition: Term) -> Term {
        self.decide(t, condition).map_or(condition, |known| t.bool(known))
    }

    /// A value without the choices at its top that are already made.
    pub fn resolve(&self, t: &Terms, mut value: Term) -> Term {
        while let Node::If([condition, yes, no]) = *t.node(t.untyped(value))
            && let Some(known) = self.decide(t, condition)
        {
            value = t.typed(t.kinds(value), if known { yes } else { no });
        }
        value
    }

    pub fn kinds(&self, t: &Terms, value: Term) -> Kinds {
        self.kinds.get(&t.untyped(value)).map_or(t.kinds(value), |&known| known & t.kinds(value))
    }

    pub fn narrow(&mut self, t: &Terms, value: Term, kinds: Kinds) {
        let known = self.kinds.entry(t.untyped(value)).or_insert(Kinds::ALL);
        *known = *known & kinds;
    }

    pub fn extent(&self, t: &Terms, contents: Term) -> Term {
        self.extents.get(&contents).copied().unwrap_or_else(|| match t.sort(contents) {
            Sort::List => t.apply(P::Length, [contents]),
            Sort::Str => t.apply(P::StrLength, [contents]),
            _ => contents,
        })
    }

    pub fn set_extent(&mut self, t: &Terms, contents: Term, extent: Term) {
        if self.extent(t, contents) != extent {
            self.extents.insert(contents, extent);
        }
    }

    pub fn put_inside(&mut self, t: &Terms, contents: Term, key: Term) {
        self.inside.insert((self.extent(t, contents), key));
    }

    pub fn is_inside(&self, t: &Terms, contents: Term, key: Term) -> bool {
        self.inside.contains(&(self.extent(t, contents), key))
    }

    pub fn item(&self, contents: Term, key: Term) -> Option<Term> {
        self.items.get(&(contents, key)).copied()
    }

    pub fn set_item(&mut self, t: &Terms, contents: Term, key: Term, item: Term) {
        self.put_inside(t, contents, key);
        self.items.insert((contents, key), item);
    }

    /// Keeps what holds on both paths.
    pub fn keep_common(&mut self, other: &Self) {
        self.conditions.retain(|term, truth| other.conditions.get(term) == Some(truth));
        self.kinds.retain(|term, kinds| other.kinds.get(term).map(|&more| *kinds = *kinds | more).is_some());
        self.literals.retain(|term, literal| other.literals.get(term) == Some(literal));
        self.extents.retain(|term, extent| other.extents.get(term) == Some(extent));
        self.inside.retain(|pair| other.inside.contains(pair));
        self.items.retain(|pair, item| other.items.get(pair) == Some(item));
    }

    /// After a loop, no fact may bring its cursor back into a term.
    pub fn forget(&mut self, gone: impl Fn(Term) -> bool) {
        self.extents.retain(|_, extent| !gone(*extent));
        self.items.retain(|_, item| !gone(*item));
    }
}

/// The value and kinds, if the condition says exactly that the value has one of them.
fn kind_test(t: &Terms, condition: Term) -> Option<(Term, Kinds)> {
    let Node::Apply(primitive, operands) = &*t.node(condition) else { return None };
    match (primitive, &operands[..]) {
        (&P::Is(kind), &[value]) => Some((value, kind.into())),
        (P::Not, &[a]) => kind_test(t, a).map(|(value, kinds)| (value, Kinds::ALL - kinds)),
        (P::And | P::Or, &[a, b]) => {
            let ((value, left), (other, right)) = (kind_test(t, a)?, kind_test(t, b)?);
            (value == other).then_some((value, if *primitive == P::And { left & right } else { left | right }))
        }
        _ => None,
    }
}
