//! One encoding of the question: solving it, replaying what Z3 finds, and refining it by what V8 says.

use faithful_ir::{Contents, Ending, OpaqueId, Value};
use itertools::Itertools;

use crate::{
    Candidate, Engine, Reply, Undecided, When,
    question::Question,
    term::{Assignment, FALSE, TRUE, Term, Terms, Valuation, smtlib::Arithmetic},
    world,
    z3::{Answer, Stop, Z3},
};

/// How many models may turn out to be spurious before the rung gives up.
const ATTEMPTS: usize = 4;

/// Work that is granted beyond the budget, a few times, once a verdict is all but in hand.
const SMALL_QUERY: u64 = 300_000;

/// The longest strings of shared code that room is made for.
const LONGEST_SHARED: usize = 40;

pub(crate) enum Finding {
    /// These assertions are unsatisfiable.
    Alike(Vec<Term>),
    Differs(Candidate),
    /// The rewrite needs more rounds than it was given, and in V8 it ends.
    RewriteOutgrows,
    Open(Undecided),
}

pub(crate) struct Rung<'a, 'z> {
    z3: &'a mut Z3<'z>,
    engine: &'a mut dyn Engine,
    t: &'a Terms,
    question: &'a Question<'a>,
    arithmetic: Arithmetic,
    /// The part of the budget that is kept for later rungs.
    reserve: u64,
    coherence: Option<Term>,
}

/// A real call of shared code.
struct Observation {
    opaque: OpaqueId,
    operands: Vec<Value>,
    ending: Ending,
}

impl<'a, 'z> Rung<'a, 'z> {
    pub fn new(
        z3: &'a mut Z3<'z>,
        engine: &'a mut dyn Engine,
        question: &'a Question<'a>,
        arithmetic: Arithmetic,
        share: u64,
    ) -> Self {
        Self { reserve: z3.left - share, z3, engine, t: question.world.t, question, arithmetic, coherence: None }
    }

    /// Whether the original may need more rounds than it was given.
    pub fn outgrows(&mut self) -> Result<bool, Stop> {
        let assertions = [self.question.admitted, self.question.original.is_cut(self.t)];
        Ok(!matches!(self.z3.solve(self.t, &assertions, self.arithmetic, self.share() / 4)?, Answer::Unsat))
    }

    pub fn decide(&mut self) -> Result<Finding, Stop> {
        let (t, question) = (self.t, self.question);
        let stuck = || question.original.stuck.iter().chain(&question.rewrite.stuck);
        let mut assertions = vec![question.wrong];
        // Set once an assertion leaves out real inputs, after which `unsat` shows nothing.
        let mut doubt = None;
        for _ in 0..ATTEMPTS {
            // Rounding takes long to set up, which each try would pay for again.
            let is_hunt = self.arithmetic == Arithmetic::Exact && !t.rounds(&assertions);
            let (solve, share) = (if is_hunt { Z3::hunt } else { Z3::solve }, self.share());
            let model = match solve(self.z3, t, &assertions, self.arithmetic, share)? {
                Answer::Unsat => return Ok(doubt.map_or(Finding::Alike(assertions), Finding::Open)),
                Answer::Unknown => return Ok(Finding::Open(doubt.unwrap_or(Undecided::Unknown))),
                Answer::Sat(model) => model,
            };
            let Some(model) = self.repair(&model, &assertions) else {
                assertions.push(t.arithmetic_lemmas(&assertions, &t.evaluate(&model)));
                continue;
            };
            let coherence = self.coherence();
            let mut values = t.evaluate(&model);
            if !values.holds(coherence) {
                match self.model(&[&assertions[..], &[coherence, self.wishes()[0]]].concat(), self.share() / 4)? {
                    Some(model) => values = t.evaluate(&model),
                    None => {
                        assertions.push(coherence);
                        continue;
                    }
                }
            }
            let candidate = self.candidate(&values);
            let outgrows = question.rewrite.cuts.iter().any(|(path, _)| values.holds(*path));
            match (self.engine.differs(&candidate), outgrows) {
                // A hang is too slow to confirm a second time.
                (true, true) => return Ok(Finding::Differs(candidate)),
                (true, false) => {
                    return self.ordinary([assertions, vec![coherence]].concat(), candidate).map(Finding::Differs);
                }
                (false, true) => return Ok(Finding::RewriteOutgrows),
                (false, false) => {}
            }
            let surprises = self.surprises(&values).unwrap_or_default();
            let world = &question.world;
            let lemmas = surprises.iter().filter(|seen| world.has_room(seen.opaque, &seen.ending));
            let lemmas = t.all(lemmas.map(|seen| world.answers(seen.opaque, &seen.operands, &seen.ending)));
            if lemmas != TRUE {
                assertions.push(lemmas);
            } else if let Some((_, reason)) = stuck().find(|(path, _)| values.holds(*path)) {
                doubt = Some(Undecided::Stuck(reason.clone()));
                assertions.push(t.all(stuck().map(|(path, _)| !*path)));
            } else {
                doubt.get_or_insert(Undecided::Spurious);
                assertions.push(!self.same_arguments(&values));
            }
        }
        Ok(Finding::Open(doubt.unwrap_or(Undecided::Spurious)))
    }

