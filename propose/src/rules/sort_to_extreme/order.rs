//! The keys that a comparator sorts by, found by running it on every way in which they could compare.
//!
//! Only a comparator that orders by one key after another is accepted. With any other, the engine decides the result.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering::{self, Equal, Greater, Less};

use faithful_translate::syntax::{Callable, bare, bound};
use itertools::{Itertools, repeat_n};
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::trace::{Domain, Frame, Trace, Value, compared};
use crate::code::{Code, Node, Shape, paths};

/// Stands for the element in the text of a key.
pub const ELEMENT: &str = "\u{e002}";
const MOST_KEYS: usize = 4;

#[derive(Clone)]
pub struct Key<'a> {
    pub text: String,
    pub tightness: Tightness,
    /// One place that computes it, which has its type.
    pub expr: Option<&'a Expr>,
    /// The rest of the call, if it is compared as a language would.
    pub collation: Option<String>,
    pub rises: bool,
}

impl Key<'_> {
    pub fn element() -> Self {
        Self { text: ELEMENT.into(), tightness: Tightness::Atom, expr: None, collation: None, rises: true }
    }

    pub fn of(&self, element: &str, needs: Tightness) -> String {
        parenthesised(self.text.replace(ELEMENT, element), self.tightness, needs)
    }

    /// What follows the element, if the key is it or a field of it.
    pub fn path(&self) -> Option<&str> {
        self.text.strip_prefix(ELEMENT).filter(|rest| rest.chars().all(|c| c.is_alphanumeric() || "._$[]".contains(c)))
    }
}

pub struct Order<'a> {
    pub keys: Vec<Key<'a>>,
    /// Whether two infinite keys tie, although their difference is NaN.
    pub admits_infinity: bool,
}

#[derive(Clone)]
enum Symbol<'a> {
    /// A value computed from the first element (`true`) or from the second.
    Key(bool, Key<'a>),
    /// Some number of this sign.
    Sign(f64),
}

struct Comparing<'a, 'c> {
    code: &'c Code<'a>,
    keys: RefCell<Vec<Key<'a>>>,
    /// How the first element's keys compare with the second's. Any further ones are equal.
    orderings: RefCell<Vec<Ordering>>,
    tests_a_difference: Cell<bool>,
    /// Keys such as `RANK[x.level]`, which are equal exactly when what they look up is, with the text of that.
    ranks: RefCell<Vec<(String, Key<'a>)>>,
}

impl<'a> Order<'a> {
    pub fn of(code: &Code<'a>, comparator: Callable<'a>) -> Option<Self> {
        let (keys, orderings, tests_a_difference, ranks) = Default::default();
        let domain = Comparing { code, keys, orderings, tests_a_difference, ranks };
        let sign = |orderings: Vec<Ordering>| {
            domain.orderings.replace(orderings);
            let elements = [true, false].map(|side| Value::Symbol(Symbol::Key(side, Key::element())));
            match Trace::new(code, &domain).call(comparator, elements.into())? {
                Value::Number(sign) | Value::Symbol(Symbol::Sign(sign)) => sign.partial_cmp(&0.0),
                _ => None,
            }
        };
        // A rank may be read only once its level is known to differ.
        for equal in 0..MOST_KEYS {
            sign(repeat_n(Equal, equal).chain([Less]).collect());
        }
        domain
            .ranks
            .replace(domain.keys.take().into_iter().filter_map(|key| Some((ranked(code, &key)?, key))).collect());
        sign(Vec::new())?;
        let mut keys = domain.keys.borrow().clone();
        if !(1..=MOST_KEYS).contains(&keys.len()) {
            return None;
        }
        for (at, key) in keys.iter_mut().enumerate() {
            key.rises = sign(repeat_n(Equal, at).chain([Less]).collect())? == Less;
        }
        let is_right = repeat_n([Less, Equal, Greater], keys.len()).multi_cartesian_product().all(|orderings| {
            let each = orderings.iter().zip(&keys).map(|(one, key)| if key.rises { *one } else { one.reverse() });
            Some(each.fold(Equal, Ordering::then)) == sign(orderings)
        });
        let is_whole = domain.keys.borrow().len() == keys.len();
        (is_right && is_whole).then(|| Self { keys, admits_infinity: !domain.tests_a_difference.get() })
    }
}

/// What `key` looks up, if that is in a constant table of different numbers.
fn ranked<'a>(code: &Code<'a>, key: &Key<'a>) -> Option<String> {
    let table = &*bare(key.expr?).as_member().filter(|entry| entry.prop.is_computed())?.obj;
    let ranks = code.resolved(table).as_object()?.props.iter();
    let ranks = ranks.map(|entry| Some((number(&entry.as_prop()?.as_key_value()?.value)? + 0.0).to_bits()));
    let level = key.text.strip_prefix(code.slice(table))?.strip_prefix('[')?.strip_suffix(']')?;
    ranks.collect::<Option<Vec<_>>>()?.iter().all_unique().then(|| level.into())
}

impl<'a> Comparing<'a, '_> {
    /// The sign of `key` for the element on `side`, less that for the other.
    fn difference(&self, side: bool, key: &Key<'a>) -> f64 {
        let mut keys = self.keys.borrow_mut();
        let known = keys.iter().position(|known| (&known.text, &known.collation) == (&key.text, &key.collation));
        let at = known.unwrap_or(keys.len());
        keys.extend(known.is_none().then(|| key.clone()));
        let ordering = self.orderings.borrow().get(at).copied().unwrap_or(Equal);
        f64::from(if side { ordering } else { ordering.reverse() } as i8)
    }

    fn between(&self, left: Value<Symbol<'a>>, right: Value<Symbol<'a>>, collation: Option<String>) -> Option<f64> {
        let (Value::Symbol(Symbol::Key(side, key)), Value::Symbol(Symbol::Key(other_side, other))) = (left, right)
        else {
            return None;
        };
        (side != other_side && key.text == other.text).then(|| self.difference(side, &Key { collation, ..key }))
    }
}

