//! The lowering, against V8. The cases are the TypeScript files beside this one.
#![cfg(test)]

mod agreement;
mod docs;
mod generated;
mod pairs;
mod random;
mod refusals;
mod support;
