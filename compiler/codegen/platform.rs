//! The systems and processors that a build can be for.

use cog_runtime::abi::Cpu;
use cog_runtime::guess::did_you_mean;
use target_lexicon::{Architecture, Triple};

/// Each is little-endian with 64-bit pointers, since the runtime's offsets are taken from the compiler's own copy.
const TARGETS: [&str; 5] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "x86_64-pc-windows-gnu",
    "aarch64-apple-darwin",
];

#[derive(Clone)]
pub struct Platform {
    pub triple: Triple,
    pub cpu: Cpu,
}

impl Platform {
    /// Without a target it is the compiler's own, and without a processor the oldest that is supported.
    pub fn new(target: Option<&str>, cpu: Option<&str>) -> Result<Platform, String> {
        let triple = target.map_or(Ok(Triple::host()), triple_named)?;
        let cpus: &[Cpu] = match triple.architecture {
            Architecture::X86_64 => &[Cpu::X86V2, Cpu::X86V3, Cpu::X86V4],
            Architecture::Aarch64(_) => &[Cpu::ArmV8],
            other => return Err(format!("cannot build for {other} processors")),
        };
        let Some(name) = cpu else { return Ok(Platform { triple, cpu: cpus[0] }) };
        match cpus.iter().find(|cpu| cpu.name() == name) {
            Some(&cpu) => Ok(Platform { triple, cpu }),
            None => {
                let names: Vec<&str> = cpus.iter().map(|cpu| cpu.name()).collect();
                Err(format!("'{name}' is not a CPU of {triple}\nits CPUs are {}", names.join(", ")))
            }
        }
    }
}

fn triple_named(name: &str) -> Result<Triple, String> {
    match name.parse() {
        Ok(triple) if TARGETS.contains(&name) || triple == Triple::host() => Ok(triple),
        _ => Err(format!(
            "cannot build for the target '{name}'{}\nthe targets are {}",
            did_you_mean(name, TARGETS),
            TARGETS.join(", ")
        )),
    }
}
