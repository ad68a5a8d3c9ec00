use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Duration,
};

use faithful_toolchain::{Error, Toolchain};

#[test]
fn builds_once_however_many_ask() {
    let cache = tempfile::tempdir().unwrap();
    let toolchain = Toolchain::in_cache(cache.path());
    let builds = AtomicUsize::new(0);
    let ask = || {
        let folder = toolchain.build_once("library", ["source"], |folder| {
            builds.fetch_add(1, Ordering::SeqCst);
            thread::sleep(Duration::from_millis(50));
            fs::write(folder.join("product"), "whole").unwrap();
            Ok::<_, Error>(())
        });
        assert_eq!(fs::read_to_string(folder.unwrap().join("product")).unwrap(), "whole");
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(ask))));
    assert_eq!(builds.into_inner(), 1);
}

#[test]
fn a_failed_build_leaves_no_trace_in_the_next() {
    let cache = tempfile::tempdir().unwrap();
    let toolchain = Toolchain::in_cache(cache.path());
    let failed = toolchain.build_once("library", ["source"], |folder| {
        fs::write(folder.join("half"), "").unwrap();
        Err(Error::NoCache)
    });
    assert!(failed.is_err());
    assert_eq!(toolchain.built("library", ["source"]), None);

    let folder = toolchain.build_once("library", ["source"], |_| Ok::<_, Error>(())).unwrap();
    assert!(!folder.join("half").exists());
    assert_eq!(toolchain.built("library", ["source"]), Some(folder));
}

#[test]
fn the_key_tells_where_one_input_ends() {
    let cache = tempfile::tempdir().unwrap();
    let toolchain = Toolchain::in_cache(cache.path());
    toolchain.build_once("library", ["ab", "c"], |_| Ok::<_, Error>(())).unwrap();
    assert_eq!(toolchain.built("library", ["a", "bc"]), None);
}
