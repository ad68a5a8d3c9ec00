//! Looks inside arrays, objects, maps and sets, whether they are new or arguments.

use faithful_ir::{INHERITED_NAMES, Kind, Primitive as P, Slot, Sort, Str};

use super::{
    Lowerer,
    kinds::Kinds,
    refusal::Lowered,
    shape::{Hold, Inner, Member, Shape},
    state::{Cell, Data, Key, Val, View},
    term::{Node, Term},
};

/// A container as it is now.
pub struct Opened {
    pub object: Data,
    pub kinds: Kinds,
    pub contents: Term,
    pub inner: Inner,
    pub stale: bool,
}

/// The primitives that test, read and write one key of contents of this sort.
pub fn access(sort: Sort) -> [P; 3] {
    match sort {
        Sort::List => [P::HasIndex, P::At, P::SetAt],
        Sort::Entries => [P::MapHas, P::MapGet, P::MapSet],
        _ => [P::FieldHas, P::FieldGet, P::FieldSet],
    }
}

pub fn may_be_inherited(key: &Key) -> bool {
    let inherited = |name: &Str| INHERITED_NAMES.iter().any(|&known| Str::from(known) == *name);
    !key.numeric && key.names.as_ref().is_none_or(|names| names.iter().any(inherited))
}

/// What is at a key, if anything is.
pub fn member(inner: &Inner, key: &Key) -> Member {
    match (&key.names, &inner.numbered) {
        (Some(names), _) => names.iter().map(|name| inner.member(name)).fold(
            Member { shape: Shape::default(), always: true },
            |a, b| Member { shape: a.shape.join(&b.shape), always: a.always && b.always },
        ),
        (None, Some(numbered)) if key.numeric => Member { shape: numbered.clone(), always: false },
        _ => Member { shape: inner.any(), always: false },
    }
}

impl<'a> Lowerer<'a> {
    /// The caller has made sure that the value has one of `kinds`, which all have contents of one sort.
    pub(super) fn open(&mut self, val: &Val<'a>, kinds: Kinds) -> Lowered<Opened> {
        let opened = self.open_key(val, kinds)?;
        if opened.object.shape.kinds.meets(Kinds::RECORD) {
            self.effects.borrow_mut().enumerates = true;
        }
        Ok(opened)
    }

    /// As [`Self::open`], for a caller that goes on to [`Self::load`] one key.
    pub(super) fn open_key(&self, val: &Val<'a>, kinds: Kinds) -> Lowered<Opened> {
        let opened = self.open_data(&self.read(val)?, kinds);
        if opened.stale {
            self.require_sole(Hold::Stale, "is read")?;
        }
        Ok(opened)
    }

    pub(super) fn open_data(&self, data: &Data, kinds: Kinds) -> Opened {
        let shape = data.shape.clone().only(kinds);
        let mut inners: Vec<Inner> = shape.fresh.values().map(|fresh| fresh.inner.clone()).collect();
        let mut current = data.term;
        for kind in shape.kinds.iter() {
            let declared = shape.declared.iter().filter(|&&id| self.declared.kinds(id).meets(kind));
            inners.extend(declared.map(|&id| self.plan.after_writes(kind, self.declared.inner(id, kind))));
            if let Some(store) = self.store(&Slot::Contents(kind)) {
                current = self.t.apply(P::StoreGet, [store, data.term, current]);
            }
        }
        Opened {
            contents: self.t.unboxed(kinds.iter().next().unwrap_or(Kind::Object), current),
            inner: inners.into_iter().reduce(|all, inner| all.join(&inner)).unwrap_or_default(),
            stale: shape.fresh.values().any(|fresh| fresh.hold == Hold::Stale),
            kinds: if shape.all_kinds().is_empty() { kinds } else { shape.all_kinds() },
            object: Data { term: data.term, shape },
        }
    }

    /// The length of a list, or what stands for the keys of other contents.
    pub(super) fn extent(&self, opened: &Opened) -> Term {
        match opened.inner.length {
            Some(length) => self.t.num(length as f64),
            None => self.state.facts.extent(self.t, opened.contents),
        }
    }

