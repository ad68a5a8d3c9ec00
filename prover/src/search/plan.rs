//! Decides which inductions a goal needs, and the invariant of each.
//!
//! Loops that draw on one list form a group, whichever side they are on and however they feed each other. What is
//! observed to hold on every prefix of that list is the invariant. Its step uncovers the loops inside, and those get
//! inductions of their own.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use faithful_ir::{Datum, Hint, Primitive, Sort, Value};
use fastrand::Rng;
use itertools::Itertools;

use super::{
    eval::{Evaluator, World},
    infer::{Column, Fact, Guard, Inference, Table},
    observe::{Binders, Observations, Role, is_question, key_of, observe, surface},
    sample::hash,
};
use crate::model::{Exit, Functions, LoopId, Node, Op, Place, Term, Terms};

/// Of inductions within inductions.
const DEPTH: usize = 4;
const INDUCTIONS: usize = 24;
/// In the step of an induction.
const WORLDS: usize = 120;
/// How long a loop without a list is watched.
const TICKS: usize = 8;

/// What one goal needs before `grind` can close it.
#[derive(Default)]
pub struct Plan {
    /// Loops without a list, which the inductions treat as running over this symbol.
    pub ticks: Option<(Term, Vec<Term>)>,
    pub inductions: Vec<Induction>,
    /// Those that the goal looks up, to which any fact about every key is applied.
    pub keys: BTreeSet<Term>,
}

/// Shows that `facts` hold of every prefix of `list`, and so of the list.
pub struct Induction {
    pub list: Term,
    pub binders: Binders,
    /// Whether a fact mentions the probe.
    pub general: bool,
    pub facts: Vec<Fact>,
    pub base: Plan,
    pub step: Plan,
    pub place: Place,
}

/// Where a goal stands.
#[derive(Clone)]
struct Scope<'a> {
    worlds: Vec<World<'a>>,
    /// The inductions that it is in the step of, and their lists.
    around: Vec<(Binders, Term)>,
    /// What the facts that it serves are conditional on.
    guards: Vec<Guard>,
    /// Established already, with the whole list for `seen`.
    known: HashSet<Vec<Term>>,
    depth: usize,
}

/// Runs whose items come from one list.
struct Group {
    /// Terms that are equal in every world. The induction is on the first.
    lists: Vec<Term>,
    runs: Vec<Term>,
}

pub struct Planner<'a> {
    terms: &'a Terms,
    evaluator: &'a Evaluator<'a>,
    worlds: Vec<World<'a>>,
    goals: Vec<Term>,
    /// One bit for each side that runs the loop.
    sides: HashMap<LoopId, u8>,
    hints: &'a [Hint],
    /// Kept from plan to plan, so that a fact stays the same fact.
    binders: HashMap<(Term, usize), Binders>,
    ticks: HashMap<usize, Term>,
    pub refuted: HashSet<Fact>,
    /// Also looks at loops that the sides share.
    pub thorough: bool,
    inductions: usize,
}

impl<'a> Planner<'a> {
    pub fn new(functions: &'a Functions, evaluator: &'a Evaluator, worlds: Vec<World<'a>>, hints: &'a [Hint]) -> Self {
        let (terms, mut sides) = (&functions.terms, HashMap::new());
        for (side, outcome) in functions.outcomes.iter().enumerate() {
            terms
                .loops(&outcome.parts())
                .into_iter()
                .flat_map(|id| [id, terms.ticking(id)])
                .for_each(|id| *sides.entry(id).or_default() |= 1 << side);
        }
        let goals = functions.outcomes.iter().flat_map(|outcome| outcome.parts()).collect();
        let (binders, ticks, refuted) = Default::default();
        Self { terms, evaluator, worlds, goals, sides, hints, binders, ticks, refuted, thorough: false, inductions: 0 }
    }

    pub fn plan(&mut self) -> Plan {
        self.inductions = 0;
        let scope =
            Scope { worlds: self.worlds.clone(), around: vec![], guards: vec![], known: HashSet::new(), depth: 0 };
        self.solve(scope, &self.goals.clone())
    }

    /// The first loop that only one side has.
    pub fn differing(&self) -> Option<Place> {
        self.sides.keys().filter(|&&id| !self.is_shared(id)).max().map(|&id| self.terms.loop_names(id).place)
    }

    fn is_shared(&self, id: LoopId) -> bool {
        self.sides.get(&id) == Some(&0b11)
    }

