//! The opposite of a test, as a person would write it.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::Edit;
use crate::code::shapes::{Tightness, parenthesised, tightness};
use crate::code::{Code, Condition};

impl Code<'_> {
    /// The text of `!test` with `edits` made. Only its truth is the same.
    pub fn negation(&self, test: &Expr, edits: &[Edit]) -> String {
        let text = |part: &Expr| self.render(part.span(), edits.to_vec());
        match (&Condition::all(test, false)[..], test.as_bin()) {
            ([Condition { expr, holds: true }], _) => text(expr),
            (_, Some(test)) if matches!(test.op, BinaryOp::EqEqEq | BinaryOp::NotEqEq) => {
                let operator = if test.op == BinaryOp::EqEqEq { "!==" } else { "===" };
                format!("{} {operator} {}", text(&test.left), text(&test.right))
            }
            _ => format!("!{}", parenthesised(text(test), tightness(test), Tightness::Unary)),
        }
    }
}
