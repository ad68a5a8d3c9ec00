//! One goal as a theory sees it: its terms, the inputs to try guesses on, and the Lean written so far.

use std::collections::BTreeSet;

use faithful_ir::{Datum, Sort, Value};
use itertools::Itertools;

use super::{GUESS, Theories, sums::Sum};
use crate::{
    emit::syntax::{self, Printer, projection},
    model::{LoopId, Op, Term, Terms},
    search::{eval::World, plan::Scope},
};

pub struct Goal<'g, 'a, 'w> {
    pub theories: &'g mut Theories<'a>,
    pub terms: &'a Terms,
    pub scope: &'g mut Scope<'w>,
    pub roots: Vec<Term>,
    pub lines: Vec<String>,
    /// The sums that are known here to be bounded.
    pub summable: Vec<Sum>,
    /// The expressions that have been shown exact, where they are.
    pub lifted: BTreeSet<Term>,
}

/// A run of any loop, taken apart.
pub struct Run {
    pub term: Term,
    pub id: LoopId,
    pub parameters: Vec<Term>,
    pub start: Vec<Term>,
    /// The list, or whether the loop is reached.
    pub driver: Term,
    pub over_list: bool,
    pub flags: usize,
    /// Symbols for the state before a step, for the item and for its index.
    pub state: Vec<Term>,
    pub item: Term,
    pub index: Term,
    /// The state after that step.
    pub next: Vec<Term>,
}

impl<'g, 'a, 'w> Goal<'g, 'a, 'w> {
    pub fn new(theories: &'g mut Theories<'a>, scope: &'g mut Scope<'w>, roots: &[Term]) -> Self {
        let summable = if scope.depth == 1 { Vec::new() } else { theories.summable.clone() };
        Self {
            terms: &theories.functions.terms,
            theories,
            scope,
            roots: roots.into(),
            lines: Vec::new(),
            summable,
            lifted: BTreeSet::new(),
        }
    }

    /// The same one whenever it is asked for with the same `owner` and `name`.
    pub fn symbol(&mut self, owner: Term, name: &str, sort: Sort) -> Term {
        *self.theories.symbols.entry((owner, name.into())).or_insert_with(|| self.terms.symbol(name, sort))
    }

    /// For a hypothesis or an integer, which only Lean sees.
    pub fn name(&mut self, owner: Term, name: &str) -> String {
        let symbol = self.symbol(owner, name, Sort::Num);
        self.text(symbol)
    }

    pub fn run(&mut self, term: Term) -> Option<Run> {
        let (terms, node) = (self.terms, self.terms.node(term));
        let Op::Run(id) = node.op else { return None };
        let (definition, names) = (terms.definition(id), terms.loop_names(id));
        let (&driver, operands) = node.operands.split_last()?;
        let (parameters, start) = operands.split_at(definition.parameters.len());
        let variable = |(slot, &first): (usize, &Term)| {
            let owner = terms.make(Op::Part(slot), vec![term], terms.sort(first));
            self.symbol(owner, &names.locals[parameters.len() + slot], terms.sort(first))
        };
        let state: Vec<Term> = start.iter().enumerate().map(variable).collect();
        let (item, index) = (self.symbol(term, "item", Sort::Val), self.symbol(term, "index", Sort::Num));
        let locals = [parameters, &state, &[item, index]].concat();
        let local = |it| if let Op::Local(slot) = terms.node(it).op { Some(locals[slot]) } else { None };
        let (next, over_list, flags) = (terms.replace(&definition.step, local), definition.over_list, definition.flags);
        let (parameters, start) = (parameters.into(), start.into());
        Some(Run { term, id, parameters, start, driver, over_list, flags, state, item, index, next })
    }

    /// A run of a loop over a list with a symbol for each operand, their binders, and as many underscores.
    pub fn any_run(&mut self, id: LoopId) -> Option<(Run, String, String)> {
        let (terms, definition) = (self.terms, Some(self.terms.definition(id)).filter(|it| it.over_list)?);
        let sorts = definition.parameters.iter().copied().chain(definition.step.iter().map(|&it| terms.sort(it)));
        let operand = |(slot, sort)| self.symbol(definition.step[0], &format!("x{}s{slot}", id.0), sort);
        let operands: Vec<Term> = sorts.chain([Sort::List]).enumerate().map(operand).collect();
        let (binders, unnamed) = (operands.iter().map(|&it| self.binder(it)).join(" "), "_ ".repeat(operands.len()));
        Some((self.run(terms.make(Op::Run(id), operands, Sort::Bool))?, binders, unnamed))
    }

