//! Reading, writing and calling properties, for each kind of object.

use faithful_ir::{Element, Kind, Primitive as P, Sort, Str, Type};

use super::{
    Lowerer,
    contents::may_be_inherited,
    kinds::Kinds,
    prelude,
    refusal::{Code, Lowered},
    shape::{Hold, Inner, Member, Shape},
    state::{Data, Key, Val},
    term::Term,
    writes::Edit,
};

/// Gets a method, and the receiver to call it on.
pub type WithMethod<'w, 'a> = dyn FnMut(&mut Lowerer<'a>, Val<'a>, Option<&Val<'a>>) -> Lowered<Val<'a>> + 'w;

/// What names an element, or nothing, when it is the key into a list.
const INDEX: Kinds = Kinds::NUM.or(Kinds::NULLISH);

impl<'a> Lowerer<'a> {
    /// A key that is one known string.
    pub(super) fn name_of(&self, key: &Val<'a>) -> Option<String> {
        let data = self.read(key).ok().filter(|data| data.shape.all_kinds() == Kinds::STR)?;
        String::from_utf16(&self.t.as_str(self.t.unboxed(Kind::Str, data.term))?.0).ok()
    }

    pub(super) fn item(&mut self, list: &Val<'a>, at: usize) -> Lowered<Val<'a>> {
        self.get(list, &self.number(self.t.num(at as f64)))
    }

    pub(super) fn get(&mut self, object: &Val<'a>, key: &Val<'a>) -> Lowered<Val<'a>> {
        let t = self.t;
        let name = self.name_of(key);
        match (object, name.as_deref()) {
            (Val::Builtin(path), Some(name)) => return Ok(self.builtin_member(path, name)),
            (Val::Function(closure), Some("length")) => {
                let required =
                    closure.parameters.iter().take_while(|pattern| !pattern.is_assign() && !pattern.is_rest());
                return Ok(self.number(t.num(required.count() as f64)));
            }
            (Val::Host(host), Some(name @ ("source" | "flags"))) if host.class == "RegExp" => {
                let read = |operands: &[String]| format!("{}.{name}", operands[0]);
                return self.call_opaque(name, &read, Type::String, true, std::slice::from_ref(object));
            }
            (Val::Pack(items), Some("length")) => return Ok(self.number(t.num(items.len() as f64))),
            (Val::Pack(items), None) if let Some(at) = t.as_index(t.unboxed(Kind::Num, self.read(key)?.term)) => {
                return Ok(items.get(at).cloned().unwrap_or_else(|| self.undefined()));
            }
            _ => drop(self.read(object)?),
        }
        let mut groups = vec![Kinds::NULLISH, Kinds::OBJECT, Kinds::BARE];
        match name.as_deref() {
            None | Some("length") => groups.extend([Kinds::LIST, Kinds::STR]),
            Some("size") => groups.extend([Kinds::MAP, Kinds::SET]),
            Some("message" | "name") => groups.push(Kinds::ERROR),
            Some(_) => {}
        }
        if let Some(name) = &name {
            groups.push(prelude::kinds_without(name));
        }
        let doing = name.as_ref().map_or("indexing".into(), |name| format!("reading `{name}` of"));
        self.by_kind(object, &doing, &groups, &mut |this, kinds| match kinds {
            Kinds::NULLISH => this.fail("TypeError"),
            Kinds::OBJECT | Kinds::BARE => this.property_key(key).and_then(|key| this.child(object, kinds, key)),
            Kinds::LIST | Kinds::STR if name.is_none() => {
                this.by_kind(key, "indexing with", &[INDEX], &mut |this, _| {
                    let index = t.unboxed(Kind::Num, this.read(key)?.term);
                    if kinds == Kinds::STR {
                        this.character(object, index)
                    } else {
                        this.child(object, kinds, this.index_key(index))
                    }
                })
            }
            Kinds::LIST | Kinds::STR | Kinds::MAP | Kinds::SET => {
                this.length(object, kinds).map(|length| this.number(length))
            }
            Kinds::ERROR => {
                // The message of an error that the engine made is not modelled, nor is any error that came from outside.
                let (key, opened) = (this.property_key(key)?, this.open_key(object, kinds)?);
                let is_known = opened.object.shape.kinds.is_empty();
                this.guard(t.not(t.and(t.bool(is_known), this.has(&opened, &key))), |this| {
                    this.stuck("reading an error")
                })?;
                Ok(this.plain(this.stored(&opened, &key), Shape::of(Kinds::STR)))
            }
            _ => Ok(this.undefined()),
        })
    }

    fn builtin_member(&self, path: &str, name: &str) -> Val<'a> {
        let path = format!("{path}.{name}");
        match prelude::constant(&path) {
            Some(value) => self.number(self.t.num(value)),
            // These need their class as `this`.
            None if path.contains("Array.") && !path.starts_with("Array.") && matches!(name, "from" | "of") => {
                Val::Unusable(
                    self.objection(Code::Builtin, format!("`{path}` has no model unless it is called at once")).into(),
                )
            }
            None => Val::Builtin(path.into()),
        }
    }

    pub(super) fn length(&mut self, object: &Val<'a>, kinds: Kinds) -> Lowered<Term> {
        let t = self.t;
        if kinds == Kinds::STR {
            return Ok(t.apply(P::StrLength, [t.unboxed(Kind::Str, self.read(object)?.term)]));
        }
        let opened = self.open(object, kinds)?;
        if kinds == Kinds::MAP {
            return Ok(t.apply(P::Length, [t.apply(P::MapKeys, [opened.contents])]));
        }
        let length = self.extent(&opened);
        self.measured.insert(length, object.clone());
        Ok(length)
    }

    /// The code unit at an index, or NaN.
    pub(super) fn unit(&self, text: Term, index: Term) -> Term {
        let t = self.t;
        match self.state.facts.item(text, index) {
            Some(item) => t.apply(P::UnitAt, [t.unboxed(Kind::Str, item), t.num(0.0)]),
            None => t.apply(P::UnitAt, [text, index]),
        }
    }

    fn character(&mut self, text: &Val<'a>, index: Term) -> Lowered<Val<'a>> {
        let t = self.t;
        let text = t.unboxed(Kind::Str, self.read(text)?.term);
        if let Some(item) = self.state.facts.item(text, index) {
            return Ok(self.string(t.unboxed(Kind::Str, item)));
        }
        let unit = self.unit(text, index);
        let value =
            t.choose(t.apply(P::IsNaN, [unit]), t.undefined(), t.boxed(Kind::Str, t.apply(P::FromUnit, [unit])));
        Ok(self.plain(value, Shape::of(t.kinds(value))))
    }

    pub(super) fn with_method(
        &mut self,
        object: &Val<'a>,
        key: &Val<'a>,
        then: &mut WithMethod<'_, 'a>,
    ) -> Lowered<Val<'a>> {
        let name = self.name_of(key);
        if let (Val::Builtin(path), Some(name)) = (object, &name) {
            return then(self, Val::Builtin(format!("{path}.{name}").into()), None);
        }
        let (Some(name), Val::Plain(_) | Val::Cell(_) | Val::Host(_) | Val::Pack(_)) = (&name, object) else {
            let function = self.get(object, key)?;
            return then(self, function, Some(object).filter(|object| !matches!(object, Val::Builtin(_))));
        };
        if let Val::Host(host) = object {
            return then(self, Val::Builtin(format!("{}#{name}", host.class).into()), Some(object));
        }
        let method = |class: &str| Some(format!("{class}#{name}")).filter(|name| prelude::is_function(name));
        let classes = [
            (Kinds::LIST, "List"),
            (Kinds::ARRAY, "Array"),
            (Kinds::TYPED, "TypedArray"),
            (Kinds::STR, "String"),
            (Kinds::NUM, "Number"),
            (Kinds::BIGINT, "BigInt"),
            (Kinds::MAP, "Map"),
            (Kinds::SET, "Set"),
            (Kinds::EXOTIC, "Exotic"),
        ];
        let methods: Vec<_> = classes.into_iter().filter_map(|(kinds, class)| Some((kinds, method(class)?))).collect();
        let mut groups: Vec<Kinds> = methods.iter().map(|(kinds, _)| *kinds).collect();
        groups.extend([Kinds::NULLISH | prelude::kinds_without(name), Kinds::RECORD]);
        self.by_kind(object, &format!("calling `{name}` on"), &groups, &mut |this, kinds| {
            if let Some((_, method)) = methods.iter().find(|(known, _)| *known == kinds) {
                return then(this, Val::Builtin(method.as_str().into()), Some(object));
            }
            if let Some(inherited) = method("Object").filter(|_| kinds == Kinds::RECORD) {
                let is_own = this.contains(object, key, false).and_then(|is_own| this.truthy(&is_own))?;
                let is_odd = this.t.or(is_own, this.is(object, Kinds::BARE)?);
                this.guard(is_odd, |this| this.stuck(format!("an object with a `{name}` of its own")))?;
                return then(this, Val::Builtin(inherited.into()), Some(object));
            }
            let function = this.get(object, key)?;
            // `any` stands for plain data, which has no methods of its own.
            if this.kinds(&function)?.meets(Kinds::SYMBOL) {
                this.guard(this.is(&function, Kinds::FUNCTION)?, |this| {
                    this.stuck("a method of a value of unknown type")
                })?;
                this.narrow(&function, Kinds::ALL - Kinds::FUNCTION)?;
            }
            then(this, function, Some(object))
        })
    }

    pub(super) fn set(&mut self, object: &Val<'a>, key: &Val<'a>, value: &Val<'a>) -> Lowered<()> {
        let value = &self.as_data(value.clone())?;
        let name = self.name_of(key);
        let mut groups = vec![Kinds::PRIMITIVE, Kinds::OBJECT, Kinds::BARE];
        match name.as_deref() {
            None => groups.extend(Kinds::LIST.singly()),
            Some("length") => groups.push(Kinds::ARRAY),
            Some(_) => {}
        }
        self.by_kind(object, "setting a property of", &groups, &mut |this, kinds| {
            match kinds.only() {
                None => this.fail("TypeError")?,
                Some(Kind::Array) if name.is_some() => {
                    drop(this.call_helper("setLength", vec![object.clone(), value.clone()])?)
                }
                Some(kind @ (Kind::Array | Kind::Typed(_))) => {
                    this.by_kind(key, "indexing with", &[Kinds::NUM], &mut |this, _| {
                        let index = this.t.unboxed(Kind::Num, this.read(key)?.term);
                        this.set_item(object, kind, index, value).map(|()| this.undefined())
                    })?;
                }
                Some(kind) => this.set_field(object, kind, key, value)?,
            }
            Ok(this.undefined())
        })
        .map(drop)
    }

    fn set_field(&mut self, object: &Val<'a>, kind: Kind, key: &Val<'a>, value: &Val<'a>) -> Lowered<()> {
        let (t, key) = (self.t, self.property_key(key)?);
        let mut hits_setter = t.bool(false);
        if kind == Kind::Object && may_be_inherited(&key) {
            let opened = self.open(object, kind.into())?;
            hits_setter = t.and(t.apply(P::StrEq, [key.term, t.str("__proto__")]), t.not(self.has(&opened, &key)));
        }
        // The setter of `__proto__` ignores a primitive, and makes anything else the prototype.
        let setter = |this: &mut Self| {
            let is_ignored = this.is(value, Kinds::PRIMITIVE - Kinds::NULL)?;
            this.guard(t.not(is_ignored), |this| this.stuck("replacing a prototype")).map(|()| this.undefined())
        };
        let define =
            |this: &mut Self| this.write(object, kind, &Edit::Set(key, value.clone())).map(|()| this.undefined());
        self.branch(hits_setter, setter, define).map(drop)
    }

    fn set_item(&mut self, list: &Val<'a>, kind: Kind, index: Term, value: &Val<'a>) -> Lowered<()> {
        let t = self.t;
        let value = match kind {
            Kind::Typed(element) => self.as_element(element, value)?,
            _ => value.clone(),
        };
        let (key, opened) = (self.index_key(index), self.open(list, kind.into())?);
        let is_inside = if kind == Kind::Array { self.has(&opened, &key) } else { t.bool(true) };
        let is_next = t.apply(P::NumEq, [index, self.extent(&opened)]);
        self.branch(
            is_inside,
            |this| this.write(list, kind, &Edit::Set(key, value.clone())).map(|()| this.undefined()),
            |this| {
                this.guard(t.not(is_next), |this| this.stuck("a write past the end of an array, or to no index"))?;
                this.push(list, value.clone()).map(|()| this.undefined())
            },
        )
        .map(drop)
    }

    /// A value as a typed array stores it.
    pub(super) fn as_element(&mut self, element: Element, value: &Val<'a>) -> Lowered<Val<'a>> {
        let number = self.numeric(value).map(|number| self.number(number))?;
        self.call_helper(&format!("to{element:?}"), vec![number])
    }

    /// `key in object`, or with `inherited` false, `Object.hasOwn(object, key)`.
    pub(super) fn contains(&mut self, object: &Val<'a>, key: &Val<'a>, inherited: bool) -> Lowered<Val<'a>> {
        let t = self.t;
        if matches!(object, Val::Builtin(path) if &**path == "Object.prototype") {
            let key = self.property_key(key)?;
            return Ok(self.boolean(t.apply(P::IsInheritedName, [key.term])));
        }
        let throws = if inherited { Kinds::PRIMITIVE } else { Kinds::NULLISH };
        let mut groups = vec![throws, Kinds::OBJECT, Kinds::BARE];
        match self.name_of(key) {
            Some(name) => groups.push(prelude::kinds_without(&name)),
            None => groups.push(Kinds::LIST),
        }
        self.by_kind(object, "looking for a key in", &groups, &mut |this, kinds| match kinds {
            _ if kinds == throws => this.fail("TypeError"),
            Kinds::OBJECT | Kinds::BARE => {
                let (key, opened) = (this.property_key(key)?, this.open(object, kinds)?);
                let inherits = inherited && kinds == Kinds::OBJECT && may_be_inherited(&key);
                let is_inherited = t.and(t.bool(inherits), t.apply(P::IsInheritedName, [key.term]));
                Ok(this.boolean(t.or(this.has(&opened, &key), is_inherited)))
            }
            Kinds::LIST => this.by_kind(key, "indexing with", &[INDEX], &mut |this, _| {
                let key = this.index_key(t.unboxed(Kind::Num, this.read(key)?.term));
                let opened = this.open(object, kinds)?;
                let item = t.typed(opened.inner.any().all_kinds(), this.stored(&opened, &key));
                Ok(this.boolean(t.and(this.has(&opened, &key), t.not(t.apply(P::Is(Kind::Hole), [item])))))
            }),
            _ => Ok(this.boolean(t.bool(false))),
        })
    }

    pub(super) fn delete(&mut self, object: &Val<'a>, key: &Val<'a>) -> Lowered<Val<'a>> {
        self.by_kind(object, "deleting from", &[Kinds::NULLISH, Kinds::OBJECT, Kinds::BARE], &mut |this, kinds| {
            let Some(kind) = kinds.only() else { return this.fail("TypeError") };
            let key = this.property_key(key)?;
            this.write(object, kind, &Edit::Delete(key)).map(|()| this.boolean(this.t.bool(true)))
        })
    }

    pub(super) fn error(&mut self, class: &str, message: Option<Term>) -> Data {
        let t = self.t;
        let fields = [("name", Some(t.str(class))), ("message", message)];
        let (mut contents, mut inner) = (t.initial(Sort::Fields), Inner::default());
        for (name, text) in fields.into_iter().filter_map(|(name, text)| Some((Str::from(name), text?))) {
            contents = t.apply(P::FieldSet, [contents, t.str(name.clone()), t.boxed(Kind::Str, text)]);
            inner.members.insert(name, Member { shape: Shape::of(Kinds::STR), always: true });
        }
        Data { term: t.boxed(Kind::Error, contents), shape: Shape::owned(Kind::Error, self.site(), inner) }
    }

    /// Throws as the engine does.
    pub(super) fn fail<T>(&mut self, class: &str) -> Lowered<T> {
        let error = self.error(class, None);
        self.throw_foreign(error)
    }

    /// Throws an error that the model knows only in part. If it is caught, it must not be handed on.
    pub(super) fn throw_foreign<T>(&mut self, mut error: Data) -> Lowered<T> {
        if self.handler.is_some() {
            error.shape = error.shape.weakened(Hold::Pinned);
        }
        let error = self.hold(error);
        self.throw(error)
    }

    /// The key of a `Map`.
    pub(super) fn entry_key(&self, key: &Val<'a>) -> Lowered<Key> {
        self.identity(key).map(|Data { term, shape }| Key { shape, ..Key::unknown(term) })
    }
}
