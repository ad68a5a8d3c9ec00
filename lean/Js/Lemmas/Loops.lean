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

theorem Prefix.itemAt (h : Prefix (push seen x) xs) (small : size seen < 9007199254740992) :
    itemAt xs (.ofNat (size seen)) = x := by
  obtain ⟨rest, rfl⟩ := h
  simp [Js.itemAt, Num.toIndex_ofNat, Nat.min_eq_left (Nat.le_of_lt small), push]
  simp [size]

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

/-- A flag that is never cleared, and is clear in the end, was clear all along. -/
theorem each_clear (flag : σ → Bool) (sticky : ∀ s x i, flag (step s x i) = false → flag s = false)
    (h : Prefix seen xs) (clear : flag (each xs start step) = false) : flag (each seen start step) = false := by
  obtain ⟨rest, rfl⟩ := h
  change flag (each (append seen rest) start step) = false at clear
  induction rest using push_induction with
  | nil => rwa [append_noItems] at clear
  | step rest x ih => rw [append_push, each_push] at clear; exact ih (sticky _ _ _ clear)

end Js
