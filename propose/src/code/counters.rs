//! Loops that count by one, and bodies that only add to a total.

use faithful_translate::syntax::{bare, reassigned, static_key};
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::shapes::*;
use super::{Code, Condition, Lambda, Node, Shape};
use crate::patch::{END, Edit};

/// `for (let i = start; i < end; i++) body`, or the same downwards. The body leaves `i` alone.
pub struct Counter<'a> {
    pub stmt: &'a Stmt,
    pub pattern: &'a Pat,
    pub variable: &'a Ident,
    pub start: &'a Expr,
    pub test: &'a Expr,

    pub rises: bool,
    pub body: &'a Stmt,
}

/// The variable that `expr` adds to, and how much if that is not one.
pub fn addition(expr: &Expr) -> Option<(&Ident, Option<&Expr>)> {
    let (variable, term) = match bare(expr) {
        Expr::Update(update) if update.op == UpdateOp::PlusPlus => return Some((ident(&update.arg)?, None)),
        Expr::Assign(step) if step.op == AssignOp::AddAssign => (&step.left.as_ident()?.id, &*step.right),
        Expr::Assign(step) if step.op == AssignOp::Assign => {
            let variable = &step.left.as_ident()?.id;
            (variable, added_to(&step.right, &variable.to_id())?)
        }
        _ => return None,
    };
    Some((variable, Some(term).filter(|term| number(term) != Some(1.0))))
}

/// `variable += size` or `variable -= size`, whatever its spelling.
pub struct Step<'a> {
    pub variable: &'a Ident,
    /// `None` for one.
    pub size: Option<&'a Expr>,
    pub rises: bool,
}

impl<'a> Step<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        if let Some((variable, size)) = addition(expr) {
            return Some(Self { variable, size, rises: true });
        }
        let (variable, size) = match bare(expr) {
            Expr::Update(update) => (ident(&update.arg)?, None),
            Expr::Assign(step) if step.op == AssignOp::SubAssign => (&step.left.as_ident()?.id, Some(&*step.right)),
            Expr::Assign(step) if step.op == AssignOp::Assign => {
                let (variable, less) = (&step.left.as_ident()?.id, bare(&step.right).as_bin()?);
                (less.op == BinaryOp::Sub && is_variable(&less.left, &variable.to_id())).then_some(())?;
                (variable, Some(&*less.right))
            }
            _ => return None,
        };
        Some(Self { variable, size: size.filter(|size| number(size) != Some(1.0)), rises: false })
    }

    pub fn id(&self) -> Id {
        self.variable.to_id()
    }
}

/// `term` in `total + term` or `term + total`.
pub fn added_to<'a>(sum: &'a Expr, total: &Id) -> Option<&'a Expr> {
    let sum = bare(sum).as_bin().filter(|sum| sum.op == BinaryOp::Add)?;
    [(&sum.left, &sum.right), (&sum.right, &sum.left)]
        .into_iter()
        .find_map(|(one, other)| is_variable(one, total).then_some(&**other))
}

impl<'a> Counter<'a> {
    pub fn of(stmt: &'a Stmt) -> Option<Self> {
        let counting = stmt.as_for_stmt()?;
        let declaration = counting.init.as_ref()?.as_var_decl().filter(|decl| decl.kind == VarDeclKind::Let)?;
        let [declarator] = &declaration.decls[..] else { return None };
        let (variable, update) = (&declarator.name.as_ident()?.id, counting.update.as_deref()?);
        let Step { variable: stepped, rises, .. } = Step::of(update).filter(|step| step.size.is_none())?;
        let (start, test, body) = (declarator.init.as_deref()?, counting.test.as_deref()?, &*counting.body);
        (stepped.to_id() == variable.to_id() && !reassigned(body).contains(&variable.to_id())).then_some(Self {
            stmt,
            pattern: &declarator.name,
            variable,
            start,
            test,
            rises,
            body,
        })
    }

    pub fn id(&self) -> Id {
        self.variable.to_id()
    }

    /// The bound that the counter is tested against, and whether the body runs for that value too.
    pub fn end(&self) -> Option<(&'a Expr, bool)> {
        let test = bare(self.test);
        let sides = test.as_bin().map(|test| [&test.left, &test.right])?;
        match (comparison(test, sides.into_iter().find(|side| is_variable(side, &self.id()))?)?, self.rises) {
            ((BinaryOp::Lt, end), true) | ((BinaryOp::Gt, end), false) => Some((end, false)),
            ((BinaryOp::LtEq, end), true) | ((BinaryOp::GtEq, end), false) => Some((end, true)),
            _ => None,
        }
    }

