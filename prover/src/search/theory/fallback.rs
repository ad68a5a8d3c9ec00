//! A rewrite that scans, and leaves the scan for the original's sort at the first key that has no place in the order.

use faithful_ir::{Datum, Kind, Primitive::Is};
use itertools::Itertools;

use super::{goal::Goal, sorting::Sorted};
use crate::{
    emit::syntax::projection,
    model::{Functions, Op, Term},
    search::{group::path_conditions, infer::Guard},
};

/// The flag of a loop, if the rewrite sorts only when that is set and the original whether or not.
pub fn flag(functions: &Functions) -> Option<Term> {
    let terms = &functions.terms;
    let [original, rewrite] = [0, 1].map(|side| functions.outcomes[side].parts());
    let sorts = |&term: &Term| matches!(terms.node(term).op, Op::Opaque(id) if functions.model.opaques[id.0].is_sort());
    let shared = terms.below(&original);
    let sort = terms.below(&rewrite).into_iter().filter(sorts).find(|sort| shared.contains(sort))?;
    path_conditions(terms, &rewrite, &[sort]).into_iter().find_map(|guard| match guard {
        Guard::Is(flag, true) if terms.part_of(flag).is_some() && !shared.contains(&flag) => Some(flag),
        _ => None,
    })
}

impl Goal<'_, '_, '_> {
    /// Closes the case in which both sides sort, and goes on with the other.
    pub(super) fn split_on(&mut self, flag: Term, sorted: &Sorted) {
        let terms = self.terms;
        let [term, items, a, test] = [sorted.term, sorted.items, sorted.a, flag].map(|it| self.text(it));
        let defined = self.passes(terms.apply(Is(Kind::Undefined), &[sorted.a]), false);
        let origins: String = self.builders(sorted.items).into_iter().map(|(origin, _)| origin).collect();
        self.say(&format!(
            "by_cases fallback : {test} = true
· have defined : ∀ {a}, Among {a} {term} → {defined} := by
    intro {a} among
    replace among : Among {a} {items} := among_rearranged among{origins}
    clear fallback
    js_close
  js_close_arithmetic
replace fallback : {test} = false := eq_false_of_ne_true fallback"
        ));
        let outcomes = self.scope.worlds.iter().zip(self.values(flag));
        self.scope.worlds =
            outcomes.filter(|(_, it)| *it == Some(Datum::Bool(false))).map(|(it, _)| it.clone()).collect();
        self.roots = terms.replace(&self.roots, |it| (it == flag).then(|| terms.bool(false)));
    }

    /// For each flag of the scan and of the loops in it: if it ends clear, no item would have set it.
    pub(super) fn items_passed(&mut self) -> String {
        let mut laws = String::new();
        for id in self.terms.loops(self.theories.fallback.as_slice()) {
            let Some((run, binders, unnamed)) = self.any_run(id) else { continue };
            let [last, list, item] = [run.term, run.driver, run.item].map(|it| self.text(it));
            let (name, tuple, part) =
                (self.loop_name(&run), self.tuple(&run), |slot| projection(slot, run.state.len()));
            let state = run.state.iter().chain([&run.index]).map(|&it| self.binder(it)).join(" ");
            let witnesses = (0..run.state.len()).map(|slot| format!("s{}", part(slot))).join(", ");
            // Only the flag's part of the step is stated. The comparisons in the rest would each be split on.
            for (flag, raised) in (0..run.flags).map(|slot| (part(slot), self.text(run.next[slot]))) {
                laws += &format!(
                    "
    have : ∀ {binders} {item}, {last}{flag} = false → Among {item} {list} → ∃ {state}, {raised} = false :=
      fun {unnamed}_ clear among =>
        (each_passed (fun s : {tuple} => s{flag}) (by grind [{name}.step]) clear among).elim fun s ⟨i, h⟩ => ⟨{witnesses}, i, h⟩"
                );
            }
        }
        laws
    }
}
