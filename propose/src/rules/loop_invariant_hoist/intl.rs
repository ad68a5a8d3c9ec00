//! `toLocaleString(locale)` and `localeCompare(other, locale)` make a formatter or a collator at every call.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::outermost;
use super::placement::Hoisted;
use crate::code::shapes::*;
use crate::code::{Code, Shape};
use crate::patch::{END, Edit, Patch, block};

pub fn hoist<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<Patch<'a>> {
    let method = method_call(expr).filter(|method| !method.is_optional)?;
    let (class, wish, action, operands) = match method.name {
        "localeCompare" => ("Intl.Collator", "collator", "compare", 1),
        "toLocaleDateString" | "toLocaleTimeString" | "toLocaleString"
            if code.type_of(method.receiver).as_deref() == Some("Date") =>
        {
            return of_date(code, &method);
        }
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

/// The methods of a date add fields of their own, unless the options name one of the kind that they show.
fn names_its_fields(method: &str, options: &ObjectLit) -> Option<bool> {
    let key = |property: &PropOrSpread| match &**property.as_prop()? {
        Prop::Shorthand(name) => Some((name.sym.to_string(), false)),
        other => other
            .as_key_value()
            .and_then(|pair| Some((pair.key.as_ident()?.sym.to_string(), bare(&pair.value).is_lit()))),
    };
    let keys: Vec<_> = options.props.iter().map(key).collect::<Option<_>>()?;
    let sets = |names: [&str; 4]| keys.iter().any(|(key, is_set)| *is_set && names.contains(&key.as_str()));
    let lacks = |name: &str| keys.iter().all(|(key, _)| key != name);
    let (date, time) = (sets(["year", "month", "day", "dateStyle"]), sets(["hour", "minute", "second", "timeStyle"]));
    Some(match method {
        "toLocaleDateString" => date && lacks("timeStyle"),
        "toLocaleTimeString" => time && lacks("dateStyle"),
        _ => date || time,
    })
}

/// An invalid date gives a text, where `format` throws, and does so before the locale is looked at.
fn of_date<'a>(code: &Code<'a>, method: &MethodCall<'a>) -> Option<Patch<'a>> {
    let [locale, options] = method.arguments[..] else { return None };
    let (anchor, _) = outermost(code, method.expr, &method.arguments).filter(|(_, locals)| locals.is_empty())?;
    if !names_its_fields(method.name, code.resolved(options).as_object()?)?
        || !code.is_quiet(locale)
        || !code.is_quiet(options)
    {
        return None;
    }
    let [formatter, format, date] =
        ["formatter", "formatDate", "date"].map(|wish| code.fresh(wish, method.expr.span()));
    let body = [
        format!("if (Number.isNaN({date}.getTime())) return {0}Invalid Date{0}{END}", code.style.quote),
        format!("{formatter} ??= new Intl.DateTimeFormat({}, {}){END}", code.text(locale), code.text(options)),
        format!("return {formatter}.format({date}){END}"),
    ];
    let [kept, given] = [": Intl.DateTimeFormat | undefined", ": Date"].map(|written| code.typed(written.into()));
    let mut patch = Patch::of([Edit::new(method.expr.span(), format!("{format}({})", code.text(method.receiver)))]);
    patch.before(
        anchor,
        format!("let {formatter}{kept}{END}\nconst {format} = ({date}{given}) => {}{END}", block(&body.join("\n"))),
    );
    Some(patch)
}
