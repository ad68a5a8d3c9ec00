//! Checks a program against a run in V8.

use std::collections::BTreeMap;

use crate::{
    Contents, Datum, Ending, Kind, Model, OpaqueCall, OpaqueId, Origin, Outcome, Primitive, Program, Run, Slot, Trial,
    Value,
};

/// Evaluates the source of an [`crate::Opaque`] on operands in V8, or gives `None` if it cannot.
pub type Oracle<'a> = dyn FnMut(&str, &[Value]) -> Option<Ending> + 'a;

/// The model and V8 differ on an input. That is a bug of the translator, never of the user's code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("on {arguments}, {what} is {model} in the model but {engine} in V8")]
pub struct Disagreement {
    pub arguments: String,
    pub what: String,
    pub model: String,
    pub engine: String,
}

impl Trial {
    /// `None` if the model says nothing of this run: it is stuck, or the run is too long to replay.
    pub fn of(
        model: &Model,
        program: &Program,
        run: &Run,
        oracle: &mut Oracle<'_>,
    ) -> Result<Option<Self>, Disagreement> {
        let arguments = parameters(model, run);
        let mut table: Vec<OpaqueCall> = Vec::new();
        let mut answers = |opaque: OpaqueId, operands: Vec<Value>| {
            if let Some(known) = table.iter().find(|call| call.opaque == opaque && call.operands == operands) {
                return Some(known.ending.clone());
            }
            let ending = match &model.opaques[opaque.0].source {
                Some(source) => oracle(source, &operands)?,
                None => reply(run, &operands),
            };
            table.push(OpaqueCall { opaque, operands, ending: ending.clone() });
            Some(ending)
        };
        let Ok(expected) = program.run(&arguments, &mut answers) else { return Ok(None) };
        match difference(model, &expected, run) {
            None => Ok(Some(Self { arguments, table, expected })),
            Some((what, model, engine)) => Err(Disagreement {
                arguments: Value::fresh_array(run.arguments.clone()).to_string(),
                what: what.into(),
                model,
                engine,
            }),
        }
    }
}

fn parameters(model: &Model, run: &Run) -> Vec<Value> {
    let declared = model.signature.overloads.iter().flat_map(|overload| &overload.parameters);
    declared
        .enumerate()
        .map(|(at, parameter)| match parameter.rest {
            true => Value::fresh_array(run.arguments.iter().skip(at).cloned().collect()),
            false => run.arguments.get(at).cloned().unwrap_or(Value::Undefined),
        })
        .collect()
}

/// A call that V8 never made gets `undefined`; the comparison of calls or results then shows the fault.
fn reply(run: &Run, operands: &[Value]) -> Ending {
    let call = match operands {
        [_, Value::Num(position)] => run.calls.get(position.0 as usize),
        [function, arguments] => {
            run.calls.iter().find(|call| call.function == *function && call.arguments == items(arguments))
        }
        _ => None,
    };
    call.map_or(Ending::Return(Value::Undefined), |call| call.ending.clone())
}

fn items(value: &Value) -> Vec<Value> {
    match Primitive::AsItems.apply(&[Datum::Val(value.clone())]) {
        Datum::List(items) => items,
        _ => Vec::new(),
    }
}

fn difference(model: &Model, outcome: &Outcome, run: &Run) -> Option<(&'static str, String, String)> {
    match (&outcome.ending, &run.ending) {
        (Ending::Return(ours), Ending::Return(theirs)) | (Ending::Throw(ours), Ending::Throw(theirs))
            if agree(ours, theirs) => {}
        (ours, theirs) => return Some(("the outcome", ours.to_string(), theirs.to_string())),
    }
    let mut before = BTreeMap::new();
    run.arguments.iter().for_each(|argument| collect_inputs(argument, &mut before));
    let mut after = before.clone();
    for (slot, observed) in model.observed.iter().zip(&outcome.observed) {
        match (slot, observed) {
            (_, Datum::List(calls)) => {
                let ours = Value::fresh_array(calls.iter().map(without_receiver).collect());
                let made =
                    run.calls.iter().map(|call| [std::slice::from_ref(&call.function), &call.arguments].concat());
                let theirs = Value::fresh_array(made.map(Value::fresh_array).collect());
                if !agree(&ours, &theirs) {
                    return Some(("the list of callback calls", ours.to_string(), theirs.to_string()));
                }
            }
            (_, Datum::Store(store)) => {
                for (origin, written) in store {
                    after.entry(*origin).and_modify(|object| *object = overwrite(object, slot, written));
                }
            }
            _ => {}
        }
    }
    before.extend(run.changed.iter().map(|object| (object.origin(), object.clone())));
    after
        .iter()
        .map(|(origin, ours)| (ours, &before[origin]))
        .find(|(ours, theirs)| !same_contents(ours, theirs))
        .map(|(ours, theirs)| ("an argument afterwards", ours.to_string(), theirs.to_string()))
}

fn without_receiver(call: &Value) -> Value {
    let mut parts = items(call);
    if let Some(function) = parts.first_mut().filter(|function| function.kind() == Kind::Array) {
        *function = items(function).into_iter().next().unwrap_or(Value::Undefined);
    }
    Value::fresh_array(parts)
}

fn overwrite(object: &Value, slot: &Slot, written: &Value) -> Value {
    let contents = match (slot, written) {
        (Slot::Property(name), _) => {
            let fields = Primitive::AsFields.apply(&[Datum::Val(object.clone())]);
            match Primitive::FieldSet.apply(&[fields, Datum::Str(name.clone()), Datum::Val(written.clone())]) {
                Datum::Fields(fields) => Contents::Fields(fields),
                _ => Contents::Hidden,
            }
        }
        (_, Value::Object(replacement)) => replacement.contents.clone(),
        _ => Contents::Hidden,
    };
    Value::object(object.kind(), object.origin(), contents)
}

fn children(contents: &Contents) -> Vec<Value> {
    match contents {
        Contents::Items(items) => items.clone(),
        Contents::Fields(fields) => fields.iter().flat_map(|(k, v)| [Value::Str(k.clone()), v.clone()]).collect(),
        Contents::Entries(entries) => entries.iter().flat_map(|(k, v)| [k.clone(), v.clone()]).collect(),
        Contents::Hidden => Vec::new(),
    }
}

fn collect_inputs(value: &Value, found: &mut BTreeMap<Origin, Value>) {
    if let Value::Object(object) = value
        && found.insert(object.origin, value.clone()).is_none()
    {
        children(&object.contents).iter().for_each(|child| collect_inputs(child, found));
    }
}

fn agree(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Object(a), Value::Object(b)) => {
            a.kind == b.kind && a.origin == b.origin && (a.origin != Origin::Fresh || same_contents(ours, theirs))
        }
        _ => ours == theirs,
    }
}

fn same_contents(ours: &Value, theirs: &Value) -> bool {
    let (Value::Object(a), Value::Object(b)) = (ours, theirs) else { return false };
    let (ours, mut theirs) = (children(&a.contents), children(&b.contents));
    if a.kind == Kind::Error {
        // An error that the engine makes has only a name in the model.
        theirs.truncate(ours.len());
    }
    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| agree(a, b))
}
