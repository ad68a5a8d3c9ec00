//! Each primitive means in Lean what it means in Rust.

use faithful_ir::{
    Contents, Datum, Element, Ending, Expr, Kind, Num, Origin, Outcome, Primitive, Program, Sort, Stmt, Str, Trial,
    Type, Value, Var, Variable,
};
use faithful_prover::Conformance;
use itertools::Itertools;

use crate::{PROVER, model_of};

/// For each primitive, where its operands have more combinations.
const TRIALS: usize = 260;

fn numbers() -> Vec<f64> {
    let small = [0.0, 1.0, 2.0, 3.0, 0.5, 1.5, 2.5, 0.1, 0.49999999999999994, 31.0, 33.0, 65601.0];
    let large = [2147483648.0, 4294967295.0, 9007199254740991.0, 9007199254740994.0, 1e21, f64::MAX, f64::INFINITY];
    let tiny = [5e-324, f64::MIN_POSITIVE];
    [&small[..], &large, &tiny].concat().into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]).collect()
}

fn strings() -> Vec<Str> {
    let texts =
        ["", "a", "aa", "aaa", "a,b,", ",", "b", "0", "1", "10", "01", "4294967295", "__proto__", "valueOf", "😀"];
    texts.map(Str::from).into_iter().chain([Str(vec![0xd83d]), Str(vec![0xffff])]).collect()
}

fn values() -> Vec<Value> {
    let input = |kind, id, contents| Value::object(kind, Origin::Input(id), contents);
    let mut values = vec![Value::Undefined, Value::Null, Value::Hole, Value::Bool(true), Value::Bool(false)];
    values.extend([0.0, -0.0, 1.0, f64::NAN].map(Value::num));
    values.extend([Value::str(""), Value::str("a"), Value::BigInt("-12".into()), Value::Inherited("a".into())]);
    values.extend([
        input(Kind::Array, 0, Contents::Items(vec![Value::Null])),
        input(Kind::Set, 1, Contents::Items(vec![])),
        input(Kind::Typed(Element::Float64), 2, Contents::Items(vec![Value::num(0.5)])),
        input(Kind::Object, 3, Contents::Fields(vec![("a".into(), Value::Null)])),
        input(Kind::Map, 4, Contents::Entries(vec![(Value::Null, Value::str("a"))])),
        input(Kind::Function, 5, Contents::Hidden),
    ]);
    values
}

/// Values that [`unboxed`] turns into operands of the sort.
fn edges(sort: Sort) -> Vec<Value> {
    let fresh = |kind, contents| Value::object(kind, Origin::Fresh, contents);
    let lists = || {
        [0..0, 0..3, 5..9, 6..7, 9..19].map(|range| values()[range].to_vec()).into_iter().chain([vec![Value::Null; 2]])
    };
    let numbered = |position: usize| Value::num(position as f64);
    match sort {
        Sort::Bool => [false, true].map(Value::Bool).into(),
        Sort::Num => numbers().into_iter().map(Value::num).collect(),
        Sort::Str => strings().into_iter().map(Value::Str).collect(),
        Sort::Val | Sort::Store => values(),
        Sort::List => lists().map(Value::fresh_array).collect(),
        Sort::Fields => [&[][..], &["a"], &["1", "10", "b", "a"], &["0", "__proto__"], &["b", "1", "b"]]
            .map(|keys| keys.iter().enumerate().map(|(at, &key)| (key.into(), numbered(at))).collect())
            .map(|fields| fresh(Kind::Object, Contents::Fields(fields)))
            .into(),
        Sort::Entries => lists()
            .map(|keys| keys.into_iter().enumerate().map(|(at, key)| (key, numbered(at))).collect())
            .map(|entries| fresh(Kind::Map, Contents::Entries(entries)))
            .collect(),
    }
}

fn unboxed(position: usize, sort: Sort) -> Expr {
    let argument = Expr::Var(Var(position));
    let unbox = match sort {
        Sort::Val => return argument,
        Sort::Store => return Expr::Apply(Primitive::StoreSet, vec![Expr::Var(Var(4)), argument, Expr::Null]),
        Sort::Bool => Primitive::AsBool,
        Sort::Num => Primitive::AsNum,
        Sort::Str => Primitive::AsStr,
        Sort::List => Primitive::AsItems,
        Sort::Fields => Primitive::AsFields,
        Sort::Entries => Primitive::AsEntries,
    };
    Expr::Apply(unbox, vec![argument])
}

