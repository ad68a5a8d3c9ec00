//! Specs for people: the predicate, a disagreement, the gaps, and what is claimed.

use faithful_pipeline::{
    Claim, Disagreement, Exclusion, Inheritance, Level, Proposal, Ruled, Ruling, Spec, Specified, Verdict,
};

use super::{
    page::{Page, Tone},
    report::{LISTED, assuming, notes, problems},
};

/// The JSON has them all.
const LEAN_LINES: usize = 16;

pub fn proposal(page: &mut Page, Proposal { spec, lean, assumptions }: &Proposal) {
    page.gap();
    words(page, spec);
    code(page, "Predicate", Tone::Plain, spec.predicate.lines().filter(|line| !is_comment(line)));
    let lean: Vec<_> = lean.iter().flat_map(|text| text.lines()).filter(|line| !line.is_empty()).collect();
    code(page, "In Lean", Tone::Quiet, lean.iter().copied().take(LEAN_LINES));
    if lean.len() > LEAN_LINES {
        page.field("", &format!("and {} more lines, which --json holds", lean.len() - LEAN_LINES));
    }
    if !assumptions.is_empty() {
        page.field("Assuming", &assumptions.join("; "));
    }
    page.gap();
}

fn words(page: &mut Page, spec: &Spec) {
    page.hanging(&[(Tone::Quiet, "Spec        ")], Tone::Strong, &spec.words);
    if spec.drafted {
        page.line(&[(Tone::Quiet, "            drafted by a language model")]);
    }
}

/// A line that can hold nothing but comment.
fn is_comment(line: &str) -> bool {
    line.strip_prefix("/**").and_then(|rest| rest.strip_suffix("*/")).is_some_and(|inner| !inner.contains("*/"))
}

fn code<'a>(page: &mut Page, name: &str, tone: Tone, lines: impl Iterator<Item = &'a str>) {
    for (index, line) in lines.enumerate() {
        page.line(&[(Tone::Quiet, &format!("{:<12}", if index == 0 { name } else { "" })), (tone, line)]);
    }
}

pub fn disagreement(page: &mut Page, found: &Disagreement) {
    page.gap();
    page.line(&[(Tone::Quiet, "Call        "), (Tone::Strong, &found.shown)]);
    page.field("Function", &found.function);
    page.field("Predicate", found.predicate.as_deref().unwrap_or("has no result to judge"));
    page.gap();
}

pub fn ruled(page: &mut Page, Ruled { ruling, .. }: &Ruled) {
    let text = match ruling {
        Ruling::Fix { .. } => "the spec is replaced".into(),
        Ruling::Redraft { .. } => "the model is to fix the spec".into(),
        Ruling::CarveOut { assumption } => format!("only inputs count that satisfy {assumption}"),
        Ruling::Precondition => "a throw is a precondition, so inputs that throw do not count".into(),
        Ruling::Agree => return,
    };
    page.gap();
    page.field("Ruling", &text);
}

pub fn gaps(page: &mut Page, mutants: &Exclusion) {
    if !mutants.survivors.is_empty() {
        page.gap();
        page.line(&[(Tone::Strong, "Wrong versions of the function that meet the spec too")]);
    }
    for gap in mutants.survivors.iter().take(LISTED) {
        let place = format!("{}:{} │ ", gap.file.as_deref().unwrap_or("line"), gap.line);
        page.line(&[(Tone::Doubtful, "• "), (Tone::Quiet, &place), (Tone::Plain, &gap.change)]);
        page.hanging(&[(Tone::Plain, "  ")], Tone::Plain, &format!("on {}, {}", gap.shown, gap.difference));
    }
    if mutants.survivors.len() > LISTED {
        page.line(&[(Tone::Quiet, &format!("and {} more, which --json lists", mutants.survivors.len() - LISTED))]);
    }
    page.gap();
}

fn claim(page: &mut Page, lead: &str, claim: &Claim) {
    let tone = if claim.label == Level::NotProved { Tone::Doubtful } else { Tone::Good };
    page.gap();
    page.line(&[(Tone::Strong, lead), (tone, &claim.title), (Tone::Doubtful, &assuming(&claim.assumptions))]);
    page.prose(Tone::Plain, &claim.sentence);
}