    /// The array whose every index this visits, in either direction.
    pub fn array(&self, code: &Code<'a>) -> Option<&'a Expr> {
        let (end, is_inclusive) = self.end()?;
        if self.rises {
            return field_of(code.resolved(end), "length").filter(|_| number(self.start) == Some(0.0) && !is_inclusive);
        }
        let last = bare(self.start).as_bin().filter(|last| last.op == BinaryOp::Sub)?;
        field_of(&last.left, "length")
            .filter(|_| number(&last.right) == Some(1.0) && number(end) == Some(0.0) && is_inclusive)
    }

    /// The body as a function of the counter, and its statements after any leading constants.
    pub fn lambda(&self, code: &Code<'a>) -> Option<(Lambda<'a>, &'a [Stmt])> {
        let body = statements(self.body);
        let is_constant = |local: &&'a VarDeclarator| {
            let names = super::lambda::paths(&local.name);
            names.len() == faithful_translate::syntax::bound(&local.name).len()
                && names.iter().all(|path| path.is_exact && !code.is_reassigned(&path.id))
                && local.init.as_deref().is_some_and(|value| code.is_quiet(value) && !code.is_fresh(value))
        };
        let locals: Vec<_> = body.iter().map_while(|stmt| sole_declarator(stmt).filter(is_constant)).collect();
        let rest = body.get(locals.len()..)?;
        Some((Lambda { parameter: self.pattern, locals, node: self.stmt.into() }, rest))
    }
}

/// The pattern and the array of `for (const x of xs)`, with its body.
pub fn for_of(stmt: &Stmt) -> Option<(&Pat, &Expr, &Stmt)> {
    let each = stmt.as_for_of().filter(|each| !each.is_await)?;
    let declaration = each.left.as_var_decl().filter(|decl| decl.kind != VarDeclKind::Var)?;
    Some((&declaration.decls.first()?.name, &each.right, &each.body))
}

/// The statements that a loop's body comes down to, and the conditions on which they run.
pub fn guarded(stmts: &[Stmt]) -> (Vec<Condition<'_>>, &[Stmt]) {
    let (first, rest) = match stmts {
        [Stmt::If(IfStmt { test, cons, alt: None, .. })] => (Condition::all(test, true), statements(cons)),
        [Stmt::If(IfStmt { test, cons, alt: None, .. }), rest @ ..]
            if matches!(statements(cons), [Stmt::Continue(ContinueStmt { label: None, .. })]) =>
        {
            (Condition::all(test, false), rest)
        }
        _ => return (Vec::new(), stmts),
    };
    let (later, rest) = guarded(rest);
    ([first, later].concat(), rest)
}

/// For each element that meets the conditions, `term` or else one is added to a total.
pub struct Tally<'a> {
    pub lambda: Lambda<'a>,
    pub conditions: Vec<Condition<'a>>,
    pub total: &'a Ident,
    pub term: Option<&'a Expr>,
}

impl<'a> Tally<'a> {
    /// A `for…of` or counting loop that does nothing else.
    pub fn of_loop(code: &Code<'a>, stmt: &'a Stmt) -> Option<Self> {
        let (lambda, rest) = match for_of(stmt) {
            Some((pattern, _, body)) => code.lambda_of(pattern, statements(body), stmt.into())?,
            None => Counter::of(stmt)?.lambda(code)?,
        };
        let (conditions, [Stmt::Expr(only)]) = guarded(rest) else { return None };
        let (total, term) = addition(&only.expr)?;
        Self { lambda, conditions, total, term }.checked(code)
    }

    /// The callback of a `reduce`.
    pub fn of_reducer(code: &Code<'a>, callback: &'a Expr) -> Option<Self> {
        let function = code.function(callback).filter(|function| !function.is_async() && !function.is_generator())?;
        let total = &function.parameters().first()?.as_ident()?.id;
        let (lambda, rest) = code.lambda_over(function, 1)?;
        let result = match (function.expression(), rest) {
            (Some(result), _) => result,
            (_, [Stmt::Return(ReturnStmt { arg: Some(result), .. })]) => result,
            _ => return None,
        };
        let (conditions, sum) = match bare(result) {
            Expr::Cond(choice) if is_variable(&choice.alt, &total.to_id()) => {
                (Condition::all(&choice.test, true), &*choice.cons)
            }
            sum => (Vec::new(), sum),
        };
        let term = Some(added_to(sum, &total.to_id())?).filter(|term| number(term) != Some(1.0));
        Self { lambda, conditions, total, term }.checked(code)
    }

