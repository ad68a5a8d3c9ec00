//! From the imperative IR to pure terms. Trusted: a theorem is about what this module makes of a program.

mod flow;
mod liveness;
mod slice;
mod term;

use faithful_ir::{Comparison, Model, Program, Sort};
use itertools::Itertools;
pub(crate) use liveness::Exit;
use serde::Serialize;
pub(crate) use term::{Loop, LoopId, LoopNames, Node, Op, Term, Terms};

/// Which of a comparison's programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Original,
    Rewrite,
    Precondition,
}

/// A line of TypeScript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub side: Side,
    pub line: usize,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Original => "original",
            Self::Rewrite => "rewrite",
            Self::Precondition => "precondition",
        }
    }
}

/// How a program ends, as in Lean's `Outcome`.
pub(crate) struct Outcome {
    pub diverges: Term,
    pub stuck: Term,
    pub throws: Term,
    pub value: Term,
    pub observed: Vec<Term>,
}

impl Outcome {
    pub fn parts(&self) -> Vec<Term> {
        [&[self.diverges, self.stuck, self.throws, self.value], &self.observed[..]].concat()
    }
}

/// Programs of one model, as functions of the same arguments.
pub(crate) struct Functions<'a> {
    pub model: &'a Model,
    pub terms: Terms,
    pub arguments: Vec<Term>,
    /// In the order given.
    pub outcomes: Vec<Outcome>,
    pub precondition: Option<Outcome>,
}

impl<'a> Functions<'a> {
    /// The first program is the original.
    pub fn new<'p>(model: &'a Model, programs: impl IntoIterator<Item = &'p Program>) -> Self {
        let terms = Terms::default();
        let parameters = model.signature.overloads.iter().take(1).flat_map(|overload| &overload.parameters);
        let arguments: Vec<Term> = parameters.map(|parameter| terms.symbol(&parameter.name, Sort::Val)).collect();
        let sides = [Side::Original].into_iter().chain(std::iter::repeat(Side::Rewrite));
        let outcome = |(program, side)| flow::outcome(&terms, program, &arguments, side);
        let outcomes = programs.into_iter().zip(sides).map(outcome).collect();
        let precondition =
            model.precondition.as_ref().map(|it| flow::outcome(&terms, it, &arguments, Side::Precondition));
        Self { model, terms, arguments, outcomes, precondition }
    }

    pub fn compared(comparison: &'a Comparison) -> Self {
        Self::new(&comparison.model, [&comparison.original, &comparison.rewrite])
    }

    /// Every loop that some program runs, inner ones first, each with its [`Terms::ticking`] twin.
    pub fn loops(&self) -> Vec<LoopId> {
        let roots: Vec<Term> = self.outcomes.iter().chain(&self.precondition).flat_map(Outcome::parts).collect();
        self.terms.loops(&roots).into_iter().flat_map(|id| [id, self.terms.ticking(id)]).unique().collect()
    }
}
