//! Any JavaScript value, as one guarded case for each kind that it may have.

use std::rc::Rc;

use faithful_ir::{self as ir, Kind, Origin, Value};
use itertools::{EitherOrBoth, Itertools};

use super::{Field, Fields, Merge, Number, Sequence, Text};
use crate::term::{FALSE, Op, TRUE, Term, Terms, Valuation};

const FRESH: i128 = -1;

/// The origin of input object number `number`. It holds the kind, so objects of two kinds are never one object.
pub(crate) fn tagged_origin(t: &Terms, number: Term, kind: Kind) -> Term {
    let tag = match kind {
        Kind::Typed(element) => 16 + element as i128,
        Kind::Symbol => 1,
        Kind::Function => 2,
        Kind::Array => 3,
        Kind::Set => 4,
        Kind::Map => 5,
        Kind::Object => 6,
        Kind::BareObject => 7,
        Kind::Error => 8,
        _ => 0,
    };
    t.by(Op::Add, t.by(Op::Shl, number, 5), tag)
}

/// Sorted by kind. Exactly one guard holds.
#[derive(Clone, Debug)]
pub(crate) struct Val(Rc<[(Term, Case)]>);

#[derive(Clone, Debug)]
pub(crate) enum Case {
    /// `undefined`, `null` or a hole.
    Only(Kind),
    Bool(Term),
    Num(Number),
    /// No primitive looks inside a bigint, so a few bits are enough to tell them apart.
    BigInt(Term),
    Str(Text),
    Inherited(Text),
    Object {
        kind: Kind,
        origin: Term,
        contents: Contents,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Contents {
    Items(Sequence<Val>),
    Fields(Fields),
    Entries(Sequence<(Val, Val)>),
    Hidden,
}

/// How far equality looks into input objects. On real inputs both agree, since an origin determines the contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    Origins,
    Contents,
}

impl Case {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Only(kind) | Self::Object { kind, .. } => *kind,
            Self::Bool(_) => Kind::Bool,
            Self::Num(_) => Kind::Num,
            Self::BigInt(_) => Kind::BigInt,
            Self::Str(_) => Kind::Str,
            Self::Inherited(_) => Kind::Inherited,
        }
    }

    /// Of two cases of one kind.
    fn equal(&self, t: &Terms, other: &Self, depth: Depth) -> Term {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => t.iff(*a, *b),
            (Self::Num(a), Self::Num(b)) => a.identical(t, *b),
            (Self::BigInt(a), Self::BigInt(b)) => t.eq(*a, *b),
            (Self::Str(a), Self::Str(b)) | (Self::Inherited(a), Self::Inherited(b)) => a.equal(t, b),
            (Self::Object { origin, contents, .. }, Self::Object { origin: theirs, contents: other, .. }) => {
                let matters = if depth == Depth::Origins { t.below(*origin, 0) } else { TRUE };
                match t.eq(*origin, *theirs) {
                    same if same == FALSE || matters == FALSE => same,
                    same => t.and(same, t.implies(matters, contents.equal(t, other, depth))),
                }
            }
            _ => TRUE,
        }
    }
}

/// Of two cases of one kind.
impl Merge for Case {
    fn choose(t: &Terms, c: Term, yes: &Self, no: &Self) -> Self {
        match (yes, no) {
            (Self::Bool(a), Self::Bool(b)) => Self::Bool(t.ite(c, *a, *b)),
            (Self::Num(a), Self::Num(b)) => Self::Num(Merge::merge(t, c, a, b)),
            (Self::BigInt(a), Self::BigInt(b)) => Self::BigInt(t.ite(c, *a, *b)),
            (Self::Str(a), Self::Str(b)) => Self::Str(Merge::merge(t, c, a, b)),
            (Self::Inherited(a), Self::Inherited(b)) => Self::Inherited(Merge::merge(t, c, a, b)),
            (Self::Object { kind, origin, contents }, Self::Object { origin: theirs, contents: other, .. }) => {
                let contents = match (contents, other) {
                    (Contents::Items(a), Contents::Items(b)) => Contents::Items(Merge::merge(t, c, a, b)),
                    (Contents::Fields(a), Contents::Fields(b)) => Contents::Fields(Merge::merge(t, c, a, b)),
                    (Contents::Entries(a), Contents::Entries(b)) => Contents::Entries(Merge::merge(t, c, a, b)),
                    _ => Contents::Hidden,
                };
                Self::Object { kind: *kind, origin: t.ite(c, *origin, *theirs), contents }
            }
            _ => yes.clone(),
        }
    }
}

