//! Links a program's object files with the runtime. `cogc` carries the runtime for its own target inside itself.

use crate::codegen::Platform;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use target_lexicon::{Architecture, BinaryFormat, Environment, Triple};

/// What an executable is linked with.
pub struct Runtime {
    pub package: &'static str,
    pub profile: &'static str,
    /// For the target of `cogc` itself.
    pub archive: &'static [u8],
    /// The system's libraries that it needs, beyond those of Rust's standard library.
    pub windows_libraries: &'static [&'static str],
    pub macos_frameworks: &'static [&'static str],
}

pub static FOR_SCRIPTS: Runtime = Runtime {
    package: "cog-runtime",
    profile: "shipped",
    archive: include_bytes!(env!("COG_RUNTIME_ARCHIVE_PATH")),
    windows_libraries: &[],
    macos_frameworks: &[],
};

const WINDOWS_LIBRARIES: [&str; 7] = ["kernel32", "ntdll", "userenv", "ws2_32", "dbghelp", "advapi32", "bcrypt"];
/// As on Linux and macOS. Windows gives the main thread one or two megabytes unless the executable asks for more.
const WINDOWS_STACK_BYTES: usize = 8 << 20;

pub struct Linker {
    triple: Triple,
    runtime: &'static Runtime,
    /// Stands in for the runtime's own archive.
    archive: Option<PathBuf>,
}

impl Linker {
    /// Fails before anything is compiled if there is no runtime for the platform.
    pub fn new(platform: &Platform, runtime: &'static Runtime, archive: Option<&Path>) -> Result<Linker, String> {
        let (triple, Runtime { package, profile, .. }) = (platform.triple.clone(), runtime);
        let archive = match archive {
            Some(path) if !path.is_file() => return Err(format!("there is no file {}", path.display())),
            // No linker takes an absolute path for a flag.
            Some(path) => Some(std::path::absolute(path).map_err(|error| format!("{}: {error}", path.display()))?),
            None if triple == Triple::host() => None,
            None => {
                return Err(format!(
                    "an executable for {triple} needs the runtime built for that target; name it with --runtime\n\
                     to make it, run this in the source of this version of Cog:\n\
                     cargo rustc -p {package} --lib --crate-type staticlib --profile {profile} --target {triple}"
                ));
            }
        };
        Ok(Linker { triple, runtime, archive })
    }

    pub fn link(&self, objects: &[&[u8]], executable: &Path) -> Result<(), String> {
        let unwritable = |error| format!("cannot write the linker's inputs to a temporary folder: {error}");
        let (folder, is_msvc) =
            (tempfile::tempdir().map_err(unwritable)?, self.triple.environment == Environment::Msvc);
        let write = |name: &str, bytes: &[u8]| {
            let path = folder.path().join(name);
            std::fs::write(&path, bytes).map(|()| path).map_err(unwritable)
        };
        let mut command = if is_msvc { microsoft_linker() } else { self.c_compiler() };
        for (index, object) in objects.iter().enumerate() {
            command.arg(write(&format!("program{index}.o"), object)?);
        }
        let own_archive = || write(if is_msvc { "cog_runtime.lib" } else { "libcog_runtime.a" }, self.runtime.archive);
        command.arg(self.archive.clone().map_or_else(own_archive, Ok)?).args(self.flags());

        // MinGW would add the ending by itself.
        let is_windows = self.triple.binary_format == BinaryFormat::Coff;
        let made = if is_windows { executable.with_extension("exe") } else { executable.to_owned() };
        if is_msvc {
            command.arg([Path::new("/OUT:").as_os_str(), made.as_os_str()].into_iter().collect::<std::ffi::OsString>());
        } else {
            command.arg("-o").arg(&made);
        }
        run(command, is_msvc)?;
        if is_windows {
            std::fs::rename(&made, executable).map_err(|error| format!("the linker made no executable: {error}"))?;
        }
        Ok(())
    }

