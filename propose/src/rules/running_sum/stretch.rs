//! Finds a total or an extreme over a stretch of an array, whatever its spelling.

use faithful_translate::syntax::bare;
use swc_ecma_ast::*;

use crate::code::counters::{Counter, Tally, added_to, for_of};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node, Shape};

/// Stands for the index in the text of a term.
pub const INDEX: &str = "\u{e003}";

pub struct Stretch<'a> {
    /// The expression that gives the result, or the loop that adds it to `total`.
    pub node: Node<'a>,
    pub total: Option<&'a Ident>,
    pub array: &'a Expr,
    pub start: Option<&'a Expr>,
    /// With whether the element there is included.
    pub end: Option<(&'a Expr, bool)>,
    /// Whether `end` counts from `start`.
    pub is_relative: bool,
    /// The `slice` call, or the loop: where the bounds are computed.
    pub taken: Node<'a>,
    /// `max` or `min` and the value that it starts from. `None` for a sum.
    pub extreme: Option<(&'a str, String)>,
    /// What a sum starts from, unless that is 0.
    pub seed: Option<&'a Expr>,
    pub term: Term<'a>,
}

/// What one element adds.
#[derive(Default)]
pub struct Term<'a> {
    pub conditions: Vec<String>,
    /// `None` for one.
    pub value: Option<String>,
    /// Whether `value` is `a + b`, of which each is added to the total in turn.
    pub is_several: bool,
    /// The code that it is written from.
    pub sources: Vec<(Lambda<'a>, Vec<&'a Expr>)>,
}

impl<'a> Term<'a> {
    /// Passes the element through conditions, and then through `value` if there is one.
    fn then(
        &mut self,
        code: &Code<'a>,
        lambda: Lambda<'a>,
        conditions: &[Condition<'a>],
        value: Option<&'a Expr>,
    ) -> Option<()> {
        let element = self.value.clone()?;
        self.conditions.extend(conditions.iter().map(|test| lambda.condition(code, *test, &element, Tightness::And)));
        self.value =
            value.map_or(Some(element.clone()), |value| Some(lambda.text(code, value, &element, Tightness::Atom)));
        self.sources.push((lambda, conditions.iter().map(|test| test.expr).chain(value).collect()));
        Some(())
    }

    /// For `total + a + b`, where `a` and `b` are numbers.
    fn added_in_turn(&mut self, code: &Code<'a>, lambda: Lambda<'a>, total: &Id, mut sum: &'a Expr) -> Option<()> {
        let (element, mut addends) = (self.value.clone()?, vec![]);
        while !is_variable(sum, total) {
            let addition = bare(sum).as_bin().filter(|addition| addition.op == BinaryOp::Add)?;
            addends.insert(0, &*addition.right);
            sum = &addition.left;
        }
        let is_fit = |addend: &&'a Expr| code.shapes_of(addend) == [Shape::Number] && !code.mentions(*addend, total);
        (addends.len() > 1 && addends.iter().all(is_fit) && self.conditions.is_empty()).then_some(())?;
        let texts: Vec<_> = addends.iter().map(|it| lambda.text(code, it, &element, Tightness::Atom)).collect();
        (self.value, self.is_several) = (Some(texts.join(" + ")), true);
        self.sources.push((lambda, addends));
        Some(())
    }

    fn tallied(&mut self, code: &Code<'a>, tally: Tally<'a>) -> Option<()> {
        let is_number = |term: &'a Expr| match bare(term) {
            Expr::Bin(or) if or.op == BinaryOp::NullishCoalescing && number(&or.right).is_some() => {
                code.shapes_of(&or.left).iter().all(|shape| matches!(shape, Shape::Number | Shape::Nullish))
            }
            term => code.shapes_of(term) == [Shape::Number],
        };
        tally.term.is_none_or(is_number).then_some(())?;
        self.then(code, tally.lambda, &tally.conditions, tally.term)?;
        self.value = self.value.take().filter(|_| tally.term.is_some());
        Some(())
    }
}

impl<'a> Stretch<'a> {
    pub fn of(code: &Code<'a>, node: Node<'a>) -> Option<Self> {
        match node {
            Node::Stmt(stmt @ (Stmt::For(_) | Stmt::ForOf(_))) => Self::of_loop(code, stmt),
            Node::Expr(expr @ Expr::Call(call)) => {
                Self::of_spread(code, expr, call).or_else(|| Self::of_call(code, expr))
            }
            _ => None,
        }
    }

    fn of_loop(code: &Code<'a>, stmt: &'a Stmt) -> Option<Self> {
        let tally = Tally::of_loop(code, stmt)?;
        let (_, seed) = code.set_before(stmt, tally.total)?;
        let mut stretch = match for_of(stmt) {
            Some((_, items, _)) => Self::over(code, stmt.into(), items)?,
            None => {
                let counter = Counter::of(stmt).filter(|counter| counter.rises)?;
                if let Some(shifted) = Self::shifted(code, &counter, &tally) {
                    return code.zeroed_before(stmt, tally.total).map(|_| shifted);
                }
                let uses = code
                    .uses(&counter.id())
                    .iter()
                    .filter(|found| code.tree.ancestors(**found).any(|outer| outer == counter.body.into()));
                let indexed = |found: &Node<'a>| Some(&*code.tree.user(found.expr()?)?.expr()?.as_member()?.obj);
                let arrays = uses.map(indexed).collect::<Option<Vec<_>>>()?;
                let array = *arrays
                    .first()
                    .filter(|first| is_path(first) && arrays.iter().all(|other| code.alike(first, other)))?;
                let (node, term) = (stmt.into(), Term { value: Some(INDEX.into()), ..Term::default() });
                Self {
                    node,
                    total: None,
                    array,
                    start: Some(counter.start),
                    end: Some(counter.end()?),
                    is_relative: false,
                    taken: node,
                    extreme: None,
                    seed: None,
                    term,
                }
            }
        };
        stretch.total = Some(tally.total);
        stretch.seed = Some(seed).filter(|_| code.zeroed_before(stmt, tally.total).is_none());
        stretch.term.tallied(code, tally)?;
        Some(stretch)
    }

