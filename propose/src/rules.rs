//! The rules, in the order in which they are tried.

mod accumulating_spread;
mod arithmetic_shortcut;
mod chain_fusion;
mod filter_early_exit;
mod find_to_map;
mod group_in_one_pass;
mod includes_to_set;
mod loop_invariant_hoist;
mod overlapping_recursion;
mod reads;
mod running_sum;
mod shift_unshift_queue;
mod skip_needless_work;
mod sort_key_precompute;
mod sort_to_extreme;
mod sorted_search;
mod string_scan;

use swc_ecma_ast::{Expr, Stmt};

pub use self::accumulating_spread::unrolled;
use crate::code::{Code, Node};
use crate::patch::Patch;

/// The code that a patch may change: the target, and the helpers that only it uses.
pub struct Editable<'a> {
    /// The target comes first.
    pub functions: Vec<Node<'a>>,
    pub nodes: Vec<Node<'a>>,
    /// Where a rule knows two ways, it takes the second.
    pub alternative: bool,
}

impl<'a> Editable<'a> {
    pub fn exprs(&self) -> impl Iterator<Item = &'a Expr> {
        self.nodes.iter().filter_map(|node| node.expr())
    }

    pub fn stmts(&self) -> impl Iterator<Item = &'a Stmt> {
        self.nodes.iter().filter_map(|node| node.stmt())
    }

    /// Each method call once, whatever is wrapped around it.
    pub fn calls(&self) -> impl Iterator<Item = crate::code::shapes::MethodCall<'a>> {
        self.exprs().filter(|expr| expr.is_call() || expr.is_opt_chain()).filter_map(crate::code::shapes::method_call)
    }
}

pub struct Rule {
    pub name: &'static str,
    /// Completes "Faster because …".
    pub why: &'static str,
    /// Rewrites one place. The search applies it until it finds no more.
    pub apply: for<'a> fn(&Code<'a>, &Editable<'a>) -> Option<Patch<'a>>,
}

/// A later tier runs only when no earlier one applies, even after code has been moved about for it.
pub const TIERS: [&[Rule]; 3] = [
    &[
        overlapping_recursion::RULE,
        arithmetic_shortcut::RULE,
        running_sum::RULE,
        sort_to_extreme::RULE,
        // First, since `filter(…)[0]` in a loop is best treated as the `find` that this makes of it.
        filter_early_exit::SEARCH,
        // Before the indexes, since it leaves an array that grows by `push`, which they can follow.
        accumulating_spread::RULE,
        includes_to_set::RULE,
        find_to_map::RULE,
        group_in_one_pass::RULE,
        // After the indexes, which find an equal key sooner than bisection does.
        sorted_search::ASSUMED,
        sorted_search::COUNTS,
        string_scan::RULE,
    ],
    // These move a scan, which would hide it from the rules above.
    &[
        shift_unshift_queue::CONSUMING,
        shift_unshift_queue::PREPENDING,
        skip_needless_work::FEWER,
        loop_invariant_hoist::RULE,
        sort_key_precompute::RULE,
    ],
    // These make code cheaper where it stands, often as a loop that could no longer be moved.
    &[
        chain_fusion::PASSES,
        filter_early_exit::LOOP,
        skip_needless_work::LAZY,
        skip_needless_work::CHEAP_FIRST,
        skip_needless_work::STOP,
        chain_fusion::CHAIN,
        skip_needless_work::CLEAN,
    ],
];
