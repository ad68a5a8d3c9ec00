//! Runs a set of top-level items on the abstract heap, and says in words what they did.

use std::collections::{BTreeSet, HashMap, HashSet};

use swc_common::{Span, Spanned};
use swc_ecma_ast::Id;

use super::expressions::constant_key;
use super::heap::*;
use super::suspects::names_of;
use crate::front::error::{Error, Objection};
use crate::front::link::{Foreign, ItemId, Linker};

pub(super) struct Finding {
    pub phase: Phase,
    pub span: Span,
    pub event: Event,
}

/// A piece of module state.
pub(super) struct State {
    pub owner: ItemId,
    /// For a variable.
    pub id: Option<Id>,
    pub is_regex: bool,
    /// Code that is handed it has nothing to change.
    pub is_inert: bool,
    /// A function, a class, a prototype, or an object that holds nothing but functions.
    pub is_code: bool,
}

pub(super) struct Findings {
    pub all: Vec<Finding>,
    pub states: HashMap<usize, State>,
    pub unread: Vec<Id>,
    /// The analysis ran out of work, so that something may be missing.
    pub is_partial: bool,
    /// It ran out later, in the other code. What the target does is all there.
    pub may_miss_writes: bool,
}

impl Findings {
    /// Initialises `items`, then calls `target`, and lets other code use each of `public`.
    pub fn of(linker: &mut Linker, items: &BTreeSet<ItemId>, target: &Id, public: &[Id]) -> Self {
        let stmts: Vec<_> = items.iter().map(|&item| (item, linker.item(item))).collect();
        let mut declared = HashMap::new();
        for module in items.iter().map(|item| item.module).collect::<BTreeSet<_>>() {
            for (id, places) in &linker.modules[module].declarations {
                let item = places.iter().map(|&index| ItemId { module, index }).find(|item| items.contains(item));
                declared.extend(item.map(|item| (id.clone(), item)));
            }
        }
        let reassigned: HashSet<_> =
            linker.modules.iter().flat_map(|module| module.reassigned.iter().cloned()).collect();
        let keys = stmts.iter().filter_map(|(_, stmt)| constant_key(stmt)).collect();
        let mut machine =
            Machine::new(Surroundings { declared, keys, reassigned: &reassigned, foreign: &linker.foreign });
        for (item, stmt) in &stmts {
            machine.add_frame(Code::Item(stmt), None, Phase::Init(*item));
        }
        machine.settle();
        machine.add_frame(Code::Caller(target), None, Phase::Call);
        machine.settle();
        let (is_partial, mut all) = (machine.is_exhausted(), noted(&machine));
        for id in public {
            machine.add_frame(Code::Caller(id), None, Phase::Other);
        }
        machine.settle();
        let may_miss_writes = machine.is_exhausted();
        // A frame that is cut short forgets what it did before.
        all.retain(|_| may_miss_writes);
        all.extend(noted(&machine));
        all.sort_by_key(|finding| (finding.span.is_dummy(), finding.span.lo));
        let prototypes: HashSet<_> = (machine.objects.iter())
            .flat_map(|object| [Key::Prototype, "prototype".into()].map(|key| object.fields.get(&key)))
            .flat_map(|held| held.map(objects).unwrap_or_default())
            .collect();
        let is_function = |object: usize| matches!(machine.objects[object].kind, Kind::Closure { .. } | Kind::Bound);
        let states = machine.objects.iter().enumerate().filter_map(|(index, object)| {
            let Phase::Init(owner) = object.phase else { return None };
            let is_inert = matches!(
                object.kind,
                Kind::Closure { .. } | Kind::Bound | Kind::Regex { global: false, sticky: false }
            );
            let is_regex = matches!(object.kind, Kind::Regex { .. });
            let is_namespace = matches!(object.kind, Kind::Plain)
                && !object.fields.is_empty()
                && object.fields.values().all(|held| !held.is_empty() && objects(held).into_iter().all(is_function));
            let is_code = is_function(index) || prototypes.contains(&index) || is_namespace;
            Some((index, State { owner, id: object.id.clone(), is_regex, is_inert, is_code }))
        });
        Self { all, states: states.collect(), is_partial, may_miss_writes, unread: machine.unread }
    }

