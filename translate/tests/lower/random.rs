//! Generated functions against V8. `FAITHFUL_PROGRAMS=FIRST..END` chooses the seeds.
//! A function that disagrees belongs, cut down, in `agree/hazards.ts`.

use std::{collections::BTreeMap, env};

use crate::{
    generated::{TYPES, function},
    support::{Cases, assert_none, session, type_errors},
};

const FUNCTIONS_IN_A_FILE: usize = 8;
const RUNS: usize = 25;

fn seeds() -> Vec<u64> {
    let range = env::var("FAITHFUL_PROGRAMS").unwrap_or("0..64".into());
    let (first, end) = range.split_once("..").expect("FAITHFUL_PROGRAMS is a range such as 0..1000");
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

#[test]
fn generated_functions_agree_with_v8() {
    let (seeds, mut session) = (seeds(), session());
    let (mut faults, mut refused, mut checked, mut runs) = (Vec::new(), BTreeMap::<&str, usize>::new(), 0, 0);
    for seeds in seeds.chunks(FUNCTIONS_IN_A_FILE) {
        let sources: Vec<String> = seeds.iter().map(|&seed| function(seed)).collect();
        let cases = Cases { name: "generated.ts".into(), text: format!("{TYPES}{}", sources.concat()) };
        for (case, source) in cases.all().iter().zip(sources) {
            match case.lower().map(|(model, program)| case.run(&mut session, &model, &program, RUNS)) {
                Err(refusals) => *refused.entry(refusals.first().code).or_default() += 1,
                Ok(Err(disagreement)) => {
                    println!("{source}{disagreement}\n");
                    faults.push(format!("{} disagrees", case.name));
                }
                Ok(Ok(tally)) => {
                    checked += usize::from(tally.returned > 0);
                    runs += tally.returned + tally.threw;
                }
            }
        }
    }
    println!("{checked} of {} functions returned and agreed, on {runs} runs; refused: {refused:?}", seeds.len());
    assert_none(&faults);
    assert!(checked * 3 >= seeds.len(), "too few functions are translated for this test to mean much");
}

#[test]
fn generated_functions_are_well_typed() {
    let text = format!("{TYPES}{}", seeds().into_iter().map(function).collect::<String>());
    let lines: Vec<&str> = text.lines().collect();
    let errors = type_errors(&text).into_iter().map(|error| format!("{}: {}", lines[error.line - 1], error.message));
    assert_none(&errors.collect::<Vec<_>>());
}
