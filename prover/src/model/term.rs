//! Terms: pure, first-order expressions, shared so that equal ones have equal numbers.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use faithful_ir::{Datum, Num, OpaqueId, Primitive, Sort, Str, Value};

use super::{Exit, Place};

/// A term's number is above those of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// An argument of the function, or a variable that a proof binds.
    Symbol(usize),
    /// In the step of a [`Loop`]: its parameters, then its state, then the item and the index.
    Local(usize),
    Literal(Datum),
    Apply(Primitive),
    If,
    Opaque(OpaqueId),
    Throws(OpaqueId),
    /// The operands are the parameters, the first state, and the list or whether the loop is reached.
    /// It gives a tuple, of which only [`Op::Part`] is taken, so its own sort means nothing.
    Run(LoopId),
    /// A variable of the last state. The one past the end says whether a loop without a list diverges.
    Part(usize),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub operands: Vec<Term>,
    pub sort: Sort,
}

/// A loop as a closed function. Two that compute alike are one, whichever side and line they come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    /// Otherwise it runs until a flag is set.
    pub over_list: bool,
    pub parameters: Vec<Sort>,
    /// The next value of each variable of the state.
    pub step: Vec<Term>,
    /// How many variables, at the front of the state, each say that the loop was left one way.
    pub flags: usize,
    /// Its name, if the Lean library defines it. Only proofs use such loops.
    pub library: Option<&'static str>,
}

/// What people call a loop and its locals.
#[derive(Clone, Debug)]
pub struct LoopNames {
    pub place: Place,
    pub locals: Vec<String>,
    /// The way out that each flag stands for.
    pub exits: Vec<Exit>,
}

#[derive(Default)]
pub struct Terms(RefCell<Tables>);

#[derive(Default)]
struct Tables {
    nodes: Vec<Rc<Node>>,
    numbers: HashMap<Rc<Node>, Term>,
    names: HashMap<Term, String>,
    loops: Vec<(Rc<Loop>, Rc<LoopNames>)>,
}

impl Term {
    pub fn number(self) -> usize {
        self.0
    }
}

impl Terms {
    pub fn node(&self, term: Term) -> Rc<Node> {
        self.0.borrow().nodes[term.0].clone()
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.node(term).sort
    }

    pub fn definition(&self, id: LoopId) -> Rc<Loop> {
        self.0.borrow().loops[id.0].0.clone()
    }

    pub fn loop_names(&self, id: LoopId) -> Rc<LoopNames> {
        self.0.borrow().loops[id.0].1.clone()
    }

    pub fn define(&self, definition: Loop, names: LoopNames) -> LoopId {
        let loops = &mut self.0.borrow_mut().loops;
        LoopId(loops.iter().position(|(known, _)| **known == definition).unwrap_or_else(|| {
            loops.push((definition.into(), names.into()));
            loops.len() - 1
        }))
    }

    /// The same step, taken once for each item of a list. Proofs about a loop without a list go through it.
    pub fn ticking(&self, id: LoopId) -> LoopId {
        let (definition, mut names) = (self.definition(id), (*self.loop_names(id)).clone());
        names.locals.extend(["tick".into(), "round".into()]);
        self.define(Loop { over_list: true, ..(*definition).clone() }, names)
    }

    /// The first variable of the source that held it.
    pub fn name(&self, term: Term) -> Option<String> {
        self.0.borrow().names.get(&term).cloned()
    }

    pub fn suggest_name(&self, term: Term, name: &str) {
        self.0.borrow_mut().names.entry(term).or_insert_with(|| name.into());
    }

    /// Builds a term, folding only Boolean connectives, `if`, and writes to an object that is spelled out.
    pub fn make(&self, op: Op, operands: Vec<Term>, sort: Sort) -> Term {
        match (&op, &operands[..]) {
            (Op::If, &[condition, yes, no]) => self.ite(condition, yes, no),
            (Op::Apply(Primitive::Not), &[a]) => self.not(a),
            (Op::Apply(Primitive::And), &[a, b]) => self.and(a, b),
            (Op::Apply(Primitive::Or), &[a, b]) => self.or(a, b),
            (Op::Apply(Primitive::FieldSet), &[fields, name, value]) => {
                self.overwritten(fields, name, value).unwrap_or_else(|| self.intern(op, operands, sort))
            }
            _ => self.intern(op, operands, sort),
        }
    }

