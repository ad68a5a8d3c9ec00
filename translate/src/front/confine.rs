//! A patch does no more than the claim: it changes the target and adds private declarations.

use std::collections::HashSet;

use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::error::{Objection, Overreach};
use super::functions::{Declared, declaration, declared_functions};
use super::limits::with_stack;
use super::names::{EachIdent, declared_in};
use super::source::{Source, is_global};
use super::unit::Unit;

/// Checks that all that other code can reach is the same text in both files.
pub fn confined(original: &Unit, rewrite: &Unit) -> Result<(), Overreach> {
    with_stack(|| {
        let parse = |unit: &Unit| {
            Source::parse(unit.file(), unit.text()).map_err(|error| overreach(unit.file(), 1, error.to_string()))
        };
        let (before, after) = (parse(original)?, parse(rewrite)?);
        let (old, new) = (Side::new(original, &before), Side::new(rewrite, &after));
        let added = compare(&old, &new)?;
        check_names(&old, &new, &added)?;
        check_initialisation(rewrite, &new, &added)
    })
}

fn overreach(file: &str, line: usize, message: String) -> Overreach {
    let help =
        "change only the function; put anything else that it needs in new declarations that are not exported".into();
    Objection { code: "patch_overreach", message, help, file: file.into(), line }
}

struct Side<'a> {
    source: &'a Source,
    name: &'a str,
    /// The code of the target, which may differ.
    target: Option<Span>,
    declarations: Vec<Span>,
}

impl<'a> Side<'a> {
    fn new(unit: &'a Unit, source: &'a Source) -> Self {
        let functions = declared_functions(source);
        let named = functions.iter().find(|function| function.name == unit.name());
        let declared = named.filter(|function| function.alias.is_none()).or(unit.declared(&functions));
        let code = |function: &Declared| function.code.map_or(function.span(), |code| code.span());
        let declarations = declared.map(|function| function.declarations.clone()).unwrap_or_default();
        Self { source, name: unit.name(), target: declared.map(code), declarations }
    }

    fn refuse(&self, span: Span, message: String) -> Overreach {
        overreach(&self.source.text.name, self.source.text.line(span), message)
    }

    fn holds_target(&self, item: &ModuleItem) -> bool {
        self.target.is_some_and(|target| item.span().contains(target))
    }

    /// What must not change about an item.
    fn fixed(&self, item: &ModuleItem) -> String {
        let text = |span: Span| self.source.text.slice(span).replace("\r\n", "\n");
        let Some(target) = self.target.filter(|_| self.holds_target(item)) else { return text(item.span()) };
        let is_alone = match declaration(item) {
            Some(Decl::Var(decl)) => {
                matches!(&decl.decls[..], [only] if only.init.as_ref().is_some_and(|value| value.span() == target))
            }
            other => other.is_some_and(Decl::is_fn_decl),
        };
        if is_alone {
            return format!("{} {:?}", item.is_module_decl(), self.names(item));
        }
        // A method's doc comment lies inside its class.
        let first = self.declarations.first().copied().filter(|first| item.span().lo < first.lo);
        let doc = first.and_then(|first| self.source.comments_before(first).first());
        let start = first.map_or(target.lo, |first| doc.map_or(first.lo, |doc| doc.span.lo));
        let head =
            first.map(|first| text(first.with_hi(target.lo.max(first.lo)))).filter(|_| self.declarations.len() == 1);
        format!(
            "{}{}…{}",
            text(item.span().with_hi(start)).trim_end(),
            head.unwrap_or_default(),
            text(item.span().with_lo(target.hi))
        )
    }

    fn names(&self, item: &ModuleItem) -> Vec<String> {
        let ids = match (item.as_module_decl(), declaration(item)) {
            (Some(ModuleDecl::Import(import)), _) => {
                import.specifiers.iter().map(|name| name.local().to_id()).collect()
            }
            (_, Some(Decl::TsInterface(decl))) => vec![decl.id.to_id()],
            (_, Some(Decl::TsTypeAlias(decl))) => vec![decl.id.to_id()],
            (_, Some(Decl::TsEnum(decl))) => vec![decl.id.to_id()],
            _ => declared_in(item, self.source.scope()),
        };
        ids.into_iter().map(|id| id.0.to_string()).collect()
    }

