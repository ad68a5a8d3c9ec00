//! The callbacks of a chain, as code that a loop can run.

use faithful_translate::syntax::{Callable, bound};
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, paths};
use crate::patch::Edit;

/// A callback whose code can stand in a loop.
#[derive(Clone)]
pub struct Step<'a> {
    pub callback: &'a Expr,
    /// `None` for the name of a function.
    pub inline: Option<Inline<'a>>,
    /// The parameter for the element's position, if it is used.
    pub index: Option<&'a Ident>,
    pub may_throw: bool,
    /// For a callback that is declared before the loop, its text with the parameter's type.
    pub typed: Option<String>,
}

#[derive(Clone)]
pub struct Inline<'a> {
    pub function: Callable<'a>,
    pub statements: &'a [Stmt],
    pub result: Option<&'a Expr>,
}

impl<'a> Step<'a> {
    /// A callback that uses no more than its first `arity` arguments, and the index if it is written in place.
    pub fn of(code: &Code<'a>, callback: &'a Expr, arity: usize) -> Option<Self> {
        let may_throw = !code.is_skippable(callback);
        if may_throw && !code.is_pure(code.function(callback)?) {
            return None;
        }
        if Callable::of(callback).is_none() {
            let is_short = |named: Callable| {
                named.parameters().len() <= arity && !named.parameters().iter().any(|one| one.is_rest())
            };
            let fits = matches!(global_name(callback), Some("Boolean" | "String" | "Number"))
                || code.function(callback).is_some_and(is_short);
            return fits.then_some(Self { callback, inline: None, index: None, may_throw, typed: None });
        }
        Self::inlined(code, callback, arity, true).map(|step| Self { may_throw, ..step })
    }

    /// A callback whose code cannot stand in a loop, since it returns early or has defaults, keeps it under a name.
    pub fn named(code: &Code<'a>, method: &MethodCall<'a>) -> Option<Self> {
        let callback = *method.arguments.first().filter(|_| matches!(method.name, "filter" | "map"))?;
        let function = Callable::of(callback).filter(|_| code.is_skippable(callback))?;
        let [parameter] = function.parameters()[..] else { return None };
        let written =
            code.element_type(method.receiver).filter(|text| !text.contains("typeof") && text != "unknown")?;
        let typed = code.text(parameter) + &code.typed(format!(": {written}"));
        let typed = if parameter.span().lo == function.span().lo { format!("({typed})") } else { typed };
        let edit = annotation(parameter).is_none().then(|| Edit::new(parameter.span(), typed));
        let typed = Some(code.render(callback.span(), edit.into_iter().collect()));
        (!parameter.is_rest() && !parameter.is_assign()).then_some(Self {
            callback,
            inline: None,
            index: None,
            may_throw: false,
            typed,
        })
    }

    /// A callback that is written in place, and returns nowhere but at its end.
    pub fn inlined(code: &Code<'a>, callback: &'a Expr, arity: usize, needs_result: bool) -> Option<Self> {
        let function = Callable::of(callback)?;
        let all = function.block().map_or(&[][..], |body| &body.stmts);
        let (statements, result) = match all.split_last() {
            Some((Stmt::Return(last), before)) => (before, last.arg.as_deref()),
            _ => (all, function.expression()),
        };
        if needs_result && result.is_none() {
            return None;
        }
        let is_plain = function.parameters().into_iter().enumerate().all(|(at, parameter)| {
            let names = bound(parameter);
            let exact = paths(parameter).into_iter().filter(|path| path.is_exact && !code.is_reassigned(&path.id));
            if at <= arity {
                exact.count() == names.len()
            } else {
                names.iter().all(|name| code.uses(&name.to_id()).is_empty())
            }
        });
        let index = function.parameters().get(arity).and_then(|index| Some(&index.as_ident()?.id));
        let index = index.filter(|index| !code.uses(&index.to_id()).is_empty());
        let runs_through = statements.iter().all(|stmt| code.exits(stmt.into()).is_empty());
        (is_plain && runs_through && !function.is_async() && !function.is_generator()).then_some(Self {
            callback,
            inline: Some(Inline { function, statements, result }),
            index,
            may_throw: false,
            typed: None,
        })
    }
}
