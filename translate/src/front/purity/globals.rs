//! The globals that a pure function may use, and what their functions do with objects.

use super::calls::Arguments;
use super::heap::*;

const STANDARD: &str = "AggregateError Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean Buffer DataView Date Error \
    EvalError Float16Array Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array Intl Iterator JSON \
    Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError \
    TextDecoder TextEncoder TypeError URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray \
    WeakMap WeakSet atob btoa decodeURI decodeURIComponent encodeURI encodeURIComponent escape globalThis isFinite isNaN \
    parseFloat parseInt structuredClone undefined unescape";

pub(crate) fn is_standard_global(name: &str) -> bool {
    STANDARD.split(' ').any(|known| known == name)
}

/// The members of standard globals that are not pure. `*` is a computed name.
pub(super) fn is_effect(path: &str) -> bool {
    matches!(path, "Math.random" | "Math.*" | "Date.now" | "Date.*" | "URL.createObjectURL" | "URL.revokeObjectURL")
        // Code that runs anywhere asks whether it was given one. The sandbox has no more of `Buffer` than that.
        || path.strip_prefix("Buffer.").is_some_and(|name| name != "isBuffer")
        // `RegExp.$1` and its kin hold the last match of any regex.
        || path.strip_prefix("RegExp.").is_some_and(|name| !matches!(name, "prototype" | "escape" | "name"))
}

