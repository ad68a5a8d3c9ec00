//! Decides which inductions a goal needs, and the invariant of each.
//!
//! Loops that draw on one list form a group, whichever side they are on and however they feed each other. What is
//! observed to hold on every prefix of that list is the invariant. Its step uncovers the loops inside, and those get
//! inductions of their own.

use std::collections::{BTreeSet, HashMap, HashSet};

use faithful_ir::{Hint, Primitive, Sort};
use fastrand::Rng;

use super::{
    eval::{Evaluator, World},
    group::{Group, on_prefix, path_conditions},
    infer::{Fact, Guard},
    laws::{Law, Laws},
    limits,
    observe::{Binders, observe, surface},
    partition::partition,
    questions::key_of,
    theory::Theories,
};
use crate::model::{Exit, Functions, LoopId, Op, Place, Term, Terms};

/// Of inductions within inductions.
const DEPTH: usize = 4;
const INDUCTIONS: usize = 24;
/// In the step of an induction.
const WORLDS: usize = 160;

/// What one goal needs before `grind` can close it.
#[derive(Default)]
pub struct Plan {
    /// Lines of Lean from a theory, and the tactic that it wants goals closed with.
    pub lemmas: Vec<String>,
    pub closer: Option<String>,
    /// Whether the theory needs all the work that the checker allows.
    pub is_long: bool,
    /// Loops without a list, which the inductions treat as running over this symbol.
    pub ticks: Option<(Term, Vec<Term>)>,
    /// Loops without a list, each with the list that it keeps pace with.
    pub follows: Vec<(Term, Term)>,
    pub inductions: Vec<Induction>,
    /// Parts of the two results to be shown equal one at a time, after the inductions.
    pub parts: Vec<[Term; 2]>,
    /// A flag that the facts speak of and the goal does not, so that `grind` would never split on it.
    pub stopped: Option<Term>,
    /// What the whole proof needs to know of single loops. Only the outermost plan has any.
    pub laws: Laws,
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
#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub worlds: Vec<World<'a>>,
    /// The inductions that it is in the step of, and their lists.
    pub around: Vec<(Binders, Term)>,
    /// Inner loops, and their lists, that those inductions speak of.
    pub scans: Vec<(LoopId, Term)>,
    /// What the facts that it serves are conditional on.
    pub guards: Vec<Guard>,
    /// Those of the guards without which the hypotheses say nothing.
    pub given: Vec<Guard>,
    /// Established already, with the whole list for `seen`.
    pub known: HashSet<Vec<Term>>,
    pub depth: usize,
}

