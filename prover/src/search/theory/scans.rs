//! Positions at which a test of the items changes: where a scan stops, and where a sorted list passes a key.

use faithful_ir::{Datum, Primitive::*, Sort};
use itertools::Itertools;

use super::{
    goal::{Goal, Run, showing},
    trace::{Quantity, Trace},
};
use crate::model::{LoopId, Op, Term, Terms};

/// The items of `list` fail some test before `position`, and pass it from there on.
pub struct Threshold {
    pub list: Term,
    pub position: Quantity,
}

/// Whether a loop without a list reads an item at a position that it gets by halving.
pub fn bisects(terms: &Terms, id: LoopId) -> bool {
    let definition = terms.definition(id);
    let halved = terms.containing(&definition.step, |it| matches!(terms.node(it).op, Op::Apply(Shr | Ushr | Div)));
    !definition.over_list && halved.iter().any(|&it| terms.node(it).op == Op::Apply(At))
}

impl Goal<'_, '_, '_> {
    /// Turns each `every` in the precondition into a fact about all items.
    pub fn read_assumptions(&mut self) {
        self.theories.neighbours.clear();
        let parts = Vec::from_iter(self.theories.functions.precondition.iter().flat_map(|it| it.parts()));
        for term in self.terms.below(&parts) {
            if let Some(run) = self.run(term) {
                let trace = self.trace(&run);
                self.describe_scan(&run, &trace);
            }
        }
    }

    /// Says where the loop stops, if it changes nothing until then.
    pub fn describe_scan(&mut self, run: &Run, trace: &Trace) -> bool {
        let terms = self.terms;
        let idle = run.state.iter().zip(&run.start).all(|(&variable, &start)| {
            let pairs = self.column(trace, variable).into_iter().zip(self.column(trace, start));
            trace.rows.iter().zip(pairs).all(|(row, (now, first))| row.left.is_some() || now == first)
        });
        if !run.over_list || run.flags == 0 || !idle {
            return false;
        }
        let at_start = |it| run.state.iter().position(|&variable| variable == it).map(|slot| run.start[slot]);
        let leaves = terms.any(terms.replace(&run.next[..run.flags], at_start));
        let [list, item, index, test, last] =
            [run.driver, run.item, run.index, leaves, run.term].map(|it| self.text(it));
        let (stop, scan, name) = (self.name(run.term, "stop"), self.name(run.term, "scan"), self.loop_name(run));
        let by_index = self.mentions(leaves, &[run.index]);
        let first = if by_index {
            self.theories.neighbours.push(scan.clone());
            format!("FirstAt {list} (fun {item} {index} => {test})")
        } else {
            format!("First {list} (fun {item} => {test})")
        };
        let start = run.start.iter().map(|&it| self.text(it)).join(", ");
        let step = self.step(run, &format!("({start})"));
        let obtained = format!(
            "obtain ⟨{stop}, {scan}, _, outcome⟩ : ∃ k, {first} k ∧ (0 ≤ k ∧ k ≤ size {list}) ∧
    {last} = if k < size {list} then {step} (nth {list} k) (position k) else ({start}) :=
  each_scan (fun {item} {index} => {test}) (by grind only [{name}.step]) (by grind only [{name}.step])"
        );
        let (none, from_scan) = match by_index {
            true => (format!("{first} (size {list})"), scan.clone()),
            false => (format!("Never {list} (fun {item} => {test})"), format!("{scan}.never")),
        };
        let never_stops = format!("{none} ∧ {last} = ({start})");
        if trace.rows.iter().any(|row| row.left.is_some()) || self.is_refuted(&never_stops) {
            self.say(&obtained);
        } else {
            let (obtained, closer) = (obtained.replace('\n', "\n  "), showing("js_close", &never_stops));
            self.say(&format!(
                "have ⟨{scan}, _⟩ : {never_stops} := by\n  {obtained}\n  have := {scan}.2.1
  obtain rfl : {stop} = size {list} := by {closer}
  exact ⟨{from_scan}, by simpa using outcome⟩"
            ));
        }
        true
    }

    /// One for each comparison that the loop makes of an item, if on every input it changes at most once.
    pub fn thresholds(&mut self, run: &Run, trace: &Trace) -> Vec<Threshold> {
        let mut found: Vec<Threshold> = Vec::new();
        for (list, test) in self.comparisons(run) {
            let outcomes = self.over_items(list, run.item, test);
            for (test, passed) in [(test, true), (self.terms.not(test), false)] {
                let passes = |outcome: &Option<Datum>| *outcome == Some(Datum::Bool(passed));
                let monotone = outcomes.iter().all(|outcomes| outcomes.iter().map(passes).is_sorted());
                let positions: Vec<usize> = outcomes.iter().map(|it| it.partition_point(|it| !passes(it))).collect();
                let position =
                    Quantity::new(self.name(test, "threshold"), trace, |row| Some(positions[row.origin] as i64));
                let is_new = found.iter().all(|known| known.position.values != position.values);
                if monotone && is_new && self.show_threshold(run, list, test, &position.text) {
                    found.push(Threshold { list, position });
                }
            }
        }
        found
    }

    /// Each list that the loop reads, with a test of `run.item`.
    fn comparisons(&self, run: &Run) -> Vec<(Term, Term)> {
        let terms = self.terms;
        let mut tests = Vec::new();
        for (list, step) in self.readings(run) {
            for term in terms.below(&step).into_iter().filter(|&it| self.is_about_item(run, it)) {
                let node = terms.node(term);
                // An equality lies between two thresholds.
                let around = |a, b| match terms.sort(a) {
                    Sort::Num => [Lt, Le].map(|order| terms.apply(order, &[a, b])).to_vec(),
                    _ => vec![terms.apply(StrLt, &[a, b])],
                };
                let made = match (&node.op, &node.operands[..]) {
                    (Op::Apply(Lt | Le | StrLt), _) => vec![term],
                    (Op::Apply(NumEq | StrEq), &[a, b]) => [around(a, b), around(b, a)].concat(),
                    _ => vec![],
                };
                tests.extend(made.into_iter().map(|test| (terms.below(&step).contains(&test), list, test)));
            }
        }
        tests.into_iter().sorted_by_key(|(asked, ..)| !asked).map(|(_, list, test)| (list, test)).unique().collect()
    }

    fn show_threshold(&mut self, run: &Run, list: Term, test: Term, position: &str) -> bool {
        let [list, item, test] = [list, run.item, test].map(|it| self.text(it));
        let instances = self.theories.neighbours.iter().cartesian_product(["j", "(j + 1)"]);
        let instances = instances.map(|(scan, at)| format!("\n  have := {scan}.2.2 {at}")).join("");
        let closer = showing("js_close_arithmetic", position);
        let hopeful = !self.is_refuted(position);
        if hopeful {
            self.say(&format!(
                "obtain ⟨{position}, _⟩ := exists_threshold {list} (fun {item} => {test}) <| by
  intro j _ _{instances}
  {closer}"
            ));
        }
        hopeful
    }
}
