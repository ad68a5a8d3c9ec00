//! What someone with only a page to read needs of the library to prove one claim.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::library;

/// The semantics whole, the tactics, and the statements of the lemmas about those operations that `texts` mention.
pub fn reference(texts: &[&str]) -> String {
    let sources = library::sources();
    let (semantics, rest): (Vec<_>, Vec<_>) = sources.iter().partition(|(path, _)| path.starts_with("Js/Semantics"));
    let files = rest.iter().filter(|(path, _)| !path.ends_with("Wire.lean")).map(|(_, text)| declarations(text));
    let (files, meanings) =
        (files.collect_vec(), semantics.iter().flat_map(|(_, text)| declarations(text)).collect_vec());

    let mentioned: BTreeSet<&str> = texts.iter().flat_map(|text| words(text)).collect();
    let known = with_definitions(mentioned.clone(), &meanings);
    let unused: BTreeSet<&str> =
        meanings.iter().filter_map(Declaration::defines).filter(|it| !known.contains(it)).collect();
    let is_relevant = |it: &Declaration| {
        it.keyword() == "theorem"
            && (mentioned.contains(it.name()) || !words(it.statement()).any(|it| unused.contains(it)))
    };
    let stated = files.iter().flatten().filter(|it| is_relevant(it)).flat_map(|it| words(it.statement()));
    let needed = with_definitions(stated.chain(mentioned.iter().copied()).collect(), files.iter().flatten());

    let mut shown: Vec<String> = vec![];
    for it in files.iter().flatten() {
        let is_frame = ["macro", "macro_rules", "syntax", "namespace", "end", "variable"].contains(&it.keyword());
        let closes_nothing =
            it.keyword() == "end" && shown.pop_if(|last| *last == it.code.replacen("end", "namespace", 1)).is_some();
        if !closes_nothing && (is_frame || is_relevant(it) || it.defines().is_some_and(|name| needed.contains(name))) {
            shown.push(it.shown());
        }
    }
    let semantics = semantics.iter().flat_map(|(_, text)| text.lines()).filter(|line| !line.starts_with("import "));
    semantics.chain(shown.iter().map(String::as_str)).join("\n")
}

/// `names`, and all that they are defined by, since lemmas about them are stated in those terms.
fn with_definitions<'a: 'b, 'b>(
    mut names: BTreeSet<&'a str>,
    among: impl IntoIterator<Item = &'b Declaration<'a>>,
) -> BTreeSet<&'a str> {
    let mut unread = among.into_iter().collect_vec();
    while let Some(at) = unread.iter().position(|it| it.defines().is_some_and(|name| names.contains(name))) {
        names.extend(words(unread.swap_remove(at).code));
    }
    names
}

struct Declaration<'a> {
    comment: &'a str,
    code: &'a str,
}

/// Each starts at the margin.
fn declarations(text: &str) -> Vec<Declaration<'_>> {
    let (mut all, mut rest) = (vec![], text.trim_start());
    while !rest.is_empty() {
        let comment = rest.starts_with("/-").then(|| rest.find("-/")).flatten().map_or("", |end| &rest[..end + 2]);
        rest = rest[comment.len()..].trim_start();
        if comment.is_empty() || comment.starts_with("/--") {
            let at_margin = |(at, _): &(usize, &str)| rest[at + 1..].starts_with(|c: char| !c.is_whitespace());
            let (code, after) =
                rest.split_at(rest.match_indices('\n').find(at_margin).map_or(rest.len(), |(at, _)| at));
            all.push(Declaration { comment, code: code.trim_end() });
            rest = after.trim_start();
        }
    }
    all
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_'?".contains(c)).filter(|word| !word.is_empty())
}

impl<'a> Declaration<'a> {
    /// From its keyword on.
    fn head(&self) -> impl Iterator<Item = &'a str> {
        let code =
            if self.code.starts_with("@[") { self.code.split_once(']').map_or("", |(_, it)| it) } else { self.code };
        code.split_whitespace().skip_while(|word| ["protected", "noncomputable"].contains(word))
    }

    fn keyword(&self) -> &'a str {
        self.head().next().unwrap_or_default()
    }

    fn name(&self) -> &'a str {
        self.head().nth(1).and_then(|name| words(name).last()).unwrap_or_default()
    }

    fn defines(&self) -> Option<&'a str> {
        ["def", "abbrev", "structure"].contains(&self.keyword()).then(|| self.name())
    }

    /// Without the proof.
    fn statement(&self) -> &'a str {
        let (mut depth, mut bindings) = (0, 0);
        let end = self.code.char_indices().find(|&(at, c)| {
            depth += i32::from("([{⟨".contains(c)) - i32::from(")]}⟩".contains(c));
            let is = |mark: &str| depth == 0 && self.code[at..].starts_with(mark);
            bindings += i32::from(is(" let ") || is(" have ")) - i32::from(is(":="));
            bindings < 0 || is("\n  |")
        });
        end.map_or(self.code, |(at, _)| self.code[..at].trim_end())
    }

    fn shown(&self) -> String {
        let code = if self.keyword() == "theorem" { self.statement() } else { self.code };
        format!("{}\n{code}", self.comment).trim_start().into()
    }
}

#[test]
fn lemmas_come_without_proofs_and_only_for_what_is_mentioned() {
    let (sets, maps) = (reference(&["setHas (setAdd xs x) y"]), reference(&["mapGet (mapSet entries x y) x"]));
    let states = |text: &str, name| {
        text.split("\ntheorem ").skip(1).any(|it| it.lines().next().is_some_and(|it| it.contains(name)))
    };
    assert!(states(&sets, "setAdd") && states(&maps, "mapSet") && !states(&sets, "mapSet"));
    assert!(sets.contains("def Faithful") && sets.contains("macro \"js_close\"") && !sets.contains("\ngrind_pattern"));
}
