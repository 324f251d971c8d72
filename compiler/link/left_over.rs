//! Keeps, in an edited program, the old code that something still needs.
//!
//! It is linked in as a second program would be, but onto what the edit has made of each thing that
//! it names: old code calls the new functions, and finds variables and fields by name. One that the
//! edit removed stays in its layout, hidden, for as long as old code uses it.

use super::Linker;
use crate::ir::{
    Constant, Field, Function, FunctionId, FunctionKind, LayoutId, LayoutKind, Op, Operand, Program, UnitId,
};
use cog_runtime::abi::{Kept, Matching};
use cog_runtime::image::{FieldOutline, Outline};
use std::sync::Arc;

/// `new` is described by `matching.new`. A unit that the edit dropped is always kept: a host or an entity may still have it.
pub fn keep_left_over(
    new: &mut Program,
    old: &Program,
    matching: &Matching,
    functions: &[FunctionId],
    layouts: &[LayoutId],
) -> Kept {
    let units = (0..old.tables.units.len()).map(|unit| matching.unit(UnitId::new(unit)));
    let units: Vec<Option<UnitId>> = units.collect();
    if functions.is_empty() && layouts.is_empty() && !units.contains(&None) {
        return Kept { units: units.into_iter().flatten().collect(), ..Kept::default() };
    }
    let mut keeper = Keeper { linker: Linker::new(new, old), matching, removed: Vec::new() };
    let linker = &mut keeper.linker;
    linker.link_files();
    // A behavior is not where it was in its unit, so old code keeps the classes that it knew.
    linker.behavior_of.clear();
    let all = (0..old.tables.layouts.len()).map(LayoutId::new);
    linker.layouts.extend(all.filter_map(|layout| Some((layout, matching.layout(layout)?))));
    let mut next = linker.world.tables.units.len()..;
    linker.units = units.iter().filter_map(|unit| unit.or_else(|| next.next().map(UnitId::new))).collect();
    for unit in (0..units.len()).filter(|unit| units[*unit].is_none()) {
        linker.append_unit(unit);
        // No later load may take it for the file as it is.
        linker.world.keys.units.last_mut().into_iter().for_each(|key| key.source.insert(0, '\0'));
    }
    functions.iter().for_each(|function| _ = linker.function(*function));
    layouts.iter().for_each(|layout| _ = linker.layout(*layout));
    keeper.append_queued();
    keeper.finish()
}

struct Keeper<'k> {
    linker: Linker<'k>,
    matching: &'k Matching<'k>,
    /// The fields that were put back, each with its layout in the new program.
    removed: Vec<(LayoutId, String)>,
}

