//! Runs the encoding of a program through Z3, with its inputs pinned to those of real runs.
//!
//! The inputs are the same symbolic ones that a comparison uses, so nothing is folded away before Z3 sees it.

use std::cmp::Reverse;

use faithful_ir::{Contents, Datum, Ending, Kind, Model, Origin, Program, Slot, Trial, Value};
use itertools::Itertools;

use crate::{
    CrossCheck, Undecided,
    execute::{Behaviour, execute},
    inputs::Sizes,
    question::{self, MOST_TERMS},
    rung::inside,
    symbolic::{Depth, Symbolic, tagged_origin},
    term::{Assignment, FALSE, Term, Terms, smtlib::Arithmetic},
    world::{self, World},
    z3::{Answer, Stop, Z3},
};

const TRIALS: usize = 6;
const PER_QUERY: u64 = 2_000_000;

/// Tried in turn until some trial fits. With each, how many rounds of a loop are followed.
const SIZES: [(Sizes, usize); 4] = [
    (Sizes { items: 3, units: 5, shared_units: 8 }, 8),
    (Sizes { items: 2, units: 3, shared_units: 4 }, 5),
    (Sizes { items: 1, units: 2, shared_units: 2 }, 3),
    (Sizes { items: 4, units: 16, shared_units: 40 }, 32),
];

pub(crate) fn cross_check(z3: &mut Z3, model: &Model, program: &Program, trials: &[Trial]) -> Result<CrossCheck, Stop> {
    let words = question::survey(model, &[program])?.words;
    // The largest that fit exercise the most.
    let trials = trials.iter().enumerate().unique_by(|(_, trial)| &trial.arguments);
    let trials =
        trials.sorted_by_key(|(_, trial)| Reverse(trial.arguments.iter().map(size).sum::<usize>())).collect_vec();
    for (sizes, rounds) in SIZES {
        let t = Terms::new(MOST_TERMS / 8);
        let encode = || {
            let mut world = World::new(&t, model, &[program], sizes, question::numbers_for(model), &words)?;
            let (_, fails) = question::precondition(&mut world, rounds)?;
            // A trial's table does not hold the opaque calls of the precondition.
            let refused = if world.calls.is_empty() { fails } else { FALSE };
            let behaviour = execute(&mut world, program, rounds)?;
            if t.exhausted() { Err(Undecided::TooLarge) } else { Ok(Encoded { world, behaviour, refused }) }
        };
        let encoded = match encode() {
            Err(Undecided::TooLarge) => continue,
            encoded => encoded?,
        };
        let mut agreed = 0;
        for &(index, trial) in &trials {
            t.allow(MOST_TERMS);
            match check(z3, &encoded, trial)? {
                Some(false) => return Ok(CrossCheck::Disagrees { trial: index }),
                Some(true) => agreed += 1,
                None => {}
            }
            if agreed == TRIALS || z3.left == 0 {
                break;
            }
        }
        if agreed > 0 {
            return Ok(CrossCheck::Agrees { trials: agreed });
        }
    }
    Ok(CrossCheck::Agrees { trials: 0 })
}

struct Encoded<'a> {
    world: World<'a>,
    behaviour: Behaviour,
    /// Where the precondition turns the arguments away, which it may do for no real run.
    refused: Term,
}

/// Whether Z3 shows that the encoding ends as the trial did. `None` if the trial lies outside the sizes.
fn check(z3: &mut Z3, encoded: &Encoded, trial: &Trial) -> Result<Option<bool>, Stop> {
    let Encoded { world, behaviour, refused } = encoded;
    let t = world.t;
    let tag_all = |values: &[Value]| values.iter().map(|value| tag(t, value)).collect_vec();
    let arguments = world::are(t, &world.arguments, &tag_all(&trial.arguments));
    if arguments == FALSE {
        return Ok(None);
    }
    let table = trial
        .table
        .iter()
        .map(|call| world.answers(call.opaque, &tag_all(&call.operands), &tag_ending(t, &call.ending)));
    let table = t.all(table);
    let Some(expected) = expectation(t, world.model, behaviour, trial) else { return Ok(None) };
    let expected = t.and(expected, !*refused);
    let is_cut = behaviour.is_cut(t);

    // Variables are found for the arguments alone first, so that the whole program is only ever solved with them known.
    let Answer::Sat(mut model) = z3.solve(t, &[arguments], Arithmetic::Exact, PER_QUERY)? else { return Ok(None) };
    if !t.evaluate(&model).holds(table) {
        let Some(replies) = replies(z3, t, &model, table)? else { return Ok(None) };
        model.extend(replies);
    }
    let values = t.evaluate(&model);
    if values.holds(is_cut) {
        return Ok(None);
    }
    let pinned = [t.pin(&t.variables(&[expected]), &values), t.arithmetic_lemmas(&[expected], &values), !expected];
    Ok(match z3.solve(t, &pinned, Arithmetic::Exact, PER_QUERY)? {
        Answer::Unsat => Some(values.holds(expected)),
        Answer::Sat(_) => Some(false),
        Answer::Unknown => None,
    })
}

