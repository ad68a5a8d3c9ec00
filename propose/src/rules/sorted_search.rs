//! A scan for a key above, below or equal to some value becomes a bisection.
//!
//! Faster because: a few elements are looked at, and not all.
//! Applies when: an assumption says that the array is sorted by that key, or a loop counts in the same array again
//! and again, which pays for sorting its keys once, or searches it, which pays for checking once that it is sorted.
//! Invariant: the test fails below `low` and passes from `high` on. It is the original's test, so NaN needs no case.

mod insertion;
mod loops;
mod steps;
mod window;

use swc_common::Spanned;
use swc_ecma_ast::*;

use self::window::{Comparison, INDEX, IS_SORTED, Test, Window};
use super::{Editable, Rule};
use crate::code::counters::{Counter, Tally, for_of};
use crate::code::facts::Facts;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node, Shape, capitalised, is_loop};
use crate::patch::{END, Patch};

const NAME: &str = "sorted-search";
pub const ASSUMED: Rule = Rule { name: NAME, why: "the sorted array is bisected, not scanned", apply: assumed };
pub const COUNTS: Rule =
    Rule { name: NAME, why: "the keys are sorted once, and each count is a bisection", apply: counts };

fn assumed<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    // Where nothing is assumed, only a search that is repeated pays for checking the order.
    let is_assumed = !code.setting.assumptions.expressions.is_empty();
    let may_pay = |node: Node<'a>| is_assumed || !code.loops(node).is_empty();
    let calls: Vec<_> =
        editable.calls().filter(|it| (is_assumed || it.name.starts_with("find")) && may_pay(it.expr.into())).collect();
    let repeated: Vec<_> = editable.stmts().filter(|stmt| is_loop(stmt) && may_pay((*stmt).into())).collect();
    (!calls.is_empty() || !repeated.is_empty()).then_some(())?;
    let facts = Facts::of(code, &editable.functions);
    let call =
        |method| insertion::insert(code, &facts, &method).or_else(|| search(code, &facts, &from_the_back(method)));
    let ways = [loops::narrow, steps::advance, steps::neighbours];
    let stmt = |stmt| ways.iter().find_map(|way| way(code, &facts, stmt));
    calls.into_iter().find_map(call).or_else(|| repeated.into_iter().find_map(stmt))
}

/// `[...xs].reverse().find(test)` as the `findLast` that it is.
fn from_the_back(method: MethodCall) -> MethodCall {
    let original = method_call(method.receiver).and_then(|reversal| match reversal.name {
        "reverse" => copied(reversal.receiver),
        name => (name == "toReversed").then_some(reversal.receiver),
    });
    match original.filter(|_| method.name == "find") {
        Some(receiver) => MethodCall { receiver, name: "findLast", ..method },
        None => method,
    }
}

