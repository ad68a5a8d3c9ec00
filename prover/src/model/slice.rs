//! Closes a loop into functions: one for each set of variables that depend on each other.
//!
//! What does not change between iterations becomes a parameter. So fusing, splitting and hoisting often leave the
//! terms as they were, and need no proof.

use std::collections::{BTreeSet, HashMap};

use faithful_ir::Sort;

use super::{Exit, Loop, Op, Place, Term, Terms, term::LoopNames};

/// A variable that a loop assigns.
pub struct Carried {
    /// Stands for its value before an iteration.
    pub symbol: Term,
    pub start: Term,
    pub next: Term,
}

pub struct OpenLoop<'a> {
    pub terms: &'a Terms,
    /// The flags come first.
    pub carried: Vec<Carried>,
    /// What each flag stands for.
    pub exits: Vec<Exit>,
    /// The symbols for the item and the index.
    pub bound: Option<[Term; 2]>,
    pub driver: Term,
    pub place: Place,
}

impl OpenLoop<'_> {
    /// What a carried variable holds after the loop.
    pub fn last(&self, variable: usize) -> Term {
        let Carried { symbol, start, next } = self.carried[variable];
        if next == symbol {
            return start;
        }
        let kept = self.tied_to(Some(variable));
        let part = kept.iter().take_while(|&&other| other != variable).count();
        self.terms.make(Op::Part(part), vec![self.run(&kept)], self.terms.sort(symbol))
    }

    pub fn diverges(&self) -> Term {
        let kept = self.tied_to(None);
        self.terms.make(Op::Part(kept.len()), vec![self.run(&kept)], Sort::Bool)
    }

    /// The flags, the variable, and all that either reads them or is read by them.
    fn tied_to(&self, variable: Option<usize>) -> BTreeSet<usize> {
        let reads: Vec<_> = self.carried.iter().map(|it| self.terms.below(&[it.next])).collect();
        let tied = |a: usize, b: usize| {
            reads[a].contains(&self.carried[b].symbol) || reads[b].contains(&self.carried[a].symbol)
        };
        let (mut kept, mut pending) = (BTreeSet::new(), Vec::from_iter((0..self.exits.len()).chain(variable)));
        while let Some(member) = pending.pop() {
            if kept.insert(member) {
                pending.extend((0..self.carried.len()).filter(|&other| tied(member, other)));
            }
        }
        kept
    }

    fn steps(&self, kept: &BTreeSet<usize>) -> Vec<Term> {
        kept.iter().map(|&variable| self.carried[variable].next).collect()
    }

    fn run(&self, kept: &BTreeSet<usize>) -> Term {
        let terms = self.terms;
        let steps = self.steps(kept);
        let state = kept.iter().map(|&variable| &self.carried[variable]);
        let changing: Vec<Term> = state.clone().map(|it| it.symbol).chain(self.bound.into_iter().flatten()).collect();
        let parameters = invariant_parts(terms, &steps, &changing);

        let locals = [&parameters[..], &changing].concat();
        let local = |(slot, &term): (usize, &Term)| (term, terms.make(Op::Local(slot), vec![], terms.sort(term)));
        let images: HashMap<Term, Term> = locals.iter().enumerate().map(local).collect();
        let definition = Loop {
            over_list: self.bound.is_some(),
            parameters: parameters.iter().map(|&term| terms.sort(term)).collect(),
            step: terms.replace(&steps, |term| images.get(&term).copied()),
            flags: self.exits.len(),
            library: None,
        };
        let locals = locals.iter().map(|&term| terms.name(term).unwrap_or_default()).collect();
        let id = terms.define(definition, LoopNames { place: self.place, locals, exits: self.exits.clone() });
        let operands = parameters.into_iter().chain(state.map(|it| it.start)).chain([self.driver]).collect();
        terms.make(Op::Run(id), operands, Sort::Bool)
    }
}

/// The largest subterms that mention symbols but none that is `changing`, from left to right.
fn invariant_parts(terms: &Terms, steps: &[Term], changing: &[Term]) -> Vec<Term> {
    let varying = terms.containing(steps, |term| changing.contains(&term));
    let open = terms.containing(steps, |term| matches!(terms.node(term).op, Op::Symbol(_)));
    let (mut parts, mut visited) = (Vec::new(), BTreeSet::new());
    let mut pending: Vec<Term> = steps.iter().rev().copied().collect();
    while let Some(term) = pending.pop() {
        if !open.contains(&term) || !visited.insert(term) {
            continue;
        }
        if varying.contains(&term) {
            pending.extend(terms.node(term).operands.iter().rev());
        } else {
            parts.push(term);
        }
    }
    parts
}
