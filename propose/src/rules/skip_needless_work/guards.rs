//! A cheap `if` goes before the costly code that it can make needless.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::can_overtake;
use crate::code::shapes::*;
use crate::code::{COSTLY, Code, Node};
use crate::patch::{Edit, Patch};

/// The test and the only statement of an `if` without `else`.
fn guard(stmt: &Stmt) -> Option<(&Expr, &Stmt)> {
    let guard = stmt.as_if_stmt().filter(|guard| guard.alt.is_none())?;
    let [only] = statements(&guard.cons) else { return None };
    Some((&guard.test, only))
}

/// `if (cheap) continue` moves above costly constants, and costly tests that leave in the same way.
pub fn raise<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (test, exit) = guard(stmt).filter(|(test, _)| code.cost(*test) < COSTLY && code.is_in_block(stmt.into()))?;
    if !matches!(exit, Stmt::Continue(_) | Stmt::Break(_) | Stmt::Return(_)) {
        return None;
    }
    let parent = code.tree.parent(stmt).filter(|parent| parent.stmt().is_none_or(Stmt::is_block))?;
    let is_earlier = |node: &Node<'a>| node.span().hi <= stmt.span().lo && code.tree.parent(*node) == Some(parent);
    let earlier: Vec<_> = code.tree.inside(parent).filter(is_earlier).filter_map(Node::stmt).collect();
    let (mut tests, mut target) = (Vec::new(), None);
    for &other in earlier.iter().rev() {
        let own = guard(other).filter(|(_, way)| code.slice(*way) == code.slice(exit));
        tests.extend(own.map(|(test, _)| test));
        let can_pass = (own.is_some() || sole_declarator(other).is_some())
            && code.is_optional(other)
            && code.exists_before(&code.free_variables(stmt), other.into())
            && can_overtake(code, test, &tests);
        if !can_pass {
            break;
        }
        // Constants alone are for the rule that moves them down.
        if code.cost(other) >= COSTLY && !tests.is_empty() {
            target = Some(other);
        }
    }
    let span = code.with_comments(stmt.span());
    let mut patch = Patch::of([code.removing(span)]);
    patch.before(target?.into(), code.text(&span));
    Some(patch)
}

/// `if (costly) { if (cheap) … }` has its tests changed round.
pub fn turn<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (outer, only) = guard(stmt)?;
    let inner = &*only.as_if_stmt().filter(|inner| inner.alt.is_none())?.test;
    (code.cost(outer) >= COSTLY && code.is_optional(outer) && can_overtake(code, inner, &[outer]))
        .then(|| Patch::of([Edit::new(outer.span(), code.text(inner)), Edit::new(inner.span(), code.text(outer))]))
}

/// `debug(costly)` is called only when the test with which the helper starts lets it do anything.
pub fn before_call<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (callee, arguments) = call(&stmt.as_expr()?.expr)?;
    let (helper, arguments) = (code.function(callee)?, plain_arguments(arguments)?);
    let (first, rest) = helper.block().filter(|_| !helper.is_async())?.stmts.split_first()?;
    let opening = first.as_if_stmt().filter(|opening| opening.alt.is_none())?;
    let leaves = matches!(statements(&opening.cons), [Stmt::Return(ReturnStmt { arg: None, .. })]);
    let (test, parameters) = (&*opening.test, helper.parameters());
    let given = |id: &Id| {
        let at = parameters.iter().position(|one| one.as_ident().is_some_and(|name| name.to_id() == *id))?;
        arguments.get(at).copied().filter(|argument| can_overtake(code, argument, &[]))
    };
    let is_visible = |id: &Id| {
        let mut around = code.tree.ancestors(stmt).last().into_iter().flat_map(|outer| code.tree.inside(outer));
        !code.is_declared_in(id, helper.span())
            && !around.any(|node| node.ident().is_some_and(|other| other.sym == id.0 && other.ctxt != id.1))
    };
    let is_needless = (leaves || rest.is_empty())
        && arguments.iter().map(|argument| code.cost(*argument)).sum::<usize>() >= COSTLY
        && arguments.iter().all(|argument| code.is_optional(*argument))
        && parameters.iter().all(|parameter| parameter.is_ident())
        && can_overtake(code, test, &[])
        && code.free_variables(test).iter().all(|id| given(id).is_some() || is_visible(id));
    let edits = code.substitutions(test.into(), |name| {
        given(&name.to_id()).map(|argument| (code.text(argument), tightness(argument)))
    });
    let wanted = if leaves { code.negation(test, &edits) } else { code.render(test.span(), edits) };
    let mut around = code.tree.ancestors(stmt).filter_map(|outer| outer.stmt()?.as_if_stmt());
    (is_needless && !around.any(|outer| code.text(&outer.test) == wanted))
        .then(|| Patch::of([code.replacing_statement(stmt, &code.style.when(&[wanted], &code.text(stmt)))]))
}
