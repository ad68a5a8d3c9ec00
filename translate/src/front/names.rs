//! Which names a piece of code mentions and binds.

use std::collections::HashSet;

use swc_common::SyntaxContext;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

/// Calls a closure on every identifier that names a binding, whether it declares or uses it.
pub struct EachIdent<F>(pub F);

impl<F: FnMut(&Ident)> Visit for EachIdent<F> {
    fn visit_ident(&mut self, ident: &Ident) {
        (self.0)(ident);
    }
}

/// The identifiers that a pattern binds.
pub fn bound(pattern: &Pat) -> Vec<&Ident> {
    match pattern {
        Pat::Ident(name) => vec![&name.id],
        Pat::Array(array) => array.elems.iter().flatten().flat_map(bound).collect(),
        Pat::Rest(rest) => bound(&rest.arg),
        Pat::Assign(default) => bound(&default.left),
        Pat::Object(object) => (object.props.iter())
            .flat_map(|property| match property {
                ObjectPatProp::KeyValue(pair) => bound(&pair.value),
                ObjectPatProp::Assign(short) => vec![&short.key.id],
                ObjectPatProp::Rest(rest) => bound(&rest.arg),
            })
            .collect(),
        Pat::Invalid(_) | Pat::Expr(_) => vec![],
    }
}

/// The names of `scope` that `node` declares. A `var` may sit inside a block.
pub(crate) fn declared_in(node: &impl VisitWith<Declarations>, scope: SyntaxContext) -> Vec<Id> {
    let mut declarations = Declarations(Vec::new());
    node.visit_with(&mut declarations);
    declarations.0.retain(|id| id.1 == scope);
    declarations.0
}

pub(crate) struct Declarations(Vec<Id>);

impl Visit for Declarations {
    fn visit_expr(&mut self, _: &Expr) {}

    fn visit_fn_decl(&mut self, decl: &FnDecl) {
        self.0.push(decl.ident.to_id());
    }

    fn visit_class_decl(&mut self, decl: &ClassDecl) {
        self.0.push(decl.ident.to_id());
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        self.0.extend(bound(&declarator.name).into_iter().map(Ident::to_id));
    }
}

/// The variables that `node` assigns to, apart from initialising them.
pub fn reassigned(node: &impl VisitWith<Assignments>) -> HashSet<Id> {
    let mut assignments = Assignments(HashSet::new());
    node.visit_with(&mut assignments);
    assignments.0
}

pub struct Assignments(HashSet<Id>);

impl Assignments {
    fn target(&mut self, expr: &Expr) {
        self.0.extend(super::functions::bare(expr).as_ident().map(Ident::to_id));
    }

    fn pattern(&mut self, pattern: &Pat) {
        self.0.extend(bound(pattern).into_iter().map(Ident::to_id));
    }
}

impl Visit for Assignments {
    fn visit_assign_target(&mut self, target: &AssignTarget) {
        match target {
            AssignTarget::Simple(SimpleAssignTarget::Member(_)) => {}
            AssignTarget::Simple(simple) => self.target(&Box::<Expr>::from(simple.clone())),
            AssignTarget::Pat(pattern) => self.pattern(&pattern.clone().into()),
        }
        target.visit_children_with(self);
    }

    fn visit_update_expr(&mut self, update: &UpdateExpr) {
        self.target(&update.arg);
        update.visit_children_with(self);
    }

    fn visit_for_head(&mut self, head: &ForHead) {
        head.as_pat().iter().for_each(|pattern| self.pattern(pattern));
        head.visit_children_with(self);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        pattern.as_expr().iter().for_each(|expr| self.target(expr));
        pattern.visit_children_with(self);
    }
}
