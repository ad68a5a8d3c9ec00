//! Why a function is not translated. A refused function is still tested.

use serde::Serialize;

macro_rules! codes {
    ($($variant:ident $name:literal $meaning:literal $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The code as it is printed, what it covers, and what the user can do.
            pub fn describe(self) -> (&'static str, &'static str, &'static str) {
                match self { $(Self::$variant => ($name, $meaning, $help),)* }
            }
        }
    };
}

codes! {
    Syntax "unsupported_syntax" "a construct outside the subset, such as a class or a getter"
        "write it with functions and plain objects";
    Builtin "unsupported_builtin" "a built-in that has no model"
        "compute it outside the function and pass the result in";
    Type "unsupported_type" "a parameter type or an operation on a value that has no model"
        "narrow the type to primitives, arrays, plain objects, `Map` and `Set`";
    FunctionValue "function_value" "a function, regex or iterator that is stored, returned or chosen at run time"
        "use it where it is made";
    Recursion "recursion" "recursion whose effects have no model"
        "pass what it needs as arguments, and return what it computes";
    SharedObject "shared_object" "a new object that may be in two places when it is written or returned"
        "make a separate object for each place";
    StaleAlias "stale_alias" "an object that is used under one name after a write under another"
        "write and read it under one name";
    FreshIdentity "fresh_identity" "new objects that are compared by identity, or used as keys"
        "compare an id instead";
    MixedWrite "mixed_write" "a write to an object that may be an argument or a new one"
        "copy the argument first, or write to each in a branch of its own";
    ConstantEscapes "constant_escapes" "a module constant or a regex match that is written or returned"
        "return a copy";
    WritesWithCallbacks "writes_with_callbacks" "a write to an argument where a callback or opaque code could see it"
        "write to a copy of the argument";
    ChangingCollection "changing_collection" "a `Map` or `Set` that gains or loses entries while a loop walks it"
        "loop over a copy, as in `[...set]`";
    AbsentImport "absent_import" "a package that is not installed"
        "install the project's dependencies";
    TooComplex "too_complex" "code or data past the limits of size and nesting"
        "check a smaller function";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct Refusal {
    pub code: &'static str,
    pub message: String,
    pub help: &'static str,
    pub file: String,
    pub line: usize,
}

/// Everything that blocks a translation, in the order in which it would run. Never empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{}", self.first())]
pub struct Refusals(pub(super) Vec<Refusal>);

impl Refusals {
    pub fn first(&self) -> &Refusal {
        &self.0[0]
    }

    pub fn all(&self) -> &[Refusal] {
        &self.0
    }
}

/// Why lowering does not go on to the next statement.
#[derive(Clone, Debug)]
pub(super) enum Stop {
    /// Control has left, by a jump, a throw or the end of the function.
    Left,
    Refused(Box<Refusal>),
}

pub(super) type Lowered<T> = Result<T, Stop>;

impl IntoIterator for Refusals {
    type Item = Refusal;
    type IntoIter = std::vec::IntoIter<Refusal>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
