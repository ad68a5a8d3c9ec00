//! `xs.filter(keep).length > 0` becomes `xs.some(keep)`, `[0]` becomes `find`, and `slice(0, n)` a loop that stops.
//!
//! Faster because: elements after the last one that matters are never looked at, and no array is built for them.
//! Applies when: every `filter` and `map` that would be skipped has no effects and cannot throw.
//! Invariant: the loop has what the chain gives on the elements so far, and the rest cannot change what is used.

mod limits;

use faithful_ir::Invariant;
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use self::limits::Limit;
use super::reads::Read;
use super::{Editable, Rule};
use crate::chain::Chain;
use crate::code::shapes::*;
use crate::code::{Code, Node, Shape};
use crate::patch::{END, Edit, Patch};

const NAME: &str = "filter-early-exit";
pub const SEARCH: Rule =
    Rule { name: NAME, why: "the search stops at the first match, and builds no array", apply: search };
pub const LOOP: Rule = Rule {
    name: NAME,
    why: "one loop does no more than is needed, and builds no arrays in between",
    apply: |code, editable| {
        bounded_loop(code, editable).or_else(|| editable.stmts().find_map(|stmt| limits::of_loop(code, stmt)))
    },
};

/// How much of an array one use looks at. Each holds the expression that makes the use.
enum Demand<'a> {
    /// Whether there is an element, or (`false`) none.
    Any(&'a Expr, bool),
    First(&'a Expr),
    Last(&'a Expr),
    /// `const [first] = …`
    FirstBound(&'a VarDeclarator, &'a Pat),
    /// This many from the start.
    Prefix(f64),
    /// `slice(start, end)`
    Slice(&'a Expr, &'a Expr, &'a Expr),
    /// `length`, and what it is compared with.
    Length(&'a Expr, Option<(BinaryOp, &'a Expr)>),
}

impl<'a> Demand<'a> {
    fn of_length(code: &Code<'a>, length: &'a Expr) -> Self {
        let test = code.tree.user(length).and_then(Node::expr);
        let compared = test.and_then(|test| comparison(test, length));
        match test.zip(compared.and_then(|(operator, bound)| exceeds(operator, number(bound)?, 0.0))) {
            Some((test, holds)) => Self::Any(test, holds),
            None if code.is_condition(length) => Self::Any(length, true),
            None => Self::Length(length, compared),
        }
    }

    fn of(code: &Code<'a>, array: &'a Expr) -> Option<Self> {
        if let Some(length) = code.length_of(array) {
            return Some(Self::of_length(code, length));
        }
        if let Some(method) = code.call_on(array) {
            return match (method.name, &method.arguments[..]) {
                ("at", [index]) if number(index) == Some(0.0) => Some(Self::First(method.expr)),
                ("at", [index]) if number(index) == Some(-1.0) => Some(Self::Last(method.expr)),
                ("shift", []) if !array.is_ident() => Some(Self::First(method.expr)),
                ("pop", []) => Some(Self::Last(method.expr)),
                ("slice", &[start, end]) => Some(Self::Slice(method.expr, start, end)),
                _ => None,
            };
        }
        match code.tree.user(array)? {
            Node::Declarator(declarator @ VarDeclarator { name: Pat::Array(pattern), .. }) => {
                match &pattern.elems[..] {
                    all if all.iter().flatten().any(Pat::is_rest) => None,
                    [Some(first @ Pat::Ident(_))] if pattern.type_ann.is_none() => {
                        Some(Self::FirstBound(declarator, first))
                    }
                    all => Some(Self::Prefix(all.len() as f64)),
                }
            }
            user => {
                let index =
                    number(&access(user.expr()?).filter(|access| same(&access.obj, array))?.prop.as_computed()?.expr)?;
                Some(if index == 0.0 { Self::First(user.expr()?) } else { Self::Prefix(index + 1.0) })
            }
        }
    }

    /// How many leading elements decide it, if that is a known number.
    fn prefix(&self, code: &Code<'a>) -> Option<f64> {
        let constant = |expr| number(code.resolved(expr)).filter(|value| *value >= 0.0 && value.fract() == 0.0);
        match *self {
            Self::Any(..) | Self::First(_) | Self::FirstBound(..) => Some(1.0),
            Self::Prefix(count) => Some(count),
            Self::Slice(_, start, end) => constant(start).and(constant(end)),
            Self::Length(_, Some((BinaryOp::GtEq | BinaryOp::Lt, bound))) => constant(bound),
            Self::Length(_, compared) => Some(constant(compared?.1)? + 1.0),
            Self::Last(_) => None,
        }
        .filter(|count| *count >= 1.0)
    }
}

fn search<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    editable.calls().find_map(|last| {
        let searched = |method| Chain::of(code, last.expr, &["filter"])?.search(method);
        if matches!(last.name, "some" | "find" | "findLast") {
            let fused = Chain::of(code, last.expr, &["filter", last.name])
                .filter(Chain::is_filtered_search)?
                .fused(last.name)?;
            return Some(Patch::of([Edit::new(last.expr.span(), fused)]));
        }
        if let Some(patch) = one_end(code, &last) {
            return Some(patch);
        }
        let mut patch = Patch::default();
        // `xs[0]` is typed as if there always were one, and `find` is not.
        let asserted = |is_handled: bool| code.typed(if is_handled { "" } else { "!" }.into());
        match Demand::of(code, last.expr).filter(|_| last.name == "filter")? {
            Demand::Any(test, true) => patch.edits.push(code.replacing(test, searched("some")?, Tightness::Atom)),
            Demand::Any(test, false) => {
                patch.edits.push(code.replacing(test, format!("!{}", searched("some")?), Tightness::Unary))
            }
            Demand::First(first) => patch
                .replace(first.span(), searched("find")? + &asserted(first.is_call() || allows_absence(code, first))),
            Demand::Last(last) => patch.replace(last.span(), searched("findLast")?),
            Demand::FirstBound(declarator, name) => {
                let is_handled = name.as_ident().is_some_and(|name| variable_allows_absence(code, &name.to_id()));
                patch.replace(
                    declarator.span,
                    format!("{} = {}{}", code.slice(name), searched("find")?, asserted(is_handled)),
                );
            }
            // `xs.filter(keep).length === xs.length`
            Demand::Length(length, Some((operator @ (BinaryOp::EqEqEq | BinaryOp::NotEqEq | BinaryOp::Lt), whole))) => {
                field_of(whole, "length").filter(|array| is_path(array) && code.alike(array, last.receiver))?;
                let (test, not) =
                    (code.tree.user(length)?.expr()?, if operator == BinaryOp::EqEqEq { "" } else { "!" });
                patch.edits.push(code.replacing(test, format!("{not}{}", searched("every")?), Tightness::Unary));
            }
            _ => return None,
        }
        Some(patch)
    })
}

/// A named `filter` that is asked whether it is empty, and then for its first or its last element.
fn one_end<'a>(code: &Code<'a>, filter: &MethodCall<'a>) -> Option<Patch<'a>> {
    let (declarator, name) = code.named(filter.expr).filter(|_| filter.name == "filter")?;
    let reads = Read::all(code, code.uses(&name.to_id())).filter(|_| !code.is_reassigned(&name.to_id()))?;
    let [Read::Any(..), ref rest @ ..] = reads[..] else { return None };
    let is_first =
        rest.iter().map(|read| matches!(read, Read::At(..)).then(|| read.end())?).all_equal_value().ok()??;
    let shapes = code.shapes(&code.element_type(filter.expr)?);
    if shapes.iter().any(|shape| matches!(shape, Shape::Nullish | Shape::Unknown)) {
        return None;
    }
    let found = code.fresh(if is_first { "first" } else { "last" }, name.span);
    let search = Chain::of(code, filter.expr, &["filter"])?.search(if is_first { "find" } else { "findLast" })?;
    let uses = reads.iter().filter_map(|read| match *read {
        Read::Any(test, holds) => {
            let operator = if holds { "!==" } else { "===" };
            Some(code.replacing(test, format!("{found} {operator} undefined"), Tightness::Comparison))
        }
        Read::At(element, _) => Some(Edit::new(element.span(), &found)),
        _ => None,
    });
    Some(Patch::of(uses.chain([Edit::new(declarator.span, format!("{found} = {search}"))])))
}

/// Whether the code around `expr` is written for it to be `undefined`.
pub fn allows_absence<'a>(code: &Code<'a>, expr: &'a Expr) -> bool {
    match code.tree.user(expr) {
        _ if !std::ptr::eq(code.tree.wrapped(expr).unwrap_parens(), expr) || code.is_tested(expr) => true,
        Some(Node::Stmt(Stmt::Return(_)) | Node::Function(_)) => {
            code.returned_type(expr).is_some_and(|text| text.contains("undefined"))
        }
        _ => code.named(expr).is_some_and(|(_, name)| variable_allows_absence(code, &name.to_id())),
    }
}

