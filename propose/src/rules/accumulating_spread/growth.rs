//! From "the accumulator with more in it" to the statements that add that much in place.

use faithful_ir::Named;
use faithful_translate::syntax::{bare, static_key};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use crate::code::shapes::*;
use crate::code::{Code, Node, Shape, is_mutating};
use crate::patch::{END, Edit};

/// One thing that is added to an array, and whether it is spread.
pub type Item<'a> = (&'a Expr, bool);

/// The array that `expr` starts with, and what follows it: `[...base, a]` or `base.concat(a)`.
pub fn appended<'a>(code: &Code<'a>, expr: &'a Expr) -> Option<(&'a Expr, Vec<Item<'a>>)> {
    if let Some(all) = items(expr) {
        let (&(base, true), rest) = all.split_first()? else { return None };
        return Some((base, rest.to_vec()));
    }
    let concat = method_call(expr).filter(|method| method.name == "concat" && !method.is_optional)?;
    let mut added = Vec::new();
    for argument in concat.arguments {
        // `concat` opens an array and adds anything else whole, so the type must say which this is.
        let shapes = code.shapes_of(argument);
        let is_whole =
            bare(argument).is_object() || !shapes.iter().any(|shape| matches!(shape, Shape::Array(_) | Shape::Unknown));
        let is_array = shapes.iter().all(|shape| matches!(shape, Shape::Array(_)));
        added.extend(items(argument).or_else(|| (is_whole || is_array).then(|| vec![(argument, !is_whole)]))?);
    }
    Some((concat.receiver, added))
}

pub fn items(expr: &Expr) -> Option<Vec<Item<'_>>> {
    bare(expr)
        .as_array()?
        .elems
        .iter()
        .map(|element| element.as_ref().map(|element| (&*element.expr, element.spread.is_some())))
        .collect()
}

