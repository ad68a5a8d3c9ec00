import Js.Semantics.Collections
/-! What it means for a rewrite to be faithful. -/
namespace Js

/-- The functions that both sides share and the model leaves uninterpreted, by number. -/
structure Opaques where
  /-- What a call returns or throws. -/
  value : Nat → List Val → Val
  throws : Nat → List Val → Bool

/-- A value of any sort of the IR. -/
inductive Datum where
  | bool (b : Bool) | num (n : Num) | str (text : Str) | val (v : Val)
  | items (items : Items) | fields (fields : Fields) | entries (entries : Entries) | store (store : Store)

structure Outcome where
  diverges : Bool
  /-- JavaScript does something that the model does not describe. -/
  stuck : Bool
  throws : Bool
  /-- What is returned or thrown. -/
  value : Val
  /-- The writes to the arguments, and the calls of callbacks. -/
  observed : List Datum

/-- Unless the original never ends, neither side is stuck and a caller cannot tell them apart. -/
def Faithful (original rewrite : Outcome) : Prop :=
  original.diverges = false →
    rewrite.diverges = false ∧ original.stuck = false ∧ rewrite.stuck = false ∧
    original.throws = rewrite.throws ∧ original.value = rewrite.value ∧ original.observed = rewrite.observed

/-- A precondition rules out the arguments on which it returns `false`, throws or never ends. -/
def Outcome.admits (precondition : Outcome) : Bool :=
  precondition.stuck ||
    !(precondition.diverges || precondition.throws || (is .bool precondition.value && !asBool precondition.value))

/-- The items have a type, and are within the standing limit on the size of a collection. -/
def allItems (type : Val → Bool) (items : Items) : Bool := items.all type && items.length < 16777216

/-- No key occurs twice, as in any object or `Map`. -/
def distinctKeys (keys : Items) : Bool := (keys.map Val.key).Nodup

end Js
