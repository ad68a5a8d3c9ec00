//! `orders.filter((o) => o.region === region)` in a loop becomes `ordersByRegion.get(region) ?? []`.
//!
//! Faster because: the array is sorted into groups in one pass, not scanned once for each key.
//! Applies when: as for `find-to-map`. Also for an inner `for…of`, `forEach` or `reduce` that skips the other keys.
//! If only a count or a sum is used, the index holds that. A group that may be changed or kept is copied, since `filter`
//! returned a new array each time.
//! Invariant: looking a key up gives what the filter gives.

mod totals;

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{Editable, Rule};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node};
use crate::index::{Guard, Keys, Lookup, Query, Request, Table, indexed};
use crate::patch::{Edit, Patch};

pub const RULE: Rule =
    Rule { name: "group-in-one-pass", why: "the array is grouped in one pass, not scanned again for every key", apply };

fn apply<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    indexed(code, requests(code, editable))
}

pub fn requests<'a, 'c>(code: &'c Code<'a>, editable: &'c Editable<'a>) -> impl Iterator<Item = Request<'a, 'c>> {
    let calls = || editable.calls().filter(|method| !method.is_optional);
    let totals = calls().filter_map(|method| totals::of_reduce(code, &method));
    let totals = totals.chain(editable.stmts().filter_map(|stmt| totals::of_loop(code, stmt)));
    let groups = calls().filter_map(|method| match method.name {
        "filter" => of_filter(code, editable, method),
        "forEach" | "reduce" => of_callback(code, method),
        _ => None,
    });
    let groups = groups.chain(editable.stmts().filter_map(|stmt| of_loop(code, stmt)));
    totals.take(if editable.alternative { 0 } else { usize::MAX }).chain(groups)
}

fn of_filter<'a, 'c>(code: &'c Code<'a>, editable: &Editable<'a>, method: MethodCall<'a>) -> Option<Request<'a, 'c>> {
    let mut lookup = Lookup::new(code, method.expr.into(), method.receiver, &Query::of_callback(code, &method, true)?)?;
    let distinct = distinct_keys(code, &lookup).filter(|_| !editable.alternative);
    lookup.anchor = distinct.map_or(lookup.anchor, |(_, earlier)| earlier);
    let length = code.length_of(method.expr).filter(|_| lookup.residual.is_empty());
    Some(Request::new(lookup, if length.is_some() { Table::Count } else { Table::Groups }, move |lookup, name| {
        let edit = match length {
            Some(length) => {
                code.replacing(length, format!("{name}.get({}) ?? 0", lookup.probe_text(code)), Tightness::Loose)
            }
            None if !lookup.residual.is_empty() => {
                code.replacing(method.expr, lookup.on_group(code, name, &method), Tightness::Atom)
            }
            None if lookup.pushes.is_empty() && code.only_reads(method.expr.into()) => {
                code.replacing(method.expr, lookup.group(code, name), Tightness::Loose)
            }
            None => code.replacing(method.expr, format!("({}).slice()", lookup.group(code, name)), Tightness::Atom),
        };
        distinct.map(|(set, _)| Edit::new(set.span(), format!("{name}.keys()"))).into_iter().chain([edit]).collect()
    }))
}

/// An iteration over `new Set(array.map(key))` at or before the loop, whose keys the index has too, and its statement.
fn distinct_keys<'a>(code: &Code<'a>, lookup: &Lookup<'a>) -> Option<(&'a Expr, Node<'a>)> {
    let (lambda, key) = (lookup.lambda.as_ref()?, lookup.key?);
    let is_plain = matches!(lookup.keys, Keys::One) && !lookup.skips_nan;
    if !is_plain || lookup.may_be_absent || !lookup.fixed.is_empty() || !lookup.pushes.is_empty() {
        return None;
    }
    code.tree.inside(code.tree.parent(lookup.anchor)?).filter_map(Node::expr).filter(|expr| expr.is_new()).find_map(
        |set| {
            let ("Set", arguments) = construction(set)? else { return None };
            let map = method_call(arguments.first()?)
                .filter(|map| map.name == "map" && code.alike(map.receiver, lookup.array))?;
            let (other, other_key) = code.lambda(map.arguments.first()?)?;
            let is_iterated = match code.tree.user(set)? {
                Node::Expr(Expr::Array(_)) => code.only_reads(set.into()),
                Node::Expr(user) => method_call(user).is_some_and(|method| method.name == "from"),
                user => user.stmt().is_some_and(Stmt::is_for_of),
            };
            let anchor =
                code.anchor(set).filter(|anchor| code.tree.parent(*anchor) == code.tree.parent(lookup.anchor))?;
            let between: Vec<_> = code.onward(anchor).into_iter().take_while(|stmt| *stmt != lookup.anchor).collect();
            let readers = [lambda.parts(code, key), vec![lookup.array.into()]].concat();
            let is_same =
                other.text(code, other_key, "_", Tightness::Loose) == lambda.text(code, key, "_", Tightness::Loose);
            let is_ready = anchor.span().lo <= lookup.anchor.span().lo
                && code.runs_first(set, anchor)
                && !code.disturbs(&between, &readers, &[]);
            (is_iterated && is_same && is_ready).then_some((set, anchor))
        },
    )
}

