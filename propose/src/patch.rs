//! Edits of source text, in the file's own style.
//!
//! New text is written with `\n` between lines, a tab for each level of nesting, and [`END`] for a semicolon. It
//! counts its indentation from the line on which it starts, so it can be moved anywhere.

mod helpers;
mod negation;

use std::ops::Range;

use faithful_ir::{Hint, Invariant};
use faithful_translate::syntax::Source;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;

use crate::code::shapes::{Tightness, access, call, parenthesised, same, sole_declarator, tightness};
use crate::code::{Code, Node, Tree};

/// The end of a new statement.
pub const END: char = '\u{e000}';
/// Starts a comment at the top of a block that keeps the original code for rare inputs. Rules leave that block alone.
pub const FALLBACK: &str = "// Fallback:";
/// A line break inside a template literal, after which no space may be added.
const KEPT_BREAK: &str = "\u{e001}";
/// Longer lines are broken, unless the file has longer ones.
const WIDTH: usize = 100;

pub struct Style {
    pub indent: String,
    pub quote: char,
    newline: &'static str,
    semicolon: &'static str,
    width: usize,
    /// Whether an arrow's only parameter goes without parentheses.
    bare_parameter: bool,
}

impl Style {
    pub fn of(source: &Source, tree: &Tree) -> Self {
        let text = &source.text;
        let indents = text
            .content
            .lines()
            .filter(|line| !line.trim_start().starts_with('*') && !line.trim().is_empty())
            .map(leading_space);
        let written = |wanted: fn(Node) -> bool| {
            tree.nodes.iter().find(|&&node| wanted(node)).map(|node| text.slice(node.span()))
        };
        Self {
            indent: indents.filter(|indent| !indent.is_empty()).min_by_key(|indent| indent.len()).unwrap_or("  ").into(),
            quote: written(|node| matches!(node, Node::Expr(Expr::Lit(Lit::Str(_))))).and_then(|text| text.chars().next())
                .unwrap_or(if text.content.contains("from '") { '\'' } else { '"' }),
            newline: if text.content.contains("\r\n") { "\r\n" } else { "\n" },
            semicolon: if written(|node| matches!(node, Node::Stmt(Stmt::Return(_) | Stmt::Expr(_)))).map_or(text.content.contains(';'), |text| text.ends_with(';')) { ";" } else { "" },
            width: text.content.lines().map(str::len).max().unwrap_or(0).clamp(WIDTH, 120),
            bare_parameter: written(|node| matches!(node, Node::Expr(Expr::Arrow(arrow)) if matches!(&arrow.params[..], [Pat::Ident(only)] if only.type_ann.is_none())))
                .is_some_and(|text| !text.starts_with('(')),
        }
    }

    pub fn arrow(&self, parameter: &str) -> String {
        if self.bare_parameter { format!("{parameter} =>") } else { format!("({parameter}) =>") }
    }

    /// What must go before a statement that starts with a bracket, where statements have no semicolons.
    pub fn guard(&self) -> &'static str {
        if self.semicolon.is_empty() { ";" } else { "" }
    }

    /// Whether `line` fits, a few levels deep.
    pub fn fits(&self, line: &str) -> bool {
        !line.contains('\n') && line.len() + 2 * self.indent.len().max(2) <= self.width
    }

    /// `head body` on one line if the body is one short statement, else with braces.
    pub fn clause(&self, head: &str, body: &str) -> String {
        let line = format!("{head} {body}");
        if self.fits(&line) && !body.starts_with("if ") && !body.starts_with("for ") {
            line
        } else {
            format!("{head} {}", block(body))
        }
    }

    /// `if (a && b) body`, or just `body` without conditions.
    pub fn when(&self, conditions: &[String], body: &str) -> String {
        if conditions.is_empty() {
            body.into()
        } else {
            self.clause(&format!("if ({})", conditions.join(" && ")), body)
        }
    }

    pub fn either(&self, condition: &str, then: &str, otherwise: &str) -> String {
        let (first, second) = (self.clause(&format!("if ({condition})"), then), self.clause("else", otherwise));
        if first.contains('\n') || second.contains('\n') {
            format!("if ({condition}) {} else {}", block(then), block(otherwise))
        } else {
            format!("{first}\n{second}")
        }
    }
}

