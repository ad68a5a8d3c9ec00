//! A callback or a loop body as an expression over one element, which can be written out for any other name.

use faithful_translate::syntax::{Callable, bare, bound};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::shapes::*;
use super::{Code, Node};
use crate::patch::Edit;

/// A variable of a pattern, and the keys that lead to it.
pub struct Path {
    pub id: Id,
    pub steps: Vec<String>,
    /// Whether it is exactly that member: no default stands in for it.
    pub is_exact: bool,
}

impl Path {
    /// The variable as a member of `whole`, the value that the pattern takes apart.
    pub fn from(&self, whole: &str) -> String {
        let step = |step: &String| {
            if step.starts_with(|c: char| c.is_ascii_digit()) { format!("[{step}]") } else { format!(".{step}") }
        };
        std::iter::once(whole.into()).chain(self.steps.iter().map(step)).collect()
    }
}

pub fn paths(pattern: &Pat) -> Vec<Path> {
    let under = |step: String, inner: Vec<Path>| {
        inner.into_iter().map(move |path| Path { steps: [vec![step.clone()], path.steps].concat(), ..path })
    };
    match pattern {
        Pat::Ident(name) => vec![Path { id: name.to_id(), steps: vec![], is_exact: true }],
        Pat::Assign(default) => paths(&default.left).into_iter().map(|path| Path { is_exact: false, ..path }).collect(),
        Pat::Array(array) => (array.elems.iter().enumerate())
            .flat_map(|(index, element)| under(index.to_string(), element.as_ref().map(paths).unwrap_or_default()))
            .collect(),
        Pat::Object(object) => (object.props.iter())
            .flat_map(|property| match property {
                ObjectPatProp::Assign(short) => vec![Path {
                    id: short.key.to_id(),
                    steps: vec![short.key.sym.to_string()],
                    is_exact: short.value.is_none(),
                }],
                ObjectPatProp::KeyValue(KeyValuePatProp { key: PropName::Ident(key), value }) => {
                    under(key.sym.to_string(), paths(value)).collect()
                }
                _ => vec![],
            })
            .collect(),
        _ => vec![],
    }
}

/// An expression that is asked to be true, or false.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    pub expr: &'a Expr,
    pub holds: bool,
}

impl<'a> Condition<'a> {
    /// The conditions that must all hold for `expr` to be `holds`.
    pub fn all(expr: &'a Expr, holds: bool) -> Vec<Self> {
        match expr.unwrap_parens() {
            Expr::Bin(binary) if binary.op == if holds { BinaryOp::LogicalAnd } else { BinaryOp::LogicalOr } => {
                [Self::all(&binary.left, holds), Self::all(&binary.right, holds)].concat()
            }
            Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => Self::all(arg, !holds),
            expr => vec![Self { expr, holds }],
        }
    }

    pub fn negated(self) -> Self {
        Self { holds: !self.holds, ..self }
    }

    /// The two sides, if this asks for `===`.
    pub fn equality(self) -> Option<[&'a Expr; 2]> {
        let binary = bare(self.expr).as_bin()?;
        (binary.op == if self.holds { BinaryOp::EqEqEq } else { BinaryOp::NotEqEq })
            .then_some([&binary.left, &binary.right])
    }
}

#[derive(Clone)]
pub struct Lambda<'a> {
    /// The element's pattern.
    pub parameter: &'a Pat,
    /// The constants between the parameter and the result.
    pub locals: Vec<&'a VarDeclarator>,
    /// The whole function or loop.
    pub node: Node<'a>,
}

impl<'a> Code<'a> {
    /// A callback that is written in place and uses only the element, with its result.
    pub fn lambda(&self, callback: &'a Expr) -> Option<(Lambda<'a>, &'a Expr)> {
        let function = Callable::of(callback).filter(|function| !function.is_async() && !function.is_generator())?;
        let (lambda, rest) = self.lambda_over(function, 0)?;
        match (function.expression(), rest) {
            (Some(result), _) => Some((lambda, result)),
            (_, [Stmt::Return(ReturnStmt { arg: Some(result), .. })]) => Some((lambda, result)),
            _ => None,
        }
    }

    /// A function whose last used parameter is the element, and its statements after any leading constants.
    pub fn lambda_over(&self, function: Callable<'a>, position: usize) -> Option<(Lambda<'a>, &'a [Stmt])> {
        let parameters = function.parameters();
        let is_unused = |later: &&Pat| bound(later).iter().all(|name| self.uses(&name.to_id()).is_empty());
        if !parameters.iter().skip(position + 1).all(is_unused) {
            return None;
        }
        self.lambda_of(parameters.get(position)?, function.block().map_or(&[], |block| &block.stmts), function.into())
    }

