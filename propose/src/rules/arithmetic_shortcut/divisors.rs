//! Divisors come in pairs, one of which is at most the square root. Many primality tests in a row are a sieve.

use faithful_translate::syntax::{Callable, bare};
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::when_whole;
use crate::code::counters::{Counter, Tally, guarded};
use crate::code::facts::{Amount, Facts};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node};
use crate::patch::{END, Edit, Patch, block};

/// Below this, the sum of a number's divisors is exact.
pub const LARGEST_DIVIDEND: f64 = 1e15;
/// The most bytes that a sieve may take.
const LARGEST_SIEVE: f64 = 1e8;

const SIEVE: &str = "/** Marks with 1 each whole number from 2 to `limit` that is not prime. */
function NAME(limit«: number»)«: Uint8Array» {
\tconst composite = new Uint8Array(Math.max(limit, 0) + 1);
\tfor (let n = 2; n * n <= limit; n++) {
\t\tif (composite[n]) continue;
\t\tfor (let multiple = n * n; multiple <= limit; multiple += n) composite[multiple] = 1;
\t}
\treturn composite;
}";

/// How far a loop tries divisors of `n`.
#[derive(PartialEq)]
enum Reach {
    Root,
    /// All but `n` itself.
    Proper,
    All,
}

/// The variable `n`, if the conditions are just `n % counter === 0`.
pub fn dividend<'a>(code: &Code<'a>, counter: &Counter<'a>, conditions: &[Condition<'a>]) -> Option<&'a Expr> {
    let [only] = conditions else { return None };
    let (n, _) = divides(*only).filter(|(_, divisor)| is_variable(divisor, &counter.id()))?;
    ident(n).filter(|n| !code.is_reassigned(&n.to_id())).map(|_| n)
}

/// `n` and `divisor`, if the condition is `n % divisor === 0`.
pub fn divides(condition: Condition<'_>) -> Option<(&Expr, &Expr)> {
    let [remainder, _] = condition.equality().filter(|[_, zero]| number(zero) == Some(0.0))?;
    bare(remainder).as_bin().filter(|it| it.op == BinaryOp::Mod).map(|it| (&*it.left, &*it.right))
}

fn reach<'a>(code: &Code<'a>, counter: &Counter<'a>, n: &'a Expr) -> Option<Reach> {
    let applied = |expr: &'a Expr, name: &str| {
        let method =
            method_call(expr).filter(|method| global_name(method.receiver) == Some("Math") && method.name == name)?;
        method.arguments.first().copied()
    };
    let Some((end, is_inclusive)) = counter.end() else {
        let test =
            bare(counter.test).as_bin().filter(|test| test.op == BinaryOp::LtEq && code.alike(&test.right, n))?;
        let square = bare(&test.left).as_bin().filter(|square| square.op == BinaryOp::Mul)?;
        return [&square.left, &square.right]
            .iter()
            .all(|side| is_variable(side, &counter.id()))
            .then_some(Reach::Root);
    };
    if code.alike(end, n) {
        return Some(if is_inclusive { Reach::All } else { Reach::Proper });
    }
    let end = code.resolved(Some(end).filter(|_| is_inclusive)?);
    let end = bare(applied(end, "floor").unwrap_or(end));
    if applied(end, "sqrt").is_some_and(|inner| code.alike(inner, n)) {
        return Some(Reach::Root);
    }
    let part = end.as_bin().filter(|part| code.alike(&part.left, n))?;
    matches!((part.op, number(&part.right)?), (BinaryOp::Div, 2.0) | (BinaryOp::Sub, 1.0)).then_some(Reach::Proper)
}

/// The number whose least divisor above 1 the loop stops at, how far it looks, and what it does there.
fn least_divisor<'a>(code: &Code<'a>, counter: &Counter<'a>) -> Option<(&'a Expr, Reach, &'a [Stmt])> {
    let (conditions, found) = guarded(statements(counter.body));
    let n = dividend(code, counter, &conditions).filter(|_| number(counter.start) == Some(2.0))?;
    let (last, before) = found.split_last()?;
    let stops = (last.is_return_stmt() || last.is_break_stmt()) && before.iter().all(Stmt::is_expr);
    Some((n, reach(code, counter, n).filter(|reach| stops && *reach != Reach::All)?, found))
}

