//! Why nothing could be timed.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("cannot read the sample {}", path.display())]
    #[diagnostic(code(sample_file), help("`--sample @FILE` takes a JSON file, or a module with a default export"))]
    SampleFile { path: PathBuf, source: std::io::Error },

    #[error("the sample does not give a list of arguments: {detail}")]
    #[diagnostic(
        code(bad_sample),
        help("give one array that holds all the arguments, such as `--sample '[[3, 1, 2], 2]'`")
    )]
    BadSample { detail: String },

    #[error("the sample does not satisfy the assumptions: {detail}")]
    #[diagnostic(code(sample_outside_assumptions), help("change the sample, or drop the assumption"))]
    OutsideAssumptions { detail: String },

    #[error("the original does not return on the sample: {detail}")]
    #[diagnostic(code(sample_fails), help("give one array that holds all the arguments, valid and not too large"))]
    OriginalFails { detail: String },

    #[error("could not build an input to time the function on: {detail}")]
    #[diagnostic(code(no_benchmark_input), help("give realistic arguments with `--sample`"))]
    NoInput { detail: String },

    #[error("the rewrite does not return on the benchmark's input: {detail}")]
    #[diagnostic(code(rewrite_fails), help("compare the two functions with `faithful check`"))]
    RewriteFails { detail: String },

    #[error("cannot run the benchmark on your Node: {detail}")]
    #[diagnostic(code(no_node), help("put Node 18 or later on PATH, or use the default runtime"))]
    Node { detail: String },

    #[error("the benchmark was cancelled")]
    #[diagnostic(code(cancelled))]
    Cancelled,

    #[error(transparent)]
    #[diagnostic(transparent)]
    Sandbox(faithful_sandbox::Error),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Toolchain(#[from] faithful_toolchain::Error),
}

impl From<faithful_sandbox::Error> for Error {
    fn from(error: faithful_sandbox::Error) -> Self {
        match error {
            faithful_sandbox::Error::Cancelled => Self::Cancelled,
            faithful_sandbox::Error::Toolchain(error) => Self::Toolchain(error),
            other => Self::Sandbox(other),
        }
    }
}

impl Error {
    /// Blames the code under test for what it can cause: a throw, a hang or a full heap.
    pub(crate) fn blaming(blame: fn(String) -> Self) -> impl Fn(faithful_sandbox::Error) -> Self {
        use faithful_sandbox::Error::{Failed, OutOfMemory, Timeout};
        move |error| match error {
            Failed { message } => blame(message),
            Timeout => blame("it takes too long".into()),
            OutOfMemory => blame("it runs out of memory".into()),
            other => other.into(),
        }
    }
}
