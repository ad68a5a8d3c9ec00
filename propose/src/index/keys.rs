//! Which of a scan's conditions gives the key, and which of the others the index can test once.

use faithful_translate::syntax::bare;
use swc_ecma_ast::*;

use super::Lookup;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node, Shape};

/// Endings of the names that tend to tell many elements apart.
const IDENTIFYING: [&str; 8] = ["id", "key", "sku", "name", "email", "code", "slug", "path"];

/// The keys that one element is filed under.
#[derive(Clone)]
pub enum Keys<'a> {
    One,
    /// The key, and this one too.
    Either(&'a Expr),
    /// The key is a list: each member, or what a callback gives for it.
    Members(Option<(Lambda<'a>, &'a Expr)>),
}

/// A key of the element, and the value that it must equal.
type Tie<'a> = (&'a Expr, &'a Expr, Keys<'a>);

impl<'a> Lookup<'a> {
    /// Whether `expr` gives the same for an element, from where the index is built to the last lookup.
    pub fn is_fixed(&self, code: &Code<'a>, lambda: &Lambda<'a>, expr: &'a Expr) -> bool {
        code.exists_before(&lambda.captures(code, expr), self.anchor)
            && !code.disturbs(&self.region, &lambda.parts(code, expr), &self.changes)
    }

    fn fits(&self, code: &Code<'a>, lambda: &Lambda<'a>, key: &'a Expr, probe: &'a Expr) -> bool {
        let is_own = |id: &Id| code.is_declared_in(id, lambda.node.span());
        lambda.uses_element(code, key)
            && !lambda.uses_element(code, probe)
            && !lambda.captures(code, probe).iter().any(is_own)
            && self.is_fixed(code, lambda, key)
            && !self.is_fixed(code, lambda, probe)
    }

