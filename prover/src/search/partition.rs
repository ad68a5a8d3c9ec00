//! Splits an invariant into parts about unrelated loops. Each further test in a step doubles `grind`'s work.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::infer::{Fact, Guard};
use crate::model::{Term, Terms};

/// Drops a fact that only says, from a test on one part, that something in another is constant. That is coincidence.
pub fn partition(terms: &Terms, facts: Vec<Fact>, seen: Term) -> Vec<Vec<Fact>> {
    let runs = |roots: &[Term]| -> BTreeSet<Term> {
        terms.containing(roots, |term| term == seen).into_iter().filter(|&term| terms.call(term).is_some()).collect()
    };
    let is_constant = |fact: &Fact| !terms.below(&[fact.right]).contains(&seen);
    let mut related: Vec<BTreeSet<Term>> = Vec::new();
    for fact in &facts {
        let tied = if is_constant(fact) { runs(&[fact.left]) } else { runs(&fact.terms()) };
        let (apart, touched): (Vec<_>, Vec<_>) = related.into_iter().partition(|known| known.is_disjoint(&tied));
        related = apart;
        related.push(touched.into_iter().flatten().chain(tied).collect());
    }
    let part = |fact: &Fact| {
        let subject = runs(&[fact.left, fact.right]);
        related.iter().position(|known| !known.is_disjoint(&subject))
    };
    let is_foreign = |fact: &Fact| {
        let tested = runs(&Vec::from_iter(fact.guards.iter().flat_map(Guard::terms)));
        part(fact).is_some_and(|own| {
            related.iter().enumerate().any(|(other, runs)| other != own && !runs.is_disjoint(&tested))
        })
    };
    // With a single loop on each side there is nothing to tell apart, and a test on one may be all that ties them.
    if related.iter().filter(|runs| runs.len() > 1).count() < 2 {
        return vec![facts];
    }
    let parts = facts.into_iter().filter(|fact| !is_foreign(fact)).into_group_map_by(|fact| part(fact));
    parts.into_iter().sorted_by_key(|(part, _)| *part).map(|(_, facts)| facts).collect()
}
