//! The IR: a small imperative language over immutable values.
//!
//! Calls are inlined and every check that JavaScript makes is spelled out, so expressions are total and pure.
//! Writes to objects that the function made are assignments; writes to its arguments go to stores.

use crate::{Kind, Named, Num, Primitive, Signature, Sort, Str, Type};

/// What a theorem or a query is about: for all arguments that the model admits, unless `original` never ends,
/// neither side is stuck, and both end alike with equal `observed` variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub model: Model,
    pub original: Program,
    pub rewrite: Program,
}

/// What programs that are compared have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// Has one overload, which admits the arguments of every declared one. A rest parameter is one fresh array.
    pub signature: Signature,
    /// `PureCallbacks` is already applied to the programs. The others restrict the arguments.
    pub named: Vec<Named>,
    /// The user's assumptions. Arguments are admitted unless this returns `false`, throws or never ends.
    pub precondition: Option<Program>,
    pub opaques: Vec<Opaque>,
    /// What each of a program's `observed` variables stands for.
    pub observed: Vec<Slot>,
}

/// Something besides the result that a caller can see.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// A `Store` of the value that was written to this property.
    Property(Str),
    /// A `Store` of the whole new contents of inputs of this kind, each as a fresh object.
    Contents(Kind),
    /// A `List` with a fresh array `[function, ...arguments]` for each call of a callback. For a call as a method,
    /// `function` is a fresh array `[function, this]`.
    Calls,
}

/// An uninterpreted function. Claims hold whatever it computes, provided that it is deterministic.
#[derive(Clone, Debug, PartialEq)]
pub struct Opaque {
    /// For people, as in `String#toLowerCase`.
    pub name: String,
    /// A JavaScript function that computes it. Without one it is the reply of a callback, and its operands are the
    /// callback and either how many calls of callbacks came before or, where they are pure, an array of its arguments.
    pub source: Option<String>,
    /// What it returns when it does not throw.
    pub result: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OpaqueId(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// Until it is assigned, a variable is `false`, NaN, `undefined` or empty.
    pub variables: Vec<Variable>,
    /// One `Val` for each parameter of the model's signature. Never assigned.
    pub parameters: Vec<Var>,
    /// One for each of the model's slots.
    pub observed: Vec<Var>,
    /// Control never falls off its end.
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// As in the source, where it has a name there. Not unique.
    pub name: String,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub usize);

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Assign(Var, Expr),
    If(Expr, Block, Block),
    /// `Break` with this label goes on after the block. `break`, `continue` and an inlined `return` are all this.
    Block(Label, Block),
    Break(Label),
    /// Runs the body for each item of a `List` that is evaluated once. `item` is a `Val` and `index` a `Num`;
    /// the body assigns neither, and nothing else reads them. `line` is that of the source.
    Each {
        item: Var,
        index: Var,
        list: Expr,
        body: Block,
        line: usize,
    },
    /// Runs the body again and again, until it leaves.
    Loop {
        body: Block,
        line: usize,
    },
    Return(Expr),
    Throw(Expr),
    /// JavaScript does something here that the model does not describe, so a claim must show this unreachable.
    Stuck(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Var(Var),
    Bool(bool),
    Num(Num),
    Str(Str),
    Undefined,
    Null,
    Hole,
    Apply(Primitive, Vec<Expr>),
    /// Condition, then, else.
    If(Box<[Expr; 3]>),
    /// The `Val` that an opaque function returns or throws. Operands are `Val`s, and always equally many.
    Opaque(OpaqueId, Vec<Expr>),
    /// Whether it throws.
    Throws(OpaqueId, Vec<Expr>),
}

impl Expr {
    pub fn sort(&self, variables: &[Variable]) -> Sort {
        match self {
            Self::Var(var) => variables[var.0].sort,
            Self::Bool(_) | Self::Throws(..) => Sort::Bool,
            Self::Num(_) => Sort::Num,
            Self::Str(_) => Sort::Str,
            Self::Undefined | Self::Null | Self::Hole | Self::Opaque(..) => Sort::Val,
            Self::Apply(primitive, _) => primitive.signature().1,
            Self::If(parts) => parts[1].sort(variables),
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Apply(_, operands) | Self::Opaque(_, operands) | Self::Throws(_, operands) => operands,
            Self::If(parts) => &parts[..],
            _ => &[],
        }
    }

    /// Calls `visit` on each read of a variable.
    pub fn each_var(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Var(var) => visit(*var),
            _ => self.operands().iter().for_each(|operand| operand.each_var(visit)),
        }
    }
}

impl Stmt {
    /// The expression that the statement itself evaluates.
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Assign(_, expr)
            | Self::If(expr, ..)
            | Self::Each { list: expr, .. }
            | Self::Return(expr)
            | Self::Throw(expr) => Some(expr),
            _ => None,
        }
    }

    /// Calls `visit` on this statement and on all inside it, in the order of the text.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::If(_, yes, no) => yes.iter().chain(no).for_each(|stmt| stmt.walk(visit)),
            Self::Block(_, body) | Self::Each { body, .. } | Self::Loop { body, .. } => {
                body.iter().for_each(|stmt| stmt.walk(visit));
            }
            _ => {}
        }
    }
}
