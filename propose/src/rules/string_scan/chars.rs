//! The characters of a string are read where they are: no array of them, and no new string for each that is trimmed.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::counts::one_char;
use super::helpers::*;
use super::{Split, is_text, regex, string};
use crate::code::counters::for_of;
use crate::code::shapes::*;
use crate::code::{Code, Shape};
use crate::patch::{END, Edit, Patch};
use crate::rules::reads::Read;

/// `text.split("").every(test)`, or `some`.
pub fn tested<'a>(code: &Code<'a>, split: &Split<'a>) -> Option<Patch<'a>> {
    let search = code.call_on(split.expr).filter(|search| !search.is_optional)?;
    let (wish, source) = match search.name {
        "every" => EVERY_CHAR,
        "some" => SOME_CHAR,
        _ => return None,
    };
    let [test] = search.arguments[..] else { return None };
    matches!(code.function(test)?.parameters()[..], [Pat::Ident(_)] | [Pat::Ident(_), Pat::Ident(_)]).then_some(())?;
    let mut patch = Patch::default();
    let helper = patch.helper(code, wish, source, search.expr.span());
    patch.replace(search.expr.span(), format!("{helper}({}, {})", code.text(split.text), code.text(test)));
    Some(patch)
}

/// `for (const char of [...text])`
pub fn uncopied<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (_, chars, _) = for_of(stmt)?;
    let text = copied(chars).filter(|text| is_text(code, text))?;
    Some(Patch::of([Edit::new(chars.span(), code.text(text))]))
}

/// `[...text]` of which only the length is used, and the first few joined again.
pub fn truncated<'a>(code: &Code<'a>, chars: &'a Expr) -> Option<Patch<'a>> {
    let is_spread = chars.is_array() || chars.is_call() && method_call(chars)?.name == "from";
    let text = copied(chars).filter(|text| is_spread && is_text(code, text))?;
    ident(text).filter(|name| !code.is_reassigned(&name.to_id()))?;
    let (anchor, mut patch) = (code.anchor(chars)?, Patch::default());
    let mut uses = vec![chars.into()];
    if let Some((_, name)) = code.declared_by(chars, anchor) {
        uses = code.uses(&name.to_id()).to_vec();
        uses.iter().all(|found| code.loops(*found).len() == code.loops(anchor).len()).then_some(())?;
        patch.edits.push(code.removing(anchor.span()));
    }
    for read in Read::all(code, &uses)? {
        let ((wish, source), whole, more) = match read {
            Read::Length(length) => (COUNT_CODE_POINTS, length, String::new()),
            Read::Slice(slice, start, Some(end)) if number(start) == Some(0.0) => {
                let join =
                    code.call_on(slice).filter(|it| it.name == "join" && code.shapes_of(end) == [Shape::Number])?;
                string(join.arguments.first()?).filter(String::is_empty)?;
                (TAKE_CODE_POINTS, join.expr, format!(", {}", code.text(end)))
            }
            _ => return None,
        };
        let helper = patch.helper(code, wish, source, chars.span());
        patch.replace(whole.span(), format!("{helper}({}{more})", code.text(text)));
    }
    Some(patch)
}

fn trim<'a>(code: &Code<'a>, patch: &mut Patch<'a>, is_start: bool, near: &Expr, arguments: [&str; 2]) -> String {
    let (wish, source) = if is_start { TRIM_START } else { TRIM_END };
    format!("{}({})", patch.helper(code, wish, source, near.span()), arguments.join(", "))
}

/// `while (text.endsWith("/")) text = text.slice(0, -1)`, or the same at the start.
pub fn shaved<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let repeated = stmt.as_while_stmt()?;
    let [Stmt::Expr(only)] = statements(&repeated.body) else { return None };
    let assignment = only.expr.as_assign().filter(|assignment| assignment.op == AssignOp::Assign)?;
    let name = assignment.left.as_ident()?;
    let is_on_text = |it: &MethodCall<'a>| is_variable(it.receiver, &name.to_id()) && is_text(code, it.receiver);
    let (test, cut) =
        (method_call(&repeated.test).filter(is_on_text)?, method_call(&assignment.right).filter(is_on_text)?);
    let [char] = test.arguments[..] else { return None };
    string(code.resolved(char)).filter(|literal| literal.encode_utf16().count() == 1)?;
    let is_last = |end: &Expr| code.slice(end) == format!("{}.length - 1", name.sym);
    let is_start = match (test.name, cut.name, &cut.arguments[..]) {
        ("startsWith", "slice" | "substring", [start]) if number(start) == Some(1.0) => true,
        ("endsWith", "slice", [start, end]) if number(start) == Some(0.0) && number(end) == Some(-1.0) => false,
        ("endsWith", "slice" | "substring", [start, end]) if number(start) == Some(0.0) && is_last(end) => false,
        _ => return None,
    };
    let mut patch = Patch::default();
    let trimmed = trim(code, &mut patch, is_start, char, [&name.sym, &code.text(char)]);
    patch.replace(stmt.span(), format!("{} = {trimmed}{END}", name.sym));
    Some(patch)
}

/// `text.replace(/\/+$/, "")`, for which the engine tries every run of slashes, and the same for both ends.
pub fn stripped<'a>(code: &Code<'a>, call: &MethodCall<'a>) -> Option<Patch<'a>> {
    let ("replace", &[pattern, nothing]) = (call.name, &call.arguments[..]) else { return None };
    (string(bare(nothing))?.is_empty() && !call.is_optional && is_text(code, call.receiver)).then_some(())?;
    let (pattern, flags) = regex(code, pattern)?;
    let both = pattern.strip_prefix('^').and_then(|rest| rest.split_once("+|")).filter(|_| flags == "g");
    let char = both.map_or(pattern, |(_, end)| end).strip_suffix("+$")?;
    both.is_none_or(|(start, _)| start == char).then_some(())?;
    let (char, mut patch) = (format!("{0}{1}{0}", code.style.quote, one_char(char)?), Patch::default());
    let mut text = code.compact(call.receiver, Tightness::Loose);
    for is_start in both.map(|_| true).into_iter().chain([false]) {
        text = trim(code, &mut patch, is_start, call.expr, [&text, &char]);
    }
    patch.replace(call.expr.span(), text);
    Some(patch)
}
