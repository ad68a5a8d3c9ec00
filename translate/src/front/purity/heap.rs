//! An abstract heap: which objects each variable and property may hold, whatever the order of statements.
//!
//! An object stands for all that one place in the code allocates in one frame. A frame stands for all calls of one
//! closure from one place in one phase. Frames run again whenever something that they looked at grows.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use swc_common::Span;
use swc_ecma_ast::{ArrowExpr, Class, Function, Id, Stmt};

use crate::front::link::{Foreign, ItemId};

/// Past this many frames, calls of one closure share a frame. That is coarser, and still misses nothing.
const PRECISE_FRAMES: usize = 20_000;

/// How many values may be moved in all. Tens of thousands are usual; a whole framework's run time can exceed it.
const WORK: usize = 4_000_000;

/// When code runs. Module state is whatever was allocated in an `Init` phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Phase {
    /// While a top-level statement runs.
    Init(ItemId),
    /// During a call of the target.
    Call,
    /// During a call of some other function.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Value {
    Object(usize),
    /// The memory behind a typed array.
    Buffer(usize),
    /// A standard global or something in it, such as `Object.assign`.
    Builtin(Rc<str>),
    /// A method of a standard prototype, such as `push`.
    Method(Rc<str>),
    /// Any other global, or something in it.
    Host,
    /// A top-level name whose declaration is not being run, or something in it.
    Unread(usize),
}

/// Primitives are left out, so a number is the empty set.
pub(super) type Values = BTreeSet<Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    Name(Rc<str>),
    /// A computed key, which may be any name.
    Any,
    /// An element of an array or set, or a value of a map.
    Element,
    /// A key of a map.
    InMap,
    Prototype,
    /// Accessors of one name, or of a computed one.
    Accessor(Option<Rc<str>>),
    /// What a variable holds, a frame returns, or a bound function calls.
    Content,
    /// What a variable can hold from the assignment at this place to the end of its block.
    Since(Site),
    /// What functions other than its own put into a variable.
    Intruded,
    Argument(usize),
    This,
    Super,
    Yielded,
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Item(&'a Stmt),
    Function(&'a Function),
    Arrow(&'a ArrowExpr),
    Constructor(&'a Class),
    /// The scope of a class body, in which `this` is the class.
    Statics,
    /// Outside code, which calls whatever a top-level name holds.
    Caller(&'a Id),
}

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    /// Has no built-in method that writes.
    Plain,
    /// An array, a typed array or a set.
    List,
    Map,
    Iterator,
    Regex {
        global: bool,
        sticky: bool,
    },
    /// May be of any built-in class.
    Opaque,
    Closure {
        code: Code<'a>,
        scope: usize,
    },
    Bound,
    Variable {
        reassigned: bool,
    },
    /// The caller's data, and all that is in it.
    Outside,
}

pub(super) struct Object<'a> {
    pub kind: Kind<'a>,
    pub phase: Phase,
    /// For a variable.
    pub id: Option<Id>,
    pub fields: BTreeMap<Key, Values>,
    watchers: BTreeSet<usize>,
}

pub(super) struct Frame<'a> {
    pub code: Code<'a>,
    pub parent: Option<usize>,
    pub phase: Phase,
    /// Holds the arguments, `this` and the result.
    pub slots: usize,
    pub locals: Rc<HashSet<Id>>,
    /// From its latest run, which saw the most.
    pub events: Vec<(Span, Event)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Read(usize, Key),
    Write(usize, Key),
    /// A write that no later call of this code can see, though other code might.
    Disturb(usize, Key),
    /// Module state is given to code that is not being run.
    Hand {
        object: usize,
        to: usize,
    },
    /// A name that is not being run is used.
    Need(usize),
    Effect(Effect),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Global(Rc<str>),
    WriteBuiltin(Rc<str>),
    Asynchronous,
    Jsx,
}

/// What the machine needs to know about the code besides its text.
pub(super) struct Surroundings<'a> {
    /// The item that declares each top-level name that is being run.
    pub declared: HashMap<Id, ItemId>,
    /// Top-level constants that hold a string or a symbol, as property names.
    pub keys: HashMap<Id, Key>,
    pub reassigned: &'a HashSet<Id>,
    pub foreign: &'a HashMap<Id, Foreign>,
}

/// A place in the code: the address of its node, and which of its allocations is meant.
pub(super) type Site = (usize, u8);

pub(super) fn site<T>(node: &T) -> Site {
    (std::ptr::from_ref(node).addr(), 0)
}

