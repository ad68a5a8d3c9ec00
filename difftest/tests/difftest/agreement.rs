use faithful_difftest::{Budget, Doubt, Side, Verdict};

use crate::case;

#[test]
fn a_right_rewrite_agrees_in_the_same_way_each_time() {
    let right = case("a: number, b: string", "return [a, b].join('')", "return `${a}${b}`");
    let agreement = right.agreement();
    assert!(agreement.inputs() > 4000 && agreement.largest() >= 100_000, "{agreement:?}");
    assert_eq!(agreement.unreached(), []);
    assert_eq!(right.agreement(), agreement);
}

#[test]
fn counts_distinct_inputs() {
    assert!(case("b: boolean", "return !b", "return b === false").agreement().inputs() < 20);
}

#[test]
fn instrumenting_keeps_the_meaning_of_awkward_syntax() {
    // The value is a constant, so a hook that changed it would be caught by the plain side.
    let awkward = r"
        const $f_tick = 1, o = { xs: [1, 2], get n() { return this.xs?.slice(1).length; } };
        let n = 0
        outer: for (const k in o) do if (n++ /* < */ <
            1, n > 1) continue outer; else n += 2; while (n < 0)
        switch (n) { case 4: case 5: n *= 2; default: }
        const g = () => ({ a: o.none?.a.slice(0) ?? 'é' }), h = function* () { while (yield) ; };
        return[n, $f_tick, o.n, g().a, [...h()].length, new Array(...[2]).length, { ...o }.n, 1<2===true].join()";
    let mut session = case("", awkward, "return '8,1,1,é,1,2,1,true'").session();
    assert!(matches!(session.compare(&Budget::default()).unwrap(), Verdict::Agree(it) if it.returned() > 0));
}

#[test]
fn nothing_is_required_where_the_original_does_not_end() {
    case("n: number", "while (n !== 0) n--; return 0", "return 0").assuming(&["no-negative-zero"]).agreement();
}

#[test]
fn a_slow_rewrite_is_not_a_wrong_one() {
    case("b: boolean", "return 3e6", "let n = 0; while (n < 3e6) n++; return n").agreement();
}

#[test]
fn a_quadratic_rewrite_does_not_hang() {
    case(
        "xs: string[]",
        "return new Set(xs).size",
        "return xs.filter((x, i) => xs.findIndex((y) => y === x) === i).length",
    )
    .agreement();
}

#[test]
fn an_original_that_is_slow_on_every_input_gets_more_fuel() {
    case("x: 1 | 2", "let n = 0; while (n < 1e5) n++; return n + x", "return 1e5 + x").agreement();
}

#[test]
fn writes_to_the_prototypes_do_not_outlast_an_input() {
    let pollutes = "const o = {}; (o[key] ??= {}).seen = 1; return key.length";
    case("key: string", pollutes, "return key.length + ('seen' in {} ? 1 : 0)").agreement();
}

#[test]
fn finds_inputs_inside_a_tight_assumption() {
    let assume = ["xs.length === 9 && xs.every((x) => Number.isInteger(x) && x > 0) && /^id-\\d+$/.test(id)"];
    let tight = case("xs: number[], id: string", "return xs[8] + id", "return xs.at(-1) + id").assuming(&assume);
    let mut session = tight.session();
    for seed in 1..=3 {
        let verdict = session.compare(&Budget { seed, inputs: 2000 }).unwrap();
        assert!(matches!(&verdict, Verdict::Agree(it) if it.inputs() > 500), "seed {seed}: {verdict:?}");
    }
}

#[test]
fn has_the_pure_web_globals() {
    let original = "const url = new URL('/a?x=1', 'https://example.com'); url.searchParams.set('x', '2');
        return [url.href, btoa('a'), new TextDecoder().decode(new TextEncoder().encode('é')), structuredClone(new Set([{}]))]";
    case("", original, "return ['https://example.com/a?x=2', 'YQ==', 'é', new Set([{}])]").agreement();
}

#[test]
fn code_that_parses_a_url_is_given_urls() {
    case("text: string", "return new URL(text).host", "return new URL(text).hostname").difference();
}

#[test]
fn reports_what_was_not_reached_and_which_mutants_survive() {
    let mut session = case("x: 1 | 2", "return x", "if (x > 5) return 0;\nreturn x * 1").session();
    let Verdict::Agree(agreement) = session.compare(&Budget::default()).unwrap() else { panic!() };
    let unreached: Vec<_> = agreement.unreached().iter().map(|it| (it.side, it.line, it.text.as_str())).collect();
    assert_eq!(unreached, [(Side::Rewrite, 3, "`x > 5` is never true")]);

    let mutants = session.mutants().unwrap();
    assert_eq!((mutants.total, mutants.told_apart), (6, 1));
    assert!(mutants.survivors.iter().any(|it| it.line == 4 && it.text == "`x * 1` as `x / 1`"), "{mutants:?}");
}

#[test]
fn says_why_it_cannot_tell() {
    let doubt = |parameters, body| match case(parameters, body, body).verdict() {
        Verdict::Inconclusive(doubt) => doubt.to_string(),
        other => panic!("`{body}` gave {other:?}"),
    };
    let never = r#"no input was found on which the original returns: it throws Error("no")"#;
    assert_eq!(doubt("n: 1", "throw new Error('no')"), never);
    let needs = |ty| format!("no value can be built for a parameter that needs `{ty}`");
    assert_eq!(doubt("c: new () => 1", "return c"), needs("new () => 1"));
    assert_eq!(doubt("cs: (new () => 1)[]", "return cs"), needs("new () => 1"));
    assert_eq!(doubt("c?: new () => 1", "return c ? 1 : 2"), needs("new () => 1"));
    assert_eq!(doubt("p?: Error", "return p?.stack"), needs("Error"));
    assert_eq!(doubt("", "return new WeakMap()"), "the result holds an instance of WeakMap, which cannot be compared");
    assert_eq!(doubt("b: boolean", "return b && Blob"), "the original uses `Blob`, which the sandbox does not have");
    assert_eq!(case("", "return Math.random()", "return 0").verdict(), Verdict::Inconclusive(Doubt::Unsteady));
    assert_eq!(case("n: number", "", "").assuming(&["n > 1 && n < 0"]).verdict(), Verdict::Unsatisfiable);
}

#[test]
fn a_recursion_with_larger_frames_is_no_difference() {
    let counting = |locals: &str| {
        format!(
            "const down = (k) => {{ {locals} return k > 0 ? 1 + down(k - 1) : 0; }};
             return down(Math.min(n * 500, 6000))"
        )
    };
    let locals: String = (0..24).map(|at| format!("let spare{at} = k;")).collect();
    case("n: number", &counting(""), &counting(&locals)).agreement();
}

#[test]
fn a_result_that_throws_when_it_is_read_is_inconclusive() {
    let unreadable = "return new Proxy({ n }, { ownKeys() { throw new Error('no') } })";
    let verdict = case("n: number", unreadable, unreadable).verdict();
    assert!(matches!(verdict, Verdict::Inconclusive(_)), "{verdict:?}");
}
