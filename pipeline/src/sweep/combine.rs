//! One patch from many. Each was checked alone, so it joins only if every function keeps the very code that was checked.

use std::{collections::BTreeMap, path::Path};

use faithful_sandbox::{Compiler, Rewrite};

use crate::{
    Problem, Result, Unchecked,
    engine::Job,
    patch,
    tree::{Function, Tree},
};

#[derive(Clone)]
struct Combined {
    tree: Tree,
    /// The text of each patched file.
    files: BTreeMap<String, String>,
    /// Each rewrite as it was checked.
    rewrites: Vec<Function>,
}

/// The patch, and the functions that it leaves out.
pub fn patches(job: &Job, tree: &Tree, improved: &[(Function, String)]) -> Result<(String, Vec<Unchecked>)> {
    if improved.is_empty() {
        return Ok(Default::default());
    }
    let (mut all, mut left_out) = (Combined { tree: tree.clone(), files: BTreeMap::new(), rewrites: vec![] }, vec![]);
    job.with_workers(|workers| {
        for (function, patch) in improved {
            match all.with(function, patch, &mut workers.compiler) {
                Ok(more) => all = more,
                Err(reason) => left_out.push(Unchecked {
                    file: function.file.clone(),
                    function: Some(function.name.clone()),
                    line: function.unit.line(),
                    reason: reason.help("apply the combined patch, then optimize this function again"),
                }),
            }
        }
        Ok(())
    })?;
    let whole = |(file, text): (&String, &String)| Ok(patch::between(file, &tree.project.read(Path::new(file))?, text));
    Ok((all.files.iter().map(whole).collect::<Result<_>>()?, left_out))
}

impl Combined {
    fn with(&self, function: &Function, patch: &str, compiler: &mut Compiler) -> Result<Self> {
        let clash = |why: &str| Problem::new("patches_clash", why);
        let (file, before) = (&function.file, function.unit.text());
        let alone = patch::apply(file, before, patch)?;
        let text = match self.files.get(file) {
            Some(so_far) => {
                diffy::merge(before, so_far, &alone).map_err(|_| clash("it edits lines that another patch does"))?
            }
            None => alone.clone(),
        };
        let mut next = Self { tree: self.tree.with_file(file, &text), ..self.clone() };
        next.rewrites.push(function.rewritten(&alone)?);
        for checked in next.rewrites.iter().filter(|checked| checked.unit.snapshot().files.contains_key(file)) {
            if next.tree.load(&checked.file, &checked.name)?.unit.fingerprint() != checked.unit.fingerprint() {
                return Err(clash("it and another patch change code that one function runs"));
            }
        }
        let merged = Rewrite { file: function.path(), text: text.clone(), files: None };
        if text != alone && !compiler.gate(&function.target(), &merged)?.is_empty() {
            return Err(clash("it does not compile together with another patch"));
        }
        next.files.insert(file.clone(), text);
        Ok(next)
    }
}
