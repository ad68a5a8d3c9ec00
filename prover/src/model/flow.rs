//! Symbolic execution: each variable holds a term, and where paths join the terms are merged with `if`.

use std::collections::{BTreeMap, BTreeSet};

use faithful_ir::{Datum, Expr, Program, Sort, Stmt, Value, Var};

use super::{
    Op, Outcome, Place, Side, Term, Terms,
    liveness::{self, Exit},
    slice::{Carried, OpenLoop},
};

/// The term in each variable, and last the result.
type State = Vec<Term>;

/// How some statements end, given that they start. The conditions of the exits exclude each other.
#[derive(Default)]
struct Flow {
    /// The state if no exit is taken.
    next: Option<State>,
    exits: BTreeMap<Exit, (Term, State)>,
}

pub fn outcome(terms: &Terms, program: &Program, arguments: &[Term], side: Side) -> Outcome {
    let result = program.variables.len();
    let sorts = program.variables.iter().map(|variable| variable.sort).chain([Sort::Val]);
    let blank: State = sorts.map(|sort| terms.unassigned(sort)).collect();
    let mut start = blank.clone();
    program.parameters.iter().zip(arguments).for_each(|(parameter, &argument)| start[parameter.0] = argument);

    let machine = Machine { terms, program, side, loops: liveness::analyse(program, Var(result)), blank };
    let mut flow = machine.block(&program.body, start, terms.bool(true));
    if let Some(fallen_off) = flow.next.take() {
        flow = machine.sequence(flow, machine.leave(Exit::Stuck, fallen_off));
    }
    let taken = |exit| flow.exits.get(&exit).map_or(terms.bool(false), |(condition, _)| *condition);
    let state = |exit| flow.exits.get(&exit).map(|(_, state)| state.clone());
    let last = machine.merge(taken(Exit::Throw), state(Exit::Throw), state(Exit::Return)).unwrap_or(machine.blank);
    Outcome {
        diverges: taken(Exit::Diverge),
        stuck: taken(Exit::Stuck),
        throws: taken(Exit::Throw),
        value: last[result],
        observed: program.observed.iter().map(|var| last[var.0]).collect(),
    }
}

struct Machine<'a> {
    terms: &'a Terms,
    program: &'a Program,
    side: Side,
    loops: liveness::Loops,
    /// The state in which nothing is assigned.
    blank: State,
}

