//! The cheap fields of a costly object, as expressions over what it is made from.

use faithful_translate::syntax::{bare, static_key};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::can_overtake;
use crate::code::facts::leaves;
use crate::code::shapes::*;
use crate::code::{COSTLY, Code, Lambda, Node, paths};
use crate::patch::{Edit, Patch};

pub struct Made<'a, 'c> {
    code: &'c Code<'a>,
    lambda: Lambda<'a>,
    object: &'a ObjectLit,
    /// A name for what the object is made from.
    pub element: String,
}

impl<'a, 'c> Made<'a, 'c> {
    pub fn by(code: &'c Code<'a>, map: &MethodCall<'a>) -> Option<Self> {
        let function = code.function(map.arguments.first()?)?;
        let last = || function.block()?.stmts.last()?.as_return_stmt()?.arg.as_deref();
        let object = bare(function.expression().or_else(last)?).as_object()?;
        let (lambda, _) = code.lambda_over(function, 0)?;
        let stmts = function.block().map_or(&[][..], |body| &body.stmts);
        let element = lambda.name().map_or_else(|| code.element_name(map.receiver, map.expr.span()), str::to_string);
        let returns = stmts.iter().flat_map(|stmt| code.exits(stmt.into())).count();
        (returns <= 1).then_some(Self { code, lambda, object, element })
    }

    /// Edits that read from `element` the fields that the code in `span` reads from the object bound to `pattern`.
    pub fn reads(&self, pattern: &'a Pat, element: &str, span: Span) -> Option<Vec<Edit>> {
        let code = self.code;
        let mut edits = Vec::new();
        for path in paths(pattern) {
            for found in code.uses(&path.id).iter().filter(|found| span.contains(found.span())) {
                let (read, key) = match &path.steps[..] {
                    [] => {
                        let read = code.tree.user(found.expr()?).and_then(Node::expr)?;
                        (read, static_key(&read.as_member()?.prop)?)
                    }
                    [key] => (found.expr()?, key.clone()),
                    _ => return None,
                };
                edits.push(Edit::new(read.span(), self.field(&key, element)?));
            }
        }
        Some(edits)
    }

    fn field(&self, key: &str, element: &str) -> Option<String> {
        for property in self.object.props.iter().rev() {
            match property.as_prop().map(|property| &**property) {
                None => {
                    let whole = self.lambda.parameter.as_ident()?.to_id();
                    return is_variable(&property.as_spread()?.expr, &whole).then(|| format!("{element}.{key}"));
                }
                Some(Prop::Shorthand(name)) if name.sym == key => {
                    let path = paths(self.lambda.parameter).into_iter().find(|path| path.id == name.to_id());
                    return path
                        .map(|path| path.from(element))
                        .or_else(|| self.cheap(self.code.value(&name.to_id())?, element));
                }
                Some(Prop::Shorthand(_)) => {}
                Some(other) => {
                    let pair = other.as_key_value()?;
                    if pair.key.as_ident()?.sym == key {
                        return self.cheap(&pair.value, element);
                    }
                }
            }
        }
        None
    }

    fn cheap(&self, value: &'a Expr, element: &str) -> Option<String> {
        let Self { code, lambda, .. } = self;
        let cost: usize = lambda.parts(code, value).into_iter().map(|part| code.cost(part)).sum();
        let is_outside = |id: &Id| !code.is_declared_in(id, lambda.node.span()) && id.0 != element;
        (cost < COSTLY && !code.is_fresh(value) && lambda.captures(code, value).iter().all(is_outside))
            .then(|| lambda.text(code, value, element, Tightness::Atom))
    }
}

/// In `const row = { size: file.size, text: costly }; if (row.size > 0) …`, tests `file.size`, so that `row` can wait.
pub fn test_without<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let id = sole_declarator(stmt)?.name.as_ident()?.to_id();
    let value = code.value(&id).filter(|value| value.is_object() && code.cost(*value) >= COSTLY)?;
    let next = code.onward(stmt.into()).get(1)?.stmt()?;
    let guard = next.as_if_stmt().filter(|guard| guard.alt.is_none())?;
    let uses = code.uses(&id);
    let can_wait = uses.iter().all(|found| guard.span.contains(found.span()))
        || leaves(&guard.cons) && !code.mentions(&*guard.cons, &id);
    let edit = |found: &Node<'a>| {
        let read = code.tree.user(found.expr()?)?.expr()?;
        let key = static_key(&read.as_member()?.prop)?;
        let mut pairs = value.as_object()?.props.iter().rev().map_while(|property| property.as_prop());
        let own = pairs.find_map(|property| match &**property {
            Prop::Shorthand(name) => (name.sym == key).then(|| Some((key.clone(), Tightness::Atom))),
            Prop::KeyValue(KeyValueProp { key: PropName::Ident(name), value }) => (name.sym == key).then(|| {
                (can_overtake(code, value, &[]) && !code.is_fresh(value)).then(|| (code.text(value), tightness(value)))
            }),
            _ => Some(None),
        });
        own.flatten().map(|(text, has)| code.replacing(read, text, has))
    };
    let tested = uses.iter().filter(|found| guard.test.span().contains(found.span()));
    let edits: Vec<_> = tested.map(edit).collect::<Option<_>>()?;
    (can_wait && !edits.is_empty() && code.is_optional(value) && code.is_pure(&*guard.test)).then(|| Patch::of(edits))
}