    /// `for (let j = 0; j < size; j++) total += xs[start + j]`
    fn shifted(code: &Code<'a>, counter: &Counter<'a>, tally: &Tally<'a>) -> Option<Self> {
        let element =
            tally.term.filter(|term| tally.conditions.is_empty() && code.shapes_of(term) == [Shape::Number])?;
        let element = bare(element).as_member().filter(|element| is_path(&element.obj))?;
        let start = added_to(&element.prop.as_computed()?.expr, &counter.id())?;
        let (array, node) = (&*element.obj, counter.stmt.into());
        let end = counter.end().filter(|(_, is_inclusive)| !is_inclusive && number(counter.start) == Some(0.0))?;
        let term =
            Term { value: Some(format!("{}[{INDEX}]", code.operand(array, Tightness::Atom))), ..Term::default() };
        let (total, start, end) = (Some(tally.total), Some(start), Some(end));
        tally.lambda.locals.is_empty().then_some(Self {
            node,
            total,
            array,
            start,
            end,
            is_relative: true,
            taken: node,
            extreme: None,
            seed: None,
            term,
        })
    }

    /// `Math.max(...items)`
    fn of_spread(code: &Code<'a>, expr: &'a Expr, call: &'a CallExpr) -> Option<Self> {
        let [ExprOrSpread { spread: Some(_), expr: items }] = &call.args[..] else { return None };
        let name = extreme_name(call.callee.as_expr()?)?;
        let seed = if name == "max" { "-Infinity" } else { "Infinity" };
        Some(Self { extreme: Some((name, seed.into())), ..Self::over(code, expr.into(), items)? })
    }

    fn of_call(code: &Code<'a>, expr: &'a Expr) -> Option<Self> {
        let method = method_call(expr)?;
        let &[callback, seed] = &method.arguments[..] else {
            let mut stretch = Self::over(code, code.length_of(expr).filter(|_| method.name == "filter")?.into(), expr)?;
            stretch.term.value = None;
            return Some(stretch);
        };
        let mut stretch = Self::over(code, expr.into(), Some(method.receiver).filter(|_| method.name == "reduce")?)?;
        let nonzero_seed = Some(seed).filter(|seed| number(seed).is_none_or(|zero| zero.to_bits() != 0));
        if let Some(tally) = Tally::of_reducer(code, callback) {
            stretch.seed = nonzero_seed;
            stretch.term.tallied(code, tally)?;
            return Some(stretch);
        }
        let function = code.function(callback)?;
        let (best, (lambda, _)) = (function.parameters().first()?.as_ident()?.to_id(), code.lambda_over(function, 1)?);
        let Some((callee, arguments)) = call(function.expression()?) else {
            stretch.term.added_in_turn(code, lambda, &best, function.expression()?)?;
            return Some(Self { seed: nonzero_seed, ..stretch });
        };
        let [first, value] = plain_arguments(arguments)?[..] else { return None };
        let is_constant = number(seed).is_some() || code.slice(seed).trim_start_matches('-') == "Infinity";
        (is_constant && is_variable(first, &best) && !code.mentions(value, &best)).then_some(())?;
        stretch.extreme = Some((extreme_name(callee)?, code.text(seed)));
        stretch.term.then(code, lambda, &[], Some(value))?;
        Some(stretch)
    }

    /// For a `slice`, with any `map` and `filter` after it. It may be behind a constant that is only read.
    fn over(code: &Code<'a>, node: Node<'a>, items: &'a Expr) -> Option<Self> {
        let method = method_call(code.resolved(items))
            .filter(|method| !method.is_optional && matches!(method.name, "slice" | "map" | "filter"))?;
        if let Some(name) = ident(items) {
            let is_read = code.uses(&name.to_id()).iter().all(|found| code.only_reads(*found));
            (is_read && method.name == "slice").then_some(())?;
        }
        if method.name == "slice" {
            let (array, bounds) = (method.receiver, &method.arguments);
            let term =
                Term { value: Some(format!("{}[{INDEX}]", code.operand(array, Tightness::Atom))), ..Term::default() };
            let (start, end) =
                (Some(*bounds.first().filter(|_| is_path(array))?), bounds.get(1).map(|end| (*end, false)));
            return Some(Self {
                node,
                total: None,
                array,
                start,
                end,
                is_relative: false,
                taken: method.expr.into(),
                extreme: None,
                seed: None,
                term,
            });
        }
        let (mut stretch, (lambda, result)) =
            (Self::over(code, node, method.receiver)?, code.lambda(method.arguments.first()?)?);
        match method.name {
            "map" => stretch.term.then(code, lambda, &[], Some(result))?,
            _ => stretch.term.then(code, lambda, &Condition::all(result, true), None)?,
        }
        Some(stretch)
    }
}

fn extreme_name(callee: &Expr) -> Option<&'static str> {
    ["max", "min"].into_iter().find(|name| field_of(callee, name).is_some_and(|math| global_name(math) == Some("Math")))
}