    fn c_compiler(&self) -> Command {
        let usual = match (self.triple.binary_format, self.triple.architecture) {
            (BinaryFormat::Coff, _) if cfg!(windows) => "gcc",
            _ if self.triple == Triple::host() => "cc",
            (BinaryFormat::Coff, _) => "x86_64-w64-mingw32-gcc",
            (BinaryFormat::Macho, _) => "clang --target=arm64-apple-macos11",
            (_, Architecture::X86_64) => "x86_64-linux-gnu-gcc",
            _ => "aarch64-linux-gnu-gcc",
        };
        // As in a makefile, `CC` may hold flags after the program, unless it is the path of one.
        let setting = std::env::var("CC").ok().filter(|setting| !setting.trim().is_empty());
        let words: Vec<&str> = match setting.as_deref() {
            Some(path) if Path::new(path).is_file() => vec![path],
            setting => setting.unwrap_or(usual).split_whitespace().collect(),
        };
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command
    }

    fn flags(&self) -> Vec<String> {
        let libraries = WINDOWS_LIBRARIES.iter().chain(self.runtime.windows_libraries);
        let (fixed, others): (String, Vec<String>) = match self.triple.binary_format {
            BinaryFormat::Coff if self.triple.environment == Environment::Msvc => (
                format!("/NOLOGO /OPT:REF /SUBSYSTEM:CONSOLE /STACK:{WINDOWS_STACK_BYTES} /DEFAULTLIB:msvcrt"),
                libraries.map(|name| format!("{name}.lib")).collect(),
            ),
            BinaryFormat::Coff => (
                format!("-Wl,--gc-sections -Wl,--strip-debug -Wl,--stack,{WINDOWS_STACK_BYTES} -static-libgcc"),
                libraries.map(|name| format!("-l{name}")).collect(),
            ),
            BinaryFormat::Macho => (
                "-Wl,-dead_strip -liconv".to_owned(),
                self.runtime.macos_frameworks.iter().map(|name| format!("-Wl,-framework,{name}")).collect(),
            ),
            _ => (
                "-Wl,--gc-sections,--strip-debug,--discard-all,-z,noexecstack -static-libgcc -lpthread -ldl -lm"
                    .to_owned(),
                Vec::new(),
            ),
        };
        fixed.split(' ').map(str::to_owned).chain(others).collect()
    }
}

/// Windows does not run a file that has no ending.
pub fn runnable(executable: PathBuf, platform: &Platform) -> PathBuf {
    let is_bare = executable.extension().is_none() && !executable.is_dir();
    if is_bare && platform.triple.binary_format == BinaryFormat::Coff {
        executable.with_extension("exe")
    } else {
        executable
    }
}

/// Visual Studio's is not on the `PATH`, and needs to be told where the system's libraries are.
fn microsoft_linker() -> Command {
    #[cfg(windows)]
    if let Some(command) = find_msvc_tools::find("x86_64", "link.exe") {
        return command;
    }
    Command::new("lld-link")
}

fn run(mut command: Command, is_msvc: bool) -> Result<(), String> {
    let linker = command.get_program().display().to_string();
    match command.output() {
        Ok(ran) if ran.status.success() => Ok(()),
        Ok(ran) => {
            // Microsoft's linker reports on standard output.
            let said = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
            Err(format!("the linker '{linker}' failed ({})\n{said}", ran.status).trim_end().to_owned())
        }
        Err(error) if error.kind() == ErrorKind::NotFound && is_msvc => Err(
            "cannot find a linker for the executable\ninstall Visual Studio's C++ build tools, or lld-link; 'cogc run' needs neither"
                .to_owned(),
        ),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(format!(
            "cannot find '{linker}', the C compiler that links the executable\ninstall gcc or clang, or set CC to one; 'cogc run' needs neither"
        )),
        Err(error) => Err(format!("cannot run the linker '{linker}': {error}")),
    }
}
