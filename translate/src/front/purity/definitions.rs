//! Evaluates functions, object literals and classes on the abstract heap.

use swc_ecma_ast::{Key as AccessorKey, *};

use super::calls::Arguments;
use super::heap::{Key, *};

impl<'a> Machine<'a> {
    pub fn closure(&mut self, code: Code<'a>, here: Site) -> Values {
        let closure = self.allocate(here, Kind::Closure { code, scope: self.scope });
        if !matches!(code, Code::Arrow(_)) {
            let prototype = self.allocate((here.0, 0x50), Kind::Plain);
            self.add(closure, "prototype".into(), &one(prototype));
            self.add(prototype, "constructor".into(), &one(closure));
        }
        one(closure)
    }

    pub fn property_key(&mut self, name: &'a PropName) -> Key {
        match name {
            PropName::Ident(name) => (*name.sym).into(),
            PropName::Str(name) => (*name.value.to_string_lossy()).into(),
            PropName::Num(index) if index.value.fract() == 0.0 && index.value < 1e15 => {
                index.value.to_string().as_str().into()
            }
            PropName::Computed(key) => self.computed_key(&key.expr),
            PropName::Num(_) | PropName::BigInt(_) => Key::Any,
        }
    }

    fn add_method(&mut self, holder: usize, key: Key, function: &'a Function, is_accessor: bool) {
        let method = self.closure(Code::Function(function), site(function));
        let key = match key {
            Key::Name(name) if is_accessor => Key::Accessor(Some(name)),
            _ if is_accessor => Key::Accessor(None),
            key => key,
        };
        self.add(holder, key, &method);
    }

    pub fn object(&mut self, literal: &'a ObjectLit, here: Site) -> Values {
        let object = self.allocate(here, Kind::Plain);
        for property in &literal.props {
            let property = match property {
                PropOrSpread::Prop(property) => &**property,
                PropOrSpread::Spread(spread) => {
                    let source = self.eval(&spread.expr);
                    self.copy_properties(&source, &one(object), site(spread));
                    continue;
                }
            };
            match property {
                Prop::Shorthand(name) => {
                    let values = if crate::front::source::is_global(name) {
                        self.global(&name.sym)
                    } else {
                        self.load(&name.to_id())
                    };
                    self.add(object, (*name.sym).into(), &values);
                }
                Prop::KeyValue(pair) => {
                    let (key, values) = (self.property_key(&pair.key), self.eval(&pair.value));
                    self.add(object, if key == "__proto__".into() { Key::Prototype } else { key }, &values);
                }
                Prop::Method(MethodProp { key, function })
                | Prop::Getter(GetterProp { key, function, .. })
                | Prop::Setter(SetterProp { key, function, .. }) => {
                    let key = self.property_key(key);
                    self.add_method(object, key, function, !property.is_method());
                }
                Prop::Assign(_) => {}
            }
        }
        one(object)
    }

    pub fn class(&mut self, name: Option<&Ident>, class: &'a Class) -> Values {
        let here = site(class);
        let parents = class.super_class.as_ref().map(|parent| self.eval(parent)).unwrap_or_default();
        // The body has a scope of its own, in which `this` is the class and `super` is its parent.
        let anchor = self.allocate((here.0, 0x60), Kind::Plain);
        let (outer, body) = (self.scope, self.enter(anchor, Code::Statics, self.scope, here, self.phase()));
        self.scope = body;
        let constructor = self.closure(Code::Constructor(class), (here.0, 0x70));
        let prototype = self.allocate((here.0, 0x50), Kind::Plain);
        let inherited = self.read(&parents, &"prototype".into(), here);
        self.add(prototype, Key::Prototype, &inherited);
        self.add(self.frames[body].slots, Key::This, &constructor);
        self.add(self.frames[body].slots, Key::Super, &parents);
        name.iter().for_each(|name| self.store(name, &constructor));
        for object in objects(&constructor) {
            self.add(object, Key::Prototype, &parents);
            for member in &class.body {
                let (key, function, kind, is_static) = match member {
                    ClassMember::Method(method) => {
                        (self.property_key(&method.key), &method.function, method.kind, method.is_static)
                    }
                    ClassMember::PrivateMethod(method) => {
                        (private(&method.key), &method.function, method.kind, method.is_static)
                    }
                    _ => continue,
                };
                self.add_method(if is_static { object } else { prototype }, key, function, kind != MethodKind::Method);
            }
        }
        self.fields(class, &constructor, true);
        self.scope = outer;
        constructor
    }

    /// Runs the initialisers of the static fields, or of an instance's.
    pub fn fields(&mut self, class: &'a Class, this: &Values, statics: bool) {
        for member in &class.body {
            let (key, value) = match member {
                ClassMember::StaticBlock(block) if statics => {
                    self.block(&block.body.stmts);
                    continue;
                }
                ClassMember::ClassProp(field) if field.is_static == statics => {
                    (self.property_key(&field.key), &field.value)
                }
                ClassMember::PrivateProp(field) if field.is_static == statics => (private(&field.key), &field.value),
                ClassMember::AutoAccessor(field) if field.is_static == statics => match &field.key {
                    AccessorKey::Private(key) => (private(key), &field.value),
                    AccessorKey::Public(key) => (self.property_key(key), &field.value),
                },
                _ => continue,
            };
            let values = value.as_ref().map(|value| self.eval(value)).unwrap_or_default();
            self.write(this, &key, &values, site(member));
        }
    }

    fn parents(&mut self) -> Values {
        let body = self.scopes().find(|&frame| matches!(self.frames[frame].code, Code::Statics));
        body.map(|frame| self.get(self.frames[frame].slots, &Key::Super)).unwrap_or_default()
    }

    pub fn super_member(&mut self, access: &'a SuperPropExpr, here: Site) -> Values {
        let key = match &access.prop {
            SuperProp::Ident(name) => (*name.sym).into(),
            SuperProp::Computed(key) => self.computed_key(&key.expr),
        };
        let parents = self.parents();
        let mut holders = union(self.read(&parents, &"prototype".into(), here), parents);
        if holders.is_empty() {
            let this = self.slot(&Key::This);
            holders = self.read(&this, &"__proto__".into(), here);
        }
        self.read(&holders, &key, here)
    }

    pub fn call_super(&mut self, arguments: &Arguments, here: Site) {
        let (builtins, own): (Values, Values) =
            self.parents().into_iter().partition(|parent| matches!(parent, Value::Builtin(_)));
        let this = self.slot(&Key::This);
        self.call(&own, &this, arguments, here);
        let made = self.construct(&builtins, arguments, here);
        let contents = union(self.elements(&made), self.map_keys(&made));
        objects(&this).into_iter().for_each(|instance| self.add(instance, Key::Element, &contents));
    }
}

fn private(name: &PrivateName) -> Key {
    format!("#{}", name.name).as_str().into()
}
