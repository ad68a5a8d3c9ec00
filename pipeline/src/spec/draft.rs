//! The model drafts a spec, and mends it. A draft is challenged as anyone's is.

use std::time::{Duration, Instant};

use faithful_llm::{Purpose, fenced};
use faithful_translate::spec;

use super::{Spec, agree::Standing, topic};
use crate::{
    Problem, Result,
    engine::Job,
    model::{describe, shortened},
    original::Original,
};

/// The back end's own limit on a call usually comes first.
const PATIENCE: Duration = Duration::from_secs(600);
const MOST_BYTES: usize = 8000;
const MOST_ITEMS: usize = 6;

pub(super) fn first(job: &Job, original: &Original) -> Result<Spec> {
    ask(job, original, "")
}

pub(super) fn again(job: &Job, original: &Original, last: &Spec, standing: &Standing, wish: &str) -> Result<Spec> {
    let (what, details): (_, Vec<String>) = match standing {
        Standing::Unusable { reasons, .. } => {
            let explain =
                |it: &Problem| format!("{it}{}", it.help.as_ref().map_or(String::new(), |h| format!(" ({h})")));
            ("It could not be used:", reasons.iter().map(explain).collect())
        }
        Standing::Disagreed(found) => ("It disagrees with the function:", vec![found.to_string()]),
        Standing::Survived { mutants, .. } => {
            let gaps = mutants.iter().flat_map(|it| &it.survivors);
            let gaps = gaps.map(|gap| format!("with {}, on {}: {}", gap.change, gap.shown, gap.difference));
            ("The function meets it. These wrong versions, if any are listed, meet it too:", gaps.collect())
        }
    };
    let details = details.into_iter().take(MOST_ITEMS).collect::<Vec<_>>().join("\n");
    let mut history = format!(
        "\n## The last spec\n\n{}\n\n{what}\n\n{}\n",
        fenced("ts", shortened(&last.predicate, MOST_BYTES)),
        fenced("", shortened(&details, MOST_BYTES))
    );
    if !wish.trim().is_empty() {
        history += &format!("\nThe function's owner asks: {}\n", wish.trim());
    }
    ask(job, original, &history)
}

fn ask(job: &Job, original: &Original, history: &str) -> Result<Spec> {
    let (function, topic) = (&original.function, topic(&original.function));
    let prompt = format!(
        include_str!("draft.md"),
        name = function.name,
        original = describe(original),
        head = fenced("ts", &spec::head(&function.unit, original.signature())),
        history = history,
    );
    let none = |why: &str| {
        Problem::new("no_draft", format!("the model drafted no spec: {why}")).help("write one with --predicate")
    };
    let Some(reply) = job.ask(&topic, Purpose::Spec, &prompt, Instant::now() + PATIENCE)? else {
        return Err(job.model_use(&topic).and_then(|it| it.failure).unwrap_or_else(|| none("there was no reply")));
    };
    let code = reply.code().map_err(|why| none(&format!("its reply {why}")))?;
    let words = spec::comment(&function.unit, &code).or_else(|| Some(reply.prose()).filter(|it| !it.is_empty()));
    // Code that does not parse goes on to the challenge, whose objection goes back to the model.
    let unparsed = |_| Spec { words: words.clone().unwrap_or_default(), predicate: code.clone(), drafted: true };
    Ok(Spec { drafted: true, ..Spec::written(original, &code, words.clone()).unwrap_or_else(unparsed) })
}
