//! These tests check what is run and what is said. They assert no speed but one that differs a hundredfold.
#![cfg(test)]

mod generated;
mod samples;
mod timing;

use faithful_bench::{Bench, Error, Options, Sample, Subject};
use faithful_ir::{Named, Overload, Parameter, Script, Signature, Type};
use faithful_toolchain::Toolchain;

fn script(function: &str) -> Script {
    Script { source: format!("return {function};"), lines: Vec::new() }
}

fn toolchain() -> Toolchain {
    Toolchain::installed().unwrap()
}

/// A function of `xs`, on a sample.
#[derive(Default)]
struct Case<'a> {
    original: &'a str,
    sample: &'a str,
    named: &'a [Named],
    assume: Option<&'a str>,
    options: Options,
}

impl Case<'_> {
    fn prepare(self) -> Result<Bench, Error> {
        let xs = Parameter { name: "xs".into(), ty: Type::Any, optional: false, rest: false };
        let overloads = vec![Overload { parameters: vec![xs], result: Type::Any }];
        let subject = Subject {
            signature: &Signature { overloads, definitions: Vec::new() },
            original: &script(self.original),
            named: self.named,
            precondition: Some(&script(self.assume.unwrap_or("() => true"))),
            sample: Some(&Sample::parse(&toolchain(), self.sample, ".".as_ref())?),
        };
        Bench::prepare(&toolchain(), &subject, self.options)
    }
}

fn on(sample: &str, original: &str) -> Result<Bench, Error> {
    Case { original, sample, ..Case::default() }.prepare()
}

/// The description of the input, or why there is none.
fn said(prepared: Result<Bench, Error>) -> String {
    prepared.map_or_else(|error| error.to_string(), |bench| bench.input().arguments.join("\n"))
}
