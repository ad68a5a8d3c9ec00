//! A total over a range of whole numbers, where what each adds depends only on its remainders, has a closed form.

use std::cell::Cell;

use faithful_translate::syntax::bare;
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{range_tests, when_whole};
use crate::code::counters::{Counter, Step, Tally, guarded};
use crate::code::facts::{Facts, ordered};
use crate::code::shapes::*;
use crate::code::trace::{Domain, Frame, Trace, Value};
use crate::code::{Code, Lambda, Node};
use crate::patch::{END, Patch};

/// Names the number of periods that a loop is spared.
const PERIODS: &str = "fullPeriods";
const LONGEST_PERIOD: u32 = 1000;
/// A longer period is not written out as a table.
const LONGEST_TABLE: usize = 31;
/// Within these, no sum on the way is rounded.
const LARGEST_WEIGHT: f64 = 1000.0;
const LARGEST_END: f64 = 1e9;
const LARGEST_SUMMED_END: f64 = 1e7;

/// The counter is a symbol, with a whole number added to it.
struct Remainders {
    remainder: Cell<u32>,
    period: Cell<u32>,
    /// The least counter for which every `%` has an operand that is not negative.
    least: Cell<f64>,
}

impl<'a> Domain<'a> for Remainders {
    type Symbol = f64;

    /// `[0, 6].includes(day)`, or `has` on a constant set.
    fn special(trace: &Trace<'a, '_, Self>, expr: &'a Expr, frame: &Frame<f64>) -> Option<Value<f64>> {
        let test =
            method_call(expr).filter(|test| matches!(test.name, "includes" | "has") && test.arguments.len() == 1)?;
        let is_read = |name: &Ident| trace.code.uses(&name.to_id()).iter().all(|found| trace.code.only_reads(*found));
        let list = trace.code.resolved(Some(test.receiver).filter(|list| ident(list).is_none_or(is_read))?);
        let list = construction(list).and_then(|(_, arguments)| arguments.first().copied()).unwrap_or(list);
        let members = list.as_array()?.elems.iter().map(|member| number(trace.code.resolved(&member.as_ref()?.expr)));
        let Value::Number(probe) = trace.value(test.arguments[0], frame)? else { return None };
        Some(Value::Boolean(members.collect::<Option<Vec<_>>>()?.contains(&probe)))
    }

    fn binary(&self, op: BinaryOp, left: Value<f64>, right: Value<f64>) -> Option<Value<f64>> {
        let (offset, other) = match (left, right) {
            (Value::Symbol(offset), Value::Number(other)) => (offset, other),
            (Value::Number(other), Value::Symbol(offset)) if op == BinaryOp::Add => (offset, other),
            _ => return None,
        };
        match op {
            _ if other.fract() != 0.0 || other.abs() > LARGEST_END => None,
            BinaryOp::Add => Some(Value::Symbol(offset + other)),
            BinaryOp::Sub => Some(Value::Symbol(offset - other)),
            BinaryOp::Mod if other >= 1.0 => {
                let mut multiples = (self.period.get()..=LONGEST_PERIOD).step_by(self.period.get() as usize);
                self.period.set(multiples.find(|multiple| multiple % other as u32 == 0)?);
                self.least.set(self.least.get().max(-offset));
                Some(Value::Number((f64::from(self.remainder.get()) + offset).rem_euclid(other).abs()))
            }
            _ => None,
        }
    }

    fn truth(&self, _: &f64) -> Option<bool> {
        None
    }
}

