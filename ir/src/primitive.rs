//! The primitives: all that a back end must give a meaning to. Every built-in is derived from them.
//!
//! Each is total, has no effects, and is specified here on all operands of its sorts.

use crate::Kind;

/// The properties of `Object.prototype`.
pub const INHERITED_NAMES: [&str; 12] = [
    "__proto__",
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
    "__defineGetter__",
    "__defineSetter__",
    "__lookupGetter__",
    "__lookupSetter__",
];

/// The type of an expression of the IR. All sorts are values: nothing is shared or changed in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    Bool,
    /// A double.
    Num,
    /// UTF-16 code units.
    Str,
    /// Any [`crate::Value`].
    Val,
    /// The items of an array, a typed array or a `Set`.
    List,
    /// The properties of an object, in enumeration order.
    Fields,
    /// The entries of a `Map`, in insertion order.
    Entries,
    /// What has been written to one [`crate::Slot`] of input objects: a partial function from origin to value.
    Store,
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident $([$payload:ty = $($example:expr),+])? ($($operand:ident),*) -> $result:ident;)*) => {
        /// Where a number is used as a *count*, it is truncated and clamped: NaN and negatives are 0.
        /// Where it is an *index*, only an integer in range names an element, and -0 is 0.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Primitive {
            $($(#[$doc])* $name $(($payload))?,)*
        }

        impl Primitive {
            /// The sorts of the operands and of the result.
            pub fn signature(self) -> (&'static [Sort], Sort) {
                match self {
                    $(Self::$name { .. } => (&[$(Sort::$operand),*], Sort::$result),)*
                }
            }

            /// Every primitive, for tests that none may miss. Those that take a kind come with several.
            pub fn all() -> Vec<Self> {
                [$(primitives!(@examples $name $($($example),+)?)),*].concat()
            }
        }
    };
    (@examples $name:ident) => { vec![Self::$name] };
    (@examples $name:ident $($example:expr),+) => { vec![$(Self::$name($example)),+] };
}

