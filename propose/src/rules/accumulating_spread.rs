//! `acc = [...acc, x]` in a loop becomes `acc.push(x)`, and `{ ...acc, [k]: v }` becomes `acc[k] = v`.
//!
//! Faster because: the accumulator is no longer copied at every step.
//! Applies when: nothing keeps a reference to it before the loop ends. A `reduce` copies a first value that is not
//! new. Also for `concat`, for a copy that is then changed, for a new last element,
//! for a `Map` or `Set`, for `reduce`, and for the arrays in an accumulator's slots. Assigning to `__proto__` is not
//! the same as spreading it, so a key that may be that is tested, and falls back to the original code.
//! Invariant: the accumulator equals the original's.

mod fields;
mod growth;
mod last;
mod reduction;
mod slots;

use faithful_ir::Invariant;
use faithful_translate::syntax::{Callable, bare};
use itertools::Itertools;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use self::growth::Accumulator;
use self::reduction::Reduction;
use super::{Editable, Rule};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Edit, Patch};

pub const RULE: Rule =
    Rule { name: "accumulating-spread", why: "one accumulator is extended in place, not copied at every step", apply };

fn apply<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    let reductions = || editable.calls().filter_map(|method| Reduction::of(code, method));
    (reductions().filter(|_| editable.alternative).find_map(|reduction| from_entries(&reduction)))
        .or_else(|| reductions().find_map(|reduction| of_reduce(&reduction, true).or_else(|| of_copy(&reduction))))
        .or_else(|| editable.nodes.iter().find_map(|&node| of_variable(code, editable, node)))
        .or_else(|| editable.exprs().find_map(|expr| slots::of_store(code, expr)))
}

/// Moves that turn a `reduce` into a loop over variables, which this rule and the indexes can follow.
pub fn unrolled<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Vec<Patch<'a>> {
    let reductions = editable.calls().filter_map(|method| Reduction::of(code, method));
    reductions.filter_map(|reduction| of_reduce(&reduction, false).or_else(|| fields::split(&reduction))).collect()
}

/// `Object.fromEntries` defines its keys as a spread does, so it needs no test for `__proto__`.
fn from_entries<'a>(reduction: &Reduction<'a, '_>) -> Option<Patch<'a>> {
    let Reduction { code, function, start, ref parameters, .. } = *reduction;
    let total = reduction.total.as_ident()?;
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
        code.compact(reduction.array, Tightness::Atom),
        code.text(&entry.key.as_computed()?.expr),
        code.text(&entry.value),
    );
    let pairs = format!("{array}.map(({list}) => [{key}, {value}])");
    let text = if !code.style.fits(&format!("return Object.fromEntries({pairs});")) {
        format!("\n{},\n", crate::patch::indented(&pairs))
    } else {
        pairs
    };
    Some(Patch::of([Edit::new(reduction.expr.span(), format!("Object.fromEntries({text})"))]))
}

