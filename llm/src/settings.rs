//! Which model to ask. Only the command line and the environment choose: no file of a repository is read.

use std::{collections::BTreeMap, ffi::OsString, fmt, time::Duration};

use crate::Error;

pub(crate) const OPENAI_KEY: &str = "OPENAI_API_KEY";
pub(crate) const ANTHROPIC_KEY: &str = "ANTHROPIC_API_KEY";
pub(crate) const CODEX_KEY: &str = "CODEX_API_KEY";
/// Local servers are given placeholders such as `none`, which would blot out words of the code.
const SHORTEST_SECRET: usize = 8;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Default)]
pub struct Environment(pub BTreeMap<OsString, OsString>);

impl Environment {
    pub fn of_this_process() -> Self {
        Self(std::env::vars_os().collect())
    }

    /// An empty variable counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&OsString::from(name))?.to_str().map(str::trim).filter(|value| !value.is_empty())
    }
}

/// It holds keys.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Environment")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Codex,
    OpenAi,
    Anthropic,
    Command,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Codex, Self::OpenAi, Self::Anthropic, Self::Command];

    pub fn name(self) -> &'static str {
        match self {
            Self::Codex => "codex",
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Command => "command",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) kind: Kind,
    pub(crate) model: Option<String>,
    pub(crate) effort: String,
    pub(crate) proof_effort: String,
    pub(crate) timeout: Duration,
    pub(crate) environment: Environment,
}

impl Settings {
    /// `None` unless the user opted in. The arguments come before their variables.
    pub fn choose(backend: Option<&str>, model: Option<&str>, environment: Environment) -> Result<Option<Self>, Error> {
        let invalid = |message, help| Error::Settings { message, help };
        let model = model.or(environment.get("FAITHFUL_MODEL")).map(String::from);
        let kind = match backend.or(environment.get("FAITHFUL_BACKEND")) {
            None if model.is_none() => return Ok(None),
            None => Kind::Codex,
            Some(name) => {
                Kind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
                    invalid(format!("there is no back end `{name}`"), "choose codex, openai, anthropic or command")
                })?
            }
        };
        let effort = |variable, default| match environment.get(variable).unwrap_or(default) {
            word if word.bytes().all(|byte| byte.is_ascii_alphabetic()) => Ok(word.to_ascii_lowercase()),
            other => Err(invalid(format!("{variable} is `{other}`"), "give one word, such as low, medium or high")),
        };
        let timeout = match environment.get("FAITHFUL_CODEX_TIMEOUT_MS").map(|text| (text, text.parse::<u32>())) {
            None => DEFAULT_TIMEOUT,
            Some((_, Ok(milliseconds @ 1..))) => Duration::from_millis(milliseconds.into()),
            Some((text, _)) => {
                let message = format!("FAITHFUL_CODEX_TIMEOUT_MS is `{text}`");
                return Err(invalid(message, "give a whole number of milliseconds, such as 300000"));
            }
        };
        let (effort, proof_effort) = (effort("FAITHFUL_EFFORT", "low")?, effort("FAITHFUL_PROOF_EFFORT", "high")?);
        Ok(Some(Self { kind, model, effort, proof_effort, timeout, environment }))
    }

    pub(crate) fn model_or(&self, default: &str) -> String {
        self.model.as_deref().unwrap_or(default).into()
    }

    pub(crate) fn without_keys(&self, text: &str) -> String {
        let keys = [OPENAI_KEY, ANTHROPIC_KEY, CODEX_KEY].into_iter().filter_map(|name| self.environment.get(name));
        keys.filter(|key| key.len() >= SHORTEST_SECRET).fold(text.into(), |text, key| text.replace(key, "[key]"))
    }
}
