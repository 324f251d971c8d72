//! The C API: `libcog.a`, and the source of `include/cog.h`. It uses only the public API of `cog-runtime`.
//!
//! The doc comments of exported items are the header's, so they speak C. The rules that hold for
//! every function open the header, from `cbindgen.toml`.
//!
//! No module is public, so only C can call these functions or make their arguments, and the SAFETY
//! notes rest on what the header asks of it. A pointer that may be null is an `Option`. Each function
//! that can panic does its work inside one of the wrappers in `boundary`.

mod boundary;
mod callbacks;
mod containers;
mod engine;
mod error;
#[cfg(feature = "jit")]
mod jit;
mod script;
mod text;
mod thread;
mod value;
mod wire;
