//! `xs.sort(compare)[0]` becomes one pass that keeps the best so far, and so do the last, both ends and the first few.
//!
//! Faster because: each element is compared once.
//! Applies when: the comparator orders by keys, and nothing else looks at the sorted array. A key such as NaN, which
//! has no place in the order, sends the function back to the sort.
//! Invariant: the variable is that end of a stable sort of the elements so far, so the first of equals or the last.

pub mod order;
pub mod safety;

use faithful_translate::syntax::{Callable, bare};
use itertools::Itertools;
use swc_common::Spanned;
use swc_ecma_ast::*;

use self::order::Key;
pub use self::order::Order;
use super::filter_early_exit::allows_absence;
use super::reads::Read;
use super::{Editable, Rule};
use crate::chain::Chain;
use crate::code::facts::leaves;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node, Shape, array_of, capitalised};
use crate::patch::{END, Edit, FALLBACK, Patch, block};

pub const RULE: Rule =
    Rule { name: "sort-to-extreme", why: "one pass finds what was read from a whole sort", apply: rewrite };

/// Past this many, keeping the best by insertion may lose to the sort.
const FEW: f64 = 64.0;

struct Sort<'a, 'c> {
    code: &'c Code<'a>,
    call: MethodCall<'a>,
    /// The call, with any `reverse` after it.
    whole: &'a Expr,
    /// What is sorted, without a copy that was made for that.
    source: &'a Expr,
    anchor: Node<'a>,
    /// The variable that holds the result, which `anchor` does nothing but declare or sort.
    variable: Option<&'a Ident>,
    reads: Vec<Read<'a>>,
    /// The test of a `find` on the result, which passes over the elements that fail it.
    wanted: Option<(Lambda<'a>, &'a Expr)>,
    order: Order<'a>,
    element_type: String,
}

fn rewrite<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    editable.calls().filter(|call| matches!(call.name, "sort" | "toSorted") && !call.is_optional).find_map(|call| {
        let sort = Sort::of(code, call)?;
        let misfits = safety::misfits(code, editable, sort.source, &sort.order)?;
        let are_finite = misfits.is_empty() && safety::are_finite(code, editable, sort.source, &sort.order);
        sort.ends(&misfits, editable.alternative, are_finite)
            .or_else(|| sort.first_few(&misfits).filter(|_| sort.wanted.is_none()))
    })
}

impl<'a, 'c> Sort<'a, 'c> {
    fn of(code: &'c Code<'a>, call: MethodCall<'a>) -> Option<Self> {
        let reversal = code.call_on(call.expr).filter(|next| matches!(next.name, "reverse" | "toReversed"));
        let whole = reversal.map_or(call.expr, |reversal| reversal.expr);
        let anchor = code.anchor(whole).filter(|anchor| code.runs_first(whole, *anchor))?;
        let is_statement = anchor.stmt().and_then(Stmt::as_expr).is_some_and(|stmt| same(&stmt.expr, call.expr));
        let mut variable = code.declared_by(whole, anchor).map(|(_, name)| name);
        let mut uses = variable.map_or(vec![whole.into()], |name| code.uses(&name.to_id()).to_vec());
        if call.name == "sort" && !code.is_fresh(call.receiver) {
            let (own, later) = later_uses(code, call.receiver, anchor)?;
            if is_statement {
                (variable, uses) = (Some(own), later);
            } else if !later.is_empty() {
                return None;
            }
        }
        let search = uses.iter().exactly_one().ok().and_then(|only| code.call_on(only.expr()?));
        let search = search.filter(|search| search.name == "find" && search.arguments.len() == 1);
        let (reads, wanted) = match search {
            Some(MethodCall { expr, arguments, .. }) => {
                let is_early = code.exists_before(&code.free_variables(arguments[0]), anchor)
                    && code.loops(expr).len() == code.loops(anchor).len()
                    && !code.disturbs(&code.onward(anchor)[1..], &[arguments[0].into()], &[]);
                (is_early && code.is_quiet(arguments[0])).then_some(())?;
                (vec![Read::At(expr, 0)], Some(code.lambda(arguments[0])?))
            }
            None => (Read::all(code, &uses)?, None),
        };
        let source = copied(call.receiver).filter(|items| is_repeatable(code, items)).unwrap_or(call.receiver);
        let element_type = code.element_type(call.receiver).filter(|text| !matches!(&**text, "unknown" | "any"))?;
        let shapes = code.shapes(&element_type);
        let order = match call.arguments[..] {
            [] if shapes == [Shape::String] => Order { keys: vec![Key::element()], admits_infinity: true },
            [comparator] => Order::of(code, code.function(comparator).filter(|function| code.is_quiet(*function))?)?,
            _ => return None,
        };
        // `undefined` is put last without asking the comparator. Code that reads a field has ruled it out.
        let is_defined = !shapes.contains(&Shape::Nullish)
            && (!shapes.contains(&Shape::Unknown)
                || order.keys.iter().any(|key| key.text.contains(&format!("{}.", order::ELEMENT))));
        is_defined.then_some(Self { code, call, whole, source, anchor, variable, reads, wanted, order, element_type })
    }

