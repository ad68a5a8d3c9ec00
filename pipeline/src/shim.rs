pub mod lower {
    use faithful_ir as ir;
    use faithful_translate::Unit;
    pub struct Given<'a> {
        pub signature: &'a ir::Signature,
        pub named: &'a [ir::Named],
        pub precondition: Option<&'a Unit>,
    }
    pub struct Refusal {
        pub code: &'static str,
        pub message: String,
        pub help: String,
        pub file: String,
        pub line: usize,
    }
    pub type Refusals = Vec<Refusal>;
    fn no(u: &Unit) -> Refusals {
        vec![Refusal {
            code: "not_yet",
            message: "lowering has not landed".into(),
            help: "wait".into(),
            file: u.file().into(),
            line: u.line(),
        }]
    }
    pub fn compare(u: &Unit, _: &Unit, _: &Given) -> Result<ir::Comparison, Refusals> {
        Err(no(u))
    }
    pub fn single(u: &Unit, _: &Given) -> Result<(ir::Model, ir::Program), Refusals> {
        Err(no(u))
    }
}
