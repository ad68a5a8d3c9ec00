//! A difference as the user sees it, with a test to keep.

use faithful_difftest::{Aspect, Difference, Probe};
use serde_json::json;

use crate::{Counterexample, tree::Function};

pub(crate) fn describe(rewrite: &Function, difference: Difference) -> Counterexample {
    let test = vitest(&rewrite.file, &rewrite.name, &difference);
    Counterexample {
        shown: difference.shown.iter().map(|arguments| format!("{}({arguments})", rewrite.name)).collect(),
        calls: difference.calls,
        original: difference.original,
        rewrite: difference.rewrite,
        difference: difference.point,
        admitted_by: difference.admitted_by.iter().map(|named| named.name().into()).collect(),
        test,
    }
}

/// For a file beside the function's. It passes on the original, and fails on the rewrite.
fn vitest(file: &str, name: &str, difference: &Difference) -> String {
    let file = file.rsplit('/').next().unwrap_or(file);
    let module = json!(format!("./{}", file.strip_suffix(".ts").or(file.strip_suffix(".tsx")).unwrap_or(file)));
    let (import, callee) = match name.split_once('.') {
        // An instance method takes `this` as its first argument.
        Some((class, method)) => (
            format!("{{ {class} }}"),
            format!(
                "({name} ?? ((self, ...rest) => {class}.prototype.{method}.apply(Object.setPrototypeOf(self, {class}.prototype), rest)))"
            ),
        ),
        None if name == "default" => ("subject".into(), "subject".into()),
        None => (format!("{{ {name} }}"), name.into()),
    };
    let body: String = assertions(&callee, difference).iter().map(|line| format!("  {line}\n")).collect();
    let title = json!(format!("{name} behaves as before the rewrite"));
    format!(
        "import {{ expect, test }} from \"vitest\";\nimport {import} from {module};\n\ntest({title}, () => {{\n{body}}});\n"
    )
}

fn assertions(callee: &str, difference: &Difference) -> Vec<String> {
    let Difference { calls, shown, original, rewrite, aspect, expected, probe, .. } = difference;
    let thrown = original.strip_prefix("throws ");
    let plain_result = matches!(aspect, Aspect::Result | Aspect::Ending);
    let primitive = expected.as_ref().filter(|value| plain_result && !value.contains(['[', '{', '(']));
    let only_original_throws = thrown.is_some() && !rewrite.starts_with("throws");
    let probe = probe.as_ref().filter(|_| primitive.is_none() && !only_original_throws);

    // What is shown may be abridged, or name shared objects.
    let spelt_out = shown.first().filter(|arguments| *calls == format!("[[{arguments}]]"));
    let (mut lines, call) = match (spelt_out, probe) {
        (Some(arguments), None) => (vec![], format!("{callee}({arguments})")),
        (Some(arguments), Some(_)) => (vec![format!("const args: any = [{arguments}];")], format!("{callee}(...args)")),
        (None, _) if shown.len() == 1 => (vec![format!("const [args]: any = {calls};")], format!("{callee}(...args)")),
        (None, _) => {
            let earlier = format!("for (const earlier of calls) try {{ {callee}(...earlier); }} catch {{}}");
            (
                vec![format!("const calls: any = {calls};"), "const args = calls.pop();".into(), earlier],
                format!("{callee}(...args)"),
            )
        }
    };
    match (probe, thrown, expected) {
        (Some(Probe { actual, expected }), ..) => {
            lines.push(match thrown {
                Some(_) => {
                    format!("let result: any;\n  try {{ result = {call}; }} catch (error) {{ result = error; }}")
                }
                None => format!("const result: any = {call};"),
            });
            lines.push(format!("expect({actual}).toBe({expected});"));
        }
        (None, Some(error), _) => {
            let class = error.split_once('(').map(|(class, _)| class).filter(|class| BUILT_IN_ERRORS.contains(class));
            lines.push(format!("expect(() => {call}).toThrow({});", class.unwrap_or_default()));
        }
        (None, None, Some(value)) => {
            let matcher = if primitive.is_some() { "toBe" } else { "toStrictEqual" };
            lines.push(format!("expect({call}).{matcher}({value});"));
        }
        (None, None, None) => lines.push(format!("expect(() => {call}).not.toThrow();")),
    }
    lines
}

const BUILT_IN_ERRORS: [&str; 5] = ["Error", "RangeError", "SyntaxError", "TypeError", "URIError"];
