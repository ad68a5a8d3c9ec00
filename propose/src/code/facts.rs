//! What is known of the numbers in a function, from the user's assumptions and from the loops and tests around them.

mod assumed;
mod linear;

use std::cell::RefCell;

use faithful_ir::Named;
use faithful_translate::syntax::{bare, reassigned, static_key};
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use self::assumed::Assumed;
pub use self::assumed::ordered;
use self::linear::Linear;
use super::counters::{Counter, for_of};
use super::lambda::paths;
use super::shapes::*;
use super::{Code, Condition, Node, Shape, is_loop};

/// The standing limit on the size of a collection.
pub const LONGEST: f64 = 16_777_216.0;
/// How many facts one argument may use.
const STEPS: usize = 4;

pub struct Facts<'a, 'c> {
    code: &'c Code<'a>,
    /// The function whose arguments the assumptions are about, if they stay true while it runs.
    target: Option<Node<'a>>,
    assumed: Assumed,
    /// The statement at whose start variables are read, if they are written later.
    entry: Option<&'a Stmt>,
}

/// `Math.min` or `Math.max` as a symbol, which is one of its operands.
struct Choice {
    symbol: Linear,
    is_max: bool,
    operands: Vec<Linear>,
}

fn suffix(steps: &[String]) -> String {
    steps.iter().map(|step| format!(".{step}")).collect()
}

/// A path without the names that tell one element from another.
fn general(path: &str) -> String {
    path.split(['[', ']']).step_by(2).join("[]")
}

impl<'a, 'c> Facts<'a, 'c> {
    /// `functions` are the target and its helpers.
    pub fn of(code: &'c Code<'a>, functions: &[Node<'a>]) -> Self {
        let is_kept = |&target: &Node<'a>| {
            let all = code.with_helpers(functions).into_iter().flat_map(|function| code.tree.inside(function));
            let mut called = all.filter_map(|node| code.function(node.expr().filter(|expr| expr.is_ident())?));
            // What is assumed of the first call need not hold of one that it makes.
            called.all(|function| Node::from(function) != target) && code.is_pure(target)
        };
        let assumed = Assumed::read(&code.setting.assumptions.expressions);
        Self { code, target: functions.first().copied().filter(is_kept), assumed, entry: None }
    }

    /// For questions about the moment at which `stmt` starts.
    pub fn entering(self, stmt: &'a Stmt) -> Self {
        Self { entry: Some(stmt), ..self }
    }

    fn is_changed(&self, id: &Id) -> bool {
        let code = self.code;
        let is_first_write = |(stmt, declared): (&'a Stmt, Node<'a>)| {
            let between = code.tree.ancestors(stmt).take_while(|outer| !outer.span().contains(declared.span()));
            let mut earlier = code.tree.nodes.iter().filter(|node| node.span().hi <= stmt.span().lo);
            between.map(Node::stmt).all(|outer| outer.is_some_and(|outer| !is_loop(outer)))
                && !code.tree.parent(declared).and_then(Node::stmt).is_some_and(is_loop)
                && !earlier.any(|node| node.expr().is_some_and(|expr| reassigned(expr).contains(id)))
        };
        code.is_reassigned(id) && !self.entry.zip(code.binding(id).map(|it| it.owner)).is_some_and(is_first_write)
    }

