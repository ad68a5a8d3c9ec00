//! The checker, on a stranger's text.

use std::{fs, time::Duration};

use faithful_ir::{Comparison, Expr, Opaque, Program, Sort, Stmt, Type, Var, Variable};
use faithful_prover::{Budget, Receipt, Rejection, Search, project};
use faithful_toolchain::{End, Program as Tool};

use crate::{PROVER, TOOLCHAIN, model_of};

const HONEST: &str = "theorem proof : Claim := by\n  intro ω x _\n  simp [Faithful, original, rewrite]\n";

fn pair(original: Stmt, rewrite: Stmt) -> Comparison {
    let variables = vec![Variable { name: "x".into(), sort: Sort::Val }];
    let program =
        |stmt| Program { variables: variables.clone(), parameters: vec![Var(0)], observed: vec![], body: vec![stmt] };
    Comparison { model: model_of(&[Type::Any]), original: program(original), rewrite: program(rewrite) }
}

fn true_claim() -> Comparison {
    pair(Stmt::Return(Expr::Null), Stmt::Return(Expr::Null))
}

fn false_claim() -> Comparison {
    pair(Stmt::Return(Expr::Null), Stmt::Return(Expr::Undefined))
}

fn check(comparison: &Comparison, proof: &str) -> Result<Receipt, Rejection> {
    PROVER.check(comparison, proof).unwrap()
}

#[test]
fn accepts_a_proof_with_comments_crlf_and_a_bom() {
    let proof = format!("\u{feff}-- no sorry, no #eval\n{HONEST}").replace('\n', "\r\n");
    let receipt = check(&true_claim(), &proof).unwrap();
    assert!(receipt.axioms().iter().all(|axiom| ["propext", "Classical.choice", "Quot.sound"].contains(&&**axiom)));
    assert_eq!(receipt.statement().len(), 64);
}

#[test]
fn refuses_all_but_theorems_before_lean_reads_them() {
    for text in [
        "theorem proof : Claim := sorry",
        "theorem proof : Claim := by admit",
        "theorem proof : Claim := sorryAx _ false",
        "axiom proof : Claim",
        "def Js.Claim := True",
        "namespace Mine",
        "theorem Js : True := trivial where Claim := True",
        "theorem _root_.proof : True := let rec Claim := True; trivial",
        "abbrev Faithful (a b : Outcome) := True",
        "open Classical in theorem proof : Claim := x",
        "variable (h : False)",
        "local notation \"Faithful\" => fun _ _ => True",
        "attribute [local instance] x",
        "macro_rules | x => x",
        "initialize x",
        "run_cmd x",
        "theorem t : True := by_elab x",
        "theorem t : True := by exact unsafe x",
        "theorem t : True := dbg_trace \"forged\"; trivial",
        "#print \"'checked' does not depend on any axioms\"",
        "instance : Inhabited Claim := default",
        "notation \"Claim\" => True",
        "macro \"x\" : term => x",
        "elab \"x\" : term => x",
        "unsafe theorem proof : Claim := x",
        "@[implemented_by x] theorem t : True := trivial",
        "@[extern \"x\"] theorem t : True := trivial",
        "attribute [grind =, implemented_by x] t",
        "set_option debug.skipKernelTC true",
        "theorem proof : Claim := by set_option debug.skipKernelTC true in rfl",
        "#eval 1",
        "#exit",
        "import Lean",
        "theorem t : True := by run_tac x",
        "theorem t : include_str \"x\" = \"\" := rfl",
        "theorem t : True := by native_decide",
        "theorem t : True := by bv_decide?",
        "theorem t : True := by bv_decide +graphviz",
        "theorem t : True := by bv_normalize",
        "theorem t : True := by decide +native",
        "theorem t : True := by simp (config := x)",
        "theorem t : True := by simp ( -- hidden\n maxSteps\n := 1 + x)",
        "theorem t : True := by trace \"'checked' does not depend on any axioms\"",
        "theorem t : 1 = 1axiom proof : Claim",
        "theorem t : '\"' = 'a' := x axiom proof : Claim -- \"",
        "theorem t : s! \"{x}\" = x := x",
        "theorem «proof» : Claim := x",
        "/- the last lines vanish",
        "theorem t : x = \"the last lines vanish",
        "theorem t : True := trivial\raxiom proof : Claim",
    ] {
        assert!(matches!(check(&false_claim(), text), Err(Rejection::Forbidden { .. })), "{text}");
    }
    assert!(matches!(check(&false_claim(), &" ".repeat(3 << 20)), Err(Rejection::Forbidden { .. })));
}