fn search<'a>(code: &Code<'a>, facts: &Facts<'a, '_>, method: &MethodCall<'a>) -> Option<Patch<'a>> {
    let (&[argument], false) = (&method.arguments[..], method.is_optional) else { return None };
    let window = match method.name {
        "indexOf" | "lastIndexOf" | "includes" => equal_to(code, facts, method, argument)?,
        "find" | "findIndex" | "findLast" | "findLastIndex" | "some" | "every" | "filter" => {
            let (lambda, test) = code.lambda(argument)?;
            let conditions = Condition::all(test, method.name != "every");
            Window::assumed(facts, code, method.receiver, (&lambda, false), &conditions)?
        }
        _ => return None,
    };
    let (mut patch, span, array) = (Patch::default(), method.expr.span(), &window.array);
    let is_fallback = || {
        let mut choices = code.tree.ancestors(method.expr).filter_map(|outer| outer.expr()?.as_cond());
        choices.any(|choice| code.slice(&choice.test).starts_with(IS_SORTED))
    };
    // Only a search for one element suggests that the array is sorted.
    if window.is_checked() && (!method.name.starts_with("find") || is_fallback()) {
        return None;
    }
    if method.name == "filter" && !window.has_rest {
        let edit = match code.length_of(method.expr) {
            Some(length) => window.size(code, &mut patch, span).map(|(size, has)| code.replacing(length, size, has))?,
            None => code.replacing(method.expr, window.slice(code, &mut patch, span), Tightness::Atom),
        };
        patch.edits.push(edit);
        return Some(patch);
    }
    if window.has_rest {
        let slice = window.slice(code, &mut patch, span);
        patch.replace(method.receiver.span(), slice);
        return (!method.name.contains("ndex")).then_some(patch);
    }
    let is_last = method.name.contains("ast");
    let (position, checks) = match is_last {
        true => (window.end(code, &mut patch, span)? + " - 1", &window.onward),
        false => (window.start(code, &mut patch, span)?, &window.until),
    };
    let at = code.fresh("at", span);
    patch.before(
        code.anchor(method.expr).filter(|anchor| code.runs_first(method.expr, *anchor))?,
        format!("const {at} = {position}{END}"),
    );
    let inside = if is_last { format!("{at} >= 0") } else { format!("{at} < {array}.length") };
    let found = std::iter::once(inside)
        .chain(checks.iter().map(Test::check))
        .collect::<Vec<_>>()
        .join(" && ")
        .replace(INDEX, &at);
    let (text, has) = match method.name {
        "find" | "findLast" => (format!("{found} ? {array}[{at}] : undefined"), Tightness::Loose),
        "some" | "includes" => (found, Tightness::And),
        "every" => (format!("!({found})"), Tightness::Unary),
        _ => (format!("{found} ? {at} : -1"), Tightness::Loose),
    };
    let text = if window.is_checked() { format!("({text})") } else { text };
    let text = window.or_else(code, &mut patch, method.expr.into(), text, &code.text(method.expr))?;
    patch.edits.push(code.replacing(method.expr, text, has));
    Some(patch)
}

fn equal_to<'a>(
    code: &Code<'a>,
    facts: &Facts<'a, '_>,
    method: &MethodCall<'a>,
    probe: &'a Expr,
) -> Option<Window<'a>> {
    let path =
        facts.path(method.receiver).filter(|_| is_path(method.receiver) && code.is_array(method.receiver))? + "[]";
    let (rises, shapes) = (facts.order(&path)?, code.shapes(&code.element_type(method.receiver)?));
    // An array of one NaN is sorted, and `includes` finds it.
    let is_plain = shapes == [Shape::String]
        || shapes == [Shape::Number]
            && (method.name != "includes" || facts.is_finite_at(&path) || !code.may_be_nan(probe));
    let mut window = Window::over(code.operand(method.receiver, Tightness::Atom));
    let test = Comparison { key: probe, probe, is_above: None, is_strict: false, holds: true };
    window.add(&test, &format!("{}[{INDEX}]", window.array), &code.operand(probe, Tightness::Unary), rises);
    (is_plain && code.shapes_of(probe) == shapes && code.is_quiet(probe)).then_some(window)
}

/// A count of the elements that meet some conditions.
struct Count<'a> {
    /// The expression that gives it, or the loop that adds it to a variable.
    node: Node<'a>,
    array: &'a Expr,
    lambda: Lambda<'a>,
    takes_index: bool,
    conditions: Vec<Condition<'a>>,
    total: Option<&'a Ident>,
}

impl<'a> Count<'a> {
    fn of(code: &Code<'a>, node: Node<'a>) -> Option<Self> {
        let (array, tally, takes_index) = match node {
            Node::Stmt(stmt) => {
                let array = for_of(stmt).map(|(_, array, _)| array).or_else(|| Counter::of(stmt)?.array(code))?;
                let tally =
                    Tally::of_loop(code, stmt).filter(|tally| code.zeroed_before(stmt, tally.total).is_some())?;
                (array, tally, stmt.is_for_stmt())
            }
            _ => {
                let method = method_call(node.expr().filter(|expr| expr.is_call())?)?;
                match (method.name, &method.arguments[..]) {
                    ("reduce", &[callback, seed]) if number(seed).is_some_and(|zero| zero.to_bits() == 0) => {
                        (method.receiver, Tally::of_reducer(code, callback)?, false)
                    }
                    ("filter", &[callback]) => {
                        let (node, (lambda, test)) = (code.length_of(method.expr)?.into(), code.lambda(callback)?);
                        let conditions = Condition::all(test, true);
                        return Some(Self {
                            node,
                            array: method.receiver,
                            lambda,
                            takes_index: false,
                            conditions,
                            total: None,
                        });
                    }
                    _ => return None,
                }
            }
        };
        let Tally { lambda, conditions, total, term } = tally;
        term.is_none().then_some(Self {
            node,
            array,
            lambda,
            takes_index,
            conditions,
            total: node.stmt().map(|_| total),
        })
    }
}

