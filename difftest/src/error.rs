#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error(transparent)]
    #[diagnostic(transparent)]
    Sandbox(#[from] faithful_sandbox::Error),

    #[error("the code to test is not valid JavaScript: {0}")]
    #[diagnostic(code(difftest_syntax))]
    Syntax(String),

    #[error("the top-level code of the {side} {reason}")]
    #[diagnostic(code(difftest_unloadable))]
    Unloadable { side: String, reason: String },

    #[error("the tester has no {0} loaded")]
    #[diagnostic(code(difftest_not_loaded))]
    NotLoaded(&'static str),
}
