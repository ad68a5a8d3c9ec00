//! Random programs: the terms, evaluated on random inputs, against the IR's own interpreter.

use faithful_ir::{
    Ending, Expr, Halt, Index, Kind, Label, Model, Num, Overload, Parameter, Primitive, Program, Property, Signature,
    Sort, Stmt, Type, Var, Variable,
};
use fastrand::Rng;

use super::execute;
use crate::{
    inputs::{Numbers, Sizes},
    symbolic::Words,
    term::{Assignment, Range, Term, Terms, double},
    world::World,
};

const SORTS: [Sort; 8] =
    [Sort::Bool, Sort::Num, Sort::Str, Sort::Val, Sort::List, Sort::Fields, Sort::Entries, Sort::Store];
const NUMBERS: [f64; 12] =
    [0.0, -0.0, 1.0, 2.0, 3.0, -1.0, 0.5, -2.5, 4294967297.0, 9007199254740992.0, f64::NAN, f64::INFINITY];

fn types() -> Vec<Type> {
    let array = |element| Type::Array { element: Box::new(element) };
    let properties = vec![Property {
        name: "a".into(),
        ty: Type::Union { members: vec![Type::Number, Type::Null] },
        optional: true,
    }];
    let index = Some(Index { key: Box::new(Type::String), value: Box::new(Type::Number) });
    vec![
        Type::Number,
        Type::Union { members: vec![Type::Number, Type::String, Type::Boolean] },
        Type::String,
        array(Type::Number),
        array(Type::Object { properties, index: None }),
        Type::Object { properties: vec![], index },
        Type::Map { key: Box::new(Type::Number), value: Box::new(Type::String) },
    ]
}

struct Generator {
    rng: Rng,
    variables: Vec<Variable>,
    /// The variables that can be read here.
    visible: Vec<Var>,
    assignable: Vec<Var>,
    labels: Vec<Label>,
}

impl Generator {
    fn variable(&mut self, sort: Sort) -> Var {
        self.variables.push(Variable { name: String::new(), sort });
        self.visible.push(Var(self.variables.len() - 1));
        Var(self.variables.len() - 1)
    }

    fn expr(&mut self, sort: Sort, depth: usize) -> Expr {
        match (self.rng.u8(..10), sort) {
            (0, _) if depth > 0 => Expr::If([Sort::Bool, sort, sort].map(|sort| self.expr(sort, depth - 1)).into()),
            (1..8, _) if depth > 0 => {
                let fitting: Vec<_> =
                    Primitive::all().into_iter().filter(|primitive| primitive.signature().1 == sort).collect();
                match self.rng.choice(fitting).unwrap() {
                    // `Same` is not specified on two fresh objects, so none is made before the end.
                    Primitive::OfItems(_)
                    | Primitive::OfFields(_)
                    | Primitive::OfEntries
                    | Primitive::MapPairs
                    | Primitive::FieldPairs => self.expr(sort, depth),
                    Primitive::Repeat => {
                        let count =
                            Expr::Apply(Primitive::Min, vec![self.expr(Sort::Num, depth - 1), Expr::Num(Num(5.0))]);
                        Expr::Apply(Primitive::Repeat, vec![self.expr(Sort::Val, 0), count])
                    }
                    other => {
                        Expr::Apply(other, other.signature().0.iter().map(|&sort| self.expr(sort, depth - 1)).collect())
                    }
                }
            }
            (8, Sort::Num) => Expr::Num(Num(self.rng.choice(NUMBERS).unwrap())),
            (8, Sort::Str) => Expr::Str(self.rng.choice(["", "a", "1", "ab"]).unwrap().into()),
            _ => {
                let fitting: Vec<_> = self.visible.iter().filter(|var| self.variables[var.0].sort == sort).collect();
                Expr::Var(*self.rng.choice(fitting).unwrap())
            }
        }
    }

    fn block(&mut self, depth: usize) -> Vec<Stmt> {
        (0..self.rng.usize(1..5)).map(|_| self.stmt(depth)).collect()
    }

    fn stmt(&mut self, depth: usize) -> Stmt {
        let label = Label(self.labels.len());
        match self.rng.u8(if depth == 0 { 5..12 } else { 0..12 }) {
            0 | 1 => Stmt::If(self.expr(Sort::Bool, 2), self.block(depth - 1), self.block(depth - 1)),
            choice @ 2..5 => {
                self.labels.push(label);
                let inner = if choice == 2 {
                    let exit = Stmt::If(self.expr(Sort::Bool, 2), vec![Stmt::Break(label)], vec![]);
                    Stmt::Loop { body: [vec![exit], self.block(0)].concat(), line: 1 }
                } else {
                    let list = self.expr(Sort::List, 1);
                    let (item, index) = (self.variable(Sort::Val), self.variable(Sort::Num));
                    let body = self.block(depth - 1);
                    self.visible.truncate(self.visible.len() - 2);
                    Stmt::Each { item, index, list, body, line: 1 }
                };
                self.labels.pop();
                Stmt::Block(label, vec![inner])
            }
            5 | 6 => {
                let leave = match (self.rng.choice(self.labels.clone()), self.rng.u8(..8)) {
                    (Some(label), 2..) => Stmt::Break(label),
                    (_, 0) => Stmt::Stuck(String::new()),
                    _ => Stmt::Throw(self.everything()),
                };
                Stmt::If(self.expr(Sort::Bool, 2), vec![leave], vec![])
            }
            _ => {
                let var = *self.rng.choice(&self.assignable).unwrap();
                Stmt::Assign(var, self.expr(self.variables[var.0].sort, 2))
            }
        }
    }

