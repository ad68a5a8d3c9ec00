//! `[...sorted, item].sort(compare)` puts the item after the last element that does not follow it.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::window::{Comparison, INDEX, Window};
use crate::code::facts::Facts;
use crate::code::shapes::*;
use crate::code::{Code, Shape};
use crate::patch::{END, Patch};
use crate::rules::sort_to_extreme::Order;

pub fn insert<'a>(code: &Code<'a>, facts: &Facts<'a, '_>, sort: &MethodCall<'a>) -> Option<Patch<'a>> {
    let ("sort" | "toSorted", &[comparator]) = (sort.name, &sort.arguments[..]) else { return None };
    let [Some(ExprOrSpread { spread: Some(_), expr: array }), Some(ExprOrSpread { spread: None, expr: item })] =
        &sort.receiver.as_array()?.elems[..]
    else {
        return None;
    };
    let path = facts.path(array).filter(|_| is_path(array) && is_path(item) && code.is_array(array))?;
    let order = Order::of(code, code.function(comparator).filter(|function| code.is_quiet(*function))?)?;
    let [key] = &order.keys[..] else { return None };
    let steps = key.path().filter(|_| key.collation.is_none())?.replace('[', ".").replace(']', "");
    let expr = key.expr.filter(|expr| matches!(code.shapes_of(expr)[..], [Shape::Number | Shape::String]))?;
    (facts.order(&format!("{path}[]{steps}"))? == key.rises).then_some(())?;

    let (span, list, item) = (sort.expr.span(), code.text(array), code.text(item));
    let (mut window, mut patch, at) = (Window::over(list.clone()), Patch::default(), code.fresh("at", span));
    let follows = Comparison { key: expr, probe: expr, is_above: Some(key.rises), is_strict: true, holds: true };
    let [element, probe] = [&format!("{list}[{INDEX}]"), &item].map(|side| key.of(side, Tightness::Unary));
    window.add(&follows, &element, &probe, key.rises);
    let position = window.start(code, &mut patch, span)?;
    let anchor = code.anchor(sort.expr).filter(|anchor| code.runs_first(sort.expr, *anchor))?;
    patch.before(anchor, format!("const {at} = {position}{END}"));
    patch.replace(span, format!("{list}.slice(0, {at}).concat([{item}], {list}.slice({at}))"));
    Some(patch)
}
