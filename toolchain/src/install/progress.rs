//! Adds up rattler's reports about each package into one count of bytes.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use rattler::install::{Reporter, Transaction};
use rattler_conda_types::{PrefixRecord, RepoDataRecord};

use crate::Tool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Another installation is running.
    Waiting,
    /// Over all tools. Packages are unpacked as they arrive.
    Downloaded {
        bytes: u64,
        total: u64,
    },
    Installed(Tool),
}

pub(super) struct Tally {
    /// The address and size of each archive. Rattler hands a position in this list back to us.
    archives: Vec<(String, u64)>,
    arrived: Mutex<Vec<u64>>,
    on: Box<dyn Fn(Progress) + Send + Sync>,
}

impl Tally {
    pub(super) fn new(sizes: BTreeMap<String, u64>, on: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { arrived: Mutex::new(vec![0; sizes.len()]), archives: sizes.into_iter().collect(), on: Box::new(on) }
    }

    pub(super) fn reporter(self: &Arc<Self>) -> impl Reporter + use<> {
        Listener(self.clone())
    }

    pub(super) fn report(&self, progress: Progress) {
        (self.on)(progress);
    }

    fn advance(&self, archive: usize, bytes: u64) {
        let mut arrived = self.arrived.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, (_, size))) = arrived.get_mut(archive).zip(self.archives.get(archive)) {
            *known = bytes.min(*size).max(*known);
        }
        let total = self.archives.iter().map(|(_, size)| size).sum();
        self.report(Progress::Downloaded { bytes: arrived.iter().sum(), total });
    }
}

struct Listener(Arc<Tally>);

#[rustfmt::skip]
impl Reporter for Listener {
    fn on_populate_cache_start(&self, _: usize, record: &RepoDataRecord) -> usize {
        self.0.archives.iter().position(|(url, _)| url == record.url.as_str()).unwrap_or(usize::MAX)
    }

    fn on_download_start(&self, archive: usize) -> usize {
        archive
    }

    fn on_download_progress(&self, archive: usize, bytes: u64, _: Option<u64>) {
        self.0.advance(archive, bytes);
    }

    fn on_populate_cache_complete(&self, archive: usize) {
        self.0.advance(archive, u64::MAX);
    }

    fn on_transaction_start(&self, _: &Transaction<PrefixRecord, RepoDataRecord>) {}
    fn on_transaction_operation_start(&self, _: usize) {}
    fn on_validate_start(&self, _: usize) -> usize { 0 }
    fn on_validate_complete(&self, _: usize) {}
    fn on_download_completed(&self, _: usize) {}
    fn on_unlink_start(&self, _: usize, _: &PrefixRecord) -> usize { 0 }
    fn on_unlink_complete(&self, _: usize) {}
    fn on_link_start(&self, _: usize, _: &RepoDataRecord) -> usize { 0 }
    fn on_link_complete(&self, _: usize) {}
    fn on_transaction_operation_complete(&self, _: usize) {}
    fn on_transaction_complete(&self) {}
    fn on_post_link_start(&self, _: &str, _: &str) -> usize { 0 }
    fn on_post_link_complete(&self, _: usize, _: bool) {}
    fn on_pre_unlink_start(&self, _: &str, _: &str) -> usize { 0 }
    fn on_pre_unlink_complete(&self, _: usize, _: bool) {}
}