primitives! {
    Not(Bool) -> Bool;
    And(Bool, Bool) -> Bool;
    Or(Bool, Bool) -> Bool;

    Add(Num, Num) -> Num;
    Sub(Num, Num) -> Num;
    Mul(Num, Num) -> Num;
    Div(Num, Num) -> Num;
    /// `%`
    Rem(Num, Num) -> Num;
    Neg(Num) -> Num;
    Lt(Num, Num) -> Bool;
    Le(Num, Num) -> Bool;
    /// `===`
    NumEq(Num, Num) -> Bool;
    /// `Math.min`, and so on down to `Math.round`.
    Min(Num, Num) -> Num;
    Max(Num, Num) -> Num;
    Abs(Num) -> Num;
    Floor(Num) -> Num;
    Ceil(Num) -> Num;
    Trunc(Num) -> Num;
    Round(Num) -> Num;
    IsNaN(Num) -> Bool;
    IsFinite(Num) -> Bool;
    IsInteger(Num) -> Bool;
    BitAnd(Num, Num) -> Num;
    BitOr(Num, Num) -> Num;
    BitXor(Num, Num) -> Num;
    /// `<<`
    Shl(Num, Num) -> Num;
    /// `>>`
    Shr(Num, Num) -> Num;
    /// `>>>`
    Ushr(Num, Num) -> Num;
    Imul(Num, Num) -> Num;
    Clz32(Num) -> Num;

    StrEq(Str, Str) -> Bool;
    StrLt(Str, Str) -> Bool;
    StrLength(Str) -> Num;
    StrAppend(Str, Str) -> Str;
    /// The first *count* units.
    StrTake(Str, Num) -> Str;
    /// All but the first *count* units.
    StrDrop(Str, Num) -> Str;
    /// `text.indexOf(part, from)`
    StrIndexOf(Str, Str, Num) -> Num;
    /// `text.lastIndexOf(part)`
    StrLastIndexOf(Str, Str) -> Num;
    /// `text.split(separator)`. With an empty separator, one string for each unit.
    StrSplit(Str, Str) -> List;
    /// The unit at an *index*, or NaN.
    UnitAt(Str, Num) -> Num;
    /// `String.fromCharCode(unit)`
    FromUnit(Num) -> Str;
    /// Whether it is one of [`INHERITED_NAMES`].
    IsInheritedName(Str) -> Bool;

    OfBool(Bool) -> Val;
    OfNum(Num) -> Val;
    OfStr(Str) -> Val;
    /// [`crate::Value::Inherited`]
    OfInherited(Str) -> Val;
    /// A fresh array, typed array or `Set` with exactly these items.
    OfItems[Kind = Kind::Array, Kind::Set](List) -> Val;
    /// A fresh object, bare object or error with exactly these fields.
    OfFields[Kind = Kind::Object, Kind::BareObject](Fields) -> Val;
    /// A fresh `Map`.
    OfEntries(Entries) -> Val;
    /// False for a value that is no boolean.
    AsBool(Val) -> Bool;
    /// NaN for a value that is no number.
    AsNum(Val) -> Num;
    /// Empty for a value that is no string, as the next three are for one with other contents.
    AsStr(Val) -> Str;
    AsItems(Val) -> List;
    AsFields(Val) -> Fields;
    AsEntries(Val) -> Entries;
    Is[Kind = Kind::Undefined, Kind::Null, Kind::Hole, Kind::Bool, Kind::Num, Kind::Str, Kind::Array, Kind::Set,
        Kind::Map, Kind::Object](Val) -> Bool;
    /// SameValueZero. Two objects are the same when their origins are equal; it is never asked of two fresh ones.
    Same(Val, Val) -> Bool;

    NoItems() -> List;
    Length(List) -> Num;
    /// Whether the number is an *index* of the list.
    HasIndex(List, Num) -> Bool;
    /// The item at an *index*, which may be a hole, or `undefined`.
    At(List, Num) -> Val;
    /// Replaces the item at an *index*. Without such an item, changes nothing.
    SetAt(List, Num, Val) -> List;
    Push(List, Val) -> List;
    Append(List, List) -> List;
    /// The first *count* items.
    Take(List, Num) -> List;
    /// All but the first *count* items.
    Drop(List, Num) -> List;
    Reverse(List) -> List;
    /// *count* times the value. The count is below 2^24 wherever the result is used.
    Repeat(Val, Num) -> List;
    /// Whether an item is the [`Self::Same`].
    SetHas(List, Val) -> Bool;
    /// Appends the value, -0 as 0, unless an item is the [`Self::Same`].
    SetAdd(List, Val) -> List;
    /// Removes every item that is the [`Self::Same`].
    SetDelete(List, Val) -> List;

    NoFields() -> Fields;
    FieldHas(Fields, Str) -> Bool;
    /// The own property, or `undefined`.
    FieldGet(Fields, Str) -> Val;
    /// Defines an own property. A known key keeps its place. A new one goes last, unless it is an
    /// [array index](crate::Str::array_index): then before the first key that is none, or a greater one.
    FieldSet(Fields, Str, Val) -> Fields;
    FieldDelete(Fields, Str) -> Fields;
    /// [`Self::FieldSet`] on the first operand, for each field of the second in order.
    FieldMerge(Fields, Fields) -> Fields;
    /// As strings.
    FieldKeys(Fields) -> List;
    FieldValues(Fields) -> List;
    /// A fresh array `[key, value]` for each field.
    FieldPairs(Fields) -> List;

    NoEntries() -> Entries;
    /// Whether a key is the [`Self::Same`].
    MapHas(Entries, Val) -> Bool;
    /// The value of the first such key, or `undefined`.
    MapGet(Entries, Val) -> Val;
    /// Replaces the value of the first such key, or appends the entry, with a key -0 as 0.
    MapSet(Entries, Val, Val) -> Entries;
    /// Removes every such entry.
    MapDelete(Entries, Val) -> Entries;
    MapKeys(Entries) -> List;
    MapValues(Entries) -> List;
    /// A fresh array `[key, value]` for each entry.
    MapPairs(Entries) -> List;

    /// What the store holds for the origin of an object, or else the last operand.
    StoreGet(Store, Val, Val) -> Val;
    /// Makes the store hold the last operand for the origin of an object.
    StoreSet(Store, Val, Val) -> Store;
}
