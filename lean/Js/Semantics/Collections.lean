import Js.Semantics.Val
/-! Arrays, sets, objects, maps and stores. All are values: an update gives a new one. -/
namespace Js

/-! ### Arrays -/

def noItems : Items := []
def length (xs : Items) : Num := .ofNat xs.length
def hasIndex (xs : Items) (index : Num) : Bool := index.toIndex.any (· < xs.length)
def itemAt (xs : Items) (index : Num) : Val := (index.toIndex.bind (xs[·]?)).getD .undefined
def setAt (xs : Items) (index : Num) (x : Val) : Items := index.toIndex.elim xs (xs.set · x)
def push (xs : Items) (x : Val) : Items := xs ++ [x]
def append (xs ys : Items) : Items := xs ++ ys
def take (xs : Items) (count : Num) : Items := xs.take count.toCount
def drop (xs : Items) (count : Num) : Items := xs.drop count.toCount
def reverse (xs : Items) : Items := xs.reverse
def replicate (x : Val) (count : Num) : Items := .replicate (min count.toCount 16777216) x

def strSplit (text separator : Str) : Items :=
  (if separator = [] then text.map ([·]) else pieces separator text [] 0).map .str

def pair (key value : Val) : Val := ofItems .array [key, value]

/-! ### Sets -/

def setHas (xs : Items) (x : Val) : Bool := xs.any (same · x)
def setAdd (xs : Items) (x : Val) : Items := if setHas xs x then xs else push xs x.norm
def setDelete (xs : Items) (x : Val) : Items := xs.filter (!same · x)

/-! ### Objects -/

def noFields : Fields := []
def fieldHas (fields : Fields) (key : Str) : Bool := fields.any (·.1 = key)
def fieldGet (fields : Fields) (key : Str) : Val := (fields.find? (·.1 = key)).elim .undefined (·.2)

/-- Whether a new `key` enumerates before `other`. -/
def precedes (key other : Str) : Bool :=
  (arrayIndex key).any fun i => (arrayIndex other).all fun j => i < j

def fieldInsert (key : Str) (value : Val) : Fields → Fields
  | [] => [(key, value)]
  | field :: rest =>
    if precedes key field.1 then (key, value) :: field :: rest else field :: fieldInsert key value rest

def fieldReplace (key : Str) (value : Val) : Fields → Fields
  | [] => []
  | field :: rest => if field.1 = key then (key, value) :: rest else field :: fieldReplace key value rest

def fieldSet (fields : Fields) (key : Str) (value : Val) : Fields :=
  if fieldHas fields key then fieldReplace key value fields else fieldInsert key value fields

def fieldDelete (fields : Fields) (key : Str) : Fields := fields.filter (·.1 ≠ key)
def fieldMerge (fields more : Fields) : Fields := more.foldl (fun all field => fieldSet all field.1 field.2) fields
def fieldKeys (fields : Fields) : Items := fields.map (.str ·.1)
def fieldValues (fields : Fields) : Items := fields.map (·.2)
def fieldPairs (fields : Fields) : Items := fields.map fun field => pair (.str field.1) field.2

/-! ### Maps -/

def noEntries : Entries := []
def mapHas (entries : Entries) (key : Val) : Bool := entries.any (same ·.1 key)
def mapGet (entries : Entries) (key : Val) : Val := (entries.find? (same ·.1 key)).elim .undefined (·.2)

def mapSet : Entries → (key value : Val) → Entries
  | [], key, value => [(key.norm, value)]
  | entry :: rest, key, value => if same entry.1 key then (entry.1, value) :: rest else entry :: mapSet rest key value

def mapDelete (entries : Entries) (key : Val) : Entries := entries.filter (!same ·.1 key)
def mapKeys (entries : Entries) : Items := entries.map (·.1)
def mapValues (entries : Entries) : Items := entries.map (·.2)
def mapPairs (entries : Entries) : Items := entries.map fun entry => pair entry.1 entry.2

/-! ### Stores -/

/-- What has been written to one property, or to the contents, of input objects. -/
structure Store where
  written : Origin → Option Val

def noWrites : Store := ⟨fun _ => none⟩
def storeGet (store : Store) (object unwritten : Val) : Val := (store.written object.origin).getD unwritten
def storeSet (store : Store) (object value : Val) : Store :=
  ⟨fun origin => if origin = object.origin then some value else store.written origin⟩

end Js
