//! The invariant of one loop that computes with whole numbers, and the reason that it ends.

use faithful_ir::{Datum, Primitive::*, Sort, Value};
use itertools::{Itertools, iproduct};

use super::{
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
    pub every_row: Vec<usize>,
    /// Each variable that holds a number or a list, as that number or as the length.
    pub variables: Vec<(usize, Quantity)>,
    /// Most telling first.
    pub landmarks: Vec<Quantity>,
    /// Pairs of landmarks of which the first is at most the second, for reasons that Lean knows.
    pub ordered: Vec<(String, String)>,
    pub facts: Vec<String>,
    /// The variables that an equation gives the value of.
    pub explained: Vec<usize>,
    /// Those that end at a known distance from a landmark.
    pub located: Vec<usize>,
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
        self.guess_bounds(&mut study, thresholds.len());

        let used = terms.below(&self.roots);
        let is_known = |slot: usize| {
            let part = terms.make(Op::Part(slot), vec![run.term], terms.sort(run.state[slot]));
            let is_measured =
                |user: Term| terms.node(user).op == Op::Apply(Length) || !terms.node(user).operands.contains(&part);
            let is_number = terms.sort(part) != Sort::List || used.iter().copied().all(is_measured);
            !used.contains(&part) || study.explained.contains(&slot) || study.located.contains(&slot) && is_number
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
            landmarks.extend(done.as_ref().map(|done| done.minus(&done.min(position))));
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
        let starts = self.counters(run).into_iter().filter(|_| is_counted).map(|(slot, ..)| run.start[slot]);
        landmarks.extend(starts.map(|start| self.quantity(trace, start)));
        landmarks.extend((!is_counted).then_some(zero));
        let landmarks =
            landmarks.into_iter().filter(|it| it.is_known(&every_row)).unique_by(|it| it.values.clone()).collect();
        let (facts, explained, located) = Default::default();
        Study { run, trace, every_row, variables, landmarks, ordered, facts, explained, located }
    }

    /// The number that a variable holds, if it can hold one.
    pub fn number(&self, variable: Term) -> Option<Term> {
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
