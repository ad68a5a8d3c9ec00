//! TypeScript modules as CommonJS, by the real compiler.

use std::time::Duration;

use faithful_toolchain::{Program, Tool, Toolchain};

use crate::Error;

const SCRIPT: &str = r#"
const ts = require(process.argv[1]);
const compilerOptions = { target: "es2022", module: "commonjs", esModuleInterop: true };
const results = JSON.parse(require("fs").readFileSync(0, "utf8")).map((source) => {
  const { outputText, diagnostics: [first] } = ts.transpileModule(source, { compilerOptions, reportDiagnostics: true });
  if (first === undefined) return { Ok: outputText };
  const line = first.file.getLineAndCharacterOfPosition(first.start).line + 1;
  return { Err: `line ${line}: ${ts.flattenDiagnosticMessageText(first.messageText, " ")}` };
});
console.log(JSON.stringify(results));
"#;

/// For each source, its JavaScript or its first syntax error.
pub(crate) fn to_common_js(toolchain: &Toolchain, sources: &[&str]) -> Result<Vec<Result<String, String>>, Error> {
    let node = toolchain.command(Program::Node)?.args(["-e", SCRIPT]).arg(toolchain.typescript_library()?);
    let output = node.run(&serde_json::json!(sources).to_string(), Duration::from_secs(60))?;
    let detail = format!("it {}: {}", output.end, output.stderr.trim());
    let broken = faithful_toolchain::Error::Broken { tool: Tool::TypeScript, detail };
    Ok(serde_json::from_str(&output.stdout).map_err(|_| broken)?)
}
