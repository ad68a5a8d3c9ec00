//! `xs.toSorted((a, b) => key(a) - key(b))` pairs each element with its key, sorts the pairs, and drops the keys.
//!
//! Faster because: a key is computed once for each element, and not twice for each comparison.
//! Applies when: the comparator has no effects, and the keys cannot throw.
//! Invariant: the comparator gives the same answers for the same positions, so the order is the same.

mod keys;

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use self::keys::Decoration;
use super::{Editable, Rule};
use crate::code::shapes::*;
use crate::code::{Code, Node, Shape, capitalised};
use crate::patch::{END, Edit, Patch, indented};

pub const RULE: Rule =
    Rule { name: "sort-key-precompute", why: "each sort key is computed once, not again at every comparison", apply };

fn apply<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    editable.calls().filter(|sort| matches!(sort.name, "sort" | "toSorted") && !sort.is_optional).find_map(|sort| {
        // A second round of pairs would cost more than the keys that the first had to leave.
        let pairing = method_call(sort.receiver).and_then(|map| code.function(map.arguments.first()?));
        if pairing.is_some() && code.call_on(sort.expr).is_some_and(|next| is_unpairing(code, &next)) {
            return None;
        }
        let decoration = Decoration::of(code, Callable::of(sort.arguments.first()?)?, sort.receiver)?;
        // `sort` moves `undefined` to the end unasked, and a typed array's `map` cannot hold pairs.
        let holds_undefined =
            code.element_type(sort.receiver).is_some_and(|text| code.shapes(&text).contains(&Shape::Nullish));
        if holds_undefined || code.type_of(sort.receiver).is_some() && !code.is_array(sort.receiver) {
            return None;
        }
        let element = &decoration.element;
        let chain = |last: &str| {
            let source = copied(sort.receiver).filter(|source| code.is_array(source)).unwrap_or(sort.receiver);
            let calls = format!(".map({})\n.sort({}){last}", decoration.pairing, decoration.comparator);
            format!("{}\n{}", code.operand(source, Tightness::Atom), indented(&calls))
        };
        let sorted = chain(&format!("\n.map(({{ {element} }}) => {element})"));
        if sort.name == "toSorted" || code.is_fresh(sort.receiver) {
            return Some(Patch::of([Edit::new(sort.expr.span(), sorted)]));
        }
        as_copy(code, &sort, &sorted).or_else(|| {
            // The caller sees this array, so the new order is written back into it.
            let anchor = code
                .anchor(sort.expr)
                .filter(|anchor| is_path(sort.receiver) && code.runs_first(sort.expr, *anchor))?;
            let (array, pairs) = (code.text(sort.receiver), code.fresh("sorted", sort.expr.span()));
            let refill = code
                .style
                .clause(&format!("for (const {{ {element} }} of {pairs})"), &format!("{array}.push({element}){END}"));
            let statement = format!("const {pairs} = {}{END}\n{array}.length = 0{END}\n{refill}", chain(""));
            if let Some(stmt) = alone(code, &sort) {
                return Some(Patch::of([code.replacing_statement(stmt, &statement)]));
            }
            let mut patch = Patch::of([Edit::new(sort.expr.span(), array)]);
            patch.before(anchor, statement);
            Some(patch)
        })
    })
}

/// Whether the callback of `next` takes just one field of each element.
fn is_unpairing<'a>(code: &Code<'a>, next: &MethodCall<'a>) -> bool {
    let first = next.arguments.first().and_then(|callback| code.function(callback)?.parameters().first().copied());
    first.and_then(Pat::as_object).is_some_and(|pattern| pattern.props.len() == 1)
}

/// The statement that is nothing but the sort.
fn alone<'a>(code: &Code<'a>, sort: &MethodCall<'a>) -> Option<&'a Stmt> {
    code.tree.user(sort.expr)?.stmt().filter(|stmt| stmt.is_expr())
}

/// Uses a sorted copy in place of a local array that has no other name.
fn as_copy<'a>(code: &Code<'a>, sort: &MethodCall<'a>, sorted: &str) -> Option<Patch<'a>> {
    let id = ident(sort.receiver)?.to_id();
    let declaration = code.anchor(code.value(&id).filter(|start| code.is_fresh(start))?)?;
    let anchor = code.anchor(sort.expr).filter(|anchor| code.tree.parent(*anchor) == code.tree.parent(declaration))?;
    let span = sort.expr.span();
    let others = code.uses(&id).iter().filter(|found| !span.contains(found.span()));
    let (earlier, later): (Vec<Node>, Vec<Node>) = others.partition(|found| found.span().lo < span.lo);
    let is_passing = |found: &Node<'a>| {
        let mut around = code.tree.ancestors(*found).take_while(|outer| !outer.span().contains(span));
        let is_push = found.expr().and_then(|array| code.call_on(array)).is_some_and(|method| method.name == "push");
        (is_push || code.only_reads(*found))
            && around.all(|outer| outer.function().is_none_or(|inner| code.iteration(inner).is_some()))
    };
    if !earlier.iter().all(is_passing) || code.mentions(*sort.arguments.first()?, &id) {
        return None;
    }
    let Some(stmt) = alone(code, sort) else {
        return later.is_empty().then(|| Patch::of([Edit::new(span, sorted)]));
    };
    if let [Node::Expr(only)] = later[..]
        && let Some(next @ Node::Stmt(Stmt::Return(_))) = code.onward(anchor).get(1).copied()
        && code.tree.user(only) == Some(next)
    {
        return Some(Patch::of([Edit::new(stmt.span().to(next.span()), format!("return {sorted}{END}"))]));
    }
    let name = code.fresh(&format!("sorted{}", capitalised(id.0.trim_start_matches("sorted"))), span);
    let renamed =
        later.into_iter().flat_map(|found| code.substitutions(found, |_| Some((name.clone(), Tightness::Atom))));
    Some(Patch::of(renamed.chain([Edit::new(stmt.span(), format!("const {name} = {sorted}{END}"))])))
}
