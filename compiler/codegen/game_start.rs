//! The object file that starts a shipped game: its `main`, and its scenes and bitmaps.

use super::object::{define_main, new_module};
use super::target::Target;
use super::{Platform, internal};
use cog_runtime::abi;
use cranelift_module::{DataDescription, Linkage, Module};

/// In the player's archive. After `argc` and `argv` it takes the packed files, and the program or null.
const ENTRY: &str = "cog_run_built_game";

pub fn object(packed: &[u8], has_scripts: bool, platform: &Platform) -> Result<Vec<u8>, String> {
    let (mut module, mut data) = (new_module(&Target::of(platform)?)?, DataDescription::new());
    data.define([&(packed.len() as u64).to_le_bytes(), packed].concat().into());
    let files = module.declare_data("cog_files", Linkage::Local, false, false).map_err(internal)?;
    module.define_data(files, &data).map_err(internal)?;
    let program =
        has_scripts.then(|| module.declare_data(abi::PROGRAM_SYMBOL, Linkage::Import, false, false).map_err(internal));
    define_main(&mut module, ENTRY, &[Some(files), program.transpose()?], &Default::default()).map_err(internal)?;
    module.finish().emit().map_err(internal)
}
