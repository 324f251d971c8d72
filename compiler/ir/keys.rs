//! What lets `link` recognise, in a second program, the things that a first already has.
//!
//! Only the compiler needs these, so they are no part of an image.

use super::{FunctionId, HostId, LayoutId, TypeId};
use cog_runtime::builtins::BuiltinId;
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct Keys {
    /// One for each unit.
    pub units: Vec<UnitKey>,
    /// Functions compare by identity, so a world has one wrapper for each.
    pub wrappers: FxHashMap<Wrapped, FunctionId>,
}

/// Two units that were compiled alike have lists of the same lengths and in the same order.
#[derive(Clone, Default)]
pub struct UnitKey {
    pub source: String,
    pub has_developer_blocks: bool,
    /// The scripts that it spawns by a literal name.
    pub spawns: Vec<String>,
    /// For each computed constant, and each class with constant fields, a digest of the text that it could depend on.
    pub spellings: FxHashMap<String, u64>,
    /// Its functions, constructors and methods: all that another unit can name.
    pub functions: Vec<FunctionId>,
    pub behaviors: Vec<BehaviorKey>,
}

#[derive(Clone, Default)]
pub struct BehaviorKey {
    /// The classes that have it.
    pub classes: Vec<LayoutId>,
    /// The types that mean it, one for each spelling. Each lists just those classes.
    pub rules: Vec<TypeId>,
}

/// What a function stands for, where that is used as a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wrapped {
    Builtin(BuiltinId),
    Host(HostId),
}
