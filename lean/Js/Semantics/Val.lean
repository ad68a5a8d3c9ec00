import Js.Semantics.Str
/-! JavaScript values as trees. An object carries its origin, so `=` also compares how objects are shared. -/
namespace Js

inductive Origin where
  /-- It existed before the call. An object that occurs twice has the same number both times. -/
  | input (id : Nat)
  /-- The call made it. The translator's ownership check ensures that it is referred to once. -/
  | fresh
  deriving DecidableEq

/-- The kinds of value that have an identity. A typed array has the number of its element type. -/
inductive Class where
  | symbol | function | array | typed (element : Nat) | set | map | object | bareObject | error | exotic
  deriving DecidableEq

inductive Kind where
  | undefined | null | hole | bool | num | bigInt | str | inherited | of (cls : Class)
  deriving DecidableEq

inductive Val where
  | undefined
  | null
  /-- A missing element of an array. -/
  | hole
  | bool (b : Bool)
  | num (n : Num)
  | bigInt (i : Int)
  | str (text : Str)
  /-- `Object.prototype[name]`, which a read from a dictionary can reach. -/
  | inherited (name : Str)
  | items (cls : Class) (origin : Origin) (items : List Val)
  | fields (cls : Class) (origin : Origin) (fields : List (Str × Val))
  | entries (cls : Class) (origin : Origin) (entries : List (Val × Val))
  /-- A symbol, a function or an exotic object. -/
  | hidden (cls : Class) (origin : Origin)

/-- The items of an array, a typed array or a `Set`. -/
abbrev Items := List Val
/-- The properties of an object, in enumeration order. -/
abbrev Fields := List (Str × Val)
/-- The entries of a `Map`, in insertion order. -/
abbrev Entries := List (Val × Val)

def Val.kind : Val → Kind
  | .undefined => .undefined
  | .null => .null
  | .hole => .hole
  | .bool _ => .bool
  | .num _ => .num
  | .bigInt _ => .bigInt
  | .str _ => .str
  | .inherited _ => .inherited
  | .items cls .. | .fields cls .. | .entries cls .. | .hidden cls _ => .of cls

def Val.origin : Val → Origin
  | .items _ origin _ | .fields _ origin _ | .entries _ origin _ | .hidden _ origin => origin
  | _ => .fresh

def is (kind : Kind) (v : Val) : Bool := v.kind = kind

def ofItems (cls : Class) (items : Items) : Val := .items cls .fresh items
def ofFields (cls : Class) (fields : Fields) : Val := .fields cls .fresh fields
def ofEntries (entries : Entries) : Val := .entries .map .fresh entries

def asBool : Val → Bool | .bool b => b | _ => false
def asNum : Val → Num | .num n => n | _ => .nan
def asStr : Val → Str | .str text => text | _ => []
def asItems : Val → Items | .items _ _ items => items | _ => []
def asFields : Val → Fields | .fields _ _ fields => fields | _ => []
def asEntries : Val → Entries | .entries _ _ entries => entries | _ => []

/-- All that SameValueZero sees of a value. -/
inductive Key where
  | undefined | null | hole | bool (b : Bool) | num (n : Num) | bigInt (i : Int) | str (text : Str)
  | inherited (name : Str) | object (origin : Origin)
  deriving DecidableEq

def Val.key : Val → Key
  | .undefined => .undefined
  | .null => .null
  | .hole => .hole
  | .bool b => .bool b
  | .num n => .num n.norm
  | .bigInt i => .bigInt i
  | .str text => .str text
  | .inherited name => .inherited name
  | .items _ origin _ | .fields _ origin _ | .entries _ origin _ | .hidden _ origin => .object origin

/-- SameValueZero. -/
def same (a b : Val) : Bool := a.key = b.key

/-- Turns -0 into 0, as `Set` and `Map` do. -/
def Val.norm : Val → Val | .num n => .num n.norm | v => v

end Js
