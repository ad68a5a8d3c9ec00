import Js.Lemmas.Items
import Js.Theory.Rounding
/-!
# Doubles as integers

While whole numbers stay below 2^53, JavaScript computes with them exactly. Each lemma says so for one operation, in
terms of `Num.int`, and says when the result may be -0. With them a goal about doubles is one of linear arithmetic.
-/
namespace Js
namespace Num
variable {a b : Num} {i : Int}

/-- The integer that a whole number is. Of any other finite number, its floor. -/
def int (a : Num) : Int := a.val.floor

/-- `a` is the integer `i`. Zero may have either sign. -/
abbrev Is (a : Num) (i : Int) : Prop := a.isInteger = true ∧ a.int = i

theorem finite_of_integer (h : a.isInteger = true) : a.isFinite = true := (Bool.and_eq_true_iff.1 h).1

theorem val_int (h : a.isInteger = true) : a.val = a.int := by
  have den : a.val.den = 1 := by simpa using (Bool.and_eq_true_iff.1 h).2
  exact Rat.ext (by simp [int, Rat.floor_def, den]) (by simpa using den)

private theorem round_int (h : Safe i) (neg : Bool) :
    (round i neg).Is i ∧ (round i neg = negZero → neg = true ∧ i = 0) := by
  by_cases zero : i = 0
  · subst zero; cases neg <;> decide +kernel
  · rw [round_sign (by simpa using zero), round_double (isDouble_int h)]
    simp [Is, int, isInteger, isFinite, isNaN, isInf, val, Rat.floor_intCast]

theorem int_ofInt (h : Safe i) : (ofInt i).Is i ∧ ofInt i ≠ negZero := by simpa [ofInt] using round_int h false

theorem int_ofNat (n : Nat) (safe : n ≤ 9007199254740992) : (ofNat n).Is n := by
  rw [ofNat, Nat.min_eq_left safe]; exact (int_ofInt (by omega)).1

theorem int_minusOne : minusOne.Is (-1) ∧ minusOne ≠ negZero := int_ofInt (by omega)
theorem int_negZero : negZero.Is 0 := by decide +kernel

/-- `ofInt` under a name that sets off no lemma. -/
def whole (i : Int) : Num := ofInt i

/-- So whole numbers other than -0 are equal if their integers are. -/
theorem whole_int (h : a.isInteger = true) (signed : a ≠ negZero) : whole a.int = a := by
  rw [whole, ofInt, ← val_int h]
  cases a with
  | fin q ok => exact round_double ok
  | negZero => exact absurd rfl signed
  | _ => cases h

/-! ### Comparison. One lemma for each outcome, since `grind` would split on an equivalence. -/

theorem lt_int (ha : a.isInteger = true) (hb : b.isInteger = true) : lt a b = true → a.int < b.int := by
  simp [lt_view, isInteger_ordinary, ha, hb, val_int, Rat.intCast_lt_intCast]

theorem not_lt_int (ha : a.isInteger = true) (hb : b.isInteger = true) : lt a b = false → b.int ≤ a.int := by
  simp [← Bool.not_eq_true, lt_view, isInteger_ordinary, ha, hb, val_int, Rat.intCast_lt_intCast]

theorem numEq_int (ha : a.isInteger = true) (hb : b.isInteger = true) : numEq a b = true → a.int = b.int := by
  simp [numEq, isNaN_iff, isInteger_ordinary, ha, hb, val_int]

theorem not_numEq_int (ha : a.isInteger = true) (hb : b.isInteger = true) : numEq a b = false → a.int ≠ b.int := by
  simp [numEq, isNaN_iff, isInteger_ordinary, ha, hb, val_int]

private theorem sign_iff (a : Num) : a.sign = true ↔ a = negZero ∨ a.int < 0 := by
  simp [sign, isNegZero_iff, int, Rat.floor_lt_iff]

private theorem towardZero_nonneg (h : 0 ≤ a.int) : towardZero a.val = a.int := by
  rw [towardZero, int, Rat.floor_def, Int.tdiv_eq_ediv_of_nonneg (Rat.num_nonneg.2 (Rat.le_floor_iff.1 h))]

private theorem towardZero_int (h : a.isInteger = true) : towardZero a.val = a.int := by simp [towardZero, val_int h]

theorem toCount_int (h : a.isInteger = true) : (a.toCount : Int) = Max.max a.int 0 := by
  rw [toCount, towardZero_int h]; omega

/-! ### Arithmetic -/

