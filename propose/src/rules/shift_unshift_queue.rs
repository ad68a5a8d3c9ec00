//! An array that grows or shrinks at its front is worked on at its end, or read through an index.
//!
//! Faster because: `unshift`, `shift` and `splice(0, n)` move all the other elements each time.
//! Applies when: nothing can see the array under another name while the loop runs.

mod argument;
mod head_index;
mod push_and_reverse;
mod uses;

use faithful_translate::syntax::Callable;
use swc_ecma_ast::*;

use super::{Editable, Rule};
use crate::code::shapes::*;
use crate::code::{Code, Node};
use crate::patch::Patch;

const NAME: &str = "shift-unshift-queue";
pub const PREPENDING: Rule = Rule {
    name: NAME,
    why: "elements are added at the end and reversed once, not all moved for each new one",
    apply: |code, editable| each_array(code, editable, &["unshift"], push_and_reverse::rewrite),
};
pub const CONSUMING: Rule = Rule {
    name: NAME,
    why: "an index marks what has been taken, so the rest of the array is never moved",
    apply: |code, editable| each_array(code, editable, &["shift", "splice", "slice"], head_index::rewrite),
};

/// A method call on an array, whose arguments may be spread.
struct Operation<'a> {
    call: &'a Expr,
    name: &'a IdentName,
    arguments: &'a [ExprOrSpread],
}

fn operation<'a>(code: &Code<'a>, array: &'a Expr) -> Option<Operation<'a>> {
    let member = code.tree.user(array)?.expr()?;
    let name = member.as_member().filter(|member| same(&member.obj, array))?.prop.as_ident()?;
    let user = code.tree.user(member)?.expr()?;
    let (_, arguments) = call(user).filter(|(callee, _)| same(callee, member))?;
    Some(Operation { call: user, name, arguments })
}

/// Tries `rewrite` on each use of a variable on which a loop calls one of `methods`.
fn each_array<'a>(
    code: &Code<'a>,
    editable: &Editable<'a>,
    methods: &[&str],
    rewrite: fn(&Code<'a>, &'a Expr, &Id) -> Option<Patch<'a>>,
) -> Option<Patch<'a>> {
    editable.exprs().find_map(|array| {
        let id = array.as_ident()?.to_id();
        operation(code, array).filter(|found| methods.contains(&&*found.name.sym))?;
        let declared = code.binding(&id)?.ident.span;
        let is_accumulator = code.is_own(&id) && code.declarator(&id).is_none();
        let repeats = code.loops(array).iter().any(|repeat| is_accumulator || !repeat.anchor.span().contains(declared));
        repeats.then(|| rewrite(code, array, &id))?
    })
}

/// The function that `node` runs as a part of, through the callbacks of array methods.
fn host<'a>(code: &Code<'a>, node: Node<'a>) -> Option<swc_common::Span> {
    code.tree
        .ancestors(node)
        .filter_map(Node::function)
        .find(|function| code.iteration(*function).is_none())
        .map(Callable::span)
}

/// The expression `array[0]`, as a value or as the target of an assignment.
fn front<'a>(code: &Code<'a>, array: &'a Expr) -> Option<&'a MemberExpr> {
    let member = match code.tree.user(array)? {
        Node::Place(member) => member,
        other => other.expr()?.as_member()?,
    };
    (same(&member.obj, array) && number(&member.prop.as_computed()?.expr) == Some(0.0)).then_some(member)
}
