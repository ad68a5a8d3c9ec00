//! Generated functions in V8, in the Lean model and in the SMT encoding. `FAITHFUL_PROGRAMS=FIRST..END` chooses the seeds.

use std::{env, path::Path};

use faithful_difftest::Side;
use faithful_ir::{Model, Program, Trial};
use faithful_prover::Conformance;
use faithful_smt::{CrossCheck, Solver};
use faithful_translate::Snapshot;

use super::{
    generated::{TYPES, function},
    with_workers,
};
use crate::{engine::Workers, original::Original, setup, tree::Tree, trials};

const BATCH: usize = 16;

struct Lowered {
    seed: u64,
    model: Model,
    program: Program,
    trials: Vec<Trial>,
}

fn seeds() -> Vec<u64> {
    let range = env::var("FAITHFUL_PROGRAMS").unwrap_or("0..32".into());
    let (first, end) = range.split_once("..").expect("FAITHFUL_PROGRAMS is a range such as 0..1000");
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

/// The functions that are translated and have trials. They share a file, which the compiler then checks once.
fn lower(workers: &mut Workers, seeds: &[u64], faults: &mut Vec<String>) -> Vec<Lowered> {
    let text = TYPES.to_owned() + &seeds.iter().map(|&seed| function(seed)).collect::<String>();
    let snapshot = Snapshot { files: [("generated.ts".into(), text)].into(), ..Snapshot::default() };
    let tree = Tree::sealed(Path::new("/generated"), &snapshot);
    let lower = |&seed: &u64| {
        let function = tree.load("generated.ts", &format!("f{seed}")).unwrap();
        let original = Original::new(function, &[], &mut workers.compiler).ok()?;
        let (model, program) = original.lower().ok()?;
        workers.session.load(&original.subject(None)).unwrap();
        let gathered = trials::gather(&mut workers.session, &model, &[(Side::Original, &program)], seed).flatten();
        let trials = gathered.map_err(|bug| faults.push(format!("f{seed}: {bug}"))).ok()?.pop()?.trials;
        (!trials.is_empty()).then_some(Lowered { seed, model, program, trials })
    };
    seeds.iter().filter_map(lower).collect()
}

#[test]
fn generated_functions_agree_with_v8_in_both_models() {
    let (seeds, mut faults) = (seeds(), vec![]);
    // How many functions, and how many runs of them.
    let (mut translated, mut in_lean, mut in_z3) = (0, [0, 0], [0, 0]);
    with_workers(|job, workers| {
        let (prover, solver) = (setup::prover(job).unwrap(), Solver::new(job.toolchain, &job.cancel).unwrap());
        for seeds in seeds.chunks(BATCH) {
            let known = faults.len();
            let batch = lower(workers, seeds, &mut faults);
            translated += batch.len();
            let programs: Vec<_> = batch.iter().map(|it| [(&it.program, &it.trials[..])]).collect();
            let models: Vec<_> = batch.iter().zip(&programs).map(|(it, programs)| (&it.model, &programs[..])).collect();
            for (Lowered { seed, model, program, trials }, answer) in batch.iter().zip(prover.run_all(&models).unwrap())
            {
                match answer {
                    Conformance::Agrees(agreement) => in_lean = [in_lean[0] + 1, in_lean[1] + agreement.trials()],
                    other => faults.push(format!("f{seed} in Lean: {other:?}")),
                }
                match solver.cross_check(model, program, trials).unwrap() {
                    CrossCheck::Agrees { trials } => in_z3 = [in_z3[0] + trials.min(1), in_z3[1] + trials],
                    other => faults.push(format!("f{seed} in Z3: {other:?}")),
                }
            }
            // A long run shows its faults as they come.
            faults[known..].iter().for_each(|fault| println!("{fault}"));
        }
    });
    println!("{translated} of {} translated; functions and runs: Lean {in_lean:?}, Z3 {in_z3:?}", seeds.len());
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(in_lean[0].min(in_z3[0]) * 6 >= seeds.len(), "too few functions were run for this test to mean much");
}
