import Js.Lemmas.Entries
import Js.Lemmas.Fields
import Js.Lemmas.Positions
/-! Walks over an object or a map. Its keys are the first halves of its pairs, so every walk is one over the pairs. -/
namespace Js
variable (ω : Opaques) (fields : Fields) (entries : Entries) (start pairs : Items) (p k v : Val) (name : Str)

def firsts (_ : Opaques) (start pairs : Items) : Items :=
  each pairs start fun keys p _ => push keys (itemAt (asItems p) (.ofNat 0))

theorem firsts_noItems : firsts ω start noItems = start := rfl

theorem firsts_push : firsts ω start (push pairs p) = push (firsts ω start pairs) (itemAt (asItems p) (.ofNat 0)) :=
  each_push

private theorem halves : itemAt (asItems (pair k v)) (.ofNat 0) = k ∧ itemAt (asItems (pair k v)) (.ofNat 1) = v := by
  simp [itemAt, Num.toIndex_ofNat, pair, ofItems, asItems]

theorem fieldKeys_eq : firsts ω noItems (fieldPairs fields) = fieldKeys fields := by
  simp [firsts, each_map, fieldKeys, fieldPairs, halves]

theorem mapKeys_eq : firsts ω noItems (mapPairs entries) = mapKeys entries := by
  simp [firsts, each_map, mapKeys, mapPairs, halves]

theorem among_hasKey (h : Among k pairs) : hasKey pairs k.key = true := List.any_eq_true.2 ⟨k, h, by simp⟩

theorem among_fieldKeys (h : Among k (fieldKeys fields)) : k.kind = .str ∧ fieldHas fields (asStr k) = true := by
  obtain ⟨field, member, rfl⟩ := List.mem_map.1 h
  exact ⟨rfl, List.any_eq_true.2 ⟨field, member, by simp [asStr]⟩⟩

theorem among_fieldPairs (h : Among p (fieldPairs fields)) :
    p = pair (itemAt (asItems p) (.ofNat 0)) (itemAt (asItems p) (.ofNat 1)) ∧
    Among (itemAt (asItems p) (.ofNat 0)) (fieldKeys fields) ∧ Among (itemAt (asItems p) (.ofNat 1)) (fieldValues fields) ∧
      (distinctKeys (fieldKeys fields) = true →
        fieldGet fields (asStr (itemAt (asItems p) (.ofNat 0))) = itemAt (asItems p) (.ofNat 1)) := by
  obtain ⟨field, member, rfl⟩ := List.mem_map.1 h
  simp only [halves, asStr]
  refine ⟨trivial, List.mem_map.2 ⟨_, member, rfl⟩, List.mem_map.2 ⟨_, member, rfl⟩, ?_⟩
  clear h
  simp only [distinctKeys, fieldKeys, fieldGet, List.Nodup, List.pairwise_map, decide_eq_true_eq, Val.key]
  induction fields with
  | nil => cases member
  | cons first rest ih => rw [List.pairwise_cons]; grind

theorem among_mapPairs (h : Among p (mapPairs entries)) :
    p = pair (itemAt (asItems p) (.ofNat 0)) (itemAt (asItems p) (.ofNat 1)) ∧
    Among (itemAt (asItems p) (.ofNat 0)) (mapKeys entries) ∧ Among (itemAt (asItems p) (.ofNat 1)) (mapValues entries) ∧
      (distinctKeys (mapKeys entries) = true →
        lookup entries (itemAt (asItems p) (.ofNat 0)).key = itemAt (asItems p) (.ofNat 1)) := by
  obtain ⟨entry, member, rfl⟩ := List.mem_map.1 h
  simp only [halves]
  refine ⟨trivial, List.mem_map.2 ⟨_, member, rfl⟩, List.mem_map.2 ⟨_, member, rfl⟩, ?_⟩
  clear h
  simp only [distinctKeys, mapKeys, lookup, List.Nodup, List.pairwise_map, decide_eq_true_eq]
  induction entries with
  | nil => cases member
  | cons first rest ih => rw [List.pairwise_cons]; grind

/-! ### What is built key by key has distinct keys -/

theorem fieldKeys_noFields : fieldKeys noFields = noItems := rfl
theorem distinct_empty (keys : Items) (h : keys = noItems) : distinctKeys keys = true := h ▸ rfl

theorem distinct_mapSet (h : distinctKeys (mapKeys entries) = true) :
    distinctKeys (mapKeys (mapSet entries k v)) = true := by
  rw [mapKeys_mapSet, setAdd_eq]; split
  · exact h
  · simp_all [distinctKeys, push, hasKey, List.nodup_append, key_norm]

theorem distinct_fieldSet (h : distinctKeys (fieldKeys fields) = true) :
    distinctKeys (fieldKeys (fieldSet fields name v)) = true := by
  have view (fields : Fields) : distinctKeys (fieldKeys fields) = true ↔ (fields.map (·.1)).Pairwise (· ≠ ·) := by
    simp [distinctKeys, fieldKeys, List.Nodup, List.pairwise_map, Val.key]
  rw [view] at *; unfold fieldSet; split
  · rwa [keys_fieldReplace]
  · rename_i absent
    simp only [List.pairwise_map, fieldHas] at *
    induction fields with
    | nil => simp [fieldInsert]
    | cons field rest ih => unfold fieldInsert; split <;> simp only [List.pairwise_cons, mem_fieldInsert] at * <;> grind

theorem fieldHas_under (other : Str) (w : Val) :
    fieldHas fields other = true → fieldHas (fieldSet (fieldSet fields name v) other w) other = true := by
  simp [fieldHas_fieldSet]

/-- A write to a property that exists can be made before a write to another. -/
theorem fieldSet_swap (other : Str) (w : Val) (h : fieldHas fields other = true) (apart : name ≠ other) :
    fieldSet (fieldSet fields name v) other w = fieldSet (fieldSet fields other w) name v := by
  have has : fieldHas (fieldReplace other w fields) name = fieldHas fields name := by
    rw [Bool.eq_iff_iff, fieldHas_iff, fieldHas_iff, keys_fieldReplace]
  rw [fieldSet, if_pos (by simp [fieldHas_fieldSet, h])]
  simp only [fieldSet, h, has, if_true]
  clear h has
  split <;> rename_i h <;> clear h
  · induction fields <;> grind [fieldReplace]
  · induction fields <;> grind [fieldReplace, fieldInsert]

end Js
