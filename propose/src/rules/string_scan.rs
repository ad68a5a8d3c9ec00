//! `text.split(separator)` of which only the first piece, the last or the number is used becomes `indexOf` and `slice`.
//!
//! Faster because: no array is built, nor the strings in it that nothing reads.
//! Applies when: the separator is a constant that is not empty. To search from the end it must not overlap itself,
//! since `split` goes from the start. With any other separator, `split` is told how many pieces are wanted.

mod chars;
mod counts;
mod escapes;
mod helpers;
mod pieces;

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use self::helpers::*;
use super::filter_early_exit::allows_absence;
use super::reads::Read;
use super::{Editable, Rule};
use crate::code::shapes::*;
use crate::code::{Code, Node, Shape};
use crate::patch::{END, Edit, Patch};

pub const RULE: Rule = Rule {
    name: "string-scan",
    why: "the string is scanned in place, with no array or copy made on the way",
    apply: rewrite,
};

struct Split<'a> {
    expr: &'a Expr,
    text: &'a Expr,
    separator: &'a Expr,
    /// The separator, if it is a constant that is not empty.
    literal: Option<String>,
}

fn rewrite<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    // In a loop or a helper, a little time is not worth what a rewritten regex costs the proof of the other rules.
    let is_whole_job = |call: &MethodCall<'a>| {
        code.tree.enclosing_function(call.expr).map(Node::from) == Some(editable.functions[0])
            && code.loops(call.expr).is_empty()
    };
    (editable.exprs().find_map(|expr| counts::count(code, expr)))
        .or_else(|| splits(code, editable))
        .or_else(|| editable.exprs().find_map(|expr| chars::truncated(code, expr)))
        .or_else(|| editable.stmts().find_map(|it| chars::shaved(code, it).or_else(|| chars::uncopied(code, it))))
        .or_else(|| {
            editable.calls().find_map(|call| {
                chars::stripped(code, &call).or_else(|| escapes::fuse(code, call.expr)).filter(|_| is_whole_job(&call))
            })
        })
}

fn is_text<'a>(code: &Code<'a>, expr: &'a Expr) -> bool {
    code.shapes_of(expr) == [Shape::String]
}

/// The pattern and flags of a regex that has no flag but `g`.
fn regex<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<(&'a str, &'a str)> {
    let Expr::Lit(Lit::Regex(regex)) = code.resolved(expr) else { return None };
    matches!(&*regex.flags, "" | "g").then_some((&regex.exp, &regex.flags))
}

fn splits<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    editable.calls().filter(|call| call.name == "split" && !call.is_optional).find_map(|call| {
        let [separator] = call.arguments[..] else { return None };
        let is_text = |shape: &Shape| matches!(shape, Shape::String | Shape::Word(_) | Shape::Unknown);
        // What is absent would throw in the original before any other code ran.
        let is_tested = || code.is_tested_before(call.receiver, call.expr, editable.functions[0]);
        code.shapes_of(bare(call.receiver))
            .iter()
            .all(|shape| is_text(shape) || *shape == Shape::Nullish && is_tested())
            .then_some(())?;
        let literal = string(code.resolved(separator)).filter(|literal| !literal.is_empty());
        let split = Split { expr: call.expr, text: call.receiver, separator, literal };
        if string(separator).is_some_and(|literal| literal.is_empty()) {
            return chars::tested(code, &split).or_else(|| pieces::walk(code, &split)).or_else(|| split.limited(code));
        }
        let scanned = || {
            let read = split.read_in_place(code).or_else(|| split.numbered(code)).or_else(|| split.shortened(code));
            read.or_else(|| pieces::search(code, &split)).or_else(|| pieces::walk(code, &split))
        };
        split
            .literal
            .as_ref()
            .and_then(|_| scanned())
            .or_else(|| split.by_line_feeds(code))
            .or_else(|| split.occurrences(code))
            .or_else(|| split.limited(code))
    })
}