    fn needs_proof(&self, id: LoopId) -> bool {
        let names = self.terms.loop_names(id);
        let hinted = self
            .hints
            .iter()
            .any(|hint| names.locals[self.terms.definition(id).parameters.len()..].contains(&hint.variable));
        self.thorough || !self.is_shared(id) || names.exits.contains(&Exit::Stuck) || hinted
    }

    fn solve(&mut self, mut scope: Scope<'a>, goals: &[Term]) -> Plan {
        scope.depth += 1;
        let mut plan = Plan::default();
        let goals = &self.in_lock_step(&mut scope, goals, &mut plan);
        let goals = &self.through_keys(&scope, goals);
        let exposed = self.exposed(&scope, goals);
        plan.keys = exposed.iter().filter_map(|&term| key_of(self.terms, term)).collect();
        if plan.keys.is_empty() {
            plan.keys.insert(self.terms.unassigned(Sort::Val));
        }
        for group in self.groups(&scope, &exposed) {
            if scope.depth <= DEPTH && self.inductions < INDUCTIONS {
                plan.inductions.extend(self.induction(&mut scope, &exposed, goals, &group));
            }
        }
        plan
    }

    /// The goals with each differing loop that has no list replaced by its twin, all over one list of ticks.
    fn in_lock_step(&mut self, scope: &mut Scope<'a>, goals: &[Term], plan: &mut Plan) -> Vec<Term> {
        let terms = self.terms;
        let differs = |&run: &Term| matches!(terms.node(run).op, Op::Run(id) if terms.call(run).is_none() && self.needs_proof(id));
        let runs: Vec<Term> = self.exposed(scope, goals).into_iter().filter(differs).collect();
        if runs.is_empty() {
            return goals.into();
        }
        let ticks = *self.ticks.entry(scope.depth).or_insert_with(|| terms.symbol("ticks", Sort::List));
        scope.worlds =
            scope.worlds.iter().map(|world| world.with(ticks, Datum::List(vec![Value::Undefined; TICKS]))).collect();
        let twin = |term| {
            let node = terms.node(term);
            let (Op::Part(part), &[run]) = (&node.op, &node.operands[..]) else { return None };
            let Op::Run(id) = terms.node(run).op else { return None };
            let mut operands = runs.contains(&run).then(|| terms.node(run).operands.clone())?;
            *operands.last_mut()? = ticks;
            let parts = terms.parts(terms.make(Op::Run(terms.ticking(id)), operands, Sort::Bool));
            let over = terms.any(parts[..terms.definition(id).flags].iter().copied());
            Some(parts.get(*part).copied().unwrap_or(terms.not(over)))
        };
        let goals = terms.replace(goals, twin);
        plan.ticks = Some((ticks, runs));
        goals
    }

    /// The goals with each walk over a map that the other side lacks turned into a loop over its keys.
    fn through_keys(&self, scope: &Scope, goals: &[Term]) -> Vec<Term> {
        let terms = self.terms;
        let is_own = |&term: &Term| {
            terms.sort(term) == Sort::Entries && terms.part_of(term).is_some_and(|(call, _)| !self.is_shared(call.id))
        };
        let maps = self
            .exposed(scope, goals)
            .into_iter()
            .filter(is_own)
            .into_group_map_by(|&map| self.fingerprint(scope, map));
        let alone = |term| maps.values().any(|equal| *equal == terms.node(term).operands);
        terms.replace(goals, |term| alone(term).then(|| terms.by_keys(term)).flatten())
    }

    /// Equal for terms that are equal in every world.
    fn fingerprint(&self, scope: &Scope, term: Term) -> u64 {
        let code = self.evaluator.compile(&[term]);
        hash(Vec::from_iter(scope.worlds.iter().map(|world| self.evaluator.run(&code, world, None))))
    }

    /// Whether an induction hypothesis already speaks of the run.
    fn is_settled(&self, scope: &Scope, list: Term) -> bool {
        let root = self.terms.chain(list).pop().unwrap_or(list);
        let seen = self.terms.below(&[root]);
        scope.around.iter().any(|(binders, _)| binders.seen == root)
            || seen.iter().all(|&it| !matches!(self.terms.node(it).op, Op::Symbol(_)))
    }

    /// The subterms that matter now. The parameters of a loop come up in its step, unless congruence will do.
    fn exposed(&self, scope: &Scope, goals: &[Term]) -> BTreeSet<Term> {
        self.terms.reach(goals, |node| match (&node.op, node.operands.last()) {
            (Op::Run(id), Some(&list)) if self.terms.definition(*id).over_list => match () {
                () if self.is_settled(scope, list) => vec![],
                () if self.is_shared(*id) => node.operands.clone(),
                () => vec![list],
            },
            _ => node.operands.clone(),
        })
    }

