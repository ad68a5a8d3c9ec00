//! Calls: of the program's own functions, and by and to code that the analysis cannot see.

use std::collections::BTreeSet;

use swc_ecma_ast::Id;

use super::heap::*;

#[derive(Clone, Default)]
pub(super) struct Arguments {
    pub known: Vec<Values>,
    /// Everything from the first spread on.
    pub spread: Option<Values>,
    /// The second argument, if it is a string literal, which is where `RegExp` takes its flags.
    pub flags: Option<String>,
}

impl Arguments {
    pub fn of(known: impl IntoIterator<Item = Values>) -> Self {
        Self { known: known.into_iter().collect(), ..Self::default() }
    }

    pub fn any_number_of(values: Values) -> Self {
        Self { spread: Some(values), ..Self::default() }
    }

    pub fn at(&self, index: usize) -> Values {
        self.known.get(index).or(self.spread.as_ref()).cloned().unwrap_or_default()
    }

    pub fn after(&self, count: usize) -> Self {
        Self { known: self.known.iter().skip(count).cloned().collect(), spread: self.spread.clone(), flags: None }
    }

    pub fn all(&self) -> Values {
        self.known.iter().chain(&self.spread).flatten().cloned().collect()
    }
}

impl Machine<'_> {
    pub fn call(&mut self, callees: &Values, this: &Values, arguments: &Arguments, site: Site) -> Values {
        let mut result = Values::new();
        for callee in callees {
            // `forEach` may be handed `forEach`. Twice is enough for nested helpers, and it ends.
            if self.active.iter().filter(|active| *active == callee).count() < 2 {
                self.active.push(callee.clone());
                result.extend(self.call_one(callee, this, arguments, site));
                self.active.pop();
            }
        }
        result
    }

    fn call_one(&mut self, callee: &Value, this: &Values, arguments: &Arguments, site: Site) -> Values {
        match *callee {
            Value::Object(object) => match self.objects[object].kind {
                Kind::Closure { .. } => self.call_closure(object, this, arguments, site, self.phase()),
                Kind::Bound => {
                    let [function, this, first] =
                        [Key::Content, Key::This, Key::Element].map(|key| self.get(object, &key));
                    let shifted = Arguments::any_number_of(union(first, arguments.all()));
                    self.call(&function, &this, &shifted, site)
                }
                // A callback may return what it was given.
                Kind::Outside => {
                    self.release(&arguments.all(), site);
                    union(one(object), arguments.all())
                }
                _ => Values::new(),
            },
            Value::Builtin(ref path) => self.call_builtin(path, arguments, site, false),
            Value::Method(ref name) => self.call_method(name, this, arguments, site),
            Value::Host => {
                self.release(&arguments.all(), site);
                [Value::Host].into()
            }
            Value::Unread(to) => {
                for object in self.reachable(&arguments.all()) {
                    if matches!(self.objects[object].phase, Phase::Init(_)) {
                        self.note(Event::Hand { object, to });
                    }
                }
                self.release(&arguments.all(), site);
                [callee.clone()].into()
            }
            Value::Buffer(_) => Values::new(),
        }
    }

    fn call_closure(
        &mut self,
        closure: usize,
        this: &Values,
        arguments: &Arguments,
        site: Site,
        phase: Phase,
    ) -> Values {
        let Kind::Closure { code, scope } = self.objects[closure].kind else { return Values::new() };
        let frame = self.enter(closure, code, scope, site, phase);
        let slots = self.frames[frame].slots;
        self.add(slots, Key::This, this);
        for (index, values) in arguments.known.iter().enumerate() {
            self.add(slots, Key::Argument(index), values);
        }
        self.add(slots, Key::Element, &arguments.spread.clone().unwrap_or_default());
        let result = self.get(slots, &Key::Content);
        if matches!(code, Code::Function(function) if function.is_generator) {
            let yielded = union(result, self.get(slots, &Key::Yielded));
            return one(self.container(site, Kind::Iterator, &yielded));
        }
        result
    }

    pub fn construct(&mut self, callees: &Values, arguments: &Arguments, site: Site) -> Values {
        let mut result = Values::new();
        for callee in callees {
            let single = Values::from([callee.clone()]);
            if let Value::Builtin(path) = callee {
                result.extend(self.call_builtin(path, arguments, site, true));
                continue;
            }
            let instance = self.container(site, Kind::Opaque, &Values::new());
            let prototypes = self.read(&single, &"prototype".into(), site);
            self.add(instance, Key::Prototype, &prototypes);
            result.extend(union(one(instance), self.call(&single, &one(instance), arguments, site)));
        }
        result
    }

    /// Gives `values` to unseen code, which may call any function among them, now or later.
    ///
    /// What the target hands out is called as part of the target. What anything else hands out is other code,
    /// and then the methods of every object count too.
    pub fn release(&mut self, values: &Values, site: Site) {
        let phase = if self.phase() == Phase::Call { Phase::Call } else { Phase::Other };
        let outside = self.outside();
        let anything = Arguments::any_number_of(outside.clone());
        let mut pending: Vec<_> = objects(values).into_iter().map(|object| (object, outside.clone())).collect();
        let mut seen = BTreeSet::new();
        while let Some((object, this)) = pending.pop() {
            if !seen.insert((object, this.clone())) {
                continue;
            }
            let mut inner = Values::new();
            match self.objects[object].kind {
                Kind::Outside => continue,
                Kind::Closure { code, .. } => {
                    // A class is used through instances of its own, not through its prototype.
                    let is_class = matches!(code, Code::Constructor(_));
                    let prototype = self.get(object, &"prototype".into());
                    let has_methods = objects(&prototype).into_iter().any(|holder| self.watch(holder).len() > 1);
                    let mut this = this;
                    if is_class || has_methods {
                        let instance = self.allocate((object, 0x80), Kind::Opaque);
                        self.add(instance, Key::Prototype, &prototype);
                        this = one(instance);
                        inner = this.clone();
                    }
                    inner.extend(self.call_closure(object, &this, &anything, (0, 1), phase));
                }
                Kind::Bound => inner = self.call(&one(object), &this, &anything, site),
                _ if phase == Phase::Call => self.note_read(object, Key::Any),
                _ => {}
            }
            let holders = match phase {
                Phase::Call if self.is_state(object) => vec![],
                Phase::Call => vec![object],
                _ => self.prototype_chain(object),
            };
            for holder in holders {
                let is_link =
                    |key: &Key| matches!(key, Key::Name(name) if matches!(&**name, "prototype" | "constructor"));
                for held in objects(
                    &self.gather(holder, |key| is_data(key) && !is_link(key) || matches!(key, Key::Accessor(_))),
                ) {
                    let is_method = matches!(self.objects[held].kind, Kind::Closure { code: Code::Function(_), .. });
                    pending.push((held, if is_method { one(object) } else { outside.clone() }));
                }
            }
            pending.extend(objects(&inner).into_iter().map(|object| (object, outside.clone())));
        }
    }

    /// Outside code uses the top-level name `id`.
    pub fn run_caller(&mut self, id: &Id) {
        let held = self.load(id);
        self.release(&held, site(id));
    }
}
