import Js.Lemmas.Slices
import Js.Lemmas.Tables
import Js.Lemmas.Updates
/-!
# What `grind` is told

A model names every loop, so goals are first-order. The search that picks the invariants is in Rust; here the lemmas
become triggers. Nothing imports `Lean`, which would quadruple the start-up time.

`grind` splits on every disjunction and arithmetic premise that it meets, relevant or not, and each split doubles its
work. So a conditional lemma has a `guard` or a `check`, and the theory of order is kept for `js_close_ordered`.
No trigger sees a term that a `guard` or a `check` made, so each of their terms is also in the pattern.
-/
namespace Js

/-! ### Numbers -/

attribute [grind =] Num.add_one Num.lt_ofNat Num.numEq_ofNat Num.isInteger_ofNat Num.norm_ofNat
  Num.numEq_eq Num.norm_norm Num.max_lowest Num.min_highest
grind_pattern Num.ofNat_ordinary => Num.ofNat n
grind_pattern Num.toCount_literal => Num.ofNat n where is_value n
grind_pattern Num.toCount_cases => (Num.ofNat n).toCount where not_value n
grind_pattern Num.norm_negZero => Num.negZero
grind_pattern Num.norm_ordinary => a.norm
grind_pattern Num.norm_eq_nan => a.norm where guard a.norm = .nan
grind_pattern Num.minusOne_lt => Num.minusOne, Num.ofNat n
grind_pattern Num.minusOne_lt_of => Num.lt .minusOne a, a.isInteger
grind_pattern Num.minusOne_lt_of => Num.lt .minusOne a, Num.lt a (.ofNat 0)
grind_pattern Num.minusOne_ordinary => Num.minusOne
grind_pattern Num.lt_ordinary => Num.lt a b where guard Num.lt a b = true
grind_pattern Num.lt_toCount => Num.lt (.ofNat n) a, a.toCount, a.isInteger
grind_pattern Num.numEq_toCount => Num.numEq (.ofNat n) a, a.toCount, a.isInteger
grind_pattern Num.isFinite_ordinary => a.isFinite where guard a.isFinite = true
grind_pattern Num.isInteger_ordinary => a.isInteger
grind_pattern Num.add_comm => Num.add a b
grind_pattern Num.mul_comm => Num.mul a b
grind_pattern Num.min_comm => Num.min a b
grind_pattern Num.max_comm => Num.max a b

/-! ### Values -/

grind_pattern ascii_view => ascii a
grind_pattern bool_view => Val.bool b
grind_pattern bool_cases => Val.bool b where not_value b; b =/= asBool _
grind_pattern num_view => Val.num n
grind_pattern str_view => Val.str text
grind_pattern inherited_view => Val.inherited text
grind_pattern ofItems_view => ofItems cls xs
grind_pattern ofFields_view => ofFields cls fields
grind_pattern ofEntries_view => ofEntries entries
grind_pattern undefined_view => Val.undefined
grind_pattern undefined_unboxed => Val.undefined
grind_pattern null_view => Val.null
grind_pattern hole_view => Val.hole
grind_pattern eq_undefined => v.kind where guard v.kind = .undefined
grind_pattern eq_null => v.kind where guard v.kind = .null
grind_pattern bool_asBool => asBool v
grind_pattern num_asNum => asNum v
grind_pattern str_asStr => asStr v
attribute [grind =] key_norm norm_num norm_of_kind norm_norm

/-! ### Arrays and sets -/

attribute [grind =] size_append size_reverse among_noItems among_push among_append among_reverse
  append_push reverse_noItems reverse_push take_noItems take_push drop_noItems drop_push
  hasIndex_ofNat itemAt_noItems itemAt_push hasKey_noItems hasKey_push hasKey_append hasKey_setDelete
  setAdd_eq
grind_pattern size_noItems => noItems
grind_pattern size_push => push xs x
grind_pattern eq_noItems => size xs where guard size xs = 0
grind_pattern append_empty => append xs ys, noItems where guard ys = noItems
grind_pattern empty_append => append xs ys, noItems where guard xs = noItems
grind_pattern size_take => take xs n
grind_pattern take_all => take xs n, size xs, n.toCount where check size xs ≤ n.toCount
grind_pattern itemAt_beyond => itemAt xs n
grind_pattern among_take => Among x (take xs n)
grind_pattern among_drop => Among x (drop xs n)
grind_pattern among_itemAt => hasIndex xs n, itemAt xs n
grind_pattern allItems_among => allItems type xs, Among x xs where guard Among x xs
grind_pattern allItems_size => allItems type xs
grind_pattern among_hasKey => Among k pairs, hasKey pairs k.key

