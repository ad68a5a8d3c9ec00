//! A program of the user's own, which runs with their environment.

use std::path::PathBuf;

use faithful_toolchain::{Command, End, Output};

use super::{Call, MOST_BYTES};
use crate::{Environment, Error, error::causes};

pub(super) struct Program {
    pub path: PathBuf,
    environment: Environment,
}

impl Program {
    pub fn find(name: &str, environment: Environment) -> Option<Self> {
        let path = which::which_in(name, environment.get("PATH"), std::env::current_dir().ok()?).ok()?;
        Some(Self { path, environment })
    }

    /// It may hold a whole model, so its memory is not capped.
    pub fn command(&self) -> Command {
        let command = Command::new(&self.path).memory(u64::MAX).output_cap(MOST_BYTES);
        self.environment.0.iter().fold(command, |command, (name, value)| command.env(name, value))
    }
}

pub(super) fn run(command: Command, input: &str, call: &Call) -> Result<Output, Error> {
    let output = command.cancel(call.cancel).run(input, call.time);
    let output = output.map_err(|error| Error::failed("the back end did not start", causes(&error)))?;
    match output.end {
        End::TimedOut => Err(Error::Timeout(call.time)),
        End::Cancelled => Err(Error::Cancelled),
        _ => Ok(output),
    }
}

/// Programs say what went wrong last.
pub(super) fn last_words(output: &Output) -> &str {
    output.stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default()
}
