//! A counting loop that stops at its first match becomes `findIndex`, or `findLastIndex` if it counts down.

use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::Code;
use crate::code::counters::Counter;
use crate::code::shapes::*;
use crate::patch::{END, Edit, Patch};

pub fn from_counter<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let counter = Counter::of(stmt).filter(|_| !code.loops(stmt).is_empty())?;
    let array = counter.array(code).filter(|array| is_path(array) && code.is_array(array))?;
    let [Stmt::If(guard @ IfStmt { alt: None, .. })] = statements(counter.body) else { return None };
    let last = statements(&guard.cons).last()?;
    let stops = matches!(last, Stmt::Break(BreakStmt { label: None, .. }) | Stmt::Return(_));
    let exits = code.exits((&*guard.cons).into());
    if !stops || !exits.iter().all(|exit| std::ptr::eq(*exit, last) || exit.is_return_stmt()) {
        return None;
    }
    let element = code.element_name(array, stmt.span());
    let tested = code.uses(&counter.id()).iter().filter(|found| guard.test.span().contains(found.span()));
    let reads = tested.map(|found| {
        let read = code.tree.user(found.expr()?)?.expr()?;
        code.alike(&read.as_member()?.obj, array).then(|| Edit::new(code.tree.wrapped(read).span(), &element))
    });
    let test = code.render(guard.test.span(), reads.collect::<Option<_>>()?);
    let index = code.fresh("index", stmt.span());
    let mut edits = code.substitutions((&*guard.cons).into(), |name| {
        (name.to_id() == counter.id()).then(|| (index.clone(), Tightness::Atom))
    });
    edits.extend(last.is_break_stmt().then(|| code.removing(last.span())));
    let method = if counter.rises { "findIndex" } else { "findLastIndex" };
    let text = format!(
        "const {index} = {}.{method}({} {test}){END}\nif ({index} !== -1) {}",
        code.text(array),
        code.style.arrow(&element),
        code.render(guard.cons.span(), edits)
    );
    (guard.cons.is_block() || last.is_return_stmt()).then(|| Patch::of([code.replacing_statement(stmt, &text)]))
}
