//! What the programs of one query share: the arguments, and what opaque functions answer.

use std::collections::BTreeSet;

use faithful_ir::{Element, Ending, Expr, Kind, Model, OpaqueId, Primitive, Program, Value};

use crate::{
    Undecided,
    inputs::{Inputs, Numbers, Sizes, Source, Wish},
    sort,
    symbolic::{Depth, Merge, Val, Words},
    term::{FALSE, TRUE, Term, Terms, Valuation, double::Doubles},
};

/// One application of an opaque function.
#[derive(Clone)]
pub(crate) struct Call {
    pub opaque: OpaqueId,
    pub operands: Vec<Val>,
    /// Whether a program gets to it.
    pub reached: Term,
    pub throws: Term,
    returned: Val,
    thrown: Val,
}

impl Call {
    pub fn value(&self, t: &Terms, path: Term) -> Val {
        Val::merge(t, t.given(path, self.throws), &self.thrown, &self.returned)
    }

    pub fn read(&self, values: &Valuation) -> (Vec<Value>, Ending) {
        let ending = match values.holds(self.throws) {
            true => Ending::Throw(self.thrown.read(values)),
            false => Ending::Return(self.returned.read(values)),
        };
        (self.operands.iter().map(|operand| operand.read(values)).collect(), ending)
    }

    /// That it ends so, which is false if that lies outside the sizes.
    fn ends(&self, t: &Terms, ending: &Ending) -> Term {
        match ending {
            Ending::Return(value) => t.and(!self.throws, is(t, &self.returned, value)),
            Ending::Throw(value) => t.and(self.throws, is(t, &self.thrown, value)),
        }
    }
}

/// That a symbolic value is this one, in every part.
pub(crate) fn is(t: &Terms, symbolic: &Val, value: &Value) -> Term {
    Val::constant(t, value).map_or(FALSE, |constant| symbolic.equal(t, &constant, Depth::Contents))
}

pub(crate) fn are(t: &Terms, symbolic: &[Val], values: &[Value]) -> Term {
    t.all(symbolic.iter().zip(values).map(|(symbolic, value)| is(t, symbolic, value)))
}

pub(crate) struct World<'a> {
    pub t: &'a Terms,
    pub model: &'a Model,
    pub inputs: Inputs<'a>,
    pub arguments: Vec<Val>,
    pub calls: Vec<Call>,
    facts: Vec<Term>,
    /// Collected only if it is `Some`.
    pub sought: Option<Words>,
    /// The opaque functions of which a program asks whether they throw. The others are total.
    partial: BTreeSet<OpaqueId>,
}

impl<'a> World<'a> {
    pub fn new(
        t: &'a Terms,
        model: &'a Model,
        programs: &[&Program],
        sizes: Sizes,
        numbers: Numbers<'a>,
        words: &'a Words,
    ) -> Result<Self, Undecided> {
        let (mut partial, mut typed) = (BTreeSet::new(), BTreeSet::new());
        for program in programs.iter().copied().chain(&model.precondition) {
            each_expr(program, &mut |expr| match expr {
                Expr::Throws(opaque, _) => drop(partial.insert(*opaque)),
                Expr::Apply(Primitive::Is(Kind::Typed(element)), _) => drop(typed.insert(*element)),
                _ => {}
            });
        }
        typed.extend(Element::ALL.into_iter().rfind(|element| !typed.contains(element)));
        let mut inputs = Inputs::new(t, model, sizes, numbers, words, typed);
        let arguments = inputs.arguments()?;
        Ok(Self { t, model, inputs, arguments, calls: Vec::new(), facts: Vec::new(), sought: None, partial })
    }

    /// That opaque functions are deterministic, and what a sort needs to know of arithmetic.
    pub fn facts(&self) -> Term {
        self.t.all(self.facts.iter().copied())
    }

    pub fn call(&mut self, opaque: OpaqueId, operands: Vec<Val>, path: Term) -> Result<Call, Undecided> {
        let t = self.t;
        let mut earlier = Vec::new();
        for call in self.calls.iter_mut().filter(|call| call.opaque == opaque) {
            match t.all(call.operands.iter().zip(&operands).map(|(a, b)| a.equal(t, b, Depth::Origins))) {
                TRUE => {
                    call.reached = t.any([call.reached, path]);
                    return Ok(call.clone());
                }
                FALSE => {}
                alike => earlier.push((alike, call.clone())),
            }
        }
        let declared = self.model.opaques.get(opaque.0).ok_or_else(malformed)?;
        let source = if declared.source.is_some() { Source::SharedCode } else { Source::Callback };
        let (throws, thrown) = match self.partial.contains(&opaque) {
            true => (t.flag(), self.inputs.thrown(source)),
            false => (FALSE, Val::undefined()),
        };
        self.inputs.wishes.push((Wish::Plain, !throws));
        let returned = match &operands[..] {
            [table] if declared.is_sort() => {
                self.facts.push(Doubles(t).sign_laws(&table.terms(t)));
                sort::sorted_indices(t, table)
            }
            _ => self.inputs.make(source, &declared.result)?,
        };
        for (alike, other) in earlier {
            let values =
                [(&thrown, &other.thrown), (&returned, &other.returned)].map(|(a, b)| a.equal(t, b, Depth::Contents));
            let agree = t.and(t.iff(throws, other.throws), t.ite(throws, values[0], values[1]));
            self.facts.push(t.implies(alike, agree));
        }
        let call = Call { opaque, operands, reached: path, throws, returned, thrown };
        self.calls.push(call.clone());
        Ok(call)
    }

    /// That wherever a program applies the function to these operands, it ends so.
    pub fn answers(&self, opaque: OpaqueId, operands: &[Value], ending: &Ending) -> Term {
        let t = self.t;
        let calls = self.calls.iter().filter(|call| call.opaque == opaque);
        t.all(calls.map(|call| t.implies(t.and(call.reached, are(t, &call.operands, operands)), call.ends(t, ending))))
    }

    /// Whether the function can end so within the sizes, as far as the terms alone show.
    pub fn has_room(&self, opaque: OpaqueId, ending: &Ending) -> bool {
        self.calls.iter().any(|call| call.opaque == opaque && call.ends(self.t, ending) != FALSE)
    }
}

pub(crate) fn malformed() -> Undecided {
    Undecided::Unsupported("a malformed program".into())
}

pub(crate) fn each_expr(program: &Program, visit: &mut impl FnMut(&Expr)) {
    let mut pending = Vec::new();
    program.body.iter().for_each(|stmt| stmt.walk(&mut |stmt| pending.extend(stmt.expr())));
    while let Some(expr) = pending.pop() {
        visit(expr);
        pending.extend(expr.operands());
    }
}
