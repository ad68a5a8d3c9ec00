//! These run the real Lean.
#![cfg(test)]

mod checker;
mod control;
mod primitives;
mod search;
mod theory;

use std::sync::LazyLock;

use faithful_ir::{Model, Overload, Parameter, Signature, Type};
use faithful_prover::Prover;
use faithful_toolchain::Toolchain;

static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| Toolchain::installed().unwrap());
static PROVER: LazyLock<Prover> = LazyLock::new(|| Prover::new(&TOOLCHAIN).unwrap());

fn model_of(types: &[Type]) -> Model {
    let parameter = |ty: &Type| Parameter { name: "x".into(), ty: ty.clone(), optional: false, rest: false };
    let overload = Overload { parameters: types.iter().map(parameter).collect(), result: Type::Any };
    let signature = Signature { overloads: vec![overload], definitions: vec![] };
    Model { signature, named: vec![], precondition: None, opaques: vec![], observed: vec![] }
}
