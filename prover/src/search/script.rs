//! A plan as Lean text, with a record of what each closing line is to show.

use std::{collections::HashMap, slice::from_ref};

use faithful_ir::{Datum, Primitive};
use itertools::Itertools;

use super::{
    infer::{Fact, Guard, Relation},
    laws,
    plan::{Induction, Plan},
};
use crate::{
    emit::{
        Document,
        syntax::{Printer, unwrapped},
    },
    model::{Functions, Op, Place, Term, Terms},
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
        closer: plan.closer.clone().unwrap_or_else(|| closer(functions, plan, thorough)),
        lines: Vec::new(),
        obligations: HashMap::new(),
        inductions: 0,
        general: Vec::new(),
    };
    for (id, law) in &laws::evident(functions) | &plan.laws {
        writer.lines(0, &laws::state(&writer.printer, id, law));
    }
    let precondition = functions.precondition.as_ref().map(|_| "precondition".into());
    let unfolded =
        [document.programs, document.type_tests, vec!["typed".into()], Vec::from_iter(precondition)].concat();
    writer
        .lines(0, &format!("attribute [grind =] {}\n\n", unfolded.iter().map(|name| format!("{name}.eq_1")).join(" ")));
    let hypotheses = (0..document.hypotheses.len()).map(|number| format!("given{number}"));
    let introduced = document.arguments.into_iter().chain(hypotheses).join(" ");
    // A theory's lemmas take all the work that the checker allows, and so may the cases of a function without loops.
    let limit = if plan.is_long || loops.is_empty() && !thorough { "" } else { "js_briefly " };
    writer.lines(0, &format!("{limit}theorem proof : Claim := by\n  intro ω {introduced}"));
    for (name, is_inherited) in names_of_keys(functions) {
        writer.lines(2, &format!("have : isInheritedName {} = {is_inherited} := by decide +kernel", writer.term(name)));
    }
    writer.plan(2, plan);
    for part in plan.parts.iter().filter(|_| plan.closer.is_none()) {
        let [ours, theirs] = part.map(|term| writer.term(term));
        writer.lines(2, &format!("have : {ours} = {theirs} := by {}", writer.closer));
    }
    let cases = plan.stopped.map(|flag| format!("by_cases {} = true <;> ", writer.term(flag))).unwrap_or_default();
    writer.lines(2, &(cases + &writer.closer));
    Script { text: writer.lines.join("\n") + "\n", obligations: writer.obligations }
}

fn closer(functions: &Functions, plan: &Plan, thorough: bool) -> String {
    let (terms, nodes) = (&functions.terms, functions.nodes());
    let updates = nodes.iter().any(|node| match (&node.op, &node.operands[..]) {
        (Op::Apply(Primitive::FieldSet), &[fields, ..]) => {
            terms.properties(fields).is_none() && !is_copy(terms, fields)
        }
        _ => false,
    });
    let in_place = nodes.iter().any(|node| match (&node.op, &node.operands[..]) {
        (Op::Apply(Primitive::SetAt), [place @ .., _]) => {
            !terms.is_literal(place[1])
                && nodes.iter().any(|read| read.op == Op::Apply(Primitive::At) && read.operands[0] == place[0])
        }
        (Op::Apply(Primitive::Take | Primitive::Drop), &[list, _]) => matches!(terms.node(list).op, Op::Local(_)),
        _ => false,
    });
    let cursors = in_place || functions.shifts() || plan.laws.iter().any(|(_, law)| *law == laws::Law::Follows);
    let words = [("with_records ", updates), ("with_cursors ", cursors), ("js_close", true), ("_ordered", thorough)];
    words.into_iter().filter(|(_, wanted)| *wanted).map(|(word, _)| word).collect()
}

/// The constants that a key may be, each with whether `Object.prototype` has it, which `grind` cannot work out.
fn names_of_keys(functions: &Functions) -> Vec<(Term, bool)> {
    let (terms, nodes) = (&functions.terms, functions.nodes());
    let asked = nodes.iter().filter(|node| node.op == Op::Apply(Primitive::IsInheritedName));
    let keys = asked.flat_map(|node| terms.outcomes(node.operands[0])).collect_vec();
    let tests = nodes.iter().filter(|node| node.op == Op::Apply(Primitive::StrEq));
    let compared = tests.filter(|node| node.operands.iter().any(|it| keys.contains(it))).flat_map(|it| &it.operands);
    let constant = |&key: &Term| match &terms.node(key).op {
        Op::Literal(name) => Some((key, Primitive::IsInheritedName.apply(from_ref(name)) == Datum::Bool(true))),
        _ => None,
    };
    keys.iter().chain(compared).unique().filter_map(constant).collect()
}

/// Whether the object starts with a spread.
fn is_copy(terms: &Terms, fields: Term) -> bool {
    terms
        .reach(&[fields], |node| node.operands.iter().copied().take(1).collect())
        .into_iter()
        .any(|term| terms.node(term).op == Op::Apply(Primitive::FieldMerge))
}

struct Writer<'a> {
    printer: Printer<'a>,
    closer: String,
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
        self.printer.inline(term)
    }

    fn plan(&mut self, indent: usize, plan: &Plan) {
        self.lines(indent, &plan.lemmas.join("\n"));
        if let Some((ticks, runs)) = &plan.ticks {
            self.ticks(indent, *ticks, runs);
        }
        for &(run, list) in &plan.follows {
            self.lines(indent, &format!("have := {} (push {} .undefined)", self.law(run, "follows"), self.term(list)));
        }
        plan.inductions.iter().for_each(|induction| self.induction(indent, induction));
        for (hypothesis, &key) in self.general.clone().iter().cartesian_product(&plan.keys) {
            self.lines(indent, &format!("have := {hypothesis} {}", self.term(key)));
        }
    }

    /// A law of a loop, for one run of it.
    fn law(&self, run: Term, title: &str) -> String {
        let node = self.printer.terms.node(run);
        let name = if let Op::Run(id) = node.op { self.printer.loop_name(id) } else { String::new() };
        format!("{name}.{title} ω {}", node.operands.iter().map(|&operand| self.term(operand)).join(" "))
    }

    /// Finds a list that is long enough for all of the runs.
    fn ticks(&mut self, indent: usize, ticks: Term, runs: &[Term]) {
        for (number, &run) in runs.iter().enumerate() {
            self.lines(indent, &format!("obtain ⟨rounds{number}, settles{number}⟩ := {}", self.law(run, "settles")));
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
            let terms = self.printer.terms;
            let calls = terms.below(&fact.terms()).into_iter().filter_map(|term| terms.call(term));
            let names = calls
                .filter(|call| {
                    terms.chain(call.list).contains(&induction.binders.seen)
                        && terms.definition(call.id).library.is_none()
                })
                .map(|call| self.printer.loop_name(call.id))
                .unique();
            let laws = names.cartesian_product(laws).map(|(name, law)| format!("{name}.{law}")).join(", ");
            self.lines(indent, &format!("· js_unfold [{laws}] <;> {}", self.closer));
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
                Relation::Starts => format!("({guards}Starts {} {})", next(), next()),
                Relation::Indexes => format!("({guards}Num.Below {} (size {}))", next(), next()),
                Relation::Tallies => format!("({guards}Num.Below {} (size {} * 16777216 + 1))", next(), next()),
                Relation::Counts => format!("({guards}Num.Below {} (size {} + 1))", next(), next()),
            }
        };
        let statements = facts.iter().map(&mut statement).join(" ∧\n");
        bindings.iter().map(|binding| format!("{};\n", unwrapped(binding))).chain([statements]).collect()
    }
}
