//! Writes a flow as one loop.

use std::collections::{HashMap, HashSet};

use faithful_ir::Invariant;
use faithful_translate::syntax::{EachIdent, bare, bound};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::flow::{Consumer, Flow, Goal, Sink, Step};
use crate::code::shapes::*;
use crate::code::{Code, Node, array_of, capitalised, numbered, paths, singular};
use crate::patch::{END, Edit, Patch, block};

/// The text of an expression, and how tightly it holds together.
type Value = (String, Tightness);

struct Writer<'a, 'c> {
    code: &'c Code<'a>,
    /// What the callbacks' variables are called in the loop.
    meanings: HashMap<Id, Value>,
    /// The names that the callbacks take from outside, or declare further in.
    reserved: HashSet<String>,
    /// The names of the loop's own variables that are in scope.
    claimed: Vec<String>,
    /// The variable for each result.
    results: HashMap<Span, String>,
    /// Ends the whole loop, which needs a label if it has loops inside.
    label: Option<String>,
}

pub fn write<'a>(code: &Code<'a>, flow: &Flow<'a>) -> Option<Patch<'a>> {
    let sinks: Vec<_> = flow.consumers.iter().flat_map(Consumer::sinks).collect();
    let stops = sinks.iter().any(|sink| match sink.goal {
        Goal::Loop(scan) => breaks(code, scan).next().is_some(),
        _ => matches!(sink.goal, Goal::Search(..)),
    });
    let label = (stops && flow.consumers.iter().any(is_nested)).then(|| code.fresh("scan", flow.source.span()));
    let mut writer = Writer {
        code,
        meanings: HashMap::new(),
        reserved: reserved(code, flow),
        claimed: Vec::new(),
        results: HashMap::new(),
        label,
    };
    let mut patch = Patch::default();
    let (mut lines, mut gone) = (Vec::new(), flow.dropped.clone());
    for sink in &sinks {
        if let Goal::Loop(_) | Goal::Each(_) = sink.goal {
            gone.extend(flow.anchor.stmt());
            continue;
        }
        let own = code.anchor(sink.expr).filter(|own| code.tree.parent(*own) == code.tree.parent(flow.anchor));
        let declared = own.and_then(|own| code.declared_by(sink.expr, own));
        let name = declared.map_or_else(|| writer.result_name(flow, sink), |(_, name)| name.sym.to_string());
        match own.and_then(Node::stmt).filter(|_| declared.is_some()) {
            Some(stmt) => gone.push(stmt),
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
        writer.claimed.push(name.clone());
        writer.results.insert(sink.expr.span(), name);
    }
    let source = copied(flow.source).unwrap_or(flow.source);
    let body = writer.each(&code.compact(source, Tightness::Loose), code.noun(source), &flow.consumers)?;
    lines.push(writer.label.map_or(body.clone(), |label| format!("{label}: {body}")));
    let (replaced, removed): (Vec<_>, Vec<_>) = gone.into_iter().partition(|stmt| flow.anchor == Node::Stmt(stmt));
    match replaced.first() {
        Some(stmt) => patch.edits.push(code.replacing_statement(stmt, &lines.join("\n"))),
        None => patch.before(flow.anchor, lines.join("\n")),
    }
    patch.edits.extend(removed.into_iter().map(|stmt| code.removing(stmt.span())));
    Some(patch)
}

/// The key under which an object literal holds `value`.
fn field<'a>(code: &Code<'a>, value: &'a Expr) -> Option<&'a IdentName> {
    let object = code.tree.parent(value)?.expr()?.as_object()?;
    let mut pairs = object.props.iter().filter_map(|property| property.as_prop()?.as_key_value());
    pairs.find(|pair| same(&pair.value, value))?.key.as_ident()
}

fn is_nested(consumer: &Consumer) -> bool {
    matches!(consumer, Consumer::FlatMap(..)) || consumer.parts().1.iter().any(is_nested)
}

fn breaks<'a>(code: &Code<'a>, scan: &'a ForOfStmt) -> impl Iterator<Item = &'a Stmt> {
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
    steps.iter().for_each(|step| step.callback.visit_with(&mut note));
    scans.iter().for_each(|scan| scan.body.visit_with(&mut note));
    names.extend(code.free_variables(flow.source).into_iter().map(|id| id.0.to_string()));
    names
}

/// The statement that gives a result its value for no elements.
fn declaration<'a>(code: &Code<'a>, sink: &Sink<'a>, name: &str, written: Option<String>) -> Option<String> {
    let known = || written.clone().or_else(|| code.type_of(sink.expr));
    let (keyword, written, start) = match &sink.goal {
        Goal::Array => {
            let declared =
                written.clone().or_else(|| code.returned_type(sink.expr)).and_then(|text| code.element(&text));
            let element = declared.or_else(|| code.element_type(sink.expr)).filter(|element| element != "unknown");
            ("const", element.map(|element| array_of(&element)), "[]".into())
        }
        Goal::Set => {
            let arguments = known().and_then(|text| text.find('<').map(|at| text[at..].to_string()));
            ("const", None, format!("new Set{}()", code.typed(arguments.unwrap_or_default())))
        }
        Goal::Count => ("let", None, "0".into()),
        Goal::Extreme(which, seed) => {
            let none = if *which == "min" { "Infinity" } else { "-Infinity" };
            ("let", None, seed.map_or(none.into(), |seed| code.text(seed)))
        }
        Goal::Reduce(step, seed) => {
            let given = bare(sink.expr)
                .as_call()?
                .type_args
                .as_ref()
                .and_then(|given| given.params.first())
                .map(|given| code.text(given));
            let parameter =
                || Some(code.text(&annotation(step.inline.as_ref()?.function.parameters().first()?)?.type_ann));
            ("let", written.or(given).or_else(parameter), code.text(*seed))
        }
        Goal::Search("find", _) => {
            return Some(format!(
                "let {name}{}{END}",
                known().map(|text| code.typed(format!(": {text}"))).unwrap_or_default()
            ));
        }
        Goal::Search(which, _) => ("let", None, (*which == "every").to_string()),
        Goal::Loop(_) | Goal::Each(_) => return None,
    };
    Some(format!(
        "{keyword} {name}{} = {start}{END}",
        written.map(|text| code.typed(format!(": {text}"))).unwrap_or_default()
    ))
}

