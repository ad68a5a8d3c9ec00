//! The four ways to reach a model.

mod anthropic;
mod codex;
mod command;
mod http;
mod openai;
mod program;

use std::time::Duration;

use faithful_toolchain::Cancel;

use crate::{
    Error, Reply, Settings,
    settings::Kind::{Anthropic, Codex, Command, OpenAi},
};

/// Far more than any model writes in one reply.
const MOST_BYTES: usize = 8 << 20;

/// The limits of one call, its retries included.
pub(crate) struct Call<'a> {
    pub time: Duration,
    pub cancel: &'a Cancel,
}

pub(crate) trait Backend: Send + Sync {
    fn name(&self) -> &str;

    fn ask(&self, prompt: &str, effort: &str, call: &Call) -> Result<Reply, Error>;

    fn probe(&self, call: &Call) -> Result<String, Error>;
}

pub(crate) fn of(settings: &Settings) -> Result<Box<dyn Backend>, Error> {
    Ok(match settings.kind {
        Codex => Box::new(codex::Codex::new(settings)?),
        OpenAi => Box::new(openai::OpenAi::new(settings)?),
        Anthropic => Box::new(anthropic::Anthropic::new(settings)?),
        Command => Box::new(command::Command::new(settings)?),
    })
}
