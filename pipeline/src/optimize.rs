//! `optimize`: proposes rewrites, and delivers the fastest of those with the strongest label.

use std::{ops::Range, time::Instant};

use faithful_bench::{self as bench, Bench, Sample};
use faithful_difftest::{Budget, Replay};
use faithful_propose::{self as propose, Candidate};
use faithful_prover as prover;
use faithful_sandbox::Compiler;
use faithful_translate::{relative, with_assumptions};

use crate::{
    Attempt, Claim, Event, Improvement, Level, Optimize, Optimized, Outcome, Problem, Result, Speedup, Stage, check,
    counted,
    delivery::{self, Destination},
    engine::{Job, Workers},
    formal::Plan,
    funnel::{Funnel, Judgement, Passed},
    goal::{self, GivenProof},
    original::Original,
    setup, timing,
    tree::{Function, Tree},
};

/// Pilot timings are rough. A rewrite below this is slower all the same.
const HOPELESS: f64 = 0.8;
/// By this factor, a pilot timing tells two rewrites apart.
const CLEARLY: f64 = 1.5;

pub(crate) struct Contender {
    pub candidate: Candidate,
    /// With the assumptions in its JSDoc.
    pub rewrite: Function,
    pilot: Option<f64>,
}

pub(crate) fn run(job: &Job, request: &Optimize) -> Result<Optimized> {
    let repo = Tree::on_disk(&job.repo)?;
    let mut function = repo.load(&repo.name(&request.target.file), &request.target.function)?;
    let shown = function.file.clone();
    // Git applies no patch to a path that leads upward.
    if let (true, Some(folder)) = (function.file.starts_with("../"), function.path().parent()) {
        function = Tree::on_disk(folder)?.load(&relative(folder, &function.path()), &function.name)?;
    }
    let destination = Destination::choose(job, request.out.as_deref(), &function)?;
    setup::ensure(job, request.rigour.tools())?;
    job.events.emit(Event::Function { file: shown, name: function.name.clone() });
    search(job, request, function, destination)
}

pub(crate) fn search(job: &Job, request: &Optimize, function: Function, destination: Destination) -> Result<Optimized> {
    function.unit.completeness()?;
    let started = Instant::now();
    let given = request.rigour.proof.as_deref().map(GivenProof::read).transpose()?;
    job.with_workers(|workers| {
        let sample = request.stopwatch.sample(job)?;
        let stage = job.events.start(Stage::Propose);
        let original = Original::new(function, &request.target.assume, &mut workers.compiler)?;
        let report = Optimized {
            outcome: Outcome::Unchanged,
            claim: Claim::none(original.assumptions.texts()),
            function: original.function.name.clone(),
            file: original.function.file.clone(),
            improvement: None,
            others: vec![],
            needs_decision: false,
            reasons: vec![],
            notes: vec![],
            goal: None,
            tools: job.versions(request.rigour.tools()),
        };
        let mut search = Search { job, request, original: &original, sample, given, destination, started, report };
        let contenders = search.propose(&mut workers.compiler);
        match contenders.as_slice() {
            [] => stage.undecided("no rewrite"),
            [only] => stage.passed(only.candidate.rules.join(", ")),
            several => stage.passed(counted(several.len() as u64, "rewrite")),
        }
        search.run(workers, contenders)?;
        Ok(search.conclude())
    })
}

struct Search<'a> {
    job: &'a Job<'a>,
    request: &'a Optimize,
    original: &'a Original,
    sample: Option<Sample>,
    given: Option<GivenProof>,
    destination: Destination,
    started: Instant,
    report: Optimized,
}

/// Answers the rules' questions about types. A rule that gets no answer does without.
struct Checker<'a>(&'a mut Compiler, &'a Function);

impl propose::Types for Checker<'_> {
    fn at(&mut self, range: Range<usize>) -> Option<String> {
        self.0.types_at(&self.1.path(), &self.1.tree.files, &[range]).ok()?.pop()?
    }
}

