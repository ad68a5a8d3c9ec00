//! Agreed specs between runs: one file for each function, under `.faithful`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use faithful_translate::{relative, spec};
use serde::{Deserialize, Serialize};

use super::{Spec, agree::Terms};
use crate::{
    Level, Problem, Result,
    delivery::{self, digest},
    engine::Job,
    tree::{Function, Tree},
};

const FORMAT: u64 = 1;
/// No function has this name, so no delivery does.
const FOLDER: &str = "agreed-specs";

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    file: String,
    function: String,
    #[serde(flatten)]
    terms: Terms,
    /// For people. No run believes it.
    label: Level,
}

pub(super) struct Store {
    tree: Tree,
    file: String,
    function: String,
    /// As the user would name them from the current folder.
    path: PathBuf,
    draft: PathBuf,
}

impl Store {
    pub fn of(job: &Job, function: &Function) -> Result<Self> {
        let tree = job.tree()?;
        let file = relative(&tree.root, &function.path());
        let name = format!("{}-{}", delivery::plain_name(function), &digest(&file)[..8]);
        let folder = delivery::default_shelf(job).join(FOLDER);
        let (path, draft) = (format!("{name}.json"), format!("{name}.draft.{}", spec::file_name(&function.unit)));
        let store =
            Self { tree, file, function: function.name.clone(), path: folder.join(path), draft: folder.join(draft) };
        job.fence().admit(&absolute(&store.path)?)?;
        Ok(store)
    }

    pub fn shown(&self) -> String {
        self.path.display().to_string()
    }

    pub fn read(&self) -> Result<Option<Terms>> {
        if !self.path.exists() {
            return Ok(None);
        }
        let unreadable = |why: String| {
            Problem::new("bad_stored_spec", format!("cannot read {}: {why}", self.shown()))
                .help("delete it, or replace it with `faithful spec` and --predicate")
        };
        let text = self.tree.project.read(&absolute(&self.path)?)?;
        let fields: serde_json::Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| unreadable(error.to_string()))?;
        if fields["format"] != FORMAT {
            let why = format!("it has format {}, and this faithful reads format {FORMAT}", fields["format"]);
            return Err(unreadable(why).help("install a newer faithful"));
        }
        let stored: Stored = serde_json::from_value(fields).map_err(|error| unreadable(error.to_string()))?;
        if (&stored.file, &stored.function) != (&self.file, &self.function) {
            return Err(unreadable(format!("it is about `{}` in {}", stored.function, stored.file)));
        }
        Ok(Some(Terms { agreed: true, ..stored.terms }))
    }

    pub fn write(&self, terms: &Terms, label: Level) -> Result<()> {
        let (file, function) = (self.file.clone(), self.function.clone());
        let text = format!(
            "{:#}\n",
            serde_json::json!(Stored { format: FORMAT, file, function, terms: terms.clone(), label })
        );
        if fs::read_to_string(&self.path).is_ok_and(|present| present == text) {
            return Ok(());
        }
        delivery::write_whole(&self.path, &text)
    }

    /// For `--predicate`, once someone has read it.
    pub fn write_draft(&self, spec: &Spec) -> Result<String> {
        delivery::write_whole(&self.draft, &spec.predicate).map(|()| self.draft.display().to_string())
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(Problem::io("find", path))
}
