//! Small faults that a rewrite might have had.

use std::ops::Range;

use swc_ecma_ast::{self as ast, BinaryOp, Expr, Lit};
use swc_ecma_visit::{Visit, VisitWith};

use super::range_of;

/// Another expression in place of one.
pub(super) struct Mutation {
    pub range: Range<usize>,
    pub replacement: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Faults {
    Small,
    /// `xs.filter(p)` as `xs` and `Math.max(a, b)` as `b`. Any test notices these, and a weak spec may not.
    AlsoSkippedCalls,
}

pub(super) fn mutations(tree: &ast::Script, source: &str, faults: Faults) -> Vec<Mutation> {
    let mut pass = Pass { source, faults, found: Vec::new() };
    tree.visit_with(&mut pass);
    pass.found
}

struct Pass<'a> {
    source: &'a str,
    faults: Faults,
    found: Vec<Mutation>,
}

impl Pass<'_> {
    fn replace(&mut self, expr: &Expr, replacement: String) {
        self.found.push(Mutation { range: range_of(expr), replacement });
    }
}

fn neighbour(operator: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::*;
    const PAIRS: [(BinaryOp, BinaryOp); 9] = [
        (Lt, LtEq),
        (Gt, GtEq),
        (EqEqEq, NotEqEq),
        (EqEq, NotEq),
        (Add, Sub),
        (Mul, Div),
        (LogicalAnd, LogicalOr),
        (BitAnd, BitOr),
        (LShift, RShift),
    ];
    PAIRS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == operator).map(|pair| pair.1)
}

impl Visit for Pass<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Bin(ast::BinExpr { op, left, right, .. }) => {
                let (left, right) = (&self.source[range_of(left)], &self.source[range_of(right)]);
                if let Some(other) = neighbour(*op) {
                    self.replace(expr, format!("{left} {other} {right}"));
                }
            }
            Expr::Lit(Lit::Num(number)) => self.replace(expr, (number.value + 1.0).to_string()),
            Expr::Lit(Lit::Bool(truth)) => self.replace(expr, (!truth.value).to_string()),
            Expr::Call(call) if self.faults == Faults::AlsoSkippedCalls => {
                let receiver = call.callee.as_expr().and_then(|callee| Some(&callee.as_member()?.obj));
                let operands = call.args.iter().filter(|it| it.spread.is_none()).map(|it| &it.expr);
                let kept: Vec<_> = match receiver {
                    Some(object) if !object.is_ident_ref_to("Math") => vec![object],
                    _ => operands.collect(),
                };
                kept.into_iter().for_each(|operand| self.replace(expr, self.source[range_of(operand)].into()));
            }
            _ => {}
        }
        expr.visit_children_with(self);
    }

    fn visit_if_stmt(&mut self, stmt: &ast::IfStmt) {
        self.replace(&stmt.test, "false".into());
        stmt.visit_children_with(self);
    }

    /// Leaves a call or an assignment out.
    fn visit_expr_stmt(&mut self, stmt: &ast::ExprStmt) {
        if !stmt.expr.is_lit() {
            self.replace(&stmt.expr, "undefined".into());
        }
        stmt.visit_children_with(self);
    }
}
