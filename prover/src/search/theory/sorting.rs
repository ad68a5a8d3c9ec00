//! The first or last of a sort becomes the loop `least` or `greatest`, once the comparator is shown consistent.

use std::collections::BTreeSet;

use faithful_ir::{Datum, Kind, Num, OpaqueId, Primitive::*, Sort, Value};
use itertools::Itertools;

use super::goal::{Goal, each_showing};
use crate::{
    emit::syntax::projection,
    model::{Loop, LoopNames, Op, Term},
};

/// The standing limit on the size of an input collection.
const LONGEST_INPUT: usize = 1 << 24;

/// `items.sort((a, b) => answer)`
pub struct Sorted {
    pub term: Term,
    engine: OpaqueId,
    pub items: Term,
    pub a: Term,
    b: Term,
    answer: Term,
}

/// What the engine makes of a table of answers: their positions, stably sorted.
pub fn sorted_positions(table: &Datum) -> Value {
    let items = |datum: Datum| if let Datum::List(items) = AsItems.apply(&[datum]) { items } else { vec![] };
    let rows: Vec<Vec<Value>> = items(table.clone()).into_iter().map(|row| items(Datum::Val(row))).collect();
    let mut order: Vec<usize> = Vec::new();
    for position in 0..rows.len() {
        let is_after = |&other: &usize| matches!(rows[other].get(position), Some(Value::Num(Num(sign))) if *sign > 0.0);
        order.insert(order.iter().position(is_after).unwrap_or(position), position);
    }
    Value::fresh_array(order.into_iter().map(|position| Value::num(position as f64)).collect())
}

