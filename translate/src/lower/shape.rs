//! Static types: which values an expression can have, and who may write the new objects among them.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use faithful_ir::{Kind, Str};

use super::{declared::DeclaredId, kinds::Kinds};

/// Past this many strings, a shape stops listing them.
const MOST_TEXTS: usize = 64;

/// A place in the inlined code that allocates.
pub type Site = usize;

/// A known, finite set of strings, or `None` for any.
pub type Texts = Option<Rc<BTreeSet<Str>>>;

/// The default has no values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// Primitives, and objects that existed before the call.
    pub kinds: Kinds,
    /// Which strings, if `kinds` has any.
    pub texts: Texts,
    /// The declared types of the objects in `kinds`.
    pub declared: BTreeSet<DeclaredId>,
    /// Objects that the call made.
    pub fresh: BTreeMap<Kind, Rc<Fresh>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fresh {
    pub sites: BTreeSet<Site>,
    pub hold: Hold,
    pub inner: Inner,
}

/// The model copies an object where JavaScript shares it. This says what a copy is still good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    /// No other `Owned` copy, anywhere, is of the same object.
    Owned,
    /// No other copy under the same root is of the same object. A write makes all other copies stale.
    Borrowed,
    /// It may occur twice under its root, so it can only be read.
    Shared,
    /// It has an identity or properties that the model lacks, so it can only be read.
    Pinned,
    /// It may have been written through another copy.
    Stale,
}

/// What an object holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inner {
    /// Properties, or positions of a tuple, that have a type of their own.
    pub members: BTreeMap<Str, Member>,
    /// The values at all other keys.
    pub rest: Shape,
    /// Replaces `rest` for keys that are numbers.
    pub numbered: Option<Shape>,
    /// The keys of a `Map`.
    pub keys: Shape,
    pub length: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub shape: Shape,
    pub always: bool,
}

pub fn position(index: usize) -> Str {
    index.to_string().as_str().into()
}

impl Shape {
    pub fn of(kinds: Kinds) -> Self {
        Self { kinds, ..Self::default() }
    }

    pub fn text(text: Str) -> Self {
        Self { texts: Some(Rc::new([text].into())), ..Self::of(Kinds::STR) }
    }

    pub fn owned(kind: Kind, site: Site, inner: Inner) -> Self {
        let fresh = Fresh { sites: [site].into(), hold: Hold::Owned, inner };
        Self { fresh: [(kind, Rc::new(fresh))].into(), ..Self::default() }
    }

    pub fn fresh_kinds(&self) -> Kinds {
        self.fresh.keys().fold(Kinds::NONE, |all, &kind| all | kind.into())
    }

    pub fn all_kinds(&self) -> Kinds {
        self.kinds | self.fresh_kinds()
    }

    pub fn only(mut self, kinds: Kinds) -> Self {
        self.kinds = self.kinds & kinds;
        self.fresh.retain(|&kind, _| kinds.meets(kind));
        if !self.kinds.meets(Kinds::STR) {
            self.texts = None;
        }
        if self.kinds.within(Kinds::PRIMITIVE | Kinds::HOLE | Kinds::INHERITED) {
            self.declared.clear();
        }
        self
    }

    pub fn join(mut self, other: &Self) -> Self {
        if other.kinds.meets(Kinds::STR) {
            self.texts = match (self.texts, &other.texts) {
                _ if !self.kinds.meets(Kinds::STR) => other.texts.clone(),
                (Some(a), Some(b)) => Some(Rc::new(&*a | b)).filter(|all| all.len() <= MOST_TEXTS),
                _ => None,
            };
        }
        self.kinds = self.kinds | other.kinds;
        self.declared.extend(&other.declared);
        for (&kind, theirs) in &other.fresh {
            let ours = self.fresh.entry(kind).or_insert_with(|| theirs.clone());
            if !Rc::ptr_eq(ours, theirs) {
                let (sites, hold) = (&ours.sites | &theirs.sites, ours.hold.max(theirs.hold));
                *ours = Rc::new(Fresh { sites, hold, inner: ours.inner.join(&theirs.inner) });
            }
        }
        self
    }

    /// Calls `visit` on each new object, at any depth.
    pub fn walk<'s>(&'s self, visit: &mut impl FnMut(&'s Fresh)) {
        for fresh in self.fresh.values() {
            visit(fresh);
            fresh.inner.shapes().for_each(|shape| shape.walk(visit));
        }
    }

    pub fn weakest_hold(&self) -> Hold {
        let mut weakest = Hold::Owned;
        self.walk(&mut |fresh| weakest = weakest.max(fresh.hold));
        weakest
    }

