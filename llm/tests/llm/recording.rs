use std::fs;

use faithful_llm::{Error, Folder, Model, Purpose, Settings};
use faithful_toolchain::Cancel;

use crate::{ask, ask_until, assert_fails, environment, open};

#[test]
fn a_replay_gives_each_reply_once_for_its_purpose() {
    let (live, folder) = open("command", &[("FAITHFUL_COMMAND", "tr a-z A-Z")]).unwrap();
    let first = ask(&live, "first").unwrap();
    let proof = ask_until(&live, Purpose::Proof, "proof", &Cancel::new()).unwrap();
    let second = ask(&live, "second").unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!([read("002-proof.prompt.md"), read("002-proof.reply.md")], ["proof", "PROOF"]);

    let replay = Model::replay(folder.path().into()).unwrap();
    assert_eq!((&*replay.origin().name, replay.origin().replay_of.is_some()), ("tr", true));
    assert_eq!([ask(&replay, "other").unwrap(), ask(&replay, "words").unwrap()], [first, second]);
    assert!(matches!(ask(&replay, ""), Err(Error::RecordingEnded)));
    assert_eq!(ask_until(&replay, Purpose::Proof, "", &Cancel::new()).unwrap(), proof);

    let settings = Settings::choose(Some("command"), None, environment(&[("FAITHFUL_COMMAND", "cat")])).unwrap();
    assert!(Model::live(settings.unwrap(), Folder::Exactly(folder.path().into())).is_err(), "it is never overwritten");
}

#[test]
fn a_recording_of_format_1_opens_and_leads_to_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let call =
        r#"{ "about": "a.ts#f", "purpose": "rewrite", "ending": "complete", "tokens": { "input": 1, "output": 2 } }"#;
    let index = format!(
        r#"{{ "format": 1, "backend": "codex", "model": "m", "recorded": "2027-01-04T12:00:00Z", "calls": [{call}, {call}] }}"#
    );
    fs::write(folder.path().join("recording.json"), index).unwrap();
    fs::write(folder.path().join("001-rewrite.reply.md"), "kept").unwrap();
    std::os::unix::fs::symlink("recording.json", folder.path().join("002-rewrite.reply.md")).unwrap();
    let replay = Model::replay(folder.path().into()).unwrap();
    assert_eq!(ask(&replay, "").unwrap().text, "kept");
    assert_fails(ask(&replay, ""), "002-rewrite.reply.md");
}
