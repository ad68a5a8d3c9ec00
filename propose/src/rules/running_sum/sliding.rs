//! A window of one size that ends at each index in turn needs no table: one term enters its total, and one leaves.

use swc_ecma_ast::*;

use super::stretch::{INDEX, Stretch};
use crate::code::counters::Counter;
use crate::code::facts::{Amount, Facts};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Patch};

/// Keeps the total in the variable `name`. The terms are exact, and the stretch is inside the array.
pub fn slide<'a>(
    code: &Code<'a>,
    facts: &Facts<'a, '_>,
    stretch: &Stretch<'a>,
    term: &str,
    name: &str,
) -> Option<Patch<'a>> {
    let (start, (end, is_inclusive)) = stretch.start.zip(stretch.end).filter(|_| !stretch.is_relative)?;
    let start = code.resolved(start);
    let unclamped = method_call(start).filter(|max| max.name == "max").and_then(|max| match max.arguments[..] {
        [zero, start] | [start, zero] if number(zero) == Some(0.0) => Some(start),
        _ => None,
    });
    let start = unclamped.unwrap_or(start);
    let is_equal = |low, gap: f64, high| {
        facts.is_ordered(low, gap, high, stretch.array.into())
            && facts.is_ordered(high, -gap, low, stretch.array.into())
    };
    let parts = || code.tree.inside(start).filter_map(Node::expr);
    let (index, (anchor, first)) =
        parts().find_map(|part| Some((part, visits_all(code, part.as_ident()?, stretch.array)?)))?;
    let size = parts().filter(|size| is_path(size) && code.exists_before(&code.free_variables(*size), anchor)).find(
        |size| {
            is_equal(Amount::Of(index), 1.0, Amount::Sum(start, size))
                && facts.is_ordered(Amount::Constant(0.0), 0.0, Amount::Of(size), anchor)
        },
    )?;
    let is_steady = code
        .table_place(stretch.taken, stretch.array, &stretch.term.sources)
        .is_some_and(|outer| outer.span().contains(anchor.span()));
    let (at, size) = (code.text(index), code.text(size));
    let leaving = format!("{name} -= {}{END}", term.replace(INDEX, &format!("{at} - {size}")));
    let mut patch = Patch::default();

    patch.before(
        first,
        format!(
            "{name} += {}{END}\n{}",
            term.replace(INDEX, &at),
            code.style.when(&[format!("{at} >= {size}")], &leaving)
        ),
    );
    patch.before(anchor, format!("let {name} = 0{END}"));
    (is_steady && is_equal(Amount::Of(index), f64::from(!is_inclusive), Amount::Of(end))).then_some(patch)
}

/// If `index` goes through all of `array` from the front: the place before that loop, and the start of its body.
fn visits_all<'a>(code: &Code<'a>, index: &Ident, array: &'a Expr) -> Option<(Node<'a>, Node<'a>)> {
    let owner = code.binding(&index.to_id())?.owner;
    let (visited, first) = match owner.function() {
        Some(function) => {
            function.parameters().get(1)?.as_ident().filter(|second| second.to_id() == index.to_id())?;
            let method = code
                .iteration(function)
                .filter(|method| matches!(method.name, "map" | "forEach" | "flatMap" | "filter"))?;
            (
                method.receiver,
                function.expression().map(Node::Expr).or_else(|| Some(function.block()?.stmts.first()?.into()))?,
            )
        }
        None => {
            let counter = Counter::of(code.tree.parent(owner)?.stmt()?).filter(|counter| counter.rises)?;
            (counter.array(code)?, statements(counter.body).first()?.into())
        }
    };
    code.alike(visited, array).then_some((code.anchor(owner)?, first))
}
