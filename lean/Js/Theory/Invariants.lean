import Js.Lemmas.Positions
import Js.Theory.Integers
/-!
# One loop at a time

The search relates loops to each other. These rules describe a loop by itself, in terms of positions.
-/
namespace Js
variable {σ : Type} {start : σ} {xs seen : Items} {x : Val} {j k : Int}

theorem Prefix.nth (h : Prefix (Js.push seen x) xs) : nth xs (size seen) = x := by
  obtain ⟨rest, rfl⟩ := h
  simp [Js.nth, Js.push, size]

/-! ### Invariants -/

/-- A fact about every prefix. The name keeps `grind` from applying it to each one in sight. -/
def Along (xs : Items) (fact : Items → Prop) : Prop := ∀ seen, Prefix seen xs → fact seen

theorem each_invariant {step : σ → Val → Num → σ} (Invariant : Nat → σ → Prop) (base : Invariant 0 start)
    (kept : ∀ (i : Nat) s x index, i < size xs ∧ Among x xs → x = nth xs i → index = .ofNat i →
      Invariant i s → Invariant (i + 1) (step s x index)) :
    Along xs fun seen => Invariant (size seen) (each seen start step) := by
  refine prefix_induction base fun seen x next before => ?_
  rw [each_push, size_push]
  exact kept _ _ _ _ ⟨next.2.2.2, next.2.2.1⟩ next.1.nth.symm rfl before

/-- A loop without a list ends if `measure` cannot go on falling, and keeps its invariant. -/
theorem loop_invariant {reached : Bool} {over : σ → Bool} {step : σ → σ} (Invariant : σ → Prop) (measure : σ → Int)
    (base : reached = true → Invariant start)
    (kept : reached = true → ∀ s, over s = false → Invariant s →
      Invariant (step s) ∧ (over (step s) = false → 0 ≤ measure s ∧ measure (step s) < measure s)) :
    (loop reached start over step).1 = false ∧
      (reached = true → over (loop reached start over step).2 = true ∧ Invariant (loop reached start over step).2) := by
  cases reached with
  | false => simp [loop]
  | true =>
    suffices ∀ (fuel : Nat) s, Invariant s → (over s = false → 0 < fuel ∧ measure s + 1 < fuel) →
        ∃ last, settle over step s = some last ∧ over last = true ∧ Invariant last by
      obtain ⟨last, ends, _⟩ := this ((measure start).toNat + 2) start (base rfl) (by omega)
      simpa [loop, ends]
    intro fuel
    induction fuel <;> intro s holds enough <;> rw [settle] <;> cases running : over s <;>
      try exact ⟨s, rfl, running, holds⟩
    · have := enough running; omega
    next ih =>
      have ⟨next, falls⟩ := kept rfl s running holds
      exact ih _ next fun more => by have := falls more; have := enough running; omega

/-! ### Scans: `find`, `findIndex`, `indexOf`, `some` and `every` -/

/-- `k` is the first position whose item passes the test, or else the length. -/
def FirstAt (xs : Items) (test : Val → Num → Bool) (k : Int) : Prop :=
  (0 ≤ k ∧ k ≤ size xs) ∧ (k < size xs → test (nth xs k) (position k) = true) ∧
    ∀ j, 0 ≤ j → j < k → test (nth xs j) (position j) = false

/--
For a test of the item alone. Only this form is applied to every position in sight: a test that looks at a neighbour
would bring up new positions without end.
-/
def First (xs : Items) (test : Val → Bool) (k : Int) : Prop := FirstAt xs (fun x _ => test x) k

/-- A loop that changes nothing until it leaves takes one step that matters. -/
theorem each_scan {step : σ → Val → Num → σ} (test : Val → Num → Bool)
    (idle : ∀ x i, test x i = false → step start x i = start)
    (left : ∀ x i y j, test x i = true → step (step start x i) y j = step start x i) :
    ∃ k, FirstAt xs test k ∧ (0 ≤ k ∧ k ≤ size xs) ∧
      each xs start step = if k < size xs then step start (nth xs k) (position k) else start := by
  induction xs using push_induction with
  | nil => exact ⟨0, by simp [FirstAt, size_noItems]; omega, by simp [size_noItems], rfl⟩
  | step xs x ih =>
    obtain ⟨k, ⟨_, hit, misses⟩, _, state⟩ := ih
    simp only [FirstAt, position, each_push, state, size_push, nth_push] at hit misses ⊢
    by_cases k < size xs ∨ test x (.ofNat (size xs))
    · exact ⟨k, by grind⟩
    · exact ⟨k + 1, by grind⟩

variable {test : Val → Bool}

theorem First.hit (h : First xs test k) : k < size xs → test (nth xs k) = true := h.2.1
theorem First.miss (h : First xs test k) : 0 ≤ j ∧ j < k → test (nth xs j) = false := And.elim (h.2.2 j)

