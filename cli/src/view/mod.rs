//! The terminal's view of the event stream.

mod model;
mod numbers;
mod page;
mod progress;
mod report;
mod repository;
mod speed;

use std::{
    io::{self, Write},
    sync::{Mutex, MutexGuard, PoisonError},
};

use faithful_pipeline::{Client, Download, Event, Report};

use self::progress::Progress;
pub use self::progress::words;

pub struct Terminal {
    progress: Mutex<Progress>,
}

impl Terminal {
    /// When standard output is `for_a_program`, what is meant for people goes to standard error.
    pub fn new(for_a_program: bool) -> Self {
        Self { progress: Mutex::new(Progress::new(for_a_program)) }
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn conclude(&self, report: &Report, json: bool) {
        let mut progress = self.progress();
        progress.clear();
        if json {
            return print(&format!("{:#}\n", serde_json::json!(report)));
        }
        report::render(&mut progress.page, report);
        progress.page.print();
        if let Report::Translate(translated) = report {
            print(translated.emitted.as_deref().unwrap_or_default());
        }
    }
}

impl Client for Terminal {
    fn event(&self, event: &Event) {
        self.progress().show(event);
    }

    fn may_install(&self, _: &Download) -> bool {
        let mut answer = String::new();
        write!(io::stderr(), "  Install them? [Y/n] ").ok();
        let answered = io::stdin().read_line(&mut answer).is_ok_and(|length| length > 0);
        answered && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes")
    }
}

/// Unlike `print!`, it survives a pipe that `head` has closed.
fn print(text: &str) {
    io::stdout().write_all(text.as_bytes()).ok();
}
