//! A list that gets one row for each new key becomes the `Map` itself, which keeps the same order.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{Keys, Lookup};
use crate::code::facts::leaves;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node};
use crate::patch::{END, Edit};

/// Edits that put the empty map `declared` in the list's place, and make the list from it after the loop.
pub fn instead<'a>(code: &Code<'a>, lookup: &Lookup<'a>, name: &str, declared: &str) -> Option<Vec<Edit>> {
    let (list, &[(push, added)]) = (ident(lookup.array)?, &lookup.pushes[..]) else { return None };
    let declaration = code.anchor(code.value(&list.to_id()).filter(|start| is_empty_array(start))?)?;
    let declarator = sole_declarator(declaration.stmt()?)?;
    let repeat = *lookup.region.last()?;
    let (during, after): (Vec<Node>, Vec<Node>) =
        code.uses(&list.to_id()).iter().partition(|found| found.span().lo < repeat.span().hi);
    let (_, row) = code.named(lookup.site.expr()?)?;
    let is_plain = lookup.fixed.is_empty() && !lookup.skips_nan && matches!(lookup.keys, Keys::One);
    let is_once = code.loops(push).len() == code.loops(lookup.site).len();
    let has_key = lookup.has_key(code, assigned_before(code, push, added).unwrap_or(added), "") == Some(true);
    if !is_plain || !is_once || !has_key || during.len() != 2 || !is_on_miss(code, push, &row.to_id()) {
        return None;
    }
    let rows = format!("[...{name}.values()]");
    let next = code.onward(repeat).get(1).and_then(|next| next.stmt()).filter(|next| next.is_return_stmt());
    let end = match after[..] {
        [Node::Expr(only)] if next.is_some_and(|next| code.runs_first(only, next.into())) => {
            Edit::new(only.span(), rows)
        }
        _ => Edit::new(repeat.span().shrink_to_hi(), format!("\nconst {} = {rows}{END}", code.text(&declarator.name))),
    };
    let store = format!("{name}.set({}, {}){END}", lookup.probe_text(code), code.text(added));
    Some(vec![Edit::new(declaration.span(), declared), Edit::new(push.span(), store), end])
}

/// The value in `row = value; list.push(row);`
fn assigned_before<'a>(code: &Code<'a>, push: &'a Stmt, added: &'a Expr) -> Option<&'a Expr> {
    let siblings = statements(code.tree.parent(push)?.stmt()?);
    let store = siblings.iter().rfind(|stmt| stmt.span().hi <= push.span().lo)?.as_expr()?.expr.as_assign()?;
    (store.op == AssignOp::Assign && is_variable(added, &store.left.as_ident()?.to_id())).then_some(&*store.right)
}

/// Whether `push` runs only if `row` was not found.
fn is_on_miss<'a>(code: &Code<'a>, push: &'a Stmt, row: &Id) -> bool {
    let says_missing = |test: &'a Expr, holds: bool| {
        Condition::all(test, holds).into_iter().any(|condition| match condition.equality() {
            Some([left, right]) => is_variable(left, row) && global_name(right) == Some("undefined"),
            None => !condition.holds && is_variable(condition.expr, row),
        })
    };
    let mut choices =
        code.tree.ancestors(push).filter_map(Node::stmt).flat_map(statements).filter_map(Stmt::as_if_stmt);
    choices.any(|choice| {
        let is_skipped = choice.span.hi <= push.span().lo && leaves(&choice.cons);
        let is_otherwise = choice.alt.as_ref().is_some_and(|alt| alt.span().contains(push.span()));
        choice.cons.span().contains(push.span()) && says_missing(&choice.test, true)
            || (is_skipped || is_otherwise) && says_missing(&choice.test, false)
    })
}
