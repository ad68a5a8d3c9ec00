//! Puts hoisted code before its loop, so that it runs only where the original could run it.

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Node, Shape, capitalised};
use crate::patch::{END, Edit, Patch, block};

pub struct Hoisted<'a> {
    /// Where the loop computes it.
    pub site: &'a Expr,
    pub anchor: Node<'a>,
    /// Declarations in the loop that it depends on.
    pub locals: Vec<&'a Stmt>,
    pub name: String,
    pub value: String,
    /// Its type, if that is not the type of `site`.
    pub written_type: Option<String>,
    /// The code that `value` is made of.
    pub parts: Vec<&'a Expr>,
    pub may_throw: bool,
}

impl<'a> Hoisted<'a> {
    /// Moves the declaration that it is the value of.
    pub fn moved(&self, code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
        let span = code.with_comments(stmt.span());
        self.eager(code, code.text(&span), vec![code.removing(span)])
    }

    /// Declares it under its name. `uses` gives the edits that read it from an expression.
    pub fn declared(&self, code: &Code<'a>, uses: impl Fn(&str) -> Vec<Edit>) -> Option<Patch<'a>> {
        let Self { name, value, .. } = self;
        self.eager(code, format!("const {name} = {value}{END}"), uses(name)).or_else(|| {
            let written = self.written_type.clone().or_else(|| code.type_of(self.site));
            let written =
                if code.typed(name.clone()).is_empty() { String::new() } else { format!(": {} | undefined", written?) };
            let mut patch = Patch::of(uses(&format!("({name} ??= {value})")));
            patch.before(self.anchor, format!("let {name}{written}{END}"));
            Some(patch)
        })
    }

    fn eager(&self, code: &Code<'a>, declaration: String, mut edits: Vec<Edit>) -> Option<Patch<'a>> {
        if self.is_narrowed(code) {
            return None;
        }
        let locals = self.locals.iter().map(|local| code.with_comments(local.span()));
        edits.extend(locals.clone().map(|span| code.removing(span)));
        let lines: Vec<_> = locals.map(|span| code.text(&span)).chain([declaration]).collect();
        // The model does not know which arguments a constructor accepts, so a proof needs the guard for any of them.
        let constructs = code.constructs_host(self.site);
        let guarded = (self.may_throw || constructs).then(|| self.guarded(code, lines.join("\n"), edits.clone()));
        guarded.flatten().or_else(|| {
            let mut patch = Patch::of(edits);
            patch.before(self.anchor, lines.join("\n"));
            (!self.may_throw).then_some(patch)
        })
    }

    /// Runs `hoisted` only if the loop takes a step.
    fn guarded(&self, code: &Code<'a>, hoisted: String, mut edits: Vec<Edit>) -> Option<Patch<'a>> {
        let (repeat, array, whole) = self.first_step(code, self.site)?;
        let least = if whole.and_then(method_call).is_some_and(|method| matches!(method.name, "sort" | "toSorted")) {
            2
        } else {
            1
        };
        let array = std::iter::successors(Some(array), |array| copied(array)).last()?;
        let (mut name, mut naming) = (code.text(array), String::new());
        if !code.is_array(array) {
            return None;
        }
        if !is_path(array) {
            if least > 1 {
                return None;
            }
            name = code.fresh(&format!("selected{}", capitalised(&code.noun(array).unwrap_or_default())), array.span());
            naming = format!("const {name} = {}{END}\n", code.text(array));
            edits.push(Edit::new(array.span(), &name));
        }
        let idle = whole.and_then(|whole| without_steps(code, whole));
        if let Some((value, last)) = &idle
            && matches!(code.tree.user(last)?, Node::Stmt(Stmt::Return(_)) | Node::Function(_))
        {
            let test = if least == 1 { format!("{name}.length === 0") } else { format!("{name}.length < {least}") };
            let mut patch = Patch::of(edits);
            patch.before(self.anchor, format!("{naming}if ({test}) return {value}{END}\n{hoisted}"));
            return Some(patch);
        }
        let (stmt, mut hoisted) = (repeat.stmt()?, hoisted);
        let mut patch = Patch::default();
        if repeat != self.anchor {
            // The local function goes into the guard too, if nothing later needs it.
            let name = sole_declarator(self.anchor.stmt()?)?.name.as_ident()?;
            if code.uses(&name.to_id()).iter().any(|found| found.span().lo >= stmt.span().hi) {
                return None;
            }
            let span = code.with_comments(self.anchor.span());
            hoisted += &format!("\n{}", code.render(span, edits.clone()));
            patch.edits.push(code.removing(span));
        }
        let is_whole = |only: &ExprStmt| whole.is_some_and(|whole| same(whole, &only.expr));
        let guarded = if whole.is_none() || stmt.as_expr().is_some_and(is_whole) {
            code.render(stmt.span(), edits)
        } else {
            let (value, last) = idle?;
            let (declarator, result) = code.declared_by(last, repeat)?;
            let written =
                annotation(&declarator.name).map(|written| code.text(&written.type_ann)).or_else(|| code.type_of(last));
            naming += &format!("let {}{} = {value}{END}\n", result.sym, code.typed(format!(": {}", written?)));
            format!("{} = {}{END}", result.sym, code.render(last.span(), edits))
        };
        let text = format!("{naming}if ({name}.length > {}) {}", least - 1, block(&format!("{hoisted}\n{guarded}")));
        patch.edits.push(code.replacing_statement(stmt, &text));
        Some(patch)
    }

    /// Whether a test inside the loop is what makes the code safe.
    fn is_narrowed(&self, code: &Code<'a>) -> bool {
        let values = self.locals.iter().filter_map(|local| sole_declarator(local)?.init.as_deref());
        let read =
            values.chain(self.parts.iter().copied()).flat_map(|part| code.tree.inside(part)).filter_map(Node::expr);
        read.filter(|path| is_path(path) && !path.is_lit()).any(|path| {
            let before = code
                .tree
                .inside(self.anchor)
                .filter_map(Node::expr)
                .filter(|other| other.span().hi <= self.site.span().lo);
            before.filter(|other| code.alike(other, path)).any(|other| {
                // A field of a union of objects may be what tells its members apart.
                let is_told = code.tree.user(other).and_then(|user| {
                    code.tree.user(user.expr().filter(|user| access(user).is_some())?)?.expr()?.as_bin()
                });
                let shapes = || code.shapes_of(other);
                code.is_tested(other) && shapes() == [Shape::Unknown]
                    || (is_told.is_some() || code.is_tested(other)) && shapes().len() > 1
            })
        })
    }

    /// If a loop's first step runs `site` before anything else that shows: the loop's statement, its array, and its call.
    fn first_step(&self, code: &Code<'a>, site: &'a Expr) -> Option<(Node<'a>, &'a Expr, Option<&'a Expr>)> {
        let own = code.anchor(site)?;
        let holder = code.tree.parent(own)?;
        let earlier = code.tree.inside(holder).filter(|node| code.tree.parent(*node) == Some(holder));
        let mut earlier = earlier.filter(|node| node.stmt().is_some() && node.span().hi <= own.span().lo);
        if !code.is_unconditional(site, own) || !earlier.all(|stmt| code.is_quiet(stmt) && code.exits(stmt).is_empty())
        {
            return None;
        }
        // The anchor is the loop, or a local function just before it.
        let is_loop = |repeat: &Node<'a>| code.onward(self.anchor).iter().take(2).any(|stmt| stmt == repeat);
        let Some(function) = holder.function() else {
            let repeat = [holder, code.tree.parent(holder)?].into_iter().find(is_loop)?;
            return Some((repeat, walked(repeat.stmt()?)?, None));
        };
        let Some(method) = code.iteration(function) else {
            let (_, name) = code
                .named(code.tree.parent(function)?.expr()?)
                .filter(|_| code.anchor(function) == Some(self.anchor))?;
            let first =
                code.uses(&name.to_id()).first()?.expr().filter(|first| !function.span().contains(first.span()))?;
            return self.first_step(
                code,
                code.tree
                    .user(first)?
                    .expr()
                    .filter(|user| call(user).is_some_and(|(callee, _)| same(callee, first)))?,
            );
        };
        let repeat = code.anchor(method.expr).filter(is_loop)?;
        let is_plain = !method.is_optional && (!method.name.starts_with("reduce") || method.arguments.len() == 2);
        (is_plain && code.is_unconditional(method.expr, repeat)).then_some((repeat, method.receiver, Some(method.expr)))
    }
}

/// The array of a `for…of`, or of `for (let i = 0; i < array.length; …)`.
fn walked(stmt: &Stmt) -> Option<&Expr> {
    let Some(counting) = stmt.as_for_stmt() else { return Some(&stmt.as_for_of()?.right) };
    let [counter] = &counting.init.as_ref()?.as_var_decl()?.decls[..] else { return None };
    let test = counting.test.as_ref()?.as_bin().filter(|test| test.op == BinaryOp::Lt)?;
    let starts =
        number(counter.init.as_deref()?) == Some(0.0) && is_variable(&test.left, &counter.name.as_ident()?.to_id());
    field_of(&test.right, "length").filter(|array| starts && is_path(array))
}

/// The value of the chain of calls around the loop `whole` when that takes no step, and the chain.
fn without_steps<'a>(code: &Code<'a>, whole: &'a Expr) -> Option<(String, &'a Expr)> {
    let method = method_call(whole)?;
    let mut value = match method.name {
        "map" | "filter" | "flatMap" => "[]".into(),
        "sort" => code.text(method.receiver),
        "toSorted" => format!("[...{}]", code.text(method.receiver)),
        "some" => "false".into(),
        "every" => "true".into(),
        "find" | "findLast" => "undefined".into(),
        "findIndex" | "findLastIndex" => "-1".into(),
        "reduce" | "reduceRight" => code.text(*method.arguments.get(1)?),
        _ => return None,
    };
    let mut last = whole;
    while let Some(next) = code.call_on(last).filter(|_| value == "[]") {
        match next.name {
            "map" | "filter" | "flatMap" | "sort" | "reverse"
                if next.arguments.iter().all(|given| Callable::of(given).is_some() || is_path(given)) => {}
            "join" => value = format!("{0}{0}", code.style.quote),
            _ => return None,
        }
        last = next.expr;
    }
    Some((value, last))
}
