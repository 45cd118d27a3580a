//! Written proofs that break each rule.
