//! When the caller's array may be out of order for a while: in one statement, during which nothing else can see it.

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::operation;
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{Edit, block};

/// The statement of the function's body that holds `array`, a use of its parameter `id`.
pub fn private_statement<'a>(code: &Code<'a>, array: &'a Expr, id: &Id) -> Option<&'a Stmt> {
    let function = code.binding(id)?.owner.function().filter(|function| code.iteration(*function).is_none())?;
    let body = &function.block().filter(|_| !function.is_async() && !function.is_generator())?.stmts;
    let stmt = body.iter().find(|stmt| stmt.span().contains(array.span())).filter(|stmt| !stmt.is_decl())?;
    let uses = code.uses(id).iter().filter_map(|found| found.expr());
    let own: Vec<_> = uses.clone().filter_map(|found| Some(operation(code, found)?.call)).collect();
    // Before the statement, it may get no other name, nor be seen by a function that is called later.
    let is_unnamed = uses.filter(|found| found.span().hi <= stmt.span().lo).all(|found| {
        (code.length_of(found).is_some() || code.call_on(found).is_some())
            && code.tree.enclosing_function(found).map(Callable::span) == Some(function.span())
    });
    let element = code.element_type(array);
    let may_be_it = |other: &'a Expr| {
        is_path(other)
            && ident(other).is_none_or(|name| name.to_id() != *id && !code.is_own(&name.to_id()))
            && code.is_array(other)
            && code.element_type(other) == element
    };
    let mut read = code.with_helpers(&[stmt.into()]).into_iter().flat_map(|part| code.tree.inside(part));
    let is_private = is_unnamed
        && !stmt.is_return_stmt()
        && code.is_array(array)
        && !code.is_reassigned(id)
        && !read.any(|node| node.expr().is_some_and(may_be_it))
        && !code.disturbs(&[stmt.into()], &[array.into()], &own);
    is_private.then_some(stmt)
}

/// `stmt` with `edits` made, between `first` and `last`. However it ends, `last` runs.
pub fn bracketed<'a>(code: &Code<'a>, stmt: &'a Stmt, edits: Vec<Edit>, first: &str, last: &str) -> Edit {
    let mut inside = code.with_helpers(&[stmt.into()]).into_iter().flat_map(|part| code.tree.inside(part));
    let leaves = !code.exits(stmt.into()).iter().all(|exit| !exit.is_return_stmt())
        || inside.any(|node| matches!(node, Node::Stmt(Stmt::Throw(_))));
    let text = code.render(stmt.span(), edits);
    let rest = if leaves { format!("try {} finally {}", block(&text), block(last)) } else { format!("{text}\n{last}") };
    Edit::new(stmt.span(), format!("{first}\n{rest}"))
}
