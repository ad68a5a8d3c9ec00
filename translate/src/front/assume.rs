//! Assumptions in source text: `@faithful-assume` tags, and the function that tests them.

use swc_common::Spanned;
use swc_common::comments::{Comment, CommentKind};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::error::Error;
use super::functions::{Callable, Declared, declared_functions};
use super::limits::with_stack;
use super::names::{EachIdent, bound};
use super::source::{Source, is_global};
use super::unit::Unit;

const TAG: &str = "@faithful-assume";

fn is_doc(comment: &&Comment) -> bool {
    comment.kind == CommentKind::Block && comment.text.starts_with('*')
}

/// The text of each tag on `function` or its overloads. A tag ends with its line, unless the expression plainly goes on.
pub fn tags(source: &Source, function: &Declared) -> Vec<String> {
    let mut found = Vec::<String>::new();
    for comment in function.declarations.iter().flat_map(|&span| source.comments_before(span)).filter(is_doc) {
        let mut in_tag = false;
        for line in comment.text.lines().map(|line| line.trim().trim_start_matches('*').trim()) {
            if line.contains(TAG) {
                let before_next_tag = |text: &str| text.split(" @").next().unwrap_or(text).trim().to_string();
                found.extend(line.split(TAG).skip(1).map(before_next_tag));
                in_tag = true;
            } else if let Some(last) = found.last_mut().filter(|last| in_tag && continues(last, line)) {
                *last = format!("{last} {line}").trim().into();
            } else {
                in_tag = false;
            }
        }
    }
    found.iter().map(|tag| tag.replace("*\\/", "*/")).collect()
}

fn continues(expression: &str, next: &str) -> bool {
    let is_open = expression.matches(['(', '[', '{']).count() > expression.matches([')', ']', '}']).count();
    let joins = ["&&", "||", "=>"].iter().any(|operator| expression.ends_with(operator) || next.starts_with(operator));
    !next.starts_with('@') && (expression.is_empty() || is_open || joins)
}

/// The text of the unit's file, with a tag on the function for each of `texts` that has none yet.
pub fn with_assumptions(unit: &Unit, texts: &[String]) -> String {
    let mut content = unit.text().to_string();
    let one_line = |text: &String| text.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace("*/", "*\\/");
    let missing: Vec<_> = texts.iter().filter(|text| !unit.assumptions().contains(text)).map(one_line).collect();
    let place = with_stack(|| {
        let source = Source::parse(unit.file(), unit.text()).ok()?;
        let span = *unit.declared(&declared_functions(&source))?.declarations.first()?;
        let doc = source.comments_before(span).iter().rfind(is_doc).map(|comment| source.text.range(comment.span));
        Some((source.text.range(span).start, doc))
    });
    let Some((start, doc)) = place.filter(|_| !missing.is_empty()) else { return content };
    let before = content[..start].rsplit('\n').next().unwrap_or_default();
    let indent: String = before.chars().take_while(|c| matches!(c, ' ' | '\t')).collect();
    let newline = format!("{}{indent}", if content.contains("\r\n") { "\r\n" } else { "\n" });
    let lines: String = missing.iter().map(|text| format!("{newline} * {TAG} {text}")).collect();
    match doc {
        Some(range) => {
            let inner = content[range.start + 3..range.end - 2].trim_end();
            let kept =
                if inner.contains('\n') || inner.is_empty() { inner.into() } else { format!("{newline} *{inner}") };
            content.replace_range(range, &format!("/**{kept}{lines}{newline} */"));
        }
        None => content.insert_str(start, &format!("/**{lines}{newline} */{newline}")),
    }
    content
}

/// The text of the parameters that assumptions speak of, and their names.
pub(super) fn parameters(source: &Source, function: &Declared) -> (String, Vec<String>) {
    let mut patterns = function.code.map(Callable::parameters).unwrap_or_default();
    // An implementation that takes `...args` leaves it to the overloads to name them.
    if let ([] | [Pat::Rest(_)], Some(overload)) = (&patterns[..], function.overloads.first()) {
        patterns = Callable::Function(overload).parameters();
    }
    let texts: Vec<_> = patterns.iter().map(|pattern| source.text.slice(pattern.span())).collect();
    (texts.join(", "), patterns.into_iter().flat_map(bound).map(|name| name.sym.to_string()).collect())
}

pub(crate) fn precondition(unit: &Unit, expressions: &[String]) -> Result<Unit, Error> {
    let home = unit.home();
    let source = Source::parse(&home.name, &home.content)?;
    let functions = declared_functions(&source);
    let function = unit.declared_at_home(&functions);
    let (list, names) = function.map(|function| parameters(&source, function)).unwrap_or_default();
    let mut name = String::from("faithfulAssumption");
    while home.content.contains(&name) {
        name.push('_');
    }
    let takes_this = function.is_some_and(|function| function.takes_this);
    let load = |expressions: &[String]| {
        // The line ends keep a trailing `//` comment from swallowing what follows.
        let tests: Vec<_> = expressions.iter().map(|expression| format!("!!({expression}\n)")).collect();
        let all = if tests.is_empty() { "true".into() } else { tests.join(" && ") };
        let code = format!("{name}({list}) {{ return {all}; }}");
        let (code, name) = if takes_this {
            (format!("class {name} {{ {code} }}"), format!("{name}.{name}"))
        } else {
            (format!("function {code}"), name.clone())
        };
        let file = std::path::Path::new(&home.name);
        unit.project().with_file(file, &format!("{}\n;{code}\n", home.content)).load(file, &name)
    };
    for expression in expressions {
        let refuse =
            |cause: String| Error::Assumption { expression: expression.clone(), cause, parameters: names.join(", ") };
        let free = free_names(expression).map_err(refuse)?;
        let alone = load(std::slice::from_ref(expression)).map_err(|error| refuse(error.to_string()))?;
        let mut unknown = None;
        alone.items().visit_with(&mut EachIdent(|ident: &Ident| {
            if is_global(ident)
                && free.contains(&ident.sym.to_string())
                && !super::purity::is_standard_global(&ident.sym)
            {
                unknown.get_or_insert(ident.sym.clone());
            }
        }));
        if let Some(unknown) = unknown {
            return Err(refuse(format!("`{unknown}` is not a parameter, a name in {} or a pure built-in", home.name)));
        }
        alone.completeness().map_err(|error| refuse(error.to_string()))?;
        alone.purity().map_err(|impurity| refuse(impurity.message))?;
    }
    load(expressions)
}

/// The names that `expression` does not bind itself, if it is exactly one expression.
pub(super) fn free_names(expression: &str) -> Result<Vec<String>, String> {
    // Text that closes one kind of bracket early cannot also parse inside the other kind.
    let parse = |open: char, close: char| {
        Source::parse("assumption.ts", &format!("{open}{expression}\n{close}")).map_err(|error| match error {
            Error::Syntax { message, .. } => format!("it is not an expression ({message})"),
            other => other.to_string(),
        })
    };
    parse('[', ']')?;
    let source = parse('(', ')')?;
    let mut free = Vec::new();
    source
        .module
        .visit_with(&mut EachIdent(|ident: &Ident| free.extend(is_global(ident).then(|| ident.sym.to_string()))));
    match source.module.body.first().and_then(|item| item.as_stmt()?.as_expr()).map(|stmt| stmt.expr.unwrap_parens()) {
        Some(Expr::Assign(_)) => Err("it assigns a value; compare with `===`".into()),
        _ => Ok(free),
    }
}
