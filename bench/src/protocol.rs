//! What the worker is asked, and what it answers. `js/protocol.ts` mirrors it.

use faithful_ir::{Named, Signature};
use serde::{Deserialize, Serialize};

/// How to build the arguments. Only the worker looks inside.
pub(crate) type Recipe = serde_json::Value;

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Request<'a> {
    /// Answered by `Result<Prepared, Obstacle>`.
    Prepare { subject: Subject<'a> },
    /// Answered by `true`.
    Load { source: &'a str, recipe: &'a Recipe },
    /// Answered by the nanoseconds that a call takes. With `size`, on the input truncated to it.
    Time { size: Option<usize>, warm_up_ms: u32, measure_ms: u32 },
}

#[derive(Serialize)]
pub(crate) struct Subject<'a> {
    pub signature: &'a Signature,
    pub original: &'a str,
    pub named: &'a [Named],
    pub precondition: Option<&'a str>,
    pub sample: Option<&'a str>,
    pub seed: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Prepared {
    pub recipe: Recipe,
    pub size: usize,
    pub smaller_sizes: Vec<usize>,
    pub arguments: Vec<String>,
    pub engine: String,
}

#[derive(Deserialize)]
#[serde(tag = "cause", content = "detail", rename_all = "camelCase")]
pub(crate) enum Obstacle {
    Sample(String),
    Assumptions(String),
    Original(String),
}
