//! `queue.shift()`, `queue.splice(0, n)` and `rest = rest.slice(n)` in a loop become an index that moves on.
//!
//! Invariant: the original's array is this one from the index on.

use faithful_translate::syntax::bare;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::{front, host};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node, is_loop};
use crate::patch::{END, Edit, Patch};

/// One use of the queue, with the expression that makes it.
enum Use<'a> {
    /// Whether it has an element, or (`false`) none.
    Any(&'a Expr, bool),
    Length(&'a Expr),
    Front(Span),
    Push,
    Shift(&'a Expr),
    /// `splice(0, count)`
    Take(&'a Expr, &'a Expr),
    /// `slice(0, count)`
    Peek(&'a Expr, &'a Expr),
    /// The statement `queue = queue.slice(count)`.
    Drop(&'a Stmt, &'a Expr),
    /// Any other read, after the last loop.
    Rest(&'a Expr),
}

struct Queue<'a, 'c> {
    code: &'c Code<'a>,
    id: Id,
    declaration: &'a Stmt,
    uses: Vec<Use<'a>>,
    /// What the new code reads: the queue, or the array that it is only a copy of.
    array: String,
}

pub fn rewrite<'a>(code: &Code<'a>, first: &MethodCall<'a>, id: &Id) -> Option<Patch<'a>> {
    if !matches!(Use::of(code, first.receiver, id)?, Use::Shift(_) | Use::Take(..) | Use::Drop(..)) {
        return None;
    }
    let start = code.declarator(id)?.init.as_deref()?;
    let declaration = code
        .anchor(start)?
        .stmt()
        .filter(|stmt| sole_declarator(stmt).is_some() && code.is_in_block((*stmt).into()))?;
    let uses: Vec<_> = code.uses(id).iter().map(|found| Use::of(code, found.expr()?, id)).collect::<Option<_>>()?;
    let has = |wanted: fn(&Use) -> bool| uses.iter().any(wanted);
    let region = code.onward(declaration.into());
    let writes = region.iter().flat_map(|&stmt| code.tree.inside(stmt)).filter_map(Node::expr).filter(
        |expr| matches!(expr, Expr::Assign(store) if store.left.as_ident().is_some_and(|name| name.to_id() == *id)),
    );
    let is_changed = has(|found| matches!(found, Use::Push | Use::Shift(_) | Use::Take(..)));
    let is_steady = |source: &&'a Expr| {
        is_path(source) && code.is_array(source) && !code.disturbs(&region[1..], &[(*source).into()], &[])
    };
    let is_own =
        code.is_fresh(start) && (code.is_array(start) || bare(start).is_array() || code.is_array(first.receiver));
    let last_take = uses.iter().filter_map(Use::taking).map(|taken| taken.span().hi).max()?;
    let is_late = |found: &Use<'a>| match found {
        Use::Rest(array) => {
            is_own
                && array.span().lo > last_take
                && code.loops(*array).len() == code.loops(start).len()
                && host(code, (*array).into()) == host(code, start.into())
        }
        _ => true,
    };
    let rests = uses.iter().filter(|found| matches!(found, Use::Rest(_))).count();
    if writes.count() != uses.iter().filter(|found| matches!(found, Use::Drop(..))).count()
        || !(is_own || !is_changed && is_steady(&start))
        || !uses.iter().all(is_late)
        || rests > 0 && !matches!(uses.last(), Some(Use::Rest(_)))
        || rests > 1
    {
        return None;
    }
    let source = copied(start)
        .or((!is_own).then_some(start))
        .filter(|_| !has(|found| matches!(found, Use::Push)))
        .filter(is_steady);
    let array = source.map_or(id.0.to_string(), |source| code.text(source));
    let queue = Queue { code, id: id.clone(), declaration, uses, array };
    queue.as_for_loop().or_else(|| queue.with_index())
}

impl<'a> Use<'a> {
    fn of(code: &Code<'a>, array: &'a Expr, id: &Id) -> Option<Self> {
        if let Some(length) = code.length_of(array) {
            let test = code.tree.user(length).and_then(Node::expr);
            let holds = test
                .and_then(|test| comparison(test, length))
                .and_then(|(operator, bound)| exceeds(operator, number(bound)?, 0.0));
            return Some(match test.zip(holds) {
                Some((test, holds)) => Self::Any(test, holds),
                None if code.is_condition(length) => Self::Any(length, true),
                None => Self::Length(length),
            });
        }
        if let Some(first) = front(code, array) {
            return code.tree.user(array)?.expr().map(|_| Self::Front(first.span));
        }
        let method = code.call_on(array);
        let assignment = || {
            let store = code.tree.user(method.as_ref()?.expr)?.expr()?;
            store.as_assign().filter(|store| {
                store.op == AssignOp::Assign && store.left.as_ident().is_some_and(|name| name.to_id() == *id)
            })?;
            code.tree.user(store)?.stmt().filter(|stmt| stmt.is_expr())
        };
        let is_count = |count: &'a Expr| code.is_quiet(count) && !code.mentions(count, id);
        match method.as_ref().map(|method| (method.expr, method.name, &method.arguments[..])) {
            Some((call, "push", _)) => code.tree.user(call)?.stmt().filter(|stmt| stmt.is_expr()).map(|_| Self::Push),
            Some((call, "shift", [])) => Some(Self::Shift(call)),
            Some((call, "splice", &[from, count])) if number(from) == Some(0.0) && is_count(count) => {
                Some(Self::Take(call, count))
            }
            Some((call, "slice", &[from, count])) if number(from) == Some(0.0) && is_count(count) => {
                Some(Self::Peek(call, count))
            }
            Some((_, "slice", &[count])) if assignment().is_some() && is_count(count) => {
                Some(Self::Drop(assignment()?, count))
            }
            None if is_spread_push(code, array) => Some(Self::Push),
            _ => Some(Self::Rest(array)),
        }
    }

    /// The code that takes elements from the front.
    fn taking(&self) -> Option<Node<'a>> {
        match *self {
            Self::Shift(call) | Self::Take(call, _) => Some(call.into()),
            Self::Drop(stmt, _) => Some(stmt.into()),
            _ => None,
        }
    }
}

