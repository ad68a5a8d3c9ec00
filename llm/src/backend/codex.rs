//! `codex exec`, read-only and in an empty folder. It retries and signs in by itself.

use serde_json::Value;

use super::{
    Backend, Call, openai,
    program::{self, Program},
};
use crate::{
    Ending, Error, Reply, Settings, Tokens,
    settings::{ANTHROPIC_KEY, CODEX_KEY},
};

/// A prompt holds all that is needed, so the agent has no use for the web or for the user's variables.
const CONFINED: [&str; 3] =
    [r#"approval_policy="never""#, r#"web_search="disabled""#, r#"shell_environment_policy.inherit="none""#];

pub(super) struct Codex {
    program: Program,
    model: String,
    has_key: bool,
}

impl Codex {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let mut environment = settings.environment.clone();
        environment.0.retain(|name, _| name != ANTHROPIC_KEY);
        let name = settings.environment.get("FAITHFUL_CODEX_BIN").unwrap_or("codex");
        let program = Program::find(name, environment).ok_or_else(|| Error::Settings {
            message: format!("the Codex CLI was not found as `{name}`"),
            help: "install it, set FAITHFUL_CODEX_BIN, or choose another --backend",
        })?;
        let has_key = settings.environment.get(CODEX_KEY).is_some();
        Ok(Self { program, model: settings.model_or(openai::DEFAULT_MODEL), has_key })
    }
}

impl Backend for Codex {
    fn name(&self) -> &str {
        &self.model
    }

    fn ask(&self, prompt: &str, effort: &str, call: &Call) -> Result<Reply, Error> {
        let empty = tempfile::tempdir().map_err(|error| Error::failed("cannot make a folder for Codex", error))?;
        let effort = format!(r#"model_reasoning_effort="{effort}""#);
        let command = (self.program.command().current_dir(empty.path()))
            .args(["exec", "--json", "--sandbox", "read-only", "--skip-git-repo-check", "--model", &self.model])
            .args(CONFINED.into_iter().chain([effort.as_str()]).flat_map(|setting| ["--config", setting]));
        let output = program::run(command.arg("-"), prompt, call)?;

        let events: Vec<Value> = output.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let last = |kind: &str| events.iter().rfind(|event| event["type"] == kind);
        // An `error` event may only be a reconnection, so it counts when the turn did not complete.
        let Some(completed) = last("turn.completed").filter(|_| output.success()) else {
            let failure = last("turn.failed").map(|event| &event["error"]).or(last("error"));
            let said = failure.and_then(|failure| failure["message"].as_str());
            let what = format!("Codex {} without a reply", output.end);
            return Err(Error::failed(what, said.unwrap_or(program::last_words(&output))));
        };
        let is_message = |event: &&Value| event["type"] == "item.completed" && event["item"]["type"] == "agent_message";
        let text = events.iter().rfind(is_message).and_then(|event| event["item"]["text"].as_str());
        let tokens = Tokens::read(&completed["usage"], "input_tokens", "output_tokens");
        Ok(Reply { text: text.unwrap_or_default().into(), ending: Ending::Complete, tokens })
    }

    fn probe(&self, call: &Call) -> Result<String, Error> {
        let run = |arguments: &[&str], what: &str| {
            let output = program::run(self.program.command().args(arguments), "", call)?;
            if output.success() { Ok(output.stdout) } else { Err(Error::failed(what, program::last_words(&output))) }
        };
        let version = run(&["--version"], "Codex does not run")?;
        if !self.has_key {
            run(&["login", "status"], "Codex is not signed in")?;
        }
        Ok(version.trim().into())
    }
}