theorem First.miss_backward (h : First (reverse xs) test k) :
    size xs - k ≤ j ∧ j < size xs → test (nth xs j) = false := fun _ => by
  have := @First.miss _ (size xs - 1 - j) _ _ h (by omega)
  rwa [nth_reverse, Int.sub_sub_self] at this

def Never (xs : Items) (test : Val → Bool) : Prop := ∀ x, Among x xs → test x = false

theorem Never.at (h : Never xs test) (among : Among x xs) : test x = false := h x among

theorem First.never (h : First xs test (size xs)) : Never xs test := fun _ among =>
  have ⟨_, low, high, item⟩ := exists_nth among
  item ▸ h.miss ⟨low, high⟩

/-! ### Sorted lists -/

/-- The items fail the test before position `k`, and pass it from there on. This is what bisection finds. -/
def Threshold (xs : Items) (test : Val → Bool) (k : Int) : Prop :=
  ∀ j : Int, 0 ≤ j ∧ j < size xs → (test (nth xs j) = true ↔ k ≤ j)

theorem Threshold.at (h : Threshold xs test k) :
    j < 0 ∨ size xs ≤ j ∨ if test (nth xs j) then k ≤ j else j < k := by
  have := h j; grind

theorem Threshold.edges (h : Threshold xs test k) (inside : 0 ≤ k ∧ k ≤ size xs) :
    (k < size xs → test (nth xs k) = true) ∧ (0 < k → test (nth xs (k - 1)) = false) := by
  have := h k; have := h (k - 1); grind

/-- It is enough to compare neighbours, as an assumption of sortedness does. -/
theorem exists_threshold (xs : Items) (test : Val → Bool)
    (monotone : ∀ j : Int, 0 ≤ j → j + 1 < size xs → test (nth xs j) = true → test (nth xs (j + 1)) = true) :
    ∃ k : Int, Threshold xs test k ∧ 0 ≤ k ∧ k ≤ size xs := by
  obtain ⟨k, ⟨inside, hit, misses⟩, -⟩ :=
    each_scan (xs := xs) (start := ()) (step := fun _ _ _ => ()) (fun x _ => test x) (by simp) (by simp)
  have later (d : Nat) : k + d < size xs → test (nth xs (k + d)) = true := by
    induction d with
    | zero => simpa using hit
    | succ d ih => exact fun _ => Int.add_assoc k d 1 ▸ monotone _ (by omega) (by omega) (ih (by omega))
  refine ⟨k, fun j _ => ?_, inside⟩
  have := later (j - k).toNat; have := misses j
  grind

/-! ### Sums of bounded integers, which are exact in any order -/

variable {amount : Val → Num} {bound : Nat}

/-- The sum of the amounts before position `j`. -/
def total (xs : Items) (amount : Val → Num) (j : Int) : Int := ((xs.take j.toNat).map fun x => (amount x).int).sum

def Summable (xs : Items) (amount : Val → Num) (bound : Nat) : Prop :=
  ∀ x, Among x xs → (amount x).isInteger = true ∧ -bound ≤ (amount x).int ∧ (amount x).int ≤ bound

theorem Summable.next (h : Summable xs amount bound) : 0 ≤ j ∧ j < size xs →
    (amount (nth xs j)).Is (total xs amount (j + 1) - total xs amount j) := by
  intro inside
  refine ⟨(h _ (by simpa [inside] using nth_cases xs j)).1, ?_⟩
  obtain ⟨n, rfl⟩ := Int.eq_ofNat_of_zero_le inside.1
  have within : n < xs.length := Int.ofNat_lt.1 inside.2
  simp only [total, Int.toNat_natCast_add_one, List.take_succ_eq_append_getElem within, List.map_append, List.sum_append]
  simp [nth, within]; omega

theorem Summable.bounded (h : Summable xs amount bound) :
    (j ≤ 0 → total xs amount j = 0) ∧ -(bound * size xs) ≤ total xs amount j ∧ total xs amount j ≤ bound * size xs := by
  refine ⟨fun none => by simp [total, Int.toNat_of_nonpos none], ?_⟩
  unfold total; generalize j.toNat = n
  induction xs generalizing n with
  | nil => simp [size]
  | cons x xs ih =>
    have := h x (.head _)
    have := ih (fun y among => h y (.tail _ among)) (n - 1)
    cases n <;> simp [size, Int.mul_add, -List.map_take] at * <;> omega

/-- `v` is the number `i`, and not -0. -/
abbrev Holds (v : Val) (i : Int) : Prop := v.kind = .num ∧ (asNum v).Is i ∧ asNum v ≠ .negZero

/-- The first `count` items of a table are the values of a function. -/
def Tabulates (table : Items) (count : Int) (value : Int → Int) : Prop :=
  ∀ j, 0 ≤ j ∧ j < count → Holds (nth table j) (value j)

theorem Tabulates.at {value} (h : Tabulates xs k value) : 0 ≤ j ∧ j < k → Holds (nth xs j) (value j) := h j

end Js