fn string(expr: &Expr) -> Option<String> {
    Some(bare(expr).as_lit()?.as_str()?.value.as_str()?.into())
}

impl<'a> Split<'a> {
    /// The uses of the array, and the statement that does nothing but name it.
    fn uses(&self, code: &Code<'a>) -> (Vec<Node<'a>>, Option<Node<'a>>) {
        let named = code.anchor(self.expr).and_then(|anchor| Some((anchor, code.declared_by(self.expr, anchor)?.1)));
        named.map_or((vec![self.expr.into()], None), |(anchor, name)| (code.uses(&name.to_id()).to_vec(), Some(anchor)))
    }

    /// A name that means the string throughout `scope`, declared before `anchor` if it has none.
    fn steady_text(&self, code: &Code<'a>, patch: &mut Patch<'a>, anchor: Node<'a>, scope: Node<'a>) -> String {
        let is_hidden = |name: &Ident| {
            let declared = code.tree.inside(scope).flat_map(|node| match node {
                Node::Declarator(declarator) => vec![&declarator.name],
                Node::Function(function) => function.parameters(),
                _ => Vec::new(),
            });
            declared
                .flat_map(faithful_translate::syntax::bound)
                .any(|other| other.sym == name.sym && other.ctxt != name.ctxt)
        };
        if let Some(name) = self.text.as_ident().filter(|name| !code.is_reassigned(&name.to_id()) && !is_hidden(name)) {
            return name.sym.to_string();
        }
        let name = code.fresh("text", self.expr.span());
        patch.before(anchor, format!("const {name} = {}{END}", code.operand(self.text, Tightness::Loose)));
        name
    }

    fn call(&self, code: &Code<'a>, patch: &mut Patch<'a>, (wish, source): Helper, text: &str, more: &str) -> String {
        format!("{}({text}, {}{more})", patch.helper(code, wish, source, self.expr.span()), code.text(self.separator))
    }

    fn overlaps_itself(&self) -> bool {
        let units: Vec<_> = self.literal.iter().flat_map(|literal| literal.encode_utf16()).collect();
        (1..units.len()).any(|width| units.ends_with(&units[..width]))
    }

