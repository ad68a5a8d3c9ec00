//! The two pages of a delivery that are for people.

use super::Provenance;

/// `verify` writes it again and compares, so its wording is part of the format.
pub(crate) fn spec(provenance: &Provenance) -> String {
    let Provenance { function, file, claim, speedup, timing, .. } = provenance;
    let assumptions = match claim.assumptions.as_slice() {
        [] => "None.".into(),
        texts => {
            let lines: Vec<_> = texts.iter().flat_map(|text| text.lines()).map(|line| format!("    {line}")).collect();
            format!(
                "Nothing is claimed for inputs outside these. The patch records them in the JSDoc.\n\n{}",
                lines.join("\n")
            )
        }
    };
    format!(
        include_str!("spec.md"),
        function = code(function),
        file = code(file),
        title = claim.title,
        sentence = claim.sentence,
        assumptions = assumptions,
        estimate = speedup.estimate,
        low = speedup.low,
        high = speedup.high,
        engine = timing.engine,
        source = timing.source,
        crossover = timing.crossover.as_ref().map(|sentence| format!(" {sentence}")).unwrap_or_default(),
    )
}

pub(super) fn how_to_verify(provenance: &Provenance) -> String {
    let mut by_hand = String::new();
    if let Some(theorem) = &provenance.theorem {
        by_hand +=
            &format!("- `lean/` holds the model and the proof. With Lean {}, run `lake build` in it.\n", theorem.lean);
    }
    if provenance.z3_bounds.is_some() {
        by_hand += "- `z3 query.smt2` prints `unsat`: there is no difference within the bounds of the query.\n";
    }
    format!(include_str!("verify.md"), function = code(&provenance.function), by_hand = by_hand)
}

/// A Markdown code span that no name can break out of.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", text.replace(['\n', '\r'], " "))
}
