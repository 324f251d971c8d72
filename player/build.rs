//! Tells the compiler's build script where this crate's source is, so that it can build the player's archive.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=folder={}", std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
}
