//! Structured control flow. Every meeting of paths is a block that jumps leave.

use std::mem;

use faithful_ir::{Label, Sort, Var, Variable};

use super::{
    Lowerer,
    join::{Edge, Meeting, Tree},
    refusal::{Code, Lowered, Refusal, Stop},
    state::{Mark, State, Val},
    term::{Node, Term},
};

/// Assignments that happen at once.
pub type Moves = Vec<(Var, Term)>;

/// A statement of the IR while it is built.
#[derive(Clone, Debug)]
pub enum Step<'a> {
    If(Term, Vec<Step<'a>>, Vec<Step<'a>>),
    Block(Label, Vec<Step<'a>>),
    /// A break whose block is still open, with the state that it brings there.
    Jump(Label, Box<Edge<'a>>),
    Break(Label),
    Assign(Moves),
    Each {
        item: Var,
        index: Var,
        list: Term,
        body: Vec<Step<'a>>,
        line: usize,
    },
    Loop {
        body: Vec<Step<'a>>,
        line: usize,
    },
    End {
        throws: bool,
        value: Term,
        observed: Vec<Term>,
    },
    Stuck(String),
    Refused(Refusal),
}

impl<'a> Step<'a> {
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Self>> {
        let (first, second) = match self {
            Self::If(_, yes, no) => (Some(yes), Some(no)),
            Self::Block(_, body) | Self::Each { body, .. } | Self::Loop { body, .. } => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Self>> {
        let (first, second) = match self {
            Self::If(_, yes, no) => (Some(yes), Some(no)),
            Self::Block(_, body) | Self::Each { body, .. } | Self::Loop { body, .. } => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn leaves_to(&self, label: Label) -> bool {
        matches!(self, Self::Jump(target, _) | Self::Break(target) if *target == label)
    }
}

/// Whether any step, at any depth, passes the test. Steps are visited in the order of the text.
pub fn any_step<'a>(code: &[Step<'a>], test: &mut impl FnMut(&Step<'a>) -> bool) -> bool {
    code.iter().any(|step| test(step) || step.bodies().any(|body| any_step(body, test)))
}

/// All that an attempt at lowering changes, so that it can be undone.
pub struct Saved<'a> {
    state: State<'a>,
    made: Mark,
    steps: usize,
}

impl<'a> Lowerer<'a> {
    pub(super) fn save(&self) -> Saved<'a> {
        Saved { state: self.state.clone(), made: self.made, steps: self.code.len() }
    }

    pub(super) fn restore(&mut self, saved: &Saved<'a>) {
        (self.state, self.made) = (saved.state.clone(), saved.made);
        self.code.truncate(saved.steps);
    }

    pub(super) fn new_var(&mut self, name: &str, sort: Sort) -> Var {
        let var = Var(self.made.variables);
        self.made.variables += 1;
        self.variables.insert(var, Variable { name: name.into(), sort });
        var
    }

    pub(super) fn new_term(&mut self, name: &str, sort: Sort) -> (Var, Term) {
        let var = self.new_var(name, sort);
        (var, self.t.intern(Node::Var(var, sort)))
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// Runs `lower` with its steps going to a list of their own.
    pub(super) fn capture<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Vec<Step<'a>>, T) {
        let outer = mem::take(&mut self.code);
        let result = lower(self);
        (mem::replace(&mut self.code, outer), result)
    }

    pub(super) fn jump<T>(&mut self, label: Label, value: Val<'a>) -> Lowered<T> {
        self.code.push(Step::Jump(label, Box::new(Edge { state: self.state.clone(), value })));
        Err(Stop::Left)
    }

    pub(super) fn stuck<T>(&mut self, what: impl Into<String>) -> Lowered<T> {
        self.code.push(Step::Stuck(format!("line {}: {}", self.here().1, what.into())));
        Err(Stop::Left)
    }

    pub(super) fn end<T>(&mut self, throws: bool, value: &Val<'a>) -> Lowered<T> {
        let value = self.release(value)?.term;
        self.code.push(Step::End { throws, value, observed: self.state.observed.clone() });
        Err(Stop::Left)
    }

    pub(super) fn throw<T>(&mut self, value: Val<'a>) -> Lowered<T> {
        match self.handler {
            Some(label) => self.jump(label, value),
            None => self.end(true, &value),
        }
    }

    /// Lowers a block whose value is that of `body`, or of any jump to its label.
    pub(super) fn block(&mut self, body: impl FnOnce(&mut Self, Label) -> Lowered<Val<'a>>) -> Lowered<Val<'a>> {
        let (mark, label) = (self.made, self.label());
        let (mut code, ended) = self.capture(|this| {
            let value = body(this, label)?;
            match any_step(&this.code, &mut |step| step.leaves_to(label)) {
                true => this.jump(label, value),
                false => Ok(value),
            }
        });
        if !matches!(ended, Err(Stop::Left)) {
            self.code.append(&mut code);
            return ended;
        }
        let tree = Tree::of(&code, label);
        let mut edges = Vec::new();
        let in_loop = take_edges(&mut code, label, &mut edges);
        let value = match &mut edges[..] {
            [] => Err(Stop::Left),
            [only] if !in_loop => {
                self.state = mem::take(&mut only.state);
                Ok(only.value.clone())
            }
            _ => {
                let (value, moves) = self.join(edges, mark, Meeting::Forward(tree))?;
                put_moves(&mut code, label, &mut moves.into_iter());
                Ok(value)
            }
        };
        self.code.append(&mut close(label, code));
        value
    }

    pub(super) fn branch(
        &mut self,
        condition: Term,
        yes: impl FnOnce(&mut Self) -> Lowered<Val<'a>>,
        no: impl FnOnce(&mut Self) -> Lowered<Val<'a>>,
    ) -> Lowered<Val<'a>> {
        match self.state.facts.decide(self.t, condition) {
            Some(true) => yes(self),
            Some(false) => no(self),
            None => self.block(|this, label| {
                let before = this.state.clone();
                let yes = this.arm(label, condition, true, yes)?;
                this.state = before;
                let no = this.arm(label, condition, false, no)?;
                this.code.push(Step::If(condition, yes, no));
                Err(Stop::Left)
            }),
        }
    }

    fn arm(
        &mut self,
        label: Label,
        condition: Term,
        truth: bool,
        lower: impl FnOnce(&mut Self) -> Lowered<Val<'a>>,
    ) -> Lowered<Vec<Step<'a>>> {
        self.state.facts.assume(self.t, condition, truth);
        match self.capture(|this| lower(this).and_then(|value| this.jump::<()>(label, value))) {
            (_, Err(refused @ Stop::Refused(_))) => Err(refused),
            (code, _) => Ok(code),
        }
    }

    /// Runs `leave`, which does not come back, if the condition holds.
    pub(super) fn guard(&mut self, condition: Term, leave: impl FnOnce(&mut Self) -> Lowered<Val<'a>>) -> Lowered<()> {
        self.branch(condition, leave, |this| Ok(this.undefined())).map(drop)
    }

    /// Lowers the body of a loop, again and again, until the state at its head covers every iteration.
    /// Emits the first values of the loop's variables and leaves that state in place.
    pub(super) fn settle(&mut self, body: &mut dyn FnMut(&mut Self) -> Lowered<()>) -> Lowered<Vec<Step<'a>>> {
        const MOST_ROUNDS: usize = 12;
        let (entry, mark) = (self.state.clone(), self.made);
        let edge = |this: &Self, state| Edge { state, value: this.undefined() };
        for _ in 0..MOST_ROUNDS {
            let head = self.state.clone();
            let (mut code, ended) = self.capture(&mut *body);
            let back = match ended {
                Ok(()) => mem::take(&mut self.state),
                Err(Stop::Left) => head.clone(),
                Err(refused) => return Err(refused),
            };
            // Numbering from the same mark gives equal states the same variables and cells.
            let after = mem::replace(&mut self.made, mark);
            let edges = vec![edge(self, entry.clone()), edge(self, back)];
            let (_, moves) = self.join(edges, mark, Meeting::Head)?;
            if self.state == head {
                self.made = after;
                let mut moves = moves.into_iter().map(Step::Assign);
                self.code.extend(moves.next());
                code.extend(moves.filter(|_| ended.is_ok()));
                return Ok(code);
            }
        }
        Err(self.refusal(Code::TooComplex, "this loop builds objects that nest without bound"))
    }
}

