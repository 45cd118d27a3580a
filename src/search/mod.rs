//! Specialised engines, each logging its own proof.

pub mod conjunction;
pub mod cover;
pub mod perfect_tree;
pub mod tree_errors;
