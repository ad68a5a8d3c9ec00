//! From steps and shared terms to the statements of the IR, without what nothing uses.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use faithful_ir::{Block, Expr, Label, Program, Sort, Stmt, Var, Variable};

use super::{
    flow::{Step, any_step, close},
    term::{Node, Term, Terms},
};

/// A term with fewer nodes than this is repeated rather than named.
const WORTH_NAMING: usize = 8;
/// A term with more nodes than this is named even if it is used once, so that no expression is deep.
const LARGEST_EXPRESSION: usize = 200;

pub fn program(
    t: &Terms,
    mut code: Vec<Step<'_>>,
    known: &BTreeMap<Var, Variable>,
    parameters: &[Var],
    observed: &[Sort],
) -> Program {
    loop {
        let live = live_variables(t, &code);
        if !prune(t, &mut code, &live) {
            break;
        }
    }
    let mut emitter = Emitter { t, known, renamed: HashMap::new(), variables: Vec::new(), observed: Vec::new() };
    let parameters = parameters.iter().map(|&var| emitter.rename(var)).collect();
    emitter.observed = observed.iter().map(|&sort| emitter.declare("observed", sort)).collect();
    let body = emitter.block(&code, &mut HashMap::new());
    Program { variables: emitter.variables, parameters, observed: emitter.observed, body }
}

fn live_variables(t: &Terms, code: &[Step<'_>]) -> BTreeSet<Var> {
    let (mut pending, mut sources) = (Vec::new(), HashMap::<Var, Vec<Term>>::new());
    any_step(code, &mut |step| {
        match step {
            Step::If(term, ..) | Step::Each { list: term, .. } => pending.push(*term),
            Step::End { value, observed, .. } => pending.extend(observed.iter().chain([value])),
            Step::Assign(moves) => moves.iter().for_each(|(var, term)| sources.entry(*var).or_default().push(*term)),
            _ => {}
        }
        false
    });
    let (mut live, mut seen) = (BTreeSet::new(), HashSet::new());
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            let node = t.node(term);
            pending.extend(node.operands());
            if let Node::Var(var, _) = *node {
                live.insert(var);
                pending.extend(sources.remove(&var).unwrap_or_default());
            }
        }
    }
    live
}

/// Says whether it removed anything.
fn prune(t: &Terms, code: &mut Vec<Step<'_>>, live: &BTreeSet<Var>) -> bool {
    let mut changed = false;
    for mut step in std::mem::take(code) {
        step.bodies_mut().for_each(|body| changed |= prune(t, body, live));
        let is_idle = match &mut step {
            Step::Assign(moves) => {
                let before = moves.len();
                moves.retain(|(var, term)| {
                    live.contains(var) && !matches!(*t.node(t.untyped(*term)), Node::Var(same, _) if same == *var)
                });
                changed |= moves.len() < before;
                moves.is_empty()
            }
            Step::If(..) | Step::Each { .. } => step.bodies().all(Vec::is_empty),
            Step::Block(label, body) => is_search(*label, body),
            _ => false,
        };
        changed |= is_idle;
        match step {
            _ if is_idle => {}
            Step::Block(label, body) => code.extend(close(label, body)),
            step => code.push(step),
        }
    }
    changed
}

/// Whether a block only ever breaks out of itself, and so does nothing.
fn is_search(label: Label, body: &[Step<'_>]) -> bool {
    !any_step(body, &mut |step| !step.leaves_to(label) && !matches!(step, Step::If(..) | Step::Each { .. }))
}

struct Emitter<'t> {
    t: &'t Terms,
    known: &'t BTreeMap<Var, Variable>,
    renamed: HashMap<Var, Var>,
    variables: Vec<Variable>,
    observed: Vec<Var>,
}

/// The terms that a variable in scope already holds.
type Named = HashMap<Term, Var>;

