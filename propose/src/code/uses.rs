//! What is done with an array or an object at one place: read, changed, or let go.

use swc_ecma_ast::*;

use super::effects::is_mutating;
use super::shapes::*;
use super::{Node, Scopes};

impl<'a> Scopes<'a> {
    /// The call in which `expr` is the receiver.
    pub fn call_on(&self, expr: &'a Expr) -> Option<MethodCall<'a>> {
        let callee = self.tree.user(expr)?.expr()?;
        method_call(self.tree.user(callee)?.expr()?).filter(|method| same(method.receiver, expr))
    }

    /// The expression `expr.length`.
    pub fn length_of(&self, expr: &'a Expr) -> Option<&'a Expr> {
        self.tree.user(expr)?.expr().filter(|user| field_of(user, "length").is_some())
    }

    /// What each call passes for a parameter of a function that is not exported, and is used only by calling it.
    pub fn passed_for(&self, parameter: &Ident) -> Option<Vec<&'a Expr>> {
        let id = Some(parameter.to_id()).filter(|id| !self.is_reassigned(id))?;
        let function = self.binding(&id)?.owner.function()?;
        let position =
            function.parameters().iter().position(|own| own.as_ident().is_some_and(|own| own.to_id() == id))?;
        let declaration = self.anchor(function)?.stmt()?;
        let name = match self.tree.parent(function)? {
            Node::Expr(value) => self.named(value)?.1,
            _ => &declaration.as_decl()?.as_fn_decl()?.ident,
        };
        let given = self.uses(&name.to_id()).iter().map(|found| {
            let (callee, arguments) = call(self.tree.user(found.expr()?)?.expr()?)?;
            plain_arguments(arguments)
                .filter(|_| found.expr().is_some_and(|own| same(callee, own)))?
                .get(position)
                .copied()
        });
        given.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    /// Whether this use neither changes the value nor keeps a reference to it.
    pub fn only_reads(&self, node: Node<'a>) -> bool {
        let Some(expr) = node.expr() else { return false };
        let whole = self.tree.wrapped(expr);
        let is_spread = |arguments: &[ExprOrSpread]| {
            arguments.iter().any(|one| one.spread.is_some() && std::ptr::eq(&*one.expr, whole))
        };
        match self.tree.parent(whole) {
            Some(Node::Stmt(stmt)) => matches!(stmt, Stmt::If(_) | Stmt::ForOf(_) | Stmt::ForIn(_)),
            Some(Node::Declarator(declarator)) => match declarator.name.as_ident().map(|name| name.to_id()) {
                Some(alias) => {
                    !self.is_reassigned(&alias)
                        && self
                            .uses(&alias)
                            .iter()
                            .all(|found| found.span().lo > declarator.span.hi && self.only_reads(*found))
                }
                None => true,
            },
            Some(Node::Expr(user)) => match (user, access(user), call(user)) {
                (_, Some(_), _) => !self.is_mutated_by(user),
                (Expr::Array(array), ..) => {
                    array.elems.iter().flatten().any(|one| is_spread(std::slice::from_ref(one)))
                }
                (Expr::Object(object), ..) => object
                    .props
                    .iter()
                    .filter_map(PropOrSpread::as_spread)
                    .any(|spread| std::ptr::eq(&*spread.expr, whole)),
                (Expr::Bin(binary), ..) if binary.op.may_short_circuit() => self.only_reads(user.into()),
                (Expr::Bin(binary), ..) => {
                    !matches!(binary.op, BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::NotEq | BinaryOp::NotEqEq)
                }
                (Expr::Cond(choice), ..) => same(&choice.test, expr) || self.only_reads(user.into()),
                (Expr::Unary(_) | Expr::Tpl(_), ..) => true,
                (Expr::New(_), ..) => construction(user).is_some_and(|(class, _)| matches!(class, "Set" | "Map")),
                (_, _, Some((callee, arguments))) => is_spread(arguments) || self.is_read_by(callee, arguments, whole),
                _ => false,
            },
            _ => false,
        }
    }

    fn is_mutated_by(&self, member: &'a Expr) -> bool {
        let is_called =
            self.tree.user(member).and_then(Node::expr).and_then(call).is_some_and(|(callee, _)| same(callee, member));
        is_called && access(member).and_then(|access| access.prop.as_ident()).is_none_or(|name| is_mutating(&name.sym))
    }

    fn is_read_by(&self, callee: &'a Expr, arguments: &'a [ExprOrSpread], argument: &'a Expr) -> bool {
        if let Some(access) = access(callee) {
            let name = access.prop.as_ident().map_or("", |name| &name.sym);
            let is_own_check = name == "call" && field_of(&access.obj, "hasOwnProperty").is_some();
            let is_source = name == "assign" && arguments.first().is_some_and(|to| !std::ptr::eq(&*to.expr, argument));
            return is_own_check
                || is_source
                || matches!(
                    name,
                    "keys"
                        | "values"
                        | "entries"
                        | "hasOwn"
                        | "stringify"
                        | "isArray"
                        | "from"
                        | "concat"
                        | "match"
                        | "matchAll"
                        | "replace"
                        | "replaceAll"
                        | "search"
                        | "split"
                );
        }
        // A helper declared at the top level, which cannot be one that is being looked at already unless it recurses.
        let parameter = || {
            let function = self
                .function(callee)
                .filter(|function| !self.free_variables(*function).iter().any(|id| self.calls_back(id)))?;
            let position = arguments.iter().position(|one| std::ptr::eq(&*one.expr, argument))?;
            Some(function.parameters().get(position)?.as_ident()?.to_id())
        };
        parameter().is_some_and(|id| self.uses(&id).iter().all(|found| self.only_reads(*found)))
    }

    /// Whether `id` is a function of the file, through which a helper might lead back to itself.
    fn calls_back(&self, id: &Id) -> bool {
        self.uses(id).first().and_then(|found| found.expr()).is_some_and(|name| self.function(name).is_some())
    }
}
