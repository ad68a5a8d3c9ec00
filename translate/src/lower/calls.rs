//! Calls. A function whose text is known is inlined; one that came in as an argument is logged.

use std::{mem, rc::Rc};

use faithful_ir::{Element, Kind, Label, Named, Primitive as P, Signature, Slot, Type};
use swc_common::Span;
use swc_ecma_ast::{ArrowExpr, ArrowFunctionBody, Decl, Expr, ExprOrSpread, ForHead, Function, Pat, Stmt};

use super::{
    Lowerer, Role,
    assignments::Binding,
    declared::union,
    kinds::Kinds,
    prelude,
    refusal::{Code, Lowered, Stop},
    scope::{Scope, bound},
    stack::Demand,
    state::Val,
    statements::Target,
    term::{Node, Term},
    writes::Edit,
};
use crate::Unit;

/// A function that takes a function may be inside itself this often, as `each(xs, x => each(x, f))` is, before it counts as recursive.
const MOST_REENTRIES: usize = 3;
const DEEPEST_CALL: usize = 120;

/// What belongs to one inlined call.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub scope: Rc<Scope>,
    pub returns: Option<Label>,
    pub targets: Vec<Target>,
    pub in_prelude: bool,
}

#[derive(Debug)]
pub struct Closure<'a> {
    pub parameters: Vec<&'a Pat>,
    pub body: Body<'a>,
    pub span: Span,
    /// Where it was made.
    pub frame: Frame,
}

#[derive(Debug)]
pub enum Body<'a> {
    Statements(&'a [Stmt]),
    Expression(&'a Expr),
    /// Of a `for…of`. Its `break` and `return` are those of the code around it.
    Loop(&'a ForHead, &'a Stmt, Vec<String>),
    Unsupported,
}

/// Each evaluation of a function expression makes another function.
impl PartialEq for Closure<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<'a> Closure<'a> {
    pub fn of(function: &'a Function, frame: &Frame) -> Self {
        let body = function.body.as_ref().filter(|_| !function.is_async && !function.is_generator);
        Self {
            parameters: function.params.iter().map(|param| &param.pat).collect(),
            body: body.map_or(Body::Unsupported, |body| Body::Statements(&body.stmts)),
            span: function.span,
            frame: frame.clone(),
        }
    }

    pub fn builtin(function: &'a Function) -> Self {
        Self::of(function, &Frame { in_prelude: true, ..Frame::default() })
    }

    pub fn arrow(arrow: &'a ArrowExpr, frame: &Frame) -> Self {
        let body = match &*arrow.body {
            _ if arrow.is_async => Body::Unsupported,
            ArrowFunctionBody::FunctionBody(body) => Body::Statements(&body.stmts),
            ArrowFunctionBody::Expr(expr) => Body::Expression(expr),
        };
        Self { parameters: arrow.params.iter().collect(), body, span: arrow.span, frame: frame.clone() }
    }

    pub fn loop_body(head: &'a ForHead, body: &'a Stmt, names: &[String], frame: &Frame) -> Self {
        let span = swc_common::Spanned::span(head);
        Self { parameters: Vec::new(), body: Body::Loop(head, body, names.to_vec()), span, frame: frame.clone() }
    }
}

#[derive(Clone, Default)]
pub struct Arguments<'a> {
    pub fixed: Vec<Val<'a>>,
    /// An array of further arguments, whose number is not known.
    pub spread: Option<Val<'a>>,
}

impl<'a> Arguments<'a> {
    pub fn of(fixed: Vec<Val<'a>>) -> Self {
        Self { fixed, spread: None }
    }

    pub fn after(mut self, first: Val<'a>) -> Self {
        self.fixed.insert(0, first);
        self
    }
}

/// Whether the function might tell a missing argument from `undefined`, where the signature allows both.
pub fn counts_arguments(unit: &Unit, signature: &Signature) -> bool {
    let is_target = |ident: &swc_ecma_ast::Ident| ident.to_id() == *unit.target();
    let parameters = unit.items().iter().find_map(|item| match item.as_decl()? {
        Decl::Fn(declared) if is_target(&declared.ident) => {
            Some(declared.function.params.iter().map(|p| &p.pat).collect())
        }
        Decl::Var(all) => match all
            .decls
            .iter()
            .find(|one| one.name.as_ident().is_some_and(|name| is_target(name)))?
            .init
            .as_deref()?
        {
            Expr::Arrow(arrow) => Some(arrow.params.iter().collect::<Vec<_>>()),
            Expr::Fn(function) => Some(function.function.params.iter().map(|p| &p.pat).collect()),
            _ => None,
        },
        _ => None,
    });
    let rest_from = parameters.map_or(Some(0), |all| all.iter().position(|pattern| pattern.is_rest()));
    rest_from.is_some_and(|from| {
        let mut covered = signature.overloads.iter().flat_map(|overload| overload.parameters.iter().skip(from));
        signature.overloads.len() > 1 || covered.any(|parameter| parameter.optional && !parameter.rest)
    })
}