pub(super) struct Machine<'a> {
    pub surroundings: Surroundings<'a>,
    pub objects: Vec<Object<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub unread: Vec<Id>,
    allocated: HashMap<(Site, Phase, Option<usize>), usize>,
    variables: HashMap<(Id, Option<usize>), usize>,
    outsides: HashMap<Phase, usize>,
    entered: HashMap<(usize, Site, Phase), usize>,
    queue: VecDeque<usize>,
    queued: HashSet<usize>,
    work: usize,
    /// The frame being run, the frame whose names are in scope, and the place.
    pub running: usize,
    pub scope: usize,
    pub span: Span,
    /// Regexes whose `lastIndex` an earlier statement of an enclosing block has set.
    pub rewound: Vec<Id>,
    /// Variables that an earlier statement of an enclosing block has replaced, each with that statement.
    pub replaced: Vec<(usize, Site)>,
    /// Built-in calls in progress, which can reach each other through the heap.
    pub active: Vec<Value>,
}

impl<'a> Machine<'a> {
    pub fn new(surroundings: Surroundings<'a>) -> Self {
        Self {
            surroundings,
            objects: Vec::new(),
            frames: Vec::new(),
            unread: Vec::new(),
            allocated: HashMap::new(),
            variables: HashMap::new(),
            outsides: HashMap::new(),
            entered: HashMap::new(),
            queue: VecDeque::new(),
            queued: HashSet::new(),
            work: 0,
            running: 0,
            scope: 0,
            span: Span::default(),
            rewound: Vec::new(),
            replaced: Vec::new(),
            active: Vec::new(),
        }
    }

