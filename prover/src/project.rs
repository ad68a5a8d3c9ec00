//! A Lake project that checks one proof without Faithful.

use std::path::PathBuf;

use faithful_ir::Comparison;

use crate::{
    check::{TRAILER, imports},
    emit::{self, OPTIONS},
    library,
};

pub const PROOF_FILE: &str = "Proof.lean";
const STATEMENT: &str = "-- The SHA-256 of Model.lean: ";
const BEGIN: &str = "-- The proof begins. Faithful reads only what lies between this line and the next like it.\n";
const END: &str = "-- The proof ends.\n";

/// Relative paths, and contents.
pub fn files(comparison: &Comparison, proof: &str) -> Vec<(PathBuf, String)> {
    let targets = "\n[[lean_lib]]\nname = \"Model\"\n\n[[lean_lib]]\nname = \"Proof\"\n";
    let lakefile = library::LAKEFILE.replace("[\"Js\"]", "[\"Proof\"]") + targets;
    let newline = if proof.ends_with('\n') { "" } else { "\n" };
    let model = emit::comparison(comparison);
    let head = format!("{}import Model\n{STATEMENT}{}\n{OPTIONS}", imports(proof), library::digest(&model));
    let own = [
        ("lakefile.toml", lakefile),
        ("Model.lean", model),
        (PROOF_FILE, format!("{head}{BEGIN}{proof}{newline}{END}\n{TRAILER}")),
    ];
    own.into_iter().map(|(path, text)| (path.into(), text)).chain(library::sources()).collect()
}

/// The part of a [`PROOF_FILE`] that the checker takes. A file without the marks is all proof.
pub fn proof_text(file: &str) -> &str {
    marked(file).map_or(file, |(_, proof)| proof)
}

/// How many lines of the file precede [`proof_text`].
pub fn lines_before_proof(file: &str) -> usize {
    marked(file).map_or(0, |(head, _)| head.matches('\n').count() + 1)
}

/// The digest of the statement that the file says it is for.
pub fn statement(file: &str) -> Option<&str> {
    file.lines().find_map(|line| line.strip_prefix(STATEMENT))
}

/// What comes before the first mark, and what lies between the two.
fn marked(file: &str) -> Option<(&str, &str)> {
    let (head, rest) = file.split_once(BEGIN.trim_end())?;
    Some((head, rest.split_once('\n')?.1.rsplit_once(END.trim_end())?.0))
}
