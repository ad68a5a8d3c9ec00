import Js.Lemmas.Items
/-! Objects. The main result is that `{ ...fields }` changes nothing in an object that was built by assignments. -/
namespace Js
variable (fields more : Fields) (key other : Str) (v w : Val)

theorem fieldHas_noFields : fieldHas noFields key = false := rfl
theorem fieldGet_noFields : fieldGet noFields key = .undefined := rfl

theorem fieldGet_absent (h : fieldHas fields key = false) : fieldGet fields key = .undefined := by
  simp only [fieldGet, fieldHas] at *
  induction fields <;> grind

theorem among_fieldValues (h : fieldHas fields key = true) : Among (fieldGet fields key) (fieldValues fields) := by
  simp only [Among, fieldGet, fieldHas, fieldValues] at *
  induction fields <;> grind

theorem keys_fieldReplace : (fieldReplace key v fields).map (·.1) = fields.map (·.1) := by
  induction fields <;> grind [fieldReplace]

theorem fieldHas_iff : fieldHas fields key = true ↔ key ∈ fields.map (·.1) := by
  simp only [fieldHas]
  induction fields <;> grind

theorem mem_fieldInsert (field) : field ∈ fieldInsert key v fields ↔ field = (key, v) ∨ field ∈ fields := by
  induction fields <;> grind [fieldInsert]

theorem fieldHas_fieldSet : fieldHas (fieldSet fields key v) other = (key = other || fieldHas fields other) := by
  rw [Bool.eq_iff_iff, fieldSet]; split
  · grind [fieldHas_iff, keys_fieldReplace]
  · simp only [fieldHas, List.any_eq_true, mem_fieldInsert, Bool.or_eq_true]; grind

theorem fieldGet_fieldSet :
    fieldGet (fieldSet fields key v) other = if key = other then v else fieldGet fields other := by
  unfold fieldSet; split <;> rename_i h <;> simp only [fieldGet, fieldHas] at *
  · induction fields <;> grind [fieldReplace]
  · induction fields <;> grind [fieldInsert]

theorem fieldGet_named (a b : String) :
    fieldGet (fieldSet fields (ascii a) v) (ascii b) = if a = b then v else fieldGet fields (ascii b) := by
  simp only [fieldGet_fieldSet, ascii_inj]

theorem fieldSet_fieldSet : fieldSet (fieldSet fields key v) key w = fieldSet fields key w := by
  rw [fieldSet, if_pos (by simp [fieldHas_fieldSet])]
  unfold fieldSet; split <;> rename_i h
  · clear h; induction fields <;> grind [fieldReplace]
  · simp only [fieldHas] at h; induction fields <;> grind [fieldReplace, fieldInsert]

/-! ### Copies -/

/-- The keys are distinct, and in the order in which JavaScript enumerates them. -/
def Ordered : Prop := (fields.map (·.1)).Pairwise fun earlier later => earlier ≠ later ∧ precedes later earlier = false

theorem precedes_trans {a b c : Str} (h : precedes a b = true) (k : precedes c b = false) : precedes c a = false := by
  unfold precedes at *
  cases ha : arrayIndex a <;> cases hb : arrayIndex b <;> cases hc : arrayIndex c <;> simp_all <;> omega

theorem precedes_irrefl : precedes key key = false := by cases h : arrayIndex key <;> simp [precedes, h]

theorem Ordered.fieldSet {fields} (h : Ordered fields) : Ordered (fieldSet fields key v) := by
  unfold Js.fieldSet; split
  · rwa [Ordered, keys_fieldReplace]
  · rename_i absent
    simp only [Ordered, List.pairwise_map, fieldHas] at *
    induction fields with
    | nil => simp [fieldInsert]
    | cons field rest ih =>
      have := precedes_irrefl field.1
      have := @precedes_trans key field.1
      unfold fieldInsert; split <;> simp only [List.pairwise_cons, mem_fieldInsert] at * <;> grind

theorem Ordered.fieldMerge {fields} (h : Ordered fields) : Ordered (fieldMerge fields more) := by
  induction more generalizing fields with
  | nil => exact h
  | cons field rest ih => exact ih (h.fieldSet ..)

theorem fieldMerge_ordered (h : Ordered (fields ++ more)) : fieldMerge fields more = fields ++ more := by
  induction more generalizing fields with
  | nil => simp [fieldMerge]
  | cons field rest ih =>
    have last : ∀ earlier ∈ fields, earlier.1 ≠ field.1 ∧ precedes field.1 earlier.1 = false := by
      simp only [Ordered, List.pairwise_map, List.pairwise_append] at h; grind
    have : fieldSet fields field.1 field.2 = fields ++ [field] := by
      rw [fieldSet, if_neg (by simp only [fieldHas]; grind)]
      clear h ih
      induction fields with
      | nil => rfl
      | cons first others ih =>
        rw [List.forall_mem_cons] at last
        simp [fieldInsert, last.1.2, ih last.2]
    rw [fieldMerge, List.foldl_cons, this, ← fieldMerge, ih _ (by simpa using h)]; simp

theorem fieldMerge_noFields : fieldMerge fields noFields = fields := rfl

theorem copy_eq_iff : fieldMerge noFields fields = fields ↔ Ordered fields :=
  ⟨fun h => h ▸ Ordered.fieldMerge fields (fields := noFields) .nil, fieldMerge_ordered [] fields⟩

theorem copy_fieldSet (h : fieldMerge noFields fields = fields) :
    fieldMerge noFields (fieldSet fields key v) = fieldSet fields key v :=
  (copy_eq_iff _).2 (((copy_eq_iff _).1 h).fieldSet ..)

theorem copy_fieldMerge (h : fieldMerge noFields fields = fields) :
    fieldMerge noFields (fieldMerge fields more) = fieldMerge fields more :=
  (copy_eq_iff _).2 (((copy_eq_iff _).1 h).fieldMerge ..)

theorem fieldMerge_single : fieldMerge fields (fieldSet noFields key v) = fieldSet fields key v := rfl

end Js
