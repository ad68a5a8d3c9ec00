//! The summary of a loop as Lean text.

use faithful_ir::{Datum, Primitive::*, Sort};
use itertools::Itertools;

use super::{
    goal::{Goal, Run, each_showing, showing},
    summary::{DONE, Study},
    trace::Slice,
};
use crate::{emit::syntax::projection, model::Op, model::Term, search::observe::Binders};

impl Goal<'_, '_, '_> {
    /// `text`, with the variables of the state taken from a tuple.
    fn about(&self, run: &Run, tuple: &str, text: &str) -> String {
        let part =
            |(slot, &symbol)| format!("have {} := {tuple}{}; ", self.text(symbol), projection(slot, run.state.len()));
        format!("({}{text})", run.state.iter().enumerate().map(part).join(""))
    }

    /// The invariant, the proof of its base, and the proof of its step with one more thing to show.
    fn obligations(&self, study: &Study, more: Option<&str>) -> [String; 3] {
        let (terms, Study { run, trace, facts, .. }) = (self.terms, study);
        let clear = &run.state[..if run.over_list { 0 } else { run.flags }];
        let next = terms.replace(&run.next, |it| clear.contains(&it).then(|| terms.bool(false)));
        let stepping = trace.rows.iter().tuple_windows().filter(|(_, next)| next.round > 0).map(|(row, _)| &row.world);
        let exact = self.exact(&next, &self.expressions(&next), &stepping.collect_vec());
        let in_step = exact.iter().map(|line| format!("    {line}\n")).join("");

        let tables = facts.iter().any(|fact| fact.starts_with("Tabulates"));
        let closer =
            &format!("{}{}", if tables { "(try unfold Tabulates) <;> " } else { "" }, self.theories.by_integers);
        [
            facts.iter().map(|fact| format!("({fact})")).join(" ∧ "),
            each_showing(4, closer, facts),
            in_step + &each_showing(4, closer, &facts.iter().cloned().chain(more.map(String::from)).collect_vec()),
        ]
    }

    /// The variables, as a pattern for the tuple.
    fn pattern(&self, run: &Run) -> String {
        let names = run.state.iter().map(|&it| self.text(it)).join(", ");
        if run.state.len() > 1 { format!("⟨{names}⟩") } else { names }
    }

    pub fn show_each(&mut self, study: &Study, complete: bool) {
        let (terms, run, [invariant, base, step]) = (self.terms, study.run, self.obligations(study, None));
        let (name, summary, tuple) = (self.loop_name(run), self.name(run.term, "summary"), self.tuple(run));
        let seen = self.symbol(run.term, "seen", Sort::List);
        let so_far = terms.make(Op::Run(run.id), [&run.parameters[..], &run.start, &[seen]].concat(), Sort::Bool);
        let [list, item, index, seen, so_far] = [run.driver, run.item, run.index, seen, so_far].map(|it| self.text(it));
        let (claim, about_tuple, pattern) =
            (self.about(run, &so_far, &invariant), self.about(run, "s", &invariant), self.pattern(run));
        let mut text = format!(
            "have {summary} : Along {list} fun {seen} => have {DONE} := size {seen}; {claim} := by
  refine each_invariant (fun {DONE} (s : {tuple}) => {about_tuple}) ?_ ?_
  · simp only []
{base}
  · rintro {DONE} {pattern} {item} {index} _ _ _ before
    simp only [{name}.step] at before ⊢
{step}"
        );
        let used = terms.below(&self.roots);
        if study.explained.iter().any(|&slot| used.contains(&terms.parts(run.term)[slot])) || complete {
            text += &format!("\nhave := {summary} _ (Prefix.refl _)");
        }
        if !complete {
            self.theories.partial.insert(run.id, (summary, study.explained.clone()));
        } else if let Some((premises, plainly)) = self.with_plain_ends(run, &invariant) {
            let (claim, proof) = (self.about(run, &self.text(run.term), &plainly), text.replace('\n', "\n  "));
            let closer = showing(&self.theories.by_integers, &plainly);
            text = format!("have : {premises}{claim} := by\n  {proof}\n  {closer}");
        }
        self.say(&text);
    }

    /// The ends of a slice come with tests for negative and excessive ones. Where the goal uses the slice those are
    /// usually settled, and the invariant can be put without them, under the premises that lead there.
    fn with_plain_ends(&self, run: &Run, invariant: &str) -> Option<(String, String)> {
        let terms = self.terms;
        let Slice { whole, from, to } = self.slice(run.driver);
        let (path, worlds) = self.path_to(&self.roots, run.term, &Vec::from_iter(&self.scope.worlds));
        let values = |term| self.values_in(worlds.iter().copied(), term);
        let plain = |end: Term| {
            let branches =
                terms.reach(&[end], |node| if node.op == Op::If { node.operands[1..].into() } else { vec![] });
            branches.into_iter().find(|&branch| values(branch) == values(end))
        };
        let start = from.map_or(Some(terms.num(0.0)), plain)?;
        let end = to.map_or(Some(terms.apply(Length, &[whole])), plain)?;
        let length = terms.apply(Length, &[run.driver]);
        let fit = terms.and(
            terms.apply(Le, &[terms.num(0.0), start]),
            terms.apply(NumEq, &[length, terms.apply(Sub, &[end, start])]),
        );
        let done = format!("({DONE} : Int)");
        let plainly = match from.map(|count| self.count_text(count)) {
            Some(from) => invariant
                .replace(&format!("({from} + {done})"), &self.as_integer(end))
                .replace(&from, &self.as_integer(start)),
            None => invariant.replace(&done, &self.as_integer(end)),
        };
        let holds = values(fit).iter().all(|it| *it == Some(Datum::Bool(true)));
        let premises = path.iter().map(|premise| format!("{premise} → ")).join("");
        (whole != run.driver && holds && !plainly.contains(DONE) && !self.is_refuted(&plainly))
            .then_some((premises, plainly))
    }

    /// In the step of an induction, applies what is known of every prefix to the two at hand.
    pub fn recall_summaries(&mut self) {
        let terms = self.terms;
        let Some(&(Binders { seen, item, .. }, _)) = self.scope.around.last() else { return };
        for run in terms.below(&self.roots) {
            let Some(call) = terms.call(run).filter(|call| call.list == seen) else { continue };
            let Some((summary, slots)) = self.theories.partial.get(&call.id).cloned() else { continue };
            let before = slots.iter().map(|&slot| terms.parts(run)[slot]).collect_vec();
            let after = terms.unfold(&before, seen, terms.apply(Push, &[seen, item]));
            let name = self.run(run).map(|run| self.loop_name(&run)).unwrap_or_default();
            let next = format!("‹Next {} _ _›", self.text(seen));
            self.say(&format!(
                "have := {summary} _ {next}.1\nsimp only [{name}.on_push, {name}.step, size_push] at this"
            ));

            let elsewhere = terms.below(&terms.replace(&self.roots, |it| after.contains(&it).then_some(seen)));
            self.lifted.extend(&terms.below(&after) - &elsewhere);
            if before.iter().any(|part| elsewhere.contains(part)) {
                self.say(&format!("have := {summary} _ {next}.2.1"));
            }
        }
    }

    pub fn show_loop(&mut self, study: &Study, measure: &str) {
        let (run, [invariant, base, step]) = (study.run, self.obligations(study, Some(measure)));
        let (name, summary, tuple) = (self.loop_name(run), self.name(run.term, "summary"), self.tuple(run));
        let [last, reached] = [run.term, run.driver].map(|it| self.text(it));
        let over = run.state[..run.flags].iter().map(|&flag| self.text(flag)).join(" || ");
        let claim = self.about(run, &format!("{last}.2"), &format!("({over}) = true ∧ {invariant}"));
        let [invariant, measure] = [&invariant, measure].map(|text| self.about(run, "s", text));
        let pattern = self.pattern(run);
        self.say(&format!(
            "have {summary} : {last}.1 = false ∧ ({reached} = true → {claim}) := by
  refine loop_invariant (fun s : {tuple} => {invariant}) (fun s => {measure}) (fun _ => ?_) ?_
  · simp only []
{base}
  · rintro _ {pattern} running before
    simp only [Bool.or_eq_false_iff] at running
    simp only [{name}.step, running, and_assoc, Bool.or_self, Bool.cond_false] at before ⊢
{step}"
        ));
    }
}
