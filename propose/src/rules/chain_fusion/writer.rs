//! Writes a flow as one loop.

use std::collections::{HashMap, HashSet};

use faithful_ir::Invariant;
use faithful_translate::syntax::{EachIdent, bare, bound};
use itertools::Itertools;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::flow::{Consumer, Flow, Goal, Sink};
use super::head::{take_apart, wished, wished_part};
use super::results::{declaration, field, starts_absent};
use super::step::Step;
use crate::code::shapes::*;
use crate::code::{Code, Node, numbered, paths};
use crate::patch::{END, Edit, Patch};

/// The text of an expression, and how tightly it holds together.
pub type Value = (String, Tightness);

pub struct Writer<'a, 'c> {
    pub code: &'c Code<'a>,
    /// What the callbacks' variables are called in the loop.
    pub meanings: HashMap<Id, Value>,
    /// The names that the callbacks take from outside, or declare further in.
    pub reserved: HashSet<String>,
    /// The names of the loop's own variables that are in scope.
    pub claimed: Vec<String>,
    /// The variable for each result.
    pub results: HashMap<Span, String>,
    /// Ends the whole loop, which needs a label if it has loops inside.
    pub label: Option<String>,
    /// The innermost loop's index, as long as every element of that loop gets here.
    pub position: Option<String>,
    /// The callback of `flatMap` whose result the innermost loop walks.
    inner: Option<Span>,
    /// For the callbacks that look at their index after a filter, the variable that counts their elements.
    counters: Vec<(Span, String)>,
    /// The names of the callbacks that are declared before the loop.
    functions: HashMap<Span, String>,
    /// The parts of the tuples that are never built, by their text.
    tuples: HashMap<String, Vec<Value>>,
}

pub fn write<'a>(code: &Code<'a>, flow: &Flow<'a>) -> Option<Patch<'a>> {
    let sinks: Vec<_> = flow.consumers.iter().flat_map(Consumer::sinks).collect();
    let stops = sinks.iter().any(|sink| match sink.goal {
        Goal::Loop(scan) => breaks(code, scan).next().is_some(),
        _ => sinks.len() == 1 && matches!(sink.goal, Goal::Search(..)),
    });
    let label = (stops && flow.consumers.iter().any(is_nested)).then(|| code.fresh("scan", flow.source.span()));
    let mut writer = Writer {
        code,
        meanings: HashMap::new(),
        reserved: reserved(code, flow),
        claimed: Vec::new(),
        results: HashMap::new(),
        label,
        position: None,
        inner: None,
        counters: Vec::new(),
        functions: HashMap::new(),
        tuples: HashMap::new(),
    };
    let mut patch = Patch::default();
    let (mut lines, mut gone) = (Vec::new(), flow.dropped.clone());
    for sink in &sinks {
        if let Goal::Loop(_) | Goal::Each(_) = sink.goal {
            gone.extend(flow.anchor.stmt());
            continue;
        }
        let own = code.anchor(sink.expr).filter(|own| code.tree.parent(*own) == code.tree.parent(flow.anchor));
        let is_absent = starts_absent(code, sink);
        let declared = own.and_then(|own| code.declared_by(sink.expr, own)).filter(|_| !is_absent);
        let name = declared.map_or_else(|| writer.result_name(flow, sink), |(_, name)| name.sym.to_string());
        match own.and_then(Node::stmt).filter(|_| declared.is_some()) {
            Some(stmt) => gone.push(stmt),
            None if is_absent => patch.replace(sink.expr.span(), name.clone() + &code.typed("!".into())),
            None => {
                let field = field(code, sink.expr).filter(|key| key.sym == name);
                patch.replace(field.map_or(sink.expr.span(), |key| key.span.to(sink.expr.span())), &name);
            }
        }
        let written = declared
            .and_then(|(declarator, _)| annotation(&declarator.name))
            .map(|written| code.text(&written.type_ann));
        lines.push(declaration(code, sink, &name, written)?);
        patch.hint(&name, Invariant::Prefix);
        patch.edits.extend(
            flow.twins
                .iter()
                .filter(|[_, first]| same(first, sink.expr))
                .map(|[twin, _]| Edit::new(twin.span(), &name)),
        );
        if let Goal::Sum = sink.goal {
            patch.edits.extend(code.removing_private(call(sink.expr)?.0));
        }
        writer.claimed.push(name.clone());
        writer.results.insert(sink.expr.span(), name);
    }
    for step in flow.consumers.iter().flat_map(Consumer::steps) {
        let Some(text) = &step.typed else { continue };
        let is_filter = code.iteration(code.function(step.callback)?)?.name == "filter";
        let name = writer.claim(&code.fresh(if is_filter { "keep" } else { "convert" }, step.callback.span()));
        lines.push(format!("const {name} = {text}{END}"));
        writer.functions.insert(step.callback.span(), name);
    }
    let source = copied(flow.source).unwrap_or(flow.source);
    let text = (code.compact(source, Tightness::Loose), tightness(source.unwrap_parens()));
    let body = writer.each(text, Some(source), &flow.consumers)?;
    lines.extend(writer.counters.iter().map(|(_, counter)| format!("let {counter} = 0{END}")));
    lines.push(writer.label.map_or(body.clone(), |label| format!("{label}: {body}")));
    let (replaced, removed): (Vec<_>, Vec<_>) = gone.into_iter().partition(|stmt| flow.anchor == Node::Stmt(stmt));
    match replaced.first() {
        Some(stmt) => patch.edits.push(code.replacing_statement(stmt, &lines.join("\n"))),
        None => patch.before(flow.anchor, lines.join("\n")),
    }
    patch.edits.extend(removed.into_iter().map(|stmt| code.removing(stmt.span())));
    Some(patch)
}

