//! Expressions of the IR while they are built: shared, so that equal ones are one number.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use faithful_ir::{Kind, Num, OpaqueId, Primitive, Sort, Str, Var};

use super::kinds::Kinds;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Var(Var, Sort),
    /// The item or index of an `Each`, which must not be read after it.
    Cursor(Var, Sort),
    Bool(bool),
    Num(Num),
    Str(Str),
    Undefined,
    Null,
    Hole,
    NoStore,
    Apply(Primitive, Vec<Term>),
    If([Term; 3]),
    Opaque(OpaqueId, Vec<Term>),
    Throws(OpaqueId, Vec<Term>),
    /// The same value, which has one of these kinds wherever it is used.
    Typed(Kinds, Term),
}

impl Node {
    pub fn operands(&self) -> &[Term] {
        match self {
            Self::Apply(_, operands) | Self::Opaque(_, operands) | Self::Throws(_, operands) => operands,
            Self::If(parts) => parts,
            Self::Typed(_, inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }
}

struct Entry {
    node: Rc<Node>,
    sort: Sort,
    kinds: Kinds,
    newest_cursor: Option<Var>,
}

/// A value that a condition tests, with the kinds that it lacks if the condition is false, and if it is true.
type Tested = (Term, [Kinds; 2]);

#[derive(Default)]
pub struct Terms {
    entries: RefCell<Vec<Entry>>,
    known: RefCell<HashMap<Rc<Node>, Term>>,
    tests: RefCell<HashMap<Term, BTreeSet<Tested>>>,
    folded: RefCell<HashMap<(Primitive, Vec<Term>), Term>>,
}

impl Terms {
    pub fn node(&self, term: Term) -> Rc<Node> {
        self.entries.borrow()[term.0].node.clone()
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.entries.borrow()[term.0].sort
    }

    /// What a `Val` can be, judging by its form alone.
    pub fn kinds(&self, term: Term) -> Kinds {
        self.entries.borrow()[term.0].kinds
    }

    pub fn newest_cursor(&self, term: Term) -> Option<Var> {
        self.entries.borrow()[term.0].newest_cursor
    }

    /// The node as it is, without folding.
    pub fn intern(&self, node: Node) -> Term {
        if let Some(&term) = self.known.borrow().get(&node) {
            return term;
        }
        let newest_cursor = match node {
            Node::Cursor(var, _) => Some(var),
            _ => node.operands().iter().filter_map(|&operand| self.newest_cursor(operand)).max(),
        };
        let entry = Entry { sort: self.sort_of(&node), kinds: self.kinds_of(&node), newest_cursor, node: node.into() };
        let term = Term(self.entries.borrow().len());
        self.known.borrow_mut().insert(entry.node.clone(), term);
        self.entries.borrow_mut().push(entry);
        term
    }

    fn sort_of(&self, node: &Node) -> Sort {
        match node {
            Node::Var(_, sort) | Node::Cursor(_, sort) => *sort,
            Node::Bool(_) | Node::Throws(..) => Sort::Bool,
            Node::Num(_) => Sort::Num,
            Node::Str(_) => Sort::Str,
            Node::NoStore => Sort::Store,
            Node::Apply(primitive, _) => primitive.signature().1,
            Node::If([_, yes, _]) => self.sort(*yes),
            Node::Undefined | Node::Null | Node::Hole | Node::Opaque(..) | Node::Typed(..) => Sort::Val,
        }
    }

    fn kinds_of(&self, node: &Node) -> Kinds {
        match node {
            Node::Undefined => Kinds::UNDEFINED,
            Node::Null => Kinds::NULL,
            Node::Hole => Kinds::HOLE,
            Node::Apply(primitive, _) => boxed_kind(*primitive).map_or(Kinds::ALL, Kinds::from),
            Node::If([_, yes, no]) => self.kinds(*yes) | self.kinds(*no),
            Node::Typed(kinds, inner) => *kinds & self.kinds(*inner),
            _ => Kinds::ALL,
        }
    }

    pub fn apply<const N: usize>(&self, primitive: Primitive, operands: [Term; N]) -> Term {
        self.apply_to(primitive, &operands)
    }

    pub fn apply_to(&self, primitive: Primitive, operands: &[Term]) -> Term {
        let key = (primitive, operands.to_vec());
        if let Some(&term) = self.folded.borrow().get(&key) {
            return term;
        }
        let term = self.fold(primitive, operands).unwrap_or_else(|| self.intern(Node::Apply(primitive, key.1.clone())));
        self.folded.borrow_mut().insert(key, term);
        term
    }

    /// The operands, if the term applies this primitive.
    pub fn applied<const N: usize>(&self, primitive: Primitive, term: Term) -> Option<[Term; N]> {
        match &*self.node(term) {
            Node::Apply(found, operands) if *found == primitive => operands[..].try_into().ok(),
            _ => None,
        }
    }

    pub fn bool(&self, value: bool) -> Term {
        self.intern(Node::Bool(value))
    }

    pub fn num(&self, value: f64) -> Term {
        self.intern(Node::Num(Num(value)))
    }

    pub fn str(&self, text: impl Into<Str>) -> Term {
        self.intern(Node::Str(text.into()))
    }

    pub fn undefined(&self) -> Term {
        self.intern(Node::Undefined)
    }

    pub fn not(&self, a: Term) -> Term {
        self.apply(Primitive::Not, [a])
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        self.apply(Primitive::And, [a, b])
    }

    pub fn or(&self, a: Term, b: Term) -> Term {
        self.apply(Primitive::Or, [a, b])
    }

    /// A fresh array of these values.
    pub fn array(&self, items: impl IntoIterator<Item = Term>) -> Term {
        let push = |list, item| self.apply(Primitive::Push, [list, item]);
        self.boxed(Kind::Array, items.into_iter().fold(self.apply(Primitive::NoItems, []), push))
    }

    pub fn as_bool(&self, term: Term) -> Option<bool> {
        if let Node::Bool(value) = *self.node(term) { Some(value) } else { None }
    }

    pub fn as_num(&self, term: Term) -> Option<f64> {
        if let Node::Num(value) = *self.node(term) { Some(value.0) } else { None }
    }

    /// A constant that can be an index.
    pub fn as_index(&self, term: Term) -> Option<usize> {
        self.as_num(term).filter(|n| n.fract() == 0.0 && (0.0..1e9).contains(n)).map(|n| n as usize)
    }

    pub fn as_str(&self, term: Term) -> Option<Str> {
        if let Node::Str(text) = &*self.node(term) { Some(text.clone()) } else { None }
    }

    /// Whether a value has one of the kinds `yes`, given that it otherwise has one of `no`.
    pub fn has_kind(&self, value: Term, yes: Kinds, no: Kinds) -> Term {
        let is = |kind| self.apply(Primitive::Is(kind), [value]);
        let any = |kinds: Kinds| kinds.iter().fold(self.bool(false), |all, kind| self.or(all, is(kind)));
        // Between two equally short tests, both sides of a comparison must pick the same one.
        let test = if (yes.len(), yes) <= (no.len(), no) { any(yes) } else { self.not(any(no)) };
        // Folding may leave nothing in the test that mentions the value.
        for (condition, lacks) in [(test, [yes, no]), (self.not(test), [no, yes])] {
            self.tests.borrow_mut().entry(condition).or_default().insert((value, lacks));
        }
        test
    }

    /// The kinds that values lack when a condition has this truth.
    pub fn excluded_by(&self, condition: Term, truth: bool) -> Vec<(Term, Kinds)> {
        let tests = self.tests.borrow();
        tests.get(&condition).into_iter().flatten().map(|(value, lacks)| (*value, lacks[usize::from(truth)])).collect()
    }

    pub fn untyped(&self, term: Term) -> Term {
        if let Node::Typed(_, inner) = *self.node(term) { inner } else { term }
    }

    /// A `Val` that is known to have one of these kinds, in the one form that both sides will give it.
    pub fn typed(&self, kinds: Kinds, term: Term) -> Term {
        let kinds = kinds & self.kinds(term);
        match kinds.only() {
            Some(Kind::Undefined) => self.undefined(),
            Some(Kind::Null) => self.intern(Node::Null),
            Some(kind @ (Kind::Bool | Kind::Num | Kind::Str)) => self.boxed(kind, self.unboxed(kind, term)),
            _ if kinds == self.kinds(term) => term,
            _ => self.intern(Node::Typed(kinds, self.untyped(term))),
        }
    }

    /// A `Val` of this kind with these contents. An object is fresh.
    pub fn boxed(&self, kind: Kind, contents: Term) -> Term {
        self.apply(boxing(kind).0, [contents])
    }

    pub fn unboxed(&self, kind: Kind, value: Term) -> Term {
        self.apply(boxing(kind).1, [value])
    }
}

/// The primitives that make and open a value of a kind that has contents.
pub fn boxing(kind: Kind) -> (Primitive, Primitive) {
    match kind {
        Kind::Bool => (Primitive::OfBool, Primitive::AsBool),
        Kind::Num => (Primitive::OfNum, Primitive::AsNum),
        Kind::Str => (Primitive::OfStr, Primitive::AsStr),
        Kind::Array | Kind::Typed(_) | Kind::Set => (Primitive::OfItems(kind), Primitive::AsItems),
        Kind::Map => (Primitive::OfEntries, Primitive::AsEntries),
        _ => (Primitive::OfFields(kind), Primitive::AsFields),
    }
}

/// The kind of value that a primitive makes, if it is one that boxes.
pub fn boxed_kind(primitive: Primitive) -> Option<Kind> {
    match primitive {
        Primitive::OfBool => Some(Kind::Bool),
        Primitive::OfNum => Some(Kind::Num),
        Primitive::OfStr => Some(Kind::Str),
        Primitive::OfInherited => Some(Kind::Inherited),
        Primitive::OfItems(kind) | Primitive::OfFields(kind) => Some(kind),
        Primitive::OfEntries => Some(Kind::Map),
        _ => None,
    }
}
