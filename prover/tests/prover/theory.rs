//! Pairs that rest on sorting, bisection, exact arithmetic or bit vectors.

use faithful_ir::{Contents, Ending, Kind, Opaque, OpaqueCall, OpaqueId, Origin, Outcome, Trial, Value};
use faithful_prover::{Budget, Conformance, Search};

use crate::{
    PROVER,
    search::{comparison, folder, outcomes},
};

#[test]
fn proves_the_pairs_that_need_a_theory() {
    let open: Vec<_> = outcomes("theory").into_iter().filter(|(_, reason)| reason.is_some()).collect();
    assert!(open.is_empty(), "{open:#?}");
}

#[test]
fn trusts_the_compiler_only_where_the_kernel_alone_fails() {
    let trusts_compiler = |name: &str| match PROVER.prove(&comparison(&folder(name)), &[], &[], Budget::default()) {
        Ok(Search::Proved(receipt)) => receipt.axioms().iter().any(|axiom| axiom.contains("bv_decide")),
        other => panic!("{name}: {other:?}"),
    };
    assert!(!trusts_compiler("bits/choose-bits.ts"));
    assert!(trusts_compiler("bits/lowest-bit.ts"));
}

#[test]
fn a_run_notices_an_engine_that_does_not_sort_as_the_claim_assumes() {
    let pair = comparison(&folder("wrong/sorts-nan.ts"));
    let numbers = |numbers: [f64; 2]| Vec::from(numbers.map(Value::num));
    let answers = Value::fresh_array([[0.0, 1.0], [-1.0, 0.0]].map(|row| Value::fresh_array(numbers(row))).into());
    let run = |order, last| {
        let call = OpaqueCall {
            opaque: OpaqueId(pair.model.opaques.iter().position(Opaque::is_sort).unwrap()),
            operands: vec![answers.clone()],
            ending: Ending::Return(Value::fresh_array(numbers(order))),
        };
        let trial = Trial {
            arguments: vec![Value::object(Kind::Array, Origin::Input(0), Contents::Items(numbers([2.0, 1.0])))],
            table: vec![call],
            expected: Outcome { ending: Ending::Return(Value::num(last)), observed: vec![] },
        };
        PROVER.run(&pair.model, &[(&pair.original, &[trial])]).unwrap()
    };
    assert!(matches!(run([1.0, 0.0], 2.0), Conformance::Agrees(_)));
    assert!(matches!(run([0.0, 1.0], 1.0), Conformance::Disagrees { .. }));
}
