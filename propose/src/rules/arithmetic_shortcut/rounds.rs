//! Units that are dealt to each slot in turn: the full rounds are given at once, and the loop deals what is left.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::divisors::LARGEST_DIVIDEND;
use super::range_tests;
use crate::code::counters::{Counter, Step, added_to};
use crate::code::facts::{Amount, Facts};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Patch};

/// The array and the index in `slots[index]++`.
fn bumped(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let place = match expr {
        Expr::Update(update) if update.op == UpdateOp::PlusPlus => update.arg.as_member()?,
        Expr::Assign(step) if step.op == AssignOp::AddAssign && number(&step.right) == Some(1.0) => {
            step.left.as_simple()?.as_member()?
        }
        _ => return None,
    };
    Some((&place.obj, &place.prop.as_computed()?.expr))
}

/// The size of an array that holds only zeros when `stmt` starts.
fn zeros<'a>(code: &Code<'a>, slots: &'a Expr, stmt: &'a Stmt) -> Option<&'a Expr> {
    let id = ident(slots)?.to_id();
    let fill = method_call(code.value(&id)?).filter(|fill| fill.name == "fill")?;
    let called = || call(fill.receiver).and_then(|(class, given)| global_name(class).zip(plain_arguments(given)));
    let (("Array", given), [zero]) = (construction(fill.receiver).or_else(called)?, &fill.arguments[..]) else {
        return None;
    };
    let mut earlier = code.uses(&id).iter().filter(|found| found.span().lo < stmt.span().lo);
    let is_untouched = earlier.all(|found| found.expr().and_then(|expr| code.length_of(expr)).is_some())
        && code.tree.parent(code.anchor(fill.expr)?) == code.tree.parent(stmt);
    let [size] = given[..] else { return None };
    let is_fixed = is_path(size) && !code.free_variables(size).iter().any(|id| code.is_reassigned(id));
    (number(zero) == Some(0.0) && is_untouched && is_fixed).then_some(size)
}

pub fn dealt<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let counter = Counter::of(stmt);
    let (test, body) = match &counter {
        Some(counter) => (counter.test, counter.body),
        None => stmt.as_while_stmt().map(|repeated| (&*repeated.test, &*repeated.body))?,
    };
    let mut steps: Vec<_> = statements(body).iter().map(|step| Some(&*step.as_expr()?.expr)).collect::<Option<_>>()?;
    let (slots, index) = bumped(steps.remove(steps.iter().position(|step| bumped(step).is_some())?))?;
    let (size, facts) = (zeros(code, slots, stmt)?, Facts::of(code, functions).entering(stmt));
    let wrapped = |expr: &'a Expr| {
        let remainder = bare(expr).as_bin().filter(|remainder| remainder.op == BinaryOp::Mod)?;
        let is_length = field_of(&remainder.right, "length").is_some_and(|array| code.alike(array, slots));
        (is_length || code.alike(&remainder.right, size)).then_some(&*remainder.left)
    };
    let total = match &counter {
        Some(counter) if counter.rises => counter.end().filter(|end| !end.1 && number(counter.start) == Some(0.0))?.0,
        Some(counter) => counter.end().filter(|end| !end.1 && number(end.0) == Some(0.0)).map(|_| counter.start)?,
        None => {
            let left = &*bare(test).as_bin().filter(|it| it.op == BinaryOp::Gt && number(&it.right) == Some(0.0))?.left;
            let counts = |step: Step| is_variable(left, &step.id()) && !step.rises && step.size.is_none();
            steps.remove(steps.iter().position(|step| Step::of(step).is_some_and(counts))?);
            left
        }
    };
    let mut ranges = vec![(total, Some(1.0), Some(LARGEST_DIVIDEND))];
    match steps[..] {
        [] => {
            let (turn, id) = (wrapped(index)?, counter.as_ref().filter(|counter| counter.rises)?.id());
            if !is_variable(turn, &id) {
                let first = added_to(turn, &id).filter(|first| is_path(first) && !code.mentions(*first, &id))?;
                ranges.push((first, Some(0.0), Some(LARGEST_DIVIDEND)));
            }
        }
        // A cursor that starts on a slot is back there after each round.
        [Expr::Assign(turn)] if turn.op == AssignOp::Assign => {
            let cursor = turn.left.as_ident().map(|name| name.to_id()).filter(|id| is_variable(index, id))?;
            added_to(wrapped(&turn.right)?, &cursor).filter(|one| number(one) == Some(1.0))?;
            let first = facts.value(&cursor).filter(|_| !code.mentions(total, &cursor))?;
            let is_natural = |it| facts.is_ordered(Amount::Constant(0.0), 0.0, Amount::Of(it), stmt.into());
            (number(first) == Some(0.0) || wrapped(first).is_some_and(is_natural)).then_some(())?;
        }
        _ => return None,
    }
    (is_path(total) && !code.mentions(total, &ident(slots)?.to_id())).then_some(())?;
    let (name, units, count) = (code.fresh("rounds", stmt.span()), code.text(total), code.text(size));
    let mut tests = range_tests(code, &facts, stmt, &ranges)?;
    let has_slots = facts.is_ordered(Amount::Constant(1.0), 0.0, Amount::Of(size), stmt.into());
    tests.extend((!has_slots).then(|| format!("{count} > 0")));
    let mut rounds = format!("Math.floor({units} / {count})");
    if !tests.is_empty() {
        let choice = [tests.join(" && "), format!("? {rounds}"), ": 0".into()];
        rounds = if code.style.fits(&format!("const {name} = {}", choice.join(" "))) {
            choice.join(" ")
        } else {
            choice.join("\n\t")
        };
    }
    let (mut patch, given) = (Patch::default(), format!("{name} * {count}"));
    let mut before = format!("const {name} = {rounds}{END}\n{}.fill({name}){END}", code.text(slots));
    match counter {
        Some(counter) if counter.rises => patch.replace(counter.start.span(), given),
        Some(counter) => patch.replace(counter.start.span(), format!("{units} - {given}")),
        None => before += &format!("\n{units} -= {given}{END}"),
    }
    patch.before(code.anchor(stmt)?, before);
    Some(patch)
}
