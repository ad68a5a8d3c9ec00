import Js.Lemmas.Items
/-! Maps and stores. Look-ups are stated on keys, so that equal keys give equal answers by congruence. -/
namespace Js
variable (entries : Entries) (k v w : Val) (key : Key)

def lookup : Val := (entries.find? (·.1.key = key)).elim .undefined (·.2)

theorem mapGet_eq : mapGet entries k = lookup entries k.key := rfl
theorem mapHas_eq : mapHas entries k = hasKey (mapKeys entries) k.key := by
  simp [mapHas, hasKey, mapKeys, same, Function.comp_def]

theorem mapKeys_noEntries : mapKeys noEntries = noItems := rfl
theorem mapValues_noEntries : mapValues noEntries = noItems := rfl
theorem mapPairs_noEntries : mapPairs noEntries = noItems := rfl
theorem lookup_noEntries : lookup noEntries key = .undefined := rfl

theorem lookup_mapSet : lookup (mapSet entries k v) key = if k.key = key then v else lookup entries key := by
  have := key_norm k
  unfold lookup
  induction entries <;> grind [mapSet, same]

theorem mapKeys_mapSet : mapKeys (mapSet entries k v) = setAdd (mapKeys entries) k := by
  simp only [mapKeys, setAdd, setHas, push]
  induction entries <;> grind [mapSet]

theorem lookup_absent (h : hasKey (mapKeys entries) key = false) : lookup entries key = .undefined := by
  simp only [lookup, hasKey, mapKeys] at *
  induction entries <;> grind

theorem among_mapValues (h : hasKey (mapKeys entries) key = true) : Among (lookup entries key) (mapValues entries) := by
  simp only [Among, lookup, hasKey, mapKeys, mapValues] at *
  induction entries <;> grind

theorem mapSet_mapSet : mapSet (mapSet entries k v) k w = mapSet entries k w := by
  have := key_norm k
  induction entries <;> grind [mapSet, same]

theorem mapSet_absent (h : hasKey (mapKeys entries) k.key = false) :
    mapSet entries k v = entries ++ [(k.norm, v)] := by
  simp only [hasKey, mapKeys] at h
  induction entries <;> grind [mapSet, same]

theorem mapValues_mapSet (h : hasKey (mapKeys entries) k.key = false) :
    mapValues (mapSet entries k v) = push (mapValues entries) v := by
  simp [mapSet_absent _ _ _ h, mapValues, push]

theorem mapPairs_mapSet (h : hasKey (mapKeys entries) k.key = false) :
    mapPairs (mapSet entries k v) = push (mapPairs entries) (pair k.norm v) := by
  simp [mapSet_absent _ _ _ h, mapPairs, push]

theorem pair_eq : pair k v = ofItems .array (push (push noItems k) v) := rfl

theorem lookup_mapDelete : lookup (mapDelete entries k) key = if k.key = key then .undefined else lookup entries key := by
  simp only [lookup, mapDelete, same]
  induction entries <;> grind

theorem mapKeys_mapDelete : mapKeys (mapDelete entries k) = setDelete (mapKeys entries) k := by
  simp [mapKeys, mapDelete, setDelete, List.filter_map, Function.comp_def]

variable (store : Store) (a b : Val)

theorem storeGet_noWrites : storeGet noWrites a v = v := rfl

theorem storeGet_storeSet :
    storeGet (storeSet store a v) b w = if b.origin = a.origin then v else storeGet store b w := by
  simp only [storeGet, storeSet]; split <;> rfl

theorem storeSet_storeSet : storeSet (storeSet store a v) a w = storeSet store a w := by
  simp only [storeSet]; grind

end Js
