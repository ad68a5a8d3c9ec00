//! Moves a costly constant past the tests that can make it needless.

use faithful_translate::syntax::{Callable, bound};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::{can_overtake, operands};
use crate::code::shapes::*;
use crate::code::{COSTLY, Code, Node, Shape, is_loop};
use crate::patch::{END, Edit, Patch, block};

struct Constant<'a, 'c> {
    code: &'c Code<'a>,
    /// The declaration with its comments.
    span: Span,
    uses: Vec<Node<'a>>,
}

pub fn defer<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let declarator = sole_declarator(stmt).filter(|_| code.is_in_block(stmt.into()))?;
    let value = declarator.init.as_deref().filter(|value| Callable::of(value).is_none() && !value.is_lit())?;
    let ids: Vec<_> = bound(&declarator.name).into_iter().map(Ident::to_id).collect();
    if ids.iter().any(|id| code.is_reassigned(id)) || chain_cost(code, value) < COSTLY {
        return None;
    }
    let uses: Vec<_> = ids.iter().flat_map(|id| code.uses(id)).copied().collect();
    let constant = Constant { code, span: code.with_comments(stmt.span()), uses };
    let later = code.onward(stmt.into());
    let at = later.iter().position(|other| constant.is_used_in(other.span())).filter(|at| *at > 0)?;
    let user = later[at].stmt().filter(|user| !user.as_decl().is_some_and(Decl::is_fn_decl))?;
    let is_last_user = !later[at + 1..].iter().any(|other| constant.is_used_in(other.span()));
    let past_exit = || later[1..at].iter().any(|other| !code.exits(*other).is_empty()).then(|| constant.before(user));
    let is_steady = |passed: &[Node<'a>]| {
        code.is_optional(Node::Declarator(declarator)) && !code.disturbs(passed, &[value.into()], &[])
    };
    let patch = past_exit()
        .or_else(|| constant.past_test(user.as_if_stmt()?, user, is_last_user))
        .or_else(|| constant.in_branch(user.as_if_stmt().filter(|_| is_last_user)?))
        .or_else(|| constant.in_operand(declarator, value, user));
    let Some(patch) = patch else {
        return constant.on_demand(declarator, value, stmt).filter(|_| is_steady(&later[1..]));
    };
    let entered = user.as_if_stmt().map_or(user.into(), |guard| Node::Expr(&guard.test));
    let passed: Vec<_> = later[1..at].iter().copied().chain(past_exit().is_none().then_some(entered)).collect();
    is_steady(&passed).then_some(patch)
}

/// The price of `value`, with that of the constants that only it uses.
fn chain_cost<'a>(code: &Code<'a>, value: &'a Expr) -> usize {
    let is_private = |id: &Id| code.uses(id).iter().all(|found| value.span().contains(found.span()));
    let earlier = code.free_variables(value).into_iter().filter(is_private).filter_map(|id| code.value(&id));
    let siblings = earlier.filter(|other| {
        other.span().hi <= value.span().lo
            && code.anchor(*other).and_then(|own| code.tree.parent(own))
                == code.anchor(value).and_then(|own| code.tree.parent(own))
    });
    code.cost(value) + siblings.map(|other| code.cost(other)).sum::<usize>()
}

