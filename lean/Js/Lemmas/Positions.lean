import Js.Lemmas.Loops
/-! Arithmetic on lengths and indices, and arrays that are read or written by position. Numbers count only to 2^53. -/
namespace Js
namespace Num

theorem add_ofNat (a b : Nat) (h : a + b ≤ 9007199254740992) : add (ofNat a) (ofNat b) = ofNat (a + b) := by
  rw [ofNat, ofNat, add_ofInt (by omega) (by omega), ofNat]; congr 1; omega

theorem ofNat_add_zero (a : Nat) : add (ofNat a) (ofNat 0) = ofNat a := by
  rw [ofNat, ofNat, add_ofInt (by omega) (by omega)]; congr 1

private theorem difference {a b : Int} (ha : Safe a) (hb : Safe b) : sub (ofInt a) (ofInt b) = ofInt (a - b) := by
  by_cases zero : b = 0
  · rw [zero, sub, show neg (ofInt 0) = negZero by decide +kernel, ofInt_eq ha]
    simp [add, val, isNegZero, ofInt, Rat.add_zero]
  · have : neg (ofInt b) = ofInt (-b) := by
      rw [ofInt_eq hb]; simp only [neg, val, ofInt, ← Rat.intCast_neg]
      exact round_sign (by rw [Ne, Rat.intCast_eq_zero_iff]; omega) _
    rw [sub, this, add_ofInt ha (by omega)]; rfl

theorem sub_ofNat (a b : Nat) (h : a ≤ 9007199254740992) :
    (b ≤ a → sub (ofNat a) (ofNat b) = ofNat (a - b)) ∧
      (b = a + 1 → b ≤ 9007199254740992 → sub (ofNat a) (ofNat b) = minusOne) := by
  rw [ofNat, ofNat, difference (by omega) (by omega), ofNat, minusOne]
  constructor <;> intros <;> congr 1 <;> omega

theorem add_minusOne (a : Num) : add a minusOne = sub a (ofNat 1) := by rw [sub, neg_one]

theorem sub_zero (a : Num) : sub a (ofNat 0) = a := by
  rw [sub, show neg (ofNat 0) = negZero by decide +kernel]
  cases a <;> try rfl
  · decide +kernel
  · simp [add, val, isNegZero, Rat.add_zero, round_double ‹_›]

theorem minusOne_add (a : Num) (h : a = ofNat 1) : add minusOne a = ofNat 0 := by subst h; decide +kernel

theorem trunc_ofNat (n : Nat) : (ofNat n).trunc = ofNat n := by
  by_cases zero : n = 0
  · subst zero; decide +kernel
  · have whole := isInteger_ofNat n
    simp only [isInteger, Bool.and_eq_true] at whole
    rw [trunc, integral, if_pos whole.1, ofNat_val, round_sign]
    · simp [towardZero, ofNat, ofInt]
    · simp [towardZero, Rat.intCast_eq_zero_iff]; omega

/-! ### Extremes -/

private theorem order_view (a : Num) : a = nan ∨ a = inf true ∨ a = inf false ∨ (-big < a.val ∧ a.val < big) := by
  have := big_pos
  cases a with
  | fin q ok => exact .inr (.inr (.inr ok.2))
  | inf neg => cases neg <;> simp
  | _ => simp [val] <;> grind

theorem max_lowest (a : Num) : max (inf true) a = a := by
  have := big_pos
  have := order_view a
  have : (inf true).val = -big ∧ (inf false).val = big := ⟨rfl, rfl⟩
  simp only [max, lt, numEq, isNaN_iff, isNegZero_iff]; grind

theorem min_highest (a : Num) : min (inf false) a = a := by
  have := big_pos
  have := order_view a
  have : (inf true).val = -big ∧ (inf false).val = big := ⟨rfl, rfl⟩
  simp only [min, lt, numEq, isNaN_iff, isNegZero_iff]; grind

theorem max_comm (a b : Num) : max a b = max b a := by
  have := val_eq_iff a b
  have := ofNat_ordinary 0
  simp only [max, lt, numEq, isNaN_iff, isNegZero_iff]; grind [norm_eq]

theorem min_comm (a b : Num) : min a b = min b a := by
  have := val_eq_iff a b
  have := ofNat_ordinary 0
  simp only [min, lt, numEq, isNaN_iff, isNegZero_iff]; grind [norm_eq]

