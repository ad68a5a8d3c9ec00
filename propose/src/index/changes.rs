//! Changes to an array that its index can follow: a `push`, and a new element with the same key in place of the old.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{Keys, Lookup};
use crate::code::shapes::*;
use crate::code::{Code, Node};

impl<'a> Lookup<'a> {
    /// Accounts for every change that the loop makes to the array.
    pub(super) fn following(self, code: &Code<'a>) -> Option<Self> {
        self.clone().following_local(code).or_else(|| self.following_shared(code))
    }

    /// The index of an array that the function made is built right after it.
    fn following_local(mut self, code: &Code<'a>) -> Option<Self> {
        let id = ident(self.array)?.to_id();
        let declaration = code.anchor(code.value(&id).filter(|start| code.is_fresh(start))?)?;
        let end = self.region.last()?.span().hi;
        self.region = code.onward(declaration).into_iter().skip(1).filter(|stmt| stmt.span().lo < end).collect();
        self.anchor = *self.region.first()?;
        for &found in code.uses(&id).iter().filter(|found| found.span().lo < end && !code.only_reads(**found)) {
            self.follow(code, found.expr()?)?;
        }
        (!self.changes.is_empty()).then_some(self)
    }

    /// Any other array may have more names, under which the loop must leave it alone.
    fn following_shared(mut self, code: &Code<'a>) -> Option<Self> {
        let (array, region) = (self.array, self.region.clone());
        if !is_path(array) || is_empty_array(code.resolved(array)) {
            return None;
        }
        let all = region.iter().flat_map(|&part| code.tree.inside(part)).filter_map(Node::expr);
        for found in all.filter(|found| !found.is_paren() && code.alike(found, array)) {
            // What is not followed counts as a disturbance below.
            let _ = self.follow(code, found);
        }
        (!code.disturbs(&region, &[array.into()], &self.changes)).then_some(self)
    }

    fn follow(&mut self, code: &Code<'a>, array: &'a Expr) -> Option<()> {
        if let Some(place @ Node::Place(access)) = code.tree.user(array) {
            let position = code.resolved(&access.prop.as_computed()?.expr);
            let is_found = self.site.expr().is_some_and(|site| same(site, position))
                && method_call(position).is_some_and(|search| search.name.ends_with("Index"));
            self.changes.push(code.tree.parent(place)?.expr().filter(|store| is_found && store.is_assign())?);
            return Some(());
        }
        let (stmt, arguments) =
            push_statement(code, array).filter(|(stmt, _)| !self.site.span().contains(stmt.span()))?;
        let [added] = arguments[..] else { return None };
        self.changes.push(&stmt.as_expr()?.expr);
        self.pushes.push((stmt, added));
        Some(())
    }

    /// Whether each element that replaces the one found has the key that was looked for.
    pub(super) fn keeps_keys(&self, code: &Code<'a>) -> bool {
        self.changes.iter().filter_map(|change| change.as_assign()).all(|store| {
            store.op == AssignOp::Assign
                && self.fixed.is_empty()
                && matches!(self.keys, Keys::One)
                && !code.free_variables(self.probe).iter().any(|id| code.is_reassigned(id) && !self.is_step(code, id))
                && self.has_key(code, &store.right, code.slice(&store.left)) == Some(true)
        })
    }

    fn is_step(&self, code: &Code<'a>, id: &Id) -> bool {
        code.uses(id).iter().filter_map(|found| found.expr()).any(|name| super::is_counter(code, name))
    }

    /// Whether `value` has the probe as its key, as the element that is written `old` does.
    pub(super) fn has_key(&self, code: &Code<'a>, value: &'a Expr, old: &str) -> Option<bool> {
        let (lambda, key, probe) = (self.lambda.as_ref()?, self.key?, self.probe_text(code));
        let key_of = |element: &str| lambda.text(code, key, element, Tightness::Loose);
        let Some(object) = code.resolved(value).as_object() else {
            return Some(code.slice(code.resolved(value)) == old || key_of(code.slice(bare(value))) == probe);
        };
        let path = key_of("_");
        let field = path.strip_prefix("_.").filter(|field| Ident::verify_symbol(field).is_ok())?;
        // The last property that can set the field decides.
        for property in object.props.iter().rev() {
            let (name, text) = match property {
                PropOrSpread::Spread(spread) => return self.has_key(code, &spread.expr, old),
                PropOrSpread::Prop(property) => match &**property {
                    Prop::Shorthand(name) => (&name.sym, &*name.sym),
                    Prop::KeyValue(pair) => (&pair.key.as_ident()?.sym, code.slice(&pair.value)),
                    _ => return None,
                },
            };
            if name == field {
                return Some(text == probe);
            }
        }
        None
    }
}

/// The statement `array.push(…);` and its arguments.
pub fn push_statement<'a>(code: &Code<'a>, array: &'a Expr) -> Option<(&'a Stmt, Vec<&'a Expr>)> {
    let push = code.call_on(array).filter(|method| method.name == "push" && !method.is_optional)?;
    Some((code.tree.user(push.expr)?.stmt().filter(|stmt| stmt.is_expr())?, push.arguments))
}
