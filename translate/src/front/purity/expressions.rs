//! Evaluates expressions on the abstract heap.

use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::calls::Arguments;
use super::heap::{Key, *};
use super::methods::is_builtin_method;
use crate::front::link::static_key;
use crate::front::names::EachIdent;
use crate::front::source::is_global;

/// An array literal of at most this length is taken for a tuple, whose places are told apart.
const TUPLE_LENGTH: usize = 8;

impl<'a> Machine<'a> {
    pub fn eval(&mut self, expr: &'a Expr) -> Values {
        let outer = std::mem::replace(&mut self.span, expr.span());
        let values = self.eval_here(expr, site(expr));
        self.span = outer;
        values
    }

    fn eval_here(&mut self, expr: &'a Expr, here: Site) -> Values {
        match expr {
            Expr::Ident(name) if name.sym == "arguments" && is_global(name) => {
                let all = self.function_frame().map(|frame| self.arguments_from(frame, 0)).unwrap_or_default();
                return one(self.container(here, Kind::List, &all));
            }
            Expr::Ident(name) if is_global(name) => return self.global(&name.sym),
            Expr::Ident(name) => return self.load(&name.to_id()),
            Expr::This(_) => return self.slot(&Key::This),
            Expr::Lit(Lit::Regex(regex)) => {
                let kind = Kind::Regex { global: regex.flags.contains('g'), sticky: regex.flags.contains('y') };
                return one(self.allocate(here, kind));
            }
            Expr::Array(array) => return self.array(array, here),
            Expr::Object(object) => return self.object(object, here),
            Expr::Arrow(arrow) => return self.closure(Code::Arrow(arrow), here),
            Expr::Fn(function) => {
                let closure = self.closure(Code::Function(&function.function), here);
                function.ident.iter().for_each(|name| self.store(name, &closure));
                return closure;
            }
            Expr::Class(class) => return self.class(class.ident.as_ref(), &class.class),
            Expr::Member(access) => return self.member(access, here),
            Expr::SuperProp(access) => return self.super_member(access, here),
            Expr::OptChain(chain) => {
                return match &*chain.base {
                    OptChainBase::Member(access) => self.member(access, here),
                    OptChainBase::Call(call) => {
                        let arguments = self.arguments(&call.args);
                        self.invoke(&call.callee, &arguments, here)
                    }
                };
            }
            Expr::Call(call) => {
                let arguments = self.arguments(&call.args);
                match &call.callee {
                    Callee::Expr(callee) => return self.invoke(callee, &arguments, here),
                    Callee::Super(_) => self.call_super(&arguments, here),
                    Callee::Import(_) => return self.global("import"),
                }
            }
            Expr::New(call) => {
                let (callees, arguments) =
                    (self.eval(&call.callee), self.arguments(call.args.as_deref().unwrap_or_default()));
                return self.construct(&callees, &arguments, here);
            }
            Expr::TaggedTpl(call) => {
                // The array of strings is the same object at every call, but it is frozen.
                let holes: Vec<_> = call.tpl.exprs.iter().map(|hole| self.eval(hole)).collect();
                return self.invoke(&call.tag, &Arguments::of(std::iter::once(Values::new()).chain(holes)), here);
            }
            Expr::Tpl(template) => template.exprs.iter().for_each(|hole| self.operand(hole)),
            Expr::Unary(unary) => match unary.op {
                UnaryOp::Delete => self.assign(&unary.arg, &Values::new()),
                UnaryOp::Bang | UnaryOp::TypeOf | UnaryOp::Void => drop(self.eval(&unary.arg)),
                _ => self.operand(&unary.arg),
            },
            Expr::Update(update) => {
                self.operand(&update.arg);
                self.assign(&update.arg, &Values::new());
            }
            Expr::Bin(binary) => return self.binary(binary, here),
            Expr::Assign(assignment) => return self.assignment(assignment, here),
            Expr::Cond(choice) => {
                self.eval(&choice.test);
                return union(self.eval(&choice.cons), self.eval(&choice.alt));
            }
            Expr::Seq(sequence) => return sequence.exprs.iter().fold(Values::new(), |_, part| self.eval(part)),
            Expr::Paren(inner) => return self.eval(&inner.expr),
            Expr::Await(inner) => {
                self.note(Event::Effect(Effect::Asynchronous));
                return self.eval(&inner.arg);
            }
            Expr::Yield(YieldExpr { arg, delegate, .. }) => {
                let mut yielded = arg.as_ref().map(|value| self.eval(value)).unwrap_or_default();
                if *delegate {
                    yielded = self.iterate(&yielded, here);
                }
                self.add(self.frames[self.running].slots, Key::Yielded, &yielded);
                return union(self.outside(), yielded);
            }
            Expr::MetaProp(meta) if meta.kind == MetaPropKind::ImportMeta => return self.global("import.meta"),
            Expr::MetaProp(_) => {
                let this = self.slot(&Key::This);
                return self.read(&this, &"constructor".into(), here);
            }
            Expr::JSXElement(element) => self.element(element),
            Expr::JSXFragment(fragment) => self.children(&fragment.children),
            _ => {}
        }
        Values::new()
    }