theorem add_int (ha : a.isInteger = true) (hb : b.isInteger = true) (safe : Safe (a.int + b.int)) :
    (add a b).Is (a.int + b.int) ∧ (add a b = negZero → a = negZero ∧ b = negZero) := by
  rw [add_finite (finite_of_integer ha) (finite_of_integer hb), val_int ha, val_int hb, ← Rat.intCast_add]
  exact (round_int safe _).imp_right fun sign zero => by simpa [isNegZero_iff] using (sign zero).1

theorem neg_int (h : a.isInteger = true) : (neg a).Is (-a.int) := by
  have ⟨finite, value⟩ := neg_finite (finite_of_integer h)
  rw [val_int h, ← Rat.intCast_neg] at value
  simp only [Is, isInteger, finite, int, value, Rat.floor_intCast, Rat.den_intCast]; simp

theorem sub_int (ha : a.isInteger = true) (hb : b.isInteger = true) (safe : Safe (a.int - b.int)) :
    (sub a b).Is (a.int - b.int) ∧ (sub a b = negZero → a = negZero) := by
  have ⟨whole, value⟩ := neg_int hb
  have := add_int ha whole (by omega)
  rw [value] at this
  exact this.imp_right fun sign zero => (sign zero).1

theorem abs_int (h : a.isInteger = true) : (abs a).Is a.int.natAbs := by
  have := sign_iff a; have := neg_int h; have := int_negZero
  unfold abs; grind

theorem min_int (ha : a.isInteger = true) (hb : b.isInteger = true) :
    (a.min b).Is (Min.min a.int b.int) ∧ (a.min b = negZero → a = negZero ∨ b = negZero) := by
  have := lt_int ha hb; have := not_lt_int ha hb; have := numEq_int ha hb
  simp only [min, isNaN_iff, isInteger_ordinary, ha, hb]; grind

theorem max_int (ha : a.isInteger = true) (hb : b.isInteger = true) :
    (a.max b).Is (Max.max a.int b.int) ∧ (a.max b = negZero → a = negZero ∨ b = negZero) := by
  have := lt_int hb ha; have := not_lt_int hb ha; have := numEq_int ha hb
  simp only [max, isNaN_iff, isInteger_ordinary, ha, hb]; grind

private theorem literal {n : Nat} (small : n < 9007199254740992) :
    (ofNat n).val = (n : Int) ∧ (ofNat n).isNaN = false ∧ (ofNat n).isInf = false ∧ (ofNat n).sign = false := by
  rw [ofNat, Nat.min_eq_left (by omega), ofInt_eq (by omega)]
  exact ⟨rfl, rfl, rfl, decide_eq_false (Rat.not_lt.2 (Rat.intCast_nonneg.2 (Int.natCast_nonneg n)))⟩

private theorem ordinary (h : a.isFinite = true) : a.isNaN = false ∧ a.isInf = false := by simpa [isFinite] using h

theorem mul_int (n : Nat) (h : a.isInteger = true) (small : n < 9007199254740992) (safe : Safe (a.int * n)) :
    (mul a (ofNat n)).Is (a.int * n) ∧ (mul a (ofNat n) = negZero → a = negZero ∨ a.int < 0 ∧ n = 0) := by
  simp only [mul, literal small, ordinary (finite_of_integer h), val_int h, ← Rat.intCast_mul, Bool.or_self,
    Bool.false_eq_true, if_false, Bool.bne_false]
  refine (round_int safe _).imp_right fun sign zero => ?_
  have := sign_iff a; have := Int.mul_eq_zero.1 (sign zero).2; grind

theorem rem_int (n : Nat) (h : a.isInteger = true) (divisor : 0 < n ∧ n < 9007199254740992) (nonneg : 0 ≤ a.int) :
    (rem a (ofNat n)).Is (a.int % n) ∧ (rem a (ofNat n) = negZero → a = negZero) := by
  have quotient : towardZero (a.int / (n : Int)) = a.int / n := by
    have floor := floor_mkRat a.int (b := n) (by omega)
    have : 0 ≤ (mkRat a.int n).floor := floor ▸ Int.ediv_nonneg nonneg (by omega)
    rw [Rat.intCast_natCast, ← Rat.mkRat_eq_div, ← floor, towardZero, Rat.floor_def,
      Int.tdiv_eq_ediv_of_nonneg (Rat.num_nonneg.2 (Rat.le_floor_iff.1 this))]
  have nonzero : ((n : Int) : Rat) ≠ 0 := by rw [Ne, Rat.intCast_eq_zero_iff]; omega
  simp only [rem, literal divisor.2, finite_of_integer h, val_int h, quotient, nonzero, ← Rat.intCast_mul,
    ← Rat.intCast_sub, ← Int.emod_def, Bool.not_true, Bool.or_self, decide_false, Bool.false_eq_true, if_false]
  have := Int.emod_nonneg a.int (b := n) (by omega); have := Int.emod_lt_of_pos a.int (b := n) (by omega)
  exact (round_int (by omega) _).imp_right fun sign zero => ((sign_iff a).1 (sign zero).1).resolve_right (by omega)

