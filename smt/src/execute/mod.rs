//! Runs a program on symbolic arguments, along all its paths at once.

#[cfg(test)]
mod tests;

use faithful_ir::{Expr, Kind, Label, Primitive, Program, Sort, Stmt, Var};

use crate::{
    Undecided,
    symbolic::{self, Case, Merge, Number, Symbolic, Text, Val},
    term::{FALSE, TRUE, Term, Terms},
    world::{World, malformed},
};

/// How often a loop may go round without a symbolic test, and how long a list of a known length may be.
const MOST_CONCRETE: usize = 4096;

/// A list that is sure to be no longer than this is made in full, whatever the bounds.
const SHORT: usize = 32;

/// Where a run outgrew the bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cut {
    Loop { line: usize },
    Allocation,
}

/// `threw`, `value` and `observed` mean something only where it is neither stuck nor cut.
pub(crate) struct Behaviour {
    pub threw: Term,
    pub value: Val,
    pub observed: Vec<Symbolic>,
    pub stuck: Vec<(Term, String)>,
    pub cuts: Vec<(Term, Cut)>,
}

impl Behaviour {
    pub fn is_stuck(&self, t: &Terms) -> Term {
        t.any(self.stuck.iter().map(|(path, _)| *path))
    }

    pub fn is_cut(&self, t: &Terms) -> Term {
        t.any(self.cuts.iter().map(|(path, _)| *path))
    }

    pub fn ends(&self, t: &Terms) -> Term {
        t.and(!self.is_stuck(t), !self.is_cut(t))
    }
}

/// Follows each `Loop` for at least `rounds` rounds, and makes lists of up to `rounds` repeated items.
pub(crate) fn execute(world: &mut World, program: &Program, rounds: usize) -> Result<Behaviour, Undecided> {
    let t = world.t;
    let sorts = program.variables.iter().map(|variable| variable.sort).chain([Sort::Bool, Sort::Val]);
    let cells: Vec<Cell> = sorts.map(|sort| Cell::Known(Symbolic::initial(t, sort))).collect();
    let mut state = State { path: TRUE, cells: (0..cells.len()).collect() };
    let (threw, value) = (Var(program.variables.len()), Var(program.variables.len() + 1));
    let (leaving, stuck, cuts) = Default::default();
    let mut executor = Executor { t, world, rounds, threw, value, cells, leaving, stuck, cuts };
    for (parameter, argument) in program.parameters.iter().zip(executor.world.arguments.clone()) {
        executor.assign(&mut state, *parameter, Symbolic::Val(argument))?;
    }
    let start = state.clone();
    if let Some(fallen) = executor.block(&program.body, state)? {
        executor.stuck.push((fallen.path, "the program does not end in a return".into()));
    }
    let ends = executor.arrivals(0, Target::End);
    let end = executor.join(TRUE, 0, ends).unwrap_or(start);
    let (Symbolic::Bool(threw), Symbolic::Val(value)) = (executor.read(&end, threw)?, executor.read(&end, value)?)
    else {
        return Err(malformed());
    };
    let observed = program.observed.iter().map(|var| executor.read(&end, *var)).collect::<Result<_, _>>()?;
    Ok(Behaviour { threw, value, observed, stuck: executor.stuck, cuts: executor.cuts })
}

#[derive(Clone)]
struct State {
    path: Term,
    /// For each variable.
    cells: Vec<usize>,
}

/// A choice is merged only when it is read, and most variables are dead by the time that paths join.
enum Cell {
    Known(Symbolic),
    Choice(Term, usize, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Label(Label),
    End,
    /// Stuck or cut.
    Nowhere,
}

struct Executor<'a, 'w> {
    t: &'w Terms,
    world: &'a mut World<'w>,
    rounds: usize,
    /// Two variables beyond the program's own, which hold how it ended.
    threw: Var,
    value: Var,
    cells: Vec<Cell>,
    /// Paths that have left their place and not yet arrived.
    leaving: Vec<(Target, State)>,
    stuck: Vec<(Term, String)>,
    cuts: Vec<(Term, Cut)>,
}

/// The state in which control goes on, if it can.
type Flow = Result<Option<State>, Undecided>;

impl Executor<'_, '_> {
    fn block(&mut self, block: &[Stmt], mut state: State) -> Flow {
        for stmt in block {
            self.t.spend(1);
            if self.t.exhausted() {
                return Err(Undecided::TooLarge);
            }
            let Some(next) = self.stmt(stmt, state)? else { return Ok(None) };
            state = next;
        }
        Ok(Some(state))
    }

