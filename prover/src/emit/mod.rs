//! The Lean model of programs, and the claim about two of them. Trusted, pure and deterministic.

pub(crate) mod loops;
pub(crate) mod syntax;
mod types;

use faithful_ir::{Comparison, Model, Named, Opaque, Program};
use itertools::Itertools;

use self::{
    loops::LoopText,
    syntax::{Printer, unwrapped},
    types::TypeTests,
};
use crate::model::{Functions, Outcome};

/// What follows the imports. Heartbeats bound the work on each declaration, whatever the machine.
pub(crate) const OPTIONS: &str = "open Js\nset_option autoImplicit false\nset_option linter.all false\n\
    set_option linter.unusedVariables false\nset_option maxRecDepth 4096\nset_option maxHeartbeats 200000\n\n";

/// The model of one function.
pub fn single(model: &Model, program: &Program) -> String {
    Document::new(&Functions::new(model, [program])).text
}

/// Both models, and the proposition `Claim` that a proof must show.
pub fn comparison(comparison: &Comparison) -> String {
    Document::new(&Functions::compared(comparison)).with_claim()
}

/// The definitions for some functions.
pub(crate) struct Document {
    pub text: String,
    /// The names of the programs, without the precondition.
    pub programs: Vec<String>,
    pub arguments: Vec<String>,
    pub type_tests: Vec<String>,
    /// What `Claim` assumes, in order.
    pub hypotheses: Vec<String>,
    /// The opaque functions that are the engine's `sort`.
    pub sorts: Vec<usize>,
}

impl Document {
    pub fn new(functions: &Functions) -> Self {
        let Functions { model, terms, .. } = functions;
        let loops = functions.loops();
        let printer = Printer { terms, loops: &loops };
        let arguments: Vec<String> = functions.arguments.iter().map(|&symbol| printer.symbol(symbol)).collect();
        let applied = |function: &str| application(function, &arguments);

        let mut text = format!("import Js\n{OPTIONS}");
        for (id, opaque) in model.opaques.iter().enumerate() {
            text += &format!("-- Opaque function {id} is {}.\n", syntax::prose(&opaque.name));
        }
        text.extend((!model.opaques.is_empty()).then_some("\n"));
        text.extend(loops.iter().map(|&id| LoopText::new(&printer, id).definitions()));
        let name = |position: usize| {
            ["original", "rewrite"].get(position).map_or(format!("rewrite{position}"), |&it| it.into())
        };
        let programs: Vec<String> = (0..functions.outcomes.len()).map(name).collect();
        let outcomes = programs.iter().map(String::as_str).zip(&functions.outcomes);
        for (name, outcome) in outcomes.chain(functions.precondition.iter().map(|it| ("precondition", it))) {
            text += &format!(
                "def {name} (ω : Opaques){} : Outcome :=\n  {}\n\n",
                binders(&arguments),
                body(&printer, outcome)
            );
        }

        let mut tests = TypeTests::new(&model.signature.definitions);
        let parameters = model.signature.overloads.iter().take(1).flat_map(|overload| &overload.parameters);
        let typed =
            parameters.zip(&arguments).map(|(it, argument)| format!("{} {argument}", tests.name(&it.ty, &model.named)));
        let typed = typed.chain(arguments.is_empty().then(|| "true".into())).join(" && ");
        let mut hypotheses = vec![format!("typed {} = true", arguments.join(" "))];
        for (id, opaque) in model.opaques.iter().enumerate() {
            let test = tests.name(&opaque.result, &[]);
            hypotheses.push(format!("(∀ xs, ω.throws {id} xs = false → {test} (ω.value {id} xs) = true)"));
        }
        let sorts: Vec<usize> = model.opaques.iter().positions(Opaque::is_sort).collect();
        for id in &sorts {
            hypotheses.push(format!("Sorts (ω.value {id})"));
        }
        hypotheses.extend(model.precondition.as_ref().map(|_| format!("{}.admits = true", applied("precondition"))));
        hypotheses
            .extend(model.named.contains(&Named::NoThrow).then(|| format!("{}.throws = false", applied("original"))));
        text += &tests.definitions();
        text += "/-- The arguments have their declared types, and satisfy the named assumptions. -/\n";
        text += &format!("def typed{} : Bool :=\n  {typed}\n", binders(&arguments));
        Self { text, programs, arguments, type_tests: tests.names(), hypotheses, sorts }
    }

    pub fn with_claim(&self) -> String {
        let [original, rewrite] = ["original", "rewrite"].map(|function| application(function, &self.arguments));
        // A proof never runs the model, and compiling it would take longer than reading it.
        let text = self.text.replace("\ndef ", "\nnoncomputable def ");
        let (binders, hypotheses) = (binders(&self.arguments), self.hypotheses.join(" →\n    "));
        format!(
            "{text}\ndef Claim : Prop :=\n  ∀ (ω : Opaques){binders},\n    {hypotheses} →\n    Faithful {original} {rewrite}\n"
        )
    }
}

fn application(function: &str, arguments: &[String]) -> String {
    format!("({})", [function, "ω"].into_iter().chain(arguments.iter().map(String::as_str)).join(" "))
}

fn binders(arguments: &[String]) -> String {
    if arguments.is_empty() { String::new() } else { format!(" ({} : Val)", arguments.join(" ")) }
}

fn body(printer: &Printer, outcome: &Outcome) -> String {
    let (bindings, parts) = printer.print(&outcome.parts(), &[]);
    let datum = |(&term, text)| format!(".{} {text}", syntax::sort(printer.terms.sort(term)).to_lowercase());
    let observed = outcome.observed.iter().zip(&parts[4..]).map(datum).join(", ");
    let fields = ["diverges", "stuck", "throws", "value"].iter().zip(&parts);
    let fields: String = fields.map(|(field, text)| format!("{field} := {}\n    ", unwrapped(text))).collect();
    bindings.into_iter().chain([format!("{{ {fields}observed := [{observed}] }}")]).join("\n  ")
}
