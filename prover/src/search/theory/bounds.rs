//! Facts of the form `a ≤ b + c`, with `c` between -1 and 1. None is stated that follows from the others.

use faithful_ir::{Datum, Kind, Num, Primitive::*, Sort};
use itertools::{Itertools, iproduct};

use super::{goal::Goal, summary::Study, trace::Quantity};

/// What is known of the differences between some quantities.
#[derive(Clone)]
struct Bounds<'q> {
    quantities: &'q [Quantity],
    /// The most that one quantity exceeds another by.
    most: Vec<Vec<Option<i64>>>,
}

impl<'q> Bounds<'q> {
    fn new(quantities: &'q [Quantity]) -> Self {
        let all = 0..quantities.len();
        Self { quantities, most: all.clone().map(|a| all.clone().map(|b| (a == b).then_some(0)).collect()).collect() }
    }

    /// Takes `a ≤ b + most` as known, with all that follows.
    fn assume(&mut self, a: usize, b: usize, most: i64) {
        let before = self.most.clone();
        for (from, row) in self.most.iter_mut().enumerate() {
            for (to, known) in row.iter_mut().enumerate() {
                let through = before[from][a].zip(before[b][to]).map(|(first, last)| first + most + last);
                *known = known.iter().copied().chain(through).min();
            }
        }
    }

    /// The tightest bound on `a - b` that holds in these rows, if it is news and is not `refuted`.
    fn guess(&mut self, a: usize, b: usize, rows: &[usize], refuted: impl Fn(&str) -> bool) -> Option<String> {
        let (left, right) = (&self.quantities[a], &self.quantities[b]);
        let differences: Option<Vec<i64>> =
            rows.iter().map(|&row| Some(left.values[row]? - right.values[row]?)).collect();
        let seen = differences?.into_iter().max().filter(|&seen| seen >= -1)?;
        let text = |most| format!("{} ≤ {}", left.text, right.plus(most).text);
        let most = (seen..=1).find(|&most| !refuted(&text(most)))?;
        self.most[a][b].is_none_or(|known| known > most).then(|| {
            self.assume(a, b, most);
            text(most)
        })
    }

    /// Whether `a` is known to lie at a fixed distance from `b`.
    fn are_tied(&self, a: usize, b: usize) -> bool {
        self.most[a][b].zip(self.most[b][a]).is_some_and(|(above, below)| above == -below)
    }
}

/// The rows in which something holds, and the premise that says so.
struct Regime {
    premise: String,
    rows: Vec<usize>,
}

impl Goal<'_, '_, '_> {
    /// A loop over a list needs bounds only if it searches a sorted one, or for the length of a table.
    pub fn guess_bounds(&self, study: &mut Study, thresholds: usize) {
        let searches = thresholds > 0;
        let (terms, run) = (self.terms, study.run);
        let is_free =
            |(slot, _): &(usize, Quantity)| match (terms.sort(run.state[*slot]), study.explained.contains(slot)) {
                (Sort::List, explained) => explained || searches,
                (_, explained) => !explained && (searches || !run.over_list),
            };
        let (slots, free): (Vec<usize>, Vec<Quantity>) =
            study.variables.iter().filter(|it| is_free(it)).cloned().unzip();
        let quantities = [&free[..], &study.landmarks].concat();
        let (variables, landmarks) = (0..free.len(), free.len()..quantities.len());
        let mut everywhere = Bounds::new(&quantities);
        for (low, high) in &study.ordered {
            if let [Some(low), Some(high)] = [low, high].map(|text| quantities.iter().position(|it| it.text == *text)) {
                everywhere.assume(low, high, 0);
            }
        }
        let state = |study: &mut Study, bounds: &mut Bounds, regime: &Regime, pairs: Vec<(usize, usize)>| {
            let Regime { premise, rows } = regime;
            let refuted = |fact: &str| self.is_refuted(&format!("{premise}{fact}"));
            let numbers = study.variables.iter().filter(|(slot, value)| {
                (slots.contains(slot) || study.explained.contains(slot))
                    && (premise.is_empty() || !value.is_known(&study.every_row))
            });
            let mut facts = numbers.flat_map(|(slot, it)| self.wholeness(study, *slot, it, rows)).collect_vec();
            let pairs = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
            facts.extend(pairs.filter_map(|(a, b)| bounds.guess(a, b, rows, refuted)));
            let facts = if rows.is_empty() { vec!["False".into()] } else { facts };
            study.facts.extend(facts.iter().filter(|fact| !refuted(fact)).map(|fact| format!("{premise}{fact}")));
            let is_located = |&variable: &usize| landmarks.clone().any(|landmark| bounds.are_tied(variable, landmark));
            study.located.extend(variables.clone().filter(is_located).map(|variable| slots[variable]));
        };

        let among_variables = variables.clone().tuple_combinations().collect_vec();
        let all_pairs = iproduct!(landmarks.clone(), variables.clone()).chain(among_variables.clone()).collect_vec();
        let always = Regime { premise: String::new(), rows: study.every_row.clone() };
        state(study, &mut everywhere, &always, all_pairs.clone());
        let is_loose = |&it: &usize| variables.clone().all(|other| other == it || !everywhere.are_tied(it, other));
        let loose = variables.clone().filter(is_loose).map(|it| slots[it]).collect_vec();
        for regime in self.regimes(study, &loose) {
            // On the way out, either a result is set or the variables have met each other or their end.
            let results =
                variables.clone().filter(|&it| free[it].is_known(&regime.rows) && !free[it].is_known(&always.rows));
            let pairs = match iproduct!(landmarks.clone().take(thresholds.max(1)), results).collect_vec() {
                pairs if pairs.is_empty() => [&among_variables[..], &all_pairs].concat(),
                pairs => pairs,
            };
            let is_start = |&(landmark, _): &(usize, usize)| !searches && landmark > landmarks.start;
            state(study, &mut everywhere.clone(), &regime, pairs.into_iter().filter(|it| !is_start(it)).collect());
        }
    }

    /// Beside all rows: those after each way out, and those before and after a variable
    /// that starts as "not found" has changed.
    fn regimes(&self, study: &Study, loose: &[usize]) -> Vec<Regime> {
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
        let tested = self.terms.below(&run.next[..run.flags]);
        for (slot, variable) in &study.variables {
            if self.values(run.start[*slot]).iter().all(|it| *it == Some(Datum::Num(Num(-1.0))))
                && !tested.contains(&run.state[*slot])
                && loose.contains(slot)
            {
                regimes.push(regime(format!("{} = -1", variable.text), &|row| variable.values[row] == Some(-1)));
                regimes.push(regime(format!("{} ≠ -1", variable.text), &|row| variable.values[row] != Some(-1)));
            }
        }
        regimes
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
}
