//! Evaluates the observations on every prefix of a list, and finds what holds under each combination of guards.

use std::collections::BTreeSet;

use faithful_ir::{Datum, Primitive, Sort, Value};
use fastrand::Rng;

use super::{
    eval::World,
    infer::{Column, Fact, Guard, Inference, Relation, Table},
    limits,
    observe::{Binders, Observations, Role, surface},
    plan::{Planner, Scope},
};
use crate::model::{Op, Term};

impl<'a> Planner<'a> {
    /// What holds on every prefix in every world, and the worlds of the step.
    pub(super) fn invariant(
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
        let throws: Vec<Guard> = observed.aborts.iter().map(|&flag| Guard::Is(flag, true)).collect();
        let mut cases: Vec<Guard> =
            observed.cases.iter().flat_map(|&test| [true, false].map(|it| Guard::Is(test, it))).collect();
        cases.extend(observed.overs.iter().map(|&over| Guard::Is(over, false)));
        let enclosing = scope.around.iter().filter(|(_, outer)| *outer == list);
        cases.extend(enclosing.map(|(outer, _)| Guard::Among { item: outer.item, list: binders.seen }));
        let is_found = |column: &&Column| {
            terms.sort(column.term) == Sort::Val && terms.part_of(column.term).is_some() && column.role == Role::State
        };
        let found: Vec<Term> = columns.iter().filter(is_found).map(|column| column.term).collect();
        let among = found.iter().map(|&item| Guard::Among { item, list: binders.seen });
        let guards: BTreeSet<Guard> = [conditions, &calm, &throws, &cases].concat().into_iter().chain(among).collect();
        let counters = self.counters(&columns);
        let guards: BTreeSet<Guard> = guards.into_iter().chain(counters.iter().map(|(holds, _)| *holds)).collect();
        let (table, worlds) = self.table(scope, list, binders, observed, &columns, &guards);

        // What lies at a computed position is a matter apart from what a search finds.
        let by_position = |term| {
            let node = terms.node(term);
            matches!(node.op, Op::Apply(Primitive::At | Primitive::HasIndex))
                && !terms.node(node.operands[1]).operands.is_empty()
        };
        if table.rows == 0 {
            return (Vec::new(), worlds);
        }
        let infer = |conditions: &[Guard], large| {
            let mut inference =
                Inference { terms, columns: &columns, table: &table, refuted: &self.refuted, large, facts: vec![] };
            let everywhere = inference.given(conditions);
            for &thrown in &throws {
                let narrowed = inference.under(&everywhere, &[thrown], |column| found.contains(&column.term));
                found.iter().for_each(|&item| inference.found_among(&narrowed, item, binders.seen));
            }
            let regime = inference.under(&everywhere, &calm, |_| true);
            let unconditional = inference.bridges();
            inference.counts(&regime, &counters, self.thorough);
            for &case in &cases {
                let general = terms.below(&case.terms()).contains(&binders.probe);
                let wanted = |column: &Column| match case {
                    Guard::Is(test, outcome) => {
                        let is_dead = |part| outcome && observed.dead.contains(&(test, part));
                        column.role == Role::State
                            && !surface(terms, &[column.term]).into_iter().any(is_dead)
                            && (column.general == general || !general && terms.part_of(test).is_some())
                            && by_position(test) == by_position(column.term)
                    }
                    Guard::Among { .. } => column.role == Role::State && terms.sort(column.term) == Sort::Bool,
                };
                if !matches!(case, Guard::Is(test, _) if inference.is_covered(&regime, test, &observed.cases)) {
                    let narrowed = inference.under(&regime, &[case], wanted);
                    if matches!(case, Guard::Is(_, true)) {
                        found.iter().for_each(|&item| inference.found_among(&narrowed, item, binders.seen));
                        inference.counts(&narrowed, &counters, true);
                    }
                }
            }
            inference.drop_repeats(&observed.overs);
            ((unconditional, inference.bridges().min(1)), inference.facts)
        };
        let under = |conditions: &[Guard]| {
            let of_states = (!self.thorough).then(|| infer(conditions, false));
            of_states.filter(|((_, bridges), _)| *bridges > 0).unwrap_or_else(|| infer(conditions, true))
        };
        // A condition weakens the facts, so it stays only if it lets more of the two sides be related.
        let (mut kept, mut best) = (conditions.to_vec(), under(conditions));
        for dropped in conditions.iter().map(std::slice::from_ref).chain([conditions]) {
            let fewer: Vec<Guard> =
                kept.iter().copied().filter(|guard| !dropped.contains(guard) || scope.given.contains(guard)).collect();
            if let Some(other) = (fewer != kept).then(|| under(&fewer)).filter(|other| other.0 >= best.0) {
                (kept, best) = (fewer, other);
            }
        }
        let mut facts = best.1;
        let starts = facts.iter().filter(|_| self.cuts_short).filter_map(|fact| limits::starts(terms, fact));
        facts.extend(Vec::from_iter(starts.filter(|fact| !self.refuted.contains(fact))));
        (facts, worlds)
    }