    fn is_reversed(&self) -> bool {
        !same(self.whole, self.call.expr)
    }

    /// The only key, if `<` orders it.
    fn plain_key(&self) -> Option<&Key<'a>> {
        self.order.keys.first().filter(|key| self.order.keys.len() == 1 && key.collation.is_none())
    }

    /// The name of the comparator, and a statement that gives it one if it is written in place.
    fn comparator(&self) -> Option<(String, String)> {
        let (code, comparator) = (self.code, *self.call.arguments.first()?);
        let Some(function) = Callable::of(comparator) else { return Some((code.text(comparator), String::new())) };
        let untyped = function.parameters().into_iter().filter(|parameter| annotation(parameter).is_none());
        let typed = untyped.map(|parameter| {
            Edit::new(parameter.span().shrink_to_hi(), code.typed(format!(": {}", self.element_type)))
        });
        let name = code.fresh("compare", comparator.span());
        Some((name.clone(), format!("const {name} = {}{END}\n", code.render(comparator.span(), typed.collect()))))
    }

    /// The test that `item` sorts before `other`, or that it does not.
    fn precedes(&self, item: &str, other: &str, holds: bool) -> Option<String> {
        let Some(key) = self.plain_key() else {
            let call = format!("{}({other}, {item}) > 0", self.comparator()?.0);
            return Some(if holds { call } else { format!("!({call})") });
        };
        let is_optional = key.expr.is_some_and(|expr| self.code.shapes_of(expr).contains(&Shape::Nullish));
        let side = |element| match is_optional {
            true => key.of(element, Tightness::Atom) + &self.code.typed("!".into()),
            false => key.of(element, Tightness::Unary),
        };
        Some(format!("{} {} {}", side(item), operator(key, holds), side(other)))
    }

    /// A loop over the elements, which `fallback` ends on a misfit. `cached` is a key to compute first, and its name.
    fn each(
        &self,
        misfits: &[String],
        fallback: &str,
        cached: Option<(&Key, &str)>,
        body: impl Fn(&str) -> String,
    ) -> Option<String> {
        let (code, span) = (self.code, self.whole.span());
        let with_guard = |item: &str| {
            let (mut test, mut lines) = (misfits.join(" || "), String::new());
            if let Some((key, name)) = cached {
                test = test.replace(&key.text, name);
                lines = format!("const {name} = {}{END}\n", key.of(item, Tightness::Loose));
            }
            let escape = format!(
                "{FALLBACK} such a key has no place in the order, so the sort decides.\n{fallback}\nbreak{END}"
            );
            if !misfits.is_empty() {
                lines += &format!("if ({}) {}\n", test.replace(order::ELEMENT, item), block(&escape));
            }
            if let Some((lambda, test)) = &self.wanted {
                let fails = Condition::all(test, true).into_iter().map(Condition::negated);
                let fails = fails.map(|test| lambda.condition(code, test, item, Tightness::And)).join(" || ");
                lines += &(code.style.when(&[fails], &format!("continue{END}")) + "\n");
            }
            lines + &body(item)
        };
        let named = |value: &str| match Ident::verify_symbol(value) {
            Ok(()) => with_guard(value),
            Err(_) => {
                let name = code.fresh("candidate", span);
                format!("const {name} = {value}{END}\n{}", with_guard(&name))
            }
        };
        let fused = Chain::of(code, self.source, &["filter", "map"]).and_then(|chain| chain.as_loop("", true, named));
        let plain = || {
            let item = code.element_name(self.source, span);
            format!(
                "for (const {item} of {}) {}",
                code.compact(self.source, Tightness::Loose),
                block(&with_guard(&item))
            )
        };
        (misfits.is_empty() || is_repeatable(code, self.source)).then(|| fused.unwrap_or_else(plain))
    }

    /// The sort as it was, to fall back on.
    fn original(&self) -> String {
        let named = self.call.arguments.first().zip(self.comparator()).filter(|_| self.plain_key().is_none());
        let edits = named.map(|(comparator, (name, _))| Edit::new(comparator.span(), name));
        self.code.render(self.whole.span(), edits.into_iter().collect())
    }

    /// Puts `statements` where the sort ran, in its place if nothing else is left of that statement.
    fn finish(&self, mut patch: Patch<'a>, statements: String, is_replaced: bool) -> Patch<'a> {
        let comparator = self.comparator().filter(|_| self.plain_key().is_none());
        let statements = comparator.unwrap_or_default().1 + &statements;
        match self.anchor.stmt().filter(|_| is_replaced || self.variable.is_some()) {
            Some(stmt) => patch.edits.push(self.code.replacing_statement(stmt, &statements)),
            None => patch.before(self.anchor, statements),
        }
        patch
    }

    /// A name for the first (`true`) or the last of the result.
    fn name(&self, is_first: bool) -> String {
        let key = &self.order.keys[0];
        let is_least = (is_first != self.is_reversed()) == key.rises;
        let wish = match (key.path(), is_least) {
            (Some(""), true) => "min",
            (Some(""), false) => "max",
            (_, true) => "lowest",
            (_, false) => "highest",
        };
        self.code.fresh(wish, self.whole.span())
    }

    fn ends(&self, misfits: &[String], is_plain: bool, are_finite: bool) -> Option<Patch<'a>> {
        let (code, span) = (self.code, self.whole.span());
        let wants = |is_first| self.reads.iter().any(|read| end(read) == Some(is_first));
        let own_name = match self.reads[..] {
            _ if self.variable.is_some() => None,
            [Read::At(expr, _)] => code.declared_by(expr, self.anchor).map(|(_, name)| name),
            [Read::Bound(_, pattern)] => {
                sole_declarator(self.anchor.stmt()?).and(only(pattern)?.as_ident()).map(|name| &name.id)
            }
            _ => None,
        };
        let ends: Vec<_> = [true, false]
            .into_iter()
            .filter(|is_first| wants(*is_first))
            .map(|is_first| (is_first, own_name.map_or_else(|| self.name(is_first), |name| name.sym.to_string())))
            .collect();
        let name_of = |read: &Read| ends.iter().find(|(is_first, _)| end(read) == Some(*is_first)).map(|end| &end.1);
        let (probe, count) = (&ends.first()?.1, code.fresh("count", span));
        let is_counted = self.reads.iter().any(|read| matches!(read, Read::Length(_)));
        // After `if (sorted.length === 0) return`, the compiler knows that the first end is there.
        let is_narrowed = |expr: &'a Expr| {
            self.reads.iter().any(|read| {
                let &Read::Any(test, holds) = read else { return false };
                if let Some(choice) = code.tree.user(test).and_then(|user| user.expr()?.as_cond()) {
                    let branch = if holds { &choice.cons } else { &choice.alt };
                    return same(&choice.test, test) && branch.span().contains(expr.span());
                }
                let exit = code
                    .tree
                    .user(test)
                    .filter(|user| !holds && user.stmt().and_then(Stmt::as_if_stmt).is_some_and(|it| leaves(&it.cons)));
                exit.is_some_and(|exit| code.onward(exit)[1..].contains(&code.anchor(expr).unwrap_or(exit)))
            })
        };
        // Finite numbers need no `undefined` to start from, if the ends are read only when there are some.
        let is_guarded = |read: &Read<'a>| match *read {
            Read::At(expr, _) => is_narrowed(expr),
            _ => end(read).is_none(),
        };
        let is_numeric = are_finite && self.wanted.is_none() && self.reads.iter().all(is_guarded);
        let start = |is_first: bool| match (is_first != self.is_reversed()) == self.order.keys[0].rises {
            _ if !is_numeric => "undefined",
            true => "Infinity",
            false => "-Infinity",
        };
        let mut patch = Patch::default();
        for read in &self.reads {
            patch.edits.extend(match *read {
                Read::Any(test, holds) => {
                    let text = format!("{probe} {} {}", if holds { "!==" } else { "===" }, start(ends[0].0));
                    Some(code.replacing(test, text, Tightness::Comparison))
                }
                Read::Length(length) => Some(Edit::new(length.span(), &count)),
                Read::At(expr, _) => {
                    let name = name_of(read)?;
                    let is_bare = is_numeric
                        || allows_absence(code, expr)
                        || call(expr).is_some()
                        || name == probe && is_narrowed(expr);
                    Some(Edit::new(expr.span(), name.clone() + &code.typed(if is_bare { "" } else { "!" }.into())))
                }
                Read::Bound(declarator, pattern) => {
                    let (name, bound) = (name_of(read)?, only(pattern)?);
                    let text = match bound.as_assign() {
                        Some(default) => {
                            let other = code.operand(&default.right, Tightness::Comparison);
                            format!("{} = {name} ?? {other}", code.text(&default.left))
                        }
                        None => format!("{} = {name}{}", code.text(bound), code.typed("!".into())),
                    };
                    Some(Edit::new(declarator.span, text))
                }
                Read::Slice(..) => return None,
            });
        }
        if let Some(name) = own_name {
            let unsure = code.uses(&name.to_id()).iter().filter_map(|found| found.expr());
            let unsure = unsure.take_while(|found| !code.is_tested(found)).filter(|found| !allows_absence(code, found));
            patch.edits =
                unsure.map(|found| Edit::new(found.span(), code.text(found) + &code.typed("!".into()))).collect();
        }
        // A key that takes work is computed once for each element.
        let costly = self.plain_key().filter(|key| key.path().is_none() && !is_plain);
        let costly = costly.filter(|key| key.expr.is_some_and(|expr| code.shapes_of(expr) == [Shape::Number]));
        let key_name = code.fresh("key", span);
        let key_of = |name: &str| code.fresh(&format!("{name}{}", capitalised(&key_name)), span);
        let mut statements = String::new();
        for (is_first, name) in &ends {
            let optional = || code.typed(format!(": {} | undefined", self.element_type));
            statements += &format!(
                "let {name}{}{END}\n",
                if is_numeric { format!(" = {}", start(*is_first)) } else { optional() }
            );
            statements.extend(costly.map(|_| format!("let {} = 0{END}\n", key_of(name))));
        }
        statements.extend(is_counted.then(|| format!("let {count} = 0{END}\n")));
        let sorted = code.fresh("resorted", span);
        let mut fallback = vec![format!("const {sorted} = {}{END}", self.original())];
        fallback.extend(ends.iter().map(|(is_first, name)| {
            format!("{name} = {sorted}[{}]{END}", if *is_first { "0".into() } else { format!("{sorted}.length - 1") })
        }));
        fallback.extend(is_counted.then(|| format!("{count} = {sorted}.length{END}")));
        if let [(true, name)] = &ends[..]
            && !is_counted
        {
            let test = self.wanted.as_ref().map(|(lambda, _)| code.text(&lambda.node.span()));
            let first = test.map_or("[0]".into(), |test| format!(".find({test})"));
            fallback = vec![format!("{name} = {}{first}{END}", self.original())];
        }
        let update = |item: &str, (is_first, name): &(bool, String)| {
            let is_strict = *is_first != self.is_reversed();
            let (test, keep) = match costly {
                Some(key) => {
                    let best = key_of(name);
                    (format!("{key_name} {} {best}", operator(key, is_strict)), format!("\n{best} = {key_name}{END}"))
                }
                None => (self.precedes(item, name, is_strict).unwrap_or_default(), String::new()),
            };
            let test = if is_numeric { test } else { format!("{name} === undefined || {test}") };
            code.style.when(&[test], &format!("{name} = {item}{END}{keep}"))
        };
        let body = |item: &str| {
            let lines = ends.iter().map(|end| update(item, end)).chain(is_counted.then(|| format!("{count}++{END}")));
            lines.collect::<Vec<_>>().join("\n")
        };
        statements += &self.each(misfits, &fallback.join("\n"), costly.map(|key| (key, &*key_name)), body)?;
        Some(self.finish(patch, statements, own_name.is_some()))
    }

    /// Keeps the first few in order, by insertion. The reads stay as they are.
    fn first_few(&self, misfits: &[String]) -> Option<Patch<'a>> {
        let (code, span) = (self.code, self.whole.span());
        let variable_end = match self.reads[..] {
            [Read::Slice(_, start, Some(end))] if number(start) == Some(0.0) && is_path(end) => Some(end),
            _ => None,
        };
        let most = self.reads.iter().map(|read| read.prefix(code)).collect::<Option<Vec<_>>>();
        let most = most.and_then(|each| each.into_iter().reduce(f64::max));
        let limit = match (variable_end, most) {
            (_, Some(most)) if most > FEW => return None,
            (Some(end), _) if code.exists_before(&code.free_variables(end), self.anchor) => (code.shapes_of(end)
                == [Shape::Number]
                && !code.disturbs(&code.onward(self.anchor), &[end.into()], &[]))
            .then(|| code.text(end))?,
            _ => most?.to_string(),
        };
        let is_own_variable = self.variable.is_some_and(|name| is_variable(self.call.receiver, &name.to_id()));
        let name = self
            .variable
            .filter(|_| !is_own_variable)
            .map_or_else(|| code.fresh("top", span), |name| name.sym.to_string());
        let at = code.fresh("at", span);
        let body = |item: &str| {
            let test = self.precedes(item, &format!("{name}[{at} - 1]"), !self.is_reversed()).unwrap_or_default();
            format!(
                "let {at} = {name}.length{END}\nwhile ({at} > 0 && {test}) {at}--{END}\n\
                 if ({at} < {limit}) {name}.splice({at}, 0, {item}){END}\nif ({name}.length > {limit}) {name}.pop(){END}"
            )
        };
        let fallback = format!("{name} = {}{END}", self.original());
        let mut filling = self.each(misfits, &fallback, None, body)?;
        if most.is_none() {
            let fallback = format!("{FALLBACK} for many, a sort is faster.\n{fallback}");
            filling = code.style.either(&format!("{limit} >= 0 && {limit} <= {FEW}"), &filling, &fallback);
        }
        let keyword = if most.is_none() || !misfits.is_empty() { "let" } else { "const" };
        let array_type = code.typed(format!(": {}", array_of(&self.element_type)));
        let mut patch = Patch::default();
        match self.variable {
            None => patch.replace(span, &name),
            Some(own) if is_own_variable => {
                let later = code.uses(&own.to_id()).iter().filter(|found| found.span().lo > span.hi);
                later.for_each(|found| patch.replace(found.span(), &name));
            }
            Some(_) => {}
        }
        Some(self.finish(patch, format!("{keyword} {name}{array_type} = []{END}\n{filling}"), false))
    }
}

