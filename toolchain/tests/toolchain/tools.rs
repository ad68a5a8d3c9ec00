use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc,
    thread,
};

use faithful_toolchain::{Error, Program, Tool, Toolchain};

use crate::{assert_passes, copy_of_this_test, is_copy};

#[test]
fn every_installed_tool_works() {
    let toolchain = Toolchain::installed().unwrap();
    for check in toolchain.doctor().into_iter().filter(|check| check.name != "Disk") {
        assert!(check.ok, "{check:?}");
    }
    assert_eq!(toolchain.plan(&Tool::ALL).unwrap().download_bytes(), 0);
}

#[test]
fn an_empty_cache_says_to_run_setup() {
    let cache = tempfile::tempdir().unwrap();
    let toolchain = Toolchain::in_cache(cache.path());
    assert_eq!(toolchain.missing(&Tool::ALL), Tool::ALL);
    assert_eq!(toolchain.command(Program::Lake).unwrap_err().to_string(), "Lean is not installed");
    for check in &toolchain.doctor()[..4] {
        assert_eq!((check.ok, check.fix.as_deref()), (false, Some("run `faithful setup`")));
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_reported() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let toolchain = Toolchain::in_cache(file.path());
    assert!(toolchain.doctor()[4].detail.starts_with("cannot write to"));
    assert!(matches!(toolchain.plan(&Tool::ALL), Err(Error::Cache { .. })));
}

#[test]
fn overrides_stand_in_for_installed_tools() {
    if !is_copy() {
        let (installed, cache) = (Toolchain::installed().unwrap(), tempfile::tempdir().unwrap());
        let mut copy = copy_of_this_test();
        copy.env("FAITHFUL_CACHE_DIR", cache.path()).env("FAITHFUL_LEAN_DIR", installed.lean_dir().unwrap());
        return assert_passes(copy.env("FAITHFUL_Z3_BIN", installed.path(Program::Z3).unwrap()));
    }
    let toolchain = Toolchain::locate().unwrap();
    assert_eq!(toolchain.missing(&Tool::ALL), [Tool::Deno, Tool::TypeScript]);
    assert!(toolchain.version(Tool::Lean).unwrap().starts_with("4."));
    assert!(toolchain.doctor()[2..4].iter().all(|check| check.ok));
}

#[test]
fn a_wrong_override_is_named() {
    if !is_copy() {
        let cache = tempfile::tempdir().unwrap();
        let mut copy = copy_of_this_test();
        copy.env("FAITHFUL_CACHE_DIR", cache.path()).env("FAITHFUL_LEAN_DIR", "/no/lean");
        return assert_passes(copy.env("FAITHFUL_Z3_BIN", "/usr/bin/false"));
    }
    let toolchain = Toolchain::locate().unwrap();
    let error = toolchain.require(&[Tool::Lean]).unwrap_err();
    assert_eq!(error.to_string(), "FAITHFUL_LEAN_DIR is set, but there is no program at /no/lean/bin/lean");
    let z3 = &toolchain.doctor()[2];
    assert!(!z3.ok && z3.fix.as_ref().unwrap().starts_with("point FAITHFUL_Z3_BIN at Z3"), "{z3:?}");
}

#[test]
fn downloads_go_through_the_proxy() {
    if is_copy() {
        return assert!(matches!(Toolchain::locate().unwrap().plan(&[Tool::Z3]), Err(Error::Index(_))));
    }
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut connection in proxy.incoming().flatten() {
            let _ = sender.send(BufReader::new(&connection).lines().map_while(Result::ok).next());
            let _ = connection.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n");
        }
    });
    let cache = tempfile::tempdir().unwrap();
    assert_passes(copy_of_this_test().env("FAITHFUL_CACHE_DIR", cache.path()).env("HTTPS_PROXY", address));
    assert!(requests.try_iter().flatten().any(|request| request.starts_with("CONNECT ")));
}
