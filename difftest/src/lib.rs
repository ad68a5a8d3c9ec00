//! Differential tests: generates inputs, compares two functions and shrinks differences.