    /// Weakens the hold on each new object, at any depth, to at least what `hold` says.
    pub fn weaken(&mut self, hold: &impl Fn(&Fresh) -> Hold) {
        let mut changes = false;
        self.walk(&mut |fresh| changes |= hold(fresh) > fresh.hold);
        for fresh in self.fresh.values_mut().filter(|_| changes) {
            let fresh = Rc::make_mut(fresh);
            fresh.hold = fresh.hold.max(hold(fresh));
            fresh.inner.shapes_mut().for_each(|shape| shape.weaken(hold));
        }
    }

    pub fn weakened(mut self, hold: Hold) -> Self {
        self.weaken(&|_| hold);
        self
    }

    /// The shape of one value taken out of its root. Alone, it no longer occurs twice.
    pub fn alone(mut self) -> Self {
        let mut below = BTreeSet::<Site>::new();
        let children = self.fresh.values().flat_map(|fresh| fresh.inner.shapes());
        children.for_each(|child| child.walk(&mut |fresh| below.extend(&fresh.sites)));
        for fresh in self.fresh.values_mut() {
            if fresh.hold == Hold::Shared && fresh.sites.is_disjoint(&below) {
                Rc::make_mut(fresh).hold = Hold::Borrowed;
            }
        }
        self
    }

    /// Before two values come under one root: marks the objects that both may contain.
    pub fn meet(&mut self, other: &mut Self) {
        let (ours, theirs) = (self.claims(), other.claims());
        for (shape, (all, unowned)) in [(self, theirs), (other, ours)] {
            shape.weaken(&|fresh| {
                let rivals = if fresh.hold == Hold::Owned { &unowned } else { &all };
                if fresh.sites.is_disjoint(rivals) { Hold::Owned } else { Hold::Shared }
            });
        }
    }

    /// The sites of all new objects, and of those that are not owned.
    pub fn claims(&self) -> (BTreeSet<Site>, BTreeSet<Site>) {
        let (mut all, mut unowned) = (BTreeSet::new(), BTreeSet::new());
        self.walk(&mut |fresh| {
            all.extend(&fresh.sites);
            unowned.extend(fresh.sites.iter().filter(|_| fresh.hold != Hold::Owned));
        });
        (all, unowned)
    }
}

impl Inner {
    pub fn of(rest: Shape) -> Self {
        Self { rest, ..Self::default() }
    }

    pub fn tuple(items: impl IntoIterator<Item = Shape>) -> Self {
        let members: BTreeMap<_, _> =
            items.into_iter().enumerate().map(|(at, shape)| (position(at), Member { shape, always: true })).collect();
        Self { length: Some(members.len()), members, ..Self::default() }
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.members.values().map(|member| &member.shape).chain([&self.rest])
    }

    pub fn shapes_mut(&mut self) -> impl Iterator<Item = &mut Shape> {
        self.members.values_mut().map(|member| &mut member.shape).chain([&mut self.rest])
    }

    /// The value at any key.
    pub fn any(&self) -> Shape {
        self.shapes().fold(Shape::default(), Shape::join)
    }

    pub fn member(&self, name: &Str) -> Member {
        self.members.get(name).cloned().unwrap_or_else(|| Member { shape: self.rest.clone(), always: false })
    }

    /// Forgets which value is where, and how many there are.
    pub fn blurred(&self) -> Self {
        Self { keys: self.keys.clone(), ..Self::of(self.any()) }
    }

    pub fn join(&self, other: &Self) -> Self {
        let member = |name: &Str| {
            let (ours, theirs) = (self.member(name), other.member(name));
            (name.clone(), Member { shape: ours.shape.join(&theirs.shape), always: ours.always && theirs.always })
        };
        Self {
            members: self.members.keys().chain(other.members.keys()).map(member).collect(),
            rest: self.rest.clone().join(&other.rest),
            numbered: self.numbered.clone().zip(other.numbered.as_ref()).map(|(ours, theirs)| ours.join(theirs)),
            keys: self.keys.clone().join(&other.keys),
            length: self.length.filter(|_| self.length == other.length),
        }
    }

    /// After `{...self, ...other}`.
    pub fn overlaid(&self, other: &Self) -> Self {
        let mut joined = self.join(other);
        for (name, member) in &mut joined.members {
            match other.member(name) {
                theirs if theirs.always => *member = theirs,
                _ => member.always = self.member(name).always,
            }
        }
        Self { numbered: None, ..joined }
    }
}
