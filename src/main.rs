//! The `gapcert` program.

mod cli;

/// The proof checker and the readers allocate many small blocks.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    (cli::run() as u8).into()
}
