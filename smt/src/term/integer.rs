//! Integer terms, and the ranges that they carry.

use super::{FALSE, Node, Op, Range, TRUE, Term, Terms};

impl Op {
    pub(super) fn apply(self, a: i128, b: i128) -> i128 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Quotient => a / b,
            Self::Remainder => a % b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << b,
            Self::Shr => a >> b,
        }
    }

    fn range(self, a: Range, b: Range) -> Range {
        let exact = a.low == a.high && b.low == b.high;
        match self {
            Self::Remainder if !exact => Range::new(0, a.high.min(b.high - 1)),
            Self::And if !exact => match [a, b].iter().filter(|side| side.low >= 0).map(|side| side.high).min() {
                Some(high) => Range::new(0, high),
                None => a.hull(b).filled(),
            },
            Self::Xor if b == Range::new(-1, -1) => Range::new(!a.high, !a.low),
            Self::Or | Self::Xor if !exact => a.hull(b).filled(),
            // The rest are monotone in each operand, so the extremes lie at the corners.
            _ => [(a.low, b.high), (a.high, b.low), (a.high, b.high)]
                .into_iter()
                .map(|(a, b)| self.apply(a, b))
                .fold(Range::new(self.apply(a.low, b.low), self.apply(a.low, b.low)), |range, corner| {
                    range.hull(Range::new(corner, corner))
                }),
        }
    }
}

impl Terms {
    pub fn int(&self, value: i128) -> Term {
        self.intern(Node::Int(value), Some(Range::new(value, value)))
    }

    pub fn size(&self, value: usize) -> Term {
        self.int(value as i128)
    }

    pub fn binary(&self, op: Op, a: Term, b: Term) -> Term {
        let (left, right) = (self.range(a), self.range(b));
        match (op, self.constant(a), self.constant(b)) {
            (Op::Add | Op::Or | Op::Xor, Some(0), _) | (Op::Mul, Some(1), _) => return b,
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr, _, Some(0))
            | (Op::Mul | Op::Quotient, _, Some(1)) => return a,
            (Op::Min | Op::Max, ..) if a == b || left.high <= right.low => return if op == Op::Min { a } else { b },
            (Op::Min | Op::Max, ..) if right.high <= left.low => return if op == Op::Min { b } else { a },
            (Op::Sub, ..) if a == b => return self.int(0),
            _ => {}
        }
        let commutes = matches!(op, Op::Add | Op::Mul | Op::Min | Op::Max | Op::And | Op::Or | Op::Xor);
        self.distribute(a, b, &|a, b| self.binary(op, a, b)).unwrap_or_else(|| {
            let node = if commutes && b < a { Node::Binary(op, b, a) } else { Node::Binary(op, a, b) };
            self.intern(node, Some(op.range(left, right)))
        })
    }

    /// [`Self::binary`] with a constant on the right.
    pub fn by(&self, op: Op, a: Term, b: i128) -> Term {
        self.binary(op, a, self.int(b))
    }

    pub fn add(&self, a: Term, b: Term) -> Term {
        self.binary(Op::Add, a, b)
    }

    pub fn sub(&self, a: Term, b: Term) -> Term {
        self.binary(Op::Sub, a, b)
    }

    pub fn negate(&self, a: Term) -> Term {
        self.sub(self.int(0), a)
    }

    pub fn abs(&self, a: Term) -> Term {
        self.by(Op::Max, self.ite(self.below(a, 0), self.negate(a), a), 0)
    }

    pub fn clamp(&self, a: Term, range: Range) -> Term {
        self.by(Op::Min, self.by(Op::Max, a, range.low), range.high)
    }

    pub fn wrap(&self, a: Term, range: Range) -> Term {
        match self.constant(a) {
            _ if range.covers(self.range(a)) => a,
            Some(value) => self.int(range.wrap(value)),
            None if self.is_choice(a) => self.map_choice(a, &|leaf| self.wrap(leaf, range)),
            None => self.intern(Node::Wrap(a, range), Some(range)),
        }
    }

    pub fn eq(&self, a: Term, b: Term) -> Term {
        if a == b {
            return TRUE;
        }
        let (left, right) = (self.range(a), self.range(b));
        if left.high < right.low || right.high < left.low {
            return FALSE;
        }
        self.distribute(a, b, &|a, b| self.eq(a, b)).unwrap_or_else(|| self.intern(Node::Eq(a.min(b), a.max(b)), None))
    }

    pub fn lt(&self, a: Term, b: Term) -> Term {
        let (left, right) = (self.range(a), self.range(b));
        if left.high < right.low {
            return TRUE;
        }
        if a == b || right.high <= left.low {
            return FALSE;
        }
        self.distribute(a, b, &|a, b| self.lt(a, b)).unwrap_or_else(|| self.intern(Node::Lt(a, b), None))
    }

    pub fn is(&self, a: Term, value: i128) -> Term {
        self.eq(a, self.int(value))
    }

    pub fn below(&self, a: Term, value: i128) -> Term {
        self.lt(a, self.int(value))
    }

    pub fn within(&self, a: Term, range: Range) -> Term {
        self.and(!self.below(a, range.low), self.below(a, range.high + 1))
    }

    pub fn is_index(&self, index: Term, length: Term) -> Term {
        self.and(!self.below(index, 0), self.lt(index, length))
    }

    /// Moves an operation with a constant into a choice between constants, which keeps lengths and counters simple.
    fn distribute(&self, a: Term, b: Term, op: &dyn Fn(Term, Term) -> Term) -> Option<Term> {
        match (self.constant(a), self.constant(b)) {
            (None, Some(_)) if self.is_choice(a) => Some(self.map_choice(a, &|a| op(a, b))),
            (Some(_), None) if self.is_choice(b) => Some(self.map_choice(b, &|b| op(a, b))),
            _ => None,
        }
    }
}
