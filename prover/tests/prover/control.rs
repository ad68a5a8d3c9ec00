//! Random programs end in the Lean model as they do in the IR's interpreter.

use faithful_ir::{
    Block, Ending, Expr, Label, Num, Opaque, OpaqueCall, OpaqueId,
    Primitive::{self, *},
    Program, Sort, Stmt, Trial, Type, Value, Var, Variable,
};
use faithful_prover::Conformance;
use fastrand::Rng;

use crate::{PROVER, model_of};

const PROGRAMS: u64 = 40;
const PARAMETER: Var = Var(0);
const LOG: Var = Var(1);
const NUMBERS: [Var; 3] = [Var(2), Var(3), Var(4)];

struct Generator {
    rng: Rng,
    sorts: Vec<Sort>,
    labels: Vec<Label>,
    /// The numbers that enclosing loops bind.
    bound: Vec<Expr>,
}

fn apply<const N: usize>(primitive: Primitive, operands: [Expr; N]) -> Expr {
    Expr::Apply(primitive, operands.into())
}

impl Generator {
    fn variable(&mut self, sort: Sort) -> Var {
        self.sorts.push(sort);
        Var(self.sorts.len() - 1)
    }

    fn number(&mut self, depth: usize) -> Expr {
        match self.rng.u8(..if depth == 0 { 4 } else { 8 }) {
            0 => Expr::Num(Num(self.rng.u8(..4).into())),
            1 if !self.bound.is_empty() => self.rng.choice(&self.bound).unwrap().clone(),
            1..4 => Expr::Var(self.rng.choice(NUMBERS).unwrap()),
            4 => Expr::If(Box::new([self.test(depth - 1), self.number(depth - 1), self.number(depth - 1)])),
            5 => apply(AsNum, [Expr::Opaque(OpaqueId(0), vec![apply(OfNum, [self.number(depth - 1)])])]),
            _ => apply(self.rng.choice([Add, Sub, BitXor]).unwrap(), [self.number(depth - 1), self.number(depth - 1)]),
        }
    }

    fn test(&mut self, depth: usize) -> Expr {
        match self.rng.u8(..if depth == 0 { 3 } else { 7 }) {
            0..3 => apply(self.rng.choice([Lt, Le, NumEq]).unwrap(), [self.number(depth), self.number(depth)]),
            3 => apply(Not, [self.test(depth - 1)]),
            4 => apply(self.rng.choice([And, Or]).unwrap(), [self.test(depth - 1), self.test(depth - 1)]),
            5 => Expr::If(Box::new([self.test(0), Expr::Bool(self.rng.bool()), self.test(0)])),
            _ => Expr::If(Box::new([self.test(0), self.test(0), Expr::Bool(self.rng.bool())])),
        }
    }

    fn block(&mut self, depth: usize) -> Block {
        (0..self.rng.usize(1..=3)).map(|_| self.stmt(depth)).collect()
    }

    fn exit(&mut self) -> Stmt {
        match self.rng.u8(..10) {
            0..7 if !self.labels.is_empty() => Stmt::Break(*self.rng.choice(&self.labels).unwrap()),
            0..4 | 7 => Stmt::Return(apply(OfNum, [self.number(1)])),
            4 | 8 => Stmt::Throw(apply(OfNum, [self.number(1)])),
            5 => Stmt::Loop { body: vec![], line: 1 },
            _ => Stmt::Stuck(String::new()),
        }
    }

    fn labelled(&mut self, body: impl FnOnce(&mut Self, Label) -> Block) -> Stmt {
        let label = Label(self.variable(Sort::Bool).0);
        self.labels.push(label);
        let body = body(self, label);
        self.labels.pop();
        Stmt::Block(label, body)
    }

