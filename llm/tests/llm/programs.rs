use std::{fs, path::Path};

use faithful_llm::{Error, Tokens};
use faithful_toolchain::Cancel;
use tempfile::TempDir;

use crate::{
    ask, assert_fails, open,
    scripted::{KEY, printing, program},
};

#[test]
fn codex_runs_read_only_in_an_empty_folder() {
    let folder = TempDir::new().unwrap();
    let look =
        format!("{{ ls -A; echo \"$ANTHROPIC_API_KEY\"; }} > \"$here/seen\"\n{}", printing("codex", "the reply"));
    let limited = r#"echo '{"type":"turn.failed","error":{"message":"429: usage limit"}}'; exit 1"#;
    let scripts =
        [look, limited.into(), "echo garbage".into(), "echo 1.0".into(), "echo 'Not logged in' >&2; exit 1".into()];
    let variables = [("FAITHFUL_CODEX_BIN", &*program(folder.path(), &scripts)), ("ANTHROPIC_API_KEY", KEY)];
    let (model, _recording) = open("codex", &variables).unwrap();

    let reply = ask(&model, "the prompt").unwrap();
    assert_eq!((&*reply.text, reply.tokens), ("the reply", Some(Tokens { input: 30, output: 7 })));
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!([read("1.prompt"), read("seen")], ["the prompt", "\n"]);
    for part in ["exec --json --sandbox read-only", "--model gpt-6-luna", r#"model_reasoning_effort="low" -"#] {
        assert!(read("1.args").contains(part), "{}", read("1.args"));
    }
    assert_fails(ask(&model, ""), "429: usage limit");
    assert_fails(ask(&model, ""), "without a reply");
    assert_fails(model.probe(&Cancel::new()), "not signed in: Not logged in");
}

#[test]
fn a_command_gets_its_arguments_and_fails_in_its_own_words() {
    let folder = TempDir::new().unwrap();
    let scripts = [
        "echo $FAITHFUL_EFFORT $OPENAI_API_KEY",
        "echo \"500 for $OPENAI_API_KEY\" >&2; exit 7",
        "yes \"$(printf %9999s)\"",
    ];
    let line = format!("'{}' --name 'two words'", program(folder.path(), &scripts.map(String::from)));
    let (model, _recording) = open("command", &[("FAITHFUL_COMMAND", &line), ("OPENAI_API_KEY", KEY)]).unwrap();
    assert_eq!(ask(&model, "").unwrap().text, "low [key]\n");
    assert_eq!(fs::read_to_string(folder.path().join("1.args")).unwrap(), "--name two words\n");
    assert_fails(ask(&model, ""), "exited with code 7: 500 for [key]");
    assert_fails(ask(&model, ""), "wrote too much output");
}

#[test]
fn a_program_that_hangs_is_killed() {
    for (backend, variable) in [("codex", "FAITHFUL_CODEX_BIN"), ("command", "FAITHFUL_COMMAND")] {
        let folder = TempDir::new().unwrap();
        let hang = program(folder.path(), &["echo $$ > \"$here/pid\"; exec sleep 600".into()]);
        let (model, _recording) = open(backend, &[(variable, &hang), ("FAITHFUL_CODEX_TIMEOUT_MS", "1500")]).unwrap();
        assert!(matches!(ask(&model, ""), Err(Error::Timeout(_))));
        let pid = fs::read_to_string(folder.path().join("pid")).unwrap();
        assert!(!Path::new("/proc").join(pid.trim()).exists());
    }
}
