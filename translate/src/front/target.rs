//! Finds the function that the user named.

use std::collections::HashSet;

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::error::Error;
use super::functions::{Callable, Listed, nearest};
use super::link::{Foreign, Linker, Meaning};
use super::method::{UsesPrivateFields, detach};
use super::module::constant;

/// The top-level binding that holds the function, after any aliases.
pub(crate) fn find(linker: &mut Linker, name: &str, listed: &[Listed]) -> Result<Id, Error> {
    let text = linker.modules[0].text.clone();
    let unknown = || {
        let nearest = nearest(name, listed.iter().map(|function| function.name.clone()));
        Error::NoSuchFunction { file: text.name.clone(), name: name.into(), nearest }
    };
    let (head, method) = name.split_once('.').map_or((name, None), |(class, method)| (class, Some(method)));
    let mut id = binding(linker, head)?.ok_or_else(unknown)?;
    let unsupported = |linker: &Linker, id: &Id, what, help| {
        let place = linker.declaring(id).first().map(|item| {
            let module = &linker.modules[item.module];
            (module.text.name.clone(), module.text.line(module.items[item.index].span()))
        });
        let (file, line) = place.unwrap_or_else(|| (text.name.clone(), 1));
        Error::Unsupported { file, line, name: name.into(), what, help }
    };
    if let Some(method) = method {
        id = detach(linker, &id, method).ok_or_else(unknown)?.map_err(|UsesPrivateFields| {
            let help = "test inputs cannot hold `#` members; declare them `private`, or move the work to a function";
            unsupported(linker, &id, "a method that uses `#private` members", help)
        })?;
    }
    let item = linker.declaring(&id).first().copied().ok_or_else(unknown)?;
    let stmt = linker.item(item);
    let not_a_function = ("not a function", "name a function, or a method as `Class.method`");
    let code = match (stmt.as_decl(), initial_value(&stmt)) {
        (Some(Decl::Fn(decl)), _) => Some(Callable::Function(&decl.function)),
        (Some(Decl::Class(_)), _)
        | (_, Some(Expr::Lit(_) | Expr::Array(_) | Expr::Object(_) | Expr::Tpl(_) | Expr::Class(_))) => {
            return Err(unsupported(linker, &id, not_a_function.0, not_a_function.1));
        }
        (_, value) => value.and_then(Callable::of),
    };
    if code.is_some_and(Callable::is_async) {
        let help = "only synchronous functions can be compared; move the computation between the `await`s to one, and name that";
        return Err(unsupported(linker, &id, "an `async` function", help));
    }
    if code.is_some_and(Callable::is_generator) {
        return Err(unsupported(linker, &id, "a generator", "name a function that collects its values into an array"));
    }
    Ok(id)
}

/// The value in `const name = value`.
fn initial_value(stmt: &Stmt) -> Option<&Expr> {
    stmt.as_decl()?.as_var()?.decls.first().filter(|declarator| declarator.name.is_ident())?.init.as_deref()
}

pub(super) fn binding(linker: &mut Linker, name: &str) -> Result<Option<Id>, Error> {
    let entry = &linker.modules[0];
    let local: Id = (name.into(), entry.scope);
    let meaning = if entry.declarations.contains_key(&local) || entry.imports.contains_key(&local) {
        Some(linker.local(0, &local))
    } else {
        linker.export(0, name).ok().flatten()
    };
    let mut id = match meaning {
        Some(Meaning::Value(Expr::Ident(ident))) => ident.to_id(),
        Some(Meaning::Value(value)) => {
            let end = linker.modules[0].text.end();
            let ident = linker.modules[0].fresh("imported", swc_common::Span::new(end, end));
            linker.modules[0].add(constant(ident.clone(), value));
            ident.to_id()
        }
        _ => return Ok(None),
    };
    let mut seen = HashSet::new();
    while seen.insert(id.clone()) {
        if let Some(Foreign::Broken(error)) = linker.foreign.get(&id) {
            return Err(error.clone());
        }
        let Some(&item) = linker.declaring(&id).first() else { break };
        let stmt = linker.item(item);
        let is_const = stmt.as_decl().and_then(Decl::as_var).is_some_and(|decl| decl.kind == VarDeclKind::Const);
        match initial_value(&stmt) {
            Some(Expr::Ident(alias)) if is_const && !linker.declaring(&alias.to_id()).is_empty() => id = alias.to_id(),
            _ => break,
        }
    }
    Ok(Some(id))
}
