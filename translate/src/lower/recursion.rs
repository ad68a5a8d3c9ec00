//! Recursion, as a loop over a stack of calls.
//!
//! A call that reaches a recursive call whose result it lacks is put aside. When the result is there, the call starts
//! again and takes its results from a list, in order. Code is deterministic and all its effects are values, so this
//! computes what JavaScript does, and the back ends need to know nothing but loops.

use std::{collections::BTreeSet, mem, rc::Rc};

use faithful_ir::{Kind, Label, Primitive as P, Sort};

use super::{
    Lowerer,
    calls::{Arguments, Closure},
    flow::{Moves, Step, put_moves, take_edges},
    join::{Edge, Meeting},
    refusal::{Code, Lowered, Stop},
    shape::{Hold, Shape, Site},
    stack::Demand,
    state::{Cell, CellId, Data, Mark, SlotId, State, Val, View},
    term::Term,
};

const MOST_ROUNDS: usize = 10;

/// A recursive function whose body is being lowered.
pub struct Active<'a> {
    closure: Rc<Closure<'a>>,
    mark: Mark,
    handler: Option<Label>,
    /// One variable for each argument, and one that counts the results taken so far.
    arguments: Vec<SlotId>,
    taken: SlotId,
    results: Term,
    /// Where a call goes that lacks a result.
    suspend: Label,
    /// The state before the outermost call, and then every way to return that is known so far.
    returns: Vec<Edge<'a>>,
    /// Where the objects were made that the body is known to write.
    written: BTreeSet<Site>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn call_recursive(&mut self, closure: &Rc<Closure<'a>>, arguments: Arguments<'a>) -> Lowered<Val<'a>> {
        let place = self.at;
        let values = self.parameter_values(closure, &arguments)?;
        let values = values.into_iter().map(|value| self.as_data(value)).collect::<Lowered<Vec<_>>>()?;
        if let Some(looping) = self.looping.iter().find(|looping| looping.closure.span == closure.span).cloned() {
            return self.go_round(&looping, closure, place, values);
        }
        match self.active.iter().find(|active| active.closure.span == closure.span).cloned() {
            None => self.as_loop(closure, &values).unwrap_or_else(|| self.run_stack(closure, values)),
            Some(active) if active.closure == *closure && active.handler == self.handler => self.recur(&active, values),
            Some(_) => Err(self.refusal(Code::Recursion, "this recursion goes through `try`, or makes new functions")),
        }
    }

    fn run_stack(&mut self, closure: &Rc<Closure<'a>>, values: Vec<Val<'a>>) -> Lowered<Val<'a>> {
        let (t, line) = (self.t, self.here().1);
        let mut slots: Vec<SlotId> = Vec::new();
        for value in [self.number(t.num(0.0))].into_iter().chain(values) {
            slots.push(self.new_slot("argument"));
            self.state.slots.extend(slots.last().map(|&slot| (slot, value)));
        }
        let [(stack_var, stack), (call_var, call), (results_var, results)] =
            ["stack", "call", "results"].map(|name| self.new_term(name, Sort::List));
        let (mark, nothing) = (self.made, self.plain(t.undefined(), Shape::default()));
        let entry = Edge { state: self.state.clone(), value: nothing };
        let (mut calls, mut returns) = (vec![entry.clone()], vec![entry.clone()]);
        let (suspend, finish, again, done) = (self.label(), self.label(), self.label(), self.label());
        let earlier_writes = self.written.len();

        for _ in 0..MOST_ROUNDS {
            let written = self.written[earlier_writes..].iter().copied().collect();
            let (before, inputs) = self.summary(&calls, mark)?;
            let after = self.summary(&returns, mark)?.0;
            self.summary(&calls, mark)?;
            let (arguments, taken, handler) = (slots[1..].to_vec(), slots[0], self.handler);
            let closure = closure.clone();
            let active =
                Rc::new(Active { closure, mark, handler, arguments, taken, results, suspend, returns, written });
            let (mut body, ended) = self.capture(|this| {
                this.demand_stack(Demand::Recursion, stack).and_then(|()| this.one_call(&active, finish))
            });
            if let Err(refused @ Stop::Refused(_)) = ended {
                return Err(refused);
            }
            (calls, returns) = (vec![entry.clone()], vec![entry.clone()]);
            take_edges(&mut body, suspend, &mut calls);
            take_edges(&mut body, finish, &mut returns);
            let (made, variables) = (self.made, self.variables.clone());
            let (next_before, call_moves) = self.summary(&calls, mark)?;
            let (next_after, return_moves) = self.summary(&returns, mark)?;
            let writes_more = self.written[earlier_writes..].iter().any(|site| !active.written.contains(site));
            if writes_more || (next_before, next_after) != (before, after) {
                continue;
            }

            (self.made, self.variables) = (made, variables);
            let [(asked_var, asked), (result_var, result)] =
                ["asked", "result"].map(|name| self.new_term(name, Sort::List));
            for (label, var, moves) in [(suspend, asked_var, &call_moves), (finish, result_var, &return_moves)] {
                let packed = moves[1..].iter().map(|moves| Ok(vec![(var, self.pack(moves)?)]));
                put_moves(&mut body, label, &mut packed.collect::<Lowered<Vec<Moves>>>()?.into_iter());
            }
            let array = |list| t.boxed(Kind::Array, list);
            let top = t.unboxed(Kind::Array, t.apply(P::At, [stack, t.num(0.0)]));
            let part = |at| t.unboxed(Kind::Array, t.apply(P::At, [top, t.num(at)]));
            let resume = vec![
                Step::If(t.apply(P::HasIndex, [stack, t.num(0.0)]), Vec::new(), vec![Step::Break(done)]),
                Step::Assign(vec![
                    (call_var, part(0.0)),
                    (results_var, t.apply(P::Push, [part(1.0), array(result)])),
                    (stack_var, t.apply(P::Drop, [stack, t.num(1.0)])),
                ]),
                Step::Break(again),
            ];
            let waiting = t.unboxed(Kind::Array, t.array([t.array([array(call), array(results)])]));
            let empty = t.initial(Sort::List);
            let descend =
                vec![(stack_var, t.apply(P::Append, [waiting, stack])), (call_var, asked), (results_var, empty)];
            let run = [vec![self.unpack(&inputs[0], call), Step::Block(finish, body)], resume].concat();
            let round = Step::Block(again, vec![Step::Block(suspend, run), Step::Assign(descend)]);
            self.code.push(Step::Assign(vec![
                (stack_var, empty),
                (call_var, self.pack(&call_moves[0])?),
                (results_var, empty),
            ]));
            self.code.push(Step::Block(done, vec![Step::Loop { body: vec![round], line }]));

            if returns.len() == 1 {
                return self.stuck("this cannot be reached");
            }
            let (value, moves) = self.join(returns, mark, Meeting::Head)?;
            self.code.push(self.unpack(&moves[0], result));
            return Ok(value);
        }
        Err(self.refusal(Code::Recursion, "this recursion nests objects without bound, or moves them between calls"))
    }

    /// Joins edges, numbering from the mark so that equal summaries compare equal, and makes that the present state.
    fn summary(&mut self, edges: &[Edge<'a>], mark: Mark) -> Lowered<((State<'a>, Val<'a>), Vec<Moves>)> {
        self.made = mark;
        let (value, moves) = self.join(edges.to_vec(), mark, Meeting::Head)?;
        Ok(((self.state.clone(), value), moves))
    }

    fn one_call(&mut self, active: &Rc<Active<'a>>, finish: Label) -> Lowered<()> {
        let values = active.arguments.iter().filter_map(|slot| self.state.slots.get(slot).cloned()).collect();
        self.active.push(active.clone());
        let result = self.enter(&active.closure, |this| this.run_body(&active.closure, values));
        self.active.pop();
        let result = self.as_data(result?)?;
        // These belong to the one call, so its caller must not see them change.
        for slot in active.arguments.iter().chain([&active.taken]) {
            self.state.slots.extend(active.returns[0].state.slots.get(slot).map(|first| (*slot, first.clone())));
        }
        self.jump(finish, result)
    }

    /// A recursive call.
    fn recur(&mut self, active: &Active<'a>, values: Vec<Val<'a>>) -> Lowered<Val<'a>> {
        let t = self.t;
        let taken = self
            .state
            .slots
            .get(&active.taken)
            .map_or(Ok(t.undefined()), |taken| self.read(taken).map(|data| data.term))?;
        let taken = t.unboxed(Kind::Num, taken);
        self.guard(t.not(t.apply(P::HasIndex, [active.results, taken])), |this| {
            for (&slot, value) in active.arguments.iter().zip(values) {
                // The caller keeps what it made, and would not see a write to it.
                let value = match value {
                    Val::Cell(id) if id.0 >= active.mark.cells => {
                        let data = this.read(&value)?;
                        this.hold(Data { shape: data.shape.weakened(Hold::Pinned), ..data })
                    }
                    _ => value,
                };
                this.state.slots.insert(slot, value);
            }
            this.state.slots.insert(active.taken, this.number(t.num(0.0)));
            this.jump(active.suspend, this.plain(t.undefined(), Shape::default()))
        })?;
        if active.returns.len() == 1 {
            return self.stuck("this cannot be reached");
        }
        let caller = mem::take(&mut self.state);
        let (value, moves) = self.join(active.returns.clone(), active.mark, Meeting::Head)?;
        self.code.push(self.unpack(&moves[0], t.unboxed(Kind::Array, t.apply(P::At, [active.results, taken]))));
        let callee = mem::replace(&mut self.state, caller);
        self.take_over(callee, active)?;
        self.state.slots.insert(active.taken, self.number(t.apply(P::Add, [taken, t.num(1.0)])));
        Ok(value)
    }

    /// Continues the caller with what the callee did to everything older than the recursion.
    fn take_over(&mut self, callee: State<'a>, active: &Active<'a>) -> Lowered<()> {
        let is_old = |id: CellId| id.0 < active.mark.cells;
        // The callee reaches the older objects, and those of the caller's that an older variable names.
        let named = self.state.slots.range(..SlotId(active.mark.slots)).filter_map(|(_, value)| match value {
            Val::Cell(id) => Some(self.places(*id)),
            _ => None,
        });
        let named: BTreeSet<CellId> = named.flatten().map(|(root, _)| root).collect();
        let (mut reached, mut unowned) = (BTreeSet::new(), BTreeSet::new());
        for (_, cell) in self.state.cells.iter().filter(|(id, _)| is_old(**id) || named.contains(id)) {
            if let Cell::Root(data) = cell {
                let (all, copies) = data.shape.claims();
                reached.extend(all);
                unowned.extend(copies);
            }
        }
        let own: Vec<_> = self.state.cells.keys().copied().filter(|&id| !is_old(id)).collect();
        let mut cells = Vec::new();
        for id in own {
            let is_reached = self.places(id).iter().any(|(root, _)| is_old(*root) || named.contains(root));
            let mut data = match self.cell(id)? {
                Cell::Root(data) => data.clone(),
                _ if is_reached && self.may_be_displaced(id, &active.written)? => self.copy(&Val::Cell(id))?,
                _ => continue,
            };
            data.shape.weaken(&|fresh| {
                let rivals = if fresh.hold == Hold::Owned && !named.contains(&id) { &unowned } else { &reached };
                let hold = |site| if active.written.contains(site) { Hold::Stale } else { Hold::Borrowed };
                fresh.sites.intersection(rivals).map(hold).max().unwrap_or(Hold::Owned)
            });
            cells.push((id, Cell::Root(data)));
        }
        let State { slots, cells: returned, observed, .. } = callee;
        self.state.cells.extend(cells.into_iter().chain(returned));
        self.state.slots.extend(slots.into_iter().filter(|(slot, _)| !active.arguments.contains(slot)));
        self.state.observed = observed;
        Ok(())
    }

    /// Whether a container on the way to a cell is among those that are written.
    fn may_be_displaced(&self, id: CellId, written: &BTreeSet<Site>) -> Lowered<bool> {
        Ok(match *self.cell(id)? {
            Cell::Root(_) => false,
            Cell::View(View { parent, .. }) => {
                self.read_cell(parent)?.shape.fresh.values().any(|fresh| !fresh.sites.is_disjoint(written))
                    || self.may_be_displaced(parent, written)?
            }
            Cell::Either(_, yes, no) => self.may_be_displaced(yes, written)? || self.may_be_displaced(no, written)?,
        })
    }

    /// The values of some assignments, as one list.
    fn pack(&self, moves: &Moves) -> Lowered<Term> {
        let boxed = |&(_, term): &(_, Term)| match self.t.sort(term) {
            Sort::Store => Err(self.refusal(Code::Recursion, "this recursion writes to an argument")),
            sort => Ok(box_of(sort).map_or(term, |kind| self.t.boxed(kind, term))),
        };
        Ok(self.t.unboxed(Kind::Array, self.t.array(moves.iter().map(boxed).collect::<Lowered<Vec<_>>>()?)))
    }

    /// Gives the variables of some assignments their values from such a list.
    fn unpack(&self, moves: &Moves, list: Term) -> Step<'a> {
        let t = self.t;
        let fetch = |(at, &(var, like)): (usize, &(_, Term))| {
            let value = t.apply(P::At, [list, t.num(at as f64)]);
            (var, box_of(t.sort(like)).map_or(value, |kind| t.unboxed(kind, value)))
        };
        Step::Assign(moves.iter().enumerate().map(fetch).collect())
    }
}

fn box_of(sort: Sort) -> Option<Kind> {
    match sort {
        Sort::Bool => Some(Kind::Bool),
        Sort::Num => Some(Kind::Num),
        Sort::Str => Some(Kind::Str),
        Sort::List => Some(Kind::Array),
        Sort::Fields => Some(Kind::Object),
        Sort::Entries => Some(Kind::Map),
        Sort::Val | Sort::Store => None,
    }
}
