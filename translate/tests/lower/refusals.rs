//! In `refused.ts`, a note gives the code of the refusal that names its line. There are no others.

use std::collections::BTreeSet;

use faithful_translate::lower::Code;

use crate::support::Cases;

fn noted(cases: &Cases) -> BTreeSet<(usize, &str)> {
    (1..=cases.text.lines().count()).map(|line| (line, cases.note(line))).filter(|(_, code)| !code.is_empty()).collect()
}

#[test]
fn all_that_blocks_a_function_is_listed_with_its_line() {
    let (cases, mut found) = (Cases::read("refused.ts"), BTreeSet::new());
    for case in cases.all() {
        let Err(refusals) = case.lower() else { panic!("`{}` is translated", case.name) };
        assert!(refusals.all().iter().all(|refusal| refusal.file == cases.name), "{refusals:?}");
        found.extend(refusals.all().iter().map(|refusal| (refusal.line, refusal.code)));
    }
    assert_eq!(found, noted(&cases));
}

#[test]
fn every_code_has_a_case() {
    let cases = Cases::read("refused.ts");
    let codes: BTreeSet<&str> = noted(&cases).into_iter().map(|(_, code)| code).collect();
    assert_eq!(codes, Code::ALL.iter().map(|code| code.describe().0).collect());
}
