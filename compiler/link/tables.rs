//! Finds or makes the world's entry for each text, file, constant, layout and type.

use super::Linker;
use crate::ir::{Constant, ConstantId, Field, FileId, Layout, LayoutId, TextId, TypeId, TypeRule};

impl Linker<'_> {
    pub(super) fn intern(&mut self, text: &str) -> TextId {
        self.interned.text(&mut self.world.tables, text)
    }

    pub(super) fn text(&mut self, id: TextId) -> TextId {
        self.intern(self.new.tables.text(id))
    }

    /// Every file has a unit, so one that is new to the world is always needed.
    pub(super) fn link_files(&mut self) {
        let files = &mut self.world.tables.files;
        for path in &self.new.tables.files {
            let known = files.iter().position(|known| known == path);
            self.files.push(FileId::new(known.unwrap_or(files.len())));
            files.extend(known.is_none().then(|| path.clone()));
        }
    }

    fn renumbered_constant(&mut self, index: usize) -> Constant {
        match self.new.tables.constants[index] {
            Constant::Text(text) => Constant::Text(self.text(text)),
            other => other,
        }
    }

    pub(super) fn constant(&mut self, id: ConstantId) -> ConstantId {
        let constant = self.renumbered_constant(id.index());
        self.interned.constant(&mut self.world.tables, constant)
    }

    /// The constants must stay side by side, so none of them is shared.
    pub(super) fn constant_run(&mut self, first: ConstantId, count: u32) -> ConstantId {
        let appended = ConstantId::new(self.world.tables.constants.len());
        for index in (first.index()..).take(count as usize) {
            let constant = self.renumbered_constant(index);
            self.world.tables.constants.push(constant);
        }
        appended
    }

    pub(super) fn layout(&mut self, id: LayoutId) -> LayoutId {
        *self.layouts.entry(id).or_insert_with(|| {
            self.queued_layouts.push_back(id);
            LayoutId::new(self.world.tables.layouts.len() + self.queued_layouts.len() - 1)
        })
    }

    pub(super) fn renumbered_layout(&mut self, id: LayoutId) -> Layout {
        let Layout { name, kind, fields, methods } = self.new.tables.layout(id);
        let field =
            |field: &Field| Field { name: self.text(field.name), rule: field.rule.map(|id| self.rule(id)), ..*field };
        let fields = fields.iter().map(field).collect();
        let methods = methods.iter().map(|&(name, method)| (self.text(name), self.function(method))).collect();
        Layout { name: name.clone(), kind: *kind, fields, methods }
    }

    pub(super) fn rule(&mut self, id: TypeId) -> TypeId {
        if let Some(known) = self.rules.get(&id) {
            return *known;
        }
        let rule = &self.new.tables.types[id.index()];
        let linked = match self.behavior_of.get(&id) {
            Some(&(unit, behavior)) => self.behavior_rule(rule, unit, behavior),
            None => self.fixed_rule(rule),
        };
        self.rules.insert(id, linked);
        linked
    }

    /// `record_keys` gives it its layouts, when all the classes are known.
    fn behavior_rule(&mut self, rule: &TypeRule, unit: usize, behavior: usize) -> TypeId {
        let known = &mut self.world.keys.units[self.units[unit].index()].behaviors[behavior].rules;
        let types = &mut self.world.tables.types;
        known.iter().copied().find(|known| types[known.index()].name == rule.name).unwrap_or_else(|| {
            types.push(rule.clone());
            *known.push_mut(TypeId::new(types.len() - 1))
        })
    }

    fn fixed_rule(&mut self, rule: &TypeRule) -> TypeId {
        let layouts = rule.layouts.as_ref().map(|layouts| layouts.iter().map(|id| self.layout(*id)).collect());
        let members = rule.members.as_ref().map(|members| members.iter().map(|id| self.text(*id)).collect());
        let rule = TypeRule { name: rule.name.clone(), tags: rule.tags, layouts, members };
        let (known, types) = (self.fixed_rules.entry(rule.name.clone()).or_default(), &mut self.world.tables.types);
        known.iter().copied().find(|known| types[known.index()] == rule).unwrap_or_else(|| {
            types.push(rule);
            *known.push_mut(TypeId::new(types.len() - 1))
        })
    }
}