    /// For each variable that may be a position or a count, a test for that and the fact, the stronger first.
    fn counters(&self, columns: &[Column]) -> Vec<(Guard, Fact)> {
        let terms = self.terms;
        let mut counters = Vec::new();
        for left in columns.iter().filter(|it| it.role == Role::State).map(|it| it.term) {
            let Some((call, part)) = terms.part_of(left).filter(|_| terms.sort(left) == Sort::Num) else { continue };
            if terms.holds_data(call.id, part) {
                continue;
            }
            let whole = terms.apply(Primitive::IsInteger, &[left]);
            let natural = terms.and(whole, terms.apply(Primitive::Le, &[terms.num(0.0), left]));
            // One that starts at a length counts down through that list.
            let start = terms.node(call.start[part]);
            let right = if start.op == Op::Apply(Primitive::Length) { start.operands[0] } else { call.list };
            let within = |order, list| terms.apply(order, &[left, terms.apply(Primitive::Length, &[list])]);
            let is_inner = |&it: &Term| matches!(terms.node(it).op, Op::Apply(Primitive::Length) | Op::Part(_));
            let mut step = terms.below(&terms.definition(call.id).step).into_iter().map(|term| terms.node(term));
            let nested =
                terms.bool(step.any(|node| node.op == Op::Apply(Primitive::Add) && node.operands.iter().any(is_inner)));
            let heads =
                self.queues(left).into_iter().map(|queue| (Relation::Counts, queue, within(Primitive::Le, queue)));
            let bounds = [
                (Relation::Indexes, right, within(Primitive::Lt, right)),
                (Relation::Counts, right, within(Primitive::Le, right)),
                (Relation::Tallies, right, nested),
            ];
            for (relation, right, bounded) in heads.chain(bounds) {
                let holds = Guard::Is(terms.and(natural, bounded), true);
                counters.push((holds, Fact { guards: vec![], relation, left, right }));
            }
        }
        counters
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
        observed: &Observations,
        columns: &[Column],
        guards: &BTreeSet<Guard>,
    ) -> (Table, Vec<World<'a>>) {
        let evaluator = self.evaluator;
        let watched: BTreeSet<Term> =
            columns.iter().map(|column| column.term).chain(guards.iter().flat_map(Guard::terms)).collect();
        let watched = Vec::from_iter(watched);
        let [list, probed, sought, code] =
            [&[list], &observed.probed[..], &observed.sought, &watched].map(|roots| evaluator.compile(roots));
        let (mut table, mut steps, mut rng) = (Table::default(), Vec::new(), Rng::with_seed(0));
        let mut earlier = Vec::new();
        for world in &scope.worlds {
            let Some(Datum::List(items)) = evaluator.run(&list, world, None).and_then(|mut values| values.pop()) else {
                continue;
            };
            let after = |count: usize| {
                let world = world.with(binders.seen, Datum::List(items[..count].into()));
                world.with(binders.item, items.get(count).cloned().map_or(Datum::initial(Sort::Val), Datum::Val))
            };
            // The probe is a key that some collection has in the end, and may not have yet, or one from elsewhere.
            let keys = evaluator
                .run(&probed, &after(items.len()), None)
                .unwrap_or_default()
                .into_iter()
                .chain((0..items.len()).filter_map(|count| evaluator.run(&sought, &after(count), None)).flatten())
                .flat_map(keys)
                .collect::<Vec<_>>();
            for count in 0..=items.len() {
                let absent = rng.choice(&earlier).filter(|_| rng.u8(..4) == 0);
                let probe = absent.or(rng.choice(&keys)).or(rng.choice(&items)).cloned().unwrap_or(Value::Undefined);
                let probe = if rng.u8(..10) == 0 { Value::str("?") } else { probe };
                let world = after(count).with(binders.probe, Datum::Val(probe));
                let Some(values) = evaluator.run(&code, &world, None) else { continue };
                table.add_row(&watched.iter().copied().zip(values).collect(), guards);
                steps.extend((count < items.len()).then_some(world));
            }
            earlier.extend(keys);
        }
        (table, steps)
    }
}

fn keys(collection: Datum) -> Vec<Value> {
    match collection {
        Datum::Val(key) => vec![key],
        Datum::List(items) => items,
        Datum::Fields(fields) => fields.into_iter().map(|(key, _)| Value::Str(key)).collect(),
        Datum::Entries(entries) => entries.into_iter().map(|(key, _)| key).collect(),
        _ => Vec::new(),
    }
}
