//! Each rule alone keeps the optimum, lifts a set correctly and is accepted by the checker.
