//! Every primitive against `Primitive::apply`, in Z3, on symbolic operands that are pinned to edge values.

use std::{collections::HashMap, time::Duration};

use faithful_ir::{self as ir, Datum, Index, Kind, Model, Origin, Primitive, Signature, Sort, Type, Value};
use faithful_toolchain::{Program, Toolchain};
use itertools::Itertools;

use super::{Depth, Symbolic, Val, Words, apply};
use crate::{
    inputs::{Inputs, Numbers, Sizes, Source},
    term::{Assignment, Term, Terms, double::Doubles, linear, smtlib::Arithmetic},
    world,
    z3::{Answer, Z3},
};

const LONGEST: usize = 4;

fn object(kind: Kind, tag: u32, contents: ir::Contents) -> Value {
    Value::object(kind, Origin::Input(tag), contents)
}

fn function(number: u32) -> Value {
    object(Kind::Function, number * 32 + 2, ir::Contents::Hidden)
}

fn numbers(mode: Numbers, is_alone: bool) -> Vec<f64> {
    let mut all = vec![0.0, -0.0, 1.0, -1.0, 2.0, 3.0];
    if !is_alone {
        all.extend([-7.0, 31.0, 33.0, 65537.0, 2147483647.0, -2147483648.0]);
    }
    if mode != Numbers::Integers {
        all.extend([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.5, -0.5]);
        if !is_alone {
            all.extend([0.5, -2.5, 0.1, 0.49999999999999994, 5e-324, f64::MAX, 4294967295.0, -4294967297.0]);
            all.extend([4503599627370495.5, 9007199254740992.0, 1.9342813113834067e25, -1e21]);
        }
    }
    all
}

/// The type whose values stand for a sort, and its edge values.
fn pool(sort: Sort, mode: Numbers, among_numbers: bool) -> (Type, Vec<Value>) {
    let (n, s) = (Value::num, Value::str);
    let literal = |value| Type::Literal { value };
    let call = Box::new(ir::Overload { parameters: vec![], result: Type::Any });
    let item = Box::new(Type::Union {
        members: vec![
            Type::Number,
            Type::String,
            Type::Undefined,
            literal(Value::Hole),
            Type::Function { call: call.clone() },
        ],
    });
    let odd = if mode == Numbers::Integers { n(7.0) } else { n(f64::NAN) };
    let array = |items: &[Value]| object(Kind::Array, 3, ir::Contents::Items(items.to_vec()));
    let map = |entries: &[(Value, Value)]| object(Kind::Map, 5, ir::Contents::Entries(entries.to_vec()));
    let record = |keys: &[&str]| {
        let fields = keys.iter().zip(0..).map(|(&key, index)| (key.into(), n(f64::from(index + keys.len() as i32))));
        object(Kind::Object, 6, ir::Contents::Fields(fields.collect()))
    };
    match sort {
        Sort::Bool => (Type::Boolean, vec![Value::Bool(true), Value::Bool(false)]),
        Sort::Num => (Type::Number, numbers(mode, !among_numbers).into_iter().map(n).collect()),
        Sort::Str => {
            let texts = ["", "a", "aa", "aaa", "ab", "b,a", ",", "a\0", "0", "01", "2", "10", "\u{1f600}", "toString"];
            (Type::String, texts.map(s).into_iter().chain([s("4294967294"), s("4294967295")]).collect())
        }
        Sort::Val => (
            Type::Union { members: vec![Type::Any, literal(Value::Hole), literal(Value::Inherited("valueOf".into()))] },
            vec![
                Value::Undefined,
                Value::Null,
                Value::Hole,
                Value::Inherited("valueOf".into()),
                Value::Bool(true),
                Value::BigInt("12".into()),
                n(0.0),
                n(-0.0),
                odd,
                s("a"),
                function(1),
                function(2),
                array(&[n(1.0)]),
                map(&[(s("a"), n(1.0))]),
                record(&["a"]),
                object(Kind::Set, 4, ir::Contents::Items(vec![s("a")])),
            ],
        ),
        Sort::List => (
            Type::Array { element: item },
            vec![
                array(&[]),
                array(&[n(-0.0)]),
                array(&[s("a"), Value::Hole, s("a")]),
                array(&[odd, function(1), n(0.0)]),
            ],
        ),
        Sort::Fields => {
            let declared = ir::Property { name: "a".into(), ty: Type::Number, optional: true };
            let index = Some(Index { key: Box::new(Type::String), value: Box::new(Type::Number) });
            let keys: [&[&str]; 5] = [&[], &["a"], &["ab", "a", "01"], &["0", "10", "a"], &["2", "a", "4294967295"]];
            (Type::Object { properties: vec![declared], index }, keys.map(record).into())
        }
        Sort::Entries => (
            Type::Map { key: item, value: Box::new(Type::Number) },
            vec![map(&[]), map(&[(n(0.0), n(1.0))]), map(&[(odd, n(1.0)), (s("a"), n(2.0)), (function(1), n(3.0))])],
        ),
        Sort::Store => (
            Type::Map { key: Box::new(Type::Function { call }), value: Box::new(Type::Number) },
            vec![map(&[]), map(&[(function(1), n(1.0)), (function(3), n(2.0))])],
        ),
    }
}

