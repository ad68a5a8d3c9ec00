//! `for (let j = 0; j < xs.length; j++)` inside another loop becomes `for (const x of xs)`, if `j` only indexes `xs`.

use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::Code;
use crate::code::shapes::*;
use crate::patch::{Edit, Patch};

pub fn from_counter<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let counting = stmt.as_for_stmt()?;
    let [declarator] = &counting.init.as_ref()?.as_var_decl().filter(|decl| decl.kind == VarDeclKind::Let)?.decls[..]
    else {
        return None;
    };
    let counter = declarator.name.as_ident()?.to_id();
    let test =
        counting.test.as_ref()?.as_bin().filter(|test| test.op == BinaryOp::Lt && is_variable(&test.left, &counter))?;
    let array = field_of(&test.right, "length").filter(|array| is_path(array))?;
    let steps = match counting.update.as_deref()? {
        Expr::Update(update) => update.op == UpdateOp::PlusPlus && is_variable(&update.arg, &counter),
        Expr::Assign(step) => {
            step.op == AssignOp::AddAssign
                && number(&step.right) == Some(1.0)
                && step.left.as_ident().is_some_and(|name| name.to_id() == counter)
        }
        _ => false,
    };
    let body = &*counting.body;
    // A string is indexed by code units, but iterated by code points.
    if !steps
        || number(declarator.init.as_deref()?) != Some(0.0)
        || code.loops(stmt).is_empty()
        || !code.is_array(array)
        || code.disturbs(&[body.into()], &[array.into(), (&*test.left).into()], &[])
    {
        return None;
    }
    let read = |found: &crate::code::Node<'a>| {
        code.tree
            .user(found.expr()?)?
            .expr()
            .filter(|user| user.as_member().is_some_and(|access| code.alike(&access.obj, array)))
    };
    let reads: Vec<_> = code
        .uses(&counter)
        .iter()
        .filter(|found| body.span().contains(found.span()))
        .map(read)
        .collect::<Option<_>>()?;
    let first = statements(body).first().filter(|first| {
        sole_declarator(first).is_some_and(|local| {
            local.name.as_ident().is_some_and(|name| !code.is_reassigned(&name.to_id()))
                && matches!(reads[..], [only] if local.init.as_deref().is_some_and(|value| same(value, only)))
        })
    });
    let element = first
        .and_then(sole_declarator)
        .map_or_else(|| code.element_name(array, stmt.span()), |local| code.slice(&untyped(&local.name)).into());
    let head =
        Edit::new(stmt.span().with_hi(body.span().lo), format!("for (const {element} of {}) ", code.text(array)));
    let unasserted = |read: &'a Expr| {
        code.tree.parent(read).and_then(|outer| outer.expr()).filter(|outer| outer.is_ts_non_null()).unwrap_or(read)
    };
    let uses = reads.iter().map(|read| Edit::new(unasserted(read).span(), &element));
    Some(Patch::of([head].into_iter().chain(first.map(|first| code.removing(first.span()))).chain(uses)))
}
