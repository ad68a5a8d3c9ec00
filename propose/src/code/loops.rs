//! Loops, whatever their spelling, and the places where a statement can be added.

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::shapes::*;
use super::{Code, Node, Scopes};

/// The methods that call their callback once or more for each element.
pub const ITERATING: [&str; 17] = [
    "forEach",
    "map",
    "flatMap",
    "filter",
    "reduce",
    "reduceRight",
    "find",
    "findLast",
    "findIndex",
    "findLastIndex",
    "some",
    "every",
    "sort",
    "toSorted",
    "from",
    "groupBy",
    "replaceAll",
];

/// Code that runs many times.
pub struct Loop<'a> {
    /// Code put before this node runs once, just ahead of the loop.
    pub anchor: Node<'a>,
    /// All that can run between there and the loop's end.
    pub region: Vec<Node<'a>>,
}

impl<'a> Scopes<'a> {
    /// The call that `function` is written in, as the callback of an iterating method.
    pub fn iteration(&self, function: Callable<'a>) -> Option<MethodCall<'a>> {
        self.iteration_with(self.tree.parent(function)?.expr()?)
    }

    fn iteration_with(&self, callback: &'a Expr) -> Option<MethodCall<'a>> {
        method_call(self.tree.user(callback)?.expr()?).filter(|method| ITERATING.contains(&method.name))
    }

    /// The statement around `node`, or the body of the arrow around it if that is nearer.
    pub fn anchor(&self, node: impl Into<Node<'a>>) -> Option<Node<'a>> {
        let node = node.into();
        std::iter::once(node).chain(self.tree.ancestors(node)).find(|&found| match (found, self.tree.parent(found)) {
            (_, Some(Node::Stmt(Stmt::Labeled(_)))) => false,
            (Node::Expr(expr), Some(Node::Function(function))) => {
                function.expression().is_some_and(|body| std::ptr::eq(body, expr))
            }
            _ => found.stmt().is_some(),
        })
    }

    /// `stmt` and the statements after it in its block.
    pub fn onward(&self, stmt: Node<'a>) -> Vec<Node<'a>> {
        let Some(parent) = self.tree.parent(stmt) else { return vec![stmt] };
        let is_later = |node: &Node<'a>| node.span().lo >= stmt.span().lo && self.tree.parent(*node) == Some(parent);
        self.tree.inside(parent).filter(is_later).collect()
    }

    /// The loops around `node`, outermost first. A local function counts if it is used in a loop.
    pub fn loops(&self, node: impl Into<Node<'a>>) -> Vec<Loop<'a>> {
        let node = node.into();
        let mut loops = Vec::new();
        for outer in self.tree.ancestors(node) {
            let repeats = match outer {
                Node::Stmt(Stmt::While(_) | Stmt::DoWhile(_)) => true,
                Node::Stmt(Stmt::For(stmt)) => stmt.init.as_ref().is_none_or(|init| !init.span().contains(node.span())),
                Node::Stmt(Stmt::ForOf(ForOfStmt { right, .. }) | Stmt::ForIn(ForInStmt { right, .. })) => {
                    !right.span().contains(node.span())
                }
                Node::Function(function) if self.iteration(function).is_some() => true,
                Node::Function(function) => match self.repeated_local(function) {
                    Some(declaration) => {
                        loops.push(Loop { anchor: declaration, region: self.onward(declaration) });
                        false
                    }
                    // Nothing says when any other function runs.
                    None => break,
                },
                _ => false,
            };
            loops.extend(self.anchor(outer).filter(|_| repeats).map(|anchor| Loop { anchor, region: vec![anchor] }));
        }
        loops.reverse();
        loops
    }

    /// The declaration of a local function that is only ever called, after it and more than once.
    fn repeated_local(&self, function: Callable<'a>) -> Option<Node<'a>> {
        self.tree.enclosing_function(function)?;
        let name = match self.tree.parent(function)? {
            Node::Stmt(stmt) => &stmt.as_decl()?.as_fn_decl()?.ident,
            other => self.named(other.expr()?)?.1,
        };
        let declaration = self.anchor(function)?;
        let mut repeats = false;
        for found in self.uses(&name.to_id()) {
            let expr = found.expr().filter(|expr| expr.span().lo >= declaration.span().lo)?;
            let is_callee = call(self.tree.user(expr)?.expr()?).is_some_and(|(callee, _)| same(callee, expr));
            if !is_callee {
                self.iteration_with(expr)?;
            }
            repeats |=
                !is_callee || declaration.span().contains(expr.span()) || self.is_in_plain_loop(expr, declaration);
        }
        repeats.then_some(declaration)
    }

    /// Whether a loop that does not hold `declaration` repeats `expr`.
    fn is_in_plain_loop(&self, expr: &'a Expr, declaration: Node<'a>) -> bool {
        self.tree.ancestors(expr).take_while(|outer| !outer.span().contains(declaration.span())).any(
            |outer| match outer {
                Node::Function(function) => self.iteration(function).is_some(),
                other => other.stmt().is_some_and(is_loop),
            },
        )
    }

    /// The `break`, `continue` and `return` statements in `body` that leave it.
    pub fn exits(&self, body: Node<'a>) -> Vec<&'a Stmt> {
        let leaves = |stmt: &&'a Stmt| {
            let mut between = self.tree.ancestors(*stmt).take_while(|outer| *outer != body && body != Node::Stmt(stmt));
            match stmt {
                Stmt::Return(_)
                | Stmt::Break(BreakStmt { label: Some(_), .. })
                | Stmt::Continue(ContinueStmt { label: Some(_), .. }) => {
                    between.all(|outer| outer.function().is_none())
                }
                Stmt::Break(_) => !between.filter_map(Node::stmt).any(|outer| is_loop(outer) || outer.is_switch()),
                Stmt::Continue(_) => !between.filter_map(Node::stmt).any(is_loop),
                _ => false,
            }
        };
        self.tree.inside(body).filter_map(Node::stmt).filter(leaves).collect()
    }
}

pub fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::For(_) | Stmt::ForOf(_) | Stmt::ForIn(_) | Stmt::While(_) | Stmt::DoWhile(_))
}

impl<'a> Code<'a> {
    /// Whether every variable in `ids` has its value by the time that `anchor` starts.
    pub fn exists_before(&self, ids: &[Id], anchor: Node<'a>) -> bool {
        ids.iter().filter_map(|id| self.binding(id)).all(|binding| {
            let is_top_level = binding.ident.ctxt == self.source.scope();
            is_top_level || binding.ident.span.hi <= anchor.span().lo && !self.is_scoped_away(binding.owner, anchor)
        })
    }

    fn is_scoped_away(&self, owner: Node<'a>, anchor: Node<'a>) -> bool {
        let is_scope =
            |node: &Node| node.function().is_some() || node.stmt().is_some_and(|stmt| stmt.is_block() || is_loop(stmt));
        let scope = if matches!(owner, Node::Declarator(_)) { self.tree.ancestors(owner).find(is_scope) } else { None };
        scope.is_some_and(|scope| !scope.span().contains(anchor.span()))
    }

    /// Whether something between the start of `anchor` and `expr` tests `subject`, so that `expr` may rely on that.
    pub fn is_tested_before(&self, subject: &'a Expr, expr: &'a Expr, anchor: Node<'a>) -> bool {
        let earlier = self.tree.inside(anchor).filter_map(Node::expr).filter(|other| other.span().hi <= expr.span().lo);
        earlier.filter(|other| self.alike(other, subject)).any(|other| self.is_tested(other))
    }

    /// Whether the use of `expr` asks if it is there, or what it is.
    pub fn is_tested(&self, expr: &'a Expr) -> bool {
        match self.tree.user(expr) {
            Some(Node::Expr(Expr::Bin(binary)))
                if matches!(binary.op, BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::NotEq | BinaryOp::NotEqEq) =>
            {
                [&binary.left, &binary.right]
                    .iter()
                    .any(|side| side.is_null() || global_name(side) == Some("undefined"))
            }
            Some(Node::Expr(Expr::Bin(binary))) => {
                binary.op.may_short_circuit() || matches!(binary.op, BinaryOp::In | BinaryOp::InstanceOf)
            }
            Some(Node::Expr(Expr::Unary(unary))) => matches!(unary.op, UnaryOp::Bang | UnaryOp::TypeOf),
            Some(Node::Expr(Expr::OptChain(chain))) => chain.optional,
            Some(Node::Expr(user)) if method_call(user).is_some_and(|method| method.name == "isArray") => true,
            _ => self.is_condition(expr),
        }
    }

    /// Whether only the truthiness of `expr` matters.
    pub fn is_condition(&self, expr: &'a Expr) -> bool {
        match self.tree.user(expr) {
            Some(Node::Stmt(Stmt::If(_) | Stmt::While(_) | Stmt::DoWhile(_))) => true,
            Some(Node::Expr(Expr::Unary(unary))) => unary.op == UnaryOp::Bang,
            Some(Node::Expr(Expr::Cond(choice))) => same(&choice.test, expr),
            Some(Node::Expr(user @ Expr::Bin(BinExpr { op: BinaryOp::LogicalAnd | BinaryOp::LogicalOr, .. }))) => {
                self.is_condition(user)
            }
            Some(Node::Expr(user)) => call(user).is_some_and(|(callee, _)| global_name(callee) == Some("Boolean")),
            Some(Node::Function(function)) => self
                .iteration(function)
                .is_some_and(|method| matches!(method.name, "filter" | "some" | "every" | "find")),
            _ => false,
        }
    }

    /// Whether `expr` could be evaluated just before `anchor` instead: it always runs there, and nothing earlier shows.
    pub fn runs_first(&self, expr: &'a Expr, anchor: Node<'a>) -> bool {
        self.is_unconditional(expr, anchor) && self.exists_before(&self.free_variables(expr), anchor)
    }

    /// Whether `anchor` always runs `expr`, and nothing that shows before it.
    pub fn is_unconditional(&self, expr: &'a Expr, anchor: Node<'a>) -> bool {
        let mut inner = expr.span();
        let path = std::iter::once(Node::Expr(expr)).chain(self.tree.ancestors(expr));
        for outer in path.take_while(|outer| anchor.span().contains(outer.span()) && outer.function().is_none()) {
            let is_conditional = match outer {
                _ if outer.span() == inner => false,
                Node::Expr(Expr::Cond(choice)) => choice.test.span() != inner,
                Node::Expr(Expr::Bin(binary)) => binary.op.may_short_circuit() && binary.left.span() != inner,
                Node::Expr(Expr::Assign(store)) => store.op.may_short_circuit() && store.right.span() == inner,
                Node::Expr(Expr::OptChain(_)) => outer.span().lo != inner.lo,
                Node::Stmt(stmt) => is_loop(stmt) && !stmt.is_for_of() || stmt.is_switch(),
                _ => false,
            };
            if is_conditional {
                return false;
            }
            inner = outer.span();
        }
        let mut earlier =
            self.tree.inside(anchor).filter_map(Node::expr).filter(|other| other.span().hi <= expr.span().lo);
        earlier.all(|other| self.is_quiet(other))
    }
}
