//! Bounded equivalence: the IR to SMT-LIB, and Z3.
