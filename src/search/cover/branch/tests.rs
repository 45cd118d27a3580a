//! The rules of a node, each alone.
