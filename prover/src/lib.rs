//! The IR to Lean, proof search and the proof checker.
