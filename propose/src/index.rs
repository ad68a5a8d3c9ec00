//! A scan of an array for an equal key, inside a loop, and the index that answers it instead.

mod table;

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

pub use self::table::{Request, Table, indexed};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node};

/// Scanning a literal this short is faster than hashing.
const SHORT_LITERAL: usize = 4;

/// What a scan looks for.
#[derive(Clone)]
pub enum Query<'a> {
    /// An element that meets all conditions.
    Matching(Lambda<'a>, Vec<Condition<'a>>),
    /// An element that is this value. With `strict`, by `===`, which never finds NaN.
    Value { probe: &'a Expr, strict: bool },
}

impl<'a> Query<'a> {
    /// The elements for which the call's only argument returns `holds`.
    pub fn of_callback(code: &Code<'a>, method: &MethodCall<'a>, holds: bool) -> Option<Self> {
        let [callback] = method.arguments[..] else { return None };
        let (lambda, result) = code.lambda(callback)?;
        Some(Self::Matching(lambda, Condition::all(result, holds)))
    }

    /// The elements for which a body does anything, if it starts with `if (…) { … }` or `if (…) skip`.
    /// Also the `if`, and whether it is the second kind.
    pub fn of_guard(
        lambda: Lambda<'a>,
        body: &'a [Stmt],
        skips: impl Fn(&Stmt) -> bool,
    ) -> Option<(Self, &'a Stmt, bool)> {
        let (first, rest) = body.split_first()?;
        let guard = first.as_if_stmt().filter(|guard| guard.alt.is_none())?;
        let is_skip = matches!(statements(&guard.cons), [only] if skips(only));
        (is_skip || rest.iter().all(skips))
            .then(|| (Self::Matching(lambda, Condition::all(&guard.test, !is_skip)), first, is_skip))
    }

    pub fn of_loop(code: &Code<'a>, stmt: &'a Stmt) -> Option<(Self, &'a Stmt, bool)> {
        let scan = stmt.as_for_of().filter(|scan| !scan.is_await)?;
        let (lambda, body) =
            code.lambda_of(&scan.left.as_var_decl()?.decls.first()?.name, statements(&scan.body), stmt.into())?;
        Self::of_guard(lambda, body, |stmt| matches!(stmt, Stmt::Continue(ContinueStmt { label: None, .. })))
    }
}

#[derive(Clone)]
pub struct Lookup<'a> {
    /// The scan: a call or a loop.
    pub site: Node<'a>,
    pub array: &'a Expr,
    pub lambda: Option<Lambda<'a>>,
    /// `None` if the element is its own key.
    pub key: Option<&'a Expr>,
    pub probe: &'a Expr,
    /// Whether the index must leave out NaN, which a `Map` finds and `===` does not.
    pub skips_nan: bool,
    /// Conditions that are the same at every lookup, and so decide what the index holds.
    pub fixed: Vec<Condition<'a>>,
    /// The other conditions.
    pub residual: Vec<Condition<'a>>,
    /// The index is built before this.
    pub anchor: Node<'a>,
    /// For an array that grows meanwhile, each `push` statement and what it adds.
    pub pushes: Vec<(&'a Stmt, &'a Expr)>,
    /// Whether the array may be `undefined` or `null` where the index is built.
    pub may_be_absent: bool,
}

impl<'a> Lookup<'a> {
    /// Finds the outermost loop around `site` that one index can serve.
    pub fn new(code: &Code<'a>, site: Node<'a>, array: &'a Expr, query: &Query<'a>) -> Option<Self> {
        let is_short = matches!(code.resolved(array), Expr::Array(literal) if (1..=SHORT_LITERAL).contains(&literal.elems.len())
            && literal.elems.iter().flatten().all(|element| element.spread.is_none()));
        // Each evaluation of such an array has objects of its own.
        let makes_objects = code.tree.inside(array).filter_map(Node::expr).any(|inner| inner.is_object());
        if is_short || makes_objects || !code.is_quiet(array) {
            return None;
        }
        code.loops(site).into_iter().find_map(|repeat| {
            if !code.exists_before(&code.free_variables(array), repeat.anchor) {
                return None;
            }
            let (anchor, region, pushes) = if code.disturbs(&repeat.region, &[array.into()], &[]) {
                growth(code, site, array, &repeat.region)?
            } else {
                (repeat.anchor, repeat.region, Vec::new())
            };
            let within = site.expr().unwrap_or(array);
            let mut holders =
                code.tree.inside(array).filter_map(|node| node.expr()?.as_member()).map(|access| &*access.obj);
            if holders.any(|holder| code.is_tested_before(holder, within, anchor)) {
                return None;
            }
            let may_be_absent =
                code.is_tested_before(array, within, anchor) || within.is_opt_chain() && site.expr().is_some();
            let (fixed, residual) = (Vec::new(), Vec::new());
            let blank = Self {
                site,
                array,
                lambda: None,
                key: None,
                probe: array,
                skips_nan: false,
                fixed,
                residual,
                anchor,
                pushes,
                may_be_absent,
            };
            match *query {
                Query::Value { probe, strict } => {
                    Some(Self { probe, skips_nan: strict && code.may_find_nan(array, probe), ..blank })
                }
                Query::Matching(ref lambda, ref conditions) => blank.matching(code, lambda, conditions, &region),
            }
        })
    }

