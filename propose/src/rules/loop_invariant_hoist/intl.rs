//! `toLocaleString(locale)` and `localeCompare(other, locale)` make a formatter or a collator at every call.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::outermost;
use super::placement::Hoisted;
use crate::code::shapes::*;
use crate::code::{Code, Shape};
use crate::patch::{Edit, Patch};

pub fn hoist<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<Patch<'a>> {
    let method = method_call(expr).filter(|method| !method.is_optional)?;
    let (class, wish, action, operands) = match method.name {
        "localeCompare" => ("Intl.Collator", "collator", "compare", 1),
        "toLocaleString" => ("Intl.NumberFormat", "formatter", "format", 0),
        _ => return None,
    };
    // V8 keeps the last one that was made without options.
    let (others, settings) = method.arguments.split_at_checked(operands).filter(|(_, settings)| settings.len() == 2)?;
    let (anchor, locals) = outermost(code, expr, settings)?;
    let is_number = || code.shapes_of(method.receiver) == [Shape::Number];
    if operands == 0 && !is_number() || !settings.iter().all(|setting| code.is_quiet(*setting)) {
        return None;
    }
    let list =
        |all: &[&'a Expr]| all.iter().map(|one| code.operand(one, Tightness::Loose)).collect::<Vec<_>>().join(", ");
    let hoisted = Hoisted {
        site: expr,
        anchor,
        locals,
        name: code.fresh(wish, expr.span()),
        value: format!("new {class}({})", list(settings)),
        written_type: Some(class.into()),
        parts: settings.to_vec(),
        may_throw: !settings.iter().all(|setting| code.is_constant(setting)),
    };
    let operands = list(&[&[method.receiver], others].concat());
    hoisted.declared(code, |made| vec![Edit::new(expr.span(), format!("{made}.{action}({operands})"))])
}
