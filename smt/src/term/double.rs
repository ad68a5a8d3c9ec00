//! Doubles as their *ordinals*: integers in the order of the doubles.
//!
//! +0 is 0, -0 is -1, and the one NaN comes after infinity. So `Object.is` is equality, and everything but
//! [`Rounded`] arithmetic is exact, with no floating-point theory.

use super::{Node, Op, Range, Rounded, Term, Terms};

const FRACTION: i128 = (1 << 52) - 1;
const HALF: i128 = 1022 << 52;
const ONE: i128 = 1023 << 52;
const INFINITY: i128 = 2047 << 52;
pub(crate) const NAN: i128 = INFINITY + 1;
pub(crate) const NEGATIVE_ZERO: i128 = -1;
pub(crate) const ALL: Range = Range::new(!INFINITY, NAN);
pub(crate) const FINITE: Range = Range::new(-INFINITY, INFINITY - 1);

pub(crate) fn ordinal(value: f64) -> i128 {
    let magnitude = i128::from(value.abs().to_bits());
    match (value.is_nan(), value.is_sign_negative()) {
        (true, _) => NAN,
        (_, true) => !magnitude,
        _ => magnitude,
    }
}

pub(crate) fn from_ordinal(ordinal: i128) -> f64 {
    match ordinal {
        NAN.. => f64::NAN,
        0.. => f64::from_bits(ordinal as u64),
        _ => -f64::from_bits(!ordinal as u64),
    }
}

impl Rounded {
    pub(super) fn apply(self, a: i128, b: i128) -> i128 {
        let (a, b) = (from_ordinal(a), from_ordinal(b));
        ordinal(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
        })
    }
}

/// Which integer a fraction becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Toward {
    Zero,
    Down,
    Up,
    /// With ties upward, as `Math.round` has it.
    Nearest,
}

/// Operations on terms that are ordinals.
#[derive(Clone, Copy)]
pub(crate) struct Doubles<'a>(pub &'a Terms);

