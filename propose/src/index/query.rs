//! What a scan looks for, however its callback or its body says so.

use faithful_translate::syntax::{Callable, bare};
use swc_ecma_ast::*;

use crate::code::counters::for_of;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda};

#[derive(Clone)]
pub enum Query<'a> {
    /// An element that meets all conditions.
    Matching(Lambda<'a>, Vec<Condition<'a>>),
    /// An element that passes one of these tests.
    Branches(Lambda<'a>, Vec<&'a Expr>),
    /// An element that is this value. With `strict`, by `===`, which never finds NaN.
    Value { probe: &'a Expr, strict: bool },
}

/// An `if` that keeps the other elements from a body, and whether it does so by skipping the rest.
pub type Guard<'a> = (&'a Stmt, bool);

impl<'a> Query<'a> {
    /// The elements for which the call's only argument returns `holds`.
    pub fn of_callback(code: &Code<'a>, method: &MethodCall<'a>, holds: bool) -> Option<Self> {
        let [callback] = method.arguments[..] else { return None };
        let function = Callable::of(callback)?;
        Self::of_predicate(function, code.lambda_over(function, 0)?, holds)
    }

    /// As [`Self::of_callback`], given the function's statements after its constants. These may return early.
    pub fn of_predicate(function: Callable<'a>, (lambda, body): (Lambda<'a>, &'a [Stmt]), holds: bool) -> Option<Self> {
        let conditions = match function.expression() {
            Some(result) => Condition::all(result, holds),
            None => returning(body, holds)?,
        };
        (!function.is_async() && !function.is_generator()).then_some(Self::Matching(lambda, conditions))
    }

    /// The elements for which a body does anything, if it starts with `if (…) skip` or is nothing but `if`s.
    pub fn of_guards(
        lambda: Lambda<'a>,
        mut body: &'a [Stmt],
        skips: impl Fn(&Stmt) -> bool,
    ) -> Option<(Self, Vec<Guard<'a>>)> {
        let (mut conditions, mut guards) = (Vec::new(), Vec::new());
        while let Some((first @ Stmt::If(guard @ IfStmt { alt: None, .. }), rest)) = body.split_first() {
            let is_skip = matches!(statements(&guard.cons), [only] if skips(only));
            if !is_skip && !rest.iter().all(&skips) {
                break;
            }
            conditions.extend(Condition::all(&guard.test, !is_skip));
            guards.push((first, is_skip));
            body = if is_skip { rest } else { &[] };
        }
        if !guards.is_empty() {
            return Some((Self::Matching(lambda, conditions), guards));
        }
        let mut tests = Vec::new();
        for stmt in body.iter().take_while(|stmt| !skips(stmt)) {
            for branch in std::iter::successors(Some(stmt), |stmt| stmt.as_if_stmt()?.alt.as_deref()) {
                tests.push(&*branch.as_if_stmt()?.test);
            }
        }
        Some((Self::Branches(lambda, tests), guards))
    }

    pub fn of_loop(code: &Code<'a>, stmt: &'a Stmt) -> Option<(Self, Vec<Guard<'a>>)> {
        let (pattern, _, body) = for_of(stmt)?;
        let (lambda, body) = code.lambda_of(pattern, statements(body), stmt.into())?;
        Self::of_guards(lambda, body, |stmt| matches!(stmt, Stmt::Continue(ContinueStmt { label: None, .. })))
    }
}

/// The conditions on which `body` returns `holds`.
fn returning(body: &[Stmt], holds: bool) -> Option<Vec<Condition<'_>>> {
    let returns = |body: &[Stmt], wanted: bool| {
        matches!(body, [Stmt::Return(ReturnStmt { arg: Some(result), .. })]
            if matches!(bare(result), Expr::Lit(Lit::Bool(answer)) if answer.value == wanted))
    };
    match body {
        _ if returns(body, holds) => Some(Vec::new()),
        [Stmt::Return(only)] => Some(Condition::all(only.arg.as_deref()?, holds)),
        [Stmt::If(IfStmt { test, cons, alt, .. }), rest @ ..] => {
            let (then, otherwise) = (statements(cons), alt.as_deref().map_or(rest, statements));
            let (passes, rest) = if returns(then, !holds) {
                (false, otherwise)
            } else {
                returns(otherwise, !holds).then_some((true, then))?
            };
            Some([Condition::all(test, passes), returning(rest, holds)?].concat())
        }
        _ => None,
    }
}
