import Js.Lemmas.Walks
/-! Collections whose items are updated where they stand: an array of rows that is searched, or a map's values. -/
namespace Js
open Num (ofNat)
variable (ω : Opaques) (entries : Entries) (xs keys : Items) (k v x : Val) (n start : Num)

/-- A loop that cannot tell the new item from the old one. -/
theorem each_setAt {σ} {start : σ} {step : σ → Val → Num → σ} (alike : ∀ s i, step s v i = step s (itemAt xs n) i) :
    each (setAt xs n v) start step = each xs start step := by
  simp only [setAt, itemAt] at *
  cases h : n.toIndex with
  | none => rfl
  | some i =>
    simp only [h, Option.elim, Option.bind_some, each] at *
    clear h; generalize 0 = first
    induction xs generalizing i start first with
    | nil => rfl
    | cons x xs ih => cases i <;> simp_all

theorem setAt_map (f : Val → Val) : each (setAt xs n v) noItems (fun all x _ => push all (f x)) =
    setAt (each xs noItems fun all x _ => push all (f x)) n (f v) := by
  cases h : n.toIndex <;> simp [each_map, setAt, h]

/-! ### A map as an array of pairs -/

/-- The index of a key. It takes its operands as a loop of a model does. -/
def placeOf (_ : Opaques) (k : Val) (start : Num) (keys : Items) : Num :=
  if hasKey keys k.key then ofNat (keys.findIdx (·.key = k.key)) else start

/-- The key as the map holds it. -/
def storedKey : Val := (entries.find? (·.1.key = k.key)).elim .undefined (·.1)

theorem placeOf_noItems : placeOf ω k start noItems = start := rfl

theorem placeOf_push : placeOf ω k start (push keys x) =
    if hasKey keys k.key then placeOf ω k start keys else if x.key = k.key then ofNat (size keys) else start := by
  have missing : hasKey keys k.key = false ↔ keys.findIdx (·.key = k.key) = keys.length := by simp [hasKey]
  have := @List.findIdx_le_length _ (·.key = k.key) keys
  simp only [placeOf, hasKey_push]
  simp only [push, size, List.findIdx_append, List.findIdx_cons]; grind

theorem size_mapPairs : size (mapPairs entries) = size (mapKeys entries) := by simp [size, mapPairs, mapKeys]

private theorem place (h : hasKey (mapKeys entries) k.key = true) :
    let i := (mapKeys entries).findIdx (·.key = k.key)
    entries[i]? = some (storedKey entries k, lookup entries k.key) ∧ (storedKey entries k).key = k.key ∧
      ∀ v, mapSet entries k v = entries.set i (storedKey entries k, v) := by
  simp only [hasKey, mapKeys, storedKey, lookup] at *
  induction entries with
  | nil => cases h
  | cons first rest ih =>
    by_cases hit : first.1.key = k.key
    · simp [List.findIdx_cons, mapSet, same, hit]
    · simpa [List.findIdx_cons, mapSet, same, hit] using ih (by simpa [hit] using h)

private theorem place_index (h : hasKey (mapKeys entries) k.key = true) (small : size (mapKeys entries) ≤ 9007199254740992) :
    (placeOf ω k start (mapKeys entries)).toIndex = some ((mapKeys entries).findIdx (·.key = k.key)) := by
  rw [placeOf, if_pos h, Num.toIndex_ofNat, Nat.min_eq_left (Nat.le_trans List.findIdx_le_length small)]

theorem place_read (h : hasKey (mapKeys entries) k.key = true) (small : size (mapKeys entries) ≤ 9007199254740992) :
    hasIndex (mapPairs entries) (placeOf ω k start (mapKeys entries)) = true ∧
    itemAt (mapPairs entries) (placeOf ω k start (mapKeys entries)) = pair (storedKey entries k) (lookup entries k.key) ∧
    (k.kind = .str → storedKey entries k = k) := by
  obtain ⟨found, same, _⟩ := place entries k h
  refine ⟨?_, ?_, fun _ => by have := key_cases _ _ same; grind⟩
  · simpa [hasIndex, place_index ω entries k start h small, mapPairs] using (List.getElem?_eq_some_iff.1 found).1
  · simp only [itemAt, place_index ω entries k start h small, mapPairs, Option.bind_some, List.getElem?_map, found]; rfl

