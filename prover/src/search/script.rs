//! A plan as Lean text, with a record of what each closing line is to show.

use std::collections::HashMap;

use faithful_ir::{Named, Primitive};
use itertools::Itertools;

use super::{
    infer::{Fact, Guard, Relation},
    plan::{Induction, Plan},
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

/// A `thorough` script closes its goals with more lemmas.
pub fn write(functions: &Functions, plan: &Plan, thorough: bool) -> Script {
    let (document, loops) = (Document::new(functions), functions.loops());
    let printer = Printer { terms: &functions.terms, loops: &loops };
    let mut writer = Writer {
        printer,
        closer: if thorough { "js_close_ordered" } else { "js_close" },
        lines: Vec::new(),
        obligations: HashMap::new(),
        inductions: 0,
        general: Vec::new(),
    };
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
    writer.plan(2, plan);
    writer.lines(2, writer.closer);
    Script { text: writer.lines.join("\n") + "\n", obligations: writer.obligations }
}

/// Those that may be of use. Each takes time to state.
fn laws(functions: &Functions, id: LoopId) -> Vec<Law> {
    let (terms, definition) = (&functions.terms, functions.terms.definition(id));
    if !definition.over_list {
        return vec![Law::Settles];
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
    closer: &'static str,
    lines: Vec<String>,
    obligations: HashMap<usize, (Fact, Place)>,
    inductions: usize,
    /// The hypotheses in scope that hold for every key.
    general: Vec<String>,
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

    fn plan(&mut self, indent: usize, plan: &Plan) {
        if let Some((ticks, runs)) = &plan.ticks {
            self.ticks(indent, *ticks, runs);
        }
        plan.inductions.iter().for_each(|induction| self.induction(indent, induction));
        for (hypothesis, &key) in self.general.clone().iter().cartesian_product(&plan.keys) {
            self.lines(indent, &format!("have := {hypothesis} {}", self.term(key)));
        }
    }

    /// Finds a list that is long enough for all of the runs.
    fn ticks(&mut self, indent: usize, ticks: Term, runs: &[Term]) {
        for (number, &run) in runs.iter().enumerate() {
            let node = self.printer.terms.node(run);
            let Op::Run(id) = node.op else { continue };
            let (name, operands) =
                (self.printer.loop_name(id), node.operands.iter().map(|&it| self.term(it)).join(" "));
            self.lines(indent, &format!("obtain ⟨rounds{number}, settles{number}⟩ := {name}.settles ω {operands}"));
        }
        let (ticks, total) =
            (self.printer.symbol(ticks), (0..runs.len()).map(|number| format!("rounds{number}")).join(" + "));
        self.lines(indent, &format!("obtain ⟨{ticks}, enough⟩ := exists_ticks ({total})"));
        for number in 0..runs.len() {
            self.lines(indent, &format!("replace settles{number} := settles{number} {ticks} (by omega)"));
        }
    }

    fn induction(&mut self, indent: usize, induction: &Induction) {
        let Induction { binders, facts, place, general, .. } = induction;
        self.inductions += 1;
        let number = self.inductions;
        let (name, before) = (format!("invariant{number}"), format!("before{number}"));
        let [seen, item, probe] = [binders.seen, binders.item, binders.probe].map(|it| self.printer.symbol(it));
        let every = if *general { format!(" Every fun {probe} =>") } else { String::new() };
        let any_key = if *general { format!("\n  intro {probe}") } else { String::new() };
        self.lines(indent, &format!("-- The loop at line {} of the {}.", place.line, place.side.name()));
        self.lines(
            indent,
            &format!("have {name} : ∀ {seen} : Items, Prefix {seen} {} →{every}", self.term(induction.list)),
        );
        self.lines(indent + 4, &format!("{} := by", self.conjunction(facts)));
        self.lines(
            indent + 2,
            &format!("refine prefix_induction ?base{number} ?step{number}\ncase base{number} =>{any_key}"),
        );
        let outer = self.general.len();
        self.case(indent + 4, induction, &induction.base, &["on_noItems"]);
        self.general.truncate(outer);
        self.lines(indent + 2, &format!("case step{number} =>\n  intro {seen} {item} next {before}{any_key}"));
        self.general.extend(general.then_some(before));
        self.case(indent + 4, induction, &induction.step, &["on_push", "step"]);
        self.general.truncate(outer);
        self.lines(indent, &format!("replace {name} := {name} _ (Prefix.refl _)"));
        self.general.extend(general.then_some(name));
    }

    /// Each fact is closed on a line of its own, so that Lean says which ones fail.
    fn case(&mut self, indent: usize, induction: &Induction, first: &Plan, laws: &[&str]) {
        self.plan(indent, first);
        if induction.facts.len() > 1 {
            self.lines(indent, &format!("refine ⟨{}⟩", vec!["?_"; induction.facts.len()].join(", ")));
        }
        for fact in &induction.facts {
            // Unfolding first keeps the tests of the other variables away from `grind`, which would split on them.
            let terms = self.printer.terms;
            let calls = terms.below(&fact.terms()).into_iter().filter_map(|term| terms.call(term));
            let names = calls
                .filter(|call| call.list == induction.binders.seen)
                .map(|call| self.printer.loop_name(call.id))
                .unique();
            let laws = names.cartesian_product(laws).map(|(name, law)| format!("{name}.{law}")).join(", ");
            self.lines(indent, &format!("· (try simp only [{laws}]) <;> {}", self.closer));
            self.obligations.insert(self.lines.len(), (fact.clone(), induction.place));
        }
    }

    fn conjunction(&self, facts: &[Fact]) -> String {
        let terms = self.printer.terms;
        // Lengths stop at 2^53, so it says more, and is easier to keep, that the lists are equally long.
        let measured = |term| {
            Some(terms.node(term)).filter(|node| node.op == Op::Apply(Primitive::Length)).map(|node| node.operands[0])
        };
        let lists = |fact: &Fact| measured(fact.left).zip(measured(fact.right));
        let operands = |fact: &Fact| {
            lists(fact).map_or(fact.terms(), |(left, right)| Fact { left, right, ..fact.clone() }.terms())
        };
        let (bindings, texts) = self.printer.print(&Vec::from_iter(facts.iter().flat_map(operands)), &[]);
        let mut texts = texts.iter();
        let mut next = || texts.next().map_or("", |text| text);
        let mut statement = |fact: &Fact| {
            let mut guard = |guard: &Guard| match guard {
                Guard::Is(_, outcome) => format!("{} = {outcome} → ", next()),
                Guard::Among { .. } => format!("Among {} {} → ", next(), next()),
            };
            let guards: String = fact.guards.iter().map(&mut guard).collect();
            let size = if lists(fact).is_some() { "size " } else { "" };
            match fact.relation {
                Relation::Equal => format!("({guards}{size}{} = {size}{})", next(), next()),
                Relation::Among => format!("({guards}Among {} {})", next(), next()),
            }
        };
        let statements = facts.iter().map(&mut statement).join(" ∧\n");
        bindings.iter().map(|binding| format!("{};\n", unwrapped(binding))).chain([statements]).collect()
    }
}