    /// The names and values of an object that is spelled out. No name occurs twice, since [`Self::make`] folds that.
    pub fn properties(&self, fields: Term) -> Option<Vec<(Term, Term)>> {
        let node = self.node(fields);
        match (&node.op, &node.operands[..]) {
            (Op::Apply(Primitive::NoFields), _) => Some(Vec::new()),
            (Op::Apply(Primitive::FieldSet), &[rest, name, value]) if self.is_literal(name) => {
                Some([self.properties(rest)?, vec![(name, value)]].concat())
            }
            _ => None,
        }
    }

    fn object(&self, properties: impl IntoIterator<Item = (Term, Term)>) -> Term {
        let add = |fields, (name, value)| self.apply(Primitive::FieldSet, &[fields, name, value]);
        properties.into_iter().fold(self.apply(Primitive::NoFields, &[]), add)
    }

    /// A property that is written again keeps its place.
    fn overwritten(&self, fields: Term, name: Term, value: Term) -> Option<Term> {
        let properties = self.properties(fields).filter(|all| all.iter().any(|(known, _)| *known == name))?;
        Some(self.object(properties.into_iter().map(|(known, old)| (known, if known == name { value } else { old }))))
    }

    /// A choice between objects with the same names is an object of choices. So `n` optional writes are not 2^n cases.
    fn merged(&self, condition: Term, yes: Term, no: Term) -> Option<Term> {
        let (yes, no) = (self.properties(yes)?, self.properties(no)?);
        let alike = yes.iter().map(|(name, _)| name).eq(no.iter().map(|(name, _)| name));
        alike.then(|| {
            self.object(yes.into_iter().zip(no).map(|((name, yes), (_, no))| (name, self.ite(condition, yes, no))))
        })
    }

    fn intern(&self, op: Op, operands: Vec<Term>, sort: Sort) -> Term {
        let Tables { nodes, numbers, .. } = &mut *self.0.borrow_mut();
        *numbers.entry(Rc::new(Node { op, operands, sort })).or_insert_with_key(|node| {
            nodes.push(node.clone());
            Term(nodes.len() - 1)
        })
    }

    /// One that is unlike any other.
    pub fn symbol(&self, name: &str, sort: Sort) -> Term {
        let unused = self.0.borrow().nodes.len();
        let symbol = self.intern(Op::Symbol(unused), vec![], sort);
        self.suggest_name(symbol, name);
        symbol
    }

    pub fn literal(&self, datum: Datum, sort: Sort) -> Term {
        self.intern(Op::Literal(datum), vec![], sort)
    }

    pub fn bool(&self, value: bool) -> Term {
        self.literal(Datum::Bool(value), Sort::Bool)
    }

    pub fn num(&self, value: f64) -> Term {
        self.literal(Datum::Num(Num(value)), Sort::Num)
    }

    /// What a variable holds until it is assigned.
    pub fn unassigned(&self, sort: Sort) -> Term {
        match sort {
            Sort::Bool => self.bool(false),
            Sort::Num => self.num(f64::NAN),
            Sort::Str => self.literal(Datum::Str(Str::default()), sort),
            Sort::Val => self.literal(Datum::Val(Value::Undefined), sort),
            Sort::List => self.apply(Primitive::NoItems, &[]),
            Sort::Fields => self.apply(Primitive::NoFields, &[]),
            Sort::Entries => self.apply(Primitive::NoEntries, &[]),
            Sort::Store => self.literal(Datum::Store([].into()), sort),
        }
    }

    pub fn apply(&self, primitive: Primitive, operands: &[Term]) -> Term {
        self.make(Op::Apply(primitive), operands.into(), primitive.signature().1)
    }

    pub fn is_literal(&self, term: Term) -> bool {
        matches!(self.node(term).op, Op::Literal(_))
    }

    pub fn truth(&self, term: Term) -> Option<bool> {
        match self.node(term).op {
            Op::Literal(Datum::Bool(value)) => Some(value),
            _ => None,
        }
    }

