//! Loops as Lean definitions.

use faithful_ir::Sort;
use itertools::Itertools;

use super::syntax::{self, Printer, identifier, projection, unwrapped};
use crate::model::LoopId;

pub struct LoopText {
    pub name: String,
    /// The name of its twin over a list.
    pub ticking: String,
    /// Name and sort.
    pub parameters: Vec<(String, Sort)>,
    pub state: Vec<(String, Sort)>,
    /// The item and the index, or nothing for a loop without a list.
    pub bound: Vec<(String, Sort)>,
    pub flags: usize,
    comment: String,
    body: String,
}

impl LoopText {
    pub fn new(printer: &Printer, id: LoopId) -> Self {
        let (definition, names) = (printer.terms.definition(id), printer.terms.loop_names(id));
        let locals: Vec<String> = names.locals.iter().enumerate().map(|(slot, name)| identifier(name, slot)).collect();
        let mut unused = locals.iter().cloned();
        let mut declare =
            |sorts: Vec<Sort>| sorts.into_iter().zip(&mut unused).map(|(sort, name)| (name, sort)).collect();
        let (bindings, next) = printer.print(&definition.step, &locals);
        let next = if let [only] = &next[..] { unwrapped(only).into() } else { format!("({})", next.join(",\n   ")) };
        Self {
            name: printer.loop_name(id),
            ticking: printer.loop_name(printer.terms.ticking(id)),
            parameters: declare(definition.parameters.clone()),
            state: declare(definition.step.iter().map(|&term| printer.terms.sort(term)).collect()),
            bound: declare(vec![Sort::Val, Sort::Num]),
            flags: definition.flags,
            comment: format!("The loop at line {} of the {}.", names.place.line, names.place.side.name()),
            body: bindings.into_iter().chain([next]).join("\n  "),
        }
    }

    pub fn definitions(&self) -> String {
        let Self { name, comment, body, .. } = self;
        let (binders, bound) = (self.binders(), binders(&self.bound));
        let state = self.tuple();
        let (start, step) = (format!("({})", names(&self.state, ", ")), self.step("s"));
        let run = if self.bound.is_empty() {
            let over = self.over("s");
            format!("(reached : Bool) : Bool × {state} :=\n  loop reached {start} (fun s => {over}) fun s => {step}")
        } else {
            format!("(items : Items) : {state} :=\n  each items {start} fun s => {step}")
        };
        format!(
            "def {name}.step {binders}{bound} : {state} :=\n  {body}\n\n/-- {comment} -/\ndef {name} {binders} {run}\n\n"
        )
    }

    /// The type of the state.
    pub fn tuple(&self) -> String {
        if self.state.is_empty() {
            "Unit".into()
        } else {
            self.state.iter().map(|(_, sort)| syntax::sort(*sort)).join(" × ")
        }
    }

    pub fn over(&self, tuple: &str) -> String {
        self.parts(tuple).take(self.flags).chain((self.flags == 0).then(|| "false".into())).join(" || ")
    }

    pub fn binders(&self) -> String {
        format!("(ω : Opaques){}{}", binders(&self.parameters), binders(&self.state))
    }

    /// The variables of a state that is given as a tuple.
    pub fn parts(&self, tuple: &str) -> impl Iterator<Item = String> {
        (0..self.state.len()).map(move |part| format!("{tuple}{}", projection(part, self.state.len())))
    }

    /// `function` applied to the parameters and to a state.
    pub fn call(&self, function: &str, state: impl Iterator<Item = String>) -> String {
        let parameters = self.parameters.iter().map(|(name, _)| name.clone());
        [format!("{}{function} ω", self.name)].into_iter().chain(parameters).chain(state).join(" ")
    }

    pub fn step(&self, tuple: &str) -> String {
        self.call(".step", self.parts(tuple))
    }
}

pub fn names(variables: &[(String, Sort)], separator: &str) -> String {
    variables.iter().map(|(name, _)| name).join(separator)
}

fn binders(variables: &[(String, Sort)]) -> String {
    variables.iter().map(|(name, sort)| format!(" ({name} : {})", syntax::sort(*sort))).collect()
}
