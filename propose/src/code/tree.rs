//! The syntax tree with parent links, which swc's visitors do not keep.

use std::collections::HashMap;

use faithful_translate::syntax::{Callable, bare};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
    Function(Callable<'a>),
    Declarator(&'a VarDeclarator),
    /// The member that an assignment writes.
    Place(&'a MemberExpr),
    /// `name` in `{ name }`.
    Shorthand(&'a Ident),
}

impl<'a> Node<'a> {
    pub fn span(self) -> Span {
        match self {
            Self::Expr(node) => node.span(),
            Self::Stmt(node) => node.span(),
            Self::Function(node) => node.span(),
            Self::Declarator(node) => node.span,
            Self::Place(node) => node.span,
            Self::Shorthand(node) => node.span,
        }
    }

    pub fn expr(self) -> Option<&'a Expr> {
        if let Self::Expr(expr) = self { Some(expr) } else { None }
    }

    pub fn stmt(self) -> Option<&'a Stmt> {
        if let Self::Stmt(stmt) = self { Some(stmt) } else { None }
    }

    pub fn function(self) -> Option<Callable<'a>> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    /// The variable that this node reads.
    pub fn ident(self) -> Option<&'a Ident> {
        match self {
            Self::Expr(Expr::Ident(ident)) | Self::Shorthand(ident) => Some(ident),
            _ => None,
        }
    }

    fn identity(self) -> (usize, u8) {
        fn address<T>(node: &T) -> usize {
            std::ptr::from_ref(node).addr()
        }
        match self {
            Self::Expr(node) => (address(node), 0),
            Self::Stmt(node) => (address(node), 1),
            Self::Function(Callable::Function(node)) => (address(node), 2),
            Self::Function(Callable::Arrow(node)) => (address(node), 2),
            Self::Declarator(node) => (address(node), 3),
            Self::Place(node) => (address(node), 4),
            Self::Shorthand(node) => (address(node), 5),
        }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<'a> From<&'a Expr> for Node<'a> {
    fn from(expr: &'a Expr) -> Self {
        Self::Expr(expr)
    }
}

impl<'a> From<&'a Stmt> for Node<'a> {
    fn from(stmt: &'a Stmt) -> Self {
        Self::Stmt(stmt)
    }
}

impl<'a> From<Callable<'a>> for Node<'a> {
    fn from(function: Callable<'a>) -> Self {
        Self::Function(function)
    }
}

#[derive(Default)]
pub struct Tree<'a> {
    /// Parents before children, in the order of the text.
    pub nodes: Vec<Node<'a>>,
    parents: Vec<Option<usize>>,
    /// For each node, the index after its last descendant.
    ends: Vec<usize>,
    indices: HashMap<(usize, u8), usize>,
}