    fn equated(&self, code: &Code<'a>, lambda: &Lambda<'a>, condition: Condition<'a>) -> Option<Tie<'a>> {
        let [left, right] = equality(code, condition)?;
        let mut orders = [(left, right), (right, left)].into_iter();
        orders.find(|(key, probe)| self.fits(code, lambda, key, probe)).map(|(key, probe)| (key, probe, Keys::One))
    }

    /// `team.ids.includes(id)` and `team.members.some((m) => m.id === id)`.
    fn contained(&self, code: &Code<'a>, lambda: &Lambda<'a>, condition: Condition<'a>) -> Option<Tie<'a>> {
        let method = method_call(condition.expr).filter(|method| condition.holds && code.is_array(method.receiver))?;
        let (probe, member) = match (method.name, &method.arguments[..]) {
            ("includes", &[probe]) => (probe, None),
            ("some", &[callback]) => {
                let (inner, result) = code.lambda(callback).filter(|(inner, _)| inner.locals.is_empty())?;
                let [left, right] = equality(code, Condition { expr: result, holds: true })?;
                let (key, probe) = [(left, right), (right, left)]
                    .into_iter()
                    .find(|(key, probe)| inner.captures(code, key).is_empty() && !inner.uses_element(code, probe))?;
                self.is_fixed(code, &inner, key).then_some((probe, Some((inner, key))))?
            }
            _ => return None,
        };
        self.fits(code, lambda, method.receiver, probe).then_some((method.receiver, probe, Keys::Members(member)))
    }

    /// `m.home === team || m.away === team`
    fn alternatives(&self, code: &Code<'a>, lambda: &Lambda<'a>, condition: Condition<'a>) -> Option<Tie<'a>> {
        let cases = Condition::all(condition.expr, !condition.holds).into_iter().map(Condition::negated);
        joined(code, cases.map(|case| self.equated(code, lambda, case)).collect::<Option<_>>()?)
    }

    pub(super) fn matching(
        mut self,
        code: &Code<'a>,
        lambda: &Lambda<'a>,
        conditions: &[Condition<'a>],
    ) -> Option<Self> {
        // What follows a condition with effects must still run only after it.
        let open = conditions.iter().take_while(|condition| code.is_quiet(condition.expr)).count();
        let ties = conditions[..open].iter().enumerate().filter_map(|(at, &condition)| {
            let tie = self.alternatives(code, lambda, condition).or_else(|| self.contained(code, lambda, condition));
            Some((at, tie?))
        });
        let (chosen, tie) = ties.min_by_key(|(_, (key, ..))| coarseness(code, key))?;
        for (at, &condition) in conditions.iter().enumerate().filter(|(at, _)| *at != chosen) {
            let is_fixed = at < open && self.is_fixed(code, lambda, condition.expr);
            if is_fixed { &mut self.fixed } else { &mut self.residual }.push(condition);
        }
        self.tied(code, lambda, tie)
    }

    /// For a body of several `if`s, each of which asks for a key among its conditions.
    pub(super) fn branching(mut self, code: &Code<'a>, lambda: &Lambda<'a>, tests: &[&'a Expr]) -> Option<Self> {
        let tie = |&test: &&'a Expr| {
            let conditions = code.is_quiet(test).then(|| Condition::all(test, true))?;
            conditions.into_iter().find_map(|condition| self.equated(code, lambda, condition))
        };
        let tie = joined(code, tests.iter().map(tie).collect::<Option<_>>()?)?;
        self.residual = tests.iter().map(|&expr| Condition { expr, holds: true }).collect();
        self.tied(code, lambda, tie)
    }

    fn tied(self, code: &Code<'a>, lambda: &Lambda<'a>, (key, probe, keys): Tie<'a>) -> Option<Self> {
        // The probe now runs once and first, so no earlier condition may be what makes it safe.
        let mut holders =
            code.tree.inside(probe).filter_map(|node| node.expr()?.as_member()).map(|access| &*access.obj);
        if holders.any(|holder| code.is_tested_before(holder, probe, lambda.node))
            || code.disturbs(&[self.site], &lambda.parts(code, probe), &[])
        {
            return None;
        }
        let may_hold_nan = match keys {
            Keys::One => code.may_be_nan(key),
            Keys::Either(other) => code.may_be_nan(key) || code.may_be_nan(other),
            // `includes` finds NaN, as a `Map` does.
            Keys::Members(ref member) => member.as_ref().is_some_and(|(_, key)| code.may_be_nan(key)),
        };
        let skips_nan = may_hold_nan && code.may_be_nan(probe) && !is_counter(code, probe);
        Some(Self { lambda: Some(lambda.clone()), key: Some(key), keys, probe, skips_nan, ..self })
    }
}

/// The two sides of `===`, or of `==` where the types make it the same.
fn equality<'a>(code: &Code<'a>, condition: Condition<'a>) -> Option<[&'a Expr; 2]> {
    condition.equality().or_else(|| {
        let loose = if condition.holds { BinaryOp::EqEq } else { BinaryOp::NotEq };
        let sides =
            bare(condition.expr).as_bin().filter(|test| test.op == loose).map(|test| [&*test.left, &test.right])?;
        let shapes = sides.map(|side| code.shapes_of(side)).concat();
        let is_text = shapes.iter().all(|shape| matches!(shape, Shape::String | Shape::Word(_)));
        (is_text || shapes.iter().all(|shape| *shape == Shape::Number)).then_some(sides)
    })
}

/// One tie for several, if they ask for the same value in at most two keys.
fn joined<'a>(code: &Code<'a>, ties: Vec<Tie<'a>>) -> Option<Tie<'a>> {
    let &(key, probe, _) = ties.first()?;
    let other = ties.iter().map(|tie| tie.0).find(|other| !code.alike(other, key));
    let is_known = |own| code.alike(own, key) || other.is_some_and(|other| code.alike(own, other));
    let agree = ties.iter().all(|tie| code.alike(tie.1, probe) && is_known(tie.0));
    agree.then_some((key, probe, other.map_or(Keys::One, Keys::Either)))
}

/// Lower for a key that is likely to make smaller groups.
fn coarseness<'a>(code: &Code<'a>, key: &'a Expr) -> u8 {
    let is_few =
        code.shapes_of(key).iter().all(|shape| matches!(shape, Shape::Word(_) | Shape::Boolean | Shape::Nullish));
    let noun = code.noun(key).unwrap_or_default().to_lowercase();
    if is_few { 2 } else { u8::from(!IDENTIFYING.iter().any(|ending| noun.ends_with(ending))) }
}

/// Whether `expr` is a whole number and not negative: an index or a rising counter, perhaps plus a constant.
pub fn is_counter<'a>(code: &Code<'a>, expr: &'a Expr) -> bool {
    let is_whole = |expr| number(expr).is_some_and(|value| value >= 0.0 && value.fract() == 0.0);
    if let Some(sum) = bare(expr).as_bin().filter(|sum| sum.op == BinaryOp::Add) {
        return is_whole(&sum.right) && is_counter(code, &sum.left);
    }
    let Some(id) = ident(expr).map(Ident::to_id) else { return is_whole(expr) };
    match code.binding(&id).map(|binding| binding.owner) {
        Some(Node::Function(function)) => code.iteration(function).is_some_and(|method| {
            let index = function.parameters().get(1 + usize::from(method.name.starts_with("reduce"))).copied();
            !matches!(method.name, "sort" | "toSorted" | "replaceAll")
                && code.is_array(method.receiver)
                && !code.is_reassigned(&id)
                && index.and_then(Pat::as_ident).is_some_and(|index| index.to_id() == id)
        }),
        owner => owner
            .and_then(|owner| crate::code::counters::Counter::of(code.tree.parent(owner)?.stmt()?))
            .is_some_and(|counter| counter.rises && is_whole(counter.start)),
    }
}
