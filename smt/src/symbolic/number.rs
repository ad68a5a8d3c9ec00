//! JavaScript numbers. One that is known to be a small integer stays an integer, where arithmetic is exact and cheap.

use super::Merge;
use crate::term::{
    FALSE, Op, Range, Rounded, TRUE, Term, Terms,
    double::{self, Doubles, NAN, NEGATIVE_ZERO, Toward},
};

/// Every integer in here is a double.
const EXACT: Range = Range::new(-(1 << 53), 1 << 53);

const SMALL: Range = Range::new(-Range::UINT32.high, Range::UINT32.high);

fn is_small(t: &Terms, double: Term) -> Term {
    t.within(double, Range::new(double::ordinal(SMALL.low as f64), double::ordinal(SMALL.high as f64)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    /// Whether it is `integer`. If not it is `double`, which may still be an integer.
    pub whole: Term,
    integer: Term,
    /// Only where `integer` is 0.
    negative_zero: Term,
    double: Term,
    /// `double` is known to be no integer below 2^32 in magnitude.
    apart: bool,
    quotient: Option<Quotient>,
}

/// Where `valid`, the number is the quotient of a natural below 2^53 and a positive integer. Its rounding error is
/// then too small to cross an integer, so `Math.floor` of it is integer division.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Quotient {
    valid: Term,
    dividend: Term,
    divisor: Term,
}

impl Number {
    pub fn constant(t: &Terms, value: f64) -> Self {
        if value.fract() == 0.0 && value.abs() <= EXACT.high as f64 {
            Self::whole(t, t.int(value as i128), (value == 0.0 && value.is_sign_negative()).into())
        } else {
            Self::of_double(t, t.int(double::ordinal(value)))
        }
    }

    pub fn of_integer(t: &Terms, integer: Term) -> Self {
        Self::whole(t, integer, FALSE)
    }

    pub fn of_double(t: &Terms, double: Term) -> Self {
        Self {
            whole: FALSE,
            integer: t.int(0),
            negative_zero: FALSE,
            double,
            apart: t.constant(double) == Some(NAN),
            quotient: None,
        }
    }

    /// Any double but the integers below 2^32 in magnitude, which become 2^32.
    pub fn apart(t: &Terms, double: Term) -> Self {
        let is_small = t.and(is_small(t, double), Doubles(t).is_integer(double));
        Self { apart: true, ..Self::of_double(t, t.ite(is_small, t.int(double::ordinal(2f64.powi(32))), double)) }
    }

    /// `negative` is the sign that the integer has if it is 0.
    pub fn whole(t: &Terms, integer: Term, negative: Term) -> Self {
        let negative_zero = if negative == FALSE { FALSE } else { t.and(negative, t.is(integer, 0)) };
        Self { whole: TRUE, integer, negative_zero, double: t.int(NAN), apart: true, quotient: None }
    }

    /// The ordinal.
    pub fn to_double(self, t: &Terms) -> Term {
        if self.whole == FALSE {
            return self.double;
        }
        let whole = t.ite(self.negative_zero, t.int(NEGATIVE_ZERO), Doubles(t).of_integer(self.integer));
        t.ite(self.whole, whole, self.double)
    }

    pub fn read(self, values: &crate::term::Valuation) -> f64 {
        match (values.holds(self.whole), values.holds(self.negative_zero)) {
            (true, true) => -0.0,
            (true, false) => values.of(self.integer) as f64,
            _ => double::from_ordinal(values.of(self.double)),
        }
    }

    /// The same number wherever `path` holds.
    pub fn given(self, t: &Terms, path: Term) -> Self {
        match t.given(path, self.whole) {
            TRUE => Self { whole: TRUE, double: t.int(NAN), ..self },
            FALSE => Self { quotient: self.quotient, ..Self::of_double(t, self.double) },
            _ => self,
        }
    }

    pub fn is_nan(self, t: &Terms) -> Term {
        t.and(!self.whole, Doubles(t).is_nan(self.double))
    }

    pub fn is_finite(self, t: &Terms) -> Term {
        t.or(self.whole, Doubles(t).is_finite(self.double))
    }

    pub fn is_integer(self, t: &Terms) -> Term {
        let may_be = if self.apart { !is_small(t, self.double) } else { TRUE };
        t.or(self.whole, t.and(may_be, Doubles(t).is_integer(self.double)))
    }

    pub fn without_negative_zero(self, t: &Terms) -> Self {
        Self { negative_zero: FALSE, double: Doubles(t).without_negative_zero(self.double), ..self }
    }

    /// `Object.is`
    pub fn identical(self, t: &Terms, other: Self) -> Term {
        if self == other {
            return TRUE;
        }
        let whole = t.and(t.eq(self.integer, other.integer), t.iff(self.negative_zero, other.negative_zero));
        if self.is_whole_or_nan(t) && other.is_whole_or_nan(t) {
            return t.ite(self.whole, t.and(other.whole, whole), !other.whole);
        }
        self.split(t, other, whole, |x, y| t.eq(x, y))
    }

    /// SameValueZero
    pub fn same(self, t: &Terms, other: Self) -> Term {
        self.without_negative_zero(t).identical(t, other.without_negative_zero(t))
    }

    pub fn equals(self, t: &Terms, other: Self) -> Term {
        let integers = t.eq(self.integer, other.integer);
        // This is what makes `x === (x | 0)` cheap.
        let misses = |a: Self, b: Self| a.apart && b.whole == TRUE && t.within(b.integer, SMALL) == TRUE;
        if misses(self, other) || misses(other, self) {
            return t.all([self.whole, other.whole, integers]);
        }
        self.split(t, other, integers, |x, y| Doubles(t).eq(x, y))
    }

    pub fn lt(self, t: &Terms, other: Self) -> Term {
        self.split(t, other, t.lt(self.integer, other.integer), |x, y| Doubles(t).lt(x, y))
    }

    pub fn le(self, t: &Terms, other: Self) -> Term {
        self.split(t, other, !t.lt(other.integer, self.integer), |x, y| Doubles(t).le(x, y))
    }

    /// `Math.min` or `Math.max`.
    pub fn extreme(self, t: &Terms, op: Op, other: Self) -> Self {
        let negative = match op {
            Op::Min => t.or(self.negative_zero, other.negative_zero),
            _ => t.and(self.is_negative(t), other.is_negative(t)),
        };
        let whole = Self::whole(t, t.binary(op, self.integer, other.integer), negative);
        self.split(t, other, whole, |x, y| Self::of_double(t, Doubles(t).extreme(op, x, y)))
    }

    pub fn negate(self, t: &Terms) -> Self {
        let whole = Self::whole(t, t.negate(self.integer), !self.negative_zero);
        Self::merge(t, self.whole, &whole, &Self::of_double(t, Doubles(t).negate(self.double)))
    }

    pub fn abs(self, t: &Terms) -> Self {
        let whole = Self::of_integer(t, t.abs(self.integer));
        Self::merge(t, self.whole, &whole, &Self::of_double(t, Doubles(t).abs(self.double)))
    }

    pub fn round(self, t: &Terms, toward: Toward) -> Self {
        let general = Self { double: Doubles(t).round(toward, self.double), apart: false, quotient: None, ..self };
        let Some(Quotient { valid, dividend, divisor }) = self.quotient.filter(|_| toward != Toward::Nearest) else {
            return general;
        };
        let dividend = if toward == Toward::Up { t.add(dividend, t.by(Op::Sub, divisor, 1)) } else { dividend };
        let integer = t.by(Op::Min, t.binary(Op::Quotient, dividend, divisor), EXACT.high);
        Self::merge(t, valid, &Self::of_integer(t, integer), &general)
    }

    pub fn arithmetic(self, t: &Terms, op: Rounded, other: Self) -> Self {
        let rounded = |x, y| Self::of_double(t, Doubles(t).rounded(op, x, y));
        let general = || rounded(self.to_double(t), other.to_double(t));
        if self.whole == FALSE || other.whole == FALSE {
            return general();
        }
        let (a, b) = (self.integer, other.integer);
        let (integer, negative) = match op {
            Rounded::Add => (t.add(a, b), t.and(self.negative_zero, other.negative_zero)),
            Rounded::Sub => (t.sub(a, b), t.and(self.negative_zero, !other.negative_zero)),
            Rounded::Mul => (t.binary(Op::Mul, a, b), !t.iff(self.is_negative(t), other.is_negative(t))),
            Rounded::Rem => {
                let rest = t.binary(Op::Remainder, t.abs(a), t.by(Op::Max, t.abs(b), 1));
                let whole = Self::whole(t, t.ite(t.below(a, 0), t.negate(rest), rest), self.is_negative(t));
                let whole = Self::merge(t, t.is(b, 0), &Self::constant(t, f64::NAN), &whole);
                return self.split(t, other, whole, rounded);
            }
            Rounded::Div => {
                let natural = t.and(!self.is_negative(t), t.below(a, EXACT.high));
                let valid = t.all([self.whole, other.whole, natural, !t.below(b, 1)]);
                let quotient = Quotient { valid, dividend: t.by(Op::Max, a, 0), divisor: t.by(Op::Max, b, 1) };
                let result = general();
                return match t.constant(result.double) {
                    Some(ordinal) => Self::constant(t, double::from_ordinal(ordinal)),
                    None => Self { quotient: Some(quotient), ..result },
                };
            }
        };
        let whole = Self::whole(t, t.clamp(integer, EXACT), negative);
        match t.within(integer, EXACT) {
            TRUE => self.split(t, other, whole, rounded),
            fits => Self::merge(t, t.all([self.whole, other.whole, fits]), &whole, &general()),
        }
    }

    /// ToInt32, ToUint32 or ToUint16.
    pub fn wrap(self, t: &Terms, range: Range) -> Term {
        let number = if self.quotient.is_some() { self.round(t, Toward::Zero) } else { self };
        t.ite(number.whole, t.wrap(number.integer, range), t.wrap(Doubles(t).integer_part(number.double), range))
    }

    /// Truncated and clamped to `0..=most`, with NaN as 0.
    pub fn count(self, t: &Terms, most: usize) -> Term {
        t.ite(self.is_nan(t), t.int(0), self.clamp(t, Range::new(0, most as i128)))
    }

    /// The index below `length` that it names, or some integer outside them.
    pub fn index(self, t: &Terms, length: usize) -> Term {
        t.ite(self.is_integer(t), self.clamp(t, Range::new(-1, length as i128)), t.int(-1))
    }

    fn clamp(self, t: &Terms, range: Range) -> Term {
        t.ite(self.whole, t.clamp(self.integer, range), t.clamp(Doubles(t).integer_part(self.double), range))
    }

    fn is_negative(self, t: &Terms) -> Term {
        t.or(t.below(self.integer, 0), self.negative_zero)
    }

    fn is_whole_or_nan(self, t: &Terms) -> bool {
        t.constant(self.double) == Some(NAN)
    }

    /// `whole` where both are whole. Elsewhere `general` of the two ordinals, or of two NaNs if one is sure to be NaN.
    fn split<T: Merge>(self, t: &Terms, other: Self, whole: T, general: impl FnOnce(Term, Term) -> T) -> T {
        let both = t.and(self.whole, other.whole);
        if both == TRUE {
            return whole;
        }
        let double = |side: Self, opposite: Self| {
            let enough = opposite.whole == TRUE || (side.is_whole_or_nan(t) && opposite.is_whole_or_nan(t));
            if enough { side.double } else { side.to_double(t) }
        };
        T::merge(t, both, &whole, &general(double(self, other), double(other, self)))
    }
}

impl Merge for Number {
    fn choose(t: &Terms, condition: Term, yes: &Self, no: &Self) -> Self {
        if yes == no {
            return *yes;
        }
        // A part that one side does not use comes from the other alone.
        let part = |unused: Term, a: Term, b: Term| match (yes.whole == unused, no.whole == unused) {
            (true, _) => b,
            (_, true) => a,
            _ => t.ite(condition, a, b),
        };
        Self {
            whole: t.ite(condition, yes.whole, no.whole),
            integer: part(FALSE, yes.integer, no.integer),
            negative_zero: part(FALSE, yes.negative_zero, no.negative_zero),
            double: part(TRUE, yes.double, no.double),
            apart: yes.apart && no.apart,
            quotient: None,
        }
    }
}
