//! Decides which files become units, and gives each of their items a home: a slot, a function or a layout.

use super::Output;
use crate::cog::check::tree::{Class, Definition, Item, ItemId, ItemKind, ItemRef, Type, TypeKind};
use crate::cog::load::Project;
use crate::ir::{Field, FileId, FunctionId, LayoutId, LayoutKind, TextId, TypeId, TypeRule, Unit, UnitId};
use crate::source::SourceId;
use rustc_hash::FxHashMap;

/// The file that a unit was made from.
#[derive(Clone, Copy)]
pub struct Origin {
    pub source: SourceId,
    pub file: FileId,
}

/// Which parts have a meaning depends on the kind of item.
#[derive(Clone, Copy)]
pub struct Home {
    /// A variable's slot in the state.
    pub slot: u32,
    /// A function, or the constructor of a class.
    pub function: FunctionId,
    /// The methods that a class or a behavior declares have consecutive ids.
    pub first_method: FunctionId,
    /// The state that holds a variable, or the layout of a class.
    pub layout: LayoutId,
}

impl<'c> Output<'c> {
    pub(super) fn declare_units(&mut self, project: &Project) {
        // Each entry is a file, and whether it serves as a module.
        let mut roles: Vec<(SourceId, bool)> = Vec::new();
        let mut units: FxHashMap<(SourceId, bool), UnitId> = FxHashMap::default();
        let mut files: FxHashMap<SourceId, FileId> = FxHashMap::default();
        let mut unit_for = |role: (SourceId, bool), roles: &mut Vec<_>| {
            *units.entry(role).or_insert_with(|| {
                roles.push(role);
                UnitId::new(roles.len() - 1)
            })
        };
        for &script in &project.scripts {
            unit_for((script, false), &mut roles);
        }
        while let Some(&(source, is_module)) = roles.get(self.units.len()) {
            let (id, checked) = (UnitId::new(self.units.len()), &self.checked.files[source.index()]);
            let uses = checked.uses.iter().map(|module| unit_for((*module, true), &mut roles)).collect();
            for &script in &checked.spawns {
                unit_for((script, false), &mut roles);
            }
            let file = *files.entry(source).or_insert_with(|| {
                self.interner.tables.files.push(project.sources[source].path.clone());
                FileId::new(self.interner.tables.files.len() - 1)
            });
            self.units.push(Origin { source, file });
            self.module_units.extend(is_module.then_some((source, id)));
            let name = project.files[source.index()].name.clone();
            let (state, top_level) =
                (self.interner.new_layout(&name, LayoutKind::State, [TextId::SELF]), self.reserve_function());
            self.interner.tables.units.push(Unit {
                name,
                is_module,
                state,
                top_level,
                uses,
                imports: checked.imports.clone(),
                file,
                classes: Vec::new(),
            });
        }
        // A type lists layouts from any unit, so all must exist before any field gets its type.
        (0..self.units.len()).for_each(|unit| self.house_items(UnitId::new(unit)));
        (0..self.units.len()).for_each(|unit| self.fill_layouts(UnitId::new(unit)));
    }

    pub(super) fn unit(&self, unit: UnitId) -> &Unit {
        &self.interner.tables.units[unit.index()]
    }