/// What each remainder adds, whether that is times the counter, and the least counter for which it is so.
fn weights<'a>(code: &Code<'a>, counter: Id, tally: &Tally<'a>) -> Option<(Vec<f64>, bool, f64)> {
    let domain = Remainders { remainder: Cell::new(0), period: Cell::new(1), least: Cell::new(0.0) };
    let (trace, mut weights, mut kinds) = (Trace::new(code, &domain), Vec::new(), Vec::new());
    while domain.remainder.get() < domain.period.get() {
        let mut frame = Frame::from([(counter.clone(), Value::Symbol(0.0))]);
        for local in &tally.lambda.locals {
            trace.bind(&local.name, trace.value(local.init.as_ref()?, &frame)?, &mut frame)?;
        }
        let mut outcomes =
            tally.conditions.iter().map(|test| trace.holds(test.expr, &frame).map(|holds| holds == test.holds));
        weights.push(if outcomes.find(|outcome| *outcome != Some(true)).unwrap_or(Some(true))? {
            let (weight, is_summed) =
                match tally.term.map_or(Some(Value::Number(1.0)), |term| trace.value(term, &frame))? {
                    Value::Number(weight) if weight.fract() == 0.0 && weight.abs() <= LARGEST_WEIGHT => (weight, false),
                    Value::Symbol(0.0) => (1.0, true),
                    _ => return None,
                };
            kinds.push(is_summed);
            weight
        } else {
            0.0
        });
        domain.remainder.set(domain.remainder.get() + 1);
    }
    Some((weights, kinds.into_iter().all_equal_value().ok()?, domain.least.get()))
}

/// The weights as so much for each multiple of some divisors of the period, if they are that.
fn by_divisors(weights: &[f64]) -> Option<Vec<(usize, f64)>> {
    let of = |parts: &[(usize, f64)], at: usize| {
        parts.iter().filter(|(divisor, _)| at.is_multiple_of(*divisor)).map(|part| part.1).sum::<f64>()
    };
    let mut parts = Vec::new();
    for divisor in (1..=weights.len()).filter(|divisor| weights.len().is_multiple_of(*divisor)) {
        let extra = weights[divisor % weights.len()] - of(&parts, divisor);
        parts.extend((extra != 0.0).then_some((divisor, extra)));
    }
    weights.iter().enumerate().all(|(at, weight)| of(&parts, at) == *weight).then_some(parts)
}

/// Statements that return the total for the counters from 0 up to `end`, give or take a constant.
fn closed_form(weights: &[f64], is_summed: bool) -> Option<String> {
    let period = weights.len();
    if let Some(parts) = by_divisors(weights).filter(|parts| (1..=8).contains(&parts.len())) {
        let each = parts.iter().map(|&(divisor, weight)| {
            let amount = match divisor {
                _ if is_summed => format!("multiples({divisor})"),
                1 => "end".into(),
                _ => format!("Math.ceil(end / {divisor})"),
            };
            let factor = if weight.abs() == 1.0 { String::new() } else { format!("{} * ", weight.abs()) };
            format!("{} {factor}{amount}", if weight < 0.0 { '-' } else { '+' })
        });
        let series = "const multiples = (step«: number») => {\n\tconst count = Math.ceil(end / step);\n\treturn (step * count * (count - 1)) / 2;\n};\n";
        return Some(format!(
            "{}return {};",
            if is_summed { series } else { "" },
            each.format(" ").to_string().trim_start_matches("+ ")
        ));
    }
    let (total, is_short) = (weights.iter().sum::<f64>(), period <= LONGEST_TABLE);
    let is_run = |first: &usize| (0..period).all(|at| weights[(first + at) % period] == f64::from((at as f64) < total));
    match (0..period).find(is_run) {
        _ if is_summed => None,
        Some(first) => Some(format!(
            "const shifted = end + {};\nreturn Math.floor(shifted / {period}) * {total} + Math.min(shifted % {period}, {total});",
            period - first
        )),
        None => {
            let before = (0..period).map(|at| weights[..at].iter().fold(0.0, |sum, weight| sum + weight)).join(", ");
            is_short.then(|| format!("return Math.floor(end / {period}) * {total} + [{before}][end % {period}];"))
        }
    }
}