/// Whether the use is the statement `array.push(...more)`.
fn is_spread_push<'a>(code: &Code<'a>, array: &'a Expr) -> bool {
    let callee = code.tree.user(array).and_then(Node::expr).filter(|callee| field_of(callee, "push").is_some());
    let push = callee.and_then(|callee| code.tree.user(callee)?.expr());
    push.and_then(|push| code.tree.user(push)?.stmt()).is_some_and(Stmt::is_expr)
}

impl<'a> Queue<'a, '_> {
    fn is_copy(&self) -> bool {
        self.id.0 != self.array
    }

    /// Whether `count` is a whole number that is at least 1.
    fn is_whole(&self, count: &'a Expr) -> bool {
        number(self.code.resolved(count)).is_some_and(|value| value >= 1.0 && value.fract() == 0.0)
    }

    /// Whether a test before the loop has ruled out that `count` is below 1 or NaN.
    fn is_checked(&self, count: &'a Expr) -> bool {
        let code = self.code;
        let Some(body) = code.tree.enclosing_function(self.declaration).and_then(|function| function.block()) else {
            return false;
        };
        let guards =
            body.stmts.iter().take_while(|stmt| stmt.span().hi <= count.span().lo).filter_map(Stmt::as_if_stmt);
        let leaving = guards.filter(|guard| {
            statements(&guard.cons).last().is_some_and(|last| last.is_throw() || last.is_return_stmt())
        });
        leaving.flat_map(|guard| Condition::all(&guard.test, false)).any(|known| {
            let bound = known
                .expr
                .as_bin()
                .filter(|test| known.holds && test.op == BinaryOp::GtEq && code.alike(&test.left, count));
            bound.and_then(|test| number(&test.right)).is_some_and(|least| least >= 1.0)
        })
    }

    /// `while (queue.length > 0)`, which takes from the queue once and first, as a `for` loop.
    fn as_for_loop(&self) -> Option<Patch<'a>> {
        let Self { code, array, .. } = self;
        let plain: Vec<_> = self.uses.iter().filter(|found| !matches!(found, Use::Push)).collect();
        let [Use::Any(test, true), taken] = plain[..] else { return None };
        let stmt = code
            .tree
            .user(test)?
            .stmt()
            .filter(|stmt| code.tree.parent(*stmt) == code.tree.parent(self.declaration))?;
        let (repeat, site) = (stmt.as_while_stmt()?, taken.taking()?.expr()?);
        let first = statements(&repeat.body).first().filter(|first| {
            code.anchor(site) == Some((*first).into()) && code.is_unconditional(site, (*first).into())
        })?;
        let head = stmt.span().with_hi(repeat.body.span().lo);
        let mut patch = Patch::of(self.is_copy().then(|| code.removing(self.declaration.span())));
        if let Use::Take(_, count) = *taken {
            let is_fixed = is_path(count)
                && code.exists_before(&code.free_variables(count), stmt.into())
                && !code.disturbs(&[stmt.into()], &[count.into()], &[]);
            if self.uses.len() > 2 || !is_fixed || !self.is_whole(count) && !self.is_checked(count) {
                return None;
            }
            let start = code.fresh("start", head);
            let step = if self.is_whole(count) { code.text(count) } else { code.fresh("step", head) };
            if !self.is_whole(count) {
                patch.before(stmt.into(), format!("const {step} = Math.floor({}){END}", code.text(count)));
            }
            patch.replace(head, format!("for (let {start} = 0; {start} < {array}.length; {start} += {step}) "));
            patch.replace(site.span(), format!("{array}.slice({start}, {start} + {step})"));
            return Some(patch);
        }
        let declared =
            sole_declarator(first).filter(|only| only.init.as_deref().is_some_and(|value| same(value, site)));
        match declared.filter(|only| self.uses.len() == 2 && repeat.body.is_block() && annotation(&only.name).is_none())
        {
            Some(only) => {
                let keyword = code.slice(first).split_whitespace().next()?;
                patch.replace(head, format!("for ({keyword} {} of {array}) ", code.text(&only.name)));
                patch.edits.push(code.removing(first.span()));
            }
            None => {
                let index = code.fresh("head", head);
                patch.replace(head, format!("for (let {index} = 0; {index} < {array}.length; {index}++) "));
                patch.replace(site.span(), format!("{array}[{index}]"));
            }
        }
        Some(patch)
    }

    /// Whether the queue is known to have an element at `site`: a test around it says so, and nothing is taken between.
    fn is_filled(&self, site: Node<'a>) -> bool {
        let code = self.code;
        for outer in code.tree.ancestors(site) {
            let (test, body) = match outer.stmt() {
                Some(Stmt::While(WhileStmt { test, body, .. }) | Stmt::If(IfStmt { test, cons: body, .. })) => {
                    (Some(test), body)
                }
                Some(Stmt::For(counting)) => (counting.test.as_ref(), &counting.body),
                Some(stmt) if is_loop(stmt) => return false,
                _ if outer.function().is_some() => return false,
                _ => continue,
            };
            let known = test.map(|test| Condition::all(test, true)).unwrap_or_default();
            let says_so = |found: &Use| matches!(found, Use::Any(asked, holds) if known.iter().any(|one| one.holds == *holds && same(one.expr, asked)));
            if body.span().contains(site.span()) && self.uses.iter().any(says_so) {
                let is_between = |taken: Node<'a>| {
                    outer.span().lo <= taken.span().lo && taken.span().lo < site.span().lo
                        || host(code, taken) != host(code, site)
                };
                return !self.uses.iter().filter_map(Use::taking).any(is_between);
            }
            if outer.stmt().is_some_and(is_loop) {
                return false;
            }
        }
        false
    }

    fn with_index(&self) -> Option<Patch<'a>> {
        let Self { code, array, declaration, .. } = self;
        let is_second = code.is_taken("head", declaration.span(), Span::default());
        let head =
            code.fresh(&if is_second { format!("{}Head", self.id.0) } else { "head".into() }, declaration.span());
        let grows = self.uses.iter().any(|found| matches!(found, Use::Push));
        let mut patch = Patch::default();
        // `slice` and `splice` cut off a fraction, and `slice` counts a negative number from the end.
        let mut sizes = Vec::new();
        let mut size = |count: &'a Expr, is_slice: bool| match self.is_whole(count) {
            true => Some(code.operand(count, Tightness::Unary)),
            false if is_slice && !self.is_checked(count) => None,
            false => {
                let is_fixed = code.exists_before(&code.free_variables(count), (*declaration).into())
                    && !code.disturbs(&code.onward((*declaration).into()), &[count.into()], &[]);
                let value = format!("Math.max(0, Math.trunc({})) || 0", code.text(count));
                let name = code.fresh("step", declaration.span());
                let line = format!("const {name} = {value}{END}");
                if !is_fixed || sizes.iter().any(|known| *known != line) {
                    return Some(format!("({value})"));
                }
                sizes = vec![line];
                Some(name)
            }
        };
        // Past the end, the index would skip what is pushed later, and give a negative length.
        let is_clamped = grows || self.uses.iter().any(|found| matches!(found, Use::Length(_)));
        let moved = |count: String| {
            if is_clamped {
                format!("{head} = Math.min({head} + {count}, {array}.length)")
            } else {
                format!("{head} += {count}")
            }
        };
        for found in &self.uses {
            patch.edits.push(match *found {
                Use::Any(test, holds) => code.replacing(
                    test,
                    format!("{head} {} {array}.length", if holds { "<" } else { ">=" }),
                    Tightness::Comparison,
                ),
                Use::Length(length) => {
                    let is_compared =
                        code.tree.user(length).and_then(|user| comparison(user.expr()?, length)).is_some();
                    let has = if is_compared { Tightness::Unary } else { Tightness::Comparison };
                    code.replacing(length, format!("{array}.length - {head}"), has)
                }
                Use::Front(span) => Edit::new(span, format!("{array}[{head}]")),
                Use::Push => continue,
                Use::Shift(call) => {
                    let is_safe = !is_clamped || self.is_filled(call.into());
                    match code.tree.user(call).and_then(Node::stmt).filter(|stmt| stmt.is_expr()) {
                        Some(stmt) if is_safe => Edit::new(stmt.span(), format!("{head}++{END}")),
                        Some(stmt) => {
                            code.replacing_statement(stmt, &format!("if ({head} < {array}.length) {head}++{END}"))
                        }
                        None if is_safe => Edit::new(call.span(), format!("{array}[{head}++]")),
                        None => code.replacing(
                            call,
                            format!("{head} < {array}.length ? {array}[{head}++] : undefined"),
                            Tightness::Loose,
                        ),
                    }
                }
                Use::Take(call, count) => {
                    Edit::new(call.span(), format!("{array}.slice({head}, ({}))", moved(size(count, false)?)))
                }
                Use::Peek(call, count) => {
                    Edit::new(call.span(), format!("{array}.slice({head}, {head} + {})", size(count, true)?))
                }
                Use::Drop(stmt, count) => Edit::new(stmt.span(), format!("{}{END}", moved(size(count, true)?))),
                Use::Rest(rest) => Edit::new(rest.span(), format!("{array}.slice({head})")),
            });
        }
        let kept = (!self.is_copy())
            .then(|| code.text(*declaration).replacen("let ", "const ", usize::from(code.is_reassigned(&self.id))));
        let lines: Vec<_> = kept.into_iter().chain(sizes).chain([format!("let {head} = 0{END}")]).collect();
        patch.replace(declaration.span(), lines.join("\n"));
        Some(patch)
    }
}
