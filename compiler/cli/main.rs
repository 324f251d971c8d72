//! The `cogc` command.

/// The compiler makes many small objects, and is about a tenth quicker with this than with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cogc::cli::main()
}
