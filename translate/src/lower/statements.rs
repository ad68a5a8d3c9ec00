//! Statements other than loops.

use std::{collections::HashSet, rc::Rc};

use faithful_ir::Label;
use swc_common::Spanned;
use swc_ecma_ast::{Decl, Id, Ident, Stmt, SwitchCase, SwitchStmt, TryStmt, VarDecl, VarDeclKind};

use swc_ecma_visit::VisitWith;

use super::{
    Lowerer,
    assignments::Binding,
    flow::Step,
    join::Edge,
    refusal::{Lowered, Stop},
    scope::bound,
    shape::Hold,
    state::Val,
};
use crate::syntax::EachIdent;

/// A statement that `break` or `continue` can name.
#[derive(Clone, Debug)]
pub struct Target {
    pub names: Vec<String>,
    /// Whether it takes one without a name.
    pub innermost: bool,
    pub continues: bool,
    pub label: Label,
}

impl<'a> Lowerer<'a> {
    /// A declaration that has no model matters only if it is used.
    pub(super) fn module_items(&mut self, items: &'a [Stmt]) -> Lowered<()> {
        self.hoist_vars(items, &[]);
        self.hoist_block(items.iter());
        for item in items {
            let saved = self.save();
            match self.statement(item, &[]) {
                Err(Stop::Refused(refusal)) if item.is_decl() => {
                    self.restore(&saved);
                    let unusable = Val::Unusable(Rc::from(refusal));
                    self.spoil_reached(item, items, &unusable)?;
                    self.spoil(item, unusable);
                }
                other => other?,
            }
        }
        Ok(())
    }

    /// An initialiser that was not lowered may have changed any object or variable that it can reach.
    fn spoil_reached(&mut self, item: &Stmt, items: &[Stmt], unusable: &Val<'a>) -> Lowered<()> {
        let (mut reached, mut pending) = (HashSet::new(), vec![item]);
        while let Some(stmt) = pending.pop() {
            stmt.visit_with(&mut EachIdent(|ident: &Ident| {
                if reached.insert(ident.to_id()) {
                    pending.extend(items.iter().filter(|other| declared_by(other).contains(&ident.to_id())));
                }
            }));
        }
        for id in reached {
            match self.variable(&id) {
                Ok(object @ Val::Cell(_)) => self.limit(&object, Hold::Stale)?,
                Ok(Val::Function(_))
                    if items.iter().any(|item| matches!(item, Stmt::Decl(Decl::Fn(f)) if f.ident.to_id() == id)) =>
                {
                    continue;
                }
                _ => {}
            }
            self.assign(&id, unusable.clone()).ok();
        }
        Ok(())
    }

    fn spoil(&mut self, stmt: &Stmt, unusable: Val<'a>) {
        declared_by(stmt).iter().for_each(|id| self.initialize(id, unusable.clone()));
    }

    pub(super) fn statements(&mut self, body: &'a [Stmt]) -> Lowered<()> {
        let outer = self.frame.scope.clone();
        self.hoist_block(body.iter());
        let result = body.iter().try_for_each(|stmt| self.statement_or_refusal(stmt));
        self.frame.scope = outer;
        result
    }

    /// Goes on after a refusal in the user's code, so that the report lists all that blocks the function.
    fn statement_or_refusal(&mut self, stmt: &'a Stmt) -> Lowered<()> {
        if self.frame.in_prelude || self.module.cells == 0 {
            return self.statement(stmt, &[]);
        }
        let saved = self.save();
        match self.statement(stmt, &[]) {
            Err(Stop::Refused(refusal)) if self.fuel > 0 => {
                self.restore(&saved);
                self.code.push(Step::Refused((*refusal).clone()));
                self.spoil(stmt, Val::Unusable(Rc::from(refusal)));
                if matches!(stmt, Stmt::Return(_) | Stmt::Throw(_)) { Err(Stop::Left) } else { Ok(()) }
            }
            other => other,
        }
    }

