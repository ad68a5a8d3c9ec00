import Js.Semantics.Num
/-! Strings. -/
namespace Js

/-- UTF-16 code units, which need not be well formed. -/
abbrev Str := List UInt16

/-- A literal in ASCII. Any other is written as a list of units. -/
def ascii (text : String) : Str := text.toByteArray.data.toList.map UInt8.toUInt16

def strEq (a b : Str) : Bool := a = b
def strLt (a b : Str) : Bool := a < b
def strLength (text : Str) : Num := .ofNat text.length
def strAppend (a b : Str) : Str := a ++ b
def strTake (text : Str) (count : Num) : Str := text.take count.toCount
def strDrop (text : Str) (count : Num) : Str := text.drop count.toCount

/-- Every position at which `part` starts, ascending. -/
def occurrences (text part : Str) : List Nat :=
  (List.range (text.length + 1)).filter fun i => part.isPrefixOf (text.drop i)

def strIndexOf (text part : Str) (start : Num) : Num :=
  .ofPosition ((occurrences text part).find? (min start.toCount text.length ≤ ·))

def strLastIndexOf (text part : Str) : Num := .ofPosition (occurrences text part).getLast?

/-- The pieces between the separators, found from the left. `skip` units of a separator are still to be passed. -/
def pieces (separator : Str) : (text piece : Str) → (skip : Nat) → List Str
  | [], piece, _ => [piece]
  | _ :: rest, piece, skip + 1 => pieces separator rest piece skip
  | unit :: rest, piece, 0 =>
    if separator.isPrefixOf (unit :: rest) then piece :: pieces separator rest [] (separator.length - 1)
    else pieces separator rest (piece ++ [unit]) 0

def unitAt (text : Str) (index : Num) : Num := (index.toIndex.bind (text[·]?)).elim .nan (.ofNat ·.toNat)
def fromUnit (unit : Num) : Str := [unit.toInt32.toNat.toUInt16]

/-- The properties of `Object.prototype`. -/
def isInheritedName (key : Str) : Bool :=
  ["__proto__", "constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString",
    "toString", "valueOf", "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__"].any
    (ascii · = key)

/-- The number that a key names, if it is a canonical decimal below 2^32 - 1. Such keys enumerate first. -/
def arrayIndex (key : Str) : Option Nat :=
  let n := key.foldl (fun n unit => 10 * n + (unit.toNat - 48)) 0
  let decimal := key != [] && key.all (fun unit => 48 ≤ unit && unit ≤ 57)
  if decimal && (key == [48] || key.head? != some 48) && n < 4294967295 then some n else none

end Js
