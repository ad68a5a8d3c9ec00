//! A spec's predicate, and the two functions that are equal exactly when a function meets it.
//!
//! One calls the function and returns `true`. The other calls it and returns what the predicate says, or `null` if the
//! call throws. So a throw never makes them equal, whoever throws.

use std::path::Path;

use faithful_ir::{Script, Signature};
use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, VisitWith};

use super::assume::{free_names, parameters};
use super::error::Error;
use super::functions::{Callable, declaration, declared_functions};
use super::limits::with_stack;
use super::link::Linker;
use super::names::EachIdent;
use super::source::{Source, is_global, is_javascript};
use super::target;
use super::unit::Unit;

const SPEC: &str = "spec";
const BEFORE: &str = "before";

pub struct Harness {
    /// Calls the function, and returns `true`.
    pub calls: Unit,
    /// Calls the function, and returns what the predicate says.
    pub checks: Unit,
    pub predicate: Unit,
    /// Returns a function from any other implementation to its `checks`.
    pub judge: Script,
    /// If it is declared, it runs first, and its result is the predicate's second argument.
    pub before: Option<Unit>,
    /// How many lines of the units' file precede the predicate.
    pub offset: usize,
}

fn refuse(cause: impl Into<String>, help: impl Into<String>) -> Error {
    Error::Spec { cause: cause.into(), help: help.into() }
}

/// The name under which a predicate for `unit` is parsed and shown.
pub fn file_name(unit: &Unit) -> &'static str {
    if is_javascript(unit.file()) { "spec.js" } else { "spec.ts" }
}

/// A predicate's declaration, up to its body.
pub fn head(unit: &Unit, signature: &Signature) -> String {
    let any = if is_javascript(unit.file()) { "" } else { ": any" };
    let written = with_stack(|| {
        let source = Source::parse(unit.file(), unit.text()).ok()?;
        let functions = declared_functions(&source);
        let function = unit.declared(&functions)?;
        let (generics, result) = match function.code? {
            Callable::Function(code) => (&code.type_params, &code.return_type),
            Callable::Arrow(code) => (&code.type_params, &code.return_type),
        };
        let generics = generics.as_ref().map_or("", |all| source.text.slice(all.span));
        let result = result.as_ref().map_or(any.into(), |result| match &*result.type_ann {
            TsType::TsTypePredicate(_) => ": boolean".into(),
            written => format!(": {}", source.text.slice(written.span())),
        });
        let receiver = function.takes_this.then(|| format!("self{any}"));
        let list = Some(parameters(&source, function).0).filter(|list| !list.is_empty());
        Some((generics.to_owned(), [Some(format!("result{result}")), receiver, list].into_iter().flatten().collect()))
    });
    let (generics, list): (String, Vec<String>) = written.unwrap_or_else(|| {
        let all = signature.overloads.iter().take(1).flat_map(|overload| &overload.parameters);
        let named = all.map(|it| format!("{}{}{any}", if it.rest { "..." } else { "" }, it.name));
        (String::new(), [format!("result{any}")].into_iter().chain(named).collect())
    });
    format!("function {SPEC}{generics}({}){}", list.join(", "), if any.is_empty() { "" } else { ": boolean" })
}

/// `text` as code that declares `spec`. It may be that already, or an expression over `result` and the parameters.
pub fn declared(unit: &Unit, signature: &Signature, text: &str) -> Result<String, Error> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let (text, head) = (text.trim(), head(unit, signature));
    with_stack(|| {
        let parsed = Source::parse(file_name(unit), text);
        if parsed.as_ref().is_ok_and(|source| declares(source, SPEC)) {
            return Ok(format!("{text}\n"));
        }
        let forms = format!("write one expression over `result` and the parameters, or declare `{head}`");
        let expression = text.trim_end_matches(';');
        match (free_names(expression), parsed) {
            (Err(_), Err(error)) => Err(refuse(error.to_string(), forms)),
            (Err(cause), Ok(_)) => Err(refuse(cause, forms)),
            _ if signature.overloads.iter().flat_map(|it| &it.parameters).any(|it| it.name == "result") => {
                Err(refuse("a parameter is named `result`", "declare `function spec` with names of your own"))
            }
            _ if expression.contains(['\n', '/']) => Ok(format!("{head} {{\n  return (\n{expression}\n  );\n}}\n")),
            _ => Ok(format!("{head} {{\n  return {expression};\n}}\n")),
        }
    })
}