pub fn indented(text: &str) -> String {
    text.split('\n')
        .map(|line| if line.is_empty() { String::new() } else { format!("\t{line}") })
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn block(body: &str) -> String {
    format!("{{\n{}\n}}", indented(body))
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[derive(Clone)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

/// One application of a rule.
#[derive(Default)]
pub struct Patch<'a> {
    pub edits: Vec<Edit>,
    /// Statements to run before a statement, or before the body of an arrow.
    preludes: Vec<(Node<'a>, String)>,
    pub hints: Vec<Hint>,
}

impl<'a> Patch<'a> {
    pub fn of(edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { edits: edits.into_iter().collect(), ..Self::default() }
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.edits.push(Edit::new(span, text));
    }

    pub fn before(&mut self, anchor: Node<'a>, statements: String) {
        self.preludes.push((anchor, statements));
    }

    pub fn hint(&mut self, variable: &str, invariant: Invariant) {
        self.hints.push(Hint { variable: variable.into(), invariant });
    }
}

/// The new text of a file, and for each edit its old range and new length.
pub struct Patched {
    pub text: String,
    pub moves: Vec<(Range<usize>, usize)>,
}

impl<'a> Code<'a> {
    fn line_start(&self, position: BytePos) -> &'a str {
        let text = &self.source.text;
        text.content[..text.range(Span::new(position, position)).start].rsplit('\n').next().unwrap_or_default()
    }

    fn indent_at(&self, position: BytePos) -> &'a str {
        leading_space(self.line_start(position))
    }

    pub fn text(&self, node: &impl Spanned) -> String {
        self.render(node.span(), Vec::new())
    }

    /// The text of `expr`, in parentheses if it does not hold together as tightly as it `needs` to.
    pub fn operand(&self, expr: &Expr, needs: Tightness) -> String {
        let expr = expr.unwrap_parens();
        parenthesised(self.text(expr), tightness(expr), needs)
    }

    /// As [`Self::operand`], with a chain of calls on one line if it fits.
    pub fn compact(&self, expr: &Expr, needs: Tightness) -> String {
        let text = self.operand(expr, needs);
        let mut lines = text.lines().map(str::trim);
        let joined: String = lines.clone().collect();
        let is_chain = lines.next().is_some() && lines.all(|line| line.starts_with('.')) && !text.contains("//");
        if is_chain && self.style.fits(&joined) { joined } else { text }
    }

    /// The text of `span` with `edits` made, as new text.
    pub fn render(&self, span: Span, mut edits: Vec<Edit>) -> String {
        for node in &self.tree.nodes {
            let quasis = node
                .expr()
                .and_then(Expr::as_tpl)
                .filter(|template| span.contains(template.span))
                .map(|template| &template.quasis);
            for quasi in quasis.into_iter().flatten().filter(|quasi| self.slice(*quasi).contains('\n')) {
                edits.push(Edit::new(quasi.span, self.slice(quasi).replace("\r\n", "\n").replace('\n', KEPT_BREAK)));
            }
        }
        let base = self.indent_at(span.lo);
        let text = self.splice(span, edits, &|text| text).text.replace("\r\n", "\n");
        text.split('\n')
            .enumerate()
            .map(|(at, line)| if at == 0 { line } else { line.strip_prefix(base).unwrap_or(line.trim_start()) })
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The statements of a block with `edits` made, and the comments among them.
    pub fn render_inside(&self, block: Span, edits: Vec<Edit>) -> String {
        let inner = self
            .source
            .text
            .slice(block)
            .get(1..self.source.text.slice(block).len().saturating_sub(1))
            .unwrap_or_default();
        let lo = block.lo + BytePos((1 + inner.len() - inner.trim_start().len()) as u32);
        let hi = (lo + BytePos(inner.trim().len() as u32)).max(lo);
        let clipped = edits
            .into_iter()
            .map(|edit| Edit::new(Span::new(edit.span.lo.clamp(lo, hi), edit.span.hi.clamp(lo, hi)), edit.text));
        self.render(Span::new(lo, hi), clipped.collect()).trim().into()
    }

    /// An edit inside an earlier one is dropped: the outer text was rendered with it, or replaces it.
    fn splice(&self, span: Span, mut edits: Vec<Edit>, finish: &dyn Fn(String) -> String) -> Patched {
        edits.sort_by_key(|edit| (edit.span.lo, edit.span.lo != edit.span.hi, std::cmp::Reverse(edit.span.hi)));
        let (mut text, mut moves, mut done) = (String::new(), Vec::new(), span.lo);
        for edit in edits {
            if edit.span.lo < done || edit.span.hi > span.hi {
                continue;
            }
            let indent = self.indent_at(edit.span.lo);
            let count = edit.text.matches('\n').count();
            let lines = edit.text.split('\n').enumerate().map(|(at, line)| {
                let rest = line.trim_start_matches('\t');
                let base = if at == 0 || line.is_empty() && at < count { "" } else { indent };
                format!("{base}{}{rest}", self.style.indent.repeat(line.len() - rest.len()))
            });
            let new = finish(lines.collect::<Vec<_>>().join("\n"));
            text += self.source.text.slice(Span::new(done, edit.span.lo));
            text += &new;
            moves.push((self.source.text.range(edit.span), new.len()));
            done = edit.span.hi;
        }
        text += self.source.text.slice(Span::new(done, span.hi));
        Patched { text, moves }
    }

    /// Edits that put `meaning` in place of the variables in `node` that have one.
    pub fn substitutions(&self, node: Node<'a>, meaning: impl Fn(&Ident) -> Option<(String, Tightness)>) -> Vec<Edit> {
        let edit = |found: Node<'a>| {
            let name = found.ident()?;
            let (text, has) = meaning(name).filter(|(text, _)| *text != *name.sym)?;
            Some(found.expr().map_or_else(
                || Edit::new(name.span, format!("{}: {text}", name.sym)),
                |expr| self.replacing(expr, text.clone(), has),
            ))
        };
        self.tree.inside(node).filter_map(edit).collect()
    }

    /// An edit that puts `text` in the place of `expr`, with parentheses just where they are needed.
    pub fn replacing(&self, expr: &'a Expr, text: String, has: Tightness) -> Edit {
        let outer = self
            .tree
            .ancestors(expr)
            .map_while(|node| node.expr().filter(|outer| outer.is_paren()))
            .last()
            .unwrap_or(expr);
        let needs = match self.tree.parent(outer) {
            Some(Node::Place(place)) if same(&place.obj, outer) => Tightness::Atom,
            Some(Node::Function(_)) if text.starts_with('{') => return Edit::new(outer.span(), format!("({text})")),
            Some(Node::Expr(Expr::Bin(binary))) if binary.op == BinaryOp::LogicalAnd => Tightness::And,
            Some(Node::Expr(Expr::Bin(binary))) if binary.op.may_short_circuit() => Tightness::Comparison,
            Some(Node::Expr(Expr::Cond(choice))) if same(&choice.test, outer) => Tightness::And,
            Some(Node::Expr(Expr::Bin(_) | Expr::Unary(_) | Expr::TsAs(_) | Expr::Await(_))) => Tightness::Unary,
            Some(Node::Expr(Expr::TsNonNull(_))) => Tightness::Atom,
            Some(Node::Expr(user))
                if user.span().lo == outer.span().lo && (access(user).is_some() || call(user).is_some()) =>
            {
                Tightness::Atom
            }
            _ => Tightness::Loose,
        };
        Edit::new(outer.span(), parenthesised(text, has, needs))
    }

    /// An edit that removes a statement, and its line if nothing else is on it.
    pub fn removing(&self, span: Span) -> Edit {
        let after = &self.source.text.content[self.source.text.range(span).end..];
        let gap = &after[..after.len() - after.trim_start().len()];
        let is_last = after.trim_start().starts_with('}') || after.trim().is_empty();
        if !is_last {
            return Edit::new(span.with_hi(span.hi + BytePos(gap.len() as u32)), "");
        }
        let before = &self.source.text.content[..self.source.text.range(span).start];
        Edit::new(span.with_lo(span.lo - BytePos((before.len() - before.trim_end().len()) as u32)), "")
    }

    /// The span of a statement with the comments that have lines of their own above it.
    pub fn with_comments(&self, span: Span) -> Span {
        let mut lo = span.lo;
        for comment in self.source.comments_before(span).iter().rev() {
            if !self.line_start(comment.span.lo).trim().is_empty()
                || self.source.text.slice(Span::new(comment.span.hi, lo)).matches('\n').count() > 1
            {
                break;
            }
            lo = comment.span.lo;
        }
        span.with_lo(lo)
    }

    pub fn is_fallback(&self, node: Node<'a>) -> bool {
        let inside = node.stmt().and_then(Stmt::as_block).and_then(|block| self.slice(block).get(1..));
        inside.is_some_and(|text| text.trim_start().starts_with(FALLBACK))
    }

    /// Whether more statements can stand beside `stmt` without braces being added.
    pub fn is_in_block(&self, stmt: Node<'a>) -> bool {
        stmt.stmt().is_some()
            && matches!(
                self.tree.parent(stmt),
                Some(Node::Function(_) | Node::Stmt(Stmt::Block(_) | Stmt::Switch(_) | Stmt::Try(_)))
            )
    }

    /// An edit that puts any number of statements in the place of `stmt`.
    pub fn replacing_statement(&self, stmt: &'a Stmt, text: &str) -> Edit {
        let is_simple = !text.contains('\n') && !text.starts_with("if ") && !text.is_empty();
        match self.is_in_block(stmt.into()) {
            true if text.is_empty() => self.removing(stmt.span()),
            false if text.is_empty() => Edit::new(stmt.span(), "{}"),
            false if !is_simple => Edit::new(stmt.span(), block(text)),
            _ => Edit::new(stmt.span(), text),
        }
    }

    /// The variable that `anchor` does nothing but declare as `expr`.
    pub fn declared_by(&self, expr: &'a Expr, anchor: Node<'a>) -> Option<(&'a VarDeclarator, &'a Ident)> {
        let only = anchor.stmt().and_then(sole_declarator)?;
        self.named(expr)
            .filter(|(declarator, name)| std::ptr::eq(*declarator, only) && !self.is_reassigned(&name.to_id()))
    }

    /// Replaces `expr` by the variable `name`, which `statements` compute just before.
    pub fn computed_before(
        &self,
        expr: &'a Expr,
        anchor: Node<'a>,
        name: &str,
        statements: String,
        invariant: Invariant,
    ) -> Patch<'a> {
        let mut patch = Patch::default();
        patch.hint(name, invariant);
        match anchor.stmt().filter(|_| self.declared_by(expr, anchor).is_some_and(|(_, declared)| declared.sym == name))
        {
            Some(stmt) => patch.edits.push(self.replacing_statement(stmt, &statements)),
            None => {
                patch.before(anchor, statements);
                patch.replace(expr.span(), name);
            }
        }
        patch
    }

    pub fn apply(&self, patch: Patch<'a>) -> Patched {
        let Patch { mut edits, preludes, .. } = patch;
        let lost = self.lost_comments(&edits, &preludes);
        for (anchor, statements) in lost.into_iter().chain(preludes) {
            let span = anchor.span();
            if self.is_in_block(anchor) {
                // A comment stays above what it was written for, unless that is what the new statements replace.
                let is_replaced = edits.iter().any(|edit| edit.span.contains(span) || statements.starts_with('/'));
                let start = if is_replaced { span.lo } else { self.with_comments(span).lo };
                edits.push(Edit::new(Span::new(start, start), statements + "\n"));
                continue;
            }
            let old = self.render(span, edits.clone());
            edits.retain(|edit| !span.contains(edit.span));
            let (old, start) = match anchor {
                Node::Expr(body) => {
                    let value = if body.is_paren() && old.starts_with('(') && old.ends_with(')') {
                        &old[1..old.len() - 1]
                    } else {
                        &old
                    };
                    let before = &self.source.text.content[..self.source.text.range(span).start];
                    (
                        format!("return {}{END}", value.trim()),
                        span.lo - BytePos((before.len() - before.trim_end().len()) as u32),
                    )
                }
                _ => (old, span.lo),
            };
            let space = if start == span.lo { "" } else { " " };
            edits.push(Edit::new(span.with_lo(start), format!("{space}{}", block(&format!("{statements}\n{old}")))));
        }
        let whole = Span::new(BytePos(1), BytePos(1 + self.source.text.content.len() as u32));
        self.splice(whole, edits, &|text| {
            text.replace(KEPT_BREAK, "\n").replace('\n', self.style.newline).replace(END, self.style.semicolon)
        })
    }

    /// Comments in replaced code that no new text holds. They go above the statement that they were in.
    fn lost_comments(&self, edits: &[Edit], preludes: &[(Node<'a>, String)]) -> Vec<(Node<'a>, String)> {
        let is_kept = |comment: &str| {
            let first = comment.lines().next().unwrap_or_default().trim();
            edits
                .iter()
                .map(|edit| &edit.text)
                .chain(preludes.iter().map(|(_, text)| text))
                .any(|text| text.contains(first))
        };
        let lost =
            self.source.comments.iter().filter(|comment| !is_kept(self.slice(&comment.span))).filter_map(|comment| {
                let edit = edits.iter().find(|edit| edit.span.contains(comment.span))?;
                let around = self.tree.nodes.iter().rfind(|node| {
                    node.span().lo <= edit.span.lo && edit.span.lo < node.span().hi && self.is_in_block(**node)
                })?;
                Some((*around, self.text(&comment.span)))
            });
        lost.collect()
    }
}
