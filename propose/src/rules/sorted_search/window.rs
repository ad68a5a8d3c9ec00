//! The stretch of a sorted array in which a test can hold, and the code that finds its ends.

use faithful_translate::syntax::bare;
use swc_common::Span;
use swc_ecma_ast::*;

use crate::code::facts::{Facts, ordered};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node, Shape};
use crate::patch::Patch;

/// Stands for the index in the text of a test.
pub const INDEX: &str = "\u{e003}";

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
    /// For a scan of an array that is assumed to be sorted. The lambda takes an element, or else an index.
    pub fn assumed(
        facts: &Facts<'a, '_>,
        code: &Code<'a>,
        array: &'a Expr,
        (lambda, takes_index): (&Lambda<'a>, bool),
        conditions: &[Condition<'a>],
    ) -> Option<Self> {
        let path = facts.path(array).filter(|_| is_path(array) && code.is_array(array))?;
        let mut window = Self { array: code.operand(array, Tightness::Atom), ..Self::default() };
        let element = format!("{}[{INDEX}]", window.array);
        let parameter = if takes_index { INDEX } else { &element };
        for &condition in conditions {
            let parts = lambda.parts(code, condition.expr);
            parts.iter().all(|part| code.is_quiet(*part)).then_some(())?;
            let sorted = Comparison::of(code, lambda, condition).filter(|test| test.is_typed(code)).and_then(|test| {
                let key = lambda.text(code, test.key, parameter, Tightness::Unary);
                let steps = key.strip_prefix(&element)?.replace([']', '!'], "").replace('[', ".");
                Some((test, key, facts.order(&format!("{path}[]{steps}"))?))
            });
            match sorted {
                Some((test, key, rises)) => {
                    window.add(&test, &key, &lambda.text(code, test.probe, parameter, Tightness::Unary), rises);
                    window.probes.extend(lambda.parts(code, test.probe));
                }
                None => window.has_rest = true,
            }
        }
        (!window.probes.is_empty()).then_some(window)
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
