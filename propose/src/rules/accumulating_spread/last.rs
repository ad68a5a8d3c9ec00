//! `[...acc.slice(0, -1), next]` replaces the last element, or changes it in place if `next` only extends it.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::growth::{Accumulator, additions, appended};
use crate::code::shapes::*;
use crate::code::{Condition, Node};
use crate::patch::END;

impl<'a> Accumulator<'a, '_> {
    pub fn replacing_last(&self, base: &'a Expr, next: &'a Expr) -> Option<String> {
        let name = self.name;
        self.is_all_but_last(base).then(|| match self.extending_last(next) {
            Some(statements) => statements,
            None if self.has_last(next) => format!("{name}[{name}.length - 1] = {}{END}", self.text(next)),
            None => format!("{name}.splice(-1, 1, {}){END}", self.text(next)),
        })
    }

    fn is_last_index(&self, index: &Expr) -> bool {
        bare(index).as_bin().is_some_and(|index| {
            index.op == BinaryOp::Sub
                && field_of(&index.left, "length").is_some_and(|array| self.is(array))
                && number(&index.right) == Some(1.0)
        })
    }

    fn is_all_but_last(&self, expr: &'a Expr) -> bool {
        method_call(expr).is_some_and(|slice| {
            matches!((slice.name, &slice.arguments[..]), ("slice", &[start, end]) if self.is(slice.receiver)
                && number(start) == Some(0.0) && (number(end) == Some(-1.0) || self.is_last_index(end)))
        })
    }

    fn is_last(&self, expr: &'a Expr) -> bool {
        let read = self.code.resolved(expr);
        match (method_call(read), access(read)) {
            (Some(at), _) => {
                at.name == "at" && self.is(at.receiver) && at.arguments.iter().all(|at| number(at) == Some(-1.0))
            }
            (_, Some(access)) => {
                self.is(&access.obj) && access.prop.as_computed().is_some_and(|key| self.is_last_index(&key.expr))
            }
            _ => false,
        }
    }

    /// Whether a test around `expr` has found a last element.
    fn has_last(&self, expr: &'a Expr) -> bool {
        let tests = self.code.tree.ancestors(expr).filter_map(|outer| match outer {
            Node::Stmt(Stmt::If(choice)) => Some((&choice.test, choice.cons.span().contains(expr.span()))),
            Node::Expr(Expr::Cond(choice)) => Some((&choice.test, choice.cons.span().contains(expr.span()))),
            _ => None,
        });
        tests.flat_map(|(test, holds)| Condition::all(test, holds)).any(|test| test.holds && self.is_last(test.expr))
    }

    /// For `[...last, x]` and `{ ...last, items: [...last.items, x] }`.
    fn extending_last(&self, next: &'a Expr) -> Option<String> {
        let code = self.code;
        let push = |value: &'a Expr| {
            let (list, added) = appended(code, value)?;
            let [(_, false)] = added[..] else { return None };
            let target = parenthesised(self.text(list), tightness(list), Tightness::Atom);
            Some((list, additions(code, &target, "push", &added, |item| self.text(item))))
        };
        if let Some((_, statement)) = push(next).filter(|(list, _)| self.is_last(list)) {
            return self.owns_elements(next, &[]).then_some(statement);
        }
        let (first, rest) = bare(next).as_object()?.props.split_first()?;
        let last = Some(&*first.as_spread()?.expr).filter(|last| self.is_last(last) && ident(last).is_some())?;
        let (mut statements, mut written, mut lists) = (Vec::new(), Vec::<&str>::new(), Vec::new());
        for property in rest {
            let pair = property.as_prop()?.as_key_value()?;
            let (key, value) = (&*pair.key.as_ident()?.sym, &*pair.value);
            let mut read = code.tree.inside(value).filter_map(Node::expr);
            if read.any(|read| written.iter().any(|earlier| field_of(read, earlier).is_some_and(|it| self.is_last(it))))
            {
                return None;
            }
            written.push(key);
            match push(value).filter(|(list, ..)| field_of(list, key).is_some_and(|holder| self.is_last(holder))) {
                Some((.., statement)) => {
                    lists.push(key);
                    statements.push(statement);
                }
                None => statements.push(format!("{}.{key} = {}{END}", self.text(last), self.text(value))),
            }
        }
        // Spreading a list of a missing element throws, as writing to that element does.
        (!lists.is_empty() && self.owns_elements(next, &lists)).then(|| statements.join("\n"))
    }

    /// Whether each element, and its `lists`, are made in the loop and held by nothing else until it ends.
    fn owns_elements(&self, next: &'a Expr, lists: &[&str]) -> bool {
        let code = self.code;
        let (Some(repeat), Some(stmt)) = (code.loops(next).first().map(|it| it.anchor), code.anchor(next)) else {
            return false;
        };
        let is_own = |element: &'a Expr| match bare(element).as_object() {
            Some(object) => lists.iter().all(|&list| {
                let mut pairs = object.props.iter().filter_map(|property| property.as_prop()?.as_key_value());
                pairs.any(|pair| pair.key.as_ident().is_some_and(|key| key.sym == list) && code.is_fresh(&pair.value))
            }),
            None => lists.is_empty() && code.is_fresh(element),
        };
        let is_private = |last: &'a Expr| match code.tree.user(last).and_then(Node::expr) {
            _ if last.span().lo > stmt.span().hi && !stmt.stmt().is_some_and(Stmt::is_return_stmt) => false,
            Some(user) if lists.iter().any(|list| field_of(user, list).is_some()) => code.only_reads(user.into()),
            Some(user) if user.is_object() => same(user, next),
            _ => code.only_reads(last.into()) || code.is_tested(last),
        };
        let inside = code.tree.inside(repeat).filter_map(Node::expr);
        is_empty_array(self.start)
            && inside.filter(|expr| std::ptr::eq(bare(expr), *expr)).all(|expr| match appended(code, expr) {
                Some((base, added)) if self.is(base) || self.is_all_but_last(base) => {
                    added.iter().all(|&(element, spread)| !spread && is_own(element))
                }
                _ if self.is_last(expr) => code.named(expr).is_some() || is_private(expr),
                _ => {
                    let is_other_read = |whole: &Expr| {
                        let user =
                            code.call_on(access(expr).map_or(expr, |access| &access.obj)).map_or(expr, |it| it.expr);
                        self.is(whole)
                            && field_of(expr, "length").is_none()
                            && field_of(expr, "concat").is_none()
                            && !self.is_last(user)
                            && !self.is_all_but_last(user)
                    };
                    !access(expr).is_some_and(|access| is_other_read(&access.obj))
                }
            })
    }
}
