//! `ids.includes(id)` in a loop becomes `idSet.has(id)`.
//!
//! Faster because: a set finds a member without a scan.
//! Applies when: the receiver is an array that does not change in the loop, or only grows by `push`. Also for `indexOf`
//! compared with -1, which unlike `includes` never finds NaN. A local that is used for nothing else becomes the set.
//! Invariant: the set has the members of the array.

use faithful_ir::Invariant;
use swc_ecma_ast::*;

use super::{Editable, Rule};
use crate::code::Code;
use crate::code::shapes::*;
use crate::index::{Lookup, Query, Request, Table, found_test, indexed, push_statement};
use crate::patch::{Edit, Patch};

pub const RULE: Rule = Rule {
    name: "includes-to-set",
    why: "each test of membership is now one lookup in a Set, not a scan of the array",
    apply,
};

/// An expression that asks whether an array holds a value.
struct Membership<'a> {
    call: MethodCall<'a>,
    test: &'a Expr,
    /// Whether it is true for a member.
    holds: bool,
    probe: &'a Expr,
}

impl<'a> Membership<'a> {
    fn of(code: &Code<'a>, call: MethodCall<'a>) -> Option<Self> {
        let [probe] = call.arguments[..] else { return None };
        let (test, holds) = match call.name {
            "includes" if !call.is_optional || code.is_condition(call.expr) => (call.expr, true),
            "indexOf" | "lastIndexOf" if !call.is_optional => found_test(code, call.expr)?,
            _ => return None,
        };
        Some(Self { call, test, holds, probe })
    }

    fn is_strict(&self) -> bool {
        self.call.name != "includes"
    }

    fn edit(&self, code: &Code<'a>, set: &str) -> Edit {
        let (not, has) = if self.holds { ("", Tightness::Atom) } else { ("!", Tightness::Unary) };
        code.replacing(self.test, format!("{not}{set}.has({})", code.text(self.probe)), has)
    }
}

fn apply<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    let tests = || {
        editable.calls().filter_map(|call| Membership::of(code, call)).filter(|test| code.is_array(test.call.receiver))
    };
    let beside = tests().filter_map(|test| {
        let query = Query::Value { probe: test.probe, strict: test.is_strict() };
        let lookup = Lookup::new(code, test.call.expr.into(), test.call.receiver, &query)?;
        Some(Request::new(lookup, Table::Keys, move |_, name| vec![test.edit(code, name)]))
    });
    tests().find_map(|test| instead(code, &test)).or_else(|| indexed(code, beside))
}

/// Turns the local array itself into a set.
fn instead<'a>(code: &Code<'a>, repeated: &Membership<'a>) -> Option<Patch<'a>> {
    let name = repeated.call.receiver.as_ident()?;
    let (declarator, start) = (code.declarator(&name.to_id())?, code.value(&name.to_id())?);
    code.tree.enclosing_function(start)?;
    let is_reused = code.loops(repeated.test).iter().any(|repeat| repeat.anchor.span().lo >= declarator.span.hi);
    if !is_reused || !code.is_fresh(start) {
        return None;
    }
    let mut patch = Patch::default();
    let mut grows = false;
    for found in code.uses(&name.to_id()) {
        let call = code.call_on(found.expr()?)?;
        if push_statement(code, found.expr()?).is_some_and(|(_, added)| added.len() == 1) {
            patch.replace(call.name_span, "add");
            grows = true;
        } else {
            let test = Membership::of(code, call)
                .filter(|test| !test.is_strict() || !code.may_find_nan(test.call.receiver, test.probe))?;
            patch.edits.push(test.edit(code, &name.sym));
        }
    }
    if !grows
        && Lookup::new(
            code,
            repeated.call.expr.into(),
            repeated.call.receiver,
            &Query::Value { probe: repeated.probe, strict: false },
        )
        .is_none()
    {
        return None;
    }
    let is_written = annotation(&declarator.name).is_some() || is_empty_array(start);
    let element = is_written.then(|| {
        code.type_of(repeated.call.receiver).and_then(|array| code.element(&array)).unwrap_or_else(|| "unknown".into())
    });
    let type_argument = element.map(|element| code.typed(format!("<{element}>"))).unwrap_or_default();
    let members = if is_empty_array(start) { String::new() } else { code.text(copied(start).unwrap_or(start)) };
    patch.replace(declarator.span, format!("{} = new Set{type_argument}({members})", name.sym));
    patch.hint(&name.sym, Invariant::Members);
    Some(patch)
}
