//! An object, as a scene file declares it.

use super::timeline::{Keys, Timeline};
use super::{Body, Context, Look, Rig, read_name, read_placement};
use crate::geometry::Placement;
use crate::project::reader::{Item, Table};
use std::sync::Arc;

pub struct Object {
    /// Empty if it has none.
    pub name: String,
    /// The file and line of its name.
    pub place: (String, usize),
    /// A position in the scene's objects, before its own. The stage, at 0, is its own parent.
    pub parent: usize,
    pub rest: Placement,
    pub keys: Keys<6>,
    /// Only the frames of its parent's timeline from the first to the second have it.
    pub frames: Option<[u32; 2]>,
    pub timeline: Timeline,
    /// Whether it declares a timeline. If not, its keys and its children go by its parent's.
    pub keeps_time: bool,
    pub look: Option<Arc<Look>>,
    pub rig: Option<Arc<Rig>>,
    pub body: Option<Body>,
    pub script: Option<String>,
    pub tags: Vec<String>,
    pub layer: f64,
    pub is_visible: bool,
    pub is_lit: bool,
    /// It or a parent is on a canvas, in front of everything, and does not move with the stage.
    pub is_hud: bool,
    /// The canvas and the id of the element that it shows.
    pub element: Option<(String, String)>,
}

impl Default for Object {
    fn default() -> Object {
        Object {
            name: String::new(),
            place: Default::default(),
            parent: 0,
            rest: Placement::PLAIN,
            keys: Keys::default(),
            frames: None,
            timeline: Timeline::default(),
            keeps_time: false,
            look: None,
            rig: None,
            body: None,
            script: None,
            tags: Vec::new(),
            layer: 0.0,
            is_visible: true,
            is_lit: true,
            is_hud: false,
            element: None,
        }
    }
}

impl Object {
    /// `earlier` are the objects that can be its parent, and `rivals` those whose names it cannot have.
    pub fn read(
        table: &Table,
        earlier: &[Arc<Object>],
        rivals: &[Arc<Object>],
        rigs: &[Arc<Rig>],
        context: &Context,
    ) -> Object {
        let named = table.own("name");
        let name =
            named.map(|_| read_name(table, "object", rivals.iter().map(|other| &other.name))).unwrap_or_default();
        let parent = table
            .get("parent")
            .and_then(|item| item.one_of("earlier object", earlier.iter().map(|other| other.name.as_str())));
        let (parent, above) = (parent.unwrap_or(0), &earlier[parent.unwrap_or(0)]);
        let clock =
            std::iter::successors(Some(above), |object| Some(&earlier[object.parent])).find(|object| object.keeps_time);
        let clock = &clock.unwrap_or(&earlier[0]).timeline;
        let own_timeline = table.get("timeline").and_then(|timeline| Timeline::read(timeline, context));

        let look = Look::read(table, context.assets);
        let body = table.get("body").and_then(|body| match parent {
            0 => Body::read(body, look.as_ref().map(|look| &look.outline)),
            _ => body.report("an object with a 'parent' cannot have a 'body'; join two bodies with a link"),
        });
        let rig = table.get("rig").and_then(|rig| rig.one_of("rig", rigs.iter().map(|rig| rig.name.as_str())));
        let element =
            table.text("canvas").map(|canvas| (canvas.to_owned(), table.text("id").unwrap_or(&name).to_owned()));
        Object {
            place: named.map(Item::place).unwrap_or_default(),
            parent,
            rest: Placement::PLAIN.with(read_placement(table)),
            keys: Keys::read(table, own_timeline.as_ref().unwrap_or(clock), read_placement),
            frames: table.get("frames").and_then(|frames| read_frames(frames, clock)),
            keeps_time: own_timeline.is_some(),
            timeline: own_timeline.unwrap_or_default(),
            look,
            rig: rig.map(|index| Arc::clone(&rigs[index])),
            body,
            script: table.get("script").and_then(|script| context.script(script)),
            tags: table.list("tags").into_iter().filter_map(Item::text).map(str::to_owned).collect(),
            layer: table.number("layer", above.layer),
            is_visible: table.flag("visible", true),
            is_lit: table.flag("lit", above.is_lit),
            is_hud: above.is_hud || element.is_some(),
            element,
            name,
        }
    }

    /// Its own script, then those of its frames.
    pub fn scripts(&self) -> impl Iterator<Item = &str> {
        self.script.iter().chain(self.timeline.scripts.iter().map(|(_, script)| script)).map(String::as_str)
    }
}

fn read_frames(item: Item, timeline: &Timeline) -> Option<[u32; 2]> {
    let [first, last] = item.pair()?.map(|frame| timeline.read_frame(frame));
    if first? <= last? { Some([first?, last?]) } else { item.needs("a first frame and then a last") }
}