theorem extremes_ofNat (a b : Nat) :
    min (ofNat a) (ofNat b) = ofNat (if a ≤ b then a else b) ∧ max (ofNat a) (ofNat b) = ofNat (if a ≤ b then b else a) := by
  simp only [min, max, isNaN_iff, isNegZero_iff, ofNat_ordinary, lt_ofNat]
  grind [ofNat_inj]

/-- The number is a position or a count, and less than `bound`. -/
def Below (a : Num) (bound : Nat) : Prop := a = ofNat a.toCount ∧ a.toCount < bound

theorem Below.view {a bound} (h : Below a bound) : a = ofNat a.toCount ∧ a.toCount < bound := h

theorem below_ofNat (n bound : Nat) (h : n < bound) : Below (ofNat n) bound := by
  rw [Below, toCount_ofNat, ofNat_inj]; omega

end Num

open Num (ofNat toIndex_ofNat toCount_ofNat)
variable (xs ys : Items) (x y : Val) (n m : Num) (i j : Nat)

theorem size_setAt : size (setAt xs n x) = size xs := by cases h : n.toIndex <;> simp [setAt, size, h]
theorem size_drop : size (drop xs n) = size xs - n.toCount := List.length_drop
theorem size_replicate : size (replicate x n) = min n.toCount 16777216 := List.length_replicate

theorem hasIndex_minusOne : hasIndex xs .minusOne = false := by
  rw [hasIndex, show Num.minusOne.toIndex = none by decide +kernel]; rfl

/-! ### Reading -/

theorem itemAt_setAt : itemAt (setAt xs (ofNat i) x) (ofNat j) =
    if (ofNat i).toCount = (ofNat j).toCount ∧ (ofNat i).toCount < size xs then x else itemAt xs (ofNat j) := by
  simp only [itemAt, setAt, toIndex_ofNat, toCount_ofNat, size, Option.bind_some, Option.elim]; grind

theorem itemAt_replicate (h : hasIndex (replicate x n) m = true) : itemAt (replicate x n) m = x :=
  List.eq_of_mem_replicate (among_itemAt _ _ h)

theorem itemAt_take (h : (ofNat i).toCount < n.toCount) : itemAt (take xs n) (ofNat i) = itemAt xs (ofNat i) := by
  simp only [itemAt, take, toIndex_ofNat, toCount_ofNat, Option.bind_some] at *; grind

theorem itemAt_drop (h : i + j ≤ 9007199254740992) :
    itemAt (drop xs (ofNat i)) (ofNat j) = itemAt xs (ofNat (i + j)) := by
  simp only [itemAt, drop, toIndex_ofNat, toCount_ofNat, Option.bind_some, List.getElem?_drop]
  congr 2; omega

theorem itemAt_reverse (h : i < size xs) (small : size xs ≤ 9007199254740992) :
    itemAt (reverse xs) (ofNat i) = itemAt xs (ofNat (size xs - 1 - i)) := by
  simp only [itemAt, reverse, toIndex_ofNat, Option.bind_some, size] at *
  rw [List.getElem?_reverse (by omega)]; congr 2; omega

theorem itemAt_front : itemAt (append (push noItems x) xs) (ofNat 0) = x := by
  simp [itemAt, toIndex_ofNat, append, push, noItems]

/-- It spares `grind` the case in which the index has stopped counting. -/
theorem Prefix.small {seen xs type} (h : Prefix seen xs) (input : allItems type xs = true) :
    size seen ≤ 9007199254740992 ∧ size xs ≤ 9007199254740992 := by
  have longer : size seen ≤ size xs := h.length_le
  have := allItems_size _ input
  omega

/-- The index names the item that a loop is at. -/
theorem Prefix.itemAt_next {seen xs x} (h : Prefix (push seen x) xs) (here : i = size seen)
    (small : i ≤ 9007199254740992) : Js.itemAt xs (ofNat i) = x := by
  obtain ⟨rest, rfl⟩ := h
  simp only [Js.itemAt, toIndex_ofNat, Nat.min_eq_left small, push]
  simp [here, size]

theorem Prefix.itemAt_backward {seen xs x} (h : Prefix (push seen x) (reverse xs)) (here : i + size seen + 1 = size xs)
    (small : size xs ≤ 9007199254740992) : Js.itemAt xs (ofNat i) = x := by
  rw [← h.itemAt_next _ rfl (by omega), itemAt_reverse _ _ (by omega) small]; congr 2; omega

