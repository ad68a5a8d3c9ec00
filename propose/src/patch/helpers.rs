//! Private functions that a patch adds to the file, or leaves unused.

use faithful_translate::syntax::{EachIdent, declaration};
use itertools::Itertools;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::{END, Edit, Patch};
use crate::code::Code;
use crate::code::shapes::ident;

impl<'a> Patch<'a> {
    /// Adds a function above the declaration around `span`, unless an earlier step did, and gives its name.
    ///
    /// In `source` the name is `NAME`, and what only TypeScript has stands between `«` and `»`.
    pub fn helper(&mut self, code: &Code<'a>, wish: &str, source: &str, span: Span) -> String {
        let parts = source.split(['«', '»']).enumerate();
        let source = parts.map(|(at, part)| if at % 2 == 0 { part.into() } else { code.typed(part.into()) }).join("");
        let source = source.replace(";\n", &format!("{END}\n")).replace('"', &code.style.quote.to_string());
        let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || c == ';' || c == END, "");
        let file = squeezed(&code.source.text.content);
        for name in (1..).map(|count| if count == 1 { wish.into() } else { format!("{wish}{count}") }) {
            let text = source.replace("NAME", &name) + "\n\n";
            if file.contains(&squeezed(&text)) || self.edits.iter().any(|edit| edit.text == text) {
                return name;
            }
            if code.occurrences(|found| found.sym == name) == 0 {
                self.replace(code.with_comments(code.first_overload(span)).shrink_to_lo(), text);
                return name;
            }
        }
        wish.into()
    }
}

impl Code<'_> {
    fn occurrences(&self, is_wanted: impl Fn(&Ident) -> bool) -> usize {
        let mut count = 0;
        self.source.module.visit_with(&mut EachIdent(|found: &Ident| count += usize::from(is_wanted(found))));
        count
    }

    /// The top-level item around `span`, or the first of the signatures above it.
    fn first_overload(&self, span: Span) -> Span {
        let is_signature = |item: &&ModuleItem| {
            declaration(item).and_then(Decl::as_fn_decl).is_some_and(|decl| decl.function.body.is_none())
        };
        let earlier = self.source.module.body.iter().rev().skip_while(|item| item.span().hi > span.lo);
        earlier.take_while(is_signature).last().or_else(|| self.item(span)).map_or(span, Spanned::span)
    }

    /// An edit that removes the private function that `callee` names, if that is its only use.
    pub fn removing_private(&self, callee: &Expr) -> Option<Edit> {
        let id = ident(callee).filter(|name| name.ctxt == self.source.scope())?.to_id();
        let item = self.item(self.binding(&id)?.ident.span)?;
        let stmt = item
            .as_stmt()
            .filter(|stmt| stmt.as_decl().and_then(Decl::as_var).is_none_or(|decl| decl.decls.len() == 1))?;
        let is_module = self.source.module.body.iter().any(ModuleItem::is_module_decl);
        (is_module && self.occurrences(|found| found.to_id() == id) == 2)
            .then(|| self.removing(self.with_comments(stmt.span())))
    }
}
