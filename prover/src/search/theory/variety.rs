//! More inputs that satisfy a precondition, each made from a known one by a small change.
//!
//! Few drawn arrays are sorted, and few drawn ranges are valid. The short and uniform ones that are would make many
//! false guesses hold.

use faithful_ir::{Contents, Datum, Value};
use fastrand::Rng;

use crate::{
    model::Outcome,
    search::eval::{Evaluator, World},
};

/// Inputs are added at the end of this many walks, each of so many tries.
const WALKS: usize = 40;
const TRIES: usize = 24;
const LONGEST: usize = 9;

pub fn extend(evaluator: &Evaluator, precondition: &Outcome, worlds: &mut Vec<World>) {
    let (code, mut rng) = (evaluator.compile(&[precondition.throws, precondition.value]), Rng::with_seed(0));
    let admits = |world: &World| {
        evaluator.run(&code, world, None) == Some(vec![Datum::Bool(false), Datum::Val(Value::Bool(true))])
    };
    for _ in 0..WALKS {
        let Some(mut world) = rng.choice(&*worlds).cloned() else { return };
        for _ in 0..TRIES {
            let mut next = world.clone();
            if let Some((_, argument)) = rng.choice(&mut next.bindings)
                && let Datum::Val(value) = &**argument
            {
                *argument = Datum::Val(changed(value, &mut rng)).into();
            }
            if admits(&next) {
                world = next;
            }
        }
        worlds.push(world);
    }
}

fn changed(value: &Value, rng: &mut Rng) -> Value {
    let object = match value {
        Value::Num(number) if rng.bool() && number.0.abs() < 20.0 => {
            return Value::num(number.0 + f64::from(rng.i8(-2..=3)));
        }
        Value::Num(_) => return Value::num(rng.i8(-3..=12).into()),
        Value::Object(object) => object,
        _ => return value.clone(),
    };
    let mut contents = object.contents.clone();
    match &mut contents {
        Contents::Items(items) if !items.is_empty() => {
            let at = rng.usize(..items.len());
            let item = changed(&items[at], rng);
            if items.len() < LONGEST && rng.bool() { items.insert(at + 1, item) } else { items[at] = item }
        }
        Contents::Fields(fields) => rng.choice(fields).into_iter().for_each(|(_, field)| *field = changed(field, rng)),
        _ => {}
    }
    Value::object(object.kind, faithful_ir::Origin::Input(rng.u32(..)), contents)
}
