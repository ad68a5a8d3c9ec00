//! A chain of calls that each replace one character everywhere becomes one pass over the string.

use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::counts::one_char;
use super::{is_text, regex, string};
use crate::code::Code;
use crate::code::shapes::*;
use crate::patch::{Patch, indented};

/// The engine does fewer passes than this as quickly.
const FEWEST_PASSES: usize = 3;

/// The string, the character and what replaces it, in `replace(/&/g, …)`, `replaceAll` or `split(…).join(…)`.
fn pass<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<(&'a Expr, char, String)> {
    let call = method_call(expr).filter(|call| !call.is_optional)?;
    let (text, pattern, replacement) = match (call.name, &call.arguments[..]) {
        ("replace" | "replaceAll", &[pattern, replacement]) => (call.receiver, pattern, replacement),
        ("join", &[replacement]) => {
            let split = method_call(call.receiver).filter(|split| split.name == "split")?;
            (split.receiver, split.arguments.into_iter().exactly_one().ok()?, replacement)
        }
        _ => return None,
    };
    let found = match regex(code, pattern) {
        Some((quote @ ("\"" | "'" | "`"), "g")) => quote.into(),
        Some((pattern, "g")) => match one_char(pattern)? {
            "\\n" => "\n",
            "\\r" => "\r",
            "\\t" => "\t",
            "\\\\" => "\\",
            plain => plain,
        }
        .into(),
        _ => string(pattern).filter(|_| call.name != "replace")?,
    };
    // `$` would stand for a part of the match.
    let replacement = string(replacement).filter(|it| it.is_ascii() && !it.contains('$') && !it.contains("NAME"))?;
    Some((text, found.chars().exactly_one().ok().filter(char::is_ascii)?, replacement))
}

/// `text` in double quotes, with none inside, since those around it are changed to the file's own.
fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|char| match char {
        '\\' | '\n' | '\r' | '\t' => char.escape_default().to_string(),
        _ if char.is_control() || "\"'".contains(char) => format!("\\x{:02x}", u32::from(char)),
        _ => char.into(),
    });
    format!("\"{}\"", escaped.format(""))
}

pub fn fuse<'a>(code: &Code<'a>, whole: &'a Expr) -> Option<Patch<'a>> {
    let mut passes: Vec<_> = std::iter::successors(pass(code, whole), |(text, ..)| pass(code, text)).collect();
    passes.reverse();
    let text = passes.first().filter(|(text, ..)| passes.len() >= FEWEST_PASSES && is_text(code, text))?.0;
    let mut cases = passes.iter().map(|(_, char, _)| *char).unique().map(|char| {
        // What one pass writes, the later ones read.
        let result = passes.iter().fold(char.to_string(), |so_far, (_, found, new)| so_far.replace(*found, new));
        format!("case {}:\n\treplacement = {};\n\tbreak;", u32::from(char), quoted(&result))
    });
    let source = format!(
        "function NAME(text«: string»)«: string» {{
\tlet result = \"\";
\tlet copied = 0;
\tfor (let i = 0; i < text.length; i++) {{
\t\tlet replacement«: string»;
\t\tswitch (text.charCodeAt(i)) {{
{}
\t\t\tdefault:
\t\t\t\tcontinue;
\t\t}}
\t\tresult += text.slice(copied, i) + replacement;
\t\tcopied = i + 1;
\t}}
\treturn result + text.slice(copied);
}}",
        indented(&indented(&indented(&cases.join("\n"))))
    );
    let mut patch = Patch::default();
    let helper = patch.helper(code, "replaceChars", &source, whole.span());
    patch.replace(whole.span(), format!("{helper}({})", code.compact(text, Tightness::Loose)));
    Some(patch)
}
