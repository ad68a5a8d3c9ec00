//! Which keys may hold a value that has no place in the order: NaN, or nothing where a string is expected.

use faithful_translate::syntax::bare;
use swc_ecma_ast::*;

use super::order::{ELEMENT, Key, Order};
use crate::code::facts::{Facts, ordered};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Shape};
use crate::rules::Editable;

/// The tests for such a value, over [`ELEMENT`]. `None` if a key is of a type that cannot be ordered.
pub fn misfits<'a>(
    code: &Code<'a>,
    editable: &Editable<'a>,
    source: &'a Expr,
    order: &Order<'a>,
) -> Option<Vec<String>> {
    let (passed, facts) = (passed(code, source), Facts::of(code, &editable.functions));
    let mut tests = Vec::new();
    for key in &order.keys {
        let Some(expr) = key.expr else { continue };
        let (written, text) = (code.type_of(expr)?, key.of(ELEMENT, Tightness::Loose));
        let is_known =
            |claim: Claim| passed.iter().any(|(lambda, condition)| claim.follows(code, lambda, *condition, key));
        let is_looked_up = key.path().is_none() && text.contains('[') || text.contains(".get(");
        let is_present = !is_looked_up
            && ["null", "undefined"].into_iter().all(|word| !written.contains(word) || is_known(Claim::IsNot(word)));
        let mut shapes = code.shapes(&written);
        let is_optional = shapes.contains(&Shape::Nullish);
        shapes.retain(|shape| *shape != Shape::Nullish);
        let is_present = is_present && (!is_optional || written.contains(" | "));
        if shapes.iter().all(|shape| matches!(shape, Shape::String | Shape::Word(_))) {
            tests.extend(
                (!is_present).then(|| {
                    format!("typeof {} !== {1}string{1}", key.of(ELEMENT, Tightness::Unary), code.style.quote)
                }),
            );
        } else if shapes == [Shape::Boolean] {
            is_present.then_some(())?;
        } else if shapes == [Shape::Number]
            || code.shapes(&written).iter().all(|shape| *shape == Shape::Other)
                && written.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        {
            let path = facts
                .element_path(source)
                .zip(key.path())
                .map(|(element, rest)| element + &rest.replace('[', ".").replace(']', ""));
            let is_assumed = is_present && path.is_some_and(|path| facts.is_finite_at(&path));
            let is_fit = is_assumed || is_known(Claim::Finite) || order.admits_infinity && is_known(Claim::Ordered);
            if !is_fit && !is_always_finite(code, expr) {
                let is_open_ended = order.admits_infinity && text.contains("Infinity");
                tests.push(format!("{}({text})", if is_open_ended { "Number.isNaN" } else { "!Number.isFinite" }));
            }
        } else {
            return None;
        }
    }
    Some(tests)
}

/// Whether the elements are finite numbers, and are their own keys.
pub fn are_finite<'a>(code: &Code<'a>, editable: &Editable<'a>, source: &'a Expr, order: &Order<'a>) -> bool {
    let [key] = &order.keys[..] else { return false };
    let facts = Facts::of(code, &editable.functions);
    let is_filtered =
        passed(code, source).iter().any(|(lambda, condition)| Claim::Finite.follows(code, lambda, *condition, key));
    key.text == ELEMENT
        && key.expr.is_some_and(|expr| code.type_of(expr).as_deref() == Some("number"))
        && (is_filtered || facts.element_path(source).is_some_and(|path| facts.is_finite_at(&path)))
}

fn is_always_finite<'a>(code: &Code<'a>, expr: &'a Expr) -> bool {
    match (bare(expr), call(expr)) {
        (Expr::Cond(choice), _) => is_always_finite(code, &choice.cons) && is_always_finite(code, &choice.alt),
        (_, Some((callee, [only]))) if global_name(callee) == Some("Number") => {
            code.shapes_of(&only.expr) == [Shape::Boolean]
        }
        (expr, _) => {
            let is_sized = |sized| code.is_array(sized) || code.shapes_of(sized) == [Shape::String];
            number(expr).is_some_and(f64::is_finite)
                || expr.is_member() && field_of(expr, "length").is_some_and(is_sized)
        }
    }
}

/// The conditions of the filters that every element of `source` has just passed.
fn passed<'a>(code: &Code<'a>, source: &'a Expr) -> Vec<(Lambda<'a>, Condition<'a>)> {
    if let Some(items) = copied(source) {
        return passed(code, items);
    }
    let Some(filter) = method_call(source).filter(|filter| filter.name == "filter") else { return Vec::new() };
    let mut all = passed(code, filter.receiver);
    if let Some((lambda, result)) = filter.arguments.first().and_then(|callback| code.lambda(callback)) {
        all.extend(Condition::all(result, true).into_iter().map(|condition| (lambda.clone(), condition)));
    }
    all
}

#[derive(Clone, Copy)]
enum Claim {
    /// Of `null` or of `undefined`.
    IsNot(&'static str),
    Finite,
    /// It is neither NaN nor `undefined`.
    Ordered,
}

impl Claim {
    fn follows<'a>(self, code: &Code<'a>, lambda: &Lambda<'a>, condition: Condition<'a>, key: &Key) -> bool {
        let is_key = |expr: &'a Expr| lambda.text(code, bare(expr), ELEMENT, Tightness::Loose) == key.text;
        let is_number_test = |name: &str| {
            method_call(condition.expr).is_some_and(|test| {
                global_name(test.receiver) == Some("Number")
                    && test.name == name
                    && test.arguments.first().is_some_and(|argument| is_key(argument))
            })
        };
        let binary = bare(condition.expr).as_bin();
        match self {
            _ if condition.holds && (is_number_test("isFinite") || is_number_test("isInteger")) => true,
            Self::Finite => false,
            Self::Ordered => {
                let sides = binary.and_then(|test| ordered(test.op, &test.left, &test.right));
                let is_number = key.expr.is_some_and(|expr| code.shapes_of(expr) == [Shape::Number]);
                is_number
                    && if condition.holds {
                        sides.is_some_and(|(low, high, _)| is_key(low) || is_key(high))
                    } else {
                        is_number_test("isNaN")
                    }
            }
            Self::IsNot(word) => {
                let excludes = |test: &'a BinExpr| {
                    let (other, is_equality) =
                        (code.slice(&test.right), matches!(test.op, BinaryOp::EqEq | BinaryOp::EqEqEq));
                    let is_named = match test.op {
                        BinaryOp::EqEqEq | BinaryOp::NotEqEq => other == word,
                        BinaryOp::EqEq | BinaryOp::NotEq => matches!(other, "null" | "undefined"),
                        _ => false,
                    };
                    is_named && is_equality != condition.holds && is_key(&test.left)
                };
                condition.holds && is_key(condition.expr) || binary.is_some_and(excludes)
            }
        }
    }
}
