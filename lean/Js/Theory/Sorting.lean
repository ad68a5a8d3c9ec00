import Js.Semantics.Sort
import Js.Theory.Invariants
/-!
# Sorting

A model's `sort` is the stable sort (`Sorts.model`), whose two ends are what one pass finds (`stableSort_ends`).
The rest shows that a list is fit to sort, by tracing its items back through the loops that built it.
-/
namespace Js
variable {α β σ : Type} {compare : α → α → Num} {x y : α} {xs ys : List α}

/-! ### The order of numbers, with the infinities, from which a search for an extreme often starts -/

theorem Num.lt_val {a b : Num} (h : lt a b = true) : a.val < b.val := ((lt_view a b).1 h).2.2

theorem Num.not_lt_val {a b : Num} (h : lt a b = false) : a = nan ∨ b = nan ∨ b.val ≤ a.val := by
  have := lt_view a b; grind

theorem Num.numEq_val {a b : Num} (h : numEq a b = true) : a.val = b.val := by simp_all [numEq]

theorem Num.not_numEq_val {a b : Num} (h : numEq a b = false) : a = nan ∨ b = nan ∨ a.val < b.val ∨ b.val < a.val := by
  simp only [numEq, isNaN_iff] at h; grind

theorem Num.numEq_order {a b : Num} (h : numEq a b = true) : a ≠ nan ∧ b ≠ nan ∧ lt a b = false ∧ lt b a = false := by
  simp only [numEq, lt, isNaN_iff] at *; grind

theorem Num.not_numEq_order {a b : Num} (h : numEq a b = false) : a = nan ∨ b = nan ∨ lt a b = true ∨ lt b a = true := by
  simp only [numEq, lt, isNaN_iff] at *; grind

theorem Num.finite_ofNat (n : Nat) : (ofNat n).isFinite = true := finite_of_integer (isInteger_ofNat n)

/-- A comparator such as `a - b || c - d` turns on all three cases, which this makes `grind` go through. -/
theorem Num.lt_cases (a b : Num) : lt a b = true ∨ lt b a = true ∨ lt a b = false ∧ lt b a = false := by grind

theorem Num.finite_view (a : Num) : a.isFinite = true → a ≠ .nan ∧ -big < a.val ∧ a.val < big := by
  have := Num.big_pos
  cases a <;> simp [isFinite, isNaN, isInf, val] <;> grind

theorem Num.inf_view (s : Bool) : (inf s).val = (bif s then -big else big) ∧ (inf s).norm = inf s := by
  cases s <;> exact ⟨rfl, rfl⟩

/-! ### The order of strings -/

theorem strLt_total (a b : Str) : strLt a b = true ↔ a ≠ b ∧ strLt b a = false := by
  simp only [strLt, decide_eq_true_eq, decide_eq_false_iff_not]
  exact ⟨fun h => ⟨fun e => List.lt_irrefl b (e ▸ h), List.lt_asymm h⟩,
    fun ⟨different, h⟩ => Decidable.by_contra fun k => different (List.le_antisymm h k)⟩

theorem strLt_trans {a b c : Str} : strLt a b = true → strLt b c = true → strLt a c = true := by
  simpa only [strLt, decide_eq_true_eq] using List.lt_trans

/-! ### The stable sort -/

theorem Consistent.subset (h : Consistent compare xs) (fewer : ys ⊆ xs) : Consistent compare ys :=
  fun a ha b hb => (h a (fewer ha) b (fewer hb)).imp_right fun split c hc => split c (fewer hc)

theorem Consistent.asymm (h : Consistent compare xs) (hx : x ∈ xs) (hy : y ∈ xs) (later : after compare x y = true) :
    after compare y x = false :=
  (Num.lt_ordinary _ _ ((h x hx y hy).1 ▸ later)).2.2.2

theorem insertSorted_perm : (insertSorted compare x ys).Perm (x :: ys) := by
  induction ys with
  | nil => rfl
  | cons y ys ih => unfold insertSorted; split; rfl; exact (ih.cons y).trans (.swap ..)

theorem stableSort_concat : stableSort compare (xs ++ [x]) = insertSorted compare x (stableSort compare xs) := by
  simp [stableSort]

private theorem concat_induction {P : List α → Prop} (nil : P []) (step : ∀ xs x, P xs → P (xs ++ [x])) (xs) : P xs := by
  rw [← xs.reverse_reverse]
  induction xs.reverse with
  | nil => exact nil
  | cons x xs ih => simpa using step _ x ih

