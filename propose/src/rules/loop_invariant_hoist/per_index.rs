//! What an inner loop computes from its index alone is kept in an array, as the width of each column of a table is.

use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{is_worth_keeping, name, runs_once, subject};
use crate::code::{COSTLY, Code, Node, array_of};
use crate::patch::{END, Edit, Patch};

pub fn hoist<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<Patch<'a>> {
    let loops = code.loops(expr);
    let outer = loops.first().filter(|_| loops.len() > 1 && code.cost(expr) > COSTLY)?;
    let changes = |id: &Id| !code.exists_before(std::slice::from_ref(id), outer.anchor);
    let index = &code.free_variables(expr).into_iter().unique().filter(changes).exactly_one().ok()?;
    if !counts_again(code, index)
        || !is_worth_keeping(code, expr)
        || !code.is_primitive(expr)
        || runs_once(code, expr, outer.anchor)
        || code.disturbs(&outer.region, &[expr.into()], &[])
    {
        return None;
    }
    let values = code.fresh(&format!("{}ByIndex", name(code, expr, subject(code, expr))), expr.span());
    let written = code.typed(format!(": {}", array_of(&code.type_of(expr)?)));
    let mut patch = Patch::of([Edit::new(expr.span(), format!("({values}[{}] ??= {})", index.0, code.text(expr)))]);
    patch.before(outer.anchor, format!("const {values}{written} = []{END}"));
    Some(patch)
}

/// Whether `id` is the index of a callback that an outer loop runs through again.
fn counts_again(code: &Code, id: &Id) -> bool {
    let Some(Node::Function(function)) = code.binding(id).map(|binding| binding.owner) else { return false };
    let is_second =
        function.parameters().get(1).and_then(|index| index.as_ident()).is_some_and(|index| index.to_id() == *id);
    let walk =
        code.iteration(function).filter(|walk| matches!(walk.name, "map" | "forEach" | "filter" | "some" | "every"));
    is_second && !code.is_reassigned(id) && walk.is_some_and(|walk| !code.loops(walk.expr).is_empty())
}
