//! Shares what the world already has, appends the other units, and keeps the world's keys true.

use super::Linker;
use crate::ir::{BehaviorKey, LayoutId, LayoutKind, Tables, Unit, UnitId, UnitKey};

impl Linker<'_> {
    /// What belongs to no unit. The host needs its layouts and names whether or not any code reaches them.
    pub(super) fn share_host(&mut self) {
        let tables = &self.new.tables;
        self.layouts.extend((0..Tables::default().layouts.len()).map(LayoutId::new).map(|fixed| (fixed, fixed)));
        for (layout, id) in tables.layouts.iter().zip((0..).map(LayoutId)) {
            if layout.kind != LayoutKind::Host {
                continue;
            }
            let mut known = self.world.tables.layouts.iter();
            let known = known.position(|known| known.kind == LayoutKind::Host && known.name == layout.name);
            let linked = known.map_or_else(|| self.layout(id), LayoutId::new);
            self.layouts.insert(id, linked);
        }
        for member in tables.host.functions.iter().filter(|function| function.has_receiver()) {
            self.intern(&member.name);
        }
        self.world.tables.host.clone_from(&tables.host);
        self.world.tables.prelude_methods = tables.prelude_methods.iter().map(|name| self.text(*name)).collect();
    }

    pub(super) fn share_wrappers(&mut self) {
        for (wrapped, ours) in &self.new.keys.wrappers {
            self.functions.extend(self.world.keys.wrappers.get(wrapped).map(|theirs| (*ours, *theirs)));
        }
    }

    pub(super) fn link_units(&mut self, same_units: &[Option<UnitId>]) {
        let mut next = UnitId::new(self.world.tables.units.len());
        for (index, same) in same_units.iter().enumerate() {
            self.units.push(same.unwrap_or(next));
            match same {
                Some(same) => self.share_unit(index, *same),
                None => next.0 += 1,
            }
        }
        for index in (0..same_units.len()).filter(|index| same_units[*index].is_none()) {
            self.append_unit(index);
        }
    }

    fn share_unit(&mut self, index: usize, same: UnitId) {
        let (ours, theirs) = (&self.new.tables.units[index], &self.world.tables.units[same.index()]);
        self.layouts.insert(ours.state, theirs.state);
        self.layouts.extend(ours.classes.iter().zip(&theirs.classes).map(|(ours, theirs)| (ours.0, theirs.0)));
        self.functions.insert(ours.top_level, theirs.top_level);
        let (ours, theirs) = (&self.new.keys.units[index], &self.world.keys.units[same.index()]);
        self.functions.extend(ours.functions.iter().copied().zip(theirs.functions.iter().copied()));
    }

    pub(super) fn append_unit(&mut self, index: usize) {
        let (unit, key) = (&self.new.tables.units[index], &self.new.keys.units[index]);
        let appended = Unit {
            state: self.layout(unit.state),
            top_level: self.function(unit.top_level),
            uses: unit.uses.iter().map(|module| self.units[module.index()]).collect(),
            file: self.files[unit.file.index()],
            classes: unit.classes.iter().map(|&(layout, make)| (self.layout(layout), self.function(make))).collect(),
            ..unit.clone()
        };
        self.world.tables.units.push(appended);
        // A behavior's method that nothing calls yet is kept too: a later script may take the behavior on.
        let key = UnitKey {
            functions: key.functions.iter().map(|function| self.function(*function)).collect(),
            behaviors: key.behaviors.iter().map(|_| BehaviorKey::default()).collect(),
            ..key.clone()
        };
        self.world.keys.units.push(key);
    }

    pub(super) fn record_keys(&mut self) {
        for (wrapped, ours) in &self.new.keys.wrappers {
            self.world.keys.wrappers.extend(self.functions.get(ours).map(|theirs| (*wrapped, *theirs)));
        }
        for (ours, unit) in self.new.keys.units.iter().zip(&self.units) {
            for (ours, theirs) in ours.behaviors.iter().zip(&mut self.world.keys.units[unit.index()].behaviors) {
                for class in ours.classes.iter().map(|class| self.layouts[class]) {
                    if !theirs.classes.contains(&class) {
                        theirs.classes.push(class);
                    }
                }
                for rule in &theirs.rules {
                    self.world.tables.types[rule.index()].layouts = Some(theirs.classes.clone());
                }
            }
        }
    }
}