/// Statements that call `method` on `target` for each item. A spread becomes a loop, since arguments are limited in number.
pub fn additions<'a>(
    code: &Code<'a>,
    target: &str,
    method: &str,
    added: &[Item<'a>],
    text: impl Fn(&'a Expr) -> String,
) -> String {
    let runs = added.chunk_by(|left, right| !left.1 && !right.1 && method == "push").map(|run| match run {
        [(many, true)] => {
            let element = code.element_name(many, many.span());
            code.style.clause(
                &format!("for (const {element} of {})", text(many)),
                &format!("{target}.{method}({element}){END}"),
            )
        }
        _ => format!("{target}.{method}({}){END}", run.iter().map(|(one, _)| text(one)).collect::<Vec<_>>().join(", ")),
    });
    runs.collect::<Vec<_>>().join("\n")
}

/// `if (test) then else otherwise`, where either may be empty.
pub fn chosen<'a>(
    code: &Code<'a>,
    test: &'a Expr,
    then: &str,
    otherwise: &str,
    text: impl Fn(&'a Expr) -> String,
) -> String {
    let test = test.unwrap_parens();
    let negated = match test {
        Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => text(arg.unwrap_parens()),
        _ => format!("!{}", parenthesised(text(test), tightness(test), Tightness::Unary)),
    };
    match (then.is_empty(), otherwise.is_empty()) {
        (true, false) => code.style.when(&[negated], otherwise),
        (false, true) => code.style.when(&[text(test)], then),
        _ => code.style.either(&text(test), then, otherwise),
    }
}

pub struct Accumulator<'a, 'c> {
    pub code: &'c Code<'a>,
    id: Id,
    /// What it is called in the new code.
    pub name: &'c str,
    pub start: &'a Expr,
    /// A variable that each change sets.
    pub flag: Option<String>,
    /// The uses that are simply its next value.
    results: Vec<Span>,
    /// The expressions that have become changes in place.
    steps: Vec<Span>,
    /// Statements that give it a new value, so that the old one may be kept just before.
    restarts: Vec<&'a Stmt>,
    pub grows: bool,
    pub is_reassigned: bool,
}

impl<'a, 'c> Accumulator<'a, 'c> {
    pub fn new(code: &'c Code<'a>, id: Id, name: &'c str, start: &'a Expr) -> Self {
        Self {
            code,
            id,
            name,
            start,
            flag: None,
            results: vec![],
            steps: vec![],
            restarts: vec![],
            grows: false,
            is_reassigned: false,
        }
    }

    pub fn renamings(&self, node: Node<'a>) -> Vec<Edit> {
        self.code.substitutions(node, |found| (found.to_id() == self.id).then(|| (self.name.into(), Tightness::Atom)))
    }

    pub fn text(&self, expr: &'a Expr) -> String {
        self.code.render(expr.span(), self.renamings(expr.into()))
    }

    pub fn is(&self, expr: &Expr) -> bool {
        is_variable(expr, &self.id)
    }

    pub fn restart(&mut self, stmt: &'a Stmt, value: &'a Expr) {
        self.is_reassigned = true;
        self.restarts.extend((!self.code.mentions(value, &self.id)).then_some(stmt));
    }

    /// The statements that give the accumulator the value of `next`.
    pub fn step(&mut self, next: &'a Expr) -> Option<String> {
        if self.is(next) {
            self.results.push(bare(next).span());
            return Some(String::new());
        }
        if let Expr::Cond(choice) = bare(next) {
            let (then, otherwise) = (self.step(&choice.cons)?, self.step(&choice.alt)?);
            return Some(chosen(self.code, &choice.test, &then, &otherwise, |part| self.text(part)));
        }
        let text = match bare(next) {
            Expr::Object(object) => self.object(object),
            _ => self.collection(next).or_else(|| self.array(next)).or_else(|| self.assigned(next)),
        }?;
        self.steps.push(next.span());
        self.grows = true;
        Some(text + &self.flag.as_ref().map(|flag| format!("\n{flag} = true{END}")).unwrap_or_default())
    }

    fn is_borrowed(&self) -> bool {
        !self.code.is_fresh(self.start)
    }

    /// `Object.assign({}, acc, more)`
    fn assigned(&self, next: &'a Expr) -> Option<String> {
        let assign =
            method_call(next).filter(|it| it.name == "assign" && global_name(it.receiver) == Some("Object"))?;
        let [empty, own, more] = assign.arguments[..] else { return None };
        (bare(empty).as_object()?.props.is_empty() && self.is(own) && bare(self.start).is_object())
            .then(|| format!("Object.assign({}, {}){END}", self.name, self.text(more)))
    }

    /// Whether the items can be added one after another, though each was computed from the old value.
    fn are_independent(&self, added: &[Item<'a>]) -> bool {
        let is_one_call = added.iter().all(|(_, spread)| !spread);
        let may_be_itself = added
            .iter()
            .any(|&(item, spread)| spread && self.code.mentions(item, &self.id) && !self.code.is_fresh(item));
        !added.is_empty()
            && !may_be_itself
            && (is_one_call || added.iter().skip(1).all(|&(item, _)| !self.code.mentions(item, &self.id)))
    }

    fn array(&self, next: &'a Expr) -> Option<String> {
        // A string has `concat` too, and spreads into its characters.
        if construction(self.start).is_some_and(|(class, _)| class != "Array")
            || bare(self.start).is_object()
            || self.is_borrowed() && !self.code.is_array(self.start)
            || self.code.shapes_of(self.start).contains(&Shape::String)
        {
            return None;
        }
        if let Some((_, added)) = appended(self.code, next).filter(|(base, _)| self.is(base)) {
            return self
                .are_independent(&added)
                .then(|| additions(self.code, self.name, "push", &added, |item| self.text(item)));
        }
        if let Some((base, added)) = appended(self.code, next)
            && let [(last, false)] = added[..]
        {
            return self.replacing_last(base, last);
        }
        let all = items(next)?;
        let (&(base, true), first) = all.split_last()? else { return None };
        let list =
            first.iter().map(|&(item, spread)| (!spread).then(|| self.text(item))).collect::<Option<Vec<_>>>()?;
        (self.is(base) && !list.is_empty()).then(|| format!("{}.unshift({}){END}", self.name, list.join(", ")))
    }

    /// `new Set([...acc, x])`, `new Map([...acc, [k, v]])` and `new Map(acc).set(k, v)`.
    fn collection(&self, next: &'a Expr) -> Option<String> {
        let (kind, _) = construction(self.start)?;
        let method = method_call(next).filter(|method| matches!(method.name, "set" | "add"));
        let (class, arguments) = construction(method.as_ref().map_or(next, |method| method.receiver))?;
        let [source] = arguments[..] else { return None };
        let call = |name: &str, arguments: &[&'a Expr]| {
            format!(
                "{}.{name}({}){END}",
                self.name,
                arguments.iter().map(|one| self.text(one)).collect::<Vec<_>>().join(", ")
            )
        };
        if let Some(method) = method {
            return (class == kind && self.is(source)).then(|| call(method.name, &method.arguments));
        }
        let (_, added) = appended(self.code, source)
            .filter(|(base, added)| class == kind && self.is(base) && self.are_independent(added))?;
        match (class, &added[..]) {
            ("Set", [_]) => Some(additions(self.code, self.name, "add", &added, |item| self.text(item))),
            ("Map", [(entry, false)]) => match items(entry)?[..] {
                [(key, false), (value, false)] => Some(call("set", &[key, value])),
                _ => None,
            },
            _ => None,
        }
    }

    fn object(&mut self, object: &'a ObjectLit) -> Option<String> {
        let (first, rest) = object.props.split_first()?;
        // One copy of a borrowed object pays only if the steps give it more keys.
        let is_named = |property: &PropOrSpread| {
            property.as_prop().is_some_and(|it| it.as_key_value().is_none_or(|pair| !pair.key.is_computed()))
        };
        let is_object = if self.is_borrowed() { !rest.iter().all(is_named) } else { bare(self.start).is_object() };
        if !self.is(&first.as_spread()?.expr) || rest.is_empty() || !is_object {
            return None;
        }
        let (mut statements, mut written) = (Vec::new(), Vec::<Option<String>>::new());
        for property in rest {
            // Each value was computed from the old accumulator, so it must not read what is already assigned.
            let uses = self.code.uses(&self.id).iter().filter(|found| property.span().contains(found.span()));
            let mut read = uses.map(|found| static_key(&access(self.code.tree.user(found.expr()?)?.expr()?)?.prop));
            if read.any(|field| written.iter().any(|earlier| earlier.is_none() || field.is_none() || *earlier == field))
            {
                return None;
            }
            let (name, text) = self.property(property, rest.len() > 1)?;
            written.push(name);
            statements.push(text);
        }
        Some(statements.join("\n"))
    }

    /// The field's name if it is known, and the statements that set it.
    fn property(&mut self, property: &'a PropOrSpread, is_one_of_several: bool) -> Option<(Option<String>, String)> {
        let (code, name, quote) = (self.code, self.name, self.code.style.quote);
        if let Some((test, only)) = property.as_spread().and_then(|spread| optional_property(&spread.expr)) {
            let (key, text) = self.property(only, is_one_of_several)?;
            return Some((key, code.style.when(&[self.text(test)], &text)));
        }
        let mut naming = String::new();
        let mut named = |text: String, expr: &'a Expr, wish: &str| {
            if is_path(expr) {
                return text;
            }
            let own = code.fresh(
                &if is_one_of_several { format!("{wish}{}", expr.span().lo.0) } else { wish.into() },
                expr.span(),
            );
            naming += &format!("const {own} = {text}{END}\n");
            own
        };
        let (test, fallback, direct) = match property {
            PropOrSpread::Spread(spread) if code.assumes(Named::PlainKeys) && code.is_input(&spread.expr) => {
                return Some((None, format!("Object.assign({name}, {}){END}", self.text(&spread.expr))));
            }
            PropOrSpread::Spread(spread) => {
                let more = named(self.text(&spread.expr), &spread.expr, "more");
                (
                    format!("{more} && Object.hasOwn({more}, {quote}__proto__{quote})"),
                    format!("...{more}"),
                    format!("Object.assign({name}, {more})"),
                )
            }
            PropOrSpread::Prop(property) => match &**property {
                Prop::Shorthand(field) if field.sym != "__proto__" => {
                    return Some((Some(field.sym.to_string()), format!("{name}.{0} = {0}{END}", field.sym)));
                }
                Prop::KeyValue(KeyValueProp { key: PropName::Ident(field), value }) if field.sym != "__proto__" => {
                    return Some((
                        Some(field.sym.to_string()),
                        format!("{name}.{} = {}{END}", field.sym, self.text(value)),
                    ));
                }
                Prop::KeyValue(KeyValueProp { key: PropName::Computed(key), value }) => {
                    if !self.may_be_proto(&key.expr) || self.spreads_own_slot(&key.expr, value) {
                        return Some((None, format!("{name}[{}] = {}{END}", self.text(&key.expr), self.text(value))));
                    }
                    let (key, value) =
                        (named(self.text(&key.expr), &key.expr, "key"), named(self.text(value), value, "value"));
                    (
                        format!("{key} === {quote}__proto__{quote}"),
                        format!("[{key}]: {value}"),
                        format!("{name}[{key}] = {value}"),
                    )
                }
                _ => return None,
            },
        };
        self.is_reassigned = true;
        let choice =
            code.style.either(&test, &format!("{name} = {{ ...{name}, {fallback} }}{END}"), &format!("{direct}{END}"));
        Some((
            None,
            format!("{naming}// Assigning to {quote}__proto__{quote} would set the prototype, not a key.\n{choice}"),
        ))
    }

    fn may_be_proto(&self, key: &'a Expr) -> bool {
        let code = self.code;
        let is_excluded = |expression: &String| {
            code.noun(key).is_some_and(|noun| expression.contains(&noun) && expression.contains("__proto__"))
        };
        let has_other_text = |template: &Tpl| template.quasis.iter().any(|quasi| !"__proto__".contains(&*quasi.raw));
        let could_be = |shape: &Shape| {
            matches!(shape, Shape::String | Shape::Unknown)
                || matches!(shape, Shape::Word(word) if word.contains("__proto__"))
        };
        let is_assumed = code.is_input(key)
            && (code.assumes(Named::PlainKeys) || code.setting.assumptions.expressions.iter().any(is_excluded));
        !is_assumed
            && !code.resolved(key).as_tpl().is_some_and(has_other_text)
            && code.shapes_of(key).iter().any(could_be)
    }

    /// For `__proto__`, `[...(acc[key] ?? []), x]` throws before anything is assigned.
    fn spreads_own_slot(&self, key: &'a Expr, value: &'a Expr) -> bool {
        let slot = super::slots::extension(self.code, value).and_then(|extension| access(extension.slot));
        slot.is_some_and(|slot| {
            self.is(&slot.obj) && slot.prop.as_computed().is_some_and(|own| self.code.alike(&own.expr, key))
        })
    }

    /// Whether no use within `span` can see, later on, a change that is made in place.
    pub fn is_unshared(&self, span: Span) -> bool {
        let code = self.code;
        code.uses(&self.id).iter().filter(|found| span.contains(found.span())).all(|&found| {
            let Some(expr) = found.expr() else { return self.is_handed_over(found) };
            let functions = code
                .tree
                .ancestors(found)
                .filter_map(Node::function)
                .take_while(|function| span.contains(function.span()) && function.span() != span);
            let is_deferred = functions.into_iter().any(|function| code.iteration(function).is_none());
            let iteration = code
                .call_on(expr)
                .map(|method| method.expr.span())
                .or_else(|| code.tree.user(expr)?.stmt()?.as_for_of().map(|stmt| stmt.span));
            let is_iterated_meanwhile = iteration.is_some_and(|outer| {
                self.steps.iter().any(|step| {
                    outer.contains(*step) && outer != *step && !code.slice(step).contains(code.slice(&outer))
                })
            });
            let is_read =
                code.only_reads(found) && code.named(expr).is_none() && !is_deferred && !is_iterated_meanwhile;
            let is_own_change = matches!(code.tree.user(expr), Some(Node::Place(_)))
                || code.call_on(expr).is_some_and(|method| {
                    let is_dropped = code.tree.user(method.expr).and_then(Node::stmt).is_some_and(Stmt::is_expr);
                    method.name == "push" || is_dropped && is_mutating(method.name)
                });
            self.results.contains(&found.span())
                || is_read
                || is_own_change && !self.is_borrowed()
                || self.is_handed_over(found)
        })
    }

    /// `batches.push(batch); batch = [];`
    fn is_handed_over(&self, found: Node<'a>) -> bool {
        let next = self.code.anchor(found).and_then(|stmt| self.code.onward(stmt).get(1).copied());
        self.restarts.iter().any(|restart| Some(Node::Stmt(restart)) == next)
    }
}

/// The test and the property of `test && { key: value }` or `test ? { key: value } : {}`.
fn optional_property(expr: &Expr) -> Option<(&Expr, &PropOrSpread)> {
    let (test, object) = match bare(expr) {
        Expr::Cond(choice) if bare(&choice.alt).as_object()?.props.is_empty() => (&choice.test, &choice.cons),
        Expr::Bin(both) if both.op == BinaryOp::LogicalAnd => (&both.left, &both.right),
        _ => return None,
    };
    let [only] = &bare(object).as_object()?.props[..] else { return None };
    Some((test.unwrap_parens(), only))
}
