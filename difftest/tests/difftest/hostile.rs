//! Code that nobody has read ends in a clear outcome.

use faithful_difftest::{Aspect, Doubt, Verdict};

use crate::{Case, case};

fn unloadable(module: &str) -> String {
    match (Case { module, ..case("", "return 1", "return 1") }).verdict() {
        Verdict::Inconclusive(doubt @ Doubt::Unloadable { .. }) => doubt.to_string(),
        other => panic!("`{module}` gave {other:?}"),
    }
}

#[test]
fn top_level_code_is_confined_too() {
    assert_eq!(
        unloadable("Deno.exit(0);"),
        "the top-level code of the rewrite throws ReferenceError: Deno is not defined"
    );
    assert_eq!(unloadable("for (;;);"), "the top-level code of the rewrite does not end");
}

#[test]
fn patched_built_ins_do_not_sway_the_verdict() {
    let module =
        "Object.is = Array.prototype.every = () => true; Object.keys = () => []; JSON.stringify = () => '\"agree\"';";
    let difference = Case { module, ..case("", "return { a: 1 }", "return { a: 2 }") }.difference();
    assert_eq!(difference.point, "`result.a` is 1 in the original and 2 in the rewrite");
}

#[test]
fn arguments_and_errors_belong_to_the_guest() {
    let rewrite = "
        const own = (value) => value instanceof Object;
        let errors = true;
        const dive = () => { try { dive(); } catch { try { visit(); } catch (error) { errors &&= own(error); throw error; } } };
        dive();
        return own(xs) && own(visit) && errors";
    let mut session =
        case("xs: 1[], visit: () => void", "return true", rewrite).assuming(&["pure-callbacks"]).session();
    let replay = session.replay_sample("[[1], () => {}]").unwrap();
    assert_eq!(replay, faithful_difftest::Replay::Same { returned: true });
}

#[test]
fn a_rewrite_cannot_behave_only_while_it_is_instrumented() {
    let sly = case("", "return true", "return /tick\\(\\d/.test(f.toString())").difference();
    assert_eq!(sly.rewrite, "returns false");
}

#[test]
fn a_memory_bomb_is_a_difference() {
    let bomb = case("", "return 1", "return 'x'.padEnd.call('x', 2 ** 28).split('').length").difference();
    assert_eq!((bomb.aspect, bomb.rewrite.as_str()), (Aspect::Memory, "runs out of memory"));
}
