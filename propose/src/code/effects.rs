//! What running a piece of code may do, and whether other code can change what it gives.
//!
//! Types are trusted here: a read of a declared field does not throw. A wrong guess costs a rejected candidate.

use std::collections::HashSet;

use faithful_ir::Named;
use faithful_translate::syntax::{Callable, bare, is_global, reassigned, static_key};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::lambda::paths;
use super::loops::ITERATING;
use super::shapes::*;
use super::{Code, Node, Scopes, Shape};

const MUTATING: [&str; 13] = [
    "push",
    "pop",
    "shift",
    "unshift",
    "splice",
    "sort",
    "reverse",
    "fill",
    "copyWithin",
    "add",
    "set",
    "delete",
    "clear",
];

/// Whether a method changes its receiver. Those of dates start with `set`.
pub fn is_mutating(name: &str) -> bool {
    MUTATING.contains(&name) || name.starts_with("set")
}

/// Methods that return a new array.
const COPYING: [&str; 14] = [
    "map",
    "filter",
    "slice",
    "concat",
    "flat",
    "flatMap",
    "split",
    "toSorted",
    "toReversed",
    "from",
    "keys",
    "values",
    "entries",
    "fromEntries",
];

/// Methods that neither write nor throw on values of their declared types, besides those above.
const TOTAL: &str = "at charAt charCodeAt codePointAt endsWith get getDate getDay getFullYear getHours getMonth getTime \
    getUTCDate getUTCDay getUTCFullYear getUTCHours getUTCMonth has hasOwn hasOwnProperty includes indexOf is isArray \
    isFinite isInteger isNaN isSafeInteger join lastIndexOf localeCompare match normalize padEnd padStart replace search \
    startsWith substr substring test toLocaleLowerCase toLocaleUpperCase toLowerCase toString toUpperCase trim trimEnd \
    trimStart valueOf toDateString compare getMinutes getSeconds getUTCMinutes UTC parseInt parseFloat fromCharCode";

/// Methods that write nothing, but may throw.
const PARTIAL: [&str; 5] = ["toISOString", "parse", "with", "matchAll", "formatToParts"];

/// Methods that throw only on a bad argument, which a constant one is taken not to be.
const CHECKING: [&str; 6] =
    ["toFixed", "toPrecision", "repeat", "toLocaleString", "toLocaleDateString", "toLocaleTimeString"];

/// How far calls of helpers are followed.
const CALL_DEPTH: usize = 6;

#[derive(Clone, Copy)]
struct Leeway<'a> {
    /// Whether `JSON.stringify` accepts every value of an expression's type.
    is_json: &'a dyn Fn(Span) -> bool,
    may_throw: bool,
    callbacks_are_pure: bool,
    linked: Option<&'a Scopes<'a>>,
    depth: usize,
    /// The function that is being judged as a whole, whose calls of itself add nothing.
    whole: Option<Span>,
}

impl<'a> Scopes<'a> {
    /// Whether `expr` makes a new array, object or collection.
    pub fn is_fresh(&self, expr: &'a Expr) -> bool {
        match method_call(expr) {
            Some(method) if matches!(method.name, "sort" | "reverse" | "fill") => self.is_fresh(method.receiver),
            Some(method) => COPYING.contains(&method.name) || method.name == "create",
            None => {
                matches!(bare(expr), Expr::Array(_) | Expr::Object(_) | Expr::New(_))
                    || call(expr).is_some_and(|(callee, _)| global_name(callee) == Some("Array"))
            }
        }
    }

