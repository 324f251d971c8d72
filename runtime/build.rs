//! Works out a digest of the runtime's source, which object files carry beside the version number.

use std::path::Path;

/// FNV-1a, which unlike the standard hasher is the same under every Rust release.
fn add_folder(folder: &Path, digest: &mut u64) {
    let entries = std::fs::read_dir(folder).expect("the source folder can be read");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the source folder can be read").path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            add_folder(&path, digest);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = std::fs::read(&path).expect("a source file can be read");
            // A checkout on Windows may have other line ends.
            for byte in source.into_iter().filter(|byte| *byte != b'\r') {
                *digest = (*digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
            }
        }
    }
}

fn main() {
    let mut digest = 0xCBF2_9CE4_8422_2325;
    add_folder(Path::new("src"), &mut digest);
    println!("cargo::rerun-if-changed=src");
    // For the compiler's build script, which builds this crate again as an archive.
    println!("cargo::metadata=folder={}", std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
    println!("cargo::rustc-env=COG_RUNTIME_DIGEST={digest:016x}");
}
