//! Where paths meet: one state that covers the states of all of them.

use std::{collections::BTreeMap, mem, rc::Rc};

use faithful_ir::{Kind, Label, Sort};

use super::{
    Lowerer,
    flow::{Moves, Step, any_step},
    kinds::Kinds,
    refusal::{Code, Lowered, Stop},
    shape::Shape,
    state::{Cell, CellId, Data, Key, Mark, State, Val, View},
    term::Term,
};

/// A path that arrives.
#[derive(Clone, Debug)]
pub struct Edge<'a> {
    pub state: State<'a>,
    pub value: Val<'a>,
}

pub enum Meeting {
    /// The end of a block. With a tree, values are chosen by its conditions and need no variables.
    Forward(Option<Tree>),
    /// The head of a loop. The first edge enters it.
    Head,
}

/// Which edge arrives, in a block that neither loops nor assigns.
#[derive(Clone)]
pub enum Tree {
    Edge(usize),
    Elsewhere,
    If(Term, Rc<Tree>, Rc<Tree>),
}

impl Tree {
    pub fn of(code: &[Step<'_>], label: Label) -> Option<Self> {
        let mut edges = 0;
        let computes = any_step(code, &mut |step| {
            edges += usize::from(step.leaves_to(label));
            matches!(step, Step::Assign(_) | Step::Each { .. } | Step::Loop { .. })
        });
        (!computes).then(|| (*Self::before(code, Rc::new(Self::Elsewhere), label, &mut edges, &mut Vec::new())).clone())
    }

    /// Works backwards, so that what follows a step is known when the step is reached.
    fn before(
        code: &[Step<'_>],
        mut after: Rc<Self>,
        label: Label,
        edges: &mut usize,
        blocks: &mut Vec<(Label, Rc<Self>)>,
    ) -> Rc<Self> {
        for step in code.iter().rev() {
            after = match step {
                _ if step.leaves_to(label) => {
                    *edges -= 1;
                    Rc::new(Self::Edge(*edges))
                }
                Step::If(condition, yes, no) => {
                    let no = Self::before(no, after.clone(), label, edges, blocks);
                    let yes = Self::before(yes, after, label, edges, blocks);
                    match (&*yes, &*no) {
                        (Self::Elsewhere, _) => no,
                        (_, Self::Elsewhere) => yes,
                        _ if Rc::ptr_eq(&yes, &no) => yes,
                        _ => Rc::new(Self::If(*condition, yes, no)),
                    }
                }
                Step::Block(inner, body) => {
                    blocks.push((*inner, after.clone()));
                    Self::before(body, after, label, edges, blocks)
                }
                Step::Break(inner) if let Some((_, after)) = blocks.iter().find(|(known, _)| known == inner) => {
                    after.clone()
                }
                Step::Refused(_) => after,
                _ => Rc::new(Self::Elsewhere),
            };
        }
        after
    }
}

struct Join<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    states: Vec<State<'a>>,
    mark: Mark,
    meeting: Meeting,
    moves: Vec<Moves>,
    joined: State<'a>,
    /// Names that share a cell on every edge share one afterwards.
    merged: Vec<(Vec<Val<'a>>, Val<'a>)>,
}

/// A value on one edge: a view of an older cell where `when` holds, and `other` elsewhere.
struct Split<'a> {
    when: Term,
    view: Option<View>,
    other: Option<Val<'a>>,
}

impl<'a> Lowerer<'a> {
    /// Makes the joined state the present one. Gives the joined value, and the assignments for each edge.
    pub(super) fn join(
        &mut self,
        edges: Vec<Edge<'a>>,
        mark: Mark,
        meeting: Meeting,
    ) -> Lowered<(Val<'a>, Vec<Moves>)> {
        let (states, values): (Vec<_>, Vec<_>) = edges.into_iter().map(|edge| (edge.state, edge.value)).unzip();
        let mut joined = State { facts: states[0].facts.clone(), ..State::default() };
        states[1..].iter().for_each(|state| joined.facts.keep_common(&state.facts));
        let moves = vec![Moves::new(); states.len()];
        let mut join = Join { lowerer: self, states, mark, meeting, moves, joined, merged: Vec::new() };
        let value = join.all(values)?;
        let Join { mut joined, moves, .. } = join;
        joined.facts.forget(|term| self.t.newest_cursor(term).is_some_and(|var| var.0 >= mark.variables));
        self.state = joined;
        Ok((value, moves))
    }
}

