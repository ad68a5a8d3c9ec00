//! `queue.shift()`, `queue.splice(0, n)` and `rest = rest.slice(n)` in a loop become an index that moves on.
//!
//! Invariant: the original's array is this one from the index on.

use faithful_translate::syntax::bare;
use itertools::Itertools;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::argument::{bracketed, private_statement};
use super::host;
use super::uses::Use;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node, is_loop};
use crate::patch::{END, Edit, Patch};

struct Queue<'a, 'c> {
    code: &'c Code<'a>,
    id: Id,
    /// For an argument, the statement that takes from it.
    declaration: &'a Stmt,
    uses: Vec<Use<'a>>,
    /// What the new code reads: the queue, or the array that it is only a copy of.
    array: String,
}

pub fn rewrite<'a>(code: &Code<'a>, first: &'a Expr, id: &Id) -> Option<Patch<'a>> {
    Use::of(code, first, id)?.taking()?;
    let within = |span: Span| {
        let inside = code.uses(id).iter().filter(|found| span.contains(found.span()));
        inside
            .map(|found| found.expr().map_or(Some(Use::Kept), |array| Use::of(code, array, id)))
            .collect::<Option<Vec<_>>>()
    };
    let queue = |declaration, uses, array| Queue { code, id: id.clone(), declaration, uses, array };
    if let Some(stmt) = private_statement(code, first, id) {
        return queue(stmt, within(stmt.span())?, id.0.to_string()).settled_after(stmt);
    }
    let start = code.declarator(id)?.init.as_deref()?;
    let declaration = code
        .anchor(start)?
        .stmt()
        .filter(|stmt| sole_declarator(stmt).is_some() && code.is_in_block((*stmt).into()))?;
    let region = code.onward(declaration.into());
    let uses = within(code.tree.parent(declaration)?.span())?;
    let has = |wanted: fn(&Use) -> bool| uses.iter().any(wanted);
    let writes = region.iter().flat_map(|&stmt| code.tree.inside(stmt)).filter_map(Node::expr).filter(
        |expr| matches!(expr, Expr::Assign(store) if store.left.as_ident().is_some_and(|name| name.to_id() == *id)),
    );
    let is_written = has(|found| matches!(found, Use::Push | Use::PutBack(..)));
    let is_changed = is_written || has(|found| matches!(found, Use::Shift(_) | Use::Take(..)));
    let is_steady = |source: &&'a Expr| {
        is_path(source) && code.is_array(source) && !code.disturbs(&region[1..], &[(*source).into()], &[])
    };
    let is_own = code.is_fresh(start) && (code.is_array(start) || bare(start).is_array() || code.is_array(first));
    if writes.count() != uses.iter().filter(|found| matches!(found, Use::Drop(..))).count()
        || !(is_own || !is_changed && is_steady(&start))
    {
        return None;
    }
    let takes: Vec<_> = uses.iter().filter_map(Use::taking).collect();
    let last = region.iter().rfind(|stmt| takes.iter().any(|taken| stmt.span().contains(taken.span())))?.stmt()?;
    let is_direct = |node: Node<'a>| host(code, node) == host(code, start.into());
    let is_once = |array: &'a Expr| code.loops(array).len() == code.loops(start).len() && is_direct(array.into());
    let can_copy = |(at, found): (usize, &Use<'a>)| match *found {
        Use::Rest(array) => {
            is_read_once(code, array, id, is_once(array))
                || is_own
                    && at + 1 == uses.len()
                    && takes.iter().all(|taken| taken.span().hi < array.span().lo)
                    && is_once(array)
        }
        Use::Kept => false,
        _ => true,
    };
    if !uses.iter().enumerate().all(can_copy) {
        let before = within(declaration.span().to(last.span()))?;
        let is_finished = is_own && !code.is_reassigned(id) && code.uses(id).iter().all(|found| is_direct(*found));
        return queue(declaration, before, id.0.to_string()).settled_after(last).filter(|_| is_finished);
    }
    let source = copied(start).or((!is_own).then_some(start)).filter(|_| !is_written).filter(is_steady);
    let queue = queue(declaration, uses, source.map_or(id.0.to_string(), |source| code.text(source)));
    queue.as_for_loop().or_else(|| {
        let (mut edits, lines) = queue.with_index()?;
        edits.push(Edit::new(declaration.span(), queue.declared(lines)));
        Some(Patch::of(edits))
    })
}