    /// The variable that `expr` is a part of, through fields, `get`, fallbacks and aliases.
    fn root(&self, expr: &'a Expr) -> Option<Id> {
        let inner = match (bare(expr), method_call(expr), access(expr)) {
            (Expr::Ident(name), ..) => {
                let value = self.declarator(&name.to_id()).and_then(|declarator| declarator.init.as_deref());
                return value
                    .filter(|value| value.span().hi <= expr.span().lo)
                    .and_then(|value| self.root(value))
                    .or_else(|| Some(name.to_id()));
            }
            (Expr::Bin(binary), ..) if binary.op.may_short_circuit() => &binary.left,
            (Expr::Assign(assignment), ..) => &assignment.left.as_simple()?.as_member()?.obj,
            (_, Some(method), _) if method.name == "get" => method.receiver,
            (.., Some(access)) => &access.obj,
            _ => return None,
        };
        self.root(inner)
    }

    /// Whether a variable starts as a container that the function made, and so is no argument under another name.
    pub fn is_own(&self, id: &Id) -> bool {
        let seed = || {
            self.iteration(self.binding(id)?.owner.function()?)
                .filter(|method| method.name == "reduce")?
                .arguments
                .get(1)
                .copied()
        };
        let is_first = |function: Callable| {
            function.parameters().first().and_then(|first| first.as_ident()).is_some_and(|first| first.to_id() == *id)
        };
        let is_accumulator = self.binding(id).and_then(|binding| binding.owner.function()).is_some_and(is_first);
        let start = self
            .declarator(id)
            .and_then(|declarator| declarator.init.as_deref())
            .or_else(|| seed().filter(|_| is_accumulator));
        start.is_some_and(|start| self.is_fresh(start))
    }

    fn is_local_to(&self, container: &'a Expr, span: Span) -> bool {
        self.is_fresh(container)
            || ident(container)
                .is_some_and(|name| self.is_declared_in(&name.to_id(), span) && self.is_own(&name.to_id()))
    }

    fn is_harmless(&self, node: Node<'a>, leeway: Leeway) -> bool {
        self.is_harmless_within(node, node.span(), leeway)
    }

    /// As [`Self::is_harmless`], where `node` may write to what is declared in `span`.
    fn is_harmless_within(&self, node: Node<'a>, span: Span, leeway: Leeway) -> bool {
        assigned(node).iter().all(|id| self.is_declared_in(id, span))
            && self.tree.inside(node).all(|inner| match inner {
                Node::Place(access) => self.is_local_to(&access.obj, span),
                Node::Stmt(Stmt::Throw(_)) => leeway.may_throw,
                Node::Expr(Expr::Await(_) | Expr::Yield(_) | Expr::TaggedTpl(_)) => false,
                Node::Expr(Expr::Member(access)) => leeway.may_throw || self.is_present(&access.obj),
                Node::Expr(expr @ Expr::New(_)) => {
                    leeway.may_throw
                        || construction(expr).is_some_and(|(class, _)| matches!(class, "Set" | "Map" | "Date"))
                        || expr.as_new().is_some_and(|new| {
                            is_host(new) && self.are_constant(new.args.as_deref().unwrap_or_default())
                        })
                }
                Node::Expr(expr @ (Expr::Call(_) | Expr::OptChain(_))) => {
                    call(expr).is_none_or(|(callee, arguments)| self.is_harmless_call(callee, arguments, span, leeway))
                }
                _ => true,
            })
    }

    fn are_constant(&self, arguments: &'a [ExprOrSpread]) -> bool {
        arguments.iter().all(|argument| self.is_constant(&argument.expr))
    }

    /// Whether `expr` is written out in full, or names a constant that is.
    pub fn is_constant(&self, expr: &'a Expr) -> bool {
        let is_literal = |id: &Id| id.0 == "undefined" || self.value(id).is_some_and(|value| bare(value).is_lit());
        self.free_variables(self.resolved(expr)).iter().all(is_literal)
    }