fn unwrapper(sort: Sort) -> Option<Primitive> {
    Some(match sort {
        Sort::Bool => Primitive::AsBool,
        Sort::Num => Primitive::AsNum,
        Sort::Str => Primitive::AsStr,
        Sort::List => Primitive::AsItems,
        Sort::Fields => Primitive::AsFields,
        Sort::Entries | Sort::Store => Primitive::AsEntries,
        Sort::Val => return None,
    })
}

fn datum(sort: Sort, value: &Value) -> Datum {
    let whole = Datum::Val(value.clone());
    match unwrapper(sort).map_or(whole.clone(), |unwrap| unwrap.apply(&[whole])) {
        Datum::Entries(all) if sort == Sort::Store => {
            Datum::Store(all.into_iter().map(|(k, v)| (k.origin(), v)).collect())
        }
        other => other,
    }
}

fn symbolic(t: &Terms, sort: Sort, value: &Val) -> Symbolic {
    let whole = Symbolic::Val(value.clone());
    match unwrapper(sort).map_or(whole.clone(), |unwrap| apply(t, unwrap, &[whole], 0).unwrap()) {
        Symbolic::Entries(all) if sort == Sort::Store => Symbolic::Store(all.map(|(k, v)| (k.origin(t), v.clone()))),
        other => other,
    }
}

/// Whether the specification speaks of these operands.
fn is_specified(primitive: Primitive, operands: &[Datum]) -> bool {
    match (primitive, operands) {
        (Primitive::Repeat, [_, Datum::Num(count)]) => count.0.is_nan() || count.0 <= LONGEST as f64,
        (Primitive::StoreSet, [_, _, Datum::Val(Value::Hole)]) => false,
        _ => true,
    }
}