fn variable_allows_absence(code: &Code, id: &Id) -> bool {
    code.uses(id)
        .first()
        .and_then(|first| first.expr())
        .is_some_and(|first| code.named(first).is_none() && allows_absence(code, first))
}

fn bounded_loop<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    editable.calls().filter(|last| matches!(last.name, "filter" | "map")).find_map(|last| {
        let whole = last.expr;
        let anchor = code.anchor(whole).filter(|anchor| code.runs_first(whole, *anchor))?;
        let chain = || Chain::of(code, whole, &["filter", "map"]).filter(Chain::has_filter);
        let limited = |demands: &[Demand<'a>]| {
            let limit = Limit::of(code, demands, anchor)?;
            collect(&chain()?, anchor, whole, false, |name| limit.stops(code, &format!("{name}.length")))
        };
        if let Some((_, name)) = code.named(whole).filter(|(_, name)| !code.is_reassigned(&name.to_id())) {
            let each = code.uses(&name.to_id()).iter().map(|found| Demand::of(code, found.expr()?));
            let demands = each.collect::<Option<Vec<_>>>()?;
            // One comparison of the length is better served by a count, once the chain is written there.
            return (!matches!(demands[..], [Demand::Length(..)])).then(|| limited(&demands))?;
        }
        if let Some((replaced, count, is_in_order)) = suffix(code, whole) {
            let stop = |name: &str| (String::new(), format!("if ({name}.length === {count}) break{END}"));
            return collect(&chain()?.backward()?, anchor, replaced, is_in_order, stop);
        }
        match Demand::of(code, whole)? {
            demand @ Demand::Length(length, _) => count(&chain()?, anchor, length, Limit::of(code, &[demand], anchor)),
            demand @ Demand::Slice(slice, start, end) if demand.prefix(code).is_some() => {
                let stop =
                    |name: &str| (String::new(), format!("if ({name}.length === {}) break{END}", code.text(end)));
                collect(&chain()?, anchor, if number(start) == Some(0.0) { slice } else { whole }, false, stop)
            }
            demand => limited(&[demand]),
        }
    })
}

