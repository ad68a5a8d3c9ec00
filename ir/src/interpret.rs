//! Runs a program on concrete arguments.

use crate::{Datum, Ending, Expr, Label, Num, OpaqueId, Outcome, Primitive, Program, Stmt, Value};

/// Units of work, about one for each value that is copied. Runs that are worth replaying in a solver need far fewer.
const FUEL: usize = 2_000_000;

/// Why a run has no outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Stuck(String),
    OutOfFuel,
    /// An opaque function was called whose answer is not to be had.
    Unanswered,
}

enum Leave {
    Break(Label),
    End(Ending),
    Halt(Halt),
}

/// What an opaque function does on some operands.
pub type Answers<'a> = dyn FnMut(OpaqueId, Vec<Value>) -> Option<Ending> + 'a;

impl Program {
    pub fn run(&self, arguments: &[Value], answers: &mut Answers<'_>) -> Result<Outcome, Halt> {
        let variables = self.variables.iter().map(|variable| Datum::initial(variable.sort)).collect();
        let mut machine = Machine { variables, answers, fuel: FUEL };
        for (parameter, argument) in self.parameters.iter().zip(arguments) {
            machine.variables[parameter.0] = Datum::Val(argument.clone());
        }
        match machine.block(&self.body) {
            Err(Leave::End(ending)) => {
                let observed = self.observed.iter().map(|var| machine.variables[var.0].clone()).collect();
                Ok(Outcome { ending, observed })
            }
            Err(Leave::Halt(halt)) => Err(halt),
            Ok(()) | Err(Leave::Break(_)) => Err(Halt::Stuck("the program does not end in a return".into())),
        }
    }
}

struct Machine<'a, 'b> {
    variables: Vec<Datum>,
    answers: &'a mut Answers<'b>,
    fuel: usize,
}

impl Machine<'_, '_> {
    fn spend(&mut self, work: usize) -> Result<(), Leave> {
        self.fuel = self.fuel.checked_sub(work).ok_or(Leave::Halt(Halt::OutOfFuel))?;
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Result<(), Leave> {
        self.spend(1)?;
        block.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), Leave> {
        match stmt {
            Stmt::Assign(var, expr) => self.variables[var.0] = self.expr(expr)?,
            Stmt::If(condition, yes, no) => {
                let taken = if self.holds(condition)? { yes } else { no };
                self.block(taken)?;
            }
            Stmt::Block(label, body) => match self.block(body) {
                Err(Leave::Break(target)) if target == *label => {}
                other => other?,
            },
            Stmt::Break(label) => return Err(Leave::Break(*label)),
            Stmt::Each { item, index, list, body, .. } => {
                let Datum::List(items) = self.expr(list)? else { return Err(ill_sorted()) };
                for (at, value) in items.into_iter().enumerate() {
                    self.variables[item.0] = Datum::Val(value);
                    self.variables[index.0] = Datum::Num(Num(at as f64));
                    self.block(body)?;
                }
            }
            Stmt::Loop { body, .. } => loop {
                self.block(body)?;
            },
            Stmt::Return(expr) => return Err(Leave::End(Ending::Return(self.value(expr)?))),
            Stmt::Throw(expr) => return Err(Leave::End(Ending::Throw(self.value(expr)?))),
            Stmt::Stuck(reason) => return Err(Leave::Halt(Halt::Stuck(reason.clone()))),
        }
        Ok(())
    }

    fn holds(&mut self, expr: &Expr) -> Result<bool, Leave> {
        Ok(self.expr(expr)? == Datum::Bool(true))
    }

    fn value(&mut self, expr: &Expr) -> Result<Value, Leave> {
        match self.expr(expr)? {
            Datum::Val(value) => Ok(value),
            _ => Err(ill_sorted()),
        }
    }

    fn opaque(&mut self, id: OpaqueId, operands: &[Expr]) -> Result<Ending, Leave> {
        let operands = operands.iter().map(|operand| self.value(operand)).collect::<Result<_, _>>()?;
        (self.answers)(id, operands).ok_or(Leave::Halt(Halt::Unanswered))
    }

    fn expr(&mut self, expr: &Expr) -> Result<Datum, Leave> {
        let datum = match expr {
            Expr::Var(var) => self.variables[var.0].clone(),
            Expr::Bool(value) => Datum::Bool(*value),
            Expr::Num(value) => Datum::Num(*value),
            Expr::Str(value) => Datum::Str(value.clone()),
            Expr::Undefined => Datum::Val(Value::Undefined),
            Expr::Null => Datum::Val(Value::Null),
            Expr::Hole => Datum::Val(Value::Hole),
            Expr::Apply(primitive, operands) => {
                let operands = operands.iter().map(|operand| self.expr(operand)).collect::<Result<Vec<_>, _>>()?;
                if let (Primitive::Repeat, [_, Datum::Num(count)]) = (primitive, &operands[..]) {
                    self.spend(count.0 as usize)?;
                }
                primitive.apply(&operands)
            }
            Expr::If(parts) => {
                let taken = if self.holds(&parts[0])? { &parts[1] } else { &parts[2] };
                self.expr(taken)?
            }
            Expr::Opaque(id, operands) => {
                let (Ending::Return(value) | Ending::Throw(value)) = self.opaque(*id, operands)?;
                Datum::Val(value)
            }
            Expr::Throws(id, operands) => Datum::Bool(matches!(self.opaque(*id, operands)?, Ending::Throw(_))),
        };
        self.spend(match &datum {
            Datum::Str(text) => 1 + text.0.len() / 16,
            Datum::List(items) => 1 + items.len(),
            Datum::Fields(fields) => 1 + fields.len(),
            Datum::Entries(entries) => 1 + entries.len(),
            _ => 1,
        })?;
        Ok(datum)
    }
}

fn ill_sorted() -> Leave {
    Leave::Halt(Halt::Stuck("an expression has the wrong sort".into()))
}