    /// The call that joins `pieces` with the same separator.
    fn rejoined(&self, code: &Code<'a>, pieces: &'a Expr) -> Option<&'a Expr> {
        let join = code.call_on(pieces).filter(|join| join.name == "join")?;
        (string(code.resolved(join.arguments.first()?)) == self.literal).then_some(join.expr)
    }

    fn piece(&self, code: &Code<'a>, patch: &mut Patch<'a>, text: &str, at: i32) -> Option<String> {
        match at {
            0 => Some(self.call(code, patch, BEFORE_FIRST, text, "")),
            -1 if self.is_one_unit() => Some(self.call(code, patch, AFTER_LAST_UNIT, text, "")),
            -1 if !self.overlaps_itself() => Some(self.call(code, patch, AFTER_LAST, text, "")),
            1.. => Some(self.call(code, patch, PIECE_AT, text, &format!(", {at}"))),
            _ => None,
        }
    }

    fn read_in_place(&self, code: &Code<'a>) -> Option<Patch<'a>> {
        let (uses, declaration) = self.uses(code);
        let (reads, mut patch) = (Read::all(code, &uses)?, Patch::default());
        // One split serves many reads better than many scans do.
        uses.iter()
            .all(|found| declaration.is_none_or(|anchor| code.loops(*found).len() == code.loops(anchor).len()))
            .then_some(())?;
        let anchor = code.anchor(self.expr)?;
        let text = if declaration.is_some() || matches!(reads[..], [Read::Bound(..)]) {
            (declaration.is_some() || anchor.stmt().and_then(sole_declarator).is_some()).then_some(())?;
            self.steady_text(code, &mut patch, anchor, code.tree.parent(anchor)?)
        } else {
            code.compact(self.text, Tightness::Loose)
        };
        patch.edits.extend(declaration.map(|declaration| code.removing(declaration.span())));
        for read in reads {
            let edit = match read {
                Read::At(expr, at) => {
                    let piece = self.piece(code, &mut patch, &text, at)?;
                    if at > 0 {
                        let is_typed_absent = allows_absence(code, expr) || call(expr).is_some();
                        Edit::new(expr.span(), piece + &code.typed(if is_typed_absent { "" } else { "!" }.into()))
                    } else {
                        code.replacing(without_fallback(code, expr), piece, Tightness::Atom)
                    }
                }
                Read::Length(length) => self.counted(code, &mut patch, &text, length),
                Read::Any(test, _) => {
                    let length = code
                        .tree
                        .inside(test)
                        .filter_map(Node::expr)
                        .find(|inner| field_of(inner, "length").is_some())?;
                    self.counted(code, &mut patch, &text, bare(length))
                }
                Read::Slice(slice, start, end) => self.sliced(code, &mut patch, &text, slice, (start, end))?,
                Read::Bound(declarator, pattern) => self.bound(code, &mut patch, &text, declarator, pattern)?,
            };
            patch.edits.push(edit);
        }
        Some(patch)
    }

    fn sliced(
        &self,
        code: &Code<'a>,
        patch: &mut Patch<'a>,
        text: &str,
        slice: &'a Expr,
        (start, end): (&'a Expr, Option<&'a Expr>),
    ) -> Option<Edit> {
        let back = bare(start).as_unary().filter(|back| back.op == UnaryOp::Minus && self.is_one_unit());
        let helper = match (number(start), end.map(number), back) {
            (Some(1.0), None, _) => AFTER_FIRST,
            (Some(0.0), Some(Some(-1.0)), _) if !self.overlaps_itself() => BEFORE_LAST,
            (Some(0.0), Some(_), _) if Ident::verify_symbol(text).is_ok() => {
                let count =
                    end.filter(|count| is_path(count) && code.shapes_of(count) == [Shape::Number] || count.is_lit())?;
                let (first, written) = (format!("{text}.split({}", code.text(self.separator)), code.text(count));
                return Some(Edit::new(
                    slice.span(),
                    match number(code.resolved(count)) {
                        Some(known) => (0.0..1e9).contains(&known).then(|| format!("{first}, {written})"))?,
                        None => format!("{first}, {}).slice(0, {written})", limit(&written)),
                    },
                ));
            }
            (_, None, Some(back)) => {
                let call = self.call(code, patch, LAST_PIECES, text, &format!(", {}", code.text(&back.arg)));
                return Some(Edit::new(slice.span(), call));
            }
            _ => return None,
        };
        Some(Edit::new(self.rejoined(code, slice)?.span(), self.call(code, patch, helper, text, "")))
    }

    /// `pieces.pop()` or `pieces.shift()`, and then the others joined again.
    fn shortened(&self, code: &Code<'a>) -> Option<Patch<'a>> {
        let (uses, declaration) = self.uses(code);
        let (&[Node::Expr(first), Node::Expr(second)], declaration) = (&uses[..], declaration?) else { return None };
        let (taking, joined) =
            (code.call_on(first).filter(|it| it.arguments.is_empty())?, self.rejoined(code, second)?);
        let (at, helper) = match taking.name {
            "shift" => (0, AFTER_FIRST),
            "pop" if !self.overlaps_itself() => (-1, BEFORE_LAST),
            _ => return None,
        };
        let (scope, anchor) = (code.tree.parent(declaration)?, code.anchor(first)?);
        let is_beside = code.tree.parent(anchor) == Some(scope) && !anchor.stmt()?.is_if_stmt();
        let is_now =
            code.tree.enclosing_function(second).map(Node::from) == code.tree.enclosing_function(first).map(Node::from);
        (is_beside && is_now && code.is_unconditional(taking.expr, anchor)).then_some(())?;
        let mut patch = Patch::default();
        let text = self.steady_text(code, &mut patch, declaration, scope);
        let taken = match code.tree.user(taking.expr)?.stmt().filter(|stmt| stmt.is_expr()) {
            Some(stmt) => code.removing(stmt.span()),
            None => {
                let piece = self.piece(code, &mut patch, &text, at)?;
                code.replacing(without_fallback(code, taking.expr), piece, Tightness::Atom)
            }
        };
        let rest = Edit::new(joined.span(), self.call(code, &mut patch, helper, &text, ""));
        patch.edits.extend([code.removing(declaration.span()), taken, rest]);
        Some(patch)
    }

    fn is_one_unit(&self) -> bool {
        self.literal.as_ref().is_some_and(|literal| literal.encode_utf16().count() == 1)
    }

    fn counted(&self, code: &Code<'a>, patch: &mut Patch<'a>, text: &str, length: &'a Expr) -> Edit {
        let test = code.tree.user(length).and_then(Node::expr);
        let is_split =
            test.and_then(|test| comparison(test, length)).and_then(|(op, bound)| exceeds(op, number(bound)?, 1.0));
        match test.zip(is_split).filter(|_| Ident::verify_symbol(text).is_ok()) {
            Some((test, holds)) => self.is_split(code, text, test, holds),
            None => Edit::new(length.span(), self.call(code, patch, COUNT_PIECES, text, "")),
        }
    }

    fn is_split(&self, code: &Code<'a>, text: &str, test: &'a Expr, holds: bool) -> Edit {
        let found = format!("{}{text}.includes({})", if holds { "" } else { "!" }, code.text(self.separator));
        code.replacing(test, found, Tightness::Unary)
    }

    /// `const [key, value] = …`, or `[key, ...rest]` where the rest is only joined again.
    fn bound(
        &self,
        code: &Code<'a>,
        patch: &mut Patch<'a>,
        text: &str,
        declarator: &'a VarDeclarator,
        pattern: &'a ArrayPat,
    ) -> Option<Edit> {
        let stmt = code.anchor(Node::Declarator(declarator))?.stmt().filter(|stmt| sole_declarator(stmt).is_some())?;
        let (keyword, mut lines) = (stmt.as_decl()?.as_var()?.kind, Vec::new());
        pattern.elems.iter().flatten().nth(2).is_none().then_some(())?;
        for (at, element) in (0..).zip(&pattern.elems).filter_map(|(at, element)| Some((at, element.as_ref()?))) {
            let (name, value) = match element {
                Pat::Ident(name) => {
                    (name, self.piece(code, patch, text, at)? + &code.typed(if at == 0 { "" } else { "!" }.into()))
                }
                Pat::Assign(default) if default.right.is_lit() => (
                    default.left.as_ident()?,
                    format!(
                        "{} ?? {}",
                        self.piece(code, patch, text, at).filter(|_| at > 0)?,
                        code.text(&default.right)
                    ),
                ),
                Pat::Rest(rest) if at == 1 => {
                    let name = rest.arg.as_ident().filter(|name| !code.is_reassigned(&name.to_id()))?;
                    for &found in code.uses(&name.to_id()) {
                        let edit = match Read::all(code, &[found]).as_deref() {
                            Some(&[Read::Any(test, holds)]) => self.is_split(code, text, test, holds),
                            _ => Edit::new(self.rejoined(code, found.expr()?)?.span(), &*name.sym),
                        };
                        patch.edits.push(edit);
                    }
                    (name, self.call(code, patch, AFTER_FIRST, text, ""))
                }
                _ => return None,
            };
            lines.push(format!("{keyword} {} = {value}{END}", name.sym));
        }
        Some(code.replacing_statement(stmt, &lines.join("\n")))
    }

    /// `text.split(separator)[index]`
    fn numbered(&self, code: &Code<'a>) -> Option<Patch<'a>> {
        let piece = code.tree.user(self.expr)?.expr()?;
        let index = &*piece.as_member().filter(|access| same(&access.obj, self.expr))?.prop.as_computed()?.expr;
        let mut patch = Patch::default();
        let call = self.call(code, &mut patch, PIECE_AT, &code.text(self.text), &format!(", {}", code.text(index)));
        patch.replace(piece.span(), call + &code.typed(if allows_absence(code, piece) { "" } else { "!" }.into()));
        (code.shapes_of(index) == [Shape::Number]).then_some(patch)
    }

    /// A carriage return before each line feed changes neither the number of lines nor the last one.
    fn by_line_feeds(&self, code: &Code<'a>) -> Option<Patch<'a>> {
        regex(code, self.separator).filter(|(pattern, _)| [r"\r?\n", r"\r\n|\n"].contains(pattern))?;
        let reads = Read::all(code, &self.uses(code).0)?;
        (reads.iter().all(|read| matches!(read, Read::Length(_) | Read::At(_, -1))))
            .then(|| Patch::of([Edit::new(self.separator.span(), r#""\n""#)]))
    }

    /// `text.split(needle).length`. An empty needle gives one piece for each code unit.
    fn occurrences(&self, code: &Code<'a>) -> Option<Patch<'a>> {
        let length = code.length_of(self.expr).filter(|_| is_path(self.text) && is_path(self.separator))?;
        let (mut patch, text) = (Patch::default(), code.text(self.text));
        let count = self.call(code, &mut patch, COUNT_PIECES, &text, "");
        let choice = format!("{} ? {count} : {text}.length", code.text(self.separator));
        patch.edits.push(code.replacing(length, choice, Tightness::Loose));
        (code.shapes_of(self.separator) == [Shape::String]).then_some(patch)
    }

    /// `split(separator, count)`, when only the first few pieces are read.
    fn limited(&self, code: &Code<'a>) -> Option<Patch<'a>> {
        let (uses, declaration) = self.uses(code);
        let reads = Read::all(code, &uses)?;
        if let ([Read::Slice(_, start, Some(end))], None) = (&reads[..], declaration)
            && number(start) == Some(0.0)
            && is_path(end)
            && number(code.resolved(end)).is_none()
            && code.shapes_of(end) == [Shape::Number]
        {
            let limit = format!(", {}", limit(&code.text(*end)));
            return Some(Patch::of([Edit::new(self.separator.span().shrink_to_hi(), limit)]));
        }
        let each = reads.iter().map(|read| read.prefix(code));
        let count = each
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .reduce(f64::max)
            .filter(|count| (1.0..1e9).contains(count))?;
        // Where every piece is bound, there are seldom more to skip.
        let is_bound =
            matches!(code.tree.user(self.expr), Some(Node::Declarator(VarDeclarator { name: Pat::Array(_), .. })));
        (!is_bound || count == 1.0)
            .then(|| Patch::of([Edit::new(self.separator.span().shrink_to_hi(), format!(", {count}"))]))
    }
}

/// The limit for `split` that keeps the first `count` pieces. A negative end counts from the back, and a limit wraps.
fn limit(count: &str) -> String {
    format!("{count} >= 0 && {count} < 2 ** 32 ? {count} : undefined")
}

/// `piece` with the `!` or `?? other` after it, which a piece that is always there does not need.
fn without_fallback<'a>(code: &Code<'a>, piece: &'a Expr) -> &'a Expr {
    match code.tree.parent(piece).and_then(Node::expr) {
        Some(outer @ Expr::TsNonNull(_)) => outer,
        Some(outer @ Expr::Bin(choice))
            if choice.op == BinaryOp::NullishCoalescing && same(&choice.left, piece) && choice.right.is_lit() =>
        {
            outer
        }
        _ => piece,
    }
}