theorem Prefix.itemAt_onward {seen xs x} (h : Prefix (push seen x) (drop xs (ofNat j))) (here : i = j + size seen)
    (small : i ≤ 9007199254740992) : Js.itemAt xs (ofNat i) = x := by
  rw [← h.itemAt_next _ rfl (by omega), itemAt_drop _ _ _ (by omega), here]

/-! ### Writing -/

theorem setAt_push : setAt (push xs y) (ofNat i) x =
    if (ofNat i).toCount = size xs then push xs x else push (setAt xs (ofNat i) x) y := by
  simp only [setAt, push, toIndex_ofNat, toCount_ofNat, size, Option.elim]
  generalize min i 9007199254740992 = k
  split <;> apply List.ext_getElem <;> grind

theorem setAt_front : setAt (append (push noItems y) xs) (ofNat 0) x = append (push noItems x) xs := by
  simp [setAt, toIndex_ofNat, append, push, noItems]

theorem reverse_setAt (h : i < size xs) (small : size xs ≤ 9007199254740992) :
    reverse (setAt xs (ofNat i) x) = setAt (reverse xs) (ofNat (size xs - 1 - i)) x := by
  simp only [setAt, reverse, toIndex_ofNat, size, Option.elim] at *
  rw [Nat.min_eq_left (by omega), Nat.min_eq_left (by omega)]
  apply List.ext_getElem <;> grind

theorem take_setAt :
    (m.toCount ≤ (ofNat i).toCount → take (setAt xs (ofNat i) x) m = take xs m) ∧
    (m.toCount = (ofNat i).toCount + 1 → (ofNat i).toCount < size xs →
      take (setAt xs (ofNat i) x) m = push (take xs (ofNat i)) x) := by
  simp only [setAt, take, push, toIndex_ofNat, toCount_ofNat, size, Option.elim]
  generalize min i 9007199254740992 = k
  constructor <;> intros <;> apply List.ext_getElem <;> grind

theorem drop_setAt :
    ((ofNat i).toCount < m.toCount → drop (setAt xs (ofNat i) x) m = drop xs m) ∧
    (m.toCount = i → i < size xs → i < 9007199254740992 →
      drop (setAt xs (ofNat i) x) m = append (push noItems x) (drop xs (ofNat (i + 1)))) := by
  simp only [setAt, drop, push, append, noItems, toIndex_ofNat, toCount_ofNat, size, Option.elim]
  refine ⟨fun h => List.drop_set_of_lt h, fun here inside small => ?_⟩
  rw [here, Nat.min_eq_left (by omega), Nat.min_eq_left (by omega), List.drop_eq_getElem_cons (by simpa)]
  simp [List.drop_set_of_lt]

/-! ### Slices -/

theorem take_none (h : n.toCount = 0) : take xs n = noItems := by simp [take, h, noItems]
theorem drop_none (h : n.toCount = 0) : drop xs n = xs := by simp [drop, h]
theorem append_empty (h : ys = noItems) : append xs ys = xs := h ▸ append_noItems xs
theorem empty_append (h : xs = noItems) : append xs ys = ys := h ▸ noItems_append ys
theorem drop_all (h : size xs ≤ n.toCount) : drop xs n = noItems := List.drop_of_length_le h

theorem take_take (h : m.toCount ≤ n.toCount) : take (take xs n) m = take xs m := by
  simp only [take, List.take_take, Nat.min_eq_left h]

theorem drop_drop (h : i + j ≤ 9007199254740992) : drop (drop xs (ofNat i)) (ofNat j) = drop xs (ofNat (i + j)) := by
  simp only [drop, toCount_ofNat, List.drop_drop]; congr 1; omega

theorem take_next (next : j = i + 1) (h : i < size xs) (small : i < 9007199254740992) :
    take xs (ofNat j) = push (take xs (ofNat i)) (itemAt xs (ofNat i)) := by
  simp only [take, push, itemAt, toIndex_ofNat, toCount_ofNat, size, next] at *
  rw [Nat.min_eq_left (by omega), Nat.min_eq_left (by omega), List.take_succ_eq_append_getElem h]; simp [h]

