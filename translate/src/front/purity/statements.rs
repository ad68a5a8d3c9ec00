//! Runs frames, statements and patterns on the abstract heap. Every branch is taken.

use std::collections::HashSet;

use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::calls::Arguments;
use super::heap::{Key, *};
use crate::front::link::static_key;
use crate::front::names::bound;

impl<'a> Machine<'a> {
    pub fn run_frame(&mut self) {
        match self.frames[self.running].code {
            Code::Item(stmt) => self.block(std::slice::from_ref(stmt)),
            Code::Caller(id) => self.run_caller(id),
            Code::Function(function) => {
                self.begin(function.params.iter().map(|parameter| &parameter.pat), function.span, function.is_async);
                self.block(function.body.as_ref().map_or(&[], |body| &body.stmts));
            }
            Code::Arrow(arrow) => {
                self.begin(arrow.params.iter(), arrow.span, arrow.is_async);
                match &*arrow.body {
                    ArrowFunctionBody::FunctionBody(body) => self.block(&body.stmts),
                    ArrowFunctionBody::Expr(result) => self.leave(result),
                }
            }
            Code::Constructor(class) => {
                let this = self.slot(&Key::This);
                self.fields(class, &this, false);
                if let Some(constructor) = class.body.iter().find_map(ClassMember::as_constructor) {
                    self.begin(parameters(constructor), constructor.span, false);
                    self.block(constructor.body.as_ref().map_or(&[], |body| &body.stmts));
                } else {
                    let all = Arguments::any_number_of(self.arguments_from(self.running, 0));
                    self.call_super(&all, site(class));
                }
            }
            Code::Statics => {}
        }
    }

    fn begin(&mut self, parameters: impl Iterator<Item = &'a Pat>, span: swc_common::Span, is_async: bool) {
        self.span = span;
        if is_async {
            self.note(Event::Effect(Effect::Asynchronous));
        }
        let slots = self.frames[self.running].slots;
        for (index, parameter) in parameters.enumerate() {
            let given = match parameter {
                Pat::Rest(_) => self.arguments_from(self.running, index),
                _ => self.gather(slots, |key| *key == Key::Argument(index) || *key == Key::Element),
            };
            self.bind(parameter, &given);
        }
    }

    pub fn arguments_from(&mut self, frame: usize, first: usize) -> Values {
        self.gather(self.frames[frame].slots, |key| {
            matches!(key, Key::Argument(index) if *index >= first) || *key == Key::Element
        })
    }

    fn leave(&mut self, result: &'a Expr) {
        let result = self.eval(result);
        self.add(self.frames[self.running].slots, Key::Content, &result);
    }

    pub fn block(&mut self, stmts: &'a [Stmt]) {
        let outer = (self.rewound.len(), self.replaced.len());
        for stmt in stmts {
            match rewind(stmt) {
                Some((regex, position)) if self.is_regex(regex) => {
                    self.eval(position);
                    self.rewound.push(regex.to_id());
                    let held = self.load(&regex.to_id());
                    self.use_regexes(&held, "rewound");
                }
                _ => match replacement(stmt).filter(|(name, _)| self.is_own(name)) {
                    Some((name, value)) => {
                        let values = self.eval(value);
                        let cell = self.variable(&name.to_id());
                        // An earlier replacement in this block is never looked at again.
                        let mut own = self.replaced.split_off(outer.1);
                        own.retain(|(known, _)| Some(*known) != cell);
                        self.replaced.extend(own.into_iter().chain(cell.map(|cell| (cell, site(stmt)))));
                        self.store(name, &values);
                    }
                    None => self.statement(stmt),
                },
            }
        }
        self.rewound.truncate(outer.0);
        self.replaced.truncate(outer.1);
    }

    /// Whether it is a parameter or a local of the running frame.
    pub fn is_own(&self, name: &Ident) -> bool {
        self.frames[self.running].locals.contains(&name.to_id())
    }

