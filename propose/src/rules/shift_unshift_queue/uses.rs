//! What code does with a queue, in the terms that an index can follow.

use swc_common::Span;
use swc_ecma_ast::*;

use super::operation;
use crate::code::shapes::*;
use crate::code::{Code, Node};

/// One use of the queue, with the expression that makes it.
pub enum Use<'a> {
    /// Whether it has an element, or (`false`) none.
    Any(&'a Expr, bool),
    Length(&'a Expr),
    /// The element at a constant position.
    At(Span, f64),
    Push,
    Shift(&'a Expr),
    /// `splice(0, count)`
    Take(&'a Expr, &'a Expr),
    /// `slice(0, count)`
    Peek(&'a Expr, &'a Expr),
    /// The statement `queue = queue.slice(count)`.
    Drop(&'a Stmt, &'a Expr),
    /// The statement `queue.unshift(element)`.
    PutBack(&'a Stmt, &'a Expr),
    /// `{ queue }`
    Kept,
    /// Any other use.
    Rest(&'a Expr),
}

impl<'a> Use<'a> {
    pub fn of(code: &Code<'a>, array: &'a Expr, id: &Id) -> Option<Self> {
        if let Some(length) = code.length_of(array) {
            let test = code.tree.user(length).and_then(Node::expr);
            let holds = test
                .and_then(|test| comparison(test, length))
                .and_then(|(operator, bound)| exceeds(operator, number(bound)?, 0.0));
            return Some(match test.zip(holds) {
                Some((test, holds)) => Self::Any(test, holds),
                None if code.is_condition(length) => Self::Any(length, true),
                None => Self::Length(length),
            });
        }
        let read = code.tree.user(array)?.expr().and_then(Expr::as_member).filter(|read| same(&read.obj, array));
        if let Some((read, at)) = read.and_then(|read| Some((read, number(&read.prop.as_computed()?.expr)?))) {
            return (at >= 0.0).then_some(Self::At(read.span, at));
        }
        let method = code.call_on(array);
        let alone = |call| code.tree.user(call)?.stmt().filter(|stmt| stmt.is_expr());
        let assignment = || {
            let store = code.tree.user(method.as_ref()?.expr)?.expr()?;
            store.as_assign().filter(|store| {
                store.op == AssignOp::Assign && store.left.as_ident().is_some_and(|name| name.to_id() == *id)
            })?;
            alone(store)
        };
        let is_count = |count: &'a Expr| code.is_quiet(count) && !code.mentions(count, id);
        match method.as_ref().map(|method| (method.expr, method.name, &method.arguments[..])) {
            Some((call, "unshift", &[element])) => Some(Self::PutBack(alone(call)?, element)),
            Some((call, "shift", [])) => Some(Self::Shift(call)),
            Some((call, "splice", &[from, count])) if number(from) == Some(0.0) && is_count(count) => {
                Some(Self::Take(call, count))
            }
            Some((call, "slice", &[from, count])) if number(from) == Some(0.0) && is_count(count) => {
                Some(Self::Peek(call, count))
            }
            Some((_, "slice", &[count])) if assignment().is_some() && is_count(count) => {
                Some(Self::Drop(assignment()?, count))
            }
            _ => match operation(code, array).filter(|found| found.name.sym == "push") {
                Some(push) => alone(push.call).map(|_| Self::Push),
                None => Some(Self::Rest(array)),
            },
        }
    }

    /// The code that takes elements from the front.
    pub fn taking(&self) -> Option<Node<'a>> {
        match *self {
            Self::Shift(call) | Self::Take(call, _) => Some(call.into()),
            Self::Drop(stmt, _) => Some(stmt.into()),
            _ => None,
        }
    }
}