impl<'a> Tree<'a> {
    pub fn of_module(module: &'a Module) -> Self {
        let mut roots = Children::default();
        for item in &module.body {
            match item {
                ModuleItem::Stmt(stmt) => roots.0.push(stmt.into()),
                ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) => roots.decl(&export.decl),
                ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(export)) => roots.exprs([&export.expr]),
                ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export)) => match &export.decl {
                    DefaultDecl::Fn(decl) => roots.function(&decl.function),
                    DefaultDecl::Class(decl) => roots.class(&decl.class),
                    DefaultDecl::TsInterfaceDecl(_) => {}
                },
                ModuleItem::ModuleDecl(_) => {}
            }
        }
        Self::of(roots.0)
    }

    pub fn of(roots: impl IntoIterator<Item = Node<'a>>) -> Self {
        let mut tree = Self::default();
        roots.into_iter().for_each(|root| tree.add(root, None));
        tree
    }

    fn add(&mut self, node: Node<'a>, parent: Option<usize>) {
        let index = self.nodes.len();
        self.nodes.push(node);
        self.parents.push(parent);
        self.ends.push(index);
        self.indices.insert(node.identity(), index);
        Children::of(node).into_iter().for_each(|child| self.add(child, Some(index)));
        self.ends[index] = self.nodes.len();
    }

    pub fn parent(&self, node: impl Into<Node<'a>>) -> Option<Node<'a>> {
        Some(self.nodes[self.parents[*self.indices.get(&node.into().identity())?]?])
    }

    /// Innermost first, without `node` itself.
    pub fn ancestors(&self, node: impl Into<Node<'a>>) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(node), |&node| self.parent(node))
    }

    /// `node` and all that is in it.
    pub fn inside(&self, node: impl Into<Node<'a>>) -> impl Iterator<Item = Node<'a>> {
        let range = self.indices.get(&node.into().identity()).map_or(0..0, |&index| index..self.ends[index]);
        self.nodes[range].iter().copied()
    }

    /// `expr` with the parentheses and type assertions around it.
    pub fn wrapped(&self, expr: &'a Expr) -> &'a Expr {
        let wrappers =
            self.ancestors(expr).map_while(|node| node.expr().filter(|outer| std::ptr::eq(bare(outer), bare(expr))));
        wrappers.last().unwrap_or(expr)
    }

    /// What takes the value of `expr`.
    pub fn user(&self, expr: &'a Expr) -> Option<Node<'a>> {
        self.parent(self.wrapped(expr))
    }

    pub fn enclosing_function(&self, node: impl Into<Node<'a>>) -> Option<Callable<'a>> {
        self.ancestors(node).find_map(Node::function)
    }
}

#[derive(Default)]
struct Children<'a>(Vec<Node<'a>>);

impl<'a> Children<'a> {
    fn of(node: Node<'a>) -> Vec<Node<'a>> {
        let mut children = Self::default();
        match node {
            Node::Expr(expr) => children.of_expr(expr),
            Node::Stmt(stmt) => children.of_stmt(stmt),
            Node::Function(function) => {
                function.parameters().into_iter().for_each(|parameter| children.pattern(parameter));
                children.stmts(function.block().map_or(&[][..], |block| &block.stmts));
                children.0.extend(function.expression().map(Node::Expr));
            }
            Node::Declarator(declarator) => {
                children.pattern(&declarator.name);
                children.exprs(&declarator.init);
            }
            Node::Place(access) => children.member(access),
            Node::Shorthand(_) => {}
        }
        children.0
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Box<Expr>>) {
        self.0.extend(exprs.into_iter().map(|expr| Node::Expr(expr)));
    }

    fn stmts(&mut self, stmts: impl IntoIterator<Item = &'a Stmt>) {
        self.0.extend(stmts.into_iter().map(Node::Stmt));
    }

    fn function(&mut self, function: &'a Function) {
        self.0.push(Callable::Function(function).into());
    }

    fn member(&mut self, access: &'a MemberExpr) {
        self.exprs([&access.obj]);
        self.exprs(access.prop.as_computed().map(|key| &key.expr));
    }

    fn call(&mut self, callee: Option<&'a Expr>, arguments: &'a [ExprOrSpread]) {
        self.0.extend(callee.map(Node::Expr));
        self.exprs(arguments.iter().map(|argument| &argument.expr));
    }

    fn class(&mut self, class: &'a Class) {
        for member in &class.body {
            match member {
                ClassMember::Method(ClassMethod { function, .. })
                | ClassMember::PrivateMethod(PrivateMethod { function, .. }) => self.function(function),
                ClassMember::ClassProp(field) => self.exprs(&field.value),
                _ => {}
            }
        }
    }

    fn decl(&mut self, decl: &'a Decl) {
        match decl {
            Decl::Var(decl) => self.0.extend(decl.decls.iter().map(Node::Declarator)),
            Decl::Fn(decl) => self.function(&decl.function),
            Decl::Class(decl) => self.class(&decl.class),
            _ => {}
        }
    }

    fn pattern(&mut self, pattern: &'a Pat) {
        match pattern {
            Pat::Array(array) => array.elems.iter().flatten().for_each(|element| self.pattern(element)),
            Pat::Object(object) => self.object_pattern(object),
            Pat::Rest(rest) => self.pattern(&rest.arg),
            Pat::Assign(default) => {
                self.pattern(&default.left);
                self.exprs([&default.right]);
            }
            Pat::Expr(target) => self.0.push(bare(target).as_member().map_or(Node::Expr(target), Node::Place)),
            Pat::Ident(_) | Pat::Invalid(_) => {}
        }
    }

    fn object_pattern(&mut self, object: &'a ObjectPat) {
        for property in &object.props {
            match property {
                ObjectPatProp::KeyValue(pair) => {
                    self.exprs(pair.key.as_computed().map(|key| &key.expr));
                    self.pattern(&pair.value);
                }
                ObjectPatProp::Assign(short) => self.exprs(&short.value),
                ObjectPatProp::Rest(rest) => self.pattern(&rest.arg),
            }
        }
    }

    fn target(&mut self, target: &'a AssignTarget) {
        match target {
            AssignTarget::Simple(SimpleAssignTarget::Member(access)) => self.0.push(Node::Place(access)),
            AssignTarget::Simple(
                SimpleAssignTarget::Paren(ParenExpr { expr, .. })
                | SimpleAssignTarget::TsAs(TsAsExpr { expr, .. })
                | SimpleAssignTarget::TsNonNull(TsNonNullExpr { expr, .. }),
            ) => self.0.push(bare(expr).as_member().map_or(Node::Expr(expr), Node::Place)),
            AssignTarget::Pat(AssignTargetPat::Array(array)) => {
                array.elems.iter().flatten().for_each(|element| self.pattern(element))
            }
            AssignTarget::Pat(AssignTargetPat::Object(object)) => self.object_pattern(object),
            _ => {}
        }
    }

    fn property(&mut self, property: &'a PropOrSpread) {
        match property {
            PropOrSpread::Spread(spread) => self.exprs([&spread.expr]),
            PropOrSpread::Prop(property) => match &**property {
                Prop::Shorthand(name) => self.0.push(Node::Shorthand(name)),
                Prop::KeyValue(pair) => {
                    self.exprs(pair.key.as_computed().map(|key| &key.expr).into_iter().chain([&pair.value]))
                }
                Prop::Method(MethodProp { function, .. })
                | Prop::Getter(GetterProp { function, .. })
                | Prop::Setter(SetterProp { function, .. }) => self.function(function),
                Prop::Assign(_) => {}
            },
        }
    }

    fn of_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Array(array) => self.exprs(array.elems.iter().flatten().map(|element| &element.expr)),
            Expr::Object(object) => object.props.iter().for_each(|property| self.property(property)),
            Expr::Fn(function) => self.function(&function.function),
            Expr::Arrow(arrow) => self.0.push(Callable::Arrow(arrow).into()),
            Expr::Class(class) => self.class(&class.class),
            Expr::Update(UpdateExpr { arg, .. }) | Expr::Unary(UnaryExpr { arg, op: UnaryOp::Delete, .. }) => {
                self.0.push(bare(arg).as_member().map_or(Node::Expr(arg), Node::Place));
            }
            Expr::Unary(UnaryExpr { arg: expr, .. })
            | Expr::Await(AwaitExpr { arg: expr, .. })
            | Expr::Paren(ParenExpr { expr, .. })
            | Expr::TsAs(TsAsExpr { expr, .. })
            | Expr::TsNonNull(TsNonNullExpr { expr, .. })
            | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. })
            | Expr::TsTypeAssertion(TsTypeAssertion { expr, .. })
            | Expr::TsConstAssertion(TsConstAssertion { expr, .. })
            | Expr::TsInstantiation(TsInstantiation { expr, .. }) => self.exprs([expr]),
            Expr::Yield(inner) => self.exprs(&inner.arg),
            Expr::Bin(binary) => self.exprs([&binary.left, &binary.right]),
            Expr::Cond(choice) => self.exprs([&choice.test, &choice.cons, &choice.alt]),
            Expr::Assign(assignment) => {
                self.target(&assignment.left);
                self.exprs([&assignment.right]);
            }
            Expr::Member(access) => self.member(access),
            Expr::Call(call) => self.call(call.callee.as_expr().map(|callee| &**callee), &call.args),
            Expr::New(call) => self.call(Some(&call.callee), call.args.as_deref().unwrap_or_default()),
            Expr::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(access) => self.member(access),
                OptChainBase::Call(call) => self.call(Some(&call.callee), &call.args),
            },
            Expr::Seq(SeqExpr { exprs, .. }) | Expr::Tpl(Tpl { exprs, .. }) => self.exprs(exprs),
            Expr::TaggedTpl(call) => self.exprs([&call.tag].into_iter().chain(&call.tpl.exprs)),
            _ => {}
        }
    }

    fn of_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Block(block) => self.stmts(&block.stmts),
            Stmt::Expr(ExprStmt { expr, .. }) | Stmt::Throw(ThrowStmt { arg: expr, .. }) => self.exprs([expr]),
            Stmt::Return(stmt) => self.exprs(&stmt.arg),
            Stmt::Decl(decl) => self.decl(decl),
            Stmt::Labeled(stmt) => self.stmts([&*stmt.body]),
            Stmt::If(stmt) => {
                self.exprs([&stmt.test]);
                self.stmts([&*stmt.cons].into_iter().chain(stmt.alt.as_deref()));
            }
            Stmt::While(WhileStmt { test, body, .. }) | Stmt::DoWhile(DoWhileStmt { test, body, .. }) => {
                self.exprs([test]);
                self.stmts([&**body]);
            }
            Stmt::For(stmt) => {
                match &stmt.init {
                    Some(VarDeclOrExpr::VarDecl(decl)) => self.0.extend(decl.decls.iter().map(Node::Declarator)),
                    Some(VarDeclOrExpr::Expr(expr)) => self.exprs([expr]),
                    None => {}
                }
                self.exprs(stmt.test.iter().chain(&stmt.update));
                self.stmts([&*stmt.body]);
            }
            Stmt::ForOf(ForOfStmt { left, right, body, .. }) | Stmt::ForIn(ForInStmt { left, right, body, .. }) => {
                self.0.extend(left.as_var_decl().iter().flat_map(|decl| &decl.decls).map(Node::Declarator));
                left.as_pat().into_iter().for_each(|pattern| self.pattern(pattern));
                self.exprs([right]);
                self.stmts([&**body]);
            }
            Stmt::Switch(stmt) => {
                self.exprs([&stmt.discriminant]);
                for case in &stmt.cases {
                    self.exprs(&case.test);
                    self.stmts(&case.cons);
                }
            }
            Stmt::Try(stmt) => {
                let blocks =
                    [Some(&stmt.block), stmt.handler.as_ref().map(|handler| &handler.body), stmt.finalizer.as_ref()];
                self.stmts(blocks.into_iter().flatten().flat_map(|block| &block.stmts));
            }
            _ => {}
        }
    }
}