    fn operand(&mut self, expr: &'a Expr) {
        let values = self.eval(expr);
        self.convert(&values, site(expr));
    }

    fn binary(&mut self, binary: &'a BinExpr, here: Site) -> Values {
        let (left, right) = (self.eval(&binary.left), self.eval(&binary.right));
        let is_nullish = |side: &Expr| side.is_null() || side.is_ident_ref_to("undefined");
        match binary.op {
            BinaryOp::LogicalAnd | BinaryOp::LogicalOr | BinaryOp::NullishCoalescing => return union(left, right),
            BinaryOp::EqEqEq | BinaryOp::NotEqEq => {}
            BinaryOp::EqEq | BinaryOp::NotEq if is_nullish(&binary.left) || is_nullish(&binary.right) => {}
            BinaryOp::In => {
                for object in objects(&right) {
                    self.prototype_chain(object).into_iter().for_each(|holder| self.note_read(holder, Key::Any));
                }
            }
            BinaryOp::InstanceOf => {
                let checks =
                    objects(&right).into_iter().flat_map(|class| self.get(class, &"@@hasInstance".into())).collect();
                self.call(&checks, &right, &Arguments::of([left]), here);
            }
            _ => self.convert(&union(left, right), here),
        }
        Values::new()
    }

    pub fn load(&mut self, id: &Id) -> Values {
        let Some(cell) = self.variable(id) else {
            let known = self.unread.iter().position(|known| known == id);
            let index = known.unwrap_or(self.unread.len());
            self.unread.extend(known.is_none().then(|| id.clone()));
            if self.surroundings.foreign.contains_key(id) {
                self.note(Event::Need(index));
            }
            return [Value::Unread(index)].into();
        };
        if matches!(self.objects[cell].kind, Kind::Variable { reassigned: true }) {
            self.note_read(cell, Key::Content);
        }
        match self.replaced.iter().rfind(|(known, _)| *known == cell) {
            Some(&(_, since)) => union(self.get(cell, &Key::Since(since)), self.get(cell, &Key::Intruded)),
            None => self.get(cell, &Key::Content),
        }
    }

    pub fn store(&mut self, name: &Ident, values: &Values) {
        match self.variable(&name.to_id()) {
            Some(cell) => {
                self.note_write(cell, Key::Content);
                self.add(cell, Key::Content, values);
                if !self.is_own(name) {
                    self.add(cell, Key::Intruded, values);
                }
                for (_, since) in self.replaced.clone().into_iter().filter(|(known, _)| *known == cell) {
                    self.add(cell, Key::Since(since), values);
                }
            }
            None => {
                self.note(Event::Effect(Effect::Global((*name.sym).into())));
                self.release(values, site(name));
            }
        }
    }

    fn function_frame(&self) -> Option<usize> {
        self.scopes().find(|&frame| !matches!(self.frames[frame].code, Code::Arrow(_)))
    }

    /// `this`, which arrows take from around them.
    pub fn slot(&mut self, key: &Key) -> Values {
        self.function_frame().map(|frame| self.get(self.frames[frame].slots, key)).unwrap_or_default()
    }

    pub fn assign(&mut self, target: &'a Expr, values: &Values) {
        match (target, accessed(target)) {
            (Expr::Ident(name), _) => self.store(name, values),
            (_, Some(access)) => self.assign_member(access, values),
            _ => drop(self.eval(target)),
        }
    }

    fn assign_member(&mut self, access: &'a MemberExpr, values: &Values) {
        let (targets, key) = (self.eval(&access.obj), self.member_key(&access.prop));
        self.write(&targets, &key, values, site(access));
    }