    pub fn not(&self, a: Term) -> Term {
        let node = self.node(a);
        match node.op {
            Op::Literal(Datum::Bool(value)) => self.bool(!value),
            Op::Apply(Primitive::Not) => node.operands[0],
            _ => self.intern(Op::Apply(Primitive::Not), vec![a], Sort::Bool),
        }
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        self.connect(Primitive::And, false, a, b)
    }

    pub fn or(&self, a: Term, b: Term) -> Term {
        self.connect(Primitive::Or, true, a, b)
    }

    pub fn any(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(self.bool(false), |any, term| self.or(any, term))
    }

    /// `decisive` is the value of one operand that settles the result.
    fn connect(&self, connective: Primitive, decisive: bool, a: Term, b: Term) -> Term {
        match (self.truth(a), self.truth(b)) {
            (Some(known), _) => [b, a][usize::from(known == decisive)],
            (_, Some(known)) => [a, b][usize::from(known == decisive)],
            _ if a == b => a,
            _ if a == self.not(b) => self.bool(decisive),
            _ => self.intern(Op::Apply(connective), vec![a, b], Sort::Bool),
        }
    }

    pub fn ite(&self, condition: Term, yes: Term, no: Term) -> Term {
        let test = self.node(condition);
        let opposite = self.not(condition);
        let known = |branch, value: bool| match branch {
            _ if branch == condition => Some(value),
            _ if branch == opposite => Some(!value),
            _ => self.truth(branch),
        };
        match (&test.op, known(yes, true), known(no, false)) {
            _ if yes == no => yes,
            (Op::Literal(Datum::Bool(value)), ..) => [no, yes][usize::from(*value)],
            (Op::Apply(Primitive::Not), ..) => self.ite(test.operands[0], no, yes),
            (_, Some(true), _) => self.or(condition, no),
            (_, Some(false), _) => self.and(self.not(condition), no),
            (_, _, Some(true)) => self.or(self.not(condition), yes),
            (_, _, Some(false)) => self.and(condition, yes),
            // `grind` copes badly with an `if` that is the condition of another.
            _ if self.sort(yes) == Sort::Bool => self.or(self.and(condition, yes), self.and(opposite, no)),
            _ => self
                .merged(condition, yes, no)
                .unwrap_or_else(|| self.intern(Op::If, vec![condition, yes, no], self.sort(yes))),
        }
    }

    /// The roots and all their subterms, operands first. The steps of loops are not entered.
    pub fn below(&self, roots: &[Term]) -> BTreeSet<Term> {
        self.reach(roots, |node| node.operands.clone())
    }

    /// The roots and all that `children` leads to.
    pub fn reach(&self, roots: &[Term], children: impl Fn(&Node) -> Vec<Term>) -> BTreeSet<Term> {
        let (mut found, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(term) = pending.pop() {
            if found.insert(term) {
                pending.extend(children(&self.node(term)));
            }
        }
        found
    }

    /// The subterms of the roots that are `wanted` or contain one that is.
    pub fn containing(&self, roots: &[Term], wanted: impl Fn(Term) -> bool) -> BTreeSet<Term> {
        let mut found = BTreeSet::new();
        for term in self.below(roots) {
            if wanted(term) || self.node(term).operands.iter().any(|operand| found.contains(operand)) {
                found.insert(term);
            }
        }
        found
    }

    /// Replaces, all at once, the outermost subterms that have a `replacement`.
    pub fn replace(&self, roots: &[Term], replacement: impl Fn(Term) -> Option<Term>) -> Vec<Term> {
        let mut images = HashMap::new();
        for term in self.below(roots) {
            let image = replacement(term).unwrap_or_else(|| {
                let node = self.node(term);
                self.make(node.op.clone(), node.operands.iter().map(|operand| images[operand]).collect(), node.sort)
            });
            images.insert(term, image);
        }
        roots.iter().map(|root| images[root]).collect()
    }

    /// The loops that the roots run, at any depth, inner ones first.
    pub fn loops(&self, roots: &[Term]) -> BTreeSet<LoopId> {
        let with_steps = |node: &Node| match node.op {
            Op::Run(id) => [&node.operands[..], &self.definition(id).step].concat(),
            _ => node.operands.clone(),
        };
        let loop_of = |term| if let Op::Run(id) = self.node(term).op { Some(id) } else { None };
        self.reach(roots, with_steps).into_iter().filter_map(loop_of).collect()
    }
}
