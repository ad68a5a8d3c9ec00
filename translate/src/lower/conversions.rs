//! Tests of kinds, and JavaScript's conversions between them.

use faithful_ir::{Kind, Primitive as P, Str, Type};

use super::{
    Lowerer,
    kinds::Kinds,
    refusal::{Code, Lowered, Stop},
    shape::{Shape, position},
    state::{Data, Key, Val},
    term::{Node, Term},
};

/// What turns into a string or a number without running code or throwing.
pub const CONVERTIBLE: Kinds = Kinds::SIMPLE.or(Kinds::INHERITED);

impl<'a> Lowerer<'a> {
    pub(super) fn plain(&self, term: Term, shape: Shape) -> Val<'a> {
        Val::Plain(Data { term: self.t.typed(shape.all_kinds(), term), shape })
    }

    pub(super) fn undefined(&self) -> Val<'a> {
        self.plain(self.t.undefined(), Shape::of(Kinds::UNDEFINED))
    }

    pub(super) fn scalar(&self, kind: Kind, term: Term) -> Val<'a> {
        let shape = self.t.as_str(term).map_or(Shape::of(kind.into()), Shape::text);
        Val::Plain(Data { term: self.t.boxed(kind, term), shape })
    }

    pub(super) fn boolean(&self, term: Term) -> Val<'a> {
        self.scalar(Kind::Bool, term)
    }

    pub(super) fn number(&self, term: Term) -> Val<'a> {
        self.scalar(Kind::Num, term)
    }

    pub(super) fn string(&self, term: Term) -> Val<'a> {
        self.scalar(Kind::Str, term)
    }

    pub(super) fn text(&self, text: Str) -> Val<'a> {
        self.string(self.t.str(text))
    }

    pub(super) fn append(&self, text: Term, more: Term) -> Term {
        self.t.apply(P::StrAppend, [text, more])
    }

    pub(super) fn kinds(&self, val: &Val<'a>) -> Lowered<Kinds> {
        Ok(match val {
            Val::Function(_) => Kinds::FUNCTION,
            Val::Builtin(path) if super::prelude::inherited_as(path).is_some() => Kinds::INHERITED,
            Val::Builtin(name) if super::prelude::is_function(name) => Kinds::FUNCTION,
            Val::Host(_) | Val::Iterator(_) => Kinds::EXOTIC,
            Val::Pack(_) => Kinds::ARRAY,
            Val::OneOf(_, options) => options.iter().try_fold(Kinds::NONE, |all, one| Ok(all | self.kinds(one)?))?,
            _ => self.read(val)?.shape.all_kinds(),
        })
    }

    /// Whether a value has one of these kinds.
    pub(super) fn is(&self, val: &Val<'a>, kinds: Kinds) -> Lowered<Term> {
        let possible = self.kinds(val)?;
        if !possible.meets(kinds) || possible.within(kinds) {
            return Ok(self.t.bool(possible.meets(kinds)));
        }
        if let Val::OneOf(which, options) = val {
            let t = self.t;
            let is_option =
                |(at, option)| Ok(t.and(t.apply(P::NumEq, [*which, t.num(at as f64)]), self.is(option, kinds)?));
            return options
                .iter()
                .enumerate()
                .map(is_option)
                .try_fold(t.bool(false), |any, is: Lowered<_>| Ok(t.or(any, is?)));
        }
        Ok(self.t.has_kind(self.read(val)?.term, possible & kinds, possible - kinds))
    }

    /// Records what the caller knows of a value on this path.
    pub(super) fn narrow(&mut self, val: &Val<'a>, kinds: Kinds) -> Lowered<()> {
        if let Val::Plain(_) | Val::Cell(_) = val {
            let data = self.read(val)?;
            if !data.shape.all_kinds().within(kinds) {
                self.state.facts.narrow(self.t, data.term, kinds);
            }
        }
        Ok(())
    }

    /// Branches on which of the groups a value is in. Outside them it is stuck, or refused if it can be in none.
    pub(super) fn by_kind(
        &mut self,
        val: &Val<'a>,
        doing: &str,
        groups: &[Kinds],
        lower: &mut dyn FnMut(&mut Self, Kinds) -> Lowered<Val<'a>>,
    ) -> Lowered<Val<'a>> {
        let possible = self.kinds(val)?;
        let others = groups.iter().fold(possible, |others, &group| others - group);
        if !others.is_empty() && (possible - others).within(Kinds::NULLISH) && others != Kinds::INHERITED {
            return Err(self.refusal(Code::Type, format!("{doing} {} has no model", others.describe())));
        }
        if groups.iter().filter(|&&group| (possible - Kinds::NULLISH).meets(group)).count() < 2 {
            return self.among(val, doing, groups, lower);
        }
        // Where one kind has no model, the others may be all that occur.
        self.among(val, doing, groups, &mut |this, kinds| {
            let saved = this.save();
            match lower(this, kinds) {
                Err(Stop::Refused(refusal)) if refusal.code == Code::Type.describe().0 => {
                    this.restore(&saved);
                    this.stuck(refusal.message)
                }
                other => other,
            }
        })
    }

    fn among(
        &mut self,
        val: &Val<'a>,
        doing: &str,
        groups: &[Kinds],
        lower: &mut dyn FnMut(&mut Self, Kinds) -> Lowered<Val<'a>>,
    ) -> Lowered<Val<'a>> {
        let Some((&group, later)) = groups.split_first() else {
            return self.stuck(format!("{doing} {}", self.kinds(val)?.describe()));
        };
        let lower = std::cell::RefCell::new(lower);
        self.branch(
            self.is(val, group)?,
            |this| this.narrow(val, group).and_then(|()| lower.borrow_mut()(this, group)),
            |this| {
                this.narrow(val, Kinds::ALL - group).and_then(|()| this.among(val, doing, later, *lower.borrow_mut()))
            },
        )
    }

    /// Picks among terms by the kind of a value, without a branch. `otherwise` is for the kinds that no case has.
    pub(super) fn select(&self, data: &Data, cases: &[(Kinds, Term)], otherwise: Term) -> Term {
        let mut possible = data.shape.all_kinds() & self.t.kinds(data.term);
        let mut tests = Vec::new();
        for &(kinds, term) in cases.iter().filter(|(kinds, _)| data.shape.all_kinds().meets(*kinds)) {
            tests.push((self.t.has_kind(data.term, possible & kinds, possible - kinds), term));
            possible = possible - kinds;
        }
        tests.into_iter().rfold(otherwise, |no, (test, yes)| self.t.choose(test, yes, no))
    }

    pub(super) fn truthy(&mut self, val: &Val<'a>) -> Lowered<Term> {
        let t = self.t;
        let kinds = self.kinds(val)?;
        if !kinds.meets(Kinds::PRIMITIVE - Kinds::NULLISH) {
            return self.is(val, Kinds::ALL - Kinds::NULLISH);
        }
        let data = self.read(val)?;
        let number = t.unboxed(Kind::Num, data.term);
        let mut cases = vec![
            (Kinds::NULLISH, t.bool(false)),
            (Kinds::BOOL, t.unboxed(Kind::Bool, data.term)),
            (Kinds::NUM, t.not(t.or(t.apply(P::NumEq, [number, t.num(0.0)]), t.apply(P::IsNaN, [number])))),
            (Kinds::STR, t.not(t.apply(P::StrEq, [t.unboxed(Kind::Str, data.term), t.str("")]))),
        ];
        if kinds.meets(Kinds::BIGINT) {
            cases.push((Kinds::BIGINT, t.unboxed(Kind::Bool, self.convert("Boolean", Type::Boolean, data.term))));
        }
        // `undefined` and `null` open to false, NaN and the empty string, so they need no test of their own.
        let alone = cases.iter().find(|(only, _)| *only == kinds - Kinds::NULLISH && *only != Kinds::BIGINT);
        Ok(alone.map_or_else(|| self.select(&data, &cases, t.bool(true)), |(_, truthy)| *truthy))
    }

    /// A conversion of a primitive that has no model, but cannot throw.
    fn convert(&self, function: &str, result: Type, value: Term) -> Term {
        let id = self.opaque(function, Some(format!("(a0) => {function}(a0)")), result);
        self.t.intern(Node::Opaque(id, vec![self.t.untyped(value)]))
    }

    /// ToNumber
    pub(super) fn numeric(&mut self, val: &Val<'a>) -> Lowered<Term> {
        let t = self.t;
        let value = self.by_kind(val, "converting", &[CONVERTIBLE, Kinds::ALL], &mut |this, kinds| {
            if kinds != CONVERTIBLE {
                return this.call_opaque(
                    "+",
                    &|a| format!("+{}", a[0]),
                    Type::Number,
                    false,
                    std::slice::from_ref(val),
                );
            }
            let data = this.read(val)?;
            let flag = t.choose(t.unboxed(Kind::Bool, data.term), t.num(1.0), t.num(0.0));
            let mut cases = vec![(Kinds::NULL, t.num(0.0)), (Kinds::BOOL, flag)];
            if data.shape.kinds.meets(Kinds::STR) {
                cases.push((Kinds::STR, t.unboxed(Kind::Num, this.convert("Number", Type::Number, data.term))));
            }
            Ok(this.number(this.select(&data, &cases, t.unboxed(Kind::Num, data.term))))
        })?;
        Ok(t.unboxed(Kind::Num, self.read(&value)?.term))
    }

    /// ToString
    pub(super) fn stringify(&mut self, val: &Val<'a>) -> Lowered<Term> {
        let t = self.t;
        let value =
            self.by_kind(val, "converting", &[CONVERTIBLE | Kinds::BIGINT, Kinds::ALL], &mut |this, kinds| {
                if kinds == Kinds::ALL {
                    return this.call_opaque(
                        "${}",
                        &|a| format!("`${{{}}}`", a[0]),
                        Type::String,
                        false,
                        std::slice::from_ref(val),
                    );
                }
                let data = this.read(val)?;
                let flag = t.choose(t.unboxed(Kind::Bool, data.term), t.str("true"), t.str("false"));
                let mut cases =
                    vec![(Kinds::UNDEFINED, t.str("undefined")), (Kinds::NULL, t.str("null")), (Kinds::BOOL, flag)];
                for kinds in [Kinds::NUM, Kinds::BIGINT | Kinds::INHERITED] {
                    let value = t.typed(kinds, data.term);
                    match t.as_index(t.unboxed(Kind::Num, value)) {
                        _ if !data.shape.kinds.meets(kinds) => {}
                        Some(index) => cases.push((kinds, t.str(position(index)))),
                        None => cases.push((kinds, t.unboxed(Kind::Str, this.convert("String", Type::String, value)))),
                    }
                }
                Ok(this.string(this.select(&data, &cases, t.unboxed(Kind::Str, data.term))))
            })?;
        Ok(t.unboxed(Kind::Str, self.read(&value)?.term))
    }

    /// ToPropertyKey. Symbols and objects as keys have no model.
    pub(super) fn property_key(&mut self, val: &Val<'a>) -> Lowered<Key> {
        let text = self.by_kind(val, "a key that is", &[CONVERTIBLE | Kinds::BIGINT], &mut |this, _| {
            this.stringify(val).map(|text| this.string(text))
        })?;
        let (Data { shape, .. }, text) = (self.read(val)?, self.read(&text)?);
        Ok(Key {
            names: if shape.all_kinds() == Kinds::STR {
                shape.texts.clone().or(text.shape.texts)
            } else {
                text.shape.texts
            },
            numeric: shape.all_kinds() == Kinds::NUM,
            ..Key::unknown(self.t.unboxed(Kind::Str, text.term))
        })
    }

    pub(super) fn index_key(&self, index: Term) -> Key {
        let names = self.t.as_index(index).map(|index| std::rc::Rc::new([position(index)].into()));
        Key { names, numeric: true, ..Key::unknown(index) }
    }
}
