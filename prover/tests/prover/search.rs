//! The search, from TypeScript. Each file in `pairs` exports an `original` and a `rewrite`.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex},
    time::Duration,
};

use faithful_ir::{Assumptions, Comparison};
use faithful_prover::{Budget, OpenGoal, Place, Search, Side, emit};
use faithful_sandbox::{Compiler, Files, Target};
use faithful_translate::{
    Unit,
    lower::{Given, compare},
};

use crate::{PROVER, TOOLCHAIN};

static COMPILER: LazyLock<Mutex<Compiler>> = LazyLock::new(|| Mutex::new(Compiler::start(&TOOLCHAIN).unwrap()));

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pairs").join(name)
}

pub fn comparison(file: &Path) -> Comparison {
    let text = fs::read_to_string(file).unwrap();
    let target = Target { file: file.into(), function: "original".into(), files: Files::default() };
    let signature = COMPILER.lock().unwrap().signature(&target).unwrap().signature;
    let [original, rewrite] = ["original", "rewrite"].map(|name| Unit::from_text("pair.ts", &text, name).unwrap());
    let Assumptions { named, expressions } = Assumptions::parse(original.assumptions().iter().map(String::as_str));
    let precondition = (!expressions.is_empty()).then(|| original.precondition(&expressions).unwrap());
    let given = Given { signature: &signature, named: &named, precondition: precondition.as_ref() };
    compare(&original, &rewrite, &given).unwrap_or_else(|refusals| panic!("{}: {refusals:?}", file.display()))
}

/// `None` if it is proved.
fn open_goal(file: &Path) -> Option<OpenGoal> {
    let budget = Budget { time: Duration::from_secs(300), ..Budget::default() };
    match PROVER.prove(&comparison(file), &[], &[], budget).unwrap() {
        Search::Proved(_) => None,
        Search::Open(open) => Some(open),
    }
}

pub fn outcomes(name: &str) -> Vec<(PathBuf, Option<String>)> {
    let files = fs::read_dir(folder(name)).unwrap().map(|entry| entry.unwrap().path());
    let outcomes: Vec<_> = files.map(|file| (file.clone(), open_goal(&file).map(|open| open.reason))).collect();
    assert!(!outcomes.is_empty());
    outcomes
}

#[test]
fn proves_the_right_pairs() {
    let open: Vec<_> = outcomes("right").into_iter().filter(|(_, reason)| reason.is_some()).collect();
    assert!(open.is_empty(), "{open:#?}");
}

#[test]
fn proves_no_wrong_pair() {
    let proved: Vec<_> = outcomes("wrong").into_iter().filter(|(_, reason)| reason.is_none()).collect();
    assert!(proved.is_empty(), "{proved:#?}");
}

#[test]
fn names_the_loop_that_is_left_and_shows_its_goal() {
    let open = open_goal(&folder("wrong/differs-on-one-product.ts")).unwrap();
    assert_eq!(open.place, Some(Place { side: Side::Rewrite, line: 9 }));
    assert!(open.goal.contains("86415") && open.draft.contains("theorem proof : Claim"), "{open:?}");
}

#[test]
fn the_statement_is_the_same_every_time() {
    let file = folder("right/first-match-index.ts");
    assert_eq!(emit::comparison(&comparison(&file)), emit::comparison(&comparison(&file)));
}
