//! A plan as Lean text, with a record of what each closing line is to show.

use std::collections::HashMap;

use faithful_ir::{Named, Primitive};
use itertools::Itertools;

use super::{
    infer::{Fact, Guard},
    plan::Induction,
};
use crate::{
    emit::{
        Document,
        loops::{Law, LoopText},
        syntax::{Printer, unwrapped},
    },
    model::{Functions, LoopId, Op, Place, Term},
};

pub struct Script {
    pub text: String,
    /// By line.
    pub obligations: HashMap<usize, (Fact, Place)>,
}

pub fn write(functions: &Functions, plan: &[Induction]) -> Script {
    let (document, loops) = (Document::new(functions), functions.loops());
    let printer = Printer { terms: &functions.terms, loops: &loops };
    let mut writer = Writer { printer, lines: Vec::new(), obligations: HashMap::new(), inductions: 0 };
    for (id, law) in loops.iter().flat_map(|&id| laws(functions, id).into_iter().map(move |law| (id, law))) {
        writer.lines(0, &LoopText::new(&writer.printer, id).law(law));
    }
    let precondition = functions.precondition.as_ref().map(|_| "precondition".into());
    let unfolded =
        [document.programs, document.type_tests, vec!["typed".into()], Vec::from_iter(precondition)].concat();
    writer
        .lines(0, &format!("attribute [grind =] {}\n\n", unfolded.iter().map(|name| format!("{name}.eq_1")).join(" ")));
    let hypotheses = (0..document.hypotheses.len()).map(|number| format!("given{number}"));
    let introduced = document.arguments.into_iter().chain(hypotheses).join(" ");
    writer.lines(0, &format!("theorem proof : Claim := by\n  intro ω {introduced}"));
    plan.iter().for_each(|induction| writer.induction(2, induction));
    writer.lines(2, "js_close");
    Script { text: writer.lines.join("\n") + "\n", obligations: writer.obligations }
}

/// Those that may be of use. Each takes time to state.
fn laws(functions: &Functions, id: LoopId) -> Vec<Law> {
    let (terms, definition) = (&functions.terms, functions.terms.definition(id));
    if !definition.over_list {
        return vec![];
    }
    let mut roots: Vec<Term> = functions.outcomes.iter().flat_map(|outcome| outcome.parts()).collect();
    roots.extend(functions.loops().into_iter().flat_map(|id| terms.definition(id).step.clone()));
    let joins = |term: &Term| matches!(terms.node(*term).op, Op::Apply(Primitive::Reverse | Primitive::Append));
    let joined = terms.below(&roots).iter().any(joins);
    let index = Op::Local(definition.parameters.len() + definition.step.len() + 1);
    let counts = terms.below(&definition.step).iter().any(|&term| terms.node(term).op == index);
    let never_throws = functions.model.named.contains(&Named::NoThrow).then(|| &functions.outcomes[0]);
    let assumed =
        functions.precondition.iter().chain(never_throws).any(|outcome| terms.loops(&outcome.parts()).contains(&id));
    let leaves = definition.flags > 0;
    let wanted =
        [(Law::Unfold, true), (Law::Append, joined && !counts), (Law::Left, joined && leaves), (Law::Clear, assumed)];
    wanted.into_iter().filter(|(_, wanted)| *wanted).map(|(law, _)| law).collect()
}

struct Writer<'a> {
    printer: Printer<'a>,
    lines: Vec<String>,
    obligations: HashMap<usize, (Fact, Place)>,
    inductions: usize,
}

impl Writer<'_> {
    fn lines(&mut self, indent: usize, text: &str) {
        self.lines.extend(text.lines().map(|line| format!("{:indent$}{line}", "")));
    }

    /// On one line, in brackets.
    fn term(&self, term: Term) -> String {
        let (bindings, texts) = self.printer.print(&[term], &[]);
        if bindings.is_empty() { texts.concat() } else { format!("({})", [bindings, texts].concat().join("; ")) }
    }

    fn induction(&mut self, indent: usize, induction: &Induction) {
        let Induction { binders, facts, place, .. } = induction;
        self.inductions += 1;
        let name = format!("invariant{}", self.inductions);
        let [seen, item, probe] = [binders.seen, binders.item, binders.probe].map(|symbol| self.printer.symbol(symbol));
        let every = induction.probed.map(|_| format!(" ∀ {probe} : Val,")).unwrap_or_default();
        self.lines(indent, &format!("-- The loop at line {} of the {}.", place.line, place.side.name()));
        self.lines(
            indent,
            &format!("have {name} : ∀ {seen} : Items, Prefix {seen} {} →{every}", self.term(induction.list)),
        );
        self.lines(indent + 4, &format!("{} := by", self.conjunction(facts)));
        self.lines(indent + 2, "refine prefix_induction ?base ?step\ncase base =>");
        if induction.probed.is_some() {
            self.lines(indent + 4, &format!("intro {probe}"));
        }
        self.case(indent + 4, induction, &induction.base);
        self.lines(indent + 2, &format!("case step =>\n  intro {seen} {item} next before"));
        if let Some(probed) = induction.probed {
            let now = self.term(probed);
            self.lines(
                indent + 4,
                &format!("intro {probe}\nhave now := before {now}\nreplace before := before {probe}"),
            );
        }
        self.case(indent + 4, induction, &induction.step);
        let any = if induction.probed.is_some() { " Val.undefined" } else { "" };
        self.lines(indent, &format!("replace {name} := {name} _ (Prefix.refl _){any}"));
    }

    /// Each fact is closed on a line of its own, so that Lean says which ones fail.
    fn case(&mut self, indent: usize, induction: &Induction, first: &[Induction]) {
        first.iter().for_each(|inner| self.induction(indent, inner));
        if induction.facts.len() > 1 {
            self.lines(indent, &format!("refine ⟨{}⟩", vec!["?_"; induction.facts.len()].join(", ")));
        }
        for fact in &induction.facts {
            self.lines(indent, "· js_close");
            self.obligations.insert(self.lines.len(), (fact.clone(), induction.place));
        }
    }

    fn conjunction(&self, facts: &[Fact]) -> String {
        let (bindings, texts) = self.printer.print(&Vec::from_iter(facts.iter().flat_map(Fact::terms)), &[]);
        let mut texts = texts.iter();
        let mut next = || texts.next().map_or("", |text| text);
        let mut statement = |fact: &Fact| {
            let mut guard = |guard: &Guard| match guard {
                Guard::Is(_, outcome) => format!("{} = {outcome} → ", next()),
                Guard::Among { .. } => format!("Among {} {} → ", next(), next()),
            };
            let guards: String = fact.guards.iter().map(&mut guard).collect();
            format!("({guards}{} = {})", next(), next())
        };
        let statements = facts.iter().map(&mut statement).join(" ∧\n");
        bindings.iter().map(|binding| format!("{};\n", unwrapped(binding))).chain([statements]).collect()
    }
}