/// Turns the jumps to a label into breaks. Says whether one of them leaves an `Each`.
pub fn take_edges<'a>(code: &mut [Step<'a>], label: Label, edges: &mut Vec<Edge<'a>>) -> bool {
    let mut in_loop = false;
    for step in code {
        let (known, is_each) = (edges.len(), matches!(step, Step::Each { .. }));
        if step.leaves_to(label)
            && let Step::Jump(_, edge) = mem::replace(step, Step::Break(label))
        {
            edges.push(*edge);
        }
        step.bodies_mut().for_each(|body| in_loop |= take_edges(body, label, edges));
        in_loop |= is_each && edges.len() > known;
    }
    in_loop
}

pub fn put_moves(code: &mut Vec<Step<'_>>, label: Label, moves: &mut impl Iterator<Item = Moves>) {
    for mut step in mem::take(code) {
        if step.leaves_to(label) {
            code.extend(moves.next().filter(|moves| !moves.is_empty()).map(Step::Assign));
        }
        step.bodies_mut().for_each(|body| put_moves(body, label, moves));
        code.push(step);
    }
}

/// The steps of a block, without its label where `if` and `else` say the same.
pub fn close(label: Label, mut code: Vec<Step<'_>>) -> Vec<Step<'_>> {
    drop_last_breaks(&mut code, label);
    if any_step(&code, &mut |step| step.leaves_to(label)) { vec![Step::Block(label, code)] } else { code }
}

fn drop_last_breaks(code: &mut Vec<Step<'_>>, label: Label) {
    let breaks = |arm: &Vec<Step<'_>>| arm.last().is_some_and(|step| step.leaves_to(label));
    if let Some(at) = code.iter().position(|step| matches!(step, Step::If(_, yes, no) if breaks(yes) != breaks(no))) {
        let rest = code.split_off(at + 1);
        if let Some(Step::If(_, yes, no)) = code.last_mut() {
            let other = if breaks(yes) { no } else { yes };
            if falls_through(other) {
                other.extend(rest);
            }
        }
    }
    match code.last_mut() {
        Some(step) if step.leaves_to(label) => {
            code.pop();
            drop_last_breaks(code, label);
        }
        Some(step @ (Step::If(..) | Step::Block(..))) => {
            step.bodies_mut().for_each(|body| drop_last_breaks(body, label));
            if step.bodies().all(Vec::is_empty) {
                code.pop();
            }
        }
        _ => {}
    }
}

pub fn falls_through(code: &[Step<'_>]) -> bool {
    match code.last() {
        Some(Step::If(_, yes, no)) => falls_through(yes) || falls_through(no),
        Some(Step::Jump(..) | Step::Break(_) | Step::End { .. } | Step::Stuck(_) | Step::Loop { .. }) => false,
        _ => true,
    }
}
