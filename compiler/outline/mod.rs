//! Describes a program in source terms, so that a reload or an old save can be laid over it.
//!
//! It works from the IR alone, and so serves every source language. A front end only names the
//! registers that hold variables. What is described stays as it is when more is linked in.

mod code;
mod dependence;
mod digest;
mod first_values;
mod holders;
mod new_locals;

pub use digest::Digest;
pub use new_locals::compute_after;

use crate::ir::{Constant, FunctionId, LayoutId, LayoutKind, Op, Pc, Place, Program, UnitId};
use cog_runtime::image::{FieldOutline, FunctionOutline, LayoutOutline, Outline, UnitOutline};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Describes what has been added to the program since the last time, and adds the functions that give its first values.
pub fn extend(program: &mut Program) {
    let mut outline = Arc::unwrap_or_clone(std::mem::take(&mut program.outline));
    if outline.gone.is_none() {
        outline.gone = add_gone(program);
    }
    let (first_unit, first_layout) = (outline.units.len(), outline.layouts.len());
    let texts = program.tables.texts.iter().map(|text| Digest::of(text)).collect();
    let mut outliner = Outliner { program, outline, texts, namesakes: FxHashMap::default(), first_layout };
    outliner.add_units_and_layouts();
    outliner.add_functions(first_unit);
    outliner.key_wrappers();
    outliner.add_first_values(first_unit);
    outliner.key_layouts();
    program.outline = Arc::new(outliner.outline);
}

/// Notes, for each function, the calls at which specialised code keeps every variable, since a thread is expected to wait there.
pub fn note_waits(program: &mut Program, waits: Vec<Vec<Pc>>) {
    let outlines = &mut Arc::make_mut(&mut program.outline).functions;
    for ((function, outline), waits) in program.functions.iter_mut().zip(outlines).zip(waits) {
        outline.points.iter_mut().for_each(|point| point.keeps_variables = waits.binary_search(&point.pc).is_ok());
        function.waits = waits;
    }
}

fn add_gone(program: &mut Program) -> Option<FunctionId> {
    let place = Place { line: 1, ..program.functions.first()?.code[0].place };
    let message = program.add_text("the code of this function is gone: it was saved before its script was edited");
    let value = program.add_constant(Constant::Text(message));
    let id = program.add_function("<gone>", 1, 2, place, vec![Op::Throw { value }]);
    let signature = &mut program.functions[id.index()].signature;
    (signature.required, signature.variadic) = (0, true);
    Some(id)
}

struct Outliner<'p> {
    program: &'p mut Program,
    outline: Outline,
    /// A digest of each of the program's texts.
    texts: Vec<Digest>,
    /// How many things have had each key, which keeps the next one's apart.
    namesakes: FxHashMap<(Option<UnitId>, u64), u64>,
    /// The layouts before this one were described earlier.
    first_layout: usize,
}

