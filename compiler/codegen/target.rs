//! The processor that code is made for, and Cranelift's settings for each level of effort.

use super::{Platform, internal};
use cog_runtime::abi::Cpu;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use target_lexicon::BinaryFormat;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// For code that runs once, or is huge. Compile time stays linear.
    Least,
    Moderate,
    Most,
}

pub struct Target {
    isas: [OwnedTargetIsa; 3],
}

impl Target {
    /// For code that runs in this process.
    pub fn native() -> Result<Target, String> {
        let builder = cranelift_native::builder().map_err(|why| format!("this processor is not supported: {why}"))?;
        Target::new(&builder, false)
    }

    /// For code that is shipped.
    pub fn of(platform: &Platform) -> Result<Target, String> {
        let mut builder = isa::lookup(platform.triple.clone()).map_err(internal)?;
        // Cranelift's presets leave out the extensions that the others depend on. None makes it fuse float operations.
        let settings: &[&str] = match platform.cpu {
            Cpu::X86V2 => &["x86-64-v2"],
            Cpu::X86V3 => &["x86-64-v3", "has_avx"],
            Cpu::X86V4 => &["x86-64-v4", "has_avx", "has_avx512f"],
            Cpu::ArmV8 => &[],
        };
        settings.iter().try_for_each(|setting| builder.enable(setting)).map_err(internal)?;
        // Windows has no global offset table: its loader patches addresses in the code.
        Target::new(&builder, platform.triple.binary_format != BinaryFormat::Coff)
    }

    fn new(builder: &isa::Builder, is_pic: bool) -> Result<Target, String> {
        let finish = |opt_level: &str, allocator: &str| {
            let mut flags = settings::builder();
            for (name, value) in [
                ("opt_level", opt_level),
                ("regalloc_algorithm", allocator),
                ("is_pic", &is_pic.to_string()),
                ("unwind_info", &is_pic.to_string()),
                ("enable_verifier", &cfg!(debug_assertions).to_string()),
                ("enable_probestack", "true"),
                ("probestack_strategy", "inline"),
            ] {
                flags.set(name, value).map_err(internal)?;
            }
            builder.finish(settings::Flags::new(flags)).map_err(internal)
        };

        Ok(Target {
            isas: [finish("none", "single_pass")?, finish("none", "backtracking")?, finish("speed", "backtracking")?],
        })
    }

    pub fn isa(&self, effort: Effort) -> OwnedTargetIsa {
        self.isas[effort as usize].clone()
    }
}