/// An expression that needs only the end of `array`, how many elements, and whether it keeps them in order.
fn suffix<'a>(code: &Code<'a>, array: &'a Expr) -> Option<(&'a Expr, String, bool)> {
    let count = |size: &'a Expr| {
        number(code.resolved(size)).filter(|size| *size >= 1.0 && size.fract() == 0.0).map(|_| code.text(size))
    };
    let method = code.call_on(array)?;
    match (method.name, &method.arguments[..]) {
        ("slice", [Expr::Unary(UnaryExpr { op: UnaryOp::Minus, arg, .. })]) => Some((method.expr, count(arg)?, true)),
        ("reverse" | "toReversed", []) => match Demand::of(code, method.expr)? {
            Demand::Slice(slice, start, end) if number(start) == Some(0.0) => Some((slice, count(end)?, false)),
            _ => None,
        },
        _ => matches!(Demand::of(code, array)?, Demand::Last(_)).then(|| (array, "1".into(), false)),
    }
}

/// Replaces `replaced` by an array that a loop fills. `stop` gives the statements before and after each element.
fn collect<'a>(
    chain: &Chain<'a, '_>,
    anchor: Node<'a>,
    replaced: &'a Expr,
    reverses: bool,
    stop: impl Fn(&str) -> (String, String),
) -> Option<Patch<'a>> {
    let code = chain.code;
    let declared = code.declared_by(replaced, anchor);
    let name =
        declared.map_or_else(|| code.fresh(&chain.result_name(), replaced.span()), |(_, name)| name.sym.to_string());
    let written = declared
        .and_then(|(declarator, _)| annotation(&declarator.name))
        .map(|written| code.slice(&written.type_ann).to_string());
    let element = written
        .or_else(|| code.returned_type(replaced))
        .and_then(|text| code.element(&text))
        .or_else(|| code.element_type(chain.whole));
    let array_type = element
        .filter(|element| element != "unknown")
        .map(|element| code.typed(format!(": {}", crate::code::array_of(&element))));
    let (before, after) = stop(&name);
    let body = chain.as_loop(&before, true, |value| format!("{name}.push({value}){END}\n{after}").trim_end().into())?;
    let last = if reverses { format!("\n{name}.reverse(){END}") } else { String::new() };
    let statements = format!("const {name}{} = []{END}\n{body}{last}", array_type.unwrap_or_default());
    Some(code.computed_before(replaced, anchor, &name, statements, Invariant::Prefix))
}

fn count<'a>(chain: &Chain<'a, '_>, anchor: Node<'a>, length: &'a Expr, limit: Option<Limit>) -> Option<Patch<'a>> {
    let code = chain.code;
    let declared = code.declared_by(length, anchor);
    let name = declared.map_or_else(|| code.fresh("count", length.span()), |(_, name)| name.sym.to_string());
    let stop = limit.map(|limit| format!("\n{}", limit.stops(code, &name).1));
    let statements = format!(
        "let {name} = 0{END}\n{}",
        chain.as_loop("", false, |_| format!("{name}++{END}{}", stop.as_deref().unwrap_or_default()))?
    );
    Some(code.computed_before(length, anchor, &name, statements, Invariant::Prefix))
}
