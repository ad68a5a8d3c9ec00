//! Reads TypeScript, finds all that a function reaches, and lowers it to the IR.