/// The operator that says of two keys that the first sorts before the second, or that it does not.
fn operator(key: &Key, precedes: bool) -> &'static str {
    match (key.rises, precedes) {
        (true, true) => "<",
        (true, false) => ">=",
        (false, true) => ">",
        (false, false) => "<=",
    }
}

/// What takes the first element, if nothing takes another.
fn only(pattern: &ArrayPat) -> Option<&Pat> {
    pattern.elems.iter().exactly_one().ok()?.as_ref().filter(|first| !first.is_rest())
}

/// Whether `read` wants just the first element (`true`) or just the last.
fn end(read: &Read) -> Option<bool> {
    match read {
        Read::Bound(_, pattern) => only(pattern).map(|_| true),
        other => other.end(),
    }
}

/// Whether going through `items` a second time gives the same and shows nowhere, as it would not for an iterator.
fn is_repeatable<'a>(code: &Code<'a>, items: &'a Expr) -> bool {
    let is_collection = |expr: &'a Expr| {
        code.is_array(expr)
            || method_call(expr).is_some_and(|view| matches!(view.name, "keys" | "values" | "entries"))
            || code.type_of(expr).is_some_and(|text| {
                ["Set<", "Map<"].iter().any(|kind| text.trim_start_matches("Readonly").starts_with(kind))
            })
            || construction(code.resolved(expr)).is_some_and(|(class, _)| matches!(class, "Set" | "Map"))
    };
    let mut copies = code.tree.inside(items).filter_map(|inner| copied(inner.expr()?));
    is_collection(items) && code.is_pure(items) && copies.all(is_collection)
}

