//! Predicted types for the editor: the script is lowered and predicted as if it were about to run.
//!
//! The checker leaves a stand-in for each expression that has a mistake, so the rest still has types.

use super::Place;
use crate::cog::check::tree::{self, ItemId};
use crate::cog::{load, lower};
use crate::ir::{FunctionId, Interned, LayoutId, LayoutKind, Program, Tag, Tags, TextId, Unit};
use crate::predict::{Prediction, Site, Ty};
use crate::source::SourceId;
use cog_runtime::declarations::Declarations;
use rustc_hash::FxHashMap;

/// More kinds than this say nothing that "any" does not.
const MOST_NAMED: usize = 6;

pub struct Types {
    pub program: Program,
    pub prediction: Prediction,
    interned: Interned,
    cells: FxHashMap<TextId, LayoutId>,
    /// For each class, its layouts; for each behavior, those of its classes.
    layouts: FxHashMap<ItemId, Vec<LayoutId>>,
    pub classes: FxHashMap<LayoutId, ItemId>,
    /// For each unit, its file.
    sources: Vec<Option<SourceId>>,
}

fn cell_name(source: SourceId, offset: u32) -> String {
    format!("<{}:{offset}>", source.0)
}

/// Prediction forgets a register's type, but keeps that of a cell. So every local gets one, and is named
/// by its place, which is then the name of the cell's field. Reading a cell slows prediction down, so
/// only a local that is assigned again lives in its own.
pub fn give_locals_cells(checked: &mut tree::Program, prelude: SourceId) {
    for variable in checked.variables.iter_mut().filter(|variable| variable.place.0 != prelude) {
        variable.name = cell_name(variable.place.0, variable.place.1.start).into();
        variable.is_shared |= !variable.whole_stores.by_owner.is_empty();
        variable.is_watched = true;
    }
}

/// Lowering wants every body of a class to be a method's, which one that was declared twice is not.
pub fn name_refused_methods(checked: &mut tree::Program) {
    for (id, item) in checked.items.iter_mut().enumerate() {
        let tree::ItemKind::Class(class) = &mut item.kind else { continue };
        let (owner, mut is_named) =
            (tree::ItemRef { id: ItemId::new(id), is_imported: false }, vec![false; class.bodies.len()]);
        class
            .methods
            .iter()
            .filter(|method| method.body.owner.id == owner.id)
            .for_each(|own| is_named[own.body.index] = true);
        for (index, body) in class.bodies.iter().enumerate().filter(|(index, _)| !is_named[*index]) {
            let (name, arity) = (format!("<refused {index}>").into(), body.arity);
            class.methods.push(tree::Method { name, arity, body: tree::Definition { owner, index } });
        }
    }
}

impl Types {
    pub fn new(project: &load::Project, host: &Declarations, checked: &tree::Program) -> Types {
        let mut program = lower::lower(project, host, true, checked);
        let updates = crate::plan::updates::add_updates(&mut program, None);
        let (prediction, tables) = (Prediction::of(&program, updates.as_ref(), true), &program.tables);
        let by_path: FxHashMap<&str, SourceId> =
            (0..project.files.len()).map(SourceId::new).map(|id| (&*project.sources[id].path, id)).collect();
        let source_of = |unit: &Unit| by_path.get(&*tables.files[unit.file.index()]).copied();
        let (mut layouts, mut classes) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for (unit, source) in tables.units.iter().filter_map(|unit| Some((unit, source_of(unit)?))) {
            let declared = checked.files[source.index()].items.iter();
            let declared =
                declared.filter_map(|id| Some((*id, checked.class(*id).filter(|class| !class.is_behavior)?)));
            for ((id, class), (layout, _)) in declared.zip(&unit.classes) {
                classes.insert(*layout, id);
                for has in class.behaviors.iter().map(|behavior| behavior.id).chain([id]) {
                    layouts.entry(has).or_default().push(*layout);
                }
            }
        }
        let cells = tables.layouts.iter().enumerate().filter(|(_, layout)| layout.kind == LayoutKind::Cell);
        Types {
            interned: Interned::of(tables),
            cells: cells.map(|(index, layout)| (layout.fields[0].name, LayoutId::new(index))).collect(),
            sources: tables.units.iter().map(source_of).collect(),
            layouts,
            classes,
            program,
            prediction,
        }
    }

