//! Built-ins that have no effects and no model. Both sides share them as uninterpreted functions.

use std::ops::RangeInclusive;

use faithful_ir::{Kind, Opaque, OpaqueId, Primitive as P, Type};

use super::{
    Lowerer,
    calls::Arguments,
    declared::{has_conversion, union},
    kinds::Kinds,
    refusal::{Code, Lowered},
    shape::{Hold, Inner, Shape},
    state::{Data, Val},
    term::{Node, Term},
};

/// An object without state, such as a regex, or a date, whose setters have no model. It is made again for each use.
#[derive(Debug, PartialEq)]
pub struct Host {
    pub class: &'static str,
    /// The expression that makes it. It ends where its operands go, if it has any.
    source: String,
    pub operands: Vec<Term>,
    /// A regex with the flag `g`, which `test` and `exec` would advance.
    is_global: bool,
    /// Whether it may be a regex with groups.
    captures: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Gives {
    Number,
    Text,
    Flag,
    Big,
    MaybeText,
    Texts,
    /// An array with further properties, or `null`.
    Match,
}

enum Throws {
    /// Not on strings, numbers, booleans, `null`, `undefined` and regexes.
    Never,
    /// Unless its first argument after the receiver is missing, or a constant in this range.
    Outside(RangeInclusive<f64>),
    /// Unless it has no argument after the receiver, or one of these strings.
    Besides(&'static [&'static str]),
    Maybe,
}

/// Names that are alike in what they give and when they throw. `A#b` is a method, and `Exotic` a date or a regex.
const SHARED: &[(&str, Gives, Throws)] = &[
    (
        "Math.sqrt Math.cbrt Math.exp Math.expm1 Math.log Math.log2 Math.log10 Math.log1p Math.sin Math.cos \
         Math.tan Math.asin Math.acos Math.atan Math.atan2 Math.sinh Math.cosh Math.tanh Math.asinh Math.acosh \
         Math.atanh Math.hypot Math.fround Number parseInt parseFloat Number.parseInt Number.parseFloat \
         Date.parse Date#getTime Date#getFullYear Date#getMonth Date#getDate Date#getDay Date#getHours \
         Date#getUTCFullYear Date#getUTCMonth Date#getUTCDate Date#getUTCDay Date#getUTCHours",
        Gives::Number,
        Throws::Never,
    ),
    (
        "String String#toLowerCase String#toUpperCase String#trim String#trimStart String#trimEnd String#replace \
         Intl.NumberFormat#format",
        Gives::Text,
        Throws::Never,
    ),
    ("String#padStart String#padEnd String#repeat", Gives::Text, Throws::Outside(0.0..=1000.0)),
    ("Number#toFixed Number#toExponential", Gives::Text, Throws::Outside(0.0..=100.0)),
    ("Number#toPrecision", Gives::Text, Throws::Outside(1.0..=100.0)),
    ("Number#toString BigInt#toString", Gives::Text, Throws::Outside(2.0..=36.0)),
    ("String#normalize", Gives::Text, Throws::Besides(&["NFC", "NFD", "NFKC", "NFKD"])),
    ("String#toLocaleLowerCase String#toLocaleUpperCase Number#toLocaleString", Gives::Text, Throws::Besides(&[])),
    (
        "String#replaceAll String.fromCodePoint encodeURI encodeURIComponent decodeURI decodeURIComponent \
         Exotic#toISOString Date#toISOString Object.prototype.toString.call",
        Gives::Text,
        Throws::Maybe,
    ),
    ("String#localeCompare", Gives::Number, Throws::Outside(1.0..=0.0)),
    ("Intl.Collator#compare", Gives::Number, Throws::Never),
    ("String#search Exotic#getTime", Gives::Number, Throws::Maybe),
    ("RegExp#test", Gives::Flag, Throws::Never),
    ("BigInt BigInt.asIntN BigInt.asUintN", Gives::Big, Throws::Maybe),
    ("JSON.stringify", Gives::MaybeText, Throws::Never),
    ("String#split Array.from", Gives::Texts, Throws::Never),
    ("RegExp#exec String#match", Gives::Match, Throws::Never),
];

const HOSTS: [&str; 4] = ["RegExp", "Intl.NumberFormat", "Intl.Collator", "Date"];

/// The names of the opaque built-ins.
pub fn shared_names() -> impl Iterator<Item = String> {
    let called = SHARED.iter().flat_map(|(names, ..)| names.split_whitespace().map(String::from));
    called.chain(HOSTS.map(|class| format!("new {class}")))
}