    /// An array of all the variables.
    fn everything(&self) -> Expr {
        let list = self.assignable.iter().fold(Expr::Apply(Primitive::NoItems, vec![]), |list, &var| {
            let wrap = |primitive| Expr::Apply(primitive, vec![Expr::Var(var)]);
            let value = match self.variables[var.0].sort {
                Sort::Bool => wrap(Primitive::OfBool),
                Sort::Num => wrap(Primitive::OfNum),
                Sort::Str => wrap(Primitive::OfStr),
                Sort::Val => Expr::Var(var),
                Sort::List => wrap(Primitive::OfItems(Kind::Array)),
                Sort::Fields => wrap(Primitive::OfFields(Kind::Object)),
                Sort::Entries => wrap(Primitive::OfEntries),
                Sort::Store => Expr::Apply(Primitive::StoreGet, vec![Expr::Var(var), Expr::Var(Var(3)), Expr::Null]),
            };
            Expr::Apply(Primitive::Push, vec![list, value])
        });
        Expr::Apply(Primitive::OfItems(Kind::Array), vec![list])
    }
}

fn program(seed: u64) -> Program {
    use Primitive::{AsEntries, AsFields, AsItems, AsNum, AsStr};
    let (variables, visible, assignable, labels) = Default::default();
    let mut generator = Generator { rng: Rng::with_seed(seed), variables, visible, assignable, labels };
    let parameters: Vec<_> = types().iter().map(|_| generator.variable(Sort::Val)).collect();
    generator.assignable = SORTS.map(|sort| generator.variable(sort)).into();
    let mut body = Vec::new();
    for (unwrap, &parameter) in
        [AsNum, AsNum, AsStr, AsItems, AsItems, AsFields, AsEntries].into_iter().zip(&parameters)
    {
        let var = generator.variable(unwrap.signature().1);
        generator.assignable.push(var);
        body.push(Stmt::Assign(var, Expr::Apply(unwrap, vec![Expr::Var(parameter)])));
    }
    body.extend([generator.block(2), generator.block(1), vec![Stmt::Return(generator.everything())]].concat());
    Program { variables: generator.variables, parameters, observed: vec![], body }
}

fn assignment(t: &Terms, variables: &[Term], rng: &mut Rng) -> Assignment {
    let mut value = |range: Range| match range {
        double::ALL => double::ordinal(rng.choice(NUMBERS).unwrap()),
        Range::UNIT => rng.choice(*b"ab01\0").unwrap().into(),
        Range { low: 0, high: 1 } => (rng.u8(..4) > 0).into(),
        _ => rng.i128(range.low.max(-2)..=range.high.min(14)),
    };
    variables.iter().map(|&variable| (variable, value(t.range(variable)))).collect()
}

#[test]
fn random_programs_end_as_the_interpreter_says() {
    let parameters = types().into_iter().map(|ty| Parameter { name: String::new(), ty, optional: false, rest: false });
    let overload = Overload { parameters: parameters.collect(), result: Type::Any };
    let signature = Signature { overloads: vec![overload], definitions: vec![] };
    let model = Model { signature, named: vec![], precondition: None, opaques: vec![], observed: vec![] };
    let (words, sizes) = (Words::default(), Sizes { items: 2, units: 2, shared_units: 2 });
    let mut compared = 0;
    for seed in 0..400 {
        let (t, program, mut rng) = (Terms::new(30_000), program(seed), Rng::with_seed(seed));
        let numbers = [Numbers::Doubles, Numbers::Split(&[]), Numbers::Integers][seed as usize % 3];
        let mut world = World::new(&t, &model, &[&program], sizes, numbers, &words).unwrap();
        let variables = t.all_variables();
        let Some(behaviour) = execute(&mut world, &program, 3).ok().filter(|_| !t.exhausted()) else { continue };
        let (is_cut, is_stuck) = (behaviour.is_cut(&t), behaviour.is_stuck(&t));
        for _ in 0..20 {
            let mut model = assignment(&t, &variables, &mut rng);
            model.extend(world.inputs.numbers_of_objects.iter().copied().zip(0..));
            let values = t.evaluate(&model);
            if values.holds(is_cut) {
                continue;
            }
            let arguments: Vec<_> = world.arguments.iter().map(|argument| argument.read(&values)).collect();
            let value = behaviour.value.read(&values);
            let ending = match (values.holds(is_stuck), values.holds(behaviour.threw)) {
                (true, _) => Err(Halt::Stuck(String::new())),
                (_, true) => Ok(Ending::Throw(value)),
                _ => Ok(Ending::Return(value)),
            };
            let expected = program.run(&arguments, &mut |_, _| None).map(|outcome| outcome.ending);
            assert!(ending == expected, "seed {seed}\n{program}\non {arguments:?}\n{ending:?}\n{expected:?}");
            compared += 1;
        }
    }
    assert!(compared > 5000, "only {compared} runs were compared");
}
