//! Recursion in which every call is the caller's last act. It is a plain loop, and so can be proved equal to one.

use std::{cell::Cell as Flag, rc::Rc};

use faithful_ir::Label;
use swc_common::Span;
use swc_ecma_ast::{Expr, Stmt};

use super::{
    Lowerer,
    calls::{Body, Closure},
    flow::Step,
    refusal::{Lowered, Stop},
    stack::Demand,
    state::{SlotId, Val},
};

/// A function whose body is being lowered as a loop.
pub struct Looping<'a> {
    pub closure: Rc<Closure<'a>>,
    arguments: Vec<SlotId>,
    /// The calls whose result is returned as it is, and how deep the inlined calls are when the body makes them.
    last_calls: Vec<Span>,
    depth: usize,
    again: Label,
    has_other_calls: Rc<Flag<bool>>,
}

impl<'a> Lowerer<'a> {
    /// `None`, with nothing changed, if the function needs a stack.
    pub(super) fn as_loop(&mut self, closure: &Rc<Closure<'a>>, values: &[Val<'a>]) -> Option<Lowered<Val<'a>>> {
        let mut last_calls = Vec::new();
        match closure.body {
            Body::Expression(expr) => calls_that_give(expr, &mut last_calls),
            Body::Statements(body) => body.iter().for_each(|stmt| returned_calls(stmt, &mut last_calls)),
            _ => {}
        }
        // V8 keeps a frame for each such call, so where depth matters it has to be counted.
        if last_calls.is_empty() || self.is_new_demand(Demand::Recursion) {
            return None;
        }
        let (saved, has_other_calls) = (self.save(), Rc::new(Flag::new(false)));
        let arguments: Vec<_> = values.iter().map(|_| self.new_slot("argument")).collect();
        self.state.slots.extend(arguments.iter().copied().zip(values.iter().cloned()));
        let (line, depth) = (self.here().1, self.stack.len() + 1);
        let result = self.block(|this, done| {
            let body = this.settle(&mut |this| {
                this.block(|this, again| {
                    let values = arguments.iter().filter_map(|slot| this.state.slots.get(slot).cloned()).collect();
                    this.looping.push(Rc::new(Looping {
                        closure: closure.clone(),
                        arguments: arguments.clone(),
                        last_calls: last_calls.clone(),
                        depth,
                        again,
                        has_other_calls: has_other_calls.clone(),
                    }));
                    let result = this.enter(closure, |this| this.run_body(closure, values));
                    this.looping.pop();
                    this.jump(done, result?)
                })
                .map(drop)
            })?;
            this.code.push(Step::Loop { body, line });
            Err(Stop::Left)
        });
        if has_other_calls.get() {
            self.restore(&saved);
            return None;
        }
        Some(result)
    }

    /// A call, at `place`, of a function that is being lowered as a loop.
    pub(super) fn go_round(
        &mut self,
        looping: &Looping<'a>,
        callee: &Closure<'a>,
        place: Span,
        values: Vec<Val<'a>>,
    ) -> Lowered<Val<'a>> {
        if *callee != *looping.closure || self.stack.len() != looping.depth || !looping.last_calls.contains(&place) {
            looping.has_other_calls.set(true);
            return Err(Stop::Left);
        }
        self.state.slots.extend(looping.arguments.iter().copied().zip(values));
        self.jump(looping.again, self.undefined())
    }
}

/// Leaves out `try`, which has work to do after a `return`.
fn returned_calls(stmt: &Stmt, found: &mut Vec<Span>) {
    match stmt {
        Stmt::Return(stmt) => stmt.arg.iter().for_each(|value| calls_that_give(value, found)),
        Stmt::Block(block) => block.stmts.iter().for_each(|stmt| returned_calls(stmt, found)),
        Stmt::If(stmt) => stmt.alt.iter().chain([&stmt.cons]).for_each(|arm| returned_calls(arm, found)),
        Stmt::Switch(stmt) => {
            stmt.cases.iter().flat_map(|case| &case.cons).for_each(|stmt| returned_calls(stmt, found))
        }
        _ => {}
    }
}

fn calls_that_give(value: &Expr, found: &mut Vec<Span>) {
    match value {
        Expr::Call(call) if call.callee.as_expr().is_some_and(|callee| callee.is_ident()) => found.push(call.span),
        Expr::Cond(choice) => [&choice.cons, &choice.alt].into_iter().for_each(|arm| calls_that_give(arm, found)),
        Expr::Bin(binary) if binary.op.may_short_circuit() => calls_that_give(&binary.right, found),
        Expr::Paren(inner) => calls_that_give(&inner.expr, found),
        _ => {}
    }
}