theorem stableSort_perm : (stableSort compare xs).Perm xs := by
  induction xs using concat_induction with
  | nil => rfl
  | step xs x ih => rw [stableSort_concat]; exact insertSorted_perm.trans ((ih.cons x).trans (List.perm_append_singleton ..).symm)

/-- Sorting commutes with a change of representation: positions for items, or items decorated with their keys. -/
theorem stableSort_map (f : α → β) {other : β → β → Num} (agree : ∀ a ∈ xs, ∀ b ∈ xs, other (f a) (f b) = compare a b) :
    stableSort other (xs.map f) = (stableSort compare xs).map f := by
  have insert x ys (agree : ∀ y ∈ ys, other (f y) (f x) = compare y x) :
      insertSorted other (f x) (ys.map f) = (insertSorted compare x ys).map f := by
    induction ys <;> simp only [List.map, insertSorted, after] <;> grind
  induction xs using concat_induction with
  | nil => rfl
  | step xs x ih =>
    rw [List.map_append, List.map_singleton, stableSort_concat, stableSort_concat, ih (by grind), insert]
    exact fun y among => agree y (by simp [stableSort_perm.mem_iff.1 among]) x (by simp)

abbrev Sorted (compare : α → α → Num) (xs : List α) : Prop := xs.Pairwise (after compare · · = false)

private theorem insertSorted_sorted (consistent : Consistent compare (x :: ys)) (sorted : Sorted compare ys) :
    Sorted compare (insertSorted compare x ys) ∧
      (insertSorted compare x ys).getLast? = some (ys.getLast?.elim x fun y => bif after compare y x then y else x) := by
  induction ys with
  | nil => simp [insertSorted, Sorted]
  | cons y ys ih =>
    have ⟨first, rest⟩ := List.pairwise_cons.1 sorted
    unfold insertSorted; split
    next later =>
      have all z (among : z ∈ y :: ys) : after compare z x = true := by
        have := (consistent y (by simp) z (.tail _ among)).2 x (by simp) later
        grind
      refine ⟨.cons (fun z among => consistent.asymm (.tail _ among) (by simp) (all z among)) sorted, ?_⟩
      rw [List.getLast?_cons_cons, List.getLast?_eq_some_getLast (by simp)]
      simp [all _ (List.getLast_mem _)]
    next earlier =>
      have ⟨sorted, last⟩ := ih (consistent.subset (by grind)) rest
      refine ⟨.cons (fun z among => by have := insertSorted_perm.mem_iff.1 among; grind) sorted, ?_⟩
      rw [List.getLast?_cons, List.getLast?_cons, last]
      cases ys.getLast? <;> simp [earlier]

theorem stableSort_sorted (consistent : Consistent compare xs) : Sorted compare (stableSort compare xs) := by
  induction xs using concat_induction with
  | nil => exact .nil
  | step xs x ih =>
    rw [stableSort_concat]
    exact (insertSorted_sorted (consistent.subset fun y => by simp [stableSort_perm.mem_iff, or_comm])
      (ih (consistent.subset (by simp)))).1

variable {ω : Opaques} {compare : Val → Val → Num} {x best : Val} {xs : Items}

theorem Consistent.of_fit {Fit : Val → Prop} (fit : ∀ x, Among x xs → Fit x)
    (flips : ∀ a b, Fit a → Fit b → Num.lt (.ofNat 0) (compare a b) = Num.lt (compare b a) (.ofNat 0))
    (splits : ∀ a b c, Fit a → Fit b → Fit c → Num.lt (.ofNat 0) (compare a c) = true →
      Num.lt (.ofNat 0) (compare a b) = true ∨ Num.lt (.ofNat 0) (compare b c) = true) : Consistent compare xs :=
  fun a ha b hb => ⟨flips a b (fit a ha) (fit b hb), fun c hc => splits a b c (fit a ha) (fit b hb) (fit c hc)⟩

/-! ### Its ends, as loops that the search can relate to any other -/

def least.step (_ : Opaques) (compare : Val → Val → Num) (best x : Val) (_ : Num) : Val :=
  bif is .undefined best || Num.lt (.ofNat 0) (compare best x) then x else best

