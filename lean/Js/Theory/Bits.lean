import Js.Theory.Integers
/-!
# Doubles as bit vectors

The result of a bitwise operator is a `word`, and so is a sum of words that does not overflow. `js_words` rewrites an
equation between such numbers into one between bit vectors.
-/
namespace Js.Num
variable (a b : Num) (x y : BitVec 54)

/-- 54 bits with a sign hold the safe integers and no others. -/
def word : Num := ofInt x.toInt

private theorem word_view : (word x).Is x.toInt ∧ word x ≠ negZero :=
  int_ofInt (by have := x.le_toInt; have := @BitVec.toInt_lt _ x; omega)

theorem word_inj : word x = word y ↔ x = y :=
  ⟨fun h => BitVec.toInt_inj.1 (by rw [← (word_view x).1.2, h, (word_view y).1.2]), congrArg _⟩

theorem word_cond (c : Bool) : (bif c then word x else word y) = word (bif c then x else y) := by cases c <;> rfl

theorem ofInt_word (i : Int) (safe : -2 ^ 53 ≤ i ∧ i < 2 ^ 53) : ofInt i = word (.ofInt 54 i) := by
  rw [word, BitVec.toInt_ofInt, Int.bmod_eq_of_le] <;> omega

theorem ofNat_word (n : Nat) (safe : n < 2 ^ 53) : ofNat n = word (.ofNat 54 n) := by
  rw [ofNat, Nat.min_eq_left (by omega), ofInt_word _ (by omega), BitVec.ofInt_natCast]

theorem ofInt32_word (bits : BitVec 32) : ofInt32 bits = word (bits.signExtend 54) := by
  rw [ofInt32, word, BitVec.toInt_signExtend_of_le (by omega)]

theorem unsigned_word (bits : BitVec 32) : ofNat bits.toNat = word (bits.setWidth 54) := by
  rw [ofNat_word _ (by omega), BitVec.ofNat_toNat]

theorem toInt32_word : (word x).toInt32 = x.setWidth 32 := by
  have ⟨whole, value⟩ := (word_view x).1
  rw [toInt32, if_pos (finite_of_integer whole), val_int whole, value, ← BitVec.signExtend_eq_setWidth_of_le _ (by omega)]
  simp [towardZero, BitVec.signExtend]

theorem low_signExtend (bits : BitVec 32) : (bits.signExtend 54).setWidth 32 = bits := by
  ext i inside; simp [BitVec.getLsbD_signExtend, inside]; omega

theorem low_setWidth (bits : BitVec 32) : (bits.setWidth 54).setWidth 32 = bits := by simp

theorem lt_word : lt (word x) (word y) = x.slt y := by
  have hx := word_view x; have hy := word_view y
  have := lt_int hx.1.1 hy.1.1; have := not_lt_int hx.1.1 hy.1.1
  rw [BitVec.slt_eq_decide]; grind

theorem isNaN_word : (word x).isNaN = false := by simpa [isNaN_iff] using isInteger_ordinary _ (word_view x).1.1

theorem le_word : le (word x) (word y) = !y.slt x := by
  simp [le_eq, lt_word, isInteger_ordinary _ (word_view _).1.1]

theorem numEq_word : numEq (word x) (word y) = (x == y) := by
  have hx := word_view x; have hy := word_view y
  have := numEq_int hx.1.1 hy.1.1; have := not_numEq_int hx.1.1 hy.1.1; have := @BitVec.toInt_inj _ x y
  grind

theorem add_word (fits : x.saddOverflow y = false) : add (word x) (word y) = word (x + y) := by
  rw [word, word, word, BitVec.toInt_add_of_not_saddOverflow (by simp [fits]), add_ofInt] <;>
    have := x.le_toInt <;> have := @BitVec.toInt_lt _ x <;> have := y.le_toInt <;> have := @BitVec.toInt_lt _ y <;> omega

theorem sub_word (fits : x.ssubOverflow y = false) : sub (word x) (word y) = word (x - y) := by
  have hx := word_view x; have hy := word_view y
  have exact := BitVec.toInt_sub_of_not_ssubOverflow (x := x) (y := y) (by simp [fits])
  have ⟨⟨whole, value⟩, sign⟩ :=
    sub_int hx.1.1 hy.1.1 (by have := (x - y).le_toInt; have := @BitVec.toInt_lt _ (x - y); omega)
  rw [← whole_int whole (mt sign hx.2), value, hx.1.2, hy.1.2, ← exact]; rfl

/-- The translator writes `~a` so. -/
theorem not_bits : bitXor a minusOne = ofInt32 (~~~a.toInt32) := by
  rw [bitXor, show minusOne.toInt32 = .allOnes 32 by decide +kernel, BitVec.xor_allOnes]

/-! ### Shifts, by a vector of bits where the semantics has a number -/

private theorem low_bits (count : BitVec 32) : count.toNat % 32 = (count &&& 31#32).toNat :=
  (Nat.and_two_pow_sub_one_eq_mod _ 5).symm

theorem shl_bits : shl a b = ofInt32 (a.toInt32 <<< (b.toInt32 &&& 31#32)) := by rw [shl, low_bits]; rfl
theorem shr_bits : shr a b = ofInt32 (a.toInt32.sshiftRight' (b.toInt32 &&& 31#32)) := by rw [shr, low_bits]; rfl

theorem ushr_bits : ushr a b = word ((a.toInt32 >>> (b.toInt32 &&& 31#32)).setWidth 54) := by
  rw [ushr, low_bits, unsigned_word]; rfl

theorem clz32_bits : clz32 a = word (a.toInt32.clz.setWidth 54) := unsigned_word _

end Num

/-- `side` shows that a sum does not overflow. -/
macro "js_words " "(" side:tacticSeq ")" : tactic =>
  `(tactic| simp (disch := first | omega | ($side)) only [↓Num.not_bits, Num.bitAnd, Num.bitOr, Num.bitXor,
    Num.imul, Num.shl_bits, Num.shr_bits, Num.ushr_bits, Num.clz32_bits, Num.minusOne, Num.ofInt_word, Num.ofNat_word, Num.ofInt32_word,
    Num.toInt32_word, Num.word_cond, Num.word_inj, Num.lt_word, Num.le_word, Num.numEq_word, Num.isNaN_word,
    Num.add_word, Num.sub_word, BitVec.reduceOfInt, BitVec.reduceSetWidth, BitVec.reduceAnd, Int.reduceNeg,
    Num.low_signExtend, Num.low_setWidth])

/-- Closes an equation between words that holds bit by bit. The kernel checks all of it. -/
macro "js_bits" : tactic =>
  `(tactic| js_words (fail) <;> first | grind -lia | (congr 1; ext; simp <;> grind))

end Js
