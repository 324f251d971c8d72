//! A program in source terms: what lets one version of it be laid over another.
//!
//! Its lists are indexed as the image's are, but it names nothing in the image's other tables except
//! constants, which only the program's own world reads. So a save can carry it without the image.

use super::{ConstantId, FunctionId, FunctionKind, LayoutId, LayoutKind, Pc, Reg, UnitId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub units: Vec<UnitOutline>,
    pub layouts: Vec<LayoutOutline>,
    pub functions: Vec<FunctionOutline>,
    /// Stands in for a function whose code is gone. Calling it is an error.
    pub gone: Option<FunctionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitOutline {
    pub name: String,
    pub path: String,
    pub is_module: bool,
    pub state: LayoutId,
    /// A digest of its text.
    pub source: u64,
    /// It comes from an earlier version of the program, and is only there for what still uses it.
    pub is_left_over: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayoutOutline {
    pub kind: LayoutKind,
    pub name: String,
    pub unit: Option<UnitId>,
    /// Unique in its unit, and the same in every world that has that unit.
    pub key: u64,
    /// For a cell, the function that declares its variable.
    pub maker: Option<FunctionId>,
    pub fields: Vec<FieldOutline>,
    pub is_left_over: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldOutline {
    pub name: String,
    /// For a captured variable that is shared, the layout of its cell.
    pub cell: Option<LayoutId>,
    pub first: Option<FirstValue>,
    /// Of the code of its first value, and of the constants and functions that this uses. Another compiler may give another.
    pub digest: u64,
    /// For a computed constant, a digest of all the text that it could depend on, which no compiler changes.
    pub written: Option<u64>,
    /// For a script variable, where the top level declares it.
    pub declared_at: Pc,
    pub line: u32,
    /// Nothing assigns it after its declaration.
    pub is_constant: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FirstValue {
    Constant(ConstantId),
    EmptyArray,
    EmptyMap,
    /// The function sets the field. Its context is a state, and for a class's field its argument is the instance.
    Computed {
        function: FunctionId,
        has_effects: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionOutline {
    /// With its class, as in `Turret.fire`.
    pub name: String,
    pub kind: FunctionKind,
    pub unit: Option<UnitId>,
    /// The function that it is written in.
    pub parent: Option<FunctionId>,
    /// Unique in its unit, and the same in every world that has that unit.
    pub key: u64,
    /// Of its code, without the lines. Two functions with one digest have frames alike at every operation.
    pub digest: u64,
    /// What its parent does with it: the variable that it is put in, or the callee that it is given to.
    pub purpose: u64,
    /// As `purpose`, with the other arguments.
    pub detail: u64,
    /// A bit for each thing that it does, to tell which of several functions an edited one is most like.
    pub likeness: u64,
    pub captures: Option<LayoutId>,
    pub reads_context: bool,
    /// As `Point::live`, for a call that has not begun.
    pub live_at_entry: u64,
    pub required: u32,
    pub parameters: u32,
    pub line: u32,
    pub points: Vec<Point>,
    pub holders: Vec<Holder>,
    pub is_left_over: bool,
}

/// A place where a frame can stand for long: a call, or the end of a loop's turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub pc: Pc,
    pub line: u32,
    /// Empty at the end of a turn.
    pub callee: String,
    /// A digest of the receiver and the arguments.
    pub detail: u64,
    pub depth: u32,
    /// How many loops it is in, and how many bodies of a `finally`.
    pub loops: u32,
    pub cleanups: u32,
    /// A bit for each of the first 64 registers that may be read again. Specialised code drops the others.
    pub live: u64,
    /// A thread is expected to wait here, so no variable is dropped.
    pub keeps_variables: bool,
    /// A bit for each of the first 64 registers that the function gives its first value after this call, if it is unset.
    pub computed: u64,
    /// The function only returns what this call gives.
    pub is_last: bool,
}

/// What one register holds over a range of operations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    pub register: Reg,
    pub from: Pc,
    pub to: Pc,
    /// Empty for a temporary. A name that starts with `<` is one that scripts cannot spell.
    pub name: String,
    pub role: Role,
    /// A digest of the expression that gave it its first value.
    pub origin: u64,
    /// Never `Computed`.
    pub first: Option<FirstValue>,
    /// The cell or the captures that it is certain to hold.
    pub layout: Option<LayoutId>,
    pub is_assigned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Plain,
    Parameter,
    Constant,
    /// Stands for the call's `endon`s.
    Guard,
    /// Holds what is under way while a `finally` runs.
    Pending,
}

impl FieldOutline {
    const REMOVED: &str = "<removed ";

    pub fn plain(name: &str) -> FieldOutline {
        let name = name.to_owned();
        FieldOutline {
            name,
            cell: None,
            first: None,
            digest: 0,
            written: None,
            declared_at: Pc(0),
            line: 0,
            is_constant: false,
        }
    }

    /// Whether an edit has changed what its first value is.
    pub fn is_edited_from(&self, before: &FieldOutline) -> bool {
        let is_written_alike = self.written.is_some() && self.written == before.written;
        self.digest != before.digest && !is_written_alike || self.is_constant && !before.is_constant
    }

    /// The hidden name under which a field that an edit removed is kept for old code.
    pub fn removed_name(name: &str) -> String {
        if name.starts_with('<') { name.to_owned() } else { [Self::REMOVED, name].concat() }
    }

    /// Its name, or the one that it had before it was removed.
    pub fn spelling(&self) -> &str {
        self.name.strip_prefix(Self::REMOVED).unwrap_or(&self.name)
    }
}

impl Point {
    pub fn is_call(&self) -> bool {
        !self.callee.is_empty()
    }

    pub fn is_live(&self, register: Reg) -> bool {
        has_bit(self.live, register)
    }

    pub fn computes(&self, register: Reg) -> bool {
        register.0 < u64::BITS && has_bit(self.computed, register)
    }
}

fn has_bit(live: u64, register: Reg) -> bool {
    live.checked_shr(register.0).is_none_or(|bits| bits & 1 != 0)
}

impl Holder {
    /// Whether the script's author named it.
    pub fn is_variable(&self) -> bool {
        !self.name.is_empty() && !self.name.starts_with('<')
    }
}

impl FunctionOutline {
    pub fn reads_at_entry(&self, register: Reg) -> bool {
        has_bit(self.live_at_entry, register)
    }

    /// At most one for each register. Only those below the operation's depth count.
    pub fn holders_at(&self, pc: Pc) -> impl Iterator<Item = &Holder> {
        self.holders.iter().filter(move |holder| holder.from <= pc && pc < holder.to)
    }

    /// The position in `points` of the one that a frame stands at.
    pub fn point_at(&self, pc: Pc, in_call: bool) -> Option<usize> {
        let found = self.points.binary_search_by_key(&pc, |point| point.pc).ok();
        found.filter(|index| self.points[*index].is_call() == in_call)
    }
}

impl Outline {
    pub fn function(&self, id: FunctionId) -> &FunctionOutline {
        &self.functions[id.index()]
    }

    pub fn layout(&self, id: LayoutId) -> &LayoutOutline {
        &self.layouts[id.index()]
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("an outline has only plain data")
    }

    /// Every unit, layout and function that the result names is in it. Its first values mean nothing.
    pub fn from_bytes(bytes: &[u8]) -> Option<Outline> {
        let outline: Outline = postcard::from_bytes(bytes).ok()?;
        let unit = |id: Option<UnitId>| id.is_none_or(|id| id.index() < outline.units.len());
        let layout = |id: Option<LayoutId>| id.is_none_or(|id| id.index() < outline.layouts.len());
        let function = |id: Option<FunctionId>| id.is_none_or(|id| id.index() < outline.functions.len());
        let is_whole = outline.units.iter().all(|each| layout(Some(each.state)))
            && outline.layouts.iter().all(|each| {
                unit(each.unit) && function(each.maker) && each.fields.iter().all(|field| layout(field.cell))
            })
            && outline.functions.iter().all(|each| {
                let holders = each.holders.iter().all(|holder| layout(holder.layout));
                unit(each.unit) && function(each.parent) && layout(each.captures) && holders
            });
        is_whole.then_some(outline)
    }
}
