//! Small arguments of the declared types, drawn from so few values that keys collide and conditions coincide.

use std::hash::{DefaultHasher, Hash, Hasher};

use faithful_ir::{Contents, Datum, Ending, Kind, Model, Named, OpaqueId, Origin, Primitive, Str, Type, Value};
use fastrand::Rng;

/// A loop is watched past a constant of the program, such as a limit on results, up to this length.
const LONGEST: f64 = 40.0;
const DEPTH: usize = 5;

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// How the values of one sample are drawn. It also fixes a meaning for each opaque function.
pub struct Style<'a> {
    model: &'a Model,
    seed: u64,
    numbers: Vec<f64>,
    strings: Vec<Str>,
    /// How often a choice falls as it did before at the same place in the type.
    habit: f64,
    longest: usize,
    throwing: bool,
    /// Constants of the programs, each with the smaller number that stands in for it.
    pub lowered: Vec<(f64, f64)>,
}

impl<'a> Style<'a> {
    /// `constants` are those of the programs.
    pub fn new(model: &'a Model, constants: &[Datum], seed: u64) -> Self {
        let mut rng = Rng::with_seed(hash(seed));
        let mut numbers = vec![0.0, 1.0, 2.0, 3.0, 5.0];
        let mut strings = ["a", "b", "ab", "c", ""].map(Str::from).to_vec();
        if rng.u8(..3) == 0 {
            numbers.extend([-1.0, 0.5, -0.0, -0.0, f64::NAN, f64::NAN, f64::INFINITY, 0.1]);
            strings.extend(["1", "0", "constructor", "__proto__"].map(Str::from));
        }
        let mut longest = 6;
        for constant in constants {
            match constant {
                Datum::Num(number) => {
                    numbers.extend([number.0, number.0 + 1.0]);
                    numbers.extend((seed % 4 == 2).then_some(number.0 - 1.0));
                    if number.0 <= LONGEST && rng.u8(..4) == 0 {
                        longest = longest.max(number.0 as usize + 5);
                    }
                }
                Datum::Str(text) if rng.bool() => {
                    let [before, after] = [0; 2].map(|_| vec![u16::from(b'a'); usize::from(rng.u8(..3) == 0)]);
                    strings.push(Str([before, text.0.clone(), after].concat()));
                }
                _ => {}
            }
        }
        // Tests against several constants must be able to hold in one input.
        let texts = constants
            .iter()
            .filter_map(|constant| if let Datum::Str(text) = constant { Some(text.clone()) } else { None });
        if seed % 3 == 1 && texts.clone().count() > 1 {
            strings = texts.collect();
        }
        // Where `===`, SameValueZero and `Object.is` part ways.
        if seed.is_multiple_of(5) {
            numbers = vec![-0.0, -0.0, 0.0, f64::NAN, 1.0];
        }
        let assumed = |named| model.named.contains(&named);
        numbers.retain(|x| {
            (x.is_finite() || !assumed(Named::Finite))
                && (x.fract() == 0.0 || !assumed(Named::Integers))
                && (x.to_bits() != (-0f64).to_bits() || !assumed(Named::NoNegativeZero))
        });
        let inherited = |text: &Str| Primitive::IsInheritedName.apply(&[Datum::Str(text.clone())]) == Datum::Bool(true);
        strings.retain(|text| !(assumed(Named::PlainKeys) && inherited(text)));
        rng.shuffle(&mut numbers);
        rng.shuffle(&mut strings);
        numbers.truncate(rng.usize(1..=5));
        strings.truncate(rng.usize(1..=4));
        let habit = [0.0, 0.0, 0.6, 0.9][rng.usize(..4)];
        Self { model, seed, numbers, strings, habit, longest, throwing: rng.u8(..4) == 0, lowered: Vec::new() }
    }

    pub fn arguments(&self) -> Vec<Value> {
        let mut draw = Draw { style: self, rng: Rng::with_seed(hash((self.seed, "arguments"))) };
        let parameters = self.model.signature.overloads.iter().take(1).flat_map(|overload| &overload.parameters);
        parameters.enumerate().map(|(place, parameter)| draw.value(&parameter.ty, place as u64, 0)).collect()
    }

    pub fn answer(&self, id: OpaqueId, operands: &[Datum]) -> Ending {
        let mut draw = Draw { style: self, rng: Rng::with_seed(hash((self.seed, id, operands))) };
        match &self.model.opaques[id.0].result {
            _ if self.model.opaques[id.0].is_sort() => Ending::Return(super::theory::sorted_positions(&operands[0])),
            result if *result == Type::Never || (self.throwing && draw.rng.u8(..3) == 0) => {
                Ending::Throw(Value::num(draw.rng.u16(..).into()))
            }
            result => Ending::Return(draw.value(result, hash(id), 1)),
        }
    }
}

struct Draw<'a> {
    style: &'a Style<'a>,
    rng: Rng,
}

