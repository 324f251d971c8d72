//! Records what linking needs to know about each unit, once all are lowered.

use super::Output;
use crate::cog::check::tree::{ItemId, ItemKind};
use crate::cog::load::Project;
use crate::ir::{BehaviorKey, FunctionId, TypeId, UnitId, UnitKey};
use rustc_hash::FxHashMap;

impl Output<'_> {
    pub(super) fn unit_keys(&self, project: &Project, developer: bool) -> Vec<UnitKey> {
        let mut rules: FxHashMap<(UnitId, ItemId), Vec<TypeId>> = FxHashMap::default();
        for (declaration, rule) in self.rules.iter().filter_map(|((_, declaration), rule)| declaration.zip(Some(*rule)))
        {
            rules.entry(declaration).or_default().push(rule);
        }
        let key_of = |unit: UnitId| {
            let (mut functions, mut behaviors) = (Vec::new(), Vec::new());
            for (id, item) in self.items_of(unit) {
                let Some(home) = self.homes.get(&(unit, id)) else { continue };
                match &item.kind {
                    ItemKind::Function(_) => functions.push(home.function),
                    ItemKind::Class(class) => {
                        functions.extend((home.first_method.index()..).take(class.bodies.len()).map(FunctionId::new));
                        functions.extend((!class.is_behavior).then_some(home.function));
                        behaviors.extend(class.is_behavior.then(|| BehaviorKey {
                            classes: self.layouts_with.get(&(unit, id)).cloned().unwrap_or_default(),
                            rules: rules.remove(&(unit, id)).unwrap_or_default(),
                        }));
                    }
                    _ => {}
                }
            }
            let source = project.sources[self.units[unit.index()].source].text.clone();
            UnitKey { source, has_developer_blocks: developer, functions, behaviors }
        };
        (0..self.units.len()).map(UnitId::new).map(key_of).collect()
    }
}
