//! The reference meaning of each primitive, which the back ends are tested against.

use crate::{Contents, Datum, INHERITED_NAMES, Kind, Num, Origin, Primitive, Sort, Str, Value};

impl Datum {
    /// What a variable holds until it is assigned.
    pub fn initial(sort: Sort) -> Self {
        match sort {
            Sort::Bool => Self::Bool(false),
            Sort::Num => number(f64::NAN),
            Sort::Str => Self::Str(Str::default()),
            Sort::Val => Self::Val(Value::Undefined),
            Sort::List => Self::List(Vec::new()),
            Sort::Fields => Self::Fields(Vec::new()),
            Sort::Entries => Self::Entries(Vec::new()),
            Sort::Store => Self::Store([].into()),
        }
    }
}

impl Primitive {
    /// Operands of other sorts than [`Self::signature`] names give the initial value of the result's sort.
    pub fn apply(self, operands: &[Datum]) -> Datum {
        let result = match operands {
            [Datum::Bool(a), rest @ ..] => self.on_bool(*a, rest),
            [Datum::Num(a)] => self.on_number(a.0),
            [Datum::Num(a), Datum::Num(b)] => self.on_numbers(a.0, b.0),
            [Datum::Str(text), rest @ ..] => self.on_text(text, rest),
            [Datum::Val(value), rest @ ..] => self.on_value(value, rest),
            [Datum::List(items), rest @ ..] => self.on_list(items, rest),
            [Datum::Fields(fields), rest @ ..] => self.on_fields(fields, rest),
            [Datum::Entries(entries), rest @ ..] => self.on_entries(entries, rest),
            [Datum::Store(store), Datum::Val(object), Datum::Val(value)] => Some(match self {
                Self::StoreGet => Datum::Val(store.get(&object.origin()).unwrap_or(value).clone()),
                _ => Datum::Store(store.clone().into_iter().chain([(object.origin(), value.clone())]).collect()),
            }),
            _ => None,
        };
        result.unwrap_or_else(|| Datum::initial(self.signature().1))
    }

    fn on_bool(self, a: bool, rest: &[Datum]) -> Option<Datum> {
        Some(match (self, rest) {
            (Self::Not, []) => Datum::Bool(!a),
            (Self::And, [Datum::Bool(b)]) => Datum::Bool(a && *b),
            (Self::Or, [Datum::Bool(b)]) => Datum::Bool(a || *b),
            (Self::OfBool, []) => Datum::Val(Value::Bool(a)),
            _ => return None,
        })
    }

    fn on_number(self, a: f64) -> Option<Datum> {
        Some(match self {
            Self::Neg => number(-a),
            Self::Abs => number(a.abs()),
            Self::Floor => number(a.floor()),
            Self::Ceil => number(a.ceil()),
            Self::Trunc => number(a.trunc()),
            Self::Round => number(if a - a.floor() >= 0.5 { a.ceil() } else { a.floor() }),
            Self::IsNaN => Datum::Bool(a.is_nan()),
            Self::IsFinite => Datum::Bool(a.is_finite()),
            Self::IsInteger => Datum::Bool(a.fract() == 0.0),
            Self::Clz32 => number(int32(a).leading_zeros()),
            Self::FromUnit => Datum::Str(Str(vec![int32(a) as u16])),
            Self::OfNum => Datum::Val(Value::num(a)),
            _ => return None,
        })
    }

    fn on_numbers(self, a: f64, b: f64) -> Option<Datum> {
        let (x, y) = (int32(a), int32(b));
        Some(match self {
            Self::Add => number(a + b),
            Self::Sub => number(a - b),
            Self::Mul => number(a * b),
            Self::Div => number(a / b),
            Self::Rem => number(a % b),
            Self::Lt => Datum::Bool(a < b),
            Self::Le => Datum::Bool(a <= b),
            Self::NumEq => Datum::Bool(a == b),
            Self::Min | Self::Max if a.is_nan() || b.is_nan() => number(f64::NAN),
            Self::Min => number(std::cmp::min_by(a, b, f64::total_cmp)),
            Self::Max => number(std::cmp::max_by(a, b, f64::total_cmp)),
            Self::BitAnd => number(x & y),
            Self::BitOr => number(x | y),
            Self::BitXor => number(x ^ y),
            Self::Shl => number(x.wrapping_shl(y as u32)),
            Self::Shr => number(x.wrapping_shr(y as u32)),
            Self::Ushr => number((x as u32).wrapping_shr(y as u32)),
            Self::Imul => number(x.wrapping_mul(y)),
            _ => return None,
        })
    }

