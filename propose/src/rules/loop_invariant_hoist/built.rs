//! A variable and the inner loop that fills it leave the outer loop together.

use faithful_translate::syntax::reassigned;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::is_only_read;
use crate::code::shapes::*;
use crate::code::{Code, Node, is_loop};
use crate::patch::Patch;

pub fn hoist<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let declarator = sole_declarator(stmt).filter(|_| code.is_in_block(stmt.into()))?;
    let (name, start) = (declarator.name.as_ident()?, declarator.init.as_deref()?);
    let loops = Some(code.loops(stmt)).filter(|loops| !loops.is_empty() && (code.is_fresh(start) || start.is_lit()))?;
    let following = code.onward(stmt.into());
    let is_walk = |next: &&Stmt| {
        is_loop(next)
            || next.as_expr().and_then(|only| method_call(&only.expr)).is_some_and(|method| method.name == "forEach")
    };
    let filling = following
        .get(1)?
        .stmt()
        .filter(is_walk)
        .filter(|next| code.mentions(*next, &name.to_id()) || reassigned(*next).contains(&name.to_id()))?;
    let (span, both) = (stmt.span().to(filling.span()), [stmt.into(), filling.into()]);
    let mut later = code.uses(&name.to_id()).iter().filter(|found| !span.contains(found.span()));
    let is_read = |found: &Node<'a>| start.is_lit() || found.expr().is_some_and(|found| is_only_read(code, found));
    let is_changed_later =
        following[2..].iter().filter_map(|next| next.stmt()).any(|next| reassigned(next).contains(&name.to_id()));
    if is_changed_later || !code.exits(filling.into()).is_empty() || !code.are_quiet(&both) || !later.all(is_read) {
        return None;
    }
    let outer: Vec<_> =
        both.iter().flat_map(|part| code.free_variables(*part)).filter(|id| *id != name.to_id()).collect();
    let repeat = loops.into_iter().find(|repeat| {
        // The rest of the loop: all that stands beside the two statements or beside something around them.
        let is_beside = |node: &Node<'a>| {
            let is_apart = !node.span().contains(span) && !span.contains(node.span());
            is_apart && code.tree.parent(*node).is_some_and(|parent| parent.span().contains(span))
        };
        let rest: Vec<_> = repeat.region.iter().flat_map(|part| code.tree.inside(*part)).filter(is_beside).collect();
        let mut read = code.tree.inside(filling).filter_map(Node::expr).filter(|part| is_path(part));
        code.exists_before(&outer, repeat.anchor)
            && !code.is_taken(&name.sym, repeat.anchor.span(), stmt.span())
            && !read.any(|path| code.is_tested_before(path, start, repeat.anchor))
            && !code.disturbs(&rest, &both, &[])
    })?;
    let span = code.with_comments(span);
    let mut patch = Patch::of([code.removing(span)]);
    patch.before(repeat.anchor, code.text(&span));
    Some(patch)
}