impl Contents {
    pub fn equal(&self, t: &Terms, other: &Self, depth: Depth) -> Term {
        let equal = |a: &Val, b: &Val| a.equal(t, b, depth);
        match (self, other) {
            (Self::Items(a), Self::Items(b)) => a.equal(t, b, equal),
            (Self::Fields(a), Self::Fields(b)) => a.equal_fields(t, b, depth),
            (Self::Entries(a), Self::Entries(b)) => a.equal(t, b, |a, b| t.and(equal(&a.0, &b.0), equal(&a.1, &b.1))),
            (Self::Hidden, Self::Hidden) => TRUE,
            _ => FALSE,
        }
    }

    pub fn constant(t: &Terms, contents: &ir::Contents) -> Option<Self> {
        let val = |value| Val::constant(t, value);
        let field = |key, value| Some(Field { key: Text::constant(t, key), value: val(value)?, stamp: t.int(0) });
        Some(match contents {
            ir::Contents::Items(items) => {
                Self::Items(items.iter().map(|item| Some((TRUE, val(item)?))).collect::<Option<_>>()?)
            }
            ir::Contents::Fields(fields) => {
                Self::Fields(fields.iter().map(|(key, value)| Some((TRUE, field(key, value)?))).collect::<Option<_>>()?)
            }
            ir::Contents::Entries(entries) => Self::Entries(
                entries.iter().map(|(key, value)| Some((TRUE, (val(key)?, val(value)?)))).collect::<Option<_>>()?,
            ),
            ir::Contents::Hidden => Self::Hidden,
        })
    }

    fn terms(&self, t: &Terms) -> Vec<Term> {
        let slots = match self {
            Self::Items(items) => items.map(|item| item.terms(t)),
            Self::Fields(all) => all.map(|field| [field.key.terms(), vec![field.stamp], field.value.terms(t)].concat()),
            Self::Entries(entries) => entries.map(|(key, value)| [key.terms(t), value.terms(t)].concat()),
            Self::Hidden => Sequence::default(),
        };
        slots.slots().iter().flat_map(|(present, terms)| [present].into_iter().chain(terms)).copied().collect()
    }

    fn read(&self, values: &Valuation) -> ir::Contents {
        match self {
            Self::Items(items) => ir::Contents::Items(items.read(values).map(|item| item.read(values)).collect()),
            Self::Fields(fields) => ir::Contents::Fields(fields.read_fields(values)),
            Self::Entries(entries) => ir::Contents::Entries(
                entries.read(values).map(|(key, value)| (key.read(values), value.read(values))).collect(),
            ),
            Self::Hidden => ir::Contents::Hidden,
        }
    }
}

impl From<Case> for Val {
    fn from(case: Case) -> Self {
        Self(Rc::new([(TRUE, case)]))
    }
}

impl Val {
    pub fn undefined() -> Self {
        Case::Only(Kind::Undefined).into()
    }

    pub fn fresh(t: &Terms, kind: Kind, contents: Contents) -> Self {
        Case::Object { kind, origin: t.int(FRESH), contents }.into()
    }

    /// Any one of these, each of another kind.
    pub fn any_of(t: &Terms, mut cases: Vec<Case>) -> Self {
        cases.sort_by_key(Case::kind);
        let selector = t.variable(crate::term::Range::new(0, cases.len() as i128 - 1));
        Self((0..).zip(cases).map(|(index, case)| (t.is(selector, index), case)).collect())
    }