impl Gives {
    fn ty(self, captures: bool) -> Type {
        let maybe_text = || union([Type::String, Type::Undefined]);
        let texts = || Type::Array { element: Box::new(if captures { maybe_text() } else { Type::String }) };
        match self {
            Self::Number => Type::Number,
            Self::Text => Type::String,
            Self::Flag => Type::Boolean,
            Self::Big => Type::BigInt,
            Self::MaybeText => maybe_text(),
            Self::Texts => texts(),
            Self::Match => union([texts(), Type::Null]),
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn opaque(&self, name: &str, source: Option<String>, result: Type) -> OpaqueId {
        let mut known = self.common.opaques.borrow_mut();
        let at = known.iter().position(|opaque| opaque.source == source && opaque.result == result);
        OpaqueId(at.unwrap_or_else(|| {
            known.push(Opaque { name: name.into(), source, result });
            known.len() - 1
        }))
    }

    pub(super) fn regex(&mut self, pattern: &str, flags: &str) -> Lowered<Val<'a>> {
        self.regex_from(format!("/{pattern}/{flags}"), Vec::new(), flags, pattern.replace("(?:", "").contains('('))
    }

    fn regex_from(&self, source: String, operands: Vec<Term>, flags: &str, captures: bool) -> Lowered<Val<'a>> {
        if flags.contains('y') {
            return Err(self.refusal(Code::Builtin, "a sticky regex keeps its position between calls"));
        }
        Ok(Val::Host(Host { class: "RegExp", source, operands, is_global: flags.contains('g'), captures }.into()))
    }