    fn groups(&self, scope: &Scope, exposed: &BTreeSet<Term>) -> Vec<Group> {
        let terms = self.terms;
        let mut by_root: BTreeMap<Term, Vec<Term>> = BTreeMap::new();
        for (run, call) in exposed.iter().filter_map(|&run| Some((run, terms.call(run)?))) {
            if !self.is_settled(scope, call.list) {
                by_root.entry(terms.chain(call.list).pop().unwrap_or(call.list)).or_default().push(run);
            }
        }
        let mut groups: Vec<(u64, Group)> = Vec::new();
        for (root, runs) in by_root {
            let values = self.fingerprint(scope, root);
            match groups.iter_mut().find(|(known, _)| *known == values) {
                Some((_, group)) => {
                    group.lists.push(root);
                    group.runs.extend(runs);
                }
                None => groups.push((values, Group { lists: vec![root], runs })),
            }
        }
        let differs =
            |group: &Group| group.runs.iter().filter_map(|&run| terms.call(run)).any(|call| self.needs_proof(call.id));
        groups.into_iter().map(|(_, group)| self.after_shared_stages(group)).filter(differs).collect()
    }

    /// Where every loop that differs reads through one `Reverse` or the like, the induction is on its result.
    fn after_shared_stages(&self, group: Group) -> Group {
        let terms = self.terms;
        let chain = |run: &Term| {
            terms.call(*run).map(|call| (self.is_shared(call.id), terms.chain(call.list))).unwrap_or_default()
        };
        let chains: Vec<Vec<Term>> =
            group.runs.iter().map(chain).filter(|(shared, _)| !shared).map(|(_, chain)| chain).collect();
        let is_common = |stage: &&Term| chains.len() > 1 && chains.iter().all(|chain| chain.contains(stage));
        match chains
            .iter()
            .flatten()
            .filter(is_common)
            .find(|&&stage| terms.source(stage).is_some() && terms.part_of(stage).is_none())
        {
            Some(&stage) => Group {
                lists: vec![stage],
                runs: group.runs.into_iter().filter(|run| chain(run).1.contains(&stage)).collect(),
            },
            None => group,
        }
    }

    fn induction(
        &mut self,
        scope: &mut Scope<'a>,
        exposed: &BTreeSet<Term>,
        goals: &[Term],
        group: &Group,
    ) -> Option<Induction> {
        let (terms, list) = (self.terms, group.lists[0]);
        let binders = *self.binders.entry((list, scope.depth)).or_insert_with(|| Binders {
            seen: terms.symbol("seen", Sort::List),
            item: terms.symbol("item", Sort::Val),
            probe: terms.symbol("later", Sort::Val),
        });
        let images = on_prefix(terms, group, exposed, binders.seen);
        let runs: Vec<Term> = group.runs.iter().map(|run| images[run]).collect();
        let observations = observe(terms, &Vec::from_iter(images.values().copied()), &runs, binders);
        let mut conditions = scope.guards.clone();
        conditions.extend(path_conditions(terms, goals, &group.runs).into_iter().filter(|guard| {
            guard
                .terms()
                .iter()
                .all(|test| images.get(test).is_none_or(|image| image == test) || terms.loops(&[*test]).is_empty())
        }));

        let (facts, mut worlds) = self.invariant(scope, list, binders, &observations, &conditions);
        let on_list = |fact: &Fact| terms.replace(&fact.terms(), |term| (term == binders.seen).then_some(list));
        let news = facts.iter().filter(|fact| scope.known.insert(on_list(fact))).count();
        if news == 0 {
            return None;
        }
        self.inductions += 1;

        let mentioned: Vec<Term> = facts.iter().flat_map(Fact::terms).collect();
        let general = terms.below(&mentioned).contains(&binders.probe);
        let used = |guard: &Guard| facts.iter().any(|fact| fact.guards.contains(guard));
        let mut inner = Scope { guards: conditions.into_iter().filter(used).collect(), ..scope.clone() };
        inner.worlds = worlds.iter().step_by(4).cloned().collect();
        let base =
            self.solve(inner.clone(), &terms.unfold(&mentioned, binders.seen, terms.apply(Primitive::NoItems, &[])));
        Rng::with_seed(0).shuffle(&mut worlds);
        worlds.truncate(WORLDS);
        inner.worlds = worlds;
        inner.around.push((binders, list));
        inner.guards.extend(
            observations
                .aborts
                .iter()
                .chain(&observations.cases)
                .map(|&flag| Guard::Is(flag, false))
                .filter(|guard| used(guard) && matches!(guard, Guard::Is(flag, _) if terms.part_of(*flag).is_some())),
        );
        let step = self.solve(
            inner,
            &terms.unfold(&mentioned, binders.seen, terms.apply(Primitive::Push, &[binders.seen, binders.item])),
        );
        let calls = group.runs.iter().filter_map(|&run| terms.call(run));
        let place = terms.loop_names(calls.max_by_key(|call| (!self.is_shared(call.id), call.id))?.id).place;
        Some(Induction { list, binders, general, facts, base, step, place })
    }

