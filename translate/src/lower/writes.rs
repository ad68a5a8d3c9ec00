//! Writes. One to a new object rebuilds its root; one to an argument goes to a store.

use std::rc::Rc;

use faithful_ir::{Kind, Primitive as P, Slot, Sort};

use super::{
    Lowerer,
    contents::{Opened, access, may_be_inherited, member},
    kinds::Kinds,
    refusal::{Code, Lowered},
    shape::{Hold, Inner, Member, Shape, position},
    state::{Cell, CellId, Data, Key, Val, View},
    term::Term,
};

/// Tuples longer than this are typed as arrays.
const LONGEST_TUPLE: usize = 32;

#[derive(Clone)]
pub enum Edit<'a> {
    /// Defines a property, sets a key of a `Map`, or replaces an item that is there.
    Set(Key, Val<'a>),
    /// Appends to an array, or adds to a `Set`.
    Add(Val<'a>),
    /// Appends the items, or defines the fields, of another container of these kinds.
    Extend(Val<'a>, Kinds),
    Delete(Key),
    /// Keeps some of the items, in any order, as this list.
    Keep(Term),
    /// Takes all items from another container of these kinds.
    Replace(Val<'a>, Kinds),
}

impl<'a> Lowerer<'a> {
    /// The caller has made sure that the target has this kind.
    pub(super) fn write(&mut self, target: &Val<'a>, kind: Kind, edit: &Edit<'a>) -> Lowered<()> {
        let incoming = match edit {
            Edit::Set(_, val) | Edit::Add(val) => Some(val),
            _ => None,
        };
        if let Some(when) = [Some(target), incoming].into_iter().flatten().find_map(|val| self.open_choice(val)) {
            let again = |this: &mut Self| this.write(target, kind, edit).map(|()| this.undefined());
            return self.branch(when, again, again).map(drop);
        }
        let opened = self.open_key(target, kind.into())?;
        match (target, opened.object.shape.kinds.is_empty(), opened.object.shape.fresh.is_empty()) {
            (Val::Cell(id), true, false) => self.write_fresh(self.chosen(*id), kind, edit),
            (_, false, true) => self.write_input(target, kind, edit),
            _ => Err(self.refusal(Code::MixedWrite, "this writes to an object that may be an argument or a new one")),
        }
    }

    /// A condition on which it depends where a value lives.
    fn open_choice(&self, val: &Val<'a>) -> Option<Term> {
        let Val::Cell(id) = val else { return None };
        match self.state.cells.get(&self.chosen(*id))? {
            Cell::Root(_) => None,
            Cell::View(view) => self.open_choice(&Val::Cell(view.parent)),
            Cell::Either(when, ..) => Some(*when),
        }
    }

    /// Moves what an edit brings: its term, and a shape whose one object holds it.
    fn cargo(&mut self, edit: &Edit<'a>) -> Lowered<Data> {
        match edit {
            Edit::Set(_, val) | Edit::Add(val) => self.take(val),
            Edit::Extend(source, kinds) | Edit::Replace(source, kinds) => {
                let (term, inner) = self.take_contents(source, *kinds)?;
                Ok(Data { term, shape: Shape::owned(Kind::Array, usize::MAX, inner) })
            }
            Edit::Delete(Key { term, .. }) | Edit::Keep(term) => Ok(Data { term: *term, shape: Shape::default() }),
        }
    }

    fn edited(&self, opened: &Opened, kind: Kind, edit: &Edit<'a>, cargo: &Data) -> (Term, Inner) {
        let (t, contents) = (self.t, opened.contents);
        let sort = t.sort(contents);
        let mut inner = opened.inner.clone();
        let brought = || cargo.shape.fresh.values().next().map(|fresh| fresh.inner.clone()).unwrap_or_default();
        let with = |inner: &Inner, more: &Shape| Inner { rest: inner.any().join(more), ..inner.blurred() };
        let combine = |primitive| t.apply(primitive, [contents, cargo.term]);
        match edit {
            Edit::Set(key, _) => {
                inner.keys = inner.keys.join(&key.shape);
                match key.name() {
                    Some(name)
                        if sort == Sort::Fields || (inner.length.is_some() && inner.members.contains_key(name)) =>
                    {
                        inner.members.insert(name.clone(), Member { shape: cargo.shape.clone(), always: true });
                    }
                    _ => inner.shapes_mut().for_each(|shape| *shape = std::mem::take(shape).join(&cargo.shape)),
                }
                (t.apply(access(sort)[2], [contents, key.term, cargo.term]), Inner { numbered: None, ..inner })
            }
            Edit::Add(_) if kind == Kind::Set => (combine(P::SetAdd), with(&inner, &cargo.shape)),
            Edit::Add(_) => match inner.length.filter(|&length| length < LONGEST_TUPLE) {
                Some(length) => {
                    inner.members.insert(position(length), Member { shape: cargo.shape.clone(), always: true });
                    (combine(P::Push), Inner { length: Some(length + 1), ..inner })
                }
                None => (combine(P::Push), with(&inner, &cargo.shape)),
            },
            Edit::Extend(..) if sort == Sort::Fields => (combine(P::FieldMerge), inner.overlaid(&brought())),
            Edit::Extend(..) if inner.length == Some(0) => (cargo.term, brought()),
            Edit::Extend(..) => (combine(P::Append), with(&inner, &brought().any())),
            Edit::Replace(..) => (cargo.term, brought()),
            Edit::Keep(list) => (*list, inner.blurred()),
            Edit::Delete(key) => {
                let named = |name: &_| key.names.as_ref().is_none_or(|names| names.contains(name));
                inner.members.iter_mut().for_each(|(name, member)| member.always &= !named(name));
                let delete = match sort {
                    Sort::List => P::SetDelete,
                    Sort::Entries => P::MapDelete,
                    _ => P::FieldDelete,
                };
                (combine(delete), inner)
            }
        }
    }

    fn write_fresh(&mut self, target: CellId, kind: Kind, edit: &Edit<'a>) -> Lowered<()> {
        let (root, path) = self.places(target).remove(0);
        if let Edit::Set(key, Val::Cell(value)) = edit
            && matches!(self.cell(self.chosen(*value))?, Cell::View(view)
                if self.chosen(view.parent) == target && view.key.term == key.term && self.is_present(view))
        {
            return Ok(());
        }
        self.end_views(root, &path, edit)?;
        let mut cargo = self.cargo(edit)?;
        let moved_whole = cargo.shape.fresh.values().all(|fresh| fresh.hold == Hold::Owned);
        let mut data = self.read_cell(root)?;
        vacate(&mut data.shape, &path, kind, edit);
        data.shape.meet(&mut cargo.shape);

        let before = self.open_key(&Val::Cell(target), kind.into())?;
        let written = before.object.shape.fresh.get(&kind).cloned();
        let data = self.rebuild(data, &path, kind, edit, &cargo)?;
        if let Some(written) = written {
            self.written.extend(&written.sites);
            let outdated = |hold| written.hold != Hold::Owned || hold != Hold::Owned;
            for cell in self.state.cells.values_mut() {
                if let Cell::Root(other) = cell {
                    other.shape.weaken(
                        &|fresh| match outdated(fresh.hold) && !fresh.sites.is_disjoint(&written.sites) {
                            true => Hold::Stale,
                            false => Hold::Owned,
                        },
                    );
                }
            }
        }
        self.state.cells.insert(root, Cell::Root(data));

        // The moved object lives in the container from now on, and its old names lead there.
        let (key, value) = match edit {
            Edit::Set(key, Val::Cell(value)) => (key.clone(), self.chosen(*value)),
            Edit::Add(Val::Cell(value)) => (self.index_key(self.extent(&before)), self.chosen(*value)),
            _ => return Ok(()),
        };
        if moved_whole && value != root && kind != Kind::Set && matches!(self.cell(value)?, Cell::Root(_)) {
            self.state.cells.insert(value, Cell::View(View { parent: target, kind, key, present: true }));
        }
        Ok(())
    }

    pub(super) fn is_present(&self, view: &View) -> bool {
        let has = |parent| self.has(&self.open_data(&parent, view.kind.into()), &view.key);
        view.present || self.read_cell(view.parent).is_ok_and(|parent| self.t.as_bool(has(parent)) == Some(true))
    }

    /// Names for what an edit may displace keep the object that they had, as a copy.
    fn end_views(&mut self, root: CellId, path: &[(Kind, Key)], edit: &Edit<'a>) -> Lowered<()> {
        let may_be_target = |(other_root, other): (CellId, Vec<(Kind, Key)>)| {
            let same_steps = other.iter().zip(path).all(|((a, x), (b, y))| a == b && x.may_equal(y));
            other_root == root && other.len() == path.len() && same_steps
        };
        let mut changes = Vec::new();
        for (&id, cell) in &self.state.cells {
            let Cell::View(view) = cell else { continue };
            if self.places(view.parent).into_iter().any(may_be_target) {
                let present = self.is_present(view);
                let stays = match edit {
                    Edit::Set(key, _) | Edit::Delete(key) => !key.may_equal(&view.key),
                    Edit::Add(_) => present,
                    _ => false,
                };
                let kept = Cell::View(View { present, ..view.clone() });
                changes.push((id, if stays { kept } else { Cell::Root(self.copy(&Val::Cell(id))?) }));
            }
        }
        self.state.cells.extend(changes);
        Ok(())
    }

    /// `data` with the object at the end of the path edited.
    fn rebuild(
        &mut self,
        data: Data,
        path: &[(Kind, Key)],
        kind: Kind,
        edit: &Edit<'a>,
        cargo: &Data,
    ) -> Lowered<Data> {
        let here = path.first().map_or(kind, |(kind, _)| *kind);
        let opened = self.open_data(&data, here.into());
        let (Some(fresh), true) = (opened.object.shape.fresh.get(&here), opened.object.shape.kinds.is_empty()) else {
            return Err(self.refusal(Code::MixedWrite, "this writes inside an object that may be an argument"));
        };
        self.require_sole(fresh.hold, "is written")?;
        let mut fresh = (**fresh).clone();
        let extent = self.state.facts.extent(self.t, opened.contents);
        let (contents, keeps_keys) = match path.split_first() {
            None => {
                let (contents, inner) = self.edited(&opened, kind, edit, cargo);
                (fresh.inner, fresh.hold) = (inner, Hold::Owned);
                let replaces = |key| self.t.sort(contents) == Sort::List || self.has(&opened, key) == self.t.bool(true);
                (contents, matches!(edit, Edit::Set(key, _) if replaces(key)))
            }
            Some(((_, key), deeper)) => {
                let old = Data { term: self.stored(&opened, key), shape: member(&opened.inner, key).shape };
                let new = self.rebuild(old, deeper, kind, edit, cargo)?;
                match key.name().and_then(|name| fresh.inner.members.get_mut(name)) {
                    Some(member) => member.shape = new.shape,
                    None => absorb(&mut fresh.inner, &new.shape),
                }
                let set = access(self.t.sort(opened.contents))[2];
                (self.t.apply(set, [opened.contents, key.term, new.term]), true)
            }
        };
        if keeps_keys {
            self.state.facts.set_extent(self.t, contents, extent);
        }
        Ok(Data {
            term: self.t.boxed(here, contents),
            shape: Shape { fresh: [(here, Rc::new(fresh))].into(), ..Shape::default() },
        })
    }

    fn write_input(&mut self, target: &Val<'a>, kind: Kind, edit: &Edit<'a>) -> Lowered<()> {
        let mut cargo = self.cargo(edit)?;
        self.escape(cargo.shape.clone())?;
        // What is read back from an argument has lost its link to the other copies.
        cargo.shape = cargo.shape.weakened(Hold::Pinned);
        let opened = self.open_key(target, kind.into())?;
        let object = opened.object.term;
        let (slot, value) = match edit {
            Edit::Set(key, _)
                if kind == Kind::Object
                    && !may_be_inherited(key)
                    && let Some(name) = key.name() =>
            {
                let adds = !member(&opened.inner, key).always;
                self.effects.borrow_mut().write_property(name, &cargo.shape, adds, self.here());
                (Slot::Property(name.clone()), cargo.term)
            }
            _ => {
                let brought = match edit {
                    Edit::Extend(..) | Edit::Replace(..) => {
                        cargo.shape.fresh.values().fold(Shape::default(), |all, fresh| all.join(&fresh.inner.any()))
                    }
                    _ => cargo.shape.clone(),
                };
                let shrinks = !matches!(edit, Edit::Set(..));
                if let Edit::Set(key, _) = edit {
                    let keys = &mut self.effects.borrow_mut().keys;
                    *keys = key.shape.clone().join(keys);
                }
                self.effects.borrow_mut().write_contents(kind, &brought, shrinks, self.here());
                (Slot::Contents(kind), cargo.term)
            }
        };
        let (slot, value) = match slot {
            Slot::Property(_) if self.store(&slot).is_some() => (slot, value),
            _ => (Slot::Contents(kind), self.t.boxed(kind, self.edited(&opened, kind, edit, &cargo).0)),
        };
        // Without a store, this pass only finds out that one is needed.
        if let Some(at) = self.plan.slots.iter().position(|known| *known == slot) {
            self.state.observed[at] = self.t.apply(P::StoreSet, [self.state.observed[at], object, value]);
        }
        Ok(())
    }

    /// The present term of an observed slot, if the plan has it.
    pub(super) fn store(&self, slot: &Slot) -> Option<Term> {
        self.plan.slots.iter().position(|known| known == slot).map(|at| self.state.observed[at])
    }
}

/// One of several objects was changed, and the others stay as they were.
fn absorb(inner: &mut Inner, changed: &Shape) {
    for shape in inner.shapes_mut().filter(|shape| shape.fresh_kinds().meets(changed.fresh_kinds())) {
        *shape = std::mem::take(shape).join(changed);
    }
}

/// Forgets what an edit is sure to overwrite, so that it is not taken for a second copy of what comes in.
fn vacate(shape: &mut Shape, path: &[(Kind, Key)], kind: Kind, edit: &Edit<'_>) {
    let Some(fresh) = shape.fresh.get_mut(&path.first().map_or(kind, |(kind, _)| *kind)) else { return };
    let inner = &mut Rc::make_mut(fresh).inner;
    match (path.split_first(), edit) {
        (Some(((_, key), deeper)), _) => {
            if let Some(member) = key.name().and_then(|name| inner.members.get_mut(name)) {
                vacate(&mut member.shape, deeper, kind, edit);
            }
        }
        (None, Edit::Set(key, _)) if kind != Kind::Map => {
            if let Some(member) = key.name().and_then(|name| inner.members.get_mut(name)) {
                member.shape = Shape::default();
            }
        }
        (None, Edit::Replace(..)) => *inner = Inner::default(),
        _ => {}
    }
}
