//! Loops that try each whole number to reach a multiple, or a square, go there at once.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::divisors::{LARGEST_DIVIDEND, divides};
use super::when_whole;
use crate::code::counters::{Counter, Step, Tally, added_to, guarded};
use crate::code::facts::Facts;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node};
use crate::patch::{END, Patch, block};

/// A constant step shorter than this saves too little.
const SHORTEST_STEP: f64 = 10.0;

/// `while (size % block !== 0) size++`, and `while (side * side < area) side++`.
pub fn rounded<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let repeated = stmt.as_while_stmt()?;
    let [Stmt::Expr(only)] = statements(&repeated.body) else { return None };
    let step = Step::of(&only.expr).filter(|step| step.size.is_none())?;
    let (id, name) = (step.id(), &step.variable.sym);
    let (value, other, least) = match divides(Condition { expr: &repeated.test, holds: false }) {
        Some((size, unit)) => {
            let rounding = if step.rises { "ceil" } else { "floor" };
            is_variable(size, &id).then_some(())?;
            (format!("Math.{rounding}({name} / {0}) * {0}", code.text(unit)), unit, 1.0)
        }
        None => {
            let test = bare(&repeated.test).as_bin().filter(|_| step.rises)?;
            let square =
                bare(&test.left).as_bin().filter(|it| it.op == BinaryOp::Mul && code.alike(&it.left, &it.right))?;
            let is_next = added_to(&square.left, &id).is_some_and(|one| number(one) == Some(1.0));
            let (rounding, more) = match (test.op, is_variable(&square.left, &id)) {
                (BinaryOp::Lt, true) => ("ceil", ""),
                (BinaryOp::LtEq, true) => ("floor", " + 1"),
                (BinaryOp::LtEq, false) if is_next => ("floor", ""),
                _ => return None,
            };
            code.set_before(stmt, step.variable).and_then(|(_, first)| number(first))?;
            (
                format!("Math.max({name}, Math.{rounding}(Math.sqrt({})){more})", code.text(&test.right)),
                &*test.right,
                0.0,
            )
        }
    };
    (is_path(other) && !code.mentions(other, &id)).then_some(())?;
    let read = code.uses(&id).iter().find(|found| stmt.span().contains(found.span()))?.expr()?;
    let ranges = [(read, Some(0.0), Some(LARGEST_DIVIDEND)), (other, Some(least), Some(LARGEST_DIVIDEND))];
    let facts = Facts::of(code, functions).entering(stmt);
    Some(Patch::of([when_whole(code, &facts, stmt, &ranges, &format!("{name} = {value}{END}"))?]))
}

/// A loop that acts only on the multiples of a number steps from one to the next.
pub fn only<'a>(code: &Code<'a>, functions: &[Node<'a>], counter: &Counter<'a>) -> Option<Patch<'a>> {
    let (conditions, action) = guarded(statements(counter.body));
    let ([test], (end, is_inclusive)) = (&conditions[..], counter.end()?) else { return None };
    let (_, unit) = divides(*test).filter(|(n, unit)| is_variable(n, &counter.id()) && is_path(unit))?;
    let fixed = [unit, end, counter.start].map(Node::Expr);
    let is_fixed = fixed.iter().all(|part| code.is_quiet(*part) && !code.mentions(*part, &counter.id()))
        && !code.disturbs(&[counter.body.into()], &fixed, &[]);
    (is_fixed && number(code.resolved(unit)).is_none_or(|unit| unit >= SHORTEST_STEP)).then_some(())?;
    let (name, size) = (&counter.variable.sym, code.text(unit));
    let first = match number(counter.start) {
        Some(0.0) => code.text(counter.start),
        Some(1.0) => size.clone(),
        _ => format!("Math.ceil({} / {size}) * {size}", code.operand(counter.start, Tightness::Unary)),
    };
    let body = block(&code.text(&action.first()?.span().to(action.last()?.span())));
    let tally = Tally::of_loop(code, counter.stmt).filter(|tally| tally.term.is_none() && tally.conditions.len() == 1);
    let text = match tally.filter(|tally| code.zeroed_before(counter.stmt, tally.total).is_some()) {
        Some(Tally { total, .. }) => {
            let [low, high] = [counter.start, end].map(|bound| code.operand(bound, Tightness::Unary));
            let past = if is_inclusive { format!("({high} + 1)") } else { high };
            format!("{} = Math.max(0, Math.ceil({past} / {size}) - Math.ceil({low} / {size})){END}", total.sym)
        }
        None => format!("for (let {name} = {first}; {}; {name} += {size}) {body}", code.text(counter.test)),
    };
    let most = Some(LARGEST_DIVIDEND);
    let ranges = [(counter.start, Some(0.0), most), (unit, Some(1.0), most), (end, None, most)];
    Some(Patch::of([when_whole(code, &Facts::of(code, functions), counter.stmt, &ranges, &text)?]))
}
