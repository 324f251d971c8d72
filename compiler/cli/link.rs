//! Links a program's object file with the runtime, which `cogc` carries inside itself.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

static RUNTIME_ARCHIVE: &[u8] = include_bytes!(env!("COG_RUNTIME_ARCHIVE_PATH"));

const FLAGS: &[&str] = if cfg!(target_os = "macos") {
    &["-Wl,-dead_strip"]
} else {
    &["-Wl,--gc-sections", "-Wl,--strip-debug", "-Wl,-z,noexecstack", "-static-libgcc", "-lpthread", "-ldl", "-lm"]
};

pub fn link(object: &[u8], executable: &Path) -> Result<(), String> {
    link_with(&[object], RUNTIME_ARCHIVE, executable)
}

pub fn link_with(objects: &[&[u8]], archive: &[u8], executable: &Path) -> Result<(), String> {
    let unwritable = |error: std::io::Error| format!("cannot write the linker's inputs to a temporary folder: {error}");
    let folder = tempfile::tempdir().map_err(unwritable)?;
    let objects = objects.iter().enumerate().map(|(index, bytes)| (format!("program{index}.o"), *bytes));
    let inputs = objects.chain([("libcog_runtime.a".to_owned(), archive)]);
    let inputs: Vec<_> = inputs.map(|(name, bytes)| (folder.path().join(name), bytes)).collect();
    inputs.iter().try_for_each(|(path, bytes)| std::fs::write(path, bytes)).map_err(unwritable)?;

    // As in a makefile, `CC` may hold flags after the program, unless it is the path of one.
    let setting =
        std::env::var("CC").ok().filter(|setting| !setting.trim().is_empty()).unwrap_or_else(|| "cc".to_owned());
    let words: Vec<&str> =
        if Path::new(&setting).is_file() { vec![&setting] } else { setting.split_whitespace().collect() };
    let (linker, own_flags) = (words[0], &words[1..]);
    let ran = Command::new(linker)
        .args(own_flags)
        .args(inputs.iter().map(|(path, _)| path))
        .args(FLAGS)
        .arg("-o")
        .arg(executable)
        .output();
    match ran {
        Ok(ran) if ran.status.success() => Ok(()),
        Ok(ran) => {
            Err(format!("the linker '{linker}' failed ({})\n{}", ran.status, String::from_utf8_lossy(&ran.stderr))
                .trim_end()
                .to_owned())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Err(format!(
            "cannot find '{linker}', the C compiler that links the executable\ninstall gcc or clang, or set CC to one; 'cogc run' needs neither"
        )),
        Err(error) => Err(format!("cannot run the linker '{linker}': {error}")),
    }
}
