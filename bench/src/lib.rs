//! Times two functions, with a confidence interval on their ratio.
//!
//! It knows nothing of labels.

mod error;
mod experiment;
mod protocol;
mod report;
mod runner;
mod sample;
mod statistics;
mod transpile;

pub use error::Error;
pub use experiment::{Bench, Options, Subject};
pub use report::{AtSize, Crossover, Input, Measurement, Source, Speedup, Verdict};
pub use runner::Runtime;
pub use sample::Sample;
