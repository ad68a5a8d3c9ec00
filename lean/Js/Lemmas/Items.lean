import Js.Lemmas.Val
import Js.Semantics.Claim
/-! Arrays and sets. Proofs go by induction from the right, so each operation gets its law for `push`. -/
namespace Js
variable (xs ys : Items) (x y : Val) (n : Num)

/-- The number of items. It has a name of its own so that `grind` leaves Lean's theory of lists alone. -/
def size : Nat := xs.length

/-- `x` is one of `xs`. -/
def Among (x : Val) (xs : Items) : Prop := x ∈ xs

theorem push_induction {P : Items → Prop} (nil : P noItems) (step : ∀ xs x, P xs → P (push xs x)) (xs) : P xs := by
  rw [← xs.reverse_reverse]
  induction xs.reverse with
  | nil => exact nil
  | cons x xs ih => simpa [push] using step _ x ih

theorem length_eq : length xs = .ofNat (size xs) := rfl
theorem size_noItems : size noItems = 0 := rfl
theorem size_push : size (push xs x) = size xs + 1 := List.length_append
theorem size_append : size (append xs ys) = size xs + size ys := List.length_append
theorem size_reverse : size (reverse xs) = size xs := List.length_reverse
theorem size_take : size (take xs n) = min n.toCount (size xs) := List.length_take
theorem eq_noItems (h : size xs = 0) : xs = noItems := List.eq_nil_of_length_eq_zero h

theorem among_noItems : Among x noItems ↔ False := by simp [Among, noItems]
theorem among_push : Among x (push xs y) ↔ Among x xs ∨ x = y := by simp [Among, push]

theorem among_append : Among x (append xs ys) ↔ Among x xs ∨ Among x ys := List.mem_append
theorem among_reverse : Among x (reverse xs) ↔ Among x xs := List.mem_reverse
theorem among_take (h : Among x (take xs n)) : Among x xs := List.mem_of_mem_take h
theorem among_drop (h : Among x (drop xs n)) : Among x xs := List.mem_of_mem_drop h

theorem allItems_among {type} (h : allItems type xs = true) (among : Among x xs) : type x = true := by
  simp only [allItems, Bool.and_eq_true, List.all_eq_true] at h
  exact h.1 x among

theorem allItems_size {type} (h : allItems type xs = true) : size xs < 16777216 := by
  simp only [allItems, Bool.and_eq_true, decide_eq_true_eq] at h
  exact h.2

theorem append_noItems : append xs noItems = xs := List.append_nil _
theorem noItems_append : append noItems xs = xs := rfl
theorem append_push : append xs (push ys y) = push (append xs ys) y := (List.append_assoc ..).symm
theorem append_assoc (zs) : append (append xs ys) zs = append xs (append ys zs) := List.append_assoc ..

theorem reverse_noItems : reverse noItems = noItems := rfl
theorem reverse_reverse : reverse (reverse xs) = xs := List.reverse_reverse _
theorem reverse_push : reverse (push xs x) = append (push noItems x) (reverse xs) := by
  simp [reverse, push, append, noItems]

theorem take_noItems : take noItems n = noItems := List.take_nil
theorem take_push : take (push xs x) n = if size xs < n.toCount then push (take xs n) x else take xs n := by
  unfold take push size; split
  · rw [List.take_of_length_le (by simp; omega), List.take_of_length_le (by omega)]
  · exact List.take_append_of_le_length (by omega)
theorem take_all (h : size xs ≤ n.toCount) : take xs n = xs := List.take_of_length_le h

theorem drop_zero : drop xs (.ofNat 0) = xs := by simp [drop, Num.toCount_ofNat]
theorem drop_noItems : drop noItems n = noItems := List.drop_nil
theorem drop_push : drop (push xs x) n = if size xs < n.toCount then noItems else push (drop xs n) x := by
  unfold drop push size; split
  · exact List.drop_of_length_le (by simp; omega)
  · exact List.drop_append_of_le_length (by omega)

theorem hasIndex_ofNat (i : Nat) : hasIndex xs (.ofNat i) = decide ((Num.ofNat i).toCount < size xs) := by
  rw [hasIndex, Num.toIndex_ofNat, Num.toCount_ofNat]; rfl

theorem among_itemAt (h : hasIndex xs n = true) : Among (itemAt xs n) xs := by
  unfold hasIndex at h
  cases i : n.toIndex <;> simp_all [itemAt, Among]

theorem itemAt_noItems : itemAt noItems n = .undefined := by cases h : n.toIndex <;> simp [itemAt, noItems, h]

theorem itemAt_push (i : Nat) :
    itemAt (push xs x) (.ofNat i) = if (Num.ofNat i).toCount = size xs then x else itemAt xs (.ofNat i) := by
  simp only [itemAt, Num.toIndex_ofNat, Num.toCount_ofNat, push, size, Option.bind_some]; grind

theorem itemAt_beyond (h : hasIndex xs n = false) : itemAt xs n = .undefined := by
  unfold hasIndex at h
  cases i : n.toIndex <;> simp_all [itemAt]

/-! ### Sets. Membership is stated on keys, so that equal keys give equal answers by congruence. -/

def hasKey (key : Key) : Bool := xs.any (·.key = key)

theorem setHas_eq : setHas xs x = hasKey xs x.key := rfl
theorem hasKey_noItems (key) : hasKey noItems key = false := rfl
theorem hasKey_push (key) : hasKey (push xs x) key = (hasKey xs key || x.key = key) := by simp [hasKey, push]
theorem hasKey_append (key) : hasKey (append xs ys) key = (hasKey xs key || hasKey ys key) := List.any_append
theorem setAdd_eq : setAdd xs x = if hasKey xs x.key then xs else push xs x.norm := rfl

theorem hasKey_setDelete (key) : hasKey (setDelete xs x) key = (hasKey xs key && x.key ≠ key) := by
  simp only [hasKey, setDelete, same]
  induction xs <;> grind

end Js
