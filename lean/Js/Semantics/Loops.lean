import Js.Semantics.Val
/-!
Loops. Their state is a tuple of the variables that they assign. A way out (`break`, `return`, `throw`) is a flag
in the state, and once a flag is set the step changes nothing.
-/
namespace Js
variable {σ : Type}

/-- Takes one step for each item, which it is given with its index. -/
def each (items : Items) (start : σ) (step : σ → Val → Num → σ) : σ :=
  items.zipIdx.foldl (fun state (item, index) => step state item (.ofNat index)) start

/-- The first state that is `over`, if there ever is one. -/
def settle (over : σ → Bool) (step : σ → σ) (state : σ) : Option σ :=
  if over state then some state else settle over step (step state)
partial_fixpoint

/-- Whether the loop diverges, and otherwise its last state. A loop that control does not reach is not run. -/
def loop (reached : Bool) (start : σ) (over : σ → Bool) (step : σ → σ) : Bool × σ :=
  if reached then (settle over step start).elim (true, start) (false, ·) else (false, start)

end Js