/// The uses after `sort` of an array that the function made and kept to itself, so that only they see the new order.
fn later_uses<'a>(code: &Code<'a>, array: &'a Expr, sort: Node<'a>) -> Option<(&'a Ident, Vec<Node<'a>>)> {
    let name = bare(array).as_ident()?;
    code.value(&name.to_id()).filter(|value| code.is_fresh(value))?;
    let declaration = code.anchor(code.binding(&name.to_id())?.owner)?;
    let others = code.uses(&name.to_id()).iter().copied().filter(|found| found.span() != name.span);
    let (earlier, later): (Vec<_>, _) = others.partition(|found| found.span().lo < name.span.lo);
    let is_contained = |found: &Node<'a>| {
        let is_now = code.tree.ancestors(*found).take_while(|outer| !outer.span().contains(sort.span()));
        let mut functions = is_now.filter_map(Node::function);
        let is_push = found.expr().and_then(|expr| code.call_on(expr)).is_some_and(|method| method.name == "push");
        (is_push || found.expr().is_some_and(|expr| code.length_of(expr).is_some()))
            && functions.all(|function| code.iteration(function).is_some())
    };
    (code.tree.parent(declaration) == code.tree.parent(sort) && earlier.iter().all(is_contained))
        .then_some((name, later))
}
