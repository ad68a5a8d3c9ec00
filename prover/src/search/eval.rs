//! Evaluates terms, so that a false guess costs microseconds here instead of a run of Lean.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use faithful_ir::{Datum, Ending, Num, Primitive, Value};

use super::sample::Style;
use crate::model::{LoopId, Node, Op, Term, Terms};

/// Operations and copied items, for one evaluation.
const FUEL: usize = 60_000;

/// A value for each symbol, and a meaning for each opaque function.
#[derive(Clone)]
pub struct World<'a> {
    pub style: Rc<Style<'a>>,
    pub bindings: Vec<(Term, Rc<Datum>)>,
}

impl World<'_> {
    pub fn with(&self, symbol: Term, value: Datum) -> Self {
        let mut world = self.clone();
        world.bindings.push((symbol, value.into()));
        world
    }
}

/// Terms laid out in an array, with operands as positions in it.
pub struct Code {
    slots: Vec<(Term, Rc<Node>, Vec<usize>)>,
    roots: Vec<usize>,
}

/// A test, the loop that it is in, and how it came out.
pub type Branch = (Option<LoopId>, Term, bool);
/// How often each was taken.
pub type Coverage = HashMap<Branch, u32>;

pub struct Evaluator<'a> {
    terms: &'a Terms,
    /// Whether the search has been cancelled or is out of time.
    over: &'a dyn Fn() -> bool,
    steps: RefCell<HashMap<LoopId, Rc<Code>>>,
    work: Cell<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(terms: &'a Terms, over: &'a dyn Fn() -> bool) -> Self {
        Self { terms, over, steps: RefCell::default(), work: Cell::new(0) }
    }

    /// The operations so far.
    pub fn work(&self) -> usize {
        self.work.get()
    }

    pub fn compile(&self, roots: &[Term]) -> Code {
        let all = Vec::from_iter(self.terms.below(roots));
        let positions = |terms: &[Term]| terms.iter().map(|term| all.partition_point(|other| other < term)).collect();
        let slot = |&term: &Term| (term, self.terms.node(term), positions(&self.terms.node(term).operands));
        Code { slots: all.iter().map(slot).collect(), roots: positions(roots) }
    }

    /// The value of each root, unless that takes too long.
    pub fn run(&self, code: &Code, world: &World, coverage: Option<&mut Coverage>) -> Option<Vec<Datum>> {
        let mut run = Run { evaluator: self, world, fuel: if (self.over)() { 0 } else { FUEL }, coverage };
        let values = run.roots(code, None, &[]);
        self.work.set(self.work() + FUEL - run.fuel);
        values
    }
}

struct Run<'a, 'w> {
    evaluator: &'a Evaluator<'a>,
    world: &'a World<'w>,
    fuel: usize,
    coverage: Option<&'a mut Coverage>,
}

/// One evaluation of some code.
struct Frame<'a> {
    code: &'a Code,
    locals: &'a [Datum],
    values: Vec<Option<Datum>>,
    last_states: Vec<(usize, Vec<Datum>)>,
}

impl Run<'_, '_> {
    fn roots(&mut self, code: &Code, inside: Option<LoopId>, locals: &[Datum]) -> Option<Vec<Datum>> {
        self.fuel = self.fuel.checked_sub(10)?;
        let mut frame = Frame { code, locals, values: vec![None; code.slots.len()], last_states: Vec::new() };
        let roots = self.values(&mut frame, &code.roots);
        if let Some(coverage) = &mut self.coverage {
            for ((term, ..), value) in code.slots.iter().zip(&frame.values) {
                if let Some(Datum::Bool(outcome)) = value {
                    *coverage.entry((inside, *term, *outcome)).or_default() += 1;
                }
            }
        }
        roots
    }

    fn values(&mut self, frame: &mut Frame, slots: &[usize]) -> Option<Vec<Datum>> {
        slots.iter().map(|&slot| self.value(frame, slot)).collect()
    }