    /// `None` if it holds a bigint beyond 64 bits.
    pub fn constant(t: &Terms, value: &Value) -> Option<Self> {
        Some(Self::from(match value {
            Value::Undefined | Value::Null | Value::Hole => Case::Only(value.kind()),
            Value::Bool(value) => Case::Bool((*value).into()),
            Value::Num(number) => Case::Num(Number::constant(t, number.0)),
            Value::BigInt(digits) => Case::BigInt(t.int(digits.parse::<i64>().ok()?.into())),
            Value::Str(text) => Case::Str(Text::constant(t, text)),
            Value::Inherited(name) => Case::Inherited(Text::constant(t, name)),
            Value::Object(object) => Case::Object {
                kind: object.kind,
                origin: origin_constant(t, object.origin),
                contents: Contents::constant(t, &object.contents)?,
            },
        }))
    }

    pub fn read(&self, values: &Valuation) -> Value {
        match self.0.iter().find(|(guard, _)| values.holds(*guard)).map(|(_, case)| case) {
            Some(Case::Only(Kind::Null)) => Value::Null,
            Some(Case::Only(Kind::Hole)) => Value::Hole,
            Some(Case::Only(_)) | None => Value::Undefined,
            Some(Case::Bool(value)) => Value::Bool(values.holds(*value)),
            Some(Case::Num(number)) => Value::num(number.read(values)),
            Some(Case::BigInt(value)) => Value::BigInt(values.of(*value).to_string()),
            Some(Case::Str(text)) => Value::Str(text.read(values)),
            Some(Case::Inherited(name)) => Value::Inherited(name.read(values)),
            Some(Case::Object { kind, origin, contents }) => {
                let origin = u32::try_from(values.of(*origin)).map_or(Origin::Fresh, Origin::Input);
                Value::object(*kind, origin, contents.read(values))
            }
        }
    }

    /// The terms that make it up, without the contents of input objects.
    pub fn terms(&self, t: &Terms) -> Vec<Term> {
        let case = |case: &Case| match case {
            Case::Only(_) => vec![],
            Case::Bool(term) | Case::BigInt(term) => vec![*term],
            Case::Num(number) => vec![number.to_double(t)],
            Case::Str(text) | Case::Inherited(text) => text.terms(),
            Case::Object { origin, .. } if t.range(*origin).low >= 0 => vec![*origin],
            Case::Object { origin, contents, .. } => [vec![*origin], contents.terms(t)].concat(),
        };
        t.spend(1);
        let cases = self.0.iter().take_while(|_| !t.exhausted());
        cases.flat_map(|(guard, own)| [vec![*guard], case(own)].concat()).collect()
    }

    /// Calls `visit` on each number inside, with the condition under which it is there.
    pub fn each_number(&self, t: &Terms, present: Term, visit: &mut impl FnMut(Term, Number)) {
        for (guard, case) in self.0.iter() {
            let present = t.and(present, *guard);
            let inside = match case {
                Case::Num(number) => {
                    visit(present, *number);
                    continue;
                }
                Case::Object { contents: Contents::Items(items), .. } => items.clone(),
                Case::Object { contents: Contents::Fields(all), .. } => all.map(|field| field.value.clone()),
                Case::Object { contents: Contents::Entries(all), .. } => {
                    all.map(|entry| entry.0.clone()).append(t, &all.map(|entry| entry.1.clone()))
                }
                _ => continue,
            };
            inside.slots().iter().for_each(|(here, value)| value.each_number(t, t.and(present, *here), visit));
        }
    }

    pub fn is(&self, kind: Kind) -> Term {
        self.0.iter().find(|(_, case)| case.kind() == kind).map_or(FALSE, |(guard, _)| *guard)
    }

    /// What `part` finds in the case that holds.
    pub fn part<T: Merge>(&self, t: &Terms, part: impl Fn(&Case) -> Option<&T>, otherwise: T) -> T {
        T::first(t, self.0.iter().filter_map(|(guard, case)| Some((*guard, part(case)?))), otherwise)
    }

    /// What `part` finds in the contents of an object, and otherwise nothing.
    pub fn contents<T: Merge>(&self, t: &Terms, part: impl Fn(&Contents) -> Option<&Sequence<T>>) -> Sequence<T> {
        self.part(
            t,
            |case| if let Case::Object { contents, .. } = case { part(contents) } else { None },
            Sequence::default(),
        )
    }