impl Outliner<'_> {
    fn unique_key(&mut self, unit: Option<UnitId>, key: Digest) -> u64 {
        let count = self.namesakes.entry((unit, key.0)).or_default();
        *count += 1;
        key.and(*count).0
    }

    fn add_units_and_layouts(&mut self) {
        let (tables, outline) = (&self.program.tables, &mut self.outline);
        for layout in &tables.layouts[self.first_layout..] {
            let field = |field: &crate::ir::Field| FieldOutline {
                is_constant: field.constant,
                ..FieldOutline::plain(tables.text(field.name))
            };
            let fields: Vec<FieldOutline> = layout.fields.iter().map(field).collect();
            let name = if layout.kind == LayoutKind::Cell { &fields[0].name } else { &layout.name }.clone();
            let (kind, unit, maker) = (layout.kind, None, None);
            outline.layouts.push(LayoutOutline { kind, name, unit, key: 0, maker, fields, is_left_over: false });
        }
        for (index, unit) in tables.units.iter().enumerate().skip(outline.units.len()) {
            for layout in unit.classes.iter().map(|(layout, _)| *layout).chain([unit.state]) {
                outline.layouts[layout.index()].unit = Some(UnitId::new(index));
            }
            outline.units.push(UnitOutline {
                name: unit.name.clone(),
                path: tables.files[unit.file.index()].clone(),
                is_module: unit.is_module,
                state: unit.state,
                source: Digest::of(self.program.keys.units.get(index).map_or("", |key| &key.source)).0,
                is_left_over: false,
            });
        }
    }

    /// Each function is described before those that are written in it, which need to know what they capture.
    fn add_functions(&mut self, first_unit: usize) {
        let first = self.outline.functions.len();
        self.outline.functions.extend(self.program.functions[first..].iter().map(code::blank));
        let mut is_met: Vec<bool> = (0..self.outline.functions.len()).map(|id| id < first).collect();
        let mut named = Vec::new();
        for (index, unit) in self.program.tables.units.iter().enumerate().skip(first_unit) {
            let methods = self.program.tables.layout(unit.state).methods.iter().map(|(_, function)| function);
            let declared = self.program.keys.units.get(index).into_iter().flat_map(|key| &key.functions);
            let all = [&unit.top_level].into_iter().chain(declared).chain(methods);
            named.extend(all.map(|function| (*function, Some(UnitId::new(index)))));
        }
        named.extend(self.program.keys.wrappers.values().map(|wrapper| (*wrapper, None)));
        named.retain(|(id, _)| !std::mem::replace(&mut is_met[id.index()], true));
        named.iter().for_each(|(id, unit)| self.settle(*id, *unit, None));
        let mut pending: Vec<FunctionId> = named.iter().rev().map(|(id, _)| *id).collect();
        let mut homeless = (first..is_met.len()).map(FunctionId::new);
        loop {
            while let Some(id) = pending.pop() {
                let mut children: Vec<FunctionId> =
                    code::functions_named(&self.program.functions[id.index()]).collect();
                children.retain(|child| !std::mem::replace(&mut is_met[child.index()], true));
                children.iter().for_each(|child| self.settle(*child, self.outline.function(id).unit, Some(id)));
                self.describe(id);
                pending.extend(children.iter().rev());
            }
            let Some(id) = homeless.find(|id| !std::mem::replace(&mut is_met[id.index()], true)) else { return };
            // One that adapts a hook belongs with the hook.
            let callee = code::functions_named(&self.program.functions[id.index()]).next();
            self.settle(id, callee.and_then(|callee| self.outline.function(callee).unit), None);
            pending.push(id);
        }
    }

    /// Gives a function its place, and the key that follows from that.
    fn settle(&mut self, id: FunctionId, unit: Option<UnitId>, parent: Option<FunctionId>) {
        let (tables, function) = (&self.program.tables, self.outline.function(id));
        // A class's method trusts its receiver's layout and a behavior's does not, so one cannot become the other.
        let owner = self.program.functions[id.index()].signature.owner.as_ref();
        let is_of_class = owner.zip(unit).is_some_and(|(owner, unit)| {
            tables.units[unit.index()].classes.iter().any(|(layout, _)| tables.layout(*layout).name == *owner)
        });
        let is_top_level = unit.is_some_and(|unit| tables.units[unit.index()].top_level == id);
        let key = Digest::of(if is_top_level { "" } else { &function.name }).and(function.kind as u64);
        let key = key.and(is_of_class).and(parent.map_or(0, |parent| self.outline.function(parent).key));
        let key = self.unique_key(unit, key);
        let function = &mut self.outline.functions[id.index()];
        (function.unit, function.parent, function.key) = (unit, parent, key);
    }

    /// Two libraries can have functions of one name, and no order among them.
    fn key_wrappers(&mut self) {
        for id in self.program.keys.wrappers.values() {
            let wrapper = &mut self.outline.functions[id.index()];
            wrapper.key = wrapper.digest;
        }
    }

    fn key_layouts(&mut self) {
        for id in (self.first_layout..self.outline.layouts.len()).map(LayoutId::new) {
            let layout = self.outline.layout(id);
            let key = Digest::of("layout").and(layout.kind as u64);
            let key = match layout.kind {
                LayoutKind::State => key,
                LayoutKind::Instance | LayoutKind::Host | LayoutKind::Native => key.and(Digest::of(&layout.name)),
                // Where it is made has been put in the key already.
                _ => layout.fields.iter().fold(key.and(layout.key), |key, field| key.and(Digest::of(&field.name))),
            };
            self.outline.layouts[id.index()].key = self.unique_key(layout.unit, key);
        }
    }

    fn function_mut(&mut self, id: FunctionId) -> &mut FunctionOutline {
        &mut self.outline.functions[id.index()]
    }
}