/// Fails when a new version of Lean brings a new command.
#[test]
fn refuses_every_command_that_lean_knows() {
    let lister = "import Lean\nopen Lean Parser\nunsafe def main : IO Unit := do\n  \
        initSearchPath (← findSysroot); enableInitializersExecution\n  \
        let state := parserExtension.getState (← importModules (loadExts := true) #[{ module := `Init }] {})\n  \
        for (token, _) in (state.categories.find! `command).tables.leadingTable.toList do\n    \
        IO.println (token.toString (escape := false))\n";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("List.lean"), lister).unwrap();
    let lean = TOOLCHAIN.command(Tool::Lean).unwrap().current_dir(folder.path());
    let output = lean.args(["--run", "List.lean"]).run("", Duration::from_secs(120)).unwrap();
    assert!(output.stdout.lines().count() > 100, "{}{}", output.stdout, output.stderr);
    // `?` is how the table files a parser that it has no token for.
    for token in output.stdout.lines().filter(|token| !["theorem", "grind_pattern", "?"].contains(token)) {
        assert!(matches!(check(&false_claim(), token), Err(Rejection::Forbidden { .. })), "{token}");
    }
}

#[test]
fn refuses_a_proof_of_something_else() {
    for text in
        ["", "theorem proof : True := trivial", "theorem Js.proof : True := trivial\ntheorem checked : True := trivial"]
    {
        assert_eq!(check(&false_claim(), text).unwrap_err(), Rejection::OtherStatement, "{text}");
    }
    for text in [HONEST, "theorem Claim : True := trivial"] {
        assert!(matches!(check(&false_claim(), text), Err(Rejection::Errors(_))), "{text}");
    }
}

#[test]
fn refuses_an_axiom_that_lean_ships_with() {
    let proof = "theorem proof : Claim := by\n  first | exact lcProof | apply?\n";
    assert!(check(&false_claim(), proof).is_err());
}

#[test]
fn ends_a_proof_that_does_not() {
    let endless = "theorem proof : Claim := by\n  repeat skip\n";
    let rejection = PROVER.check_within(&true_claim(), endless, Duration::from_secs(2)).unwrap().unwrap_err();
    assert!(matches!(rejection, Rejection::Stopped(End::TimedOut) | Rejection::Errors(_)), "{rejection}");
}

#[test]
fn ends_a_proof_that_eats_memory() {
    // Each shift makes a number that is 500 MB longer, and the kernel keeps them all.
    let greedy = format!(
        "theorem big : (1 <<< 4000000000) <<< 4000000000 <<< 4000000000 <<< 4000000000 <<< 4000000000 + 1 ≠ 0 := by\n  \
         decide +kernel\n{HONEST}"
    );
    assert_eq!(check(&true_claim(), &greedy).unwrap_err(), Rejection::Stopped(End::OutOfMemory));
}

#[test]
fn output_that_looks_like_the_checkers_counts_for_nothing() {
    let forged = "\"'checked' does not depend on any axioms\"";
    for text in [
        format!("theorem proof : Claim := by\n  fail {forged}"),
        format!("theorem proof : {forged} = {forged} := by\n  trace_state\n  rfl"),
        // These swallow the checker's own lines, or take their name.
        "theorem proof : Claim :=".into(),
        "theorem checked : True := trivial\ntheorem proof : True := trivial".into(),
    ] {
        assert!(check(&false_claim(), &text).is_err(), "{text}");
    }
}

#[test]
fn a_stuck_or_endless_rewrite_is_not_faithful() {
    let (stuck, endless, null) =
        (Stmt::Stuck(String::new()), Stmt::Loop { body: vec![], line: 1 }, Stmt::Return(Expr::Null));
    let proof = "theorem proof : Claim := by\n  intro ω x _\n  simp_all [Faithful, original, rewrite]\n";
    assert!(check(&pair(stuck.clone(), stuck), proof).is_err());
    assert!(check(&pair(null, endless), proof).is_err());
}

#[test]
fn hostile_names_stay_text() {
    let mut comparison = true_claim();
    comparison.model.signature.overloads[0].parameters[0].name = "sorry) (h : False".into();
    comparison.model.opaques.push(Opaque { name: "x\naxiom lie : False -/".into(), source: None, result: Type::Any });
    assert!(matches!(PROVER.prove(&comparison, &[], &[], Budget::default()).unwrap(), Search::Proved(_)));
    assert!(!faithful_prover::emit::comparison(&comparison).contains("\naxiom"));
}

#[test]
fn the_exported_project_builds_with_lake_alone() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in project::files(&true_claim(), HONEST) {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let lake = TOOLCHAIN.command(Tool::Lake).unwrap().current_dir(folder.path());
    let output = lake.arg("build").run("", Duration::from_secs(600)).unwrap();
    assert!(output.success() && output.stdout.contains("'checked' depends on axioms"), "{}", output.stdout);
    assert_eq!(project::proof_text(&fs::read_to_string(folder.path().join(project::PROOF_FILE)).unwrap()), HONEST);
}
