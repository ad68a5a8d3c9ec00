//! `translate`: whether one function has a Lean model that agrees with V8, or what prevents it.

use faithful_difftest::{Budget, Session, Side};
use faithful_ir::{Model, Program};
use faithful_prover as prover;
use faithful_toolchain::Tool;

use crate::{
    Emit, Event, Problem, Result, Stage, Target, Translated, counted, engine::Job, formal::Answer, lean,
    original::Original, setup, tree::Function, trials,
};

/// The function is there, and its code keeps it from every stage.
const OUT_OF_REACH: [&str; 5] =
    ["unsupported_function", "unresolved_import", "missing_export", "nested_too_deeply", "difftest_unloadable"];

pub(crate) fn run(job: &Job, target: &Target, emit: Option<Emit>) -> Result<Translated> {
    let tree = job.tree()?;
    let file = tree.name(&target.file);
    let out_of_reach = |problem: Problem| Translated {
        function: target.function.clone(),
        file: file.clone(),
        refusal: Some(problem.clone()),
        refusals: vec![problem.clone()],
        error: Some(problem),
        ..Translated::default()
    };
    let outcome = tree.load(&file, &target.function).and_then(|function| match Original::admit(&function) {
        Ok(()) => examine(job, function, target, emit),
        Err(impurity) => Ok(out_of_reach(impurity)),
    });
    outcome.or_else(
        |problem| if OUT_OF_REACH.contains(&&*problem.code) { Ok(out_of_reach(problem)) } else { Err(problem) },
    )
}

fn examine(job: &Job, function: Function, target: &Target, emit: Option<Emit>) -> Result<Translated> {
    setup::ensure(job, &[Tool::Deno, Tool::TypeScript, Tool::Lean])?;
    job.events.emit(Event::Function { file: function.file.clone(), name: function.name.clone() });
    job.with_workers(|workers| {
        let stage = job.events.start(Stage::Compile);
        let original = Original::new(function, &target.assume, &mut workers.compiler)?;
        stage.passed("read the declared types");

        let stage = job.events.start(Stage::Inputs);
        workers.session.load(&original.subject(None))?;
        let doubt = workers.session.testable(Budget::default().seed)?.map(|doubt| Problem::new("not_testable", doubt));
        match doubt {
            None => stage.passed("it returns on generated inputs"),
            Some(_) => stage.undecided("none on which it returns"),
        }

        let stage = job.events.start(Stage::Translate);
        let (mut model_inputs, mut emitted, mut notes) = (0, None, vec![]);
        let refusals = match original.lower() {
            Err(refusals) => {
                stage.undecided(counted(refusals.len() as u64, "refusal"));
                refusals
            }
            Ok((model, program)) => {
                stage.passed("within what can be modelled");
                emitted = emit.map(|form| text(form, &model, &program)).transpose()?;
                let mut refusals = vec![];
                model_inputs =
                    conform(job, &mut workers.session, &model, &program)?.evidence(&mut refusals).unwrap_or(0);
                let Original { function, .. } = &original;
                refusals
                    .into_iter()
                    .map(|why| function.tree.locate(why, &function.file, function.unit.line()))
                    .collect()
            }
        };
        notes.extend(doubt.clone());
        Ok(Translated {
            translated: refusals.is_empty(),
            testable: doubt.is_none(),
            function: original.function.name.clone(),
            file: original.function.file.clone(),
            assumptions: original.assumptions.texts(),
            refusal: refusals.first().cloned(),
            refusals,
            notes,
            model_inputs,
            emitted,
            error: None,
        })
    })
}

fn text(form: Emit, model: &Model, program: &Program) -> Result<String> {
    match form {
        Emit::Lean => Ok(prover::emit::single(model, program)),
        Emit::Smt => faithful_smt::emit(model, program).map_err(|why| Problem::new("no_smt_model", why)),
        Emit::Ir => Ok(program.to_string()),
    }
}

/// On how many inputs the Lean model ends as V8 does.
fn conform(job: &Job, session: &mut Session, model: &Model, program: &Program) -> Result<Answer<usize>> {
    let prover = setup::prover(job)?.cancelled_by(&job.cancel);
    let stage = job.events.start(Stage::Models);
    let answer = match trials::gather(session, model, &[(Side::Original, program)], Budget::default().seed)? {
        Ok(trials) => lean::conform(&prover, model, &trials)?,
        Err(bug) => Answer::Void(bug),
    };
    Ok(match answer {
        Answer::Holds(agreement) => {
            stage.passed(format!("Lean's matches V8 on {}", counted(agreement.trials() as u64, "input")));
            Answer::Holds(agreement.trials())
        }
        Answer::Open(why) => {
            stage.undecided("Lean's could not be run");
            Answer::Open(why)
        }
        Answer::Void(bug) => {
            stage.failed("disagrees with the running code");
            Answer::Void(bug)
        }
    })
}