fn plain_elements(array: &ArrayLit) -> Option<Vec<&Expr>> {
    array.elems.iter().map(|one| one.as_ref().filter(|one| one.spread.is_none()).map(|one| &*one.expr)).collect()
}

fn is_nested(consumer: &Consumer) -> bool {
    matches!(consumer, Consumer::FlatMap(..) | Consumer::Flat(_)) || consumer.parts().1.iter().any(is_nested)
}

pub fn breaks<'a>(code: &Code<'a>, scan: &'a ForOfStmt) -> impl Iterator<Item = &'a Stmt> {
    code.exits((&*scan.body).into())
        .into_iter()
        .filter(|exit| matches!(exit, Stmt::Break(BreakStmt { label: None, .. })))
}

fn reserved<'a>(code: &Code<'a>, flow: &Flow<'a>) -> HashSet<String> {
    let steps: Vec<_> = flow.consumers.iter().flat_map(Consumer::steps).collect();
    let scans: Vec<_> = flow
        .consumers
        .iter()
        .flat_map(Consumer::sinks)
        .filter_map(|sink| if let Goal::Loop(scan) = sink.goal { Some(scan) } else { None })
        .collect();
    let own = steps.iter().filter_map(|step| step.inline.as_ref()).flat_map(|inline| {
        inline.function.parameters().into_iter().chain(
            inline
                .statements
                .iter()
                .filter_map(sole_declarator)
                .map(|local| &local.name)
                .filter(|name| name.is_ident()),
        )
    });
    let elements = scans.iter().filter_map(|scan| Some(&scan.left.as_var_decl()?.decls.first()?.name));
    let renamed: HashSet<_> = own.chain(elements).flat_map(bound).map(Ident::to_id).collect();
    let mut names = HashSet::new();
    let mut note =
        EachIdent(|found: &Ident| names.extend((!renamed.contains(&found.to_id())).then(|| found.sym.to_string())));
    steps.iter().filter(|step| step.typed.is_none()).for_each(|step| step.callback.visit_with(&mut note));
    scans.iter().for_each(|scan| scan.body.visit_with(&mut note));
    names.extend(code.free_variables(flow.source).into_iter().map(|id| id.0.to_string()));
    names
}

