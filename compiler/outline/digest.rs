//! Digests of operations, in terms that hold no id. Saves keep them, so they are the same on every platform.

use super::Outliner;
use crate::ir::{Constant, ConstantId, FunctionId, LayoutId, LayoutKind, Op, Test};
use cog_runtime::abi::{portable_bits, portable_part_bits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Digest(pub u64);

impl Digest {
    pub fn of(text: &str) -> Digest {
        let word = |chunk: &[u8]| chunk.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
        text.as_bytes().chunks(8).fold(Digest(text.len() as u64), |digest, chunk| digest.and(word(chunk)))
    }

    pub fn and(self, more: impl Into<u64>) -> Digest {
        let mixed = (self.0.rotate_left(23) ^ more.into() ^ 0x243F_6A88_85A3_08D3).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Digest(mixed ^ mixed >> 29)
    }

    /// Of `first` and all that it leads to. `read` gives the digest of one thing alone and what that names, which `known` keeps.
    pub fn of_reachable<T: Copy + Eq + Hash>(
        first: T,
        known: &mut FxHashMap<T, (Digest, Vec<T>)>,
        read: impl Fn(T) -> (Digest, Vec<T>),
    ) -> Digest {
        let (mut digest, mut pending, mut seen) = (Digest(0), vec![first], FxHashSet::default());
        while let Some(thing) = pending.pop() {
            if seen.insert(thing) {
                let (own, named) = known.entry(thing).or_insert_with(|| read(thing));
                digest = digest.and(*own);
                pending.extend(&*named);
            }
        }
        digest
    }
}

impl From<Digest> for u64 {
    fn from(digest: Digest) -> u64 {
        digest.0
    }
}

impl Outliner<'_> {
    pub(super) fn constant_digest(&self, id: ConstantId) -> Digest {
        let constant = self.program.tables.constants[id.index()];
        let digest = Digest(constant.tag() as u64);
        match constant {
            Constant::Null | Constant::Unset => digest.and(false),
            Constant::Bool(truth) => digest.and(truth),
            Constant::Int(int) => digest.and(int as u64),
            Constant::Float(float) => digest.and(portable_bits(float)),
            Constant::Vec2([x, y]) => digest.and(portable_part_bits(x)).and(portable_part_bits(y)),
            Constant::Vec3([x, y, z]) => {
                digest.and(portable_part_bits(x)).and(portable_part_bits(y)).and(portable_part_bits(z))
            }
            Constant::Text(text) => digest.and(self.texts[text.index()]),
        }
    }

    /// What it is called in the script, if it is a call of a method, a built-in or the host.
    pub(super) fn callee_name(&self, op: &Op) -> Option<&str> {
        let tables = &self.program.tables;
        Some(match op {
            Op::CallMethod { name, .. } => tables.text(*name),
            Op::Builtin { builtin, .. } => builtin.row().name,
            Op::Host { function, .. } => &tables.host.functions[function.index()].name,
            _ => return None,
        })
    }

    fn unit_digest(&self, unit: Option<crate::ir::UnitId>) -> Digest {
        let module = unit.map(|unit| &self.outline.units[unit.index()]).filter(|unit| unit.is_module);
        module.map_or(Digest(0), |module| Digest::of(&module.name))
    }

    /// One that is written in place has only its name, so that adding another before it changes nothing.
    fn function_digest(&self, id: FunctionId) -> Digest {
        let function = self.outline.function(id);
        if function.is_nested() {
            Digest::of(&function.name)
        } else {
            self.unit_digest(function.unit).and(function.key)
        }
    }

    fn layout_digest(&self, id: LayoutId) -> Digest {
        let layout = self.program.tables.layout(id);
        match layout.kind {
            LayoutKind::State => self.unit_digest(self.outline.layout(id).unit),
            LayoutKind::Instance | LayoutKind::Host | LayoutKind::Native => Digest::of(&layout.name),
            kind => {
                layout.fields.iter().fold(Digest(kind as u64), |all, field| all.and(self.texts[field.name.index()]))
            }
        }
    }

    /// What the operation does, without its operands, its registers and where it jumps.
    pub(super) fn label(&self, op: &Op) -> Digest {
        let (tables, named) = (&self.program.tables, Digest::of);
        let slot_name =
            |layout: LayoutId, slot: u32| self.texts[tables.layout(layout).fields[slot as usize].name.index()];
        let rule_name = |rule: crate::ir::TypeId| named(&tables.types[rule.index()].name);
        match *op {
            Op::Enter => named("enter"),
            Op::Start => named("start"),
            Op::Loop { .. } => named("loop"),
            Op::Repeat { .. } => named("repeat"),
            Op::Jump { .. } => named("jump"),
            Op::Branch { test, when, .. } => named("branch").and(when).and(match test {
                Test::Truthy(_) => named("truthy"),
                Test::Tagged(_, tags) => named("tagged").and(tags.0),
                Test::Compare(op, ..) => named(op.symbol()),
                Test::Lacks { name, call, .. } => self.texts[name.index()].and(call),
            }),
            Op::Return { .. } => named("return"),
            Op::Throw { .. } => named("throw"),
            Op::Move { .. } => named("move"),
            Op::Unary { op, .. } => named("unary").and(named(op.symbol())),
            Op::Arithmetic { op, .. } => named(op.symbol()),
            Op::Compare { op, .. } => named(op.symbol()),
            Op::Is { rule, .. } => named("is").and(rule_name(rule)),
            Op::Coerce { rule, .. } => named("coerce").and(rule_name(rule)),
            Op::NewArray { .. } => named("array"),
            Op::ConstantArray { first, count, .. } => {
                (first.0..first.0 + count).fold(named("array"), |all, id| all.and(self.constant_digest(ConstantId(id))))
            }
            Op::NewObject { layout, .. } => named("new").and(self.layout_digest(layout)),
            Op::NewFunction { function, .. } => named("function").and(self.function_digest(function)),
            Op::ModuleState { unit, .. } => named("module").and(self.unit_digest(Some(unit))),
            Op::GetSlot { layout, slot, .. } => named("get").and(slot_name(layout, slot)),
            Op::SetSlot { layout, slot, first, .. } => named("set").and(slot_name(layout, slot)).and(first),
            Op::GetField { name, .. } => named("field").and(self.texts[name.index()]),
            Op::SetField { name, .. } => named("field =").and(self.texts[name.index()]),
            Op::GetIndex { .. } => named("index"),
            Op::SetIndex { .. } => named("index ="),
            Op::Next { key, .. } => named("next").and(key.is_some()),
            Op::Call { function, .. } => named("call").and(self.function_digest(function)),
            Op::CallValue { .. } => named("value"),
            Op::CallMethod { name, .. } => named("method").and(self.texts[name.index()]),
            Op::Builtin { builtin, .. } => named("builtin").and(named(&builtin.row().full_name())),
            Op::Host { function, .. } => named("host").and(named(&tables.host.functions[function.index()].full_name())),
        }
    }
}