/// Whether a copy of the rest can stand for this use, and is not made at every step.
fn is_read_once<'a>(code: &Code<'a>, array: &'a Expr, id: &Id, is_outside_loops: bool) -> bool {
    let Some(own) = code.anchor(array) else { return false };
    let leaves = || {
        code.onward(own)
            .iter()
            .filter_map(|stmt| stmt.stmt())
            .any(|stmt| stmt.is_break_stmt() || stmt.is_return_stmt() || stmt.is_throw())
    };
    let is_alone =
        code.uses(id).iter().filter(|found| own.span().contains(found.span())).all(|found| code.only_reads(*found));
    is_alone && code.named(array).is_none() && (is_outside_loops || leaves())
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

    fn head(&self) -> String {
        let (code, span) = (self.code, self.declaration.span());
        let is_second = code.is_taken("head", span, Span::default());
        code.fresh(&if is_second { format!("{}Head", self.id.0) } else { "head".into() }, span)
    }

    /// The queue's declaration, if it is still needed, and then `lines`.
    fn declared(&self, lines: String) -> String {
        let keywords = usize::from(self.code.is_reassigned(&self.id));
        if self.is_copy() {
            return lines;
        }
        format!("{}\n{lines}", self.code.text(self.declaration).replacen("let ", "const ", keywords))
    }

    /// Uses the index up to the end of `last`, and then removes all that was taken at once.
    fn settled_after(&self, last: &'a Stmt) -> Option<Patch<'a>> {
        let code = self.code;
        let can_copy =
            |found: &Use<'a>| !matches!(*found, Use::Rest(array) if !is_read_once(code, array, &self.id, false));
        let (mut edits, lines) = self.with_index().filter(|_| self.uses.iter().all(can_copy))?;
        let settle = format!("{}.splice(0, {}){END}", self.array, self.head());
        if last.span() == self.declaration.span() {
            return Some(Patch::of([bracketed(code, last, edits, &lines, &settle)]));
        }
        edits.push(Edit::new(last.span(), format!("{}\n{settle}", code.render(last.span(), edits.clone()))));
        edits.push(Edit::new(self.declaration.span(), self.declared(lines)));
        Some(Patch::of(edits))
    }

    /// The only `shift`, if it has just taken an element whenever `stmt` runs, so that there is room to put one back.
    fn taken_before(&self, stmt: &'a Stmt) -> Option<&'a Expr> {
        let code = self.code;
        let taken = self.uses.iter().filter_map(Use::taking).exactly_one().ok()?.expr()?;
        let own = code.anchor(taken).filter(|own| code.is_unconditional(taken, *own))?;
        let is_sure = self.uses.iter().filter(|found| matches!(found, Use::PutBack(..))).count() == 1
            && method_call(taken)?.name == "shift"
            && self.is_filled(taken.into())
            && code.onward(own)[1..].iter().any(|later| later.span().contains(stmt.span()))
            && code.loops(stmt).len() == code.loops(taken).len()
            && host(code, stmt.into()) == host(code, own);
        is_sure.then_some(taken)
    }

    /// The edits of the uses, and the declarations that they need.
    fn with_index(&self) -> Option<(Vec<Edit>, String)> {
        let Self { code, array, declaration, .. } = self;
        let head = self.head();
        let grows = self.uses.iter().any(|found| matches!(found, Use::Push));
        let mut edits = Vec::new();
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
            edits.push(match *found {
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
                Use::At(span, 0.0) => Edit::new(span, format!("{array}[{head}]")),
                Use::At(span, at) => Edit::new(span, format!("{array}[{head} + {at}]")),
                Use::Push => continue,
                Use::Kept => return None,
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
                Use::Take(call, count) => match code.tree.user(call).and_then(Node::stmt) {
                    Some(Stmt::Expr(_)) => Edit::new(call.span(), moved(size(count, false)?)),
                    _ => Edit::new(call.span(), format!("{array}.slice({head}, ({}))", moved(size(count, false)?))),
                },
                Use::Peek(call, count) => {
                    Edit::new(call.span(), format!("{array}.slice({head}, {head} + {})", size(count, true)?))
                }
                Use::Drop(stmt, count) => Edit::new(stmt.span(), format!("{}{END}", moved(size(count, true)?))),
                Use::PutBack(stmt, element) => {
                    let is_same = same(code.resolved(element), self.taken_before(stmt)?);
                    let text = if is_same {
                        format!("{head}--")
                    } else {
                        format!("{array}[--{head}] = {}", code.text(element))
                    };
                    (!code.mentions(element, &self.id)).then(|| Edit::new(stmt.span(), format!("{text}{END}")))?
                }
                Use::Rest(rest) => Edit::new(rest.span(), format!("{array}.slice({head})")),
            });
        }
        Some((edits, sizes.into_iter().chain([format!("let {head} = 0{END}")]).join("\n")))
    }
}
