import Js.Semantics.Num
/-! What proofs know about numbers. Arithmetic is uninterpreted apart from these lemmas. -/
namespace Js.Num

theorem big_pos : 0 < big := by decide +kernel

theorem isDouble_int {i : Int} (h : Safe i) : IsDouble i := by
  have hb : (9007199254740992 : Int) < ((1 <<< 1024 : Nat) : Int) := by decide +kernel
  refine ⟨by simp [nearest, h], ?_, ?_⟩ <;> unfold big
  · rw [← Rat.intCast_neg, Rat.intCast_lt_intCast]; omega
  · rw [Rat.intCast_lt_intCast]; omega

theorem round_double {q : Rat} (h : IsDouble q) : round q = fin q h := by
  unfold round; split
  · simp [zero, *]
  · simp [h.1, h.2, IsDouble, *]

theorem round_sign {q : Rat} (h : q ≠ 0) (s : Bool) : round q s = round q := by simp [round, h]

theorem ofInt_eq {i : Int} (h : Safe i) : ofInt i = fin i (isDouble_int h) := round_double _

/-! ### Order, by linear arithmetic on `val` -/

theorem isNaN_iff (a : Num) : a.isNaN = decide (a = nan) := by cases a <;> simp [isNaN]
theorem isNegZero_iff (a : Num) : a.isNegZero = decide (a = negZero) := by cases a <;> simp [isNegZero]

theorem ofInt_view {i : Int} (h : Safe i) : (ofInt i).val = i ∧ ofInt i ≠ nan ∧ ofInt i ≠ negZero := by
  simp [ofInt_eq h, val]

theorem ofNat_val (n : Nat) : (ofNat n).val = ((Min.min n 9007199254740992 : Nat) : Int) := (ofInt_view (by omega)).1

theorem ofNat_ordinary (n : Nat) : ofNat n ≠ nan ∧ ofNat n ≠ negZero := (ofInt_view (by omega)).2

theorem norm_eq (a : Num) : a.norm = if a = negZero then ofNat 0 else a := by simp [norm, isNegZero_iff]

theorem norm_ofNat (n : Nat) : (ofNat n).norm = ofNat n := by simp [norm_eq, ofNat_ordinary]

theorem norm_eq_nan (a : Num) : a.norm = nan ↔ a = nan := by
  have := ofNat_ordinary 0
  grind [norm_eq]

theorem norm_ordinary (a : Num) (h : a ≠ negZero) : a.norm = a := by simp [norm_eq, h]
theorem norm_negZero : negZero.norm = ofNat 0 := rfl

theorem norm_norm (a : Num) : a.norm.norm = a.norm := by
  have := ofNat_ordinary 0
  grind [norm_eq]

/-- `===` is SameValueZero, except on NaN. -/
theorem numEq_eq (a b : Num) : numEq a b = (a ≠ nan ∧ a.norm = b.norm : Bool) := by
  have := big_pos
  have zero : ofNat 0 = fin 0 (isDouble_int (i := 0) (by omega)) := ofInt_eq (i := 0) (by omega)
  cases a <;> cases b <;> simp [numEq, isNaN, val, norm, isNegZero, zero] <;> grind

theorem le_eq (a b : Num) : le a b = (a ≠ nan ∧ b ≠ nan ∧ lt b a = false : Bool) := by
  simp only [le, lt, isNaN_iff]; grind

theorem lt_view (a b : Num) : lt a b = true ↔ a ≠ nan ∧ b ≠ nan ∧ a.val < b.val := by
  simp only [lt, isNaN_iff]; grind

theorem val_eq_iff (a b : Num) (ha : a ≠ nan) (hb : b ≠ nan) : a.val = b.val ↔ a.norm = b.norm := by
  have := numEq_eq a b
  simp only [numEq, isNaN_iff] at this; grind

/-! ### Laws that hold for all doubles -/

theorem add_comm (a b : Num) : add a b = add b a := by
  cases a <;> cases b <;> simp [add, Rat.add_comm, isNegZero] <;> grind

theorem mul_comm (a b : Num) : mul a b = mul b a := by
  simp only [mul, Rat.mul_comm a.val, Bool.or_comm a.isNaN, Bool.or_comm a.isInf,
    Bool.or_comm (decide (a.val = 0)), bne_comm (a := a.sign)]

/-! ### Lengths and counters -/

/-- Only the operands need be safe, since `ofInt` rounds the sum. -/
theorem add_ofInt {a b : Int} (ha : Safe a) (hb : Safe b) : add (ofInt a) (ofInt b) = ofInt (a + b) := by
  rw [ofInt_eq ha, ofInt_eq hb]; simp [add, val, isNegZero, ofInt]

theorem add_one (n : Nat) : add (ofNat n) (ofNat 1) = ofNat (n + 1) := by
  rw [ofNat, ofNat, add_ofInt (by omega) (by omega), ofNat]
  by_cases h : n < 9007199254740992
  · congr 1; omega
  · rw [Nat.min_eq_right (by omega), Nat.min_eq_right (a := n + 1) (by omega)]; decide +kernel