impl<'a> Writer<'a, '_> {
    pub fn claim(&mut self, wish: &str) -> String {
        let name = numbered(wish)
            .find(|name| !self.reserved.contains(name) && !self.claimed.contains(name))
            .unwrap_or_default();
        self.claimed.push(name.clone());
        name
    }

    pub fn edits(&self, node: Node<'a>) -> Vec<Edit> {
        self.code.substitutions(node, |name| self.meanings.get(&name.to_id()).cloned())
    }

    pub fn value(&self, expr: &'a Expr) -> Value {
        let expr = expr.unwrap_parens();
        let own = expr.as_ident().and_then(|name| self.meanings.get(&name.to_id()).cloned());
        own.unwrap_or_else(|| (self.code.render(expr.span(), self.edits(expr.into())), tightness(expr)))
    }

    /// Whether the innermost loop walks the array of the chain that `step` is in.
    pub fn is_own(&self, step: &Step<'a>) -> bool {
        self.inner.is_none_or(|inner| inner.contains(step.callback.span()))
    }

    /// A variable for the position of the element among those that `step` gets.
    fn index(&mut self, step: &Step<'a>, index: &Ident, lines: &mut Vec<String>) -> Option<String> {
        if let Some(position) = self.position.clone().filter(|_| self.is_own(step)) {
            return Some(position);
        }
        // A count that would have to start again with each inner loop.
        let span = step.callback.span();
        if self.inner.is_some_and(|inner| inner.contains(span)) {
            return None;
        }
        let known = self.counters.iter().find(|(own, _)| *own == span).map(|(_, counter)| counter.clone());
        let counter = known.unwrap_or_else(|| {
            let is_free = |name: &String| {
                !self.code.is_taken(name, span, Span::default())
                    && !self.reserved.contains(name)
                    && !self.claimed.contains(name)
            };
            let counter = numbered("position").find(is_free).unwrap_or_default();
            self.reserved.insert(counter.clone());
            self.counters.push((span, counter.clone()));
            counter
        });
        let name = self.claim(&index.sym);
        lines.push(format!("const {name} = {counter}++{END}"));
        Some(name)
    }

    pub fn tuple(&mut self, parts: Vec<Value>) -> Value {
        let text = format!("[{}]", parts.iter().map(|(text, _)| text).join(", "));
        self.tuples.insert(text.clone(), parts);
        (text, Tightness::Atom)
    }

    /// The member of `whole` that `steps` lead to.
    pub fn part(&self, whole: &Value, steps: &[String]) -> Value {
        let Some((first, rest)) = steps.split_first() else { return whole.clone() };
        if let Some(part) = self.tuples.get(&whole.0).and_then(|parts| parts.get(first.parse::<usize>().ok()?)) {
            return self.part(part, rest);
        }
        let step = if first.parse::<usize>().is_ok() { format!("[{first}]") } else { format!(".{first}") };
        self.part(&(parenthesised(whole.0.clone(), whole.1, Tightness::Atom) + &step, Tightness::Atom), rest)
    }

    /// Adds a callback's statements to `lines`, and gives its result.
    pub fn run(&mut self, step: &Step<'a>, arguments: &[&Value], lines: &mut Vec<String>) -> Option<Value> {
        let code = self.code;
        let Some(inline) = &step.inline else {
            let list: Vec<_> = arguments.iter().map(|(text, _)| text.as_str()).collect();
            let name = self.functions.get(&step.callback.span()).cloned().unwrap_or_else(|| code.text(step.callback));
            return Some((format!("{name}({})", list.join(", ")), Tightness::Atom));
        };
        for (parameter, &argument) in inline.function.parameters().into_iter().zip(arguments) {
            let parts: Vec<_> =
                paths(parameter).into_iter().map(|path| (path.id, self.part(argument, &path.steps))).collect();
            self.meanings.extend(parts);
        }
        if let Some(index) = step.index {
            let name = self.index(step, index, lines)?;
            self.meanings.insert(index.to_id(), (name, Tightness::Atom));
        }
        for stmt in inline.statements {
            let mut edits = self.edits(stmt.into());
            let declared = stmt.as_decl().and_then(Decl::as_var).map_or(&[][..], |decl| &decl.decls);
            for (pattern, name) in
                declared.iter().flat_map(|local| bound(&local.name).into_iter().map(move |name| (&local.name, name)))
            {
                // Only a constant on its own can be renamed.
                if declared.len() == 1 && pattern.is_ident() {
                    let new = self.claim(&name.sym);
                    if name.sym != new && code.is_reassigned(&name.to_id()) {
                        return None;
                    }
                    edits.push(Edit::new(untyped(pattern), &new));
                    self.meanings.insert(name.to_id(), (new, Tightness::Atom));
                } else if self.claimed.iter().any(|known| name.sym == *known) {
                    return None;
                } else {
                    self.claimed.push(name.sym.to_string());
                }
            }
            lines.push(code.render(code.with_comments(stmt.span()), edits));
        }
        Some(inline.result.map_or((String::new(), Tightness::Atom), |result| self.value(result)))
    }

    /// As [`Self::feed`], with a name for a value that is needed more than once, or must be computed in any case.
    fn feed_computed(
        &mut self,
        value: Value,
        expr: Option<&'a Expr>,
        may_throw: bool,
        consumers: &[Consumer<'a>],
        lines: &mut Vec<String>,
    ) -> Option<()> {
        let code = self.code;
        let literal = expr.and_then(|expr| plain_elements(bare(expr).as_array()?));
        if let Some(parts) = literal.filter(|parts| take_apart(consumers, parts.len())) {
            let mut named = |(at, part): (usize, &'a Expr)| {
                let value = self.value(part);
                if is_path(part) && code.is_optional(part) {
                    return value;
                }
                let wish = wished_part(consumers, at).filter(|name| !self.claimed.contains(name));
                let name = self.claim(&wish.unwrap_or_else(|| if at == 0 { "key" } else { "value" }.into()));
                lines.push(format!("const {name} = {}{END}", value.0));
                (name, Tightness::Atom)
            };
            let parts = parts.into_iter().enumerate().map(&mut named).collect();
            let tuple = self.tuple(parts);
            return self.feed(&tuple, consumers, lines);
        }
        let is_used_once = match consumers {
            [Consumer::Sink(Sink { goal: Goal::Count | Goal::Reduce(..), .. })] if may_throw => false,
            [Consumer::Sink(Sink { goal: Goal::Array | Goal::Set | Goal::Count | Goal::Sum | Goal::Extreme(..), .. })] => true,
            [Consumer::Sink(Sink { goal: Goal::Reduce(step, Some(_)), .. })] => step.inline.as_ref().is_none_or(|inline| {
                let element = inline.function.parameters().get(1).and_then(|element| element.as_ident());
                element.is_some_and(|element| matches!(code.uses(&element.to_id()), [only] if code.tree.enclosing_function(*only).map(|own| own.span()) == Some(inline.function.span())))
            }),
            _ => false,
        };
        let is_name = value.0.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
        if is_used_once || is_name {
            return self.feed(&value, consumers, lines);
        }
        let noun =
            || code.noun(expr?).filter(|noun| Ident::verify_symbol(noun).is_ok() && !self.claimed.contains(noun));
        let name = self.claim(
            &wished(consumers)
                .filter(|name| !self.claimed.contains(name))
                .or_else(noun)
                .unwrap_or_else(|| "value".into()),
        );
        lines.push(format!("const {name} = {}{END}", value.0));
        self.feed(&(name, Tightness::Atom), consumers, lines)
    }

    /// Adds the statements that hand `value` to each consumer.
    pub fn feed(&mut self, value: &Value, consumers: &[Consumer<'a>], lines: &mut Vec<String>) -> Option<()> {
        for consumer in consumers {
            match consumer {
                Consumer::Filter(step, next) => {
                    let (mut tests, mut next) = (vec![self.test(step, value, lines)?], next);
                    while let [Consumer::Filter(step, later)] = &next[..]
                        && step.index.is_none()
                        && step.inline.as_ref().is_none_or(|inline| inline.statements.is_empty())
                    {
                        tests.push(self.test(step, value, lines)?);
                        next = later;
                    }
                    let needs = if tests.len() > 1 { Tightness::And } else { Tightness::Loose };
                    let tests: Vec<_> = tests.into_iter().map(|(text, has)| parenthesised(text, has, needs)).collect();
                    let guarded = self.when(&tests.join(" && "), |this, lines| this.feed(value, next, lines))?;
                    lines.push(guarded);
                }
                Consumer::Map(step, next) => {
                    let mapped = self.run(step, &[value], lines)?;
                    self.feed_computed(
                        mapped,
                        step.inline.as_ref().and_then(|inline| inline.result),
                        step.may_throw,
                        next,
                        lines,
                    )?;
                }
                Consumer::FlatMap(step, source, next) => {
                    let whole = self.run(step, &[value], lines)?;
                    let outer = (self.position.take(), self.inner.replace(step.callback.span()));
                    match source {
                        Some(source) => self.spread(source, next, lines)?,
                        None => lines.push(self.each(whole, None, next)?),
                    }
                    (self.position, self.inner) = outer;
                }
                Consumer::Flat(next) => {
                    let outer = (self.position.take(), self.inner.replace(Span::default()));
                    lines.push(self.each(value.clone(), None, next)?);
                    (self.position, self.inner) = outer;
                }
                Consumer::Sink(sink) => self.finish(sink, value, lines)?,
            }
        }
        Some(())
    }

    pub fn test(&mut self, step: &Step<'a>, value: &Value, lines: &mut Vec<String>) -> Option<Value> {
        if global_name(step.callback) == Some("Boolean") {
            Some(value.clone())
        } else {
            self.run(step, &[value], lines)
        }
    }

    fn when(&mut self, test: &str, body: impl FnOnce(&mut Self, &mut Vec<String>) -> Option<()>) -> Option<String> {
        let (depth, position, mut lines) = (self.claimed.len(), self.position.take(), Vec::new());
        body(self, &mut lines)?;
        self.position = position;
        self.claimed.truncate(depth);
        Some(self.code.style.clause(&format!("if ({test})"), &lines.join("\n")))
    }

    /// Hands on the elements of `array`, without building it if it is `[x]` or `test ? [x] : []`.
    fn spread(&mut self, array: &'a Expr, next: &[Consumer<'a>], lines: &mut Vec<String>) -> Option<()> {
        match bare(array) {
            Expr::Cond(choice) if is_empty_array(&choice.alt) => {
                let guarded =
                    self.when(&self.value(&choice.test).0, |this, lines| this.spread(&choice.cons, next, lines))?;
                lines.push(guarded);
            }
            Expr::Cond(choice) if is_empty_array(&choice.cons) => {
                let test = self.code.negation(&choice.test, &self.edits((&*choice.test).into()));
                let guarded = self.when(&test, |this, lines| this.spread(&choice.alt, next, lines))?;
                lines.push(guarded);
            }
            Expr::Array(ArrayLit { elems, .. }) if matches!(&elems[..], [Some(only)] if only.spread.is_none()) => {
                let only = &*elems[0].as_ref()?.expr;
                self.feed_computed(self.value(only), Some(only), !self.code.is_optional(only), next, lines)?;
            }
            _ => lines.push(self.each(self.value(array), Some(array), next)?),
        }
        Some(())
    }
}