    /// What a variable was set to, if it has not changed since.
    pub fn value(&self, id: &Id) -> Option<&'a Expr> {
        self.code.declarator(id).filter(|_| !self.is_changed(id))?.init.as_deref()
    }

    /// Where in the arguments `expr` is: `ranges[r].from`, with a name in the brackets for the element at hand.
    fn place(&self, expr: &'a Expr) -> Option<String> {
        let code = self.code;
        if let Some(time) = method_call(expr).filter(|time| time.name == "getTime") {
            return Some(self.place(time.receiver)? + ".getTime()");
        }
        if let Some(access) = access(expr) {
            let object = self.place(&access.obj)?;
            return Some(match access.prop.as_computed().map(|key| (number(&key.expr), ident(&key.expr))) {
                None => format!("{object}.{}", static_key(&access.prop)?),
                Some((Some(position), _)) => format!("{object}.{position}"),
                Some((_, index)) => format!("{object}[{}]", index?.to_id().1.as_u32().to_string() + &index?.sym),
            });
        }
        let id = ident(expr).map(Ident::to_id).filter(|id| !self.is_changed(id))?;
        let binding = code.binding(&id)?;
        let pattern = binding.pattern?;
        let steps = paths(pattern).into_iter().find(|path| path.id == id)?;
        let element = |array| Some(format!("{}[{}]", self.holder(array)?, pattern.span().lo.0));
        let whole = match binding.owner {
            // An assumption names a variable of the parameter list, after its default.
            owner if Some(owner) == self.target => return Some(id.0.to_string()),
            Node::Function(function) => {
                let position = function.parameters().iter().position(|known| std::ptr::eq(*known, pattern))?;
                match code.iteration(function) {
                    Some(method) if position == usize::from(method.name.starts_with("reduce")) => {
                        element(method.receiver)?
                    }
                    Some(_) => return None,
                    None => self.place(self.only_argument(function.into(), position)?)?,
                }
            }
            Node::Declarator(VarDeclarator { init: Some(value), .. }) if value.span().hi <= expr.span().lo => {
                self.place(value)?
            }
            owner => element(for_of(code.tree.parent(owner)?.stmt()?)?.1)?,
        };
        steps.is_exact.then(|| whole + &suffix(&steps.steps))
    }

    /// The argument of a helper that the target calls in one place, and nothing else that it reaches uses.
    fn only_argument(&self, function: Node<'a>, position: usize) -> Option<&'a Expr> {
        let (code, target) = (self.code, self.target?);
        let reached = code.with_helpers(&[target]).into_iter().flat_map(|outer| code.tree.inside(outer));
        let names = reached.filter_map(Node::expr).filter(|expr| expr.is_ident());
        let uses = names.filter(|name| code.function(name).is_some_and(|named| Node::from(named) == function));
        let only = uses.unique_by(|name| name.span()).exactly_one().ok()?;
        let (_, arguments) = call(code.tree.user(only)?.expr()?).filter(|(callee, _)| same(callee, only))?;
        plain_arguments(arguments)?.get(position).copied().filter(|_| !function.span().contains(only.span()))
    }

    /// The place of an array that has every element of `array`.
    fn holder(&self, array: &'a Expr) -> Option<String> {
        let value = self.code.resolved(array);
        let kept = method_call(value).filter(|method| method.name == "filter" || method.name == "slice");
        let inner = copied(value).or(kept.map(|method| method.receiver));
        match inner.filter(|inner| inner.span().hi <= array.span().hi && self.code.is_array(inner)) {
            Some(inner) if same(value, array) || self.is_constant(array) => self.holder(inner),
            _ => self.place(array),
        }
    }

    /// Whether a local array always has the same elements, in whatever order.
    fn is_constant(&self, array: &'a Expr) -> bool {
        let id = ident(array).map(Ident::to_id).filter(|id| self.code.value(id).is_some());
        let is_sorted = |found: &Node<'a>| {
            let sort = found.expr().and_then(|expr| self.code.call_on(expr)).filter(|method| method.name == "sort");
            sort.and_then(|sort| self.code.tree.user(sort.expr)?.stmt()).is_some_and(Stmt::is_expr)
        };
        id.is_some_and(|id| self.code.uses(&id).iter().all(|found| self.code.only_reads(*found) || is_sorted(found)))
    }

    /// The path of `expr` in the arguments, such as `ranges[].from`. An index in it is taken to be in range.
    pub fn path(&self, expr: &'a Expr) -> Option<String> {
        self.place(expr).map(|place| general(&place))
    }

    /// The path of every element of `array`.
    pub fn element_path(&self, array: &'a Expr) -> Option<String> {
        self.holder(array).map(|place| general(&place) + "[]")
    }

    /// Whether the values at `path` never fall (`true`) or never rise along their array.
    pub fn order(&self, path: &str) -> Option<bool> {
        self.assumed.order(path)
    }

    /// Of a path whose type is `number`.
    pub fn is_finite_at(&self, path: &str) -> bool {
        self.is_integer_at(path)
            || self.assumed.finite.contains(path)
            || self.code.assumes(Named::Finite) && !path.ends_with(')')
            || self.is_within(path, f64::MAX)
    }

    /// Of a path whose type is `number`.
    pub fn is_integer_at(&self, path: &str) -> bool {
        self.assumed.integers.contains(path) || self.code.assumes(Named::Integers) && !path.ends_with(')')
    }

    /// Whether the value at `path` is no further than `limit` from 0.
    pub fn is_within(&self, path: &str, limit: f64) -> bool {
        let known: Vec<_> = self.assumed.bounds.iter().map(|bound| bound.high.plus(&bound.low.times(-1.0))).collect();
        let room = |sign| Linear::symbol(path.into()).times(sign).plus(&Linear::constant(limit));
        [1.0, -1.0].into_iter().all(|sign| room(sign).follows(&known, 1))
    }

    pub fn is_integer(&self, expr: &'a Expr) -> bool {
        self.integer(expr, &RefCell::default()).is_some()
    }

    /// `expr` as a sum, if it is a whole number.
    fn integer(&self, expr: &'a Expr, choices: &RefCell<Vec<Choice>>) -> Option<Linear> {
        let sum = Linear::of(expr, &|leaf| self.leaf(leaf, choices))?;
        let is_whole = |inner: Node<'a>| inner.expr().and_then(number).is_none_or(|value| value.fract() == 0.0);
        (sum.constant.fract() == 0.0 && self.code.tree.inside(expr).all(is_whole)).then_some(sum)
    }

    fn leaf(&self, expr: &'a Expr, choices: &RefCell<Vec<Choice>>) -> Option<Linear> {
        let code = self.code;
        if let Some(method) = method_call(expr).filter(|method| global_name(method.receiver) == Some("Math")) {
            let is_max = ["min", "max"].iter().position(|name| *name == method.name)? == 1;
            let operands: Vec<_> =
                method.arguments.iter().map(|operand| self.integer(operand, choices)).collect::<Option<_>>()?;
            let symbol = Linear::symbol(format!("@{}", method.expr.span().lo.0));
            operands.first()?;
            choices.borrow_mut().push(Choice { symbol: symbol.clone(), is_max, operands });
            return Some(symbol);
        }
        if let Some(array) = field_of(expr, "length") {
            return self.length(array);
        }
        if let Some(id) = ident(expr).map(Ident::to_id) {
            if let Some(value) = self.value(&id).filter(|value| value.span().hi <= expr.span().lo) {
                return self.integer(value, choices);
            }
            let is_counter = self.counter(&id).is_some_and(|counter| self.is_integer(counter.start));
            if is_counter || self.indexed(&id).is_some() {
                return Some(self.variable(&id));
            }
        }
        let place = self.place(expr).filter(|_| self.is_in_range(expr))?;
        let is_assumed = self.is_integer_at(&general(&place)) && code.shapes_of(expr) == [Shape::Number];
        is_assumed.then(|| Linear::symbol(place)).or_else(|| self.checked(expr, expr.into()))
    }

    /// A part of the arguments that `Number.isInteger` has accepted on the way to `at`.
    fn checked(&self, expr: &'a Expr, at: Node<'a>) -> Option<Linear> {
        let place = self.place(expr)?;
        let mut checks =
            self.passed(at).into_iter().filter(|test| test.holds).filter_map(|test| method_call(test.expr));
        let accepts = |check: MethodCall<'a>| {
            global_name(check.receiver) == Some("Number")
                && matches!(check.name, "isInteger" | "isSafeInteger")
                && check.arguments.first().is_some_and(|checked| self.place(checked).as_ref() == Some(&place))
        };
        checks.any(accepts).then(|| Linear::symbol(place))
    }

    /// Whether each index on the way to `expr` counts through its array.
    fn is_in_range(&self, expr: &'a Expr) -> bool {
        let code = self.code;
        let source = ident(expr).and_then(|name| match code.binding(&name.to_id())?.owner {
            Node::Declarator(declarator) => declarator.init.as_deref(),
            _ => None,
        });
        let Some(access) = access(expr) else { return source.is_none_or(|source| self.is_in_range(source)) };
        let counts = |index: &Ident| {
            let array = self.indexed(&index.to_id()).or_else(|| self.counter(&index.to_id())?.array(code));
            array.is_some_and(|array| self.place(array) == self.place(&access.obj))
        };
        access.prop.as_computed().and_then(|key| ident(&key.expr)).is_none_or(counts) && self.is_in_range(&access.obj)
    }

    fn variable(&self, id: &Id) -> Linear {
        Linear::symbol(format!("{}#{}", id.0, id.1.as_u32()))
    }

    fn length(&self, array: &'a Expr) -> Option<Linear> {
        let local = || Some(format!("{:?}", ident(array).filter(|_| self.is_constant(array))?.to_id()));
        let is_sized = self.code.is_array(array) || self.code.shapes_of(array) == [Shape::String];
        let name = self.place(array).or_else(local).filter(|_| is_sized)?;
        Some(Linear::symbol(name + ".length"))
    }

    fn counter(&self, id: &Id) -> Option<Counter<'a>> {
        Counter::of(self.code.tree.parent(self.code.binding(id)?.owner)?.stmt()?)
    }

    /// The array that a callback's parameter is the index in.
    fn indexed(&self, id: &Id) -> Option<&'a Expr> {
        let function = self.code.binding(id).filter(|_| !self.code.is_reassigned(id))?.owner.function()?;
        let method = self.code.iteration(function)?;
        let position = match method.name {
            "sort" | "toSorted" | "from" | "groupBy" | "replaceAll" => return None,
            "reduce" | "reduceRight" => 2,
            _ => 1,
        };
        (function.parameters().get(position)?.as_ident()?.to_id() == *id).then_some(method.receiver)
    }

    /// Whether, where `at` runs, `low + gap <= high` and both are whole numbers.
    pub fn is_ordered(&self, low: Amount<'a>, gap: f64, high: Amount<'a>, at: Node<'a>) -> bool {
        let choices = RefCell::default();
        let [low, high] = [low, high].map(|amount| match amount {
            Amount::Constant(value) => Some(Linear::constant(value)),
            Amount::Of(expr) => self.integer(expr, &choices),
            Amount::Sum(one, other) => Some(self.integer(one, &choices)?.plus(&self.integer(other, &choices)?)),
            Amount::Length(array) => self.length(array),
        });
        let Some((low, high)) = low.zip(high) else { return false };
        let goal = high.plus(&low.plus(&Linear::constant(gap)).times(-1.0));
        let mut known = self.surrounding(at, &choices);
        let mut choices = choices.into_inner();
        choices.sort_by(|one, other| one.symbol.terms.keys().cmp(other.symbol.terms.keys()));
        choices.dedup_by(|one, other| one.symbol == other.symbol);
        let operands = choices.iter().flat_map(|choice| &choice.operands);
        let symbols = known.iter().chain([&goal]).chain(operands).flat_map(|sum| sum.terms.keys().cloned());
        let symbols: Vec<_> = symbols.unique().collect();
        known.extend(self.instances(&symbols));
        // How far a choice is past each operand. It equals one of them, so each case is argued in turn.
        let margins = |choice: &Choice| {
            let sign = if choice.is_max { 1.0 } else { -1.0 };
            Vec::from_iter(choice.operands.iter().map(|one| choice.symbol.plus(&one.times(-1.0)).times(sign)))
        };
        known.extend(choices.iter().flat_map(margins));
        let mut cases = choices.iter().take(STEPS).map(margins).multi_cartesian_product();
        cases.all(|equal| {
            let equal = equal.iter().map(|margin| margin.times(-1.0));
            goal.follows(&known.iter().cloned().chain(equal).collect::<Vec<_>>(), STEPS)
        })
    }

    /// The assumed bounds, for the elements that `symbols` are parts of.
    fn instances(&self, symbols: &[String]) -> Vec<Linear> {
        let ends = symbols.iter().flat_map(|name| name.match_indices(']').map(|(at, _)| &name[..=at]));
        let elements: Vec<_> = ends.chain([""]).unique().collect();
        let mut known = Vec::new();
        for (bound, element) in self.assumed.bounds.iter().cartesian_product(elements) {
            let sum = bound.high.plus(&bound.low.times(-1.0));
            let is_whole = |(name, weight): (&String, &f64)| {
                weight.fract() == 0.0 && (self.is_integer_at(name) || name.ends_with(".length"))
            };
            let gap = f64::from(bound.is_strict && sum.constant.fract() == 0.0 && sum.terms.iter().all(is_whole));
            let named = |name: String| {
                name.strip_prefix(&general(element)).map_or(name.clone(), |rest| element.to_owned() + rest)
            };
            let terms = sum.terms.into_iter().map(|(name, weight)| (named(name), weight)).collect();
            known.push(Linear { terms, constant: sum.constant - gap });
        }
        known.retain(|sum| sum.terms.keys().all(|name| !name.contains("[]")));
        for length in symbols.iter().filter(|name| name.ends_with(".length")).cloned().map(Linear::symbol) {
            known.extend([length.times(-1.0).plus(&Linear::constant(LONGEST)), length]);
        }
        known
    }

    /// The tests of the branches, counting loops and early exits on the way to `at`.
    fn passed(&self, at: Node<'a>) -> Vec<Condition<'a>> {
        let mut conditions = Vec::new();
        for (inner, outer) in std::iter::once(at).chain(self.code.tree.ancestors(at)).tuple_windows() {
            let branch = match outer {
                Node::Expr(Expr::Cond(choice)) => Some((&*choice.test, Node::Expr(&choice.cons))),
                Node::Stmt(Stmt::If(stmt)) => Some((&*stmt.test, Node::Stmt(&stmt.cons))),
                _ => {
                    let counter = outer.stmt().and_then(Counter::of).filter(|counter| inner == counter.body.into());
                    counter.map(|counter| (counter.test, inner))
                }
            };
            let branch = branch.filter(|(test, _)| inner != Node::Expr(test));
            conditions.extend(branch.into_iter().flat_map(|(test, then)| Condition::all(test, inner == then)));
            let before = match outer {
                // A function declaration can be called before the statements above it have run.
                _ if inner.stmt().and_then(Stmt::as_decl).is_some_and(Decl::is_fn_decl) => &[],
                Node::Function(function) => function.block().map_or(&[][..], |block| &block.stmts),
                _ => outer.stmt().and_then(Stmt::as_block).map_or(&[][..], |block| &block.stmts),
            };
            let tests = before.iter().filter(|stmt| stmt.span().hi <= inner.span().lo).filter_map(Stmt::as_if_stmt);
            conditions
                .extend(tests.filter(|test| leaves(&test.cons)).flat_map(|test| Condition::all(&test.test, false)));
        }
        conditions
    }

    /// What the loops and tests on the way to `at` say, as sums that are at least 0.
    fn surrounding(&self, at: Node<'a>, choices: &RefCell<Vec<Choice>>) -> Vec<Linear> {
        let (code, mut known) = (self.code, Vec::new());
        for (inner, outer) in std::iter::once(at).chain(code.tree.ancestors(at)).tuple_windows() {
            let parameters = outer.function().map(|function| function.parameters()).unwrap_or_default();
            for id in parameters.iter().filter_map(|pattern| Some(pattern.as_ident()?.to_id())) {
                let Some(array) = self.indexed(&id) else { continue };
                let after = self.variable(&id).plus(&Linear::constant(1.0)).times(-1.0);
                known.extend(self.length(array).map(|length| length.plus(&after)));
                known.push(self.variable(&id));
            }
            if let Some(counter) = outer.stmt().and_then(Counter::of).filter(|counter| inner == counter.body.into()) {
                let gone = self
                    .integer(counter.start, choices)
                    .map(|start| self.variable(&counter.id()).plus(&start.times(-1.0)));
                known.extend(gone.map(|gone| gone.times(if counter.rises { 1.0 } else { -1.0 })));
            }
        }
        known.extend(self.passed(at).into_iter().filter_map(|condition| {
            let test = bare(condition.expr).as_bin()?;
            let (low, high, is_strict) = ordered(test.op, &test.left, &test.right)?;
            let [low, high] = [low, high].map(|side| self.integer(side, choices).or_else(|| self.checked(side, at)));
            let room = high?.plus(&low?.times(-1.0));
            let sign = if condition.holds { 1.0 } else { -1.0 };
            Some(room.times(sign).plus(&Linear::constant(-f64::from(is_strict == condition.holds))))
        }));
        known
    }
}

#[derive(Clone, Copy)]
pub enum Amount<'a> {
    Constant(f64),
    Of(&'a Expr),
    Sum(&'a Expr, &'a Expr),
    Length(&'a Expr),
}

/// Whether the code after `stmt` does not run when it does.
pub fn leaves(stmt: &Stmt) -> bool {
    matches!(statements(stmt).last(), Some(Stmt::Return(_) | Stmt::Throw(_) | Stmt::Break(_) | Stmt::Continue(_)))
}