/// With `grows`, for a callback that copies its accumulator; else for one that already changes it in place.
fn of_reduce<'a>(reduction: &Reduction<'a, '_>, grows: bool) -> Option<Patch<'a>> {
    let Reduction { code, expr, array, function, start, .. } = *reduction;
    let (total, span, is_borrowed) = (reduction.total.as_ident()?, expr.span(), !code.is_fresh(start));
    let anchor = reduction.anchor().filter(|_| !is_borrowed || grows && reduction.is_borrowed())?;
    let mut written = reduction.written_type().map(|text| mutable(&text));
    // A value of a type parameter cannot be written to.
    let generic = written.take_if(|text| is_type_parameter(code, expr, text));
    let declared = code.declared_by(expr, anchor).filter(|(_, name)| {
        !is_borrowed
            && generic.is_none()
            && (!code.slice(&function.span()).contains(&*name.sym) || name.sym == total.sym)
    });
    let name = match declared {
        Some((_, name)) => name.sym.to_string(),
        None if code.is_taken(&total.sym, span, span) => code.fresh(&total.sym, span),
        None => total.sym.to_string(),
    };
    let mut accumulator = Accumulator::new(code, total.to_id(), &name, start);
    // Where no step adds anything, the result is the borrowed value itself.
    let always_adds = is_path(array) && sole_result(function).is_some_and(|result| !bare(result).is_cond());
    accumulator.flag = (is_borrowed && !always_adds).then(|| code.fresh("isChanged", span));
    let repeated = reduction.as_loop(accumulator.renamings(function.into()), |result| accumulator.step(result))?;
    if accumulator.grows != grows || grows && !accumulator.is_unshared(function.span()) {
        return None;
    }
    let is_open =
        bare(start).as_object().map_or(is_borrowed && !code.is_array(start), |object| object.props.is_empty());
    let written = written.or_else(|| is_open.then(|| "Record<string, any>".into()));
    // Only an assertion lets `{}` stand for a type with required keys.
    let needs_cast = start.is_ts_as()
        && !written.as_ref().is_some_and(|text| text.starts_with("Record<string,") || text.ends_with("[]"));
    let typing = written
        .filter(|_| !needs_cast && !start.is_new())
        .map(|text| code.typed(format!(": {text}")))
        .unwrap_or_default();
    let mut first = code.text(if needs_cast { start } else { bare(start) });
    let mut result = name.clone() + &generic.map(|text| code.typed(format!(" as {text}"))).unwrap_or_default();
    if is_borrowed {
        let is_changed = accumulator.flag.clone().unwrap_or_else(|| format!("{}.length > 0", code.text(array)));
        result = format!("{is_changed} ? {result} : {first}");
        first = if code.is_array(start) { format!("[...{first}]") } else { format!("{{ ...{first} }}") };
    }
    let keyword = if accumulator.is_reassigned { "let" } else { "const" };
    let flag = accumulator.flag.map(|flag| format!("let {flag} = false{END}\n")).unwrap_or_default();
    reduction.patch(format!("{keyword} {name}{typing} = {first}{END}\n{flag}{repeated}"), &name, expr, result)
}

fn is_type_parameter<'a>(code: &Code<'a>, expr: &'a Expr, name: &str) -> bool {
    code.tree.ancestors(expr).filter_map(Node::function).any(|function| {
        let (Callable::Function(Function { type_params, .. }) | Callable::Arrow(ArrowExpr { type_params, .. })) =
            function;
        type_params.iter().flat_map(|all| &all.params).any(|parameter| parameter.name.sym == name)
    })
}

/// `const next = { ...acc }; next[key] = value; return next;` needs no copy.
fn of_copy<'a>(reduction: &Reduction<'a, '_>) -> Option<Patch<'a>> {
    let Reduction { code, function, start, .. } = *reduction;
    let total = reduction.total.as_ident().filter(|_| code.is_fresh(start))?;
    let (stmt, copy) = function.block()?.stmts.iter().find_map(|stmt| {
        let declarator = sole_declarator(stmt)?;
        let value = code.value(&declarator.name.as_ident()?.to_id())?;
        let source = match (bare(value), construction(value)) {
            (Expr::Object(object), _) => &object.props.iter().exactly_one().ok()?.as_spread()?.expr,
            (_, Some((class, given))) => {
                *given.first().filter(|_| construction(start).is_some_and(|own| own.0 == class))?
            }
            _ => copied(value).filter(|_| code.is_array(start) || is_empty_array(start))?,
        };
        is_variable(source, &total.to_id()).then_some((stmt, declarator.name.as_ident()?.to_id()))
    })?;
    // The old value may be read until the first change.
    let changed =
        code.anchor(*code.uses(&copy).first()?).filter(|first| code.loops(*first).len() == code.loops(stmt).len())?;
    if code.uses(&total.to_id()).iter().any(|found| found.span().lo > changed.span().hi) {
        return None;
    }
    let mut patch = Patch::of([code.removing(stmt.span())]);
    for id in [total.to_id(), copy] {
        let mut accumulator = Accumulator::new(code, id, &total.sym, start);
        for result in reduction.returns().into_iter().filter_map(|exit| exit.as_return_stmt()?.arg.as_deref()) {
            accumulator.step(ident(result).map(|_| result)?);
        }
        accumulator.is_unshared(function.span()).then_some(())?;
        patch.edits.extend(accumulator.renamings(function.into()));
    }
    Some(patch)
}

fn mutable(written: &str) -> String {
    let inner = written.strip_prefix("Readonly<").and_then(|rest| rest.strip_suffix('>'));
    inner.unwrap_or(written).trim_start_matches("readonly ").trim_start_matches("Readonly").into()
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
