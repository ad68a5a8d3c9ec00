//! What a benchmark found.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measurement {
    pub verdict: Verdict,
    pub speedup: Speedup,
    /// What the interval had to clear.
    pub margin: f64,
    pub pairs: usize,
    pub original_ns: f64,
    pub rewrite_ns: f64,
    pub seed: u64,
    pub engine: String,
    pub input: Input,
    /// Ascending, with the full size last. Empty if there is nothing to truncate.
    pub by_size: Vec<AtSize>,
    pub crossover: Option<Crossover>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Faster,
    Slower,
    NoDifference,
}

/// The original's time over the rewrite's. The estimate is rounded toward 1, and its 95% interval outward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Speedup {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

/// A smaller size is timed in one pair of processes, so it has no interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AtSize {
    pub size: usize,
    pub speedup: f64,
}

/// The rewrite loses on small inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Crossover {
    /// The largest size at which it was slower.
    pub slower_at: usize,
    /// The next size that was timed.
    pub not_slower_from: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Input {
    pub source: Source,
    /// The length of the longest collection.
    pub size: usize,
    /// One line for each argument.
    pub arguments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Sample,
    Generated,
    Drawn,
}

impl Crossover {
    /// A size counts as slower if the rewrite loses by more than `margin`.
    pub(crate) fn of(by_size: &[AtSize], margin: f64) -> Option<Self> {
        let last = by_size.iter().rposition(|row| row.speedup < margin.recip())?;
        Some(Self { slower_at: by_size[last].size, not_slower_from: by_size.get(last + 1).map(|row| row.size) })
    }
}

impl fmt::Display for Speedup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x (95% interval {}x to {}x)", self.estimate, self.low, self.high)
    }
}

impl fmt::Display for Crossover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.not_slower_from {
            Some(size) => write!(f, "The rewrite is slower at {} items, and catches up by {size}.", self.slower_at),
            None => write!(f, "The rewrite is slower at {} items, the largest size timed.", self.slower_at),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sample => "Timed on your sample.",
            Self::Generated => "Timed on an input built from the types and the code. Use --sample to time your own.",
            Self::Drawn => "Timed on a random test input, which may be unlike yours. Use --sample to time your own.",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crossover(speedups: [f64; 3]) -> Option<String> {
        let rows: Vec<_> =
            [5, 20, 100].into_iter().zip(speedups).map(|(size, speedup)| AtSize { size, speedup }).collect();
        Crossover::of(&rows, 1.1).map(|crossover| crossover.to_string())
    }

    #[test]
    fn the_crossover_follows_the_last_loss() {
        assert_eq!(crossover([0.95, 2.0, 9.0]), None);
        assert_eq!(crossover([0.2, 0.8, 3.0]).unwrap(), "The rewrite is slower at 20 items, and catches up by 100.");
        assert_eq!(crossover([2.0, 1.0, 0.5]).unwrap(), "The rewrite is slower at 100 items, the largest size timed.");
    }
}