theorem place_write (h : hasKey (mapKeys entries) k.key = true) (small : size (mapKeys entries) ≤ 9007199254740992) :
    mapPairs (mapSet entries k v) =
      setAt (mapPairs entries) (placeOf ω k start (mapKeys entries)) (pair (storedKey entries k) v) := by
  simp only [setAt, place_index ω entries k start h small, (place entries k h).2.2, mapPairs, List.map_set]; rfl

/-! ### A walk over a map that updates each value -/

/-- The keys are all of one kind. -/
def KeysOf (kind : Kind) (keys : Items) : Prop := ∀ k, Among k keys → k.kind = kind

theorem keysOf_empty (kind) (h : keys = noItems) : KeysOf kind keys := by simp [KeysOf, h, among_noItems]

theorem keysOf_mapSet (kind) (h : KeysOf kind (mapKeys entries)) (fits : k.kind = kind) :
    KeysOf kind (mapKeys (mapSet entries k v)) := by
  have : k.norm.kind = k.kind := by cases k <;> rfl
  rw [mapKeys_mapSet, setAdd_eq]; split <;> simp only [KeysOf, among_push] at * <;> grind

/-- `name` gives back a key of its kind, as boxing what was unboxed does. -/
theorem each_updates (kind) (name : Val → Val) (f : Val → Val) (faithful : ∀ k, k.kind = kind → name k = k)
    (distinct : distinctKeys (mapKeys entries) = true) (typed : KeysOf kind (mapKeys entries)) :
    let updated := each (mapPairs entries) entries fun s p _ =>
      mapSet s (name (itemAt (asItems p) (ofNat 0))) (f (mapGet s (name (itemAt (asItems p) (ofNat 0)))))
    mapKeys updated = mapKeys entries ∧
      ∀ key, lookup updated key = if hasKey (mapKeys entries) key then f (lookup entries key) else lookup entries key := by
  suffices ∀ seen, Prefix seen (mapPairs entries) →
      let s := each seen entries fun s p _ =>
        mapSet s (name (itemAt (asItems p) (ofNat 0))) (f (mapGet s (name (itemAt (asItems p) (ofNat 0)))))
      mapKeys s = mapKeys entries ∧ ∀ key,
        lookup s key = if hasKey (firsts ⟨fun _ _ => .null, fun _ _ => false⟩ noItems seen) key then f (lookup entries key)
          else lookup entries key by
    simpa only [mapKeys_eq] using this _ (.refl _)
  generalize Opaques.mk _ _ = ω
  refine prefix_induction ⟨rfl, fun _ => rfl⟩ fun seen p ⟨next, _, among, _⟩ ⟨keys, values⟩ => ?_
  have known := (among_mapPairs entries p among).2.1
  have fresh : hasKey (firsts ω noItems seen) (itemAt (asItems p) (ofNat 0)).key = false := by
    obtain ⟨rest, whole⟩ := next
    rw [← mapKeys_eq ω, ← whole] at distinct
    rw [firsts, each_map] at *
    replace distinct := of_decide_eq_true distinct
    simp only [push, List.map_append, List.nodup_append] at distinct
    simpa [hasKey] using distinct.1.2.2
  have := among_hasKey _ _ known
  simp only [each_push, firsts_push, faithful _ (typed _ known), mapKeys_mapSet, setAdd_eq, lookup_mapSet, hasKey_push] at *
  refine ⟨by rw [keys, if_pos this], fun key => ?_⟩
  rw [mapGet_eq, values, values, fresh]; grind

end Js
