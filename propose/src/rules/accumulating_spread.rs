//! `acc = [...acc, x]` in a loop becomes `acc.push(x)`, and `{ ...acc, [k]: v }` becomes `acc[k] = v`.
//!
//! Faster because: the accumulator is no longer copied at every step.
//! Applies when: it starts as a new value, and nothing keeps a reference to it before the loop ends. Also for `concat`,
//! for a `Map` or `Set`, for `reduce`, and for the arrays in an accumulator's slots. Assigning to `__proto__` is not
//! the same as spreading it, so a key that may be that is tested, and falls back to the original code.
//! Invariant: the accumulator equals the original's.

mod growth;
mod slots;

use faithful_ir::Invariant;
use faithful_translate::syntax::{Callable, bare, bound};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use self::growth::Accumulator;
use super::{Editable, Rule};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Edit, Patch, block};

pub const RULE: Rule =
    Rule { name: "accumulating-spread", why: "one accumulator is extended in place, not copied at every step", apply };

fn apply<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    let reduces = || editable.calls().filter(|method| method.name == "reduce" && !method.is_optional);
    (reduces().filter(|_| editable.alternative).find_map(|method| from_entries(code, &method)))
        .or_else(|| reduces().find_map(|method| of_reduce(code, &method)))
        .or_else(|| editable.nodes.iter().find_map(|&node| of_variable(code, editable, node)))
        .or_else(|| editable.exprs().find_map(|expr| slots::of_store(code, expr)))
}

/// The callback, the accumulator's name, the other parameters and the first value of a `reduce`.
fn parts<'a>(code: &Code<'a>, method: &MethodCall<'a>) -> Option<(Callable<'a>, &'a Ident, Vec<&'a Pat>, &'a Expr)> {
    let [callback, start] = method.arguments[..] else { return None };
    let function = Callable::of(callback).filter(|function| !function.is_async() && !function.is_generator())?;
    let mut parameters = function.parameters();
    let total = &parameters.first()?.as_ident()?.id;
    parameters.remove(0);
    (code.is_fresh(start) && matches!(parameters.len(), 1 | 2) && !code.is_reassigned(&total.to_id()))
        .then_some((function, total, parameters, start))
}

/// `Object.fromEntries` defines its keys as a spread does, so it needs no test for `__proto__`.
fn from_entries<'a>(code: &Code<'a>, method: &MethodCall<'a>) -> Option<Patch<'a>> {
    let (function, total, parameters, start) = parts(code, method)?;
    let [PropOrSpread::Spread(spread), PropOrSpread::Prop(entry)] =
        &bare(function.expression()?).as_object()?.props[..]
    else {
        return None;
    };
    let entry = entry.as_key_value()?;
    if !is_variable(&spread.expr, &total.to_id())
        || code.uses(&total.to_id()).len() > 1
        || !bare(start).as_object()?.props.is_empty()
    {
        return None;
    }
    let list = parameters.iter().map(|parameter| code.text(*parameter)).collect::<Vec<_>>().join(", ");
    let (array, key, value) = (
        code.compact(method.receiver, Tightness::Atom),
        code.text(&entry.key.as_computed()?.expr),
        code.text(&entry.value),
    );
    let pairs = format!("{array}.map(({list}) => [{key}, {value}])");
    let text = if !code.style.fits(&format!("return Object.fromEntries({pairs});")) {
        format!("\n{},\n", crate::patch::indented(&pairs))
    } else {
        pairs
    };
    Some(Patch::of([Edit::new(method.expr.span(), format!("Object.fromEntries({text})"))]))
}

