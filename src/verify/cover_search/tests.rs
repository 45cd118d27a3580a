//! Each rule accepts a step that meets its precondition and rejects one that does not.