    /// The state as the user knows it.
    pub fn describe(&self, linker: &Linker, object: usize) -> String {
        let state = &self.states[&object];
        match state.id.clone().or_else(|| names_of(linker, state.owner).into_iter().next()) {
            Some(id) => format!("`{}`", id.0),
            None => {
                let module = &linker.modules[state.owner.module];
                format!("the object from line {}", module.text.line(module.items[state.owner.index].span()))
            }
        }
    }

    /// What is wrong with a finding of the function's own code, if anything.
    pub fn objection(&self, linker: &Linker, finding: &Finding) -> Result<Option<Objection>, Error> {
        let pass_it = "pass its value as a parameter, or move the pure part to a function of its own and name that";
        let (code, message, help) = match &finding.event {
            Event::Write(object, _) if finding.phase == Phase::Call => {
                let name = self.describe(linker, *object);
                if self.states[object].is_regex {
                    let help =
                        "drop the flag, create the regex inside the function, or set `lastIndex` before each use";
                    (
                        "stateful_regex",
                        format!(
                            "{name} has the flag `g` or `y`, so its `lastIndex` carries over from one call to the next"
                        ),
                        help,
                    )
                } else {
                    (
                        "writes_module_state",
                        format!("this can write to {name}, which outlives the call"),
                        "make it a local, copy it first, or pass it as a parameter",
                    )
                }
            }
            Event::Need(index) => match linker.foreign.get(&self.unread[*index]) {
                Some(Foreign::Broken(error)) => return Err(error.clone()),
                Some(Foreign::Host { specifier }) => {
                    ("io", format!("`{specifier}` is one of Node's modules, which can do I/O"), pass_it)
                }
                None => return Ok(None),
            },
            Event::Effect(Effect::Global(name)) if name.ends_with(".*") => {
                let message =
                    format!("a computed member of `{}` may be one that is not pure", name.trim_end_matches(".*"));
                (classify(name).0, message, "name each member that is meant, for example in a table")
            }
            Event::Effect(Effect::Global(name)) => {
                let (code, what) = classify(name);
                (code, format!("`{name}` {what}"), pass_it)
            }
            Event::Effect(Effect::WriteBuiltin(name)) => {
                ("writes_module_state", format!("this writes to the built-in `{name}`"), "keep the value in a local")
            }
            Event::Effect(Effect::Asynchronous) => {
                ("asynchronous", "this starts work that ends after the call".into(), "name a synchronous function")
            }
            Event::Effect(Effect::Jsx) => {
                ("jsx", "JSX calls into a UI library".into(), "move the computation to a function that returns data")
            }
            _ => return Ok(None),
        };
        Ok(Some(objection(linker, finding.span, code, message, help)))
    }
}

fn noted(machine: &Machine) -> Vec<Finding> {
    let all = machine.frames.iter().flat_map(|frame| {
        frame.events.iter().map(|(span, event)| Finding { phase: frame.phase, span: *span, event: event.clone() })
    });
    all.collect()
}

pub(super) fn place(linker: &Linker, span: Span) -> (String, usize) {
    let text = linker.modules.iter().map(|module| &module.text).find(|text| text.holds(span.lo));
    text.map_or_else(|| (linker.modules[0].text.name.clone(), 1), |text| (text.name.clone(), text.line(span)))
}

pub(super) fn objection(linker: &Linker, span: Span, code: &'static str, message: String, help: &str) -> Objection {
    let (file, line) = place(linker, span);
    Objection { code, message, help: help.into(), file, line }
}

fn classify(global: &str) -> (&'static str, &'static str) {
    match global.split('.').next().unwrap_or(global) {
        "Math" | "crypto" => ("randomness", "can return different results for the same input"),
        "Date" | "performance" | "Temporal" => ("clock", "reads the clock"),
        "eval" | "Function" | "import" => ("dynamic_code", "runs code that cannot be seen in the source"),
        "RegExp" => ("reads_module_state", "holds what some other regex last matched"),
        "globalThis" | "window" | "self" | "global" => ("global_object", "is state that all code shares"),
        "console" | "fetch" | "process" | "document" | "localStorage" | "sessionStorage" | "navigator" | "location"
        | "require" | "Deno" | "Bun" | "setTimeout" | "setInterval" | "queueMicrotask" | "alert" => {
            ("io", "does I/O or reads the environment")
        }
        _ => ("unknown_global", "is not declared, and is not a built-in that is known to be pure"),
    }
}