    pub fn items(&self, t: &Terms) -> Sequence<Self> {
        self.contents(t, |contents| if let Contents::Items(items) = contents { Some(items) } else { None })
    }

    /// NaN where it is no number.
    pub fn number(&self, t: &Terms) -> Number {
        self.part(
            t,
            |case| if let Case::Num(number) = case { Some(number) } else { None },
            Number::constant(t, f64::NAN),
        )
    }

    pub fn origin(&self, t: &Terms) -> Term {
        self.part(t, |case| if let Case::Object { origin, .. } = case { Some(origin) } else { None }, t.int(FRESH))
    }

    /// The same value wherever `path` holds, without the cases that it rules out.
    pub fn given(&self, t: &Terms, path: Term) -> Self {
        if self.0.len() == 1 {
            return self.clone();
        }
        let guards: Vec<Term> = self.0.iter().map(|(guard, _)| t.given(path, *guard)).collect();
        let possible = || self.0.iter().zip(&guards).filter(|(_, guard)| **guard != FALSE).map(|(case, _)| case);
        match (guards.iter().position(|&guard| guard == TRUE), possible().exactly_one()) {
            (Some(sure), _) => self.0[sure].1.clone().into(),
            (_, Ok((_, only))) => only.clone().into(),
            _ if (1..self.0.len()).contains(&possible().count()) => Self(possible().cloned().collect()),
            _ => self.clone(),
        }
    }

    pub fn equal(&self, t: &Terms, other: &Self, depth: Depth) -> Term {
        self.alike(t, other, |a, b| a.equal(t, b, depth))
    }

    /// SameValueZero
    pub fn same(&self, t: &Terms, other: &Self) -> Term {
        self.alike(t, other, |a, b| match (a, b) {
            (Case::Num(a), Case::Num(b)) => a.same(t, *b),
            (Case::Object { origin: a, .. }, Case::Object { origin: b, .. }) => t.eq(*a, *b),
            _ => a.equal(t, b, Depth::Origins),
        })
    }

    /// As a `Set` or the keys of a `Map` hold it.
    pub fn without_negative_zero(&self, t: &Terms) -> Self {
        let cases = self.0.iter().map(|(guard, case)| match case {
            Case::Num(number) => (*guard, Case::Num(number.without_negative_zero(t))),
            _ => (*guard, case.clone()),
        });
        Self(cases.collect())
    }

    pub fn text(&self) -> Option<&Text> {
        self.0.iter().find_map(|(_, case)| if let Case::Str(text) = case { Some(text) } else { None })
    }

    /// Whether both have one kind, and `alike` holds of their cases.
    fn alike(&self, t: &Terms, other: &Self, alike: impl Fn(&Case, &Case) -> Term) -> Term {
        if Rc::ptr_eq(&self.0, &other.0) || t.exhausted() {
            return TRUE;
        }
        t.spend(1);
        t.all(self.by_kind(other).filter_map(|pair| match pair {
            EitherOrBoth::Both((here, a), (there, b)) => Some(t.implies(*here, t.and(*there, alike(a, b)))),
            EitherOrBoth::Left((here, _)) => Some(!*here),
            EitherOrBoth::Right(_) => None,
        }))
    }

    fn by_kind<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = EitherOrBoth<&'a (Term, Case)>> {
        self.0.iter().merge_join_by(other.0.iter(), |a, b| a.1.kind().cmp(&b.1.kind()))
    }
}

pub(super) fn origin_constant(t: &Terms, origin: Origin) -> Term {
    t.int(match origin {
        Origin::Input(number) => number.into(),
        Origin::Fresh => FRESH,
    })
}

impl Merge for Val {
    fn choose(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self {
        if Rc::ptr_eq(&yes.0, &no.0) {
            return yes.clone();
        }
        t.spend(1);
        let cases = yes.by_kind(no).map(|pair| match pair {
            EitherOrBoth::Both(a, b) => Merge::choose(t, condition, a, b),
            EitherOrBoth::Left((guard, case)) => (t.and(condition, *guard), case.clone()),
            EitherOrBoth::Right((guard, case)) => (t.and(!condition, *guard), case.clone()),
        });
        Self(cases.filter(|(guard, _)| *guard != FALSE).collect())
    }
}