pub fn closed<'a>(code: &Code<'a>, functions: &[Node<'a>], counter: &Counter<'a>) -> Option<Patch<'a>> {
    let tally =
        Tally::of_loop(code, counter.stmt).filter(|tally| code.zeroed_before(counter.stmt, tally.total).is_some())?;
    let (end, is_inclusive) = counter.end().filter(|(end, _)| number(end).is_none())?;
    let (weights, is_summed, least) = weights(code, counter.id(), &tally)?;
    let is_steady = |bound: &'a Expr| {
        code.is_quiet(bound) && ![tally.total.to_id(), counter.id()].iter().any(|id| code.mentions(bound, id))
    };
    if !is_steady(counter.start) || !is_steady(end) {
        return None;
    }
    let source = format!(
        "/** How `{}` grows with the whole numbers below `end`, which repeats every {}. */\nfunction NAME(end«: number»)«: number» {}",
        tally.total.sym,
        weights.len(),
        crate::patch::block(&closed_form(&weights, is_summed)?)
    );
    let mut patch = Patch::default();
    let helper = patch.helper(code, &format!("{}Before", tally.total.sym), &source, counter.stmt.span());
    let [low, high] = [counter.start, end].map(|bound| code.operand(bound, Tightness::Comparison));
    let (test, past) = if is_inclusive { ("<=", " + 1") } else { ("<", "") };
    let assignment = format!("{} = {helper}({high}{past}) - {helper}({low}){END}", tally.total.sym);
    let text = code.style.when(&[format!("{low} {test} {high}")], &assignment);
    let most = if is_summed { LARGEST_SUMMED_END } else { LARGEST_END };
    let ranges = [(counter.start, Some(least), None), (end, None, Some(most))];
    patch.edits.push(when_whole(code, &Facts::of(code, functions), counter.stmt, &ranges, &text)?);
    Some(patch)
}

/// `while (left > 0) { day++; if (isWorkday(day)) left--; }` first passes all but the last of the periods that it needs.
pub fn skipped<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let repeated = stmt.as_while_stmt()?;
    let [Stmt::Expr(first), rest @ ..] = statements(&repeated.body) else { return None };
    let walk = Step::of(&first.expr).filter(|step| step.rises && step.size.is_none())?;
    let locals: Vec<_> = rest.iter().map_while(sole_declarator).collect();
    let (conditions, [Stmt::Expr(only)]) = guarded(&rest[locals.len()..]) else { return None };
    let count = Step::of(&only.expr).filter(|step| step.size.is_none() && step.id() != walk.id())?;
    let test = bare(&repeated.test).as_bin()?;
    let (low, high, true) = ordered(test.op, &test.left, &test.right)? else { return None };
    let (moving, goal) = if count.rises { (low, high) } else { (high, low) };
    let is_fixed = is_path(goal) && !code.mentions(goal, &walk.id()) && !code.mentions(goal, &count.id());
    let lambda = Lambda { parameter: code.binding(&walk.id())?.pattern?, locals, node: stmt.into() };
    let (weights, _, least) =
        weights(code, walk.id(), &Tally { lambda, conditions, total: count.variable, term: None })?;
    let (period, each) = (weights.len(), weights.iter().sum::<f64>());
    let mut before = code.tree.inside(code.tree.parent(stmt)?);
    let is_done = before.any(|node| matches!(node, Node::Declarator(it) if code.slice(&it.name).starts_with(PERIODS)));
    (is_fixed && is_variable(moving, &count.id()) && !is_done).then_some(())?;

    let day = code.uses(&walk.id()).iter().find(|found| stmt.span().contains(found.span()))?.expr()?;
    let ranges = [(day, Some(least), Some(LARGEST_END)), (low, Some(0.0), None), (high, None, Some(LARGEST_END))];
    let mut tests = range_tests(code, &Facts::of(code, functions).entering(stmt), stmt, &ranges)?;
    tests.push(code.text(&repeated.test));
    let name = code.fresh(PERIODS, stmt.span());
    let left =
        if number(low) == Some(0.0) { code.text(high) } else { format!("{} - {}", code.text(high), code.text(low)) };
    let skip = format!(
        "// {each} of every {period} count.\nconst {name} = Math.floor(({left} - 1) / {each}){END}\n\
         {} += {name} * {period}{END}\n{} {}= {name} * {each}{END}",
        walk.variable.sym,
        count.variable.sym,
        if count.rises { '+' } else { '-' },
    );
    let mut patch = Patch::default();
    patch.before(code.anchor(stmt)?, code.style.when(&tests, &skip));
    Some(patch)
}
