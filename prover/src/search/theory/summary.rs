//! The invariant of one loop that computes with whole numbers, and the reason that it ends.

use faithful_ir::{Datum, Kind, Num, Primitive::*, Sort, Value};
use itertools::{Itertools, iproduct};

use super::{
    bounds::Bounds,
    goal::{Goal, Run},
    scans::{Threshold, bisects},
    trace::{Quantity, Trace},
};
use crate::model::{Op, Term};

/// Stands for how many items a loop over a list has consumed.
pub const DONE: &str = "consumed";

/// A run, and the integers that its variables may be compared with.
pub struct Study<'s, 'w> {
    pub run: &'s Run,
    pub trace: &'s Trace<'w>,
    every_row: Vec<usize>,
    /// Each variable that holds a number or a list, as that number or as the length.
    variables: Vec<(usize, Quantity)>,
    /// Most telling first.
    landmarks: Vec<Quantity>,
    /// Pairs of landmarks of which the first is at most the second, for reasons that Lean knows.
    ordered: Vec<(String, String)>,
    pub facts: Vec<String>,
    /// The variables that an equation gives the value of.
    pub explained: Vec<usize>,
    /// Those that end at a known distance from a landmark.
    located: Vec<usize>,
}

/// The rows in which something holds, and the premise that says so.
struct Regime {
    premise: String,
    rows: Vec<usize>,
}