/-! ### Positions -/

attribute [grind =] Num.ofNat_add_zero Num.sub_zero Num.add_minusOne Num.trunc_ofNat size_setAt size_replicate hasIndex_minusOne
  itemAt_setAt itemAt_reverse itemAt_front setAt_push setAt_front reverse_setAt
grind_pattern Num.add_ofNat => Num.add (.ofNat a) (.ofNat b) where a =/= 1; b =/= 1; a =/= 0; b =/= 0
grind_pattern Prefix.small => Prefix seen xs, allItems type xs where guard allItems type xs = true
grind_pattern Num.sub_ofNat => Num.sub (.ofNat a) (.ofNat b)
grind_pattern Num.minusOne_add => Num.add .minusOne a
grind_pattern Num.extremes_ofNat => Num.min (.ofNat a) (.ofNat b)
grind_pattern Num.extremes_ofNat => Num.max (.ofNat a) (.ofNat b)
grind_pattern Num.Below.view => Num.Below a bound where guard Num.Below a bound
grind_pattern Num.below_ofNat => Num.Below (.ofNat n) bound where guard ¬Num.Below (.ofNat n) bound
grind_pattern itemAt_replicate => itemAt (replicate x n) m
grind_pattern take_setAt => take (setAt xs (.ofNat i) x) m
grind_pattern drop_setAt => drop (setAt xs (.ofNat i) x) m
grind_pattern size_drop => drop xs n
grind_pattern drop_none => drop xs n, n.toCount where guard n.toCount = 0
grind_pattern take_none => take xs n, n.toCount where guard n.toCount = 0
grind_pattern drop_all => drop xs n, size xs, n.toCount where check size xs ≤ n.toCount
grind_pattern Prefix.itemAt_next => Prefix (push seen x) xs, itemAt xs (.ofNat i)
grind_pattern Prefix.itemAt_backward => Prefix (push seen x) (reverse xs), itemAt xs (.ofNat i)
grind_pattern Prefix.itemAt_onward => Prefix (push seen x) (drop xs (.ofNat j)), itemAt xs (.ofNat i)
grind_pattern Prefix.take => Prefix seen xs, take xs n, n.toCount where check n.toCount = size seen
grind_pattern Starts.refl => Starts xs xs
grind_pattern Starts.push => Starts xs (push ys y)
grind_pattern Starts.take => Starts xs ys, take ys n

/-! ### Objects, maps and stores -/

attribute [grind =] fieldHas_noFields fieldGet_noFields fieldHas_fieldSet fieldGet_fieldSet fieldSet_fieldSet
  fieldMerge_noFields copy_fieldSet copy_fieldMerge
attribute [grind =] mapKeys_noEntries mapValues_noEntries mapPairs_noEntries lookup_noEntries lookup_mapSet
  mapKeys_mapSet mapSet_mapSet mapValues_mapSet mapPairs_mapSet lookup_mapDelete mapKeys_mapDelete
attribute [grind =] setOf_noItems valuesAt_noItems pairsAt_noItems setOf_push valuesAt_push pairsAt_push
attribute [grind =] storeGet_noWrites storeGet_storeSet storeSet_storeSet
grind_pattern fieldGet_absent => fieldGet fields key, fieldHas fields key
grind_pattern lookup_absent => lookup entries key, hasKey (mapKeys entries) key
grind_pattern mapValues_eq => mapValues entries, setOf ω noItems (mapKeys entries)
grind_pattern mapPairs_eq => mapPairs entries, setOf ω noItems (mapKeys entries)
grind_pattern among_fieldValues => fieldGet fields key, fieldValues fields
grind_pattern among_mapValues => lookup entries key, mapValues entries
attribute [grind =] firsts_noItems firsts_push fieldKeys_eq mapKeys_eq
grind_pattern among_fieldKeys => Among k (fieldKeys fields)
grind_pattern among_fieldPairs => Among p (fieldPairs fields)
grind_pattern among_mapPairs => Among p (mapPairs entries)
grind_pattern distinct_empty => distinctKeys keys where guard keys = noItems
attribute [grind =] fieldKeys_noFields
grind_pattern distinct_mapSet => distinctKeys (mapKeys (mapSet entries k v))
grind_pattern distinct_fieldSet => distinctKeys (fieldKeys (fieldSet fields name v))
attribute [grind =] placeOf_noItems placeOf_push
grind_pattern size_mapPairs => size (mapKeys entries), mapPairs entries
grind_pattern place_read => mapPairs entries, placeOf ω k start (mapKeys entries)
grind_pattern place_write => mapPairs (mapSet entries k v), placeOf ω k start (mapKeys entries)
grind_pattern keysOf_empty => KeysOf kind keys, noItems where guard keys = noItems
grind_pattern keysOf_mapSet => KeysOf kind (mapKeys (mapSet entries k v))

