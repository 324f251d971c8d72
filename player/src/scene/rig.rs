//! Rigs: a hierarchy of parts, the controls that move them, and poses to blend.

use super::{Context, Look, read_name, read_placement};
use crate::geometry::Placement;
use crate::project::reader::Table;
use std::sync::Arc;

pub struct Rig {
    pub name: String,
    /// A parent comes before its children.
    pub parts: Vec<Part>,
    /// Positions in `parts`, from the back to the front.
    pub drawing_order: Vec<usize>,
    pub controls: Vec<Control>,
    pub poses: Vec<Pose>,
}

pub struct Part {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: Placement,
    pub look: Option<Arc<Look>>,
}

pub struct Control {
    pub name: String,
    pub part: usize,
    /// A position turns the part towards it, rather than putting the part there.
    pub aims: bool,
    /// Which number of the part's placement a value sets.
    pub property: usize,
    /// What the values 0 and 1 stand for. Without it a value is taken as it is.
    pub range: Option<[f64; 2]>,
    pub is_open: bool,
}

pub struct Pose {
    pub name: String,
    pub parts: Vec<(usize, [Option<f64>; 6])>,
}

impl Rig {
    pub fn read(table: &Table, earlier: &[Arc<Rig>], context: &Context) -> Rig {
        let name = read_name(table, "rig", earlier.iter().map(|rig| &rig.name));
        let (mut parts, mut layers) = (Vec::<Part>::new(), Vec::new());
        for part in table.tables("part", "a part") {
            let name = match part.get("name") {
                Some(_) => read_name(&part, "part", parts.iter().map(|part| &part.name)),
                None => String::new(),
            };
            let parent = part.get("parent").and_then(|parent| parent.one_of("earlier part", names(&parts)));
            layers.push(part.number("layer", parent.map_or(0.0, |parent| layers[parent])));
            let rest = Placement::PLAIN.with(read_placement(&part));
            parts.push(Part { name, parent, rest, look: Look::read(&part, context.assets) });
        }
        let mut drawing_order: Vec<usize> = (0..parts.len()).collect();
        drawing_order.sort_by(|a, b| layers[*a].total_cmp(&layers[*b]));

        let mut controls = Vec::<Control>::new();
        for control in table.tables("control", "a control") {
            let name = read_name(&control, "control", controls.iter().map(|control| &control.name));
            let part = control.need("part").and_then(|part| part.one_of("part", names(&parts)));
            let property =
                control.get("property").and_then(|item| item.one_of("property", Placement::NAMES.into_iter()));
            controls.push(Control {
                name,
                part: part.unwrap_or(0),
                aims: control.flag("aim", false),
                property: property.unwrap_or(Placement::ROTATION),
                range: control.get("range").and_then(|range| range.point()).map(|range| [range.x, range.y]),
                is_open: control.flag("open", true),
            });
        }

        let mut poses = Vec::<Pose>::new();
        for pose in table.tables("pose", "a pose") {
            let name = read_name(&pose, "pose", poses.iter().map(|pose| &pose.name));
            let moved = pose.need("parts").into_iter().flat_map(|moved| moved.entries()).filter_map(|moved| {
                let part = crate::position_of("part", moved.key, names(&parts));
                let part = part.map_or_else(|message| moved.report(message), Some)?;
                Some((part, read_placement(&moved.table("a pose's part")?)))
            });
            poses.push(Pose { name, parts: moved.collect() });
        }
        Rig { name, parts, drawing_order, controls, poses }
    }
}

fn names(parts: &[Part]) -> impl Iterator<Item = &str> + Clone {
    parts.iter().map(|part| part.name.as_str())
}
