//! Boolean terms. Conjunctions are kept as sets, so that what a path already knows can be looked up.

use std::rc::Rc;

use super::{FALSE, Node, TRUE, Term, Terms};

impl Terms {
    pub fn all(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        let mut set = Vec::new();
        for term in terms {
            match term {
                FALSE => return FALSE,
                TRUE => {}
                _ => set.extend_from_slice(&self.conjuncts(term)),
            }
        }
        self.spend(set.len() / 8);
        set.sort_unstable();
        set.dedup();
        let denied = |&term: &Term| self.conjuncts(!term).iter().all(|part| set.binary_search(part).is_ok());
        match set[..] {
            [] => TRUE,
            [only] => only,
            _ if set.iter().filter(|term| term.is_negated()).any(denied) => FALSE,
            _ => self.intern(Node::And(set.into()), None),
        }
    }

    pub fn any(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        !self.all(terms.into_iter().map(|term| !term))
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (TRUE, other) | (other, TRUE) => other,
            _ => self.all([a, b]),
        }
    }

    /// Factors out what both share, which is how two paths that split become one again.
    pub fn or(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (FALSE, other) | (other, FALSE) => other,
            _ => {
                let shared = self.shared(a, b);
                self.and(shared, self.any([self.given(shared, a), self.given(shared, b)]))
            }
        }
    }

    pub fn implies(&self, a: Term, b: Term) -> Term {
        !self.and(a, !b)
    }

    pub fn ite(&self, condition: Term, yes: Term, no: Term) -> Term {
        if condition == TRUE || yes == no {
            return yes;
        }
        if condition.is_negated() {
            return self.ite(!condition, no, yes);
        }
        match (self.sort(yes).zip(self.sort(no)), yes, no) {
            (Some((a, b)), ..) => self.intern(Node::Ite(condition, yes, no), Some(a.hull(b))),
            (_, TRUE, _) => self.or(condition, no),
            (_, FALSE, _) => self.and(!condition, no),
            (_, _, TRUE) => self.implies(condition, yes),
            (_, _, FALSE) => self.and(condition, yes),
            _ => self.intern(Node::Ite(condition, yes, no), None),
        }
    }

    pub fn iff(&self, a: Term, b: Term) -> Term {
        if a == b { TRUE } else { self.ite(a.min(b), a.max(b), !a.max(b)) }
    }

    /// The conjuncts that both have.
    pub fn shared(&self, a: Term, b: Term) -> Term {
        let others = self.conjuncts(b);
        self.all(self.conjuncts(a).iter().copied().filter(|term| others.binary_search(term).is_ok()))
    }

    /// A term that equals `condition` wherever `path` holds.
    pub fn given(&self, path: Term, condition: Term) -> Term {
        if path == TRUE || condition == TRUE || condition == FALSE {
            return condition;
        }
        let known = self.conjuncts(path);
        let knows = |term: Term| known.binary_search(&term).is_ok();
        let positive = if condition.is_negated() { !condition } else { condition };
        let parts = self.conjuncts(positive);
        let rest = if knows(!positive) || parts.iter().any(|&part| knows(!part)) {
            FALSE
        } else if parts.iter().any(|&part| knows(part)) {
            self.all(parts.iter().copied().filter(|&part| !knows(part)))
        } else {
            positive
        };
        if condition.is_negated() { !rest } else { rest }
    }

    fn conjuncts(&self, term: Term) -> Rc<[Term]> {
        match &self.entries.borrow()[term.index()].node {
            Node::And(parts) if !term.is_negated() => parts.clone(),
            _ => Rc::new([term]),
        }
    }
}
