//! Agreed specs: disagreements, rulings, gaps, and a proof that a rewrite inherits.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use crate::{Ran, Repo, assert_says, example, optimize::TAGS};

const WITHIN: &str = "min <= result && result <= max";
const EXACT: &str = "\
import type { Unknown } from './elsewhere';
/** The nearest number within the bounds. */
export function spec(result: number, value: number, min: number, max: number): boolean {
\treturn result === (value < min ? min : value > max ? max : value);
}
";

/// Drafts what the file `draft` holds, and has nothing else to offer.
const MODEL: &str = "#!/bin/sh\ncase \"$(cat)\" in 'Write a spec'*) cat \"${0%/*}/draft\" ;; *) echo No. ;; esac\n";

impl Repo {
    fn spec(&self, function: &str, more: &[&str], code: i32) -> Value {
        self.json(&[&["spec", "code.ts", "--fn", function, "--no-proof"], more].concat(), code)
    }

    fn drafting(&self, draft: &str, args: &[&str]) -> Ran {
        self.write("draft", &format!("```ts\n{draft}\n```\n"));
        self.write("model", MODEL);
        fs::set_permissions(self.path("model"), fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = self.command(&[args, &["--backend", "command"]].concat());
        Ran::of(command.env("FAITHFUL_COMMAND", self.path("model")), "")
    }
}

#[test]
fn each_disagreement_waits_for_a_ruling_and_a_weak_spec_shows_its_gap() {
    let repo = Repo::with(&[("code.ts", &example("clamp/original.ts")), ("exact.ts", &EXACT.replace('\n', "\r\n"))]);
    let draft =
        format!("/** In range. */\nconst spec = (result: number, _: number, min: number, max: number) => {WITHIN};");
    let thrown = repo.drafting(&draft, &["spec", "code.ts", "--fn", "clamp", "--no-proof"]);
    assert_eq!(thrown.code, 2, "{thrown:?}");
    for part in ["In range.", "def spec", "throws RangeError", "--assume no-throw", ".draft.spec.ts"] {
        assert_says(&thrown.stdout, part);
    }

    let wrong = repo.spec("clamp", &["--predicate", WITHIN, "--assume", "no-throw"], 2);
    assert_says(&wrong["disagreement"]["shown"], "NaN");
    assert_eq!(wrong["disagreement"]["predicate"], "returns false");
    assert_eq!(wrong["disagreement"]["carve_outs"], json!(["finite"]));

    let rulings = ["--assume", "no-throw", "--assume", "finite", "--predicate"];
    let weak = repo.spec("clamp", &[&rulings[..], &[WITHIN]].concat(), 2);
    assert_eq!([&weak["agreed"], &weak["mutants"]["survivors"][0]["line"]], [&json!(false), &json!(3)]);
    assert_eq!(repo.spec("clamp", &[], 3)["error"]["code"], "no_spec");

    let fixed = repo.spec("clamp", &[&rulings[..], &["exact.ts"]].concat(), 0);
    assert_eq!([&fixed["label"], &fixed["assumptions"]], [&json!("not-proved"), &json!(["no-throw", "finite"])]);
    assert_says(&fixed["sentence"], "neither the function nor the spec to be wrong");
    let path = fixed["stored"].as_str().unwrap();
    let stored: Value = serde_json::from_str(&repo.read(path)).unwrap();
    assert_eq!(stored["words"], "The nearest number within the bounds.");
    assert_eq!([&stored["rulings"][0]["ruling"], &stored["rulings"][1]["ruling"]], ["precondition", "carve-out"]);

    // What is stored is challenged again, whatever its label says.
    repo.write(path, &repo.read(path).replace("not-proved", "proved"));
    repo.write("code.ts", &example("clamp/original.ts").replace("Math.min", "Math.max"));
    assert_eq!(repo.spec("clamp", &[], 2)["label"], "not-proved");
}

#[test]
fn a_spec_that_would_be_true_for_the_wrong_reason_is_not_agreed() {
    let code = "const SIZES = [1];\nexport const size = (x: number) => SIZES.length + x;\n\
                export function order(xs: string[]): void { xs.sort(); }\n";
    let repo = Repo::with(&[("code.ts", code)]);
    for (function, predicate, why) in [
        ("size", "Object.is(result, size(x))", "calls `size` itself"),
        ("size", "Math.random() < 2", "Math.random"),
        ("size", "const n = SIZES.push(2); const spec = (r: number, x: number) => Object.is(r, n + x);", "change what"),
        ("order", "xs.length >= 0", "writes to its arguments"),
        ("order", "const before = (xs: string[]) => xs.sort(); const spec = () => true;", "`before` writes"),
    ] {
        assert_says(&repo.spec(function, &["--predicate", predicate], 1)["reasons"][0]["message"], why);
    }
    let empty = repo.spec("size", &["--predicate", "false", "--assume", "x > 1", "--assume", "x < 0"], 2);
    assert_eq!(empty["reasons"][0]["code"], "unsatisfiable");
}

#[test]
fn a_proved_rewrite_inherits_the_theorem_and_verify_checks_it() {
    let guard = "  if (tags.includes(\"\")) throw new Error(\"empty tag\");\n  const unique";
    let repo = Repo::with(&[("tags.ts", &example("tags.ts").replace("  const unique", guard))]);
    let draft = "/** No tag is lost. */\nfunction spec(result: string[], tags: string[]) {\n  \
                 return tags.every((tag) => result.includes(tag));\n}";
    let optimize = ["optimize", "tags.ts", "--fn", "uniqueTags", "--sample", TAGS, "--out", "out", "--json"];
    let report = repo.drafting(draft, &[&optimize[..], &["--yes"]].concat()).json(0);
    assert_eq!([&report["label"], &report["assumptions"]], [&json!("proved"), &json!([])]);
    let inherited = &report["spec"]["inherited"];
    assert_eq!([&inherited["label"], &inherited["assumptions"]], [&json!("proved"), &json!(["no-throw"])]);
    assert_eq!(repo.provenance()["format"], 2);
    assert_eq!(repo.json(&["verify", "out"], 0)["spec"]["rewrite"], *inherited);

    let (from, to) = ("result.includes(tag))", "result.indexOf(tag) === 0)");
    let stronger = repo.copy().edit("spec.md", from, to).record(|provenance| {
        provenance["spec"]["predicate"] = provenance["spec"]["predicate"].as_str().unwrap().replace(from, to).into();
    });
    stronger.is_refused("the spec: it is not met");
    repo.copy().record(|provenance| provenance["format"] = 1.into()).is_refused("does not follow");
    repo.copy()
        .record(|provenance| provenance["spec"]["rewrite"]["assumptions"] = json!([]))
        .is_refused("does not follow");

    // The stored spec needs no model, and a rewrite that is not proved gains nothing from it.
    let unproved = repo.run(&[&optimize[..], &["--proof-attempts", "0"]].concat()).json(0);
    assert_eq!([&unproved["spec"]["label"], &unproved["spec"]["inherited"]], [&json!("proved"), &Value::Null]);
    assert_eq!([&repo.provenance()["format"], &repo.provenance()["spec"]], [&json!(1), &Value::Null]);
}
