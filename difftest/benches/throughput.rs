//! How many inputs the tester and a fast-check property compare in a second of processor time, on the same pairs.

use std::{error::Error, fs, path::Path, time::Duration};

use faithful_difftest::{Budget, Pace, Session, Subject};
use faithful_sandbox::{Compiler, Files, Target};
use faithful_toolchain::{Program, Toolchain};
use faithful_translate::Unit;
use itertools::Itertools;
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WARM_UP: u32 = 5000;
const INPUTS: u32 = 20_000;

fn tester(toolchain: &Toolchain, subject: &Subject) -> Result<Pace> {
    let mut session = Session::start(toolchain)?;
    session.load(subject)?;
    Ok(session.pace(&Budget { inputs: WARM_UP, ..Budget::default() }, INPUTS)?)
}

fn fast_check(toolchain: &Toolchain, folder: &Path, subject: &Subject) -> Result<Pace> {
    let sources = [Some(subject.original), subject.rewrite].map(|script| script.map(|it| &it.source));
    let pair = json!({ "signature": subject.signature, "sources": sources, "warmUp": WARM_UP, "inputs": INPUTS });
    let deno = toolchain.command(Program::Deno)?.args(["run", "--allow-read", "--no-lock", "property.ts"]);
    let output = deno.current_dir(folder).run(&pair.to_string(), Duration::from_secs(600))?;
    let failed = |_| format!("fast-check failed; was `npm ci` run?\n{}", output.stderr);
    Ok(serde_json::from_str(&output.stdout).map_err(failed)?)
}

fn main() -> Result<()> {
    let toolchain = Toolchain::installed()?;
    let mut compiler = Compiler::start(&toolchain)?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches");
    let pairs: Vec<_> = fs::read_dir(folder.join("pairs"))?.map_ok(|entry| entry.path()).try_collect()?;
    let mut logarithms = 0.0;
    println!("{:22}{:>10}{:>12}{:>7}   mean sizes", "inputs a second", "faithful", "fast-check", "ratio");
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
        let ratio = ours.inputs / theirs.inputs;
        println!("{name:22}{:10.0}{:12.0}{ratio:7.2}{:7.0}{:6.0}", ours.inputs, theirs.inputs, ours.size, theirs.size);
        logarithms += ratio.ln();
    }
    println!("{:44}{:7.2}", "geometric mean", (logarithms / pairs.len() as f64).exp());
    Ok(())
}
