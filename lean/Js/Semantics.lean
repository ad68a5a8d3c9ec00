import Js.Semantics.Claim
import Js.Semantics.Collections
import Js.Semantics.Loops
import Js.Semantics.Sort
/-!
# The trusted definitions

A claim mentions only what is defined under `Js.Semantics`. Each primitive of the IR has the function of the same
name here, and a test runs the two against each other.
-/