fn of_reduce<'a>(code: &Code<'a>, method: &MethodCall<'a>) -> Option<Patch<'a>> {
    let (function, total, parameters, start) = parts(code, method)?;
    let (span, id) = (method.expr.span(), total.to_id());
    let anchor = code.anchor(method.expr).filter(|anchor| code.runs_first(method.expr, *anchor))?;
    let is_shadowed = |name: &Ident| code.free_variables(method.receiver).iter().any(|id| id.0 == name.sym);
    // `reduce` stops at the length that the array had at the start, and `for…of` does not.
    if !code.is_fresh(method.receiver) && code.disturbs(&[function.into()], &[method.receiver.into()], &[])
        || parameters.iter().flat_map(|pattern| bound(pattern)).any(is_shadowed)
    {
        return None;
    }
    let declared = code
        .declared_by(method.expr, anchor)
        .filter(|(_, name)| !code.slice(&function.span()).contains(&*name.sym) || name.sym == total.sym);
    let name = match declared {
        Some((_, name)) => name.sym.to_string(),
        None if code.is_taken(&total.sym, span, span) => code.fresh(&total.sym, span),
        None => total.sym.to_string(),
    };
    let mut accumulator = Accumulator::new(code, id.clone(), &name, start);
    let body = match function.block() {
        None => accumulator.step(function.expression()?)?,
        Some(body) => {
            let mut edits = accumulator.renamings(function.into());
            body.stmts.last().filter(|last| ends_in_return(last))?;
            for exit in body.stmts.iter().flat_map(|stmt| code.exits(stmt.into())) {
                let mut text = accumulator.step(exit.as_return_stmt()?.arg.as_deref()?)?;
                if code
                    .tree
                    .ancestors(exit)
                    .take_while(|outer| outer.function().is_none())
                    .filter_map(Node::stmt)
                    .any(|outer| !outer.is_if_stmt() && !outer.is_block() && !outer.is_switch())
                {
                    return None;
                }
                if !is_tail(code, exit) {
                    text = format!("{text}\ncontinue{END}").trim_start().into();
                }
                edits.push(code.replacing_statement(exit, &text));
            }
            code.render_inside(body.span, edits)
        }
    };
    if !accumulator.grows || !accumulator.is_unshared(function.span()) {
        return None;
    }
    let written = [
        method
            .expr
            .as_call()
            .and_then(|call| call.type_args.as_ref()?.params.first())
            .map(|written| code.text(written)),
        start.as_ts_as().map(|cast| code.text(&cast.type_ann)),
        annotation(function.parameters().first()?).map(|written| code.text(&written.type_ann)),
        declared.and_then(|(declarator, _)| annotation(&declarator.name)).map(|written| code.text(&written.type_ann)),
        code.returned_type(method.expr),
    ];
    let is_empty_object = bare(start).as_object().is_some_and(|object| object.props.is_empty());
    let known = written.into_iter().flatten().next().or_else(|| code.type_of(method.expr).filter(|text| text != "{}"));
    let written = known.or_else(|| is_empty_object.then(|| "Record<string, any>".into())).map(|text| mutable(&text));
    // Only an assertion lets `{}` stand for a type with required keys.
    let needs_cast = start.is_ts_as()
        && !written.as_ref().is_some_and(|text| text.starts_with("Record<string,") || text.ends_with("[]"));
    let typing = written
        .filter(|_| !needs_cast && !start.is_new())
        .map(|text| code.typed(format!(": {text}")))
        .unwrap_or_default();
    let first = code.text(if needs_cast { start } else { bare(start) });
    let pattern = |pattern: &&Pat| code.render(untyped(pattern), Vec::new());
    let head = match &parameters[..] {
        [element, index] => format!(
            "[{}, {}] of {}.entries()",
            pattern(index),
            pattern(element),
            code.compact(method.receiver, Tightness::Atom)
        ),
        other => format!("{} of {}", pattern(other.first()?), code.compact(method.receiver, Tightness::Loose)),
    };
    let is_changed = parameters.iter().flat_map(|pattern| bound(pattern)).any(|name| code.is_reassigned(&name.to_id()));
    let [outer, inner] = [accumulator.is_reassigned, is_changed].map(|changes| if changes { "let" } else { "const" });
    let statements = format!("{outer} {name}{typing} = {first}{END}\nfor ({inner} {head}) {}", block(&body));
    Some(code.computed_before(method.expr, anchor, &name, statements, Invariant::Accumulator))
}