fn of_loop<'a, 'c>(code: &'c Code<'a>, stmt: &'a Stmt) -> Option<Request<'a, 'c>> {
    let (query, guards) = Query::of_loop(code, stmt)?;
    over_group(code, stmt.into(), &stmt.as_for_of()?.right, &query, guards)
}

fn of_callback<'a, 'c>(code: &'c Code<'a>, method: MethodCall<'a>) -> Option<Request<'a, 'c>> {
    let is_reduce = method.name == "reduce";
    let function =
        Callable::of(method.arguments.first()?).filter(|_| method.arguments.len() == 1 + usize::from(is_reduce))?;
    let (lambda, body) = code.lambda_over(function, usize::from(is_reduce))?;
    let total = function.parameters().first()?.as_ident().map(|name| name.to_id()).filter(|_| is_reduce);
    let is_unchanged = |result: Option<&Expr>| {
        total.as_ref().map_or(result.is_none() && !is_reduce, |id| result.is_some_and(|result| is_variable(result, id)))
    };
    let (query, guards) = match function.expression().map(Expr::unwrap_parens) {
        Some(Expr::Cond(choice)) => {
            let holds = [(&choice.alt, true), (&choice.cons, false)]
                .into_iter()
                .find(|(branch, _)| is_unchanged(Some(branch)))?
                .1;
            (Query::Matching(lambda, Condition::all(&choice.test, holds)), Vec::new())
        }
        _ => {
            let skips = |stmt: &Stmt| stmt.as_return_stmt().is_some_and(|stmt| is_unchanged(stmt.arg.as_deref()));
            let (query, mut guards) = Query::of_guards(lambda, body, skips)?;
            guards.retain(|(_, skips)| !is_reduce || *skips);
            (query, guards)
        }
    };
    over_group(code, method.expr.into(), method.receiver, &query, guards)
}

/// Runs the same body over the group. Its guards go if the index has tested all of them.
fn over_group<'a, 'c>(
    code: &'c Code<'a>,
    site: Node<'a>,
    array: &'a Expr,
    query: &Query<'a>,
    guards: Vec<Guard<'a>>,
) -> Option<Request<'a, 'c>> {
    let lookup = Lookup::new(code, site, array, query)?;
    Some(Request::new(lookup, Table::Groups, move |lookup, name| {
        let mut edits = vec![code.replacing(array, lookup.group(code, name), Tightness::Loose)];
        if site.expr().is_some()
            && code.anchor(site).is_some_and(|anchor| anchor.stmt().is_some() && anchor.span().lo == site.span().lo)
        {
            edits[0].text.insert_str(0, code.style.guard());
        }
        let is_plain =
            lookup.lambda.as_ref().is_some_and(|lambda| lambda.locals.is_empty() && lambda.parameter.is_ident());
        for &(guard, skips) in guards.iter().filter(|_| is_plain && lookup.residual.is_empty()) {
            let kept = match guard.as_if_stmt().map(|guard| &*guard.cons).filter(|_| !skips) {
                Some(Stmt::Block(body)) => code.render_inside(body.span, Vec::new()),
                other => other.map(|body| code.text(body)).unwrap_or_default(),
            };
            edits.push(code.replacing_statement(guard, &kept));
        }
        edits
    }))
}
