//! The flags that a debugger shares with the code that was compiled for it.
//!
//! At a trap that is armed, such code notes the hit and unwinds as if it were out of fuel. When the thread
//! goes on it meets the same trap again, and is let past that once.

use crate::image::{FunctionId, Pc};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU64};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// Before a line. Armed by a breakpoint there, or everywhere.
    Line = 1,
    /// The `breakpoint` statement, which is always armed.
    Statement,
    /// In the middle of a line, after a call. Only armed everywhere.
    Returned,
}

const STEPPING: u8 = 1;
const ATTENTION: u8 = 2;

#[derive(Default)]
pub struct Traps {
    /// Arms every trap unless it is zero.
    pub everywhere: AtomicU8,
    /// The `Trap` that the thread is unwinding from, or zero.
    pub hit: AtomicU64,
    /// The `site` of the trap to let past.
    pub passed: AtomicU64,
    /// By real path. Boxed and never removed, so that their addresses stay.
    lines: Mutex<FxHashMap<(PathBuf, u32), Box<AtomicU8>>>,
    real_paths: Mutex<FxHashMap<String, PathBuf>>,
}

impl Traps {
    /// Never zero, since no trap comes before a function's first operation.
    pub fn site(function: FunctionId, pc: Pc) -> u64 {
        u64::from(function.0) << 32 | u64::from(pc.0)
    }

    /// A script that was loaded from text keeps its name.
    pub fn real_path(&self, file: &str) -> PathBuf {
        let find = || Path::new(file).canonicalize().unwrap_or_else(|_| file.into());
        self.real_paths.lock().entry(file.to_owned()).or_insert_with(find).clone()
    }

    /// The flag lasts as long as `self` does.
    pub fn with_line<T>(&self, file: &Path, line: u32, work: impl FnOnce(&AtomicU8) -> T) -> T {
        work(self.lines.lock().entry((file.to_owned(), line)).or_default())
    }

    pub fn arm_line(&self, file: &Path, line: u32, is_armed: bool) {
        self.with_line(file, line, |flag| flag.store(is_armed.into(), SeqCst));
    }

    pub fn set_stepping(&self, is_stepping: bool) {
        match is_stepping {
            true => self.everywhere.fetch_or(STEPPING, SeqCst),
            false => self.everywhere.fetch_and(!STEPPING, SeqCst),
        };
    }

    /// Has the debugger called at the next trap. Any OS thread may ask.
    pub fn ask_for_attention(&self) {
        self.everywhere.fetch_or(ATTENTION, SeqCst);
    }

    pub(super) fn take_attention(&self) -> bool {
        self.everywhere.fetch_and(!ATTENTION, SeqCst) & ATTENTION != 0
    }

    pub(super) fn take_hit(&self) -> Option<Trap> {
        let hit = self.hit.swap(0, SeqCst);
        [Trap::Line, Trap::Statement, Trap::Returned].into_iter().find(|trap| *trap as u64 == hit)
    }

    /// Leaves out a call for attention, which may be answered before the thread gets there.
    pub(super) fn stays_armed(&self, trap: Trap, file: &str, line: u32) -> bool {
        trap == Trap::Statement
            || self.everywhere.load(SeqCst) & STEPPING != 0
            || trap == Trap::Line && self.with_line(&self.real_path(file), line, |flag| flag.load(SeqCst) != 0)
    }
}