impl Emitter<'_> {
    fn declare(&mut self, name: &str, sort: Sort) -> Var {
        self.variables.push(Variable { name: name.into(), sort });
        Var(self.variables.len() - 1)
    }

    fn rename(&mut self, var: Var) -> Var {
        if let Some(&renamed) = self.renamed.get(&var) {
            return renamed;
        }
        let Variable { name, sort } = &self.known[&var];
        let renamed = self.declare(name, *sort);
        self.renamed.insert(var, renamed);
        renamed
    }

    fn block(&mut self, code: &[Step<'_>], named: &mut Named) -> Block {
        let mut out = Block::new();
        for step in code {
            let stmt = match step {
                Step::If(condition, yes, no) => {
                    let condition = self.exprs(&[*condition], named, &mut out).remove(0);
                    Stmt::If(condition, self.block(yes, &mut named.clone()), self.block(no, &mut named.clone()))
                }
                Step::Block(label, body) => Stmt::Block(*label, self.block(body, &mut named.clone())),
                Step::Jump(label, _) | Step::Break(label) => Stmt::Break(*label),
                Step::Assign(moves) => {
                    let (vars, terms): (Vec<_>, Vec<_>) =
                        moves.iter().map(|&(var, term)| (self.rename(var), term)).unzip();
                    let exprs = self.exprs(&terms, named, &mut out);
                    self.assign_at_once(vars, exprs, &mut out);
                    continue;
                }
                Step::Each { item, index, list, body, line } => Stmt::Each {
                    list: self.exprs(&[*list], named, &mut out).remove(0),
                    item: self.rename(*item),
                    index: self.rename(*index),
                    body: self.block(body, &mut named.clone()),
                    line: *line,
                },
                Step::Loop { body, line } => Stmt::Loop { body: self.block(body, &mut named.clone()), line: *line },
                Step::End { throws, value, observed } => {
                    let mut exprs = self.exprs(&[&[*value], &observed[..]].concat(), named, &mut out);
                    let value = exprs.remove(0);
                    out.extend(self.observed.iter().zip(exprs).map(|(&var, expr)| Stmt::Assign(var, expr)));
                    if *throws { Stmt::Throw(value) } else { Stmt::Return(value) }
                }
                Step::Stuck(reason) => Stmt::Stuck(reason.clone()),
                Step::Refused(refusal) => Stmt::Stuck(refusal.to_string()),
            };
            out.push(stmt);
        }
        out
    }

    fn assign_at_once(&mut self, vars: Vec<Var>, exprs: Vec<Expr>, out: &mut Block) {
        let mut delayed = Vec::new();
        for (at, &var) in vars.iter().enumerate() {
            let mut read_later = false;
            exprs[at + 1..].iter().for_each(|expr| expr.each_var(&mut |read| read_later |= read == var));
            let target = if read_later { self.declare("next", self.variables[var.0].sort) } else { var };
            out.push(Stmt::Assign(target, exprs[at].clone()));
            delayed.extend(read_later.then_some(Stmt::Assign(var, Expr::Var(target))));
        }
        out.extend(delayed);
    }

    fn exprs(&mut self, terms: &[Term], named: &mut Named, out: &mut Block) -> Vec<Expr> {
        let mut uses = HashMap::<Term, usize>::new();
        let mut pending = terms.to_vec();
        while let Some(term) = pending.pop() {
            let term = self.t.untyped(term);
            let count = uses.entry(term).or_default();
            *count += 1;
            if *count == 1 && !named.contains_key(&term) {
                pending.extend(self.t.node(term).operands());
            }
        }
        terms.iter().map(|&term| self.expr(term, &uses, named, out).0).collect()
    }

    /// Also gives the number of nodes.
    fn expr(&mut self, term: Term, uses: &HashMap<Term, usize>, named: &mut Named, out: &mut Block) -> (Expr, usize) {
        let term = self.t.untyped(term);
        if let Some(&var) = named.get(&term) {
            return (Expr::Var(var), 1);
        }
        let node = self.t.node(term);
        let (operands, sizes): (Vec<_>, Vec<_>) =
            node.operands().iter().map(|&x| self.expr(x, uses, named, out)).unzip();
        let size = 1 + sizes.into_iter().sum::<usize>();
        let expr = match &*node {
            Node::Var(var, _) | Node::Cursor(var, _) => Expr::Var(self.rename(*var)),
            Node::Bool(value) => Expr::Bool(*value),
            Node::Num(value) => Expr::Num(*value),
            Node::Str(value) => Expr::Str(value.clone()),
            Node::Null => Expr::Null,
            Node::Hole => Expr::Hole,
            Node::NoStore => Expr::Var(self.declare("unwritten", Sort::Store)),
            Node::Apply(primitive, _) => Expr::Apply(*primitive, operands),
            Node::Opaque(id, _) => Expr::Opaque(*id, operands),
            Node::Throws(id, _) => Expr::Throws(*id, operands),
            Node::If(_) if let Ok(parts) = operands.try_into() => Expr::If(parts),
            Node::Undefined | Node::If(_) | Node::Typed(..) => Expr::Undefined,
        };
        if size < WORTH_NAMING || (uses.get(&term) == Some(&1) && size <= LARGEST_EXPRESSION) {
            return (expr, size);
        }
        let var = self.declare("shared", self.t.sort(term));
        out.push(Stmt::Assign(var, expr));
        named.insert(term, var);
        (Expr::Var(var), 1)
    }
}
