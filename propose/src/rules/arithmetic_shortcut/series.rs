//! Terms that grow evenly add up to the mean of the first and the last, times their number. A power is found by squaring.

use faithful_translate::syntax::bare;
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::when_whole;
use crate::code::counters::{Counter, Tally};
use crate::code::facts::{Amount, Facts};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Patch, block};

const LARGEST_EXACT: f64 = 9e15;
/// The product of two numbers of this size is exact.
pub const LARGEST_FACTOR: f64 = 9e7;

/// A term made of `+`, `-` and `*`.
struct Polynomial<'a, 'c> {
    code: &'c Code<'a>,
    counter: &'c Counter<'a>,
    /// The variables that it reads, apart from the counter.
    inputs: Vec<&'a Expr>,
}

impl<'a> Polynomial<'a, '_> {
    /// Its degree in the counter, and how large any part can be if `size` says that of the inputs and (`None`) the counter.
    fn measure(&mut self, expr: &'a Expr, size: &dyn Fn(Option<&'a Expr>) -> f64) -> Option<(u32, f64)> {
        let local = ident(expr).filter(|name| self.code.is_declared_in(&name.to_id(), self.counter.body.span()));
        match bare(expr) {
            _ if local.is_some() => self.measure(self.code.value(&local?.to_id())?, size),
            _ if is_variable(expr, &self.counter.id()) => Some((1, size(None))),
            Expr::Lit(Lit::Num(literal)) => (literal.value.fract() == 0.0).then_some((0, literal.value.max(1.0))),
            Expr::Bin(binary) => {
                let (left, right) = (self.measure(&binary.left, size)?, self.measure(&binary.right, size)?);
                match binary.op {
                    BinaryOp::Add | BinaryOp::Sub => Some((left.0.max(right.0), left.1 + right.1)),
                    BinaryOp::Mul => Some((left.0 + right.0, left.1 * right.1)),
                    _ => None,
                }
            }
            input => {
                let is_outer = |id: &Id| !self.code.is_declared_in(id, self.counter.stmt.span());
                self.inputs.push(input);
                (is_path(input) && self.code.free_variables(input).iter().all(is_outer)).then(|| (0, size(Some(input))))
            }
        }
    }
}

pub fn linear<'a>(code: &Code<'a>, functions: &[Node<'a>], counter: &Counter<'a>) -> Option<Patch<'a>> {
    let stmt = counter.stmt;
    let tally = Tally::of_loop(code, stmt).filter(|tally| code.zeroed_before(stmt, tally.total).is_some())?;
    let term = tally.term.filter(|_| tally.conditions.is_empty())?;
    let (end, is_inclusive) = counter.end().filter(|(end, _)| number(end).is_none())?;
    let is_steady = |bound: &'a Expr| {
        code.is_quiet(bound) && ![tally.total.to_id(), counter.id()].iter().any(|id| code.mentions(bound, id))
    };
    let facts = Facts::of(code, functions);
    let powers = || (1..=9).map(|digits| 10_f64.powi(digits));
    let is_ordered = |low, high| facts.is_ordered(low, 0.0, high, stmt.into());
    let known = |input| {
        let is_within = |limit: &f64| {
            is_ordered(Amount::Constant(-limit), Amount::Of(input))
                && is_ordered(Amount::Of(input), Amount::Constant(*limit))
        };
        powers().find(is_within)
    };
    let mut polynomial = Polynomial { code, counter, inputs: Vec::new() };
    polynomial
        .measure(term, &|_| 1.0)
        .filter(|(degree, _)| *degree <= 1 && is_steady(counter.start) && is_steady(end))?;
    let limit = powers().rfind(|&limit| {
        let measured = polynomial.measure(term, &|input| input.and_then(known).unwrap_or(limit));
        measured.is_some_and(|(_, size)| 5.0 * size * limit <= LARGEST_EXACT)
    })?;
    let inputs = polynomial.inputs.into_iter().unique_by(|input| code.slice(*input));
    let unknown = inputs.filter(|input| known(input).is_none()).map(|input| (input, Some(-limit), Some(limit)));
    let ranges: Vec<_> =
        [(counter.start, Some(-limit), None), (end, None, Some(limit))].into_iter().chain(unknown).collect();

    let [low, high] = [counter.start, end].map(|bound| code.operand(bound, Tightness::Unary));
    let (operator, last) = if is_inclusive { ("<=", high.clone()) } else { ("<", format!("{high} - 1")) };
    let count = match (number(counter.start), is_inclusive) {
        (Some(0.0), false) | (Some(1.0), true) => high.clone(),
        _ => format!("({high} - {low}{})", if is_inclusive { " + 1" } else { "" }),
    };
    let (total, variable) = (&tally.total.sym, &counter.variable.sym);
    let name = code.fresh(&format!("{total}At"), stmt.span());
    let sum = format!("{total} += (({name}({low}) + {name}({last})) * {count}) / 2{END}");
    let text = format!(
        "const {name} = ({variable}{}) => {}{END}\n{}",
        code.typed(": number".into()),
        tally.lambda.text(code, term, variable, Tightness::Loose),
        code.style.when(&[format!("{low} {operator} {high}")], &sum)
    );
    Some(Patch::of([when_whole(code, &facts, stmt, &ranges, &text)?]))
}

/// `result = (result * base) % modulus`, so many times.
pub fn power<'a>(code: &Code<'a>, functions: &[Node<'a>], counter: &Counter<'a>) -> Option<Patch<'a>> {
    let [Stmt::Expr(only)] = statements(counter.body) else { return None };
    let assignment = only.expr.as_assign().filter(|assignment| assignment.op == AssignOp::Assign)?;
    let result = assignment.left.as_ident()?;
    let remainder = bare(&assignment.right).as_bin().filter(|remainder| remainder.op == BinaryOp::Mod)?;
    let product = bare(&remainder.left).as_bin().filter(|product| product.op == BinaryOp::Mul)?;
    let mut orders = [(&*product.left, &*product.right), (&*product.right, &*product.left)].into_iter();
    let (so_far, base) = orders.find(|(one, _)| is_variable(one, &result.to_id()))?;
    let (modulus, (exponent, is_inclusive)) = (&*remainder.right, counter.end()?);
    let is_fixed = |input: &'a Expr| {
        is_path(input) && !code.mentions(input, &result.to_id()) && !code.mentions(input, &counter.id())
    };
    let is_counted = number(counter.start) == Some(f64::from(is_inclusive)) && number(exponent).is_none();
    (is_counted && [base, modulus, exponent].into_iter().all(is_fixed)).then_some(())?;

    let [left, square] = ["left", "square"].map(|wish| code.fresh(wish, counter.stmt.span()));
    let (name, divisor) = (&result.sym, code.text(modulus));
    let text = format!(
        "for (let {left} = {}, {square} = {}; {left} > 0; {left} = Math.floor({left} / 2)) {}",
        code.text(exponent),
        code.text(base),
        block(&format!(
            "if ({left} % 2 === 1) {name} = ({name} * {square}) % {divisor}{END}\n\
             {square} = ({square} * {square}) % {divisor}{END}"
        ))
    );
    let [so_far, base, modulus] = [so_far, base, modulus].map(|it| (it, Some(-LARGEST_FACTOR), Some(LARGEST_FACTOR)));
    let (ranges, facts) = ([so_far, base, modulus, (exponent, None, None)], Facts::of(code, functions));
    Some(Patch::of([when_whole(code, &facts.entering(counter.stmt), counter.stmt, &ranges, &text)?]))
}
