//! What the user's assumptions say of the arguments, by path: `ranges[].from` is that field of every range.

use std::collections::{HashMap, HashSet};

use faithful_translate::syntax::{Callable, Source, bare, static_key};
use swc_ecma_ast::*;

use super::linear::Linear;
use crate::code::Condition;
use crate::code::lambda::paths;
use crate::code::shapes::*;

/// In the path of an element, marks the one before it.
const EARLIER: &str = "[-]";

/// `low <= high`, or `low < high` if it is strict.
pub struct Bound {
    pub low: Linear,
    pub high: Linear,
    pub is_strict: bool,
}

#[derive(Default)]
pub struct Assumed {
    pub integers: HashSet<String>,
    pub finite: HashSet<String>,
    pub bounds: Vec<Bound>,
    /// Pairs of paths, the first at most the second, within one element or between neighbours.
    steps: Vec<(String, String)>,
}

/// The callbacks around a part of an assumption.
#[derive(Clone, Default)]
struct Scope {
    names: HashMap<String, String>,
    /// The innermost array's path, and the name of its index.
    array: Option<(String, Option<String>)>,
    /// Whether that is `array.slice(1)`, so that the index is that of the element before.
    is_shifted: bool,
    /// Whether the first (-1) or the last (1) element is left out, so that the neighbour on that side exists.
    neighbour: Option<f64>,
}

impl Assumed {
    pub fn read(expressions: &[String]) -> Self {
        let mut all = Self::default();
        for source in expressions.iter().filter_map(|text| Source::parse("assumed.ts", &format!("({text}\n)")).ok()) {
            if let [ModuleItem::Stmt(Stmt::Expr(only))] = &source.module.body[..] {
                all.learn(&only.expr, &Scope::default());
            }
        }
        all
    }

    /// Whether the values at `path`, such as `tokens[].start`, never fall (`true`) or never rise along their array.
    pub fn order(&self, path: &str) -> Option<bool> {
        let earlier = path.replacen("[]", EARLIER, 1);
        [(true, &*earlier, path), (false, path, &*earlier)]
            .into_iter()
            .find_map(|(rises, low, high)| self.reaches(low, high, 3).then_some(rises))
            .filter(|_| path.matches("[]").count() == 1)
    }

    fn reaches(&self, low: &str, high: &str, steps: usize) -> bool {
        let mut next = self.steps.iter().filter(|(from, _)| from == low);
        steps > 0 && next.any(|(_, to)| to == high || self.reaches(to, high, steps - 1))
    }

    fn learn(&mut self, expr: &Expr, scope: &Scope) {
        for Condition { expr, .. } in Condition::all(expr, true).into_iter().filter(|condition| condition.holds) {
            match (bare(expr), method_call(expr)) {
                (_, Some(method)) if method.name == "every" => _ = self.learn_every(&method, scope),
                (_, Some(method)) => {
                    let path = method.arguments.first().and_then(|argument| scope.path(argument));
                    path.into_iter().for_each(|path| self.learn_kind(method.receiver, method.name, path, scope));
                }
                (Expr::Bin(either), _) if either.op == BinaryOp::LogicalOr => {
                    if let neighbour @ Some(_) = scope.excused(&either.left) {
                        self.learn(&either.right, &Scope { neighbour, ..scope.clone() });
                    }
                }
                (Expr::Bin(binary), _) => self.learn_bound(binary, scope),
                _ => {}
            }
        }
    }

    fn learn_every(&mut self, method: &MethodCall, scope: &Scope) -> Option<()> {
        let callback = *method.arguments.first().filter(|_| scope.neighbour.is_none())?;
        let tail = method_call(method.receiver)
            .filter(|tail| tail.name == "slice" && matches!(tail.arguments[..], [one] if number(one) == Some(1.0)));
        let arrays = match bare(method.receiver).as_array() {
            Some(list) => {
                let each = list
                    .elems
                    .iter()
                    .flatten()
                    .filter_map(|one| Some(scope.path(&one.expr)? + if one.spread.is_some() { "[]" } else { "" }));
                each.map(|element| (None, element)).collect()
            }
            None => {
                let array = scope.path(tail.as_ref().map_or(method.receiver, |tail| tail.receiver))?;
                vec![(Some(array.clone()), array + "[]")]
            }
        };
        for (array, element) in arrays {
            if let Some(test) = access(callback).filter(|_| tail.is_none()) {
                self.learn_kind(&test.obj, &static_key(&test.prop)?, element, &Scope::default());
                continue;
            }
            let function = Callable::of(callback)?;
            let (parameters, mut names) = (function.parameters(), scope.names.clone());
            let plain = |at: usize| Some(parameters.get(at)?.as_ident()?.sym.to_string());
            // A parameter that is not understood still hides the argument of its name.
            for name in parameters.iter().flat_map(|pattern| faithful_translate::syntax::bound(pattern)) {
                names.insert(name.sym.to_string(), "?".into());
            }
            for path in paths(parameters.first()?).into_iter().filter(|path| path.is_exact) {
                names.insert(path.id.0.to_string(), element.clone() + &super::suffix(&path.steps));
            }
            names.extend(plain(2).zip(array.clone()).filter(|_| tail.is_none()));
            let (array, neighbour) = (array.map(|array| (array, plain(1))), tail.as_ref().map(|_| -1.0));
            self.learn(function.expression()?, &Scope { names, array, is_shifted: tail.is_some(), neighbour });
        }
        Some(())
    }

