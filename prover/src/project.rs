//! A Lake project that checks one proof without Faithful.

use std::path::PathBuf;

use faithful_ir::Comparison;

use crate::{
    check::TRAILER,
    emit::{self, OPTIONS},
    library,
};

pub const PROOF_FILE: &str = "Proof.lean";
const BEGIN: &str = "-- The proof begins. Faithful reads only what lies between this line and the next like it.\n";
const END: &str = "-- The proof ends.\n";

/// Relative paths, and contents.
pub fn files(comparison: &Comparison, proof: &str) -> Vec<(PathBuf, String)> {
    let targets = "\n[[lean_lib]]\nname = \"Model\"\n\n[[lean_lib]]\nname = \"Proof\"\n";
    let lakefile = library::LAKEFILE.replace("[\"Js\"]", "[\"Proof\"]") + targets;
    let newline = if proof.ends_with('\n') { "" } else { "\n" };
    let own = [
        ("lakefile.toml", lakefile),
        ("Model.lean", emit::comparison(comparison)),
        (PROOF_FILE, format!("import Model\n{OPTIONS}{BEGIN}{proof}{newline}{END}\n{TRAILER}")),
    ];
    own.into_iter().map(|(path, text)| (path.into(), text)).chain(library::sources()).collect()
}

/// The part of a [`PROOF_FILE`] that the checker takes. A file without the marks is all proof.
pub fn proof_text(file: &str) -> &str {
    let after_begin = file.split_once(BEGIN.trim_end()).and_then(|(_, rest)| Some(rest.split_once('\n')?.1));
    after_begin.and_then(|rest| Some(rest.rsplit_once(END.trim_end())?.0)).unwrap_or(file)
}