def greatest.step (_ : Opaques) (compare : Val → Val → Num) (best x : Val) (_ : Num) : Val :=
  bif is .undefined best || !Num.lt (.ofNat 0) (compare best x) then x else best

/-- The first of the least items. It starts from `undefined`. -/
def least (ω : Opaques) (compare : Val → Val → Num) (best : Val) (xs : Items) : Val := each xs best (least.step ω compare)
/-- The last of the greatest items. -/
def greatest (ω : Opaques) (compare : Val → Val → Num) (best : Val) (xs : Items) : Val := each xs best (greatest.step ω compare)

theorem least.on_noItems : least ω compare best noItems = best := rfl
theorem greatest.on_noItems : greatest ω compare best noItems = best := rfl

theorem least.on_push :
    least ω compare best (push xs x) = least.step ω compare (least ω compare best xs) x (.ofNat (size xs)) := each_push
theorem greatest.on_push :
    greatest ω compare best (push xs x) = greatest.step ω compare (greatest ω compare best xs) x (.ofNat (size xs)) :=
  each_push

theorem least.on_append {ys} : least ω compare best (append xs ys) = least ω compare (least ω compare best xs) ys :=
  each_append best fun s x => least.step ω compare s x .nan
theorem greatest.on_append {ys} :
    greatest ω compare best (append xs ys) = greatest ω compare (greatest ω compare best xs) ys :=
  each_append best fun s x => greatest.step ω compare s x .nan

theorem stableSort_ends (ω) (consistent : Consistent compare xs) (defined : ∀ x, Among x xs → is .undefined x = false) :
    (stableSort compare xs).head?.getD .undefined = least ω compare .undefined xs ∧
      (stableSort compare xs).getLast?.getD .undefined = greatest ω compare .undefined xs := by
  induction xs using push_induction with
  | nil => exact ⟨rfl, rfl⟩
  | step xs x ih =>
    have before : Consistent compare xs := consistent.subset (by simp [push])
    have ⟨first, last⟩ := ih before fun y among => defined y (by simp [among_push, among])
    have defined y (among : y ∈ stableSort compare xs) := defined y (List.mem_append_left _ (stableSort_perm.mem_iff.1 among))
    have : is .undefined .undefined = true := rfl
    rw [least.on_push, greatest.on_push, ← first, ← last, push, stableSort_concat, least.step, greatest.step,
      (insertSorted_sorted (consistent.subset fun y => by simp [push, stableSort_perm.mem_iff, or_comm])
        (stableSort_sorted before)).2]
    clear first last ih
    generalize stableSort compare xs = sorted at defined
    constructor
    · cases sorted <;> simp only [insertSorted, after] <;> grind
    · have := @List.mem_of_getLast? _ sorted
      cases h : sorted.getLast? <;> simp only [after, Option.elim, Option.getD] <;> grind

/-- All that a proof learns of a sorted list. -/
theorem stableSort_view (ω) (consistent : Consistent compare xs) (defined : ∀ x, Among x xs → is .undefined x = false) :
    size (stableSort compare xs) = size xs ∧
      nth (stableSort compare xs) 0 = least ω compare .undefined xs ∧
      nth (stableSort compare xs) (size xs - 1) = greatest ω compare .undefined xs ∧
      (size xs = 0 ↔ is .undefined (least ω compare .undefined xs)) ∧
      (size xs = 0 ↔ is .undefined (greatest ω compare .undefined xs)) := by
  have ⟨first, last⟩ := stableSort_ends ω consistent defined
  have defined y (among : y ∈ stableSort compare xs) := defined y (stableSort_perm.mem_iff.1 among)
  rw [← first, ← last, ← show size (stableSort compare xs) = size xs from stableSort_perm.length_eq]
  generalize stableSort compare xs = sorted at defined
  cases sorted with
  | nil => simp [nth, size, is, Val.kind]
  | cons y ys => simp [nth, size, List.getLast?_eq_getElem?, defined]

/-! ### From a model's table of answers to the stable sort -/