impl<'a> Writer<'a, '_> {
    fn result_name(&self, flow: &Flow<'a>, sink: &Sink<'a>) -> String {
        let code = self.code;
        let key = field(code, sink.expr).map(|key| key.sym.to_string());
        let array = || match &sink.goal {
            Goal::Extreme(..) => {
                call(sink.expr)?.1.iter().find(|argument| argument.spread.is_some()).map(|argument| &*argument.expr)
            }
            _ => field_of(sink.expr, "length"),
        };
        let mapped = || {
            let map = method_call(array()?).filter(|map| map.name == "map")?;
            code.noun(code.lambda(map.arguments.first()?).map_or(map.arguments[0], |(_, result)| result))
        };
        let noun = || code.noun(array().unwrap_or(flow.source)).map(|noun| singular(&noun).unwrap_or(noun));
        let wish = key.unwrap_or_else(|| match &sink.goal {
            Goal::Count => noun().map_or("count".into(), |noun| format!("{noun}Count")),
            Goal::Extreme(which, _) => format!("{which}{}", capitalised(&mapped().or_else(noun).unwrap_or_default())),
            Goal::Reduce(step, seed) => {
                let own = step
                    .inline
                    .as_ref()
                    .and_then(|inline| Some(inline.function.parameters().first()?.as_ident()?.sym.to_string()));
                let own = own.filter(|own| own.len() > 1 && own != "acc" && !self.reserved.contains(own));
                own.unwrap_or_else(|| if number(seed).is_some() { "total" } else { "result" }.into())
            }
            Goal::Search("every", _) => "allMatch".into(),
            Goal::Search("some", _) => "hasMatch".into(),
            Goal::Search(..) => "match".into(),
            _ => "result".into(),
        });
        // The parameters of the callbacks go away, so their names are free.
        let leaving =
            flow.consumers.iter().flat_map(Consumer::steps).map(|step| step.callback.span()).collect::<Vec<_>>();
        let is_free = |name: &String| {
            let mut taken =
                Ident::verify_symbol(name).is_err() || self.claimed.contains(name) || self.reserved.contains(name);
            code.item(sink.expr.span()).into_iter().for_each(|item| {
                item.visit_with(&mut EachIdent(|found: &Ident| {
                    taken |= found.sym == *name && !leaving.iter().any(|span| span.contains(found.span))
                }));
            });
            !taken
        };
        numbered(&wish).find(is_free).unwrap_or_default()
    }

    fn claim(&mut self, wish: &str) -> String {
        let name = numbered(wish)
            .find(|name| !self.reserved.contains(name) && !self.claimed.contains(name))
            .unwrap_or_default();
        self.claimed.push(name.clone());
        name
    }

    fn edits(&self, node: Node<'a>) -> Vec<Edit> {
        self.code.substitutions(node, |name| self.meanings.get(&name.to_id()).cloned())
    }

    fn value(&self, expr: &'a Expr) -> Value {
        let expr = expr.unwrap_parens();
        let own = expr.as_ident().and_then(|name| self.meanings.get(&name.to_id()).cloned());
        own.unwrap_or_else(|| (self.code.render(expr.span(), self.edits(expr.into())), tightness(expr)))
    }

    /// Adds a callback's statements to `lines`, and gives its result.
    fn run(&mut self, step: &Step<'a>, arguments: &[&Value], lines: &mut Vec<String>) -> Option<Value> {
        let code = self.code;
        let Some(inline) = &step.inline else {
            let list: Vec<_> = arguments.iter().map(|(text, _)| text.as_str()).collect();
            return Some((format!("{}({})", code.text(step.callback), list.join(", ")), Tightness::Atom));
        };
        for (parameter, &argument) in inline.function.parameters().into_iter().zip(arguments) {
            let whole = parenthesised(argument.0.clone(), argument.1, Tightness::Atom);
            let parts = paths(parameter).into_iter().map(|path| {
                (
                    path.id.clone(),
                    if path.steps.is_empty() { argument.clone() } else { (path.from(&whole), Tightness::Atom) },
                )
            });
            self.meanings.extend(parts);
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

    /// A loop over the array `text`.
    fn each(&mut self, text: &str, noun: Option<String>, consumers: &[Consumer<'a>]) -> Option<String> {
        let depth = self.claimed.len();
        let element = self.claim(&wished(consumers).or_else(|| singular(&noun?)).unwrap_or_else(|| "item".into()));
        let mut lines = Vec::new();
        self.feed(&(element.clone(), Tightness::Atom), consumers, &mut lines)?;
        self.claimed.truncate(depth);
        Some(format!("for (const {element} of {text}) {}", block(&lines.join("\n"))))
    }

    /// As [`Self::feed`], with a name for a value that is needed more than once.
    fn feed_computed(
        &mut self,
        value: Value,
        expr: Option<&'a Expr>,
        consumers: &[Consumer<'a>],
        lines: &mut Vec<String>,
    ) -> Option<()> {
        let code = self.code;
        let is_used_once = match consumers {
            [Consumer::Sink(Sink { goal: Goal::Array | Goal::Set | Goal::Count | Goal::Extreme(..), .. })] => true,
            [Consumer::Sink(Sink { goal: Goal::Reduce(step, _), .. })] => step.inline.as_ref().is_none_or(|inline| {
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
    fn feed(&mut self, value: &Value, consumers: &[Consumer<'a>], lines: &mut Vec<String>) -> Option<()> {
        for consumer in consumers {
            match consumer {
                Consumer::Filter(step, next) => {
                    let (mut tests, mut next) = (vec![self.test(step, value, lines)?], next);
                    while let [Consumer::Filter(step, later)] = &next[..]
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
                    self.feed_computed(mapped, step.inline.as_ref().and_then(|inline| inline.result), next, lines)?;
                }
                Consumer::FlatMap(step, source, next) => {
                    let (whole, _) = self.run(step, &[value], lines)?;
                    match source {
                        Some(source) => self.spread(source, next, lines)?,
                        None => lines.push(self.each(&whole, None, next)?),
                    }
                }
                Consumer::Sink(sink) => self.finish(sink, value, lines)?,
            }
        }
        Some(())
    }

    fn test(&mut self, step: &Step<'a>, value: &Value, lines: &mut Vec<String>) -> Option<Value> {
        if global_name(step.callback) == Some("Boolean") {
            Some(value.clone())
        } else {
            self.run(step, &[value], lines)
        }
    }

    fn when(&mut self, test: &str, body: impl FnOnce(&mut Self, &mut Vec<String>) -> Option<()>) -> Option<String> {
        let (depth, mut lines) = (self.claimed.len(), Vec::new());
        body(self, &mut lines)?;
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
            Expr::Array(ArrayLit { elems, .. }) if matches!(&elems[..], [Some(only)] if only.spread.is_none()) => {
                let only = &*elems[0].as_ref()?.expr;
                self.feed_computed(self.value(only), Some(only), next, lines)?;
            }
            _ => lines.push(self.each(&self.value(array).0, self.code.noun(array), next)?),
        }
        Some(())
    }

    fn finish(&mut self, sink: &Sink<'a>, value: &Value, lines: &mut Vec<String>) -> Option<()> {
        let code = self.code;
        let (name, text) = (self.results.get(&sink.expr.span()).cloned().unwrap_or_default(), &value.0);
        let stop = format!("break{}{END}", self.label.as_ref().map(|label| format!(" {label}")).unwrap_or_default());
        let line = match &sink.goal {
            Goal::Array => format!("{name}.push({text}){END}"),
            Goal::Set => format!("{name}.add({text}){END}"),
            Goal::Count => format!("{name}++{END}"),
            Goal::Extreme(which, _) => format!("{name} = Math.{which}({name}, {text}){END}"),
            Goal::Reduce(step, _) => {
                let (result, _) = self.run(step, &[&(name.clone(), Tightness::Atom), value], lines)?;
                let sum = step
                    .inline
                    .as_ref()
                    .and_then(|inline| inline.result?.unwrap_parens().as_bin())
                    .filter(|sum| sum.op == BinaryOp::Add);
                match sum.filter(|sum| self.value(&sum.left).0 == name) {
                    Some(sum) => format!("{name} += {}{END}", self.value(&sum.right).0),
                    None if result == name => return Some(()),
                    None => format!("{name} = {result}{END}"),
                }
            }
            Goal::Search(which, step) => {
                let (test, has) = self.test(step, value, lines)?;
                let (test, found) = match *which {
                    "every" => (format!("!{}", parenthesised(test, has, Tightness::Unary)), "false"),
                    "some" => (test, "true"),
                    _ => (test, text.as_str()),
                };
                code.style.when(&[test], &format!("{name} = {found}{END}\n{stop}"))
            }
            Goal::Each(step) => match self.run(step, &[value], lines)?.0 {
                last if last.is_empty() => return Some(()),
                last => format!("{last}{END}"),
            },
            Goal::Loop(scan) => {
                let pattern =
                    &scan.left.as_var_decl().filter(|decl| decl.kind == VarDeclKind::Const)?.decls.first()?.name;
                code.lambda_of(pattern, &[], (&*scan.body).into())?;
                self.meanings.extend(
                    paths(pattern).into_iter().map(|path| (path.id.clone(), (path.from(text), Tightness::Atom))),
                );
                let mut edits = self.edits((&*scan.body).into());
                edits.extend(breaks(code, scan).map(|exit| Edit::new(exit.span(), &stop)));
                match &*scan.body {
                    Stmt::Block(body) => code.render_inside(body.span, edits),
                    other => code.render(other.span(), edits),
                }
            }
        };
        lines.push(line);
        Some(())
    }
}

/// What the first of the consumers calls an element.
fn wished(consumers: &[Consumer]) -> Option<String> {
    consumers.iter().find_map(|consumer| {
        let pattern = match consumer {
            Consumer::Sink(Sink { goal: Goal::Loop(scan), .. }) => &scan.left.as_var_decl()?.decls.first()?.name,
            Consumer::Sink(Sink { goal: Goal::Reduce(step, _), .. }) => {
                step.inline.as_ref()?.function.parameters().get(1).copied()?
            }
            _ => consumer.parts().0?.inline.as_ref()?.function.parameters().first().copied()?,
        };
        Some(pattern.as_ident()?.sym.to_string())
    })
}