    fn construct(&mut self, class: &'static str, arguments: &[Val<'a>]) -> Lowered<Val<'a>> {
        let source = format!("new {class}");
        let is_simple = |argument| self.kinds(argument).is_ok_and(|kinds| kinds.within(Kinds::SIMPLE));
        if class != "Date" {
            self.call_opaque(
                &source,
                &|a| format!("void {source}({})", a.join(", ")),
                Type::Undefined,
                false,
                arguments,
            )?;
        } else if arguments.is_empty() || !arguments.iter().all(is_simple) {
            return Err(self.refusal(Code::Builtin, "`new Date` needs numbers or a string"));
        }
        let operands = arguments.iter().map(|argument| self.snapshot(argument)).collect::<Lowered<Vec<_>>>()?;
        if class != "RegExp" {
            return Ok(Val::Host(Host { class, source, operands, is_global: false, captures: false }.into()));
        }
        let flags =
            operands.get(1).map_or(Some("".into()), |&flags| self.t.as_str(self.t.applied::<1>(P::OfStr, flags)?[0]));
        match (flags, arguments.first().map(|pattern| self.kinds(pattern)).transpose()?) {
            (Some(flags), Some(Kinds::STR)) => {
                self.regex_from(source, operands, &String::from_utf16_lossy(&flags.0), true)
            }
            _ => Err(self.refusal(Code::Builtin, "`new RegExp` needs a string, and flags that are written out")),
        }
    }

    pub(super) fn call_shared(&mut self, name: &str, arguments: Arguments<'a>) -> Lowered<Val<'a>> {
        let no_model = |this: &Self, how: &str| Err(this.refusal(Code::Builtin, format!("`{name}` has no model{how}")));
        let row = SHARED.iter().find(|(names, ..)| names.split_whitespace().any(|known| known == name));
        let class = HOSTS.into_iter().find(|&class| name.strip_prefix("new ") == Some(class));
        let Arguments { fixed: mut operands, spread: None } = arguments else {
            return no_model(self, " with a spread");
        };
        let Some((_, gives, throws)) = row else {
            return match class {
                Some(class) => self.construct(class, &operands),
                None => no_model(self, ""),
            };
        };
        // As a callback, these get an index and an array too, which they ignore.
        if matches!(
            name,
            "Number" | "String" | "parseFloat" | "encodeURIComponent" | "decodeURIComponent" | "Math.sqrt"
        ) {
            operands.truncate(1);
        }
        let hosts =
            || operands.iter().filter_map(|operand| if let Val::Host(host) = operand { Some(host) } else { None });
        if name.starts_with("RegExp#") && hosts().any(|host| host.is_global) {
            return no_model(self, " on a regex with the flag `g`, which keeps its position");
        }
        if !name.starts_with("Date#") && hosts().any(|host| host.class == "Date") {
            return no_model(self, " on a date");
        }
        // ECMA-402 defines it so.
        if let ("Number#toLocaleString", [number, settings @ ..]) = (name, &operands[..])
            && !settings.is_empty()
        {
            let formatter = self.construct("Intl.NumberFormat", settings)?;
            return self.call_shared("Intl.NumberFormat#format", Arguments::of(vec![formatter, number.clone()]));
        }
        let mut total = match (throws, operands.get(1)) {
            (Throws::Maybe, _) => false,
            (Throws::Besides(safe), form) => {
                form.is_none_or(|form| self.name_of(form).is_some_and(|form| safe.contains(&&*form)))
            }
            (Throws::Outside(range), Some(count)) if !range.is_empty() => self
                .t
                .as_num(self.t.unboxed(Kind::Num, self.read(count)?.term))
                .is_some_and(|count| range.contains(&count)),
            (Throws::Outside(_), _) => operands.len() <= 2,
            // A string in place of a regex is compiled as one.
            (Throws::Never, _) => *gives != Gives::Match || hosts().next().is_some(),
        };
        let captures = hosts().any(|host| host.captures) || (*gives == Gives::Match && hosts().next().is_none());
        for operand in operands.iter().filter(|operand| !matches!(operand, Val::Host(_))) {
            let unknown = if name.starts_with("Exotic#") { Kinds::FUNCTION } else { Kinds::FUNCTION | Kinds::EXOTIC };
            // A function would be called unseen, and a regex of the caller's has state.
            let modelled =
                if name.starts_with("String#") { Kinds::ALL - unknown } else { Kinds::ALL - Kinds::FUNCTION };
            if !name.starts_with("Object.") {
                self.by_kind(operand, &format!("`{name}` on"), &[modelled], &mut |this, _| Ok(this.undefined()))?;
            }
            total &= self.kinds(operand)?.within(Kinds::SIMPLE);
        }
        let result = match gives {
            Gives::MaybeText
                if total
                    && !operands
                        .first()
                        .is_none_or(|first| self.kinds(first).is_ok_and(|k| k.meets(Kinds::UNDEFINED))) =>
            {
                Type::String
            }
            _ => gives.ty(captures),
        };
        let call = |a: &[String]| match name.split_once('#') {
            Some((_, method)) => format!("{}.{method}({})", a[0], a[1..].join(", ")),
            None => format!("{name}({})", a.join(", ")),
        };
        let value = self.call_opaque(name, &call, result, total, &operands)?;
        if *gives == Gives::Match { self.limit(&value, Hold::Pinned).map(|()| value) } else { Ok(value) }
    }

    /// The term of a value that opaque code reads in full.
    fn snapshot(&mut self, val: &Val<'a>) -> Lowered<Term> {
        let val = self.as_data(val.clone())?;
        let data = self.read(&val)?;
        let mut inputs = data.shape.kinds;
        data.shape.walk(&mut |fresh| {
            inputs = fresh.inner.shapes().fold(inputs | fresh.inner.keys.kinds, |all, x| all | x.kinds)
        });
        if inputs.meets(Kinds::LIST | Kinds::RECORD | Kinds::MAP | Kinds::SET) {
            self.effects.borrow_mut().exposed = Kinds::ALL;
        }
        let mut is_hidden = inputs.meets(Kinds::RECORD) && has_conversion(&self.common.signature);
        data.shape.walk(&mut |fresh| {
            let is_callback = |shape: &Shape| shape.kinds.meets(Kinds::FUNCTION) && shape.kinds != Kinds::ANY;
            is_hidden |= fresh.inner.shapes().any(is_callback);
        });
        let is_engines = |shape: &Shape| shape.fresh.get(&Kind::Error).is_some_and(|error| error.hold >= Hold::Pinned);
        data.shape.walk(&mut |fresh| is_hidden |= fresh.inner.shapes().any(is_engines));
        if is_hidden || is_engines(&data.shape) {
            return Err(self.refusal(
                Code::Type,
                "converting an object that has a method, or an error of the engine's, has no model",
            ));
        }
        if data.shape.weakest_hold() == Hold::Stale {
            self.require_sole(Hold::Stale, "is read")?;
        }
        Ok(self.t.untyped(data.term))
    }

    /// `call` writes the JavaScript, given the text of each argument. An array in the result is a new one.
    pub(super) fn call_opaque(
        &mut self,
        name: &str,
        call: &dyn Fn(&[String]) -> String,
        result: Type,
        total: bool,
        arguments: &[Val<'a>],
    ) -> Lowered<Val<'a>> {
        let t = self.t;
        let names = |from: usize, to: usize| (from..to).map(|at| format!("a{at}")).collect::<Vec<_>>().join(", ");
        let (mut operands, mut texts) = (Vec::new(), Vec::new());
        for argument in arguments {
            let first = operands.len();
            match argument {
                Val::Host(host) => {
                    operands.extend(&host.operands);
                    let is_literal = host.source.starts_with('/');
                    texts.push(if is_literal {
                        host.source.clone()
                    } else {
                        format!("{}({})", host.source, names(first, operands.len()))
                    });
                }
                _ => {
                    operands.push(self.snapshot(argument)?);
                    texts.push(names(first, first + 1));
                }
            }
        }
        let id = self.opaque(name, Some(format!("({}) => {}", names(0, operands.len()), call(&texts))), result.clone());
        let value = t.intern(Node::Opaque(id, operands.clone()));
        if !total {
            self.guard(t.intern(Node::Throws(id, operands)), |this| {
                let shape = Shape::owned(Kind::Error, this.site(), Inner::default());
                this.throw_foreign(Data { term: t.typed(Kinds::ERROR, value), shape })
            })?;
        }
        let declared = self.declared.shape(&result);
        let Some(&array) = declared.declared.first() else { return Ok(self.plain(value, declared)) };
        let made = Shape::owned(Kind::Array, self.site(), self.declared.inner(array, Kind::Array));
        let fresh = t.boxed(Kind::Array, t.unboxed(Kind::Array, value));
        let term = match declared.kinds.meets(Kinds::NULL) {
            true => t.choose(t.apply(P::Is(Kind::Null), [value]), t.intern(Node::Null), fresh),
            false => fresh,
        };
        Ok(self.hold(Data { term, shape: made.join(&declared.only(Kinds::NULL)) }))
    }
}
