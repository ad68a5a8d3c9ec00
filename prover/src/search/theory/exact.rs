//! Says which integer each arithmetic expression is, by the rules of `Js/Theory/Exact.lean`.
//!
//! `grind` could find that operation by operation, but would do so again in every case that it splits a goal into.

use std::collections::BTreeSet;

use faithful_ir::{Datum, Num, Primitive::*};
use itertools::Itertools;

use super::{goal::Goal, trace::integer};
use crate::{
    model::{Op, Term},
    search::{eval::World, group::path_conditions, infer::Guard},
};

/// How the outermost operation of an expression is taken.
struct Rule {
    /// In `Exact`, with its constant.
    name: String,
    /// With a box for each operand.
    meaning: String,
    operands: Vec<Term>,
}

impl Goal<'_, '_, '_> {
    /// For the expressions in `parts` of the goal. Each is shown once.
    pub fn show_exact(&mut self, parts: &[Term]) {
        let expressions = self.expressions(parts);
        let lines = self.exact(&self.roots, &expressions, &Vec::from_iter(&self.scope.worlds));
        self.lines.extend(lines);
        self.lifted.extend(expressions);
    }

    /// The arithmetic expressions that something other than arithmetic takes, inner ones first.
    pub fn expressions(&self, roots: &[Term]) -> BTreeSet<Term> {
        let is_plain = |&term: &Term| self.rule(term).is_none() && self.terms.node(term).op != Op::Apply(Div);
        let taken =
            self.terms.below(roots).into_iter().filter(is_plain).flat_map(|it| self.terms.node(it).operands.clone());
        let divided = self.terms.below(roots).into_iter().filter(|&it| self.terms.node(it).op == Op::Apply(Div));
        let divided = divided.filter(|&it| self.constant(self.terms.node(it).operands[1]).is_none());
        let all = taken.chain(divided.flat_map(|it| self.terms.node(it).operands.clone())).chain(roots.iter().copied());
        all.filter(|it| self.rule(*it).is_some() && !self.lifted.contains(it)).collect()
    }

    /// One line for each expression that is whole in all the worlds in which `roots` depend on it.
    pub fn exact(&self, roots: &[Term], expressions: &BTreeSet<Term>, worlds: &[&World]) -> Vec<String> {
        let line = |&expression: &Term| {
            let (path, worlds) = self.path_to(roots, expression, worlds);
            let premises = path.iter().map(|premise| format!("fun (_ : {premise}) => ")).join("");
            let whole =
                self.values_in(worlds.iter().copied(), expression).iter().flatten().all(|it| integer(it).is_some());
            let derivation = self.derivation(expression);
            (whole && !worlds.is_empty())
                .then(|| format!("try have := {premises}Exact.use {derivation} (by {})", self.theories.by_integers))
        };
        expressions.iter().filter_map(line).collect()
    }

    /// The tests that lead from `roots` to every use of a term, and the worlds that pass them.
    pub fn path_to<'v>(
        &self,
        roots: &[Term],
        term: Term,
        worlds: &[&'v World<'v>],
    ) -> (Vec<String>, Vec<&'v World<'v>>) {
        let (mut premises, mut worlds) = (Vec::new(), worlds.to_vec());
        for guard in path_conditions(self.terms, roots, &[term]) {
            let Guard::Is(test, outcome) = guard else { continue };
            let taken = worlds.iter().zip(self.values_in(worlds.iter().copied(), test));
            worlds = taken.filter(|(_, it)| *it == Some(Datum::Bool(outcome))).map(|(world, _)| *world).collect();
            premises.push(format!("{} = {outcome}", self.text(test)));
        }
        (premises, worlds)
    }

    /// The `Int` that an expression is while it is exact.
    pub fn as_integer(&self, term: Term) -> String {
        match self.rule(term) {
            Some(Rule { meaning, operands, .. }) => operands
                .into_iter()
                .fold(format!("({meaning})"), |text, it| text.replacen('□', &self.as_integer(it), 1)),
            None => {
                self.constant(term).map_or_else(|| format!("{}.int", self.text(term)), |it| format!("({it} : Int)"))
            }
        }
    }

    pub fn derivation(&self, term: Term) -> String {
        let node = self.terms.node(term);
        match (self.rule(term), self.constant(term)) {
            (Some(Rule { name, operands, .. }), _) => {
                format!("(Exact.{name} {})", operands.into_iter().map(|it| self.derivation(it)).join(" "))
            }
            (_, Some(constant)) => format!("(Exact.ofNat {constant})"),
            _ if node.op == Op::Apply(Length) => format!("(Exact.length {})", self.text(node.operands[0])),
            _ => format!("(Exact.leaf {})", self.text(term)),
        }
    }

    fn rule(&self, term: Term) -> Option<Rule> {
        let node = self.terms.node(term);
        let plain = |name: &str, meaning: &str| {
            Some(Rule { name: name.into(), meaning: meaning.into(), operands: node.operands.clone() })
        };
        let by_constant = |name: &str, operand, sign: &str, constant| {
            let constant = self.constant(constant)?;
            Some(Rule {
                name: format!("{name} {constant}"),
                meaning: format!("□ {sign} {constant}"),
                operands: vec![operand],
            })
        };
        let of_quotient = |name, quotient| {
            let quotient = Some(self.terms.node(quotient)).filter(|it| it.op == Op::Apply(Div))?;
            by_constant(name, quotient.operands[0], "/", quotient.operands[1])
        };
        let Op::Apply(operation) = node.op else { return None };
        match (operation, &node.operands[..]) {
            (Add, _) => plain("add", "□ + □"),
            (Sub, _) => plain("sub", "□ - □"),
            (Min, _) => plain("min", "min □ □"),
            (Max, _) => plain("max", "max □ □"),
            (Mul, &[a, b]) => by_constant("mul", a, "*", b).or_else(|| by_constant("mulLeft", b, "*", a)),
            (Rem, &[a, b]) => by_constant("rem", a, "%", b),
            (Ushr, &[a, b]) => by_constant("ushr", a, "/ 2 ^", b),
            (Shr, &[a, b]) => by_constant("shr", a, "/ 2 ^", b),
            (Floor, &[a]) => of_quotient("floorDiv", a),
            (Trunc, &[a]) => of_quotient("truncDiv", a).or_else(|| plain("trunc", "□")),
            (BitOr, &[a, zero]) if self.constant(zero) == Some(0) => of_quotient("bitOrDiv", a),
            _ => None,
        }
    }

    fn constant(&self, term: Term) -> Option<i64> {
        match &self.terms.node(term).op {
            Op::Literal(datum @ Datum::Num(Num(x))) if x.is_sign_positive() => integer(datum),
            _ => None,
        }
    }
}
