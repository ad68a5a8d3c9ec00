//! A chain of `filter` and `map` calls that can run one element at a time, and the code that does so.

use faithful_translate::syntax::Callable;
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, capitalised};
use crate::patch::{END, Edit, block, indented};

pub struct Chain<'a, 'c> {
    pub code: &'c Code<'a>,
    pub whole: &'a Expr,
    source: &'a Expr,
    /// In the order in which they run.
    stages: Vec<Stage<'a>>,
    is_backward: bool,
}

struct Stage<'a> {
    call: MethodCall<'a>,
    callback: &'a Expr,
    /// If the callback is one expression over the element.
    lambda: Option<(Lambda<'a>, &'a Expr)>,
}

impl<'a, 'c> Chain<'a, 'c> {
    /// The calls of `methods` at the end of `whole` whose callbacks may be skipped.
    pub fn of(code: &'c Code<'a>, whole: &'a Expr, methods: &[&str]) -> Option<Self> {
        let (mut source, mut stages) = (whole, Vec::new());
        while let Some(call) = method_call(source).filter(|call| methods.contains(&call.name) && !call.is_optional) {
            let [callback] = call.arguments[..] else { break };
            if !code.is_skippable(callback) {
                break;
            }
            source = call.receiver;
            stages.insert(0, Stage { call, callback, lambda: code.lambda(callback) });
            // A stage that looks at its index or its array must see the same array as before.
            if !stages[0].takes_one(code) {
                break;
            }
        }
        (!stages.is_empty()).then_some(Self { code, whole, source, stages, is_backward: false })
    }

    /// The same chain, whose loop starts from the end.
    pub fn backward(self) -> Option<Self> {
        (is_path(self.source) && self.code.is_array(self.source)).then_some(Self { is_backward: true, ..self })
    }

    /// `source.method(…)` with all the filters as one callback.
    pub fn search(&self, method: &str) -> Option<String> {
        let last = &self.stages.last()?.call;
        self.fused(method).or_else(|| Some(self.code.render(last.expr.span(), vec![Edit::new(last.name_span, method)])))
    }

    /// Whether it is one or more filters, and then one other call.
    pub fn is_filtered_search(&self) -> bool {
        self.stages
            .split_last()
            .is_some_and(|(_, before)| !before.is_empty() && before.iter().all(|stage| stage.call.name == "filter"))
    }

    /// As [`Self::search`], if there are several callbacks and each is one expression.
    pub fn fused(&self, method: &str) -> Option<String> {
        let (code, element) = (self.code, self.element());
        let each = self.stages.iter().map(|stage| stage.conditions(code, &element, true)).collect::<Option<Vec<_>>>();
        let conditions = each.filter(|each| each.len() > 1)?.concat();
        let (start, arrow) =
            (format!("{}.{method}(", code.compact(self.source, Tightness::Atom)), code.style.arrow(&element));
        let line = format!("{start}{arrow} {})", conditions.join(" && "));
        let broken =
            || format!("{start}\n{},\n)", indented(&format!("{arrow}\n{}", indented(&conditions.join(" &&\n")))));
        Some(if code.style.fits(&line) { line } else { broken() })
    }

