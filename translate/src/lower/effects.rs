//! What a caller can see besides the result. It is found by lowering, which then starts again with stores for it.

use std::collections::{BTreeMap, BTreeSet};

use faithful_ir::{Kind, Slot, Str};
use swc_common::Span;

use super::{
    kinds::Kinds,
    shape::{Inner, Shape},
    stack::Demand,
};

/// A file and a line.
pub type Location = (String, usize);

/// What either side does to arguments and callbacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    properties: BTreeMap<Str, Shape>,
    /// Written properties that may have been absent.
    added: BTreeSet<Str>,
    /// What is stored under a computed key, and whether anything may be removed or moved.
    contents: BTreeMap<Kind, (Shape, bool)>,
    /// The keys of `Map` arguments that are set.
    pub keys: Shape,
    /// Whether an object of the arguments is read under a computed key or as a whole.
    pub enumerates: bool,
    pub calls_back: bool,
    /// The kinds of arguments whose contents opaque code reads.
    pub exposed: Kinds,
    /// The functions that call themselves.
    pub recursive: BTreeSet<Span>,
    /// The places that can fill the stack, and whether each is in the rewrite.
    pub demands: BTreeSet<(Demand, bool, Span)>,
    pub first_write: Option<Location>,
}

impl Effects {
    pub fn write_property(&mut self, name: &Str, value: &Shape, adds: bool, at: Location) {
        let known = self.properties.entry(name.clone()).or_default();
        *known = value.clone().join(known);
        self.added.extend(adds.then(|| name.clone()));
        self.first_write.get_or_insert(at);
    }

    pub fn write_contents(&mut self, kind: Kind, value: &Shape, shrinks: bool, at: Location) {
        let (known, shrunk) = self.contents.entry(kind).or_default();
        *known = value.clone().join(known);
        *shrunk |= shrinks;
        self.first_write.get_or_insert(at);
    }

    /// Callbacks and opaque code are modelled as seeing arguments as they were before the call.
    pub fn hidden_write(&self) -> Option<&Location> {
        let mut written = self.contents.keys().copied().chain(self.properties.keys().map(|_| Kind::Object));
        self.first_write.as_ref().filter(|_| self.calls_back || written.any(|kind| self.exposed.meets(kind)))
    }

    /// Whether nothing more is written or called than in `before`.
    pub fn writes_as(&self, before: &Self) -> bool {
        (&self.properties, &self.contents, self.calls_back) == (&before.properties, &before.contents, before.calls_back)
            && self.recursive == before.recursive
    }

    pub fn plan(&self) -> Plan {
        let mut slots: BTreeSet<Slot> = self.contents.keys().copied().map(Slot::Contents).collect();
        // One store for each property keeps proofs simple, but knows nothing of which keys there are, or their order.
        let whole = self.enumerates || self.added.len() > 1 || self.contents.contains_key(&Kind::Object);
        for name in self.properties.keys() {
            slots.insert(if whole { Slot::Contents(Kind::Object) } else { Slot::Property(name.clone()) });
        }
        slots.extend(self.calls_back.then_some(Slot::Calls));
        let Self { properties, contents, keys, recursive, .. } = self.clone();
        let places = |demand, in_rewrite| self.demands.iter().filter(|it| (it.0, it.1) == (demand, in_rewrite)).count();
        let new_demands =
            [Demand::Spread, Demand::Recursion].into_iter().filter(|&it| places(it, true) > places(it, false));
        Plan {
            new_demands: new_demands.collect(),
            slots: slots.into_iter().collect(),
            properties,
            contents,
            keys,
            recursive,
        }
    }
}

/// The effects that one pass of lowering allows for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub slots: Vec<Slot>,
    /// What the rewrite does in more places than the original.
    pub new_demands: Vec<Demand>,
    pub recursive: BTreeSet<Span>,
    properties: BTreeMap<Str, Shape>,
    contents: BTreeMap<Kind, (Shape, bool)>,
    keys: Shape,
}

impl Plan {
    /// Any argument may be the one that is written, whatever its declared type: one empty array fits all array types.
    pub fn after_writes(&self, kind: Kind, mut inner: Inner) -> Inner {
        if let Some((written, shrinks)) = self.contents.get(&kind) {
            if *shrinks {
                inner = inner.blurred();
            }
            inner.shapes_mut().for_each(|shape| *shape = written.clone().join(shape));
            inner.numbered = inner.numbered.map(|shape| shape.join(written));
            inner.keys = inner.keys.join(&self.keys);
        }
        for (name, written) in self.properties.iter().filter(|_| kind == Kind::Object) {
            let mut member = inner.member(name);
            member.shape = member.shape.join(written);
            inner.members.insert(name.clone(), member);
            inner.numbered = None;
        }
        inner
    }
}
