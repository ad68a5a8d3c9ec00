//! `xs.filter(keep).length > 0` becomes `xs.some(keep)`, `[0]` becomes `find`, and `slice(0, n)` a loop that stops.
//!
//! Faster because: elements after the last one that matters are never looked at, and no array is built for them.
//! Applies when: every `filter` and `map` that would be skipped has no effects and cannot throw.
//! Invariant: the loop has what the chain gives on the elements so far, and the rest cannot change what is used.

use faithful_ir::Invariant;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{Editable, Rule};
use crate::chain::Chain;
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Edit, Patch};

const NAME: &str = "filter-early-exit";
pub const SEARCH: Rule =
    Rule { name: NAME, why: "the search stops at the first match, and builds no array", apply: search };
pub const LOOP: Rule = Rule {
    name: NAME,
    why: "one loop does no more than is needed, and builds no arrays in between",
    apply: bounded_loop,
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
    fn of(code: &Code<'a>, array: &'a Expr) -> Option<Self> {
        if let Some(length) = code.length_of(array) {
            let test = code.tree.user(length).and_then(Node::expr);
            let compared = test.and_then(|test| comparison(test, length));
            return Some(
                match test.zip(compared.and_then(|(operator, bound)| exceeds(operator, number(bound)?, 0.0))) {
                    Some((test, holds)) => Self::Any(test, holds),
                    None if code.is_condition(length) => Self::Any(length, true),
                    None => Self::Length(length, compared),
                },
            );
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
        let stop_at =
            |count: f64| move |name: &str| (String::new(), format!("if ({name}.length === {count}) break{END}"));
        let chain = || Chain::of(code, whole, &["filter", "map"]).filter(Chain::has_filter);
        if let Some((_, name)) = code.named(whole).filter(|(_, name)| !code.is_reassigned(&name.to_id())) {
            let each = code.uses(&name.to_id()).iter().map(|found| Demand::of(code, found.expr()?)?.prefix(code));
            let count = each.collect::<Option<Vec<_>>>()?.into_iter().reduce(f64::max)?;
            return collect(&chain()?, anchor, whole, stop_at(count));
        }
        let demand = Demand::of(code, whole)?;
        let is_ready = |expr: &'a Expr| {
            (is_path(expr) || expr.is_bin() && code.is_quiet(expr))
                && code.exists_before(&code.free_variables(expr), anchor)
        };
        match (&demand, demand.prefix(code)) {
            (&Demand::Length(length, compared), _) => {
                count(&chain()?, anchor, length, compared.filter(|(_, bound)| is_ready(bound)))
            }
            (&Demand::Slice(slice, start, end), Some(_)) => {
                let stop =
                    |name: &str| (String::new(), format!("if ({name}.length === {}) break{END}", code.text(end)));
                collect(&chain()?, anchor, if number(start) == Some(0.0) { slice } else { whole }, stop)
            }
            // A negative bound counts from the end, so then every match is needed.
            (&Demand::Slice(_, start, end), None)
                if is_ready(start) && is_ready(end) && number(start).is_none_or(|value| value >= 0.0) =>
            {
                let mut tests = Vec::new();
                for bound in [start, end]
                    .into_iter()
                    .filter(|bound| number(code.resolved(bound)).is_none_or(|value| value < 0.0))
                {
                    let (text, may_be_absent) = (
                        code.operand(bound, Tightness::Comparison),
                        code.shapes_of(bound).contains(&crate::code::Shape::Nullish),
                    );
                    tests.extend(
                        may_be_absent
                            .then(|| format!("{text} !== undefined"))
                            .into_iter()
                            .chain([format!("{text} >= 0")]),
                    );
                }
                let stop = |name: &str| {
                    let full =
                        [tests.clone(), vec![format!("{name}.length >= {}", code.operand(end, Tightness::Comparison))]]
                            .concat();
                    (code.style.when(&full, &format!("break{END}")), String::new())
                };
                collect(&chain()?, anchor, whole, stop)
            }
            (_, count) => collect(&chain()?, anchor, whole, stop_at(count?)),
        }
    })
}

/// Replaces `replaced` by an array that a loop fills. `stop` gives the statements before and after each element.
fn collect<'a>(
    chain: &Chain<'a, '_>,
    anchor: Node<'a>,
    replaced: &'a Expr,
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
    let statements = format!("const {name}{} = []{END}\n{body}", array_type.unwrap_or_default());
    Some(code.computed_before(replaced, anchor, &name, statements, Invariant::Prefix))
}

fn count<'a>(
    chain: &Chain<'a, '_>,
    anchor: Node<'a>,
    length: &'a Expr,
    compared: Option<(BinaryOp, &'a Expr)>,
) -> Option<Patch<'a>> {
    let code = chain.code;
    let declared = code.declared_by(length, anchor);
    let name = declared.map_or_else(|| code.fresh("count", length.span()), |(_, name)| name.sym.to_string());
    let stop = compared.map(|(operator, bound)| {
        let reached = if matches!(operator, BinaryOp::GtEq | BinaryOp::Lt) { ">=" } else { ">" };
        format!("\nif ({name} {reached} {}) break{END}", code.operand(bound, Tightness::Comparison))
    });
    let statements = format!(
        "let {name} = 0{END}\n{}",
        chain.as_loop("", false, |_| format!("{name}++{END}{}", stop.as_deref().unwrap_or_default()))?
    );
    Some(code.computed_before(length, anchor, &name, statements, Invariant::Prefix))
}