    /// A `for…of` that runs `first`, and then `last` on each value that passes every stage.
    pub fn as_loop(&self, first: &str, needs_value: bool, last: impl Fn(&str) -> String) -> Option<String> {
        let (code, span) = (self.code, self.whole.span());
        let filters = self.stages.iter().rposition(|stage| stage.call.name == "filter");
        let stages = if needs_value { &self.stages[..] } else { &self.stages[..=filters?] };
        let element = self.element();
        let (mut value, mut before, mut body) = (element.clone(), Vec::new(), vec![first.to_string()]);
        let mut guard = Vec::new();
        for (at, stage) in stages.iter().enumerate() {
            // A callback of several statements keeps them, under a name.
            let named = |before: &mut Vec<String>, wish: &str| {
                let function = Callable::of(stage.callback).filter(|_| stage.takes_one(code))?;
                let name = code.fresh(&if at == 0 { wish.into() } else { format!("{wish}{}", at + 1) }, span);
                let parameter = *function.parameters().first()?;
                let mut typing = Vec::new();
                if annotation(parameter).is_none() {
                    let typed = code.slice(parameter).to_string()
                        + &code.typed(format!(": {}", code.element_type(stage.call.receiver)?));
                    typing.push(Edit::new(
                        parameter.span(),
                        if parameter.span().lo == function.span().lo { format!("({typed})") } else { typed },
                    ));
                }
                before.push(format!("const {name} = {}{END}", code.render(stage.callback.span(), typing)));
                Some(format!("{name}({value})"))
            };
            if stage.call.name == "filter" {
                if let Some(passes) = stage
                    .conditions(code, &value, true)
                    .filter(|_| at + 1 == stages.len() && !last(&value).contains('\n'))
                {
                    guard = passes;
                    continue;
                }
                let fails = stage.conditions(code, &value, false).map(|each| each.join(" || "));
                let fails = fails.or_else(|| Some(format!("!{}", named(&mut before, "keep")?)))?;
                body.push(code.style.when(&[fails], &format!("continue{END}")));
                continue;
            }
            let mapped = stage.value(code, &value).or_else(|| named(&mut before, "convert"))?;
            value = match stages.get(at + 1) {
                Some(next) => {
                    let own = next
                        .lambda
                        .as_ref()
                        .and_then(|(lambda, _)| lambda.name())
                        .filter(|name| *name != element && self.is_free(name));
                    let own = own.filter(|name| !body.iter().any(|line| line.starts_with(&format!("const {name} "))));
                    let name = own.map_or_else(
                        || code.fresh(&format!("mapped{}", if at == 0 { String::new() } else { at.to_string() }), span),
                        str::to_string,
                    );
                    body.push(format!("const {name} = {mapped}{END}"));
                    name
                }
                None => mapped,
            };
        }
        body.push(code.style.when(&guard, &last(&value)));
        body.retain(|line| !line.is_empty());
        let head = if self.is_backward {
            let (index, array) = (code.fresh("i", span), code.text(self.source));
            body.insert(0, format!("const {element} = {array}[{index}]{END}"));
            format!("let {index} = {array}.length - 1; {index} >= 0; {index}--")
        } else {
            format!("const {element} of {}", code.compact(self.source, Tightness::Loose))
        };
        before.push(format!("for ({head}) {}", block(&body.join("\n"))));
        Some(before.join("\n"))
    }

    pub fn has_filter(&self) -> bool {
        self.stages.iter().any(|stage| stage.call.name == "filter")
    }

    pub fn result_name(&self) -> String {
        self.code.noun(self.source).map_or("matches".into(), |noun| format!("matching{}", capitalised(&noun)))
    }

    fn is_free(&self, name: &str) -> bool {
        let user = self.code.anchor(self.whole).unwrap_or(self.whole.into());
        !self.code.free_variables(user).iter().any(|id| id.0 == name)
            && !self
                .stages
                .iter()
                .filter_map(|stage| stage.lambda.as_ref())
                .any(|(lambda, _)| lambda.clashes(self.code, name))
    }

    fn element(&self) -> String {
        let own =
            self.stages.first().and_then(|stage| stage.lambda.as_ref()?.0.name()).filter(|name| self.is_free(name));
        own.map_or_else(|| self.code.element_name(self.source, self.whole.span()), str::to_string)
    }
}

impl<'a> Stage<'a> {
    fn takes_one(&self, code: &Code<'a>) -> bool {
        let is_unary = |function: Callable| {
            matches!(function.parameters()[..], [] | [Pat::Ident(_) | Pat::Object(_) | Pat::Array(_)])
        };
        self.lambda.is_some()
            || matches!(global_name(self.callback), Some("Boolean" | "String" | "Number"))
            || code.function(self.callback).is_some_and(is_unary)
    }

    fn value(&self, code: &Code<'a>, element: &str) -> Option<String> {
        match &self.lambda {
            Some((lambda, result)) => Some(lambda.text(code, result, element, Tightness::Loose)),
            None => {
                ident(self.callback).filter(|_| self.takes_one(code)).map(|name| format!("{}({element})", name.sym))
            }
        }
    }

    /// The conditions that must all hold for an element to pass, or those of which one holds if it fails.
    fn conditions(&self, code: &Code<'a>, element: &str, passes: bool) -> Option<Vec<String>> {
        let Some((lambda, result)) = &self.lambda else {
            let test =
                if global_name(self.callback) == Some("Boolean") { element.into() } else { self.value(code, element)? };
            return Some(vec![if passes { test } else { format!("!{test}") }]);
        };
        let each = Condition::all(result, true)
            .into_iter()
            .map(|condition| if passes { condition } else { condition.negated() });
        Some(each.map(|condition| lambda.condition(code, condition, element, Tightness::And)).collect())
    }
}
