//! Assignments, and the patterns of declarations and parameters.

use faithful_ir::Kind;
use swc_ecma_ast::{
    ArrayPat, AssignExpr, AssignTarget, AssignTargetPat, BinaryOp, Expr, Id, ObjectPat, ObjectPatProp, Pat,
    SimpleAssignTarget, UpdateExpr, UpdateOp,
};

use super::{Lowerer, kinds::Kinds, refusal::Lowered, state::Val, writes::Edit};

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Declare,
    Assign,
}

/// The left side of an assignment, already evaluated.
enum Place<'a> {
    Variable(Id),
    Member([Val<'a>; 2]),
}

impl<'a> Lowerer<'a> {
    fn place(&mut self, expr: &'a Expr) -> Lowered<Place<'a>> {
        match expr {
            Expr::Ident(ident) => Ok(Place::Variable(ident.to_id())),
            Expr::Member(member) => self.reference(member, None, false).map(Place::Member),
            _ => self.unsupported("this assignment"),
        }
    }

    fn fetch(&mut self, place: &Place<'a>) -> Lowered<Val<'a>> {
        match place {
            Place::Variable(id) => self.variable(id),
            Place::Member([object, key]) => self.get(object, key),
        }
    }

    fn put(&mut self, place: &Place<'a>, value: Val<'a>) -> Lowered<Val<'a>> {
        let value = self.storable(value)?;
        match place {
            Place::Variable(id) => self.assign(id, value.clone())?,
            Place::Member([object, key]) => self.set(object, key, &value)?,
        }
        Ok(value)
    }

    pub(super) fn assignment(&mut self, assignment: &'a AssignExpr) -> Lowered<Val<'a>> {
        let place = match &assignment.left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(ident)) => Place::Variable(ident.to_id()),
            AssignTarget::Simple(SimpleAssignTarget::Member(member)) => {
                Place::Member(self.reference(member, None, false)?)
            }
            AssignTarget::Pat(AssignTargetPat::Array(pattern)) => {
                let value = self.elements_of(&assignment.right)?;
                return self.bind_array(pattern, &value, Binding::Assign).map(|()| value);
            }
            AssignTarget::Pat(AssignTargetPat::Object(pattern)) => {
                let value = self.expression(&assignment.right)?;
                return self.bind_object(pattern, &value, Binding::Assign).map(|()| value);
            }
            _ => return self.unsupported("this assignment"),
        };
        let store = |this: &mut Self, value| this.visit(assignment.span).and_then(|()| this.put(&place, value));
        let Some(op) = assignment.op.to_update() else {
            let value = self.expression(&assignment.right)?;
            return store(self, value);
        };
        let old = self.fetch(&place)?;
        if op.may_short_circuit() {
            return self.short_circuit(op, old, |this| {
                this.expression(&assignment.right).and_then(|value| store(this, value))
            });
        }
        let operand = self.expression(&assignment.right)?;
        let value = self.binary(op, &old, &operand)?;
        store(self, value)
    }

    pub(super) fn update(&mut self, update: &'a UpdateExpr) -> Lowered<Val<'a>> {
        let place = self.place(&update.arg)?;
        let old = self.fetch(&place)?;
        let op = if update.op == UpdateOp::PlusPlus { BinaryOp::Add } else { BinaryOp::Sub };
        self.by_kind(&old, "counting with", &[Kinds::SIMPLE | Kinds::INHERITED], &mut |this, _| {
            let old = this.numeric(&old).map(|old| this.number(old))?;
            let new = this.binary(op, &old, &this.number(this.t.num(1.0)))?;
            this.put(&place, new).map(|new| if update.prefix { new } else { old })
        })
    }

    /// The value that a pattern is about to take apart.
    pub(super) fn source_for(&mut self, pattern: &Pat, source: &'a Expr) -> Lowered<Val<'a>> {
        match pattern {
            Pat::Array(_) => self.elements_of(source),
            _ => self.expression(source),
        }
    }

    /// `[a, b] = [b, a]` makes no array, which would take over both objects.
    fn elements_of(&mut self, source: &'a Expr) -> Lowered<Val<'a>> {
        let plain =
            |element: &'a Option<swc_ecma_ast::ExprOrSpread>| element.as_ref().filter(|one| one.spread.is_none());
        match source.as_array().and_then(|array| array.elems.iter().map(plain).collect::<Option<Vec<_>>>()) {
            Some(all) => all.iter().map(|one| self.expression(&one.expr)).collect::<Lowered<_>>().map(Val::Pack),
            None => self.expression(source),
        }
    }

    pub(super) fn bind(&mut self, pattern: &'a Pat, value: Val<'a>, binding: Binding) -> Lowered<()> {
        self.bind_later(pattern, binding, |_| Ok(value))
    }

    /// The target of `[a[i]] = xs` is evaluated before its value is fetched.
    fn bind_later(
        &mut self,
        pattern: &'a Pat,
        binding: Binding,
        value: impl FnOnce(&mut Self) -> Lowered<Val<'a>>,
    ) -> Lowered<()> {
        let (pattern, default) = match pattern {
            Pat::Assign(with_default) => (&*with_default.left, Some(&*with_default.right)),
            _ => (pattern, None),
        };
        let place = pattern.as_expr().map(|expr| self.place(expr)).transpose()?;
        let value = value(self).and_then(|value| self.or_default(value, default))?;
        match (pattern, place) {
            (_, Some(place)) => self.put(&place, value).map(drop),
            (Pat::Ident(ident), _) => self.bind_name(&ident.to_id(), value, binding),
            (Pat::Array(pattern), _) => self.bind_array(pattern, &value, binding),
            (Pat::Object(pattern), _) => {
                self.as_data(value).and_then(|value| self.bind_object(pattern, &value, binding))
            }
            _ => self.unsupported("this pattern"),
        }
    }

    fn bind_name(&mut self, id: &Id, value: Val<'a>, binding: Binding) -> Lowered<()> {
        match binding {
            Binding::Declare => self.storable(value).map(|value| self.initialize(id, value)),
            Binding::Assign => self.assign(id, value),
        }
    }

    fn or_default(&mut self, value: Val<'a>, default: Option<&'a Expr>) -> Lowered<Val<'a>> {
        let Some(default) = default else { return Ok(value) };
        let keep = |this: &mut Self| this.narrow(&value, Kinds::ALL - Kinds::UNDEFINED).map(|()| value.clone());
        self.branch(self.is(&value, Kinds::UNDEFINED)?, |this| this.expression(default), keep)
    }

    fn bind_array(&mut self, pattern: &'a ArrayPat, value: &Val<'a>, binding: Binding) -> Lowered<()> {
        let source = match value {
            Val::Pack(_) => value.clone(),
            _ => self.call_helper("indexable", vec![value.clone()])?,
        };
        for (at, element) in pattern.elems.iter().enumerate() {
            match (element, &source) {
                (None, _) => {}
                (Some(Pat::Rest(rest)), Val::Pack(items)) => {
                    self.bind_later(&rest.arg, binding, |this| this.array_of(items.get(at..).unwrap_or_default()))?;
                }
                (Some(Pat::Rest(rest)), _) => self.bind_later(&rest.arg, binding, |this| {
                    this.call_helper("remainder", vec![source.clone(), this.number(this.t.num(at as f64))])
                })?,
                (Some(element), _) => self.bind_later(element, binding, |this| this.item(&source, at))?,
            }
        }
        Ok(())
    }

    fn bind_object(&mut self, pattern: &'a ObjectPat, value: &Val<'a>, binding: Binding) -> Lowered<()> {
        self.guard(self.is(value, Kinds::NULLISH)?, |this| this.fail("TypeError"))?;
        let mut used = Vec::new();
        for property in &pattern.props {
            match property {
                ObjectPatProp::KeyValue(property) => {
                    let key = self.property_name(&property.key)?;
                    self.bind_later(&property.value, binding, |this| this.get(value, &key))?;
                    used.push(key);
                }
                ObjectPatProp::Assign(property) => {
                    let key = self.text(property.key.sym.as_str().into());
                    let field =
                        self.get(value, &key).and_then(|field| self.or_default(field, property.value.as_deref()))?;
                    self.bind_name(&property.key.to_id(), field, binding)?;
                    used.push(key);
                }
                ObjectPatProp::Rest(rest) => self.bind_later(&rest.arg, binding, |this| {
                    let others = this.empty(Kind::Object);
                    this.merge(&others, value)?;
                    for key in &used {
                        let key = this.property_key(key)?;
                        this.write(&others, Kind::Object, &Edit::Delete(key))?;
                    }
                    Ok(others)
                })?,
            }
        }
        Ok(())
    }
}