impl Goal<'_, '_, '_> {
    pub fn summarise_loops(&mut self) {
        let terms = self.terms;
        let seen: Vec<Term> = self.scope.around.iter().map(|(binders, _)| binders.seen).collect();
        let mut tried = Vec::new();
        self.recall_summaries();
        // Inner runs come first. Hiding one changes those around it.
        while let Some(run) =
            terms.below(&self.roots).into_iter().filter(|it| !tried.contains(it)).find_map(|it| self.run(it))
        {
            tried.push(run.term);
            if run.over_list && terms.chain(run.driver).last().is_some_and(|root| seen.contains(root)) {
                continue;
            }
            self.show_exact(&[run.term]);
            let trace = self.trace(&run);
            if !trace.rows.is_empty() && (self.is_described_as_scan(&run, &trace) || self.summarise(&run, &trace)) {
                self.hide(run.term);
            }
        }
        self.show_exact(&self.roots.clone());
    }

    /// Scans are left to the search unless the other side bisects.
    fn is_described_as_scan(&mut self, run: &Run, trace: &Trace) -> bool {
        self.theories.loops.iter().any(|&id| bisects(self.terms, id)) && self.describe_scan(run, trace)
    }

    /// Says whether all that the goal takes from the run is now known.
    fn summarise(&mut self, run: &Run, trace: &Trace) -> bool {
        let (terms, written, summable) = (self.terms, self.lines.len(), self.summable.len());
        let thresholds = self.thresholds_if_sorted(run, trace);
        let mut study = self.study(run, trace, &thresholds);
        self.guess_sums(&mut study);
        self.guess_closed_forms(&mut study);
        self.guess_items(&mut study, &thresholds);
        let has_equations = !study.explained.is_empty();
        self.guess_bounds(&mut study);

        let used = terms.below(&self.roots);
        let is_known = |slot: usize| {
            let part = terms.make(Op::Part(slot), vec![run.term], terms.sort(run.state[slot]));
            !used.contains(&part) || study.explained.contains(&slot) || study.located.contains(&slot)
        };
        let complete = bisects(terms, run.id) || (run.flags..run.state.len()).all(is_known);
        let measure = self.measure(&study).filter(|_| complete);
        match measure {
            _ if run.over_list && (complete || has_equations) && !study.facts.is_empty() => {
                self.show_each(&study, complete)
            }
            Some(measure) if !run.over_list => self.show_loop(&study, &measure),
            _ => {
                self.lines.truncate(written);
                self.summable.truncate(summable);
                return false;
            }
        }
        complete
    }

    fn thresholds_if_sorted(&mut self, run: &Run, trace: &Trace) -> Vec<Threshold> {
        let searched = self.theories.loops.iter().any(|&id| bisects(self.terms, id));
        if searched { self.thresholds(run, trace) } else { Vec::new() }
    }

    fn study<'s, 'w>(&self, run: &'s Run, trace: &'s Trace<'w>, thresholds: &[Threshold]) -> Study<'s, 'w> {
        let terms = self.terms;
        let every_row = Vec::from_iter(0..trace.rows.len());
        let variable = |(slot, &symbol): (usize, &Term)| match terms.sort(symbol) {
            Sort::List => Some((slot, self.size(trace, symbol))),
            _ => Some((slot, self.quantity(trace, self.number(symbol)?))),
        };
        let variables = run.state.iter().enumerate().filter_map(variable).collect();

        let zero = self.quantity(trace, terms.num(0.0));
        let done = run.over_list.then(|| Quantity::new(format!("({DONE} : Int)"), trace, |row| Some(row.round as i64)));
        let (mut landmarks, mut ordered) = (Vec::new(), Vec::new());
        for Threshold { list, position } in thresholds {
            landmarks.push(done.as_ref().map_or(position.clone(), |done| done.min(position)));
            ordered.extend([
                (zero.text.clone(), position.text.clone()),
                (position.text.clone(), self.size(trace, *list).text),
            ]);
        }
        landmarks.extend(self.counters(run).into_iter().map(|(slot, end, step, inclusive)| {
            let (start, end) = (
                self.quantity(trace, run.start[slot]),
                self.quantity(trace, end).plus(if inclusive { step } else { 0 }),
            );
            if step > 0 { start.max(&end) } else { start.min(&end) }
        }));
        landmarks.extend(done);
        // A counter's own start and end say where it is.
        let is_counted = thresholds.is_empty() && !self.counters(run).is_empty();
        for (list, _) in self.readings(run).into_iter().filter(|_| !is_counted) {
            ordered.push((zero.text.clone(), self.size(trace, list).text));
            landmarks.push(self.size(trace, list));
        }
        let starts =
            run.start.iter().filter(|&&it| terms.sort(it) == Sort::Num && (is_counted || !terms.is_literal(it)));
        let starts =
            starts.filter(|&&it| !is_counted || self.counters(run).iter().any(|counter| run.start[counter.0] == it));
        landmarks.extend(starts.map(|&start| self.quantity(trace, start)));
        landmarks.extend((!is_counted).then_some(zero));
        let landmarks =
            landmarks.into_iter().filter(|it| it.is_known(&every_row)).unique_by(|it| it.values.clone()).collect();
        let (facts, explained, located) = Default::default();
        Study { run, trace, every_row, variables, landmarks, ordered, facts, explained, located }
    }

    /// The number that a variable holds, if it can hold one.
    fn number(&self, variable: Term) -> Option<Term> {
        match self.terms.sort(variable) {
            Sort::Num => Some(variable),
            Sort::Val => Some(self.terms.apply(AsNum, &[variable])),
            _ => None,
        }
    }

    /// Each variable that a test for leaving compares with a fixed end: its slot, the end, 1 or -1 for whether it
    /// goes up or down, and whether the end is included.
    fn counters(&self, run: &Run) -> Vec<(usize, Term, i64, bool)> {
        let terms = self.terms;
        let counter = |(test, slot): (Term, usize)| {
            let node = terms.node(test);
            let (Op::Apply(order @ (Lt | Le)), &[low, high]) = (&node.op, &node.operands[..]) else { return None };
            let (end, step) = [(low, high, 1), (high, low, -1)]
                .into_iter()
                .find(|it| it.0 == run.state[slot])
                .map(|it| (it.1, it.2))?;
            (!self.mentions(end, &run.state) && !self.mentions(end, &[run.item, run.index])).then_some((
                slot,
                end,
                step,
                *order == Le,
            ))
        };
        iproduct!(terms.below(&run.next[..run.flags]), run.flags..run.state.len()).filter_map(counter).collect()
    }

    /// Takes the first guess that has not been refuted.
    fn explain(&self, study: &mut Study, slot: usize, guesses: impl IntoIterator<Item = String>) -> bool {
        let guess = guesses.into_iter().find(|it| !self.is_refuted(it)).filter(|_| !study.explained.contains(&slot));
        study.explained.extend(guess.is_some().then_some(slot));
        guess.map(|guess| study.facts.push(guess)).is_some()
    }

    /// Where a stretch of the list that is being summed may begin or end.
    fn positions(&self, study: &Study) -> Vec<Quantity> {
        let Study { run, trace, .. } = *study;
        let counters = self.counters(run).into_iter().map(|(slot, ..)| slot).collect_vec();
        let mut fixed = vec![self.quantity(trace, self.terms.num(0.0))];
        fixed.extend(counters.iter().map(|&slot| self.quantity(trace, run.start[slot])));
        let mut moving = counters.iter().map(|&slot| self.quantity(trace, run.state[slot])).collect_vec();
        if run.over_list {
            let done = Quantity::new(format!("({DONE} : Int)"), trace, |row| Some(row.round as i64));
            let dropped = self.slice(run.driver).from.map(|count| Quantity {
                text: self.count_text(count),
                values: self.quantity(trace, count).values.iter().map(|count| Some((*count)?.max(0))).collect(),
            });
            moving.push(dropped.as_ref().map_or(done.clone(), |dropped| dropped.add(&done)));
            fixed.extend(dropped);
        }
        let widths = run.parameters.iter().filter(|&&it| self.terms.sort(it) == Sort::Num);
        let widths = widths.map(|&width| self.quantity(trace, width)).collect_vec();
        let behind = iproduct!(&moving, &widths).map(|(position, width)| position.minus(width)).collect_vec();
        let positions = [fixed, moving, behind].concat();
        iproduct!([0, 1, -1], &positions).map(|(shift, position)| position.plus(shift)).collect()
    }

    fn guess_sums(&mut self, study: &mut Study) {
        let Study { run, trace, .. } = *study;
        let positions = self.positions(study);
        for totals in self.totals(run) {
            for (slot, variable) in study.variables.clone() {
                let guesses = if self.terms.sort(run.state[slot]) == Sort::List {
                    let counts = [std::slice::from_ref(&variable), &positions].concat();
                    totals.tables(trace, &self.text(run.state[slot]), &self.column(trace, run.state[slot]), &counts)
                } else {
                    let start = self.number(run.start[slot]).map(|start| self.quantity(trace, start));
                    let gained = start.map_or(variable.clone(), |start| variable.minus(&start));
                    totals.stretches(trace, &gained, &positions)
                };
                if self.explain(study, slot, guesses) {
                    self.show_summable(&totals);
                }
            }
        }
    }

    /// A formula for the whole of a counted loop should also hold with the counter in place of the end.
    fn guess_closed_forms(&self, study: &mut Study) {
        let (terms, Study { run, trace, .. }) = (self.terms, &*study);
        let (run, trace, counters) = (*run, *trace, self.counters(run));
        for &(counter, end, step, inclusive) in &counters {
            let back = terms.apply(if step > 0 { Sub } else { Add }, &[run.state[counter], terms.num(1.0)]);
            let reached = if inclusive { back } else { run.state[counter] };
            let is_formula = |&it: &Term| terms.sort(it) == Sort::Num && terms.loops(&[it]).is_empty();
            let formulas = terms.containing(&self.roots, |it| it == end).into_iter().filter(is_formula);
            let formulas = formulas
                .map(|it| self.substitute(it, end, reached))
                .map(|it| (it, self.quantity(trace, it)))
                .collect_vec();
            for (slot, variable) in study.variables.clone() {
                let is_counter = counters.iter().any(|it| it.0 == slot);
                if !is_counter && variable.is_known(&study.every_row) {
                    let equal = formulas.iter().filter(|(_, formula)| formula.values == variable.values);
                    self.explain(
                        study,
                        slot,
                        equal.map(|(term, _)| format!("{} = {}", variable.text, self.as_integer(*term))),
                    );
                }
            }
        }
    }

    /// A variable may hold the item at, or next to, a position. Outside the list that is `undefined`.
    fn guess_items(&self, study: &mut Study, thresholds: &[Threshold]) {
        let Study { run, trace, .. } = *study;
        let near = study.variables.iter().map(|(_, it)| it).chain(&study.landmarks);
        let positions = iproduct!(near, [0, -1, 1]).map(|(position, shift)| position.plus(shift)).collect_vec();
        for (slot, list) in iproduct!(0..run.state.len(), thresholds.iter().map(|it| it.list).unique()) {
            let (held, items) = (self.column(trace, run.state[slot]), self.items(list));
            let holds = |position: &&Quantity| {
                itertools::izip!(&trace.rows, &held, &position.values).all(|(row, held, at)| {
                    let item = at.map(|at| usize::try_from(at).ok().and_then(|at| items[row.origin].get(at)));
                    *held == item.map(|item| Datum::Val(item.cloned().unwrap_or(Value::Undefined)))
                })
            };
            let (name, list) = (self.text(run.state[slot]), self.text(list));
            self.explain(
                study,
                slot,
                positions.iter().filter(holds).map(|at| format!("{name} = nth {list} {}", at.text)),
            );
        }
    }

    /// Beside all rows: those before the loop is left and after each way out, and those before and after a variable
    /// that starts as "not found" has changed.
    fn regimes(&self, study: &Study) -> Vec<Regime> {
        let Study { run, trace, .. } = *study;
        let regime = |premise: String, holds: &dyn Fn(usize) -> bool| Regime {
            premise: premise + " → ",
            rows: study.every_row.iter().copied().filter(|&row| holds(row)).collect(),
        };
        let flags = run.state[..run.flags].iter().map(|&flag| self.text(flag)).collect_vec();
        let mut regimes = Vec::from_iter(
            flags
                .iter()
                .enumerate()
                .map(|(slot, flag)| regime(format!("{flag} = true"), &|row| trace.rows[row].left == Some(slot))),
        );
        if run.flags > 1 {
            regimes.push(regime(format!("({}) = false", flags.join(" || ")), &|row| trace.rows[row].left.is_none()));
        }
        let tested = self.terms.below(&run.next[..run.flags]);
        for (slot, variable) in &study.variables {
            if self.values(run.start[*slot]).iter().all(|it| *it == Some(Datum::Num(Num(-1.0))))
                && !tested.contains(&run.state[*slot])
            {
                regimes.push(regime(format!("{} = -1", variable.text), &|row| variable.values[row] == Some(-1)));
                regimes.push(regime(format!("{} ≠ -1", variable.text), &|row| variable.values[row] != Some(-1)));
            }
        }
        regimes
    }

    fn guess_bounds(&self, study: &mut Study) {
        let (terms, run) = (self.terms, study.run);
        let is_free = |(slot, _): &(usize, Quantity)| {
            study.explained.contains(slot) == (terms.sort(run.state[*slot]) == Sort::List)
        };
        let (slots, free): (Vec<usize>, Vec<Quantity>) = study.variables.iter().cloned().filter(is_free).unzip();
        let quantities = [&free[..], &study.landmarks].concat();
        let (variables, landmarks) = (0..free.len(), free.len()..quantities.len());
        let mut everywhere = Bounds::new(&quantities);
        for (low, high) in &study.ordered {
            if let [Some(low), Some(high)] = [low, high].map(|text| quantities.iter().position(|it| it.text == *text)) {
                everywhere.assume(low, high, 0);
            }
        }

        let all = Regime { premise: String::new(), rows: study.every_row.clone() };
        for Regime { premise, rows } in [all].into_iter().chain(self.regimes(study)) {
            let refuted = |fact: &str| self.is_refuted(&format!("{premise}{fact}"));
            if rows.is_empty() {
                study.facts.extend((!refuted("False")).then(|| format!("{premise}False")));
                continue;
            }
            let mut facts = study
                .variables
                .iter()
                .filter(|(_, it)| premise.is_empty() || !it.is_known(&study.every_row))
                .flat_map(|(slot, it)| self.wholeness(study, *slot, it, &rows))
                .collect_vec();
            facts.retain(|fact| !refuted(fact));
            let mut bounds = everywhere.clone();
            let pairs = iproduct!(landmarks.clone(), variables.clone()).chain(variables.clone().tuple_combinations());
            facts.extend(
                pairs.flat_map(|(a, b)| [(a, b), (b, a)]).filter_map(|(a, b)| bounds.guess(a, b, &rows, refuted)),
            );
            let is_located = |&variable: &usize| landmarks.clone().any(|landmark| bounds.are_tied(variable, landmark));
            let numbers = variables.clone().filter(is_located).map(|variable| slots[variable]);
            study.located.extend(numbers.filter(|&slot| terms.sort(run.state[slot]) != Sort::List));
            study.facts.extend(facts.iter().map(|fact| format!("{premise}{fact}")));
            if premise.is_empty() {
                everywhere = bounds;
            }
        }
    }

    /// That a variable is a whole number and not -0, as far as that holds in these rows.
    fn wholeness(&self, study: &Study, slot: usize, value: &Quantity, rows: &[usize]) -> Vec<String> {
        let variable = study.run.state[slot];
        let Some(number) = self.number(variable).filter(|_| value.is_known(rows)) else { return Vec::new() };
        let (column, text) = (self.column(study.trace, number), self.text(number));
        let is_boxed =
            (number != variable).then(|| self.text(self.terms.apply(Is(Kind::Num), &[variable])) + " = true");
        let never_negative_zero = rows.iter().all(|&row| column[row] != Some(Datum::Num(Num(-0.0))));
        let signed = never_negative_zero.then(|| format!("{text} ≠ Num.negZero"));
        [format!("{text}.isInteger = true")].into_iter().chain(is_boxed).chain(signed).collect()
    }

    /// A difference that falls with every step after which the loop goes on, and is not negative before it.
    fn measure(&self, study: &Study) -> Option<String> {
        let rows = &study.trace.rows;
        let steps = (1..rows.len()).filter(|&row| rows[row].round > 0 && rows[row].left.is_none()).collect_vec();
        let falls = |measure: &Quantity| {
            let falls = |&row: &usize| {
                measure.values[row - 1].zip(measure.values[row]).is_some_and(|(from, to)| 0 <= from && to < from)
            };
            steps.iter().all(falls) && !self.is_refuted(&measure.text)
        };
        let variables = study.variables.iter().filter(|(slot, _)| !study.explained.contains(slot)).map(|(_, it)| it);
        let pairs = variables.clone().tuple_combinations().chain(iproduct!(variables, &study.landmarks));
        pairs.flat_map(|(a, b)| [a.minus(b), b.minus(a)]).find(falls).map(|measure| measure.text)
    }
}
