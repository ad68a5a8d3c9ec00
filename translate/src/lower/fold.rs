//! Identities that hold for all values, applied as terms are built. They are part of the trusted base.

use faithful_ir::{Datum, Kind, Primitive as P, Sort};

use super::term::{Node, Term, Terms, boxed_kind, boxing};

impl Terms {
    pub fn choose(&self, condition: Term, yes: Term, no: Term) -> Term {
        if let Some(known) = self.as_bool(condition) {
            return if known { yes } else { no };
        }
        if let Some([negated]) = self.applied(P::Not, condition) {
            return self.choose(negated, no, yes);
        }
        match (&*self.node(yes), &*self.node(no)) {
            _ if yes == no => yes,
            _ if yes == condition => self.or(condition, no),
            _ if no == condition => self.and(condition, yes),
            (Node::Apply(P::Not, of), _) if of[0] == condition => self.and(yes, no),
            (_, Node::Apply(P::Not, of)) if of[0] == condition => self.or(no, yes),
            (Node::Bool(true), _) => self.or(condition, no),
            (_, Node::Bool(false)) => self.and(condition, yes),
            (Node::Bool(false), _) => self.and(self.not(condition), no),
            (_, Node::Bool(true)) => self.or(self.not(condition), yes),
            (Node::If([inner, taken, _]), _) if *inner == condition => self.choose(condition, *taken, no),
            (_, Node::If([inner, _, taken])) if *inner == condition => self.choose(condition, yes, *taken),
            (Node::Apply(a, x), Node::Apply(b, y)) if a == b && boxed_kind(*a).is_some() => {
                self.apply(*a, [self.choose(condition, x[0], y[0])])
            }
            _ => self.intern(Node::If([condition, yes, no])),
        }
    }

    pub(super) fn fold(&self, primitive: P, operands: &[Term]) -> Option<Term> {
        let constants: Option<Vec<Datum>> = operands.iter().map(|&operand| self.constant(operand)).collect();
        if let Some(term) = constants.and_then(|constants| self.literal(primitive.apply(&constants))) {
            return Some(term);
        }
        match self.sort(*operands.first()?) {
            Sort::Bool | Sort::Num | Sort::Str => self.fold_scalar(primitive, operands),
            Sort::Val => self.fold_value(primitive, operands),
            Sort::List => self.fold_list(primitive, operands),
            Sort::Fields => self.fold_fields(primitive, operands),
            Sort::Entries => self.fold_entries(primitive, operands),
            Sort::Store => (primitive == P::StoreGet && *self.node(operands[0]) == Node::NoStore).then(|| operands[2]),
        }
    }

    fn constant(&self, term: Term) -> Option<Datum> {
        match &*self.node(term) {
            Node::Bool(value) => Some(Datum::Bool(*value)),
            Node::Num(value) => Some(Datum::Num(*value)),
            Node::Str(value) => Some(Datum::Str(value.clone())),
            _ => None,
        }
    }

    fn literal(&self, datum: Datum) -> Option<Term> {
        match datum {
            Datum::Bool(value) => Some(self.bool(value)),
            Datum::Num(value) => Some(self.num(value.0)),
            Datum::Str(value) => Some(self.str(value)),
            _ => None,
        }
    }

    /// What a variable of this sort holds before it is assigned.
    pub fn initial(&self, sort: Sort) -> Term {
        match sort {
            Sort::List => self.apply(P::NoItems, []),
            Sort::Fields => self.apply(P::NoFields, []),
            Sort::Entries => self.apply(P::NoEntries, []),
            Sort::Store => self.intern(Node::NoStore),
            _ => self.literal(Datum::initial(sort)).unwrap_or_else(|| self.undefined()),
        }
    }

    fn is_empty(&self, term: Term) -> bool {
        term == self.initial(self.sort(term))
    }

    /// Whether a number is a length or the index of an `Each`, and so an integer from +0 up to 2^30.
    fn is_length(&self, term: Term) -> bool {
        matches!(*self.node(term), Node::Apply(P::Length | P::StrLength, _) | Node::Cursor(_, Sort::Num))
    }

