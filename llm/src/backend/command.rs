//! Any program that reads a prompt on standard input and writes the reply to standard output.

use super::{
    Backend, Call,
    program::{self, Program},
};
use crate::{Ending, Error, Reply, Settings};

pub(super) struct Command {
    program: Program,
    arguments: Vec<String>,
    name: String,
}

impl Command {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let help = "set FAITHFUL_COMMAND to a program that reads a prompt on standard input and prints the reply";
        let invalid = |message: &str| Error::Settings { message: settings.without_keys(message), help };
        let line = settings.environment.get("FAITHFUL_COMMAND");
        let line = line.ok_or_else(|| invalid("the back end `command` needs FAITHFUL_COMMAND"))?;
        let find = |name: &str| Program::find(name, settings.environment.clone());
        // A path may hold spaces, so the whole value is tried first.
        let (program, arguments) = match find(line) {
            Some(program) => (program, vec![]),
            None => {
                let words = shlex::split(line).ok_or_else(|| invalid("FAITHFUL_COMMAND has an unclosed quote"))?;
                let (name, arguments) = words.split_first().ok_or_else(|| invalid("FAITHFUL_COMMAND is empty"))?;
                let missing = || invalid(&format!("FAITHFUL_COMMAND names `{name}`, which is no program"));
                (find(name).ok_or_else(missing)?, arguments.to_vec())
            }
        };
        let name = settings.model_or(&program.path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self { program, arguments, name })
    }
}

impl Backend for Command {
    fn name(&self) -> &str {
        &self.name
    }

    fn ask(&self, prompt: &str, effort: &str, call: &Call) -> Result<Reply, Error> {
        let command = self.program.command().args(&self.arguments);
        let output =
            program::run(command.env("FAITHFUL_MODEL", &self.name).env("FAITHFUL_EFFORT", effort), prompt, call)?;
        if !output.success() {
            return Err(Error::failed(format!("the command {}", output.end), program::last_words(&output)));
        }
        Ok(Reply { text: output.stdout, ending: Ending::Complete, tokens: None })
    }

    fn probe(&self, _: &Call) -> Result<String, Error> {
        Ok(format!("{} exists, and was not run", self.program.path.display()))
    }
}