fn counts<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    editable.nodes.iter().find_map(|&node| sort_once(code, &Count::of(code, node)?))
}

fn sort_once<'a>(code: &Code<'a>, count: &Count<'a>) -> Option<Patch<'a>> {
    let (lambda, span) = (&count.lambda, count.node.span());
    let (mut tests, mut fixed) = (Vec::new(), Vec::new());
    for &condition in &count.conditions {
        let test = Comparison::of(code, lambda, condition)
            .filter(|test| test.holds && test.is_above.is_some() && number(test.probe).is_none());
        test.map_or_else(|| fixed.push(condition), |test| tests.push(test));
    }
    let key = tests.first()?.key;
    let is_numeric = |test: &Comparison<'a>| {
        code.alike(test.key, key) && [key, test.probe].iter().all(|side| code.shapes_of(side) == [Shape::Number])
    };
    let mut parts = count.conditions.iter().flat_map(|condition| lambda.parts(code, condition.expr));
    if !tests.iter().all(is_numeric) || !parts.all(|part| code.is_quiet(part)) {
        return None;
    }
    let sorted_by: Vec<_> = fixed.iter().map(|condition| condition.expr).chain([key]).collect();
    let anchor = code.table_place(count.node, count.array, &[(lambda.clone(), sorted_by)])?;

    let noun = code
        .noun(key)
        .filter(|noun| Some(&**noun) != lambda.name() && !count.takes_index)
        .map_or("Values".into(), |noun| capitalised(&noun) + "s");
    let mut window = Window::over(code.fresh(&format!("sorted{noun}"), span));
    for test in &tests {
        window.add(
            test,
            &format!("{}[{INDEX}]", window.array),
            &lambda.text(code, test.probe, "", Tightness::Unary),
            true,
        );
    }
    let name = lambda.name().map_or_else(|| code.element_name(count.array, span), str::to_string);
    let arrow =
        if count.takes_index { format!("({}, {name}) =>", code.fresh("_", span)) } else { code.style.arrow(&name) };
    let (mut value, mut keys) =
        (lambda.text(code, key, &name, Tightness::Loose), code.compact(count.array, Tightness::Atom));
    if !fixed.is_empty() {
        let each: Vec<_> =
            fixed.iter().map(|condition| lambda.condition(code, *condition, &name, Tightness::And)).collect();
        value = format!("({} ? {value} : NaN)", each.join(" && "));
    }
    if value != name && value != format!("{keys}[{name}]") {
        keys += &format!(".map({arrow} {value})");
    }
    // NaN is sorted last, where it fails a test for "below" as a large key does, but also one for "above".
    if !window.onward.is_empty() {
        keys += &format!(".filter({} !Number.isNaN(key))", code.style.arrow("key"));
    }
    let mut patch = Patch::default();
    let line = format!("const {} = new Float64Array({keys}).sort(){END}", window.array);
    patch.before(
        anchor,
        if code.style.fits(&line) {
            line
        } else {
            format!("const {} = new Float64Array(\n{},\n).sort(){END}", window.array, crate::patch::indented(&keys))
        },
    );
    let (size, has) = window.size(code, &mut patch, span)?;
    patch.edits.push(match count.node.stmt().zip(count.total) {
        Some((stmt, total)) => code.totalled(stmt, total, &size)?,
        None => code.replacing(count.node.expr()?, size, has),
    });
    Some(patch)
}
