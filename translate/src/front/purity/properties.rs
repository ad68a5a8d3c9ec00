//! Reading, writing, copying and iterating over abstract objects.

use super::calls::Arguments;
use super::globals::{is_effect, is_standard_global};
use super::heap::*;
use super::methods::{is_builtin_method, writes_receiver};

impl Machine<'_> {
    pub fn global(&mut self, name: &str) -> Values {
        if is_standard_global(name) && name != "globalThis" {
            let is_primitive = matches!(name, "undefined" | "NaN" | "Infinity");
            return if is_primitive { Values::new() } else { [Value::Builtin(name.into())].into() };
        }
        self.note(Event::Effect(Effect::Global(name.into())));
        [Value::Host].into()
    }

    pub fn read(&mut self, values: &Values, key: &Key, site: Site) -> Values {
        let mut found = Values::new();
        let name = if let Key::Name(name) = key { Some(&**name) } else { None };
        for value in values {
            match value {
                Value::Object(object) => found.extend(self.read_object(*object, key, site)),
                Value::Builtin(path) => found.extend(self.read_builtin(path, name)),
                Value::Host | Value::Unread(_) => found.extend([value.clone()]),
                Value::Method(_) if name == Some("constructor") => found.extend([Value::Builtin("Function".into())]),
                Value::Method(_) | Value::Buffer(_) => found.extend(name.and_then(method)),
            }
        }
        if values.is_empty() {
            found.extend(name.and_then(method));
        }
        found
    }

    fn read_builtin(&mut self, path: &str, name: Option<&str>) -> Option<Value> {
        let full = format!("{path}.{}", name.unwrap_or("*"));
        if is_effect(&full) {
            self.note(Event::Effect(Effect::Global(full.as_str().into())));
        }
        match name {
            Some("constructor") if !path.ends_with(".prototype") => Some(Value::Builtin("Function".into())),
            None if path.ends_with(".prototype") => Some(Value::Method("*".into())),
            Some(name @ ("call" | "apply" | "bind")) if path != "Reflect" => method(name),
            Some(name) if path.ends_with(".prototype") => method(name),
            // Constants such as `Math.PI`, and nothing in the standard library lies deeper.
            Some(name) if path.contains('.') && path.split('.').next() != Some("Intl") || is_constant(path, name) => {
                None
            }
            _ => Some(Value::Builtin(full.into())),
        }
    }

    fn read_object(&mut self, object: usize, key: &Key, site: Site) -> Values {
        let kind = self.objects[object].kind;
        let name = if let Key::Name(name) = key { Some(&**name) } else { None };
        let is_index = name.is_none_or(|name| name.starts_with(|c: char| c.is_ascii_digit()));
        let (mut found, mut is_defined) = (Values::new(), false);
        let is_intrinsic =
            matches!(kind, Kind::Closure { .. }) && matches!(name, Some("call" | "apply" | "bind" | "length"));
        for holder in self.prototype_chain(object) {
            if !is_intrinsic {
                self.note_read(holder, key.clone());
            }
            is_defined |= self.watch(holder).contains_key(key);
            found.extend(self.gather(holder, |held| match held {
                Key::Name(_) => held == key || name.is_none(),
                Key::Any => name != Some("length"),
                Key::Element => is_index && !matches!(kind, Kind::Map),
                Key::Prototype => name == Some("__proto__"),
                _ => false,
            }));
            let accessors = self.gather(holder, |held| is_accessor_of(held, key));
            found.extend(self.call(&accessors, &one(object), &Arguments::default(), site));
        }
        match (kind, name) {
            (Kind::Outside, _) => found.extend([Value::Object(object)]),
            (Kind::List | Kind::Opaque, Some("buffer")) => found.extend([Value::Buffer(object)]),
            (Kind::Opaque, Some("searchParams" | "groups")) => found.extend([Value::Object(object)]),
            _ => {}
        }
        match (kind, name) {
            (Kind::Closure { .. }, Some("constructor")) => found.extend([Value::Builtin("Function".into())]),
            (Kind::Outside, Some("constructor")) => found.extend([Value::Builtin("constructor".into())]),
            (_, Some("constructor")) if !is_defined => found.extend([Value::Builtin("constructor".into())]),
            (Kind::Plain, Some(name)) if writes_receiver(name) && !name.starts_with("__") => {}
            (_, Some(name)) if !is_defined || matches!(kind, Kind::Outside) => found.extend(method(name)),
            _ => {}
        }
        found
    }

    pub fn prototype_chain(&mut self, object: usize) -> Vec<usize> {
        let (mut chain, mut next) = (vec![object], 0);
        while let Some(&holder) = chain.get(next) {
            for prototype in objects(&self.get(holder, &Key::Prototype)) {
                if !chain.contains(&prototype) {
                    chain.push(prototype);
                }
            }
            next += 1;
        }
        chain
    }

    pub fn write(&mut self, targets: &Values, key: &Key, values: &Values, site: Site) {
        for target in targets {
            match target {
                Value::Object(object) | Value::Buffer(object) => self.write_object(*object, key, values, site),
                // Data may have a field named like a method, and `node.next.x = 1` means that field.
                Value::Method(_) => {}
                Value::Builtin(path) => self.note(Event::Effect(Effect::WriteBuiltin(path.clone()))),
                Value::Host | Value::Unread(_) => self.release(values, site),
            }
        }
    }

    fn write_object(&mut self, object: usize, key: &Key, values: &Values, site: Site) {
        // Writing an element or the length changes the other too.
        let is_list = matches!(self.objects[object].kind, Kind::List);
        self.note_write(object, if matches!(key, Key::Name(_)) && !is_list { key.clone() } else { Key::Any });
        let slot = match key {
            Key::Any if is_list => Key::Element,
            Key::Name(name) if &**name == "__proto__" => Key::Prototype,
            _ => key.clone(),
        };
        self.add(object, slot, values);
        for holder in self.prototype_chain(object) {
            let accessors = self.gather(holder, |held| is_accessor_of(held, key));
            self.call(&accessors, &one(object), &Arguments::of([values.clone()]), site);
        }
        if matches!(self.objects[object].kind, Kind::Outside) {
            self.release(values, site);
        }
    }

    /// Copies own properties, as spread does.
    pub fn copy_properties(&mut self, sources: &Values, targets: &Values, site: Site) {
        for source in sources {
            let Value::Object(object) = *source else {
                let all = self.read(&[source.clone()].into(), &Key::Any, site);
                self.write(targets, &Key::Any, &all, site);
                continue;
            };
            self.note_read(object, Key::Any);
            if matches!(self.objects[object].kind, Kind::Outside) {
                self.write(targets, &Key::Any, &one(object), site);
            }
            for (key, held) in self.watch(object).clone() {
                match key {
                    Key::Name(_) | Key::Any => self.write(targets, &key, &held, site),
                    Key::Element => self.write(targets, &Key::Any, &held, site),
                    Key::Accessor(name) => {
                        let value = self.call(&held, &one(object), &Arguments::default(), site);
                        self.write(targets, &name.map_or(Key::Any, Key::Name), &value, site);
                    }
                    _ => {}
                }
            }
        }
    }

    /// The elements of arrays, sets and iterators, and the values of maps.
    pub fn elements(&mut self, values: &Values) -> Values {
        let mut found = Values::new();
        for value in values {
            match *value {
                Value::Object(object) => {
                    self.note_read(object, Key::Any);
                    found.extend(self.gather(object, |key| match key {
                        Key::Name(name) => name.starts_with(|c: char| c.is_ascii_digit()),
                        other => matches!(other, Key::Any | Key::Element),
                    }));
                    match self.objects[object].kind {
                        Kind::Outside => found.extend([value.clone()]),
                        Kind::Iterator => self.note_write(object, Key::Any),
                        _ => {}
                    }
                }
                Value::Host | Value::Unread(_) => found.extend([value.clone()]),
                _ => {}
            }
        }
        found
    }

    pub fn map_keys(&mut self, values: &Values) -> Values {
        objects(values).into_iter().flat_map(|object| self.get(object, &Key::InMap)).collect()
    }

    /// What `for…of` yields.
    pub fn iterate(&mut self, values: &Values, site: Site) -> Values {
        let mut found = Values::new();
        for value in values {
            let single = Values::from([value.clone()]);
            let elements = self.elements(&single);
            let Value::Object(object) = *value else {
                found.extend(elements);
                continue;
            };
            let keys = self.get(object, &Key::InMap);
            let is_map = matches!(self.objects[object].kind, Kind::Map);
            if is_map || !keys.is_empty() {
                found.extend(self.pair(&keys, &elements, site));
            }
            if !is_map {
                found.extend(elements);
            }
            if matches!(self.objects[object].kind, Kind::Plain | Kind::Opaque) {
                let iterators = self.call_own(object, "@@iterator", site);
                found.extend(self.elements(&iterators));
                for iterator in objects(&iterators) {
                    let steps = self.call_own(iterator, "next", site);
                    self.call_own(iterator, "return", site);
                    found.extend(self.read(&steps, &"value".into(), site));
                }
            }
        }
        found
    }

    pub fn pair(&mut self, first: &Values, second: &Values, site: Site) -> Values {
        let pair = self.allocate((site.0, 0x10), Kind::List);
        self.add(pair, "0".into(), first);
        self.add(pair, "1".into(), second);
        one(pair)
    }

    /// Calls a method that the program itself defines under exactly this name.
    fn call_own(&mut self, object: usize, name: &str, site: Site) -> Values {
        let methods =
            self.prototype_chain(object).into_iter().flat_map(|holder| self.get(holder, &name.into())).collect();
        self.call(&methods, &one(object), &Arguments::default(), site)
    }

    /// Converts to a string or a number, which may look at everything inside.
    pub fn convert(&mut self, values: &Values, site: Site) {
        for object in self.reachable(values) {
            if !matches!(self.objects[object].kind, Kind::Closure { .. } | Kind::Regex { .. }) {
                self.note_read(object, Key::Any);
                for name in ["toString", "valueOf", "toJSON", "@@toPrimitive"] {
                    self.call_own(object, name, site);
                }
                let getters = self.gather(object, |key| matches!(key, Key::Accessor(_)));
                self.call(&getters, &one(object), &Arguments::default(), site);
            }
        }
    }
}

fn method(name: &str) -> Option<Value> {
    is_builtin_method(name).then(|| Value::Method(name.into()))
}

fn is_constant(path: &str, name: &str) -> bool {
    name == "name" || !name.contains(char::is_lowercase) && name != "UTC" || path == "Symbol" && name != "for"
}

fn is_accessor_of(held: &Key, key: &Key) -> bool {
    match (held, key) {
        (Key::Accessor(Some(defined)), Key::Name(name)) => defined == name,
        (Key::Accessor(_), Key::Name(_) | Key::Any) => true,
        _ => false,
    }
}