impl Machine<'_> {
    pub fn call_builtin(&mut self, path: &str, arguments: &Arguments, site: Site, is_new: bool) -> Values {
        let (first, second, third) = (arguments.at(0), arguments.at(1), arguments.at(2));
        let (owner, name) = path.split_once('.').unwrap_or((path, ""));
        let none = Values::new();
        match (owner, name) {
            ("Function" | "Buffer", "") => self.note(Event::Effect(Effect::Global(owner.into()))),
            ("Promise", _) => {
                self.note(Event::Effect(Effect::Asynchronous));
                self.release(&arguments.all(), site);
                return union(self.outside(), arguments.all());
            }
            ("Date", "") if !is_new || arguments.known.is_empty() => {
                self.note(Event::Effect(Effect::Global("Date".into())))
            }
            ("RegExp", "") => {
                let flags = match (&arguments.flags, arguments.known.len() + 2 * arguments.spread.iter().len()) {
                    (Some(flags), _) => flags,
                    (None, 0 | 1) if !self.holds_stateful_regex(&first) => "",
                    _ => "gy",
                };
                let kind = Kind::Regex { global: flags.contains('g'), sticky: flags.contains('y') };
                let fresh = one(self.allocate((site.0, 0x20), kind));
                return if is_new { fresh } else { union(fresh, first) };
            }
            ("Object", "") => return union(one(self.container(site, Kind::Plain, &none)), first),
            ("Object" | "Reflect", _) => return self.reflect(name, arguments, site),
            ("Map" | "WeakMap", "") => {
                let entries = self.iterate(&first, site);
                let [keys, values] = ["0", "1"].map(|index| self.read(&entries, &index.into(), site));
                let map = self.container(site, Kind::Map, &values);
                self.add(map, Key::InMap, &keys);
                return one(map);
            }
            ("Map", "groupBy") => return self.group(&first, &second, Kind::Map, site),
            ("Set" | "WeakSet", "") | (_, "from") => {
                let mut elements = self.iterate(&first, site);
                if arguments.known.len() != 1 {
                    elements = self.call(&second, &third, &Arguments::of([elements]), site);
                }
                let list = one(self.container(site, Kind::List, &elements));
                return if owner == "Iterator" { union(list, first) } else { list };
            }
            ("Array", "") | (_, "of") => return one(self.container(site, Kind::List, &arguments.all())),
            ("ArrayBuffer", "") => return [Value::Buffer(self.container(site, Kind::List, &none))].into(),
            (_, "") if owner.ends_with("Array") || owner == "DataView" || owner == "constructor" => {
                let shared = first.iter().filter(|value| matches!(value, Value::Buffer(_))).cloned().collect();
                let mut elements = self.iterate(&first, site);
                let mut kind = Kind::List;
                if owner == "constructor" {
                    (elements, kind) = (union(elements, arguments.all()), Kind::Opaque);
                }
                let views = objects(&shared).into_iter().map(Value::Object).collect();
                return union(one(self.container(site, kind, &elements)), views);
            }
            ("Proxy", _) => {
                let traps = self.read(&second, &Key::Any, site);
                self.release(&traps, site);
                let proxy = self.container(site, Kind::Opaque, &none);
                for accessor in [Key::Accessor(None), Key::Content] {
                    self.add(proxy, accessor, &traps);
                }
                let given = Arguments::any_number_of(first.clone());
                return union(union(one(proxy), first), self.call(&traps, &second, &given, site));
            }
            ("JSON", _) | ("structuredClone", _) => {
                self.convert(&first, site);
                let copy = self.container(site, Kind::Opaque, &none);
                let seen = self.reachable(&first).into_iter().map(Value::Object).collect();
                let seen = union(one(copy), seen);
                let revived = self.call(&second, &seen, &Arguments::of([none, seen.clone()]), site);
                self.add(copy, Key::Any, &union(one(copy), revived.clone()));
                return if name == "stringify" { Values::new() } else { union(one(copy), revived) };
            }
            ("Error", "captureStackTrace") | ("Array" | "ArrayBuffer" | "Boolean" | "Buffer", _) => {}
            (_, "") if owner.ends_with("Error") => return one(self.container(site, Kind::Plain, &arguments.all())),
            _ => {
                self.convert(&arguments.all(), site);
                if is_new || owner == "Intl" || owner == "URL" || owner.ends_with("Array") {
                    let object = self.container(site, Kind::Opaque, &none);
                    if name == "DateTimeFormat" {
                        self.add(object, "format".into(), &[Value::Method("formatDate".into())].into());
                    }
                    return one(object);
                }
            }
        }
        Values::new()
    }

    fn holds_stateful_regex(&self, values: &Values) -> bool {
        objects(values)
            .into_iter()
            .any(|object| matches!(self.objects[object].kind, Kind::Regex { global, sticky } if global || sticky))
    }

    fn group(&mut self, items: &Values, key_of: &Values, kind: Kind<'static>, site: Site) -> Values {
        let elements = self.iterate(items, site);
        let keys = self.call(key_of, &Values::new(), &Arguments::of([elements.clone()]), site);
        let group = one(self.container(site, Kind::List, &elements));
        let groups = self.container(site, kind, &group);
        self.add(groups, Key::InMap, &keys);
        one(groups)
    }

    /// The functions of `Object` and `Reflect`.
    fn reflect(&mut self, name: &str, arguments: &Arguments, site: Site) -> Values {
        let (first, second, third) = (arguments.at(0), arguments.at(1), arguments.at(2));
        let none = Values::new();
        match name {
            "assign" => {
                self.write(&first, &Key::Element, &none, site);
                self.copy_properties(&arguments.after(1).all(), &first, site);
            }
            "defineProperty" => {
                let key = arguments.flags.as_deref().map_or(Key::Any, Key::from);
                self.define(&first, key, &third, site);
            }
            "defineProperties" => {
                let descriptors = self.read(&second, &Key::Any, site);
                self.define(&first, Key::Any, &descriptors, site);
            }
            "create" => {
                let object = self.container(site, Kind::Plain, &none);
                self.add(object, Key::Prototype, &first);
                let descriptors = self.read(&second, &Key::Any, site);
                self.define(&one(object), Key::Any, &descriptors, site);
                return one(object);
            }
            "setPrototypeOf" => self.write(&first, &Key::Prototype, &second, site),
            "set" => self.write(&union(first.clone(), arguments.at(3)), &Key::Any, &third, site),
            "freeze" | "seal" | "preventExtensions" | "deleteProperty" => {
                self.write(&first, &Key::Element, &none, site)
            }
            "getPrototypeOf" => return self.read(&first, &"__proto__".into(), site),
            "get" => return self.read(&first, &Key::Any, site),
            "apply" | "construct" => {
                let listed = self.elements(if name == "apply" { &third } else { &second });
                let listed = Arguments::any_number_of(listed);
                return if name == "apply" {
                    self.call(&first, &second, &listed, site)
                } else {
                    self.construct(&first, &listed, site)
                };
            }
            "groupBy" => return self.group(&first, &second, Kind::Plain, site),
            "fromEntries" => {
                let entries = self.iterate(&first, site);
                let values = self.read(&entries, &"1".into(), site);
                return one(self.container(site, Kind::Plain, &values));
            }
            "is" => return none,
            _ => {
                let values = self.read(&first, &Key::Any, site);
                return match name {
                    "values" => one(self.container(site, Kind::List, &values)),
                    "entries" => {
                        let entries = self.pair(&none, &values, site);
                        one(self.container(site, Kind::List, &entries))
                    }
                    "keys" | "ownKeys" | "getOwnPropertyNames" | "getOwnPropertySymbols" => {
                        one(self.container(site, Kind::List, &none))
                    }
                    "hasOwn" | "has" | "isFrozen" | "isSealed" | "isExtensible" => none,
                    // Descriptors, one or many, and whatever a computed name may call.
                    _ => {
                        if name == "*" {
                            self.write(&first, &Key::Any, &arguments.all(), site);
                        }
                        let descriptor = self.container(site, Kind::Plain, &values);
                        self.add(descriptor, Key::Any, &one(descriptor));
                        one(descriptor)
                    }
                };
            }
        }
        first
    }

    fn define(&mut self, targets: &Values, key: Key, descriptors: &Values, site: Site) {
        let value = self.read(descriptors, &"value".into(), site);
        self.write(targets, &key, &value, site);
        let name = if let Key::Name(name) = key { Some(name) } else { None };
        for descriptor in objects(descriptors) {
            let accessors =
                self.gather(descriptor, |key| *key == "get".into() || *key == "set".into() || *key == Key::Any);
            for target in objects(targets) {
                self.add(target, Key::Accessor(name.clone()), &accessors);
            }
        }
    }
}
