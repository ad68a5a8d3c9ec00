//! A count or a sum for each key needs no groups. The terms of a key are still added in their order.

use faithful_translate::syntax::bare;
use swc_ecma_ast::*;

use crate::code::counters::Tally;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node, Shape};
use crate::index::{Lookup, Query, Request, Table};
use crate::patch::Edit;

/// `xs.filter(hasKey).reduce(add, 0)`, or a `reduce` that tests the key itself.
pub fn of_reduce<'a, 'c>(code: &'c Code<'a>, method: &MethodCall<'a>) -> Option<Request<'a, 'c>> {
    let ("reduce", &[callback, start]) = (method.name, &method.arguments[..]) else { return None };
    number(start).filter(|zero| zero.to_bits() == 0)?;
    let (tally, whole) = (without_zeros(Tally::of_reducer(code, callback)?), method.expr);
    let (array, query) = if tally.conditions.is_empty() {
        let filter = method_call(method.receiver).filter(|filter| filter.name == "filter" && !filter.is_optional)?;
        (filter.receiver, Query::of_callback(code, &filter, true)?)
    } else {
        (method.receiver, Query::Matching(tally.lambda.clone(), tally.conditions.clone()))
    };
    request(code, whole.into(), array, &query, tally, move |total| Some(code.replacing(whole, total, Tightness::Loose)))
}

/// `let total = 0`, and a loop that adds to it for one key.
pub fn of_loop<'a, 'c>(code: &'c Code<'a>, stmt: &'a Stmt) -> Option<Request<'a, 'c>> {
    let (array, tally) = (&*stmt.as_for_of()?.right, without_zeros(Tally::of_loop(code, stmt)?));
    let (query, variable) = (Query::Matching(tally.lambda.clone(), tally.conditions.clone()), tally.total);
    code.zeroed_before(stmt, variable)?;
    request(code, stmt.into(), array, &query, tally, move |total| code.totalled(stmt, variable, &total))
}

/// `test ? term : 0` is a condition, since a total that starts at 0 is never -0.
fn without_zeros(mut tally: Tally<'_>) -> Tally<'_> {
    if let Some(choice) = tally.term.and_then(|term| bare(term).as_cond()).filter(|it| number(&it.alt) == Some(0.0)) {
        tally.conditions.extend(Condition::all(&choice.test, true));
        tally.term = Some(&choice.cons);
    }
    tally
}

fn request<'a, 'c>(
    code: &'c Code<'a>,
    site: Node<'a>,
    array: &'a Expr,
    query: &Query<'a>,
    tally: Tally<'a>,
    edit: impl Fn(String) -> Option<Edit> + 'c,
) -> Option<Request<'a, 'c>> {
    let mut lookup = Lookup::new(code, site, array, query).filter(|lookup| lookup.residual.is_empty())?;
    if let Some(term) = tally.term {
        let is_summable = code.shapes_of(term) == [Shape::Number] && lookup.is_fixed(code, &tally.lambda, term);
        lookup.term = Some(is_summable.then_some((tally.lambda, term))?);
    }
    Some(Request::new(lookup, Table::Count, move |lookup, name| {
        edit(format!("{name}.get({}) ?? 0", lookup.probe_text(code))).into_iter().collect()
    }))
}
