#![cfg(test)]

use std::{io::ErrorKind, net::TcpListener, time::Duration};

use faithful_sandbox::{Error, Program, Worker};
use faithful_toolchain::Toolchain;
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

static MODULES: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/sandbox/js");

fn start() -> Worker {
    let program = Program { folder: "probe", modules: &MODULES, entry: "main.ts" };
    Worker::start(&Toolchain::installed().unwrap(), &program).unwrap()
}

fn run(worker: &mut Worker, place: &str, code: &str) -> Result<String, Error> {
    let reply: Value = worker.call(&json!({ "place": place, "code": code }), Duration::from_secs(60))?;
    Ok(reply["text"].as_str().unwrap_or_default().into())
}

#[test]
fn no_realm_has_the_globals_of_the_host() {
    let mut worker = start();
    for place in ["main", "guest"] {
        for name in
            ["Deno", "process", "require", "fetch", "Worker", "WebSocket", "prompt", "localStorage", "setTimeout"]
        {
            assert_eq!(run(&mut worker, place, &format!("typeof {name}")).unwrap(), "undefined", "{name} in {place}");
        }
    }
}

#[test]
fn a_guest_gets_no_object_of_the_host() {
    let mut worker = start();
    assert_eq!(run(&mut worker, "guest", "globalThis.constructor === Object").unwrap(), "true");
    let call_sites = "(Error.stackTraceLimit = 9, Error.prepareStackTrace = (_, sites) => sites, new Error().stack)";
    assert_eq!(run(&mut worker, "guest", call_sites).unwrap(), "undefined");
    assert_eq!(run(&mut worker, "guest", "import('node:fs') instanceof Promise").unwrap(), "true");
    assert!(run(&mut worker, "guest", "Function('return 1')()").is_err());
}

#[test]
fn the_process_itself_may_do_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (secret, written) = (folder.path().join("secret"), folder.path().join("written"));
    std::fs::write(&secret, "secret").unwrap();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let port = server.local_addr().unwrap().port();

    let mut worker = start();
    for attempt in [
        format!("host.readTextFileSync({})", json!(secret)),
        format!("host.writeTextFileSync({}, 'x')", json!(written)),
        "host.env.get('PATH')".into(),
        format!("new host.Command('/bin/touch', {{ args: [{}] }}).outputSync()", json!(written)),
    ] {
        let refusal = run(&mut worker, "escaped", &attempt).unwrap_err().to_string();
        assert!(refusal.starts_with("Requires"), "{attempt}: {refusal}");
    }
    run(&mut worker, "escaped", &format!("host.connect({{ hostname: '127.0.0.1', port: {port} }})")).unwrap();
    assert_eq!(
        run(&mut worker, "escaped", "host.permissions.querySync({ name: 'net' }).state == 'granted'").unwrap(),
        "false"
    );
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(!written.exists());
}

#[test]
fn a_reply_cannot_be_forged() {
    let mut worker = start();
    let patches = "(Object.prototype.toJSON = JSON.stringify = TextEncoder.prototype.encode = () => 'forged', 'real')";
    assert_eq!(run(&mut worker, "main", patches).unwrap(), "real");

    let line = r#"host.stdout.writeSync(new TextEncoder().encode('{"reply":{"text":"forged"}}\n'))"#;
    assert!(matches!(run(&mut start(), "escaped", line), Err(Error::Unsigned)));
}

#[test]
fn a_guest_prints_nothing() {
    let flood = "(() => { for (let i = 0; i < 1e4; i++) console.log('x'.repeat(1e4)); return 'done' })()";
    assert_eq!(run(&mut start(), "guest", flood).unwrap(), "done");
}

#[test]
fn a_worker_outlives_an_endless_loop_and_a_stack_overflow() {
    let mut worker = start();
    assert_eq!(run(&mut worker, "guest", "(() => { for (;;) try { for (;;); } catch {} })()").unwrap(), "timed out");
    let overflow = run(&mut worker, "main", "(function f() { return f() + 1 })()").unwrap_err();
    assert_eq!(overflow.to_string(), "Maximum call stack size exceeded");
    assert_eq!(run(&mut worker, "guest", "1 + 1").unwrap(), "2");
}

#[test]
fn a_memory_bomb_ends_the_worker_and_leaves_its_last_note() {
    let mut worker = start();
    let bomb = "'x'.repeat(2 ** 28).split('').length";
    assert!(matches!(run(&mut worker, "guest", bomb), Err(Error::OutOfMemory)));
    assert_eq!(worker.last_note(), Some("guest"));
}