    fn checked(mut self, code: &Code<'a>) -> Option<Self> {
        if let Some(choice) = self.term.and_then(|term| bare(term).as_cond())
            && (number(&choice.cons), number(&choice.alt)) == (Some(1.0), Some(0.0))
        {
            self.conditions.extend(Condition::all(&choice.test, true));
            self.term = None;
        }
        let is_independent = |part: Node<'a>| code.is_quiet(part) && !code.mentions(part, &self.total.to_id());
        self.parts(code).into_iter().all(is_independent).then_some(self)
    }

    /// All that is computed from an element.
    pub fn parts(&self, code: &Code<'a>) -> Vec<Node<'a>> {
        let exprs = self.conditions.iter().map(|condition| condition.expr).chain(self.term);
        exprs.flat_map(|expr| self.lambda.parts(code, expr)).collect()
    }
}

impl<'a> Code<'a> {
    /// The statement just before `stmt`, if it is `let total = 0`.
    pub fn zeroed_before(&self, stmt: &'a Stmt, total: &Ident) -> Option<&'a Stmt> {
        let (declaration, start) = self.set_before(stmt, total)?;
        number(start).filter(|zero| zero.to_bits() == 0).map(|_| declaration)
    }

    /// The statement just before `stmt`, if it does nothing but declare `variable`, and the value that it gives.
    pub fn set_before(&self, stmt: &'a Stmt, variable: &Ident) -> Option<(&'a Stmt, &'a Expr)> {
        let declarator = self.declarator(&variable.to_id())?;
        let declaration = self.tree.parent(Node::Declarator(declarator))?;
        let is_next = self.onward(declaration).get(1).is_some_and(|next| next.span() == stmt.span());
        declaration.stmt().filter(|it| is_next && sole_declarator(it).is_some()).zip(declarator.init.as_deref())
    }

    /// Declares `total` as `value`, in the place of its declaration and of the loop after it.
    pub fn totalled(&self, stmt: &'a Stmt, total: &Ident, value: &str) -> Option<Edit> {
        let mut later = self.onward(stmt.into()).into_iter().skip(1).filter_map(Node::stmt);
        let keyword = if later.any(|later| reassigned(later).contains(&total.to_id())) { "let" } else { "const" };
        let span = stmt.span().with_lo(self.set_before(stmt, total)?.0.span().lo);
        Some(Edit::new(span, format!("{keyword} {} = {value}{END}", total.sym)))
    }

    /// The outermost loop around `node` before which some expressions can be computed for every element of `array`.
    pub fn table_place(
        &self,
        node: Node<'a>,
        array: &'a Expr,
        sources: &[(Lambda<'a>, Vec<&'a Expr>)],
    ) -> Option<Node<'a>> {
        let loops = Some(self.loops(node)).filter(|loops| !loops.is_empty())?;
        let (mut read, mut variables, mut fields) = (vec![array.into()], self.free_variables(array), Vec::new());
        for (lambda, expr) in sources.iter().flat_map(|(lambda, exprs)| exprs.iter().map(move |expr| (lambda, *expr))) {
            variables.extend(lambda.captures(self, expr));
            for part in lambda.parts(self, expr) {
                self.is_quiet(part).then_some(())?;
                // The scan's own counter changes, but the table does not depend on it.
                let counter = lambda.parameter.as_ident().map(|name| name.to_id()).filter(|id| self.is_reassigned(id));
                let is_fixed = |inner: &Node<'a>| counter.as_ref().is_none_or(|id| !self.mentions(*inner, id));
                read.extend(self.tree.inside(part).filter(|inner| inner.expr().is_some() && is_fixed(inner)));
                fields.extend(self.tree.inside(part).filter_map(|inner| static_key(&access(inner.expr()?)?.prop)));
            }
        }
        let is_there = self.shapes_of(array).iter().all(|shape| matches!(shape, Shape::Array(_) | Shape::String))
            && self.is_quiet(array);
        let writes_field = |inner: Node| matches!(inner, Node::Place(place) if static_key(&place.prop).is_some_and(|key| fields.contains(&key)));
        let found = loops.into_iter().filter(|_| is_there).find(|outer| {
            let mut paths = self.tree.inside(array).filter_map(Node::expr);
            self.exists_before(&variables, outer.anchor)
                && !paths.any(|path| self.is_tested_before(path, array, outer.anchor))
                && !self.disturbs(&outer.region, &read, &[])
                && !outer.region.iter().flat_map(|&part| self.tree.inside(part)).any(writes_field)
        });
        found.map(|outer| outer.anchor)
    }
}