/-- The quotient need not be whole, but `Math.floor`, `Math.trunc` and `| 0` see only its `int`. -/
theorem div_int (n : Nat) (h : a.isInteger = true) (divisor : 0 < n ∧ n < 9007199254740992)
    (small : 0 ≤ a.int ∧ a.int < 4503599627370496) :
    (div a (ofNat n)).isFinite = true ∧ (div a (ofNat n)).int = a.int / n ∧
      (div a (ofNat n) = negZero → a = negZero) := by
  have nonzero : ((n : Int) : Rat) ≠ 0 := by rw [Ne, Rat.intCast_eq_zero_iff]; omega
  have e : div a (ofNat n) = round (mkRat a.int n) a.sign := by
    simp only [div, literal divisor.2, ordinary (finite_of_integer h), nonzero, val_int h]
    simp [Rat.mkRat_eq_div, Rat.intCast_natCast]
  obtain ⟨k, value⟩ := Int.eq_ofNat_of_zero_le small.1
  have ⟨finite, floor, sign⟩ := round_quotient (a := k) (b := n) (by omega) (by omega) (by omega) a.sign
  rw [e, value]
  exact ⟨finite, floor, fun zero => ((sign_iff a).1 (sign zero)).resolve_right (by omega)⟩

theorem floor_int (h : a.isFinite = true) (safe : Safe a.int) :
    (floor a).Is a.int ∧ (floor a = negZero → a = negZero) := by
  rw [floor, integral, if_pos h]
  exact (round_int safe _).imp_right fun sign zero =>
    ((sign_iff a).1 (sign zero).1).resolve_right (by have := (sign zero).2; omega)

theorem trunc_eq_floor (h : 0 ≤ a.int) : trunc a = floor a := by
  simp only [trunc, floor, integral, towardZero_nonneg h, int]

theorem trunc_int (h : a.isInteger = true) : trunc a = a := by
  rw [trunc, integral, if_pos (finite_of_integer h), towardZero_int h, ← val_int h]
  cases a with
  | fin q ok => by_cases zero : q = 0
                · subst zero; rfl
                · exact (round_sign zero _).trans (round_double ok)
  | negZero => rfl
  | _ => cases h

/-! ### Shifts, as they are used to halve and to truncate -/

private theorem toInt32_int (h : a.isFinite = true) (nonneg : 0 ≤ a.int) : a.toInt32 = .ofInt 32 a.int := by
  rw [toInt32, if_pos h, towardZero_nonneg nonneg]

private theorem toInt32_count {n : Nat} (small : n < 32) : (ofNat n).toInt32.toNat % 32 = n := by
  have ⟨whole, value⟩ := int_ofNat n (by omega)
  rw [toInt32_int (finite_of_integer whole) (by omega), value, BitVec.toNat_ofInt]; omega

private theorem ofInt_shifted (n : Nat) (small : 0 ≤ i ∧ i < 4294967296) (h : a = ofInt (i / (n : Int))) :
    a.Is (i / n) ∧ a ≠ negZero :=
  h ▸ int_ofInt (by have := Int.ediv_nonneg small.1 (Int.natCast_nonneg n); have := Int.ediv_le_self n small.1; omega)

theorem ushr_int (n : Nat) (h : a.isFinite = true) (count : n < 32) (small : 0 ≤ a.int ∧ a.int < 4294967296) :
    (ushr a (ofNat n)).Is (a.int / (2 ^ n : Nat)) ∧ ushr a (ofNat n) ≠ negZero := by
  apply ofInt_shifted _ small
  obtain ⟨k, value⟩ := Int.eq_ofNat_of_zero_le small.1
  have := Nat.div_le_self k (2 ^ n)
  rw [ushr, toInt32_count count, toInt32_int h small.1, value, BitVec.ofInt_natCast, BitVec.toNat_ushiftRight,
    BitVec.toNat_ofNat, Nat.mod_eq_of_lt (by omega), Nat.shiftRight_eq_div_pow, ofNat, Nat.min_eq_left (by omega)]
  rfl

private theorem toInt_toInt32 (h : a.isFinite = true) (small : 0 ≤ a.int ∧ a.int < 2147483648) :
    a.toInt32.toInt = a.int := by
  rw [toInt32_int h small.1, BitVec.toInt_ofInt, Int.bmod_eq_of_le] <;> omega

