//! Symbolic values of declared types, within sizes.
//!
//! They are well formed by construction, so an input that nothing reads adds nothing to a query.

mod containers;
mod scalars;

use std::{collections::BTreeSet, rc::Rc};

use faithful_ir::{Element, Kind, Model, Named, Type};
use itertools::Itertools;

use self::containers::{distinct, map, set};
use crate::{
    Undecided,
    symbolic::{Case, Contents, Depth, Field, Merge, Sequence, Text, Val, Words, tagged_origin},
    term::{FALSE, Range, TRUE, Term, Terms},
};

/// Input objects have numbers in this range, so there may be no more of them.
pub(crate) const OBJECT_NUMBERS: Range = Range::unsigned(12);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sizes {
    /// Of an array, a `Set`, a `Map` or a dictionary; also how often a recursive type may recur.
    pub items: usize,
    pub units: usize,
    /// Of a string that shared code returns.
    pub shared_units: usize,
}

/// One occurrence of `number` in the signature.
pub(crate) type Place = *const Type;

/// How the numbers among the arguments are represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numbers<'a> {
    Doubles,
    /// All doubles still, but integers up to 2^32 as integers. At these places there are known to be no others.
    Split(&'a [Place]),
    /// 32-bit integers and -0. This covers too little for a claim, and serves to find differences.
    Integers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Argument,
    Callback,
    SharedCode,
}

/// A size that some value was in fact held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Limit {
    Items,
    Units,
    SharedItems,
    SharedUnits,
    Recursion,
    Undeclared,
    Any,
}

/// What makes a counterexample ordinary, the most wanted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wish {
    Unshared,
    Plain,
    Moderate,
    Letters,
    SmallIntegers,
}

pub(crate) struct Inputs<'a> {
    t: &'a Terms,
    model: &'a Model,
    sizes: Sizes,
    numbers: Numbers<'a>,
    words: &'a Words,
    /// The typed arrays that `any` may be: those that a program tests for, and one to stand for the rest.
    typed: BTreeSet<Element>,
    source: Source,
    recursion: usize,
    objects: Vec<(Kind, Term, Contents)>,
    /// The variable that numbers each object.
    pub numbers_of_objects: Vec<Term>,
    /// For each split number, where it is and the variable that says whether it is a small integer.
    pub splits: Vec<(Place, Term)>,
    pub wishes: Vec<(Wish, Term)>,
    pub limits: BTreeSet<Limit>,
}

/// `None` where the type has no value within the sizes.
type Made<T> = Result<Option<T>, Undecided>;

impl<'a> Inputs<'a> {
    pub fn new(
        t: &'a Terms,
        model: &'a Model,
        sizes: Sizes,
        numbers: Numbers<'a>,
        words: &'a Words,
        typed: BTreeSet<Element>,
    ) -> Self {
        let (objects, numbers_of_objects, splits, wishes, limits) = Default::default();
        let source = Source::Argument;
        Self {
            t,
            model,
            sizes,
            numbers,
            words,
            typed,
            source,
            recursion: 0,
            objects,
            splits,
            numbers_of_objects,
            wishes,
            limits,
        }
    }

    pub fn arguments(&mut self) -> Result<Vec<Val>, Undecided> {
        let [overload] = &self.model.signature.overloads[..] else {
            return Err(Undecided::Unsupported("overloads".into()));
        };
        let argument = |parameter: &faithful_ir::Parameter| {
            let value = self.make(Source::Argument, &parameter.ty)?;
            Ok(if parameter.rest {
                Val::fresh(self.t, Kind::Array, Contents::Items(value.items(self.t)))
            } else {
                value
            })
        };
        overload.parameters.iter().map(argument).collect()
    }

    pub fn make(&mut self, source: Source, ty: &Type) -> Result<Val, Undecided> {
        self.source = source;
        self.value(ty)?.ok_or(Undecided::Vacuous)
    }

    /// What shared code or a callback throws.
    pub fn thrown(&mut self, source: Source) -> Val {
        self.source = source;
        self.any(false)
    }

    /// That an origin determines the contents. Without it a query covers more than the real inputs, and is smaller.
    pub fn coherence(&self) -> Term {
        let t = self.t;
        let pairs = self.objects.iter().tuple_combinations().filter(|(a, b)| a.0 == b.0).take_while(|_| !t.exhausted());
        t.all(pairs.map(|((_, a, mine), (_, b, theirs))| match mine.equal(t, theirs, Depth::Origins) {
            TRUE => TRUE,
            equal => t.implies(t.and(t.eq(*a, *b), !t.below(*a, 0)), equal),
        }))
    }

    fn limit_items(&mut self) {
        self.limits.insert(if self.source == Source::SharedCode { Limit::SharedItems } else { Limit::Items });
    }

    fn assumes(&self, named: Named) -> bool {
        self.source == Source::Argument && self.model.named.contains(&named)
    }