impl<'a> Constant<'a, '_> {
    fn is_used_in(&self, span: Span) -> bool {
        self.uses.iter().any(|found| span.contains(found.span()))
    }

    /// Whether every path through `stmt` reads it.
    fn is_needed_by(&self, stmt: &Stmt) -> bool {
        let in_any = |stmts: &[Stmt]| stmts.iter().any(|inner| self.is_needed_by(inner));
        match stmt {
            Stmt::Block(inner) => in_any(&inner.stmts),
            Stmt::If(guard) => {
                self.is_used_in(guard.test.span())
                    || self.is_needed_by(&guard.cons) && guard.alt.as_ref().is_some_and(|alt| self.is_needed_by(alt))
            }
            Stmt::Switch(choice) => {
                self.is_used_in(choice.discriminant.span())
                    || choice.cases.iter().all(|case| case.cons.is_empty() || in_any(&case.cons))
            }
            _ => self.is_used_in(stmt.span()),
        }
    }

    fn before(&self, user: &'a Stmt) -> Patch<'a> {
        let mut patch = Patch::of([self.code.removing(self.span)]);
        patch.before(user.into(), self.code.text(&self.span));
        patch
    }

    /// Into the one branch that uses it.
    fn in_branch(&self, guard: &'a IfStmt) -> Option<Patch<'a>> {
        let mut branches = [&*guard.cons].into_iter().chain(guard.alt.as_deref());
        let branch = branches.find(|branch| self.uses.iter().all(|found| branch.span().contains(found.span())))?;
        Some(self.before(statements(branch).first()?))
    }

    /// Between the cheap part of a test and the part that uses it.
    fn past_test(&self, guard: &'a IfStmt, user: &'a Stmt, is_last_user: bool) -> Option<Patch<'a>> {
        let code = self.code;
        let exit = match statements(&guard.cons) {
            [only @ (Stmt::Continue(_) | Stmt::Break(_) | Stmt::Return(_))] if !self.is_used_in(only.span()) => {
                Some(only)
            }
            _ => None,
        };
        let is_either = guard.test.as_bin().is_some_and(|test| test.op == BinaryOp::LogicalOr);
        let (operator, joint) = if is_either { (BinaryOp::LogicalOr, " || ") } else { (BinaryOp::LogicalAnd, " && ") };
        let all = operands(&guard.test, operator);
        if guard.alt.is_some() || if is_either { exit.is_none() } else { !is_last_user } {
            return None;
        }
        let (mut cheap, mut rest) = (Vec::new(), Vec::new());
        for operand in all {
            let can_pass =
                rest.iter().all(|other: &&Expr| code.is_optional(*other)) && can_overtake(code, operand, &rest);
            if can_pass && !self.is_used_in(operand.span()) { cheap.push(operand) } else { rest.push(operand) }
        }
        if cheap.is_empty() || rest.is_empty() {
            return None;
        }
        let joined = |all: &[&Expr]| all.iter().map(|operand| code.text(*operand)).collect::<Vec<_>>().join(joint);
        let (declaration, shortened) = (code.text(&self.span), Edit::new(guard.test.span(), joined(&rest)));
        let remainder = format!("{declaration}\n{}", code.render(user.span(), vec![shortened]));
        let holder = code.tree.parent(user).and_then(|body| code.tree.parent(body)?.stmt());
        let ends_a_step = holder.is_some_and(is_loop) && code.onward(user.into()).len() == 1;
        let text = match (exit, &cheap[..]) {
            (Some(exit), _) if is_either => {
                format!("{}\n{remainder}", code.style.when(&[joined(&cheap)], &code.text(exit)))
            }
            (_, [only]) if ends_a_step => {
                format!("{}\n{remainder}", code.style.when(&[code.negation(only, &[])], &format!("continue{END}")))
            }
            _ => format!("if ({}) {}", joined(&cheap), block(&remainder)),
        };
        Some(Patch::of([code.removing(self.span), Edit::new(user.span(), text)]))
    }

    /// As a function, if some path has no use for it, as with the parts of a message.
    fn on_demand(&self, declarator: &'a VarDeclarator, value: &'a Expr, stmt: &'a Stmt) -> Option<Patch<'a>> {
        let (code, name) = (self.code, declarator.name.as_ident().filter(|name| name.type_ann.is_none())?);
        let runs_once = |found: &Node<'a>| {
            let mut around = code.tree.ancestors(*found).take_while(|outer| !outer.span().contains(stmt.span()));
            !around.any(|outer| outer.function().is_some() || outer.stmt().is_some_and(is_loop))
        };
        let is_worth_it = code.cost(value) > COSTLY
            && self.uses.iter().all(runs_once)
            && !code.onward(stmt.into()).iter().filter_map(|later| later.stmt()).any(|later| self.is_needed_by(later));
        (is_worth_it && code.is_primitive(value)).then(|| {
            let calls = self
                .uses
                .iter()
                .flat_map(|found| code.substitutions(*found, |_| Some((format!("{}()", name.sym), Tightness::Atom))));
            Patch::of(calls.chain([Edit::new(value.span().shrink_to_lo(), "() => ")]))
        })
    }

    /// In place of its only use, which `?:`, `&&`, `||` or `??` may skip.
    fn in_operand(&self, declarator: &'a VarDeclarator, value: &'a Expr, user: &'a Stmt) -> Option<Patch<'a>> {
        let code = self.code;
        let [Node::Expr(only)] = self.uses[..] else { return None };
        let is_skipped = code.tree.ancestors(only).map_while(Node::expr).any(|outer| match outer {
            Expr::Cond(choice) => !choice.test.span().contains(only.span()),
            Expr::Bin(binary) => binary.op.may_short_circuit() && binary.right.span().contains(only.span()),
            _ => false,
        });
        // A cheap operand after it can then go first.
        let is_overtaken = || {
            let mut around = code.tree.ancestors(only).map_while(Node::expr);
            let is_test = |outer: &&Expr| outer.is_paren() || outer.is_unary() || comparison(outer, outer).is_some();
            let is_boolean = code.shapes_of(only) == [Shape::Boolean]
                || code.tree.parent(only).and_then(Node::expr).is_some_and(|outer| is_test(&outer));
            around.find(|outer| !is_test(outer)).and_then(Expr::as_bin).is_some_and(|chain| {
                matches!(chain.op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
                    && is_boolean
                    && can_overtake(code, &chain.right, &[])
            })
        };
        let is_plain = declarator.name.is_ident() && annotation(&declarator.name).is_none();
        ((is_skipped || is_overtaken()) && is_plain && code.anchor(only) == Some(user.into()) && !is_loop(user))
            .then(|| Patch::of([code.removing(self.span), code.replacing(only, code.text(value), tightness(value))]))
    }
}
