//! Small moves inside one function, which put an array in plain sight of the code that uses it.

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Edit, Patch};

/// Writes a constant's value in the one place that uses it, if that runs no more often and nothing changes meanwhile.
pub fn inline<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let id = sole_declarator(stmt).filter(|_| code.is_in_block(stmt.into()))?.name.as_ident()?.to_id();
    let value = code.value(&id)?;
    let [Node::Expr(only)] = *code.uses(&id) else { return None };
    let is_chain = method_call(value).is_some_and(|method| matches!(method.name, "filter" | "map"));
    let is_scanned_in_loop = code.call_on(only).is_some() && !code.loops(stmt).is_empty();
    let is_same_place = code.tree.enclosing_function(only).map(Callable::span)
        == code.tree.enclosing_function(stmt).map(Callable::span)
        && code.loops(only).len() == code.loops(stmt).len();
    let between: Vec<_> =
        code.onward(stmt.into()).into_iter().skip(1).filter(|later| later.span().lo < only.span().hi).collect();
    let is_captured = |name: &Id| {
        between
            .iter()
            .flat_map(|&later| code.tree.inside(later))
            .filter_map(Node::ident)
            .any(|other| other.sym == name.0 && other.ctxt != name.1)
    };
    let is_safe = || {
        code.is_quiet(value)
            && !code.disturbs(&between, &[value.into()], &[])
            && !code.free_variables(value).iter().any(is_captured)
    };
    ((is_chain || is_scanned_in_loop) && is_same_place && is_safe())
        .then(|| Patch::of([code.removing(stmt.span()), code.replacing(only, code.text(value), tightness(value))]))
}

/// In `xs.filter((x, i, all) => all.indexOf(x) === i)`, writes `xs` for `all`.
pub fn name_the_array<'a>(code: &Code<'a>, method: &MethodCall<'a>) -> Option<Patch<'a>> {
    let function = Callable::of(method.arguments.first()?)
        .filter(|function| code.iteration(*function).is_some() && !method.is_optional)?;
    let parameters = function.parameters();
    let [.., before, last] = parameters[..] else { return None };
    let all = last.as_ident().filter(|all| {
        parameters.len() == 3 + usize::from(method.name.starts_with("reduce")) && !code.is_reassigned(&all.to_id())
    })?;
    let mut patch = Patch::of([Edit::new(last.span().with_lo(before.span().hi), "")]);
    let name = match ident(method.receiver) {
        Some(own) if !code.is_reassigned(&own.to_id()) && !code.slice(&function.span()).contains(&*own.sym) => {
            own.sym.to_string()
        }
        _ => {
            let anchor = code.anchor(method.expr).filter(|anchor| code.runs_first(method.receiver, *anchor))?;
            let name = if code.is_taken(&all.sym, all.span, last.span()) {
                code.fresh(&all.sym, all.span)
            } else {
                all.sym.to_string()
            };
            patch.before(anchor, format!("const {name} = {}{END}", code.text(method.receiver)));
            patch.replace(method.receiver.span(), &name);
            name
        }
    };
    patch.edits.extend(code.substitutions(function.into(), |found| {
        (found.to_id() == all.to_id()).then(|| (name.clone(), Tightness::Atom))
    }));
    Some(patch)
}

/// `return c ? a : b` becomes two returns, so that a loop can go before either.
pub fn split_return<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let choice = stmt.as_return_stmt()?.arg.as_ref()?.unwrap_parens().as_cond()?;
    let [then, otherwise] = [&choice.cons, &choice.alt].map(|result| format!("return {}{END}", code.text(result)));
    let text = format!("{}\n{otherwise}", code.style.when(&[code.text(&choice.test)], &then));
    [".filter(", ".reduce"]
        .iter()
        .any(|sign| code.slice(choice).contains(sign))
        .then(|| Patch::of([code.replacing_statement(stmt, &text)]))
}