    /// What holds on every prefix in every world, and the worlds of the step.
    fn invariant(
        &self,
        scope: &Scope<'a>,
        list: Term,
        binders: Binders,
        observed: &Observations,
        conditions: &[Guard],
    ) -> (Vec<Fact>, Vec<World<'a>>) {
        let terms = self.terms;
        let columns = self.columns(observed, binders);
        let calm: Vec<Guard> = observed.aborts.iter().map(|&flag| Guard::Is(flag, false)).collect();
        let mut cases: Vec<Guard> =
            observed.cases.iter().flat_map(|&test| [true, false].map(|it| Guard::Is(test, it))).collect();
        let enclosing = scope.around.iter().filter(|(_, outer)| *outer == list);
        cases.extend(enclosing.map(|(outer, _)| Guard::Among { item: outer.item, list: binders.seen }));
        let guards: BTreeSet<Guard> = [conditions, &calm, &cases].concat().into_iter().collect();
        let (table, worlds) = self.table(scope, list, binders, &observed.probed, &columns, &guards);

        // What lies at a computed position is a matter apart from what a search finds.
        let by_position = |term| {
            let node = terms.node(term);
            matches!(node.op, Op::Apply(Primitive::At | Primitive::HasIndex))
                && !terms.node(node.operands[1]).operands.is_empty()
        };
        let under = |conditions: &[Guard]| {
            let mut inference =
                Inference { terms, columns: &columns, table: &table, refuted: &self.refuted, facts: vec![] };
            let mut regime = inference.everywhere();
            regime = inference.under(&regime, &calm, |_| true);
            regime = inference.under(&regime, conditions, |_| true);
            let unconditional = inference.bridges();
            for &case in &cases {
                let general = terms.below(&case.terms()).contains(&binders.probe);
                let wanted = |column: &Column| match case {
                    Guard::Is(test, _) => {
                        column.role == Role::State
                            && column.general == general
                            && by_position(test) == by_position(column.term)
                    }
                    Guard::Among { .. } => column.role == Role::State && terms.sort(column.term) == Sort::Bool,
                };
                if !matches!(case, Guard::Is(test, _) if !Inference::is_independent(&regime, test)) {
                    inference.under(&regime, &[case], wanted);
                }
            }
            ((unconditional, inference.bridges().min(1)), inference.facts)
        };
        // A condition weakens the facts, so it stays only if it lets more of the two sides be related.
        let (mut kept, mut best) = (conditions.to_vec(), under(conditions));
        for dropped in conditions.iter().map(std::slice::from_ref).chain([conditions]) {
            let fewer: Vec<Guard> = kept.iter().copied().filter(|guard| !dropped.contains(guard)).collect();
            if let Some(other) = (fewer != kept).then(|| under(&fewer)).filter(|other| other.0 >= best.0) {
                (kept, best) = (fewer, other);
            }
        }
        (best.1, worlds)
    }

    fn columns(&self, observed: &Observations, binders: Binders) -> Vec<Column> {
        let terms = self.terms;
        let constants =
            [terms.bool(false), terms.bool(true), terms.unassigned(Sort::Val)].map(|term| (term, Role::Value));
        let mut columns = Vec::new();
        for (term, role) in observed.roles.iter().map(|(term, role)| (*term, *role)).chain(constants) {
            let below = terms.below(&[term]);
            let own = below.iter().filter_map(|&it| terms.call(it)).filter(|call| !self.is_shared(call.id));
            let sides = own.fold(0, |sides, call| sides | self.sides.get(&call.id).unwrap_or(&0));
            let outside = |it: Term| terms.call(it).is_some() && !terms.below(&[it]).contains(&binders.seen);
            let foreign = surface(terms, &[term]).into_iter().any(outside);
            let rank = (role != Role::Value, below.contains(&binders.seen), role == Role::Context, below.len());
            columns.push((rank, Column { term, role, sides, general: below.contains(&binders.probe), foreign }));
        }
        columns.sort_by_key(|(rank, _)| *rank);
        columns.into_iter().map(|(_, column)| column).collect()
    }

