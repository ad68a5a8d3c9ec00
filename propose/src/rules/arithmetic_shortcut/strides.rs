//! A loop that only moves a number towards a bound in equal steps, and counts them, is one division.

use faithful_translate::syntax::{bare, reassigned};
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::divisors::LARGEST_DIVIDEND;
use super::when_whole;
use crate::code::counters::{Step, added_to};
use crate::code::facts::{Facts, ordered};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Patch};

pub fn jump<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (test, body, own) = match stmt {
        Stmt::While(repeated) => (&*repeated.test, &*repeated.body, None),
        Stmt::For(repeated) => {
            let [own] = &repeated.init.as_ref()?.as_var_decl().filter(|it| it.kind == VarDeclKind::Let)?.decls[..]
            else {
                return None;
            };
            let step = Step::of(repeated.update.as_ref()?).filter(|step| step.size.is_some())?;
            let start = own.name.as_ident().filter(|name| name.to_id() == step.id()).and(own.init.as_deref())?;
            (repeated.test.as_deref()?, &*repeated.body, Some((step, start)))
        }
        _ => return None,
    };
    let kept: Vec<_> = statements(body).iter().map(|step| Step::of(&step.as_expr()?.expr)).collect::<Option<_>>()?;
    let steps = || own.iter().map(|(step, _)| step).chain(&kept);
    let is_fixed = |expr: &'a Expr| code.is_quiet(expr) && steps().all(|step| !code.mentions(expr, &step.id()));

    let comparison = bare(test).as_bin()?;
    let (low, high, is_strict) = ordered(comparison.op, &comparison.left, &comparison.right)?;
    let rises = is_fixed(high);
    let (moving, bound) = if rises { (low, high) } else { (high, low) };
    let stride =
        steps().next().filter(|_| own.is_some()).or_else(|| steps().find(|it| code.mentions(moving, &it.id())));
    let stride = stride.filter(|stride| stride.rises == rises)?;
    let size = stride.size.filter(|size| is_fixed(size))?;
    let is_ahead = added_to(moving, &stride.id()).is_some_and(|ahead| code.alike(ahead, size) && own.is_none());
    let is_even = steps().all(|step| step.size.is_none_or(|other| code.alike(other, size)));
    let is_fit = is_fixed(bound) && is_even && steps().map(Step::id).all_unique() && !kept.is_empty();
    (is_fit && (is_ahead || is_variable(moving, &stride.id()))).then_some(())?;

    let read = |id: Id| code.uses(&id).iter().find(|found| stmt.span().contains(found.span()))?.expr();
    let from = own.as_ref().map_or(moving, |(_, start)| *start);
    let (low, high) = if rises { (from, bound) } else { (bound, from) };
    let (least, most) = (Some(-LARGEST_DIVIDEND), Some(LARGEST_DIVIDEND));
    let mut ranges = vec![(size, Some(1.0), most), (low, least, None), (high, None, most)];
    if is_ahead {
        ranges[if rises { 1 } else { 2 }].0 = read(stride.id())?;
    }
    for step in kept.iter().filter(|step| step.id() != stride.id()) {
        ranges.push((read(step.id()).or_else(|| constant_start(code, stmt, &step.id()))?, least, most));
    }
    let ([low, high], unit) =
        ([low, high].map(|end| code.operand(end, Tightness::Unary)), code.operand(size, Tightness::Unary));
    let distance = if low == "0" { high.clone() } else { format!("({high} - {low})") };
    let (operator, count) = match is_strict {
        true => ("<", format!("Math.ceil({distance} / {unit})")),
        false => ("<=", format!("Math.floor({distance} / {unit}) + 1")),
    };
    let name = code.fresh("steps", stmt.span());
    let moves = kept.iter().map(|step| {
        let factor = step.size.map(|_| format!(" * {unit}")).unwrap_or_default();
        format!("{} {}= {name}{factor}{END}", step.variable.sym, if step.rises { '+' } else { '-' })
    });
    let entered = if own.is_some() { format!("{low} {operator} {high}") } else { code.text(test) };
    let text = code.style.when(&[entered], &format!("const {name} = {count}{END}\n{}", moves.format("\n")));
    Some(Patch::of([when_whole(code, &Facts::of(code, functions).entering(stmt), stmt, &ranges, &text)?]))
}

/// The number that a variable is declared with, if `stmt` is the first to assign it.
fn constant_start<'a>(code: &Code<'a>, stmt: &'a Stmt, variable: &Id) -> Option<&'a Expr> {
    let declarator = code.declarator(variable)?;
    let later = code.onward(code.tree.parent(Node::Declarator(declarator))?);
    let next = later.into_iter().filter_map(Node::stmt).find(|it| reassigned(*it).contains(variable))?;
    declarator.init.as_deref().filter(|start| number(start).is_some() && next.span() == stmt.span())
}
