//! Each function in `agree/` and `builtins/` is translated, and its model ends as V8 does on every run.
//! It is never stuck, unless its note says `stuck`. With the note `or refused` it need not be translated.

use std::{collections::BTreeSet, fs};

use faithful_translate::lower::builtins;

use crate::support::{Cases, assert_none, session};

const RUNS: usize = 60;

fn files(folder: &str) -> Vec<Cases> {
    let names = fs::read_dir(format!("tests/lower/{folder}")).unwrap().map(|entry| entry.unwrap().file_name());
    names.collect::<BTreeSet<_>>().iter().map(|name| Cases::read(&format!("{folder}/{}", name.display()))).collect()
}

fn assert_agreement(folder: &str) {
    let (mut session, mut faults) = (session(), Vec::new());
    for cases in files(folder) {
        for case in cases.all() {
            let is_optional = case.note.contains("or refused");
            let fault = match case.lower().map(|(model, program)| case.run(&mut session, &model, &program, RUNS)) {
                Err(refusals) => (!is_optional).then(|| format!("refused: {refusals}")),
                Ok(Err(disagreement)) => Some(format!("WRONG: {disagreement}")),
                Ok(Ok(_)) if is_optional => None,
                Ok(Ok(tally)) if !tally.stuck.is_empty() && !case.note.contains("stuck") => {
                    Some(format!("stuck: {}", tally.stuck[0]))
                }
                Ok(Ok(tally)) => (tally.returned == 0).then(|| "no run returned".into()),
            };
            faults.extend(fault.map(|fault| format!("{} {}: {fault}", cases.name, case.name)));
        }
    }
    assert_none(&faults);
}

#[test]
fn the_language_agrees_with_v8() {
    assert_agreement("agree");
}

#[test]
fn the_built_ins_agree_with_v8() {
    assert_agreement("builtins");
}

/// The note of a row names the built-ins that it runs.
#[test]
fn every_built_in_has_a_row() {
    let (mut missing, mut faults) = (builtins().keys().collect::<BTreeSet<_>>(), Vec::new());
    for cases in files("builtins") {
        for (row, note) in cases.text.lines().filter_map(|line| line.rsplit_once(" // ")) {
            for name in note.split(", ").filter(|&name| name != "stuck").map(String::from) {
                let call = name.rsplit(['#', '.', ' ']).next().unwrap().replace("Typed", "");
                if !builtins().contains_key(&name) || !row.contains(&call) {
                    faults.push(format!("{}: `{name}` is no built-in, or its row does not call it", cases.name));
                }
                missing.remove(&name);
            }
        }
    }
    faults.extend(missing.iter().map(|name| format!("`{name}` has no row in builtins/")));
    assert_none(&faults);
}

#[test]
fn lowering_is_deterministic() {
    let cases = Cases::read("agree/objects.ts");
    for (first, second) in cases.all().iter().zip(cases.all()) {
        assert_eq!(first.lower(), second.lower(), "{}", first.name);
    }
}

#[test]
fn sharing_counts_as_a_disagreement() {
    let text = "export const apart = (x: number) => [[x], [x]];
        export const shared = (x: number) => new Array(2).fill([x]);";
    let cases = Cases { name: "rows.ts".into(), text: text.into() }.all();
    let (model, program) = cases[0].lower().unwrap();
    let disagreement = cases[1].run(&mut session(), &model, &program, RUNS).unwrap_err();
    assert!(disagreement.contains("in two places"), "{disagreement}");
}
