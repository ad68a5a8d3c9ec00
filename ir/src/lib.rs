//! The vocabulary that the stages share: types, values and their wire codec, the IR and proof hints.
//!
//! It knows nothing of any stage.

mod assumption;
mod hint;
mod primitive;
mod program;
mod run;
mod types;
mod value;

pub use assumption::{Assumptions, Named};
pub use hint::{Hint, Invariant};
pub use primitive::{INHERITED_NAMES, Primitive, Sort};
pub use program::{Block, Comparison, Expr, Label, Model, Opaque, OpaqueId, Program, Slot, Stmt, Var, Variable};
pub use run::{CallbackCall, Datum, Ending, OpaqueCall, Outcome, Run, Script, Trial};
pub use types::{Index, Overload, Parameter, Property, Signature, Type};
pub use value::{Contents, Element, Kind, Num, Object, Origin, Str, Value};
