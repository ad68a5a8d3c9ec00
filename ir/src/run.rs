//! Single runs of a function: in V8, and in a model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Num, OpaqueId, Origin, Str, Value};

/// A function with all that it reaches, as the body of a strict JavaScript function that returns it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    pub source: String,
    /// For each line of `source`, the file and line that it came from.
    #[serde(default, skip)]
    pub lines: Vec<Option<(String, usize)>>,
}

/// One call as V8 ran it. Objects of the arguments, and those that callbacks made, are [`Origin::Input`]s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// As they were before the call.
    pub arguments: Vec<Value>,
    /// Input objects in it are as they were before the call, too.
    pub ending: Ending,
    /// Each input object that the call changed, with its new contents; input objects inside it are as before.
    pub changed: Vec<Value>,
    pub calls: Vec<CallbackCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallbackCall {
    pub function: Value,
    pub arguments: Vec<Value>,
    pub ending: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    Return(Value),
    Throw(Value),
}

/// A value of any [`crate::Sort`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Bool(bool),
    Num(Num),
    Str(Str),
    Val(Value),
    List(Vec<Value>),
    Fields(Vec<(Str, Value)>),
    Entries(Vec<(Value, Value)>),
    Store(BTreeMap<Origin, Value>),
}

/// How a program ended, and its observed variables at that moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub ending: Ending,
    pub observed: Vec<Datum>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpaqueCall {
    pub opaque: OpaqueId,
    pub operands: Vec<Value>,
    pub ending: Ending,
}

/// A [`Run`] in the terms of a program. A back end's model must give `expected` on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// One for each parameter.
    pub arguments: Vec<Value>,
    /// What opaque functions gave in V8. Any other call of one returns `undefined`.
    pub table: Vec<OpaqueCall>,
    pub expected: Outcome,
}