/// Has three parameters, and leaves the value of the expression in its observed variable.
fn observing(expr: Expr, sort: Sort) -> Program {
    let variables =
        [Sort::Val, Sort::Val, Sort::Val, sort, Sort::Store].map(|sort| Variable { name: "x".into(), sort });
    let body = vec![Stmt::Assign(Var(3), expr), Stmt::Return(Expr::Undefined)];
    Program { variables: variables.into(), parameters: vec![Var(0), Var(1), Var(2)], observed: vec![Var(3)], body }
}

fn trial(program: &Program, mut arguments: Vec<Value>) -> Trial {
    arguments.resize(3, Value::Undefined);
    Trial { expected: program.run(&arguments, &mut |_, _| None).unwrap(), arguments, table: vec![] }
}

fn run(cases: &[(Program, Vec<Trial>)]) -> Conformance {
    let programs = cases.iter().map(|(program, trials)| (program, &trials[..])).collect_vec();
    PROVER.run(&model_of(&[Type::Any, Type::Any, Type::Any]), &programs).unwrap()
}

fn assert_agree(cases: &[(Program, Vec<Trial>)]) {
    match run(cases) {
        Conformance::Agrees(_) => {}
        Conformance::Disagrees { program, trial } => panic!("{}\n{:?}", cases[program].0, cases[program].1[trial]),
        Conformance::NoAnswer(why) => panic!("{why}"),
    }
}

#[test]
fn every_primitive_agrees_on_edge_values() {
    let case = |primitive: Primitive| {
        let (sorts, result) = primitive.signature();
        let operands = sorts.iter().enumerate().map(|(position, &sort)| unboxed(position, sort)).collect();
        let program = observing(Expr::Apply(primitive, operands), result);
        let huge =
            |arguments: &[Value]| primitive == Primitive::Repeat && matches!(arguments[1], Value::Num(Num(99.0..)));
        let all = sorts.iter().map(|&sort| edges(sort)).multi_cartesian_product().filter(|it| !huge(it));
        let most = if sorts == [Sort::Num, Sort::Num] { usize::MAX } else { TRIALS };
        let mut all = all.collect_vec();
        fastrand::Rng::with_seed(1).shuffle(&mut all);
        let trials = all.into_iter().take(most).map(|arguments| trial(&program, arguments)).collect();
        (program, trials)
    };
    assert_agree(&Primitive::all().into_iter().map(case).collect_vec());
}

#[test]
fn constants_keep_their_value_and_strings_stay_text() {
    let hostile = ["\") sorry (\"", "-/ #exit /-", "a\nb", "\\", "{x}", "é", "-- x", "axiom"].map(Str::from);
    let texts = strings().into_iter().chain(hostile).map(|text| (Expr::Str(text), Sort::Str));
    let constants = numbers().into_iter().map(|x| (Expr::Num(Num(x)), Sort::Num)).chain(texts);
    let programs = constants.map(|(constant, sort)| observing(constant, sort));
    assert_agree(&programs.map(|program| (program.clone(), vec![trial(&program, vec![])])).collect_vec());
}

#[test]
fn a_wrong_expectation_is_a_disagreement() {
    let program = observing(Expr::Num(Num(0.0)), Sort::Num);
    let right = trial(&program, vec![]);
    let expected = Outcome { ending: Ending::Return(Value::Undefined), observed: vec![Datum::Num(Num(-0.0))] };
    let trials = vec![right.clone(), Trial { expected, ..right }];
    assert_eq!(run(&[(program, trials)]), Conformance::Disagrees { program: 0, trial: 1 });
}

#[test]
fn trials_outside_the_types_are_no_evidence() {
    let program = observing(Expr::Null, Sort::Val);
    let trials = [trial(&program, vec![])];
    let answer = PROVER.run(&model_of(&[Type::Never, Type::Any, Type::Any]), &[(&program, &trials)]).unwrap();
    assert!(matches!(answer, Conformance::NoAnswer(_)), "{answer:?}");
}
