//! What the methods of the standard prototypes do with objects.

use super::calls::Arguments;
use super::heap::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Behaviour {
    /// Changes the receiver.
    Writes,
    /// Calls back with each element.
    Visits,
    /// Returns a new collection of the same elements.
    Copies,
    /// Takes a regex as its first argument.
    Searches,
    Other,
}

fn behaviour(name: &str) -> Option<Behaviour> {
    Some(match name {
        "push"
        | "pop"
        | "shift"
        | "unshift"
        | "splice"
        | "sort"
        | "reverse"
        | "fill"
        | "copyWithin"
        | "add"
        | "delete"
        | "clear"
        | "append"
        | "resize"
        | "transfer"
        | "transferToFixedLength"
        | "compile"
        | "getOrInsert"
        | "getOrInsertComputed"
        | "__defineGetter__"
        | "__defineSetter__"
        | "*" => Behaviour::Writes,
        // `set`, and the setters of `Date` and `DataView`.
        _ if name.strip_prefix("set").is_some_and(|rest| !rest.starts_with(char::is_lowercase)) => Behaviour::Writes,
        "forEach" | "map" | "flatMap" | "filter" | "find" | "findLast" | "findIndex" | "findLastIndex" | "some"
        | "every" => Behaviour::Visits,
        "slice"
        | "concat"
        | "flat"
        | "toSorted"
        | "toReversed"
        | "toSpliced"
        | "with"
        | "toArray"
        | "take"
        | "drop"
        | "union"
        | "intersection"
        | "difference"
        | "symmetricDifference"
        | "getAll"
        | "encode" => Behaviour::Copies,
        "match" | "matchAll" | "replace" | "replaceAll" | "split" => Behaviour::Searches,
        "reduce"
        | "reduceRight"
        | "at"
        | "get"
        | "keys"
        | "values"
        | "entries"
        | "@@iterator"
        | "next"
        | "return"
        | "throw"
        | "subarray"
        | "valueOf"
        | "exec"
        | "test"
        | "call"
        | "apply"
        | "bind"
        | "join"
        | "toString"
        | "toLocaleString"
        | "includes"
        | "indexOf"
        | "lastIndexOf"
        | "has"
        | "hasOwnProperty"
        | "propertyIsEnumerable"
        | "encodeInto"
        | "decode"
        | "isSubsetOf"
        | "isSupersetOf"
        | "isDisjointFrom"
        | "formatToParts"
        | "segment" => Behaviour::Other,
        _ => return None,
    })
}

pub(super) fn is_builtin_method(name: &str) -> bool {
    behaviour(name).is_some()
}

pub(super) fn writes_receiver(name: &str) -> bool {
    behaviour(name) == Some(Behaviour::Writes)
}

