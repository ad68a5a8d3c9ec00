//! `users.find((u) => u.id === id)` in a loop becomes `usersById.get(id)`.
//!
//! Faster because: the array is scanned once, not once for each lookup.
//! Applies when: the array, the key and the conditions do not change in the loop, or the array only grows by `push`
//! or has the element that was found replaced by one with the same key; and the key and the conditions can run on every element without effects. Also for `findLast`, `findIndex`,
//! `findLastIndex`, `indexOf`, `lastIndexOf`, `some`, `every`, and an inner loop that stops at its first match.
//! Invariant: looking a key up gives what the scan gives.

mod positions;

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{Editable, Rule};
use crate::code::Code;
use crate::code::shapes::*;
use crate::index::{Lookup, Query, Request, Table, found_test, indexed};
use crate::patch::{END, Patch, block};

pub const RULE: Rule = Rule {
    name: "find-to-map",
    why: "each search of the array is now one lookup in an index that is built once",
    apply,
};

fn apply<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    let calls = editable.calls().filter_map(|method| of_call(code, method));
    let positional = editable.calls().filter_map(|method| positions::of_call(code, method));
    let mut requests =
        calls.chain(positional).chain(editable.stmts().filter_map(|stmt| of_loop(code, stmt))).peekable();
    requests.peek()?;
    // A filter that needs the same groups shares them.
    indexed(code, requests.chain(super::group_in_one_pass::requests(code, editable)))
}

fn of_call<'a, 'c>(code: &'c Code<'a>, method: MethodCall<'a>) -> Option<Request<'a, 'c>> {
    let table = match method.name {
        "find" => Table::First,
        "findLast" => Table::Last,
        "findIndex" | "indexOf" => Table::FirstPosition,
        "findLastIndex" | "lastIndexOf" => Table::LastPosition,
        "some" | "every" => Table::Keys,
        _ => return None,
    };
    let query = match method.arguments[..] {
        [probe] if method.name.ends_with("ndexOf") => {
            code.is_array(method.receiver).then_some(Query::Value { probe, strict: true })?
        }
        _ => Query::of_callback(code, &method, method.name != "every")?,
    };
    let is_element = matches!(table, Table::First | Table::Last);
    // Without the array these give `undefined`, which only the lookup of an element does too.
    if method.is_optional && !is_element && !(method.name == "some" && code.is_condition(method.expr)) {
        return None;
    }
    let lookup = Lookup::new(code, method.expr.into(), method.receiver, &query)?;
    if !lookup.residual.is_empty() {
        return (is_element || method.name == "some").then(|| {
            Request::new(lookup, Table::Groups, move |lookup, name| {
                vec![code.replacing(method.expr, lookup.on_group(code, name, &method), Tightness::Atom)]
            })
        });
    }
    let membership = match table {
        Table::Keys => Some((method.expr, method.name == "some")),
        _ => found_test(code, method.expr).filter(|_| !is_element),
    };
    Some(Request::new(lookup, if membership.is_some() { Table::Keys } else { table }, move |lookup, name| {
        let probe = lookup.probe_text(code);
        vec![match membership {
            Some((test, true)) => code.replacing(test, format!("{name}.has({probe})"), Tightness::Atom),
            Some((test, false)) => code.replacing(test, format!("!{name}.has({probe})"), Tightness::Unary),
            None if is_element => code.replacing(method.expr, format!("{name}.get({probe})"), Tightness::Atom),
            None => code.replacing(method.expr, format!("{name}.get({probe}) ?? -1"), Tightness::Loose),
        }]
    }))
}

/// `for (const u of users) if (u.id === id) { …; break; }`
fn of_loop<'a, 'c>(code: &'c Code<'a>, stmt: &'a Stmt) -> Option<Request<'a, 'c>> {
    let (query, guards) = Query::of_loop(code, stmt)?;
    let [(guard, false)] = guards[..] else { return None };
    let found = &*guard.as_if_stmt()?.cons;
    let last = statements(found).last()?;
    let stops = matches!(last, Stmt::Break(BreakStmt { label: None, .. }) | Stmt::Return(_));
    let is_only_exit = code.exits(found.into()).iter().all(|exit| std::ptr::eq(*exit, last) || exit.is_return_stmt());
    if !stops || !is_only_exit || !code.is_in_block(stmt.into()) {
        return None;
    }
    let lookup = Lookup::new(code, stmt.into(), &stmt.as_for_of()?.right, &query)?;
    let lambda = lookup.lambda.as_ref().filter(|lambda| lambda.locals.is_empty())?;
    // Reading a field of the element shows that it is an object, so it is truthy just when there is a match.
    let is_object = code
        .tree
        .inside(lookup.key?)
        .filter_map(|node| node.expr()?.as_member())
        .any(|access| ident(&access.obj).map(|name| &*name.sym) == lambda.name())
        && code
            .element_type(lookup.array)
            .is_none_or(|element| !code.shapes(&element).contains(&crate::code::Shape::String));
    let element = lambda
        .name()
        .filter(|name| is_object && lookup.residual.is_empty() && !code.is_taken(name, stmt.span(), stmt.span()))?;
    Some(Request::new(lookup, Table::First, move |lookup, name| {
        let removal = last.is_break_stmt().then(|| code.removing(last.span()));
        let body = if found.is_block() {
            code.render_inside(found.span(), removal.into_iter().collect())
        } else if removal.is_some() {
            String::new()
        } else {
            code.text(found)
        };
        let text =
            format!("const {element} = {name}.get({}){END}\nif ({element}) {}", lookup.probe_text(code), block(&body));
        vec![code.replacing_statement(stmt, &text)]
    }))
}
