//! Names for new variables, drawn from the code.

use faithful_translate::syntax::{EachIdent, bare, is_global, static_key};
use swc_common::Span;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::Code;
use super::shapes::{access, call, is_scoped, method_call};

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

pub fn uncapitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_lowercase().chain(letters).collect()).unwrap_or_default()
}

/// `wish`, `wish2`, `wish3` and so on.
pub fn numbered(wish: &str) -> impl Iterator<Item = String> {
    std::iter::once(wish.into()).chain((2..).map(move |count| format!("{wish}{count}")))
}

/// `None` if the word is not plainly a plural.
pub fn singular(word: &str) -> Option<String> {
    let endings = [
        ("ies", "y"),
        ("sses", "ss"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("iases", "ias"),
        ("xes", "x"),
        ("uses", "us"),
        ("s", ""),
    ];
    let (stem, ending) = endings.iter().find_map(|(plural, ending)| Some((word.strip_suffix(plural)?, ending)))?;
    let one = format!("{stem}{ending}");
    (stem.len() > 1 && !word.ends_with("ss") && Ident::verify_symbol(&one).is_ok()).then_some(one)
}

impl Code<'_> {
    /// The word that best says what `expr` is: `users` for `team.users.filter(…)`, `email` for `lower(row.email)`.
    pub fn noun(&self, expr: &Expr) -> Option<String> {
        let word = match (bare(expr), method_call(expr), call(expr), access(expr)) {
            (Expr::Ident(name), ..) => name.sym.to_string(),
            (_, Some(method), ..) if !super::shapes::ident(method.receiver).is_some_and(is_global) => {
                return self.noun(method.receiver);
            }
            (_, _, Some((_, arguments)), _) => return self.noun(&arguments.first()?.expr),
            (.., Some(access)) => {
                return static_key(&access.prop)
                    .filter(|name| Ident::verify_symbol(name).is_ok())
                    .or_else(|| self.noun(&access.obj));
            }
            (Expr::Bin(binary), ..) if binary.op.may_short_circuit() => return self.noun(&binary.left),
            _ => return None,
        };
        if word.contains(char::is_lowercase) {
            return Some(word);
        }
        let lower = word.to_lowercase();
        Some(
            lower
                .split('_')
                .enumerate()
                .map(|(at, part)| if at == 0 { part.into() } else { capitalised(part) })
                .collect(),
        )
    }

    /// Whether a new variable called `name` near `span` could clash with another. Names inside `except` are going away.
    pub fn is_taken(&self, name: &str, span: Span, except: Span) -> bool {
        let mut taken = Ident::verify_symbol(name).is_err();
        let is_leaving = |ident: &Ident| self.is_declared_in(&ident.to_id(), except);
        if let Some(item) = self.item(span) {
            item.visit_with(&mut EachIdent(|ident: &Ident| {
                taken |= ident.sym == name && is_scoped(ident) && !is_leaving(ident)
            }));
        }
        taken
    }

    /// `wish`, or the nearest name that the top-level declaration around `span` does not use.
    pub fn fresh(&self, wish: &str, span: Span) -> String {
        numbered(wish).find(|name| !self.is_taken(name, span, Span::default())).unwrap_or_default()
    }

    /// A name for one element of `array`.
    pub fn element_name(&self, array: &Expr, span: Span) -> String {
        let wish = self
            .noun(array)
            .and_then(|noun| singular(&noun))
            .filter(|name| !self.is_taken(name, span, Span::default()));
        wish.unwrap_or_else(|| self.fresh("item", span))
    }
}
