//! An inner loop that counts its terms beside their total needs no count: its bounds give that.

use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::counters::{Counter, addition};
use crate::code::facts::Facts;
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Edit, Patch};

/// Leaves a loop that only adds to the total, just after the declaration of that.
pub fn from_bounds<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let counter = Counter::of(stmt).filter(|counter| counter.rises && !code.loops(stmt).is_empty())?;
    let [one @ Stmt::Expr(_), other @ Stmt::Expr(_)] = statements(counter.body) else { return None };
    let added = |step: &'a Stmt| addition(&step.as_expr()?.expr);
    let (counting, count, total) = match (added(one)?, added(other)?) {
        ((count, None), (total, Some(_))) => (one, count, total),
        ((total, Some(_)), (count, None)) => (other, count, total),
        _ => return None,
    };
    let declared = |name: &Ident| {
        let declarator =
            code.declarator(&name.to_id()).filter(|it| it.init.as_deref().and_then(number) == Some(0.0))?;
        code.anchor(Node::Declarator(declarator))?.stmt().filter(|it| sole_declarator(it).is_some())
    };
    let (counted, summed) = (declared(count)?, declared(total)?);
    let first = if counted.span().lo < summed.span().lo { counted } else { summed };
    let (facts, (end, is_inclusive)) = (Facts::of(code, functions), counter.end()?);
    let mut later = code.onward(first.into()).into_iter().skip(2);
    let is_next = later.next() == Some(stmt.into());
    let is_alone = code
        .uses(&count.to_id())
        .iter()
        .filter(|found| stmt.span().contains(found.span()))
        .all(|found| counting.span().contains(found.span()));
    (is_next && is_alone && facts.is_integer(counter.start) && facts.is_integer(end)).then_some(())?;
    let is_kept =
        later.filter_map(Node::stmt).all(|it| !faithful_translate::syntax::reassigned(it).contains(&count.to_id()));
    let [low, high] = [counter.start, end].map(|bound| code.operand(bound, Tightness::Unary));
    let text = format!(
        "{} {} = Math.max(0, {high} - {low}{}){END}\n{}",
        if is_kept { "const" } else { "let" },
        count.sym,
        if is_inclusive { " + 1" } else { "" },
        code.text(summed)
    );
    Some(Patch::of([Edit::new(counted.span().to(summed.span()), text), code.removing(counting.span())]))
}
