//! What a scene file declares. Nothing here changes while the game runs; `stage` holds what does.
//!
//! Every position in a list is valid if reading the scene noted no mistake, and only then is it played.

mod assets;
mod effects;
mod look;
mod object;
mod physics;
mod rig;
mod timeline;

pub use assets::{Assets, Font, Text};
pub use effects::{Emitter, Light, MOST_PARTICLES};
pub use look::{Fill, Look, to_skia};
pub use object::Object;
pub use physics::{Body, Link, LinkKind, Motion, Physics};
pub use rig::Rig;

use crate::geometry::{Color, Placement};
use crate::project::files::{self, Files, SCRIPT_EXTENSIONS};
use crate::project::reader::{Item, Layer, Table};
use cog_runtime::did_you_mean;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use timeline::Timeline;

/// The name of the entity that has the scene's own script and timeline.
pub const STAGE: &str = "stage";

pub struct Scene {
    pub name: String,
    pub background: Color,
    pub darkness: f64,
    /// The colour of what light the darkness leaves.
    pub ambient: Color,
    /// The first is the stage.
    pub objects: Vec<Arc<Object>>,
    /// The positions of the objects that have names.
    pub named: HashMap<String, usize>,
    /// For each object, the positions of its children.
    pub children: Vec<Vec<usize>>,
    pub templates: Vec<Arc<Object>>,
    pub physics: Option<Physics>,
    pub links: Vec<Link>,
    pub emitters: Vec<Emitter>,
    pub lights: Vec<Light>,
}

pub struct Context<'a> {
    files: &'a Files,
    assets: &'a Assets,
    pub missing_scripts: RefCell<Vec<PathBuf>>,
}

impl<'a> Context<'a> {
    pub fn new(files: &'a Files, assets: &'a Assets) -> Context<'a> {
        Context { files, assets, missing_scripts: RefCell::default() }
    }

    /// A path from the project's root.
    fn script(&self, item: Item) -> Option<String> {
        let name = item.text()?.replace('\\', "/").trim_start_matches("./").to_owned();
        let is_inside = !name.split('/').any(|part| part.is_empty() || part == ".." || part.contains(':'));
        if !is_inside {
            return item.needs("a path inside the project's folder");
        }
        if self.files.is_packed
            || files::has_extension(&name, SCRIPT_EXTENSIONS) && self.files.root.join(&name).is_file()
        {
            return Some(name);
        }
        self.missing_scripts.borrow_mut().push(self.files.root.join(&name));
        let known = files::list(&self.files.root, "", SCRIPT_EXTENSIONS);
        let spelled_out =
            [format!("{}.cog", name.replace('.', "/")), format!("scripts/{name}"), format!("scripts/{name}.cog")];
        let guess = match spelled_out.iter().find(|path| known.contains(path)) {
            Some(path) => format!(", did you mean '{path}'?"),
            None => did_you_mean(&name, known.iter().map(String::as_str)),
        };
        item.report(format_args!("there is no script '{name}'{guess}"))
    }
}

fn read_name<'n>(table: &Table, kind: &str, mut taken: impl Iterator<Item = &'n String>) -> String {
    let Some((item, name)) = table.need("name").and_then(|item| Some((item, item.text()?))) else {
        return String::new();
    };
    if name.is_empty() {
        item.report::<()>("a name cannot be empty");
    } else if taken.any(|other| other == name) {
        item.report::<()>(format_args!("the {kind} '{name}' is declared twice"));
    }
    name.to_owned()
}

/// The numbers of a placement that the table gives.
fn read_placement(table: &Table) -> [Option<f64>; 6] {
    let scale = table.get("scale").and_then(Item::number);
    let mut given = Placement::NAMES.map(|key| match key {
        "alpha" => table.get(key)?.within(0.0..=1.0),
        _ => table.get(key)?.number(),
    });
    for axis in [Placement::SCALE_X, Placement::SCALE_Y] {
        given[axis] = given[axis].or(scale);
    }
    given
}

impl Scene {
    pub fn read<'a>(
        name: &str,
        own: Table<'a>,
        table_of: &dyn Fn(&str) -> Option<Table<'a>>,
        context: &Context,
    ) -> Scene {
        let shared = context.files.under(files::SCENES).filter(|(name, ..)| name.contains('/'));
        let paths: Vec<&str> = shared.map(|(_, path, _)| path).collect();
        let included =
            own.list("include").into_iter().filter_map(|path| path.one_of("shared scene file", paths.iter().copied()));
        let included: Vec<Table> = included.filter_map(|index| table_of(paths[index])).collect();
        let all = |key, what| included.iter().chain([&own]).flat_map(move |file| file.tables(key, what));

        let mut rigs = Vec::new();
        all("rig", "a rig").for_each(|table| rigs.push(Arc::new(Rig::read(&table, &rigs, context))));
        let stage = Object {
            name: STAGE.to_owned(),
            script: own.get("script").and_then(|script| context.script(script)),
            timeline: own.get("timeline").and_then(|timeline| Timeline::read(timeline, context)).unwrap_or_default(),
            keeps_time: true,
            ..Object::default()
        };
        let (mut objects, mut templates, mut models) = (vec![Arc::new(stage)], Vec::new(), Vec::new());
        for mut table in all("template", "a template") {
            table.need("name");
            take_after_model(&mut table, &mut models);
            templates.push(Arc::new(Object::read(&table, &objects, &templates, &rigs, context)));
        }
        for mut table in all("object", "an object") {
            take_after_model(&mut table, &mut models);
            objects.push(Arc::new(Object::read(&table, &objects, &objects, &rigs, context)));
        }

        let (mut links, mut emitters, mut lights) = (Vec::new(), Vec::new(), Vec::new());
        all("link", "a link").for_each(|table| links.push(Link::read(&table, &links, &objects)));
        all("emitter", "an emitter").for_each(|table| emitters.push(Emitter::read(&table, &emitters, &objects)));
        all("light", "a light")
            .for_each(|table| lights.push(Light::read(&table, &lights, &objects, &objects[0].timeline)));
        let has_bodies = objects.iter().chain(&templates).any(|object| object.body.is_some());
        let named = objects.iter().zip(0..).filter(|(object, _)| !object.name.is_empty());
        let mut children = vec![Vec::new(); objects.len()];
        objects.iter().enumerate().skip(1).for_each(|(index, object)| children[object.parent].push(index));
        Scene {
            named: named.map(|(object, index)| (object.name.clone(), index)).collect(),
            children,
            name: name.to_owned(),
            background: own.color("background").unwrap_or(Color([0, 0, 0, 255])),
            darkness: own.within("darkness", 0.0..=1.0, 0.0),
            ambient: own.color("ambient").unwrap_or(Color::WHITE),
            physics: own.get("physics").and_then(Physics::read).or(has_bodies.then_some(Physics::USUAL)),
            objects,
            templates,
            links,
            emitters,
            lights,
        }
    }

    pub fn scripts(&self) -> impl Iterator<Item = &str> {
        self.objects.iter().chain(&self.templates).flat_map(|object| object.scripts())
    }
}

/// Gives the table the keys of the one that it is `like`, and lets later ones be like it.
fn take_after_model<'a>(table: &mut Table<'a>, models: &mut Vec<(&'a str, Vec<Layer<'a>>)>) {
    let model = table
        .own("like")
        .and_then(|like| like.one_of("template or earlier object", models.iter().map(|model| model.0)));
    table.layers.extend(model.into_iter().flat_map(|index| models[index].1.clone()));
    models.extend(table.own("name").and_then(Item::text).map(|name| (name, table.layers.clone())));
}