    fn is_regex(&mut self, name: &Ident) -> bool {
        // At the top level the position is part of the initial state.
        !matches!(self.frames[self.running].code, Code::Item(_))
            && objects(&self.load(&name.to_id()))
                .into_iter()
                .all(|object| matches!(self.objects[object].kind, Kind::Regex { .. }))
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        self.span = stmt.span();
        match stmt {
            Stmt::Block(block) => self.block(&block.stmts),
            Stmt::Expr(stmt) => drop(self.eval(&stmt.expr)),
            Stmt::Return(stmt) => stmt.arg.iter().for_each(|result| self.leave(result)),
            // A `catch` anywhere may get what is thrown, so it goes where all outside data is.
            Stmt::Throw(stmt) => {
                let (thrown, outside) = (self.eval(&stmt.arg), self.outside());
                objects(&outside).into_iter().for_each(|object| self.add(object, Key::Yielded, &thrown));
            }
            Stmt::Try(stmt) => {
                self.block(&stmt.block.stmts);
                if let Some(handler) = &stmt.handler {
                    let outside = self.outside();
                    let thrown =
                        objects(&outside).into_iter().flat_map(|object| self.get(object, &Key::Yielded)).collect();
                    let caught = union(outside, thrown);
                    handler.param.iter().for_each(|name| self.bind(name, &caught));
                    self.block(&handler.body.stmts);
                }
                stmt.finalizer.iter().for_each(|block| self.block(&block.stmts));
            }
            Stmt::If(stmt) => {
                self.eval(&stmt.test);
                self.statement(&stmt.cons);
                stmt.alt.iter().for_each(|other| self.statement(other));
            }
            Stmt::While(WhileStmt { test, body, .. })
            | Stmt::DoWhile(DoWhileStmt { test, body, .. })
            | Stmt::With(WithStmt { obj: test, body, .. }) => {
                self.eval(test);
                self.statement(body);
            }
            Stmt::Labeled(stmt) => self.statement(&stmt.body),
            Stmt::Switch(stmt) => {
                self.eval(&stmt.discriminant);
                for case in &stmt.cases {
                    case.test.iter().for_each(|test| drop(self.eval(test)));
                    self.block(&case.cons);
                }
            }
            Stmt::For(stmt) => {
                match &stmt.init {
                    Some(VarDeclOrExpr::VarDecl(decl)) => self.declare(&decl.decls),
                    Some(VarDeclOrExpr::Expr(expr)) => drop(self.eval(expr)),
                    None => {}
                }
                stmt.test.iter().chain(&stmt.update).for_each(|expr| drop(self.eval(expr)));
                self.statement(&stmt.body);
            }
            Stmt::ForIn(stmt) => {
                let source = self.eval(&stmt.right);
                self.read(&source, &Key::Any, site(stmt));
                self.each(&stmt.left, &Values::new(), &stmt.body);
            }
            Stmt::ForOf(stmt) => {
                let source = self.eval(&stmt.right);
                let elements = self.iterate(&source, site(stmt));
                self.each(&stmt.left, &elements, &stmt.body);
            }
            Stmt::Decl(Decl::Var(decl)) => self.declare(&decl.decls),
            Stmt::Decl(Decl::Using(decl)) => {
                self.declare(&decl.decls);
                for name in decl.decls.iter().flat_map(|declarator| bound(&declarator.name)) {
                    let resource = self.load(&name.to_id());
                    self.call_member(&resource, &"@@dispose".into(), &Arguments::default(), site(name));
                }
            }
            Stmt::Decl(Decl::Fn(decl)) => {
                let function = self.closure(Code::Function(&decl.function), site(&*decl.function));
                self.store(&decl.ident, &function);
            }
            Stmt::Decl(Decl::Class(decl)) => drop(self.class(Some(&decl.ident), &decl.class)),
            Stmt::Decl(_) | Stmt::Empty(_) | Stmt::Debugger(_) | Stmt::Break(_) | Stmt::Continue(_) => {}
        }
    }

    fn each(&mut self, head: &'a ForHead, elements: &Values, body: &'a Stmt) {
        match head {
            ForHead::VarDecl(decl) => decl.decls.iter().for_each(|declarator| self.bind(&declarator.name, elements)),
            ForHead::UsingDecl(decl) => decl.decls.iter().for_each(|declarator| self.bind(&declarator.name, elements)),
            ForHead::Pat(pattern) => self.bind(pattern, elements),
        }
        self.statement(body);
    }

    fn declare(&mut self, declarators: &'a [VarDeclarator]) {
        for declarator in declarators {
            if let Some(value) = &declarator.init {
                let value = self.eval(value);
                self.bind(&declarator.name, &value);
            }
        }
    }

    pub fn bind(&mut self, pattern: &'a Pat, values: &Values) {
        match pattern {
            Pat::Ident(name) => self.store(&name.id, values),
            Pat::Array(array) => self.bind_array(array, values),
            Pat::Object(object) => self.bind_object(object, values),
            Pat::Rest(rest) => {
                let list = one(self.container(site(rest), Kind::List, values));
                self.bind(&rest.arg, &list);
            }
            Pat::Assign(default) => {
                let either = union(self.eval(&default.right), values.clone());
                self.bind(&default.left, &either);
            }
            Pat::Expr(target) => self.assign(target, values),
            Pat::Invalid(_) => {}
        }
    }