impl Doubles<'_> {
    pub fn is_nan(self, x: Term) -> Term {
        self.0.is(x, NAN)
    }

    pub fn is_finite(self, x: Term) -> Term {
        self.0.within(x, FINITE)
    }

    pub fn is_integer(self, x: Term) -> Term {
        self.0.and(self.is_finite(x), self.0.eq(x, self.round(Toward::Zero, x)))
    }

    pub fn without_negative_zero(self, x: Term) -> Term {
        self.0.ite(self.0.is(x, NEGATIVE_ZERO), self.0.int(0), x)
    }

    pub fn eq(self, x: Term, y: Term) -> Term {
        self.0.and(!self.is_nan(x), self.0.or(self.0.eq(x, y), self.both_zero(x, y)))
    }

    pub fn lt(self, x: Term, y: Term) -> Term {
        self.0.all([!self.is_nan(y), self.0.lt(x, y), !self.both_zero(x, y)])
    }

    pub fn le(self, x: Term, y: Term) -> Term {
        self.0.and(!self.either_nan(x, y), !self.lt(y, x))
    }

    /// `Math.min` or `Math.max`.
    pub fn extreme(self, op: Op, x: Term, y: Term) -> Term {
        self.0.ite(self.either_nan(x, y), self.0.int(NAN), self.0.binary(op, x, y))
    }

    pub fn negate(self, x: Term) -> Term {
        self.0.ite(self.is_nan(x), x, self.flip(x))
    }

    pub fn abs(self, x: Term) -> Term {
        let t = self.0;
        t.wrap(t.ite(t.below(x, 0), self.flip(x), x), Range::unsigned(63))
    }

    pub fn rounded(self, op: Rounded, x: Term, y: Term) -> Term {
        let t = self.0;
        let result = match (t.constant(x), t.constant(y)) {
            (Some(x), Some(y)) => t.int(op.apply(x, y)),
            // Dividing by a power of two is multiplying by one, which is a far smaller circuit.
            (_, Some(y)) if op == Rounded::Div && y & FRACTION == 0 && (1 << 52..2046 << 52).contains(&y) => {
                return self.rounded(Rounded::Mul, x, t.int(2 * ONE - y));
            }
            // `1 / x` is how code tells the zeros apart, so that much is never left uninterpreted.
            (Some(dividend), _) if op == Rounded::Div => {
                let by = |zero, rest| t.ite(t.is(y, zero), t.int(op.apply(dividend, zero)), rest);
                by(0, by(NEGATIVE_ZERO, t.intern(Node::Rounded(op, x, y), Some(ALL))))
            }
            _ => t.intern(Node::Rounded(op, x, y), Some(ALL)),
        };
        t.ite(self.either_nan(x, y), t.int(NAN), result)
    }

    /// True facts that let an uninterpreted difference under `roots` serve as a comparator: rounding keeps its sign.
    pub fn sign_laws(self, roots: &[Term]) -> Term {
        let (t, zero) = (self.0, self.0.int(0));
        t.all(t.cone(roots).into_iter().filter_map(|term| match t.node(term) {
            Node::Rounded(Rounded::Sub, x, y) => {
                let signs = [t.iff(self.lt(term, zero), self.lt(x, y)), t.iff(self.lt(zero, term), self.lt(y, x))];
                Some(t.all(signs))
            }
            _ => None,
        }))
    }

    pub fn round(self, toward: Toward, x: Term) -> Term {
        let t = self.0;
        let (negative, magnitude) = (t.below(x, 0), self.abs(x));
        let fraction_bits = t.clamp(t.sub(t.int(1075), t.by(Op::Shr, magnitude, 52)), Range::new(0, 52));
        let unit = t.binary(Op::Shl, t.int(1), fraction_bits);
        // Adding to the bits before the fraction is cleared rounds away from zero, carrying into the exponent.
        let away = |when: Term| (t.ite(when, t.by(Op::Sub, unit, 1), t.int(0)), t.and(when, !t.is(magnitude, 0)));
        let (nudge, small_becomes_one) = match toward {
            Toward::Zero => away(false.into()),
            Toward::Down => away(negative),
            Toward::Up => away(!negative),
            Toward::Nearest => {
                let tie = t.ite(negative, t.int(1), t.int(0));
                (t.by(Op::Shr, t.sub(unit, tie), 1), !t.lt(magnitude, t.by(Op::Add, tie, HALF)))
            }
        };
        let large = t.binary(Op::And, t.add(magnitude, nudge), t.negate(unit));
        let small = t.ite(small_becomes_one, t.int(ONE), t.int(0));
        self.signed(negative, t.wrap(t.ite(t.below(magnitude, ONE), small, large), Range::unsigned(63)))
    }

    /// The integer part. Beyond 2^84, and for NaN, it is some multiple of 2^32 that is at least so large.
    pub fn integer_part(self, x: Term) -> Term {
        let t = self.0;
        let magnitude = self.abs(x);
        let significand = t.by(Op::Add, t.by(Op::And, magnitude, FRACTION), 1 << 52);
        let shift = t.clamp(t.sub(t.int(1075 + 32), t.by(Op::Shr, magnitude, 52)), Range::new(0, 85));
        let part = t.binary(Op::Shr, t.by(Op::Shl, significand, 32), shift);
        t.ite(t.below(x, 0), t.negate(part), part)
    }

    /// The double that is this integer, which is at most 2^53 in magnitude.
    pub fn of_integer(self, value: Term) -> Term {
        let t = self.0;
        if t.is_choice(value) {
            return t.map_choice(value, &|leaf| t.int(ordinal(t.range(leaf).low as f64)));
        }
        let magnitude = t.abs(value);
        let bits = (0..t.range(magnitude).width()).fold(t.int(0), |smaller, exponent| {
            let fraction = t.wrap(t.by(Op::And, magnitude, (1 << exponent) - 1), Range::unsigned(52));
            let fraction = t.by(Op::Shl, fraction, 52 - i128::from(exponent.min(52)));
            let bits = t.by(Op::Add, fraction, (1023 + i128::from(exponent)) << 52);
            t.ite(t.is(t.by(Op::And, magnitude, 1 << exponent), 0), smaller, bits)
        });
        let ordinal = self.signed(t.below(value, 0), bits);
        t.intern(Node::Converted(value, ordinal), Some(t.range(ordinal)))
    }

    fn flip(self, x: Term) -> Term {
        // The complement, which costs no adder.
        self.0.by(Op::Xor, x, -1)
    }

    fn signed(self, negative: Term, magnitude: Term) -> Term {
        self.0.ite(negative, self.flip(magnitude), magnitude)
    }

    fn either_nan(self, x: Term, y: Term) -> Term {
        self.0.or(self.is_nan(x), self.is_nan(y))
    }

    fn both_zero(self, x: Term, y: Term) -> Term {
        self.0.all([x, y].map(|side| self.0.or(self.0.is(side, 0), self.0.is(side, NEGATIVE_ZERO))))
    }
}
