//! Which variables may still be read, so that a loop carries no others.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use faithful_ir::{Label, Program, Stmt, Var};

/// Where control can go other than to the next statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Break(Label),
    Return,
    Throw,
    Stuck,
    Diverge,
}

pub type Live = BTreeSet<Var>;

/// What is live around one loop.
pub struct Around {
    /// Before each iteration, and so after the last.
    pub head: Live,
    pub exits: BTreeMap<Exit, Live>,
}

/// Loops are known by their address in the program.
pub type Loops = HashMap<*const Stmt, Around>;

/// `result` is the variable, past the program's own, that `return` and `throw` assign.
pub fn analyse(program: &Program, result: Var) -> Loops {
    let seen: Live = program.observed.iter().copied().chain([result]).collect();
    let exits = [(Exit::Return, seen.clone()), (Exit::Throw, seen)].into();
    let mut analysis = Analysis { program, exits, loops: Loops::new(), recording: true };
    analysis.before(&program.body, Live::new());
    analysis.loops
}

struct Analysis<'a> {
    program: &'a Program,
    exits: BTreeMap<Exit, Live>,
    loops: Loops,
    recording: bool,
}

impl Analysis<'_> {
    fn before(&mut self, block: &[Stmt], after: Live) -> Live {
        block.iter().rev().fold(after, |after, stmt| {
            let mut live = self.through(stmt, after);
            if let Some(expr) = stmt.expr() {
                expr.each_var(&mut |var| live.extend([var]));
            }
            live
        })
    }

    fn through(&mut self, stmt: &Stmt, mut after: Live) -> Live {
        match stmt {
            Stmt::Assign(var, _) => {
                after.remove(var);
                after
            }
            Stmt::If(_, yes, no) => &self.before(yes, after.clone()) | &self.before(no, after),
            Stmt::Block(label, body) => {
                let outer = self.exits.clone();
                self.exits.insert(Exit::Break(*label), after.clone());
                let live = self.before(body, after);
                self.exits = outer;
                live
            }
            Stmt::Break(label) => self.exits.get(&Exit::Break(*label)).cloned().unwrap_or_default(),
            Stmt::Each { item, index, body, .. } => self.head(stmt, body, after, &[*item, *index]),
            Stmt::Loop { body, .. } => self.head(stmt, body, Live::new(), &[]),
            Stmt::Return(_) | Stmt::Throw(_) => self.program.observed.iter().copied().collect(),
            Stmt::Stuck(_) => Live::new(),
        }
    }

    /// One pass finds the head, since going round again reads nothing new. A second tells the loops inside.
    fn head(&mut self, stmt: &Stmt, body: &[Stmt], after: Live, bound: &[Var]) -> Live {
        let recording = std::mem::replace(&mut self.recording, false);
        let mut head = &self.before(body, Live::new()) | &after;
        head.retain(|var| !bound.contains(var));
        self.recording = recording;
        if recording {
            self.before(body, head.clone());
            self.loops.insert(stmt, Around { head: head.clone(), exits: self.exits.clone() });
        }
        head
    }
}
