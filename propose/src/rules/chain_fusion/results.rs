//! The variable for each result of a fused loop: its name, its start, and how an element changes it.

use faithful_ir::Named;
use faithful_translate::syntax::{EachIdent, bare};
use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::flow::{Consumer, Flow, Goal, Sink};
use super::step::Step;
use super::writer::{Value, Writer, breaks};
use crate::code::shapes::*;
use crate::code::{Code, Shape, array_of, capitalised, numbered, paths, singular};
use crate::patch::{END, Edit};

/// The key under which an object literal holds `value`.
pub fn field<'a>(code: &Code<'a>, value: &'a Expr) -> Option<&'a IdentName> {
    let object = code.tree.parent(value)?.expr()?.as_object()?;
    let mut pairs = object.props.iter().filter_map(|property| property.as_prop()?.as_key_value());
    pairs.find(|pair| same(&pair.value, value))?.key.as_ident()
}

/// The statement that gives a result its value for no elements.
pub fn declaration<'a>(code: &Code<'a>, sink: &Sink<'a>, name: &str, written: Option<String>) -> Option<String> {
    let known = || written.clone().or_else(|| code.type_of(sink.expr));
    let (keyword, written, start) = match &sink.goal {
        Goal::Array => {
            let declared =
                written.clone().or_else(|| code.returned_type(sink.expr)).and_then(|text| code.element(&text));
            let element = declared.or_else(|| code.element_type(sink.expr)).filter(|element| element != "unknown");
            ("const", element.map(|element| array_of(&element)), "[]".into())
        }
        Goal::Object => {
            let written = written.clone().or_else(|| code.returned_type(sink.expr)).or_else(known);
            (if code.assumes(Named::PlainKeys) { "const" } else { "let" }, written, "{}".into())
        }
        Goal::Set | Goal::Map => {
            let (class, _) = construction(sink.expr)?;
            let arguments = known().and_then(|text| text.find('<').map(|at| text[at..].to_string()));
            ("const", None, format!("new {class}{}()", code.typed(arguments.unwrap_or_default())))
        }
        Goal::Count | Goal::Sum => ("let", None, "0".into()),
        Goal::Extreme(which, seed) => {
            let none = if *which == "min" { "Infinity" } else { "-Infinity" };
            ("let", None, seed.map_or(none.into(), |seed| code.text(seed)))
        }
        Goal::Reduce(_, None) if starts_absent(code, sink) => {
            return Some(format!("let {name}{}{END}", code.typed(format!(": {} | undefined", known()?))));
        }
        Goal::Reduce(_, None) => {
            return Some(format!("let {name} = -0{END} // Unlike 0, this leaves any first term as it is."));
        }
        Goal::Reduce(step, Some(seed)) => {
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

/// Whether a `reduce` adds numbers, which may then start from -0: adding anything to that gives it unchanged.
fn is_addition<'a>(code: &Code<'a>, reduce: &'a Expr, step: &Step<'a>) -> bool {
    let adds = || {
        let inline = step.inline.as_ref().filter(|inline| inline.statements.is_empty())?;
        let (sum, parameters) = (bare(inline.result?).as_bin()?, inline.function.parameters());
        let is_own = |side, at: usize| Some(is_variable(side, &parameters.get(at)?.as_ident()?.to_id()));
        Some(sum.op == BinaryOp::Add && is_own(&sum.left, 0)? && is_own(&sum.right, 1)?)
    };
    adds() == Some(true) && code.shapes_of(reduce) == [Shape::Number]
}

/// Whether the variable of a result is `undefined` until the first element.
pub fn starts_absent<'a>(code: &Code<'a>, sink: &Sink<'a>) -> bool {
    matches!(&sink.goal, Goal::Reduce(step, None) if !is_addition(code, sink.expr, step))
}

impl<'a> Writer<'a, '_> {
    pub fn result_name(&self, flow: &Flow<'a>, sink: &Sink<'a>) -> String {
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
                own.unwrap_or_else(|| {
                    if seed.map_or_else(|| !starts_absent(code, sink), |seed| number(seed).is_some()) {
                        "total"
                    } else {
                        "result"
                    }
                    .into()
                })
            }
            Goal::Sum => "total".into(),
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
                    taken |=
                        found.sym == *name && is_scoped(found) && !leaving.iter().any(|span| span.contains(found.span))
                }));
            });
            !taken
        };
        numbered(&wish).find(is_free).unwrap_or_default()
    }

    fn pair(&self, value: &Value) -> [String; 2] {
        [0, 1].map(|at| self.part(value, &[at.to_string()]).0)
    }

    pub fn finish(&mut self, sink: &Sink<'a>, value: &Value, lines: &mut Vec<String>) -> Option<()> {
        let code = self.code;
        let (name, text) = (self.results.get(&sink.expr.span()).cloned().unwrap_or_default(), &value.0);
        let stop = format!("break{}{END}", self.label.as_ref().map(|label| format!(" {label}")).unwrap_or_default());
        let line = match &sink.goal {
            Goal::Array => format!("{name}.push({text}){END}"),
            Goal::Set => format!("{name}.add({text}){END}"),
            Goal::Map => format!("{name}.set({}){END}", self.pair(value).join(", ")),
            Goal::Object => {
                let [key, value] = self.pair(value);
                let store = format!("{name}[{key}] = {value}{END}");
                if code.assumes(Named::PlainKeys) {
                    store
                } else {
                    let proto = format!("{0}__proto__{0}", code.style.quote);
                    lines.push(format!("// Assigning to {proto} would set the prototype, not a key."));
                    let copy = format!("{name} = {{ ...{name}, [{key}]: {value} }}{END}");
                    code.style.either(&format!("{key} === {proto}"), &copy, &store)
                }
            }
            Goal::Sum => format!("{name} += {text}{END}"),
            Goal::Count => format!("{name}++{END}"),
            Goal::Extreme(which, _) => format!("{name} = Math.{which}({name}, {text}){END}"),
            Goal::Reduce(step, _) if starts_absent(code, sink) => {
                let mut later = Vec::new();
                let (result, _) = self.run(step, &[&(name.clone(), Tightness::Atom), value], &mut later)?;
                later.push(format!("{name} = {result}{END}"));
                step.index.is_none().then_some(())?;
                code.style.either(&format!("{name} === undefined"), &format!("{name} = {text}{END}"), &later.join("\n"))
            }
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
                let stop = if self.results.len() == 1 { format!("\n{stop}") } else { String::new() };
                code.style.when(&[test], &format!("{name} = {found}{END}{stop}"))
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
