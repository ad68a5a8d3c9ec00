import Js.Lemmas.Items
import Js.Semantics.Loops
/-! The laws of loops, and the one induction principle that proofs use. -/
namespace Js
variable {σ : Type} {start : σ} {step : σ → Val → Num → σ} {xs ys seen : Items} {x : Val}

/-- `seen` is what a loop over `xs` has consumed at some point. -/
def Prefix (seen xs : Items) : Prop := seen <+: xs

/-- What is known of the iteration that consumes `x` after `seen`. -/
def Next (seen : Items) (x : Val) (xs : Items) : Prop :=
  Prefix (push seen x) xs ∧ Prefix seen xs ∧ Among x xs ∧ size seen < size xs

/-- A fact about every key. The name hides it from `grind`, which could apply it to its own terms without end. -/
def Every (fact : Val → Prop) : Prop := ∀ key, fact key

theorem Prefix.refl (xs : Items) : Prefix xs xs := List.prefix_refl xs

/-- An invariant speaks of the items consumed so far, so it can mention any loop of either side run on them. -/
theorem prefix_induction {Invariant : Items → Prop} (base : Invariant noItems)
    (step : ∀ seen x, Next seen x xs → Invariant seen → Invariant (push seen x)) :
    ∀ seen, Prefix seen xs → Invariant seen := by
  intro seen
  induction seen using push_induction with
  | nil => exact fun _ => base
  | step seen x ih =>
    intro h
    have before : Prefix seen xs := (List.prefix_append ..).trans h
    have longer : size (push seen x) ≤ size xs := h.length_le
    rw [size_push] at longer
    exact step seen x ⟨h, before, h.subset (by simp [push]), longer⟩ (ih before)

theorem each_push : each (push xs x) start step = step (each xs start step) x (.ofNat (size xs)) := by
  simp [each, push, size, List.zipIdx_append]

/-- For a step that ignores the index. -/
theorem each_append (start : σ) (step : σ → Val → σ) :
    each (append xs ys) start (fun s x _ => step s x) =
      each ys (each xs start fun s x _ => step s x) fun s x _ => step s x := by
  induction ys using push_induction with
  | nil => rw [append_noItems]; rfl
  | step ys y ih => rw [append_push, each_push, each_push, ih]

/-- A loop that has been left changes nothing. -/
theorem each_left (h : ∀ x i, step start x i = start) : each xs start step = start := by
  induction xs using push_induction with
  | nil => rfl
  | step xs x ih => rw [each_push, ih, h]

/-- What no step undoes holds in the end. -/
theorem each_keeps (P : σ → Prop) (kept : ∀ s x i, P s → P (step s x i)) (h : P start) : P (each xs start step) := by
  induction xs using push_induction with
  | nil => exact h
  | step xs x ih => rw [each_push]; exact kept _ _ _ ih

/-- Once it has been left, the rest of the list makes no difference. -/
theorem each_stays (over : σ → Bool) (frozen : ∀ s x i, over s = true → step s x i = s) (h : Prefix seen xs)
    (left : over (each seen start step) = true) : each xs start step = each seen start step := by
  obtain ⟨rest, rfl⟩ := h
  change each (append seen rest) start step = _
  induction rest using push_induction with
  | nil => rw [append_noItems]
  | step rest x ih => rw [append_push, each_push, ih, frozen _ _ _ left]

/-- A flag that is never cleared, and is clear in the end, was clear all along. -/
theorem each_clear (flag : σ → Bool) (sticky : ∀ s x i, flag (step s x i) = false → flag s = false)
    (h : Prefix seen xs) (clear : flag (each xs start step) = false) : flag (each seen start step) = false := by
  obtain ⟨rest, rfl⟩ := h
  change flag (each (append seen rest) start step) = false at clear
  induction rest using push_induction with
  | nil => rwa [append_noItems] at clear
  | step rest x ih => rw [append_push, each_push] at clear; exact ih (sticky _ _ _ clear)