    pub fn join(&mut self, all: impl IntoIterator<Item = Ty>) -> Ty {
        all.into_iter().fold(Ty::NOTHING, |a, b| self.prediction.types.join(a, b))
    }

    fn objects(&mut self, layouts: Vec<LayoutId>) -> Ty {
        let each: Vec<Ty> =
            layouts.into_iter().map(|layout| self.prediction.types.site(Site::Object(layout))).collect();
        self.join(each)
    }

    pub fn local(&mut self, source: SourceId, offset: u32) -> Ty {
        let cell = self.interned.find_text(&cell_name(source, offset)).and_then(|name| self.cells.get(&name));
        cell.map_or(Ty::NOTHING, |cell| self.prediction.slot(&self.program, Site::Object(*cell), 0))
    }

    pub fn instances(&mut self, class: ItemId) -> Ty {
        self.objects(self.layouts.get(&class).cloned().unwrap_or_default())
    }

    /// The object that holds a file's variables and functions.
    pub fn state(&mut self, Place { source, .. }: Place) -> Ty {
        let units = self.program.tables.units.iter().zip(&self.sources).filter(|(_, own)| **own == Some(source));
        self.objects(units.map(|(unit, _)| unit.state).collect())
    }

    /// A type that is built in or the host's.
    pub fn named(&mut self, name: &str) -> Ty {
        let canvas = (name == "Canvas").then_some(LayoutId::CANVAS);
        match Tags::ANY.iter().find(|tag| tag.name() == name) {
            Some(tag) => self.prediction.types.narrow(Ty::UNKNOWN, tag.into()),
            None => self.objects(canvas.or(self.program.tables.host_layout(name)).into_iter().collect()),
        }
    }

    pub fn member(&mut self, object: Ty, name: &str) -> Ty {
        self.interned.find_text(name).map_or(Ty::NOTHING, |name| self.prediction.field(&self.program, object, name))
    }

    pub fn result_of_calling(&mut self, callee: Ty) -> Ty {
        let functions: Vec<FunctionId> = self.prediction.types.sites(callee).filter_map(Site::function).collect();
        let results: Vec<Ty> = functions.into_iter().map(|function| self.prediction.result(function)).collect();
        self.join(results)
    }

    /// The keys that the map literals among these values were written with.
    pub fn keys(&self, maps: Ty) -> Vec<String> {
        let layouts = self.prediction.types.sites(maps).filter(|site| site.tag() == Tag::Map).filter_map(Site::layout);
        let fields = layouts.flat_map(|layout| &self.program.tables.layout(layout).fields);
        fields.map(|field| self.program.tables.text(field.name).to_owned()).collect()
    }

    /// Such as `Enemy?`, `int | float` or `array of string`. None if nothing is known.
    pub fn spell(&mut self, ty: Ty) -> Option<String> {
        self.spell_within(ty, 2)
    }

    fn spell_within(&mut self, ty: Ty, depth: u32) -> Option<String> {
        let mut names: Vec<String> = Vec::new();
        for tag in ((ty.tags & Tags::ANY) - Tag::Null).iter() {
            match tag {
                Tag::Object if !ty.is_open() => {
                    let layouts =
                        self.prediction.types.sites(ty).filter(|site| site.tag() == tag).filter_map(Site::layout);
                    names.extend(layouts.map(|layout| self.program.tables.layout(layout).name.clone()));
                }
                Tag::Array if depth > 0 => {
                    let items = self.prediction.items(ty);
                    names.push(match self.spell_within(items, depth - 1) {
                        Some(items) if items.contains(" | ") => format!("array of ({items})"),
                        Some(items) => format!("array of {items}"),
                        None => "array".to_owned(),
                    });
                }
                _ => names.push(tag.name().to_owned()),
            }
        }
        names.dedup();
        match (&names[..], ty.tags.has(Tag::Null)) {
            ([], false) => None,
            _ if names.len() > MOST_NAMED => None,
            ([only], true) if !only.contains(' ') => Some(format!("{only}?")),
            (_, has_null) => {
                Some(names.into_iter().chain(has_null.then(|| "null".to_owned())).collect::<Vec<_>>().join(" | "))
            }
        }
    }
}