theorem shr_int (n : Nat) (h : a.isFinite = true) (count : n < 32) (small : 0 ≤ a.int ∧ a.int < 2147483648) :
    (shr a (ofNat n)).Is (a.int / (2 ^ n : Nat)) ∧ shr a (ofNat n) ≠ negZero := by
  apply ofInt_shifted _ (by omega)
  rw [shr, toInt32_count count, ofInt32, BitVec.toInt_sshiftRight, toInt_toInt32 h small, Int.shiftRight_eq_div_pow]

theorem bitOr_int (h : a.isFinite = true) (small : 0 ≤ a.int ∧ a.int < 2147483648) :
    (bitOr a (ofNat 0)).Is a.int ∧ bitOr a (ofNat 0) ≠ negZero := by
  rw [bitOr, show (ofNat 0).toInt32 = 0#32 by decide +kernel, BitVec.or_zero, ofInt32, toInt_toInt32 h small]
  exact int_ofInt (by omega)

end Num

/-! ### Items by integer position -/

variable {xs : Items} {x : Val} {a : Num} {j : Int}

/-- The item at a position, or `undefined`. -/
def nth (xs : Items) (j : Int) : Val := if 0 ≤ j then xs[j.toNat]?.getD .undefined else .undefined

/-- The index that a loop is given with the item at `j`. -/
def position (j : Int) : Num := .ofNat j.toNat

theorem int_position (h : 0 ≤ j ∧ j ≤ 9007199254740992) : (position j).Is j ∧ position j ≠ .negZero := by
  have := Num.int_ofNat j.toNat (by omega)
  exact ⟨⟨this.1, this.2.trans (by omega)⟩, (Num.ofNat_ordinary _).2⟩

private theorem toIndex_int (h : a.isInteger = true) : a.toIndex = if 0 ≤ a.int then some a.int.toNat else none := by
  have := Num.toCount_int h
  simp only [Num.toIndex, h, Num.val_int h, Rat.intCast_nonneg]; grind

theorem itemAt_int (h : a.isInteger = true) : itemAt xs a = nth xs a.int := by
  simp only [itemAt, nth, toIndex_int h]; split <;> rfl

theorem hasIndex_int (h : a.isInteger = true) : hasIndex xs a = true → 0 ≤ a.int ∧ a.int < size xs := by
  simp only [hasIndex, size, toIndex_int h]; grind

theorem not_hasIndex_int (h : a.isInteger = true) : hasIndex xs a = false → a.int < 0 ∨ size xs ≤ a.int := by
  simp only [hasIndex, size, toIndex_int h]; grind

theorem nth_cases (xs : Items) (j : Int) : if 0 ≤ j ∧ j < size xs then Among (nth xs j) xs else nth xs j = .undefined := by
  simp only [nth, size, Among]; grind

theorem exists_nth (h : Among x xs) : ∃ j : Int, 0 ≤ j ∧ j < size xs ∧ nth xs j = x := by
  obtain ⟨j, inside, rfl⟩ := List.getElem_of_mem h
  exact ⟨j, by omega, Int.ofNat_lt.2 inside, by simp [nth, inside]⟩

theorem nth_push : nth (push xs x) j = if j = size xs then x else nth xs j := by
  simp only [nth, push, size]; grind

theorem nth_take : nth (take xs a) j = if j < a.toCount then nth xs j else .undefined := by
  simp only [nth, take]; grind

theorem nth_drop (h : 0 ≤ j) : nth (drop xs a) j = nth xs (a.toCount + j) := by
  simp only [nth, drop]; grind

theorem nth_reverse : nth (reverse xs) j = nth xs (size xs - 1 - j) := by
  unfold nth reverse size
  by_cases inside : 0 ≤ j ∧ j < xs.length
  · rw [if_pos inside.1, if_pos (by omega), List.getElem?_reverse (by omega)]; congr 2; omega
  · split <;> split <;> (repeat rw [List.getElem?_eq_none (by (try rw [List.length_reverse]); omega)]) <;> rfl

theorem nth_replicate (h : 0 ≤ j ∧ j < size (replicate x a)) : nth (replicate x a) j = x := by
  simp only [nth, replicate, size] at *; grind

theorem nth_setAt (h : a.isInteger = true) :
    nth (setAt xs a x) j = if j = a.int ∧ 0 ≤ j ∧ j < size xs then x else nth xs j := by
  simp only [nth, setAt, size, toIndex_int h]
  by_cases 0 ≤ a.int <;> simp only [*, if_true, if_false, Option.elim] <;> grind

end Js