theorem lt_ofNat (a b : Nat) : lt (ofNat a) (ofNat b) = (a < b ∧ a < 9007199254740992 : Bool) := by
  rw [Bool.eq_iff_iff, lt_view, ofNat_val, ofNat_val, Rat.intCast_lt_intCast]
  simp [ofNat_ordinary]; omega

theorem ofNat_inj (a b : Nat) : ofNat a = ofNat b ↔ a = b ∨ (9007199254740992 ≤ a ∧ 9007199254740992 ≤ b) := by
  constructor
  · intro h
    have := congrArg val h
    rw [ofNat_val, ofNat_val, Rat.intCast_inj] at this; omega
  · intro h; unfold ofNat; congr 2; omega

theorem numEq_ofNat (a b : Nat) :
    numEq (ofNat a) (ofNat b) = (a = b ∨ (9007199254740992 ≤ a ∧ 9007199254740992 ≤ b) : Bool) := by
  simp [numEq_eq, norm_ofNat, ofNat_ordinary, ofNat_inj]

theorem lt_ordinary (a b : Num) (h : lt a b = true) : a ≠ nan ∧ b ≠ nan ∧ a.norm ≠ b.norm ∧ lt b a = false := by
  have := val_eq_iff a b
  have := lt_view b a
  grind [lt_view]

theorem toCount_ofNat (n : Nat) : (ofNat n).toCount = Min.min n 9007199254740992 := by
  simp [toCount, towardZero, ofNat_val]

theorem toCount_cases (n : Nat) :
    (ofNat n).toCount = if n ≤ 9007199254740992 then n else 9007199254740992 := by rw [toCount_ofNat, Nat.min_def]

theorem toCount_literal (n : Nat) (h : n < 9007199254740992) : (ofNat n).toCount = n := by
  rw [toCount_ofNat]; omega

theorem isInteger_ofNat (n : Nat) : (ofNat n).isInteger = true := by
  rw [ofNat, ofInt_eq (by omega)]; simp [isInteger, isFinite, isNaN, isInf, val]

theorem toIndex_ofNat (n : Nat) : (ofNat n).toIndex = some (Min.min n 9007199254740992) := by
  simp only [toIndex, isInteger_ofNat, toCount_ofNat, ofNat_val, Rat.intCast_nonneg]; simp

/-- The -1 of `indexOf` is below every position. -/
theorem minusOne_lt (n : Nat) : lt minusOne (ofNat n) = true := by
  have := ofInt_view (i := -1) (by omega)
  rw [minusOne, lt_view, ofNat_val, this.1, Rat.intCast_lt_intCast]
  exact ⟨this.2.1, (ofNat_ordinary n).1, by omega⟩

theorem minusOne_lt_of (a : Num) (number : a ≠ nan) (h : lt a (ofNat 0) = false) : lt minusOne a = true := by
  have := minusOne_lt 0
  have := lt_view a (ofNat 0)
  grind [lt_view]

theorem neg_one : neg (ofNat 1) = minusOne := by decide +kernel

theorem minusOne_ordinary : minusOne ≠ nan ∧ minusOne.norm = minusOne := by decide +kernel

theorem isFinite_ordinary (a : Num) (h : a.isFinite = true) : a ≠ nan := by
  rintro rfl; cases h

theorem isInteger_ordinary (a : Num) (h : a.isInteger = true) : a ≠ nan := by
  rintro rfl; cases h

private theorem whole_view {a : Num} (whole : a.isInteger = true) : ∃ i : Int, a.val = i ∧ a.toCount = i.toNat := by
  simp only [isInteger, Bool.and_eq_true, decide_eq_true_eq] at whole
  exact ⟨a.val.num, Rat.ext (by simp) (by simpa using whole.2), by simp [toCount, towardZero, whole.2]⟩

/-- A whole number compares with a length as its count does. -/
theorem lt_toCount {a : Num} (n : Nat) (whole : a.isInteger = true) :
    lt (ofNat n) a = decide ((ofNat n).toCount < a.toCount) := by
  obtain ⟨i, value, count⟩ := whole_view whole
  rw [Bool.eq_iff_iff, lt_view, ofNat_val, value, count, toCount_ofNat, Rat.intCast_lt_intCast]
  simp [ofNat_ordinary, isInteger_ordinary a whole]

theorem numEq_toCount {a : Num} (n : Nat) (whole : a.isInteger = true) :
    numEq (ofNat n) a = ((ofNat n).toCount = a.toCount ∧ lt a (ofNat 0) = false : Bool) := by
  obtain ⟨i, value, count⟩ := whole_view whole
  simp only [numEq, lt, isNaN_iff, ofNat_val, value, count, toCount_ofNat, Rat.intCast_lt_intCast, Rat.intCast_inj]
  have := isInteger_ordinary a whole
  grind [ofNat_ordinary]

end Js.Num
