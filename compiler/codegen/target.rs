//! The processor that code is made for, and Cranelift's settings for each level of effort.

use super::internal;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use target_lexicon::{Architecture, Triple};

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

    /// For code that is shipped, and must run on any processor of this kind that players still use.
    pub fn portable() -> Result<Target, String> {
        let mut builder =
            isa::lookup(Triple::host()).map_err(|why| format!("this processor is not supported: {why}"))?;
        if builder.triple().architecture == Architecture::X86_64 {
            builder.enable("x86-64-v2").map_err(internal)?;
        }
        Target::new(&builder, true)
    }

    fn new(builder: &isa::Builder, is_relocatable: bool) -> Result<Target, String> {
        let finish = |opt_level: &str, allocator: &str| {
            let mut flags = settings::builder();
            for (name, value) in [
                ("opt_level", opt_level),
                ("regalloc_algorithm", allocator),
                ("is_pic", &is_relocatable.to_string()),
                ("unwind_info", &is_relocatable.to_string()),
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
