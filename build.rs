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
    /// The crates of ours that go into it.
    crates: &'static [&'static str],
}

const ARCHIVES: [Archive; 2] = [
    Archive {
        feature: "CLI",
        variable: "COG_RUNTIME_ARCHIVE",
        package: "cog-runtime",
        profile: "shipped",
        crates: &["cog-runtime"],
    },
    Archive {
        feature: "PLAYER",
        variable: "COG_PLAYER_ARCHIVE",
        package: "cog-player",
        profile: "shipped-player",
        crates: &["cog-runtime", "cog-player"],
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
        let inputs = self.crates.iter().flat_map(|name| ["src", "build.rs"].map(|input| source_of(name).join(input)));
        let manifests = self.crates.iter().map(|name| source_of(name).join("Cargo.toml"));
        for input in inputs.chain(manifests).chain(["Cargo.toml".into(), "Cargo.lock".into()]) {
            if input.exists() {
                println!("cargo::rerun-if-changed={}", input.display());
            }
        }
        self.write_workspace(&folder).expect("OUT_DIR should be writable");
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
                .arg("--manifest-path")
                .arg(folder.join("Cargo.toml"))
                .env_remove("RUSTC_WORKSPACE_WRAPPER")
                .env_remove("CARGO_BUILD_BUILD_DIR")
                .status()
                .expect("Cargo should start")
                .success()
        };
        // A dependent crate has a lock file of its own, and may have fetched other versions than ours names.
        assert!(build(&["--offline"]) || build(&[]), "the archive of {} did not build", self.package);
        let name = self.package.replace('-', "_");
        let file = if target.ends_with("msvc") { format!("{name}.lib") } else { format!("lib{name}.a") };
        folder.join(target).join(self.profile).join(file)
    }

    /// A workspace that depends on the crates, with this package's profiles and locked versions. This package's own
    /// will not do: once it is packaged, it holds neither crate.
    fn write_workspace(&self, folder: &Path) -> std::io::Result<()> {
        let by_path = |name: &&str| format!("{name} = {{ path = {} }}\n", toml_string(&source_of(name)));
        let crates: String = self.crates.iter().map(by_path).collect();
        let mut manifest = format!(
            "[workspace]\n[package]\nname = \"cog-archive\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n\
             [dependencies]\n{crates}"
        );
        // A packaged player asks the registry for the runtime.
        if self.crates.len() > 1 && source_of(self.package).join("Cargo.toml.orig").exists() {
            manifest += &format!("[patch.crates-io]\n{}", by_path(&self.crates[0]));
        }
        let mut is_profile = false;
        for line in std::fs::read_to_string("Cargo.toml")?.lines() {
            if line.starts_with('[') {
                is_profile = line.starts_with("[profile.");
            }
            manifest.extend(is_profile.then_some([line, "\n"]).into_iter().flatten());
        }
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join("Cargo.toml"), manifest)?;
        std::fs::write(folder.join("lib.rs"), "")?;
        // Not `copy`, which would keep a source tree's read-only mode.
        std::fs::read("Cargo.lock").map_or(Ok(()), |lock| std::fs::write(folder.join("Cargo.lock"), lock))
    }
}

/// Wherever Cargo has put one of our crates: in a checkout, or unpacked from a registry. Its own build script says.
fn source_of(package: &str) -> PathBuf {
    variable(&format!("DEP_{}_FOLDER", package.replace('-', "_").to_uppercase())).into()
}

fn toml_string(path: &Path) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' | '\0'..='\x1F' | '\x7F' => format!("\\u{:04X}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", path.display().to_string().chars().map(escaped).collect::<String>())
}
