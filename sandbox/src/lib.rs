//! Runs JavaScript in V8 under limits, and drives the TypeScript compiler.
//!
//! It knows nothing of labels.

mod compiler;
mod error;
mod worker;

pub use compiler::{Compiler, Declared, Diagnostic, Files, Rewrite, Target};
pub use error::Error;
pub use worker::{Program, Worker};
