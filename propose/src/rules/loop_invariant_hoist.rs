//! `rows.map((row) => new Intl.NumberFormat(locale).format(row.total))` makes its formatter once, before the loop.
//!
//! Faster because: work that gives the same result at every step is done once.
//! Applies when: the code writes nothing, the loop changes nothing that it reads, and nothing changes or keeps its
//! result. Code that may throw still runs only if the original ran it.

mod built;
mod intl;
mod per_element;
mod per_index;
mod placement;

use faithful_translate::syntax::{Callable, bound};
use swc_common::Spanned;
use swc_ecma_ast::*;

use self::placement::Hoisted;
use super::{Editable, Rule};
use crate::code::shapes::*;
use crate::code::{COSTLY, Code, Node, capitalised};
use crate::patch::{Edit, Patch};

pub const RULE: Rule =
    Rule { name: "loop-invariant-hoist", why: "what is the same at every step of the loop is computed once", apply };

fn apply<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    let does_work = |expr: &&Expr| matches!(expr, Expr::Call(_) | Expr::New(_) | Expr::Array(_) | Expr::OptChain(_));
    let work = || editable.exprs().filter(does_work);
    let whole = work().find_map(|expr| hoist(code, expr).or_else(|| intl::hoist(code, expr)));
    whole
        .or_else(|| editable.stmts().find_map(|stmt| built::hoist(code, stmt)))
        .or_else(|| work().find_map(|expr| per_element::hoist(code, expr).or_else(|| per_index::hoist(code, expr))))
}

/// Whether `expr` is a costly value that could be used again, and is not kept already.
fn is_worth_keeping<'a>(code: &Code<'a>, expr: &'a Expr) -> bool {
    let user = code.tree.user(expr).and_then(Node::expr);
    let is_callee = user.and_then(call).is_some_and(|(callee, _)| same(callee, expr));
    let is_store =
        |outer: Node| matches!(outer, Node::Expr(Expr::Assign(store)) if store.op == AssignOp::NullishAssign);
    !is_callee
        && code.cost(expr) >= COSTLY
        && !code.tree.ancestors(expr).any(is_store)
        && !is_iterator(expr)
        && code.is_pure(expr)
}

fn hoist<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<Patch<'a>> {
    let (anchor, locals) = outermost(code, expr, &[expr])?;
    if !is_worth_keeping(code, expr) || !can_share(code, expr, anchor) {
        return None;
    }
    let mut hoisted = Hoisted {
        site: expr,
        anchor,
        locals,
        name: String::new(),
        value: code.text(expr),
        written_type: expr.as_new().filter(|new| crate::code::is_host(new)).map(|new| code.text(&new.callee)),
        parts: vec![expr],
        may_throw: !code.is_quiet(expr),
    };
    let own = code.anchor(expr).and_then(Node::stmt).filter(|stmt| can_move(code, stmt, anchor));
    if let Some(stmt) = own.filter(|stmt| {
        sole_declarator(stmt).and_then(|only| only.init.as_deref()).is_some_and(|value| same(value, expr))
    }) && let Some(patch) = hoisted.moved(code, stmt)
    {
        return Some(patch);
    }
    hoisted.name = code.fresh(&name(code, expr, subject(code, expr)), expr.span());
    // The same code later in the loop has the same value.
    let is_twin = |other: &&'a Expr| {
        std::mem::discriminant(*other) == std::mem::discriminant(expr)
            && code.alike(other, expr)
            && code.free_variables(*other) == code.free_variables(expr)
            && can_share(code, other, anchor)
    };
    let twins: Vec<_> = code.tree.inside(anchor).filter_map(Node::expr).filter(is_twin).collect();
    hoisted.declared(code, |value| twins.iter().map(|twin| Edit::new(twin.span(), value)).collect())
}