    pub fn bind_array(&mut self, pattern: &'a ArrayPat, values: &Values) {
        let is_list =
            |value: &Value| matches!(value, Value::Object(object) if matches!(self.objects[*object].kind, Kind::List));
        let (lists, others): (Values, Values) = values.iter().cloned().partition(is_list);
        let others = self.iterate(&others, site(pattern));
        for (index, element) in pattern.elems.iter().enumerate() {
            let Some(element) = element else { continue };
            let held = if element.is_rest() {
                self.elements(&lists)
            } else {
                self.read(&lists, &index.to_string().as_str().into(), site(pattern))
            };
            self.bind(element, &union(held, others.clone()));
        }
    }

    pub fn bind_object(&mut self, pattern: &'a ObjectPat, values: &Values) {
        for property in &pattern.props {
            match property {
                ObjectPatProp::KeyValue(pair) => {
                    let key = self.property_key(&pair.key);
                    let held = self.read(values, &key, site(pair));
                    self.bind(&pair.value, &held);
                }
                ObjectPatProp::Assign(short) => {
                    let mut held = self.read(values, &(*short.key.sym).into(), site(short));
                    short.value.iter().for_each(|default| held.extend(self.eval(default)));
                    self.store(&short.key.id, &held);
                }
                ObjectPatProp::Rest(rest) => {
                    let copy = one(self.allocate(site(rest), Kind::Plain));
                    self.copy_properties(values, &copy, site(rest));
                    self.bind(&rest.arg, &copy);
                }
            }
        }
    }
}

/// The parts of `regex.lastIndex = position;`, where the position does not depend on the old one.
fn rewind(stmt: &Stmt) -> Option<(&Ident, &Expr)> {
    let assignment = stmt.as_expr()?.expr.as_assign().filter(|assignment| assignment.op == AssignOp::Assign)?;
    let target = assignment.left.as_simple()?.as_member()?;
    (static_key(&target.prop)? == "lastIndex").then_some((target.obj.as_ident()?, &*assignment.right))
}

/// The parts of `name = value;`.
fn replacement(stmt: &Stmt) -> Option<(&Ident, &Expr)> {
    let assignment = stmt.as_expr()?.expr.as_assign().filter(|assignment| assignment.op == AssignOp::Assign)?;
    Some((&assignment.left.as_ident()?.id, &*assignment.right))
}

fn parameters(constructor: &Constructor) -> impl Iterator<Item = &Pat> {
    constructor.params.iter().filter_map(|parameter| Some(&parameter.as_param()?.pat))
}

/// The names that `code` declares, apart from those of the functions inside it.
pub(super) fn locals(code: Code) -> HashSet<Id> {
    let mut locals = Locals(HashSet::new());
    match code {
        Code::Item(stmt) => stmt.visit_with(&mut locals),
        Code::Function(function) => function.visit_children_with(&mut locals),
        Code::Arrow(arrow) => {
            arrow.params.iter().for_each(|parameter| locals.declare(parameter));
            arrow.visit_children_with(&mut locals);
        }
        Code::Constructor(class) => {
            class
                .body
                .iter()
                .filter_map(ClassMember::as_constructor)
                .for_each(|found| found.visit_children_with(&mut locals));
        }
        Code::Statics | Code::Caller(_) => {}
    }
    locals.0
}

struct Locals(HashSet<Id>);

impl Locals {
    fn declare(&mut self, pattern: &Pat) {
        self.0.extend(bound(pattern).into_iter().map(Ident::to_id));
    }
}

impl Visit for Locals {
    fn visit_function(&mut self, _: &Function) {}

    fn visit_arrow_expr(&mut self, _: &ArrowExpr) {}

    fn visit_constructor(&mut self, _: &Constructor) {}

    fn visit_param(&mut self, parameter: &Param) {
        self.declare(&parameter.pat);
        parameter.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        self.declare(&declarator.name);
        declarator.visit_children_with(self);
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause) {
        clause.param.iter().for_each(|pattern| self.declare(pattern));
        clause.visit_children_with(self);
    }

    fn visit_fn_decl(&mut self, decl: &FnDecl) {
        self.0.insert(decl.ident.to_id());
    }

    fn visit_fn_expr(&mut self, function: &FnExpr) {
        self.0.extend(function.ident.as_ref().map(Ident::to_id));
    }

    fn visit_class_decl(&mut self, decl: &ClassDecl) {
        self.0.insert(decl.ident.to_id());
        decl.visit_children_with(self);
    }

    fn visit_class_expr(&mut self, class: &ClassExpr) {
        self.0.extend(class.ident.as_ref().map(Ident::to_id));
        class.visit_children_with(self);
    }
}
