//! `$`, through which the prelude reaches the primitives. `prelude/intrinsics.ts` says what each one does.

use faithful_ir::{Element, Kind, Primitive as P, Sort};

use super::{
    Lowerer,
    calls::Arguments,
    kinds::Kinds,
    refusal::{Code, Lowered},
    shape::{Hold, Inner, Shape},
    state::{Data, Val},
    term::{Node, Term},
    writes::Edit,
};

impl<'a> Lowerer<'a> {
    pub(super) fn intrinsic(&mut self, name: &str, arguments: Arguments<'a>) -> Lowered<Val<'a>> {
        let t = self.t;
        if name == "shared" {
            let Arguments { mut fixed, spread } = arguments;
            let name = self.word(&fixed.remove(0))?;
            return self.call_shared(&name, Arguments { fixed, spread });
        }
        match (name, &arguments.fixed[..]) {
            ("is", [value, class]) => {
                let holds = match (&*self.word(class)?, value) {
                    ("Pack", _) => t.bool(matches!(value, Val::Pack(_))),
                    ("Pinned", _) => {
                        t.bool(self.read(value)?.shape.fresh.values().any(|fresh| fresh.hold >= Hold::Pinned))
                    }
                    ("Iterator", _) => t.bool(matches!(value, Val::Iterator(_))),
                    ("Dense", Val::Plain(_) | Val::Cell(_)) if self.kinds(value)?.within(Kinds::LIST) => {
                        t.bool(!self.open(value, Kinds::LIST)?.inner.any().kinds.meets(Kinds::HOLE))
                    }
                    (class, _) => self.is(value, kinds_named(class))?,
                };
                Ok(self.boolean(holds))
            }
            ("same", [a, b]) => self.same(a, b).map(|same| self.boolean(same)),
            ("pack", items) => Ok(Val::Pack(items.into())),
            ("iterator", [drive]) => Ok(Val::Iterator(drive.clone().into())),
            ("drive", [Val::Iterator(drive), visit]) => self.call(drive, Arguments::of(vec![visit.clone()])),
            ("drive", [Val::Pack(items), visit]) => {
                items.iter().try_fold(self.undefined(), |_, item| self.call(visit, Arguments::of(vec![item.clone()])))
            }
            ("walk", [container, visit]) => {
                self.each_kind(container, Kinds::RECORD | Kinds::MAP | Kinds::SET, |this, kind| {
                    this.walk(container, kind, visit)
                })
            }
            ("quietly", [compute]) => self.quietly(compute),
            ("rearrange", [list, order]) => self.rearrange(list, order),
            ("fail", [class]) => self.word(class).and_then(|class| self.fail(&class)),
            ("stuck", [what]) => self.word(what).and_then(|what| self.stuck(what)),
            ("refuse", [what]) => Err(self.refusal(Code::Builtin, format!("{} has no model", self.word(what)?))),
            ("error", [class, message]) => {
                let (class, message) = (self.word(class)?, self.stringify(message)?);
                let error = self.error(&class, Some(message));
                Ok(self.hold(error))
            }
            ("pin", [value]) if self.read(value)?.shape.kinds.within(Kinds::PRIMITIVE) => {
                self.limit(value, Hold::Pinned).map(|()| value.clone())
            }
            ("make", [class]) => {
                let kind = kinds_named(&self.word(class)?).only().unwrap_or(Kind::Object);
                Ok(self.empty(kind))
            }
            ("UnitAt", [text, index]) => {
                Ok(self.number(self.unit(self.operand(text, Sort::Str)?, self.operand(index, Sort::Num)?)))
            }
            (_, operands) if name.starts_with(char::is_uppercase) => self.primitive(name, operands),
            (_, operands) => self.on_container(name, operands),
        }
    }

    /// A string that the prelude writes out.
    fn word(&self, val: &Val<'a>) -> Lowered<String> {
        let text = self.t.as_str(self.operand(val, Sort::Str)?).unwrap_or_default();
        Ok(String::from_utf16_lossy(&text.0))
    }

    fn operand(&self, val: &Val<'a>, sort: Sort) -> Lowered<Term> {
        let (data, kind) = (self.read(val)?, scalar_kind(sort));
        match data.shape.all_kinds().within(kind.into()) {
            true => Ok(self.t.unboxed(kind, data.term)),
            false => Err(self.refusal(
                Code::Type,
                format!("a built-in may get {}", (data.shape.all_kinds() - kind.into()).describe()),
            )),
        }
    }

    fn primitive(&mut self, name: &str, operands: &[Val<'a>]) -> Lowered<Val<'a>> {
        let unknown = || self.refusal(Code::Builtin, "the prelude is damaged");
        let primitive = P::all().into_iter().find(|known| format!("{known:?}") == name).ok_or_else(unknown)?;
        let (sorts, result) = primitive.signature();
        let operands =
            operands.iter().zip(sorts).map(|(val, &sort)| self.operand(val, sort)).collect::<Lowered<Vec<_>>>()?;
        let term = self.t.apply_to(primitive, &operands);
        Ok(match result {
            Sort::List => self.allocate(Kind::Array, term, Inner::of(Shape::of(Kinds::STR))),
            _ => self.scalar(scalar_kind(result), term),
        })
    }

    fn each_kind(
        &mut self,
        val: &Val<'a>,
        kinds: Kinds,
        mut lower: impl FnMut(&mut Self, Kind) -> Lowered<()>,
    ) -> Lowered<Val<'a>> {
        self.by_kind(val, "a built-in on", &kinds.singly(), &mut |this, kinds| {
            kinds.iter().try_for_each(|kind| lower(this, kind)).map(|()| this.undefined())
        })
    }

    fn on_container(&mut self, name: &str, operands: &[Val<'a>]) -> Lowered<Val<'a>> {
        let t = self.t;
        let edit = |this: &mut Self, target, kinds, edit: Edit<'a>| {
            this.each_kind(target, kinds, |this, kind| this.write(target, kind, &edit))
        };
        match (name, operands) {
            ("push", [array, item]) => {
                self.as_data(item.clone()).and_then(|item| edit(self, array, Kinds::ARRAY, Edit::Add(item)))
            }
            ("pushHole", [array]) => {
                edit(self, array, Kinds::ARRAY, Edit::Add(self.plain(t.intern(Node::Hole), Shape::of(Kinds::HOLE))))
            }
            ("extend", [array, more]) => edit(self, array, Kinds::ARRAY, Edit::Extend(more.clone(), Kinds::LIST)),
            ("replace", [list, items]) => edit(self, list, Kinds::LIST, Edit::Replace(items.clone(), Kinds::LIST)),
            ("slice", [list, from, to]) => {
                self.slice(list, self.operand(from, Sort::Num)?, self.operand(to, Sort::Num)?)
            }
            ("reverse", [list]) => {
                let reversed = t.apply(P::Reverse, [self.open(list, Kinds::LIST)?.contents]);
                edit(self, list, Kinds::LIST, Edit::Keep(reversed))
            }
            ("pop" | "shift", [array]) => self.remove_end(array, name == "pop"),
            ("cut", [array, from, to]) => self.cut(array, self.operand(from, Sort::Num)?, self.operand(to, Sort::Num)?),
            ("holes", [count]) => {
                self.repeated(Kind::Array, Data { term: t.intern(Node::Hole), shape: Shape::of(Kinds::HOLE) }, count)
            }
            ("repeat", [item, count]) => self.take(item).and_then(|item| self.repeated(Kind::Array, item, count)),
            ("zeros", [like, count]) => {
                let zero = self.read(&self.number(t.num(0.0)))?;
                if let Val::Builtin(class) = like
                    && let Some(element) = Element::ALL.into_iter().find(|element| element.class() == **class)
                {
                    return self.repeated(Kind::Typed(element), zero, count);
                }
                self.by_kind(like, "copying", &Kinds::TYPED.singly(), &mut |this, kinds| {
                    this.repeated(kinds.only().unwrap_or(Kind::Array), zero.clone(), count)
                })
            }
            ("element", [like, value]) => {
                self.by_kind(like, "filling", &Kinds::LIST.singly(), &mut |this, kinds| match kinds.only() {
                    Some(Kind::Typed(element)) => this.as_element(element, value),
                    _ => Ok(value.clone()),
                })
            }
            ("keys", [object]) => {
                let keys = t.apply(P::FieldKeys, [self.open(object, Kinds::RECORD)?.contents]);
                Ok(self.allocate(Kind::Array, keys, Inner::of(Shape::of(Kinds::STR))))
            }
            ("hasOwn", [object, key]) => self.contains(object, key, false),
            ("define", [object, key, value]) => {
                let (key, value) = (self.property_key(key)?, self.as_data(value.clone())?);
                edit(self, object, Kinds::RECORD, Edit::Set(key, value))
            }
            ("has", [container, key]) => {
                self.by_kind(container, "searching", &[Kinds::MAP, Kinds::SET], &mut |this, kinds| {
                    let (key, opened) = (this.entry_key(key)?, this.open(container, kinds)?);
                    let in_set = || t.apply(P::SetHas, [opened.contents, key.term]);
                    Ok(this.boolean(if kinds == Kinds::MAP { this.has(&opened, &key) } else { in_set() }))
                })
            }
            ("get", [map, key]) => self.entry_key(key).and_then(|key| self.child(map, Kinds::MAP, key)),
            ("set", [map, key, value]) => {
                let (key, value) = (self.entry_key(key)?, self.as_data(value.clone())?);
                edit(self, map, Kinds::MAP, Edit::Set(key, value))
            }
            ("add", [set, item]) => {
                self.identity(item).and_then(|item| edit(self, set, Kinds::SET, Edit::Add(Val::Plain(item))))
            }
            ("delete", [container, key]) => {
                self.entry_key(key).and_then(|key| edit(self, container, Kinds::MAP | Kinds::SET, Edit::Delete(key)))
            }
            ("clear", [container]) => self.each_kind(container, Kinds::MAP | Kinds::SET, |this, kind| {
                let nothing = this.empty(kind);
                this.write(container, kind, &Edit::Replace(nothing, kind.into()))
            }),
            _ => {
                Err(self
                    .refusal(Code::Builtin, format!("a built-in that uses `{name}` has no model on these arguments")))
            }
        }
    }

    /// A new array with the items between two counts.
    pub(super) fn slice(&mut self, list: &Val<'a>, from: Term, to: Term) -> Lowered<Val<'a>> {
        let t = self.t;
        let (items, inner) = self.take_contents(list, Kinds::LIST)?;
        let part = t.apply(P::Drop, [t.apply(P::Take, [items, to]), from]);
        Ok(self.allocate(Kind::Array, part, if part == items { inner } else { inner.blurred() }))
    }

    fn repeated(&mut self, kind: Kind, item: Data, count: &Val<'a>) -> Lowered<Val<'a>> {
        let items = self.t.apply(P::Repeat, [item.term, self.operand(count, Sort::Num)?]);
        Ok(self.allocate(kind, items, Inner::of(item.shape.weakened(Hold::Shared))))
    }

    /// What is removed keeps its hold, and so does what stays: they are different objects.
    fn cut(&mut self, array: &Val<'a>, from: Term, to: Term) -> Lowered<Val<'a>> {
        let (t, opened) = (self.t, self.open(array, Kinds::ARRAY)?);
        let items = opened.contents;
        let rest = t.apply(P::Append, [t.apply(P::Take, [items, from]), t.apply(P::Drop, [items, to])]);
        self.write(array, Kind::Array, &Edit::Keep(rest))?;
        Ok(self.allocate(Kind::Array, t.apply(P::Drop, [t.apply(P::Take, [items, to]), from]), opened.inner.blurred()))
    }

    fn remove_end(&mut self, array: &Val<'a>, last: bool) -> Lowered<Val<'a>> {
        let (t, opened) = (self.t, self.open(array, Kinds::ARRAY)?);
        let index = if last { t.apply(P::Sub, [self.extent(&opened), t.num(1.0)]) } else { t.num(0.0) };
        let rest = if last {
            t.apply(P::Take, [opened.contents, index])
        } else {
            t.apply(P::Drop, [opened.contents, t.num(1.0)])
        };
        let removed = self.load(&opened, &self.index_key(index), false);
        self.write(array, Kind::Array, &Edit::Keep(rest))?;
        Ok(self.hold(Data { shape: removed.shape.alone(), ..removed }))
    }
}

fn scalar_kind(sort: Sort) -> Kind {
    match sort {
        Sort::Bool => Kind::Bool,
        Sort::Num => Kind::Num,
        _ => Kind::Str,
    }
}

fn kinds_named(class: &str) -> Kinds {
    match class {
        "Array" => Kinds::ARRAY,
        "Typed" => Kinds::TYPED,
        "List" => Kinds::LIST,
        "Set" => Kinds::SET,
        "Map" => Kinds::MAP,
        "Record" => Kinds::RECORD,
        "Bare" => Kinds::BARE,
        "Primitive" => Kinds::PRIMITIVE,
        "Exotic" => Kinds::EXOTIC,
        _ => Kinds::NONE,
    }
}
