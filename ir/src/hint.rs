//! What a rule tells the prover. A hint only steers the search, so a wrong one proves nothing.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    /// The variable of the rewrite that the invariant is about.
    pub variable: String,
    pub invariant: Invariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Invariant {
    /// For every key, looking it up gives what the original's scan gives on the elements consumed so far.
    Index,
    /// At every iteration, the set has the members of the original's array.
    Members,
    /// At every iteration, the accumulator equals the original's.
    Accumulator,
    /// The loop has what the original's chain gives on the elements consumed so far, and the rest cannot change it.
    Prefix,
}
