import Js.Lemmas.Entries
import Js.Lemmas.Positions
/-!
A map's values are what its keys look up. That turns a walk over a map into a loop over its keys, which grow one at a
time and so suit induction. The loops here take their operands as those of a model do.
-/
namespace Js
variable (ω : Opaques) (entries : Entries) (start keys : Items) (key : Val)

def setOf (_ : Opaques) (start keys : Items) : Items := each keys start fun set key _ => setAdd set key

def valuesAt (_ : Opaques) (entries : Entries) (start keys : Items) : Items :=
  each keys start fun values key _ => push values (mapGet entries key)

def pairsAt (_ : Opaques) (entries : Entries) (start keys : Items) : Items :=
  each keys start fun pairs key _ => push pairs (pair key (mapGet entries key))

theorem setOf_noItems : setOf ω start noItems = start := rfl
theorem valuesAt_noItems : valuesAt ω entries start noItems = start := rfl
theorem pairsAt_noItems : pairsAt ω entries start noItems = start := rfl

theorem setOf_push : setOf ω start (push keys key) = setAdd (setOf ω start keys) key := each_push

theorem valuesAt_push :
    valuesAt ω entries start (push keys key) = push (valuesAt ω entries start keys) (mapGet entries key) := each_push

theorem pairsAt_push : pairsAt ω entries start (push keys key) =
    push (pairsAt ω entries start keys) (pair key (mapGet entries key)) := each_push

private theorem setOf_distinct : (setOf ω noItems keys).Pairwise (·.key ≠ ·.key) := by
  induction keys using push_induction with
  | nil => exact .nil
  | step keys key ih =>
    rw [setOf_push, setAdd_eq]; split
    · exact ih
    · simp_all [push, hasKey, List.pairwise_append, key_norm]

private theorem mapGet_entry (distinct : setOf ω noItems (mapKeys entries) = mapKeys entries) :
    ∀ entry ∈ entries, mapGet entries entry.1 = entry.2 := by
  replace distinct := distinct ▸ setOf_distinct ω (mapKeys entries)
  simp only [mapKeys, List.pairwise_map, mapGet, same] at *
  induction entries with
  | nil => simp
  | cons first rest ih =>
    rw [List.pairwise_cons] at distinct
    refine List.forall_mem_cons.2 ⟨by simp, fun entry h => ?_⟩
    simpa [distinct.1 entry h] using ih distinct.2 entry h

theorem mapValues_eq (distinct : setOf ω noItems (mapKeys entries) = mapKeys entries) :
    mapValues entries = valuesAt ω entries noItems (mapKeys entries) := by
  rw [valuesAt, each_map, mapKeys, List.map_map]
  exact List.map_congr_left fun entry h => (mapGet_entry ω entries distinct entry h).symm

theorem mapPairs_eq (distinct : setOf ω noItems (mapKeys entries) = mapKeys entries) :
    mapPairs entries = pairsAt ω entries noItems (mapKeys entries) := by
  rw [pairsAt, each_map, mapKeys, List.map_map]
  exact List.map_congr_left fun entry h => by simp [mapGet_entry ω entries distinct entry h]

end Js
