//! The outside tools, and the one place that pins their versions.

use std::fmt;

use serde::Serialize;

/// What is installed as one piece, in a folder of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Deno,
    /// The compiler, and the Node that runs it.
    TypeScript,
    Z3,
    Lean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    Deno,
    Node,
    Z3,
    Lean,
    Lake,
    LeanChecker,
}

/// A conda-forge package. The newest patch release of `series` is installed.
pub(crate) struct Pin {
    pub package: &'static str,
    pub series: &'static str,
    /// Unpacked, with its dependencies, rounded up.
    pub disk_megabytes: u64,
}

impl Tool {
    pub const ALL: [Self; 4] = [Self::Deno, Self::TypeScript, Self::Z3, Self::Lean];

    pub(crate) fn pin(self) -> Pin {
        match self {
            Self::Deno => Pin { package: "deno", series: "2.8", disk_megabytes: 150 },
            Self::TypeScript => Pin { package: "typescript", series: "5.9", disk_megabytes: 250 },
            Self::Z3 => Pin { package: "libz3", series: "5.1", disk_megabytes: 100 },
            Self::Lean => Pin { package: "lean4", series: "4.33", disk_megabytes: 3000 },
        }
    }

    pub(crate) fn disk_bytes(self) -> u64 {
        self.pin().disk_megabytes * 1_000_000
    }

    /// The environment variable that selects the user's own copy.
    pub(crate) fn variable(self) -> Option<&'static str> {
        match self {
            Self::Z3 => Some("FAITHFUL_Z3_BIN"),
            Self::Lean => Some("FAITHFUL_LEAN_DIR"),
            Self::Deno | Self::TypeScript => None,
        }
    }

    pub(crate) fn main_program(self) -> Program {
        match self {
            Self::Deno => Program::Deno,
            Self::TypeScript => Program::Node,
            Self::Z3 => Program::Z3,
            Self::Lean => Program::Lean,
        }
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Program {
    pub(crate) fn tool(self) -> Tool {
        match self {
            Self::Deno => Tool::Deno,
            Self::Node => Tool::TypeScript,
            Self::Z3 => Tool::Z3,
            Self::Lean | Self::Lake | Self::LeanChecker => Tool::Lean,
        }
    }

    pub(crate) fn file_name(self) -> &'static str {
        match self {
            Self::Deno => "deno",
            Self::Node => "node",
            Self::Z3 => "z3",
            Self::Lean => "lean",
            Self::Lake => "lake",
            Self::LeanChecker => "leanchecker",
        }
    }
}
