//! Pairs of functions, from TypeScript to a verdict.
#![cfg(test)]

mod bounds;
mod caught;
mod driving;
mod support;
mod verified;
