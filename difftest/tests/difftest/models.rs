use faithful_difftest::{Doubt, Replay, Reply, Side, When, Witness};
use faithful_ir::{Contents, Ending, Kind, Origin, Value};

use crate::case;

fn input(kind: Kind, number: u32, contents: Contents) -> Value {
    Value::object(kind, Origin::Input(number), contents)
}

fn witness(arguments: &[Value]) -> Witness {
    Witness { arguments: arguments.into(), replies: Vec::new() }
}

#[test]
fn replays_a_model_if_it_is_admitted() {
    let mut session = case("x: number, y?: string", "return 0", "return x === 123456.5 ? 1 : 0")
        .assuming(&["finite", "x > 0"])
        .session();
    let mut replay = |value| session.replay(&witness(&[value, Value::Undefined])).unwrap();
    assert!(matches!(replay(Value::num(123_456.5)), Replay::Differ(it) if it.calls == "[[123456.5]]"));
    assert_eq!(replay(Value::num(1.0)), Replay::Same { returned: true });
    assert_eq!(replay(Value::str("1")), Replay::Outside("the arguments do not have the declared types".into()));
    assert_eq!(replay(Value::num(f64::INFINITY)), Replay::Outside("the arguments do not satisfy `finite`".into()));
    assert_eq!(replay(Value::num(-1.0)), Replay::Outside("the arguments do not satisfy the assumptions".into()));
}

#[test]
fn a_model_may_share_objects_and_fill_a_rest_parameter() {
    let mut session = case("...xs: { a: 1 }[]", "return xs[0] === xs[1]", "return xs.length === 0").session();
    let object = |number| input(Kind::Object, number, Contents::Fields(vec![("a".into(), Value::num(1.0))]));
    let mut replay = |second| session.replay(&witness(&[Value::fresh_array(vec![object(5), object(second)])])).unwrap();
    assert_eq!(replay(6), Replay::Same { returned: true });
    assert!(matches!(replay(5), Replay::Differ(_)));
}

#[test]
fn callbacks_reply_from_a_table() {
    let mut session =
        case("g: () => number, h: () => number", "g(); h(); return 0", "g(); return +(h() === 41.5)").session();
    let callbacks = [1, 2].map(|number| input(Kind::Function, number, Contents::Hidden));
    let mut replay = |call| {
        let reply =
            |when, number| Reply { function: Origin::Input(2), when, ending: Ending::Return(Value::num(number)) };
        let replies = vec![reply(When::Call(7), 0.0), reply(When::Call(call), 41.5)];
        session.replay(&Witness { arguments: callbacks.to_vec(), replies }).unwrap()
    };
    assert_eq!(replay(0), Replay::Same { returned: true });
    assert!(matches!(replay(1), Replay::Differ(it) if it.rewrite == "returns 1"));
}

#[test]
fn a_run_shows_inputs_as_they_were_and_lists_changes() {
    let body = "o.n = pick(o.n); return [o]";
    let runs =
        case("o: { n: 1 | 2 }, pick: (n: 1 | 2) => 1 | 2", body, body).session().runs(Side::Rewrite, 60, 1).unwrap();
    assert_eq!(runs.len(), 60);
    let field = |value: &Value| match value {
        Value::Object(object) => match &object.contents {
            Contents::Fields(fields) => fields.iter().find(|it| it.0 == "n".into()).unwrap().1.clone(),
            other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    };
    for run in &runs {
        let ([object, function], [call]) = (&run.arguments[..], &run.calls[..]) else { panic!("{run:?}") };
        assert_eq!((object.kind(), &call.function, &call.arguments), (Kind::Object, function, &vec![field(object)]));
        let Ending::Return(reply) = &call.ending else {
            assert_eq!((&run.ending, run.changed.len()), (&call.ending, 0));
            continue;
        };
        assert_eq!(run.ending, Ending::Return(Value::fresh_array(vec![object.clone()])));
        let changed: Vec<_> = run.changed.iter().map(|it| (it.origin(), field(it))).collect();
        assert_eq!(changed, Vec::from_iter((*reply != field(object)).then(|| (object.origin(), reply.clone()))));
    }
    assert!(runs.iter().any(|run| !run.changed.is_empty()));
}

#[test]
fn the_oracle_keeps_origins() {
    let mut session = case("", "", "").session();
    let object = input(Kind::Set, 9, Contents::Items(vec![Value::num(-0.5)]));
    let lone = Value::Str(faithful_ir::Str(vec![0xd83d]));
    let list = Value::fresh_array(vec![object.clone(), lone.clone(), Value::Hole]);
    let copied = session.oracle("(xs) => xs.slice()", std::slice::from_ref(&list)).unwrap();
    assert_eq!(copied, Ending::Return(list));
    assert_eq!(
        session.oracle("(k) => ({})[k]", &[Value::str("valueOf")]).unwrap(),
        Ending::Return(Value::Inherited("valueOf".into()))
    );
    assert!(
        matches!(session.oracle("encodeURI", &[lone]).unwrap(), Ending::Throw(error) if error.kind() == Kind::Error)
    );
}

#[test]
fn the_oracle_gives_a_match_as_an_array() {
    let found = case("", "", "").session().oracle("(s) => /a(b)?/.exec(s)", &[Value::str("xa")]).unwrap();
    assert_eq!(found, Ending::Return(Value::fresh_array(vec![Value::str("a"), Value::Undefined])));
}

#[test]
fn tells_whether_one_function_is_testable() {
    assert_eq!(case("s: string", "if (s !== 'open sesame') throw s", "").session().testable(1).unwrap(), None);
    assert_eq!(
        case("s: 1", "for (;;);", "").session().testable(1).unwrap(),
        Some(Doubt::NeverReturns { example: None })
    );
}

#[test]
fn a_broken_sample_is_an_error_that_says_why() {
    let mut session = case("n: number", "return n", "return n").session();
    let mut error = |sample| session.replay_sample(sample).unwrap_err().to_string();
    assert_eq!(error("[nope]"), "the sample cannot be evaluated: ReferenceError: nope is not defined");
    assert_eq!(error("7"), "the sample is not an array of arguments");
}

#[test]
fn a_sample_has_the_size_and_satisfies_the_assumptions() {
    let sorted = ["xs.every((x, i) => i === 0 || xs[i - 1] <= x)"];
    let mut session = case("xs: number[]", "return xs.length", "return 200").assuming(&sorted).session();
    let sample = session.sample(200, 1).unwrap().unwrap();
    assert_eq!(session.replay_sample(&sample).unwrap(), Replay::Same { returned: true });
}
