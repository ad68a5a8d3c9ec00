//! Lowers a unit to the IR by running it on symbolic arguments.
//!
//! Calls are inlined, built-ins included: their meaning is TypeScript, in `prelude/`. Types are inferred on the way,
//! only to leave out checks that cannot fail. Whatever would need a guess is refused, or becomes `Stuck`.

mod assignments;
mod calls;
mod contents;
mod conversions;
mod counting;
mod declared;
mod effects;
mod emit;
mod expressions;
mod facts;
mod flow;
mod fold;
mod intrinsics;
mod join;
mod kinds;
mod loops;
mod members;
mod opaque;
mod operators;
mod ownership;
mod prelude;
mod recursion;
mod refusal;
mod scope;
mod shape;
mod sorting;
mod stack;
mod state;
mod statements;
mod tail_calls;
mod term;
mod writes;

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use faithful_ir::{Comparison, Label, Model, Named, Opaque, Program, Signature, Slot, Sort, Var, Variable};
use swc_common::{DUMMY_SP, Span};

use self::{
    calls::{Arguments, Closure, Frame},
    declared::{Declared, merge_overloads},
    effects::{Effects, Location, Plan},
    flow::{Step, any_step},
    recursion::Active,
    refusal::{Lowered, Stop},
    shape::{Hold, Shape, Site},
    state::{Cell, CellId, Data, Mark, SlotId, State, Val},
    term::{Term, Terms},
};
pub use self::{
    prelude::builtins,
    refusal::{Code, Refusal, Refusals},
};
use crate::{Unit, with_stack};

/// How many expressions one side may take to lower. Loops are lowered several times, and calls once for each caller.
const FUEL: usize = 400_000;

/// What is known of the arguments. It all comes from the original.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub signature: &'a Signature,
    pub named: &'a [Named],
    pub precondition: Option<&'a Unit>,
}

pub fn compare(original: &Unit, rewrite: &Unit, given: &Given<'_>) -> Result<Comparison, Refusals> {
    let (model, [original, rewrite]) = with_stack(|| together([original, rewrite], given))?;
    Ok(Comparison { model, original, rewrite })
}

pub fn single(unit: &Unit, given: &Given<'_>) -> Result<(Model, Program), Refusals> {
    with_stack(|| together([unit], given)).map(|(model, [program])| (model, program))
}

/// What the programs of one model share while they are lowered.
struct Common<'a> {
    given: &'a Given<'a>,
    signature: Signature,
    terms: Terms,
    declared: Declared,
    plan: Plan,
    effects: RefCell<Effects>,
    opaques: RefCell<Vec<Opaque>>,
}

fn together<const N: usize>(units: [&Unit; N], given: &Given<'_>) -> Result<(Model, [Program; N]), Refusals> {
    const MOST_PASSES: usize = 10;
    let definitions = given.signature.definitions.clone();
    let packed = units.iter().any(|unit| calls::counts_arguments(unit, given.signature));
    let mut common = Common {
        given,
        signature: Signature {
            overloads: vec![merge_overloads(given.signature, packed)],
            definitions: definitions.clone(),
        },
        terms: Terms::default(),
        declared: Declared::new(definitions),
        plan: Plan::default(),
        effects: RefCell::default(),
        opaques: RefCell::default(),
    };
    let refusal = |code: Code, message: &str, (file, line): Location| {
        let (code, _, help) = code.describe();
        Refusal { code, message: message.into(), help, file, line }
    };
    if let Some(at) = units.iter().find_map(|unit| Some(unit.locate(unit.absent()?.0))) {
        return Err(Refusals(vec![refusal(Code::AbsentImport, "this uses a package that is not installed", at)]));
    }
    for _ in 0..MOST_PASSES {
        common.opaques.take();
        let mut refusals = Vec::new();
        let role = |at| if at == 0 { Role::Original } else { Role::Rewrite };
        let programs = std::array::from_fn(|at| Lowerer::new(&common, units[at], role(at)).program(&mut refusals));
        let effects = common.effects.borrow().clone();
        if effects.plan() != common.plan {
            common.plan = effects.plan();
            continue;
        }
        if let Some(at) = effects.hidden_write() {
            let message = "this writes to an argument, which a callback or a built-in could see";
            refusals.push(refusal(Code::WritesWithCallbacks, message, at.clone()));
        }
        if !refusals.is_empty() {
            return Err(Refusals(refusals));
        }
        // Where an assumption cannot be lowered it is stuck, and so admits more inputs, which is safe.
        let precondition =
            given.precondition.map(|unit| Lowerer::new(&common, unit, Role::Assumption).program(&mut Vec::new()));
        let model = Model {
            precondition: precondition.filter(|_| common.effects.borrow().writes_as(&effects)),
            signature: common.signature,
            named: given.named.to_vec(),
            opaques: common.opaques.take(),
            observed: common.plan.slots,
        };
        return Ok((model, programs));
    }
    let at = common.effects.take().first_write.unwrap_or_default();
    Err(Refusals(vec![refusal(Code::TooComplex, "what is stored in an argument nests without bound", at)]))
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Original,
    Rewrite,
    Assumption,
}