fn mutable(written: &str) -> String {
    let inner = written.strip_prefix("Readonly<").and_then(|rest| rest.strip_suffix('>'));
    inner.unwrap_or(written).trim_start_matches("readonly ").trim_start_matches("Readonly").into()
}

fn ends_in_return(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Block(block) => block.stmts.last().is_some_and(ends_in_return),
        Stmt::If(choice) => ends_in_return(&choice.cons) && choice.alt.as_deref().is_some_and(ends_in_return),
        Stmt::Switch(choice) => {
            choice.cases.iter().any(|case| case.test.is_none())
                && choice.cases.last().and_then(|case| case.cons.last()).is_some_and(ends_in_return)
        }
        other => other.is_return_stmt() || other.is_throw(),
    }
}

/// Whether nothing in its function would run after `stmt`.
fn is_tail<'a>(code: &Code<'a>, stmt: &'a Stmt) -> bool {
    match code.tree.parent(stmt) {
        Some(Node::Stmt(outer @ Stmt::If(_))) => is_tail(code, outer),
        Some(Node::Stmt(outer @ Stmt::Block(_))) => code.onward(stmt.into()).len() == 1 && is_tail(code, outer),
        Some(Node::Function(_)) => code.onward(stmt.into()).len() == 1,
        _ => false,
    }
}

/// `let acc = []`, and assignments that extend it in a loop.
fn of_variable<'a>(code: &Code<'a>, editable: &Editable<'a>, node: Node<'a>) -> Option<Patch<'a>> {
    let Node::Declarator(declarator) = node else { return None };
    let name = &declarator.name.as_ident().filter(|name| code.is_reassigned(&name.to_id()))?.id;
    let start = declarator.init.as_deref().filter(|start| code.is_fresh(start))?;
    let mut accumulator = Accumulator::new(code, name.to_id(), &name.sym, start);
    let (mut patch, mut end) = (Patch::default(), None);
    let is_target =
        |assignment: &&AssignExpr| assignment.left.as_ident().is_some_and(|target| target.to_id() == name.to_id());
    for expr in editable.exprs() {
        let Some(assignment) = expr.as_assign().filter(is_target) else { continue };
        let stmt = code.tree.user(expr)?.stmt().filter(|stmt| stmt.is_expr() && assignment.op == AssignOp::Assign)?;
        let repeat = code.loops(stmt).into_iter().find(|repeat| repeat.anchor.span().lo >= declarator.span.hi);
        // The fallback for `__proto__` is left alone, or this rule would apply to its own output for ever.
        let is_fallback =
            code.tree.ancestors(stmt).filter_map(|outer| outer.stmt()?.as_if_stmt()).any(|choice| {
                code.slice(&choice.test).contains("__proto__") && choice.cons.span().contains(stmt.span())
            });
        match repeat.filter(|_| !is_fallback).and_then(|repeat| Some((accumulator.step(&assignment.right)?, repeat))) {
            Some((text, repeat)) => {
                patch.edits.push(code.replacing_statement(stmt, &text));
                end = end.max(Some(repeat.region.last()?.span().hi));
            }
            None if code.is_fresh(&assignment.right) => accumulator.restart(stmt, &assignment.right),
            None => return None,
        }
    }
    if !accumulator.grows || !accumulator.is_unshared(Span::new(declarator.span.hi, end?)) {
        return None;
    }
    let declaration = code
        .tree
        .parent(node)?
        .stmt()
        .filter(|stmt| sole_declarator(stmt).is_some() && code.slice(*stmt).starts_with("let "));
    if let Some(stmt) = declaration.filter(|_| !accumulator.is_reassigned) {
        patch.replace(stmt.span().with_hi(name.span.lo), "const ");
    }
    if let Some(written) = annotation(&declarator.name).map(|written| &written.type_ann) {
        patch.replace(written.span(), mutable(&code.text(written)));
    }
    patch.hint(&name.sym, Invariant::Accumulator);
    Some(patch)
}
