//! The `cogc` command.

fn main() -> std::process::ExitCode {
    cogc::cli::main()
}