/-! ### For some programs only -/

namespace Records
scoped grind_pattern fieldHas_under => fieldSet (fieldSet fields name v) other w
scoped grind_pattern fieldSet_swap => fieldSet (fieldSet fields name v) other w, fieldHas fields other where
  guard fieldHas fields other = true
end Records

namespace Cursors
scoped grind_pattern take_take => take (take xs n) m where gen < 4
scoped grind_pattern drop_drop => drop (drop xs (.ofNat i)) (.ofNat j) where gen < 4
scoped grind_pattern itemAt_take => itemAt (take xs n) (.ofNat i) where gen < 4
scoped grind_pattern itemAt_drop => itemAt (drop xs (.ofNat i)) (.ofNat j) where gen < 4
scoped grind_pattern take_next => take xs (.ofNat i), take xs (.ofNat j) where check j = i + 1
scoped grind_pattern drop_next => drop xs (.ofNat i), Num.ofNat j where check j = i + 1; gen < 4
end Cursors

/-! ### Replaced on sight. These come last, or they would rewrite the triggers above.

They also rewrite each instance of a lemma, so a lemma that says the same as one of them has no effect. -/

attribute [grind unfold] is same strEq strLength Faithful Outcome.admits Next
attribute [grind norm] length_eq setHas_eq mapGet_eq mapHas_eq Num.isNaN_iff Num.isNegZero_iff
  Num.le_eq Num.neg_one asBool_bool asNum_num asStr_str ascii_inj ascii_eq_nil strAppend_assoc strAppend_nil
  nil_strAppend append_noItems noItems_append drop_zero reverse_reverse fieldMerge_single pair_eq

instance : Std.Associative strAppend := ⟨strAppend_assoc⟩
instance : Std.LawfulIdentity strAppend [] where
  left_id := nil_strAppend
  right_id := strAppend_nil

/-- Takes the steps that the goal spells out, which keeps the tests of other variables away from `grind`. -/
macro "js_unfold " "[" laws:Lean.Parser.Tactic.simpLemma,* "]" : tactic =>
  `(tactic| try simp only [$laws,*, asItems_ofItems, asFields_ofFields, asNum_num, asStr_str, asBool_bool,
    fieldGet_named, String.reduceEq, ↓reduceIte, Bool.false_eq_true, Bool.true_eq_false, false_implies, implies_true])

/-- Shows that what a loop started with can be added afterwards instead. -/
macro "js_accumulates " xs:ident " [" laws:Lean.Parser.Tactic.simpLemma,* "]" : tactic =>
  `(tactic| induction $xs:ident using push_induction <;> simp only [$laws,*, *] <;> grind (splits := 40) [= append_assoc])

/-- Closes a goal that needs no induction. -/
macro "js_close" : tactic =>
  `(tactic| grind (splits := 40) (ematch := 20) (gen := 20) (instances := 3000) -ring -funext -ext -linarith)

/-- The same, and slower, with the order of numbers and what equal keys say about values. -/
macro "js_close_ordered" : tactic =>
  `(tactic| grind (splits := 40) (ematch := 20) (gen := 20) (instances := 3000) -ring -funext -ext
    [= Num.min.eq_1, = Num.max.eq_1, = Num.lt_view, = Num.norm_eq, Num.val_eq_iff, → key_cases])

/-- For programs that update a property of an object. It costs time on every object literal. -/
macro "with_records " closer:tactic : tactic => `(tactic| open Js.Records in $closer:tactic)

/-- For programs that use up a list from one end, or update it in place. These laws can feed each other without end. -/
macro "with_cursors " closer:tactic : tactic => `(tactic| open Js.Cursors in $closer:tactic)

/-- The search's own theorem gets less work than the checker allows, so that a hopeless attempt ends soon. -/
macro "js_briefly " claim:command : command => `(set_option maxHeartbeats 70000 in $claim:command)

end Js