impl Goal<'_, '_, '_> {
    pub fn replace_sorts(&mut self) {
        for term in self.terms.below(&self.roots) {
            if let Some(sorted) = self.as_sorted(term) {
                if let Some(flag) = self.theories.fallback.filter(|flag| self.terms.below(&self.roots).contains(flag)) {
                    self.split_on(flag, &sorted);
                }
                self.replace_sort(&sorted);
            }
        }
    }

    fn as_sorted(&mut self, term: Term) -> Option<Sorted> {
        let terms = self.terms;
        let operand = |term: Term, position: usize| terms.node(term).operands.get(position).copied();
        let (rearranging, _) = terms.part_of(term)?;
        let order = terms.node(operand(rearranging.list, 0)?);
        let Op::Opaque(engine) = order.op else { return None };
        self.theories.functions.model.opaques[engine.0].is_sort().then_some(())?;

        // The table is an array of arrays, each made by a loop that pushes one value for an item.
        let pushed = |array: Term, item: Term| {
            let (call, _) = terms.part_of(operand(array, 0)?)?;
            let only = terms.apply(Push, &[terms.apply(NoItems, &[]), item]);
            terms.first_step(&call, only).into_iter().exactly_one().ok().and_then(|list| operand(list, 1))
        };
        let [a, b] = ["a", "b"].map(|name| self.symbol(term, name, Sort::Val));
        let answer = operand(pushed(pushed(order.operands[0], a)?, b)?, 0)?;
        Some(Sorted { term, engine, items: *rearranging.parameters.first()?, a, b, answer })
    }

    fn replace_sort(&mut self, sorted: &Sorted) {
        let terms = self.terms;
        // The comparator is an operand for Lean alone. The loops that stand for the ends have it in their steps.
        let compare = self.symbol(sorted.term, "compare", Sort::Bool);
        self.scope.worlds = self.scope.worlds.iter().map(|world| world.with(compare, Datum::Bool(true))).collect();
        let (keys, tests) = (self.keys(sorted), self.tests_passed(sorted));
        // What a test says of no item at all is beside the point, and may be hard to work out.
        let absent = terms.apply(Is(Kind::Undefined), &[sorted.a]);
        let unless_absent = |&(test, outcome): &(Term, bool)| match outcome {
            true => terms.or(absent, test),
            false if test == absent => test,
            false => terms.and(terms.not(absent), test),
        };
        let keys = keys.into_iter().filter(|&key| !matches!(terms.node(key).op, Op::Apply(Is(_))));
        let questions: Vec<Term> = keys.chain(tests.iter().map(unless_absent)).collect();
        let ends = [true, false].map(|first| self.end(sorted, compare, first, &questions));

        let reading = terms.containing(&self.roots, |it| it == sorted.term);
        let with_op = |wanted: &[_]| {
            Vec::from_iter(
                reading.iter().copied().filter(|&it| wanted.iter().any(|&op| terms.node(it).op == Op::Apply(op))),
            )
        };
        let mut equals = self.equal_among(&with_op(&[At]), &Vec::from_iter(ends.into_iter().flatten()));
        let Some(&(_, end)) = equals.first() else { return };
        let empty = terms.apply(Is(Kind::Undefined), &[end]);
        let on_length = |&test: &Term| !self.mentions(test, &Vec::from_iter(equals.iter().map(|(read, _)| *read)));
        let on_length: Vec<Term> = with_op(&[HasIndex, Lt, Le, NumEq]).into_iter().filter(on_length).collect();
        equals.extend(self.equal_among(&on_length, &[empty, terms.not(empty)]));

        self.show_ends(sorted, compare, &tests, &equals);
        let image = |term| equals.iter().find(|(read, _)| *read == term).map(|(_, end)| *end);
        self.roots = terms.replace(&self.roots, |it| image(it).or((it == sorted.term).then_some(sorted.items)));
    }

    fn equal_among(&self, reads: &[Term], meanings: &[Term]) -> Vec<(Term, Term)> {
        let meaning = |read| meanings.iter().find(|&&meaning| self.values(meaning) == self.values(read));
        reads.iter().filter_map(|&read| Some((read, *meaning(read)?))).collect()
    }

    fn end(&mut self, sorted: &Sorted, compare: Term, first: bool, questions: &[Term]) -> Option<Term> {
        let terms = self.terms;
        let [best, item] = [1, 2].map(|slot| terms.make(Op::Local(slot), vec![], Sort::Val));
        let answer = self.substitute(self.substitute(sorted.answer, sorted.a, best), sorted.b, item);
        let after = terms.apply(Lt, &[terms.num(0.0), answer]);
        let better = terms.or(terms.apply(Is(Kind::Undefined), &[best]), if first { after } else { terms.not(after) });
        let (step, library) = (vec![terms.ite(better, item, best)], Some(if first { "least" } else { "greatest" }));
        let place = terms.loop_names(terms.part_of(sorted.term)?.0.id).place;
        let id = terms.define(
            Loop { over_list: true, parameters: vec![Sort::Bool], step, flags: 0, library },
            LoopNames { place, locals: vec![String::new(); 4], exits: vec![] },
        );
        self.theories.questions.insert(id, (sorted.a, questions.into()));
        terms.parts(terms.make(Op::Run(id), vec![compare, terms.unassigned(Sort::Val), sorted.items], Sort::Bool)).pop()
    }

    /// What the comparator computes from one item and sets against the other.
    fn keys(&self, &Sorted { a, b, answer, .. }: &Sorted) -> BTreeSet<Term> {
        let terms = self.terms;
        let mixed = terms.containing(&[answer], |it| it == b);
        let operands = mixed.iter().flat_map(|&it| terms.node(it).operands.clone());
        let branches = |node: &crate::model::Node| if node.op == Op::If { node.operands.clone() } else { vec![] };
        let largest: Vec<Term> = operands.filter(|it| !mixed.contains(it)).collect();
        terms.reach(&largest, branches).into_iter().filter(|&it| self.mentions(it, &[a])).collect()
    }

    /// Tests with the outcome that they have on every item. Consistency may rest on them.
    fn tests_passed(&self, sorted: &Sorted) -> Vec<(Term, bool)> {
        let terms = self.terms;
        let always = |&(test, outcome): &(Term, bool)| {
            let outcomes = self.over_items(sorted.items, sorted.a, test);
            !self.is_refuted(&self.passes(test, outcome))
                && outcomes.iter().flatten().flatten().all(|it| *it == Datum::Bool(outcome))
        };
        let passed = |key: Term| {
            let strongest_first = match terms.sort(key) {
                Sort::Bool if terms.node(key).op != Op::Apply(Not) => vec![(key, true), (key, false)],
                Sort::Num => vec![(terms.apply(IsFinite, &[key]), true), (terms.apply(IsNaN, &[key]), false)],
                _ => vec![],
            };
            strongest_first.into_iter().find(always)
        };
        let defined = (terms.apply(Is(Kind::Undefined), &[sorted.a]), false);
        // A variable that keeps the best item may unbox it and box it again.
        let is_kept = |&it: &Term| terms.sort(it) == Sort::Val && terms.part_of(it).is_some();
        let kinds = [Kind::Num, Kind::Str].into_iter().filter(|_| terms.below(&self.roots).iter().any(is_kept));
        let kinds = kinds.map(|kind| (terms.apply(Is(kind), &[sorted.a]), true)).filter(always);
        [defined].into_iter().chain(kinds).chain(self.keys(sorted).into_iter().filter_map(passed)).collect()
    }

    pub(super) fn passes(&self, test: Term, outcome: bool) -> String {
        format!("{} = {outcome}", self.text(test))
    }

    fn show_ends(&mut self, sorted: &Sorted, compare: Term, tests: &[(Term, bool)], equals: &[(Term, Term)]) {
        let [term, items, a, b, answer, compare] =
            [sorted.term, sorted.items, sorted.a, sorted.b, sorted.answer, compare].map(|it| self.text(it));
        let guesses: Vec<String> = tests.iter().map(|&(test, outcome)| self.passes(test, outcome)).collect();
        let (fit, each_fits) = (guesses.join(" ∧ "), each_showing(4, "js_close_sorted", &guesses));
        let equations =
            equals.iter().map(|&(read, end)| format!("{} = {}", self.text(read), self.text(end))).join(" ∧ ");
        let (origins, sizes): (String, String) = self.builders(sorted.items).into_iter().unzip();
        let passed = self.items_passed();
        let (engine, short) = (sorted.engine.0, format!("size {items} ≤ 9007199254740992"));
        self.say(&format!(
            "-- The ends of a sort.
obtain ⟨{compare}, model, compares⟩ : ∃ compare,
    ({short} → Consistent compare {items} → {term} = stableSort compare {items}) ∧
    ∀ {a} {b}, compare {a} {b} = {answer} :=
  ⟨fun {a} {b} => {answer}, Sorts.model ‹Sorts (ω.value {engine})› {items} _, fun _ _ => rfl⟩
have ends : {equations} := by
  have short : {short} := by
    clear model{origins}{sizes}
    js_close
  have fit : ∀ {a}, Among {a} {items} → {fit} := by
    clear model short{origins}{passed}
    intro {a} among
{each_fits}
  have consistent : Consistent {compare} {items} := by
    refine Consistent.of_fit fit ?_ ?_ <;> clear model short fit <;> intros <;> simp only [compares] <;> js_close_sorted
  have view := stableSort_view ω consistent (by grind only)
  rw [← model short consistent] at view
  clear model fit compares
  js_close_arithmetic
clear model"
        ));
    }

    /// For each loop that builds the list: where its items come from, and how many there can be.
    pub(super) fn builders(&mut self, list: Term) -> Vec<(String, String)> {
        let terms = self.terms;
        let mut laws = Vec::new();
        for id in terms.loops(&[list]) {
            let Some((run, binders, unnamed)) = self.any_run(id) else { continue };
            let most =
                if terms.below(&run.next).iter().any(|&it| matches!(terms.node(it).op, Op::Run(_) | Op::Apply(Append)))
                {
                    LONGEST_INPUT
                } else {
                    1
                };
            for (slot, &start) in run.start.iter().enumerate().filter(|(_, it)| terms.sort(**it) == Sort::List) {
                let (part, tuple) = (projection(slot, run.state.len()), self.tuple(&run));
                let (last, start, source) = (self.text(run.term) + &part, self.text(start), self.text(run.driver));
                let (some_step, next) = (
                    format!("∃ (s : {tuple}) (x : Val) (i : Num), Among x {source}"),
                    format!("({} x i){part}", self.step(&run, "s")),
                );
                laws.push((
                    format!(
                        "
    have : ∀ {binders} y, Among y {last} → Among y {start} ∨ {some_step} ∧ Among y {next} ∧ ¬Among y s{part} :=
      fun {unnamed}_ => each_among (fun s : {tuple} => s{part})"
                    ),
                    format!(
                        "
    have : ∀ {binders}, size {last} ≤ size {start} + {most} * size {source} ∨ {some_step} ∧ size s{part} + {most} < size {next} :=
      fun {unnamed}=> each_size (fun s : {tuple} => s{part}) {most}"
                    ),
                ));
            }
        }
        laws
    }
}
