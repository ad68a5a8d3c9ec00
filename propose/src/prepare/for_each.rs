//! A `forEach` that does one thing on a condition becomes a `for…of`, which can stop.

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::Code;
use crate::code::counters::guarded;
use crate::code::shapes::*;
use crate::patch::{Edit, Patch};

pub fn into_loop<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let each = method_call(&stmt.as_expr()?.expr).filter(|each| each.name == "forEach" && !each.is_optional)?;
    let [callback] = each.arguments[..] else { return None };
    let function = Callable::of(callback).filter(|function| !function.is_async() && !function.is_generator())?;
    let ([element], body) = (&function.parameters()[..], function.block()?) else { return None };
    let (lambda, rest) = code.lambda_of(element, &body.stmts, function.into())?;
    let (conditions, [Stmt::Expr(_)]) = guarded(rest) else { return None };
    let is_shadowed = code.free_variables(each.receiver).iter().any(|id| lambda.name() == Some(&*id.0));
    if conditions.is_empty()
        || is_shadowed
        || !code.is_array(each.receiver)
        || code.disturbs(&[function.into()], &[each.receiver.into()], &[])
    {
        return None;
    }
    let (name, array) = (code.text(&untyped(element)), code.compact(each.receiver, Tightness::Loose));
    let head = Edit::new(stmt.span().with_hi(body.span.lo), format!("for (const {name} of {array}) "));
    Some(Patch::of([head, Edit::new(stmt.span().with_lo(body.span.hi), "")]))
}
