//! A scan of an array for an equal key, inside a loop, and the index that answers it instead.

mod changes;
mod keys;
mod owner;
mod query;
mod table;

use swc_common::Spanned;
use swc_ecma_ast::*;

pub use self::changes::push_statement;
pub use self::keys::{Keys, is_counter};
pub use self::query::{Guard, Query};
pub use self::table::{Request, Table, indexed};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node};

/// Scanning a literal this short is faster than hashing.
const SHORT_LITERAL: usize = 4;

#[derive(Clone)]
pub struct Lookup<'a> {
    /// The scan: a call or a loop.
    pub site: Node<'a>,
    pub array: &'a Expr,
    pub lambda: Option<Lambda<'a>>,
    /// `None` if the element is its own key.
    pub key: Option<&'a Expr>,
    pub keys: Keys<'a>,
    pub probe: &'a Expr,
    /// What each element adds to a [`Table::Count`], if not one.
    pub term: Option<(Lambda<'a>, &'a Expr)>,
    /// Whether the index must leave out NaN, which a `Map` finds and `===` does not.
    pub skips_nan: bool,
    /// Conditions that are the same at every lookup, and so decide what the index holds.
    pub fixed: Vec<Condition<'a>>,
    /// The other conditions.
    pub residual: Vec<Condition<'a>>,
    /// The index is built before this.
    pub anchor: Node<'a>,
    /// All that can run from there to the last lookup.
    region: Vec<Node<'a>>,
    /// The calls and assignments that change the array meanwhile.
    changes: Vec<&'a Expr>,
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
        if is_short || makes_objects || !code.is_quiet(array) || is_passed_repeatedly(code, array) {
            return None;
        }
        code.loops(site).into_iter().find_map(|repeat| {
            if !code.exists_before(&code.free_variables(array), repeat.anchor) {
                return None;
            }
            let is_changed = code.disturbs(&repeat.region, &[array.into()], &[]);
            let blank = Self {
                site,
                array,
                lambda: None,
                key: None,
                keys: Keys::One,
                probe: array,
                term: None,
                skips_nan: false,
                fixed: Vec::new(),
                residual: Vec::new(),
                anchor: repeat.anchor,
                region: repeat.region,
                changes: Vec::new(),
                pushes: Vec::new(),
                may_be_absent: false,
            };
            let mut blank = if is_changed { blank.following(code)? } else { blank };
            let within = site.expr().unwrap_or(array);
            let mut holders =
                code.tree.inside(array).filter_map(|node| node.expr()?.as_member()).map(|access| &*access.obj);
            if holders.any(|holder| code.is_tested_before(holder, within, blank.anchor)) {
                return None;
            }
            blank.may_be_absent =
                code.is_tested_before(array, within, blank.anchor) || within.is_opt_chain() && site.expr().is_some();
            let lookup = match *query {
                Query::Value { probe, strict } => {
                    let skips_nan = strict && code.may_find_nan(array, probe) && !is_counter(code, probe);
                    Some(Self { probe, skips_nan, ..blank })
                }
                Query::Matching(ref lambda, ref conditions) => blank.matching(code, lambda, conditions),
                Query::Branches(ref lambda, ref tests) => blank.branching(code, lambda, tests),
            };
            lookup.filter(|lookup| lookup.keeps_keys(code))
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
        let element = self.element(code);
        let tests = self.residual_tests(code, &element).join(" && ");
        format!("({}).{}({} {tests})", self.group(code, name), method.name, code.style.arrow(&element))
    }

    /// The conditions that the index has not tested, on `element`.
    pub fn residual_tests(&self, code: &Code<'a>, element: &str) -> Vec<String> {
        let test = |&condition| Some(self.lambda.as_ref()?.condition(code, condition, element, Tightness::And));
        self.residual.iter().filter_map(test).collect()
    }

    /// A name for the element: the scan's own, if it can stand.
    fn element(&self, code: &Code<'a>) -> String {
        let is_free = |name: &&str| !code.free_variables(self.array).iter().any(|id| id.0 == *name);
        let own = self.lambda.as_ref().and_then(Lambda::name).filter(is_free);
        let probed = || code.noun(self.probe).filter(|name| self.lambda.is_none() && is_free(&name.as_str()));
        own.map(str::to_string).or_else(probed).unwrap_or_else(|| code.element_name(self.array, self.site.span()))
    }
}

/// Whether `array` is a parameter of a private helper to which a loop passes the same array each time. Its index
/// belongs before that loop, and goes there once the helper has been moved.
fn is_passed_repeatedly<'a>(code: &Code<'a>, array: &'a Expr) -> bool {
    let found = || {
        let binding = code.binding(&ident(array)?.to_id())?;
        let helper = binding.owner.function().filter(|helper| code.tree.enclosing_function(*helper).is_none())?;
        code.item(helper.span())?.as_stmt()?;
        let position = helper.parameters().iter().position(|own| own.span().contains(binding.ident.span))?;
        code.tree.nodes.iter().filter_map(|node| node.expr()).find(|&expr| {
            let Some((callee, arguments)) = call(expr).filter(|_| !helper.span().contains(expr.span())) else {
                return false;
            };
            let given = arguments.get(position).map(|given| &*given.expr).filter(|given| is_path(given));
            code.function(callee).is_some_and(|called| called.span() == helper.span())
                && given.is_some_and(|given| {
                    code.loops(expr).first().is_some_and(|repeat| {
                        code.exists_before(&code.free_variables(given), repeat.anchor)
                            && !code.disturbs(&repeat.region, &[given.into()], &[])
                    })
                })
        })
    };
    found().is_some()
}

/// The comparison that asks only whether `position` is -1, and whether it is true when something was found.
pub fn found_test<'a>(code: &Code<'a>, position: &'a Expr) -> Option<(&'a Expr, bool)> {
    let test = code.tree.user(position)?.expr()?;
    if test.as_unary().is_some_and(|flipped| flipped.op == UnaryOp::Tilde) {
        return code.is_condition(test).then_some((test, true));
    }
    let (operator, bound) = comparison(test, position)?;
    Some((test, exceeds(operator, number(bound)?, -1.0)?))
}
