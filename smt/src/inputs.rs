//! Symbolic values of declared types, within sizes.
//!
//! They are well formed by construction, so an input that nothing reads adds nothing to a query.

use std::{collections::BTreeSet, rc::Rc};

use faithful_ir::{Element, Index, Kind, Model, Named, Property, Str, Type};
use itertools::Itertools;

use crate::{
    Undecided,
    symbolic::{Case, Contents, Depth, Field, Fields, Merge, Number, Sequence, Text, Val, Words, tagged_origin},
    term::{
        FALSE, Range, TRUE, Term, Terms,
        double::{self, Doubles, Toward},
    },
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

/// How the numbers among the arguments are represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numbers {
    Doubles,
    /// All doubles still, but integers up to 2^32 as integers.
    Split,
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
    numbers: Numbers,
    words: &'a Words,
    /// The typed arrays that `any` may be: those that a program tests for, and one to stand for the rest.
    typed: BTreeSet<Element>,
    source: Source,
    recursion: usize,
    objects: Vec<(Kind, Term, Contents)>,
    /// The variable that numbers each object.
    pub numbers_of_objects: Vec<Term>,
    /// True of the representation of every real input.
    pub facts: Vec<Term>,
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
        numbers: Numbers,
        words: &'a Words,
        typed: BTreeSet<Element>,
    ) -> Self {
        let (objects, numbers_of_objects, facts, wishes, limits) = Default::default();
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
            numbers_of_objects,
            facts,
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
            let items =
                || value.contents(self.t, |all| if let Contents::Items(items) = all { Some(items) } else { None });
            Ok(if parameter.rest { Val::fresh(self.t, Kind::Array, Contents::Items(items())) } else { value })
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
            Type::Number => return Ok(Some(Case::Num(self.number()).into())),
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
            Type::Unsupported { text } => return Err(unsupported(text)),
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
        cases.extend([Case::Num(self.number()), self.big_int(), Case::Str(self.string())]);
        let value = Val::any_of(t, cases);
        self.wishes.push((Wish::Moderate, t.any([Kind::Num, Kind::Str].map(|kind| value.is(kind)))));
        if filled {
            self.limits.extend([Limit::Any, Limit::Items]);
        } else {
            // An undeclared value is described with its key, and must not make every object seem to grow with k.
            self.limits = limits;
        }
        value
    }

    fn big_int(&self) -> Case {
        Case::BigInt(self.t.variable(Range::signed(64)))
    }

    fn number(&mut self) -> Number {
        let t = self.t;
        let negative = if self.assumes(Named::NoNegativeZero) { FALSE } else { t.flag() };
        let number = match (self.numbers, self.source) {
            (Numbers::Integers, _) => Number::whole(t, t.variable(Range::INT32), negative),
            (Numbers::Split, Source::Argument) => {
                let (double, is_whole) = (self.double(), t.flag());
                let small = t.below(Doubles(t).abs(double), double::ordinal(2f64.powi(32)));
                self.facts.push(!t.and(small, Doubles(t).is_integer(double)));
                Number::merge(
                    t,
                    is_whole,
                    &Number::whole(t, t.variable(Range::signed(33)), negative),
                    &Number::of_double(t, double),
                )
            }
            _ => Number::of_double(t, self.double()),
        };
        let between = |number: Number, low, high| {
            t.and(Number::constant(t, low).le(t, number), number.le(t, Number::constant(t, high)))
        };
        let is_zero = number.identical(t, Number::constant(t, 0.0));
        self.wishes.push((Wish::Moderate, t.or(is_zero, between(number.abs(t), 1e-3, 1e10))));
        self.wishes.push((Wish::SmallIntegers, t.or(is_zero, t.and(number.is_integer(t), between(number, 1.0, 9.0)))));
        number
    }

    fn double(&self) -> Term {
        let (t, integers) = (self.t, self.assumes(Named::Integers));
        let double = t.variable(if integers || self.assumes(Named::Finite) { double::FINITE } else { double::ALL });
        let double = if integers { Doubles(t).round(Toward::Zero, double) } else { double };
        if self.assumes(Named::NoNegativeZero) { Doubles(t).without_negative_zero(double) } else { double }
    }

    fn typed_items(&mut self, element: Element) -> Contents {
        let range = match element {
            Element::Int8 => Some(Range::signed(8)),
            Element::Uint8 | Element::Uint8Clamped => Some(Range::unsigned(8)),
            Element::Int16 => Some(Range::signed(16)),
            Element::Uint16 => Some(Range::UNIT),
            Element::Int32 => Some(Range::INT32),
            Element::Uint32 => Some(Range::UINT32),
            // Every single is a double.
            Element::Float32 | Element::Float64 => None,
        };
        self.limits.insert(Limit::Items);
        Contents::Items(self.slots(self.sizes.items, |this| {
            let whole = range.map(|range| Number::of_integer(this.t, this.t.variable(range)));
            Case::Num(whole.unwrap_or_else(|| this.number())).into()
        }))
    }

    fn string(&mut self) -> Text {
        let (limit, units) = match self.source {
            Source::SharedCode => (Limit::SharedUnits, self.sizes.shared_units),
            _ => (Limit::Units, self.sizes.units),
        };
        self.limits.insert(limit);
        self.text(units, &self.words.strings)
    }

    fn key(&mut self, declared: Rc<[Str]>) -> Text {
        self.text(self.sizes.units, &(&self.words.strings | &self.words.keys)).undeclared(declared)
    }

    fn text(&mut self, units: usize, words: &BTreeSet<Str>) -> Text {
        let t = self.t;
        let length = self.slots(units, |_| TRUE).length(t);
        let units: Vec<Term> = (0..units).map(|_| t.variable(Range::UNIT)).collect();
        self.wishes
            .extend(units.iter().map(|&unit| (Wish::Letters, t.within(unit, Range::new('a' as i128, 'z' as i128)))));
        let words = words.iter().filter(|word| word.0.len() > units.len()).map(|word| Text::constant(t, word));
        let short = Text::cut(t, length, |index| units[index]);
        let word = choose(t, &words.collect::<Vec<_>>());
        let text = word.map_or(short.clone(), |word| Text::merge(t, t.flag(), &word, &short));
        let is_barred = if self.assumes(Named::PlainKeys) { text.is_inherited_name(t) } else { FALSE };
        Text::merge(t, is_barred, &Text::constant(t, &Str::default()), &text)
    }

    fn template(&mut self, texts: &[String], holes: &[Type]) -> Made<Val> {
        let t = self.t;
        let mut whole = Text::constant(t, &Str::default());
        for (index, text) in texts.iter().enumerate() {
            whole = whole.append(t, &Text::constant(t, &text.as_str().into()));
            match holes.get(index) {
                Some(Type::String) => whole = whole.append(t, &self.string()),
                Some(_) => return Err(unsupported("a template literal type with a hole that is not `string`")),
                None => {}
            }
        }
        Ok(Some(Case::Str(whole).into()))
    }

    /// Each slot is there only if the one before it is.
    fn slots<T>(&mut self, count: usize, mut make: impl FnMut(&mut Self) -> T) -> Sequence<T> {
        let mut present = TRUE;
        let slots = (0..count).map(|_| {
            present = self.t.and(present, self.t.flag());
            (present, make(self))
        });
        slots.collect()
    }

    fn several<T: Merge>(&mut self, mut make: impl FnMut(&mut Self) -> Made<T>) -> Result<Sequence<T>, Undecided> {
        self.limits.insert(Limit::Items);
        let items = (0..self.sizes.items).map(|_| make(self)).flatten_ok().collect::<Result<Vec<T>, _>>()?;
        let guards = self.slots(items.len(), |_| TRUE);
        Ok(guards.slots().iter().map(|slot| slot.0).zip(items).collect())
    }

    fn tuple(&mut self, elements: &[Type], required: usize, rest: Option<&Type>) -> Made<Sequence<Val>> {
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

    fn fields(&mut self, properties: &[Property], index: Option<&Index>) -> Made<Fields> {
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

fn unsupported(what: &str) -> Undecided {
    Undecided::Unsupported(what.into())
}

/// Any one of these.
fn choose<T: Merge>(t: &Terms, options: &[T]) -> Option<T> {
    T::one_of(t, options.iter().map(|option| (t.flag(), option)).collect())
}

/// Ends the sequence at the first repeat.
fn distinct<T: Merge>(t: &Terms, all: &Sequence<T>, same: impl Fn(&T, &T) -> Term) -> Sequence<T> {
    let mut unrepeated = TRUE;
    let slots = all.slots().iter().enumerate().map(|(index, (present, item))| {
        unrepeated = t.all(all.slots()[..index].iter().map(|(_, earlier)| !same(earlier, item)).chain([unrepeated]));
        (t.and(*present, unrepeated), item.clone())
    });
    slots.collect()
}

fn set(t: &Terms, items: &Sequence<Val>) -> Contents {
    Contents::Items(distinct(t, &items.map(|item| item.without_negative_zero(t)), |a, b| a.same(t, b)))
}

fn map(t: &Terms, entries: &Sequence<(Val, Val)>) -> Contents {
    let entries = entries.map(|(key, value)| (key.without_negative_zero(t), value.clone()));
    Contents::Entries(distinct(t, &entries, |a, b| a.0.same(t, &b.0)))
}
