//! Cheap tests go before costly ones, and a value is computed only on the paths that use it.
//!
//! Faster because: most steps never reach the costly code.
//! Applies when: the code that is skipped has no effects and cannot throw, and neither has the code that overtakes it.

mod chains;
mod clean_text;
mod constants;
mod fields;
mod guards;
mod sorted;

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::Rule;
use crate::code::shapes::*;
use crate::code::{COSTLY, Code, Condition, Node, Shape, is_loop};
use crate::patch::{END, Edit, Patch};

const NAME: &str = "skip-needless-work";
pub const LAZY: Rule = Rule {
    name: NAME,
    why: "costly values are computed only where they are needed",
    apply: |code, editable| {
        // The last first, since it may be all that needs an earlier one.
        let mut constants = editable.nodes.iter().rev().filter_map(|node| node.stmt());
        constants.find_map(|stmt| {
            constants::defer(code, stmt)
                .or_else(|| fields::test_without(code, stmt))
                .or_else(|| guards::before_call(code, stmt))
        })
    },
};
pub const FEWER: Rule = Rule {
    name: NAME,
    why: "elements are dropped before the costly step, not after it",
    apply: |code, editable| {
        editable.calls().find_map(|last| {
            chains::swap(code, &last)
                .or_else(|| chains::map_the_slice(code, &last))
                .or_else(|| sorted::filter_first(code, editable, &last))
        })
    },
};
pub const CLEAN: Rule = Rule {
    name: NAME,
    why: "one search shows when there is nothing to replace",
    apply: |code, editable| editable.calls().find_map(|last| clean_text::test_first(code, &last)),
};
pub const CHEAP_FIRST: Rule = Rule {
    name: NAME,
    why: "the cheap test comes first, and often settles it",
    apply: |code, editable| {
        let guard = |stmt| guards::raise(code, stmt).or_else(|| guards::turn(code, stmt));
        editable.exprs().find_map(|expr| reorder(code, expr)).or_else(|| editable.stmts().find_map(guard))
    },
};
pub const STOP: Rule = Rule {
    name: NAME,
    why: "the loop stops once its answer is known",
    apply: |code, editable| editable.stmts().find_map(|stmt| stop(code, stmt)),
};

/// The operands of a run of one operator.
fn operands(expr: &Expr, operator: BinaryOp) -> Vec<&Expr> {
    match expr.as_bin().filter(|binary| binary.op == operator) {
        Some(binary) => [operands(&binary.left, operator), operands(&binary.right, operator)].concat(),
        None => vec![expr],
    }
}

/// Whether `test` is cheap, and can run before the `others` that come ahead of it.
fn can_overtake<'a>(code: &Code<'a>, test: &'a Expr, others: &[&'a Expr]) -> bool {
    let tested: Vec<_> = others
        .iter()
        .flat_map(|other| code.tree.inside(*other))
        .filter_map(Node::expr)
        .filter(|part| is_path(part) && code.is_tested(part))
        .collect();
    let relies = |part: &'a Expr| tested.iter().any(|known| code.alike(known, part)) && !code.is_tested(part);
    code.cost(test) < COSTLY && code.is_quiet(test) && !code.tree.inside(test).filter_map(Node::expr).any(relies)
}

/// `costly && cheap` becomes `cheap && costly`.
fn reorder<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<Patch<'a>> {
    let operator =
        expr.as_bin().map(|binary| binary.op).filter(|op| matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr))?;
    let all = operands(expr, operator);
    let first = all.iter().position(|operand| code.cost(*operand) >= COSTLY)?;
    let is_boolean = |operand: &&'a Expr| {
        let is_test = matches!(operand.unwrap_parens(), Expr::Unary(UnaryExpr { op: UnaryOp::Bang, .. }))
            || comparison(operand.unwrap_parens(), operand).is_some();
        is_test || code.shapes_of(operand) == [Shape::Boolean]
    };
    let cheap = (first + 1..all.len()).find(|&at| can_overtake(code, all[at], &all[first..at]))?;
    let skipped = &all[first..cheap];
    let matters = !code.loops(expr).is_empty() || skipped.iter().any(|operand| code.cost(*operand) > COSTLY);
    if !matters
        || !skipped.iter().all(|operand| code.is_optional(*operand))
        || !code.is_condition(expr) && !all.iter().all(is_boolean)
    {
        return None;
    }
    let moved = [all[cheap]].into_iter().chain(skipped.iter().copied());
    Some(Patch::of(
        all[first..=cheap].iter().zip(moved).map(|(place, operand)| Edit::new(place.span(), code.text(operand))),
    ))
}

/// A loop that does nothing but set a flag ends when it has set it.
fn stop<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let store = stmt
        .as_expr()?
        .expr
        .as_assign()
        .filter(|store| store.op == AssignOp::Assign && matches!(*store.right, Expr::Lit(Lit::Bool(_))))?;
    let flag = store.left.as_ident()?.to_id();
    let repeat = code
        .tree
        .ancestors(stmt)
        .take_while(|outer| outer.function().is_none())
        .filter_map(Node::stmt)
        .find(|outer| is_loop(outer) || outer.is_switch())?;
    let (header, body): (Vec<&Expr>, _) = match repeat {
        Stmt::ForOf(scan) if scan.left.is_var_decl() && !scan.is_await => (Vec::new(), &*scan.body),
        Stmt::For(counting) => {
            let own = counting.init.as_ref()?.as_var_decl()?.decls.first()?.name.as_ident()?.to_id();
            counting.update.as_ref()?.as_update().filter(|step| is_variable(&step.arg, &own))?;
            (vec![counting.test.as_deref()?], &*counting.body)
        }
        _ => return None,
    };
    let leaves_at_once = code
        .onward(stmt.into())
        .get(1)
        .and_then(|next| next.stmt())
        .is_some_and(|next| next.is_break_stmt() || next.is_return_stmt());
    let is_idle = !leaves_at_once
        && !code.is_declared_in(&flag, repeat.span())
        && !code.mentions(repeat, &flag)
        && header.iter().all(|test| code.is_quiet(*test))
        && only_sets(code, body, stmt);
    is_idle.then(|| Patch::of([code.replacing_statement(stmt, &format!("{}\nbreak{END}", code.text(stmt)))]))
}

/// Whether `store` is all that `stmt` does, on some condition.
fn only_sets<'a>(code: &Code<'a>, stmt: &'a Stmt, store: &'a Stmt) -> bool {
    match stmt {
        Stmt::Block(inner) => inner.stmts.iter().all(|each| only_sets(code, each, store)),
        Stmt::If(guard) => {
            let is_optional = Condition::all(&guard.test, true).iter().all(|part| code.is_optional(part.expr));
            is_optional && guard.alt.is_none() && only_sets(code, &guard.cons, store)
        }
        Stmt::Continue(skip) => skip.label.is_none(),
        _ => stmt.span() == store.span() || stmt.is_decl() && code.is_optional(stmt),
    }
}
