//! `xs.filter(keep).map(price).reduce(add, 0)` becomes one loop, which also does the other passes over `xs`.
//!
//! Faster because: no array is built between the steps, and the list is walked once.
//! Applies when: no callback has effects and at most one can throw, so that the order in which they run does not show.
//! Invariant: each result is what its chain gives on the elements so far.

mod ends;
mod flow;
mod head;
mod results;
mod step;
mod writer;

use swc_common::Spanned;
use swc_ecma_ast::*;

use self::flow::{Consumer, Flow, Goal};
use super::{Editable, Rule};
use crate::code::Code;
use crate::code::shapes::*;
use crate::patch::Patch;

const NAME: &str = "chain-fusion";
pub const PASSES: Rule = Rule {
    name: NAME,
    why: "one loop computes all the results, and builds no arrays in between",
    apply: |code, editable| fuse(code, editable, 2),
};
pub const CHAIN: Rule = Rule {
    name: NAME,
    why: "one loop does the work of the whole chain, and builds no arrays in between",
    apply: |code, editable| fuse(code, editable, 1),
};

/// Whether `array` goes to a helper such as `sum`, which can join the loop once it has been written out.
fn is_folded_by_helper<'a>(code: &Code<'a>, array: &'a Expr) -> bool {
    let is_folded = |array: &'a Expr| {
        let helper = || code.function(call(code.tree.user(array)?.expr()?)?.0);
        let fold = helper().and_then(sole_result).and_then(method_call);
        fold.is_some_and(|fold| fold.name == "reduce")
    };
    let uses = code.named(array).map_or(&[][..], |(_, name)| code.uses(&name.to_id()));
    let is_taken =
        |array: &'a Expr| is_folded(array) || code.call_on(array).is_some() || code.length_of(array).is_some();
    let named = || uses.iter().filter_map(|found| found.expr());
    is_folded(array) || named().any(is_folded) && named().all(is_taken)
}

fn is_awkward<'a>(code: &Code<'a>, source: &'a Expr, array: &'a Expr) -> bool {
    let is_typed =
        code.returned_type(array).is_some() || code.element_type(array).is_some_and(|text| text != "unknown");
    let is_sorted = method_call(source).is_some_and(|method| matches!(method.name, "sort" | "toSorted"));
    !is_typed || is_sorted || code.call_on(array).is_some_and(|next| next.name != "join")
}

/// Fuses the first flow that has at least `results` results.
fn fuse<'a>(code: &Code<'a>, editable: &Editable<'a>, results: usize) -> Option<Patch<'a>> {
    let walked = |expr: &'a Expr| match (method_call(expr), call(expr)) {
        (Some(method), _) if method.name == "from" => {
            method.arguments.first().copied().filter(|first| first.is_object())
        }
        (Some(method), _) => {
            matches!(method.name, "filter" | "map" | "flat" | "flatMap" | "reduce").then_some(method.receiver)
        }
        (_, Some((_, arguments))) => {
            arguments.iter().find(|argument| argument.spread.is_some()).map(|argument| &*argument.expr)
        }
        _ => None,
    };
    let mut sources: Vec<_> = editable.exprs().filter(|expr| expr.is_call()).filter_map(walked).collect();
    // The start of a chain comes before its later steps.
    sources.sort_by_key(|source| (source.span().lo, source.span().hi));
    sources.into_iter().find_map(|source| {
        let flow = Flow::from(code, source)?;
        let goals: Vec<_> = flow.consumers.iter().flat_map(Consumer::sinks).collect();
        let saves = flow.consumers.len() > 1
            || flow.consumers.iter().any(|one| one.saves_an_array() || one.maps_a_dictionary(code, source));
        let is_exclusive = goals.iter().any(|sink| sink.is_exclusive())
            || goals.iter().all(|sink| matches!(sink.goal, Goal::Search(..)));
        let is_hidden =
            goals.iter().any(|sink| matches!(sink.goal, Goal::Array) && is_folded_by_helper(code, sink.expr));
        let declares = flow.consumers.iter().flat_map(Consumer::steps).any(|step| step.typed.is_some());
        // One array in place of two gains little, so it is not worth an untyped variable or a broken chain.
        let is_slight =
            matches!(goals[..], [only] if matches!(only.goal, Goal::Array) && (declares || is_awkward(code, source, only.expr)));
        // A count that is only compared can stop early, in a loop of its own.
        let is_compared = |count| code.tree.user(count).and_then(|user| comparison(user.expr()?, count)).is_some();
        let can_stop = results > 1
            && goals.iter().all(|sink| matches!(sink.goal, Goal::Count))
            && goals.iter().any(|sink| is_compared(sink.expr));
        // A formatter or regex can be hoisted safely only while the chain shows whether it has any element.
        let constructs =
            || flow.consumers.iter().flat_map(Consumer::steps).any(|step| code.constructs_host(step.callback));
        (saves
            && !can_stop
            && !constructs()
            && !is_hidden
            && !is_slight
            && goals.len() >= results
            && (goals.len() == 1 || !is_exclusive))
            .then(|| writer::write(code, &flow))?
    })
}