    /// Runs frames until nothing grows.
    pub fn settle(&mut self) {
        while let Some(frame) = self.queue.pop_front().filter(|_| !self.is_exhausted()) {
            self.queued.remove(&frame);
            (self.running, self.scope) = (frame, frame);
            self.frames[frame].events.clear();
            self.run_frame();
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.work > WORK
    }

    pub fn phase(&self) -> Phase {
        self.frames[self.running].phase
    }

    pub fn note(&mut self, event: Event) {
        let events = &mut self.frames[self.running].events;
        if events.last().is_none_or(|(_, last)| *last != event) {
            events.push((self.span, event));
        }
    }

    /// Whether `object` is module state that the running code did not make itself.
    pub fn is_state(&self, object: usize) -> bool {
        matches!(self.objects[object].phase, born @ Phase::Init(_) if born != self.phase())
    }

    pub fn note_read(&mut self, object: usize, key: Key) {
        if self.is_state(object) {
            self.note(Event::Read(object, key));
        }
    }

    pub fn note_write(&mut self, object: usize, key: Key) {
        if self.is_state(object) {
            self.note(Event::Write(object, key));
        }
    }

    fn add_object(&mut self, kind: Kind<'a>, phase: Phase, id: Option<Id>) -> usize {
        self.objects.push(Object { kind, phase, id, fields: BTreeMap::new(), watchers: BTreeSet::new() });
        self.objects.len() - 1
    }

    pub fn allocate(&mut self, site: Site, kind: Kind<'a>) -> usize {
        // Data made after initialisation is never state, so telling its frames apart would mostly cost time.
        let is_distinct = matches!(self.phase(), Phase::Init(_)) || matches!(kind, Kind::Closure { .. } | Kind::Bound);
        let key = (site, self.phase(), is_distinct.then_some(self.scope));
        if let Some(&known) = self.allocated.get(&key) {
            return known;
        }
        let object = self.add_object(kind, self.phase(), None);
        self.allocated.insert(key, object);
        object
    }

    /// A new container of `elements`. One call may make several kinds, so the kind is part of the site.
    pub fn container(&mut self, site: Site, kind: Kind<'a>, elements: &Values) -> usize {
        let (tag, key) = match kind {
            Kind::List => (1, Key::Element),
            Kind::Map => (2, Key::Element),
            Kind::Iterator => (3, Key::Element),
            Kind::Plain => (4, Key::Any),
            _ => (5, Key::Any),
        };
        let object = self.allocate((site.0, site.1 | tag), kind);
        self.add(object, key, elements);
        object
    }

    pub fn outside(&mut self) -> Values {
        let phase = if self.phase() == Phase::Call { Phase::Call } else { Phase::Other };
        if !self.outsides.contains_key(&phase) {
            let object = self.add_object(Kind::Outside, phase, None);
            self.outsides.insert(phase, object);
        }
        one(self.outsides[&phase])
    }

    /// The cell of a name that is in scope.
    pub fn variable(&mut self, id: &Id) -> Option<usize> {
        let home = self.scopes().find(|&frame| self.frames[frame].locals.contains(id));
        let phase = match home {
            Some(frame) => self.frames[frame].phase,
            None => Phase::Init(*self.surroundings.declared.get(id)?),
        };
        if let Some(&known) = self.variables.get(&(id.clone(), home)) {
            return Some(known);
        }
        let kind = Kind::Variable { reassigned: self.surroundings.reassigned.contains(id) };
        let cell = self.add_object(kind, phase, Some(id.clone()));
        self.variables.insert((id.clone(), home), cell);
        Some(cell)
    }

    /// The frames whose names are in scope, innermost first.
    pub fn scopes(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.scope), |&frame| self.frames[frame].parent)
    }

    pub fn add_frame(&mut self, code: Code<'a>, parent: Option<usize>, phase: Phase) -> usize {
        let slots = self.add_object(Kind::Variable { reassigned: false }, phase, None);
        let mut locals = super::statements::locals(code);
        locals.retain(|id| !self.surroundings.declared.contains_key(id));
        self.frames.push(Frame { code, parent, phase, slots, locals: Rc::new(locals), events: Vec::new() });
        self.schedule(self.frames.len() - 1);
        self.frames.len() - 1
    }

    /// The frame for calls of `closure` from `site`.
    pub fn enter(&mut self, closure: usize, code: Code<'a>, scope: usize, site: Site, phase: Phase) -> usize {
        let mut key = (closure, site, phase);
        if !self.entered.contains_key(&key) && self.frames.len() > PRECISE_FRAMES {
            key.1 = (0, 0);
        }
        if let Some(&known) = self.entered.get(&key) {
            return known;
        }
        let frame = self.add_frame(code, Some(scope), phase);
        self.entered.insert(key, frame);
        frame
    }

    fn schedule(&mut self, frame: usize) {
        if self.queued.insert(frame) {
            self.queue.push_back(frame);
        }
    }

    pub fn add(&mut self, object: usize, key: Key, values: &Values) {
        self.work += values.len();
        let fields = &mut self.objects[object].fields;
        let before = fields.get(&key).map(BTreeSet::len);
        let held = fields.entry(key).or_default();
        held.extend(values.iter().cloned());
        if before != Some(held.len()) {
            for frame in std::mem::take(&mut self.objects[object].watchers) {
                self.schedule(frame);
            }
        }
    }

    /// The object's fields. The running frame runs again if they grow.
    pub fn watch(&mut self, object: usize) -> &BTreeMap<Key, Values> {
        self.objects[object].watchers.insert(self.running);
        &self.objects[object].fields
    }

    pub fn get(&mut self, object: usize, key: &Key) -> Values {
        let held = self.watch(object).get(key).cloned().unwrap_or_default();
        self.charge(held)
    }

    fn charge(&mut self, values: Values) -> Values {
        self.work += 1 + values.len();
        if self.is_exhausted() { Values::new() } else { values }
    }

    pub fn gather(&mut self, object: usize, wanted: impl Fn(&Key) -> bool) -> Values {
        let held =
            self.watch(object).iter().filter(|(key, _)| wanted(key)).flat_map(|(_, held)| held).cloned().collect();
        self.charge(held)
    }

    /// The objects in `values`, and all that they hold as data.
    pub fn reachable(&mut self, values: &Values) -> BTreeSet<usize> {
        let (mut pending, mut found) = (objects(values), BTreeSet::new());
        while let Some(object) = pending.pop() {
            if found.insert(object) && !matches!(self.objects[object].kind, Kind::Closure { .. }) {
                pending.extend(objects(&self.gather(object, is_data)));
            }
        }
        found
    }
}

pub(super) fn is_data(key: &Key) -> bool {
    matches!(key, Key::Name(_) | Key::Any | Key::Element | Key::InMap)
}

pub(super) fn one(object: usize) -> Values {
    [Value::Object(object)].into()
}

pub(super) fn union(mut left: Values, right: Values) -> Values {
    left.extend(right);
    left
}

pub(super) fn objects(values: &Values) -> Vec<usize> {
    let object = |value: &Value| match value {
        Value::Object(object) | Value::Buffer(object) => Some(*object),
        _ => None,
    };
    values.iter().filter_map(object).collect()
}
