//! A run of three or more `replace` calls is skipped when one search shows that none of their patterns is in the text.
//!
//! The first call then returns the text itself, so the second sees the same text, and so on.

use faithful_translate::syntax::bare;
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Node, Shape};
use crate::patch::{END, Patch};

/// The regex for what a call of `replace` or `replaceAll` looks for, if it can stand beside others.
fn pattern<'a>(code: &Code<'a>, method: &MethodCall<'a>) -> Option<String> {
    let [sought, replacement] = method.arguments[..] else { return None };
    if !matches!(method.name, "replace" | "replaceAll") || method.is_optional || !code.is_optional(replacement) {
        return None;
    }
    match code.resolved(sought).as_lit()? {
        Lit::Regex(regex) => {
            let refers_back = regex.exp.split('\\').skip(1).any(|rest| rest.starts_with(|c| matches!(c, '1'..='9')));
            let is_plain = regex.flags == "g" || regex.flags.is_empty() && method.name == "replace";
            (is_plain && !refers_back && !regex.exp.contains("(?<")).then(|| regex.exp.to_string())
        }
        Lit::Str(text) => {
            let escaped = |c: char| match c {
                '\n' | '\r' | '\t' => Some(c.escape_default().to_string()),
                ' '..='~' if r"\/^$.*+?()[]{}|".contains(c) => Some(format!("\\{c}")),
                ' '..='~' => Some(c.to_string()),
                _ => None,
            };
            text.value.to_string_lossy().chars().map(escaped).collect::<Option<String>>().filter(|all| !all.is_empty())
        }
        _ => None,
    }
}

/// Whether a pattern is one character, and means the same in a class.
fn is_character(pattern: &str) -> bool {
    match pattern.as_bytes() {
        [only] => !b".^$-]|".contains(only),
        [b'\\', only] => !b"bBc".contains(only),
        _ => false,
    }
}

pub fn test_first<'a>(code: &Code<'a>, last: &MethodCall<'a>) -> Option<Patch<'a>> {
    let (mut text, mut patterns) = (last.expr, Vec::new());
    while let Some((found, receiver)) = method_call(text).and_then(|one| Some((pattern(code, &one)?, one.receiver))) {
        patterns.insert(0, found);
        text = receiver;
    }
    let goes_on = || code.call_on(last.expr).is_some_and(|next| pattern(code, &next).is_some());
    if patterns.len() < 3 || !is_path(text) || goes_on() || code.shapes_of(bare(text)) != [Shape::String] {
        return None;
    }
    let (characters, longer): (Vec<_>, Vec<_>) = patterns.into_iter().partition(|one| is_character(one));
    let class = (!characters.is_empty()).then(|| format!("[{}]", characters.concat()));
    let text = code.text(text);
    let test = format!("/{}/.test({text})", class.into_iter().chain(longer).join("|"));
    if code.slice(&code.tree.enclosing_function(last.expr)?.span()).contains(&test) {
        return None;
    }
    if !matches!(code.tree.user(last.expr)?, Node::Stmt(Stmt::Return(_)) | Node::Function(_)) {
        let choice = format!("{test} ? {} : {text}", code.render(last.expr.span(), Vec::new()));
        return Some(Patch::of([code.replacing(last.expr, choice, Tightness::Loose)]));
    }
    let mut patch = Patch::default();
    patch.before(code.anchor(last.expr)?, format!("if (!{test}) return {text}{END}"));
    Some(patch)
}
