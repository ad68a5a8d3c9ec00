//! The head of a fused loop, which walks what its source is made from if that saves a copy.

use faithful_translate::syntax::{Callable, bound};
use swc_ecma_ast::*;

use super::flow::{Consumer, Goal, Sink};
use super::step::Step;
use super::writer::{Value, Writer};
use crate::code::shapes::*;
use crate::code::{Code, singular};
use crate::patch::{END, block};

/// `object` in `Object.entries(object)`, if any string may index it.
pub fn dictionary<'a>(code: &Code<'a>, source: &'a Expr) -> Option<&'a Expr> {
    let entries =
        method_call(source).filter(|call| call.name == "entries" && global_name(call.receiver) == Some("Object"));
    let object = *entries?.arguments.first().filter(|object| is_path(object))?;
    let written = code.type_of(object)?;
    (written.starts_with("Record<string,") || written.starts_with("{ [")).then_some(object)
}

/// `Array.from(source, (_, i) => …)` and its length, if `source` is `{ length }` and that is surely a whole number.
pub fn generated<'a>(code: &Code<'a>, source: &'a Expr) -> Option<(MethodCall<'a>, &'a Expr)> {
    let [only] = &source.as_object()?.props[..] else { return None };
    let pair =
        only.as_prop()?.as_key_value().filter(|pair| pair.key.as_ident().is_some_and(|key| key.sym == "length"))?;
    let from = method_call(code.tree.user(source)?.expr()?)
        .filter(|from| from.name == "from" && global_name(from.receiver) == Some("Array"))?;
    let ignored = bound(Callable::of(from.arguments.get(1)?)?.parameters().first()?);
    let is_count = is_whole(code, &pair.value) && ignored.iter().all(|name| code.uses(&name.to_id()).is_empty());
    is_count.then_some((from, &pair.value))
}

/// Lengths and small constants, added and subtracted.
fn is_whole<'a>(code: &Code<'a>, expr: &'a Expr) -> bool {
    match expr.as_bin() {
        Some(sum) => {
            matches!(sum.op, BinaryOp::Add | BinaryOp::Sub) && is_whole(code, &sum.left) && is_whole(code, &sum.right)
        }
        None => {
            field_of(expr, "length").is_some_and(|array| is_path(array) && code.is_array(array))
                || number(code.resolved(expr)).is_some_and(|count| count.fract() == 0.0 && count.abs() < 1e9)
        }
    }
}

/// The parameter in which a consumer's own code gets the element.
fn pattern<'a>(consumer: &Consumer<'a>) -> Option<&'a Pat> {
    let parameter = |step: &Step<'a>, at| step.inline.as_ref()?.function.parameters().get(at).copied();
    match consumer {
        Consumer::Sink(Sink { goal: Goal::Loop(scan), .. }) => Some(&scan.left.as_var_decl()?.decls.first()?.name),
        Consumer::Sink(Sink { goal: Goal::Reduce(step, _), .. }) => parameter(step, 1),
        _ => parameter(consumer.parts().0?, 0),
    }
}

/// What the first of the consumers calls an element.
pub fn wished(consumers: &[Consumer]) -> Option<String> {
    let names = consumers.iter().filter_map(|consumer| Some((consumer, &pattern(consumer)?.as_ident()?.sym)));
    // In `(a, b) => a + b`, `b` says nothing.
    let mut telling = names.filter(|(consumer, name)| *name != "b" || !matches!(consumer, Consumer::Sink(_)));
    telling.next().map(|(_, name)| name.to_string())
}

/// What they call one part of an element that is a tuple.
pub fn wished_part(consumers: &[Consumer], at: usize) -> Option<String> {
    consumers.iter().find_map(|consumer| {
        let own = pattern(consumer).and_then(|all| all.as_array()?.elems.get(at)?.as_ref()?.as_ident());
        own.map(|name| name.sym.to_string()).or_else(|| match consumer {
            Consumer::Filter(_, next) => wished_part(next, at),
            _ => None,
        })
    })
}

/// Whether the consumers only take an element apart, so that a tuple of `length` parts need not be built.
pub fn take_apart(consumers: &[Consumer], length: usize) -> bool {
    consumers.iter().all(|consumer| {
        let is_split = pattern(consumer)
            .is_some_and(|all| bound(all).is_empty() || all.as_array().is_some_and(|all| all.elems.len() <= length));
        match consumer {
            Consumer::Filter(_, next) => is_split && take_apart(next, length),
            Consumer::Sink(Sink { goal: Goal::Map | Goal::Object, .. }) => length == 2,
            Consumer::Sink(Sink { goal: Goal::Search("find", _) | Goal::Reduce(_, None) | Goal::Loop(_), .. }) => false,
            _ => is_split,
        }
    })
}

