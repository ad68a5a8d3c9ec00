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
            self.say(&format!("{obtained}\nsimp only [{name}.step] at outcome"));
            // What it finds may be computed from the index.
            let results = self.expressions(&terms.replace(&run.next, at_start));
            let results =
                results.into_iter().filter(|&it| self.mentions(it, &[run.index]) && !self.mentions(it, &[run.item]));
            for derivation in results.map(|it| self.derivation(it)).collect_vec() {
                let (derivation, closer) =
                    (derivation.replace(&index, &format!("(position {stop})")), &self.theories.by_integers);
                self.say(&format!("try have := Exact.use {derivation} (by {closer})"));
            }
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
        let mut found: Vec<(Term, String, Vec<usize>)> = Vec::new();
        for (list, test) in self.comparisons(run) {
            // The two sides often make the same test.
            let item = self.symbol(list, "item", Sort::Val);
            let test = self.substitute(test, run.item, item);
            let outcomes = self.over_items(list, item, test);
            for (test, passed) in [(test, true), (self.terms.not(test), false)] {
                let passes = |outcome: &Option<Datum>| *outcome == Some(Datum::Bool(passed));
                let monotone = outcomes.iter().all(|outcomes| outcomes.iter().map(passes).is_sorted());
                let positions: Vec<usize> = outcomes.iter().map(|it| it.partition_point(|it| !passes(it))).collect();
                let name = self.name(test, "threshold");
                if monotone && !self.is_refuted(&name) && found.iter().all(|(.., known)| *known != positions) {
                    self.show_threshold(list, item, test, &name);
                    found.push((list, name, positions));
                }
            }
        }
        for pair in found.iter().permutations(2) {
            if let [(_, low, below), (_, high, above)] = pair[..]
                && below.iter().zip(above).all(|(below, above)| (*below..=below + 1).contains(above))
            {
                self.show_adjacent(low, high);
            }
        }
        let threshold = |(list, name, positions): (Term, String, Vec<usize>)| Threshold {
            list,
            position: Quantity::new(name, trace, |row| Some(positions[row.origin] as i64)),
        };
        found.into_iter().map(threshold).collect()
    }

    /// Each list that the loop reads, with a test of `run.item`.
    fn comparisons(&self, run: &Run) -> Vec<(Term, Term)> {
        let terms = self.terms;
        let mut tests = Vec::new();
        for (list, step) in self.readings(run) {
            let nodes = terms.below(&step).into_iter().filter(|&it| self.is_about_item(run, it));
            let nodes = nodes.map(|it| terms.node(it)).collect_vec();
            // Equal items lie between two thresholds.
            let equates = nodes.iter().any(|node| matches!(node.op, Op::Apply(NumEq | StrEq)));
            for node in &nodes {
                let (Op::Apply(order @ (Lt | Le | StrLt)), &[a, b]) = (&node.op, &node.operands[..]) else { continue };
                let other = match order {
                    StrLt => terms.apply(StrLt, &[b, a]),
                    _ => terms.apply(if *order == Lt { Le } else { Lt }, &[a, b]),
                };
                tests.push((list, terms.apply(*order, &[a, b])));
                tests.extend(equates.then_some((list, other)));
            }
        }
        tests
    }

    fn show_threshold(&mut self, list: Term, item: Term, test: Term, position: &str) {
        let [list, item, test] = [list, item, test].map(|it| self.text(it));
        let start = format!("obtain ⟨{position}, _⟩ := exists_threshold {list} (fun {item} => {test}) <| by");
        if !self.lines.contains(&start) {
            let (instances, closer) = (self.neighbours_of("j"), showing("js_close_arithmetic", position));
            self.say(&format!("{start}\n  intro j _ _{instances}\n  {closer}"));
        }
    }

    /// In a list without repeats, at most one item lies between the two.
    fn show_adjacent(&mut self, low: &str, high: &str) {
        let instances = self.neighbours_of(low);
        self.say(
            &format!("try have : {high} ≤ {low} + 1 := by{instances}\n  js_close_arithmetic").replace('\n', "\n    "),
        );
    }

    /// What the precondition says of the item at a position and the next one.
    fn neighbours_of(&self, position: &str) -> String {
        let instances = self.theories.neighbours.iter().cartesian_product(["", " + 1"]);
        instances.map(|(scan, next)| format!("\n  have := {scan}.2.2 ({position}{next})")).join("")
    }
}
