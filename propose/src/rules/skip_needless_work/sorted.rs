//! `filter` goes before `sort`. A stable sort by a consistent order keeps the same elements in the same order.

use swc_common::Spanned;

use super::chains::{is_elementwise, own};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::{END, Edit, FALLBACK, Patch, block};
use crate::rules::Editable;
use crate::rules::sort_to_extreme::order::{ELEMENT, Order};
use crate::rules::sort_to_extreme::safety::misfits;

pub fn filter_first<'a>(code: &Code<'a>, editable: &Editable<'a>, filter: &MethodCall<'a>) -> Option<Patch<'a>> {
    let sort = method_call(filter.receiver).filter(|_| filter.name == "filter" && !filter.is_optional)?;
    let is_copy = sort.name == "toSorted" || sort.name == "sort" && code.is_fresh(sort.receiver);
    let comparator = code.function(sort.arguments.first().filter(|_| is_copy)?)?;
    if !is_elementwise(code, filter.arguments.first()?, 1) || !code.is_optional(comparator) {
        return None;
    }
    let tests = misfits(code, editable, sort.receiver, &Order::of(code, comparator)?)?;
    let source = copied(sort.receiver).filter(|source| code.is_array(source)).unwrap_or(sort.receiver);
    let (array, keep) = (code.operand(source, Tightness::Atom), code.text(&own(filter)));
    let swapped = format!("{array}.{keep}.sort({})", code.text(sort.arguments[0]));
    let mut patch = Patch::of([Edit::new(filter.expr.span(), swapped)]);
    if !tests.is_empty() {
        let anchor = code.anchor(filter.expr).filter(|anchor| is_path(source) && code.runs_first(source, *anchor))?;
        let original = match anchor {
            Node::Expr(result) => format!("return {}{END}", code.text(result)),
            other => code.text(other.stmt().filter(|stmt| stmt.is_return_stmt())?),
        };
        let element = code.element_name(source, filter.expr.span());
        let test = format!("{} {}", code.style.arrow(&element), tests.join(" || ").replace(ELEMENT, &element));
        let body = format!("{FALLBACK} such a key has no place in the order, so all elements affect it.\n{original}");
        patch.before(anchor, format!("if ({array}.some({test})) {}", block(&body)));
    }
    Some(patch)
}
