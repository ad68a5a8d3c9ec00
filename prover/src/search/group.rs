//! Finds the loops of a goal that need an invariant, and which of them draw on the same list.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use faithful_ir::{Primitive, Sort};
use itertools::Itertools;

use super::{
    infer::Guard,
    laws::Law,
    observe::is_question,
    plan::{Planner, Scope},
    sample::hash,
    shape::Call,
};
use crate::model::{LoopId, Op, Term, Terms};

/// Runs whose items come from one list.
pub struct Group {
    /// Terms that are equal in every world. The induction is on the first.
    pub lists: Vec<Term>,
    pub runs: Vec<Term>,
    /// A list that some runs walk from the front, while the induction is on its reverse.
    pub mirrored: Option<Term>,
}

impl<'a> Planner<'a> {
    /// The goals with each walk over a map that the other side lacks turned into a loop over its keys.
    pub(super) fn through_keys(&self, scope: &Scope, goals: &[Term]) -> Vec<Term> {
        let terms = self.terms;
        let is_own = |&term: &Term| {
            terms.sort(term) == Sort::Entries && terms.part_of(term).is_some_and(|(call, _)| !self.is_shared(call.id))
        };
        let maps = self
            .exposed(scope, goals)
            .into_iter()
            .filter(is_own)
            .into_group_map_by(|&map| self.fingerprint(scope, map));
        let alone = |term| self.rescans.is_empty() && maps.values().any(|equal| *equal == terms.node(term).operands);
        terms.replace(goals, |term| alone(term).then(|| terms.by_keys(term)).flatten())
    }

    /// The goals with the keys of an object or a map taken from its pairs, where another loop walks over those.
    pub(super) fn through_pairs(&mut self, scope: &Scope, goals: &[Term]) -> Vec<Term> {
        let (terms, exposed) = (self.terms, self.exposed(scope, goals));
        let walked: BTreeSet<Term> = exposed.iter().filter_map(|&run| Some(terms.call(run)?.list)).collect();
        let place = exposed.iter().find_map(|&run| terms.call(run)).map(|call| terms.loop_names(call.id).place);
        terms.rebuild(goals, |keys, _| {
            let node = terms.node(keys);
            let walk = match node.op {
                Op::Apply(Primitive::FieldKeys) => Primitive::FieldPairs,
                Op::Apply(Primitive::MapKeys) => Primitive::MapPairs,
                _ => return None,
            };
            Some(terms.firsts(Some(terms.apply(walk, &node.operands)).filter(|pairs| walked.contains(pairs))?, place?))
        })
    }

    /// Asks for the law that the keys are distinct, of each object or map that a loop builds and another walks over.
    pub(super) fn note_walks(&mut self, exposed: &BTreeSet<Term>) {
        let terms = self.terms;
        let walks = exposed.iter().map(|&term| terms.node(term));
        let walks = walks.filter(|node| matches!(node.op, Op::Apply(Primitive::FieldPairs | Primitive::MapPairs)));
        let built = walks.filter_map(|node| terms.part_of(node.operands[0]));
        self.laws.extend(
            built
                .filter(|(call, part)| terms.only_sets(call.id, *part))
                .map(|(call, part)| (call.id, Law::Distinct(part))),
        );
    }

    /// Equal for terms that are equal in every world.
    pub(super) fn fingerprint(&self, scope: &Scope, term: Term) -> u64 {
        let code = self.evaluator.compile(&[term]);
        hash(Vec::from_iter(scope.worlds.iter().map(|world| self.evaluator.run(&code, world, None))))
    }

    /// Whether an induction hypothesis already speaks of the run.
    fn is_settled(&self, scope: &Scope, id: LoopId, list: Term) -> bool {
        let root = self.root(scope, list);
        let seen = self.terms.below(&[root]);
        scope.around.iter().any(|(binders, _)| binders.seen == root)
            || !self.rescans.is_empty() && scope.around.iter().any(|(binders, _)| seen.contains(&binders.seen))
            || scope.scans.contains(&(id, list))
            || seen.iter().all(|&it| !matches!(self.terms.node(it).op, Op::Symbol(_)))
    }

    /// The subterms that matter now. The parameters of a loop come up in its step, unless congruence will do.
    pub(super) fn exposed(&self, scope: &Scope, goals: &[Term]) -> BTreeSet<Term> {
        self.terms.reach(goals, |node| match (&node.op, node.operands.last()) {
            (Op::Run(id), Some(&list)) if self.terms.definition(*id).over_list => match () {
                () if self.is_settled(scope, *id, list) => vec![],
                () if self.is_shared(*id) => node.operands.clone(),
                () => vec![list],
            },
            _ => node.operands.clone(),
        })
    }