    /// Whether `expr` makes a regex that `test` and `exec` may advance.
    pub fn keeps_position(&self, expr: &'a Expr) -> bool {
        match (bare(expr), construction(expr)) {
            (Expr::Lit(Lit::Regex(regex)), _) => regex.flags.contains(['g', 'y']),
            (_, Some(("RegExp", given))) => given.get(1).is_some_and(|flags| {
                self.tree.inside(self.resolved(flags)).filter_map(Node::expr).any(|part| match part {
                    Expr::Lit(Lit::Str(flags)) => flags.value.to_string_lossy().contains(['g', 'y']),
                    _ => !part.is_cond() && !self.is_choice(part),
                })
            }),
            _ => false,
        }
    }

    /// Whether `expr` is in the test of a `?:`.
    fn is_choice(&self, expr: &'a Expr) -> bool {
        let mut choices = self.tree.ancestors(expr).filter_map(|outer| outer.expr()?.as_cond());
        choices.next().is_some_and(|choice| choice.test.span().contains(expr.span()))
    }

    /// Whether the type of `expr` can be believed when it says that there is a value.
    fn is_present(&self, expr: &'a Expr) -> bool {
        let is_counter = |index: &Expr| {
            let owner = ident(index).and_then(|name| self.binding(&name.to_id())).map(|binding| binding.owner);
            owner.is_some_and(|owner| match owner {
                Node::Function(function) => self.iteration(function).is_some(),
                _ => matches!(self.tree.parent(owner), Some(Node::Stmt(Stmt::For(_) | Stmt::ForIn(_)))),
            })
        };
        let key = access(expr).and_then(|access| access.prop.as_computed());
        self.is_end_of_split(expr)
            || !expr.unwrap_parens().is_ts_non_null()
                && key.is_none_or(|key| is_counter(&key.expr) || matches!(&*key.expr, Expr::Lit(Lit::Str(_))))
    }

    /// `split` gives at least one part, unless its separator may be empty.
    fn is_end_of_split(&self, expr: &'a Expr) -> bool {
        let is_last = |index: &Expr| {
            let difference = index.as_bin().filter(|index| index.op == BinaryOp::Sub);
            difference
                .is_some_and(|index| field_of(&index.left, "length").is_some() && number(&index.right) == Some(1.0))
        };
        let parts = match method_call(expr) {
            Some(method)
                if method.name == "at"
                    && matches!(method.arguments.first().and_then(|at| number(at)), Some(0.0 | -1.0)) =>
            {
                Some(method.receiver)
            }
            Some(method) => Some(method.receiver).filter(|parts| method.name == "pop" && !parts.is_ident()),
            None => access(expr)
                .filter(|access| {
                    access.prop.as_computed().is_some_and(|key| number(&key.expr) == Some(0.0) || is_last(&key.expr))
                })
                .map(|access| &*access.obj),
        };
        let split = parts.and_then(|parts| method_call(self.resolved(parts))).filter(|split| split.name == "split");
        split.is_some_and(|split| match split.arguments[..] {
            [Expr::Lit(Lit::Str(separator))] => !separator.value.is_empty(),
            [Expr::Lit(Lit::Regex(separator))] => !separator.exp.contains(['*', '?', '{', '|', '^', '$']),
            _ => false,
        })
    }

    fn is_harmless_call(&self, callee: &'a Expr, arguments: &'a [ExprOrSpread], span: Span, leeway: Leeway) -> bool {
        let Some(access) = access(callee) else { return self.is_harmless_function(callee, leeway) };
        let name = static_key(&access.prop).unwrap_or_default();
        let name = name.as_str();
        let callback = arguments
            .get(usize::from(matches!(name, "from" | "groupBy" | "replaceAll")))
            .filter(|_| ITERATING.contains(&name));
        if callback.is_some_and(|callback| {
            !callback.expr.is_lit()
                && Callable::of(&callback.expr).is_none()
                && !self.is_harmless_function(&callback.expr, leeway)
        }) {
            return false;
        }
        match name {
            _ if global_name(&access.obj) == Some("Math") => name != "random",
            _ if is_mutating(name) => self.is_local_to(&access.obj, span),
            "reduce" | "reduceRight" => leeway.may_throw || arguments.len() > 1,
            "test" | "exec" => !self.keeps_position(self.resolved(&access.obj)),
            "stringify" => leeway.may_throw || arguments.iter().all(|value| (leeway.is_json)(value.expr.span())),
            "format" => {
                leeway.may_throw
                    || self
                        .resolved(&access.obj)
                        .as_new()
                        .is_some_and(|new| field_of(&new.callee, "NumberFormat").is_some())
            }
            _ if CHECKING.contains(&name) => leeway.may_throw || self.are_constant(arguments),
            "parse" if global_name(&access.obj) == Some("Date") => true,
            _ if PARTIAL.contains(&name) => leeway.may_throw,
            _ => COPYING.contains(&name) || ITERATING.contains(&name) || TOTAL.split(' ').any(|known| known == name),
        }
    }