pub fn stop_at_root<'a>(code: &Code<'a>, counter: &Counter<'a>) -> Option<Patch<'a>> {
    let (n, ..) = least_divisor(code, counter).filter(|(_, reach, _)| *reach == Reach::Proper)?;
    let divisor = &counter.variable.sym;
    Some(Patch::of([Edit::new(counter.test.span(), format!("{divisor} * {divisor} <= {}", code.text(n)))]))
}

/// A count or sum of divisors.
pub fn in_pairs<'a>(code: &Code<'a>, functions: &[Node<'a>], counter: &Counter<'a>) -> Option<Patch<'a>> {
    let tally =
        Tally::of_loop(code, counter.stmt).filter(|tally| code.zeroed_before(counter.stmt, tally.total).is_some())?;
    let n = dividend(code, counter, &tally.conditions).filter(|_| number(counter.start) == Some(1.0))?;
    let reach = reach(code, counter, n).filter(|reach| *reach != Reach::Root)?;
    tally.term.is_none_or(|term| is_variable(term, &counter.id())).then_some(())?;
    let (low, high, whole) = (&*counter.variable.sym, code.fresh("paired", counter.stmt.span()), code.text(n));
    let add = |divisor: &str, tests: Vec<String>| {
        let proper = (reach == Reach::Proper).then(|| format!("{divisor} !== {whole}"));
        let step = if tally.term.is_some() { format!(" += {divisor}") } else { "++".into() };
        code.style.when(&Vec::from_iter(tests.into_iter().chain(proper)), &format!("{}{step}{END}", tally.total.sym))
    };
    let body = format!(
        "if ({whole} % {low} !== 0) continue{END}\nconst {high} = {whole} / {low}{END}\n{}\n{}",
        add(low, Vec::new()),
        add(&high, vec![format!("{high} !== {low}")])
    );
    let text = format!("for (let {low} = 1; {low} * {low} <= {whole}; {low}++) {}", block(&body));
    let ranges = [(n, None, Some(LARGEST_DIVIDEND))];
    Some(Patch::of([when_whole(code, &Facts::of(code, functions), counter.stmt, &ranges, &text)?]))
}

/// `if (n % d === 0) divisors.push(d)`. The larger of each pair is found from the smaller, on a second pass down.
pub fn listed<'a>(code: &Code<'a>, functions: &[Node<'a>], counter: &Counter<'a>) -> Option<Patch<'a>> {
    let (conditions, [Stmt::Expr(only)]) = guarded(statements(counter.body)) else { return None };
    let push =
        method_call(&only.expr).filter(|push| push.name == "push" && push.receiver.is_ident() && !push.is_optional)?;
    let n = dividend(code, counter, &conditions).filter(|_| number(counter.start) == Some(1.0))?;
    let reach = reach(code, counter, n).filter(|reach| *reach != Reach::Root)?;
    matches!(push.arguments[..], [divisor] if is_variable(divisor, &counter.id())).then_some(())?;
    let (d, whole, list) = (&counter.variable.sym, code.text(n), code.text(push.receiver));
    let step = |tests: &str, value: &str| block(&format!("if ({whole} % {d} === 0{tests}) {list}.push({value}){END}"));
    let text = format!(
        "let {d} = 1{END}\nfor (; {d} * {d} < {whole}; {d}++) {}\nfor (; {d} >= {}; {d}--) {}",
        step("", d),
        if reach == Reach::All { 1 } else { 2 },
        step(&format!(" && {d} * {d} <= {whole}"), &format!("{whole} / {d}")),
    );
    let is_own_name = !code.is_taken(d, counter.stmt.span(), counter.stmt.span());
    let edit =
        when_whole(code, &Facts::of(code, functions), counter.stmt, &[(n, None, Some(LARGEST_DIVIDEND))], &text)?;
    is_own_name.then(|| Patch::of([edit]))
}

