//! The vocabulary that the stages share: types, values and their wire codec, the IR and proof hints.
//!
//! It knows nothing of any stage.

mod assumption;
mod display;
mod hint;
mod interpret;
mod meaning;
mod primitive;
mod program;
mod run;
mod sort;
mod trial;
mod types;
mod value;

pub use assumption::{Assumptions, Named};
pub use hint::{Hint, Invariant};
pub use interpret::{Answers, Halt};
pub use primitive::{INHERITED_NAMES, Primitive, Sort};
pub use program::{Block, Comparison, Expr, Label, Model, Opaque, OpaqueId, Program, Slot, Stmt, Var, Variable};
pub use run::{CallbackCall, Datum, Ending, OpaqueCall, Outcome, Run, Script, Trial};
pub use sort::sort_call;
pub use trial::{Disagreement, Oracle};
pub use types::{Index, Overload, Parameter, Property, Signature, Type};
pub use value::{Contents, Element, Kind, Num, Object, Origin, Str, Value};