/// The steps that look at their index, and get every element of the loop.
fn positional<'a, 's>(consumers: &'s [Consumer<'a>]) -> Vec<&'s Step<'a>> {
    let of = |consumer: &'s Consumer<'a>| {
        let later = if let Consumer::Map(_, next) = consumer { positional(next) } else { Vec::new() };
        consumer.parts().0.filter(|step| step.index.is_some()).into_iter().chain(later)
    };
    consumers.iter().flat_map(of).collect()
}

impl<'a> Writer<'a, '_> {
    /// A loop over the array `text`, which is `source` if that is written anywhere.
    pub fn each(&mut self, text: Value, source: Option<&'a Expr>, consumers: &[Consumer<'a>]) -> Option<String> {
        let (code, depth, outer) = (self.code, self.claimed.len(), self.position.take());
        let counted = positional(consumers).into_iter().find(|step| self.is_own(step));
        let index = counted.and_then(|step| step.index).map(|index| self.claim(&index.sym));
        let object = source.and_then(|source| dictionary(code, source));
        let mut lines = Vec::new();
        let (head, element) = if let Some((_, length)) = source.and_then(|source| generated(code, source)) {
            let at = index.clone().unwrap_or_else(|| self.claim("i"));
            (format!("let {at} = 0; {at} < {}; {at}++", self.value(length).0), ("undefined".into(), Tightness::Atom))
        } else if let Some(object) = object.filter(|_| index.is_none() && take_apart(consumers, 2)) {
            let [key, value] = [(0, "key"), (1, "value")]
                .map(|(at, wish)| self.claim(&wished_part(consumers, at).unwrap_or_else(|| wish.into())));
            let object = self.value(object).0;
            lines.push(format!("const {value} = {object}[{key}]{}{END}", assertion(code)));
            let parts = [&key, &value].map(|part| (part.clone(), Tightness::Atom));
            (format!("const {key} of Object.keys({object})"), self.tuple(parts.into()))
        } else {
            let noun = source.and_then(|source| singular(&code.noun(source)?));
            let element = self.claim(&wished(consumers).or(noun).unwrap_or_else(|| "item".into()));
            let head = match (source.and_then(|source| stretch(code, source)), &index) {
                (Some((array, skipped)), _) if skipped > 0 || index.is_some() => {
                    let (array, at) = (self.value(array).0, index.clone().unwrap_or_else(|| self.claim("i")));
                    let place = if skipped == 0 { at.clone() } else { format!("{at} + {skipped}") };
                    lines.push(format!("const {element} = {array}[{place}]{}{END}", assertion(code)));
                    format!("let {at} = 0; {place} < {array}.length; {at}++")
                }
                (_, Some(at)) => {
                    format!("const [{at}, {element}] of {}.entries()", parenthesised(text.0, text.1, Tightness::Atom))
                }
                _ => format!("const {element} of {}", text.0),
            };
            (head, (element, Tightness::Atom))
        };
        self.position = index;
        self.feed(&element, consumers, &mut lines)?;
        self.claimed.truncate(depth);
        self.position = outer;
        Some(format!("for ({head}) {}", block(&lines.join("\n"))))
    }
}

/// The named array that `source` is, and how many of its first elements `slice` leaves out.
fn stretch<'a>(code: &Code<'a>, source: &'a Expr) -> Option<(&'a Expr, u32)> {
    let (array, skipped) = match method_call(source).filter(|slice| slice.name == "slice" && !slice.is_optional) {
        Some(MethodCall { receiver, arguments, .. }) if arguments.len() == 1 => (receiver, number(arguments[0])?),
        _ => (source, 0.0),
    };
    let is_count = (0.0..1e6).contains(&skipped) && skipped.fract() == 0.0;
    (is_count && is_path(array) && code.is_array(array)).then_some((array, skipped as u32))
}

/// `!`, in a file that asserts what it reads by index, as `noUncheckedIndexedAccess` makes it.
fn assertion(code: &Code) -> &'static str {
    let mut asserted = code.tree.nodes.iter().filter_map(|node| node.expr()?.as_ts_non_null()?.expr.as_member());
    if asserted.any(|read| read.prop.is_computed()) { "!" } else { "" }
}