    /// Whether a key is an own one. For an array: whether the index is below the length.
    pub(super) fn has(&self, opened: &Opened, key: &Key) -> Term {
        let t = self.t;
        match (opened.inner.length, t.sort(key.term)) {
            _ if member(&opened.inner, key).always => t.bool(true),
            (Some(_), Sort::Num) if key.names.is_some() => t.bool(false),
            _ => self.state.facts.simplify(t, t.apply(access(t.sort(opened.contents))[0], [opened.contents, key.term])),
        }
    }

    /// What is stored at a key that is there. It may be a hole.
    pub(super) fn stored(&self, opened: &Opened, key: &Key) -> Term {
        let read = || self.t.apply(access(self.t.sort(opened.contents))[1], [opened.contents, key.term]);
        let before = self.state.facts.item(opened.contents, key.term).unwrap_or_else(read);
        match self.property_store(opened, key) {
            Some(store) => self.t.apply(P::StoreGet, [store, opened.object.term, before]),
            None => before,
        }
    }

    fn property_store(&self, opened: &Opened, key: &Key) -> Option<Term> {
        if !opened.object.shape.kinds.meets(Kinds::OBJECT) {
            return None;
        }
        if key.name().is_none() || may_be_inherited(key) {
            self.effects.borrow_mut().enumerates = true;
        }
        self.store(&Slot::Property(key.name()?.clone()))
    }

    /// `object[key]`, or `map.get(key)`.
    pub(super) fn load(&self, opened: &Opened, key: &Key, present: bool) -> Data {
        let t = self.t;
        let mut shape = member(&opened.inner, key).shape;
        let mut found = t.typed(shape.all_kinds(), self.stored(opened, key));
        if shape.kinds.meets(Kinds::HOLE) {
            let filled = shape.all_kinds() - Kinds::HOLE;
            found = t.choose(t.apply(P::Is(Kind::Hole), [found]), t.undefined(), t.typed(filled, found));
            shape = shape.only(filled).join(&Shape::of(Kinds::UNDEFINED));
        }
        let inherits = opened.kinds.meets(Kinds::OBJECT) && may_be_inherited(key);
        let has = if present { t.bool(true) } else { self.has(opened, key) };
        if t.as_bool(has) == Some(true) {
            return Data { term: found, shape };
        }
        let mut missing = Data { term: t.undefined(), shape: Shape::of(Kinds::UNDEFINED) };
        if inherits {
            let is_inherited = self.state.facts.simplify(t, t.apply(P::IsInheritedName, [key.term]));
            missing.term = t.choose(is_inherited, t.apply(P::OfInherited, [key.term]), missing.term);
            missing.shape = Shape::of(t.kinds(missing.term));
        }
        if shape.all_kinds().is_empty() {
            return missing;
        }
        // An optional property reads the same whether it is absent or `undefined`, so no test is needed.
        let optional = t.sort(key.term) == Sort::Str && shape.kinds.meets(Kinds::UNDEFINED);
        if !optional && self.property_store(opened, key).is_some() {
            // The store of one property does not say whether it is there.
            self.effects.borrow_mut().enumerates = true;
        }
        let term = match *t.node(missing.term) {
            Node::Undefined if optional => found,
            _ => t.choose(has, found, missing.term),
        };
        Data { term, shape: shape.join(&missing.shape) }
    }

    /// As [`Self::load`], but a new object stays in its place, so that writes to it reach the container.
    pub(super) fn child(&mut self, container: &Val<'a>, kinds: Kinds, key: Key) -> Lowered<Val<'a>> {
        let opened = self.open_key(container, kinds)?;
        let data = self.load(&opened, &key, false);
        let (Val::Cell(parent), Some(&kind), false) =
            (container, opened.object.shape.fresh.keys().next(), data.shape.fresh.is_empty())
        else {
            return Ok(self.hold(data));
        };
        let parent = self.chosen(*parent);
        if let Some(&item) = self.lent.get(&(parent, opened.contents, key.term)) {
            return Ok(Val::Cell(item));
        }
        // A write to an argument ends no view, so what may be in one is copied.
        if opened.kinds.len() > 1 || !opened.object.shape.kinds.is_empty() {
            return Ok(self.hold(Data { shape: data.shape.weakened(Hold::Borrowed).alone(), ..data }));
        }
        let present = self.t.as_bool(self.has(&opened, &key)) == Some(true);
        Ok(Val::Cell(self.new_cell(Cell::View(View { parent, kind, key, present }))))
    }
}
