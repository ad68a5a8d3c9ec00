//! What is known at one point of the program: the value of each variable, and where each new object lives.

use std::{collections::BTreeMap, rc::Rc};

use faithful_ir::{Kind, Str};

use super::{
    calls::Closure,
    facts::Facts,
    opaque::Host,
    refusal::Refusal,
    shape::{Shape, Texts},
    term::Term,
};

/// One instance of a variable of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SlotId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId(pub usize);

/// Its shape covers the new objects that were given to a callback or stored in an argument.
pub const ESCAPED: CellId = CellId(0);

/// A `Val` term with its static type.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub term: Term,
    pub shape: Shape,
}

/// What an expression evaluates to. Only the first two exist at run time.
#[derive(Clone, Debug, PartialEq)]
pub enum Val<'a> {
    /// Contains no new object, so it can be copied freely.
    Plain(Data),
    /// May be a new object. All names for it share the cell, and so see each other's writes.
    Cell(CellId),
    Function(Rc<Closure<'a>>),
    /// A global, or a path from one, such as `Math.max`.
    Builtin(Rc<str>),
    Host(Rc<Host>),
    /// Arguments or a pair that no array has been made for yet.
    Pack(Rc<[Val<'a>]>),
    /// A function that calls its argument on each element.
    Iterator(Rc<Val<'a>>),
    /// The option whose position a `Num` gives. At most one of them is data.
    OneOf(Term, Rc<[Val<'a>]>),
    /// Refused only if it is used.
    Unusable(Rc<Refusal>),
}

impl Val<'_> {
    /// Whether it may be a function that has this variable in scope.
    pub fn captures(&self, slot: SlotId) -> bool {
        match self {
            Self::Function(closure) => closure.frame.scope.holds(slot),
            Self::OneOf(_, options) => options.iter().any(|option| option.captures(slot)),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Holds its own copy.
    Root(Data),
    /// Whatever is at one key of another cell. A write through it is written back at once.
    View(View),
    /// The first cell if the condition holds, else the second.
    Either(Term, CellId, CellId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub parent: CellId,
    /// What the parent is.
    pub kind: Kind,
    pub key: Key,
    /// Whether the key is known to be there.
    pub present: bool,
}

/// An index (a `Num`), a property name (a `Str`) or a key of a `Map` (a `Val`).
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub term: Term,
    /// The members that it can name.
    pub names: Texts,
    /// Whether it is a number, or was converted from one.
    pub numeric: bool,
    /// Of a key that is set in a `Map`.
    pub shape: Shape,
}

impl Key {
    pub fn unknown(term: Term) -> Self {
        Self { term, names: None, numeric: false, shape: Shape::default() }
    }

    pub fn name(&self) -> Option<&Str> {
        self.names.as_ref().filter(|names| names.len() == 1)?.first()
    }

    pub fn may_equal(&self, other: &Self) -> bool {
        self.names.as_ref().zip(other.names.as_ref()).is_none_or(|(ours, theirs)| !ours.is_disjoint(theirs))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State<'a> {
    /// A variable is missing until its declaration has run.
    pub slots: BTreeMap<SlotId, Val<'a>>,
    pub cells: BTreeMap<CellId, Cell>,
    /// One term for each observed slot of the model.
    pub observed: Vec<Term>,
    pub facts: Facts,
}

/// How many of each thing have been made. What is made later is *new* to a block that starts here.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub variables: usize,
    pub slots: usize,
    pub cells: usize,
}
