//! An enum of constants as an object literal, which later stages understand better than the function that fills it.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::module::{constant, object};

/// From `var E = function (E) { E[E["A"] = 0] = "A"; return E; }({})`, as types are stripped, to
/// `const E = { "A": 0, "0": "A" }`. `None` for any other statement, and for an enum with computed members.
pub(crate) fn as_literal(stmt: &Stmt) -> Option<Stmt> {
    let [declarator] = &stmt.as_decl()?.as_var()?.decls[..] else { return None };
    let call = declarator.init.as_deref()?.unwrap_parens().as_call()?;
    let filler = &call.callee.as_expr()?.unwrap_parens().as_fn_expr()?.function;
    let (_, members) = filler.body.as_ref()?.stmts.split_last()?;
    let mut fields = Vec::new();
    for member in members {
        let (key, value) = assignment(&member.as_expr()?.expr)?;
        let (name, value) = assignment(key).unwrap_or((key, value));
        let text = name.as_lit()?.as_str()?.value.as_str().filter(|text| *text != "__proto__")?;
        fields.push((text.to_string(), value.clone()));
        if !matches!(value, Expr::Lit(Lit::Str(_))) {
            fields.push((whole_number(value)?.to_string(), name.clone()));
        }
    }
    let name = Ident { span: stmt.span(), ..declarator.name.as_ident()?.id.clone() };
    Some(constant(name, object(stmt.span(), fields)))
}

/// The key and the value of `E[key] = value`.
fn assignment(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let assignment = expr.unwrap_parens().as_assign()?;
    Some((&assignment.left.as_simple()?.as_member()?.prop.as_computed()?.expr, &assignment.right))
}

/// Rust and JavaScript print these alike.
fn whole_number(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::Lit(Lit::Num(number)) if number.value.fract() == 0.0 && number.value.abs() < 1e15 => {
            Some(number.value as i64)
        }
        Expr::Unary(UnaryExpr { op: UnaryOp::Minus, arg, .. }) => whole_number(arg).map(|value| -value),
        _ => None,
    }
}
