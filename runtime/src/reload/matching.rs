//! Finds, for each unit, layout and function of an old program, what it has become in a new one.
//!
//! What has a name goes by it. A function written in place goes by what its parent does with it, then
//! by its code. Several old things may have become one new one, since an old program holds what was
//! left over from those before it.

use super::align::align;
use super::routes::Routes;
use crate::image::{
    FieldOutline, FunctionId, FunctionKind, FunctionOutline, LayoutId, LayoutKind, Outline, UnitId, is_same_path,
};
use rustc_hash::FxHashMap;

/// The name of the field through which a closure or an instance reaches its script's state.
pub(super) const STATE: &str = "<state>";

pub struct Matching<'o> {
    pub old: &'o Outline,
    pub new: &'o Outline,
    units: Vec<Option<UnitId>>,
    layouts: Vec<Option<LayoutId>>,
    /// Includes the closures that cannot take their new code, for want of something that it captures.
    counterparts: Vec<Option<FunctionId>>,
    pub(super) routes: Routes,
}

/// The ids that the new program gave to the old code that it kept, by the old ones. Empty if there is none.
#[derive(Default)]
pub struct Kept {
    pub units: Vec<UnitId>,
    pub layouts: FxHashMap<LayoutId, LayoutId>,
    pub functions: FxHashMap<FunctionId, FunctionId>,
}

/// The current things of a new program, by their unit and a digest.
#[derive(Default)]
struct Index(FxHashMap<(Option<UnitId>, u64), Vec<usize>>);

impl Index {
    fn add(&mut self, unit: Option<UnitId>, digest: u64, position: usize) {
        self.0.entry((unit, digest)).or_default().push(position);
    }

    fn all(&self, unit: Option<UnitId>, digest: u64) -> &[usize] {
        self.0.get(&(unit, digest)).map_or(&[], Vec::as_slice)
    }
}

