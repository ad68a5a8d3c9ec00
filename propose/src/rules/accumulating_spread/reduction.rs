//! A `reduce` with its callback written in place, and the `for…of` that does the same.

use faithful_ir::Invariant;
use faithful_translate::syntax::{Callable, bound};
use itertools::Itertools;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Edit, Patch, block};

pub struct Reduction<'a, 'c> {
    pub code: &'c Code<'a>,
    pub expr: &'a Expr,
    pub array: &'a Expr,
    pub function: Callable<'a>,
    /// The accumulator's pattern.
    pub total: &'a Pat,
    /// The element, and perhaps its index.
    pub parameters: Vec<&'a Pat>,
    pub start: &'a Expr,
}

impl<'a, 'c> Reduction<'a, 'c> {
    pub fn of(code: &'c Code<'a>, method: MethodCall<'a>) -> Option<Self> {
        let ("reduce", &[callback, start], false) = (method.name, &method.arguments[..], method.is_optional) else {
            return None;
        };
        let function = Callable::of(callback).filter(|function| !function.is_async() && !function.is_generator())?;
        let [total, ref rest @ ..] = function.parameters()[..] else { return None };
        let (expr, array, parameters) = (method.expr, method.receiver, rest.to_vec());
        (matches!(rest.len(), 1 | 2) && !bound(total).iter().any(|name| code.is_reassigned(&name.to_id())))
            .then_some(Self { code, expr, array, function, total, parameters, start })
    }

    /// Where the loop can go.
    pub fn anchor(&self) -> Option<Node<'a>> {
        self.code.anchor(self.expr).filter(|anchor| self.code.runs_first(self.expr, *anchor))
    }

    /// Whether the first value is another's, which must be left as it is.
    pub fn is_borrowed(&self) -> bool {
        let Self { code, start, .. } = *self;
        is_path(start) && !code.is_primitive(start) && !code.disturbs(&[self.function.into()], &[start.into()], &[])
    }

    /// The `return` statements of the callback.
    pub fn returns(&self) -> Vec<&'a Stmt> {
        let body = self.function.block().map_or(&[][..], |body| &body.stmts);
        body.iter().flat_map(|stmt| self.code.exits(stmt.into())).collect()
    }

    /// The loop, with `edits` made in its body. `step` gives the statements that stand for one result.
    pub fn as_loop(&self, mut edits: Vec<Edit>, mut step: impl FnMut(&'a Expr) -> Option<String>) -> Option<String> {
        let Self { code, array, function, .. } = *self;
        let names: Vec<_> = self.parameters.iter().flat_map(|pattern| bound(pattern)).collect();
        // Like `reduce` and unlike `for…of`, `forEach` stops at the length that the array had at the start.
        let needs_callback = !code.is_fresh(array) && code.disturbs(&[function.into()], &[array.into()], &[])
            || code.free_variables(array).iter().any(|id| names.iter().any(|name| name.sym == id.0));
        let skip = if needs_callback { "return" } else { "continue" };
        let body = match function.block() {
            None => step(function.expression()?)?,
            Some(body) => {
                // With a declared result, the compiler has seen to it that a `switch` covers every case.
                body.stmts.last().filter(|last| ends_in_return(last, code.declared_result(function).is_some()))?;
                for exit in self.returns() {
                    let mut text = step(exit.as_return_stmt()?.arg.as_deref()?)?;
                    let around = code.tree.ancestors(exit).take_while(|outer| outer.function().is_none());
                    if around.filter_map(Node::stmt).any(|it| !it.is_if_stmt() && !it.is_block() && !it.is_switch()) {
                        return None;
                    }
                    if !is_tail(code, exit) {
                        text = format!("{text}\n{skip}{END}").trim_start().into();
                    }
                    edits.push(code.replacing_statement(exit, &text));
                }
                code.render_inside(body.span, edits)
            }
        };
        let pattern = |pattern: &&Pat| code.text(&untyped(pattern));
        if needs_callback {
            let (array, list) = (code.compact(array, Tightness::Atom), self.parameters.iter().map(pattern).join(", "));
            let guard = if array.starts_with(['(', '[']) { code.style.guard() } else { "" };
            return Some(format!("{guard}{array}.forEach(({list}) => {}){END}", block(&body)));
        }
        let head = match &self.parameters[..] {
            [element, index] => {
                format!(
                    "[{}, {}] of {}.entries()",
                    pattern(index),
                    pattern(element),
                    code.compact(array, Tightness::Atom)
                )
            }
            other => format!("{} of {}", pattern(other.first()?), code.compact(array, Tightness::Loose)),
        };
        let keyword = if names.iter().any(|name| code.is_reassigned(&name.to_id())) { "let" } else { "const" };
        Some(format!("for ({keyword} {head}) {}", block(&body)))
    }

    /// The accumulator's type, from wherever it is written.
    pub fn written_type(&self) -> Option<String> {
        let code = self.code;
        let given = self.expr.as_call().and_then(|call| call.type_args.as_ref()?.params.first());
        let declared = code.named(self.expr).and_then(|(declarator, _)| annotation(&declarator.name));
        let written = [
            given.map(|written| code.text(written)),
            self.start.as_ts_as().map(|cast| code.text(&cast.type_ann)),
            annotation(self.total).or(declared).map(|written| code.text(&written.type_ann)),
            code.returned_type(self.expr),
        ];
        written.into_iter().flatten().next().or_else(|| code.type_of(self.expr).filter(|text| text != "{}"))
    }

    /// Puts `result` in the place of `replaced`, after the `statements` that compute `variable`.
    pub fn patch(&self, statements: String, variable: &str, replaced: &'a Expr, result: String) -> Option<Patch<'a>> {
        let (code, anchor) = (self.code, self.anchor()?);
        if result == variable {
            return Some(code.computed_before(replaced, anchor, variable, statements, Invariant::Accumulator));
        }
        let has = if result.starts_with(['{', '[']) { Tightness::Atom } else { Tightness::Loose };
        let mut patch = Patch::of([code.replacing(replaced, result, has)]);
        patch.before(anchor, statements);
        patch.hint(variable, Invariant::Accumulator);
        Some(patch)
    }
}

fn ends_in_return(stmt: &Stmt, is_exhaustive: bool) -> bool {
    let ends = |stmt| ends_in_return(stmt, is_exhaustive);
    match stmt {
        Stmt::Block(block) => block.stmts.last().is_some_and(ends),
        Stmt::If(choice) => ends(&choice.cons) && choice.alt.as_deref().is_some_and(ends),
        Stmt::Switch(choice) => {
            (is_exhaustive || choice.cases.iter().any(|case| case.test.is_none()))
                && choice.cases.last().and_then(|case| case.cons.last()).is_some_and(ends)
        }
        other => other.is_return_stmt() || other.is_throw(),
    }
}

/// Whether nothing in its function would run after `stmt`.
fn is_tail<'a>(code: &Code<'a>, stmt: &'a Stmt) -> bool {
    match code.tree.parent(stmt) {
        Some(Node::Stmt(outer @ Stmt::If(_))) => is_tail(code, outer),
        Some(Node::Stmt(outer @ Stmt::Block(_))) => code.onward(stmt.into()).len() == 1 && is_tail(code, outer),
        Some(Node::Function(_)) => code.onward(stmt.into()).len() == 1,
        _ => false,
    }
}