pub struct Planner<'a> {
    pub terms: &'a Terms,
    pub evaluator: &'a Evaluator<'a>,
    worlds: Vec<World<'a>>,
    goals: Vec<Term>,
    results: [Term; 2],
    /// One bit for each side that runs the loop.
    pub sides: HashMap<LoopId, u8>,
    hints: &'a [Hint],
    /// Kept from plan to plan, so that a fact stays the same fact.
    binders: HashMap<(Term, usize), Binders>,
    pub ticks: HashMap<usize, Term>,
    pub refuted: HashSet<Fact>,
    pub laws: Laws,
    /// Searches of an array that is being updated.
    pub rescans: BTreeSet<LoopId>,
    /// Whether the pair is of the kind that `limits` describes.
    pub cuts_short: bool,
    /// Whether one side shifts a queue, and the other does not.
    pub shifts: bool,
    /// Also looks at loops that the sides share.
    pub thorough: bool,
    pub theories: Theories<'a>,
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
        let (binders, ticks, refuted, laws, thorough, inductions) = Default::default();
        let theories = Theories::new(functions, evaluator);
        let worlds = theories.with_variety(worlds);
        Self {
            theories,
            terms,
            evaluator,
            worlds,
            goals,
            results: [0, 1].map(|side| functions.outcomes[side].value),
            sides,
            hints,
            binders,
            ticks,
            refuted,
            laws,
            rescans: functions.rescans(),
            shifts: functions.shifts(),
            cuts_short: functions.cuts_short(),
            thorough,
            inductions,
        }
    }

    pub fn plan(&mut self) -> Plan {
        (self.inductions, self.laws) = (0, self.theories.laws());
        let scope = Scope { worlds: self.worlds.clone(), ..Scope::default() };
        let parts = self.branching_parts(&scope, self.results);
        let plan = self.solve(scope, &self.goals.clone());
        let stopped = plan.inductions.iter().find_map(|induction| limits::flag(self.terms, induction));
        Plan { parts, stopped, is_long: self.theories.is_long(), laws: std::mem::take(&mut self.laws), ..plan }
    }

    /// The properties or items in which two results differ by tests alone. Together their cases would multiply.
    fn branching_parts(&self, scope: &Scope, results: [Term; 2]) -> Vec<[Term; 2]> {
        use Primitive::{FieldSet, OfFields, OfItems, Push};
        let (terms, mut parts, mut pending) = (self.terms, Vec::new(), vec![results]);
        while let Some([ours, theirs]) = pending.pop() {
            let [a, b] = [ours, theirs].map(|term| terms.node(term));
            let branches = || terms.below(&[ours, theirs]).into_iter().any(|term| terms.node(term).op == Op::If);
            if a.op == b.op && matches!(a.op, Op::Apply(OfFields(_) | OfItems(_) | FieldSet | Push)) {
                pending.extend(a.operands.iter().zip(&b.operands).map(|(&a, &b)| [a, b]));
            } else if ours != theirs && branches() && terms.loops(&[ours, theirs]).is_empty() {
                parts.push([ours, theirs]);
            }
        }
        parts.retain(|&[ours, theirs]| self.fingerprint(scope, ours) == self.fingerprint(scope, theirs));
        if parts.len() > 1 { parts } else { Vec::new() }
    }

    /// The last loop that only one side has.
    pub fn differing(&self) -> Option<Place> {
        self.last_loop(self.sides.keys().filter(|&&id| !self.is_shared(id)))
    }

    pub(super) fn is_shared(&self, id: LoopId) -> bool {
        self.sides.get(&id) == Some(&0b11)
    }

    pub(super) fn needs_proof(&self, id: LoopId) -> bool {
        let names = self.terms.loop_names(id);
        let hinted = self
            .hints
            .iter()
            .any(|hint| names.locals[self.terms.definition(id).parameters.len()..].contains(&hint.variable));
        self.thorough || !self.is_shared(id) || names.exits.contains(&Exit::Stuck) || hinted
    }

    fn solve(&mut self, mut scope: Scope<'a>, goals: &[Term]) -> Plan {
        scope.depth += 1;
        let (lemmas, goals) = self.theories.apply(&mut scope, goals);
        let (goals, mut plan) =
            (&goals, Plan { lemmas, closer: self.theories.closer(self.thorough), ..Plan::default() });
        let goals = &self.counted_from_start(&scope, goals);
        let goals = &self.paced(&mut scope, goals, &mut plan);
        let goals = &self.before_updates(goals);
        let goals = &self.through_keys(&scope, goals);
        let goals = &self.before_updates(goals);
        let goals = &self.through_pairs(&scope, goals);
        let goals = &self.by_position(&scope, goals);
        let exposed = self.exposed(&scope, goals);
        self.note_walks(&exposed);
        self.note_rows(&exposed);
        let followers = plan.follows.iter().filter_map(|&(run, _)| match self.terms.node(run).op {
            Op::Run(id) => Some(self.terms.ticking(id)),
            _ => None,
        });
        let followers: Vec<LoopId> = followers.collect();
        plan.keys = exposed.iter().filter_map(|&term| key_of(self.terms, term)).collect();
        if plan.keys.is_empty() {
            plan.keys.insert(self.terms.unassigned(Sort::Val));
        }
        for group in self.groups(&scope, &exposed) {
            if scope.depth <= DEPTH && self.inductions < INDUCTIONS {
                plan.inductions.extend(self.inductions(&mut scope, &exposed, goals, &group, &followers));
            }
        }
        plan
    }

    fn inductions(
        &mut self,
        scope: &mut Scope<'a>,
        exposed: &BTreeSet<Term>,
        goals: &[Term],
        group: &Group,
        followers: &[LoopId],
    ) -> Vec<Induction> {
        let (terms, list) = (self.terms, group.lists[0]);
        let binders = *self.binders.entry((list, scope.depth)).or_insert_with(|| Binders {
            seen: terms.symbol("seen", Sort::List),
            item: terms.symbol("item", Sort::Val),
            probe: terms.symbol("later", Sort::Val),
        });
        let images = on_prefix(terms, group, exposed, binders.seen);
        let runs: Vec<Term> = group.runs.iter().map(|run| images[run]).collect();
        let own: BTreeSet<LoopId> = runs.iter().filter_map(|&run| terms.call(run)).map(|call| call.id).collect();
        let mut observations =
            observe(terms, &Vec::from_iter(images.values().copied()), &runs, (binders, list), followers);
        self.theories.observe(&runs, &mut observations);
        if self.cuts_short {
            limits::observe(terms, &runs, &mut observations);
        }
        self.observe_queues(&runs, &mut observations);
        self.laws.extend(observations.scans.iter().map(|&id| (id, Law::Stays)));
        self.note_lookahead(group);
        let mut conditions = scope.guards.clone();
        conditions.extend(path_conditions(terms, goals, &group.runs).into_iter().filter(|guard| {
            guard
                .terms()
                .iter()
                .all(|test| images.get(test).is_none_or(|image| image == test) || terms.loops(&[*test]).is_empty())
        }));

        let (facts, mut worlds) = self.invariant(scope, list, binders, &observations, &conditions);
        Rng::with_seed(0).shuffle(&mut worlds);
        worlds.truncate(WORLDS);
        let flags =
            observations.aborts.iter().chain(&observations.cases).filter(|&&flag| terms.part_of(flag).is_some());
        let clear: Vec<Guard> = flags.map(|&flag| Guard::Is(flag, false)).collect();
        let mut inductions = Vec::new();
        for facts in partition(terms, facts, binders.seen) {
            let on_list = |fact: &Fact| terms.replace(&fact.terms(), |term| (term == binders.seen).then_some(list));
            let established: Vec<Vec<Term>> = facts.iter().map(on_list).collect();
            let mentioned: Vec<Term> = facts.iter().flat_map(Fact::terms).collect();
            let is_new = established.iter().any(|fact| !scope.known.contains(fact));
            let Some(place) = self.last_loop(terms.loops(&mentioned).intersection(&own)).filter(|_| is_new) else {
                continue;
            };
            self.inductions += 1;

            let used = |guards: &[Guard]| {
                Vec::from_iter(guards.iter().copied().filter(|it| facts.iter().any(|fact| fact.guards.contains(it))))
            };
            let mut inner = Scope {
                guards: used(&conditions),
                given: used(&conditions),
                worlds: worlds.iter().step_by(4).cloned().collect(),
                ..scope.clone()
            };
            let base = self.solve(inner.clone(), &terms.unfold(&mentioned, binders.seen, terms.unassigned(Sort::List)));
            inner.worlds.clone_from(&worlds);
            inner.around.push((binders, list));
            inner.scans.extend(observations.scans.iter().map(|&id| (id, list)));
            inner.scans.extend(&observations.copies);
            inner.guards.extend(used(&clear));
            let one_more = terms.apply(Primitive::Push, &[binders.seen, binders.item]);
            let next = terms.unfold(&mentioned, binders.seen, one_more);
            let mut step = self.solve(inner, &[outside_questions(terms, &mentioned, &next, binders), next].concat());
            step.keys.extend(observations.sought.iter().filter(|_| !observations.scans.is_empty()));
            scope.known.extend(established);
            let general = terms.below(&mentioned).contains(&binders.probe);
            inductions.push(Induction { list, binders, general, facts, base, step, place });
        }
        inductions
    }

    /// Of those that only one side has, if there are any.
    fn last_loop<'i>(&self, loops: impl Iterator<Item = &'i LoopId>) -> Option<Place> {
        loops.max_by_key(|&&id| (!self.is_shared(id), id)).map(|&id| self.terms.loop_names(id).place)
    }
}

/// What the facts ask of other collections about any key, for each key that the step asks for.
fn outside_questions(terms: &Terms, facts: &[Term], step: &[Term], binders: Binders) -> Vec<Term> {
    let mentions = |term, symbol| terms.below(&[term]).contains(&symbol);
    let is_outside =
        |&term: &Term| key_of(terms, term).is_some() && mentions(term, binders.probe) && !mentions(term, binders.seen);
    let questions: Vec<Term> = surface(terms, facts).into_iter().filter(is_outside).collect();
    let keys = surface(terms, step)
        .into_iter()
        .filter_map(|term| key_of(terms, term))
        .filter(|&key| mentions(key, binders.item));
    keys.flat_map(|key| terms.replace(&questions, |term| (term == binders.probe).then_some(key))).collect()
}
