//! Pairs of functions, from TypeScript to a verdict.

mod bounds;
mod caught;
mod driving;
mod support;
mod verified;