    fn on_text(self, text: &Str, rest: &[Datum]) -> Option<Datum> {
        let units = &text.0[..];
        let position = |found: Option<usize>| number(found.map_or(-1.0, |at| at as f64));
        Some(match (self, rest) {
            (Self::StrEq, [Datum::Str(other)]) => Datum::Bool(text == other),
            (Self::StrLt, [Datum::Str(other)]) => Datum::Bool(text < other),
            (Self::StrLength, []) => number(units.len() as f64),
            (Self::StrAppend, [Datum::Str(other)]) => Datum::Str(Str([units, &other.0].concat())),
            (Self::StrTake, [Datum::Num(n)]) => Datum::Str(Str(units[..count(*n, units)].to_vec())),
            (Self::StrDrop, [Datum::Num(n)]) => Datum::Str(Str(units[count(*n, units)..].to_vec())),
            (Self::StrIndexOf, [Datum::Str(part), Datum::Num(from)]) => {
                position((count(*from, units)..=units.len()).find(|&at| units[at..].starts_with(&part.0)))
            }
            (Self::StrLastIndexOf, [Datum::Str(part)]) => {
                position((0..=units.len()).rfind(|&at| units[at..].starts_with(&part.0)))
            }
            (Self::StrSplit, [Datum::Str(separator)]) => Datum::List(split(units, &separator.0)),
            (Self::UnitAt, [Datum::Num(at)]) => number(index(*at, units).map_or(f64::NAN, |at| units[at].into())),
            (Self::IsInheritedName, []) => Datum::Bool(INHERITED_NAMES.iter().any(|&name| Str::from(name) == *text)),
            (Self::OfStr, []) => Datum::Val(Value::Str(text.clone())),
            (Self::OfInherited, []) => Datum::Val(Value::Inherited(text.clone())),
            _ => return None,
        })
    }