    fn holds(&mut self, frame: &mut Frame, slot: usize) -> Option<bool> {
        Some(matches!(self.value(frame, slot)?, Datum::Bool(true)))
    }

    fn value(&mut self, frame: &mut Frame, slot: usize) -> Option<Datum> {
        if let Some(known) = &frame.values[slot] {
            return Some(known.clone());
        }
        let (term, node, operands) = &frame.code.slots[slot];
        let value = match &node.op {
            Op::Symbol(_) => {
                return self.world.bindings.iter().rfind(|(symbol, _)| symbol == term).map(|it| (*it.1).clone());
            }
            Op::Local(local) => return frame.locals.get(*local).cloned(),
            &Op::Literal(Datum::Num(Num(number))) => {
                let lowered = self.world.style.lowered.iter().find(|(constant, _)| *constant == number);
                return Some(Datum::Num(Num(lowered.map_or(number, |(_, small)| *small))));
            }
            Op::Literal(datum) => return Some(datum.clone()),
            Op::If => {
                let chosen = if self.holds(frame, operands[0])? { operands[1] } else { operands[2] };
                self.value(frame, chosen)?
            }
            Op::Apply(Primitive::And) => {
                Datum::Bool(self.holds(frame, operands[0])? && self.holds(frame, operands[1])?)
            }
            Op::Apply(Primitive::Or) => Datum::Bool(self.holds(frame, operands[0])? || self.holds(frame, operands[1])?),
            Op::Apply(primitive) => {
                let operands = self.values(frame, operands)?;
                if let (Primitive::Repeat, [_, Datum::Num(count)]) = (primitive, &operands[..]) {
                    self.fuel = self.fuel.checked_sub(count.0 as usize)?;
                }
                primitive.apply(&operands)
            }
            Op::Opaque(id) => {
                let (Ending::Return(value) | Ending::Throw(value)) =
                    self.world.style.answer(*id, &self.values(frame, operands)?);
                Datum::Val(value)
            }
            Op::Throws(id) => {
                Datum::Bool(matches!(self.world.style.answer(*id, &self.values(frame, operands)?), Ending::Throw(_)))
            }
            Op::Part(part) => {
                self.value(frame, operands[0])?;
                frame.last_states.iter().find(|(run, _)| *run == operands[0])?.1.get(*part)?.clone()
            }
            Op::Run(id) => {
                let operands = self.values(frame, operands)?;
                frame.last_states.push((slot, self.last_state(*id, operands)?));
                Datum::Val(Value::Undefined)
            }
        };
        let size = match &value {
            Datum::Str(text) => text.0.len(),
            Datum::List(items) => items.len(),
            _ => 0,
        };
        self.fuel = self.fuel.checked_sub(1 + size / 4)?;
        frame.values[slot] = Some(value.clone());
        Some(value)
    }

    /// With one more part, which says that the loop does not diverge.
    fn last_state(&mut self, id: LoopId, mut locals: Vec<Datum>) -> Option<Vec<Datum>> {
        let Evaluator { terms, steps, .. } = self.evaluator;
        let definition = terms.definition(id);
        let code =
            steps.borrow_mut().entry(id).or_insert_with(|| self.evaluator.compile(&definition.step).into()).clone();
        let (items, iterations) = match locals.pop()? {
            Datum::List(items) => (items.clone(), items.len()),
            reached => (Vec::new(), if reached == Datum::Bool(true) { usize::MAX } else { 0 }),
        };
        let state = definition.parameters.len();
        for index in 0..iterations {
            if locals[state..state + definition.flags].contains(&Datum::Bool(true)) {
                break;
            }
            locals.extend(
                items.get(index).into_iter().flat_map(|item| [Datum::Val(item.clone()), Datum::Num(Num(index as f64))]),
            );
            let next = self.roots(&code, Some(id), &locals)?;
            locals.splice(state.., next);
        }
        Some(locals.drain(state..).chain([Datum::Bool(false)]).collect())
    }
}
