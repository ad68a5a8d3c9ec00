//! Declared types, as the TypeScript checker describes them.

use serde::{Deserialize, Serialize};

use crate::{Element, Value};

/// The inputs that a function is checked on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// One entry for a function without overloads.
    pub overloads: Vec<Overload>,
    /// What [`Type::Named`] refers to. Only recursive types need an entry.
    #[serde(default)]
    pub definitions: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overload {
    pub parameters: Vec<Parameter>,
    pub result: Type,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// Includes `undefined` when optional. For a rest parameter, the type of the whole array.
    #[serde(rename = "type")]
    pub ty: Type,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub rest: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Type {
    /// `any` and `unknown`.
    Any,
    Never,
    /// `undefined` and `void`.
    Undefined,
    Null,
    Boolean,
    Number,
    BigInt,
    String,
    Symbol,
    /// One boolean, number, bigint or string.
    Literal {
        value: Value,
    },
    /// A template literal type: `texts` has one more entry than `holes`.
    Template {
        texts: Vec<String>,
        holes: Vec<Type>,
    },
    Union {
        members: Vec<Type>,
    },
    Array {
        element: Box<Type>,
    },
    /// The first `required` elements are always there. `rest` is the type of each further element.
    Tuple {
        elements: Vec<Type>,
        required: usize,
        rest: Option<Box<Type>>,
    },
    TypedArray {
        element: Element,
    },
    /// Plain data, which may have undeclared keys. With `index`, a dictionary.
    Object {
        properties: Vec<Property>,
        index: Option<Index>,
    },
    Map {
        key: Box<Type>,
        value: Box<Type>,
    },
    Set {
        element: Box<Type>,
    },
    Date,
    RegExp,
    Function {
        call: Box<Overload>,
    },
    /// A type parameter: any value of its constraint.
    Generic {
        name: String,
        constraint: Box<Type>,
    },
    /// An entry of [`Signature::definitions`].
    Named {
        definition: usize,
    },
    /// A type of which no value can be built, as TypeScript prints it.
    Unsupported {
        text: String,
        /// If every value is an object: those of its fields that are plain data. Tests may use a stand-in with these.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fields: Option<Vec<Property>>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    /// Includes `undefined` when optional: the key may be absent, or present with `undefined`.
    #[serde(rename = "type")]
    pub ty: Type,
    #[serde(default)]
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub key: Box<Type>,
    pub value: Box<Type>,
}
