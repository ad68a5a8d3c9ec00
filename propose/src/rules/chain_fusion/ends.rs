//! The uses of a whole array that take no step of their own, and what is known of an array before it is reduced.

use faithful_ir::Named;
use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::flow::{Goal, Sink};
use crate::code::facts::leaves;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node};

/// A use of all elements that takes no callback.
pub fn plain_sink<'a>(code: &Code<'a>, array: &'a Expr) -> Option<Sink<'a>> {
    let user = match code.tree.user(array)? {
        Node::Stmt(Stmt::ForOf(scan)) if !scan.is_await => {
            // The chain used to end before the body first ran.
            let is_apart = !code.disturbs(&[(&*scan.body).into()], &[array.into()], &[]);
            return is_apart.then_some(Sink { expr: array, goal: Goal::Loop(scan) });
        }
        other => other.expr()?,
    };
    let goal = match (construction(user), call(user)) {
        _ if field_of(user, "length").is_some() => Goal::Count,
        (Some(("Set", _)), _) => Goal::Set,
        (Some(("Map", _)), _) => Goal::Map,
        (_, Some((callee, [only]))) if only.spread.is_none() => match field_of(callee, "fromEntries") {
            Some(class) => (global_name(class) == Some("Object")).then_some(Goal::Object)?,
            None => adds_up(code, callee).map(|()| Goal::Sum)?,
        },
        _ => return extreme(code, array),
    };
    Some(Sink { expr: user, goal })
}

/// Whether `helper` is `let total = 0; for (const x of xs) total += x; return total`.
fn adds_up<'a>(code: &Code<'a>, helper: &'a Expr) -> Option<()> {
    let function = code.function(helper).filter(|function| !function.is_async() && !function.is_generator())?;
    let ([Pat::Ident(values)], [first, Stmt::ForOf(scan), Stmt::Return(last)]) =
        (&function.parameters()[..], &function.block()?.stmts[..])
    else {
        return None;
    };
    let total = sole_declarator(first).filter(|total| total.init.as_deref().and_then(number) == Some(0.0))?;
    let (total, element) = (total.name.as_ident()?.to_id(), scan.left.as_var_decl()?.decls.first()?.name.as_ident()?);
    let [Stmt::Expr(step)] = statements(&scan.body) else { return None };
    let step = step.expr.as_assign().filter(|step| step.op == AssignOp::AddAssign)?;
    let fits = is_variable(&scan.right, &values.to_id())
        && step.left.as_ident()?.to_id() == total
        && is_variable(&step.right, &element.to_id())
        && is_variable(last.arg.as_ref()?, &total);
    fits.then_some(())
}

/// `Math.min(...array)`, with at most one more argument.
pub fn extreme<'a>(code: &Code<'a>, array: &'a Expr) -> Option<Sink<'a>> {
    let expr = code.tree.user(array)?.expr()?;
    let (callee, arguments) = call(expr)?;
    let name = ["min", "max"].into_iter().find(|name| field_of(callee, name).and_then(global_name) == Some("Math"))?;
    let (spread, others): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.spread.is_some());
    let seed = others.first().map(|seed| &*seed.expr);
    let is_alone = matches!(spread[..], [only] if same(&only.expr, array)) && others.len() <= 1;
    (is_alone && seed.is_none_or(|seed| code.is_quiet(seed))).then_some(Sink { expr, goal: Goal::Extreme(name, seed) })
}

/// Whether a `reduce` of `array` without a seed cannot throw for want of an element.
pub fn has_an_element<'a>(code: &Code<'a>, array: &'a Expr) -> bool {
    let mapped = |array: &&'a Expr| {
        let map = method_call(code.resolved(array)).filter(|map| map.name == "map");
        map.map(|map| map.receiver)
    };
    let as_long: Vec<_> = std::iter::successors(Some(array), mapped).take(8).filter(|one| is_path(one)).collect();
    let is_length = |expr| field_of(expr, "length").is_some_and(|of| as_long.iter().any(|one| code.alike(one, of)));
    let says_so = |known: Condition<'a>| match bare(known.expr).as_bin() {
        Some(test) => {
            is_length(&test.left) && number(&test.right).and_then(|n| exceeds(test.op, n, 0.0)) == Some(known.holds)
        }
        None => known.holds && is_length(known.expr),
    };
    let at = array.span();
    let known = |outer: Node<'a>| match outer {
        Node::Expr(Expr::Cond(choice)) if !choice.test.span().contains(at) => {
            Condition::all(&choice.test, choice.cons.span().contains(at))
        }
        Node::Stmt(Stmt::If(guard)) if !guard.test.span().contains(at) => {
            Condition::all(&guard.test, guard.cons.span().contains(at))
        }
        _ => {
            let body = outer.function().and_then(|function| function.block()).map(|body| &body.stmts);
            let stmts = body.or_else(|| Some(&outer.stmt()?.as_block()?.stmts)).into_iter().flatten();
            let guards =
                stmts.filter_map(Stmt::as_if_stmt).filter(|guard| guard.span.hi <= at.lo && leaves(&guard.cons));
            guards.flat_map(|guard| Condition::all(&guard.test, false)).collect()
        }
    };
    code.assumes(Named::NoThrow) || code.tree.ancestors(array).flat_map(known).any(says_so)
}
