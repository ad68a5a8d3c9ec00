//! What the user has said about the inputs. Nothing else is assumed.

use serde::{Deserialize, Serialize};

/// An assumption that covers all arguments at any depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Named {
    /// No number is NaN or infinite.
    Finite,
    /// Every number passes `Number.isInteger`, which admits -0.
    Integers,
    NoNegativeZero,
    /// Objects have ordinary prototypes, and no string or key is one of [`crate::INHERITED_NAMES`].
    PlainKeys,
    /// The original returns.
    NoThrow,
    /// Callbacks neither throw nor mutate, and their calls are not compared.
    PureCallbacks,
}

impl Named {
    pub const ALL: [Self; 6] =
        [Self::Finite, Self::Integers, Self::NoNegativeZero, Self::PlainKeys, Self::NoThrow, Self::PureCallbacks];

    pub fn name(self) -> &'static str {
        match self {
            Self::Finite => "finite",
            Self::Integers => "integers",
            Self::NoNegativeZero => "no-negative-zero",
            Self::PlainKeys => "plain-keys",
            Self::NoThrow => "no-throw",
            Self::PureCallbacks => "pure-callbacks",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assumptions {
    pub named: Vec<Named>,
    /// JavaScript expressions over the original's parameters.
    pub expressions: Vec<String>,
}

impl Assumptions {
    /// From the texts of `--assume` and `@faithful-assume`. A repeated one counts once.
    pub fn parse<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = Self::default();
        for text in texts.into_iter().map(str::trim) {
            match Named::ALL.into_iter().find(|named| named.name() == text) {
                Some(named) if !all.named.contains(&named) => all.named.push(named),
                None if !all.expressions.iter().any(|known| known == text) => all.expressions.push(text.into()),
                _ => {}
            }
        }
        all
    }

    /// What [`Self::parse`] reads back.
    pub fn texts(&self) -> Vec<String> {
        self.named.iter().map(|named| named.name().into()).chain(self.expressions.iter().cloned()).collect()
    }
}