/// The comment above `spec`, as one paragraph.
pub fn comment(unit: &Unit, predicate: &str) -> Option<String> {
    with_stack(|| {
        let source = Source::parse(file_name(unit), predicate).ok()?;
        let span = declared_functions(&source).iter().find(|function| function.name == SPEC)?.span();
        let lines = source.comments_before(span).iter().flat_map(|comment| comment.text.lines());
        let words: Vec<_> = lines.flat_map(|line| line.trim().trim_start_matches('*').split_whitespace()).collect();
        Some(words.join(" ")).filter(|words| !words.is_empty())
    })
}

fn declares(source: &Source, name: &str) -> bool {
    declared_functions(source).iter().any(|function| function.name == name)
}

/// `predicate` joins the function's file, so that it sees the same types and helpers. Unless `may_throw`, the caller
/// assumes that the function returns.
pub fn harness(unit: &Unit, signature: &Signature, predicate: &str, may_throw: bool) -> Result<Harness, Error> {
    with_stack(|| {
        let (host, guest) = (Source::parse(unit.file(), unit.text())?, Source::parse(file_name(unit), predicate)?);
        if !declares(&guest, SPEC) {
            return Err(refuse("it declares no `spec`", format!("declare `{}`", head(unit, signature))));
        }
        let mut taken = vec![unit.name().to_string()];
        host.module.visit_with(&mut EachIdent(|ident: &Ident| {
            taken.extend((ident.ctxt == host.scope() || is_global(ident)).then(|| ident.sym.to_string()));
        }));
        let mut fresh = |stem: &str| {
            let mut name = stem.to_string();
            while taken.contains(&name) || name != stem && predicate.contains(&name) {
                name.push('_');
            }
            taken.push(name.clone());
            name
        };
        let [spec, before, calls, checks, judge, subject, old, result] =
            [SPEC, BEFORE, "faithfulCalls", "faithfulChecks", "faithfulJudge", "subject", "old", "result"]
                .map(&mut fresh);
        let list = match signature.overloads.as_slice() {
            [only] if only.parameters.iter().all(|it| !it.optional && !it.rest) => {
                let name = |(at, it): (usize, &faithful_ir::Parameter)| fresh(&format!("{}{at}", it.name));
                only.parameters.iter().enumerate().map(name).collect::<Vec<_>>().join(", ")
            }
            // A missing argument is not `undefined`.
            _ => format!("...{}", fresh("all")),
        };
        let remembers = declares(&guest, BEFORE);
        let body = |callee: &str| {
            let call = format!("{result} = {callee}({list});");
            let call = match may_throw {
                true => format!("let {result}; try {{ {call} }} catch {{ return null; }}"),
                false => format!("const {call}"),
            };
            match remembers {
                true => format!("const {old} = {before}({list}); {call} return {spec}({result}, {old}, {list});"),
                false => format!("{call} return {spec}({result}, {list});"),
            }
        };
        // `bind` links the name to the function. Its own, where it has one, reads best in a prompt.
        let callee = if unit.name() == "default" || unit.name().contains('.') { &subject } else { unit.name() };
        let functions = [
            format!("{calls}({list}) {{ {callee}({list}); return true; }}"),
            format!("{checks}({list}) {{ {} }}", body(callee)),
            format!("{judge}({subject}) {{ return function ({list}) {{ {} }}; }}", body(&subject)),
        ];
        let functions: String = functions.iter().map(|code| format!("// @ts-ignore\nfunction {code}\n")).collect();
        let top = format!("{}\n;\n", unit.text());
        let text = format!("{top}{}\n;\n{functions}", joinable(&guest, [(SPEC, &spec), (BEFORE, &before)])?);

        let file = Path::new(unit.file());
        let project = unit.project().with_file(file, &text);
        if project.load(file, unit.name()).ok().is_none_or(|same| same.fingerprint() != unit.fingerprint()) {
            let help = format!("it shares a scope with {}: rename its helpers, and write to nothing", unit.file());
            return Err(refuse(format!("its declarations change what `{}` does", unit.name()), help));
        }
        let around = |wrapper: &str| {
            Unit::load_around(&project, &project.path(file), unit.name(), |linker, target| {
                keep_apart(linker, unit.name(), &target, [&spec, &before])?;
                Ok(bind(linker, wrapper, callee, target))
            })
        };
        Ok(Harness {
            calls: around(&calls)?,
            checks: around(&checks)?,
            predicate: project.load(file, &spec)?,
            judge: project.load(file, &judge)?.script(),
            before: remembers.then(|| project.load(file, &before)).transpose()?,
            offset: top.matches('\n').count(),
        })
    })
}

