import Js.Semantics
import Js.Tactics
import Js.Wire