    fn matching(
        mut self,
        code: &Code<'a>,
        lambda: &Lambda<'a>,
        conditions: &[Condition<'a>],
        region: &[Node<'a>],
    ) -> Option<Self> {
        let pushes: Vec<_> = self.pushes.iter().filter_map(|(stmt, _)| Some(&*stmt.as_expr()?.expr)).collect();
        let anchor = self.anchor;
        let is_fixed = |expr: &'a Expr| {
            let parts = lambda.parts(code, expr);
            code.exists_before(&lambda.captures(code, expr), anchor) && !code.disturbs(region, &parts, &pushes)
        };
        let mut is_open = true;
        for &condition in conditions {
            // What follows a condition with effects must still run only after it.
            is_open &= code.is_quiet(condition.expr);
            let sides = condition.equality().filter(|_| is_open && self.key.is_none());
            let split = sides.and_then(|[left, right]| {
                let fits = |&(key, probe): &(&'a Expr, &'a Expr)| {
                    lambda.uses_element(code, key)
                        && !lambda.uses_element(code, probe)
                        && is_fixed(key)
                        && !is_fixed(probe)
                };
                [(left, right), (right, left)].into_iter().find(fits)
            });
            match split {
                Some((key, probe)) => (self.key, self.probe) = (Some(key), probe),
                None if is_open && is_fixed(condition.expr) => self.fixed.push(condition),
                None if is_open || self.key.is_some() => self.residual.push(condition),
                None => return None,
            }
        }
        let key = self.key?;
        // The probe now runs once and first, so no earlier condition may be what makes it safe.
        let mut holders =
            code.tree.inside(self.probe).filter_map(|node| node.expr()?.as_member()).map(|access| &*access.obj);
        if holders.any(|holder| code.is_tested_before(holder, self.probe, lambda.node))
            || code.disturbs(&[self.site], &lambda.parts(code, self.probe), &[])
        {
            return None;
        }
        Some(Self {
            lambda: Some(lambda.clone()),
            skips_nan: code.may_be_nan(key) && code.may_be_nan(self.probe),
            ..self
        })
    }

    pub fn probe_text(&self, code: &Code<'a>) -> String {
        self.lambda.as_ref().map_or_else(
            || code.operand(self.probe, Tightness::Loose),
            |lambda| lambda.text(code, self.probe, "", Tightness::Loose),
        )
    }

    /// The elements with the probe's key, from a [`Table::Groups`] called `name`. It needs parentheses to be a receiver.
    pub fn group(&self, code: &Code<'a>, name: &str) -> String {
        format!("{name}.get({}) ?? []", self.probe_text(code))
    }

    /// `method` on the group, with a callback that tests only what the index has not.
    pub fn on_group(&self, code: &Code<'a>, name: &str, method: &MethodCall<'a>) -> String {
        let tested =
            self.lambda.as_ref().zip(method.arguments.first().copied().and_then(Callable::of)).map(|(lambda, _)| {
                let element = self.element(code);
                let each =
                    self.residual.iter().map(|&condition| lambda.condition(code, condition, &element, Tightness::And));
                format!("{} {}", code.style.arrow(&element), each.collect::<Vec<_>>().join(" && "))
            });
        format!("({}).{}({})", self.group(code, name), method.name, tested.unwrap_or_default())
    }

    /// A name for the element: the scan's own, if it can stand.
    fn element(&self, code: &Code<'a>) -> String {
        let is_free = |name: &&str| !code.free_variables(self.array).iter().any(|id| id.0 == *name);
        let own = self.lambda.as_ref().and_then(Lambda::name).filter(is_free);
        let probed = || code.noun(self.probe).filter(|name| self.lambda.is_none() && is_free(&name.as_str()));
        own.map(str::to_string).or_else(probed).unwrap_or_else(|| code.element_name(self.array, self.site.span()))
    }
}

type Growth<'a> = (Node<'a>, Vec<Node<'a>>, Vec<(&'a Stmt, &'a Expr)>);

/// For a local array that only `push` changes until the loop ends: the statement after its declaration, all from there
/// to the loop's end, and the pushes.
fn growth<'a>(code: &Code<'a>, site: Node<'a>, array: &'a Expr, repeated: &[Node<'a>]) -> Option<Growth<'a>> {
    let id = ident(array)?.to_id();
    let declaration = code.anchor(code.value(&id).filter(|start| code.is_fresh(start))?)?;
    let end = repeated.last()?.span().hi;
    let region: Vec<_> = code.onward(declaration).into_iter().skip(1).filter(|stmt| stmt.span().lo < end).collect();
    let mut pushes = Vec::new();
    for &found in code.uses(&id).iter().filter(|found| found.span().lo < end && !code.only_reads(**found)) {
        let (stmt, arguments) = push_statement(code, found.expr()?)?;
        let [added] = arguments[..] else { return None };
        if site.span().contains(stmt.span()) {
            return None;
        }
        pushes.push((stmt, added));
    }
    (!pushes.is_empty()).then_some((*region.first()?, region, pushes))
}

/// The statement `array.push(…);` and its arguments.
pub fn push_statement<'a>(code: &Code<'a>, array: &'a Expr) -> Option<(&'a Stmt, Vec<&'a Expr>)> {
    let push = code.call_on(array).filter(|method| method.name == "push" && !method.is_optional)?;
    Some((code.tree.user(push.expr)?.stmt().filter(|stmt| stmt.is_expr())?, push.arguments))
}

/// The comparison that asks only whether `position` is -1, and whether it is true when something was found.
pub fn found_test<'a>(code: &Code<'a>, position: &'a Expr) -> Option<(&'a Expr, bool)> {
    let test = code.tree.user(position)?.expr()?;
    let (operator, bound) = comparison(test, position)?;
    Some((test, exceeds(operator, number(bound)?, -1.0)?))
}
