import Js.Lemmas.Entries
import Js.Lemmas.Fields
import Js.Lemmas.Loops
/-!
# What `grind` is told

A model names every loop, so goals are first-order. The search that picks the invariants is in Rust; here the lemmas
become triggers. Nothing imports `Lean`, which would quadruple the start-up time.
-/
namespace Js

/-! ### Numbers -/

attribute [grind =] Num.add_one Num.lt_ofNat Num.toCount_ofNat Num.isInteger_ofNat Num.norm_eq Num.min Num.max
grind_pattern Num.ofNat_ordinary => Num.ofNat n
grind_pattern Num.ofNat_inj => Num.ofNat a, Num.ofNat b
grind_pattern Num.minusOne_lt => Num.ofInt (-1), Num.ofNat n
grind_pattern Num.minusOne_ordinary => Num.ofInt (-1)
grind_pattern Num.lt_view => Num.lt a b
grind_pattern Num.val_eq_iff => a.val, b.val, a.norm
grind_pattern Num.lt_toCount => Num.lt (.ofNat n) a, a.toCount
grind_pattern Num.add_comm => Num.add a b
grind_pattern Num.mul_comm => Num.mul a b

/-! ### Values -/

grind_pattern ascii_inj => ascii a, ascii b
grind_pattern bool_view => Val.bool b
grind_pattern num_view => Val.num n
grind_pattern str_view => Val.str text
grind_pattern inherited_view => Val.inherited text
grind_pattern ofItems_view => ofItems cls xs
grind_pattern ofFields_view => ofFields cls fields
grind_pattern ofEntries_view => ofEntries entries
grind_pattern undefined_view => Val.undefined
grind_pattern null_view => Val.null
grind_pattern hole_view => Val.hole
grind_pattern bool_asBool => asBool v
grind_pattern num_asNum => asNum v
grind_pattern str_asStr => asStr v
attribute [grind =] key_norm norm_num norm_of_kind norm_norm
attribute [grind norm] kind_undefined kind_null kind_hole

/-! ### Arrays and sets -/

attribute [grind =] size_append size_reverse size_take among_noItems among_push among_append among_reverse
  append_noItems noItems_append
  append_push reverse_noItems reverse_push take_noItems take_push take_all drop_noItems drop_push itemAt_noItems
  itemAt_push itemAt_beyond hasKey_noItems hasKey_push hasKey_append hasKey_setDelete setAdd_eq
grind_pattern size_noItems => noItems
grind_pattern size_push => push xs x
grind_pattern eq_noItems => size xs
grind_pattern among_take => Among x (take xs n)
grind_pattern among_drop => Among x (drop xs n)
grind_pattern allItems_among => allItems type xs, Among x xs
grind_pattern among_itemAt => hasIndex xs n, itemAt xs n
grind_pattern allItems_size => allItems type xs
grind_pattern Prefix.itemAt => Prefix (push seen x) xs, itemAt xs (.ofNat (size seen))

/-! ### Objects, maps and stores -/

attribute [grind =] fieldHas_noFields fieldGet_noFields fieldGet_absent fieldHas_fieldSet fieldGet_fieldSet
  fieldSet_fieldSet fieldMerge_noFields copy_fieldSet copy_fieldMerge
attribute [grind =] mapKeys_noEntries mapValues_noEntries mapPairs_noEntries lookup_noEntries lookup_mapSet
  mapKeys_mapSet lookup_absent mapSet_mapSet mapValues_mapSet mapPairs_mapSet lookup_mapDelete mapKeys_mapDelete
attribute [grind =] storeGet_noWrites storeGet_storeSet storeSet_storeSet
grind_pattern among_fieldValues => fieldGet fields key, fieldValues fields
grind_pattern among_mapValues => lookup entries key, mapValues entries

/-! ### Replaced on sight. These come last, or they would rewrite the triggers above. -/

attribute [grind unfold] is same strEq strLength Faithful Outcome.admits Next
attribute [grind norm] length_eq hasIndex_ofNat setHas_eq mapGet_eq mapHas_eq Num.isNaN_iff Num.isNegZero_iff Num.numEq_eq Num.le_eq
  Num.neg_one
  asBool_bool asNum_num asStr_str ascii_inj ascii_eq_nil strAppend_assoc strAppend_nil nil_strAppend
  append_noItems noItems_append drop_zero reverse_reverse fieldMerge_single pair_eq

/-- Closes a goal that needs no induction. -/
macro "js_close" : tactic =>
  `(tactic| grind (splits := 60) (ematch := 20) (gen := 20) (instances := 3000) -ring -ac -funext -ext)

end Js