    pub(super) fn items_of(&self, unit: UnitId) -> impl Iterator<Item = (ItemId, &'c Item)> + use<'c> {
        let checked = self.checked;
        let items = &checked.files[self.units[unit.index()].source.index()].items;
        items.iter().map(move |id| (*id, checked.item(*id))).filter(|(_, item)| item.is_built)
    }

    /// The unit that holds an item which code in the unit `from` names.
    pub(super) fn unit_of(&self, item: ItemRef, from: UnitId) -> UnitId {
        if item.is_imported { self.module_units[&self.checked.item(item.id).source] } else { from }
    }

    pub(super) fn home(&self, item: ItemRef, from: UnitId) -> Home {
        self.homes[&(self.unit_of(item, from), item.id)]
    }

    pub(super) fn method(&self, body: Definition, from: UnitId) -> FunctionId {
        FunctionId::new(self.home(body.owner, from).first_method.index() + body.index)
    }

    /// Whether the instances of a class end in a field that holds their script's state.
    pub(super) fn carries_state(&self, class: &Class, unit: UnitId) -> bool {
        class.methods_use_state && !self.unit(unit).is_module
    }

    fn house_items(&mut self, unit: UnitId) {
        let Unit { state, top_level, .. } = *self.unit(unit);
        let mut last_slot = 0;
        for (id, item) in self.items_of(unit) {
            let mut home = Home { slot: 0, function: top_level, first_method: top_level, layout: state };
            match &item.kind {
                ItemKind::Variable(_) => {
                    last_slot += 1;
                    home.slot = last_slot;
                }
                ItemKind::Function(_) => home.function = self.reserve_function(),
                ItemKind::Class(class) => {
                    home.first_method = FunctionId::new(self.functions.len());
                    self.functions.extend(class.bodies.iter().map(|_| None));
                    if !class.is_behavior {
                        home.function = self.reserve_function();
                        home.layout = self.interner.new_layout(&item.name, LayoutKind::Instance, []);
                        self.interner.tables.units[unit.index()].classes.push((home.layout, home.function));
                        for &has in class.behaviors.iter().chain([&ItemRef { id, is_imported: false }]) {
                            self.layouts_with.entry((self.unit_of(has, unit), has.id)).or_default().push(home.layout);
                        }
                    }
                }
                ItemKind::Enum(_) | ItemKind::Module(_) | ItemKind::Unknown => continue,
            }
            self.homes.insert((unit, id), home);
        }
    }

    fn fill_layouts(&mut self, unit: UnitId) {
        for (id, item) in self.items_of(unit) {
            let Some(&home) = self.homes.get(&(unit, id)) else { continue };
            let (mut fields, mut methods) = (Vec::new(), Vec::new());
            match &item.kind {
                ItemKind::Variable(variable) => {
                    fields.push(self.field(&item.name, variable.declared_type.as_ref(), unit, variable.is_constant));
                }
                ItemKind::Function(_) => methods.push((self.interner.text(&item.name), home.function)),
                ItemKind::Class(class) if !class.is_behavior => {
                    for field in &class.fields {
                        let declared_in = self.unit_of(field.declared_by, unit);
                        fields.push(self.field(
                            &field.name,
                            field.declared_type.as_ref(),
                            declared_in,
                            field.is_constant,
                        ));
                    }
                    fields.extend(
                        self.carries_state(class, unit)
                            .then(|| Field { constant: true, ..Field::plain(TextId::STATE) }),
                    );
                    for method in &class.methods {
                        methods.push((self.interner.text(&method.name), self.method(method.body, unit)));
                    }
                }
                _ => {}
            }
            let layout = &mut self.interner.tables.layouts[home.layout.index()];
            layout.fields.append(&mut fields);
            layout.methods.append(&mut methods);
        }
    }

    fn field(&mut self, name: &str, declared_type: Option<&Type>, unit: UnitId, constant: bool) -> Field {
        let rule =
            declared_type.filter(|declared| !declared.admits_anything()).map(|declared| self.rule(declared, unit));
        Field { rule, constant, ..Field::plain(self.interner.text(name)) }
    }

    /// `written_in` is the unit whose code names the type.
    pub(super) fn rule(&mut self, declared: &Type, written_in: UnitId) -> TypeId {
        let declaration = match declared.kind {
            TypeKind::Class(item) => Some((self.unit_of(item, written_in), item.id)),
            // Its members are the same texts in every unit.
            TypeKind::Enum(id) => Some((UnitId(0), id)),
            TypeKind::Plain | TypeKind::Native(_) | TypeKind::Host(_) => None,
        };
        let key = (declared.name.clone(), declaration);
        if let Some(rule) = self.rules.get(&key) {
            return *rule;
        }
        let mut rule = TypeRule { name: declared.name.to_string(), tags: declared.tags, layouts: None, members: None };
        match (declared.kind, declaration) {
            (TypeKind::Native(layout), _) => rule.layouts = Some(vec![layout]),
            (TypeKind::Host(index), _) => rule.layouts = Some(vec![self.host_layouts[index]]),
            (_, Some(declaration @ (_, id))) => match &self.checked.item(id).kind {
                ItemKind::Enum(declared) => {
                    rule.members = Some(declared.members.iter().map(|text| self.interner.text(text)).collect())
                }
                _ => rule.layouts = Some(self.layouts_with.get(&declaration).cloned().unwrap_or_default()),
            },
            _ => {}
        }
        let id = TypeId::new(self.interner.tables.types.len());
        self.interner.tables.types.push(rule);
        self.rules.insert(key, id);
        id
    }

    pub(super) fn lower_unit(&mut self, unit: UnitId) {
        self.lower_top_level(unit);
        for (id, item) in self.items_of(unit) {
            match &item.kind {
                ItemKind::Function(function) => self.lower_top_level_function(unit, id, function),
                ItemKind::Class(class) => self.lower_class(unit, id, class),
                _ => {}
            }
        }
    }
}