    /// `names` are the labels in front of it.
    pub(super) fn statement(&mut self, stmt: &'a Stmt, names: &[String]) -> Lowered<()> {
        self.visit(stmt.span())?;
        match stmt {
            Stmt::Empty(_) | Stmt::Debugger(_) | Stmt::Decl(Decl::Fn(_)) => Ok(()),
            Stmt::Expr(stmt) => self.expression(&stmt.expr).map(drop),
            Stmt::Block(block) => self.statements(&block.stmts),
            Stmt::Decl(Decl::Var(declaration)) => self.declaration(declaration),
            Stmt::Decl(_) => self.unsupported("a class"),
            Stmt::If(stmt) => {
                let condition = self.condition(&stmt.test)?;
                let arm = |this: &mut Self, arm: Option<&'a Stmt>| {
                    arm.map_or(Ok(()), |arm| this.statement(arm, &[])).map(|()| this.undefined())
                };
                self.branch(condition, |this| arm(this, Some(&stmt.cons)), |this| arm(this, stmt.alt.as_deref()))
                    .map(drop)
            }
            Stmt::Return(stmt) => {
                let value = stmt.arg.as_ref().map_or(Ok(self.undefined()), |arg| self.expression(arg))?;
                // The end of the function checks this too, but could not name the line.
                if self.stack.len() == 1 && self.module.cells > 0 && !matches!(value, Val::Plain(_) | Val::Pack(_)) {
                    self.require_sole(self.read(&value)?.shape.alone().weakest_hold(), "is returned")?;
                }
                self.frame.returns.map_or(self.unsupported("this `return`"), |label| self.jump(label, value))
            }
            Stmt::Throw(stmt) => self.expression(&stmt.arg).and_then(|value| self.throw(value)),
            Stmt::Break(stmt) => self.leave(stmt.label.as_ref(), false),
            Stmt::Continue(stmt) => self.leave(stmt.label.as_ref(), true),
            Stmt::Labeled(stmt) => {
                let names = [names, &[stmt.label.sym.to_string()]].concat();
                self.target(&names, false, false, |this| this.statement(&stmt.body, &names))
            }
            Stmt::Switch(stmt) => self.target(&[], true, false, |this| this.switch(stmt)),
            Stmt::Try(stmt) => self.try_finally(stmt),
            Stmt::With(_) => self.unsupported("`with`"),
            Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_) | Stmt::While(_) | Stmt::DoWhile(_) => {
                self.target(&[], true, false, |this| this.any_loop(stmt, names))
            }
        }
    }

    pub(super) fn declaration(&mut self, declaration: &'a VarDecl) -> Lowered<()> {
        for declarator in &declaration.decls {
            let value = match &declarator.init {
                Some(init) => self.source_for(&declarator.name, init)?,
                None if declaration.kind == VarDeclKind::Var => continue,
                None => self.undefined(),
            };
            self.bind(&declarator.name, value, Binding::Declare)?;
        }
        Ok(())
    }

    pub(super) fn target(
        &mut self,
        names: &[String],
        innermost: bool,
        continues: bool,
        body: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        self.block(|this, label| {
            this.frame.targets.push(Target { names: names.to_vec(), innermost, continues, label });
            let result = body(this);
            this.frame.targets.pop();
            result.map(|()| this.undefined())
        })
        .map(drop)
    }

    pub(super) fn leave<T>(&mut self, name: Option<&Ident>, continues: bool) -> Lowered<T> {
        let is_meant = |target: &&Target| {
            let named = |name: &Ident| target.names.iter().any(|known| *known == *name.sym);
            target.continues == continues && name.map_or(target.innermost, named)
        };
        match self.frame.targets.iter().rfind(is_meant) {
            Some(target) => self.jump(target.label, self.undefined()),
            None => self.unsupported("this jump"),
        }
    }

    fn switch(&mut self, stmt: &'a SwitchStmt) -> Lowered<()> {
        let subject = self.expression(&stmt.discriminant)?;
        let outer = self.frame.scope.clone();
        self.hoist_block(stmt.cases.iter().flat_map(|case| &case.cons));
        let result = self.cases(&stmt.cases, &subject, &mut Vec::new());
        self.frame.scope = outer;
        result
    }

    /// Each case follows a block that holds the earlier ones, and the innermost block holds the tests.
    fn cases(
        &mut self,
        cases: &'a [SwitchCase],
        subject: &Val<'a>,
        later: &mut Vec<(&'a SwitchCase, Label)>,
    ) -> Lowered<()> {
        let Some((last, earlier)) = cases.split_last() else {
            for (case, label) in later.iter().rev() {
                if let Some(test) = &case.test {
                    let value = self.expression(test)?;
                    let matches = self.strictly_equal(subject, &value)?;
                    self.guard(matches, |this| this.jump(*label, this.undefined()))?;
                }
            }
            return match later.iter().find(|(case, _)| case.test.is_none()) {
                Some((_, default)) => self.jump(*default, self.undefined()),
                None => self.leave(None, false),
            };
        };
        self.block(|this, label| {
            later.push((last, label));
            this.cases(earlier, subject, later).map(|()| this.undefined())
        })?;
        last.cons.iter().try_for_each(|stmt| self.statement_or_refusal(stmt))
    }

    /// The finalizer is lowered once for each way out.
    fn try_finally(&mut self, stmt: &'a TryStmt) -> Lowered<()> {
        let Some(finalizer) = &stmt.finalizer else { return self.try_catch(stmt) };
        self.block(|this, done| {
            let thrown = this.block(|this, handler| {
                let outer = this.handler.replace(handler);
                let (mut code, ended) =
                    this.capture(|this| this.try_catch(stmt).and_then(|()| this.jump::<()>(done, this.undefined())));
                this.handler = outer;
                if let Err(refused @ Stop::Refused(_)) = ended {
                    return Err(refused);
                }
                this.finalize(&mut code, &finalizer.stmts)?;
                this.code.append(&mut code);
                Err(Stop::Left)
            })?;
            this.throw(thrown)
        })
        .map(drop)
    }

    fn finalize(&mut self, code: &mut Vec<Step<'a>>, finalizer: &'a [Stmt]) -> Lowered<()> {
        for mut step in std::mem::take(code) {
            let Step::Jump(label, edge) = step else {
                step.bodies_mut().try_for_each(|body| self.finalize(body, finalizer))?;
                code.push(step);
                continue;
            };
            let Edge { state, value } = *edge;
            self.state = state;
            match self.capture(|this| this.statements(finalizer).and_then(|()| this.jump::<()>(label, value))) {
                (_, Err(refused @ Stop::Refused(_))) => return Err(refused),
                (steps, _) => code.extend(steps),
            }
        }
        Ok(())
    }

    fn try_catch(&mut self, stmt: &'a TryStmt) -> Lowered<()> {
        let Some(clause) = &stmt.handler else { return self.statements(&stmt.block.stmts) };
        self.block(|this, done| {
            let thrown = this.block(|this, handler| {
                let outer = this.handler.replace(handler);
                let result = this.statements(&stmt.block.stmts);
                this.handler = outer;
                result.and_then(|()| this.jump(done, this.undefined()))
            })?;
            this.scoped(clause.param.iter().flat_map(bound).map(|id| (id, false)), |this| {
                clause.param.iter().try_for_each(|param| this.bind(param, thrown.clone(), Binding::Declare))?;
                this.statements(&clause.body.stmts).map(|()| this.undefined())
            })
        })
        .map(drop)
    }
}

fn declared_by(stmt: &Stmt) -> Vec<Id> {
    match stmt {
        Stmt::Decl(Decl::Var(all)) => all.decls.iter().flat_map(|declarator| bound(&declarator.name)).collect(),
        Stmt::Decl(Decl::Class(class)) => vec![class.ident.to_id()],
        Stmt::Decl(Decl::Fn(function)) => vec![function.ident.to_id()],
        _ => Vec::new(),
    }
}
