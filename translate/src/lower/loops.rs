//! Loops: a `Loop`, which may never end, or an `Each` over a list.

use std::collections::BTreeMap;

use faithful_ir::{Kind, Primitive as P, Sort};
use swc_ecma_ast::{Expr, ForHead, ForStmt, Pat, Stmt, VarDeclOrExpr};

use super::{
    Lowerer,
    assignments::Binding,
    calls::{Arguments, Closure},
    contents::Opened,
    counting::Counting,
    flow::Step,
    kinds::Kinds,
    refusal::{Code, Lowered, Stop},
    scope::lexical,
    shape::{Hold, Shape},
    state::{Cell, Data, Key, SlotId, Val},
    term::{Node, Term},
};

/// What an `Each` runs over.
pub struct Walk<'a, 'w> {
    pub container: Val<'a>,
    pub kinds: Kinds,
    pub contents: Term,
    pub list: Term,
    /// From item and index of the `Each` to a key of the container and what is stored there.
    pub locate: &'w dyn Fn(Term, Term) -> (Term, Term),
}

/// One iteration after the test: the body, and then the update of a `for`.
pub type Iteration<'i, 'a> = &'i dyn Fn(&mut Lowerer<'a>) -> Lowered<()>;

impl<'a> Lowerer<'a> {
    /// The caller has opened the target of `break`.
    pub(super) fn any_loop(&mut self, stmt: &'a Stmt, names: &[String]) -> Lowered<()> {
        match stmt {
            Stmt::While(stmt) => self.tested_loop(Some(&stmt.test), &|this| this.iteration(&stmt.body, names)),
            Stmt::DoWhile(stmt) => self.repeat(&mut |this| {
                this.iteration(&stmt.body, names)?;
                this.go_on_if(Some(&stmt.test))
            }),
            Stmt::For(stmt) => {
                let declaration = stmt.init.as_ref().and_then(VarDeclOrExpr::as_var_decl);
                self.scoped(declaration.into_iter().flat_map(|all| lexical(all)), |this| this.for_loop(stmt, names))
            }
            Stmt::ForOf(stmt) if !stmt.is_await => self.visit_all("each", &stmt.right, &stmt.left, &stmt.body, names),
            Stmt::ForIn(stmt) => self.visit_all("eachKey", &stmt.right, &stmt.left, &stmt.body, names),
            _ => self.unsupported("`for await`"),
        }
    }

    fn iteration(&mut self, body: &'a Stmt, names: &[String]) -> Lowered<()> {
        self.target(names, true, true, |this| this.statement(body, &[]))
    }

    pub(super) fn go_on_if(&mut self, test: Option<&'a Expr>) -> Lowered<()> {
        let Some(test) = test else { return Ok(()) };
        let holds = self.condition(test)?;
        self.guard(self.t.not(holds), |this| this.leave(None, false))
    }

