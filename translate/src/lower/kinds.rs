//! Sets of kinds.

use std::ops::{BitAnd, BitOr, Sub};

use faithful_ir::{Element, Kind};

const UNTYPED: [Kind; 17] = [
    Kind::Undefined,
    Kind::Null,
    Kind::Hole,
    Kind::Bool,
    Kind::Num,
    Kind::Str,
    Kind::BigInt,
    Kind::Inherited,
    Kind::Symbol,
    Kind::Function,
    Kind::Array,
    Kind::Set,
    Kind::Map,
    Kind::Object,
    Kind::BareObject,
    Kind::Error,
    Kind::Exotic,
];

/// Bit `n` stands for the `n`th of `UNTYPED`, followed by the typed arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kinds(u32);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const UNDEFINED: Self = Self(1);
    pub const NULL: Self = Self(1 << 1);
    pub const HOLE: Self = Self(1 << 2);
    pub const BOOL: Self = Self(1 << 3);
    pub const NUM: Self = Self(1 << 4);
    pub const STR: Self = Self(1 << 5);
    pub const BIGINT: Self = Self(1 << 6);
    pub const INHERITED: Self = Self(1 << 7);
    pub const SYMBOL: Self = Self(1 << 8);
    pub const FUNCTION: Self = Self(1 << 9);
    pub const ARRAY: Self = Self(1 << 10);
    pub const SET: Self = Self(1 << 11);
    pub const MAP: Self = Self(1 << 12);
    pub const OBJECT: Self = Self(1 << 13);
    pub const BARE: Self = Self(1 << 14);
    pub const ERROR: Self = Self(1 << 15);
    pub const EXOTIC: Self = Self(1 << 16);
    pub const TYPED: Self = Self(0x1ff << 17);
    pub const ALL: Self = Self((1 << 26) - 1);

    pub const NULLISH: Self = Self(Self::UNDEFINED.0 | Self::NULL.0);
    /// What arithmetic takes without calling anything.
    pub const NUMERIC: Self = Self(Self::NULLISH.0 | Self::BOOL.0 | Self::NUM.0);
    /// What converts to a number or a string without throwing.
    pub const SIMPLE: Self = Self(Self::NUMERIC.0 | Self::STR.0);
    pub const PRIMITIVE: Self = Self(Self::SIMPLE.0 | Self::BIGINT.0 | Self::SYMBOL.0);
    pub const LIST: Self = Self(Self::ARRAY.0 | Self::TYPED.0);
    pub const RECORD: Self = Self(Self::OBJECT.0 | Self::BARE.0);
    /// What `any` may be.
    pub const ANY: Self = Self(Self::ALL.0 & !Self::HOLE.0 & !Self::INHERITED.0);

    fn universe() -> impl Iterator<Item = Kind> {
        UNTYPED.into_iter().chain(Element::ALL.map(Kind::Typed))
    }

    pub fn iter(self) -> impl Iterator<Item = Kind> {
        Self::universe().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, kind)| kind)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Each kind as a set of its own.
    pub fn singly(self) -> Vec<Self> {
        self.iter().map(Self::from).collect()
    }

    /// The first kind, as a TypeScript user would call it.
    pub fn describe(self) -> &'static str {
        match self.iter().next() {
            None => "a value that cannot exist",
            Some(Kind::Undefined | Kind::Hole) => "`undefined`",
            Some(Kind::Null) => "`null`",
            Some(Kind::Bool) => "a boolean",
            Some(Kind::Num) => "a number",
            Some(Kind::Str) => "a string",
            Some(Kind::BigInt) => "a bigint",
            Some(Kind::Inherited) => "a property of `Object.prototype`",
            Some(Kind::Symbol) => "a symbol",
            Some(Kind::Function) => "a function",
            Some(Kind::Array) => "an array",
            Some(Kind::Typed(_)) => "a typed array",
            Some(Kind::Set) => "a `Set`",
            Some(Kind::Map) => "a `Map`",
            Some(Kind::Object | Kind::BareObject) => "an object",
            Some(Kind::Error) => "an error",
            Some(Kind::Exotic) => "a date, a regex or an instance of a class",
        }
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn only(self) -> Option<Kind> {
        self.iter().next().filter(|_| self.len() == 1)
    }

    pub fn meets(self, other: impl Into<Self>) -> bool {
        !(self & other.into()).is_empty()
    }

    pub fn within(self, other: Self) -> bool {
        (self - other).is_empty()
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Self {
        Self(Self::universe().position(|known| known == kind).map_or(0, |bit| 1 << bit))
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Kinds {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