    fn value(&mut self, ty: &Type) -> Made<Val> {
        let t = self.t;
        if t.exhausted() {
            return Err(Undecided::TooLarge);
        }
        let (kind, contents) = match ty {
            Type::Any => return Ok(Some(self.any(true))),
            Type::Never => return Ok(None),
            Type::Undefined => return Ok(Some(Val::undefined())),
            Type::Null => return Ok(Some(Case::Only(Kind::Null).into())),
            Type::Boolean => return Ok(Some(Case::Bool(t.flag()).into())),
            Type::Number => return Ok(Some(Case::Num(self.number(Some(ty))).into())),
            Type::BigInt => return Ok(Some(self.big_int().into())),
            Type::String => return Ok(Some(Case::Str(self.string()).into())),
            Type::Literal { value } => {
                return Val::constant(t, value).map(Some).ok_or_else(|| unsupported("a huge bigint"));
            }
            Type::Template { texts, holes } => return self.template(texts, holes),
            Type::Generic { constraint, .. } => return self.value(constraint),
            Type::Named { definition } => return self.recursive(*definition),
            Type::Union { members } => {
                let members =
                    members.iter().map(|member| self.value(member)).flatten_ok().collect::<Result<Vec<_>, _>>()?;
                return Ok(choose(t, &members));
            }
            Type::Unsupported { .. } if self.source == Source::SharedCode => return Ok(Some(self.any(true))),
            Type::Unsupported { text, .. } => return Err(unsupported(text)),
            Type::Symbol => (Kind::Symbol, Contents::Hidden),
            Type::Function { .. } => (Kind::Function, Contents::Hidden),
            Type::Date | Type::RegExp => (Kind::Exotic, Contents::Hidden),
            Type::Array { element } => (Kind::Array, Contents::Items(self.several(|this| this.value(element))?)),
            Type::Tuple { elements, required, rest } => match self.tuple(elements, *required, rest.as_deref())? {
                Some(items) => (Kind::Array, Contents::Items(items)),
                None => return Ok(None),
            },
            Type::TypedArray { element } => (Kind::Typed(*element), self.typed_items(*element)),
            Type::Set { element } => (Kind::Set, set(t, &self.several(|this| this.value(element))?)),
            Type::Map { key, value } => {
                (Kind::Map, map(t, &self.several(|this| Ok(this.value(key)?.zip(this.value(value)?)))?))
            }
            Type::Object { properties, index } => match self.fields(properties, index.as_ref())? {
                Some(fields) => (Kind::Object, Contents::Fields(fields)),
                None => return Ok(None),
            },
        };
        Ok(self.objects(vec![(kind, contents)]).pop().map(Val::from))
    }

    fn recursive(&mut self, definition: usize) -> Made<Val> {
        let ty =
            self.model.signature.definitions.get(definition).ok_or_else(|| unsupported("a type with no definition"))?;
        if self.recursion > self.sizes.items {
            self.limits.insert(Limit::Recursion);
            return Ok(None);
        }
        self.recursion += 1;
        let value = self.value(ty);
        self.recursion -= 1;
        value
    }

    /// Objects of which only one is there at a time, so that they can share a number.
    fn objects(&mut self, shapes: Vec<(Kind, Contents)>) -> Vec<Case> {
        let t = self.t;
        let number = t.variable(OBJECT_NUMBERS);
        let is_fresh = if self.source == Source::SharedCode { t.flag() } else { FALSE };
        self.wishes.push((Wish::Unshared, t.or(is_fresh, t.is(number, self.numbers_of_objects.len() as i128))));
        self.numbers_of_objects.push(number);
        if self.numbers_of_objects.len() as i128 > OBJECT_NUMBERS.high {
            t.exhaust();
        }
        let object = |(kind, contents): (Kind, Contents)| {
            let origin = t.ite(is_fresh, t.int(-1), tagged_origin(t, number, kind));
            self.objects.push((kind, origin, contents.clone()));
            Case::Object { kind, origin, contents }
        };
        shapes.into_iter().map(object).collect()
    }

    /// A value of any kind. The containers inside it are empty, and so is the value itself unless it is `filled`.
    fn any(&mut self, filled: bool) -> Val {
        let t = self.t;
        let limits = self.limits.clone();
        let inner = self.slots(if filled { self.sizes.items } else { 0 }, |this| (this.any(false), this.any(false)));
        let values = inner.map(|entry| entry.1.clone());
        let keyed = values.map(|value| Field { key: self.key(Rc::new([])), value: value.clone(), stamp: t.int(0) });
        let error = ["name", "message"].map(|key| Field {
            key: Text::constant(t, &key.into()),
            value: Case::Str(self.string()).into(),
            stamp: t.int(0),
        });
        let mut shapes = vec![
            (Kind::Array, Contents::Items(values.clone())),
            (Kind::Set, set(t, &values)),
            (Kind::Map, map(t, &inner)),
            (Kind::Object, Contents::Fields(distinct(t, &keyed, |a, b| a.key.equal(t, &b.key)))),
            (Kind::Error, Contents::Fields(Sequence::of(error))),
        ];
        shapes.extend([Kind::Symbol, Kind::Function, Kind::Exotic].map(|kind| (kind, Contents::Hidden)));
        for element in self.typed.clone() {
            let items = if filled { self.typed_items(element) } else { Contents::Items(Sequence::default()) };
            shapes.push((Kind::Typed(element), items));
        }
        let mut cases = self.objects(shapes);
        cases.extend([Case::Only(Kind::Undefined), Case::Only(Kind::Null), Case::Bool(t.flag())]);
        cases.extend([Case::Num(self.number(None)), self.big_int(), Case::Str(self.string())]);
        let value = Val::any_of(t, cases);
        self.wishes.push((Wish::Moderate, t.any([Kind::Num, Kind::Str].map(|kind| value.is(kind)))));
        if filled {
            self.limits.insert(Limit::Any);
            self.limit_items();
        } else {
            // An undeclared value is described with its key, and must not make every object seem to grow with k.
            self.limits = limits;
        }
        value
    }
}

fn unsupported(what: &str) -> Undecided {
    Undecided::Unsupported(what.into())
}

/// Any one of these.
fn choose<T: Merge>(t: &Terms, options: &[T]) -> Option<T> {
    T::one_of(t, options.iter().map(|option| (t.flag(), option)).collect())
}
