//! How many inputs the tester and a fast-check property compare in a second of processor time, on the same pairs.

use std::{error::Error, fs, path::Path, time::Duration};

use faithful_difftest::{Budget, Session, Subject, Verdict};
use faithful_sandbox::{Compiler, Files, Target};
use faithful_toolchain::{Program, Toolchain};
use faithful_translate::Unit;
use itertools::Itertools;
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WARM_UP: u32 = 5000;
const INPUTS: u32 = 20_000;

/// The stages that cost the same whatever the budget, such as large inputs, cancel out between two searches.
fn tester(toolchain: &Toolchain, subject: &Subject) -> Result<f64> {
    let mut session = Session::start(toolchain)?;
    session.load(subject)?;
    let mut search = |inputs| -> Result<(f64, f64)> {
        let before = session.processor_time()?;
        match session.compare(&Budget { inputs, ..Budget::default() })? {
            Verdict::Agree(it) => Ok((it.inputs() as f64, (session.processor_time()? - before).as_secs_f64())),
            other => Err(format!("the pair does not agree: {other:?}").into()),
        }
    };
    search(WARM_UP)?;
    let (short, long) = (search(WARM_UP)?, search(WARM_UP + INPUTS)?);
    Ok((long.0 - short.0) / (long.1 - short.1))
}

fn fast_check(toolchain: &Toolchain, folder: &Path, subject: &Subject) -> Result<f64> {
    let sources = [Some(subject.original), subject.rewrite].map(|script| script.map(|it| &it.source));
    let pair = json!({ "signature": subject.signature, "sources": sources, "warmUp": WARM_UP, "inputs": INPUTS });
    let deno = toolchain.command(Program::Deno)?.args(["run", "--allow-read", "--no-lock", "property.ts"]);
    let output = deno.current_dir(folder).run(&pair.to_string(), Duration::from_secs(600))?;
    Ok(output.stdout.trim().parse().map_err(|_| format!("fast-check failed; was `npm ci` run?\n{}", output.stderr))?)
}

fn main() -> Result<()> {
    let toolchain = Toolchain::installed()?;
    let mut compiler = Compiler::start(&toolchain)?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches");
    let pairs: Vec<_> = fs::read_dir(folder.join("pairs"))?.map_ok(|entry| entry.path()).try_collect()?;
    let mut logarithms = 0.0;
    println!("{:22}{:>10}{:>12}{:>7}", "inputs a second", "faithful", "fast-check", "ratio");
    for pair in pairs.iter().sorted() {
        let file = pair.join("original.ts");
        let texts = [fs::read_to_string(&file)?, fs::read_to_string(pair.join("rewrite.ts"))?];
        let function = texts[0].split("export function ").nth(1).and_then(|rest| rest.split('(').next());
        let function = function.ok_or("the original exports no function")?;
        let script = |text| Unit::from_text("pair.ts", text, function).map(|unit| unit.script());
        let (original, rewrite) = (&script(&texts[0])?, &script(&texts[1])?);
        let target = Target { file, function: function.into(), files: Files::default() };
        let signature = &compiler.signature(&target)?.signature;
        let subject = Subject { signature, original, rewrite: Some(rewrite), named: &[], precondition: None };
        let (ours, theirs) = (tester(&toolchain, &subject)?, fast_check(&toolchain, &folder, &subject)?);
        let name = pair.file_name().unwrap_or_default().to_string_lossy();
        println!("{name:22}{ours:10.0}{theirs:12.0}{:7.1}", ours / theirs);
        logarithms += (ours / theirs).ln();
    }
    println!("{:44}{:7.1}", "geometric mean", (logarithms / pairs.len() as f64).exp());
    Ok(())
}
