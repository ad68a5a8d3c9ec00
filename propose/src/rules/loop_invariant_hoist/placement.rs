//! Puts hoisted code before its loop, so that it runs only where the original could run it.

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Node, Shape};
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
        let mut lines: Vec<_> = locals.map(|span| code.text(&span)).chain([declaration]).collect();
        if self.may_throw {
            let (array, least, whole) = self.first_step(code)?;
            let (array, stmt) = (code.text(array), self.anchor.stmt());
            if stmt.is_some_and(|stmt| stmt.is_for_of() || stmt.is_expr()) {
                lines.push(code.render(self.anchor.span(), edits));
                let guarded = format!("if ({array}.length > {}) {}", least - 1, block(&lines.join("\n")));
                return Some(Patch::of([code.replacing_statement(stmt?, &guarded)]));
            }
            let test = if least == 1 { format!("{array}.length === 0") } else { format!("{array}.length < {least}") };
            lines.insert(0, format!("if ({test}) return {}{END}", without_steps(code, whole?)?));
        }
        let mut patch = Patch::of(edits);
        patch.before(self.anchor, lines.join("\n"));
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
                let is_compared = code
                    .tree
                    .user(other)
                    .and_then(Node::expr)
                    .and_then(|user| field_of(user, "kind").or(field_of(user, "type")))
                    .is_some();
                (is_compared || code.is_tested(other))
                    && !matches!(&code.shapes_of(other)[..], [one] if *one != Shape::Unknown)
            })
        })
    }

    /// If the loop's first step runs the code before anything else that shows: the array, how many elements it needs
    /// for there to be a step, and the loop if it is a call.
    fn first_step(&self, code: &Code<'a>) -> Option<(&'a Expr, usize, Option<&'a Expr>)> {
        let own = code.anchor(self.site)?;
        let holder = code.tree.parent(own)?;
        let earlier = code.tree.inside(holder).filter(|node| code.tree.parent(*node) == Some(holder));
        let mut earlier = earlier.filter(|node| node.stmt().is_some() && node.span().hi <= own.span().lo);
        if !code.is_unconditional(self.site, own)
            || !earlier.all(|stmt| code.is_quiet(stmt) && code.exits(stmt).is_empty())
        {
            return None;
        }
        let (mut array, least, whole) = match holder.function() {
            Some(function) => {
                let method = code.iteration(function).filter(|method| code.anchor(method.expr) == Some(self.anchor))?;
                let takes_pairs = matches!(method.name, "sort" | "toSorted");
                let is_plain =
                    !method.is_optional && (!method.name.starts_with("reduce") || method.arguments.len() == 2);
                (is_plain && code.is_unconditional(method.expr, self.anchor)).then_some((
                    method.receiver,
                    1 + usize::from(takes_pairs),
                    Some(method.expr),
                ))?
            }
            None => {
                let scan = self.anchor.stmt()?.as_for_of()?;
                [own, holder].contains(&Node::Stmt(&scan.body)).then_some((&*scan.right, 1, None))?
            }
        };
        while let Some(source) = copied(array) {
            array = source;
        }
        (is_path(array) && code.is_array(array)).then_some((array, least, whole))
    }
}

/// What a function that returns the loop `whole`, or a chain of calls on it, returns when the loop takes no step.
fn without_steps<'a>(code: &Code<'a>, whole: &'a Expr) -> Option<String> {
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
    matches!(code.tree.user(last)?, Node::Stmt(Stmt::Return(_)) | Node::Function(_)).then_some(value)
}
