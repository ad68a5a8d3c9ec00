//! `Class.method` as a function whose first argument is `this`.

use swc_common::{Mark, Span, SyntaxContext};
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

use super::functions::Callable;
use super::link::{ItemId, Linker, static_key};
use super::source::{Source, is_global};

/// Why a method cannot be called on plain data.
pub(crate) struct UsesPrivateFields;

/// Adds the function to the entry module, and returns its name.
pub(crate) fn detach(linker: &mut Linker, class_id: &Id, method: &str) -> Option<Result<Id, UsesPrivateFields>> {
    let ItemId { module, index } = *linker.declaring(class_id).first()?;
    let class = match linker.modules[module].items[index].as_decl()? {
        Decl::Class(decl) => decl.class.clone(),
        Decl::Var(decl) => decl.decls.first()?.init.as_ref()?.as_class()?.class.clone(),
        _ => return None,
    };
    let (code, is_static) = class.body.iter().find_map(|member| {
        callable_member(member).filter(|(name, ..)| name == method).map(|(_, code, is_static)| (code, is_static))
    })?;
    let ident = linker.modules[module].fresh(&format!("{}_{method}", class_id.0), code.span());
    let mut function = as_function(code);
    let receiver = if is_static { class_id.clone().into() } else { receiver(code.span()) };
    let uses = replace_this(&mut function, &receiver);
    if uses.private && !is_static {
        return Some(Err(UsesPrivateFields));
    }
    let is_member = |name: &String| class.body.iter().filter_map(callable_member).any(|(known, ..)| known == *name);
    let stands_alone = !uses.private
        && !uses.inherited
        && (is_static || !(uses.whole || uses.fields.iter().any(is_member) || class.super_class.is_some()));
    if stands_alone || (matches!(code, Callable::Arrow(_)) && !is_static && !uses.whole && uses.fields.is_empty()) {
        if !is_static {
            function.params.insert(0, Pat::from(receiver).into());
        }
    } else {
        let own = (!is_static && matches!(code, Callable::Arrow(_))).then(|| as_function(code));
        function = forwarder(class_id, method, is_static, own, code.span())?;
    }
    linker.modules[module].add(FnDecl { ident: ident.clone(), declare: false, function: function.into() }.into());
    Some(Ok(ident.to_id()))
}

pub(crate) fn receiver(span: Span) -> Ident {
    Ident::new("self".into(), span, SyntaxContext::empty().apply_mark(Mark::new()))
}

fn callable_member(member: &ClassMember) -> Option<(String, Callable<'_>, bool)> {
    let (key, code, is_static) = match member {
        ClassMember::Method(method) => (&method.key, Callable::Function(&method.function), method.is_static),
        ClassMember::ClassProp(field) => (&field.key, Callable::of(field.value.as_ref()?)?, field.is_static),
        _ => return None,
    };
    Some((key.as_ident()?.sym.to_string(), code, is_static))
}

fn as_function(code: Callable) -> Function {
    match code {
        Callable::Function(function) => function.clone(),
        Callable::Arrow(arrow) => {
            let returned = || ReturnStmt { span: arrow.span, arg: code.expression().cloned().map(Box::new) }.into();
            let body =
                code.block().cloned().unwrap_or_else(|| FunctionBody { span: arrow.span, stmts: vec![returned()] });
            let params = arrow.params.iter().cloned().map(Param::from).collect();
            Function { span: arrow.span, ctxt: arrow.ctxt, params, body: Some(body), ..Function::default() }
        }
    }
}

/// Calls the method through its class. The data is lent the prototype, so that it can call other methods.
/// A method written as an arrow is not on the prototype, and is given as `own`.
fn forwarder(class: &Id, method: &str, is_static: bool, own: Option<Function>, span: Span) -> Option<Function> {
    let callee = if own.is_some() { "OWN".into() } else { format!("CLASS.prototype.{method}") };
    let text = if is_static {
        format!("function f(...rest) {{ return CLASS.{method}(...rest); }}")
    } else {
        format!(
            "function f(self, ...rest) {{
                const prototype = Object.getPrototypeOf(self);
                Object.setPrototypeOf(self, CLASS.prototype);
                try {{ return {callee}.apply(self, rest); }} finally {{ Object.setPrototypeOf(self, prototype); }}
            }}"
        )
    };
    struct Fill<'a>(&'a Id, Option<Function>, Span);
    impl VisitMut for Fill<'_> {
        fn visit_mut_span(&mut self, span: &mut Span) {
            *span = self.2;
        }

        fn visit_mut_expr(&mut self, expr: &mut Expr) {
            expr.visit_mut_children_with(self);
            match (expr.as_ident().filter(|ident| is_global(ident)).map(|ident| &*ident.sym), &self.1) {
                (Some("CLASS"), _) => *expr = Ident::new(self.0.0.clone(), self.2, self.0.1).into(),
                (Some("OWN"), Some(own)) => *expr = FnExpr { ident: None, function: own.clone().into() }.into(),
                _ => {}
            }
        }
    }
    let mut function = Source::parse("method.js", &text).ok()?.module.body.pop()?.stmt()?.decl()?.fn_decl()?.function;
    function.visit_mut_with(&mut Fill(class, own, span));
    Some(*function)
}

/// What a function does with `this`.
#[derive(Default)]
pub(crate) struct ThisUses {
    receiver: Ident,
    fields: Vec<String>,
    whole: bool,
    private: bool,
    inherited: bool,
}

pub(crate) fn replace_this(function: &mut Function, receiver: &Ident) -> ThisUses {
    let mut uses = ThisUses { receiver: receiver.clone(), ..ThisUses::default() };
    function.visit_mut_children_with(&mut uses);
    uses
}

impl VisitMut for ThisUses {
    fn visit_mut_function(&mut self, _: &mut Function) {}

    fn visit_mut_class(&mut self, _: &mut Class) {}

    fn visit_mut_private_name(&mut self, _: &mut PrivateName) {
        self.private = true;
    }

    fn visit_mut_super(&mut self, _: &mut Super) {
        self.inherited = true;
    }

    fn visit_mut_member_expr(&mut self, access: &mut MemberExpr) {
        if let (Expr::This(this), Some(field)) = (&*access.obj, static_key(&access.prop)) {
            self.fields.push(field);
            *access.obj = Ident { span: this.span, ..self.receiver.clone() }.into();
        }
        access.visit_mut_children_with(self);
    }

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        if let Expr::This(this) = expr {
            self.whole = true;
            *expr = Ident { span: this.span, ..self.receiver.clone() }.into();
        }
        expr.visit_mut_children_with(self);
    }
}