impl Machine<'_> {
    /// `reached` says whether control gets here. Only a loop that may diverge looks at it.
    fn block(&self, block: &[Stmt], start: State, reached: Term) -> Flow {
        let mut flow = Flow { next: Some(start), ..Flow::default() };
        for stmt in block {
            let Some(state) = flow.next.take() else { break };
            let reached = self.terms.and(reached, self.terms.not(self.left(&flow)));
            flow = self.sequence(flow, self.stmt(stmt, state, reached));
        }
        flow
    }

    fn stmt(&self, stmt: &Stmt, mut state: State, reached: Term) -> Flow {
        let terms = self.terms;
        match stmt {
            Stmt::Assign(var, expr) => {
                state[var.0] = self.expr(expr, &state);
                terms.suggest_name(state[var.0], self.name(*var));
                Flow { next: Some(state), ..Flow::default() }
            }
            Stmt::If(condition, yes, no) => {
                let condition = self.expr(condition, &state);
                let yes = self.block(yes, state.clone(), terms.and(reached, condition));
                self.branch(condition, yes, self.block(no, state, terms.and(reached, terms.not(condition))))
            }
            Stmt::Block(label, body) => {
                let mut flow = self.block(body, state, reached);
                if let Some((taken, state)) = flow.exits.remove(&Exit::Break(*label)) {
                    flow.next = self.merge(taken, Some(state), flow.next);
                }
                flow
            }
            Stmt::Break(label) => self.leave(Exit::Break(*label), state),
            Stmt::Each { item, index, list, body, line } => {
                let mut list = self.expr(list, &state);
                if may_diverge(stmt) {
                    list = terms.ite(reached, list, terms.unassigned(Sort::List));
                }
                self.repeat(stmt, body, *line, Some([*item, *index]), list, state)
            }
            Stmt::Loop { body, line } => self.repeat(stmt, body, *line, None, reached, state),
            Stmt::Return(expr) | Stmt::Throw(expr) => {
                state[self.program.variables.len()] = self.expr(expr, &state);
                self.leave(if matches!(stmt, Stmt::Return(_)) { Exit::Return } else { Exit::Throw }, state)
            }
            Stmt::Stuck(_) => self.leave(Exit::Stuck, state),
        }
    }

    /// A loop. `driver` is its list if it has an item and an index to bind, and otherwise whether it is reached.
    fn repeat(
        &self,
        stmt: &Stmt,
        body: &[Stmt],
        line: usize,
        bound: Option<[Var; 2]>,
        driver: Term,
        before: State,
    ) -> Flow {
        let terms = self.terms;
        let live = &self.loops[&std::ptr::from_ref(stmt)];
        let live_at = |exit: &Exit, var: &Var| live.exits.get(exit).is_some_and(|live| live.contains(var));
        let mut assigned = BTreeSet::from([Var(self.program.variables.len())]);
        stmt.walk(&mut |inner| {
            if let Stmt::Assign(var, _) = inner {
                assigned.insert(*var);
            }
        });

        let mut inside = before.clone();
        for var in assigned.iter().chain(bound.iter().flatten()) {
            inside[var.0] = terms.symbol(self.name(*var), terms.sort(before[var.0]));
        }
        // The ways out are known only once the body has run, so a symbol stands for "one was taken".
        let over = terms.symbol("over", Sort::Bool);
        let flow = self.block(body, inside.clone(), terms.not(over));

        let flag = |(condition, _): &(Term, State)| {
            let symbol = terms.symbol("left", Sort::Bool);
            Carried { symbol, start: terms.bool(false), next: terms.ite(over, symbol, *condition) }
        };
        let mut carried: Vec<Carried> = flow.exits.values().map(flag).collect();
        let flags = carried.len();
        // A value that only leaves with an exit, and is the same in every iteration, need not be carried.
        let changing: Vec<Term> =
            assigned.iter().chain(bound.iter().flatten()).map(|var| inside[var.0]).chain([over]).collect();
        let is_fixed = |var: &Var, state: &State| {
            !live.head.contains(var) && !terms.below(&[state[var.0]]).iter().any(|term| changing.contains(term))
        };
        let leaves = |var: &Var, exit: &Exit, state: &State| live_at(exit, var) && !is_fixed(var, state);
        let all_assigned = assigned.clone();
        assigned.retain(|var| {
            live.head.contains(var) || flow.exits.iter().any(|(exit, (_, state))| leaves(var, exit, state))
        });
        for var in &assigned {
            let carry = |state: &State| if live.head.contains(var) { state[var.0] } else { self.blank[var.0] };
            let (symbol, going_on) = (inside[var.0], carry(flow.next.as_ref().unwrap_or(&inside)));
            let next =
                flow.exits.iter().fold(going_on, |next, (exit, (taken, state))| match leaves(var, exit, state) {
                    true => terms.ite(*taken, state[var.0], next),
                    // Nothing reads it after this exit. Left as it was, it still satisfies any invariant.
                    false => terms.ite(*taken, carry(&inside), next),
                });
            carried.push(Carried { symbol, start: carry(&before), next: terms.ite(over, symbol, next) });
        }
        let any_flag = terms.any(carried[..flags].iter().map(|flag| flag.symbol));
        for variable in &mut carried {
            variable.next = terms.replace(&[variable.next], |term| (term == over).then_some(any_flag))[0];
        }

        let bound = bound.map(|vars| vars.map(|var| inside[var.0]));
        let open = OpenLoop {
            terms,
            carried,
            exits: flow.exits.keys().copied().collect(),
            bound,
            driver,
            place: Place { side: self.side, line },
        };
        let mut after = before;
        for (position, var) in assigned.iter().enumerate() {
            after[var.0] = open.last(flags + position);
            terms.suggest_name(after[var.0], self.name(*var));
        }
        let mut exits = BTreeMap::new();
        for (flag, (exit, (_, state))) in flow.exits.iter().enumerate() {
            let mut left = after.clone();
            let fixed = all_assigned.iter().filter(|var| live_at(exit, var) && is_fixed(var, state));
            fixed.for_each(|var| left[var.0] = state[var.0]);
            exits.insert(*exit, (open.last(flag), left));
        }
        if bound.is_none() {
            let (inner, _) = exits.entry(Exit::Diverge).or_insert((terms.bool(false), after.clone()));
            *inner = terms.or(*inner, open.diverges());
        }
        Flow { next: bound.map(|_| after), exits }
    }

    fn leave(&self, exit: Exit, state: State) -> Flow {
        Flow { next: None, exits: [(exit, (self.terms.bool(true), state))].into() }
    }

    fn left(&self, flow: &Flow) -> Term {
        self.terms.any(flow.exits.values().map(|(taken, _)| *taken))
    }

    /// `first`, whose `next` state has been taken, and then `second`.
    fn sequence(&self, mut first: Flow, second: Flow) -> Flow {
        let stayed = self.terms.not(self.left(&first));
        for (exit, (taken, state)) in second.exits {
            self.add_exit(&mut first, exit, self.terms.and(stayed, taken), state);
        }
        Flow { next: second.next, ..first }
    }

    fn branch(&self, condition: Term, yes: Flow, no: Flow) -> Flow {
        let mut flow = Flow { next: self.merge(condition, yes.next, no.next), ..Flow::default() };
        for (chosen, exits) in [(condition, yes.exits), (self.terms.not(condition), no.exits)] {
            for (exit, (taken, state)) in exits {
                self.add_exit(&mut flow, exit, self.terms.and(chosen, taken), state);
            }
        }
        flow
    }

    fn add_exit(&self, flow: &mut Flow, exit: Exit, taken: Term, state: State) {
        let (earlier, known) = flow.exits.remove(&exit).unzip();
        let earlier = earlier.unwrap_or(self.terms.bool(false));
        let state = self.merge(earlier, known, Some(state));
        flow.exits.extend(state.map(|state| (exit, (self.terms.or(earlier, taken), state))));
    }

    fn merge(&self, condition: Term, yes: Option<State>, no: Option<State>) -> Option<State> {
        match (yes, no) {
            (Some(yes), Some(no)) => {
                let choose = |(yes, no)| if yes == no { yes } else { self.terms.ite(condition, yes, no) };
                Some(yes.into_iter().zip(no).map(choose).collect())
            }
            (yes, no) => yes.or(no),
        }
    }

    fn expr(&self, expr: &Expr, state: &State) -> Term {
        let op = match expr {
            Expr::Var(var) => return state[var.0],
            Expr::Bool(value) => Op::Literal(Datum::Bool(*value)),
            Expr::Num(number) => Op::Literal(Datum::Num(*number)),
            Expr::Str(text) => Op::Literal(Datum::Str(text.clone())),
            Expr::Undefined => Op::Literal(Datum::Val(Value::Undefined)),
            Expr::Null => Op::Literal(Datum::Val(Value::Null)),
            Expr::Hole => Op::Literal(Datum::Val(Value::Hole)),
            Expr::Apply(primitive, _) => Op::Apply(*primitive),
            Expr::If(_) => Op::If,
            Expr::Opaque(id, _) => Op::Opaque(*id),
            Expr::Throws(id, _) => Op::Throws(*id),
        };
        let operands = expr.operands().iter().map(|operand| self.expr(operand, state)).collect();
        self.terms.make(op, operands, expr.sort(&self.program.variables))
    }

    fn name(&self, var: Var) -> &str {
        self.program.variables.get(var.0).map_or("result", |variable| &variable.name)
    }
}

fn may_diverge(stmt: &Stmt) -> bool {
    let mut found = false;
    stmt.walk(&mut |inner| found |= matches!(inner, Stmt::Loop { .. }));
    found
}
