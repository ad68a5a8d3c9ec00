//! `bench`, and the input that it and `optimize` time a function on.

use std::path::Path;

use faithful_bench::{self as bench, Bench, Measurement, Sample};
use faithful_difftest::{Budget, Session};
use faithful_toolchain::Tool;

use crate::{
    Benchmarked, Claim, Event, Pace, Problem, Result, Rewrite, Runtime, Speedup, Stage, Stopwatch, Target, Timing,
    engine::Job, original::Original, setup,
};

/// The length of collections in a random input, when no realistic one can be built.
const DRAWN_SIZE: usize = 1000;

pub(crate) fn run(job: &Job, target: &Target, rewrite: &Rewrite, stopwatch: &Stopwatch) -> Result<Benchmarked> {
    let tree = job.tree()?;
    let function = tree.load(&tree.name(&target.file), &target.function)?;
    let rewrite = rewrite.load(&function)?;
    function.unit.completeness().and(rewrite.unit.completeness())?;
    if let Some(impurity) = rewrite.impurity() {
        return Err(impurity.about("the rewrite is impure"));
    }
    setup::ensure(job, &[Tool::Deno, Tool::TypeScript])?;
    job.events
        .emit(Event::Function { file: format!("{} → {}", function.file, rewrite.file), name: function.name.clone() });
    job.with_workers(|workers| {
        let stage = job.events.start(Stage::Inputs);
        let original = Original::new(function, &target.assume, &mut workers.compiler)?;
        let sample = stopwatch.sample(job)?;
        let bench = prepare(job, &original, sample.as_ref(), stopwatch.runtime, &mut workers.session)??;
        drop(stage);

        let stage = job.events.start(Stage::Benchmark);
        let measurement = bench.compare(&rewrite.unit.script())?;
        stage.passed(format!("{} pairs of processes", measurement.pairs));
        Ok(Benchmarked {
            verdict: match measurement.verdict {
                bench::Verdict::Faster => Pace::Faster,
                bench::Verdict::Slower => Pace::Slower,
                bench::Verdict::NoDifference => Pace::NoDifference,
            },
            speedup: speedup(&measurement),
            margin: measurement.margin,
            timing: timing(measurement),
            claim: Claim::none(original.assumptions.texts()),
            function: original.function.name.clone(),
        })
    })
}

impl Stopwatch {
    pub(crate) fn sample(&self, job: &Job) -> Result<Option<Sample>> {
        Ok(self.sample.as_deref().map(|text| Sample::parse(job.toolchain, text, Path::new(""))).transpose()?)
    }
}

/// The inner error says that no input was found to time the original on, which the user must decide about.
pub(crate) fn prepare(
    job: &Job,
    original: &Original,
    sample: Option<&Sample>,
    runtime: Runtime,
    session: &mut Session,
) -> Result<Result<Bench>> {
    let prepare = |sample: Option<&Sample>| {
        let (signature, named) = (original.signature(), &original.assumptions.named);
        let precondition = original.precondition();
        let subject = bench::Subject { signature, original: &original.script, named, precondition, sample };
        let runtime = match runtime {
            Runtime::Deno => bench::Runtime::Deno,
            Runtime::Node => bench::Runtime::Node,
        };
        Bench::prepare(job.toolchain, &subject, bench::Options { cancel: job.cancel.clone(), runtime, seed: 0 })
    };
    let error = match prepare(sample) {
        Err(error @ (bench::Error::NoInput { .. } | bench::Error::OutsideAssumptions { .. })) => error,
        prepared => return Ok(Ok(prepared?)),
    };
    let seed = Budget::default().seed;
    session.load(&original.subject(None))?;
    if let Some(doubt) = session.testable(seed)? {
        return Ok(Err(Problem::new(Problem::INCONCLUSIVE, doubt)));
    }
    match session.sample(DRAWN_SIZE, seed)?.filter(|_| sample.is_none()) {
        Some(expression) => Ok(Ok(prepare(Some(&Sample::drawn(expression)))?)),
        None if sample.is_none() => Ok(Err(error.into())),
        None => Err(error.into()),
    }
}

pub(crate) fn speedup(measurement: &Measurement) -> Speedup {
    let bench::Speedup { estimate, low, high } = measurement.speedup;
    Speedup { estimate, low, high }
}

pub(crate) fn timing(measurement: Measurement) -> Timing {
    Timing {
        engine: measurement.engine,
        source: measurement.input.source.to_string(),
        arguments: measurement.input.arguments,
        seed: measurement.seed,
        pairs: measurement.pairs,
        original_nanoseconds: measurement.original_ns,
        rewrite_nanoseconds: measurement.rewrite_ns,
        sizes: measurement.by_size.iter().map(|row| (row.size, row.speedup)).collect(),
        crossover: measurement.crossover.map(|crossover| crossover.to_string()),
    }
}
