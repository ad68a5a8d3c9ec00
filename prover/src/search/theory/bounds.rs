//! Facts of the form `a ≤ b + c`, with `c` between -1 and 1. None is stated that follows from the others.

use super::trace::Quantity;

/// What is known of the differences between some quantities.
#[derive(Clone)]
pub struct Bounds<'q> {
    quantities: &'q [Quantity],
    /// The most that one quantity exceeds another by.
    most: Vec<Vec<Option<i64>>>,
}

impl<'q> Bounds<'q> {
    pub fn new(quantities: &'q [Quantity]) -> Self {
        let all = 0..quantities.len();
        Self { quantities, most: all.clone().map(|a| all.clone().map(|b| (a == b).then_some(0)).collect()).collect() }
    }

    /// Takes `a ≤ b + most` as known, with all that follows.
    pub fn assume(&mut self, a: usize, b: usize, most: i64) {
        let before = self.most.clone();
        for (from, row) in self.most.iter_mut().enumerate() {
            for (to, known) in row.iter_mut().enumerate() {
                let through = before[from][a].zip(before[b][to]).map(|(first, last)| first + most + last);
                *known = known.iter().copied().chain(through).min();
            }
        }
    }

    /// The tightest bound on `a - b` that holds in these rows, if it is news and is not `refuted`.
    pub fn guess(&mut self, a: usize, b: usize, rows: &[usize], refuted: impl Fn(&str) -> bool) -> Option<String> {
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
    pub fn are_tied(&self, a: usize, b: usize) -> bool {
        self.most[a][b].zip(self.most[b][a]).is_some_and(|(above, below)| above == -below)
    }
}
