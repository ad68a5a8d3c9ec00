use std::{
    thread,
    time::{Duration, Instant},
};

use faithful_llm::{Ending, Error, Purpose, Tokens};
use faithful_toolchain::Cancel;

use crate::{
    ask, ask_until, assert_fails, open,
    scripted::{Answer, KEY, Server},
};

const BOTH: [&str; 2] = ["openai", "anthropic"];

#[test]
fn a_request_has_the_key_the_model_and_the_effort() {
    for (backend, path, effort) in
        [("openai", "/chat/completions", "/reasoning_effort"), ("anthropic", "/v1/messages", "/output_config/effort")]
    {
        let server =
            Server::start(vec![Answer::saying(backend, "one", "stop"), Answer::saying(backend, "two", "stop")]);
        let more = [("FAITHFUL_MODEL", "small"), ("FAITHFUL_PROOF_EFFORT", "max")];
        let (model, _folder) = open(backend, &[&server.variables()[..], &more].concat()).unwrap();
        let reply = ask(&model, &format!("const key = '{KEY}';")).unwrap();
        assert_eq!((&*reply.text, reply.tokens), ("one", Some(Tokens { input: 30, output: 7 })));
        ask_until(&model, Purpose::Proof, "prove", &Cancel::new()).unwrap();

        let heard = server.heard.lock().unwrap();
        assert_eq!((&*heard[0].path, &heard[0].body["model"]), (path, &"small".into()));
        assert_eq!(heard[0].body["messages"][0]["content"], "const key = '[key]';");
        assert!(heard[0].headers.contains(&format!("authorization: bearer {KEY}")));
        assert_eq!(heard[0].headers.contains("anthropic-version: "), backend == "anthropic");
        assert_eq!([0, 1].map(|call| heard[call].body.pointer(effort).unwrap()), ["low", "max"]);
    }
}

#[test]
fn cut_refused_and_empty_replies_hold_no_code() {
    for (backend, cut, refused) in [("openai", "length", "content_filter"), ("anthropic", "max_tokens", "refusal")] {
        let script = [("```\nhalf", cut), ("```\nno\n```", refused), ("", "stop")];
        let server = Server::start(script.map(|(text, stop)| Answer::saying(backend, text, stop)).into());
        let (model, _folder) = open(backend, &server.variables()).unwrap();
        for ending in [Ending::Truncated, Ending::Refused, Ending::Complete] {
            let reply = ask(&model, "").unwrap();
            assert_eq!((reply.ending, reply.code().ok()), (ending, None));
        }
    }
}

#[test]
fn a_failure_that_may_pass_is_tried_again_when_the_server_says() {
    for backend in BOTH {
        let server = Server::start(vec![
            Answer::raw(429, Some("Retry-After: 1"), ""),
            Answer::raw(500, Some("Retry-After: Wed, 21 Oct 2015 07:28:00 GMT"), ""),
            Answer::raw(
                400,
                None,
                r#"{ "error": { "message": "This model does not support the effort parameter." } }"#,
            ),
            Answer::saying(backend, "at last", "stop"),
        ]);
        let ((model, _folder), started) = (open(backend, &server.variables()).unwrap(), Instant::now());
        assert_eq!(ask(&model, "").unwrap().text, "at last");
        assert!(started.elapsed() >= Duration::from_secs(1));
        assert!(!server.heard.lock().unwrap()[3].body.to_string().contains("effort"));
    }
}

#[test]
fn any_other_failure_names_its_cause_and_never_the_key() {
    for backend in BOTH {
        let overloaded = || Answer::raw(500, Some("Retry-After: 0"), "overloaded");
        let denied = format!(r#"{{ "error": {{ "message": "Incorrect API key: {KEY}" }} }}"#);
        for (answers, says) in [
            (vec![overloaded(), overloaded(), overloaded(), overloaded()], "500 Internal Server Error: overloaded"),
            (vec![Answer::raw(429, Some("Retry-After: 86400"), "come back tomorrow")], "come back tomorrow"),
            (vec![Answer::raw(401, None, &denied)], "Incorrect API key: [key]"),
            (vec![Answer::raw(307, Some("Location: /elsewhere"), "")], "307"),
            (vec![Answer::raw(200, None, "<html>Sign in")], "is not JSON: <html>"),
            (vec![Answer::raw(200, None, "[1]")], "holds no reply"),
        ] {
            let (count, server) = (answers.len(), Server::start(answers));
            let (model, _folder) = open(backend, &server.variables()).unwrap();
            assert_fails(ask(&model, ""), says);
            assert_eq!(server.heard.lock().unwrap().len(), count);
        }
    }
}

#[test]
fn a_server_that_hangs_is_left_at_the_timeout_or_on_cancelling() {
    for backend in BOTH {
        let server = Server::start((0..3).map(|_| Answer::raw(0, None, "")).collect());
        let hasty = [&server.variables()[..], &[("FAITHFUL_CODEX_TIMEOUT_MS", "300")]].concat();
        assert!(matches!(ask(&open(backend, &hasty).unwrap().0, ""), Err(Error::Timeout(_))));

        let ((model, _folder), cancel) = (open(backend, &server.variables()).unwrap(), Cancel::new());
        thread::scope(|scope| {
            let call = scope.spawn(|| ask_until(&model, Purpose::Rewrite, "", &cancel));
            thread::sleep(Duration::from_millis(100));
            cancel.cancel();
            assert!(matches!(call.join().unwrap(), Err(Error::Cancelled)));
        });
    }
}

#[test]
fn a_probe_sends_no_prompt() {
    for backend in BOTH {
        let server = Server::start(vec![Answer::raw(200, None, r#"{ "data": [] }"#), Answer::raw(401, None, "who?")]);
        let (model, _folder) = open(backend, &server.variables()).unwrap();
        assert!(model.probe(&Cancel::new()).unwrap().ends_with("answers"));
        assert_fails(model.probe(&Cancel::new()), "401");
        assert!(server.heard.lock().unwrap().iter().all(|it| it.path.ends_with("/models") && it.body.is_null()));
    }
}