/-- The left side is what the translator makes of `xs.sort(compare)`. -/
theorem Sorts.model {engine} (sorts : Sorts engine) (xs : Items) (compare : Val → Val → Num)
    (short : size xs ≤ 9007199254740992) (consistent : Consistent compare xs) :
    let table := ofItems .array <| each xs noItems fun rows a _ =>
      push rows (ofItems .array (each xs noItems fun row b _ => push row (.num (compare a b))))
    (each (asItems (engine [table])) noItems fun sorted i _ =>
      bif hasIndex xs (asNum i) then push sorted (itemAt xs (asNum i)) else sorted) = stableSort compare xs := by
  simp only [each_map]
  generalize built : ofItems .array _ = table
  have index {i} (inside : i < xs.length) : (Num.ofNat i).toIndex = some i := by
    rw [Num.toIndex_ofNat, Nat.min_eq_left (Nat.le_trans (Nat.le_of_lt inside) short)]
  have items : (positions xs).map (fun i => itemAt xs (asNum i)) = xs :=
    List.ext_getElem (by simp [positions]) fun i _ inside => by simp [positions, itemAt, asNum, index, inside]
  have among {i} (h : i ∈ positions xs) : itemAt xs (asNum i) ∈ xs := by
    have := List.mem_map_of_mem (f := fun i => itemAt xs (asNum i)) h; rwa [items] at this
  have agree : ∀ i ∈ positions xs, ∀ j ∈ positions xs,
      compare (itemAt xs (asNum i)) (itemAt xs (asNum j)) = answer table i j := by
    simp +contextual [positions, ← built, answer, itemAt, asNum, asItems, ofItems, index]
  have rows : positions (asItems table) = positions xs := by simp [positions, ← built, asItems, ofItems]
  have order := sorts table <| rows ▸ fun i hi j hj => by
    have ⟨flipped, split⟩ := consistent _ (among hi) _ (among hj)
    refine ⟨by simpa only [after, agree, hi, hj] using flipped, fun k hk => ?_⟩
    simpa only [after, agree, hi, hj, hk] using split _ (among hk)
  conv => rhs; rw [← items, stableSort_map _ agree]
  have valid i (h : i ∈ stableSort (answer table) (positions xs)) : hasIndex xs (asNum i) = true := by
    obtain ⟨n, inside, rfl⟩ := List.mem_map.1 (stableSort_perm.mem_iff.1 h)
    simp [hasIndex, asNum, index, List.mem_range.1 inside]
  rw [order, rows]
  generalize stableSort (answer table) (positions xs) = order at valid
  induction order using push_induction with
  | nil => rfl
  | step order i ih => rw [each_push, ih fun j h => valid j (by simp [push, h]), valid i (by simp [push])]; simp [push]

/-! ### Where the items of a list come from -/

variable {start : σ} {step : σ → Val → Num → σ}

/-- Each item was there from the start, or some step put it there. -/
theorem each_among (part : σ → Items) {y} (among : Among y (part (each xs start step))) :
    Among y (part start) ∨ ∃ s x i, Among x xs ∧ Among y (part (step s x i)) ∧ ¬Among y (part s) := by
  induction xs using push_induction with
  | nil => exact .inl among
  | step xs x ih =>
    simp only [each_push, among_push] at among ⊢
    by_cases before : Among y (part (each xs start step))
    · exact (ih before).imp_right fun ⟨s, x, i, h, rest⟩ => ⟨s, x, i, .inl h, rest⟩
    · exact .inr ⟨_, x, _, .inr rfl, among, before⟩

/-- Whatever order the engine gives, a sort has only the items that it was given. -/
theorem among_rearranged {xs order : Items} {y : Val} (among : Among y (each order noItems fun sorted i _ =>
    bif hasIndex xs (asNum i) then push sorted (itemAt xs (asNum i)) else sorted)) : Among y xs := by
  rcases each_among (fun s => s) among with none | ⟨s, i, _, _, now, before⟩
  · cases none
  · cases inside : hasIndex xs (asNum i) <;> simp_all [among_push, among_itemAt]

/-- The list grows by at most `most` for each item, unless some step adds more. -/
theorem each_size (part : σ → Items) (most : Nat) :
    size (part (each xs start step)) ≤ size (part start) + most * size xs ∨
      ∃ s x i, Among x xs ∧ size (part s) + most < size (part (step s x i)) := by
  refine Classical.or_iff_not_imp_right.2 fun none => ?_
  refine each_invariant (fun i s => size (part s) ≤ size (part start) + most * i) (by simp) (fun i s x index inside _ _ _ => ?_) xs (.refl _)
  have : ¬_ := fun more => none ⟨s, x, index, inside.2, more⟩
  rw [Nat.mul_succ]; omega

end Js
