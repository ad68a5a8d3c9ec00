//! What clients see of a spec, and what they can answer.

use std::{fmt, path::Path};

use faithful_translate::{relative, spec};
use serde::{Deserialize, Serialize};

use super::topic;
use crate::{
    Claim, Goal, ModelUse, Problem, Result, Verdict, Versions, engine::Job, original::Original, tree::Function,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    /// For people. Nothing checks them.
    pub words: String,
    /// Code that declares `spec(result, ...parameters)`, and perhaps `before(...parameters)`.
    pub predicate: String,
    /// Whether a language model wrote it.
    pub drafted: bool,
}

/// A spec as it is put to the test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    #[serde(flatten)]
    pub spec: Spec,
    /// The predicate's model, if it has one.
    pub lean: Option<String>,
    /// The carve-outs, and the function's own assumptions.
    pub assumptions: Vec<String>,
}

/// An input on which the function does not meet the spec. It was replayed in V8.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disagreement {
    /// A JavaScript expression for an array of argument arrays.
    pub calls: String,
    /// The last of them, for people.
    pub shown: String,
    /// As in "returns 3".
    pub function: String,
    /// As in "returns false". `None` if the function threw, so that there was no result to ask about.
    pub predicate: Option<String>,
    /// Assumptions under which the tests were run again, and passed.
    pub carve_outs: Vec<String>,
}

/// How much the spec says: small faults were put into the function, to see whether it excludes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exclusion {
    pub excluded: usize,
    pub survivors: Vec<Gap>,
}

/// A wrong function that met the spec on every input tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub file: Option<String>,
    pub line: usize,
    /// As in "`i < n` as `i <= n`".
    pub change: String,
    /// A call that tells it from the function, and how.
    pub shown: String,
    pub difference: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "ruling", rename_all = "kebab-case")]
pub enum Ruling {
    /// Another predicate, as an expression or as code.
    Fix { predicate: String, words: Option<String> },
    /// The model fixes it.
    Redraft { wish: String },
    /// Only inputs that satisfy this count.
    CarveOut { assumption: String },
    /// Inputs on which the function throws do not count.
    Precondition,
    /// Only for a spec that has survived.
    Agree,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruled {
    #[serde(flatten)]
    pub ruling: Ruling,
    /// The call that it answered. `None` if it was given in advance, or is about the whole spec.
    pub on: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Specified {
    pub verdict: Verdict,
    /// That the original meets the spec.
    #[serde(flatten)]
    pub claim: Claim,
    pub function: String,
    pub file: String,
    pub spec: Option<Proposal>,
    pub agreed: bool,
    pub rulings: Vec<Ruled>,
    /// One that is still to be ruled on.
    pub disagreement: Option<Disagreement>,
    pub mutants: Option<Exclusion>,
    /// The file that holds the agreed spec.
    pub stored: Option<String>,
    /// The file that holds a model's draft which was not agreed.
    pub draft: Option<String>,
    /// The words of the command that works on this function's spec, from where the user is.
    pub command: Vec<String>,
    pub reasons: Vec<Problem>,
    /// Why it is not proved.
    pub notes: Vec<Problem>,
    /// In `optimize`: that the delivered rewrite meets the spec.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inherited: Option<Claim>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelUse>,
    pub tools: Versions,
}

/// A spec that a delivered rewrite meets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inheritance {
    #[serde(flatten)]
    pub spec: Spec,
    pub original: Claim,
    pub rewrite: Claim,
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.shown, self.function)?;
        self.predicate.iter().try_for_each(|verdict| write!(f, ", and the predicate {verdict}"))
    }
}

impl Spec {
    /// Without `words`, the comment above `spec` serves.
    pub(super) fn written(original: &Original, text: &str, words: Option<String>) -> Result<Self> {
        let unit = &original.function.unit;
        let predicate = spec::declared(unit, original.signature(), text)?;
        let words = words.or_else(|| spec::comment(unit, &predicate));
        Ok(Self { words: words.unwrap_or_else(|| "As the predicate says.".into()), predicate, drafted: false })
    }
}

impl Specified {
    pub(super) fn undecided(job: &Job, function: &Function) -> Self {
        let file = job.tree().map_or(function.file.clone(), |tree| relative(&tree.root, &function.path()));
        let mut command = ["faithful", "spec", &file, "--fn", &function.name].map(String::from).to_vec();
        if job.repo != Path::new(".") {
            command.extend(["--repo".into(), job.repo.display().to_string()]);
        }
        Self {
            verdict: Verdict::Inconclusive,
            claim: Claim::none(vec![]),
            function: function.name.clone(),
            file: function.file.clone(),
            spec: None,
            agreed: false,
            rulings: vec![],
            disagreement: None,
            mutants: None,
            stored: None,
            draft: None,
            command,
            reasons: vec![],
            notes: vec![],
            inherited: None,
            goal: None,
            model: job.model_use(&topic(function)).filter(|used| used.calls > 0),
            tools: Versions::new(),
        }
    }
}