impl<'a> Domain<'a> for Comparing<'a, '_> {
    type Symbol = Symbol<'a>;

    fn special(trace: &Trace<'a, '_, Self>, expr: &'a Expr, frame: &Frame<Symbol<'a>>) -> Option<Value<Symbol<'a>>> {
        let code = trace.code;
        let key = |id: &Id| match frame.get(id)? {
            Value::Symbol(Symbol::Key(side, key)) => Some((*side, key)),
            _ => None,
        };
        if let Some(name) = expr.as_ident() {
            let (side, key) = key(&name.to_id())?;
            return Some(Value::Symbol(Symbol::Key(side, Key { expr: key.expr.or(Some(expr)), ..key.clone() })));
        }
        let used = code.free_variables(expr).into_iter().filter(|id| frame.contains_key(id));
        if let Ok(Some(side)) = used.map(|id| Some(key(&id)?.0)).all_equal_value() {
            // `a.pinned ? -1 : 1` is the answer itself, once the flags are known to differ.
            if expr.as_cond().is_some_and(|choice| trace.holds(&choice.test, frame).is_some())
                && code
                    .tree
                    .user(expr)
                    .is_none_or(|user| !matches!(user, Node::Expr(Expr::Bin(_)) | Node::Declarator(_)))
            {
                return None;
            }
            let edits = code.substitutions(expr.into(), |name| {
                key(&name.to_id()).map(|(_, key)| (key.text.clone(), key.tightness))
            });
            let (text, tightness) = (code.render(expr.span(), edits), tightness(expr));
            return Some(Value::Symbol(Symbol::Key(side, Key { text, tightness, expr: Some(expr), ..Key::element() })));
        }
        let method = method_call(expr)?;
        let is_collator =
            code.resolved(method.receiver).as_new().is_some_and(|new| code.slice(&new.callee) == "Intl.Collator");
        let (left, right, rest) = match (method.name, &method.arguments[..]) {
            ("localeCompare", [right, rest @ ..]) => (method.receiver, *right, rest),
            ("compare", &[left, right]) if is_collator => (left, right, std::slice::from_ref(&method.receiver)),
            _ => return None,
        };
        rest.iter().flat_map(|one| code.free_variables(*one)).all(|id| !frame.contains_key(&id)).then_some(())?;
        let collation = Some(rest.iter().map(|one| code.slice(*one)).join(", "));
        let sign = trace.domain.between(trace.value(left, frame)?, trace.value(right, frame)?, collation)?;
        Some(Value::Symbol(Symbol::Sign(sign)))
    }

    fn binary(&self, op: BinaryOp, left: Value<Symbol<'a>>, right: Value<Symbol<'a>>) -> Option<Value<Symbol<'a>>> {
        match (op, left, right) {
            (BinaryOp::Mul, Value::Symbol(Symbol::Sign(sign)), Value::Number(factor))
            | (BinaryOp::Mul, Value::Number(factor), Value::Symbol(Symbol::Sign(sign))) => {
                (factor.abs() == 1.0).then_some(Value::Symbol(Symbol::Sign(sign * factor)))
            }
            (_, Value::Symbol(Symbol::Sign(sign)), Value::Number(0.0)) => {
                self.tests_a_difference.set(true);
                compared(op, sign, 0.0).map(Value::Boolean)
            }
            (BinaryOp::Sub, left, right) => {
                let is_text = matches!(&left, Value::Symbol(Symbol::Key(_, key))
                    if key.expr.is_some_and(|expr| self.code.shapes_of(expr).contains(&Shape::String)));
                Some(Value::Symbol(Symbol::Sign(self.between(left, right, None).filter(|_| !is_text)?)))
            }
            (BinaryOp::EqEqEq | BinaryOp::NotEqEq, left, right) => {
                let [left, right] = [left, right].map(|value| match value {
                    Value::Symbol(Symbol::Key(side, key)) => {
                        let rank = self.ranks.borrow().iter().find(|(level, _)| *level == key.text).cloned();
                        Value::Symbol(Symbol::Key(side, rank.map_or(key, |(_, rank)| rank)))
                    }
                    other => other,
                });
                compared(op, self.between(left, right, None)?, 0.0).map(Value::Boolean)
            }
            (_, left, right) => compared(op, self.between(left, right, None)?, 0.0).map(Value::Boolean),
        }
    }

    fn truth(&self, symbol: &Symbol<'a>) -> Option<bool> {
        match symbol {
            Symbol::Sign(sign) => Some(*sign != 0.0),
            Symbol::Key(side, key) => {
                let is_compared = self.keys.borrow().iter().any(|known| known.text == key.text);
                let is_flag = is_compared && self.code.shapes_of(key.expr?) == [Shape::Boolean];
                is_flag.then(|| self.difference(*side, key)).filter(|sign| *sign != 0.0).map(|sign| sign > 0.0)
            }
        }
    }

    fn destructure(&self, pattern: &'a Pat, symbol: Symbol<'a>) -> Option<Frame<Symbol<'a>>> {
        let (Symbol::Key(side, whole), found) = (symbol, paths(pattern)) else { return None };
        let is_plain = found.len() == bound(pattern).len() && found.iter().all(|path| path.is_exact);
        let parts = found.into_iter().map(|path| {
            let text = path.from(&whole.of(ELEMENT, Tightness::Atom));
            (path.id, Value::Symbol(Symbol::Key(side, Key { text, ..Key::element() })))
        });
        is_plain.then(|| parts.collect())
    }
}
