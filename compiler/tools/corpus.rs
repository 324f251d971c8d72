//! The repository's scripts, for the tools' property tests.

use crate::ir::FunctionId;
use crate::project::Files;
use cog_runtime::abi::Source;
use cog_runtime::declarations::Declarations;
use std::path::{Path, PathBuf};

/// Every Cog script that is text, by path.
pub fn scripts() -> Vec<(PathBuf, String)> {
    let paths = crate::cli::workspace::cog_scripts(Path::new(env!("CARGO_MANIFEST_DIR")));
    let read = |path: PathBuf| Some((path.clone(), crate::source::decode(&std::fs::read(path).ok()?).ok()?));
    paths.into_iter().filter_map(read).collect()
}

/// The IR of a script without its lines, if it compiles.
pub fn operations(path: &Path, text: &str) -> Option<String> {
    let source = Source::Text { name: path.to_str()?, text };
    let program = Files::default().compile(source, true, &Declarations::default()).ok()?.program?;
    let mut dump = String::new();
    (0..program.functions.len()).for_each(|id| program.dump_function(FunctionId::new(id), &mut dump));
    Some(dump.lines().map(|line| line.rsplit_once("; line").map_or(line, |(operation, _)| operation)).collect())
}

pub struct Random(u64);

impl Random {
    /// `COG_RANDOM_SEED` chooses other cases.
    pub fn seeded() -> Random {
        Random(std::env::var("COG_RANDOM_SEED").ok().and_then(|seed| seed.parse().ok()).unwrap_or(1))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}
