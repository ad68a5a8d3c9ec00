//! From what size on more elements change nothing, and a `break` there for a loop that only collects or counts.

use faithful_ir::Invariant;
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::Demand;
use crate::code::counters::{Counter, addition, for_of, guarded};
use crate::code::shapes::*;
use crate::code::{Code, Node, Shape};
use crate::index::push_statement;
use crate::patch::{END, Patch};

#[derive(Default)]
pub struct Limit {
    /// The greatest of the sizes that are written as numbers.
    count: Option<f64>,
    /// The other sizes, each with the comparison that says it is reached.
    sizes: Vec<String>,
    /// A negative bound of a `slice` counts from the end, so then every match is needed.
    signs: Vec<String>,
}

impl Limit {
    /// `None` if a demand needs all elements, or has a bound that is not yet known at `anchor`.
    pub fn of<'a>(code: &Code<'a>, demands: &[Demand<'a>], anchor: Node<'a>) -> Option<Self> {
        let is_ready = |bound: &'a Expr| {
            (is_path(bound) || bound.is_bin() && code.is_quiet(bound))
                && code.exists_before(&code.free_variables(bound), anchor)
                && !code.disturbs(&code.onward(anchor), &[bound.into()], &[])
        };
        let mut limit = Self::default();
        let text = |bound| code.operand(bound, Tightness::Comparison);
        for demand in demands {
            match *demand {
                Demand::Length(_, Some((operator, bound))) if is_ready(bound) && number(bound).is_none() => {
                    let reached = if matches!(operator, BinaryOp::GtEq | BinaryOp::Lt) { ">=" } else { ">" };
                    limit.sizes.push(format!("{reached} {}", text(bound)));
                }
                Demand::Slice(_, start, end) if is_ready(start) && is_ready(end) && demand.prefix(code).is_none() => {
                    for bound in [start, end] {
                        match number(code.resolved(bound)) {
                            Some(value) => (value >= 0.0).then_some(())?,
                            None => {
                                let may_be_absent = code.shapes_of(bound).contains(&Shape::Nullish);
                                limit.signs.extend(may_be_absent.then(|| format!("{} !== undefined", text(bound))));
                                limit.signs.push(format!("{} >= 0", text(bound)));
                            }
                        }
                    }
                    limit.sizes.push(format!(">= {}", text(end)));
                }
                _ => limit.count = Some(demand.prefix(code)?.max(limit.count.unwrap_or_default())),
            }
        }
        let sizes = limit
            .sizes
            .iter()
            .unique()
            .filter(|size| !limit.sizes.contains(&size.replacen(">=", ">", 1)) || !size.starts_with(">="));
        limit.sizes = sizes.cloned().collect();
        (!demands.is_empty()).then_some(limit)
    }

    /// The statements before and after an element is added, for a size that is written `size`.
    pub fn stops(&self, code: &Code, size: &str) -> (String, String) {
        let operator = if self.sizes.is_empty() { "===" } else { ">=" };
        let count = self.count.filter(|count| *count > 1.0 || !self.signs.is_empty());
        let sizes = self.sizes.iter().cloned().chain(count.map(|count| format!("{operator} {count}")));
        let tests: Vec<_> = self.signs.iter().cloned().chain(sizes.map(|bound| format!("{size} {bound}"))).collect();
        let stop = code.style.when(&tests, &format!("break{END}"));
        if self.signs.is_empty() { (String::new(), stop) } else { (stop, String::new()) }
    }
}

/// A loop that does nothing but `push` to a local array or count, where only the start of that is used.
pub fn of_loop<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (lambda, body) = match for_of(stmt) {
        Some((pattern, source, body)) => {
            code.lambda_of(pattern, statements(body), stmt.into()).filter(|_| code.is_array(source))?
        }
        None => Counter::of(stmt).filter(|counter| code.is_quiet(counter.test))?.lambda(code)?,
    };
    let (conditions, [store @ Stmt::Expr(only)]) = guarded(body) else { return None };
    let (variable, added) = match method_call(&only.expr) {
        Some(push) => (ident(push.receiver)?, push_statement(code, push.receiver).filter(|(_, all)| all.len() == 1)?.1),
        None => (addition(&only.expr).filter(|(_, term)| term.is_none())?.0, Vec::new()),
    };
    let (id, counts) = (variable.to_id(), added.is_empty());
    let start =
        code.declarator(&id)?.init.as_deref().filter(|start| is_empty_array(start) || number(start) == Some(0.0))?;
    let later = code.onward(code.anchor(start)?);
    let parts: Vec<_> = conditions.iter().map(|condition| condition.expr).chain(added).collect();
    let is_idle = |part: &&'a Expr| {
        code.is_optional(*part) && !lambda.parts(code, part).into_iter().any(|part| code.mentions(part, &id))
    };
    let is_changed_elsewhere = |other: &Node<'a>| {
        *other != stmt.into()
            && other.stmt().is_some_and(|other| faithful_translate::syntax::reassigned(other).contains(&id))
    };
    if !later.contains(&stmt.into()) || later.iter().any(is_changed_elsewhere) || !parts.iter().all(is_idle) {
        return None;
    }
    let demand = |found: &Node<'a>| {
        let found = found.expr().filter(|found| found.span().lo >= stmt.span().hi)?;
        if counts { Some(Demand::of_length(code, found)) } else { Demand::of(code, found) }
    };
    let uses = code.uses(&id).iter().filter(|found| !store.span().contains(found.span()));
    let limit = Limit::of(code, &uses.map(demand).collect::<Option<Vec<_>>>()?, stmt.into())?;
    let (before, after) = limit.stops(code, &format!("{}{}", id.0, if counts { "" } else { ".length" }));
    let mut patch = Patch::of([code.replacing_statement(store, &format!("{}\n{before}{after}", code.text(store)))]);
    patch.hint(&id.0, Invariant::Prefix);
    Some(patch)
}