impl Machine<'_> {
    pub fn call_method(&mut self, name: &str, this: &Values, arguments: &Arguments, site: Site) -> Values {
        let (first, none) = (arguments.at(0), Values::new());
        match name {
            "call" => return self.call(this, &first, &arguments.after(1), site),
            "apply" => {
                let listed = Arguments::any_number_of(self.elements(&arguments.at(1)));
                return self.call(this, &first, &listed, site);
            }
            "bind" => {
                let bound = self.allocate((site.0, 0x30), Kind::Bound);
                self.add(bound, Key::Content, this);
                self.add(bound, Key::This, &first);
                self.add(bound, Key::Element, &arguments.after(1).all());
                return one(bound);
            }
            "exec" | "test" => {
                self.use_regexes(this, name);
                return if name == "exec" { one(self.container(site, Kind::Opaque, &none)) } else { none };
            }
            "formatDate" if arguments.known.is_empty() => self.note(Event::Effect(Effect::Global("Date".into()))),
            "subarray" | "valueOf" => return this.clone(),
            "encodeInto" => self.write(&arguments.at(1), &Key::Element, &none, site),
            // A streaming decoder keeps the bytes of an unfinished character.
            "decode" if arguments.known.len() > 1 => self.write(this, &Key::Element, &none, site),
            "join" | "toString" | "toLocaleString" | "decode" => {
                self.convert(&union(this.clone(), first.clone()), site)
            }
            _ => {}
        }
        let elements = self.elements(this);
        match (behaviour(name), name) {
            (Some(Behaviour::Writes), _) => self.mutate(name, this, elements, arguments, site),
            (Some(Behaviour::Visits), _) => {
                // A set gives each element twice. An array's index has no properties to confuse with theirs.
                let keys =
                    union(self.map_keys(this), if name == "forEach" { self.set_elements(this) } else { none.clone() });
                let mut results =
                    self.call(&first, &arguments.at(1), &Arguments::of([elements.clone(), keys, this.clone()]), site);
                if name == "flatMap" {
                    results.extend(self.elements(&results.clone()));
                }
                match name {
                    "map" | "flatMap" => self.like(this, &results, site),
                    "filter" => self.like(this, &elements, site),
                    "find" | "findLast" => elements,
                    _ => none,
                }
            }
            (Some(Behaviour::Copies), _) => {
                let added = if name == "toSorted" {
                    self.call(&first, &none, &Arguments::any_number_of(elements.clone()), site);
                    none
                } else if name == "flat" {
                    self.reachable(&elements).into_iter().map(Value::Object).collect()
                } else {
                    union(self.elements(&arguments.all()), arguments.all())
                };
                self.like(this, &union(elements, added), site)
            }
            (Some(Behaviour::Searches), _) => {
                self.use_regexes(&first, name);
                self.call(&arguments.at(1), &none, &Arguments::default(), site);
                match name {
                    "matchAll" => one(self.container(site, Kind::Iterator, &none)),
                    "match" | "split" => one(self.container(site, Kind::List, &none)),
                    _ => none,
                }
            }
            (_, "reduce" | "reduceRight") => {
                let total = self.allocate((site.0, 0x40), Kind::Variable { reassigned: false });
                self.add(
                    total,
                    Key::Content,
                    &if arguments.known.len() > 1 { arguments.at(1) } else { union(arguments.at(1), elements.clone()) },
                );
                let so_far = self.get(total, &Key::Content);
                let next = self.call(
                    &first,
                    &none,
                    &Arguments::of([so_far.clone(), elements, none.clone(), this.clone()]),
                    site,
                );
                self.add(total, Key::Content, &next);
                so_far
            }
            (_, "at" | "get") => elements,
            (_, "next" | "return" | "throw") => one(self.container(site, Kind::Plain, &union(elements, first))),
            (_, "keys" | "values" | "entries" | "@@iterator") => {
                let keys = union(self.map_keys(this), self.set_elements(this));
                let yielded = match name {
                    "keys" => keys,
                    "values" => elements,
                    "entries" => self.pair(&keys, &elements, site),
                    _ => self.iterate(this, site),
                };
                one(self.container(site, Kind::Iterator, &yielded))
            }
            (_, "formatToParts" | "segment") => one(self.container(site, Kind::Opaque, &none)),
            _ => {
                self.elements(&arguments.all());
                none
            }
        }
    }

    /// Sets and arrays are one kind here, so this is all elements that are not a map's.
    fn set_elements(&mut self, this: &Values) -> Values {
        let lists = objects(this).into_iter().filter(|&object| !matches!(self.objects[object].kind, Kind::Map));
        let lists = lists.map(Value::Object).collect();
        self.elements(&lists)
    }

    /// A new array of `elements`, and also an iterator if the receiver may be one.
    fn like(&mut self, this: &Values, elements: &Values, site: Site) -> Values {
        let is_lazy = objects(this).into_iter().any(|object| matches!(self.objects[object].kind, Kind::Iterator));
        let lazy = is_lazy.then(|| Value::Object(self.container(site, Kind::Iterator, elements)));
        union(one(self.container(site, Kind::List, elements)), lazy.into_iter().collect())
    }

    fn mutate(&mut self, name: &str, this: &Values, elements: Values, arguments: &Arguments, site: Site) -> Values {
        let (first, none) = (arguments.at(0), Values::new());
        let added = match name {
            "sort" => {
                self.call(&first, &none, &Arguments::any_number_of(elements.clone()), site);
                none.clone()
            }
            "set" | "getOrInsert" | "getOrInsertComputed" => {
                self.write(this, &Key::InMap, &first, site);
                let computed = if name == "getOrInsertComputed" { arguments.at(1) } else { none.clone() };
                union(arguments.at(1), self.call(&computed, &none, &Arguments::of([first]), site))
            }
            "delete" => none.clone(),
            _ => arguments.all(),
        };
        // Elements may change places, so none is known by its index any longer.
        let all = union(elements, added);
        let stored =
            all.iter().filter(|value| !this.contains(value) || arguments.all().contains(value)).cloned().collect();
        self.write(this, &Key::Element, &stored, site);
        match name {
            "pop" | "shift" | "getOrInsert" | "getOrInsertComputed" => all,
            "splice" => one(self.container(site, Kind::List, &all)),
            "sort" | "reverse" | "fill" | "copyWithin" | "add" | "set" => this.clone(),
            "*" => union(all, this.clone()),
            _ => none,
        }
    }

    /// A `g` or `y` regex keeps its position in `lastIndex`. `rewound` is a use just after that was set.
    pub fn use_regexes(&mut self, values: &Values, method: &str) {
        for object in objects(values) {
            let Kind::Regex { global, sticky } = self.objects[object].kind else { continue };
            if !(global || sticky) || !self.is_state(object) {
                continue;
            }
            match method {
                "split" => {}
                "matchAll" => self.note(Event::Read(object, "lastIndex".into())),
                // These start from 0 whatever came before, and only upset code that relies on the position.
                "rewound" | "match" | "replace" | "replaceAll" if global || method == "rewound" => {
                    self.note(Event::Read(object, "source".into()));
                    if method == "rewound" {
                        self.note(Event::Disturb(object, "lastIndex".into()));
                    }
                }
                _ => self.note(Event::Write(object, Key::Any)),
            }
        }
    }
}
