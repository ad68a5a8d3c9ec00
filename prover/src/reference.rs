//! What someone with only a page to read needs of the library to prove one claim.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::library;

/// The semantics whole, the tactics, and the statements of the lemmas that speak only of what `texts` mention.
pub fn reference(texts: &[&str]) -> String {
    let sources = library::sources();
    let (semantics, rest): (Vec<_>, Vec<_>) = sources.iter().partition(|(path, _)| path.starts_with("Js/Semantics"));
    let rest = rest.iter().filter(|(path, _)| !path.ends_with("Wire.lean")).map(|(_, text)| declarations(text));
    let rest = rest.collect_vec();
    let meanings = semantics.iter().flat_map(|(_, text)| declarations(text)).collect_vec();
    let defined: BTreeSet<&str> =
        meanings.iter().chain(rest.iter().flatten()).filter_map(Declaration::defines).collect();

    let mentioned: BTreeSet<&str> = texts.iter().flat_map(|text| words(text)).collect();
    let mut known = mentioned.clone();
    // Lemmas about a definition are stated in the terms that it is made of.
    let used = meanings.iter().chain(rest.iter().flatten());
    known.extend(
        used.filter(|it| it.defines().is_some_and(|name| mentioned.contains(name))).flat_map(|it| words(it.code)),
    );
    let is_wanted = |it: &&Declaration| match it.keyword() {
        "theorem" => {
            mentioned.contains(it.name())
                || words(it.statement()).all(|word| known.contains(word) || !defined.contains(word))
        }
        "def" | "abbrev" | "structure" => known.contains(it.name()),
        keyword => ["macro", "macro_rules", "syntax", "namespace", "end", "variable"].contains(&keyword),
    };
    let file = |all: &Vec<Declaration>| {
        let kept = all.iter().filter(is_wanted).collect_vec();
        let says_something = kept.iter().any(|it| !["namespace", "end", "variable"].contains(&it.keyword()));
        says_something.then(|| kept.iter().map(|it| it.shown()).join("\n"))
    };
    let semantics =
        semantics.iter().map(|(_, text)| text.lines().filter(|line| !line.starts_with("import ")).join("\n"));
    semantics.chain(rest.iter().filter_map(file)).join("\n\n")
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
        let mut depth = 0;
        let end = self.code.char_indices().find(|&(at, c)| {
            depth += i32::from("([{⟨".contains(c)) - i32::from(")]}⟩".contains(c));
            depth == 0 && [":=", "\n  |"].iter().any(|mark| self.code[at..].starts_with(mark))
        });
        end.map_or(self.code, |(at, _)| self.code[..at].trim_end())
    }

    fn shown(&self) -> String {
        let code = if self.keyword() == "theorem" { self.statement() } else { self.code };
        format!("{}\n{code}", self.comment).trim_start().into()
    }
}
