//! The one opaque function that the back ends know something of: the engine's `sort`.
//!
//! It takes a table of the comparator's answers for each pair of items, and gives the items' positions in order.

use crate::Opaque;

/// Arrays and typed arrays are sorted by different algorithms.
pub fn sort_call(typed: bool, table: &str) -> String {
    let class = if typed { "Uint32Array" } else { "Array" };
    format!("[...{class}.from({table}.keys()).sort((i, j) => {table}[i][j])]")
}

impl Opaque {
    pub fn is_sort(&self) -> bool {
        [false, true].into_iter().any(|typed| self.source == Some(format!("(a0) => {}", sort_call(typed, "a0"))))
    }
}