impl<'a> Join<'_, 'a> {
    fn all(&mut self, values: Vec<Val<'a>>) -> Lowered<Val<'a>> {
        let value = self.value("result", values)?;
        let old_slots: Vec<_> = self.states[0].slots.keys().copied().filter(|id| id.0 < self.mark.slots).collect();
        for id in old_slots {
            if let Some(values) = self.states.iter().map(|state| state.slots.get(&id).cloned()).collect() {
                let name = self.lowerer.slot_names.get(&id).cloned().unwrap_or_default();
                let value = self.value(&name, values)?;
                self.joined.slots.insert(id, value);
            }
        }
        let old_cells: Vec<_> = self.states[0].cells.keys().copied().filter(|&id| self.is_old(id)).collect();
        for id in old_cells {
            let cell = self.cell(id)?;
            self.joined.cells.insert(id, cell);
        }
        for at in 0..self.states[0].observed.len() {
            let terms: Vec<_> = self.states.iter().map(|state| Some(state.observed[at])).collect();
            let term = self.term("effects", &terms);
            self.joined.observed.push(term);
        }
        Ok(value)
    }

    fn is_old(&self, id: CellId) -> bool {
        id.0 < self.mark.cells
    }

    /// Whether a term means the same after the meeting as on an edge.
    fn survives(&self, term: Term) -> bool {
        self.lowerer.t.newest_cursor(term).is_none_or(|var| var.0 < self.mark.variables)
    }

    /// Runs `work` in the state of one edge.
    fn on<T>(&mut self, edge: usize, work: impl FnOnce(&mut Lowerer<'a>) -> T) -> T {
        mem::swap(&mut self.lowerer.state, &mut self.states[edge]);
        let result = work(self.lowerer);
        mem::swap(&mut self.lowerer.state, &mut self.states[edge]);
        result
    }

    /// The term that all edges have, if it needs no variable. `None` stands for an edge on which any term will do.
    fn agreed(&self, terms: &[Option<Term>]) -> Option<Term> {
        let first = match self.meeting {
            Meeting::Head => terms[0]?,
            Meeting::Forward(_) => *terms.iter().flatten().next()?,
        };
        (terms.iter().flatten().all(|&term| term == first) && self.survives(first)).then_some(first)
    }

    fn term(&mut self, name: &str, terms: &[Option<Term>]) -> Term {
        let t = self.lowerer.t;
        if let Some(term) = self.agreed(terms) {
            return term;
        }
        if let Meeting::Forward(Some(tree)) = &self.meeting
            && let Some(term) = self.select(tree, terms, &mut BTreeMap::new())
        {
            return term;
        }
        let sort = terms.iter().flatten().next().map_or(Sort::Val, |&term| t.sort(term));
        let (var, joined) = self.lowerer.new_term(name, sort);
        for (moves, term) in self.moves.iter_mut().zip(terms) {
            moves.push((var, term.unwrap_or_else(|| t.initial(sort))));
        }
        joined
    }

    fn select(
        &self,
        tree: &Tree,
        terms: &[Option<Term>],
        seen: &mut BTreeMap<*const Tree, Option<Term>>,
    ) -> Option<Term> {
        let (condition, yes, no) = match tree {
            Tree::Edge(edge) => return terms[*edge],
            Tree::Elsewhere => return None,
            Tree::If(condition, yes, no) => (*condition, yes, no),
        };
        if let Some(&known) = seen.get(&std::ptr::from_ref(tree)) {
            return known;
        }
        let term = match (self.select(yes, terms, seen), self.select(no, terms, seen)) {
            (Some(yes), Some(no)) => Some(self.lowerer.t.choose(condition, yes, no)),
            (yes, no) => yes.or(no),
        };
        seen.insert(tree, term);
        term
    }

    fn data(&mut self, name: &str, all: &[Option<Data>]) -> Data {
        let t = self.lowerer.t;
        let shape = all.iter().flatten().fold(Shape::default(), |shape, data| shape.join(&data.shape));
        let terms: Vec<_> = all.iter().map(|data| data.as_ref().map(|data| data.term)).collect();
        let untyped: Vec<_> = terms.iter().map(|term| term.map(|term| t.untyped(term))).collect();
        if let Some(term) = self.agreed(&untyped) {
            return Data { term: t.typed(shape.all_kinds(), term), shape };
        }
        // A variable holds the contents alone where all edges have the same box around them.
        let has_box = shape.kinds.within(Kinds::BOOL | Kinds::NUM | Kinds::STR);
        let term = match shape.all_kinds().only().filter(|_| has_box) {
            Some(kind) => {
                let contents: Vec<_> = terms.iter().map(|term| term.map(|term| t.unboxed(kind, term))).collect();
                let joined = self.term(name, &contents);
                if !matches!(kind, Kind::Bool | Kind::Num | Kind::Str) {
                    let extent = |(term, state): (&Option<Term>, &State<'a>)| Some(state.facts.extent(t, (*term)?));
                    let extents: Vec<_> = contents.iter().zip(&self.states).map(extent).collect();
                    if let Some(extent) = self.agreed(&extents).filter(|_| extents.iter().all(Option::is_some)) {
                        self.joined.facts.set_extent(t, joined, extent);
                    }
                }
                t.boxed(kind, joined)
            }
            None => t.typed(shape.all_kinds(), self.term(name, &terms)),
        };
        Data { term, shape }
    }

    fn add_cell(&mut self, cell: Cell) -> CellId {
        let id = CellId(self.lowerer.made.cells);
        self.lowerer.made.cells += 1;
        self.joined.cells.insert(id, cell);
        id
    }

    fn stays(&self, val: &Val<'a>) -> bool {
        match val {
            Val::Plain(data) => self.survives(data.term),
            Val::Cell(id) => self.is_old(*id),
            Val::Host(host) => host.operands.iter().all(|&operand| self.survives(operand)),
            Val::OneOf(which, options) => self.survives(*which) && options.iter().all(|val| self.stays(val)),
            Val::Pack(values) => values.iter().all(|val| self.stays(val)),
            _ => true,
        }
    }

    fn value(&mut self, name: &str, values: Vec<Val<'a>>) -> Lowered<Val<'a>> {
        if values.iter().all(|val| *val == values[0]) && self.stays(&values[0]) {
            return Ok(values[0].clone());
        }
        if let Some(unusable) = values.iter().find(|val| matches!(val, Val::Unusable(_))) {
            return Ok(unusable.clone());
        }
        let is_function = |val: &Val<'a>| matches!(val, Val::Function(_) | Val::Builtin(_) | Val::OneOf(..));
        let is_data = |val: &Val<'a>| matches!(val, Val::Plain(_) | Val::Cell(_));
        if matches!(self.meeting, Meeting::Forward(_))
            && values.iter().any(is_function)
            && values.iter().all(|val| (is_function(val) && self.stays(val)) || is_data(val))
        {
            let t = self.lowerer.t;
            let mut options: Vec<_> = values.iter().filter(|val| is_function(val)).cloned().collect();
            let position = |val| options.iter().position(|option| option == val).unwrap_or(options.len());
            let which: Vec<_> = values.iter().map(|val| Some(t.num(position(val) as f64))).collect();
            if values.iter().any(is_data) {
                let nothing = self.lowerer.plain(t.undefined(), Shape::default());
                let data = values.iter().map(|val| if is_data(val) { val.clone() } else { nothing.clone() }).collect();
                options.push(self.value(name, data)?);
            }
            self.keep_captured(&values);
            return Ok(Val::OneOf(self.term(name, &which), options.into()));
        }
        if !values.iter().all(is_data) {
            let refusal = self.lowerer.objection(Code::FunctionValue, "a function or regex is chosen at run time");
            return Ok(Val::Unusable(refusal.into()));
        }
        if let Some((_, known)) = self.merged.iter().find(|(known, _)| *known == values) {
            return Ok(known.clone());
        }
        let joined = self.reference(name, &values)?;
        if matches!(joined, Val::Cell(_)) {
            self.merged.push((values, joined.clone()));
        }
        Ok(joined)
    }

    /// A function that was made on one edge may read variables that were made there too.
    fn keep_captured(&mut self, values: &[Val<'a>]) {
        for (id, value) in self.states.iter().flat_map(|state| &state.slots).filter(|(id, _)| id.0 >= self.mark.slots) {
            let is_agreed = self.states.iter().zip(values).all(|(state, chosen)| match state.slots.get(id) {
                Some(other) => other == value,
                // On this edge its declaration may be yet to run, and then reading it throws.
                None => !state.slots.values().chain([chosen]).any(|val| val.captures(*id)),
            });
            if is_agreed && self.stays(value) {
                self.joined.slots.insert(*id, value.clone());
            }
        }
    }

    fn reference(&mut self, name: &str, values: &[Val<'a>]) -> Lowered<Val<'a>> {
        let (mut model, mut splits) = (None, Vec::new());
        for (edge, val) in values.iter().enumerate() {
            let split = self.split(edge, val, model);
            model = model.or(split.view.as_ref().map(|view| (view.parent, view.kind)));
            splits.push(split);
        }
        let mut others = Vec::new();
        for (edge, split) in splits.iter().enumerate() {
            others.push(split.other.as_ref().map(|val| self.carry(edge, val)).transpose()?);
        }
        let other = others.iter().any(Option::is_some).then(|| self.data(name, &others));
        let Some((parent, kind)) = model else {
            return match other.ok_or(Stop::Left)? {
                data if data.shape.fresh.is_empty() => Ok(Val::Plain(data)),
                data => Ok(Val::Cell(self.add_cell(Cell::Root(data)))),
            };
        };
        let views: Vec<&View> = splits.iter().filter_map(|split| split.view.as_ref()).collect();
        let keys: Vec<_> = splits.iter().map(|split| split.view.as_ref().map(|view| view.key.term)).collect();
        let key = Key {
            names: views[0].key.names.clone().filter(|_| views.iter().all(|view| view.key.names == views[0].key.names)),
            numeric: views.iter().all(|view| view.key.numeric),
            ..Key::unknown(self.term("key", &keys))
        };
        let present = views.iter().all(|view| view.present);
        let view = self.add_cell(Cell::View(View { parent, kind, key, present }));
        let Some(other) = other else { return Ok(Val::Cell(view)) };
        let when = self.term("found", &splits.iter().map(|split| Some(split.when)).collect::<Vec<_>>());
        let other = self.add_cell(Cell::Root(other));
        Ok(Val::Cell(self.add_cell(Cell::Either(when, view, other))))
    }

    /// Only views of one parent, `model`, can be kept.
    fn split(&mut self, edge: usize, val: &Val<'a>, model: Option<(CellId, Kind)>) -> Split<'a> {
        let (t, old_cells) = (self.lowerer.t, self.mark.cells);
        self.on(edge, |lowerer| {
            let view_at = |id| match lowerer.state.cells.get(&lowerer.chosen(id)) {
                Some(Cell::View(view))
                    if view.parent.0 < old_cells
                        && model.is_none_or(|model| model == (view.parent, view.kind))
                        && lowerer.read_cell(id).is_ok_and(|data| !data.shape.fresh.is_empty()) =>
                {
                    Some(View { present: lowerer.is_present(view), ..view.clone() })
                }
                _ => None,
            };
            let whole = Split { when: t.bool(false), view: None, other: Some(val.clone()) };
            let Val::Cell(id) = *val else { return whole };
            match lowerer.state.cells.get(&lowerer.chosen(id)) {
                Some(&Cell::Either(when, yes, no)) if let Some(view) = view_at(yes) => {
                    Split { when, view: Some(view), other: Some(Val::Cell(no)) }
                }
                _ if let Some(view) = view_at(id) => Split { when: t.bool(true), view: Some(view), other: None },
                _ => whole,
            }
        })
    }

    /// Moves a value to the joined name, unless it lives inside a container that stays.
    fn carry(&mut self, edge: usize, val: &Val<'a>) -> Lowered<Data> {
        let old_cells = self.mark.cells;
        self.on(edge, |lowerer| match val {
            Val::Cell(id) if lowerer.places(*id).iter().any(|(root, path)| root.0 < old_cells && !path.is_empty()) => {
                lowerer.copy(val)
            }
            _ => lowerer.take(val),
        })
    }

    fn cell(&mut self, id: CellId) -> Lowered<Cell> {
        let cells: Vec<&Cell> = self.states.iter().filter_map(|state| state.cells.get(&id)).collect();
        let stays = match cells[0] {
            Cell::Root(data) => self.survives(data.term),
            Cell::View(view) => self.is_old(view.parent) && self.survives(view.key.term),
            Cell::Either(..) => true,
        };
        if stays && cells.iter().all(|cell| *cell == cells[0]) {
            return Ok(cells[0].clone());
        }
        let unmarked = |cell: &Cell| {
            if let Cell::View(view) = cell { Some(View { present: false, ..view.clone() }) } else { None }
        };
        if stays
            && let Some(view) =
                unmarked(cells[0]).filter(|view| cells.iter().all(|cell| unmarked(cell).as_ref() == Some(view)))
        {
            return Ok(Cell::View(view));
        }
        let mut all = Vec::new();
        for edge in 0..self.states.len() {
            all.push(Some(self.on(edge, |lowerer| match lowerer.cell(id)? {
                Cell::Root(data) => Ok(data.clone()),
                _ => lowerer.copy(&Val::Cell(id)),
            })?));
        }
        let name = self.lowerer.cell_names.get(&id).cloned().unwrap_or_else(|| "object".into());
        Ok(Cell::Root(self.data(&name, &all)))
    }
}