impl Search<'_> {
    fn propose(&mut self, compiler: &mut Compiler) -> Vec<Contender> {
        let Original { function, assumptions, .. } = self.original;
        let mut contenders = vec![];
        for candidate in propose::candidates(&function.unit, assumptions, &mut Checker(compiler, function)) {
            let annotate = |bare: Function| function.rewritten(&with_assumptions(&bare.unit, &assumptions.texts()));
            let rewrite = function.rewritten(&candidate.text).and_then(annotate);
            match rewrite.and_then(|rewrite| delivery::deliverable(self.original, &rewrite).map(|()| rewrite)) {
                Ok(rewrite) => contenders.push(Contender { candidate, rewrite, pilot: None }),
                Err(problem) => self.pass_over(&candidate, Level::NotProved, format!("rejected: {problem}")),
            }
        }
        // A proof that was handed in is about one of them.
        let is_meant = |contender: &Contender| {
            self.given.as_ref()?.is_for(&self.original.lower_with(&contender.rewrite).ok()?).filter(|&meant| meant)
        };
        let (meant, rest): (Vec<_>, _) = contenders.into_iter().partition(|contender| is_meant(contender).is_some());
        if meant.is_empty() { rest } else { meant }
    }

    fn run(&mut self, workers: &mut Workers, mut contenders: Vec<Contender>) -> Result<()> {
        // A bad sample or a contradiction is worth hearing of even when there is nothing to time.
        if contenders.is_empty() && self.sample.is_none() && self.report.claim.assumptions.is_empty() {
            return Ok(());
        }
        let (sample, runtime) = (self.sample.as_ref(), self.request.stopwatch.runtime);
        let bench = match timing::prepare(self.job, self.original, sample, runtime, &mut workers.session)? {
            Ok(bench) => bench,
            Err(doubt) => {
                self.report.needs_decision = true;
                self.report.reasons.push(doubt);
                return Ok(());
            }
        };
        if contenders.len() > 1 {
            contenders = self.rank(&bench, contenders)?;
        }
        let rigour = &self.request.rigour;
        let best_possible = if rigour.prove { Level::Proved } else { Level::Tested };
        let proofs_end = Instant::now() + rigour.proof_time;
        let mut weaker: Vec<(&Contender, Passed)> = vec![];
        for (index, contender) in contenders.iter().enumerate() {
            self.job.go_on()?;
            if index > 0 && self.started.elapsed() > self.request.time {
                self.pass_over(&contender.candidate, Level::NotProved, "not checked within --minutes".into());
                continue;
            }
            self.announce(index, &contenders);
            match self.judge(workers, contender, proofs_end)? {
                Some(passed) if passed.label.level() < best_possible => weaker.push((contender, passed)),
                Some(passed) if self.offer(&bench, workers, contender, &passed, &weaker)? => return Ok(()),
                _ => {}
            }
        }
        // The strongest, and among equals the fastest, comes last.
        weaker.reverse();
        weaker.sort_by_key(|(_, passed)| passed.label.level());
        while let Some((contender, passed)) = weaker.pop() {
            self.announce(contenders.element_offset(contender).unwrap_or(0), &contenders);
            if self.offer(&bench, workers, contender, &passed, &weaker)? {
                break;
            }
        }
        Ok(())
    }

    fn announce(&self, index: usize, contenders: &[Contender]) {
        let rules = rules(&contenders[index].candidate);
        self.job.events.emit(Event::Candidate { number: index + 1, of: contenders.len(), rules });
    }

    /// Fastest first.
    fn rank(&mut self, bench: &Bench, contenders: Vec<Contender>) -> Result<Vec<Contender>> {
        let _stage = self.job.events.start(Stage::Benchmark);
        let scripts: Vec<_> = contenders.iter().map(|contender| contender.rewrite.unit.script()).collect();
        let mut ranked = vec![];
        for (contender, pilot) in contenders.into_iter().zip(bench.rank(&scripts.iter().collect::<Vec<_>>())?) {
            match pilot {
                Some(speedup) if speedup >= HOPELESS => ranked.push(Contender { pilot, ..contender }),
                Some(_) => self.pass_over(&contender.candidate, Level::NotProved, "slower in a pilot timing".into()),
                None => self.pass_over(&contender.candidate, Level::NotProved, "fails on the timed input".into()),
            }
        }
        ranked.sort_by(|a, b| b.pilot.unwrap_or(0.0).total_cmp(&a.pilot.unwrap_or(0.0)));
        Ok(ranked)
    }

    fn judge(&mut self, workers: &mut Workers, contender: &Contender, proofs_end: Instant) -> Result<Option<Passed>> {
        let rigour = &self.request.rigour;
        let time = proofs_end.saturating_duration_since(Instant::now());
        let budget = prover::Budget { attempts: rigour.proof_attempts, time };
        let search = Plan::Search { hints: &contender.candidate.hints, budget };
        let plan = rigour.prove.then_some(self.given.as_ref().map_or(search, Plan::Given));
        let funnel = Funnel { job: self.job, original: self.original, budget: Budget::default(), plan };
        let mut judgement = funnel.judge(workers, &contender.rewrite)?;
        if let Judgement::Passed(passed) = &mut judgement {
            funnel.measure_strength(&mut workers.session, passed)?;
            let replay = self.sample.as_ref().map(|sample| workers.session.replay_sample(sample.expression()));
            match replay.transpose()? {
                Some(Replay::Differ(found)) => {
                    judgement =
                        Judgement::Rejected { stage: Stage::Differential, reasons: vec![], difference: Some(found) };
                }
                Some(Replay::Outside(why)) => {
                    let problem = Problem::new("bad_sample", why).about("the sample is not an input of the function");
                    return Err(problem.help("give one array that holds all the arguments, of the declared types"));
                }
                _ => {}
            }
        }
        let word = match judgement {
            Judgement::Passed(passed) => return Ok(Some(*passed)),
            Judgement::Rejected { .. } => "rejected",
            Judgement::Inconclusive(_) => "inconclusive",
        };
        self.report.needs_decision |= matches!(judgement, Judgement::Inconclusive(_));
        let summary = check::report(self.original, &contender.rewrite, judgement).summary();
        self.pass_over(&contender.candidate, Level::NotProved, format!("{word}: {summary}"));
        Ok(None)
    }

    /// Times a rewrite in full, and delivers it if it is faster. True if that ends the search.
    fn offer(
        &mut self,
        bench: &Bench,
        workers: &mut Workers,
        contender: &Contender,
        passed: &Passed,
        weaker: &[(&Contender, Passed)],
    ) -> Result<bool> {
        let stage = self.job.events.start(Stage::Benchmark);
        let measurement = bench.compare(&contender.rewrite.unit.script())?;
        let speedup @ Speedup { estimate, low, high } = timing::speedup(&measurement);
        let claim = passed.label.claim(self.original.assumptions.texts());
        if measurement.verdict != bench::Verdict::Faster {
            let fate = format!("not clearly faster ({low}× to {high}×)");
            stage.undecided(&fate);
            self.pass_over(&contender.candidate, claim.label, fate);
            return Ok(false);
        }
        stage.passed(format!("{estimate}× faster"));
        self.report.notes = passed.notes.clone();
        let folder = self.request.rigour.goal.clone().unwrap_or_else(|| self.destination.goal());
        self.report.goal = goal::hand_out(self.job, passed, Some(&folder)).unwrap_or_else(|problem| {
            // The delivery does not depend on it.
            self.report.notes.push(problem);
            None
        });
        if claim.label < self.request.rigour.require {
            self.report.needs_decision = true;
            self.report.reasons.push(check::below_required(&claim.title, &self.request.rigour));
            self.pass_over(&contender.candidate, claim.label, format!("{estimate}× faster, {}", claim.title));
            return Ok(true);
        }
        for (other, passed) in weaker {
            let pilots = other.pilot.zip(contender.pilot).filter(|(theirs, ours)| *theirs > CLEARLY * ours);
            let title = passed.label.claim(vec![]).title;
            let fate = match pilots {
                Some((theirs, _)) => format!("about {}× faster in a pilot timing, but only {title}", theirs.floor()),
                None => title,
            };
            let (rules, label) = (rules(&other.candidate), passed.label.level());
            self.report.others.push(Attempt { rules, label, fate, clearly_faster: pilots.is_some() });
        }
        let improvement = Improvement {
            speedup,
            timing: timing::timing(measurement),
            rules: rules(&contender.candidate),
            why: contender.candidate.why.clone(),
            patch: crate::patch::between(
                &self.report.file,
                self.original.function.unit.text(),
                contender.rewrite.unit.text(),
            ),
            delivery: self.destination.shown(),
            rewritten: self.destination.rewritten(&self.report.file),
            apply: delivery::apply_command(&self.original.function.tree.root, &self.destination.patch()),
            strength: check::strength(passed),
        };
        let contents = delivery::Contents {
            original: self.original,
            rewrite: &contender.rewrite,
            passed,
            claim: &claim,
            improvement: &improvement,
            tools: &self.report.tools,
        };
        self.destination.write(self.job, &mut workers.compiler, &contents)?;
        let report = &mut self.report;
        (report.outcome, report.needs_decision) = (Outcome::Improved, false);
        (report.claim, report.improvement) = (claim, Some(improvement));
        Ok(true)
    }

    fn pass_over(&mut self, candidate: &Candidate, label: Level, fate: String) {
        self.report.others.push(Attempt { rules: rules(candidate), label, fate, clearly_faster: false });
    }

    fn conclude(mut self) -> Optimized {
        if self.report.outcome == Outcome::Unchanged && !self.report.needs_decision {
            let why =
                if self.report.others.is_empty() { "no rule applies to this function" } else { "found nothing faster" };
            let help = "check a rewrite of your own with `faithful check ORIGINAL REWRITE --fn NAME`";
            self.report.reasons.push(Problem::new("nothing_faster", why).help(help));
        }
        self.report
    }
}

fn rules(candidate: &Candidate) -> Vec<String> {
    candidate.rules.iter().map(ToString::to_string).collect()
}