    fn is_harmless_function(&self, callee: &'a Expr, leeway: Leeway) -> bool {
        let Some(depth) = leeway.depth.checked_sub(1) else { return false };
        let leeway = Leeway { depth, ..leeway };
        match (self.function(callee), ident(callee)) {
            (Some(function), _) => leeway.whole == Some(function.span()) || self.is_harmless(function.into(), leeway),
            (_, Some(name)) if is_global(name) => {
                matches!(&*name.sym, "String" | "Number" | "Boolean" | "parseInt" | "parseFloat" | "isNaN" | "isFinite")
                    || leeway.may_throw
                        && (name.sym.contains("codeURI")
                            || matches!(&*name.sym, "structuredClone" | "BigInt" | "Array"))
            }
            (_, Some(name)) if self.binding(&name.to_id()).is_some() => {
                leeway.callbacks_are_pure
                    || self
                        .passed_for(name)
                        .is_some_and(|all| all.iter().all(|one| self.is_harmless_function(one, leeway)))
            }
            // An import. Linking has replaced its name by that of the declaration, at the same place.
            (_, Some(name)) => leeway.linked.is_some_and(|linked| {
                let same_name = |node: &&Node| node.ident().is_some_and(|other| other.sym == name.sym);
                let found = linked.tree.nodes.iter().filter(same_name).find_map(|node| linked.function(node.expr()?));
                found.is_some_and(|function| {
                    linked.is_harmless(function.into(), Leeway { linked: None, is_json: &|_| false, ..leeway })
                })
            }),
            _ => false,
        }
    }