    /// Finds a real input that the claim covers. Failing that, it may say how long the strings of shared code must be
    /// allowed to get, which is more than `shared_units`.
    pub fn inhabit(&mut self, shared_units: usize) -> Result<Option<usize>, Stop> {
        let (t, world) = (self.t, &self.question.world);
        // The verdict is in hand but for this, so nothing need be kept for later rungs.
        (self.reserve, self.arithmetic) = (0, Arithmetic::Uninterpreted);
        self.z3.left = self.z3.left.max(3 * SMALL_QUERY);
        let mut assertions = vec![self.question.covered];
        let mut needed = 0;
        let mut held = Vec::new();
        for _ in 0..4 * ATTEMPTS {
            let model = match self.z3.solve(t, &[&assertions[..], &held].concat(), self.arithmetic, self.share())? {
                Answer::Unsat if !held.is_empty() => {
                    held.clear();
                    continue;
                }
                Answer::Unsat => return Err(Undecided::Vacuous.into()),
                Answer::Unknown => return Err(Undecided::Unknown.into()),
                Answer::Sat(model) => model,
            };
            let values = t.evaluate(&model);
            if !assertions.iter().all(|&assertion| values.holds(assertion)) {
                assertions.push(t.arithmetic_lemmas(&assertions, &values));
                self.arithmetic = Arithmetic::Exact;
                continue;
            }
            let values = match self.unshared(&model, &assertions) {
                Some(values) => values,
                None => {
                    assertions.push(self.coherence());
                    continue;
                }
            };
            let surprises = self.surprises(&values).ok_or(Undecided::Unknown)?;
            if surprises.is_empty() {
                return Ok(None);
            }
            for Observation { opaque, operands, ending } in &surprises {
                let (Ending::Return(value) | Ending::Throw(value)) = ending;
                needed = needed.max(longest_string(value));
                assertions.push(world.answers(*opaque, operands, ending));
            }
            if (shared_units + 1..=LONGEST_SHARED).contains(&needed) && matches!(surprises[0].ending, Ending::Return(_))
            {
                return Ok(Some(needed));
            }
            needed = 0;
            // With the arguments held still, each round settles one more layer of calls.
            held = vec![self.same_arguments(&values)];
        }
        Err(Undecided::Vacuous.into())
    }

    /// The model, or one near it, on which the assertions hold under real arithmetic.
    fn repair(&mut self, model: &Assignment, assertions: &[Term]) -> Option<Assignment> {
        let (t, mut rng) = (self.t, fastrand::Rng::with_seed(assertions.len() as u64));
        let nearby = (0..(SMALL_QUERY / t.work()).min(100)).map(|_| t.perturb(model, &mut rng));
        [model.clone()].into_iter().chain(nearby).find(|model| {
            let values = t.evaluate(model);
            assertions.iter().all(|&assertion| values.holds(assertion))
        })
    }

    /// The model, with the objects that it does not mention kept apart, if that is a real input.
    fn unshared(&mut self, model: &Assignment, assertions: &[Term]) -> Option<Valuation> {
        let mut model = model.clone();
        let numbers = &self.question.world.inputs.numbers_of_objects;
        let mentioned = numbers.iter().any(|number| model.contains_key(number));
        let coherence = if mentioned { self.coherence() } else { TRUE };
        for (serial, number) in (0..).zip(numbers) {
            model.entry(*number).or_insert(serial);
        }
        let values = self.t.evaluate(&model);
        assertions.iter().chain([&coherence]).all(|&assertion| values.holds(assertion)).then_some(values)
    }