/// The outermost loop around `site` in which `parts` stay the same, and the constants that must leave it with them.
fn outermost<'a>(code: &Code<'a>, site: &'a Expr, parts: &[&'a Expr]) -> Option<(Node<'a>, Vec<&'a Stmt>)> {
    code.loops(site).into_iter().find_map(|repeat| {
        let mut locals = Vec::new();
        for part in parts {
            gather(code, part, repeat.anchor, &mut locals)?;
        }
        let values = locals.iter().filter_map(|local| sole_declarator(local)?.init.as_deref());
        let readers: Vec<_> = values.chain(parts.iter().copied()).map(Node::Expr).collect();
        (!runs_once(code, site, repeat.anchor) && !code.disturbs(&repeat.region, &readers, &[]))
            .then_some((repeat.anchor, locals))
    })
}

/// Adds the declarations inside the loop that `expr` depends on, in order. `None` if one cannot leave it.
fn gather<'a>(code: &Code<'a>, expr: &'a Expr, anchor: Node<'a>, locals: &mut Vec<&'a Stmt>) -> Option<()> {
    for id in code.free_variables(expr) {
        if code.exists_before(std::slice::from_ref(&id), anchor) {
            continue;
        }
        let Node::Declarator(declarator) = code.binding(&id)?.owner else { return None };
        let value = declarator.init.as_deref().filter(|value| value.span().hi <= expr.span().lo)?;
        let stmt = code.anchor(value)?.stmt()?;
        if !locals.iter().any(|known| known.span() == stmt.span()) {
            gather(code, value, anchor, locals)?;
            let is_read = |found: &Node<'a>| code.only_reads(*found) || expr.span().contains(found.span());
            let is_shareable = || code.is_primitive(value) || code.uses(&id).iter().all(is_read);
            if !(can_move(code, stmt, anchor) && code.is_quiet(value) && is_shareable()) {
                return None;
            }
            locals.push(stmt);
        }
    }
    Some(())
}

/// Whether a declaration can stand before `anchor` under its own names.
fn can_move<'a>(code: &Code<'a>, stmt: &'a Stmt, anchor: Node<'a>) -> bool {
    let is_free =
        |name: &&Ident| !code.is_reassigned(&name.to_id()) && !code.is_taken(&name.sym, anchor.span(), stmt.span());
    code.is_in_block(stmt.into()) && sole_declarator(stmt).is_some_and(|only| bound(&only.name).iter().all(is_free))
}

/// Whether `site` is on a way out of the loop.
fn runs_once<'a>(code: &Code<'a>, site: &'a Expr, anchor: Node<'a>) -> bool {
    let function = |node: Node<'a>| code.tree.enclosing_function(node).map(Callable::span);
    let mut outer = code.tree.ancestors(site).take_while(|outer| *outer != anchor).filter_map(Node::stmt);
    outer.any(|stmt| {
        stmt.is_throw()
            || stmt.is_return_stmt()
                && function(stmt.into()) == function(anchor)
                && anchor.span().contains(stmt.span())
                && !code.loops(stmt).is_empty()
    })
}

/// An iterator is used up by the first step.
fn is_iterator(expr: &Expr) -> bool {
    method_call(expr).is_some_and(|method| {
        matches!(method.name, "keys" | "values" | "entries" | "matchAll") && global_name(method.receiver).is_none()
    })
}

/// Whether all steps can use one value of `expr`, where each had its own.
fn can_share<'a>(code: &Code<'a>, expr: &'a Expr, anchor: Node<'a>) -> bool {
    let is_unused = code.tree.user(expr).and_then(Node::stmt).is_some_and(Stmt::is_expr);
    let makes_stateful_regex = || {
        let mut all = code.with_helpers(&[expr.into()]).into_iter().flat_map(|part| code.tree.inside(part));
        all.any(|node| node.expr().is_some_and(|inner| code.keeps_position(inner)))
    };
    let advances = || {
        let mut all = code.with_helpers(&[anchor]).into_iter().flat_map(|part| code.tree.inside(part));
        all.any(|node| node.expr().and_then(method_call).is_some_and(|method| matches!(method.name, "test" | "exec")))
    };
    !is_unused && (code.is_primitive(expr) || is_only_read(code, expr) && !(makes_stateful_regex() && advances()))
}