/// The spec itself, its disagreement and its gaps were shown as they came.
pub fn specified(page: &mut Page, result: &Specified) {
    if result.agreed {
        claim(page, "Spec agreed: ", &result.claim);
    } else {
        let heading = match result.verdict {
            Verdict::Rejected => (Tone::Bad, "Spec rejected"),
            _ => (Tone::Doubtful, "Spec not agreed"),
        };
        page.gap();
        page.line(&[heading, (Tone::Quiet, "  Not proved"), (Tone::Doubtful, &assuming(&result.claim.assumptions))]);
    }
    problems(page, if result.verdict == Verdict::Rejected { Tone::Bad } else { Tone::Doubtful }, &result.reasons);
    notes(page, &result.notes, result.goal.as_ref());
    if let Some(stored) = &result.stored {
        page.gap();
        page.line(&[(Tone::Quiet, "Stored      "), (Tone::Plain, stored)]);
    }
}

/// The flags that give each ruling, for someone who could not be asked.
pub fn choices(page: &mut Page, result: &Specified) {
    if result.agreed || result.disagreement.is_none() && result.mutants.is_none() {
        return;
    }
    let draft: Vec<&str> = result.draft.iter().flat_map(|path| ["--predicate", path]).collect();
    let mut all: Vec<(&str, Vec<&str>)> = vec![];
    match (&result.disagreement, &result.mutants) {
        (Some(found), _) => {
            let named: Vec<_> = found.carve_outs.iter().flat_map(|name| ["--assume", name]).collect();
            if found.predicate.is_none() {
                all.push(("Treat the throw as a precondition", vec!["--assume", "no-throw"]));
            }
            if found.carve_outs.iter().any(|name| name != "no-throw") {
                all.push(("Carve out a narrow class; the tests then pass", named));
            }
            all.push(("Carve out inputs: say which ones count", vec!["--assume", "EXPR"]));
        }
        (None, Some(mutants)) if mutants.survivors.is_empty() => all.push(("Agree to it", vec![])),
        _ => all.push(("Agree to it, gaps and all", vec!["--accept-gaps"])),
    }
    all.push(match result.draft {
        Some(_) => ("Fix the spec: edit that file", vec![]),
        None => ("Fix the spec", vec!["--predicate", "EXPR"]),
    });
    // Rulings are stored only with an agreed spec, so the command repeats those so far.
    let so_far = result.claim.assumptions.iter().flat_map(|assumption| ["--assume", assumption]);
    let again: Vec<_> = draft.into_iter().chain(so_far).collect();
    let quoted = |words: &[&str]| shlex::try_join(words.iter().copied()).unwrap_or_else(|_| words.join(" "));
    page.gap();
    match result.draft {
        Some(_) => {
            page.line(&[(Tone::Strong, "To decide, run this with the flags of your choice")]);
            let command: Vec<_> = result.command.iter().map(String::as_str).collect();
            page.line(&[(Tone::Command, &quoted(&[&command[..], &again].concat()))]);
        }
        None => page.line(&[(Tone::Strong, "To decide, run `faithful spec` again with")]),
    }
    page.table(
        &all.iter()
            .map(|(name, words)| [(Tone::Plain, format!("• {name}")), (Tone::Command, quoted(words))])
            .collect::<Vec<_>>(),
    );
}

/// At the end of `optimize`, beside the rewrite's label.
pub fn of_rewrite(page: &mut Page, result: &Specified) {
    let Some(Proposal { spec, .. }) = result.spec.as_ref().filter(|_| result.agreed) else { return };
    match &result.inherited {
        Some(inherited) => claim(page, "Meets the spec: ", inherited),
        None => {
            page.gap();
            page.line(&[(Tone::Strong, "Meets the spec: "), (Tone::Doubtful, Level::NotProved.title())]);
            let why = result.reasons.last().map_or("the original is not proved to meet it", |why| &why.message);
            page.field("Because", why);
        }
    }
    words(page, spec);
}

pub fn verified(page: &mut Page, inheritance: &Inheritance) {
    claim(page, "Meets the spec: ", &inheritance.rewrite);
}
