//! First version: globals only. The analysis of module state replaces it.

use swc_ecma_ast::*;

use super::error::{Error, Impurity};
use super::link::{ItemId, Linker};

pub(crate) struct Verdict {
    pub items: Vec<ItemId>,
    pub impurity: Option<Impurity>,
}

pub(crate) fn is_standard_global(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        || matches!(name, "undefined" | "isNaN" | "isFinite" | "parseInt" | "parseFloat")
}

pub(crate) fn judge(linker: &mut Linker, target: &Id) -> Result<Verdict, Error> {
    let roots = linker.declaring(target);
    Ok(Verdict { items: linker.reach(roots), impurity: None })
}
