//! `groups[key] = [...(groups[key] ?? []), x]` in a loop becomes `(groups[key] ??= []).push(x)`.

use faithful_ir::Invariant;
use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::growth::{Item, additions, appended, items};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Patch};

/// An array that is the contents of a slot, with more after it.
pub struct Extension<'a> {
    pub slot: &'a Expr,
    /// The operator that starts an empty slot as `[]`.
    fallback: Option<&'static str>,
    /// The constant through which the slot is read.
    alias: Option<&'a Ident>,
    added: Vec<Item<'a>>,
}

pub fn extension<'a>(code: &Code<'a>, value: &'a Expr) -> Option<Extension<'a>> {
    if let Expr::Cond(choice) = bare(value) {
        let (slot, added) = appended(code, &choice.cons).filter(|(slot, _)| code.alike(slot, &choice.test))?;
        let alone = items(&choice.alt)?;
        let is_same = alone.len() == added.len()
            && alone.iter().zip(&added).all(|(left, right)| left.1 == right.1 && code.alike(left.0, right.0));
        return is_same.then_some(Extension { slot, fallback: Some("||="), alias: None, added });
    }
    let (base, added) = appended(code, value)?;
    let (slot, fallback) = match code.resolved(base) {
        Expr::Bin(binary) if is_empty_array(&binary.right) && binary.op == BinaryOp::NullishCoalescing => {
            (&*binary.left, Some("??="))
        }
        Expr::Bin(binary) if is_empty_array(&binary.right) && binary.op == BinaryOp::LogicalOr => {
            (&*binary.left, Some("||="))
        }
        other => (other, None),
    };
    Some(Extension { slot, fallback, alias: ident(base), added })
}

/// `holder[key] = value`, `holder.field = value` or `holder.set(key, value)`: the holder, the slot as it is read, and the value.
fn store<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<(&'a Expr, String, &'a Expr)> {
    if let Expr::Assign(AssignExpr {
        op: AssignOp::Assign | AssignOp::NullishAssign | AssignOp::OrAssign,
        left,
        right,
        ..
    }) = expr
    {
        let place = left.as_simple()?.as_member()?;
        return Some((&place.obj, code.slice(place).into(), right));
    }
    let set = method_call(expr).filter(|method| method.name == "set" && std::ptr::eq(method.expr, expr))?;
    let [key, value] = set.arguments[..] else { return None };
    Some((set.receiver, format!("{}.get({})", code.slice(set.receiver), code.slice(key)), value))
}

pub fn of_store<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<Patch<'a>> {
    let (holder, slot, value) =
        store(code, expr).filter(|_| expr.as_assign().is_none_or(|assignment| assignment.op == AssignOp::Assign))?;
    let stmt = code.tree.user(expr)?.stmt().filter(|stmt| stmt.is_expr())?;
    let extension = extension(code, value)
        .filter(|extension| code.slice(bare(extension.slot)) == slot && code.is_quiet(extension.slot))?;
    let name = ident(holder)?;
    let declarator = code.declarator(&name.to_id())?;
    let repeat = code.loops(stmt).into_iter().find(|repeat| repeat.anchor.span().lo >= declarator.span.hi)?;
    let end = repeat.region.last()?.span().hi;
    let [(item, _)] = extension.added[..] else { return None };
    let is_owned = starts_owned(code, declarator.init.as_deref()?)
        && !code.is_reassigned(&name.to_id())
        && code
            .uses(&name.to_id())
            .iter()
            .filter(|found| found.span().lo < end)
            .all(|&found| keeps_slots_private(code, found));
    if !is_owned
        || code.mentions(item, &name.to_id())
        || extension.alias.is_some_and(|alias| code.uses(&alias.to_id()).len() > 1)
    {
        return None;
    }
    let push = |target: &str| additions(code, target, "push", &extension.added, |item| code.text(item));
    let storing = |list: &str| code.render(stmt.span(), vec![crate::patch::Edit::new(value.span(), list)]);
    let text = match (extension.alias, extension.fallback) {
        (Some(alias), _) => format!("{}\n{}", push(&alias.sym), storing(&alias.sym)),
        (None, None) => push(&code.text(extension.slot)),
        (None, Some(operator)) if expr.is_assign() && !extension.added[0].1 => {
            format!("{}{}", code.style.guard(), push(&format!("({slot} {operator} [])")))
        }
        (None, Some(operator)) => {
            let group = code.fresh("group", stmt.span());
            format!("const {group} = {slot} {} []{END}\n{}\n{}", &operator[..2], push(&group), storing(&group))
        }
    };
    let mut patch = Patch::of([code.replacing_statement(stmt, &text)]);
    patch.hint(&name.sym, Invariant::Accumulator);
    Some(patch)
}

/// Whether every array that the holder starts with is its own.
fn starts_owned<'a>(code: &Code<'a>, start: &'a Expr) -> bool {
    let is_own = |property: &'a PropOrSpread| {
        property
            .as_prop()
            .and_then(|property| property.as_key_value())
            .is_some_and(|pair| pair.value.is_lit() || code.is_fresh(&pair.value))
    };
    match bare(start) {
        Expr::Object(object) => object.props.iter().all(is_own),
        _ => is_empty_array(start) || construction(start).is_some_and(|(_, arguments)| arguments.is_empty()),
    }
}

/// Whether this use of the holder stores only a new array, or only reads one.
fn keeps_slots_private<'a>(code: &Code<'a>, found: Node<'a>) -> bool {
    let Some(expr) = found.expr() else { return false };
    let method = code.call_on(expr);
    let user = match (code.tree.user(expr), &method) {
        (_, Some(method)) => Some(method.expr),
        (Some(place @ Node::Place(_)), _) => code.tree.parent(place).and_then(Node::expr),
        (other, _) => other.and_then(Node::expr).filter(|user| access(user).is_some()),
    };
    user.is_some_and(|user| match (store(code, user), method.map(|method| method.name)) {
        (Some((_, _, value)), _) => {
            let is_scalar = code
                .shapes_of(value)
                .iter()
                .all(|shape| matches!(shape, crate::code::Shape::Number | crate::code::Shape::String));
            let is_own_slot = ident(value).is_some()
                && code.mentions(code.resolved(value), &found.ident().map(Ident::to_id).unwrap_or_default());
            code.is_fresh(value)
                || extension(code, value).is_some()
                || is_scalar
                || is_own_slot
                || bare(value).as_bin().is_some_and(|binary| !binary.op.may_short_circuit())
        }
        (_, Some("has")) => true,
        (_, Some(name)) if name != "get" => false,
        _ => {
            user.is_assign()
                || user.is_update()
                || code.only_reads(user.into())
                || code.call_on(user).is_some_and(|method| method.name == "push")
        }
    })
}
