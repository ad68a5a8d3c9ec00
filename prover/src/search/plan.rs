//! Decides which inductions a goal needs, and the invariant of each.
//!
//! Loops that draw on one list form a group, whichever side they are on and however they feed each other. What is
//! observed to hold on every prefix of that list is the invariant. Its step uncovers the loops inside, and those get
//! inductions of their own.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use faithful_ir::{Datum, Hint, Primitive, Sort};
use fastrand::Rng;

use super::{
    eval::{Evaluator, World},
    infer::{Column, Fact, Guard, Inference, Table},
    observe::{Binders, Observations, Role, is_question, observe},
    sample::hash,
};
use crate::model::{Exit, Functions, LoopId, Node, Op, Place, Term, Terms};

/// Of inductions within inductions.
const DEPTH: usize = 4;
const INDUCTIONS: usize = 24;
/// In the step of an induction.
const WORLDS: usize = 120;

/// Shows that `facts` hold of every prefix of `list`, and so of the list.
pub struct Induction {
    pub list: Term,
    pub binders: Binders,
    /// What the probe is in the current iteration, if a fact mentions it.
    pub probed: Option<Term>,
    pub facts: Vec<Fact>,
    /// What the two cases need first.
    pub base: Vec<Induction>,
    pub step: Vec<Induction>,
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
    pub refuted: HashSet<Fact>,
    /// Also looks at loops that the sides share.
    pub thorough: bool,
    inductions: usize,
}

impl<'a> Planner<'a> {
    pub fn new(functions: &'a Functions, evaluator: &'a Evaluator, worlds: Vec<World<'a>>, hints: &'a [Hint]) -> Self {
        let (terms, mut sides) = (&functions.terms, HashMap::new());
        for (side, outcome) in functions.outcomes.iter().enumerate() {
            terms.loops(&outcome.parts()).into_iter().for_each(|id| *sides.entry(id).or_default() |= 1 << side);
        }
        let goals = functions.outcomes.iter().flat_map(|outcome| outcome.parts()).collect();
        let (binders, refuted) = Default::default();
        Self { terms, evaluator, worlds, goals, sides, hints, binders, refuted, thorough: false, inductions: 0 }
    }

    pub fn plan(&mut self) -> Vec<Induction> {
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

    fn solve(&mut self, mut scope: Scope<'a>, goals: &[Term]) -> Vec<Induction> {
        let mut plan = Vec::new();
        scope.depth += 1;
        let exposed = self.exposed(&scope, goals);
        for group in self.groups(&scope, &exposed) {
            if scope.depth <= DEPTH && self.inductions < INDUCTIONS {
                plan.extend(self.induction(&mut scope, &exposed, goals, &group));
            }
        }
        plan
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
            let code = self.evaluator.compile(&[root]);
            let values = hash(Vec::from_iter(scope.worlds.iter().map(|world| self.evaluator.run(&code, world, None))));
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
        let probed = terms.below(&mentioned).contains(&binders.probe).then_some(observations.probed);
        let used = |guard: &Guard| facts.iter().any(|fact| fact.guards.contains(guard));
        let mut inner = Scope { guards: conditions.into_iter().filter(used).collect(), ..scope.clone() };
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
        Some(Induction { list, binders, probed, facts, base, step, place })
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
        let (table, worlds) = self.table(scope, list, binders, observed.probed, &columns, &guards);

        let mut inference =
            Inference { terms, columns: &columns, table: &table, refuted: &self.refuted, facts: vec![] };
        let mut regime = inference.everywhere();
        regime = inference.under(&regime, &calm, |_| true);
        regime = inference.under(&regime, conditions, |_| true);
        for case in cases {
            let general = terms.below(&case.terms()).contains(&binders.probe);
            let wanted = |column: &Column| match case {
                Guard::Is(..) => column.role != Role::Size && (column.general || !general),
                Guard::Among { .. } => column.role != Role::Context && terms.sort(column.term) == Sort::Bool,
            };
            if !matches!(case, Guard::Is(test, _) if !Inference::is_independent(&regime, test)) {
                inference.under(&regime, &[case], wanted);
            }
        }
        let mut facts = inference.facts;
        for fact in facts
            .iter_mut()
            .filter(|fact| observed.probed == binders.item && terms.below(&fact.terms()).contains(&binders.probe))
        {
            fact.guards.insert(0, Guard::Among { item: binders.probe, list });
        }
        facts.retain(|fact| !self.refuted.contains(fact));
        (facts, worlds)
    }

    fn columns(&self, observed: &Observations, binders: Binders) -> Vec<Column> {
        let terms = self.terms;
        let constants = [terms.bool(false), terms.bool(true)].map(|term| (term, Role::Value));
        let mut columns = Vec::new();
        for (term, role) in observed.roles.iter().map(|(term, role)| (*term, *role)).chain(constants) {
            let below = terms.below(&[term]);
            let own = below.iter().filter_map(|&it| terms.call(it)).filter(|call| !self.is_shared(call.id));
            let sides = own.fold(0, |sides, call| sides | self.sides.get(&call.id).unwrap_or(&0));
            let rank = (role != Role::Value, below.contains(&binders.seen), role == Role::Context, below.len());
            columns.push((rank, Column { term, role, sides, general: below.contains(&binders.probe) }));
        }
        columns.sort_by_key(|(rank, _)| *rank);
        columns.into_iter().map(|(_, column)| column).collect()
    }

    fn table(
        &self,
        scope: &Scope<'a>,
        list: Term,
        binders: Binders,
        probed: Term,
        columns: &[Column],
        guards: &BTreeSet<Guard>,
    ) -> (Table, Vec<World<'a>>) {
        let evaluator = self.evaluator;
        let watched: BTreeSet<Term> =
            columns.iter().map(|column| column.term).chain(guards.iter().flat_map(Guard::terms)).collect();
        let watched = Vec::from_iter(watched);
        let [list, probed, code] = [&[list][..], &[probed], &watched].map(|roots| evaluator.compile(roots));
        let (mut table, mut steps, mut rng) = (Table::default(), Vec::new(), Rng::with_seed(0));
        for world in &scope.worlds {
            let Some(Datum::List(items)) = evaluator.run(&list, world, None).and_then(|mut values| values.pop()) else {
                continue;
            };
            let after = |count: usize| {
                let world = world.with(binders.seen, Datum::List(items[..count].into()));
                world.with(binders.item, items.get(count).cloned().map_or(Datum::initial(Sort::Val), Datum::Val))
            };
            for count in (0..=items.len()).filter(|_| !items.is_empty()) {
                let Some(mut probe) = evaluator.run(&probed, &after(rng.usize(..items.len())), None) else { continue };
                let world = after(count).with(binders.probe, probe.remove(0));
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
