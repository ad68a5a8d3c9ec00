mod compiler;
mod worker;
