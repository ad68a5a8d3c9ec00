//! Scans that care where an element is: `xs.slice(0, i).includes(x)`, `xs.some((y, j) => j !== i && y.id === x.id)`,
//! and `findIndex` with a second condition. They look only at the positions that have the key.

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::Code;
use crate::code::shapes::*;
use crate::index::{Lookup, Query, Request, Table, found_test, is_counter};

/// Each holds how a position must compare with the expression.
type Bounds<'a> = Vec<(&'static str, &'a Expr)>;

/// The array that `receiver` is a slice of, or itself.
fn window<'a>(receiver: &'a Expr) -> (&'a Expr, Bounds<'a>) {
    let Some(slice) = method_call(receiver).filter(|slice| slice.name == "slice" && !slice.is_optional) else {
        return (receiver, Vec::new());
    };
    let bounds = [">=", "<"].into_iter().zip(slice.arguments);
    (slice.receiver, bounds.filter(|&(operator, bound)| operator == "<" || number(bound) != Some(0.0)).collect())
}

pub fn of_call<'a, 'c>(code: &'c Code<'a>, method: MethodCall<'a>) -> Option<Request<'a, 'c>> {
    let (array, mut bounds) = window(method.receiver);
    let (mut replaced, mut holds, mut index) = (method.expr, true, None);
    let query = match (method.name, &method.arguments[..]) {
        ("includes" | "indexOf", &[probe, ref from @ ..]) if from.is_empty() || bounds.is_empty() => {
            bounds.extend(from.first().map(|from| (">=", *from)));
            if method.name == "indexOf" {
                (replaced, holds) = found_test(code, method.expr)?;
            }
            Query::Value { probe, strict: method.name == "indexOf" }
        }
        ("some" | "filter" | "findIndex" | "findLastIndex", &[callback]) => {
            let function = Callable::of(callback)?;
            let (element, own) = match function.parameters()[..] {
                [element] => (element, None),
                [element, Pat::Ident(own)] if bounds.is_empty() => (element, Some(own.sym.to_string())),
                _ => return None,
            };
            index = own;
            let body = function.block().map_or(&[][..], |block| &block.stmts);
            Query::of_predicate(function, code.lambda_of(element, body, function.into())?, true)?
        }
        _ => return None,
    };
    let gives_position = method.name.ends_with("Index");
    let is_positional = if gives_position { bounds.is_empty() } else { index.is_some() || !bounds.is_empty() };
    let are_counters = bounds.iter().all(|(_, bound)| is_counter(code, bound));
    if !is_positional || !are_counters || method.is_optional || !is_path(array) || !code.is_array(array) {
        return None;
    }
    let lookup = Lookup::new(code, method.expr.into(), array, &query)
        .filter(|lookup| !lookup.residual.is_empty() || !bounds.is_empty())?;
    let index = index.unwrap_or_else(|| code.fresh("at", method.expr.span()));
    Some(Request::new(lookup, Table::Positions, move |lookup, name| {
        let element = format!("{}[{index}]", code.text(array));
        let within = bounds.iter().map(|(operator, bound)| format!("{index} {operator} {}", code.text(*bound)));
        let tests: Vec<_> = within.chain(lookup.residual_tests(code, &element)).collect();
        let arrow = code.style.arrow(&index);
        let call = |method| format!("({}).{method}({arrow} {})", lookup.group(code, name), tests.join(" && "));
        let (text, has) = match method.name {
            "findIndex" => (call("find") + " ?? -1", Tightness::Loose),
            "findLastIndex" => (call("findLast") + " ?? -1", Tightness::Loose),
            "filter" if code.length_of(method.expr).is_some() => (call("filter"), Tightness::Atom),
            "filter" => (format!("{}.map({arrow} {element})", call("filter")), Tightness::Atom),
            _ if holds => (call("some"), Tightness::Atom),
            _ => (format!("!{}", call("some")), Tightness::Unary),
        };
        vec![code.replacing(replaced, text, has)]
    }))
}