    fn on_value(self, value: &Value, rest: &[Datum]) -> Option<Datum> {
        Some(match (self, value, rest) {
            (Self::AsBool, Value::Bool(b), []) => Datum::Bool(*b),
            (Self::AsNum, Value::Num(n), []) => Datum::Num(*n),
            (Self::AsStr, Value::Str(text), []) => Datum::Str(text.clone()),
            (Self::Is(kind), _, []) => Datum::Bool(value.kind() == kind),
            (Self::Same, _, [Datum::Val(other)]) => Datum::Bool(same(value, other)),
            (Self::Repeat, _, [Datum::Num(n)]) => Datum::List(vec![value.clone(); (n.0 as usize).min(1 << 24)]),
            (_, Value::Object(object), []) => match (self, &object.contents) {
                (Self::AsItems, Contents::Items(items)) => Datum::List(items.clone()),
                (Self::AsFields, Contents::Fields(fields)) => Datum::Fields(fields.clone()),
                (Self::AsEntries, Contents::Entries(entries)) => Datum::Entries(entries.clone()),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn on_list(self, items: &[Value], rest: &[Datum]) -> Option<Datum> {
        let has = |value: &Value| items.iter().any(|item| same(item, value));
        let with = |value: Value| Datum::List([items, &[value]].concat());
        Some(match (self, rest) {
            (Self::OfItems(kind), []) => fresh(kind, Contents::Items(items.to_vec())),
            (Self::Length, []) => number(items.len() as f64),
            (Self::HasIndex, [Datum::Num(at)]) => Datum::Bool(index(*at, items).is_some()),
            (Self::At, [Datum::Num(at)]) => Datum::Val(items[index(*at, items)?].clone()),
            (Self::SetAt, [Datum::Num(at), Datum::Val(value)]) => {
                let mut items = items.to_vec();
                if let Some(at) = index(*at, &items) {
                    items[at] = value.clone();
                }
                Datum::List(items)
            }
            (Self::Push, [Datum::Val(value)]) => with(value.clone()),
            (Self::Append, [Datum::List(more)]) => Datum::List([items, more].concat()),
            (Self::Take, [Datum::Num(n)]) => Datum::List(items[..count(*n, items)].to_vec()),
            (Self::Drop, [Datum::Num(n)]) => Datum::List(items[count(*n, items)..].to_vec()),
            (Self::Reverse, []) => Datum::List(items.iter().rev().cloned().collect()),
            (Self::SetHas, [Datum::Val(value)]) => Datum::Bool(has(value)),
            (Self::SetAdd, [Datum::Val(value)]) if has(value) => Datum::List(items.to_vec()),
            (Self::SetAdd, [Datum::Val(value)]) => with(as_key(value)),
            (Self::SetDelete, [Datum::Val(value)]) => {
                Datum::List(items.iter().filter(|item| !same(item, value)).cloned().collect())
            }
            _ => return None,
        })
    }

    fn on_fields(self, fields: &[(Str, Value)], rest: &[Datum]) -> Option<Datum> {
        let find = |key: &Str| fields.iter().find(|(name, _)| name == key);
        let list = |item: fn(Value, Value) -> Value| {
            Datum::List(fields.iter().map(|(key, value)| item(Value::Str(key.clone()), value.clone())).collect())
        };
        Some(match (self, rest) {
            (Self::OfFields(kind), []) => fresh(kind, Contents::Fields(fields.to_vec())),
            (Self::FieldHas, [Datum::Str(key)]) => Datum::Bool(find(key).is_some()),
            (Self::FieldGet, [Datum::Str(key)]) => Datum::Val(find(key)?.1.clone()),
            (Self::FieldSet, [Datum::Str(key), Datum::Val(value)]) => {
                Datum::Fields(define(fields.to_vec(), &(key.clone(), value.clone())))
            }
            (Self::FieldDelete, [Datum::Str(key)]) => {
                Datum::Fields(fields.iter().filter(|(name, _)| name != key).cloned().collect())
            }
            (Self::FieldMerge, [Datum::Fields(more)]) => Datum::Fields(more.iter().fold(fields.to_vec(), define)),
            (Self::FieldKeys, []) => list(|key, _| key),
            (Self::FieldValues, []) => list(|_, value| value),
            (Self::FieldPairs, []) => list(pair),
            _ => return None,
        })
    }

    fn on_entries(self, entries: &[(Value, Value)], rest: &[Datum]) -> Option<Datum> {
        let find = |key: &Value| entries.iter().position(|(known, _)| same(known, key));
        let list = |item: fn(Value, Value) -> Value| {
            Datum::List(entries.iter().map(|(key, value)| item(key.clone(), value.clone())).collect())
        };
        Some(match (self, rest) {
            (Self::OfEntries, []) => fresh(Kind::Map, Contents::Entries(entries.to_vec())),
            (Self::MapHas, [Datum::Val(key)]) => Datum::Bool(find(key).is_some()),
            (Self::MapGet, [Datum::Val(key)]) => Datum::Val(entries[find(key)?].1.clone()),
            (Self::MapSet, [Datum::Val(key), Datum::Val(value)]) => {
                let mut entries = entries.to_vec();
                match find(key) {
                    Some(at) => entries[at].1 = value.clone(),
                    None => entries.push((as_key(key), value.clone())),
                }
                Datum::Entries(entries)
            }
            (Self::MapDelete, [Datum::Val(key)]) => {
                Datum::Entries(entries.iter().filter(|(known, _)| !same(known, key)).cloned().collect())
            }
            (Self::MapKeys, []) => list(|key, _| key),
            (Self::MapValues, []) => list(|_, value| value),
            (Self::MapPairs, []) => list(pair),
            _ => return None,
        })
    }
}

fn number(value: impl Into<f64>) -> Datum {
    Datum::Num(Num(value.into()))
}

fn fresh(kind: Kind, contents: Contents) -> Datum {
    Datum::Val(Value::object(kind, Origin::Fresh, contents))
}

fn pair(key: Value, value: Value) -> Value {
    Value::fresh_array(vec![key, value])
}

/// ToInt32. The remainder is exact, and `as` takes NaN to 0.
fn int32(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}

fn count<T>(number: Num, items: &[T]) -> usize {
    (number.0 as usize).min(items.len())
}

fn index<T>(number: Num, items: &[T]) -> Option<usize> {
    (number.0.fract() == 0.0 && (0.0..items.len() as f64).contains(&number.0)).then_some(number.0 as usize)
}

fn as_key(value: &Value) -> Value {
    if *value == Value::num(-0.0) { Value::num(0.0) } else { value.clone() }
}

fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => a.origin == b.origin,
        _ => as_key(a) == as_key(b),
    }
}

fn define(mut fields: Vec<(Str, Value)>, field: &(Str, Value)) -> Vec<(Str, Value)> {
    let rank = |key: &Str| key.array_index().unwrap_or(u32::MAX);
    match fields.iter().position(|(key, _)| *key == field.0) {
        Some(at) => fields[at] = field.clone(),
        None => {
            let at = fields.iter().position(|(key, _)| rank(key) > rank(&field.0));
            fields.insert(at.unwrap_or(fields.len()), field.clone());
        }
    }
    fields
}

fn split(mut units: &[u16], separator: &[u16]) -> Vec<Value> {
    let text = |units: &[u16]| Value::Str(Str(units.to_vec()));
    if separator.is_empty() {
        return units.chunks(1).map(text).collect();
    }
    let mut parts = Vec::new();
    while let Some(at) = units.windows(separator.len()).position(|window| window == separator) {
        parts.push(text(&units[..at]));
        units = &units[at + separator.len()..];
    }
    parts.push(text(units));
    parts
}