    fn share(&self) -> u64 {
        self.z3.left.saturating_sub(self.reserve)
    }

    fn coherence(&mut self) -> Term {
        *self.coherence.get_or_insert_with(|| self.question.world.inputs.coherence())
    }

    /// One term for each kind of wish.
    fn wishes(&self) -> Vec<Term> {
        let wishes = self.question.world.inputs.wishes.iter().sorted().chunk_by(|(wish, _)| *wish);
        wishes.into_iter().map(|(_, terms)| self.t.all(terms.map(|(_, term)| *term))).chain([TRUE]).collect()
    }

    /// An assignment on which the assertions hold under real arithmetic.
    fn model(&mut self, assertions: &[Term], most: u64) -> Result<Option<Assignment>, Stop> {
        let Answer::Sat(model) = self.z3.solve(self.t, assertions, self.arithmetic, most)? else { return Ok(None) };
        let values = self.t.evaluate(&model);
        Ok(assertions.iter().all(|&assertion| values.holds(assertion)).then_some(model))
    }

    /// A candidate that differs too and grants as many wishes as is cheap, or else `found`.
    fn ordinary(&mut self, mut assertions: Vec<Term>, found: Candidate) -> Result<Candidate, Stop> {
        let (wishes, most) = (self.wishes(), SMALL_QUERY);
        self.z3.left = most * 3;
        let mut best = self.model(&[&assertions[..], &wishes].concat(), most)?;
        if best.is_none() {
            for wish in wishes.into_iter().filter(|&wish| wish != TRUE && wish != FALSE) {
                if let Some(model) = self.model(&[&assertions[..], &[wish]].concat(), most)? {
                    assertions.push(wish);
                    best = Some(model);
                }
            }
        }
        let better = best.map(|model| self.candidate(&self.t.evaluate(&model)));
        Ok(better.filter(|candidate| self.engine.differs(candidate)).unwrap_or(found))
    }

    fn same_arguments(&self, values: &Valuation) -> Term {
        let arguments = &self.question.world.arguments;
        world::are(self.t, arguments, &arguments.iter().map(|argument| argument.read(values)).collect_vec())
    }

    fn candidate(&self, values: &Valuation) -> Candidate {
        let world = &self.question.world;
        let calls = world.calls.iter().filter(|call| values.holds(call.reached));
        let replies = calls.filter(|call| world.model.opaques[call.opaque.0].source.is_none()).filter_map(|call| {
            let (operands, ending) = call.read(values);
            let [function, when] = operands.try_into().ok()?;
            let when = match when {
                Value::Num(count) => When::Call(count.0 as usize),
                list => When::Arguments(inside(&list).into_iter().cloned().collect()),
            };
            Some(Reply { function, when, ending })
        });
        Candidate {
            arguments: world.arguments.iter().map(|argument| argument.read(values)).collect(),
            replies: replies.collect(),
        }
    }

    /// The calls of shared code that end otherwise in V8 than in the model. `None` if V8 could not run one.
    fn surprises(&mut self, values: &Valuation) -> Option<Vec<Observation>> {
        let world = &self.question.world;
        let mut surprises = Vec::new();
        let calls = world.calls.iter().filter(|call| values.holds(call.reached));
        for (opaque, (operands, guessed)) in calls.map(|call| (call.opaque, call.read(values))).unique() {
            let Some(source) = &world.model.opaques[opaque.0].source else { continue };
            let ending = self.engine.call(source, &operands)?;
            if ending != guessed {
                surprises.push(Observation { opaque, operands, ending });
            }
        }
        Some(surprises)
    }
}

/// The values that an object holds directly.
pub(crate) fn inside(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(object) => match &object.contents {
            Contents::Items(items) => items.iter().collect(),
            Contents::Fields(fields) => fields.iter().map(|(_, value)| value).collect(),
            Contents::Entries(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            Contents::Hidden => vec![],
        },
        _ => vec![],
    }
}

fn longest_string(value: &Value) -> usize {
    match value {
        Value::Str(text) => text.0.len(),
        _ => inside(value).into_iter().map(longest_string).max().unwrap_or(0),
    }
}