fn check_rung(mode: Numbers, arithmetic: Arithmetic, selected: impl Fn(Primitive) -> bool) {
    let command = Toolchain::installed().unwrap().command(Program::Z3).unwrap().arg("-in");
    let mut z3 = Z3::new(&command, u64::MAX, Duration::from_secs(600));
    let mut solve =
        |t: &Terms, assertions: &[Term], arithmetic| z3.solve(t, assertions, arithmetic, 200_000_000).ok().unwrap();
    let signature = Signature { overloads: vec![], definitions: vec![] };
    let model = Model { signature, named: vec![], precondition: None, opaques: vec![], observed: vec![] };
    let words = Words { strings: ["toString", "4294967294", "4294967295"].map(Into::into).into(), ..Words::default() };
    let sizes = Sizes { items: 3, units: 3, shared_units: 3 };
    // The values of an operand's variables, in the order in which they were made.
    let mut pinned: HashMap<(Sort, Value), Vec<i128>> = HashMap::new();

    for primitive in Primitive::all().into_iter().filter(|&primitive| selected(primitive)) {
        let t = Terms::new(u64::MAX);
        let mut inputs = Inputs::new(&t, &model, sizes, mode, &words, [].into());
        let sorts = primitive.signature().0;
        let (mut operands, mut choices) = (Vec::new(), Vec::new());
        for &sort in sorts {
            let (ty, values) = pool(sort, mode, sorts.iter().all(|&sort| sort == Sort::Num));
            let operand = inputs.make(Source::Argument, &ty).unwrap();
            let choice = |value: Value| {
                let pin = [world::is(&t, &operand, &value)];
                let variables = t.variables(&pin);
                let numbers =
                    pinned.entry((sort, value.clone())).or_insert_with(|| match solve(&t, &pin, Arithmetic::Exact) {
                        Answer::Sat(model) => model.into_values().collect(),
                        _ => panic!("no symbolic input is {value:?}"),
                    });
                let assignment: Assignment = variables.iter().copied().zip(numbers.clone()).collect();
                let values = t.evaluate(&assignment);
                assert_eq!(operand.read(&values), value);
                (datum(sort, &value), assignment, t.pin(&variables, &values))
            };
            choices.push(values.into_iter().map(choice).collect_vec());
            operands.push(symbolic(&t, sort, &operand));
        }
        let result = apply(&t, primitive, &operands, LONGEST).unwrap();

        let cases = choices.iter().map(|choice| choice.iter()).multi_cartesian_product().collect_vec();
        let most = if arithmetic == Arithmetic::Linear { 20 } else { 130 };
        // A prime stride meets every value of every operand.
        let stride = [1, 3, 7, 11, 13].into_iter().find(|stride| cases.len() / stride <= most).unwrap_or(47);
        let mut failures = Vec::new();
        for case in cases.into_iter().step_by(stride) {
            let data = case.iter().map(|(datum, ..)| datum.clone()).collect_vec();
            if is_specified(primitive, &data) {
                let expected = primitive.apply(&data);
                let right = result.equal(&t, &Symbolic::constant(&t, &expected).unwrap(), Depth::Contents);
                let laws = Doubles(&t).sign_laws(&[right]);
                let values = t.evaluate(&case.iter().flat_map(|(_, assignment, _)| assignment.clone()).collect());
                assert!(values.holds(right) && values.holds(laws), "{primitive:?} of {data:?} is {expected:?}");
                let lemmas = match arithmetic {
                    Arithmetic::Exact if primitive != Primitive::Rem => None,
                    Arithmetic::Linear => Some(t.lemmas(&[right], &values, |term| linear::is_uninterpreted(&t, term))),
                    _ => Some(t.arithmetic_lemmas(&[right], &values)),
                };
                failures.push(t.all(case.iter().map(|(.., pin)| *pin).chain(lemmas).chain([!right])));

                let constants = data.iter().map(|datum| Symbolic::constant(&t, datum).unwrap()).collect_vec();
                let folded = apply(&t, primitive, &constants, LONGEST).unwrap();
                let folded = folded.equal(&t, &Symbolic::constant(&t, &expected).unwrap(), Depth::Contents);
                assert_eq!(folded, true.into(), "{primitive:?} of the constants {data:?} is {expected:?}");
            }
        }
        assert!(!failures.is_empty());
        // Linear arithmetic is slow to see through a disjunction of pins.
        for batch in failures.chunks(if arithmetic == Arithmetic::Linear { 1 } else { failures.len() }) {
            let answer = solve(&t, &[t.any(batch.iter().copied())], arithmetic);
            assert!(matches!(answer, Answer::Unsat), "Z3 gives {primitive:?} another meaning");
        }
    }
}

fn takes_numbers(primitive: Primitive) -> bool {
    primitive.signature().0.contains(&Sort::Num)
}

#[test]
fn primitives_on_doubles() {
    check_rung(Numbers::Doubles, Arithmetic::Uninterpreted, |_| true);
}

#[test]
fn primitives_on_doubles_with_integers_apart() {
    check_rung(Numbers::Split(&[]), Arithmetic::Uninterpreted, |primitive| {
        takes_numbers(primitive) || primitive == Primitive::Same
    });
}

#[test]
fn primitives_on_integers() {
    check_rung(Numbers::Integers, Arithmetic::Exact, |primitive| {
        takes_numbers(primitive) || primitive == Primitive::Same
    });
}

#[test]
fn primitives_in_linear_arithmetic() {
    check_rung(Numbers::Split(&[]), Arithmetic::Linear, takes_numbers);
}

/// The other primitives are the same terms on this rung as on the first.
#[test]
fn primitives_with_exact_arithmetic() {
    use Primitive::{Add, Div, Mul, Rem, Sub};
    check_rung(Numbers::Doubles, Arithmetic::Exact, |primitive| matches!(primitive, Add | Sub | Mul | Div | Rem));
}
