//! Generates the parsers, and builds the runtime archive that `cogc build` links executables against.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Names an archive to use in place of building one, which saves time while working on the compiler.
const PREBUILT: &str = "COG_RUNTIME_ARCHIVE";

fn main() {
    // The folder too, or a new grammar would go unseen.
    println!("cargo::rerun-if-changed=grammar");
    lalrpop::Configuration::new()
        .set_in_dir("grammar")
        .emit_rerun_directives(true)
        .process()
        .expect("the grammars should be free of conflicts");

    if env::var_os("CARGO_FEATURE_CLI").is_none() {
        return;
    }
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let archive = env::var_os(PREBUILT).map_or_else(build_runtime_archive, PathBuf::from);
    println!("cargo::rustc-env=COG_RUNTIME_ARCHIVE_PATH={}", archive.display());
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo should set {name}"))
}

/// Cargo has no stable way to depend on a static library, so this runs a second Cargo. The archive
/// is always optimised: it is part of the user's game, however the compiler was built.
fn build_runtime_archive() -> PathBuf {
    for input in ["runtime/src", "runtime/build.rs", "runtime/Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let (target, folder) = (variable("TARGET"), Path::new(&variable("OUT_DIR")).join("runtime"));
    let build = |flags: &[&str]| {
        Command::new(variable("CARGO"))
            .args(["rustc", "--package", "cog-runtime", "--lib", "--crate-type", "staticlib", "--profile", "shipped"])
            .args(flags)
            .args(["--target", &target, "--target-dir"])
            .arg(&folder)
            // Under `cargo clippy` this would lint the runtime a second time.
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove("CARGO_BUILD_BUILD_DIR")
            .status()
            .expect("Cargo should start")
            .success()
    };
    // It resolves the whole workspace, of which an install or a dependent crate may have fetched only part.
    assert!(build(&["--offline"]) || build(&[]), "the runtime archive did not build");
    folder.join(target).join("shipped/libcog_runtime.a")
}
