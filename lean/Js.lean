import Js.Semantics
import Js.Tactics
import Js.Theory.Tactics
import Js.Wire
