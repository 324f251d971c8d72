//! What the scene and the host expect of a script: its name, its hooks, and the names that its entity keeps.

use super::Checker;
use super::tree::*;
use crate::source::{SourceId, Span};
use cog_runtime::{builtins, guess};
use rustc_hash::FxHashSet;

const PROPERTIES: [&str; 4] = ["name", "id", "position", "alive"];

impl Checker<'_> {
    /// For a name that `Scene.spawn` is given as a literal.
    pub(super) fn include_script(&mut self, name: &str, span: Span) {
        match self.project.by_name.get(name) {
            Some(&Ok(script)) if self.is_live() => self.program.files[self.source.index()].spawns.push(script),
            Some(Err(reason)) => {
                let reason = name.strip_suffix(".cog").map_or_else(
                    || reason.clone(),
                    |stem| format!("drop the '.cog', as in \"{}\"", stem.replace(['/', '\\'], ".").trim_matches('.')),
                );
                self.warning(span, format!("cannot load the script '{name}': {reason}"))
                    .help("spawning it will be an error");
            }
            _ => {}
        }
    }

    fn spawned_scripts(&self) -> FxHashSet<SourceId> {
        self.program.files.iter().flat_map(|file| &file.spawns).copied().collect()
    }

    pub(super) fn warn_about_misspelt_hooks(&mut self) {
        let mut scripts = self.spawned_scripts();
        scripts.extend(&self.project.scripts);
        let hooks: Vec<&str> =
            builtins::HOOKS.iter().copied().chain(self.host.hooks.iter().map(String::as_str)).collect();
        for id in (0..self.program.items.len()).map(ItemId::new) {
            let Item { name, source, span, kind: ItemKind::Function(_), .. } = self.program.item(id) else { continue };
            if !scripts.contains(source) || self.mentioned_items.contains(&id) || hooks.contains(&&**name) {
                continue;
            }
            if let Some(hook) = hooks.iter().find(|hook| guess::slips(name, hook) <= 1) {
                self.source = *source;
                self.warning(*span, format!("nothing calls '{name}', did you mean the hook '{hook}'?"));
            }
        }
    }

    pub(super) fn warn_about_hidden_variables(&mut self) {
        let scripts = self.spawned_scripts();
        for id in (0..self.program.items.len()).map(ItemId::new) {
            let Item { name, source, span, kind: ItemKind::Variable(_), .. } = self.program.item(id) else { continue };
            if scripts.contains(source) && PROPERTIES.contains(&&**name) {
                let message =
                    format!("every entity has its own '{name}', which hides this variable from other scripts");
                let help = format!("rename the variable, or use the entity's as 'self.{name}'");
                self.source = *source;
                self.warning(*span, message).help(help);
            }
        }
    }
}
