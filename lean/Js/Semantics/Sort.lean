import Js.Semantics.Collections
/-!
What ECMA-262 promises of `sort`: if the comparator is consistent, the result is the stable sort. Otherwise nothing.
-/
namespace Js
variable {α : Type} (compare : α → α → Num)

/-- `a` must come after `b`. A NaN from the comparator counts as zero. -/
def after (a b : α) : Bool := Num.lt (.ofNat 0) (compare a b)

/-- On these items the comparator describes a total preorder. -/
def Consistent (xs : List α) : Prop :=
  ∀ a ∈ xs, ∀ b ∈ xs, after compare a b = Num.lt (compare b a) (.ofNat 0) ∧
    ∀ c ∈ xs, after compare a c → after compare a b ∨ after compare b c

/-- Before the first item that must come after it. -/
def insertSorted (x : α) : List α → List α
  | [] => [x]
  | y :: ys => if after compare y x then x :: y :: ys else y :: insertSorted x ys

def stableSort (xs : List α) : List α := xs.foldl (fun sorted x => insertSorted compare x sorted) []

/-- A model sorts positions. It gives the engine a table, with the comparator's answer for each pair of them. -/
def answer (table : Val) (i j : Val) : Num := asNum (itemAt (asItems (itemAt (asItems table) (asNum i))) (asNum j))

def positions (xs : Items) : Items := (List.range xs.length).map fun i => .num (.ofNat i)

def Sorts (engine : List Val → Val) : Prop :=
  ∀ table, Consistent (answer table) (positions (asItems table)) →
    asItems (engine [table]) = stableSort (answer table) (positions (asItems table))

end Js