/// The predicate's text with new names and without imports of types, line for line.
fn joinable(guest: &Source, names: [(&str, &str); 2]) -> Result<String, Error> {
    let mut edits = vec![];
    for item in &guest.module.body {
        let line = guest.text.line(item.span());
        match item.as_module_decl() {
            Some(ModuleDecl::Import(import)) if import.type_only => {
                edits.push((import.span, "\n".repeat(guest.text.slice(import.span).matches('\n').count())));
            }
            _ if declaration(item).is_some() || matches!(item, ModuleItem::Stmt(Stmt::Empty(_))) => {
                item.visit_with(&mut EachIdent(|ident: &Ident| {
                    let new = names.iter().find(|(old, _)| ident.sym == *old && ident.ctxt == guest.scope());
                    let span = ident.span.with_hi(ident.span.lo + swc_common::BytePos(ident.sym.len() as u32));
                    edits.extend(new.map(|(_, new)| (span, new.to_string())));
                }));
            }
            _ => {
                let help = "it sees all that the function's file declares or imports; only `import type` is ignored";
                return Err(refuse(format!("line {line} is not a declaration"), help));
            }
        }
    }
    edits.sort_by_key(|(span, _)| span.lo);
    let mut text = guest.text.content.clone();
    edits.iter().rev().for_each(|(span, new)| text.replace_range(guest.text.range(*span), new));
    Ok(text)
}

/// `result === f(x)` is true of any `f`, and would mean something else once `f` is rewritten.
fn keep_apart(linker: &mut Linker, name: &str, target: &Id, predicates: [&str; 2]) -> Result<(), Error> {
    let class = name.split_once('.').map(|(class, _)| target::binding(linker, class)).transpose()?.flatten();
    let own: Vec<_> = class.iter().chain([target]).flat_map(|id| linker.declaring(id)).collect();
    let scope = linker.modules[0].scope;
    let roots: Vec<_> = predicates.iter().flat_map(|name| linker.declaring(&((*name).into(), scope))).collect();
    if linker.reach(roots).iter().any(|item| own.contains(item)) {
        return Err(refuse(format!("it calls `{name}` itself"), "say what the result must be in other terms"));
    }
    Ok(())
}

/// Makes `callee` mean `target` inside `wrapper`, and returns the wrapper.
fn bind(linker: &mut Linker, wrapper: &str, callee: &str, target: Id) -> Id {
    struct Bind<'a>(&'a str, Id);
    impl VisitMut for Bind<'_> {
        fn visit_mut_ident(&mut self, ident: &mut Ident) {
            if ident.sym == self.0 {
                (ident.sym, ident.ctxt) = self.1.clone();
            }
        }
    }
    let wrapper: Id = (wrapper.into(), linker.modules[0].scope);
    for item in linker.declaring(&wrapper) {
        linker.modules[0].items[item.index].visit_mut_with(&mut Bind(callee, target.clone()));
    }
    wrapper
}