impl<'o> Matching<'o> {
    /// `known` pairs old units with new ones, whatever their names.
    pub fn new(old: &'o Outline, new: &'o Outline, known: &[(UnitId, UnitId)]) -> Matching<'o> {
        let (layouts, counterparts) = (vec![None; old.layouts.len()], vec![None; old.functions.len()]);
        let units = match_units(old, new, known);
        let mut matching = Matching { old, new, units, layouts, counterparts, routes: Routes::default() };
        matching.match_functions();
        matching.match_layouts();
        matching
    }

    pub fn unit(&self, old: UnitId) -> Option<UnitId> {
        *self.units.get(old.index())?
    }

    /// Captures have none: they go with their function.
    pub fn layout(&self, old: LayoutId) -> Option<LayoutId> {
        self.layouts[old.index()]
    }

    pub fn function(&self, old: FunctionId) -> Option<FunctionId> {
        self.counterparts[old.index()].filter(|_| self.lacking_capture(old).is_none())
    }

    /// What the function's new code captures, and its closures have no value for.
    pub(super) fn lacking_capture(&self, id: FunctionId) -> Option<&'o str> {
        let (old, new) = (self.old.function(id), self.new.function(self.counterparts[id.index()]?));
        let held = old.captures.map_or(&[][..], |layout| &self.old.layout(layout).fields);
        // A variable that was there before may have been assigned since, and that value is lost.
        let is_new = |field: &FieldOutline| {
            let mut makers = std::iter::successors(old.parent, |inner| self.old.function(*inner).parent).take(256);
            !makers.any(|maker| self.old.function(maker).holders.iter().any(|holder| holder.name == field.name))
        };
        let has_value = |field: &FieldOutline| {
            field.name == STATE
                || held.iter().any(|known| known.name == field.name)
                || field.first.is_some() && (field.is_constant || is_new(field))
        };
        self.new.layout(new.captures?).fields.iter().find(|field| !has_value(field)).map(|field| &*field.name)
    }

    /// What is in no unit stays in none. Gives nothing if the unit is gone.
    fn home(&self, old: Option<UnitId>) -> Option<Option<UnitId>> {
        old.map_or(Some(None), |unit| self.unit(unit).map(Some))
    }

    fn match_functions(&mut self) {
        let (old, new) = (self.old, self.new);
        let (mut by_key, mut by_digest) = (Index::default(), Index::default());
        for (position, function) in new.functions.iter().enumerate().filter(|(_, function)| !function.is_left_over) {
            if function.is_nested() {
                by_digest.add(function.unit, function.digest, position);
            } else {
                by_key.add(function.unit, function.key, position);
            }
        }
        let (old_children, new_children) = (children(old), children(new));
        let mut parents = Vec::new();
        // Those with a name first. Then those that lost their parent, or moved to another with their code unchanged.
        for is_nested in [false, true] {
            for (position, function) in old.functions.iter().enumerate() {
                let is_due = function.is_nested() == is_nested && self.counterparts[position].is_none();
                let Some(unit) = self.home(function.unit).filter(|_| is_due) else { continue };
                let found = match is_nested {
                    false => by_key.all(unit, function.key).first(),
                    true => {
                        let is_alike = |other: &&usize| likeness(function, &new.functions[**other]) >= SAME_PURPOSE;
                        by_digest.all(unit, function.digest).iter().find(is_alike)
                    }
                };
                parents.extend(found.map(|other| (position, *other)));
                while let Some((parent, other)) = parents.pop() {
                    self.counterparts[parent] = Some(FunctionId::new(other));
                    let (ours, theirs) = (&old_children[parent], &new_children[other]);
                    let pairs = match old.functions[parent].digest == new.functions[other].digest {
                        true if ours.len() == theirs.len() => (0..ours.len()).map(Some).collect(),
                        _ => pair_children(&functions_at(old, ours), &functions_at(new, theirs)),
                    };
                    let paired = ours.iter().zip(pairs).filter_map(|(child, pair)| Some((*child, theirs[pair?])));
                    parents.extend(paired.filter(|(child, other)| {
                        let fits = likeness(&old.functions[*child], &new.functions[*other]) > 0;
                        fits && self.counterparts[*child].is_none()
                    }));
                }
            }
        }
    }

    fn match_layouts(&mut self) {
        let (old, new) = (self.old, self.new);
        let (mut by_key, mut by_maker) = (Index::default(), Index::default());
        for (position, layout) in new.layouts.iter().enumerate().filter(|(_, layout)| !layout.is_left_over) {
            by_key.add(layout.unit, layout.key, position);
            if let Some(maker) = layout.maker {
                by_maker.add(None, maker.0.into(), position);
            }
        }
        let mut cells_seen = Index::default();
        for (position, layout) in old.layouts.iter().enumerate() {
            let has_same_fields = |other: &&usize| {
                let (other, name) = (&new.layouts[**other], |field: &'o FieldOutline| &field.name);
                let is_alike = other.kind == layout.kind && other.name == layout.name;
                is_alike && other.fields.iter().map(name).eq(layout.fields.iter().map(name))
            };
            let by_own_key = self.home(layout.unit).and_then(|unit| by_key.all(unit, layout.key).first());
            let found = match (layout.kind, layout.maker) {
                (LayoutKind::Captures, _) | (LayoutKind::Cell, None) => None,
                (LayoutKind::Cell, Some(maker)) => {
                    let is_namesake = |other: &&usize| old.layouts[**other].name == layout.name;
                    let earlier = cells_seen.all(None, maker.0.into()).iter().filter(is_namesake).count();
                    cells_seen.add(None, maker.0.into(), position);
                    let cells =
                        self.counterparts[maker.index()].map_or(&[][..], |new| by_maker.all(None, new.0.into()));
                    cells.iter().filter(has_same_fields).nth(earlier).copied()
                }
                (LayoutKind::State | LayoutKind::Instance, _) => by_own_key.copied(),
                // Any map with those keys will do, though the one that the same code makes is the one that it expects.
                (LayoutKind::Map | LayoutKind::Native | LayoutKind::Host, _) => by_own_key
                    .filter(has_same_fields)
                    .copied()
                    .or_else(|| (0..new.layouts.len()).find(|other| has_same_fields(&other))),
            };
            self.layouts[position] = found.filter(|other| new.layouts[*other].kind == layout.kind).map(LayoutId::new);
        }
    }
}