    fn learn_kind(&mut self, receiver: &Expr, test: &str, path: String, scope: &Scope) {
        if global_name(receiver) == Some("Number") && scope.neighbour.is_none() && scope.is_about([&path]) {
            let is_integer = matches!(test, "isInteger" | "isSafeInteger");
            self.finite.extend((is_integer || test == "isFinite").then(|| path.clone()));
            self.integers.extend(is_integer.then_some(path));
        }
    }

    fn learn_bound(&mut self, binary: &BinExpr, scope: &Scope) {
        let Some((low, high, is_strict)) = ordered(binary.op, &binary.left, &binary.right) else { return };
        let is_one_array = |(low, high): &(String, String)| {
            low.split('[').next() == high.split('[').next() && scope.is_about([&low.replace(EARLIER, "[]")])
        };
        if let Some((low, high)) = scope.path(low).zip(scope.path(high)).filter(is_one_array) {
            let earlier = |path: &String| path.replacen("[]", EARLIER, 1);
            match scope.neighbour {
                None => self.steps.extend([(earlier(&low), earlier(&high)), (low, high)]),
                Some(_) if low.contains(EARLIER) != high.contains(EARLIER) => self.steps.push((low, high)),
                Some(_) => {}
            }
        }
        let linear = |expr| Linear::of(expr, &|leaf| scope.path(leaf).map(Linear::symbol));
        let size = method_call(low).filter(|size| global_name(size.receiver) == Some("Math") && size.name == "abs");
        let lows = match size.and_then(|size| linear(size.arguments.first()?)) {
            Some(inner) => vec![inner.times(-1.0), inner],
            None => Vec::from_iter(linear(low)),
        };
        for (low, high) in lows.into_iter().filter_map(|low| Some((low, linear(high)?))) {
            if scope.neighbour.is_none() && scope.is_about(low.terms.keys().chain(high.terms.keys())) {
                self.bounds.push(Bound { low, high, is_strict });
            }
        }
    }
}

/// The lower and the higher side of a comparison, and whether it is strict.
pub fn ordered<'a>(op: BinaryOp, left: &'a Expr, right: &'a Expr) -> Option<(&'a Expr, &'a Expr, bool)> {
    match op {
        BinaryOp::Lt | BinaryOp::LtEq => Some((left, right, op == BinaryOp::Lt)),
        BinaryOp::Gt | BinaryOp::GtEq => Some((right, left, op == BinaryOp::Gt)),
        _ => None,
    }
}

impl Scope {
    /// Whether a claim is about the element. Any other says nothing when the array is empty.
    fn is_about<'p>(&self, paths: impl IntoIterator<Item = &'p String>) -> bool {
        let paths: Vec<_> = paths.into_iter().collect();
        let mut elements = self.names.values().filter_map(|path| Some(&path[..path.rfind("[]")? + 2]));
        elements.all(|element| paths.iter().any(|path| path.starts_with(element)))
    }

    /// How far `expr` is from the index.
    fn offset(&self, expr: &Expr) -> Option<f64> {
        let (_, index) = self.array.as_ref()?;
        let is_index = |leaf: &Expr| ident(leaf).is_some_and(|name| Some(&*name.sym) == index.as_deref());
        let linear = Linear::of(expr, &|leaf| is_index(leaf).then(|| Linear::symbol("i".into())))?;
        (linear.terms.get("i") == Some(&1.0)).then_some(linear.constant - f64::from(self.is_shifted))
    }

    /// The side on which there is a neighbour, when `test` excuses just the first or the last element.
    fn excused(&self, test: &Expr) -> Option<f64> {
        let (array, _) = self.array.as_ref().filter(|_| !self.is_shifted)?;
        if let Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) = bare(test) {
            return (self.offset(arg)? == 0.0).then_some(-1.0);
        }
        let test = bare(test).as_bin()?;
        let offset = self.offset(&test.left)?;
        if number(&test.right).and_then(|bound| exceeds(test.op, bound - offset, 0.0)) == Some(false) {
            return Some(-1.0);
        }
        let end = Linear::of(&test.right, &|leaf| self.path(leaf).map(Linear::symbol))?;
        let is_last = end == Linear::symbol(format!("{array}.length")).plus(&Linear::constant(offset - 1.0));
        (is_last && matches!(test.op, BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::GtEq)).then_some(1.0)
    }

    fn path(&self, expr: &Expr) -> Option<String> {
        let path = self.path_from_element(expr)?;
        // Looking forward, the element is itself the earlier of the two.
        let is_forward = self.neighbour == Some(1.0);
        Some(if is_forward { path.replacen("[]", EARLIER, 1).replacen("[+]", "[]", 1) } else { path })
    }

    fn path_from_element(&self, expr: &Expr) -> Option<String> {
        if let Some(time) = method_call(expr).filter(|time| time.name == "getTime") {
            return Some(self.path_from_element(time.receiver)? + ".getTime()");
        }
        let Some(access) = access(expr) else {
            let name = ident(expr)?.sym.to_string();
            return Some(self.names.get(&name).cloned().unwrap_or(name)).filter(|path| path != "?");
        };
        let object = self.path_from_element(&access.obj)?;
        let Some(key) = access.prop.as_computed() else {
            return Some(format!("{object}.{}", static_key(&access.prop)?));
        };
        if let Some(position) = number(&key.expr) {
            return Some(format!("{object}.{position}"));
        }
        self.array.as_ref().filter(|(array, _)| *array == object)?;
        match self.offset(&key.expr)? {
            0.0 => Some(object + "[]"),
            side if Some(side) == self.neighbour => Some(object + if side < 0.0 { EARLIER } else { "[+]" }),
            _ => None,
        }
    }
}
