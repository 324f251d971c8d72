//! The processors that built code can assume.

/// An object file records its own, so that an older processor gives an error and not an illegal instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Cpu {
    X86V2,
    X86V3,
    X86V4,
    ArmV8,
}

impl Cpu {
    pub fn name(self) -> &'static str {
        match self {
            Cpu::X86V2 => "x86-64-v2",
            Cpu::X86V3 => "x86-64-v3",
            Cpu::X86V4 => "x86-64-v4",
            Cpu::ArmV8 => "armv8-a",
        }
    }

    /// Whether this processor has every instruction that the compiler may use for that one.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn is_present(self) -> bool {
        macro_rules! has {
            ($($feature:tt),*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
        }
        match self {
            Cpu::X86V2 => has!("ssse3", "sse4.1", "sse4.2", "popcnt"),
            Cpu::X86V3 => Cpu::X86V2.is_present() && has!("avx", "avx2", "bmi1", "bmi2", "fma", "lzcnt"),
            Cpu::X86V4 => Cpu::X86V3.is_present() && has!("avx512f", "avx512dq", "avx512vl"),
            Cpu::ArmV8 => false,
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub(super) fn is_present(self) -> bool {
        self == Cpu::ArmV8
    }
}
