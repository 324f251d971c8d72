//! Generates the parsers, and builds the archives that `cogc build` links executables against.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

struct Archive {
    /// The feature that needs it.
    feature: &'static str,
    /// Names a file to use in place of building one, which saves time while working on the compiler.
    /// With `_PATH` after it, it tells the compiler where the archive is.
    variable: &'static str,
    package: &'static str,
    profile: &'static str,
    folders: &'static [&'static str],
}

const ARCHIVES: [Archive; 2] = [
    Archive {
        feature: "CLI",
        variable: "COG_RUNTIME_ARCHIVE",
        package: "cog-runtime",
        profile: "shipped",
        folders: &["runtime"],
    },
    Archive {
        feature: "PLAYER",
        variable: "COG_PLAYER_ARCHIVE",
        package: "cog-player",
        profile: "shipped-player",
        folders: &["runtime", "player"],
    },
];

fn main() {
    // The folder too, or a new grammar would go unseen.
    println!("cargo::rerun-if-changed=grammar");
    lalrpop::Configuration::new()
        .set_in_dir("grammar")
        .emit_rerun_directives(true)
        .process()
        .expect("the grammars should be free of conflicts");

    std::thread::scope(|scope| {
        for archive in
            ARCHIVES.iter().filter(|archive| env::var_os(format!("CARGO_FEATURE_{}", archive.feature)).is_some())
        {
            scope.spawn(|| {
                println!("cargo::rerun-if-env-changed={}", archive.variable);
                let path = env::var_os(archive.variable).map_or_else(|| archive.build(), PathBuf::from);
                println!("cargo::rustc-env={}_PATH={}", archive.variable, path.display());
            });
        }
    });
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo should set {name}"))
}

impl Archive {
    /// Cargo has no stable way to depend on a static library, so this runs a second Cargo. The archive
    /// is always optimised: it is part of the user's game, however the compiler was built.
    fn build(&self) -> PathBuf {
        let (target, folder) = (variable("TARGET"), Path::new(&variable("OUT_DIR")).join(self.package));
        // Clippy links nothing, and has an `OUT_DIR` of its own, in which the archive would be built a second time.
        if env::var("RUSTC_WORKSPACE_WRAPPER").is_ok_and(|wrapper| wrapper.contains("clippy-driver")) {
            let empty = folder.with_extension("a");
            std::fs::write(&empty, "").expect("OUT_DIR should be writable");
            return empty;
        }
        let inputs = self
            .folders
            .iter()
            .flat_map(|folder| ["src", "build.rs", "Cargo.toml"].map(|name| Path::new(folder).join(name)));
        for input in inputs.chain(["Cargo.lock".into()]).filter(|input| input.exists()) {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        let build = |flags: &[&str]| {
            Command::new(variable("CARGO"))
                .args([
                    "rustc",
                    "--package",
                    self.package,
                    "--lib",
                    "--crate-type",
                    "staticlib",
                    "--profile",
                    self.profile,
                ])
                .args(flags)
                .args(["--target", &target, "--target-dir"])
                .arg(&folder)
                .env_remove("RUSTC_WORKSPACE_WRAPPER")
                .env_remove("CARGO_BUILD_BUILD_DIR")
                .status()
                .expect("Cargo should start")
                .success()
        };
        // It resolves the whole workspace, of which an install or a dependent crate may have fetched only part.
        assert!(build(&["--offline"]) || build(&[]), "the archive of {} did not build", self.package);
        folder.join(target).join(self.profile).join(format!("lib{}.a", self.package.replace('-', "_")))
    }
}