fn match_units(old: &Outline, new: &Outline, known: &[(UnitId, UnitId)]) -> Vec<Option<UnitId>> {
    let best = |unit: &crate::image::UnitOutline| {
        let current = new.units.iter().enumerate().rev().filter(|(_, other)| !other.is_left_over);
        let namesakes = current.filter(|(_, other)| other.is_module == unit.is_module && other.name == unit.name);
        let found =
            namesakes.max_by_key(|(_, other)| (is_same_path(&other.path, &unit.path), other.source == unit.source));
        found.map(|(position, _)| UnitId::new(position))
    };
    let mut units: Vec<Option<UnitId>> = old.units.iter().map(best).collect();
    known.iter().for_each(|(ours, theirs)| units[ours.index()] = Some(*theirs));
    // The entry script is the entry script, under any name.
    let entries = old.units.first().zip(new.units.first()).filter(|(a, b)| a.is_module == b.is_module);
    if entries.is_some() && units[0].is_none() && !units.contains(&Some(UnitId(0))) {
        units[0] = Some(UnitId(0));
    }
    units
}

impl FunctionOutline {
    /// Starts the name of a made-up function that only leads to a named one, and so goes by its name too.
    pub const ENTRY_PREFIX: &str = "::";

    /// Whether it is written in place. One that is left over may have lost its parent.
    pub fn is_nested(&self) -> bool {
        let is_nameless = self.kind == FunctionKind::Builtin && !self.name.starts_with(FunctionOutline::ENTRY_PREFIX);
        self.parent.is_some() || self.captures.is_some() || is_nameless
    }
}

fn children(outline: &Outline) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); outline.functions.len()];
    for (position, function) in outline.functions.iter().enumerate() {
        function.parent.into_iter().for_each(|parent| children[parent.index()].push(position));
    }
    children
}

fn functions_at<'o>(outline: &'o Outline, positions: &[usize]) -> Vec<&'o FunctionOutline> {
    positions.iter().map(|position| &outline.functions[*position]).collect()
}

const SAME_PURPOSE: u32 = 400;

/// Zero for two functions that cannot be one. Those that the compiler wrote trust their captures, so they must be the same.
fn likeness(old: &FunctionOutline, new: &FunctionOutline) -> u32 {
    let is_same = old.digest == new.digest;
    let has_same_purpose = match old.kind {
        _ if old.kind != new.kind || old.name != new.name => return 0,
        FunctionKind::Builtin | FunctionKind::ThreadStart => is_same,
        _ => old.purpose == new.purpose,
    };
    let shared = 64 * (old.likeness & new.likeness).count_ones() / (old.likeness | new.likeness | 1).count_ones();
    let marks = [(has_same_purpose, SAME_PURPOSE), (is_same, 150), (old.detail == new.detail, 100), (true, shared)];
    marks.iter().filter(|(holds, _)| *holds && (has_same_purpose || is_same)).map(|(_, marks)| marks).sum()
}

/// One that is unchanged, and like no other, is itself wherever it has moved to.
fn pair_children(old: &[&FunctionOutline], new: &[&FunctionOutline]) -> Vec<Option<usize>> {
    let whole = |function: &FunctionOutline| function.digest ^ function.detail;
    let [ours, theirs] = [old, new].map(|functions| {
        let mut index = Index::default();
        functions.iter().enumerate().for_each(|(position, function)| index.add(None, whole(function), position));
        index
    });
    let twin = |function: &&FunctionOutline| match (ours.all(None, whole(function)), theirs.all(None, whole(function)))
    {
        ([_], [twin]) => Some(*twin),
        _ => None,
    };
    let mut pairs: Vec<Option<usize>> = old.iter().map(twin).collect();
    let [old_rest, new_rest]: [Vec<usize>; 2] =
        [old, new].map(|functions| (0..functions.len()).filter(|at| twin(&functions[*at]).is_none()).collect());
    let rest = align(old_rest.len(), new_rest.len(), &|a, b| likeness(old[old_rest[a]], new[new_rest[b]]));
    old_rest.iter().zip(rest).for_each(|(at, pair)| pairs[*at] = pair.map(|other| new_rest[other]));
    pairs
}
