//! The meaning of each primitive on symbolic operands. `ir::Primitive::apply` is the reference.

use faithful_ir::{self as ir, Datum, Kind, Primitive, Sort};

use super::{Case, Contents, Depth, Field, Fields, Merge, Number, Sequence, Text, Val, value::origin_constant};
use crate::term::{FALSE, Op, Range, Rounded, TRUE, Term, Terms, double::Toward};

/// A value of any [`Sort`].
#[derive(Clone, Debug)]
pub(crate) enum Symbolic {
    Bool(Term),
    Num(Number),
    Str(Text),
    Val(Val),
    List(Sequence<Val>),
    Fields(Fields),
    Entries(Sequence<(Val, Val)>),
    /// Each write, as an origin and a value, in order.
    Store(Sequence<(Term, Val)>),
}

impl Symbolic {
    /// What a variable holds until it is assigned.
    pub fn initial(t: &Terms, sort: Sort) -> Self {
        match sort {
            Sort::Bool => Self::Bool(FALSE),
            Sort::Num => Self::Num(Number::constant(t, f64::NAN)),
            Sort::Str => Self::Str(Text::constant(t, &ir::Str::default())),
            Sort::Val => Self::Val(Val::undefined()),
            Sort::List => Self::List(Sequence::default()),
            Sort::Fields => Self::Fields(Sequence::default()),
            Sort::Entries => Self::Entries(Sequence::default()),
            Sort::Store => Self::Store(Sequence::default()),
        }
    }

    pub fn constant(t: &Terms, datum: &Datum) -> Option<Self> {
        let contents = |contents| match Contents::constant(t, &contents)? {
            Contents::Items(items) => Some(Self::List(items)),
            Contents::Fields(fields) => Some(Self::Fields(fields)),
            Contents::Entries(entries) => Some(Self::Entries(entries)),
            Contents::Hidden => None,
        };
        let write =
            |(origin, value): (&ir::Origin, _)| Some((TRUE, (origin_constant(t, *origin), Val::constant(t, value)?)));
        match datum {
            Datum::Bool(value) => Some(Self::Bool((*value).into())),
            Datum::Num(number) => Some(Self::Num(Number::constant(t, number.0))),
            Datum::Str(text) => Some(Self::Str(Text::constant(t, text))),
            Datum::Val(value) => Val::constant(t, value).map(Self::Val),
            Datum::List(items) => contents(ir::Contents::Items(items.clone())),
            Datum::Fields(fields) => contents(ir::Contents::Fields(fields.clone())),
            Datum::Entries(entries) => contents(ir::Contents::Entries(entries.clone())),
            Datum::Store(store) => store.iter().map(write).collect::<Option<_>>().map(Self::Store),
        }
    }