    fn stmt(&mut self, stmt: &Stmt, mut state: State) -> Flow {
        let t = self.t;
        match stmt {
            Stmt::Assign(var, expr) => {
                let value = self.expr(expr, &state, state.path)?;
                self.assign(&mut state, *var, value)?;
                Ok(Some(state))
            }
            Stmt::If(condition, yes, no) => {
                let condition = self.condition(condition, &state, state.path)?;
                self.branch(state, condition, |this, state| this.block(yes, state), no)
            }
            Stmt::Block(label, body) => {
                let (entry, mark) = (state.path, self.leaving.len());
                let fallen = self.block(body, state)?;
                let mut states = self.arrivals(mark, Target::Label(*label));
                states.extend(fallen);
                Ok(self.join(entry, mark, states))
            }
            Stmt::Break(label) => self.leave(Target::Label(*label), state),
            Stmt::Each { item, index, list, body, .. } => {
                let Symbolic::List(items) = self.expr(list, &state, state.path)? else { return Err(malformed()) };
                for ((present, value), position) in items.slots().iter().zip(items.positions(t).0) {
                    let visit = |this: &mut Self, mut state: State| {
                        this.assign(&mut state, *item, Symbolic::Val(value.clone()))?;
                        this.assign(&mut state, *index, Symbolic::Num(Number::of_integer(t, position)))?;
                        this.block(body, state)
                    };
                    let Some(next) = self.branch(state, *present, visit, &[])? else { return Ok(None) };
                    state = next;
                }
                Ok(Some(state))
            }
            Stmt::Loop { body, line } => {
                // The round that only finds the test false does not count, and nor do those before the first choice.
                let mut left = self.rounds + 1;
                for _ in 0..MOST_CONCRETE.max(left) {
                    let before = state.path;
                    let Some(next) = self.block(body, state)? else { return Ok(None) };
                    state = next;
                    left -= usize::from(state.path != before || left <= self.rounds);
                    if left == 0 {
                        break;
                    }
                }
                self.cuts.push((state.path, Cut::Loop { line: *line }));
                self.leave(Target::Nowhere, state)
            }
            Stmt::Return(expr) | Stmt::Throw(expr) => {
                let value = self.expr(expr, &state, state.path)?;
                self.assign(&mut state, self.value, value)?;
                self.assign(&mut state, self.threw, Symbolic::Bool(matches!(stmt, Stmt::Throw(_)).into()))?;
                self.leave(Target::End, state)
            }
            Stmt::Stuck(reason) => {
                self.stuck.push((state.path, reason.clone()));
                self.leave(Target::Nowhere, state)
            }
        }
    }

    fn branch(
        &mut self,
        state: State,
        condition: Term,
        yes: impl FnOnce(&mut Self, State) -> Flow,
        no: &[Stmt],
    ) -> Flow {
        let (entry, mark) = (state.path, self.leaving.len());
        let condition = self.t.given(entry, condition);
        match [condition, !condition].map(|side| self.t.and(entry, side)) {
            [_, FALSE] => yes(self, state),
            [FALSE, _] => self.block(no, state),
            [taken, other] => {
                self.t.spend(state.cells.len() / 32);
                let yes = yes(self, State { path: taken, cells: state.cells.clone() })?;
                Ok(match (yes, self.block(no, State { path: other, ..state })?) {
                    (Some(yes), Some(no)) => {
                        Some(State { path: self.remaining(entry, mark), ..self.merge(condition, &yes, no) })
                    }
                    (yes, no) => yes.or(no),
                })
            }
        }
    }

    fn leave(&mut self, target: Target, state: State) -> Flow {
        self.leaving.push((target, state));
        Ok(None)
    }

    /// Takes those that left for `target` since `mark`.
    fn arrivals(&mut self, mark: usize, target: Target) -> Vec<State> {
        self.leaving.extract_if(mark.., |(own, _)| *own == target).map(|(_, state)| state).collect()
    }

    /// The part of `entry` that has not left since `mark`.
    fn remaining(&self, entry: Term, mark: usize) -> Term {
        self.t.all(self.leaving[mark..].iter().map(|(_, state)| !self.t.given(entry, state.path)).chain([entry]))
    }

    /// Joins all that remains of `entry`, given in the order in which it arrived.
    fn join(&mut self, entry: Term, mark: usize, mut states: Vec<State>) -> Option<State> {
        let t = self.t;
        let mut joined = states.pop()?;
        if states.is_empty() {
            return Some(joined);
        }
        for state in states.into_iter().rev() {
            // What all the later paths share with this one cannot tell them apart.
            let shared = t.shared(state.path, joined.path);
            joined = State { path: shared, ..self.merge(t.given(shared, state.path), &state, joined) };
        }
        Some(State { path: t.and(joined.path, self.remaining(entry, mark)), ..joined })
    }

    fn merge(&mut self, condition: Term, yes: &State, mut no: State) -> State {
        for (&mine, theirs) in yes.cells.iter().zip(&mut no.cells).filter(|(mine, theirs)| *mine != *theirs) {
            self.cells.push(Cell::Choice(condition, mine, *theirs));
            *theirs = self.cells.len() - 1;
        }
        no
    }