/// Whether, on whole numbers from 2 on, `function` says if its argument is prime.
fn tests_primality<'a>(code: &Code<'a>, function: Callable<'a>) -> Option<()> {
    let [Pat::Ident(parameter)] = function.parameters()[..] else { return None };
    let [before @ .., search, Stmt::Return(ReturnStmt { arg: Some(result), .. })] = &function.block()?.stmts[..] else {
        return None;
    };
    let is_literal = |expr: &Expr, wanted| matches!(bare(expr), Expr::Lit(Lit::Bool(known)) if known.value == wanted);
    let is_from_two = |test: &'a Expr| {
        let side = &bare(test).as_bin().filter(|test| is_variable(&test.left, &parameter.to_id()))?.left;
        let (op, bound) = comparison(bare(test), side)?;
        exceeds(op, number(bound)?, 1.0)
    };
    let rejects =
        |stmts: &[Stmt]| matches!(stmts, [Stmt::Return(ReturnStmt { arg: Some(no), .. })] if is_literal(no, false));
    let is_passed = |stmt: &'a Stmt| match stmt {
        Stmt::If(IfStmt { test, alt: None, .. }) => is_from_two(test) == Some(false),
        _ => sole_declarator(stmt).is_some() && code.is_quiet(stmt),
    };
    let (n, _, found) = least_divisor(code, &Counter::of(search).filter(|counter| counter.rises)?)?;
    let is_test = is_variable(n, &parameter.to_id()) && rejects(found) && before.iter().all(is_passed);
    (is_test && !function.is_async() && (is_literal(result, true) || is_from_two(result) == Some(true))).then_some(())
}

pub fn sieve<'a>(code: &Code<'a>, functions: &[Node<'a>], counter: &Counter<'a>) -> Option<Patch<'a>> {
    let (test, callee) = code.tree.inside(counter.body).find_map(|node| {
        let (test, (callee, [argument])) = (node.expr()?, call(node.expr().filter(|expr| expr.is_call())?)?) else {
            return None;
        };
        is_variable(&argument.expr, &counter.id()).then_some(())?;
        tests_primality(code, code.function(callee)?).map(|()| (test, callee))
    })?;
    let (limit, _) = counter
        .end()
        .filter(|(limit, _)| is_path(limit) && !code.disturbs(&[counter.body.into()], &[(*limit).into()], &[]))?;
    // A loop that may stop early would pay for all of the sieve.
    code.exits(counter.body.into()).iter().all(|exit| exit.is_continue_stmt()).then_some(())?;
    let (facts, span) = (Facts::of(code, functions), counter.stmt.span());
    let is_ordered = |low, high| facts.is_ordered(low, 0.0, high, counter.stmt.into());
    let (mut patch, marks, n) = (Patch::default(), code.fresh("composite", span), &counter.variable.sym);
    let built = format!("{}({})", patch.helper(code, "sieve", SIEVE, span), code.text(limit));
    let is_small = is_ordered(Amount::Of(limit), Amount::Constant(LARGEST_SIEVE));
    let from_two = is_ordered(Amount::Constant(2.0), Amount::Of(counter.start));
    number(counter.start).filter(|start| start.fract() == 0.0)?;
    let usable: Vec<_> =
        [(!is_small).then(|| marks.clone()), (!from_two).then(|| format!("{n} >= 2"))].into_iter().flatten().collect();
    let built =
        if is_small { built } else { format!("{} <= {LARGEST_SIEVE:e} ? {built} : undefined", code.text(limit)) };
    patch.before(code.anchor(counter.stmt)?, format!("const {marks} = {built}{END}"));
    if usable.is_empty() {
        patch.edits.push(code.replacing(test, format!("!{marks}[{n}]"), Tightness::Unary));
        patch.edits.extend(code.removing_private(callee));
    } else {
        let is_fallback = code.tree.user(test).and_then(Node::expr).is_some_and(Expr::is_cond);
        let text = format!("{} ? !{marks}[{n}] : {}", usable.join(" && "), code.text(test));
        patch.edits.push((!is_fallback).then(|| code.replacing(test, text, Tightness::Loose))?);
    }
    Some(patch)
}
