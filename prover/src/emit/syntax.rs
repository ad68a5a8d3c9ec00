//! Terms as Lean text. A user's names and strings reach Lean only through [`identifier`], [`string`] and [`prose`].

use std::collections::HashMap;

use faithful_ir::{Datum, Element, Kind, Num, Primitive, Sort, Str, Value};
use itertools::Itertools;

use crate::model::{LoopId, Op, Term, Terms};

/// A longer subterm gets a line of its own.
const WIDTH: usize = 90;

/// No keyword and no name of the library ends in an underscore and a number.
pub fn identifier(name: &str, number: usize) -> String {
    let letters: String =
        name.chars().filter(char::is_ascii_alphanumeric).skip_while(char::is_ascii_digit).take(40).collect();
    format!("{}_{number}", if letters.is_empty() { "v" } else { &letters })
}

/// For a comment, which it can neither end nor nest.
pub fn prose(text: &str) -> String {
    text.chars().take(80).map(|c| if c.is_ascii_alphanumeric() || " #._".contains(c) { c } else { '?' }).collect()
}

/// Whether a character may stand in a string literal: it is no escape and opens no interpolation.
pub fn is_plain(c: char) -> bool {
    matches!(c, ' '..='~') && !matches!(c, '"' | '\\' | '{' | '}')
}

pub fn string(text: &Str) -> String {
    match String::from_utf16(&text.0) {
        Ok(plain) if !plain.is_empty() && plain.chars().all(is_plain) => format!("(ascii \"{plain}\")"),
        _ => format!("([{}] : Str)", text.0.iter().join(", ")),
    }
}

pub fn number(number: Num) -> String {
    match number.0 {
        x if x.is_nan() => "Num.nan".into(),
        -1.0 => "Num.minusOne".into(),
        x if x.is_infinite() => format!("(Num.inf {})", x < 0.0),
        x if x == 0.0 && x.is_sign_negative() => "Num.negZero".into(),
        x if x.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(&x) => format!("(Num.ofNat {x})"),
        x if x.fract() == 0.0 && x.abs() <= 2f64.powi(53) => format!("(Num.ofInt ({x}))"),
        _ => format!("(Num.ofBits {})", number.bits()),
    }
}

pub fn sort(sort: Sort) -> String {
    if sort == Sort::List { "Items".into() } else { format!("{sort:?}") }
}

pub fn kind(kind: Kind) -> String {
    match kind {
        Kind::Undefined
        | Kind::Null
        | Kind::Hole
        | Kind::Bool
        | Kind::Num
        | Kind::BigInt
        | Kind::Str
        | Kind::Inherited => {
            format!(".{}", lower_camel(kind))
        }
        _ => format!("(.of {})", class(kind)),
    }
}

fn class(kind: Kind) -> String {
    match kind {
        Kind::Typed(element) => format!("(.typed {})", Element::ALL.iter().take_while(|&&it| it != element).count()),
        _ => format!(".{}", lower_camel(kind)),
    }
}

fn lower_camel(variant: impl std::fmt::Debug) -> String {
    let name = format!("{variant:?}");
    name[..1].to_lowercase() + &name[1..]
}

/// A primitive has its own name, unless Lean or the library has taken that.
fn primitive(primitive: Primitive) -> String {
    match primitive {
        Primitive::At => "itemAt".into(),
        Primitive::Repeat => "replicate".into(),
        Primitive::Round => "Num.mathRound".into(),
        Primitive::OfBool => "Val.bool".into(),
        Primitive::OfNum => "Val.num".into(),
        Primitive::OfStr => "Val.str".into(),
        Primitive::OfInherited => "Val.inherited".into(),
        Primitive::OfItems(of) => format!("ofItems {}", class(of)),
        Primitive::OfFields(of) => format!("ofFields {}", class(of)),
        Primitive::Is(of) => format!("is {}", kind(of)),
        _ => match primitive.signature() {
            ([Sort::Num, ..], Sort::Num | Sort::Bool) => format!("Num.{}", lower_camel(primitive)),
            _ => lower_camel(primitive),
        },
    }
}

fn literal(datum: &Datum) -> String {
    match datum {
        Datum::Bool(value) => value.to_string(),
        Datum::Num(value) => number(*value),
        Datum::Str(text) => string(text),
        Datum::Val(Value::Null) => "Val.null".into(),
        Datum::Val(Value::Hole) => "Val.hole".into(),
        Datum::Store(_) => "noWrites".into(),
        // The IR has no other constants.
        _ => "Val.undefined".into(),
    }
}