    fn assign(&mut self, state: &mut State, var: Var, value: Symbolic) -> Result<(), Undecided> {
        // The first cells are the variables' initial values.
        match (self.cells.get(var.0), state.cells.get_mut(var.0)) {
            (Some(Cell::Known(initial)), Some(cell)) if initial.has_sort_of(&value) => *cell = self.cells.len(),
            _ => return Err(malformed()),
        }
        self.cells.push(Cell::Known(value));
        Ok(())
    }

    fn read(&mut self, state: &State, var: Var) -> Result<Symbolic, Undecided> {
        let wanted = *state.cells.get(var.0).ok_or_else(malformed)?;
        let mut pending = vec![wanted];
        while let Some(&cell) = pending.last() {
            match self.cells[cell] {
                Cell::Known(ref value) if cell == wanted => return Ok(value.clone()),
                Cell::Known(_) => drop(pending.pop()),
                Cell::Choice(condition, yes, no) => match (&self.cells[yes], &self.cells[no]) {
                    (Cell::Known(yes), Cell::Known(no)) => {
                        self.cells[cell] = Cell::Known(Symbolic::merge(self.t, condition, yes, no))
                    }
                    _ => pending.extend([yes, no]),
                },
            }
        }
        Err(malformed())
    }

    fn condition(&mut self, expr: &Expr, state: &State, path: Term) -> Result<Term, Undecided> {
        let Symbolic::Bool(condition) = self.expr(expr, state, path)? else { return Err(malformed()) };
        Ok(condition)
    }

    /// A value that is right wherever `path` holds.
    fn expr(&mut self, expr: &Expr, state: &State, path: Term) -> Result<Symbolic, Undecided> {
        let t = self.t;
        let value = match expr {
            Expr::Var(var) => self.read(state, *var)?,
            Expr::Bool(value) => Symbolic::Bool((*value).into()),
            Expr::Num(value) => Symbolic::Num(Number::constant(t, value.0)),
            Expr::Str(value) => Symbolic::Str(Text::constant(t, value)),
            Expr::Undefined => Symbolic::Val(Val::undefined()),
            Expr::Null => Symbolic::Val(Case::Only(Kind::Null).into()),
            Expr::Hole => Symbolic::Val(Case::Only(Kind::Hole).into()),
            Expr::Apply(primitive, operands) => {
                let operands =
                    operands.iter().map(|operand| self.expr(operand, state, path)).collect::<Result<Vec<_>, _>>()?;
                self.apply(*primitive, &operands, path)?
            }
            Expr::If(parts) => {
                let [condition, yes, no] = &**parts;
                let condition = self.condition(condition, state, path)?;
                match [condition, !condition].map(|side| t.and(path, side)) {
                    [_, FALSE] => self.expr(yes, state, path)?,
                    [FALSE, _] => self.expr(no, state, path)?,
                    [taken, other] => match (self.expr(yes, state, taken)?, self.expr(no, state, other)?) {
                        (yes, no) if yes.has_sort_of(&no) => Symbolic::merge(t, condition, &yes, &no),
                        _ => return Err(malformed()),
                    },
                }
            }
            Expr::Opaque(opaque, operands) | Expr::Throws(opaque, operands) => {
                let operands = operands.iter().map(|operand| match self.expr(operand, state, path)? {
                    Symbolic::Val(value) => Ok(value),
                    _ => Err(malformed()),
                });
                let operands = operands.collect::<Result<_, _>>()?;
                let call = self.world.call(*opaque, operands, path)?;
                if matches!(expr, Expr::Throws(..)) {
                    Symbolic::Bool(call.throws)
                } else {
                    Symbolic::Val(call.value(t, path))
                }
            }
        };
        Ok(match value {
            Symbolic::Bool(condition) => Symbolic::Bool(t.given(path, condition)),
            Symbolic::Num(number) => Symbolic::Num(number.given(t, path)),
            Symbolic::Val(value) => Symbolic::Val(value.given(t, path)),
            other => other,
        })
    }

    fn apply(&mut self, primitive: Primitive, operands: &[Symbolic], path: Term) -> Result<Symbolic, Undecided> {
        let t = self.t;
        if let Some(words) = &mut self.world.sought {
            words.watch(t, primitive, operands);
        }
        let mut longest = self.rounds;
        if let (Primitive::Repeat, [_, Symbolic::Num(count)]) = (primitive, operands) {
            let count = count.count(t, MOST_CONCRETE + 1);
            let range = t.range(count);
            if range.high <= if t.is_choice(count) { MOST_CONCRETE } else { SHORT } as i128 {
                longest = range.high as usize;
            }
            self.cuts.push((t.and(path, t.lt(t.size(longest), count)), Cut::Allocation));
        }
        symbolic::apply(t, primitive, operands, longest).ok_or_else(malformed)
    }
}