impl Keeper<'_> {
    fn append_queued(&mut self) {
        while let Some(id) = self.linker.next_queued_function() {
            let function = self.relinked(id);
            self.linker.append_queued_function(function);
        }
    }

    /// Its registers and positions stay, since frames stand in it.
    fn relinked(&mut self, id: FunctionId) -> Function {
        let (mut function, outline) = (self.linker.new.functions[id.index()].clone(), self.matching.old);
        // It may hold captures, and cells in those, that none of its operations names.
        if let Some(captures) = outline.function(id).captures {
            let cells = outline.layout(captures).fields.iter().filter_map(|field| field.cell);
            cells.chain([captures]).for_each(|layout| _ = self.linker.layout(layout));
        }
        for instruction in &mut function.code {
            instruction.place.file = self.linker.files[instruction.place.file.index()];
            self.relink(&mut instruction.op);
        }
        (function.hints, function.waits) = Default::default();
        function
    }

    fn relink(&mut self, op: &mut Op) {
        let old = self.linker.new;
        let is_unset = |operand: &Operand| matches!(operand, Operand::Constant(id) if old.tables.constants[id.index()] == Constant::Unset);
        match op {
            Op::Call { function, context, arguments, .. } => {
                let given = arguments.iter().rposition(|argument| !is_unset(argument)).map_or(0, |last| last + 1);
                let takes_them = |new: &FunctionId| {
                    let new = self.matching.new.function(*new);
                    (new.required..=new.parameters).contains(&(given as u32))
                };
                let successor = self.successor(*function, matches!(context, Operand::Reg(_))).filter(takes_them);
                self.linker.renumber([context].into_iter().chain(arguments.iter_mut()));
                *function = successor.unwrap_or_else(|| self.linker.function(*function));
                if let Some(new) = successor {
                    let count = self.matching.new.function(new).parameters as usize;
                    arguments.resize_with(count, || self.linker.world.add_constant(Constant::Unset));
                }
            }
            Op::NewFunction { function, context, .. } => {
                *function =
                    self.successor(*function, context.is_some()).unwrap_or_else(|| self.linker.function(*function));
                self.linker.renumber(context);
            }
            Op::GetSlot { layout, slot, .. } | Op::SetSlot { layout, slot, .. } => {
                *slot = self.slot(*layout, *slot);
                self.linker.renumber_op(op);
            }
            Op::NewObject { layout, values, .. } if let Some(new) = self.edited(*layout) => {
                self.linker.renumber(values.iter_mut());
                let before = &self.matching.old.layout(*layout).fields;
                let value =
                    |field: &FieldOutline| before.iter().position(|old| old.name == field.name).map(|at| values[at]);
                let known: Vec<_> = self.matching.new.layout(new).fields.iter().map(value).collect();
                let unset = self.linker.world.add_constant(Constant::Unset);
                (*layout, *values) = (new, known.into_iter().map(|value| value.unwrap_or(unset)).collect());
            }
            _ => self.linker.renumber_op(op),
        }
    }

    /// The new code of a function with a name, unless that needs a state or an array which the old caller does not give.
    fn successor(&self, id: FunctionId, has_context: bool) -> Option<FunctionId> {
        let old = self.matching.old.function(id);
        let new = self.matching.function(id).filter(|_| old.parent.is_none() && old.captures.is_none())?;
        let is_short =
            old.kind == FunctionKind::Constructor && self.matching.new.function(new).reads_context && !has_context;
        let lent = !self.linker.new.functions[id.index()].claims;
        (!is_short && self.linker.world.functions[new.index()].claims & lent == 0).then_some(new)
    }

    /// What a state's or a class's layout has become.
    fn edited(&self, layout: LayoutId) -> Option<LayoutId> {
        let has_names = matches!(self.matching.old.layout(layout).kind, LayoutKind::State | LayoutKind::Instance);
        self.matching.layout(layout).filter(|_| has_names)
    }

    fn slot(&mut self, layout: LayoutId, slot: u32) -> u32 {
        let Some(new) = self.edited(layout) else { return slot };
        let name = self.matching.old.layout(layout).fields[slot as usize].spelling();
        let hidden = FieldOutline::removed_name(name);
        let tables = &self.linker.world.tables;
        let fields = &tables.layout(new).fields;
        let (found, end) =
            (fields.iter().position(|field| [name, &hidden].contains(&tables.text(field.name))), fields.len());
        found.unwrap_or_else(|| {
            let field = Field::plain(self.linker.intern(&hidden));
            self.linker.world.tables.layouts[new.index()].fields.push(field);
            self.removed.push((new, hidden));
            end
        }) as u32
    }

    fn finish(self) -> Kept {
        let Keeper { linker: Linker { world, units, layouts, functions, .. }, matching, removed } = self;
        let kept = Kept { units, layouts, functions };
        let mut outline = Arc::unwrap_or_clone(std::mem::take(&mut world.outline));
        describe_kept(&mut outline, matching, &kept);
        for (layout, name) in &removed {
            outline.layouts[layout.index()].fields.push(FieldOutline::plain(name));
        }
        world.outline = Arc::new(outline);
        if !removed.is_empty() {
            let unset = world.add_constant(Constant::Unset);
            for instruction in world.functions.iter_mut().flat_map(|function| &mut function.code) {
                if let Op::NewObject { layout, values, .. } = &mut instruction.op {
                    values.resize(world.tables.layouts[layout.index()].fields.len(), unset);
                }
            }
        }
        kept
    }
}

/// Old code keeps its old description, so that a later edit can still move its frames on.
fn describe_kept(outline: &mut Outline, matching: &Matching, kept: &Kept) {
    let old = matching.old;
    let unit = |id: Option<UnitId>| id.map(|id| kept.units[id.index()]);
    let layout = |id: Option<LayoutId>| kept.layouts.get(&id?).copied();
    let function = |id: Option<FunctionId>| kept.functions.get(&id?).copied();
    for (_, before) in old.units.iter().enumerate().filter(|(id, _)| matching.unit(UnitId::new(*id)).is_none()) {
        let copy = outline.units.push_mut(before.clone());
        (copy.state, copy.is_left_over) = (kept.layouts[&before.state], true);
    }
    let mut layouts: Vec<_> = kept.layouts.iter().filter(|(_, new)| new.index() >= outline.layouts.len()).collect();
    layouts.sort_by_key(|(_, new)| **new);
    for (before, _) in layouts {
        let copy = outline.layouts.push_mut(old.layout(*before).clone());
        (copy.unit, copy.maker, copy.is_left_over) = (unit(copy.unit), function(copy.maker), true);
        copy.fields.iter_mut().for_each(|field| (field.cell, field.first) = (layout(field.cell), None));
    }
    let mut functions: Vec<_> = kept.functions.iter().collect();
    functions.sort_by_key(|(_, new)| **new);
    for (before, _) in functions {
        let copy = outline.functions.push_mut(old.function(*before).clone());
        (copy.unit, copy.parent, copy.is_left_over) = (unit(copy.unit), function(copy.parent), true);
        copy.captures = layout(copy.captures);
        copy.holders.iter_mut().for_each(|holder| holder.layout = layout(holder.layout));
    }
}
