import Js.Semantics
/-!
# Running a model

Values travel as natural numbers: a tag, then the parts, with a length before each list. No claim mentions this file.
-/
namespace Js.Wire

class Wire (α : Type) where
  write : α → List Nat
  read : StateT (List Nat) Option α
export Wire (write read)

variable {α β : Type} [Wire α] [Wire β]

instance : Wire Nat := ⟨([·]), fun | n :: rest => some (n, rest) | [] => none⟩
instance : Wire Bool := ⟨([·.toNat]), (· == (1 : Nat)) <$> read⟩
instance : Wire UInt16 := ⟨([·.toNat]), Nat.toUInt16 <$> read⟩
instance : Wire (α × β) := ⟨fun (a, b) => write a ++ write b, return (← read, ← read)⟩
instance : Wire (List α) := ⟨fun xs => xs.length :: xs.flatMap write, do (List.range (← read)).mapM fun _ => read⟩

instance : Wire Int where
  write i := write (decide (i < 0), i.natAbs)
  read := do let (neg, size) : Bool × Nat ← read; return if neg then -size else size

/-- The IEEE 754 pattern. -/
def bits (a : Num) : Nat :=
  if a.isNaN then 0x7ff8 <<< 48 else
  let steps := (a.val.num.natAbs <<< 1074) / a.val.den
  let exponent := steps.log2 - 52
  a.sign.toNat <<< 63 + exponent <<< 52 + steps >>> exponent

instance : Wire Num := ⟨([bits ·]), Num.ofBits <$> read⟩

instance : Wire Origin where
  write | .fresh => [0] | .input id => [id + 1]
  read := do match (← read : Nat) with | 0 => return .fresh | id + 1 => return .input id

def classes : List Class :=
  [.symbol, .function, .array, .set, .map, .object, .bareObject, .error, .exotic] ++ (List.range 9).map .typed

instance : Wire Class := ⟨([classes.idxOf ·]), do classes[(← read : Nat)]?⟩

partial def writeVal (v : Val) : List Nat :=
  let _ : Wire Val := ⟨writeVal, failure⟩
  match v with
  | .undefined => [0]
  | .null => [1]
  | .hole => [2]
  | .bool b => 3 :: write b
  | .num n => 4 :: write n
  | .bigInt i => 5 :: write i
  | .str text => 6 :: write text
  | .inherited name => 7 :: write name
  | .items cls origin items => 8 :: write (cls, origin, items)
  | .fields cls origin fields => 9 :: write (cls, origin, fields)
  | .entries cls origin entries => 10 :: write (cls, origin, entries)
  | .hidden cls origin => 11 :: write (cls, origin)

partial def readVal : StateT (List Nat) Option Val := do
  let tag : Nat ← read
  let _ : Wire Val := ⟨writeVal, readVal⟩
  match tag with
  | 0 => return .undefined
  | 1 => return .null
  | 2 => return .hole
  | 3 => .bool <$> read
  | 4 => .num <$> read
  | 5 => .bigInt <$> read
  | 6 => .str <$> read
  | 7 => .inherited <$> read
  | 8 => return .items (← read) (← read) (← read)
  | 9 => return .fields (← read) (← read) (← read)
  | 10 => return .entries (← read) (← read) (← read)
  | _ => return .hidden (← read) (← read)

instance : Wire Val := ⟨writeVal, readVal⟩

/-- A store is a function, so it is shown at each of the `origins` that it holds something for. -/
def writeDatum (origins : List Origin) : Datum → List Nat
  | .bool b => write b
  | .num n => write n
  | .str text => write text
  | .val v => write v
  | .items items => write items
  | .fields fields => write fields
  | .entries entries => write entries
  | .store store => write (origins.filterMap fun origin => (store.written origin).map (origin, ·))

/-- Calls with what they gave. Any other call returns `undefined`. -/
def recorded (table : List ((Nat × List Val) × Bool × Val)) : Opaques :=
  let table := table.map fun (call, ending) => (write call, ending)
  let ending id operands := (table.lookup (write (id, operands))).getD (false, .undefined)
  ⟨fun id operands => (ending id operands).2, fun id operands => (ending id operands).1⟩

/--
Where `Sorts` says what one of these functions returns, that replaces what was recorded. So a trial checks it against
V8. Consistency takes cubic time, and is looked at only if the two differ.
-/
def sorting (engines : List Nat) (ω : Opaques) : Opaques :=
  { ω with value := fun id operands => Id.run do
      let recorded := ω.value id operands
      let (true, [table]) := (engines.contains id, operands) | recorded
      let unsorted := positions (asItems table)
      let promised := stableSort (answer table) unsorted
      let _ : Decidable (Consistent (answer table) unsorted) := by unfold Consistent; infer_instance
      if write promised != write (asItems recorded) && Consistent (answer table) unsorted then ofItems .array promised
      else recorded }

/-- Answers each line of standard input, a trial, with whether its arguments are typed and with the outcome. -/
def serve (typed : (Nat → Val) → Bool) (programs : List (Opaques → (Nat → Val) → Outcome)) : IO Unit := do
  for line in ← (← IO.getStdin).lines do
    let some ((program, origins, arguments, table), []) :=
        (read : StateT _ _ (Nat × List Origin × List Val × _)) ((line.splitOn " ").map String.toNat!)
      | throw (.userError "a trial is malformed")
    let some program := programs[program]? | throw (.userError "a trial names no program")
    let argument i := arguments.getD i .undefined
    let outcome := program (recorded table) argument
    let answer := write (typed argument, outcome.diverges, outcome.stuck, outcome.throws, outcome.value) ++
      outcome.observed.flatMap (writeDatum origins)
    IO.println (" ".intercalate (answer.map toString))

end Js.Wire
