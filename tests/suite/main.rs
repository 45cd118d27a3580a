//! The product as its users meet it: through the library and through the program.
//! One binary, since each one links the solvers anew.

mod certificates;
mod command_line;
mod documentation;
mod faults;
mod gaps;
mod harness;
mod inputs;
mod layers;
mod lemmas;
mod minimize;
#[path = "../oracle/mod.rs"]
mod oracle;
mod outside;
mod regress;
mod solvers;
mod truth;
