//! Runs a small function on values that stand for many, to learn what it means whatever its spelling.

use std::collections::HashMap;

use faithful_translate::syntax::{Callable, bare};
use swc_ecma_ast::*;

use super::Code;
use super::shapes::*;

/// How far calls and constants are followed.
const DEPTH: usize = 8;

#[derive(Clone)]
pub enum Value<S> {
    Number(f64),
    Boolean(bool),
    Symbol(S),
}

pub type Frame<S> = HashMap<Id, Value<S>>;

/// The meaning of one kind of symbol. `None` always means that the answer is not known.
pub trait Domain<'a>: Sized {
    type Symbol: Clone;

    /// Has the first say on each expression.
    fn special(trace: &Trace<'a, '_, Self>, expr: &'a Expr, frame: &Frame<Self::Symbol>)
    -> Option<Value<Self::Symbol>>;

    /// An operation with a symbol on either side.
    fn binary(
        &self,
        op: BinaryOp,
        left: Value<Self::Symbol>,
        right: Value<Self::Symbol>,
    ) -> Option<Value<Self::Symbol>>;

    fn truth(&self, symbol: &Self::Symbol) -> Option<bool>;

    /// The variables of a destructuring pattern.
    fn destructure(&self, _: &'a Pat, _: Self::Symbol) -> Option<Frame<Self::Symbol>> {
        None
    }
}

pub struct Trace<'a, 'c, D> {
    pub code: &'c Code<'a>,
    pub domain: &'c D,
    depth: usize,
}

impl<'a, 'c, D: Domain<'a>> Trace<'a, 'c, D> {
    pub fn new(code: &'c Code<'a>, domain: &'c D) -> Self {
        Self { code, domain, depth: DEPTH }
    }

    fn deeper(&self) -> Option<Self> {
        Some(Self { depth: self.depth.checked_sub(1)?, ..*self })
    }

    pub fn call(&self, function: Callable<'a>, arguments: Vec<Value<D::Symbol>>) -> Option<Value<D::Symbol>> {
        let (parameters, mut frame) = (function.parameters(), Frame::new());
        if function.is_async() || function.is_generator() || parameters.len() != arguments.len() {
            return None;
        }
        for (parameter, argument) in parameters.into_iter().zip(arguments) {
            self.bind(parameter, argument, &mut frame)?;
        }
        match function.expression() {
            Some(result) => self.deeper()?.value(result, &frame),
            None => self.deeper()?.run(&function.block()?.stmts, &mut frame)?,
        }
    }

    pub fn bind(&self, pattern: &'a Pat, value: Value<D::Symbol>, frame: &mut Frame<D::Symbol>) -> Option<()> {
        match (pattern, value) {
            (Pat::Ident(name), value) => frame.extend([(name.to_id(), value)]),
            (_, Value::Symbol(symbol)) => frame.extend(self.domain.destructure(pattern, symbol)?),
            _ => return None,
        }
        Some(())
    }

    /// What the statements return, if they do. Any that could write is not understood.
    fn run(&self, stmts: &'a [Stmt], frame: &mut Frame<D::Symbol>) -> Option<Option<Value<D::Symbol>>> {
        for stmt in stmts {
            let inner = match stmt {
                Stmt::Return(stmt) => return self.value(stmt.arg.as_ref()?, frame).map(Some),
                Stmt::Block(block) => &block.stmts,
                Stmt::If(stmt) if self.holds(&stmt.test, frame)? => statements(&stmt.cons),
                Stmt::If(stmt) => stmt.alt.as_deref().map_or(&[][..], statements),
                _ => {
                    for local in &stmt.as_decl()?.as_var()?.decls {
                        self.bind(&local.name, self.value(local.init.as_ref()?, frame)?, frame)?;
                    }
                    continue;
                }
            };
            if let Some(result) = self.run(inner, frame)? {
                return Some(Some(result));
            }
        }
        Some(None)
    }

    pub fn holds(&self, expr: &'a Expr, frame: &Frame<D::Symbol>) -> Option<bool> {
        self.truth(&self.value(expr, frame)?)
    }

    fn truth(&self, value: &Value<D::Symbol>) -> Option<bool> {
        match value {
            Value::Number(number) => Some(*number != 0.0 && !number.is_nan()),
            Value::Boolean(known) => Some(*known),
            Value::Symbol(symbol) => self.domain.truth(symbol),
        }
    }

    pub fn value(&self, expr: &'a Expr, frame: &Frame<D::Symbol>) -> Option<Value<D::Symbol>> {
        let expr = bare(expr);
        if let Some(value) = D::special(self, expr, frame) {
            return Some(value);
        }
        match expr {
            Expr::Lit(Lit::Num(number)) => Some(Value::Number(number.value)),
            Expr::Lit(Lit::Bool(known)) => Some(Value::Boolean(known.value)),
            Expr::Ident(name) => frame
                .get(&name.to_id())
                .cloned()
                .or_else(|| self.deeper()?.value(self.code.value(&name.to_id())?, &Frame::new())),
            Expr::Unary(unary) if unary.op == UnaryOp::Bang => Some(Value::Boolean(!self.holds(&unary.arg, frame)?)),
            Expr::Unary(unary) if unary.op == UnaryOp::Minus => {
                self.binary(BinaryOp::Mul, self.value(&unary.arg, frame)?, Value::Number(-1.0))
            }
            Expr::Cond(choice) => {
                self.value(if self.holds(&choice.test, frame)? { &choice.cons } else { &choice.alt }, frame)
            }
            Expr::Bin(BinExpr { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right, .. }) => {
                let left = self.value(left, frame)?;
                if self.truth(&left)? == (*op == BinaryOp::LogicalOr) { Some(left) } else { self.value(right, frame) }
            }
            Expr::Bin(binary) => {
                self.binary(binary.op, self.value(&binary.left, frame)?, self.value(&binary.right, frame)?)
            }
            _ => {
                let (callee, arguments) = call(expr)?;
                let arguments = plain_arguments(arguments)?.into_iter().map(|argument| self.value(argument, frame));
                self.call(self.code.function(callee)?, arguments.collect::<Option<_>>()?)
            }
        }
    }

    fn binary(&self, op: BinaryOp, left: Value<D::Symbol>, right: Value<D::Symbol>) -> Option<Value<D::Symbol>> {
        let (&Value::Number(x), &Value::Number(y)) = (&left, &right) else {
            return self.domain.binary(op, left, right);
        };
        Some(match op {
            BinaryOp::Add => Value::Number(x + y),
            BinaryOp::Sub => Value::Number(x - y),
            BinaryOp::Mul => Value::Number(x * y),
            BinaryOp::Mod => Value::Number(x % y),
            _ => Value::Boolean(compared(op, x, y)?),
        })
    }
}

pub fn compared(op: BinaryOp, left: f64, right: f64) -> Option<bool> {
    Some(match op {
        BinaryOp::Lt => left < right,
        BinaryOp::LtEq => left <= right,
        BinaryOp::Gt => left > right,
        BinaryOp::GtEq => left >= right,
        BinaryOp::EqEq | BinaryOp::EqEqEq => left == right,
        BinaryOp::NotEq | BinaryOp::NotEqEq => left != right,
        _ => return None,
    })
}