struct Lowerer<'a> {
    common: &'a Common<'a>,
    t: &'a Terms,
    declared: &'a Declared,
    plan: &'a Plan,
    effects: &'a RefCell<Effects>,
    unit: &'a Unit,
    role: Role,

    state: State<'a>,
    code: Vec<Step<'a>>,
    frame: Frame,
    /// Where a throw goes, inside `try`.
    handler: Option<Label>,
    /// The calls that are being inlined, outermost first: where each is made, and what it calls.
    stack: Vec<(Span, *const Closure<'a>)>,
    active: Vec<Rc<Active<'a>>>,
    looping: Vec<Rc<tail_calls::Looping<'a>>>,
    /// The expression that is being lowered, and the last one in the user's code.
    at: Span,
    user_at: Span,

    made: Mark,
    /// What the module's own code made. It is constant afterwards.
    module: Mark,
    labels: usize,
    fuel: usize,
    variables: BTreeMap<Var, Variable>,
    slot_names: HashMap<SlotId, String>,
    cell_names: HashMap<CellId, String>,
    sites: HashMap<Vec<Span>, Site>,
    /// Where the object of each write so far was made.
    written: Vec<Site>,
    /// The counter of each enclosing loop, and what it is an index of.
    positions: Vec<(Term, counting::Sequence<'a>)>,
    /// What each length was last read from. Only a guess, for finding what a counted loop walks.
    measured: HashMap<Term, Val<'a>>,
    /// Container, contents and key, to the element that a loop has moved out for this iteration.
    lent: HashMap<(CellId, Term, Term), CellId>,
}

impl<'a> Lowerer<'a> {
    fn new(common: &'a Common<'a>, unit: &'a Unit, role: Role) -> Self {
        Self {
            role,
            common,
            t: &common.terms,
            declared: &common.declared,
            plan: &common.plan,
            effects: &common.effects,
            unit,
            state: State::default(),
            code: Vec::new(),
            frame: Frame::default(),
            handler: None,
            stack: Vec::new(),
            active: Vec::new(),
            looping: Vec::new(),
            at: DUMMY_SP,
            user_at: DUMMY_SP,
            made: Mark::default(),
            module: Mark::default(),
            labels: 0,
            fuel: FUEL,
            variables: BTreeMap::new(),
            slot_names: HashMap::new(),
            cell_names: HashMap::new(),
            sites: HashMap::new(),
            written: Vec::new(),
            positions: Vec::new(),
            measured: HashMap::new(),
            lent: HashMap::new(),
        }
    }

    fn program(mut self, refusals: &mut Vec<Refusal>) -> Program {
        let sort = |slot: &Slot| if *slot == Slot::Calls { Sort::List } else { Sort::Store };
        let sorts: Vec<Sort> = self.plan.slots.iter().map(sort).collect();
        self.state.observed = sorts.iter().map(|&sort| self.t.initial(sort)).collect();
        self.ledger(Shape::default());

        let (mut parameters, mut arguments) = (Vec::new(), Arguments::default());
        for parameter in &self.common.signature.overloads[0].parameters {
            let (var, term) = self.new_term(&parameter.name, Sort::Val);
            let value = self.plain(term, self.declared.shape(&parameter.ty));
            parameters.push(var);
            if parameter.rest { arguments.spread = Some(value) } else { arguments.fixed.push(value) }
        }
        let run = self.run_module().and_then(|target| {
            let result = self.call(&target, arguments)?;
            let result = if self.role == Role::Assumption {
                self.truthy(&result).map(|holds| self.boolean(holds))?
            } else {
                result
            };
            self.end::<()>(false, &result)
        });
        if let Err(Stop::Refused(refusal)) = run {
            self.code.push(Step::Refused(*refusal));
        }
        any_step(&self.code, &mut |step| {
            match step {
                Step::Refused(refusal) if !refusals.contains(refusal) => refusals.push(refusal.clone()),
                _ => {}
            }
            false
        });
        emit::program(self.t, self.code, &self.variables, &parameters, &sorts)
    }

    /// Runs the top-level code that the function reaches, and gives the function.
    fn run_module(&mut self) -> Lowered<Val<'a>> {
        self.module_items(self.unit.items())?;
        self.module = self.made;
        for cell in self.state.cells.values_mut() {
            if let Cell::Root(data) = cell {
                data.shape.weaken(&|_| Hold::Pinned);
            }
        }
        self.variable(self.unit.target())
    }

    /// A cell that only keeps account of the holds in a shape. Its term is never used.
    fn ledger(&mut self, shape: Shape) -> CellId {
        self.new_cell(Cell::Root(Data { term: self.t.initial(Sort::Store), shape }))
    }

    fn site(&mut self) -> Site {
        let path = self.stack.iter().map(|(call, _)| *call).chain([self.at]).collect();
        let next = self.sites.len();
        *self.sites.entry(path).or_insert(next)
    }

    fn visit(&mut self, span: Span) -> Lowered<()> {
        self.at = span;
        if !self.frame.in_prelude && !span.is_dummy() {
            self.user_at = span;
        }
        self.fuel = self.fuel.saturating_sub(1);
        match self.fuel {
            0 => Err(self.refusal(Code::TooComplex, "the function is too large once its calls are inlined")),
            _ => Ok(()),
        }
    }

    fn here(&self) -> Location {
        if self.user_at.is_dummy() {
            (self.unit.file().into(), self.unit.line())
        } else {
            self.unit.locate(self.user_at)
        }
    }

    fn objection(&self, code: Code, message: impl Into<String>) -> Refusal {
        let ((file, line), (code, _, help)) = (self.here(), code.describe());
        Refusal { code, message: message.into(), help, file, line }
    }

    fn refusal(&self, code: Code, message: impl Into<String>) -> Stop {
        Stop::Refused(Box::new(self.objection(code, message)))
    }

    fn unsupported<T>(&self, what: &str) -> Lowered<T> {
        Err(self.refusal(Code::Syntax, format!("{what} has no model")))
    }
}
