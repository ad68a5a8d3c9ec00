//! In a chain of calls, a step that drops elements goes before a costly one.

use faithful_translate::syntax::{Callable, bound};
use itertools::Itertools;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::fields::Made;
use super::{can_overtake, operands};
use crate::code::shapes::*;
use crate::code::{COSTLY, Code, Node};
use crate::patch::{Edit, Patch};

/// The call from its method's name on.
pub fn own(method: &MethodCall) -> Span {
    method.expr.span().with_lo(method.name_span.lo)
}

/// What stands between a call and its receiver: a dot, perhaps on a new line.
fn joint(code: &Code, method: &MethodCall) -> &'static str {
    let between = Span::new(method.receiver.span().hi, method.name_span.lo);
    if code.slice(&between).contains('\n') { "\n." } else { "." }
}

/// Whether the callback may run less often, and looks at no more than its first `arity` arguments.
pub fn is_elementwise<'a>(code: &Code<'a>, callback: &'a Expr, arity: usize) -> bool {
    let fits = |function: Callable<'a>| {
        function.parameters().into_iter().enumerate().all(|(at, parameter)| {
            at < arity && !parameter.is_rest()
                || bound(parameter).iter().all(|name| code.uses(&name.to_id()).is_empty())
        })
    };
    code.function(callback).is_some_and(fits) && code.is_skippable(callback)
}

/// Whether `slice` may go before the `map` of `callback`. Positions stay the same if it starts at 0.
fn can_slice_first<'a>(code: &Code<'a>, callback: &'a Expr, slice: &MethodCall<'a>) -> bool {
    let arity = slice.arguments.first().map(|start| if number(start) == Some(0.0) { 2 } else { 1 });
    slice.name == "slice"
        && !slice.is_optional
        && slice.arguments.iter().all(|bound| code.is_quiet(*bound))
        && arity.is_some_and(|arity| is_elementwise(code, callback, arity))
}

pub fn swap<'a>(code: &Code<'a>, last: &MethodCall<'a>) -> Option<Patch<'a>> {
    let first = method_call(last.receiver).filter(|first| !first.is_optional && !last.is_optional)?;
    let [callback] = first.arguments[..] else { return None };
    let swapped =
        |moved: String| Patch::of([Edit::new(own(&first), moved), Edit::new(own(last), code.text(&own(&first)))]);
    let is_costly = || code.cost(callback) >= COSTLY && is_elementwise(code, callback, 1);
    match (first.name, last.name) {
        ("map", "slice") => can_slice_first(code, callback, last).then(|| swapped(code.text(&own(last)))),
        ("filter", "filter") if is_costly() => {
            let is_guard = code.declared_result(code.function(callback)?).is_some_and(|result| result.contains(" is "));
            let test = *last.arguments.first()?;
            let is_cheap = is_elementwise(code, test, 1) && can_overtake(code, sole_result(code.function(test)?)?, &[]);
            (is_cheap && !is_guard).then(|| swapped(code.text(&own(last))))
        }
        // Fusion does better for `find`, where it can see the object being made.
        ("map", "filter" | "find") if is_costly() && (last.name == "filter" || Callable::of(callback).is_none()) => {
            let (made, (lambda, test)) = (Made::by(code, &first)?, code.lambda(last.arguments.first()?)?);
            let (mut early, mut rest) = (Vec::new(), Vec::new());
            for operand in operands(test, BinaryOp::LogicalAnd) {
                let can_pass = lambda.locals.is_empty() && can_overtake(code, operand, &rest);
                match made.reads(lambda.parameter, &made.element, operand.span()).filter(|_| can_pass) {
                    Some(edits) => early.push(code.render(operand.span(), edits)),
                    None => rest.push(operand),
                }
            }
            if early.is_empty() || lambda.clashes(code, &made.element) || !code.is_optional(test) {
                return None;
            }
            let filter = format!("filter({} {})", code.style.arrow(&made.element), early.join(" && "));
            Some(if rest.is_empty() {
                let mut patch = swapped(filter);
                patch.edits.extend((last.name == "find").then(|| Edit::new(last.expr.span().shrink_to_hi(), ".at(0)")));
                patch
            } else {
                Patch::of([
                    Edit::new(first.name_span.shrink_to_lo(), filter + joint(code, &first)),
                    Edit::new(test.span(), rest.iter().map(|operand| code.text(*operand)).join(" && ")),
                ])
            })
        }
        ("map", "sort" | "toSorted") if is_costly() => {
            code.call_on(last.expr).filter(|next| can_slice_first(code, callback, next))?;
            let (made, comparator) = (Made::by(code, &first)?, Callable::of(last.arguments.first()?)?);
            let mut edits = Vec::new();
            for side in comparator.parameters() {
                let name = side.as_ident().filter(|name| name.type_ann.is_none())?;
                edits.extend(made.reads(side, &name.sym, comparator.span())?);
            }
            let is_shared = last.name == "sort" && !code.is_fresh(first.receiver);
            let copy = if is_shared { format!("slice(){}", joint(code, &first)) } else { String::new() };
            code.is_quiet(comparator).then(|| swapped(copy + &code.render(own(last), edits)))
        }
        _ => None,
    }
}

/// `const rows = xs.map(costly)`, of which only one slice and the length are read, maps just that slice.
pub fn map_the_slice<'a>(code: &Code<'a>, map: &MethodCall<'a>) -> Option<Patch<'a>> {
    let callback = *map.arguments.first().filter(|_| map.name == "map" && !map.is_optional)?;
    let declaration = code.anchor(map.expr).filter(|stmt| code.is_in_block(*stmt))?;
    let (declarator, name) = code.declared_by(map.expr, declaration)?;
    let uses: Vec<_> = code.uses(&name.to_id()).iter().map(|found| found.expr()).collect::<Option<_>>()?;
    let rows = *uses.iter().filter(|found| code.length_of(found).is_none()).exactly_one().ok()?;
    let slice = code.call_on(rows).filter(|slice| can_slice_first(code, callback, slice))?;
    let later = &code.onward(declaration)[1..];
    let function = |node: Node<'a>| code.tree.enclosing_function(node).map(Node::from);
    if code.cost(callback) == 0
        || code.loops(rows).len() != code.loops(map.expr).len()
        || function(rows.into()) != function(declaration)
        || code.disturbs(later, &[map.expr.into()], &[])
    {
        return None;
    }
    let mut patch = Patch::of([Edit::new(slice.expr.span().shrink_to_hi(), format!(".{}", code.text(&own(map))))]);
    if is_path(map.receiver) {
        patch.edits.extend(uses.iter().map(|found| Edit::new(found.span(), code.text(map.receiver))));
        patch.edits.push(code.removing(declaration.span()));
    } else {
        patch.replace(declarator.span, format!("{} = {}", name.sym, code.text(map.receiver)));
    }
    Some(patch)
}