    /// The private functions and types that only the target uses, which a patch may change or remove.
    fn private_to_target(&self) -> HashSet<usize> {
        let body = &self.source.module.body;
        let is_inert = |item: &ModuleItem| match item.as_stmt().and_then(Stmt::as_decl) {
            Some(Decl::Var(decl)) => decl.decls.iter().all(|one| {
                one.init.as_deref().is_none_or(|value| matches!(value, Expr::Arrow(_) | Expr::Fn(_) | Expr::Lit(_)))
            }),
            other => matches!(other, Some(Decl::Fn(_) | Decl::TsInterface(_) | Decl::TsTypeAlias(_))),
        };
        let uses: Vec<_> = body.iter().map(|item| self.mentions(item, true)).collect();
        let closure = |mut reached: HashSet<usize>, names: HashSet<String>| {
            let mut pending: Vec<_> =
                names.into_iter().chain(reached.iter().flat_map(|&at| uses[at].clone())).collect();
            let declared: Vec<_> = body.iter().map(|item| self.names(item)).collect();
            while let Some(name) = pending.pop() {
                for at in (0..body.len()).filter(|&at| declared[at].contains(&name)) {
                    pending.extend(reached.insert(at).then(|| uses[at].clone()).into_iter().flatten());
                }
            }
            reached
        };
        let inside =
            body.iter().filter(|item| self.holds_target(item)).flat_map(|item| self.mentions(item, false)).collect();
        let from_target = closure(HashSet::new(), inside);
        let is_root = |at: &usize| !is_inert(&body[*at]) || self.holds_target(&body[*at]) || !from_target.contains(at);
        let shared = closure((0..body.len()).filter(is_root).collect(), HashSet::new());
        // In a file without imports or exports every name is a global.
        from_target
            .into_iter()
            .filter(|at| !shared.contains(at) && body.iter().any(ModuleItem::is_module_decl))
            .collect()
    }

    /// The top-level names and globals that an item uses, with or without those in the target's code.
    fn mentions(&self, item: &ModuleItem, skip_target: bool) -> HashSet<String> {
        let (mut names, scope) = (HashSet::new(), self.source.scope());
        item.visit_with(&mut EachIdent(|ident: &Ident| {
            let is_skipped = skip_target && self.target.is_some_and(|target| target.contains(ident.span));
            if (ident.ctxt == scope || is_global(ident)) && !is_skipped {
                names.insert(ident.sym.to_string());
            }
        }));
        names
    }
}

/// Finds each of the original's items in the rewrite, in order, and returns the rewrite's others.
fn compare<'a>(old: &Side, new: &Side<'a>) -> Result<Vec<&'a ModuleItem>, Overreach> {
    let free = old.private_to_target();
    let (mut rest, mut added) = (&new.source.module.body[..], Vec::new());
    for (_, item) in old.source.module.body.iter().enumerate().filter(|(at, _)| !free.contains(at)) {
        let fixed = old.fixed(item);
        let Some(found) = rest.iter().position(|other| new.fixed(other) == fixed) else {
            let what = old.names(item).first().map_or("this statement".into(), |name| format!("`{name}`"));
            let why = if old.holds_target(item) {
                format!("outside the code of `{}`", old.name)
            } else {
                "and other code can reach it".into()
            };
            return Err(old.refuse(item.span(), format!("the patch changes, moves or removes {what}, {why}")));
        };
        added.extend(&rest[..found]);
        rest = &rest[found + 1..];
    }
    added.extend(rest);
    Ok(added)
}

/// New items must be private declarations, whose names capture nothing in the code that stays.
fn check_names(old: &Side, new: &Side, added: &[&ModuleItem]) -> Result<(), Overreach> {
    let free = old.private_to_target();
    let kept = old.source.module.body.iter().enumerate().filter(|(at, _)| !free.contains(at));
    let taken: HashSet<_> = kept.flat_map(|(_, item)| old.mentions(item, true)).collect();
    for item in added {
        let names = new.names(item);
        if names.is_empty() || !matches!(item, ModuleItem::Stmt(Stmt::Decl(_))) {
            return Err(new.refuse(
                item.span(),
                "the patch adds an import, an export or a statement that runs with the module".into(),
            ));
        }
        if let Some(name) = names.iter().find(|name| taken.contains(*name)) {
            return Err(new.refuse(
                item.span(),
                format!("the patch declares `{name}`, which changes what other code means by that name"),
            ));
        }
    }
    Ok(())
}

/// A new constant is computed when the module loads. That must be code which the checks ran, and must change nothing old.
fn check_initialisation(rewrite: &Unit, new: &Side, added: &[&ModuleItem]) -> Result<(), Overreach> {
    let is_new = |span: Span| added.iter().any(|item| item.span().contains(span));
    if let Some((writer, _)) =
        rewrite.initial_writes().iter().find(|(writer, owner)| is_new(*writer) && !is_new(*owner))
    {
        return Err(new.refuse(*writer, "this new declaration changes an existing value when the module loads".into()));
    }
    for decl in added.iter().filter_map(|item| declaration(item)) {
        let runs: Vec<_> = match decl {
            Decl::Var(decl) => decl
                .decls
                .iter()
                .filter(|one| !one.init.as_deref().is_none_or(|value| value.is_arrow() || value.is_lit()))
                .map(|one| one.span)
                .collect(),
            Decl::Fn(_) | Decl::TsInterface(_) | Decl::TsTypeAlias(_) => vec![],
            other => vec![other.span()],
        };
        let is_reached =
            |span: &Span| rewrite.items().iter().any(|item| item.span().lo < span.hi && span.lo < item.span().hi);
        if let Some(unused) = runs.iter().find(|span| !is_reached(span)) {
            return Err(new.refuse(
                *unused,
                format!("this new declaration runs when the module loads, and `{}` does not use it", new.name),
            ));
        }
    }
    Ok(())
}