    pub fn lambda_of(&self, parameter: &'a Pat, body: &'a [Stmt], node: Node<'a>) -> Option<(Lambda<'a>, &'a [Stmt])> {
        let is_plain = |pattern: &Pat| {
            let found = paths(pattern);
            found.len() == bound(pattern).len()
                && found.iter().all(|path| path.is_exact && !self.is_reassigned(&path.id))
        };
        let is_constant = |local: &&'a VarDeclarator| {
            is_plain(&local.name)
                && local.init.as_deref().is_some_and(|value| self.is_quiet(value) && !self.is_fresh(value))
        };
        let locals: Vec<_> = body.iter().map_while(|stmt| sole_declarator(stmt).filter(is_constant)).collect();
        let rest = &body[locals.len()..];
        is_plain(parameter).then_some((Lambda { parameter, locals, node }, rest))
    }
}

impl<'a> Lambda<'a> {
    pub fn name(&self) -> Option<&'a str> {
        self.parameter.as_ident().map(|name| &*name.sym)
    }

    fn local(&self, id: &Id) -> Option<&'a VarDeclarator> {
        self.locals.iter().copied().find(|local| bound(&local.name).iter().any(|name| name.to_id() == *id))
    }

    /// `expr`, and the values of the locals that it uses.
    pub fn parts(&self, code: &Code<'a>, expr: &'a Expr) -> Vec<Node<'a>> {
        let values = code.free_variables(expr).into_iter().filter_map(|id| self.local(&id)?.init.as_deref());
        let earlier = values.filter(|value| value.span().hi <= expr.span().lo);
        earlier.flat_map(|value| self.parts(code, value)).chain([expr.into()]).collect()
    }

    fn variables(&self, code: &Code<'a>, expr: &'a Expr) -> Vec<Id> {
        self.parts(code, expr).into_iter().flat_map(|part| code.free_variables(part)).collect()
    }

    fn is_element(&self, id: &Id) -> bool {
        bound(self.parameter).iter().any(|name| name.to_id() == *id)
    }

    pub fn uses_element(&self, code: &Code<'a>, expr: &'a Expr) -> bool {
        self.variables(code, expr).iter().any(|id| self.is_element(id))
    }

    /// The variables from outside that `expr` depends on.
    pub fn captures(&self, code: &Code<'a>, expr: &'a Expr) -> Vec<Id> {
        self.variables(code, expr).into_iter().filter(|id| !self.is_element(id) && self.local(id).is_none()).collect()
    }

    /// The text of `expr` when the element is called `element`, with the locals written out.
    pub fn text(&self, code: &Code<'a>, expr: &'a Expr, element: &str, needs: Tightness) -> String {
        let expr = expr.unwrap_parens();
        if let Some((text, has)) = expr.as_ident().and_then(|name| self.meaning(code, name, element)) {
            return parenthesised(text, has, needs);
        }
        parenthesised(code.render(expr.span(), self.renamings(code, expr.into(), element)), tightness(expr), needs)
    }

    fn renamings(&self, code: &Code<'a>, node: Node<'a>, element: &str) -> Vec<Edit> {
        code.substitutions(node, |name| self.meaning(code, name, element))
    }

    fn meaning(&self, code: &Code<'a>, name: &Ident, element: &str) -> Option<(String, Tightness)> {
        let id = name.to_id();
        let local = self.local(&id).filter(|local| local.span.hi <= name.span.lo);
        let path = paths(local.map_or(self.parameter, |local| &local.name)).into_iter().find(|path| path.id == id)?;
        Some(match local.and_then(|local| local.init.as_deref()) {
            Some(value) if path.steps.is_empty() => {
                (self.text(code, value, element, Tightness::Loose), tightness(value.unwrap_parens()))
            }
            Some(value) => (path.from(&self.text(code, value, element, Tightness::Atom)), Tightness::Atom),
            None => (path.from(element), Tightness::Atom),
        })
    }

    pub fn condition(&self, code: &Code<'a>, condition: Condition<'a>, element: &str, needs: Tightness) -> String {
        let opposite = |operator| match operator {
            BinaryOp::EqEqEq => Some("!=="),
            BinaryOp::NotEqEq => Some("==="),
            BinaryOp::EqEq => Some("!="),
            BinaryOp::NotEq => Some("=="),
            _ => None,
        };
        match condition.expr.as_bin().and_then(|binary| Some((binary, opposite(binary.op)?))) {
            _ if condition.holds => self.text(code, condition.expr, element, needs),
            Some((binary, operator)) => {
                let [left, right] =
                    [&binary.left, &binary.right].map(|side| self.text(code, side, element, Tightness::Unary));
                format!("{left} {operator} {right}")
            }
            None => format!("!{}", self.text(code, condition.expr, element, Tightness::Unary)),
        }
    }

    /// Whether calling the element `name` would capture another variable.
    pub fn clashes(&self, code: &Code<'a>, name: &str) -> bool {
        let span: Span = self.node.span();
        let is_other =
            |found: &&Ident| found.sym == name && !self.is_element(&found.to_id()) && span.contains(found.span);
        code.tree.inside(self.node).filter_map(Node::ident).any(|found| is_other(&found))
    }
}
