//! What the rules know about a file: its tree, its variables, their types, and what code may do.

mod cost;
pub mod counters;
mod effects;
pub mod facts;
mod lambda;
mod loops;
mod names;
pub mod shapes;
pub mod trace;
mod tree;
mod types;
mod uses;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use faithful_ir::{Assumptions, Named};
use faithful_translate::syntax::{Callable, Source, bare, bound, declaration, reassigned};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

pub use self::cost::COSTLY;
pub use self::effects::{is_host, is_mutating};
pub use self::lambda::{Condition, Lambda, paths};
pub use self::loops::{ITERATING, is_loop};
pub use self::names::{capitalised, numbered, singular, uncapitalised};
pub use self::tree::{Node, Tree};
pub use self::types::{Shape, array_of};
use crate::patch::Style;

pub struct Binding<'a> {
    pub ident: &'a Ident,
    /// The declarator, or the function whose parameter or name it is.
    pub owner: Node<'a>,
    /// The whole pattern that binds it. `None` for the name of a function.
    pub pattern: Option<&'a Pat>,
}

/// The variables of a tree, and what needs no more than those.
pub struct Scopes<'a> {
    pub tree: Tree<'a>,
    bindings: HashMap<Id, Binding<'a>>,
    uses: HashMap<Id, Vec<Node<'a>>>,
    reassigned: HashSet<Id>,
}

impl<'a> Scopes<'a> {
    /// The linked code of a unit, in which imported functions can be looked at.
    pub fn of_items(items: &'a [Stmt]) -> Self {
        let assigned = items.iter().flat_map(reassigned).collect();
        Self::new(Tree::of(items.iter().map(Node::Stmt)), assigned, [])
    }

    fn new(tree: Tree<'a>, reassigned: HashSet<Id>, exported: impl IntoIterator<Item = &'a Decl>) -> Self {
        let (mut bindings, mut uses) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        let local = tree.nodes.iter().filter_map(|node| node.stmt()?.as_decl());
        for decl in exported.into_iter().chain(local).filter_map(Decl::as_fn_decl) {
            let owner = Callable::Function(&decl.function).into();
            bindings.insert(decl.ident.to_id(), Binding { ident: &decl.ident, owner, pattern: None });
        }
        for &owner in &tree.nodes {
            let patterns = match owner {
                Node::Declarator(declarator) => vec![&declarator.name],
                Node::Function(function) => function.parameters(),
                _ => vec![],
            };
            for pattern in patterns {
                bindings.extend(
                    bound(pattern)
                        .into_iter()
                        .map(|ident| (ident.to_id(), Binding { ident, owner, pattern: Some(pattern) })),
                );
            }
            if let Some(ident) = owner.ident() {
                uses.entry(ident.to_id()).or_default().push(owner);
            }
        }
        Self { tree, bindings, uses, reassigned }
    }

    pub fn binding(&self, id: &Id) -> Option<&Binding<'a>> {
        self.bindings.get(id)
    }

    /// Every place that reads `id`.
    pub fn uses(&self, id: &Id) -> &[Node<'a>] {
        self.uses.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn is_reassigned(&self, id: &Id) -> bool {
        self.reassigned.contains(id)
    }

    /// The declarator `id = …`, which is not a destructuring.
    pub fn declarator(&self, id: &Id) -> Option<&'a VarDeclarator> {
        match self.binding(id)?.owner {
            Node::Declarator(declarator) if declarator.name.is_ident() => Some(declarator),
            _ => None,
        }
    }

    /// What a variable that is never reassigned was set to.
    pub fn value(&self, id: &Id) -> Option<&'a Expr> {
        self.declarator(id).filter(|_| !self.is_reassigned(id))?.init.as_deref()
    }

    /// `expr`, or what the constant that it names was set to.
    pub fn resolved(&self, expr: &'a Expr) -> &'a Expr {
        shapes::ident(expr).and_then(|name| self.value(&name.to_id())).map_or(bare(expr), bare)
    }

    /// The function that `expr` is or names.
    pub fn function(&self, expr: &'a Expr) -> Option<Callable<'a>> {
        let declared = shapes::ident(expr)
            .and_then(|name| self.binding(&name.to_id()))
            .filter(|binding| binding.pattern.is_none());
        declared.and_then(|binding| binding.owner.function()).or_else(|| Callable::of(self.resolved(expr)))
    }

    pub fn is_declared_in(&self, id: &Id, span: Span) -> bool {
        self.binding(id).is_some_and(|binding| span.contains(binding.ident.span))
    }

    /// The variables that `node` reads and does not declare.
    pub fn free_variables(&self, node: impl Into<Node<'a>>) -> Vec<Id> {
        let node = node.into();
        let all = self.tree.inside(node).filter_map(Node::ident).map(Ident::to_id);
        all.filter(|id| !self.is_declared_in(id, node.span())).collect()
    }

    pub fn mentions(&self, node: impl Into<Node<'a>>, id: &Id) -> bool {
        let span = node.into().span();
        self.uses(id).iter().any(|found| span.contains(found.span()))
    }

    /// The declarator that gives `expr` a name of its own.
    pub fn named(&self, expr: &'a Expr) -> Option<(&'a VarDeclarator, &'a Ident)> {
        match self.tree.user(expr)? {
            Node::Declarator(declarator) => Some((declarator, &declarator.name.as_ident()?.id)),
            _ => None,
        }
    }
}

/// What is known besides the text.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub assumptions: &'a Assumptions,
    /// The compiler's type for a range of this text.
    pub compiler: &'a dyn Fn(Range<usize>) -> Option<String>,
    pub linked: Option<&'a Scopes<'a>>,
}

pub struct Code<'a> {
    pub source: &'a Source,
    pub style: Style,
    pub setting: Setting<'a>,
    scopes: Scopes<'a>,
}

impl<'a> std::ops::Deref for Code<'a> {
    type Target = Scopes<'a>;

    fn deref(&self) -> &Scopes<'a> {
        &self.scopes
    }
}

impl<'a> Code<'a> {
    pub fn new(source: &'a Source, setting: Setting<'a>) -> Self {
        let module = &source.module;
        let scopes =
            Scopes::new(Tree::of_module(module), reassigned(module), module.body.iter().filter_map(declaration));
        Self { source, style: Style::of(source, &scopes.tree), setting, scopes }
    }

    pub fn assumes(&self, named: Named) -> bool {
        self.setting.assumptions.named.contains(&named)
    }

    /// The text of a node, exactly as it is written.
    pub fn slice(&self, node: &impl Spanned) -> &'a str {
        self.source.text.slice(node.span())
    }

    /// Whether two expressions are written alike.
    pub fn alike(&self, left: &Expr, right: &Expr) -> bool {
        self.slice(bare(left)) == self.slice(bare(right))
    }

    /// The top-level item that holds `span`.
    pub fn item(&self, span: Span) -> Option<&'a ModuleItem> {
        self.source.module.body.iter().find(|item| item.span().contains(span))
    }
}