    fn repeat(&mut self, body: &mut dyn FnMut(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let line = self.here().1;
        let body = self.settle(body)?;
        self.code.push(Step::Loop { body, line });
        Err(Stop::Left)
    }

    /// `for…of` and `for…in` hand their body to the prelude as if it were a callback.
    fn visit_all(
        &mut self,
        helper: &str,
        source: &'a Expr,
        head: &'a ForHead,
        body: &'a Stmt,
        names: &[String],
    ) -> Lowered<()> {
        let source = self.expression(source)?;
        let visit = Closure::loop_body(head, body, names, &self.frame);
        self.call_helper(helper, vec![source, Val::Function(visit.into())]).map(drop)
    }

    pub(super) fn loop_body(
        &mut self,
        head: &'a ForHead,
        body: &'a Stmt,
        names: &[String],
        item: Val<'a>,
    ) -> Lowered<()> {
        let (declared, pattern, binding): (_, &Pat, _) = match head {
            ForHead::VarDecl(all) if let [only] = &all.decls[..] => (lexical(all), &only.name, Binding::Declare),
            ForHead::Pat(pattern) => (Vec::new(), pattern, Binding::Assign),
            _ => return self.unsupported("`using`"),
        };
        self.scoped(declared, |this| {
            this.bind(pattern, item, binding)?;
            this.iteration(body, names)
        })
    }

    fn for_loop(&mut self, stmt: &'a ForStmt, names: &[String]) -> Lowered<()> {
        let outside = self.state.slots.clone();
        match &stmt.init {
            Some(VarDeclOrExpr::VarDecl(declaration)) => self.declaration(declaration)?,
            Some(VarDeclOrExpr::Expr(expr)) => drop(self.expression(expr)?),
            None => {}
        }
        if self.keeps_function(&outside) {
            return self.unsupported("a function that is made in the head of a `for`");
        }
        self.visit(stmt.span)?;
        self.tested_loop(stmt.test.as_deref(), &|this| {
            this.iteration(&stmt.body, names)?;
            stmt.update.iter().try_for_each(|update| this.expression(update).map(drop))
        })
    }

    fn tested_loop(&mut self, test: Option<&'a Expr>, step: Iteration<'_, 'a>) -> Lowered<()> {
        if let Some((test, counting)) = test.zip(test.and_then(Counting::of)) {
            let (saved, user_at) = (self.save(), self.user_at);
            if self.unroll(&counting, test, step)? {
                return Ok(());
            }
            self.restore(&saved);
            if self.count_through(&counting, step)? {
                return Ok(());
            }
            self.restore(&saved);
            self.user_at = user_at;
        }
        self.repeat(&mut |this| this.go_on_if(test).and_then(|()| step(this)))
    }

    /// Whether a variable has been given a function since. Each iteration has its own `let` variables, which a function
    /// from an earlier one would show, and the model has one of each.
    pub(super) fn keeps_function(&self, since: &BTreeMap<SlotId, Val<'a>>) -> bool {
        let is_function = |value: &Val<'a>| matches!(value, Val::Function(_) | Val::OneOf(..));
        self.state.slots.iter().any(|(slot, value)| is_function(value) && since.get(slot) != Some(value))
    }

    /// Calls `visit` with the key and value of each entry of a `Map` or an object, or with each item of a `Set`.
    pub(super) fn walk(&mut self, container: &Val<'a>, kind: Kind, visit: &Val<'a>) -> Lowered<()> {
        let t = self.t;
        let Opened { contents, .. } = self.open(container, kind.into())?;
        let extent =
            |this: &Self, contents| if kind == Kind::Set { contents } else { this.state.facts.extent(t, contents) };
        let keys = extent(self, contents);
        let part = |pair, at| t.apply(P::At, [t.unboxed(Kind::Array, pair), t.num(at)]);
        let key_shape = self.open(container, kind.into())?.inner.keys;
        let (list, locate): (_, &dyn Fn(Term, Term) -> (Term, Term)) = match kind {
            Kind::Set => (contents, &|item, index| (index, item)),
            Kind::Map => (t.apply(P::MapPairs, [contents]), &|pair, _| {
                (t.typed(key_shape.all_kinds(), part(pair, 0.0)), part(pair, 1.0))
            }),
            _ => (t.apply(P::FieldPairs, [contents]), &|pair, _| {
                (t.unboxed(Kind::Str, part(pair, 0.0)), part(pair, 1.0))
            }),
        };
        self.each(
            &Walk { container: container.clone(), kinds: kind.into(), contents, list, locate },
            &mut |this, _| {
                let now = this.open(container, kind.into())?.contents;
                let changes = "this loop may add to or delete from the collection that it walks";
                if extent(this, now) == keys { Ok(()) } else { Err(this.refusal(Code::ChangingCollection, changes)) }
            },
            &mut |this, key| {
                let value = this.child(container, kind.into(), Key::unknown(key))?;
                let key = match kind {
                    Kind::Set => value.clone(),
                    Kind::Map => this.plain(key, key_shape.clone()),
                    _ => this.string(key),
                };
                this.call(visit, Arguments::of(vec![key, value])).map(drop)
            },
        )
    }

    /// `check` runs at the head of each iteration, before anything is known of the key.
    pub(super) fn each(
        &mut self,
        walk: &Walk<'a, '_>,
        check: &mut dyn FnMut(&mut Self, Term) -> Lowered<()>,
        body: &mut dyn FnMut(&mut Self, Term) -> Lowered<()>,
    ) -> Lowered<()> {
        let (t, line) = (self.t, self.here().1);
        let elements = |this: &Self| {
            let opened = this.open_key(&walk.container, walk.kinds).ok()?;
            (opened.contents == walk.contents && !opened.object.shape.all_kinds().is_empty())
                .then(|| opened.inner.any())
        };
        let before = elements(self);
        if before.as_ref().is_some_and(|shape| shape.all_kinds().is_empty()) {
            return Ok(());
        }
        let saved = self.save();
        // At first the elements stay in their container. If the body moves them, each is moved out in its turn instead,
        // which shows that no two iterations move the same one.
        for moves in [false, true] {
            let waiting = match moves {
                true => {
                    self.take_contents(&walk.container, walk.kinds).map(|(_, inner)| Some(self.ledger(inner.any())))?
                }
                false => None,
            };
            let (item, index) = (self.new_var("item", Sort::Val), self.new_var("index", Sort::Num));
            let cursor = t.intern(Node::Cursor(item, Sort::Val));
            let (key, stored) = (walk.locate)(cursor, t.intern(Node::Cursor(index, Sort::Num)));
            let code = self.settle(&mut |this| {
                check(this, key)?;
                this.state.facts.set_item(t, walk.contents, key, stored);
                if let Some([fields]) = t.applied(P::FieldKeys, walk.contents) {
                    this.state.facts.put_inside(t, fields, t.unboxed(Kind::Str, cursor));
                }
                let mut loan = None;
                if let (Some(waiting), Val::Cell(container)) = (waiting, &walk.container)
                    && let Cell::Root(Data { shape, .. }) = this.cell(waiting)?.clone()
                {
                    let element = this.new_cell(Cell::Root(Data { term: t.typed(shape.all_kinds(), stored), shape }));
                    loan = Some((this.chosen(*container), walk.contents, key));
                    this.lent.extend(loan.map(|loan| (loan, element)));
                }
                let result = body(this, key);
                loan.and_then(|loan| this.lent.remove(&loan));
                result
            })?;
            let was_moved =
                |(before, after): (&Shape, Shape)| owned(&after) < owned(before) && !before.kinds.meets(Kinds::HOLE);
            if !moves && before.as_ref().zip(elements(self)).is_some_and(was_moved) {
                self.restore(&saved);
                continue;
            }
            waiting.and_then(|waiting| self.state.cells.remove(&waiting));
            self.code.push(Step::Each { item, index, list: walk.list, body: code, line });
            break;
        }
        Ok(())
    }
}

fn owned(shape: &Shape) -> usize {
    let mut count = 0;
    shape.walk(&mut |fresh| count += usize::from(fresh.hold == Hold::Owned));
    count
}