    fn assignment(&mut self, assignment: &'a AssignExpr, here: Site) -> Values {
        let mut values = self.eval(&assignment.right);
        let old = match &assignment.left {
            _ if assignment.op == AssignOp::Assign => Values::new(),
            AssignTarget::Simple(SimpleAssignTarget::Ident(name)) => self.load(&name.to_id()),
            AssignTarget::Simple(SimpleAssignTarget::Member(access)) => self.member(access, here),
            _ => Values::new(),
        };
        if assignment.op != AssignOp::Assign && !assignment.op.may_short_circuit() {
            self.convert(&union(old.clone(), std::mem::take(&mut values)), here);
        }
        match &assignment.left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(name)) => self.store(name, &values),
            AssignTarget::Simple(SimpleAssignTarget::Member(access)) => self.assign_member(access, &values),
            AssignTarget::Simple(SimpleAssignTarget::Paren(inner)) => self.assign(inner.expr.unwrap_parens(), &values),
            AssignTarget::Simple(_) => {
                let this = self.slot(&Key::This);
                self.write(&this, &Key::Any, &values, here);
            }
            AssignTarget::Pat(AssignTargetPat::Array(pattern)) => self.bind_array(pattern, &values),
            AssignTarget::Pat(AssignTargetPat::Object(pattern)) => self.bind_object(pattern, &values),
            AssignTarget::Pat(AssignTargetPat::Invalid(_)) => {}
        }
        if assignment.op.may_short_circuit() { union(old, values) } else { values }
    }

    fn member_key(&mut self, prop: &'a MemberProp) -> Key {
        match (prop, static_key(prop)) {
            (_, Some(name)) => name.as_str().into(),
            (MemberProp::Computed(key), _) => self.computed_key(&key.expr),
            _ => Key::Any,
        }
    }

    pub fn computed_key(&mut self, key: &'a Expr) -> Key {
        match key {
            Expr::Lit(Lit::Str(text)) => (*text.value.to_string_lossy()).into(),
            Expr::Lit(Lit::Num(index)) if index.value.fract() == 0.0 && index.value < 1e15 => {
                index.value.to_string().as_str().into()
            }
            Expr::Ident(name) if self.surroundings.keys.contains_key(&name.to_id()) => {
                self.surroundings.keys[&name.to_id()].clone()
            }
            Expr::Member(access) if is_global_named(&access.obj, "Symbol") => {
                static_key(&access.prop).map_or(Key::Any, |name| format!("@@{name}").as_str().into())
            }
            _ => {
                self.operand(key);
                Key::Any
            }
        }
    }

    fn member(&mut self, access: &'a MemberExpr, here: Site) -> Values {
        match (self.member_key(&access.prop), access.obj.as_ident()) {
            (Key::Name(name), _) if is_global_named(&access.obj, "globalThis") => self.global(&name),
            (Key::Name(name), Some(regex)) if &*name == "lastIndex" && self.rewound.contains(&regex.to_id()) => {
                Values::new()
            }
            (key, _) => {
                let holders = self.eval(&access.obj);
                self.read(&holders, &key, here)
            }
        }
    }

    fn arguments(&mut self, written: &'a [ExprOrSpread]) -> Arguments {
        let mut arguments = Arguments::default();
        for argument in written {
            let mut values = self.eval(&argument.expr);
            if argument.spread.is_some() {
                values = self.iterate(&values, site(argument));
                arguments.spread.get_or_insert_default();
            }
            match &mut arguments.spread {
                Some(spread) => spread.extend(values),
                None => arguments.known.push(values),
            }
        }
        let literal = written.get(1).and_then(|second| second.expr.as_lit()?.as_str());
        Arguments { flags: literal.map(|text| text.value.to_string_lossy().into_owned()), ..arguments }
    }

    fn invoke(&mut self, callee: &'a Expr, arguments: &Arguments, here: Site) -> Values {
        let Some(access) = accessed(callee).filter(|access| !is_global_named(&access.obj, "globalThis")) else {
            let this = if callee.is_super_prop() { self.slot(&Key::This) } else { Values::new() };
            let callees = self.eval(callee);
            return self.call(&callees, &this, arguments, here);
        };
        let (receivers, key) = (self.eval(&access.obj), self.member_key(&access.prop));
        let is_rewound = access.obj.as_ident().is_some_and(|regex| self.rewound.contains(&regex.to_id()));
        if is_rewound && (key == "exec".into() || key == "test".into()) {
            return Values::new();
        }
        self.call_member(&receivers, &key, arguments, here)
    }

    pub fn call_member(&mut self, receivers: &Values, key: &Key, arguments: &Arguments, here: Site) -> Values {
        let name = if let Key::Name(name) = key { Some(&**name) } else { None };
        let mut result = Values::new();
        // The empty receiver is any primitive.
        let each = receivers.iter().map(|receiver| Values::from([receiver.clone()]));
        for this in each.chain(receivers.is_empty().then(Values::new)) {
            let mut callees = self.read(&this, key, here);
            match objects(&this).first().map(|&object| self.objects[object].kind) {
                Some(Kind::Outside) if name.is_some_and(is_builtin_method) => {
                    callees.retain(|callee| !this.contains(callee))
                }
                Some(Kind::List | Kind::Map | Kind::Opaque)
                    if name.is_none() && !self.holds_module_function(&callees) =>
                {
                    callees.insert(Value::Method("*".into()));
                }
                None if this.contains(&Value::Host) && name == Some("getRandomValues") => {
                    self.write(&arguments.at(0), &Key::Element, &Values::new(), here);
                }
                // A method that is not modelled, such as `getTime`, still looks at its receiver.
                Some(Kind::Opaque | Kind::Plain) if callees.is_empty() => drop(self.elements(&this)),
                _ => {}
            }
            // Unread data such as `rows.map(…)` calls back with its own contents.
            if this.iter().any(|receiver| matches!(receiver, Value::Host | Value::Unread(_))) {
                self.call(&arguments.all(), &this, &Arguments::any_number_of(this.clone()), here);
            }
            result.extend(self.call(&callees, &this, arguments, here));
        }
        result
    }

    /// Tells `handlers[i](x)` from `list[method](x)`.
    fn holds_module_function(&self, values: &Values) -> bool {
        values.iter().any(|value| match value {
            Value::Object(object) => matches!(
                (self.objects[*object].kind, self.objects[*object].phase),
                (Kind::Closure { .. }, Phase::Init(_))
            ),
            other => matches!(other, Value::Builtin(_)),
        })
    }

    fn array(&mut self, array: &'a ArrayLit, here: Site) -> Values {
        let list = self.allocate(here, Kind::List);
        let is_tuple =
            array.elems.len() <= TUPLE_LENGTH && array.elems.iter().flatten().all(|element| element.spread.is_none());
        for (index, element) in array.elems.iter().enumerate() {
            let Some(element) = element else { continue };
            let mut values = self.eval(&element.expr);
            if element.spread.is_some() {
                values = self.iterate(&values, site(element));
            }
            self.add(list, if is_tuple { index.to_string().as_str().into() } else { Key::Element }, &values);
        }
        one(list)
    }

    fn element(&mut self, element: &'a JSXElement) {
        self.note(Event::Effect(Effect::Jsx));
        let mut given = Values::new();
        for attribute in &element.opening.attrs {
            match attribute {
                JSXAttrOrSpread::SpreadElement(spread) => given.extend(self.eval(&spread.expr)),
                JSXAttrOrSpread::JSXAttr(JSXAttr { value: Some(JSXAttrValue::JSXExprContainer(hole)), .. }) => {
                    if let JSXExpr::Expr(value) = &hole.expr {
                        given.extend(self.eval(value));
                    }
                }
                JSXAttrOrSpread::JSXAttr(_) => {}
            }
        }
        element.opening.name.visit_with(&mut EachIdent(|component: &Ident| {
            if !is_global(component) && component.sym.starts_with(char::is_uppercase) {
                given.extend(self.load(&component.to_id()));
            }
        }));
        self.release(&given, site(element));
        self.children(&element.children);
    }

    fn children(&mut self, children: &'a [JSXElementChild]) {
        self.note(Event::Effect(Effect::Jsx));
        for child in children {
            match child {
                JSXElementChild::JSXExprContainer(JSXExprContainer { expr: JSXExpr::Expr(hole), .. }) => {
                    let given = self.eval(hole);
                    self.release(&given, site(child));
                }
                JSXElementChild::JSXElement(element) => self.element(element),
                JSXElementChild::JSXFragment(fragment) => self.children(&fragment.children),
                _ => {}
            }
        }
    }
}

/// The property name that `const name = "text"` or `const name = Symbol.for("text")` stands for.
pub(super) fn constant_key(stmt: &Stmt) -> Option<(Id, Key)> {
    let declarator = stmt.as_decl()?.as_var().filter(|decl| decl.kind == VarDeclKind::Const)?.decls.first()?;
    let (prefix, text) = match declarator.init.as_deref()? {
        Expr::Call(call) if is_global_named(&call.callee.as_expr()?.as_member()?.obj, "Symbol") => {
            ("@@@", &*call.args.first()?.expr)
        }
        other => ("", other),
    };
    let name = format!("{prefix}{}", text.as_lit()?.as_str()?.value.to_string_lossy());
    Some((declarator.name.as_ident()?.to_id(), name.as_str().into()))
}

fn is_global_named(expr: &Expr, name: &str) -> bool {
    expr.as_ident().is_some_and(|ident| is_global(ident) && ident.sym == name)
}

/// `a.b` or `a?.b`.
fn accessed(expr: &Expr) -> Option<&MemberExpr> {
    match expr.unwrap_parens() {
        Expr::OptChain(chain) => chain.base.as_member(),
        other => other.as_member(),
    }
}
