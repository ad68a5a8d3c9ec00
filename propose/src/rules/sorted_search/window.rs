//! The stretch of a sorted array in which a test can hold, and the code that finds its ends.

use std::cell::Cell;

use faithful_translate::syntax::bare;
use itertools::Itertools;
use swc_common::Span;
use swc_ecma_ast::*;

use crate::code::facts::{Facts, ordered};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node, Shape};
use crate::patch::{END, Patch};

/// Stands for the index in the text of a test.
pub const INDEX: &str = "\u{e003}";

/// Names the outcome of a check of the order.
pub const IS_SORTED: &str = "isSorted";

const FIRST_INDEX: &str =
    "/** Bisects for the first index that passes `test`, which all later ones pass too. `length` if none does. */
function NAME(length«: number», test«: (index: number) => boolean»)«: number» {
\tlet low = 0;
\tlet high = length;
\twhile (low < high) {
\t\tconst middle = low + ((high - low) >>> 1);
\t\tif (test(middle)) high = middle;
\t\telse low = middle + 1;
\t}
\treturn low;
}";

/// A comparison of a key of the element with something that is the same for all elements.
pub struct Comparison<'a> {
    pub key: &'a Expr,
    pub probe: &'a Expr,
    /// Whether it asks for a key above the probe, or below. `None` for an equal one.
    pub is_above: Option<bool>,
    pub is_strict: bool,
    pub holds: bool,
}

impl<'a> Comparison<'a> {
    pub fn of(code: &Code<'a>, lambda: &Lambda<'a>, condition: Condition<'a>) -> Option<Self> {
        let test = bare(condition.expr).as_bin()?;
        let equality = condition.equality();
        let (low, high, is_strict) =
            equality.map(|[left, right]| (left, right, false)).or_else(|| ordered(test.op, &test.left, &test.right))?;
        let is_above = lambda.uses_element(code, high);
        let (key, probe) = if is_above { (high, low) } else { (low, high) };
        let holds = condition.holds || equality.is_some();
        (lambda.uses_element(code, key) && !lambda.uses_element(code, probe)).then_some(Self {
            key,
            probe,
            is_above: equality.is_none().then_some(is_above),
            is_strict,
            holds,
        })
    }

    /// Whether both sides are of one type, on which `<` is an order and agrees with `===`.
    fn is_typed(&self, code: &Code<'a>) -> bool {
        let both = [self.key, self.probe].map(|side| code.shapes_of(bare(side)));
        let is_date = |side| code.type_of(side).as_deref() == Some("Date");
        both.iter().flatten().all(|shape| *shape == Shape::Number)
            || both.iter().flatten().all(|shape| matches!(shape, Shape::String | Shape::Word(_)))
            || self.is_above.is_some() && is_date(self.key) && is_date(self.probe)
    }
}

/// The key and the prefix in `key.startsWith(prefix)`.
fn prefixed<'a>(code: &Code<'a>, lambda: &Lambda<'a>, condition: Condition<'a>) -> Option<(&'a Expr, &'a Expr)> {
    let test = method_call(condition.expr).filter(|test| condition.holds && test.name == "startsWith")?;
    let [prefix] = test.arguments[..] else { return None };
    let are_text = [test.receiver, prefix].iter().all(|side| code.shapes_of(side) == [Shape::String]);
    (are_text && !lambda.uses_element(code, prefix)).then_some((test.receiver, prefix))
}

/// Tests over [`INDEX`].
#[derive(Default)]
pub struct Window<'a> {
    pub array: String,
    /// Those that hold from some index on, and those that hold up to some index.
    pub onward: Vec<Test>,
    pub until: Vec<Test>,
    /// Whether other conditions must hold too.
    pub has_rest: bool,
    /// The code that the tests read.
    pub probes: Vec<Node<'a>>,
    /// Where nothing is assumed: the array, and each key that must be seen to rise, as text and as code.
    unsure: Vec<(&'a Expr, String, Lambda<'a>, &'a Expr)>,
    is_declared: Cell<bool>,
}

pub struct Test {
    text: String,
    holds: bool,
    /// The equality that this is one half of.
    whole: Option<String>,
}

impl Test {
    fn written(&self, holds: bool) -> String {
        if self.holds == holds { self.text.clone() } else { format!("!({})", self.text) }
    }

