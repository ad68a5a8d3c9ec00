//! The length of an array that is cut from a string only to be counted.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::helpers::*;
use super::{is_text, regex, string};
use crate::code::shapes::*;
use crate::code::{Code, Condition};
use crate::patch::Patch;

pub fn count<'a>(code: &Code<'a>, length: &'a Expr) -> Option<Patch<'a>> {
    let (array, mut patch) = (field_of(length, "length").filter(|_| length.is_member())?, Patch::default());
    let mut scan = |(wish, source): Helper, text: &'a Expr, more: &str| {
        let call = || format!("{}({}{more})", patch.helper(code, wish, source, length.span()), code.text(text));
        is_text(code, text).then(call)
    };
    let quoted = |raw: &str| format!(", {0}{raw}{0}", code.style.quote);
    let split = |expr| method_call(expr).filter(|it| it.name == "split" && it.arguments.len() == 1 && !it.is_optional);
    let filled = method_call(array).filter(|it| it.name == "filter" && keeps_filled(code, &it.arguments));
    let (text, has) = if let Some(split) = filled.and_then(|filter| split(filter.receiver)) {
        let separator = split.arguments[0];
        let counted = match (regex(code, separator), string(code.resolved(separator))) {
            (Some(("\\s+" | "\\s", _)), _) => scan(COUNT_WORDS, split.receiver, ""),
            (_, literal) => {
                literal.filter(|literal| !literal.is_empty())?;
                scan(COUNT_FILLED, split.receiver, &format!(", {}", code.text(separator)))
            }
        };
        (counted?, Tightness::Atom)
    } else if let Some(split) = split(array) {
        let counted = match regex(code, split.arguments[0])?.0 {
            "\\r?\\n" | "\\n" | "\\r\\n|\\n" => scan(COUNT_PIECES, split.receiver, &quoted("\\n"))?,
            "\\s+" => {
                let trim = method_call(split.receiver).filter(|trim| trim.name == "trim" && !trim.is_optional)?;
                // Even blank text has one piece.
                format!("Math.max({}, 1)", scan(COUNT_WORDS, trim.receiver, "")?)
            }
            _ => return None,
        };
        (counted, Tightness::Atom)
    } else if let Some(text) = copied(array).filter(|_| method_call(array).is_none_or(|it| it.name == "from")) {
        (scan(COUNT_CODE_POINTS, text, "")?, Tightness::Atom)
    } else {
        let or_none = bare(array).as_bin().filter(|it| it.op.may_short_circuit() && it.op != BinaryOp::LogicalAnd)?;
        let search = method_call(&or_none.left).filter(|it| it.name == "match" && is_empty_array(&or_none.right))?;
        match regex(code, search.arguments.first().filter(|_| !search.is_optional)?)? {
            ("\\S+", "g") => (scan(COUNT_WORDS, search.receiver, "")?, Tightness::Atom),
            (pattern, "g") => {
                let pieces = scan(COUNT_PIECES, search.receiver, &quoted(one_char(pattern)?))?;
                (pieces + " - 1", Tightness::Comparison)
            }
            _ => return None,
        }
    };
    patch.edits.push(code.replacing(length, text, has));
    Some(patch)
}

/// A pattern that matches just one character, as it is written in a string.
pub fn one_char(pattern: &str) -> Option<&str> {
    match pattern.as_bytes() {
        [b'\\', b'n' | b'r' | b't' | b'\\'] => Some(pattern),
        [b'\\', escaped] if b"/.*+?()[]{}|^$-".contains(escaped) => pattern.get(1..),
        [plain] if plain.is_ascii_alphanumeric() || b" ,;:=_-#&@%!<>~".contains(plain) => Some(pattern),
        _ => None,
    }
}

/// Whether a filter with these arguments keeps just the strings that are not empty.
fn keeps_filled<'a>(code: &Code<'a>, arguments: &[&'a Expr]) -> bool {
    let [callback] = arguments else { return false };
    let spelled = code.lambda(callback).and_then(|(lambda, test)| {
        let [only] = Condition::all(test, true)[..] else { return None };
        Some(lambda.condition(code, only, "$", Tightness::Loose).replace('\'', "\""))
    });
    let spellings = ["$", "$ !== \"\"", "$.length", "$.length > 0", "$.length !== 0", "$.length >= 1"];
    global_name(callback) == Some("Boolean") || spelled.is_some_and(|test| spellings.contains(&&*test))
}