    pub fn has_sort_of(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub fn equal(&self, t: &Terms, other: &Self, depth: Depth) -> Term {
        match (self.clone(), other.clone()) {
            (Self::Bool(a), Self::Bool(b)) => t.iff(a, b),
            (Self::Num(a), Self::Num(b)) => a.identical(t, b),
            (Self::Str(a), Self::Str(b)) => a.equal(t, &b),
            (Self::Val(a), Self::Val(b)) => a.equal(t, &b, depth),
            (Self::List(a), Self::List(b)) => Contents::Items(a).equal(t, &Contents::Items(b), depth),
            (Self::Fields(a), Self::Fields(b)) => a.equal_fields(t, &b, depth),
            (Self::Entries(a), Self::Entries(b)) => Contents::Entries(a).equal(t, &Contents::Entries(b), depth),
            (Self::Store(a), Self::Store(b)) => t.all(a.append(t, &b).slots().iter().map(|(written, (origin, _))| {
                // No store holds a hole, so it can stand for "never written".
                let [a, b] = [&a, &b].map(|store| stored(t, store, *origin, Case::Only(Kind::Hole).into()));
                t.implies(*written, a.equal(t, &b, depth))
            })),
            _ => FALSE,
        }
    }
}

impl Merge for Symbolic {
    fn choose(t: &Terms, c: Term, yes: &Self, no: &Self) -> Self {
        match (yes, no) {
            (Self::Bool(a), Self::Bool(b)) => Self::Bool(Merge::merge(t, c, a, b)),
            (Self::Num(a), Self::Num(b)) => Self::Num(Merge::merge(t, c, a, b)),
            (Self::Str(a), Self::Str(b)) => Self::Str(Merge::merge(t, c, a, b)),
            (Self::Val(a), Self::Val(b)) => Self::Val(Merge::merge(t, c, a, b)),
            (Self::List(a), Self::List(b)) => Self::List(Merge::merge(t, c, a, b)),
            (Self::Fields(a), Self::Fields(b)) => Self::Fields(Merge::merge(t, c, a, b)),
            (Self::Entries(a), Self::Entries(b)) => Self::Entries(Merge::merge(t, c, a, b)),
            (Self::Store(a), Self::Store(b)) => Self::Store(Merge::merge(t, c, a, b)),
            // The executor lets a variable hold only its own sort.
            _ => yes.clone(),
        }
    }
}

/// `None` if the operands have the wrong sorts. `Repeat` makes at most `longest` items: the caller deals with more.
pub(crate) fn apply(t: &Terms, primitive: Primitive, operands: &[Symbolic], longest: usize) -> Option<Symbolic> {
    use Primitive as P;
    use Symbolic::{Bool, Entries, List, Num, Store, Str, Val as V};
    let integer = |term| Num(Number::of_integer(t, term));
    let int32 = |number: &Number| number.wrap(t, Range::INT32);
    let bitwise = |op, a, b| integer(t.binary(op, int32(a), int32(b)));
    let shift = |op, a: Term, b: &Number| t.binary(op, a, b.wrap(t, Range::unsigned(5)));
    let fresh = |kind, contents| V(Val::fresh(t, kind, contents));
    let pair = |a: Val, b: &Val| Val::fresh(t, Kind::Array, Contents::Items(Sequence::of([a, b.clone()])));
    let key = |field: &Field| Val::from(Case::Str(field.key.clone()));
    let no_text = || Text::constant(t, &ir::Str::default());

    Some(match (primitive, operands) {
        (P::Not, [Bool(a)]) => Bool(!*a),
        (P::And, [Bool(a), Bool(b)]) => Bool(t.and(*a, *b)),
        (P::Or, [Bool(a), Bool(b)]) => Bool(t.or(*a, *b)),

        (P::Add, [Num(a), Num(b)]) => Num(a.arithmetic(t, Rounded::Add, *b)),
        (P::Sub, [Num(a), Num(b)]) => Num(a.arithmetic(t, Rounded::Sub, *b)),
        (P::Mul, [Num(a), Num(b)]) => Num(a.arithmetic(t, Rounded::Mul, *b)),
        (P::Div, [Num(a), Num(b)]) => Num(a.arithmetic(t, Rounded::Div, *b)),
        (P::Rem, [Num(a), Num(b)]) => Num(a.arithmetic(t, Rounded::Rem, *b)),
        (P::Neg, [Num(a)]) => Num(a.negate(t)),
        (P::Lt, [Num(a), Num(b)]) => Bool(a.lt(t, *b)),
        (P::Le, [Num(a), Num(b)]) => Bool(a.le(t, *b)),
        (P::NumEq, [Num(a), Num(b)]) => Bool(a.equals(t, *b)),
        (P::Min, [Num(a), Num(b)]) => Num(a.extreme(t, Op::Min, *b)),
        (P::Max, [Num(a), Num(b)]) => Num(a.extreme(t, Op::Max, *b)),
        (P::Abs, [Num(a)]) => Num(a.abs(t)),
        (P::Floor, [Num(a)]) => Num(a.round(t, Toward::Down)),
        (P::Ceil, [Num(a)]) => Num(a.round(t, Toward::Up)),
        (P::Trunc, [Num(a)]) => Num(a.round(t, Toward::Zero)),
        (P::Round, [Num(a)]) => Num(a.round(t, Toward::Nearest)),
        (P::IsNaN, [Num(a)]) => Bool(a.is_nan(t)),
        (P::IsFinite, [Num(a)]) => Bool(a.is_finite(t)),
        (P::IsInteger, [Num(a)]) => Bool(a.is_integer(t)),
        (P::BitAnd, [Num(a), Num(b)]) => bitwise(Op::And, a, b),
        (P::BitOr, [Num(a), Num(b)]) => bitwise(Op::Or, a, b),
        (P::BitXor, [Num(a), Num(b)]) => bitwise(Op::Xor, a, b),
        (P::Shl, [Num(a), Num(b)]) => integer(t.wrap(shift(Op::Shl, int32(a), b), Range::INT32)),
        (P::Shr, [Num(a), Num(b)]) => integer(shift(Op::Shr, int32(a), b)),
        (P::Ushr, [Num(a), Num(b)]) => integer(shift(Op::Shr, a.wrap(t, Range::UINT32), b)),
        (P::Imul, [Num(a), Num(b)]) => integer(t.wrap(t.binary(Op::Mul, int32(a), int32(b)), Range::INT32)),
        (P::Clz32, [Num(a)]) => {
            let bits = a.wrap(t, Range::UINT32);
            integer((0..32).fold(t.int(32), |fewer, bit| t.ite(t.below(bits, 1 << bit), fewer, t.int(31 - bit))))
        }

        (P::StrEq, [Str(a), Str(b)]) => Bool(a.equal(t, b)),
        (P::StrLt, [Str(a), Str(b)]) => Bool(a.lt(t, b)),
        (P::StrLength, [Str(a)]) => integer(a.length),
        (P::StrAppend, [Str(a), Str(b)]) => Str(a.append(t, b)),
        (P::StrTake, [Str(a), Num(n)]) => Str(a.take(t, n.count(t, a.capacity()))),
        (P::StrDrop, [Str(a), Num(n)]) => Str(a.drop(t, n.count(t, a.capacity()))),
        (P::StrIndexOf, [Str(a), Str(part), Num(from)]) => integer(a.index_of(t, part, from.count(t, a.capacity()))),
        (P::StrLastIndexOf, [Str(a), Str(part)]) => integer(a.last_index_of(t, part)),
        (P::StrSplit, [Str(a), Str(separator)]) => {
            List(a.split(t, separator).map(|piece| Case::Str(piece.clone()).into()))
        }
        (P::UnitAt, [Str(a), Num(n)]) => {
            let index = n.index(t, a.capacity());
            let unit = Number::of_integer(t, a.unit_at(t, index));
            Num(Number::merge(t, t.is_index(index, a.length), &unit, &Number::constant(t, f64::NAN)))
        }
        (P::FromUnit, [Num(n)]) => Str(Text::cut(t, t.int(1), |_| n.wrap(t, Range::UNIT))),
        (P::IsInheritedName, [Str(a)]) => Bool(a.is_inherited_name(t)),

        (P::OfBool, [Bool(a)]) => V(Case::Bool(*a).into()),
        (P::OfNum, [Num(a)]) => V(Case::Num(*a).into()),
        (P::OfStr, [Str(a)]) => V(Case::Str(a.clone()).into()),
        (P::OfInherited, [Str(a)]) => V(Case::Inherited(a.clone()).into()),
        (P::OfItems(kind), [List(items)]) => fresh(kind, Contents::Items(items.clone())),
        (P::OfFields(kind), [Symbolic::Fields(fields)]) => fresh(kind, Contents::Fields(fields.clone())),
        (P::OfEntries, [Entries(entries)]) => fresh(Kind::Map, Contents::Entries(entries.clone())),
        (P::AsBool, [V(a)]) => Bool(a.part(t, |case| if let Case::Bool(b) = case { Some(b) } else { None }, FALSE)),
        (P::AsNum, [V(a)]) => Num(a.number(t)),
        (P::AsStr, [V(a)]) => Str(a.part(t, |case| if let Case::Str(s) = case { Some(s) } else { None }, no_text())),
        (P::AsItems, [V(a)]) => List(a.items(t)),
        (P::AsFields, [V(a)]) => {
            Symbolic::Fields(a.contents(t, |all| if let Contents::Fields(x) = all { Some(x) } else { None }))
        }
        (P::AsEntries, [V(a)]) => {
            Entries(a.contents(t, |all| if let Contents::Entries(x) = all { Some(x) } else { None }))
        }
        (P::Is(kind), [V(a)]) => Bool(a.is(kind)),
        (P::Same, [V(a), V(b)]) => Bool(a.same(t, b)),

        (P::NoItems | P::NoFields | P::NoEntries, []) => Symbolic::initial(t, primitive.signature().1),
        (P::Length, [List(items)]) => integer(items.length(t)),
        (P::HasIndex, [List(items), Num(n)]) => Bool(t.is_index(n.index(t, items.slots().len()), items.length(t))),
        (P::At, [List(items), Num(n)]) => V(items.at(t, n.index(t, items.slots().len()), Val::undefined())),
        (P::SetAt, [List(items), Num(n), V(new)]) => List(items.set_at(t, n.index(t, items.slots().len()), new)),
        (P::Push, [List(items), V(new)]) => List(items.push(t, TRUE, new.clone())),
        (P::Append, [List(a), List(b)]) => List(a.append(t, b)),
        (P::Take | P::Drop, [List(items), Num(n)]) => {
            let count = n.count(t, items.slots().len());
            List(items.filter_indices(t, |at| if primitive == P::Take { t.lt(at, count) } else { !t.lt(at, count) }))
        }
        (P::Reverse, [List(items)]) => List(items.reverse()),
        (P::Repeat, [V(item), Num(n)]) => {
            let count = n.count(t, longest);
            let mut present = TRUE;
            let slots = (0..t.range(count).high).map(|index| {
                present = t.and(present, t.lt(t.int(index), count));
                (present, item.clone())
            });
            List(slots.collect())
        }
        (P::SetHas, [List(items), V(a)]) => Bool(items.has(t, |item| item.same(t, a))),
        (P::SetAdd, [List(items), V(a)]) => {
            List(items.push(t, !items.has(t, |item| item.same(t, a)), a.without_negative_zero(t)))
        }
        (P::SetDelete, [List(items), V(a)]) => List(items.filter(t, |item| !item.same(t, a))),

        (P::FieldHas, [Symbolic::Fields(all), Str(key)]) => Bool(all.has(t, |field| field.key.equal(t, key))),
        (P::FieldGet, [Symbolic::Fields(all), Str(key)]) => V(all.get(t, key)),
        (P::FieldSet, [Symbolic::Fields(all), Str(key), V(value)]) => {
            let field = Field { key: key.clone(), value: value.clone(), stamp: t.int(0) };
            Symbolic::Fields(all.define(t, &Sequence::of([field])))
        }
        (P::FieldDelete, [Symbolic::Fields(all), Str(key)]) => {
            Symbolic::Fields(all.filter(t, |field| !field.key.equal(t, key)))
        }
        (P::FieldMerge, [Symbolic::Fields(a), Symbolic::Fields(b)]) => Symbolic::Fields(a.define(t, b)),
        (P::FieldKeys, [Symbolic::Fields(all)]) => List(all.enumerate(t, key)),
        (P::FieldValues, [Symbolic::Fields(all)]) => List(all.enumerate(t, |field| field.value.clone())),
        (P::FieldPairs, [Symbolic::Fields(all)]) => List(all.enumerate(t, |field| pair(key(field), &field.value))),

        (P::MapHas, [Entries(all), V(key)]) => Bool(all.has(t, |entry| entry.0.same(t, key))),
        (P::MapGet, [Entries(all), V(key)]) => {
            V(all.find(t, |entry| entry.0.same(t, key), |entry| &entry.1, Val::undefined()))
        }
        (P::MapSet, [Entries(all), V(key), V(new)]) => {
            let updated = all.map(|(own, value)| (own.clone(), Val::merge(t, own.same(t, key), new, value)));
            let is_new = !all.has(t, |entry| entry.0.same(t, key));
            Entries(updated.push(t, is_new, (key.without_negative_zero(t), new.clone())))
        }
        (P::MapDelete, [Entries(all), V(key)]) => Entries(all.filter(t, |entry| !entry.0.same(t, key))),
        (P::MapKeys, [Entries(all)]) => List(all.map(|entry| entry.0.clone())),
        (P::MapValues, [Entries(all)]) => List(all.map(|entry| entry.1.clone())),
        (P::MapPairs, [Entries(all)]) => List(all.map(|entry| pair(entry.0.clone(), &entry.1))),

        (P::StoreGet, [Store(store), V(object), V(otherwise)]) => {
            V(stored(t, store, object.origin(t), otherwise.clone()))
        }
        (P::StoreSet, [Store(store), V(object), V(value)]) => {
            Store(store.push(t, TRUE, (object.origin(t), value.clone())))
        }
        _ => return None,
    })
}

fn stored(t: &Terms, store: &Sequence<(Term, Val)>, origin: Term, otherwise: Val) -> Val {
    store.reverse().find(t, |write| t.eq(write.0, origin), |write| &write.1, otherwise)
}
