//! `unshift` in a loop becomes `push`, with one `reverse` after the loop.
//!
//! Invariant: until then, the array is the original's in reverse.

use faithful_ir::Invariant;
use faithful_translate::syntax::bare;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::argument::{bracketed, private_statement};
use super::{front, host, operation};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Edit, Patch};

pub fn rewrite<'a>(code: &Code<'a>, first: &'a Expr, id: &Id) -> Option<Patch<'a>> {
    let within = |span: Span| {
        let inside = code.uses(id).iter().filter(|found| span.contains(found.span()));
        inside.map(|found| found.expr()).collect::<Option<Vec<_>>>()
    };
    let mut patch = Patch::default();
    patch.hint(&id.0, Invariant::Accumulator);
    if let Some(stmt) = private_statement(code, first, id) {
        let edits =
            within(stmt.span())?.into_iter().map(|array| mirrored(code, array)).collect::<Option<Vec<_>>>()?.concat();
        let turn = format!("{}.reverse(){END}", id.0);
        patch.edits.push(bracketed(code, stmt, edits, &turn, &turn));
        return Some(patch);
    }
    let Some(start) = code.value(id) else {
        return in_reduce(code, id, &within(code.binding(id)?.owner.span())?, patch);
    };
    let is_symmetric = bare(start)
        .as_array()
        .is_some_and(|array| matches!(&array.elems[..], [] | [Some(ExprOrSpread { spread: None, .. })]));
    let declaration = code.anchor(start).filter(|_| code.is_fresh(start))?;
    if !is_symmetric {
        patch.replace(start.span(), format!("{}.reverse()", code.operand(start, Tightness::Atom)));
    }
    let mut uses = code.uses(id).iter().filter_map(|found| found.expr());
    let last = uses.rfind(|array| operation(code, array).is_some_and(|found| found.name.sym == "unshift"))?;
    let statements = code.onward(declaration);
    let after = statements.iter().position(|stmt| stmt.span().contains(last.span()))? + 1;
    let end = statements[after - 1].span().hi;
    let during = within(Span::new(swc_common::BytePos(1), end))?;
    let later: Vec<_> = code.uses(id).iter().filter(|found| found.span().lo >= end).copied().collect();
    for array in &during {
        let is_returned = code.tree.user(array).and_then(Node::stmt).is_some_and(Stmt::is_return_stmt)
            && code.tree.enclosing_function(*array).map(|own| own.span())
                == code.tree.enclosing_function(start).map(|own| own.span());
        patch.edits.extend(if is_returned { vec![reversed(code, array)] } else { mirrored(code, array)? });
    }
    // A local function may add to the array until its last call.
    let is_deferred = during.iter().any(|array| host(code, (*array).into()) != host(code, declaration));
    match later[..] {
        [Node::Expr(only)]
            if code.anchor(only).is_some_and(|own| statements.contains(&own) && code.runs_first(only, own)) =>
        {
            patch.edits.push(reversed(code, only))
        }
        [next, ..] if !is_deferred => {
            let user = statements.iter().find(|stmt| stmt.span().contains(next.span()))?;
            patch.before(*user, format!("{}.reverse(){END}", id.0));
        }
        [] => {}
        _ => return None,
    }
    Some(patch)
}

/// `xs.reduce((all, x) => { all.unshift(x); return all; }, [])`
fn in_reduce<'a>(code: &Code<'a>, id: &Id, uses: &[&'a Expr], mut patch: Patch<'a>) -> Option<Patch<'a>> {
    let function = code.binding(id)?.owner.function().filter(|_| code.is_own(id) && !code.is_reassigned(id))?;
    let reduce =
        code.iteration(function).filter(|reduce| reduce.arguments.get(1).is_some_and(|seed| is_empty_array(seed)))?;
    let exits = function.block()?.stmts.iter().flat_map(|stmt| code.exits(stmt.into()));
    let returned = exits
        .map(|exit| exit.as_return_stmt()?.arg.as_deref().filter(|result| is_variable(result, id)))
        .collect::<Option<Vec<_>>>()?;
    for array in uses.iter().filter(|array| !returned.iter().any(|result| same(result, array))) {
        patch.edits.extend(mirrored(code, array)?);
    }
    patch.replace(reduce.expr.span().shrink_to_hi(), ".reverse()");
    Some(patch)
}

fn reversed(code: &Code, array: &Expr) -> Edit {
    Edit::new(array.span(), format!("{}.reverse()", code.text(array)))
}

/// The edits that make one use of the array do the same to its reverse.
fn mirrored<'a>(code: &Code<'a>, array: &'a Expr) -> Option<Vec<Edit>> {
    if let Some(first) = front(code, array) {
        return Some(vec![Edit::new(first.prop.span(), format!("[{}.length - 1]", code.text(array)))]);
    }
    if let Some(found) = operation(code, array).filter(|found| found.name.sym == "unshift") {
        let turned = found.arguments.iter().rev().map(|one| match one.spread {
            None => code.text(&one.expr),
            Some(_) if code.is_fresh(&one.expr) => format!("...{}.reverse()", code.operand(&one.expr, Tightness::Atom)),
            Some(_) => format!("...[...{}].reverse()", code.text(&one.expr)),
        });
        let edits = found.arguments.iter().zip(turned).map(|(place, text)| Edit::new(place.span(), text));
        let is_plain = matches!(found.arguments, [ExprOrSpread { spread: None, .. }]);
        let can_turn = found.arguments.iter().all(|one| {
            (found.arguments.len() == 1 || code.is_quiet(&*one.expr))
                && !code.mentions(&*one.expr, &ident(array).map(Ident::to_id).unwrap_or_default())
        });
        return (is_plain || can_turn)
            .then(|| edits.filter(|_| !is_plain).chain([Edit::new(found.name.span, "push")]).collect());
    }
    let Some(method) = code.call_on(array) else { return code.length_of(array).map(|_| Vec::new()) };
    let renamed = |name: &str| Some(vec![Edit::new(method.name_span, name)]);
    match (method.name, &method.arguments[..]) {
        // The other rule then reads the front through an index.
        ("pop", []) => renamed("shift"),
        ("shift", []) => renamed("pop"),
        ("at", [index]) if number(index) == Some(0.0) => Some(vec![Edit::new(index.span(), "-1")]),
        ("includes", [_]) => Some(Vec::new()),
        ("some" | "every", [test]) if code.lambda(test).is_some() && code.is_quiet(*test) => Some(Vec::new()),
        _ => None,
    }
}
