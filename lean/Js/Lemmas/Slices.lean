import Js.Lemmas.Positions
/-! Slices whose bounds may be any numbers: of a list that was cut short, and of the result of a `map`. -/
namespace Js
variable {xs ys : Items} {n : Num}

/-- A loop that stopped early has gathered `xs`, where one that went on has `ys`. -/
def Starts (xs ys : Items) : Prop := xs <+: ys

theorem Starts.refl (xs : Items) : Starts xs xs := List.prefix_refl xs
theorem Starts.push (h : Starts xs ys) (y : Val) : Starts xs (push ys y) := Prefix.push h y

theorem Num.toCount_le (i : Nat) (h : Num.lt (.ofNat i) n = false) : n.toCount ≤ i := by
  by_cases number : n = .nan
  · subst number; exact Nat.zero_le _
  have below : n.val ≤ ((Min.min i 9007199254740992 : Nat) : Int) := by
    have := Num.lt_view (.ofNat i) n
    have := Num.ofNat_ordinary i
    rw [← Num.ofNat_val]; grind
  rw [Rat.le_iff] at below
  simp only [Rat.den_intCast, Rat.num_intCast] at below
  have : n.val.num.tdiv n.val.den ≤ (Min.min i 9007199254740992 : Nat) := by
    have positive : (0 : Int) < n.val.den := by have := n.val.den_pos; omega
    have := Int.tdiv_le_tdiv positive (Int.mul_one n.val.num ▸ below)
    rwa [Int.mul_tdiv_cancel _ (by omega)] at this
  simp only [Num.toCount, Num.towardZero]; omega

theorem Starts.take (h : Starts xs ys) (full : Num.lt (.ofNat (size xs)) n = false) : take ys n = take xs n := by
  obtain ⟨rest, rfl⟩ := h
  exact List.take_append_of_le_length (Num.toCount_le _ full)

theorem slices_map (xs : Items) (n : Num) (f : Val → Val) :
    let mapped := fun xs => each xs noItems fun all x _ => push all (f x)
    take (mapped xs) n = mapped (take xs n) ∧ drop (mapped xs) n = mapped (drop xs n) := by
  simp [each_map, take, drop]

end Js
