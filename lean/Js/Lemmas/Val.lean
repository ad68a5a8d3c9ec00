import Js.Lemmas.Num
import Js.Semantics.Collections
/-! Boxing, kinds and keys. -/
namespace Js
variable (v w : Val) (b : Bool) (n : Num) (text : Str) (cls : Class) (xs : Items) (fields : Fields) (entries : Entries)

theorem ascii_inj (a b : String) : ascii a = ascii b ↔ a = b := by
  refine ⟨fun h => ?_, congrArg _⟩
  have := (List.map_inj_right fun _ _ => UInt8.toUInt16_inj.1).1 h
  exact String.toByteArray_inj.1 (ByteArray.ext (Array.toList_inj.1 this))

theorem ascii_eq_nil (a : String) : ascii a = [] ↔ a = "" := ascii_inj a ""

open Classical in
/-- Tells literals apart by congruence, without a lemma for each pair of them. -/
noncomputable def spelling : String := if h : ∃ a, ascii a = text then h.choose else ""

theorem spelling_ascii (a : String) : spelling (ascii a) = a := by
  have h : ∃ b, ascii b = ascii a := ⟨a, rfl⟩
  rw [spelling, dif_pos h]
  exact (ascii_inj ..).1 h.choose_spec

theorem ascii_view (a : String) : spelling (ascii a) = a ∧ spelling [] = "" := ⟨spelling_ascii a, spelling_ascii ""⟩

theorem strAppend_assoc (a b c : Str) : strAppend (strAppend a b) c = strAppend a (strAppend b c) :=
  List.append_assoc ..
theorem strAppend_nil : strAppend text [] = text := List.append_nil _
theorem nil_strAppend : strAppend [] text = text := rfl

theorem asBool_bool : asBool (.bool b) = b := rfl
theorem asNum_num : asNum (.num n) = n := rfl
theorem asStr_str : asStr (.str text) = text := rfl
theorem asItems_ofItems : asItems (ofItems cls xs) = xs := rfl
theorem asFields_ofFields : asFields (ofFields cls fields) = fields := rfl

theorem bool_view : (Val.bool b).kind = .bool ∧ (Val.bool b).key = .bool b ∧ asBool (.bool b) = b := ⟨rfl, rfl, rfl⟩
theorem bool_cases : Val.bool b = if b then .bool true else .bool false := by cases b <;> rfl
theorem num_view : (Val.num n).kind = .num ∧ (Val.num n).key = .num n.norm ∧ asNum (.num n) = n := ⟨rfl, rfl, rfl⟩
theorem str_view : (Val.str text).kind = .str ∧ (Val.str text).key = .str text ∧ asStr (.str text) = text :=
  ⟨rfl, rfl, rfl⟩
theorem inherited_view : (Val.inherited text).kind = .inherited := rfl
theorem ofItems_view : (ofItems cls xs).kind = .of cls ∧ asItems (ofItems cls xs) = xs := ⟨rfl, rfl⟩
theorem ofFields_view : (ofFields cls fields).kind = .of cls ∧ asFields (ofFields cls fields) = fields := ⟨rfl, rfl⟩
theorem ofEntries_view : (ofEntries entries).kind = .of .map ∧ asEntries (ofEntries entries) = entries := ⟨rfl, rfl⟩

theorem eq_undefined (h : v.kind = .undefined) : v = .undefined := by cases v <;> first | rfl | cases h
theorem eq_null (h : v.kind = .null) : v = .null := by cases v <;> first | rfl | cases h
theorem undefined_view : Val.undefined.kind = .undefined ∧ Val.undefined.key = .undefined := ⟨rfl, rfl⟩
theorem undefined_unboxed : asBool .undefined = false ∧ asNum .undefined = .nan ∧ asStr .undefined = [] ∧
    asItems .undefined = noItems ∧ asFields .undefined = noFields ∧ asEntries .undefined = noEntries := by
  and_intros <;> rfl
theorem null_view : Val.null.kind = .null ∧ Val.null.key = .null := ⟨rfl, rfl⟩
theorem hole_view : Val.hole.kind = .hole := rfl

theorem bool_asBool (h : v.kind = .bool) : .bool (asBool v) = v := by cases v <;> first | rfl | cases h
theorem num_asNum (h : v.kind = .num) : .num (asNum v) = v := by cases v <;> first | rfl | cases h
theorem str_asStr (h : v.kind = .str) : .str (asStr v) = v := by cases v <;> first | rfl | cases h

/-- Values with one key are equal, unless they are numbers or objects. -/
theorem key_cases (h : v.key = w.key) :
    v = w ∨ (v.kind = .num ∧ w.kind = .num ∧ (asNum v).norm = (asNum w).norm) ∨
      ∃ c d, v.kind = .of c ∧ w.kind = .of d ∧ v.origin = w.origin := by
  cases v <;> cases w <;> simp_all [Val.key, Val.kind, asNum, Val.origin]

theorem key_norm : v.norm.key = v.key := by cases v <;> simp [Val.norm, Val.key, Num.norm_norm]
theorem norm_num : (Val.num n).norm = .num n.norm := rfl
theorem norm_of_kind (h : v.kind ≠ .num) : v.norm = v := by cases v <;> first | rfl | exact absurd rfl h
theorem norm_norm : v.norm.norm = v.norm := by cases v <;> simp [Val.norm, Num.norm_norm]

end Js
