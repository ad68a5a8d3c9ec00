//! Loops as Lean definitions, and the laws that follow from each definition.

use faithful_ir::Sort;
use itertools::Itertools;

use super::syntax::{self, Printer, identifier, projection, unwrapped};
use crate::model::LoopId;

pub struct LoopText {
    name: String,
    /// The name of its twin over a list.
    ticking: String,
    /// Name and sort.
    parameters: Vec<(String, Sort)>,
    state: Vec<(String, Sort)>,
    /// The item and the index, or nothing for a loop without a list.
    bound: Vec<(String, Sort)>,
    flags: usize,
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
    fn tuple(&self) -> String {
        if self.state.is_empty() {
            "Unit".into()
        } else {
            self.state.iter().map(|(_, sort)| syntax::sort(*sort)).join(" × ")
        }
    }

    fn over(&self, tuple: &str) -> String {
        self.parts(tuple).take(self.flags).chain((self.flags == 0).then(|| "false".into())).join(" || ")
    }

    fn binders(&self) -> String {
        format!("(ω : Opaques){}{}", binders(&self.parameters), binders(&self.state))
    }

    /// The variables of a state that is given as a tuple.
    fn parts(&self, tuple: &str) -> impl Iterator<Item = String> {
        (0..self.state.len()).map(move |part| format!("{tuple}{}", projection(part, self.state.len())))
    }

    /// `function` applied to the parameters and to a state.
    fn call(&self, function: &str, state: impl Iterator<Item = String>) -> String {
        let parameters = self.parameters.iter().map(|(name, _)| name.clone());
        [format!("{}{function} ω", self.name)].into_iter().chain(parameters).chain(state).join(" ")
    }

    fn step(&self, tuple: &str) -> String {
        self.call(".step", self.parts(tuple))
    }

    fn start(&self) -> impl Iterator<Item = String> {
        self.state.iter().map(|(name, _)| name.clone())
    }
}

/// A theorem about one loop, which a proof may state if it has use for it. Lean checks it like any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Law {
    /// On no items, and on one more.
    Unfold,
    /// On one list and then another. The step must ignore the index.
    Append,
    /// Once it has been left.
    Left,
    /// A flag that is clear in the end was clear all along.
    Clear,
    /// A loop without a list ends as its twin does on any list that is long enough.
    Settles,
}

impl LoopText {
    pub fn law(&self, law: Law) -> String {
        let (name, binders, run) = (&self.name, self.binders(), self.call("", self.start()));
        let start = format!("({})", names(&self.state, ", "));
        let so_far = format!("({run} xs)");
        let theorem = |title: &str, more: &str, claim: String, proof: &str| {
            format!("theorem {name}.{title} {binders}{more} :\n    {claim} :=\n  {proof}\n")
        };
        let rule = |title: &str, more, claim, proof| {
            theorem(title, more, claim, proof) + &format!("attribute [grind =] {name}.{title}\n")
        };
        match law {
            Law::Unfold => {
                let next = format!("{run} (push xs x) = {} x (Num.ofNat (size xs))", self.step(&so_far));
                rule("on_noItems", "", format!("{run} noItems = {start}"), "by rfl")
                    + &rule("on_push", " (xs : Items) (x : Val)", next, "each_push")
                    + &format!("attribute [grind =] {name}.step.eq_1\n")
            }
            Law::Append => {
                let claim = format!("{run} (append xs ys) = {} ys", self.call("", self.parts(&so_far)));
                let proof = format!("each_append {start} fun s x => {} x Num.nan", self.step("s"));
                rule("on_append", " (xs ys : Items)", claim, &proof)
            }
            Law::Left => {
                let left = format!(" (xs : Items) (h : ({}) = true)", self.start().take(self.flags).join(" || "));
                let proof = format!("each_left fun _ _ => by grind [{name}.step]");
                rule("on_left", &left, format!("{run} xs = {start}"), &proof)
            }
            Law::Settles => {
                let last = format!("({} ticks)", run.replacen(name, &self.ticking, 1));
                let (over, ended) = (self.over(&last), format!("({run} reached)"));
                let claim = format!(
                    "∃ n, ∀ ticks, n ≤ size ticks → reached = true → \
                     {ended}.1 = (!({over})) ∧ (({over}) = true → {ended}.2 = {last})"
                );
                let functions = format!("(fun s => {}) (fun s => {})", self.over("s"), self.step("s"));
                let proof = format!("loop_settles reached {start} {functions} (by grind [{name}.step])");
                theorem("settles", " (reached : Bool)", claim, &proof)
            }
            Law::Clear => (0..self.flags)
                .map(|flag| {
                    let (part, tuple) = (projection(flag, self.state.len()), self.tuple());
                    let claim = format!("{so_far}{part} = false → ({run} seen){part} = false");
                    let proof = format!("each_clear (fun s : {tuple} => s{part}) (by grind [{name}.step]) h");
                    theorem(&format!("clear{flag}"), " (seen xs : Items) (h : Prefix seen xs)", claim, &proof)
                        + &format!("grind_pattern {name}.clear{flag} => Prefix seen xs, {run} xs\n")
                })
                .collect(),
        }
    }
}

fn names(variables: &[(String, Sort)], separator: &str) -> String {
    variables.iter().map(|(name, _)| name).join(separator)
}

fn binders(variables: &[(String, Sort)]) -> String {
    variables.iter().map(|(name, sort)| format!(" ({name} : {})", syntax::sort(*sort))).collect()
}
