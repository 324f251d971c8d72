//! The switches that say how GSC is compiled and run.

use std::path::PathBuf;
use std::time::Duration;

/// The game whose rules a GSC script follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GscDialect {
    /// Call of Duty and United Offensive.
    Cod1,
    /// Call of Duty 2.
    #[default]
    Cod2,
    /// Call of Duty 4.
    Cod4,
}

/// How `.gsc` files are loaded. Start from the default, and assign what differs.
///
/// A world runs all its GSC by the dialect, leniency and loop limit of the script that it loaded last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GscOptions {
    /// The game whose rules apply.
    pub dialect: GscDialect,
    /// Where the files that scripts name are looked for, in order. With none, it is the loaded file's folder.
    pub roots: Vec<PathBuf>,
    /// A run-time error is a warning, and its thread carries on, as on a retail server.
    pub lenient: bool,
    /// An unknown file or function is an error only when it is called.
    pub late_externs: bool,
    /// How long scripts may run without letting time pass before the running thread is killed. 5 s to begin with.
    pub loop_limit: Duration,
}

impl Default for GscOptions {
    fn default() -> GscOptions {
        GscOptions {
            dialect: GscDialect::default(),
            roots: Vec::new(),
            lenient: false,
            late_externs: false,
            loop_limit: Duration::from_secs(5),
        }
    }
}