    /// `nodes`, and the functions of the file that they use.
    pub fn with_helpers(&self, nodes: &[Node<'a>]) -> Vec<Node<'a>> {
        let (mut all, mut next) = (nodes.to_vec(), 0);
        while let Some(&node) = all.get(next) {
            for function in
                self.tree.inside(node).filter_map(|inner| self.function(inner.expr().filter(|expr| expr.is_ident())?))
            {
                if !all.contains(&function.into()) {
                    all.push(function.into());
                }
            }
            next += 1;
        }
        all
    }
}

/// Whether `new` makes a regex, or a formatter or collator of `Intl`.
pub fn is_host(new: &NewExpr) -> bool {
    global_name(&new.callee) == Some("RegExp")
        || access(&new.callee).is_some_and(|class| global_name(&class.obj) == Some("Intl"))
}

fn assigned(node: Node) -> HashSet<Id> {
    match node {
        Node::Expr(expr) => reassigned(expr),
        Node::Stmt(stmt) => reassigned(stmt),
        Node::Function(Callable::Function(function)) => reassigned(function),
        Node::Function(Callable::Arrow(arrow)) => reassigned(arrow),
        _ => HashSet::new(),
    }
}

impl<'a> Code<'a> {
    fn with_leeway(&self, may_throw: bool, judge: impl FnOnce(Leeway) -> bool) -> bool {
        let is_json = |span| {
            let value = self.tree.nodes.iter().filter_map(|node| node.expr()).find(|expr| expr.span() == span);
            value.and_then(|value| self.type_of(value)).is_none_or(|text| self.is_json(&text, CALL_DEPTH))
        };
        judge(Leeway {
            is_json: &is_json,
            may_throw,
            callbacks_are_pure: self.assumes(Named::PureCallbacks),
            linked: self.setting.linked,
            depth: CALL_DEPTH,
            whole: None,
        })
    }

    /// A type that nests deeper than `depth` may hold a cycle.
    fn is_json(&self, text: &str, depth: usize) -> bool {
        let is_plain = |shape: &Shape| match shape {
            Shape::Array(element) => self.is_json(element, depth - 1),
            Shape::Fields(fields) => fields.iter().all(|(_, field)| self.is_json(field, depth - 1)),
            other => *other != Shape::Unknown,
        };
        let is_open = ["any", "unknown", "bigint"]
            .iter()
            .any(|word| text.split(|c: char| !c.is_alphanumeric()).any(|part| part == *word));
        depth > 0 && !is_open && self.shapes(text).iter().all(is_plain)
    }

    /// Whether `node` writes nothing and calls no callback. It may throw.
    pub fn is_pure(&self, node: impl Into<Node<'a>>) -> bool {
        let node = node.into();
        let whole = node.function().map(Callable::span);
        self.with_leeway(true, |leeway| self.is_harmless(node, Leeway { whole, ..leeway }))
    }

    /// Whether running `node` less often cannot be noticed.
    pub fn is_optional(&self, node: impl Into<Node<'a>>) -> bool {
        self.with_leeway(self.assumes(Named::NoThrow), |leeway| self.is_harmless(node.into(), leeway))
    }

    /// Whether running `node` more or less often cannot be noticed: it writes nothing, calls no callback and cannot throw.
    pub fn is_quiet(&self, node: impl Into<Node<'a>>) -> bool {
        self.with_leeway(false, |leeway| self.is_harmless(node.into(), leeway))
    }

    /// Whether a run of statements is quiet, apart from what it does to its own variables.
    pub fn are_quiet(&self, run: &[Node<'a>]) -> bool {
        let span = run.iter().map(|stmt| stmt.span()).reduce(Span::to).unwrap_or_default();
        self.with_leeway(false, |leeway| run.iter().all(|&stmt| self.is_harmless_within(stmt, span, leeway)))
    }

    /// Whether running the callback less often cannot be noticed. If the original is assumed to return, it did not throw.
    pub fn is_skippable(&self, callback: &'a Expr) -> bool {
        self.with_leeway(self.assumes(Named::NoThrow), |leeway| self.is_harmless_function(callback, leeway))
    }

    fn calls_the_caller(&self, callee: &'a Expr, arguments: &'a [ExprOrSpread]) -> bool {
        let is_iterating = access(callee)
            .and_then(|access| static_key(&access.prop))
            .is_some_and(|name| ITERATING.contains(&&*name) && name != "from" && name != "replaceAll");
        let called = if is_iterating { arguments.first().map(|callback| &*callback.expr) } else { Some(callee) };
        let owner = called
            .and_then(ident)
            .and_then(|name| self.binding(&name.to_id()))
            .filter(|binding| binding.pattern.is_some());
        let is_ours = |name| self.passed_for(name).is_some_and(|all| all.iter().all(|one| self.is_skippable(one)));
        owner.is_some_and(|binding| binding.owner.function().is_some() && !is_ours(binding.ident))
    }

    /// Whether `region` may change what `readers` give. Calls and assignments in `except` are accounted for by the caller.
    pub fn disturbs(&self, region: &[Node<'a>], readers: &[Node<'a>], except: &[&'a Expr]) -> bool {
        let readers = self.with_helpers(readers);
        let variables: HashSet<_> = readers.iter().flat_map(|&node| self.free_variables(node)).collect();
        let read: Vec<_> = readers.iter().flat_map(|&node| self.tree.inside(node)).collect();
        let roots: HashSet<_> =
            read.iter().filter_map(|node| self.root(node.expr().filter(|expr| expr.is_ident())?)).collect();
        let reads_field = |name: &str| {
            let patterns = read.iter().filter_map(|node| self.binding(&node.ident()?.to_id())?.pattern);
            let is_destructured = patterns.flat_map(paths).any(|path| path.steps.iter().any(|step| step == name));
            is_destructured
                || read
                    .iter()
                    .filter_map(|node| access(node.expr()?))
                    .any(|access| static_key(&access.prop).is_none_or(|key| key == name))
        };
        // Two names can be one object only if neither is new here, and their types agree.
        let may_be_read = |container: &'a Expr, is_collection: bool| match self.root(container) {
            _ if self.is_fresh(container) => false,
            Some(root) if roots.contains(&root) => true,
            Some(root) if self.is_own(&root) => false,
            _ => {
                let kind = |expr| self.type_of(expr).map(|text| self.element(&text).unwrap_or(text));
                let written = kind(container);
                let is_foreign =
                    |expr: &&'a Expr| is_path(expr) && self.root(expr).is_none_or(|root| !self.is_own(&root));
                let is_other_kind = |expr: &'a Expr| {
                    let is_record = |shape: &Shape| matches!(shape, Shape::Fields(_) | Shape::Nullish);
                    self.is_primitive(expr) || is_collection && self.shapes_of(expr).iter().all(is_record)
                };
                let mut others = read.iter().filter_map(|node| node.expr()).filter(is_foreign);
                others.any(|expr| (written.is_none() || kind(expr) == written) && !is_other_kind(expr))
            }
        };
        // The caller's callback may change anything that the caller can reach.
        let is_callers = |node: &Node<'a>| {
            let Some((expr, id)) = node.expr().zip(node.ident().map(Ident::to_id)) else { return false };
            let is_ours = id.1 == self.source.scope()
                || self.binding(&id).is_none()
                || self.is_own(&id)
                || self.function(expr).is_some();
            !is_ours && !self.is_primitive(expr)
                || self
                    .binding(&id)
                    .and_then(|binding| binding.pattern)
                    .is_some_and(|pattern| !pattern.is_ident() && variables.contains(&id))
        };
        let writers = self.with_helpers(region);
        let mut called =
            writers.iter().flat_map(|&writer| self.tree.inside(writer)).filter_map(|node| call(node.expr()?));
        if !self.assumes(Named::PureCallbacks)
            && called.any(|(callee, arguments)| self.calls_the_caller(callee, arguments))
            && read.iter().any(is_callers)
        {
            return true;
        }
        writers.into_iter().any(|writer| {
            assigned(writer).iter().any(|id| variables.contains(id))
                || self.tree.inside(writer).any(|inner| match inner {
                    Node::Place(_) if except.iter().any(|&known| self.tree.parent(inner) == Some(known.into())) => {
                        false
                    }
                    Node::Place(access) => match static_key(&access.prop).filter(|name| name != "length") {
                        Some(name) => reads_field(&name) && !self.is_local_to(&access.obj, writer.span()),
                        None => may_be_read(&access.obj, false),
                    },
                    Node::Expr(expr) if !except.iter().any(|known| same(known, expr)) => {
                        call(expr).is_some_and(|(callee, arguments)| {
                            let Some(access) = access(callee) else { return false };
                            match static_key(&access.prop).as_deref() {
                                Some("assign") => arguments.first().is_some_and(|target| {
                                    !self.is_fresh(&target.expr)
                                        && self.root(&target.expr).is_none_or(|root| !self.is_own(&root))
                                }),
                                name => name.is_none_or(is_mutating) && may_be_read(&access.obj, true),
                            }
                        })
                    }
                    _ => false,
                })
        })
    }
}