    fn table(
        &self,
        scope: &Scope<'a>,
        list: Term,
        binders: Binders,
        probed: &[Term],
        columns: &[Column],
        guards: &BTreeSet<Guard>,
    ) -> (Table, Vec<World<'a>>) {
        let evaluator = self.evaluator;
        let watched: BTreeSet<Term> =
            columns.iter().map(|column| column.term).chain(guards.iter().flat_map(Guard::terms)).collect();
        let watched = Vec::from_iter(watched);
        let [list, probed, code] = [&[list], probed, &watched].map(|roots| evaluator.compile(roots));
        let (mut table, mut steps, mut rng) = (Table::default(), Vec::new(), Rng::with_seed(0));
        for world in &scope.worlds {
            let Some(Datum::List(items)) = evaluator.run(&list, world, None).and_then(|mut values| values.pop()) else {
                continue;
            };
            let after = |count: usize| {
                let world = world.with(binders.seen, Datum::List(items[..count].into()));
                world.with(binders.item, items.get(count).cloned().map_or(Datum::initial(Sort::Val), Datum::Val))
            };
            // The probe is a key that some collection has in the end, and may not have yet.
            let keys = evaluator
                .run(&probed, &after(items.len()), None)
                .unwrap_or_default()
                .into_iter()
                .flat_map(keys)
                .collect::<Vec<_>>();
            for count in 0..=items.len() {
                let probe = rng.choice(&keys).or(rng.choice(&items)).cloned().unwrap_or(Value::Undefined);
                let world = after(count).with(binders.probe, Datum::Val(probe));
                let Some(values) = evaluator.run(&code, &world, None) else { continue };
                table.add_row(&watched.iter().copied().zip(values).collect(), guards);
                steps.extend((count < items.len()).then_some(world));
            }
        }
        (table, steps)
    }
}

/// Each exposed term, with `seen` where it has the group's list. Keys and parameters keep the whole list.
fn on_prefix(terms: &Terms, group: &Group, exposed: &BTreeSet<Term>, seen: Term) -> BTreeMap<Term, Term> {
    let mut images = BTreeMap::new();
    for &term in exposed {
        let node = terms.node(term);
        let follows = |position: usize| match node.op {
            Op::Run(_) => position + 1 == node.operands.len() && group.runs.contains(&term),
            _ => position == 0 || !is_question(&node),
        };
        let image =
            |(position, operand): (usize, &Term)| *images.get(operand).filter(|_| follows(position)).unwrap_or(operand);
        let operands = node.operands.iter().enumerate().map(image).collect();
        images.insert(
            term,
            if group.lists.contains(&term) { seen } else { terms.make(node.op.clone(), operands, node.sort) },
        );
    }
    images
}

/// The tests that stand between the goals and every use of one of the runs.
fn path_conditions(terms: &Terms, goals: &[Term], runs: &[Term]) -> BTreeSet<Guard> {
    let mut paths: HashMap<Term, BTreeSet<Guard>> = goals.iter().map(|&goal| (goal, BTreeSet::new())).collect();
    for term in terms.below(goals).into_iter().rev() {
        let (node, path): (std::rc::Rc<Node>, _) = (terms.node(term), paths[&term].clone());
        for (position, operand) in node.operands.iter().enumerate() {
            let test = match (&node.op, position) {
                (Op::If, 1) | (Op::Apply(Primitive::And), 1) => Some(true),
                (Op::If, 2) | (Op::Apply(Primitive::Or), 1) => Some(false),
                _ => None,
            };
            let path: BTreeSet<Guard> =
                path.iter().copied().chain(test.map(|it| Guard::Is(node.operands[0], it))).collect();
            paths.entry(*operand).and_modify(|known| *known = &*known & &path).or_insert(path);
        }
    }
    // Loops on the two branches of one test say nothing about it.
    let all: BTreeSet<Guard> = runs.iter().filter_map(|run| paths.get(run)).flatten().copied().collect();
    all.iter()
        .copied()
        .filter(|guard| !matches!(*guard, Guard::Is(test, outcome) if all.contains(&Guard::Is(test, !outcome))))
        .collect()
}

fn keys(collection: Datum) -> Vec<Value> {
    match collection {
        Datum::List(items) => items,
        Datum::Fields(fields) => fields.into_iter().map(|(key, _)| Value::Str(key)).collect(),
        Datum::Entries(entries) => entries.into_iter().map(|(key, _)| key).collect(),
        _ => Vec::new(),
    }
}
