//! Records what linking needs to know about each unit, once all are lowered.

use super::Output;
use super::spelling::Spellings;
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
        let mut all_spellings = None;
        let key_of = |unit: UnitId| {
            let (mut functions, mut behaviors, mut spellings) = (Vec::new(), Vec::new(), FxHashMap::default());
            for (id, item) in self.items_of(unit) {
                let is_computed = match &item.kind {
                    ItemKind::Variable(variable) => variable.is_constant && variable.folded.is_none(),
                    ItemKind::Class(class) => class.fields.iter().any(|field| field.is_constant),
                    _ => false,
                };
                if is_computed {
                    let all = all_spellings.get_or_insert_with(|| Spellings::new(project, self.host));
                    spellings.insert(item.name.to_string(), all.digest(item.source, &item.name));
                }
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
            let file = self.units[unit.index()].source;
            let spawns = self.checked.files[file.index()].spawns.iter();
            let spawns = spawns.map(|script| project.files[script.index()].name.clone()).collect();
            let source = project.sources[file].text.clone();
            UnitKey { source, has_developer_blocks: developer, spawns, spellings, functions, behaviors }
        };
        (0..self.units.len()).map(UnitId::new).map(key_of).collect()
    }
}
