//! The results of a run that has not ended, so that the next can go on from there.
//!
//! It lies in the user's cache, where a repository cannot plant an entry.

use std::{
    collections::HashMap,
    env,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use crate::{
    Optimized, Problem, Result, Sweep,
    delivery::{PATCH, digest},
    engine::Job,
    tree::Function,
};

pub struct Journal {
    path: PathBuf,
    file: File,
    earlier: HashMap<String, Optimized>,
}

impl Journal {
    /// A run goes on only from one with the same folders, options and version.
    pub fn open(job: &Job, root: &Path, sweep: &Sweep) -> Result<Self> {
        let run = (root, env::current_dir().ok(), sweep, job.versions(sweep.rigour.tools()));
        let folder = job.toolchain.cache_dir().join("unfinished");
        let path = folder.join(digest(&format!("{run:?}")));
        let is_wanted = env::var_os("FAITHFUL_NO_CACHE").is_none_or(|value| value != "1");
        let text = fs::read_to_string(&path).ok().filter(|_| is_wanted).unwrap_or_default();
        // An interrupt can cut a line short, and then that function is done again.
        let earlier = text.lines().filter_map(|line| serde_json::from_str::<(String, Optimized)>(line).ok()).collect();
        let file = fs::create_dir_all(&folder).and_then(|()| File::options().create(true).append(true).open(&path));
        Ok(Self { file: file.map_err(Problem::io("write", &path))?, path, earlier })
    }

    /// Unless the code, or what was delivered for it, has changed since.
    pub fn recall(&mut self, function: &Function) -> Option<Optimized> {
        self.earlier.remove(&key(function)).filter(|result| {
            result.improvement.as_ref().is_none_or(|delivered| {
                fs::read_to_string(Path::new(&delivered.delivery).join(PATCH)).is_ok_and(|text| text == delivered.patch)
            })
        })
    }

    pub fn record(&mut self, function: &Function, result: &Optimized) -> Result<()> {
        let line = format!("\n{}", serde_json::json!((key(function), result)));
        self.file.write_all(line.as_bytes()).map_err(Problem::io("write", &self.path))
    }

    /// A journal that stays behind costs only its space.
    pub fn close(self) {
        fs::remove_file(&self.path).ok();
    }
}

fn key(function: &Function) -> String {
    digest(&format!("{:?}", (&function.file, &function.name, &function.unit.snapshot().files)))
}