/-- A flag that is clear in the end was left clear by the step for each item. -/
theorem each_passed (flag : σ → Bool) (sticky : ∀ s x i, flag (step s x i) = false → flag s = false)
    (clear : flag (each xs start step) = false) (among : Among x xs) : ∃ s i, flag (step s x i) = false := by
  induction xs using push_induction with
  | nil => cases among
  | step xs y ih =>
    rw [each_push] at clear
    rcases (among_push ..).1 among with earlier | rfl
    · exact ih (sticky _ _ _ clear) earlier
    · exact ⟨_, _, clear⟩

/-! ### Loops without a list

Such a loop is, from some length on, the same step run over any list of `ticks`. So two of them are compared in lock
step by the same induction as loops over one array, and no measure of termination is needed.
-/

theorem exists_ticks (n : Nat) : ∃ ticks, n ≤ size ticks := ⟨.replicate n .undefined, by simp [size]⟩

private theorem each_cons (step : σ → σ) :
    each (x :: xs) start (fun s _ _ => step s) = each xs (step start) fun s _ _ => step s :=
  each_append (xs := [x]) start fun s _ => step s

private theorem settle_sound (over : σ → Bool) (step : σ → σ) (frozen : ∀ s, over s = true → step s = s) :
    ∀ start last, settle over step start = some last →
      over last = true ∧ ∃ n, ∀ ticks, n ≤ size ticks → each ticks start (fun s _ _ => step s) = last := by
  refine settle.partial_correctness over step _ fun _ ih start last h => ?_
  split at h
  · cases h; exact ⟨‹_›, 0, fun _ _ => each_left fun _ _ => frozen _ ‹_›⟩
  · obtain ⟨done, n, reaches⟩ := ih _ _ h
    refine ⟨done, n + 1, fun | [], long => nomatch long | _ :: ticks, long => ?_⟩
    rw [each_cons, reaches ticks (Nat.le_of_succ_le_succ long)]

private theorem settle_complete (over : σ → Bool) (step : σ → σ) (h : settle over step start = none) :
    over (each xs start fun s _ _ => step s) = false := by
  induction xs generalizing start <;> rw [settle] at h <;> split at h <;> try contradiction
  · exact Bool.eq_false_iff.2 ‹_›
  · rw [each_cons]; solve_by_elim

theorem loop_settles (reached : Bool) (start : σ) (over : σ → Bool) (step : σ → σ)
    (frozen : ∀ s, over s = true → step s = s) :
    ∃ n, ∀ ticks, n ≤ size ticks → reached = true →
      let last := each ticks start fun s _ _ => step s
      (loop reached start over step).1 = (!over last) ∧ (over last = true → (loop reached start over step).2 = last) := by
  cases h : settle over step start with
  | none => exact ⟨0, fun ticks _ _ => by simp [loop, settle_complete over step h, *]⟩
  | some last =>
    obtain ⟨done, n, reaches⟩ := settle_sound over step frozen _ _ h
    exact ⟨n, fun ticks long _ => by simp [loop, reaches ticks long, *]⟩

/-- Any list by whose end the loop is over will do for its ticks. -/
theorem loop_follows (reached : Bool) (start : σ) (over : σ → Bool) (step : σ → σ)
    (frozen : ∀ s, over s = true → step s = s) (ticks : Items) (run : reached = true)
    (done : over (each ticks start fun s _ _ => step s) = true) :
    loop reached start over step = (false, each ticks start fun s _ _ => step s) := by
  obtain ⟨n, settles⟩ := loop_settles reached start over step frozen
  obtain ⟨more, long⟩ := exists_ticks n
  have same := each_stays (step := fun s _ _ => step s) over (fun s _ _ => frozen s) (List.prefix_append ticks more) done
  have := settles (ticks ++ more) (by simp only [size, List.length_append] at *; omega) run
  simp only [same, done] at this
  exact Prod.ext this.1 (this.2 trivial)

end Js
