//! Rewrite rules. They propose; only checkers award labels.
