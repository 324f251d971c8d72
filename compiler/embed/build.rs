//! Compiles a host's scripts ahead of time, from its build script.

use super::archive::archive_of;
use super::{compile, extended, load_error};
use crate::codegen::{Platform, object};
use crate::plan::{Plan, Setting};
use crate::project::{self, Files};
use cog_runtime::abi::{Source, TestMode};
use cog_runtime::declarations::Declarations;
use cog_runtime::{Engine, Error, ErrorKind, GscOptions, Result};
use std::path::{Path, PathBuf};

const LIBRARY: &str = "cog_scripts";

/// Compiles scripts into an object file that a game links, and finds again with
/// [`linked_scripts!`](cog_runtime::linked_scripts).
///
/// ```no_run
/// // In build.rs
/// cogc::Build::new().declarations_file("scripts/host.cogd").script("scripts/main.cog").compile()?;
/// # Ok::<(), cogc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    scripts: Vec<PathBuf>,
    declarations: String,
    declarations_file: Option<PathBuf>,
    developer: bool,
    target: Option<String>,
    cpu: Option<String>,
    gsc_options: GscOptions,
    mode: TestMode,
}

impl Build {
    /// A build with no scripts, for a host that declares nothing.
    pub fn new() -> Build {
        Build::default()
    }

    /// Adds a script, with the modules that it uses and the scripts that it spawns. The game loads it by this same path.
    pub fn script(&mut self, path: impl AsRef<Path>) -> &mut Build {
        self.scripts.push(path.as_ref().to_owned());
        self
    }

    /// Checks the scripts against what an engine has declared.
    pub fn declarations_of(&mut self, engine: &Engine) -> &mut Build {
        (self.declarations, self.declarations_file) = (engine.declarations(), None);
        self
    }

    /// Checks the scripts against a file that holds the text of [`Engine::declarations`].
    pub fn declarations_file(&mut self, path: impl AsRef<Path>) -> &mut Build {
        self.declarations_file = Some(path.as_ref().to_owned());
        self
    }

    /// Whether developer blocks are part of the build. They are not, to begin with.
    pub fn developer(&mut self, developer: bool) -> &mut Build {
        self.developer = developer;
        self
    }

    /// The system to build for, as a triple such as `x86_64-pc-windows-msvc`. Without one, [`compile`](Build::compile)
    /// builds for Cargo's target and [`write_object`](Build::write_object) for this system.
    pub fn target(&mut self, triple: impl Into<String>) -> &mut Build {
        self.target = Some(triple.into());
        self
    }

    /// The oldest processor that the game must run on: `x86-64-v2`, which is the default, `x86-64-v3` or `x86-64-v4`.
    /// AArch64 has only `armv8-a`.
    pub fn cpu(&mut self, name: impl Into<String>) -> &mut Build {
        self.cpu = Some(name.into());
        self
    }

    /// How the `.gsc` files among the scripts are compiled, and so how they run.
    pub fn gsc_options(&mut self, options: GscOptions) -> &mut Build {
        self.gsc_options = options;
        self
    }

    #[doc(hidden)]
    pub fn test_mode(&mut self, mode: TestMode) -> &mut Build {
        self.mode = mode;
        self
    }

    /// Compiles the scripts, and tells Cargo to link them, to show their warnings, and to build again when one changes.
    #[expect(clippy::print_stdout, reason = "Cargo reads it")]
    pub fn compile(&self) -> Result<()> {
        let variable = |name: &str| {
            std::env::var(name)
                .map_err(|_| load_error(format!("{name} is not set: compile is for a Cargo build script")))
        };
        let (folder, platform) = (variable("OUT_DIR")?, self.platform(Some(&variable("TARGET")?))?);
        let mut files = Files::default();
        let built = self.build(&platform, &mut files);
        // A line end in a path would start an instruction of its own.
        for path in files
            .read
            .iter()
            .chain(&self.declarations_file)
            .map(|path| path.display().to_string())
            .filter(|path| !path.contains(['\n', '\r']))
        {
            println!("cargo::rerun-if-changed={path}");
        }
        let (object, warnings) = built?;
        warnings.lines().for_each(|line| println!("cargo::warning={line}"));
        let is_msvc = platform.triple.environment == target_lexicon::Environment::Msvc;
        let name = if is_msvc { format!("{LIBRARY}.lib") } else { format!("lib{LIBRARY}.a") };
        write(&Path::new(&folder).join(name), &archive_of(&object, platform.triple.binary_format))?;
        println!("cargo::rustc-link-search=native={folder}");
        println!("cargo::rustc-link-lib=static:+whole-archive={LIBRARY}");
        Ok(())
    }

    /// Compiles the scripts into an object file, for a build system other than Cargo. Gives their warnings.
    pub fn write_object(&self, path: impl AsRef<Path>) -> Result<String> {
        let (object, warnings) = self.build(&self.platform(None)?, &mut Files::default())?;
        write(path.as_ref(), &object).map(|()| warnings)
    }

    fn platform(&self, usual_target: Option<&str>) -> Result<Platform> {
        Platform::new(self.target.as_deref().or(usual_target), self.cpu.as_deref()).map_err(load_error)
    }

    fn build(&self, platform: &Platform, files: &mut Files) -> Result<(Vec<u8>, String)> {
        let host = match &self.declarations_file {
            Some(path) => project::read_declarations(path),
            None => Declarations::parse(&self.declarations).map_err(|mistake| mistake.message),
        };
        let host = host.map_err(|message| Error::new(ErrorKind::Declaration, message))?;
        files.gsc.options = self.gsc_options.clone();
        self.build_for(&host, platform, files)
    }

    /// Gives the object and the warnings.
    pub(crate) fn build_for(
        &self,
        host: &Declarations,
        platform: &Platform,
        files: &mut Files,
    ) -> Result<(Vec<u8>, String)> {
        let build = || {
            let (mut program, mut all_warnings) = (None, String::new());
            for script in &self.scripts {
                let (new, warnings) = compile(files, Source::File(script), self.developer, host)?;
                program = Some(extended(program, new).0);
                all_warnings += &warnings;
            }
            let program = program.ok_or_else(|| load_error("the build has no scripts".to_owned()))?;
            let (plan, prediction) =
                Plan::new(program, Setting { mode: self.mode, is_hosted: true, ..Setting::default() })
                    .map_err(load_error)?;
            Ok((object::build(plan, prediction, platform, None, |_| ()).map_err(load_error)?.object, all_warnings))
        };
        crate::on_large_stack(build).map_err(load_error)?
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).map_err(|error| load_error(format!("cannot write {}: {error}", path.display())))
}
