//! Expressions, in JavaScript's order of evaluation.

use faithful_ir::{Kind, Label, Sort, Str, Type};
use swc_common::Spanned;
use swc_ecma_ast::{
    ArrayLit, BinaryOp, Callee, Expr, ExprOrSpread, Lit, MemberExpr, MemberProp, ObjectLit, OptChainBase, Prop,
    PropName, PropOrSpread, Tpl, UnaryOp,
};

use super::{
    Lowerer,
    calls::Closure,
    kinds::Kinds,
    refusal::{Code, Lowered},
    shape::{Inner, Shape},
    state::Val,
    term::{Node, Term},
    writes::Edit,
};

const LONGEST_LITERAL: usize = 1024;

impl<'a> Lowerer<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Lowered<Val<'a>> {
        self.visit(expr.span())?;
        match expr {
            Expr::Lit(literal) => self.literal(literal),
            Expr::Ident(ident) => self.variable(&ident.to_id()),
            Expr::Tpl(template) => self.template(template),
            Expr::Array(array) => self.array_literal(array),
            Expr::Object(object) => self.object_literal(object),
            Expr::Arrow(arrow) => Ok(Val::Function(Closure::arrow(arrow, &self.frame).into())),
            Expr::Fn(function) => {
                let name = function.ident.as_ref().map(|ident| ident.to_id());
                Ok(self.scoped(name.clone().map(|id| (id, true)), |this| {
                    let value = Val::Function(Closure::of(&function.function, &this.frame).into());
                    name.iter().for_each(|id| this.initialize(id, value.clone()));
                    value
                }))
            }
            Expr::Unary(unary) => self.unary(unary),
            Expr::Update(update) => self.update(update),
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Bin(binary) => {
                let left = self.expression(&binary.left)?;
                if binary.op.may_short_circuit() {
                    return self.short_circuit(binary.op, left, |this| this.expression(&binary.right));
                }
                let right = self.expression(&binary.right)?;
                self.visit(binary.span)?;
                self.binary(binary.op, &left, &right)
            }
            Expr::Cond(choice) => {
                let condition = self.condition(&choice.test)?;
                self.branch(condition, |this| this.expression(&choice.cons), |this| this.expression(&choice.alt))
            }
            Expr::Seq(all) => all.exprs.iter().try_fold(self.undefined(), |_, expr| self.expression(expr)),
            Expr::Member(_) | Expr::Call(_) => self.link(expr, None),
            Expr::OptChain(_) => self.block(|this, end| this.link(expr, Some(end))),
            Expr::New(new) => {
                let class = self.expression(&new.callee)?;
                let arguments = self.arguments(new.args.as_deref().unwrap_or_default())?;
                self.visit(new.span)?;
                match class {
                    Val::Builtin(name) => self.call_builtin(&format!("new {name}"), arguments),
                    _ => self.unsupported("`new` on a class of the user's"),
                }
            }
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::TsAs(inner) => self.expression(&inner.expr),
            Expr::TsNonNull(inner) => self.expression(&inner.expr),
            Expr::This(_) => self.unsupported("`this`"),
            Expr::Class(_) => self.unsupported("a class"),
            Expr::TaggedTpl(_) => self.unsupported("a tagged template"),
            _ => self.unsupported("this kind of expression"),
        }
    }

    /// Whether an expression is truthy, without making the value of `a && b`.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Lowered<Term> {
        let value = match expr {
            Expr::Unary(unary) if unary.op == UnaryOp::Bang => {
                return self.condition(&unary.arg).map(|a| self.t.not(a));
            }
            Expr::Bin(binary) if matches!(binary.op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) => {
                let left = self.condition(&binary.left).map(|left| self.boolean(left))?;
                self.short_circuit(binary.op, left, |this| {
                    this.condition(&binary.right).map(|right| this.boolean(right))
                })?
            }
            _ => self.expression(expr)?,
        };
        self.truthy(&value)
    }

    pub(super) fn short_circuit(
        &mut self,
        op: BinaryOp,
        left: Val<'a>,
        right: impl FnOnce(&mut Self) -> Lowered<Val<'a>>,
    ) -> Lowered<Val<'a>> {
        let (goes_on, kept) = match op {
            BinaryOp::LogicalAnd => (self.truthy(&left)?, Kinds::PRIMITIVE),
            BinaryOp::LogicalOr => (self.truthy(&left).map(|truthy| self.t.not(truthy))?, Kinds::ALL - Kinds::NULLISH),
            _ => (self.is(&left, Kinds::NULLISH)?, Kinds::ALL - Kinds::NULLISH),
        };
        self.branch(goes_on, right, |this| this.narrow(&left, kept).map(|()| left))
    }

    /// A property read or a call. In an optional chain, `end` is where a missing object leads.
    fn link(&mut self, expr: &'a Expr, end: Option<Label>) -> Lowered<Val<'a>> {
        match expr {
            Expr::Member(member) => self.member(member, None, false),
            Expr::Call(call) => match &call.callee {
                Callee::Expr(callee) => self.invoke(expr, callee, &call.args, None, false),
                _ => self.unsupported("`super` or `import()`"),
            },
            Expr::OptChain(chain) if end.is_some() => match &*chain.base {
                OptChainBase::Member(member) => self.member(member, end, chain.optional),
                OptChainBase::Call(call) => self.invoke(expr, &call.callee, &call.args, end, chain.optional),
            },
            _ => self.expression(expr),
        }
    }

    fn skip_if_missing(&mut self, value: &Val<'a>, end: Option<Label>) -> Lowered<()> {
        let Some(end) = end else { return Ok(()) };
        self.guard(self.is(value, Kinds::NULLISH)?, |this| this.jump(end, this.undefined()))?;
        self.narrow(value, Kinds::ALL - Kinds::NULLISH)
    }

    /// The object and the key of a member expression.
    pub(super) fn reference(
        &mut self,
        member: &'a MemberExpr,
        end: Option<Label>,
        optional: bool,
    ) -> Lowered<[Val<'a>; 2]> {
        let object =
            if member.obj.is_opt_chain() { self.link(&member.obj, end)? } else { self.expression(&member.obj)? };
        self.skip_if_missing(&object, end.filter(|_| optional))?;
        let key = match &member.prop {
            MemberProp::Ident(name) => self.text(name.sym.as_str().into()),
            MemberProp::Computed(key) => self.expression(&key.expr)?,
            MemberProp::PrivateName(_) => return self.unsupported("a private field"),
        };
        self.visit(member.prop.span())?;
        Ok([object, key])
    }

    fn member(&mut self, member: &'a MemberExpr, end: Option<Label>, optional: bool) -> Lowered<Val<'a>> {
        let [object, key] = self.reference(member, end, optional)?;
        self.get(&object, &key)
    }

    fn invoke(
        &mut self,
        whole: &'a Expr,
        callee: &'a Expr,
        arguments: &'a [ExprOrSpread],
        end: Option<Label>,
        optional: bool,
    ) -> Lowered<Val<'a>> {
        let skip = end.filter(|_| optional);
        let [object, key] = match callee {
            Expr::Member(member) => self.reference(member, None, false)?,
            Expr::OptChain(chain) if let OptChainBase::Member(member) = &*chain.base => match end {
                Some(_) => self.reference(member, end, chain.optional)?,
                None => return self.unsupported("a call of an optional chain in parentheses"),
            },
            _ => {
                let function = if callee.is_opt_chain() { self.link(callee, end)? } else { self.expression(callee)? };
                self.skip_if_missing(&function, skip)?;
                let arguments = self.arguments(arguments)?;
                self.visit(whole.span())?;
                return self.call(&function, arguments);
            }
        };
        let (at, user_at) = (self.at, self.user_at);
        if let (Val::Function(_), Some(how @ ("call" | "apply"))) = (&object, self.name_of(&key).as_deref()) {
            return self.arguments(arguments).and_then(|arguments| self.call_through(&object, how, arguments));
        }
        self.with_method(&object, &key, &mut |this, function, receiver| {
            this.skip_if_missing(&function, skip)?;
            let arguments = this.arguments(arguments)?;
            (this.at, this.user_at) = (at, user_at);
            match (&function, receiver) {
                (Val::Builtin(_), Some(receiver)) => this.call(&function, arguments.after(receiver.clone())),
                (Val::Plain(_) | Val::Cell(_), Some(receiver)) => this.call_data(&function, Some(receiver), arguments),
                _ => this.call(&function, arguments),
            }
        })
    }

    fn literal(&mut self, literal: &'a Lit) -> Lowered<Val<'a>> {
        let t = self.t;
        match literal {
            Lit::Str(text) => Ok(self.text(Str(text.value.to_ill_formed_utf16().collect()))),
            Lit::Bool(value) => Ok(self.boolean(t.bool(value.value))),
            Lit::Null(_) => Ok(self.plain(t.intern(Node::Null), Shape::of(Kinds::NULL))),
            Lit::Num(number) => Ok(self.number(t.num(number.value))),
            Lit::BigInt(big) => self.call_opaque("bigint", &|_| format!("{}n", big.value), Type::BigInt, true, &[]),
            Lit::Regex(regex) => self.regex(&regex.exp, &regex.flags),
            Lit::JSXText(_) => self.unsupported("JSX"),
        }
    }

    fn template(&mut self, template: &'a Tpl) -> Lowered<Val<'a>> {
        let mut text = self.t.str("");
        for (at, piece) in template.quasis.iter().enumerate() {
            let cooked = Str(piece.cooked.iter().flat_map(|cooked| cooked.to_ill_formed_utf16()).collect());
            text = self.append(text, self.t.str(cooked));
            if let Some(expr) = template.exprs.get(at) {
                let part = self.expression(expr).and_then(|value| self.stringify(&value))?;
                text = self.append(text, part);
            }
        }
        Ok(self.string(text))
    }

    pub(super) fn empty(&mut self, kind: Kind) -> Val<'a> {
        let (sort, inner) = match kind {
            Kind::Array => (Sort::List, Inner::tuple([])),
            Kind::Set => (Sort::List, Inner::default()),
            Kind::Map => (Sort::Entries, Inner::default()),
            _ => (Sort::Fields, Inner::default()),
        };
        self.allocate(kind, self.t.initial(sort), inner)
    }

    pub(super) fn array_of(&mut self, items: &[Val<'a>]) -> Lowered<Val<'a>> {
        let array = self.empty(Kind::Array);
        items.iter().try_for_each(|item| self.push(&array, item.clone()))?;
        Ok(array)
    }

    pub(super) fn push(&mut self, array: &Val<'a>, item: Val<'a>) -> Lowered<()> {
        let item = self.as_data(item)?;
        self.write(array, Kind::Array, &Edit::Add(item))
    }

    /// Makes the array that a pack stands for.
    pub(super) fn as_data(&mut self, value: Val<'a>) -> Lowered<Val<'a>> {
        if let Val::Pack(items) = value { self.array_of(&items) } else { Ok(value) }
    }

    fn array_literal(&mut self, literal: &'a ArrayLit) -> Lowered<Val<'a>> {
        self.limit_literal(literal.elems.len())?;
        let array = self.empty(Kind::Array);
        for element in &literal.elems {
            let Some(element) = element else { return self.unsupported("a hole in an array literal") };
            let value = self.expression(&element.expr)?;
            match element.spread {
                Some(_) => drop(self.call_helper("spread", vec![array.clone(), value])?),
                None => self.push(&array, value)?,
            }
        }
        Ok(array)
    }

    fn limit_literal(&self, entries: usize) -> Lowered<()> {
        let too_long = || self.refusal(Code::TooComplex, format!("a literal has more than {LONGEST_LITERAL} entries"));
        if entries > LONGEST_LITERAL { Err(too_long()) } else { Ok(()) }
    }

    pub(super) fn property_name(&mut self, name: &'a PropName) -> Lowered<Val<'a>> {
        match name {
            PropName::Ident(name) => Ok(self.text(name.sym.as_str().into())),
            PropName::Str(name) => Ok(self.text(Str(name.value.to_ill_formed_utf16().collect()))),
            PropName::Num(name) => Ok(self.number(self.t.num(name.value))),
            PropName::Computed(name) => self.expression(&name.expr),
            PropName::BigInt(_) => self.unsupported("a bigint as a key"),
        }
    }

    fn object_literal(&mut self, literal: &'a ObjectLit) -> Lowered<Val<'a>> {
        self.limit_literal(literal.props.len())?;
        let object = self.empty(Kind::Object);
        let mut early = None;
        for entry in &literal.props {
            match entry {
                PropOrSpread::Spread(spread) => {
                    let source = self.expression(&spread.expr)?;
                    if let [_, PropOrSpread::Prop(next)] = &literal.props[..] {
                        early = self.before_spread(&source, next)?;
                    }
                    self.merge(&object, &source)?;
                }
                PropOrSpread::Prop(property) => {
                    let edit = early.take().map_or_else(|| self.property(property), Ok)?;
                    self.write(&object, Kind::Object, &edit)?;
                }
            }
        }
        Ok(object)
    }

    fn property(&mut self, property: &'a Prop) -> Lowered<Edit<'a>> {
        match property {
            Prop::Shorthand(ident) => {
                Ok(Edit::Set(self.property_key(&self.text(ident.sym.as_str().into()))?, self.variable(&ident.to_id())?))
            }
            Prop::KeyValue(property) => {
                let key = self.property_name(&property.key).and_then(|name| self.property_key(&name))?;
                if !property.key.is_computed() && key.name() == Some(&"__proto__".into()) {
                    return self.unsupported("`__proto__` in an object literal");
                }
                Ok(Edit::Set(key, self.expression(&property.value)?))
            }
            _ => self.unsupported("a method or an accessor"),
        }
    }

    /// In `{ ...groups, [key]: [...groups[key], x] }` the spread would take the groups away before one is read. A spread
    /// has no effects, so the property may go first if it leaves the source as it is.
    fn before_spread(&mut self, source: &Val<'a>, property: &'a Prop) -> Lowered<Option<Edit<'a>>> {
        let before = self.read(source)?;
        let owns_objects = before.shape.fresh.values().any(|fresh| !fresh.inner.any().fresh.is_empty());
        if !owns_objects || !before.shape.kinds.is_empty() {
            return Ok(None);
        }
        let (saved, user_at) = (self.save(), self.user_at);
        let edit = self.property(property)?;
        if self.read(source).is_ok_and(|after| self.t.untyped(after.term) == self.t.untyped(before.term)) {
            return Ok(Some(edit));
        }
        self.restore(&saved);
        self.user_at = user_at;
        Ok(None)
    }

    /// `{...source}`, into a new object.
    pub(super) fn merge(&mut self, object: &Val<'a>, source: &Val<'a>) -> Lowered<()> {
        self.by_kind(source, "spreading", &[Kinds::RECORD, Kinds::NUMERIC], &mut |this, kinds| {
            if kinds == Kinds::RECORD {
                this.write(object, Kind::Object, &Edit::Extend(source.clone(), kinds))?;
            }
            Ok(this.undefined())
        })
        .map(drop)
    }
}