    pub fn substitute(&self, term: Term, from: Term, to: Term) -> Term {
        self.terms.replace(&[term], |it| (it == from).then_some(to))[0]
    }

    pub fn mentions(&self, term: Term, any: &[Term]) -> bool {
        let below = self.terms.below(&[term]);
        any.iter().any(|it| below.contains(it))
    }

    /// Its value in each of some worlds.
    pub fn values_in<'v>(&self, worlds: impl IntoIterator<Item = &'v World<'v>>, term: Term) -> Vec<Option<Datum>> {
        let (evaluator, code) = (self.theories.evaluator, self.theories.evaluator.compile(&[term]));
        worlds.into_iter().map(|world| evaluator.run(&code, world, None)?.pop()).collect()
    }

    pub fn values(&self, term: Term) -> Vec<Option<Datum>> {
        self.values_in(&self.scope.worlds, term)
    }

    /// In each world, the items of a list.
    pub fn items(&self, list: Term) -> Vec<Vec<Value>> {
        self.values(list).into_iter().map(|it| if let Some(Datum::List(items)) = it { items } else { vec![] }).collect()
    }

    /// In each world, the value of `term` with each item of `list` in turn for the symbol `item`.
    pub fn over_items(&self, list: Term, item: Term, term: Term) -> Vec<Vec<Option<Datum>>> {
        let in_world = |(world, items): (&World, Vec<Value>)| {
            self.values_in(&Vec::from_iter(items.into_iter().map(|it| world.with(item, Datum::Val(it)))), term)
        };
        self.scope.worlds.iter().zip(self.items(list)).map(in_world).collect()
    }

    /// Gives each variable of a run's last state a name, behind which the search does not look.
    pub fn hide(&mut self, run: Term) {
        let terms = self.terms;
        let is_part = |&term: &Term| matches!(terms.node(term).op, Op::Part(_)) && terms.node(term).operands == [run];
        for part in terms.below(&self.roots).into_iter().filter(is_part) {
            let symbol = self.symbol(part, "last", terms.sort(part));
            let (name, text) = (self.text(symbol), self.text(part));
            self.say(&format!("obtain ⟨{name}, _⟩ : ∃ it, it = {text} := ⟨_, rfl⟩"));
            let known = self.scope.worlds.iter().zip(self.values(part));
            self.scope.worlds = known.filter_map(|(world, value)| Some(world.with(symbol, value?))).collect();
            self.roots = terms.replace(&self.roots, |it| (it == part).then_some(symbol));
        }
    }

    fn printer(&self) -> Printer<'_> {
        Printer { terms: self.terms, loops: &self.theories.loops }
    }

    pub fn text(&self, term: Term) -> String {
        self.printer().inline(term)
    }

    pub fn binder(&self, symbol: Term) -> String {
        format!("({} : {})", self.text(symbol), syntax::sort(self.terms.sort(symbol)))
    }

    pub fn loop_name(&self, run: &Run) -> String {
        self.printer().loop_name(run.id)
    }

    /// The type of a run's state.
    pub fn tuple(&self, run: &Run) -> String {
        run.state.iter().map(|&it| syntax::sort(self.terms.sort(it))).join(" × ")
    }

    /// The step, applied to the parameters and to a state that is given as a tuple.
    pub fn step(&self, run: &Run, tuple: &str) -> String {
        let parameters = run.parameters.iter().map(|&it| self.text(it));
        let state = (0..run.state.len()).map(|part| format!("{tuple}{}", projection(part, run.state.len())));
        format!("{}.step ω {}", self.loop_name(run), parameters.chain(state).join(" "))
    }

    pub fn say(&mut self, text: &str) {
        self.lines.extend(text.lines().map(String::from));
    }

    pub fn is_refuted(&self, guess: &str) -> bool {
        self.theories.refuted.contains(guess)
    }
}

/// A tactic whose failure refutes the guess.
pub fn showing(tactic: &str, guess: &str) -> String {
    format!("{tactic}{GUESS}{guess}")
}

/// Closes a conjunction of guesses at once, which is quicker. Failing that, Lean says which of them are wrong.
pub fn each_showing(indent: usize, tactic: &str, guesses: &[String]) -> String {
    let text = match guesses {
        [only] => showing(tactic, only),
        _ => {
            let cases = guesses.iter().map(|guess| format!("\n  · {}", showing(tactic, guess))).join("");
            format!("first\n| {tactic}\n| refine ⟨{}⟩{cases}", vec!["?_"; guesses.len()].join(", "))
        }
    };
    text.lines().map(|line| format!("{:indent$}{line}", "")).join("\n")
}
