//! The Rust host API, used as a game uses it, under the JIT and with scripts built ahead of time.

#[path = "embedding"]
mod embedding {
    mod calls;
    mod containers;
    mod errors;
    mod fixture;
    mod formats;
    mod fuzzing;
    mod gsc;
    mod host_functions;
    mod host_types;
    mod live_coding;
    mod os_threads;
    mod out_of_memory;
    mod q0lang;
    mod resources;
    mod safe_mods;
    mod saves;
    mod scene;
    mod sharing;
    mod shipping;
    mod soak;
    mod wire;
    mod worlds;
}