theorem drop_next (next : j = i + 1) (h : i < size xs) (small : i < 9007199254740992) :
    drop xs (ofNat i) = itemAt xs (ofNat i) :: drop xs (ofNat j) := by
  simp only [drop, itemAt, toIndex_ofNat, toCount_ofNat, size, next] at *
  rw [Nat.min_eq_left (by omega), Nat.min_eq_left (by omega), List.drop_eq_getElem_cons h]; simp [h]

theorem Prefix.take {seen xs} (h : Prefix seen xs) (here : n.toCount = size seen) : Js.take xs n = seen := by
  rw [Js.take, here]; exact (List.prefix_iff_eq_take.1 h).symm

/-! ### Lists that loops make -/

theorem each_map (f : Val → Val) : each xs noItems (fun all x _ => push all (f x)) = xs.map f := by
  induction xs using push_induction with
  | nil => rfl
  | step xs x ih => rw [each_push, ih]; simp [push]

theorem size_map (f : Val → Val) : size (each xs noItems fun all x _ => push all (f x)) = size xs := by
  simp [each_map, size]

theorem itemAt_map (f : Val → Val) :
    let mapped := each xs noItems fun all x _ => push all (f x)
    hasIndex mapped n = hasIndex xs n ∧ (hasIndex xs n = true → itemAt mapped n = f (itemAt xs n)) := by
  cases h : n.toIndex <;> simp +contextual [each_map, hasIndex, itemAt, h]

/-- A list that gains at most one item in a step. -/
theorem each_short {σ} (list : σ → Items) {start : σ} {step : σ → Val → Num → σ}
    (slow : ∀ s x i, size (list (step s x i)) ≤ size (list s) + 1) :
    size (list (each xs start step)) ≤ size (list start) + size xs := by
  induction xs using push_induction with
  | nil => exact Nat.le_refl _
  | step xs x ih => rw [each_push, size_push]; exact Nat.le_trans (slow ..) (by omega)

theorem Prefix.push {seen xs} (h : Prefix seen xs) (x) : Prefix seen (push xs x) := h.trans (List.prefix_append ..)

/-- A list that is only added to is, at any point, a prefix of what it becomes. -/
theorem each_grows {σ} (list : σ → Items) {start : σ} {step : σ → Val → Num → σ} {seen xs}
    (adds : ∀ s x i, Prefix (list s) (list (step s x i))) (h : Prefix seen xs) :
    Prefix (list (each seen start step)) (list (each xs start step)) ∧
      size (list (each seen start step)) ≤ size (list (each xs start step)) := by
  suffices grown : Prefix (list (each seen start step)) (list (each xs start step)) from ⟨grown, grown.length_le⟩
  obtain ⟨rest, rfl⟩ := h
  change Prefix _ (list (each (append seen rest) start step))
  induction rest using push_induction with
  | nil => rw [append_noItems]; exact .refl _
  | step rest x ih => rw [append_push, each_push]; exact List.IsPrefix.trans ih (adds ..)

/-- A loop that counts down from `last`, the index of the last item, starts on that item. -/
theorem each_backward {σ} (start : σ) (step : (last : Num) → σ → Val → Num → σ)
    (down : ∀ last s x i, step last s x i = step (Num.sub last i) s x (ofNat 0)) (small : size xs < 9007199254740992) :
    each (reverse (push xs x)) start (step (Num.sub (ofNat (size (push xs x))) (ofNat 1))) =
      each (reverse xs) (step (ofNat (size xs)) start x (ofNat 0)) (step (Num.sub (ofNat (size xs)) (ofNat 1))) := by
  have minus (a b : Nat) (h : b ≤ a) (k : a ≤ 9007199254740992) := (Num.sub_ofNat a b k).1 h
  rw [size_push, minus _ _ (by omega) (by omega), reverse_push, Nat.add_sub_cancel]
  have long := Nat.le_of_eq (size_reverse xs)
  generalize reverse xs = ys at *
  induction ys using push_induction with
  | nil => rfl
  | step ys y ih =>
    rw [size_push] at long
    rw [append_push, each_push, each_push, ih (by omega), down (Num.sub ..) _ y, down (ofNat _) _ y,
      size_append, size_push, size_noItems, minus _ 1 (by omega) (by omega),
      minus _ _ (by omega) (by omega), minus _ _ (by omega) (by omega), Nat.sub_sub]

end Js
