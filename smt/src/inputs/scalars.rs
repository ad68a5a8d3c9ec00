//! Numbers and strings.

use std::{collections::BTreeSet, rc::Rc};

use faithful_ir::{Element, Named, Str, Type};

use super::{Inputs, Limit, Made, Numbers, Place, Source, Wish, choose, unsupported};
use crate::{
    symbolic::{Case, Contents, Merge, Number, Text, Val},
    term::{
        FALSE, Range, TRUE, Term,
        double::{self, Doubles, Toward},
    },
};

impl Inputs<'_> {
    pub(super) fn big_int(&self) -> Case {
        Case::BigInt(self.t.variable(Range::signed(64)))
    }

    pub(super) fn number(&mut self, place: Option<Place>) -> Number {
        let t = self.t;
        let negative = if self.assumes(Named::NoNegativeZero) { FALSE } else { t.flag() };
        let number = match (self.numbers, self.source) {
            (Numbers::Integers, _) => Number::whole(t, t.variable(Range::INT32), negative),
            (Numbers::Split(narrowed), Source::Argument) => {
                let whole = Number::whole(t, t.variable(Range::signed(33)), negative);
                let is_whole = if place.is_some_and(|place| narrowed.contains(&place)) { TRUE } else { t.flag() };
                self.splits.extend(place.map(|place| (place, is_whole)));
                Number::merge(t, is_whole, &whole, &Number::apart(t, self.double()))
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

    pub(super) fn typed_items(&mut self, element: Element) -> Contents {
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
        self.limit_items();
        Contents::Items(self.slots(self.sizes.items, |this| {
            let whole = range.map(|range| Number::of_integer(this.t, this.t.variable(range)));
            Case::Num(whole.unwrap_or_else(|| this.number(None))).into()
        }))
    }

    pub(super) fn string(&mut self) -> Text {
        let (limit, units) = match self.source {
            Source::SharedCode => (Limit::SharedUnits, self.sizes.shared_units),
            _ => (Limit::Units, self.sizes.units),
        };
        self.limits.insert(limit);
        self.text(units, &self.words.strings)
    }

    pub(super) fn key(&mut self, declared: Rc<[Str]>) -> Text {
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

    pub(super) fn template(&mut self, texts: &[String], holes: &[Type]) -> Made<Val> {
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
}