    pub(super) fn groups(&self, scope: &Scope, exposed: &BTreeSet<Term>) -> Vec<Group> {
        let terms = self.terms;
        let mut by_root: BTreeMap<Term, Vec<Term>> = BTreeMap::new();
        for (run, call) in exposed.iter().filter_map(|&run| Some((run, terms.call(run)?))) {
            if !(self.is_settled(scope, call.id, call.list) || self.cuts_short && terms.reads_a_slice(run)) {
                by_root.entry(self.root(scope, call.list)).or_default().push(run);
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
                None => groups.push((values, Group { lists: vec![root], runs, mirrored: None })),
            }
        }
        let differs = |group: &Group| {
            let calls: Vec<_> = group.runs.iter().filter_map(|&run| terms.call(run)).collect();
            let start = |call: &Call| Vec::from_iter(call.start.iter().map(|&term| self.fingerprint(scope, term)));
            calls.iter().any(|call| self.needs_proof(call.id))
                || calls
                    .iter()
                    .tuple_combinations()
                    .any(|(a, b)| a.id == b.id && a.start != b.start && start(a) != start(b))
        };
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
                mirrored: None,
                runs: group.runs.into_iter().filter(|run| chain(run).1.contains(&stage)).collect(),
            },
            None => self.mirrored(group),
        }
    }

    /// Where loops run opposite ways, one is unfolded at the start of its list. That needs a law, and a loop that writes
    /// to keys or positions has none, so the induction takes its direction.
    fn mirrored(&self, group: Group) -> Group {
        let (terms, list) = (self.terms, group.lists[0]);
        let reversed = terms.apply(Primitive::Reverse, &[list]);
        let writes = |id| {
            let mut step = terms.below(&terms.definition(id).step).into_iter().map(|term| terms.node(term));
            step.any(|node| matches!(node.op, Op::Apply(Primitive::MapSet | Primitive::SetAt | Primitive::SetAdd)))
        };
        let mut calls = group.runs.iter().filter_map(|&run| terms.call(run));
        if calls.any(|call| terms.chain(call.list).contains(&reversed) && writes(call.id)) {
            Group { lists: vec![reversed], mirrored: Some(list), ..group }
        } else {
            group
        }
    }
}

/// Each exposed term, with `seen` where it has the group's list. Keys and parameters keep the whole list.
pub(super) fn on_prefix(terms: &Terms, group: &Group, exposed: &BTreeSet<Term>, seen: Term) -> BTreeMap<Term, Term> {
    let is_reversed = terms.node(group.lists[0]).op == Op::Apply(Primitive::Reverse);
    let mut images: BTreeMap<Term, Term> = BTreeMap::new();
    images.extend(group.mirrored.map(|list| (list, terms.apply(Primitive::Reverse, &[seen]))));
    for &term in exposed.iter().filter(|&&term| Some(term) != group.mirrored) {
        let node = terms.node(term);
        let counts_down = |id, position| !is_reversed && terms.countdown(id) == Some(position);
        let follows = |position: usize| match node.op {
            Op::Run(id) => {
                group.runs.contains(&term) && (position + 1 == node.operands.len() || counts_down(id, position))
            }
            // An index that is worked out from the length goes with the list.
            Op::Apply(Primitive::At | Primitive::HasIndex)
                if terms.below(&node.operands[1..]).contains(&terms.apply(Primitive::Length, &node.operands[..1])) =>
            {
                true
            }
            _ => position == 0 || !is_question(&node),
        };
        let image = |(position, &operand): (usize, &Term)| match images.get(&operand) {
            _ if !follows(position) => operand,
            Some(&image) => image,
            None => terms.replace(&[operand], |term| images.get(&term).copied())[0],
        };
        let operands = node.operands.iter().enumerate().map(image).collect();
        images.insert(
            term,
            if group.lists.contains(&term) { seen } else { terms.make(node.op.clone(), operands, node.sort) },
        );
    }
    images
}

/// The tests that stand between the goals and every use of one of the runs.
pub(super) fn path_conditions(terms: &Terms, goals: &[Term], runs: &[Term]) -> BTreeSet<Guard> {
    let mut paths: HashMap<Term, BTreeSet<Guard>> = goals.iter().map(|&goal| (goal, BTreeSet::new())).collect();
    for term in terms.below(goals).into_iter().rev() {
        let (node, path) = (terms.node(term), paths[&term].clone());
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