impl<'a> Lowerer<'a> {
    pub(super) fn arguments(&mut self, written: &'a [ExprOrSpread]) -> Lowered<Arguments<'a>> {
        let mut all = Arguments::default();
        for argument in written {
            let value = self.expression(&argument.expr)?;
            match (argument.spread, &all.spread) {
                (None, None) => all.fixed.push(value),
                (None, Some(more)) => self.write(more, Kind::Array, &Edit::Add(value))?,
                (Some(_), None) if let Some(items) = self.unpacked(&value)? => all.fixed.extend(items),
                (Some(_), more) => {
                    let more = more.clone().map_or_else(|| self.array_of(&[]), Ok)?;
                    all.spread = Some(more.clone());
                    self.call_helper("spread", vec![more, value])?;
                }
            }
        }
        self.check_spread(&all)?;
        Ok(all)
    }

    fn check_spread(&mut self, arguments: &Arguments<'a>) -> Lowered<()> {
        let Some(more) = arguments.spread.as_ref().filter(|_| !self.frame.in_prelude) else { return Ok(()) };
        let items = self.open(more, Kinds::ARRAY)?.contents;
        self.demand_stack(Demand::Spread, items)
    }

    /// The items of a tuple whose length is known.
    pub(super) fn unpacked(&mut self, value: &Val<'a>) -> Lowered<Option<Vec<Val<'a>>>> {
        match value {
            Val::Pack(items) => Ok(Some(items.to_vec())),
            Val::Plain(_) | Val::Cell(_) if self.read(value)?.shape.all_kinds() == Kinds::ARRAY => {
                let length = self.open(value, Kinds::ARRAY)?.inner.length;
                length.map(|length| (0..length).map(|at| self.item(value, at)).collect()).transpose()
            }
            _ => Ok(None),
        }
    }

    pub(super) fn call(&mut self, callee: &Val<'a>, arguments: Arguments<'a>) -> Lowered<Val<'a>> {
        match callee {
            Val::Function(closure) => self.call_closure(closure, arguments),
            Val::Builtin(name) => self.call_builtin(name, arguments),
            Val::OneOf(which, options) => self.call_one_of(*which, options, 0, &arguments),
            _ => self.call_data(callee, None, arguments),
        }
    }

    fn call_one_of(
        &mut self,
        which: Term,
        options: &[Val<'a>],
        at: usize,
        arguments: &Arguments<'a>,
    ) -> Lowered<Val<'a>> {
        let t = self.t;
        let is_meant = t.or(t.bool(at + 1 == options.len()), t.apply(P::NumEq, [which, t.num(at as f64)]));
        let later = |this: &mut Self| this.call_one_of(which, options, at + 1, arguments);
        self.branch(is_meant, |this| this.call(&options[at], arguments.clone()), later)
    }

    pub(super) fn call_helper(&mut self, name: &str, arguments: Vec<Val<'a>>) -> Lowered<Val<'a>> {
        let helper = prelude::helper(name).ok_or_else(|| self.refusal(Code::Builtin, "the prelude is damaged"))?;
        self.call(&helper, Arguments::of(arguments))
    }

    pub(super) fn call_builtin(&mut self, name: &str, arguments: Arguments<'a>) -> Lowered<Val<'a>> {
        if let Some(intrinsic) = name.strip_prefix("$.").filter(|_| self.frame.in_prelude) {
            return self.intrinsic(intrinsic, arguments);
        }
        if let Some((function, how @ ("call" | "apply"))) =
            name.rsplit_once('.').filter(|_| !prelude::is_function(name))
        {
            return self.call_through(&Val::Builtin(function.into()), how, arguments);
        }
        // One entry serves all classes of typed array, and one all classes of error. It gets the class first.
        let class = name.trim_start_matches("new ").split('.').next().unwrap_or_default();
        let (name, arguments) = match class {
            _ if Element::ALL.iter().any(|element| element.class() == class) => {
                (&*name.replace(class, "TypedArray"), arguments.after(Val::Builtin(class.into())))
            }
            "Error" | "TypeError" | "RangeError" | "SyntaxError" | "ReferenceError" | "URIError" | "EvalError"
                if !name.contains('.') =>
            {
                ("new Error", arguments.after(self.text(class.into())))
            }
            _ => (name, arguments),
        };
        let Some(closure) = prelude::builtin(name) else { return self.call_shared(name, arguments) };
        // An extra argument may be `thisArg`, which a callback of the caller's can see.
        let has_extra = !closure.parameters.iter().any(|pattern| pattern.is_rest())
            && (arguments.fixed.len() > closure.parameters.len() || arguments.spread.is_some());
        if has_extra && (name.contains('#') || name.ends_with(".from")) {
            return Err(self.refusal(Code::Builtin, format!("`{name}` has no model with these arguments")));
        }
        self.inline(&closure, arguments)
    }

    /// `f.call(self, …)` and `f.apply(self, […])`, for a function whose text is known. Such a one never reads `this`.
    pub(super) fn call_through(
        &mut self,
        function: &Val<'a>,
        how: &str,
        mut arguments: Arguments<'a>,
    ) -> Lowered<Val<'a>> {
        if arguments.fixed.is_empty() || (how == "apply" && arguments.fixed.len() != 2) {
            return self.unsupported(&format!("this use of `{how}`"));
        }
        let receiver = arguments.fixed.remove(0);
        if how == "apply" {
            let list = arguments.fixed.remove(0);
            arguments = match self.unpacked(&list)? {
                Some(items) => Arguments::of(items),
                None => Arguments { fixed: Vec::new(), spread: Some(self.call_helper("argumentList", vec![list])?) },
            };
            self.check_spread(&arguments)?;
        }
        match function {
            Val::Builtin(name) if let Some(method) = name.strip_prefix("Array.prototype.") => {
                self.by_kind(&receiver, &format!("`{name}` on"), &[Kinds::ARRAY], &mut |this, _| {
                    this.with_method(&receiver, &this.text(method.into()), &mut |this, method, _| {
                        this.call(&method, arguments.clone().after(receiver.clone()))
                    })
                })
            }
            _ => self.call(function, arguments),
        }
    }

    fn call_closure(&mut self, closure: &Rc<Closure<'a>>, arguments: Arguments<'a>) -> Lowered<Val<'a>> {
        if self.plan.recursive.contains(&closure.span) {
            return self.call_recursive(closure, arguments);
        }
        let takes_function = arguments.fixed.iter().any(|argument| matches!(argument, Val::Function(_)));
        let reentries = self.stack.iter().filter(|(_, callee)| std::ptr::eq(*callee, &**closure)).count();
        if reentries >= if takes_function { MOST_REENTRIES } else { 1 } {
            // The next pass knows this before it enters the function.
            self.effects.borrow_mut().recursive.insert(closure.span);
            return Err(Stop::Left);
        }
        self.inline(closure, arguments)
    }

    fn inline(&mut self, closure: &Closure<'a>, arguments: Arguments<'a>) -> Lowered<Val<'a>> {
        if let Body::Loop(head, body, names) = &closure.body {
            let item = arguments.fixed.into_iter().next().unwrap_or_else(|| self.undefined());
            return self.enter(closure, |this| this.loop_body(head, body, names, item).map(|()| this.undefined()));
        }
        let values = self.parameter_values(closure, &arguments)?;
        self.enter(closure, |this| this.run_body(closure, values))
    }