/// Whether neither the value of `expr` nor an object in it is changed or kept.
fn is_only_read<'a>(code: &Code<'a>, expr: &'a Expr) -> bool {
    let is_safe = |part: &'a Expr| code.is_primitive(part) || is_only_read(code, part);
    match code.tree.user(expr) {
        _ if code.call_on(expr).is_some() => code.only_reads(expr.into()),
        Some(Node::Declarator(declarator)) => bound(&declarator.name).iter().all(|name| {
            let is_later = |found: &&'a Expr| found.span().lo > declarator.span.hi;
            !code.is_reassigned(&name.to_id())
                && code.uses(&name.to_id()).iter().all(|found| found.expr().filter(is_later).is_some_and(is_safe))
        }),
        Some(Node::Expr(user)) if access(user).is_some() => is_safe(user),
        Some(Node::Expr(user)) if call(user).is_some() && code.is_pure(user) && code.is_primitive(user) => true,
        _ => code.only_reads(expr.into()),
    }
}

/// The word for what `expr` is computed from.
fn subject<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<String> {
    let first = expr.as_new().and_then(|new| new.args.as_ref()?.first());
    code.noun(first.map_or(expr, |first| &first.expr)).filter(|noun| noun.len() > 2)
}

/// `queryTokens` for `tokenize(query)`, `lowerName` for `name.toLowerCase()`, `tagSet` for `new Set(tags)`.
fn name<'a>(code: &Code<'a>, expr: &'a Expr, subject: Option<String>) -> String {
    let class = expr.as_new().and_then(|new| code.noun(&new.callee));
    let called = call(expr).and_then(|(callee, _)| match access(callee) {
        Some(access) => access.prop.as_ident().map(|name| name.sym.to_string()),
        None => code.noun(callee),
    });
    let before = |word: &str| subject.as_ref().map_or(word.into(), |noun| format!("{word}{}", capitalised(noun)));
    let after = |word: &str| subject.as_ref().map_or(word.into(), |noun| format!("{noun}{}", capitalised(word)));
    match class.as_deref().or(called.as_deref()).unwrap_or_default() {
        "Collator" => "collator".into(),
        "NumberFormat" | "DateTimeFormat" | "RelativeTimeFormat" | "ListFormat" => "formatter".into(),
        "RegExp" => after("pattern"),
        "toLowerCase" | "toLocaleLowerCase" if subject.is_some() => before("lower"),
        "toUpperCase" | "toLocaleUpperCase" if subject.is_some() => before("upper"),
        "toLowerCase" | "toLocaleLowerCase" | "toUpperCase" | "toLocaleUpperCase" | "join" => after("text"),
        "trim" => before("trimmed"),
        "sort" | "toSorted" => before("sorted"),
        "filter" => before("matching"),
        "map" | "flatMap" => before("mapped"),
        "reduce" => after("total"),
        "find" | "findLast" => after("match"),
        "split" => after("parts"),
        "tokenize" | "tokenise" => after("tokens"),
        "getTime" => after("time"),
        word if matches!(word, "max" | "min" | "sin" | "cos" | "tan")
            || word.ends_with("ed")
            || word.ends_with("ical") =>
        {
            before(word)
        }
        word if word.starts_with("parse") => before("parsed"),
        word if word.starts_with("normali") => before("normalized"),
        word => {
            let verbs = ["get", "build", "compute", "make", "create", "to"];
            let rest = verbs
                .iter()
                .find_map(|verb| word.strip_prefix(verb).filter(|rest| rest.starts_with(char::is_uppercase)));
            match rest.or(class.as_deref()) {
                Some(noun) => after(&crate::code::uncapitalised(noun)),
                None if word.is_empty() => after("list"),
                None if subject.is_some() => after(word),
                None => format!("{word}Result"),
            }
        }
    }
}