/// Part `position` of a tuple of `size`.
pub fn projection(position: usize, size: usize) -> String {
    ".2".repeat(position) + if position + 1 < size { ".1" } else { "" }
}

/// Prints terms, with a `have` for each subterm that is long or used twice.
pub struct Printer<'a> {
    pub terms: &'a Terms,
    /// The loops that the file defines.
    pub loops: &'a [LoopId],
}

impl Printer<'_> {
    pub fn loop_name(&self, id: LoopId) -> String {
        let number = 1 + self.loops.iter().take_while(|&&other| other != id).count();
        self.terms.definition(id).library.map_or(format!("loop{number}"), String::from)
    }

    pub fn symbol(&self, symbol: Term) -> String {
        identifier(&self.terms.name(symbol).unwrap_or_default(), symbol.number())
    }

    /// The `have`s, and then the text of each root. `locals` names those of a loop's step.
    pub fn print(&self, roots: &[Term], locals: &[String]) -> (Vec<String>, Vec<String>) {
        let all = self.terms.below(roots);
        let uses = all.iter().flat_map(|&term| self.terms.node(term).operands.clone()).chain(roots.to_vec()).counts();
        // A `have` must not hide a symbol or a local, so its name is primed.
        let (mut bindings, mut texts) = (Vec::new(), HashMap::<Term, String>::new());
        for term in all {
            let node = self.terms.node(term);
            let operands: Vec<&str> = node.operands.iter().map(|operand| &*texts[operand]).collect();
            let mut text = self.text(term, &operands, locals);
            let short = operands.is_empty() || matches!(node.op, Op::Part(_));
            if !short && (uses[&term] > 1 || text.len() > WIDTH) {
                let name = identifier(&self.terms.name(term).unwrap_or_default(), bindings.len()) + "'";
                bindings.push(format!("have {name} := {}", unwrapped(&text)));
                text = name;
            }
            texts.insert(term, text);
        }
        (bindings, roots.iter().map(|root| texts[root].clone()).collect())
    }

    /// On one line, in brackets.
    pub fn inline(&self, term: Term) -> String {
        let (bindings, texts) = self.print(&[term], &[]);
        if bindings.is_empty() { texts.concat() } else { format!("({})", [bindings, texts].concat().join("; ")) }
    }

    /// Text that needs no further brackets.
    fn text(&self, term: Term, operands: &[&str], locals: &[String]) -> String {
        let node = self.terms.node(term);
        match (&node.op, operands) {
            (Op::Symbol(_), _) => self.symbol(term),
            (Op::Local(slot), _) => locals[*slot].clone(),
            (Op::Literal(datum), _) => literal(datum),
            (Op::Apply(Primitive::Not), [a]) => format!("(!{a})"),
            (Op::Apply(Primitive::And), _) => format!("({})", operands.join(" && ")),
            (Op::Apply(Primitive::Or), _) => format!("({})", operands.join(" || ")),
            (Op::Apply(function), []) => primitive(*function),
            (Op::Apply(function), _) => format!("({} {})", primitive(*function), operands.join(" ")),
            (Op::If, _) => format!("(bif {} then {} else {})", operands[0], operands[1], operands[2]),
            (Op::Opaque(id), _) => format!("(ω.value {} [{}])", id.0, operands.join(", ")),
            (Op::Throws(id), _) => format!("(ω.throws {} [{}])", id.0, operands.join(", ")),
            (Op::Run(id), _) => format!("({} ω {})", self.loop_name(*id), operands.join(" ")),
            (Op::Part(part), _) => operands[0].to_owned() + &self.part(node.operands[0], *part),
        }
    }

    fn part(&self, run: Term, part: usize) -> String {
        let Op::Run(id) = self.terms.node(run).op else { return String::new() };
        let definition = self.terms.definition(id);
        match definition.step.len() {
            size if definition.over_list => projection(part, size),
            size if part == size => ".1".into(),
            size => ".2".to_owned() + &projection(part, size),
        }
    }
}

/// Drops the brackets of a term that stands alone.
pub fn unwrapped(text: &str) -> &str {
    text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).filter(|text| !text.starts_with('[')).unwrap_or(text)
}