impl Draw<'_> {
    fn choose(&mut self, choices: usize, place: u64) -> usize {
        let habitual = self.rng.f64() < self.style.habit;
        (if habitual { hash((self.style.seed, place)) } else { self.rng.u64(..) } % choices as u64) as usize
    }

    fn object(&mut self, kind: Kind, contents: Contents) -> Value {
        Value::object(kind, Origin::Input(self.rng.u32(..)), contents)
    }

    fn several(&mut self, ty: &Type, place: u64, depth: usize) -> Vec<Value> {
        let longest = if depth == 0 { self.style.longest } else { 3usize.saturating_sub(depth / 2) };
        // A long list of exclusions would leave nothing of the list beside it.
        let is_short = self.style.seed % 3 == 2 && hash((self.style.seed, place)).is_multiple_of(2);
        let longest = if is_short { longest.min(1) } else { longest };
        let length = self.rng.usize(..=longest).max(self.rng.usize(..=longest));
        let mut items: Vec<Value> = Vec::new();
        for _ in 0..if *ty == Type::Never { 0 } else { length } {
            let again = self.rng.choice(&items).filter(|_| self.rng.u8(..12) == 0).cloned();
            items.push(again.unwrap_or_else(|| self.value(ty, hash(place), depth + 1)));
        }
        items
    }

    /// `place` tells apart the positions in the signature.
    fn value(&mut self, ty: &Type, place: u64, depth: usize) -> Value {
        let style = self.style;
        let val = Datum::Val;
        match ty {
            Type::Never | Type::Undefined => Value::Undefined,
            Type::Null => Value::Null,
            Type::Boolean => Value::Bool(self.choose(2, place) == 0),
            Type::Number => Value::num(style.numbers[self.choose(style.numbers.len(), place)]),
            Type::BigInt => Value::BigInt(self.choose(3, place).to_string()),
            Type::String | Type::Template { .. } => {
                Value::Str(style.strings[self.choose(style.strings.len(), place)].clone())
            }
            Type::Literal { value } => value.clone(),
            Type::Union { members } if !members.is_empty() => {
                let member = self.choose(members.len(), place);
                self.value(&members[member], hash((place, member)), depth)
            }
            Type::Symbol => self.object(Kind::Symbol, Contents::Hidden),
            Type::Function { .. } => self.object(Kind::Function, Contents::Hidden),
            Type::Date | Type::RegExp => self.object(Kind::Exotic, Contents::Hidden),
            Type::Array { element } => {
                let items = self.several(element, place, depth);
                self.object(Kind::Array, Contents::Items(items))
            }
            Type::TypedArray { element } => {
                let items = self.several(&Type::Number, place, depth);
                self.object(Kind::Typed(*element), Contents::Items(items))
            }
            Type::Tuple { elements, required, .. } => {
                let elements =
                    elements.iter().enumerate().take(self.rng.usize(*required..=elements.len().max(*required)));
                let items = elements.map(|(index, ty)| self.value(ty, hash((place, index)), depth + 1)).collect();
                self.object(Kind::Array, Contents::Items(items))
            }
            Type::Set { element } => {
                let items = self.several(element, place, depth).into_iter().map(|item| vec![val(item)]).collect();
                self.built(Kind::Set, Primitive::SetAdd, items)
            }
            Type::Map { key, value } => {
                let keys = self.several(key, place, depth);
                let entries =
                    keys.into_iter().map(|key| vec![val(key), val(self.value(value, !place, depth + 1))]).collect();
                self.built(Kind::Map, Primitive::MapSet, entries)
            }
            Type::Object { properties, index } => {
                let mut fields = Vec::new();
                for key in index.iter().flat_map(|_| self.several(&Type::String, place, depth)).collect::<Vec<_>>() {
                    let value = index.as_ref().map_or(Value::Undefined, |it| self.value(&it.value, !place, depth + 1));
                    fields.push(vec![Primitive::AsStr.apply(&[val(key)]), val(value)]);
                }
                for property in properties {
                    let value = self.value(&property.ty, hash((place, &property.name)), depth + 1);
                    if !(property.optional && value == Value::Undefined && self.rng.bool()) {
                        fields.push(vec![Datum::Str(property.name.as_str().into()), val(value)]);
                    }
                }
                self.built(Kind::Object, Primitive::FieldSet, fields)
            }
            Type::Generic { constraint, .. } => self.value(constraint, place, depth),
            Type::Named { definition } if depth < DEPTH => {
                self.value(style.model.signature.definitions.get(*definition).unwrap_or(&Type::Any), place, depth + 1)
            }
            Type::Any | Type::Named { .. } | Type::Union { .. } | Type::Unsupported { .. } => {
                match self.choose(10, !place) {
                    0 => Value::Undefined,
                    1 => Value::Null,
                    2 => Value::object(Kind::Object, Origin::Input(self.rng.u32(..2)), Contents::Fields(Vec::new())),
                    3..7 => self.value(&Type::Number, place, depth),
                    _ => self.value(&Type::String, place, depth),
                }
            }
        }
    }

    /// The collection that `add` builds, so that its keys are distinct and in order.
    fn built(&mut self, kind: Kind, add: Primitive, additions: Vec<Vec<Datum>>) -> Value {
        let add_one = |all, operands| add.apply(&[vec![all], operands].concat());
        let contents = match additions.into_iter().fold(Datum::initial(add.signature().1), add_one) {
            Datum::List(items) => Contents::Items(items),
            Datum::Fields(fields) => Contents::Fields(fields),
            Datum::Entries(entries) => Contents::Entries(entries),
            _ => Contents::Hidden,
        };
        self.object(kind, contents)
    }
}
