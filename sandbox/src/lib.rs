//! Runs JavaScript in V8 under limits, and drives the TypeScript compiler.
