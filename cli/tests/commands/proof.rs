//! An open goal goes out, and a proof comes back.

use crate::{Repo, assert_says, check::GUARDED, example, optimize::TAGS};

const CHECK: [&str; 5] = ["check", "original.ts", "rewrite.ts", "--fn", "clamp"];
const PROOF: &str = "goal/Proof.lean";
const BY_HAND: &str = "simp only [Claim, original, rewrite]\n  js_close";

#[test]
fn a_goal_is_finished_by_hand_and_only_a_right_proof_raises_the_label() {
    let repo = Repo::with(&[("original.ts", &example("clamp/original.ts")), ("rewrite.ts", GUARDED)]);
    let check = |more: &[&str], code| repo.json(&[&CHECK, more].concat(), code);
    let hand_out = || check(&["--proof-minutes", "0", "--goal", "goal"], 0);
    assert_eq!(hand_out()["goal"]["proof_file"], PROOF);
    let blank = repo.read(PROOF);
    let line = blank.lines().position(|line| line.contains("sorry")).unwrap() + 1;

    for (tactic, says) in [("sorry", "may not hold `sorry`"), ("exact True.intro", "Type mismatch")] {
        repo.write(PROOF, &blank.replace("sorry", tactic));
        let report = check(&["--proof", PROOF], 2);
        assert_eq!([&report["verdict"], &report["label"]], ["inconclusive", "verified-to-k"]);
        assert_says(&report["notes"][0], says);
        assert_eq!((&report["notes"][0]["file"], &report["notes"][0]["line"]), (&PROOF.into(), &line.into()));
    }

    let finished = blank.replace("sorry", BY_HAND).replace('\n', "\r\n");
    repo.write(PROOF, &finished);
    assert_eq!(check(&["--proof", PROOF], 0)["label"], "proved");
    hand_out();
    assert_eq!(repo.read(PROOF), finished, "someone's work is never overwritten");

    repo.write("rewrite.ts", &example("clamp/rewrite.ts"));
    assert_eq!(check(&["--proof", PROOF], 1)["label"], "not-proved");
}

#[test]
fn the_line_that_was_left_is_named_in_its_own_file() {
    let original = "export function twice(x: number): number {\n  const same = x;\n  return same + x;\n}";
    let rewrite = "import { half } from './half';\nexport const twice = (x: number): number => half(x);";
    let helper = "\n\n\nexport function half(x: number): number { return x / 0.5; }";
    let repo = Repo::with(&[("a.ts", original), ("b.ts", rewrite), ("half.ts", helper), ("taken/notes.txt", "")]);
    let report = repo.json(&["check", "a.ts", "b.ts", "--fn", "twice", "--proof-attempts", "1"], 0);
    assert_says(&report["notes"][0]["excerpt"], "x / 0.5");
    assert_says(&report["goal"]["lean"], "⊢");
    assert!(!repo.path(".faithful").exists(), "`check` writes nothing unless asked");

    let taken = repo.json(&["check", "a.ts", "b.ts", "--fn", "twice", "--proof-minutes", "0", "--goal", "taken"], 3);
    assert_eq!(taken["error"]["code"], "goal_not_empty");
}

#[test]
fn optimize_leaves_the_goal_even_when_it_delivers_nothing() {
    let repo = Repo::with(&[("tags.ts", &example("tags.ts"))]);
    repo.json(&["optimize", "tags.ts", "--fn", "uniqueTags", "--sample", TAGS, "--yes", "--proof-minutes", "0"], 2);
    assert_says(repo.read(".faithful/uniqueTags.goal/Model.lean"), "def Claim");
    assert!(!repo.path(".faithful/uniqueTags").exists());
}