    /// For an index at which the other end's tests are known to hold.
    pub fn check(&self) -> String {
        self.whole.clone().unwrap_or_else(|| self.written(true))
    }
}

impl<'a> Window<'a> {
    pub fn over(array: String) -> Self {
        Self { array, ..Self::default() }
    }

    /// For a scan of an array that is assumed to be sorted, or can be checked. The lambda takes an element or an index.
    pub fn assumed(
        facts: &Facts<'a, '_>,
        code: &Code<'a>,
        array: &'a Expr,
        (lambda, takes_index): (&Lambda<'a>, bool),
        conditions: &[Condition<'a>],
    ) -> Option<Self> {
        Self::shifted(facts, code, array, (lambda, takes_index.then_some(0.0)), conditions)
    }

    /// With a `shift`, the lambda takes an index, and the element that counts is so far after it.
    pub fn shifted(
        facts: &Facts<'a, '_>,
        code: &Code<'a>,
        array: &'a Expr,
        (lambda, shift): (&Lambda<'a>, Option<f64>),
        conditions: &[Condition<'a>],
    ) -> Option<Self> {
        (is_path(array) && code.is_array(array)).then_some(())?;
        let path = facts.path(array);
        let mut window = Self::over(code.operand(array, Tightness::Atom));
        let element = format!("{}[{INDEX}]", window.array);
        let parameter = if shift.is_some() { INDEX } else { &element };
        let written = match shift.filter(|shift| *shift != 0.0) {
            Some(shift) => format!("{}[{INDEX} {} {}]", window.array, if shift > 0.0 { '+' } else { '-' }, shift.abs()),
            None => element.clone(),
        };
        let mut tests = Vec::new();
        for &condition in conditions {
            let parts = lambda.parts(code, condition.expr);
            let is_harmless = |part: &Node<'a>| code.is_quiet(*part) || shift.is_some() && code.is_pure(*part);
            parts.iter().all(is_harmless).then_some(())?;
            if let Some((key, prefix)) = prefixed(code, lambda, condition) {
                let key = lambda.text(code, key, parameter, Tightness::Atom);
                let order = key.strip_prefix(&element).zip(path.as_ref());
                if order.and_then(|(steps, path)| facts.order(&format!("{path}[]{steps}"))) == Some(true) {
                    // The words that start with a prefix stand together, from where the prefix itself would.
                    let start = lambda.text(code, prefix, parameter, Tightness::Atom);
                    let whole = Some(format!("{key}.startsWith({start})"));
                    window.onward.push(Test { text: format!("{key} >= {start}"), holds: true, whole: whole.clone() });
                    window.until.push(Test {
                        text: format!("{key}.slice(0, {start}.length) > {start}"),
                        holds: false,
                        whole,
                    });
                    window.probes.extend(lambda.parts(code, prefix));
                    continue;
                }
            }
            let sorted = Comparison::of(code, lambda, condition).filter(|test| test.is_typed(code)).and_then(|test| {
                let key = lambda.text(code, test.key, parameter, Tightness::Unary);
                let rest = key.strip_prefix(&written).filter(|rest| !rest.contains(INDEX))?;
                let steps = rest.replace([']', '!'], "").replace('[', ".");
                let order = path.as_ref().and_then(|path| facts.order(&format!("{path}[]{steps}")));
                let is_plain = rest.chars().all(|c| c.is_alphanumeric() || "._[]!".contains(c));
                let can_check = is_plain && test.is_above.is_some() && !code.is_constant(test.probe);
                (order.is_some() || can_check).then(|| (test, format!("{element}{rest}"), order))
            });
            match sorted {
                Some(found) => tests.push(found),
                None => window.has_rest = true,
            }
        }
        let is_assumed = !window.probes.is_empty() || tests.iter().any(|(.., order)| order.is_some());
        for (test, key, order) in tests {
            if is_assumed && order.is_none() {
                window.has_rest = true;
                continue;
            }
            let probe = lambda.text(code, test.probe, parameter, Tightness::Unary);
            window.add(&test, &key, &probe, order.unwrap_or(true));
            window.probes.extend(lambda.parts(code, test.probe));
            window.unsure.extend(order.is_none().then(|| (array, key, lambda.clone(), test.key)));
        }
        (!window.probes.is_empty() && (is_assumed || !window.has_rest)).then_some(window)
    }

    /// Whether the order has to be checked at run time, with [`Self::or_else`].
    pub fn is_checked(&self) -> bool {
        !self.unsure.is_empty()
    }

    /// `bisected`, or `scanned` if the array turns out not to be sorted. That is checked once, before a loop.
    pub fn or_else(
        &self,
        code: &Code<'a>,
        patch: &mut Patch<'a>,
        node: Node<'a>,
        bisected: String,
        scanned: &str,
    ) -> Option<String> {
        let Some(&(array, ..)) = self.unsure.first() else { return Some(bisected) };
        let sources: Vec<_> = self.unsure.iter().map(|(.., lambda, key)| (lambda.clone(), vec![*key])).collect();
        let anchor = code.table_place(node, array, &sources)?;
        let [name, index, ignored] = [IS_SORTED, "k", "_"].map(|wish| code.fresh(wish, node.span()));
        let mut keys =
            self.unsure.iter().map(|(_, key, ..)| key).unique().map(|key| {
                format!("{} <= {}", key.replace(INDEX, &format!("{index} - 1")), key.replace(INDEX, &index))
            });
        let rises = keys.join(" && ");
        let rises = if rises.contains(" && ") { format!("({rises})") } else { rises };
        let test = format!("({ignored}, {index}) => {index} === 0 || {rises}");
        let mut line = format!("const {name} = {}.every({test}){END}", self.array);
        if !code.style.fits(&line) {
            line = format!("const {name} = {}.every(\n\t{test},\n){END}", self.array);
        }
        if !self.is_declared.replace(true) {
            patch.before(anchor, line);
        }
        Some(format!("{name} ? {bisected} : {scanned}"))
    }

    pub fn add(&mut self, test: &Comparison, key: &str, probe: &str, rises: bool) {
        for is_above in [true, false].into_iter().filter(|side| test.is_above.is_none_or(|only| only == *side)) {
            let text =
                format!("{key} {}{} {probe}", if is_above { ">" } else { "<" }, if test.is_strict { "" } else { "=" });
            let side = if (is_above == rises) == test.holds { &mut self.onward } else { &mut self.until };
            side.push(Test {
                text,
                holds: test.holds,
                whole: test.is_above.is_none().then(|| format!("{key} === {probe}")),
            });
        }
    }

    fn bisection(&self, code: &Code<'a>, patch: &mut Patch<'a>, span: Span, test: &str) -> String {
        let (helper, index) = (patch.helper(code, "firstIndex", FIRST_INDEX, span), code.fresh("k", span));
        format!("{helper}({}.length, {} {})", self.array, code.style.arrow(&index), test.replace(INDEX, &index))
    }

    /// The first index of the stretch, unless that is 0.
    pub fn start(&self, code: &Code<'a>, patch: &mut Patch<'a>, span: Span) -> Option<String> {
        let tests: Vec<_> = self.onward.iter().map(|test| test.written(true)).collect();
        (!tests.is_empty()).then(|| self.bisection(code, patch, span, &tests.join(" && ")))
    }

    /// The index after the stretch, unless that is the length.
    pub fn end(&self, code: &Code<'a>, patch: &mut Patch<'a>, span: Span) -> Option<String> {
        let tests: Vec<_> = self.until.iter().map(|test| test.written(false)).collect();
        (!tests.is_empty()).then(|| self.bisection(code, patch, span, &tests.join(" || ")))
    }

    pub fn size(&self, code: &Code<'a>, patch: &mut Patch<'a>, span: Span) -> Option<(String, Tightness)> {
        Some(match (self.start(code, patch, span), self.end(code, patch, span)) {
            _ if self.has_rest => return None,
            (None, end) => (end?, Tightness::Atom),
            (Some(start), None) => (format!("{}.length - {start}", self.array), Tightness::Comparison),
            (Some(start), Some(end)) => (format!("Math.max(\n\t0,\n\t{end} -\n\t\t{start},\n)"), Tightness::Atom),
        })
    }

    pub fn slice(&self, code: &Code<'a>, patch: &mut Patch<'a>, span: Span) -> String {
        let arguments = match (self.start(code, patch, span), self.end(code, patch, span)) {
            (Some(start), Some(end)) => format!("\n\t{start},\n\t{end},\n"),
            (_, Some(end)) => format!("0, {end}"),
            (start, None) => start.unwrap_or_default(),
        };
        format!("{}.slice({arguments})", self.array)
    }
}