    /// Runs code in the scope where a function was made.
    pub(super) fn enter(
        &mut self,
        closure: &Closure<'a>,
        run: impl FnOnce(&mut Self) -> Lowered<Val<'a>>,
    ) -> Lowered<Val<'a>> {
        if self.stack.len() > DEEPEST_CALL {
            return Err(self.refusal(Code::TooComplex, format!("calls nest more than {DEEPEST_CALL} deep")));
        }
        let (at, user_at, first_slot) = (self.at, self.user_at, self.made.slots);
        self.stack.push((at, closure));
        let caller = mem::replace(&mut self.frame, closure.frame.clone());
        let result = run(self);
        (self.frame, self.at, self.user_at) = (caller, at, user_at);
        self.stack.pop();
        // Only a function can keep the callee's variables alive. If one does so unseen, it is refused when it reads them.
        if matches!(result, Ok(Val::Plain(_) | Val::Cell(_))) {
            self.state.slots.retain(|slot, _| slot.0 < first_slot);
        }
        result
    }

    /// One value for each parameter. All are fetched before a default value or a pattern can run code.
    pub(super) fn parameter_values(
        &mut self,
        closure: &Closure<'a>,
        arguments: &Arguments<'a>,
    ) -> Lowered<Vec<Val<'a>>> {
        let fetch = |(at, pattern): (usize, &&Pat)| match (arguments.fixed.get(at), &arguments.spread) {
            _ if pattern.is_rest() => self.rest(arguments, at),
            (Some(value), _) => Ok(value.clone()),
            (None, Some(more)) => self.item(more, at - arguments.fixed.len()),
            (None, None) => Ok(self.undefined()),
        };
        closure.parameters.iter().enumerate().map(fetch).collect()
    }

    pub(super) fn run_body(&mut self, closure: &Closure<'a>, values: Vec<Val<'a>>) -> Lowered<Val<'a>> {
        let names: Vec<_> = closure.parameters.iter().flat_map(|pattern| bound(pattern)).collect();
        self.open_scope(names.iter().map(|id| (id.clone(), false)));
        for (pattern, value) in closure.parameters.iter().zip(values) {
            self.bind(pattern.as_rest().map_or(pattern, |rest| &rest.arg), value, Binding::Declare)?;
        }
        match closure.body {
            Body::Expression(expr) => self.expression(expr),
            Body::Statements(body) => self.block(|this, label| {
                (this.frame.returns, this.frame.targets) = (Some(label), Vec::new());
                this.hoist_vars(body, &names);
                this.statements(body).map(|()| this.undefined())
            }),
            _ => self.unsupported("an `async` function or a generator"),
        }
    }

    /// The arguments from a position on.
    fn rest(&mut self, arguments: &Arguments<'a>, from: usize) -> Lowered<Val<'a>> {
        let fixed = arguments.fixed.get(from..).unwrap_or_default();
        let Some(more) = &arguments.spread else { return Ok(Val::Pack(fixed.into())) };
        let skipped = self.t.num(from.saturating_sub(arguments.fixed.len()) as f64);
        let more = self.slice(more, skipped, self.t.num(f64::INFINITY))?;
        if fixed.is_empty() {
            return Ok(more);
        }
        let all = self.array_of(fixed)?;
        self.write(&all, Kind::Array, &Edit::Extend(more, Kinds::ARRAY)).map(|()| all)
    }

    /// Calls a value, which is a callback or no function at all.
    pub(super) fn call_data(
        &mut self,
        callee: &Val<'a>,
        this: Option<&Val<'a>>,
        arguments: Arguments<'a>,
    ) -> Lowered<Val<'a>> {
        self.by_kind(callee, "calling", &[Kinds::FUNCTION, Kinds::ANY - Kinds::FUNCTION], &mut |lowerer, kinds| {
            match kinds {
                Kinds::FUNCTION => lowerer.call_back(callee, this, &arguments),
                _ => lowerer.fail("TypeError"),
            }
        })
    }

    /// Two sides that have made the same calls so far get the same reply, so a reply depends on their number alone.
    fn call_back(&mut self, callee: &Val<'a>, this: Option<&Val<'a>>, arguments: &Arguments<'a>) -> Lowered<Val<'a>> {
        let t = self.t;
        let function = self.read(callee)?;
        let result = union(function.shape.declared.iter().map(|&id| match &*self.declared.get(id) {
            Type::Function { call } if call.result != Type::Undefined => call.result.clone(),
            // A function that is declared `void` may return anything.
            _ => Type::Any,
        }));
        let shape = self.declared.shape(&result);
        let mut list = t.array([]);
        for argument in &arguments.fixed {
            let argument = self.storable(argument.clone())?;
            list =
                t.boxed(Kind::Array, t.apply(P::Push, [t.unboxed(Kind::Array, list), self.release(&argument)?.term]));
        }
        let mut list = t.unboxed(Kind::Array, list);
        if let Some(more) = &arguments.spread {
            let (items, inner) = self.take_contents(more, Kinds::ARRAY)?;
            self.escape(inner.any())?;
            list = t.apply(P::Append, [list, items]);
        }
        self.effects.borrow_mut().exposed = Kinds::ALL;

        let is_pure = self.common.given.named.contains(&Named::PureCallbacks);
        // A pure callback may still make a new object each time, and only the log tells such objects apart.
        let operand = if is_pure && this.is_none() && shape.kinds.within(Kinds::PRIMITIVE - Kinds::SYMBOL) {
            t.boxed(Kind::Array, list)
        } else if self.role == Role::Assumption {
            // Its calls are not the function's, whose replies go by the same numbers.
            return self.stuck("an assumption that calls a callback");
        } else {
            self.effects.borrow_mut().calls_back = true;
            let called = match this {
                Some(this) => t.array([function.term, self.release(this)?.term]),
                None => function.term,
            };
            let entry = t.boxed(Kind::Array, t.apply(P::Append, [t.unboxed(Kind::Array, t.array([called])), list]));
            let at = self.plan.slots.iter().position(|slot| *slot == Slot::Calls);
            let log = at.map_or(t.apply(P::NoItems, []), |at| self.state.observed[at]);
            at.into_iter().for_each(|at| self.state.observed[at] = t.apply(P::Push, [log, entry]));
            t.boxed(Kind::Num, t.apply(P::Length, [log]))
        };
        let id = self.opaque("callback", None, result);
        let operands = vec![function.term, operand];
        let reply = t.intern(Node::Opaque(id, operands.clone()));
        if !is_pure {
            let thrown = self.plain(reply, self.declared.shape(&Type::Any));
            self.guard(t.intern(Node::Throws(id, operands)), |this| this.throw(thrown))?;
        }
        Ok(self.plain(reply, shape))
    }
}
