//! Runs the very text that a theorem is about, on trials whose outcome V8 gave.

use std::{fs, time::Duration};

use faithful_ir::{Model, Origin, Program, Trial};
use itertools::Itertools;

use crate::{Error, Prover, emit::Document, model::Functions, wire::Writer};

const TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conformance {
    Agrees(Agreement),
    /// Positions in what [`Prover::run`] was given.
    Disagrees {
        program: usize,
        trial: usize,
    },
    NoAnswer(String),
}

/// The Lean model of each program ended as V8 did on every trial.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agreement {
    trials: usize,
}

impl Agreement {
    /// The fewest, for any program, whose arguments the theorem covers. Never 0, so its types are not contradictory.
    pub fn trials(&self) -> usize {
        self.trials
    }
}

impl Prover {
    /// The first program is the original.
    pub fn run(&self, model: &Model, programs: &[(&Program, &[Trial])]) -> Result<Conformance, Error> {
        let document = Document::new(&Functions::new(model, programs.iter().map(|(program, _)| *program)));
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("Run.lean"), with_main(&document))?;
        let mut cases = Vec::new();
        for (program, (_, trials)) in programs.iter().enumerate() {
            cases.extend(trials.iter().enumerate().map(|(position, trial)| Case::new(program, position, trial)));
        }
        let input: String = cases.iter().map(|case| case.question.clone() + "\n").collect();
        let lean = self.command(faithful_toolchain::Program::Lean, folder.path())?;
        let output = lean.args(["--run", "Run.lean"]).run(&input, TIME)?;
        if !output.success() || output.stdout.lines().count() != cases.len() {
            let said = output.stdout.lines().chain(output.stderr.lines()).find(|line| line.contains(':'));
            return Ok(Conformance::NoAnswer(format!(
                "Lean {} on the model. {}",
                output.end,
                said.unwrap_or_default()
            )));
        }

        let mut covered = vec![0; programs.len()];
        for (case, line) in cases.iter().zip(output.stdout.lines()) {
            match line.split_once(' ') {
                Some((typed, answer)) if answer == case.answer => covered[case.program] += usize::from(typed == "1"),
                _ => return Ok(Conformance::Disagrees { program: case.program, trial: case.position }),
            }
        }
        Ok(match covered.into_iter().min() {
            Some(trials @ 1..) => Conformance::Agrees(Agreement { trials }),
            _ => Conformance::NoAnswer("no test input has the types that the model assumes".into()),
        })
    }
}

fn with_main(document: &Document) -> String {
    let arguments: String = (0..document.arguments.len()).map(|position| format!(" (argument {position})")).collect();
    let programs = document.programs.iter().map(|name| format!("fun ω argument => {name} ω{arguments}")).join(", ");
    format!("{}\ndef main : IO Unit := Wire.serve (fun argument => typed{arguments}) [{programs}]\n", document.text)
}

/// A trial as lines of text.
struct Case {
    program: usize,
    position: usize,
    question: String,
    answer: String,
}

impl Case {
    fn new(program: usize, position: usize, trial: &Trial) -> Self {
        let mut answer = Writer::default();
        answer.put(&false).put(&false).put(&trial.expected.ending);
        for datum in &trial.expected.observed {
            answer.put(datum);
        }
        let mut inputs = Writer::default();
        inputs.put(&trial.arguments).put(&trial.table).origins.insert(Origin::Fresh);
        let mut head = Writer::default();
        head.word(program).put(&Vec::from_iter(&inputs.origins | &answer.origins));
        Self {
            program,
            position,
            question: [head.words, inputs.words].concat().join(" "),
            answer: answer.words.join(" "),
        }
    }
}
