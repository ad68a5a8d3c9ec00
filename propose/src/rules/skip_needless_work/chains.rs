//! In a chain of calls, a step that drops elements goes before a costly one.

use faithful_translate::syntax::{Callable, bare, static_key};
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::can_overtake;
use crate::code::shapes::*;
use crate::code::{COSTLY, Code, Lambda, Node};
use crate::patch::{Edit, Patch};

pub fn swap<'a>(code: &Code<'a>, last: &MethodCall<'a>) -> Option<Patch<'a>> {
    let first = method_call(last.receiver).filter(|first| !first.is_optional && !last.is_optional)?;
    let [callback] = first.arguments[..] else { return None };
    let own = |method: &MethodCall| method.expr.span().with_lo(method.name_span.lo);
    let takes_one = || {
        code.lambda(callback).is_some()
            || code
                .function(callback)
                .is_some_and(|function| matches!(function.parameters()[..], [only] if !only.is_rest()))
    };
    let test = || code.lambda(last.arguments.first()?);
    let moved = match (first.name, last.name) {
        ("map", "slice") if last.arguments.iter().all(|bound| code.is_quiet(*bound)) && !last.arguments.is_empty() => {
            code.text(&own(last))
        }
        ("filter", "filter") if code.cost(callback) >= COSTLY => {
            let is_guard = code
                .function(callback)
                .and_then(|function| code.declared_result(function))
                .is_some_and(|result| result.contains(" is "));
            test()
                .filter(|(lambda, result)| lambda.locals.is_empty() && !is_guard && can_overtake(code, result, &[]))?;
            code.text(&own(last))
        }
        ("map", "filter") if code.cost(callback) >= COSTLY => {
            format!("filter({})", before_map(code, callback, test()?)?)
        }
        _ => return None,
    };
    (takes_one() && code.is_skippable(callback))
        .then(|| Patch::of([Edit::new(own(&first), moved), Edit::new(own(last), code.text(&own(&first)))]))
}

/// A cheap test of the objects that `callback` makes as a test of what it makes them from, if it reads only the fields
/// that are passed on.
fn before_map<'a>(code: &Code<'a>, callback: &'a Expr, (lambda, test): (Lambda<'a>, &'a Expr)) -> Option<String> {
    let function = Callable::of(callback)?;
    let result = function.expression().or_else(|| function.block()?.stmts.last()?.as_return_stmt()?.arg.as_deref())?;
    let (made, element) = (bare(result).as_object()?, function.parameters().first()?.as_ident()?);
    let returns = code.tree.inside(function).filter_map(Node::stmt).filter(|stmt| stmt.is_return_stmt()).count();
    let source = |key: &str| {
        for property in made.props.iter().rev() {
            let value = match property.as_prop().map(|property| &**property) {
                None => {
                    return is_variable(&property.as_spread()?.expr, &element.to_id())
                        .then(|| format!("{}.{key}", element.sym));
                }
                Some(Prop::Shorthand(name)) if name.sym == key => {
                    return (name.to_id() == element.to_id()).then(|| key.into());
                }
                Some(Prop::Shorthand(_)) => continue,
                Some(Prop::KeyValue(pair)) if pair.key.as_ident()?.sym != key => continue,
                Some(other) => &*other.as_key_value()?.value,
            };
            return (is_path(value) && code.free_variables(value) == [element.to_id()]).then(|| code.text(value));
        }
        None
    };
    let mut edits = Vec::new();
    for path in crate::code::paths(lambda.parameter) {
        for found in code.uses(&path.id) {
            let found = found.expr()?;
            edits.push(match &path.steps[..] {
                [] => {
                    let field = code.tree.user(found)?.expr()?.as_member()?;
                    Edit::new(field.span, source(&static_key(&field.prop)?)?)
                }
                [key] => Edit::new(found.span(), source(key)?),
                _ => return None,
            });
        }
    }
    (returns <= 1 && lambda.locals.is_empty() && !lambda.clashes(code, &element.sym) && code.is_quiet(test))
        .then(|| format!("{} {}", code.style.arrow(&element.sym), code.render(test.span(), edits)))
}