    fn stmt(&mut self, depth: usize) -> Stmt {
        match self.rng.u8(..if depth == 0 { 5 } else { 13 }) {
            0..3 => Stmt::Assign(self.rng.choice(NUMBERS).unwrap(), self.number(1)),
            3 => Stmt::Assign(LOG, apply(Push, [Expr::Var(LOG), apply(OfNum, [self.number(0)])])),
            4 => Stmt::If(self.test(1), vec![self.stmt(0), self.exit()], vec![]),
            5 | 6 => Stmt::If(self.test(1), self.block(depth - 1), self.block(depth - 1)),
            7 => self.labelled(|this, _| this.block(depth - 1)),
            8..12 => self.labelled(|this, _| {
                let (item, index) = (this.variable(Sort::Val), this.variable(Sort::Num));
                let logged = apply(Take, [Expr::Var(LOG), Expr::Num(Num(3.0))]);
                let list = if this.rng.u8(..4) == 0 { logged } else { apply(AsItems, [Expr::Var(PARAMETER)]) };
                this.bound.extend([apply(AsNum, [Expr::Var(item)]), Expr::Var(index)]);
                let body = this.block(depth - 1);
                this.bound.truncate(this.bound.len() - 2);
                vec![Stmt::Each { item, index, list, body, line: 1 }, this.stmt(0)]
            }),
            _ => self.labelled(|this, label| {
                let counter = this.variable(Sort::Num);
                let leave = Stmt::If(apply(Lt, [Expr::Var(counter), this.number(0)]), vec![], vec![Stmt::Break(label)]);
                let count = Stmt::Assign(counter, apply(Add, [Expr::Var(counter), Expr::Num(Num(1.0))]));
                let body = [vec![leave, count], this.block(depth - 1)].concat();
                vec![Stmt::Assign(counter, Expr::Num(Num(0.0))), Stmt::Loop { body, line: 1 }]
            }),
        }
    }
}

fn program(seed: u64) -> Program {
    let sorts = vec![Sort::Val, Sort::List, Sort::Num, Sort::Num, Sort::Num];
    let mut generator = Generator { rng: Rng::with_seed(seed), sorts, labels: vec![], bound: vec![] };
    let input = |index: usize| {
        apply(AsNum, [apply(At, [apply(AsItems, [Expr::Var(PARAMETER)]), Expr::Num(Num(index as f64))])])
    };
    let mut body: Block = NUMBERS.iter().enumerate().map(|(index, &var)| Stmt::Assign(var, input(index))).collect();
    body.extend(generator.block(3));
    body.push(Stmt::Return(apply(OfNum, [generator.number(1)])));
    let variables = generator.sorts.into_iter().map(|sort| Variable { name: "x".into(), sort }).collect();
    Program { variables, parameters: vec![PARAMETER], observed: vec![LOG], body }
}

/// On the inputs where it ends.
fn trials(program: &Program) -> Vec<Trial> {
    let mut rng = Rng::with_seed(0);
    let trial = |_| {
        let arguments = vec![Value::fresh_array((0..rng.u8(..6)).map(|_| Value::num(rng.u8(..4).into())).collect())];
        let mut table = Vec::new();
        let expected = program.run(&arguments, &mut |opaque, operands| {
            let ending =
                Ending::Return(Value::num((format!("{operands:?}").bytes().map(u32::from).sum::<u32>() % 4).into()));
            table.push(OpaqueCall { opaque, operands, ending: ending.clone() });
            (table.len() < 500).then_some(ending)
        });
        Some(Trial { expected: expected.ok()?, arguments, table })
    };
    (0..12).filter_map(trial).collect()
}

#[test]
fn loops_exits_and_joins_keep_their_meaning() {
    let first: u64 = std::env::var("FAITHFUL_TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let cases = (first..first + PROGRAMS).map(program).map(|program| (trials(&program), program));
    let cases: Vec<_> = cases.filter(|(trials, _)| !trials.is_empty()).collect();
    assert!(cases.len() as u64 > PROGRAMS / 2);
    let mut model = model_of(&[Type::Any]);
    model.opaques.push(Opaque { name: "f".into(), source: None, result: Type::Number });
    let programs: Vec<_> = cases.iter().map(|(trials, program)| (program, &trials[..])).collect();
    match PROVER.run(&model, &programs).unwrap() {
        Conformance::Agrees(_) => {}
        Conformance::Disagrees { program, trial } => panic!("{}\n{:?}", cases[program].1, cases[program].0[trial]),
        Conformance::NoAnswer(why) => panic!("{why}"),
    }
}
