//! What code reads of an array, for the rules that answer it without building the array.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Node};

/// Each holds the expression or declarator that reads.
#[derive(Clone, Copy)]
pub enum Read<'a> {
    /// Whether there is an element, or (`false`) none.
    Any(&'a Expr, bool),
    Length(&'a Expr),
    /// One element. A negative position counts from the end.
    At(&'a Expr, i32),
    Bound(&'a VarDeclarator, &'a ArrayPat),
    /// `slice(start, end)`
    Slice(&'a Expr, &'a Expr, Option<&'a Expr>),
}

impl<'a> Read<'a> {
    /// `None` if a use does anything else, or one takes an element off before another.
    pub fn all(code: &Code<'a>, uses: &[Node<'a>]) -> Option<Vec<Self>> {
        let mut reads: Vec<Self> = Vec::new();
        for (at, found) in uses.iter().enumerate() {
            let array = found.expr()?;
            // The second `xs` in `xs[xs.length - 1]`.
            if reads.iter().any(|read| matches!(read, Self::At(expr, _) if expr.span().contains(array.span()))) {
                continue;
            }
            let is_once = |name: &Ident| {
                let declared = code.binding(&name.to_id()).map(|binding| binding.owner);
                let function = |node: Node<'a>| code.tree.enclosing_function(node).map(Node::from);
                declared.is_some_and(|declared| {
                    code.loops(declared).len() == code.loops(array).len()
                        && function(declared) == function(*found)
                        && uses.iter().all(|other| function(*other) == function(*found))
                })
            };
            reads.push(Self::of(code, array, at + 1 == uses.len() && ident(array).is_none_or(is_once))?);
        }
        (!reads.is_empty()).then_some(reads)
    }

    fn of(code: &Code<'a>, array: &'a Expr, may_shorten: bool) -> Option<Self> {
        if let Some(length) = code.length_of(array) {
            let test = code.tree.user(length).and_then(Node::expr);
            let holds =
                test.and_then(|test| comparison(test, length)).and_then(|(op, bound)| exceeds(op, number(bound)?, 0.0));
            return Some(match (test.zip(holds), test) {
                (Some((test, holds)), _) => Self::Any(test, holds),
                (_, Some(not @ Expr::Unary(UnaryExpr { op: UnaryOp::Bang, .. }))) => Self::Any(not, false),
                _ if code.is_condition(length) => Self::Any(length, true),
                _ => Self::Length(length),
            });
        }
        let position = |index: &'a Expr| number(code.resolved(index)).filter(|at| at.fract() == 0.0 && at.abs() < 1e6);
        if let Some(method) = code.call_on(array).filter(|method| !method.is_optional) {
            return match (method.name, &method.arguments[..]) {
                ("at", [index]) => Some(Self::At(method.expr, position(index)? as i32)),
                ("shift", []) if may_shorten => Some(Self::At(method.expr, 0)),
                ("pop", []) if may_shorten => Some(Self::At(method.expr, -1)),
                ("slice", [start, rest @ ..]) => Some(Self::Slice(method.expr, start, rest.first().copied())),
                _ => None,
            };
        }
        match code.tree.user(array)? {
            Node::Declarator(declarator @ VarDeclarator { name: Pat::Array(pattern), .. }) => {
                pattern.type_ann.is_none().then_some(Self::Bound(declarator, pattern))
            }
            user => {
                let expr = user.expr()?;
                let index = &*expr.as_member().filter(|access| same(&access.obj, array))?.prop.as_computed()?.expr;
                let from_end = || {
                    let last = bare(index).as_bin().filter(|last| last.op == BinaryOp::Sub)?;
                    field_of(&last.left, "length").filter(|other| array.is_ident() && code.alike(other, array))?;
                    position(&last.right).filter(|back| *back > 0.0).map(|back| -back)
                };
                Some(Self::At(expr, position(index).filter(|at| *at >= 0.0).or_else(from_end)? as i32))
            }
        }
    }

    /// Whether it reads just the first element (`true`) or just the last.
    pub fn end(&self) -> Option<bool> {
        match self {
            Self::At(_, 0) => Some(true),
            Self::At(_, -1) => Some(false),
            Self::Bound(_, pattern) => matches!(pattern.elems[..], [Some(Pat::Ident(_))]).then_some(true),
            _ => None,
        }
    }

    /// How many leading elements decide it, if that is a known number.
    pub fn prefix(&self, code: &Code<'a>) -> Option<f64> {
        let constant = |expr| number(code.resolved(expr)).filter(|value| *value >= 0.0 && value.fract() == 0.0);
        match *self {
            Self::Any(..) => Some(1.0),
            Self::At(_, at) => (at >= 0).then(|| f64::from(at + 1)),
            Self::Bound(_, pattern) => {
                (!pattern.elems.iter().flatten().any(Pat::is_rest)).then_some(pattern.elems.len() as f64)
            }
            Self::Slice(_, start, end) => constant(start).and(constant(end?)),
            Self::Length(_) => None,
        }
    }
}