/// Values for the variables of opaque calls that agree with the trial's table.
fn replies(z3: &mut Z3, t: &Terms, arguments: &Assignment, table: Term) -> Result<Option<Assignment>, Stop> {
    let mut assertions = vec![t.pin(&arguments.keys().copied().collect_vec(), &t.evaluate(arguments)), table];
    for _ in 0..3 {
        let Answer::Sat(model) = z3.solve(t, &assertions, Arithmetic::Exact, PER_QUERY)? else { break };
        let values = t.evaluate(&model);
        if values.holds(table) {
            return Ok(Some(model));
        }
        assertions.push(t.arithmetic_lemmas(&[table], &values));
    }
    Ok(None)
}

fn expectation(t: &Terms, model: &Model, behaviour: &Behaviour, trial: &Trial) -> Option<Term> {
    let (Ending::Return(value) | Ending::Throw(value)) = &tag_ending(t, &trial.expected.ending);
    let threw = t.iff(behaviour.threw, matches!(trial.expected.ending, Ending::Throw(_)).into());
    let mut parts = vec![behaviour.ends(t), threw, world::is(t, &behaviour.value, value)];
    for ((slot, observed), expected) in model.observed.iter().zip(&behaviour.observed).zip(&trial.expected.observed) {
        let expected = match expected {
            Datum::List(calls) => Datum::List(calls.iter().map(|call| tag(t, call)).collect()),
            Datum::Store(store) => {
                let fallback = if let Slot::Contents(kind) = slot { *kind } else { Kind::Object };
                let kind =
                    |origin| trial.arguments.iter().find_map(|argument| kind_of(argument, origin)).unwrap_or(fallback);
                Datum::Store(
                    store.iter().map(|(&origin, value)| (tag_origin(t, origin, kind(origin)), tag(t, value))).collect(),
                )
            }
            other => other.clone(),
        };
        parts.push(observed.equal(t, &Symbolic::constant(t, &expected)?, Depth::Contents));
    }
    Some(t.all(parts))
}

fn size(value: &Value) -> usize {
    1 + inside(value).into_iter().map(size).sum::<usize>()
}

fn kind_of(value: &Value, origin: Origin) -> Option<Kind> {
    if value.origin() == origin {
        Some(value.kind())
    } else {
        inside(value).into_iter().find_map(|part| kind_of(part, origin))
    }
}

fn tag_origin(t: &Terms, origin: Origin, kind: Kind) -> Origin {
    match origin {
        Origin::Input(number) => Origin::Input(t.range(tagged_origin(t, t.int(number.into()), kind)).low as u32),
        Origin::Fresh => Origin::Fresh,
    }
}

fn tag_ending(t: &Terms, ending: &Ending) -> Ending {
    match ending {
        Ending::Return(value) => Ending::Return(tag(t, value)),
        Ending::Throw(value) => Ending::Throw(tag(t, value)),
    }
}

/// With origins as the encoding numbers them.
fn tag(t: &Terms, value: &Value) -> Value {
    let Value::Object(object) = value else { return value.clone() };
    let contents = match &object.contents {
        Contents::Items(items) => Contents::Items(items.iter().map(|item| tag(t, item)).collect()),
        Contents::Fields(fields) => {
            Contents::Fields(fields.iter().map(|(key, value)| (key.clone(), tag(t, value))).collect())
        }
        Contents::Entries(entries) => {
            Contents::Entries(entries.iter().map(|(key, value)| (tag(t, key), tag(t, value))).collect())
        }
        Contents::Hidden => Contents::Hidden,
    };
    Value::object(object.kind, tag_origin(t, object.origin, object.kind), contents)
}
