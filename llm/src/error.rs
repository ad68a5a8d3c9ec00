//! Why there is no reply.

use std::{io, path::PathBuf, time::Duration};

/// A server's or a program's own words are cut here.
const MOST_QUOTED: usize = 400;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("{message}")]
    #[diagnostic(code(model_settings), help("{help}"))]
    Settings { message: String, help: &'static str },

    #[error("{what}: {said}")]
    #[diagnostic(code(model_failed), help("{help}"))]
    Failed { what: String, said: String, help: &'static str },

    #[error("the model gave no reply within {:.1} s", .0.as_secs_f64())]
    #[diagnostic(code(model_timeout), help("raise FAITHFUL_CODEX_TIMEOUT_MS, --minutes or --proof-minutes"))]
    Timeout(Duration),

    #[error("the run was cancelled")]
    #[diagnostic(code(cancelled))]
    Cancelled,

    #[error("the recording has no further reply")]
    #[diagnostic(code(recording_ended))]
    RecordingEnded,

    #[error("cannot use the recording {}", path.display())]
    #[diagnostic(code(bad_recording), help("--record takes a new or empty folder, and --replay one that a run wrote"))]
    Recording { path: PathBuf, source: io::Error },
}

impl Error {
    pub(crate) fn failed(what: impl Into<String>, said: impl ToString) -> Self {
        Self::Failed { what: what.into(), said: said.to_string(), help: "run `faithful doctor` with the same back end" }
    }

    /// Cuts only afterwards, so that no part of a key is left.
    pub(crate) fn with_text(self, clean: impl Fn(&str) -> String) -> Self {
        let Self::Failed { what, said, help } = self else { return self };
        let said: String = clean(&said).split_whitespace().collect::<Vec<_>>().join(" ");
        let said = if said.is_empty() { "it said nothing".into() } else { said.chars().take(MOST_QUOTED).collect() };
        Self::Failed { what: clean(&what), said, help }
    }
}

/// The error and all that led to it, on one line.
pub(crate) fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
