import Js.Theory.Integers
/-!
# Whole expressions at once

The rules below follow the shape of an expression, and collect what it takes for all of its operations to be exact.
That is one problem of linear arithmetic in its leaves, where the lemmas for single operations would pose many.
-/
namespace Js
open Num

/-- If `inRange` holds then `a` is the integer `i`, and if `signed` holds too then it is not -0. -/
def Exact (a : Num) (i : Int) (inRange signed : Prop) : Prop := inRange → a.Is i ∧ (signed → a ≠ negZero)

namespace Exact
variable {a b : Num} {i j : Int} {p q s t : Prop}

theorem use (ha : Exact a i p s) (inRange : p) : a.Is i ∧ (¬s ∨ a ≠ negZero) :=
  (ha inRange).imp_right fun signed => Classical.or_iff_not_imp_left.2 fun h => signed (Classical.not_not.1 h)

theorem leaf (a : Num) : Exact a a.int (a.isInteger = true) (a ≠ negZero) := fun whole => ⟨⟨whole, rfl⟩, id⟩

theorem ofNat (n : Nat) : Exact (ofNat n) n (n ≤ 9007199254740992) True :=
  fun safe => ⟨int_ofNat n safe, fun _ => (ofNat_ordinary n).2⟩

theorem length (xs : Items) : Exact (length xs) (size xs) (size xs ≤ 9007199254740992) True := ofNat _

theorem add (ha : Exact a i p s) (hb : Exact b j q t) : Exact (add a b) (i + j) (p ∧ q ∧ Safe (i + j)) (s ∨ t) := by
  have := @add_int a b; grind [Exact]

theorem sub (ha : Exact a i p s) (hb : Exact b j q t) : Exact (sub a b) (i - j) (p ∧ q ∧ Safe (i - j)) s := by
  have := @sub_int a b; grind [Exact]

theorem min (ha : Exact a i p s) (hb : Exact b j q t) : Exact (a.min b) (Min.min i j) (p ∧ q) (s ∧ t) := by
  have := @min_int a b; grind [Exact]

theorem max (ha : Exact a i p s) (hb : Exact b j q t) : Exact (a.max b) (Max.max i j) (p ∧ q) (s ∧ t) := by
  have := @max_int a b; grind [Exact]

theorem trunc (ha : Exact a i p s) : Exact (trunc a) i p s := fun h => (trunc_int (ha h).1.1).symm ▸ ha h

/-! ### With a constant operand -/

variable (n : Nat)

theorem mul (ha : Exact a i p s) : Exact (mul a (.ofNat n)) (i * n) (p ∧ 0 < n ∧ n < 2 ^ 53 ∧ Safe (i * n)) s := by
  intro ⟨h, _, small, safe⟩
  obtain ⟨⟨whole, rfl⟩, _⟩ := ha h
  exact (mul_int n whole small safe).imp_right (by grind)

theorem mulLeft (ha : Exact a i p s) : Exact (.mul (.ofNat n) a) (i * n) (p ∧ 0 < n ∧ n < 2 ^ 53 ∧ Safe (i * n)) s :=
  mul_comm .. ▸ mul n ha

theorem rem (ha : Exact a i p s) : Exact (rem a (.ofNat n)) (i % n) (p ∧ (0 < n ∧ n < 2 ^ 53) ∧ 0 ≤ i) s := by
  intro ⟨h, divisor, nonneg⟩
  obtain ⟨⟨whole, rfl⟩, _⟩ := ha h
  exact (rem_int n whole divisor nonneg).imp_right (by grind)

theorem ushr (ha : Exact a i p s) : Exact (ushr a (.ofNat n)) (i / (2 ^ n : Nat)) (p ∧ n < 32 ∧ 0 ≤ i ∧ i < 2 ^ 32) True := by
  intro ⟨h, count, small⟩
  obtain ⟨⟨whole, rfl⟩, _⟩ := ha h
  exact (ushr_int n (finite_of_integer whole) count small).imp_right fun h _ => h

theorem shr (ha : Exact a i p s) : Exact (shr a (.ofNat n)) (i / (2 ^ n : Nat)) (p ∧ n < 32 ∧ 0 ≤ i ∧ i < 2 ^ 31) True := by
  intro ⟨h, count, small⟩
  obtain ⟨⟨whole, rfl⟩, _⟩ := ha h
  exact (shr_int n (finite_of_integer whole) count small).imp_right fun h _ => h

/-! ### The three spellings of whole division -/

private theorem quotient (ha : Exact a i p s) (h : p ∧ (0 < n ∧ n < 2 ^ 53) ∧ 0 ≤ i ∧ i < 2 ^ 52) :
    (div a (.ofNat n)).isFinite = true ∧ (div a (.ofNat n)).int = i / n ∧ (s → div a (.ofNat n) ≠ negZero) ∧
      0 ≤ i / n ∧ i / n ≤ i := by
  obtain ⟨⟨whole, rfl⟩, signed⟩ := ha h.1
  have ⟨finite, value, sign⟩ := div_int n whole h.2.1 h.2.2
  exact ⟨finite, value, fun s => mt sign (signed s), Int.ediv_nonneg h.2.2.1 (by omega), Int.ediv_le_self _ h.2.2.1⟩

theorem floorDiv (ha : Exact a i p s) :
    Exact (floor (div a (.ofNat n))) (i / n) (p ∧ (0 < n ∧ n < 2 ^ 53) ∧ 0 ≤ i ∧ i < 2 ^ 52) s := fun h => by
  have ⟨finite, value, signed, _⟩ := quotient n ha h
  exact (value ▸ floor_int finite (by omega)).imp_right fun sign s => mt sign (signed s)

theorem truncDiv (ha : Exact a i p s) :
    Exact (.trunc (div a (.ofNat n))) (i / n) (p ∧ (0 < n ∧ n < 2 ^ 53) ∧ 0 ≤ i ∧ i < 2 ^ 52) s := fun h => by
  have := quotient n ha h
  rw [trunc_eq_floor (by omega)]; exact floorDiv n ha h

theorem bitOrDiv (ha : Exact a i p s) :
    Exact (bitOr (div a (.ofNat n)) (.ofNat 0)) (i / n) (p ∧ (0 < n ∧ n < 2 ^ 53) ∧ 0 ≤ i ∧ i < 2 ^ 31) True :=
  fun ⟨h, divisor, _⟩ => by
    have ⟨finite, value, _⟩ := quotient n ha ⟨h, divisor, by omega⟩
    exact (value ▸ bitOr_int finite (by omega)).imp_right fun h _ => h

end Js.Exact
