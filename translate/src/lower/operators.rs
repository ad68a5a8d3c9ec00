//! Unary and binary operators. On operands that would run code, such as objects and bigints, they are opaque.

use faithful_ir::{Element, Kind, Primitive as P, Slot, Type};
use swc_ecma_ast::{BinaryOp, Expr, UnaryExpr, UnaryOp};

use super::{
    Lowerer,
    conversions::CONVERTIBLE,
    declared::union,
    kinds::Kinds,
    refusal::{Code, Lowered},
    shape::{Hold, Shape},
    state::Val,
    term::Term,
};

const TEXTUAL: Kinds = Kinds::STR.or(Kinds::INHERITED);

impl<'a> Lowerer<'a> {
    pub(super) fn unary(&mut self, unary: &'a UnaryExpr) -> Lowered<Val<'a>> {
        let t = self.t;
        match (unary.op, &*unary.arg) {
            (UnaryOp::Bang, operand) => return self.condition(operand).map(|holds| self.boolean(t.not(holds))),
            (UnaryOp::Delete, Expr::Member(member)) => {
                let [object, key] = self.reference(member, None, false)?;
                return self.delete(&object, &key);
            }
            (UnaryOp::Delete, _) => return self.unsupported("this `delete`"),
            _ => {}
        }
        let operand = self.expression(&unary.arg)?;
        match unary.op {
            UnaryOp::TypeOf => self.type_of(&operand),
            UnaryOp::Plus => self.numeric(&operand).map(|number| self.number(number)),
            UnaryOp::Minus | UnaryOp::Tilde => {
                self.by_kind(&operand, "negating", &[CONVERTIBLE, Kinds::ALL], &mut |this, kinds| match (
                    kinds, unary.op,
                ) {
                    (CONVERTIBLE, UnaryOp::Minus) => this.numeric(&operand).map(|a| this.number(t.apply(P::Neg, [a]))),
                    (CONVERTIBLE, _) => {
                        this.numeric(&operand).map(|a| this.number(t.apply(P::BitXor, [a, t.num(-1.0)])))
                    }
                    (_, op) => {
                        let is_big = this.kinds(&operand)? == Kinds::BIGINT;
                        let result = if is_big { Type::BigInt } else { union([Type::Number, Type::BigInt]) };
                        let operands = std::slice::from_ref(&operand);
                        this.call_opaque(op.as_str(), &|a| format!("{op}{}", a[0]), result, is_big, operands)
                    }
                })
            }
            _ => Ok(self.undefined()),
        }
    }

    fn type_of(&mut self, operand: &Val<'a>) -> Lowered<Val<'a>> {
        let t = self.t;
        let names = [
            (Kinds::UNDEFINED, "undefined"),
            (Kinds::BOOL, "boolean"),
            (Kinds::NUM, "number"),
            (Kinds::STR, "string"),
            (Kinds::BIGINT, "bigint"),
            (Kinds::SYMBOL, "symbol"),
            (Kinds::FUNCTION, "function"),
        ];
        let mut name = t.str("object");
        if self.kinds(operand)?.meets(Kinds::INHERITED) {
            let is_prototype =
                t.apply(P::Same, [self.read(operand)?.term, t.apply(P::OfInherited, [t.str("__proto__")])]);
            name = t.choose(t.and(self.is(operand, Kinds::INHERITED)?, t.not(is_prototype)), t.str("function"), name);
        }
        for (kinds, text) in names {
            name = t.choose(self.is(operand, kinds)?, t.str(text), name);
        }
        Ok(self.string(name))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: &Val<'a>, b: &Val<'a>) -> Lowered<Val<'a>> {
        let t = self.t;
        let holds = match op {
            BinaryOp::EqEqEq => self.strictly_equal(a, b)?,
            BinaryOp::NotEqEq => t.not(self.strictly_equal(a, b)?),
            BinaryOp::EqEq => self.loosely_equal(a, b)?,
            BinaryOp::NotEq => t.not(self.loosely_equal(a, b)?),
            BinaryOp::In => return self.contains(b, a, true),
            BinaryOp::InstanceOf => return self.instance_of(a, b),
            _ => {
                let compares = matches!(op, BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq);
                let simple = if compares { Kinds::SIMPLE } else { CONVERTIBLE };
                let modelled = |this: &mut Self| {
                    this.narrow(a, simple)?;
                    this.narrow(b, simple)?;
                    if compares { this.order(op, a, b) } else { this.arithmetic(op, a, b) }
                };
                let both = t.and(self.is(a, simple)?, self.is(b, simple)?);
                return self.branch(both, modelled, |this| this.opaque_binary(op, a, b, compares));
            }
        };
        Ok(self.boolean(holds))
    }

    fn opaque_binary(&mut self, op: BinaryOp, a: &Val<'a>, b: &Val<'a>, compares: bool) -> Lowered<Val<'a>> {
        let (left, right) = (self.kinds(a)?, self.kinds(b)?);
        let both_big = (left | right) == Kinds::BIGINT;
        let result = match op {
            _ if compares => Type::Boolean,
            _ if both_big => Type::BigInt,
            BinaryOp::Add if left == Kinds::STR || right == Kinds::STR => Type::String,
            BinaryOp::Add => union([Type::Number, Type::BigInt, Type::String]),
            // Mixing a bigint with a number throws.
            _ if left.within(CONVERTIBLE) || right.within(CONVERTIBLE) => Type::Number,
            _ => union([Type::Number, Type::BigInt]),
        };
        let total = (compares && (left | right).within(CONVERTIBLE | Kinds::BIGINT))
            || (both_big && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul));
        self.call_opaque(op.as_str(), &|x| format!("{} {op} {}", x[0], x[1]), result, total, &[a.clone(), b.clone()])
    }

    fn arithmetic(&mut self, op: BinaryOp, a: &Val<'a>, b: &Val<'a>) -> Lowered<Val<'a>> {
        let t = self.t;
        let primitive = match op {
            BinaryOp::Add => {
                let concatenate = |this: &mut Self| {
                    let (a, b) = (this.stringify(a)?, this.stringify(b)?);
                    Ok(this.string(this.append(a, b)))
                };
                let add = |this: &mut Self| {
                    [a, b].into_iter().try_for_each(|operand| this.narrow(operand, Kinds::NUMERIC))?;
                    this.on_numbers(P::Add, a, b).map(|sum| this.number(sum))
                };
                return self.branch(t.or(self.is(a, TEXTUAL)?, self.is(b, TEXTUAL)?), concatenate, add);
            }
            BinaryOp::Sub => P::Sub,
            BinaryOp::Mul => P::Mul,
            BinaryOp::Div => P::Div,
            BinaryOp::Mod => P::Rem,
            BinaryOp::BitAnd => P::BitAnd,
            BinaryOp::BitOr => P::BitOr,
            BinaryOp::BitXor => P::BitXor,
            BinaryOp::LShift => P::Shl,
            BinaryOp::RShift => P::Shr,
            BinaryOp::ZeroFillRShift => P::Ushr,
            _ => {
                let (base, exponent) = (self.numeric(a)?, self.numeric(b)?);
                // Every engine gives small powers of two exactly.
                if let (Some(2.0), Some(exponent @ 0..=64)) = (t.as_num(base), t.as_index(exponent)) {
                    return Ok(self.number(t.num((1u128 << exponent) as f64)));
                }
                let operands = [self.number(base), self.number(exponent)];
                return self.call_opaque("**", &|x| format!("{} ** {}", x[0], x[1]), Type::Number, true, &operands);
            }
        };
        self.on_numbers(primitive, a, b).map(|result| self.number(result))
    }

    fn on_numbers(&mut self, primitive: P, a: &Val<'a>, b: &Val<'a>) -> Lowered<Term> {
        Ok(self.t.apply(primitive, [self.numeric(a)?, self.numeric(b)?]))
    }

    fn order(&mut self, op: BinaryOp, a: &Val<'a>, b: &Val<'a>) -> Lowered<Val<'a>> {
        let t = self.t;
        let (low, high) = if matches!(op, BinaryOp::Gt | BinaryOp::GtEq) { (b, a) } else { (a, b) };
        let is_strict = matches!(op, BinaryOp::Lt | BinaryOp::Gt);
        let texts = |this: &mut Self| {
            let [low, high] = [this.read(low)?, this.read(high)?].map(|data| t.unboxed(Kind::Str, data.term));
            Ok(this.boolean(if is_strict {
                t.apply(P::StrLt, [low, high])
            } else {
                t.not(t.apply(P::StrLt, [high, low]))
            }))
        };
        let numbers = |this: &mut Self| {
            // `undefined` is NaN, which is in no order with anything.
            if (this.kinds(a)? | this.kinds(b)?).within(Kinds::STR | Kinds::UNDEFINED) {
                return Ok(this.boolean(t.bool(false)));
            }
            this.on_numbers(if is_strict { P::Lt } else { P::Le }, low, high).map(|holds| this.boolean(holds))
        };
        self.branch(t.and(self.is(a, Kinds::STR)?, self.is(b, Kinds::STR)?), texts, numbers)
    }

    pub(super) fn strictly_equal(&mut self, a: &Val<'a>, b: &Val<'a>) -> Lowered<Term> {
        let t = self.t;
        let common = self.kinds(a)? & self.kinds(b)?;
        if common == Kinds::NUM {
            let [a, b] = [self.read(a)?, self.read(b)?].map(|data| t.unboxed(Kind::Num, data.term));
            return Ok(t.apply(P::NumEq, [a, b]));
        }
        let same = self.same(a, b)?;
        if !common.meets(Kinds::NUM) {
            return Ok(same);
        }
        let is_nan = t.and(self.is(a, Kinds::NUM)?, t.apply(P::IsNaN, [t.unboxed(Kind::Num, self.read(a)?.term)]));
        Ok(t.and(same, t.not(is_nan)))
    }

    /// SameValueZero
    pub(super) fn same(&mut self, a: &Val<'a>, b: &Val<'a>) -> Lowered<Term> {
        let t = self.t;
        let common = self.kinds(a)? & self.kinds(b)?;
        let both = |this: &Self, kinds| Ok(t.and(this.is(a, kinds)?, this.is(b, kinds)?));
        if common.within(Kinds::NULLISH) {
            return Ok(t.or(both(self, Kinds::UNDEFINED)?, both(self, Kinds::NULL)?));
        }
        let (x, y) = (self.read(a)?, self.read(b)?);
        // A callback can hand a new object back, and a caller can pass a module constant in.
        let may_come_back = |made: &Shape, given: &Shape| {
            let is_outside = self.plan.slots.contains(&Slot::Calls) || made.weakest_hold() >= Hold::Pinned;
            is_outside && made.fresh_kinds().meets(given.kinds)
        };
        if x.shape.fresh_kinds().meets(y.shape.fresh_kinds())
            || may_come_back(&x.shape, &y.shape)
            || may_come_back(&y.shape, &x.shape)
        {
            return match a == b {
                true => Ok(t.bool(true)),
                false => {
                    Err(self.refusal(Code::FreshIdentity, "objects that the function made are compared by identity"))
                }
            };
        }
        Ok(match common.only() {
            Some(kind @ (Kind::Str | Kind::Bool)) => {
                let [x, y] = [x, y].map(|data| t.unboxed(kind, data.term));
                let equal = match t.as_bool(y) {
                    _ if kind == Kind::Str => t.apply(P::StrEq, [x, y]),
                    Some(_) => t.choose(y, x, t.not(x)),
                    None => t.choose(x, y, t.not(y)),
                };
                t.and(both(self, common)?, equal)
            }
            _ if x.shape.fresh.is_empty() && y.shape.fresh.is_empty() => t.apply(P::Same, [x.term, y.term]),
            // `Same` takes all new objects for one, so two of different kinds are told apart first.
            _ => t.and(both(self, common)?, t.apply(P::Same, [x.term, y.term])),
        })
    }

    fn loosely_equal(&mut self, a: &Val<'a>, b: &Val<'a>) -> Lowered<Term> {
        let t = self.t;
        let (left, right) = (self.kinds(a)?, self.kinds(b)?);
        let missing = t.and(self.is(a, Kinds::NULLISH)?, self.is(b, Kinds::NULLISH)?);
        if left.within(Kinds::NULLISH) || right.within(Kinds::NULLISH) {
            return Ok(missing);
        }
        if ((left | right) - Kinds::NULLISH).len() == 1 {
            return Ok(t.or(missing, self.strictly_equal(a, b)?));
        }
        self.identity(a)?;
        self.identity(b)?;
        let total = (left | right).within(Kinds::SIMPLE);
        let equal = self.call_opaque(
            "==",
            &|x| format!("{} == {}", x[0], x[1]),
            Type::Boolean,
            total,
            &[a.clone(), b.clone()],
        )?;
        self.truthy(&equal)
    }

    fn instance_of(&mut self, value: &Val<'a>, class: &Val<'a>) -> Lowered<Val<'a>> {
        let Val::Builtin(class) = class else { return self.unsupported("`instanceof` with a class of the user's") };
        if let Val::Host(host) = value {
            return Ok(self.boolean(self.t.bool(host.class == &**class || &**class == "Object")));
        }
        let typed = Element::ALL.into_iter().find(|element| element.class() == **class);
        let kinds = match &**class {
            "Array" => Kinds::ARRAY,
            "Map" => Kinds::MAP,
            "Set" => Kinds::SET,
            "Error" => Kinds::ERROR,
            "Function" => Kinds::FUNCTION,
            "Object" => Kinds::ALL - Kinds::PRIMITIVE - Kinds::BARE,
            "Date" | "RegExp" | "URL" | "Symbol" | "Promise" | "ArrayBuffer" | "DataView" | "WeakMap" | "WeakSet"
            | "Number" | "String" | "Boolean" => Kinds::NONE,
            _ if let Some(element) = typed => Kind::Typed(element).into(),
            _ => return Err(self.refusal(Code::Builtin, format!("`instanceof {class}` has no model"))),
        };
        let unknown = Kinds::EXOTIC | Kinds::INHERITED;
        self.by_kind(value, "testing", &[Kinds::ALL - unknown, unknown], &mut |this, group| match group == unknown {
            true => {
                let operands = std::slice::from_ref(value);
                this.call_opaque(
                    "instanceof",
                    &|a| format!("{} instanceof {class}", a[0]),
                    Type::Boolean,
                    true,
                    operands,
                )
            }
            false => this.is(value, kinds).map(|holds| this.boolean(holds)),
        })
    }
}
