//! `faithful mcp`, driven by the official TypeScript client.

use std::process::Command;

use crate::{
    Repo,
    check::GUARDED,
    example,
    model::{ORIGINAL, TRUE_PROOF, rewrite},
};

#[test]
fn an_agent_gets_a_counterexample_and_a_proof_and_nothing_from_outside() {
    let outer = Repo::with(&[
        ("repo/clamp.ts", &example("clamp/original.ts")),
        ("repo/wrong.ts", &example("clamp/rewrite.ts")),
        ("repo/right.ts", GUARDED),
        ("repo/tags.ts", &example("tags.ts")),
        ("repo/change.ts", ORIGINAL),
        ("repo/changed.ts", &rewrite("return [items.length, after - before];")),
        ("repo/proof.lean", TRUE_PROOF),
        ("secret.ts", "export const secret = 'hunter2';\nexport const clamp = (): 'hunter2' => secret;\n"),
    ]);
    std::os::unix::fs::symlink("..", outer.path("repo/up")).unwrap();
    let server = outer.command(&[]);
    let mut client = Command::new("node");
    client.env_clear().envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
    client.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/commands/mcp-client.mjs"));
    let output = client.arg(server.get_program()).arg(outer.path("repo")).output().expect("the test needs Node");
    assert!(output.status.success(), "was `npm ci` run?\n{}", String::from_utf8_lossy(&output.stderr));
}
