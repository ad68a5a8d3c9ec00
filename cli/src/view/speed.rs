//! A measured speedup: its interval, the input, and a chart by size.

use faithful_pipeline::{Benchmarked, Improvement, Pace, Speedup, Timing};

use super::{
    numbers,
    page::{Page, Tone},
    report,
};

/// Of the chart, in characters.
const WIDTH: f64 = 32.0;

pub fn faster(page: &mut Page, improvement: &Improvement) {
    headline(page, Pace::Faster, improvement.speedup);
    page.prose(Tone::Plain, &improvement.why);
    details(page, &improvement.timing);
}

pub fn benchmarked(page: &mut Page, result: &Benchmarked) {
    headline(page, result.verdict, result.speedup);
    if result.verdict == Pace::NoDifference {
        page.prose(Tone::Plain, &format!("This run could not tell a factor below {}× from noise.", result.margin));
    }
    details(page, &result.timing);
    page.gap();
    page.line(&[(Tone::Doubtful, &result.claim.title), (Tone::Doubtful, &report::assuming(&result.claim.assumptions))]);
    page.prose(Tone::Plain, "A benchmark does not compare results. `faithful check` does.");
}

fn headline(page: &mut Page, pace: Pace, Speedup { estimate, low, high }: Speedup) {
    let (tone, verdict) = match pace {
        Pace::Faster => (Tone::Good, format!("{estimate}× faster")),
        Pace::Slower => (Tone::Bad, format!("Slower, at {estimate}× the speed")),
        Pace::NoDifference => (Tone::Doubtful, format!("No clear difference, at {estimate}× the speed")),
    };
    page.line(&[(tone, &verdict), (Tone::Plain, &format!("  95% interval {low}× to {high}×"))]);
}

fn details(page: &mut Page, timing: &Timing) {
    page.gap();
    let [before, after] = [timing.original_nanoseconds, timing.rewrite_nanoseconds].map(numbers::duration);
    page.field("One call", &format!("{before} → {after}, on {}", timing.engine));
    page.field("Input", &timing.source);
    timing.arguments.iter().for_each(|argument| page.field("", argument));
    chart(page, &timing.sizes);
    if let Some(crossover) = &timing.crossover {
        page.field("Crossover", crossover);
    }
}

/// Bars on a logarithmic scale: to the left of the line for a loss, to the right for a gain.
fn chart(page: &mut Page, sizes: &[(usize, f64)]) {
    let extreme = |sign: f64| sizes.iter().map(|(_, ratio)| sign * ratio.ln()).fold(0.0, f64::max);
    // Noise around 1 must not fill the width.
    let scale = WIDTH / (extreme(1.0) + extreme(-1.0)).max(8.0_f64.ln());
    let cells = |length: f64| (length.max(0.0) * scale).round().min(WIDTH) as usize;
    for (row, (size, ratio)) in sizes.iter().enumerate() {
        let (loss, gain) = ("▒".repeat(cells(-ratio.ln())), "█".repeat(cells(ratio.ln())));
        page.line(&[
            (Tone::Quiet, &format!("{:<12}", if row == 0 { "By size" } else { "" })),
            (Tone::Plain, &format!("{size:>6} {:>7}  ", format!("{ratio}×"))),
            (Tone::Removed, &format!("{loss:>0$}", cells(extreme(-1.0)))),
            (Tone::Quiet, "│"),
            (Tone::Added, &gain),
        ]);
    }
}
