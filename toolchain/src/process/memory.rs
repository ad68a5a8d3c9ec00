//! How much memory a process tree holds, from Linux's `/proc`.
//!
//! `RLIMIT_AS` and `RLIMIT_DATA` count what is reserved, which V8 and Lean do by the gigabyte, and a refused
//! allocation looks like any other crash.

use std::fs;

/// Anonymous resident bytes of the process and its descendants. Zero once it has gone.
pub(super) fn resident(pid: i32) -> u64 {
    own(pid).unwrap_or(0) + children(pid).into_iter().map(resident).sum::<u64>()
}

fn own(pid: i32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let field = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(field.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn children(pid: i32) -> Vec<i32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}