    fn fold_scalar(&self, primitive: P, operands: &[Term]) -> Option<Term> {
        Some(match (primitive, operands) {
            (P::Not, &[a]) => self.applied::<1>(P::Not, a)?[0],
            (P::And | P::Or, &[a, b]) => {
                let decisive = self.bool(primitive == P::Or);
                match (self.as_bool(a), self.as_bool(b)) {
                    _ if a == decisive || b == decisive || a == self.not(b) => decisive,
                    (Some(_), _) => b,
                    (_, Some(_)) => a,
                    _ => (a == b).then_some(a)?,
                }
            }
            (P::Max, &[a, b]) if self.as_num(a) == Some(f64::NEG_INFINITY) => b,
            (P::Min, &[a, b]) if self.as_num(a) == Some(f64::INFINITY) => b,
            (P::Trunc, &[a]) if self.is_length(a) => a,
            (P::IsNaN, &[a]) if self.is_length(a) => self.bool(false),
            (P::IsInteger, &[a]) if self.is_length(a) => self.bool(true),
            (P::Lt, &[a, b]) if self.is_length(a) && self.as_num(b)? <= 0.0 => self.bool(false),
            (P::Le, &[a, b]) if self.is_length(a) && self.as_num(b)? < 0.0 => self.bool(false),
            (P::Lt, &[a, b]) if self.is_length(b) && self.as_num(a)? >= 2f64.powi(30) => self.bool(false),
            (P::StrAppend, &[a, b]) if self.is_empty(a) => b,
            (P::StrAppend, &[a, b]) if self.is_empty(b) => a,
            (P::StrDrop, &[text, count]) if self.as_num(count)? == 0.0 => text,
            (P::StrTake, &[text, count]) if self.as_num(count)? == f64::INFINITY => text,
            (P::NumEq, &[a, b]) if self.as_num(b).is_some() => match *self.node(a) {
                Node::If([_, yes, no]) if self.as_num(yes).and(self.as_num(no)).is_some() => {
                    self.distribute(a, |arm| self.apply(P::NumEq, [arm, b]))?
                }
                _ => return None,
            },
            (P::StrEq, &[a, b]) if a == b => self.bool(true),
            (P::StrEq, &[a, b]) if self.as_str(a).is_some() => self.apply(P::StrEq, [b, a]),
            // This turns `typeof x === "string"` into a test of kinds.
            (P::StrEq, &[a, b]) if self.as_str(b).is_some() => match *self.node(a) {
                Node::If([_, yes, no]) if self.as_str(yes).or(self.as_str(no)).is_some() => {
                    self.distribute(a, |arm| self.apply(P::StrEq, [arm, b]))?
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn distribute(&self, term: Term, over: impl Fn(Term) -> Term) -> Option<Term> {
        let Node::If([condition, yes, no]) = *self.node(term) else { return None };
        Some(self.choose(condition, over(yes), over(no)))
    }

    fn fold_value(&self, primitive: P, operands: &[Term]) -> Option<Term> {
        let value = operands[0];
        let kinds = self.kinds(value);
        let inside = || match *self.node(value) {
            Node::Typed(_, inner) => Some(self.apply(primitive, [inner])),
            _ => self.distribute(value, |arm| self.apply(primitive, [arm])),
        };
        match (primitive, operands) {
            (P::Is(kind), _) if !kinds.meets(kind) || kinds.len() == 1 => Some(self.bool(kinds.meets(kind))),
            (P::Is(_), _) => inside(),
            (P::AsBool | P::AsNum | P::AsStr | P::AsItems | P::AsFields | P::AsEntries, _) => {
                match &*self.node(value) {
                    Node::Apply(made, contents) if let Some(kind) = boxed_kind(*made) => {
                        let opens = kind != Kind::Inherited && boxing(kind).1 == primitive;
                        Some(if opens { contents[0] } else { self.initial(primitive.signature().1) })
                    }
                    Node::Undefined | Node::Null | Node::Hole => Some(self.initial(primitive.signature().1)),
                    _ => inside(),
                }
            }
            (P::Same, &[a, b]) => {
                let ([a], [b]) = (self.applied(P::OfStr, a)?, self.applied(P::OfStr, b)?);
                Some(self.apply(P::StrEq, [a, b]))
            }
            _ => None,
        }
    }

    /// The items of a list that is written out.
    pub fn items(&self, mut list: Term) -> Option<Vec<Term>> {
        let mut items = Vec::new();
        while let Some([before, item]) = self.applied(P::Push, list) {
            items.push(item);
            list = before;
        }
        items.reverse();
        self.is_empty(list).then_some(items)
    }

    fn fold_list(&self, primitive: P, operands: &[Term]) -> Option<Term> {
        let list = operands[0];
        let length = |list| self.apply(P::Length, [list]);
        let push_all = |list, items: Vec<Term>| items.into_iter().fold(list, |list, x| self.apply(P::Push, [list, x]));
        // The list without its last item and that item, if `at` is its index.
        let last = |at: Term| self.applied(P::Push, list).filter(|&[before, _]| length(before) == at);
        Some(match (primitive, operands) {
            (P::Length, _) => match &*self.node(list) {
                Node::Apply(P::SetAt | P::Reverse, inner) => length(inner[0]),
                Node::Apply(P::Repeat, parts) if self.is_length(parts[1]) => parts[1],
                Node::Apply(P::Repeat, parts) => self.num(self.as_index(parts[1])? as f64),
                Node::Apply(P::StrSplit, parts) if self.is_empty(parts[1]) => self.apply(P::StrLength, [parts[0]]),
                _ => self.num(self.items(list)?.len() as f64),
            },
            (P::HasIndex, &[_, at]) if last(at).is_some() => self.bool(true),
            (P::HasIndex, &[_, at]) => self.apply(P::Lt, [self.num(self.as_index(at)? as f64), length(list)]),
            (P::At, &[_, at]) => match last(at) {
                Some([_, item]) => item,
                None => *self.items(list)?.get(self.as_index(at)?)?,
            },
            (P::SetAt, &[_, at, value]) => match last(at) {
                Some([before, _]) => self.apply(P::Push, [before, value]),
                None => {
                    let mut items = self.items(list)?;
                    *items.get_mut(self.as_index(at)?)? = value;
                    push_all(self.initial(Sort::List), items)
                }
            },
            (P::Append, &[_, more]) if self.is_empty(list) => more,
            (P::Append, &[_, more]) => push_all(list, self.items(more)?),
            (P::Take, &[_, count]) if self.as_num(count) == Some(0.0) => self.initial(Sort::List),
            (P::Drop, &[_, count]) if self.as_num(count) == Some(f64::INFINITY) => self.initial(Sort::List),
            (P::Drop, &[_, count]) if self.as_num(count)? == 0.0 => list,
            (P::Take, &[_, count]) if count == length(list) || self.as_num(count)? == f64::INFINITY => list,
            _ => return None,
        })
    }

    fn fold_fields(&self, primitive: P, operands: &[Term]) -> Option<Term> {
        let fields = operands[0];
        if let (P::FieldMerge, &[_, more]) = (primitive, operands) {
            return match self.applied(P::FieldSet, more) {
                _ if self.is_empty(fields) => Some(more),
                Some([before, key, value]) => {
                    Some(self.apply(P::FieldSet, [self.apply(P::FieldMerge, [fields, before]), key, value]))
                }
                None => self.is_empty(more).then_some(fields),
            };
        }
        let &key = operands.get(1)?;
        if self.is_empty(fields) {
            return matches!(primitive, P::FieldGet | P::FieldHas).then(|| self.initial(primitive.signature().1));
        }
        let [before, known, value] = self.applied(P::FieldSet, fields)?;
        let same = self.as_bool(self.apply(P::StrEq, [known, key]))?;
        Some(match primitive {
            P::FieldHas if same => self.bool(true),
            P::FieldGet if same => value,
            P::FieldHas | P::FieldGet => self.apply(primitive, [before, key]),
            P::FieldSet if same => self.apply(P::FieldSet, [before, key, operands[2]]),
            // A key that is already there keeps its place, so it may be set first.
            P::FieldSet if self.as_bool(self.apply(P::FieldHas, [before, key]))? => {
                self.apply(P::FieldSet, [self.apply(P::FieldSet, [before, key, operands[2]]), known, value])
            }
            _ => return None,
        })
    }

    fn fold_entries(&self, primitive: P, operands: &[Term]) -> Option<Term> {
        let [before, known, value] = self.applied(P::MapSet, operands[0])?;
        match (primitive, operands) {
            (P::MapHas, &[_, key]) if key == known => Some(self.bool(true)),
            (P::MapGet, &[_, key]) if key == known => Some(value),
            (P::MapSet, &[_, key, value]) if key == known => Some(self.apply(P::MapSet, [before, key, value])),
            _ => None,
        }
    }
}
