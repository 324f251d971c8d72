//! The fields and methods of every layout, in a form that generated code can search without a call.
//!
//! Each name has a row with one place for each layout. Most of a row is empty, so the rows overlap,
//! and a place says which name it belongs to.

use crate::heap::{Shape, Text};
use crate::image::{Field, FunctionId, LayoutId, LayoutKind, Tables, TextId};
use crate::tag::{Tag, Tags};

pub mod offsets {
    use super::{Name, Place};
    use std::mem::offset_of;

    pub const NAME_SIZE: usize = size_of::<Name>();
    pub const NAME_TEXT: usize = offset_of!(Name, text);
    pub const NAME_ROW: usize = offset_of!(Name, row);
    pub const MEMBER_SIZE: usize = size_of::<Place>();
    pub const MEMBER_KEY: usize = offset_of!(Place, key);
    /// Of a key, the part that says whose place it is.
    pub const MEMBER_NAME_MASK: u32 = super::FAR_FIELD - 1;
    pub const MEMBER_TAG: usize = offset_of!(Place, tag);
    pub const MEMBER_PAYLOAD: usize = offset_of!(Place, payload);
    pub const MEMBER_TAKES: usize = offset_of!(Place, takes);
}

/// Where a row has been tried this often without fitting, it goes at the end.
const MOST_TRIES: usize = 64;
const METHOD: u32 = 1 << 31;
/// A field that lies too far into its object for a place's offsets.
const FAR_FIELD: u32 = 1 << 30;

#[repr(C)]
pub struct Name {
    text: Text,
    /// Has a place for every layout.
    row: *const Place,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Place {
    /// The name's number, plus `METHOD` or `FAR_FIELD`.
    key: u32,
    /// The field's slot, or the method's function.
    number: u32,
    tag: u16,
    payload: u16,
    /// The tags that can be stored with no check, by writing only the tag and the payload.
    takes: Tags,
}

impl Place {
    const EMPTY: Place = Place { key: u32::MAX, number: 0, tag: 0, payload: 0, takes: Tags::NONE };
}

pub enum Found {
    Field(u32),
    Method(FunctionId),
}

pub struct MemberTable {
    starts: Vec<usize>,
    places: Vec<Place>,
    names: Vec<Name>,
}

fn takes(tables: &Tables, field: &Field) -> Tags {
    let admitted = field.rule.map_or(Tags::ANY, |rule| {
        let rule = &tables.types[rule.index()];
        let unless = |is_checked: bool, tag: Tag| if is_checked { tag.into() } else { Tags::NONE };
        rule.tags - unless(rule.layouts.is_some(), Tag::Object) - unless(rule.members.is_some(), Tag::Text)
    });
    // A wide slot has a head to write as well.
    if field.constant || field.wide { Tags::NONE } else { admitted - Tags::WIDE }
}

/// For each name, the layouts that have it, in order.
fn rows(tables: &Tables) -> Vec<Vec<(usize, Place)>> {
    let mut rows: Vec<Vec<(usize, Place)>> = vec![Vec::new(); tables.texts.len()];
    for (id, layout) in tables.layouts.iter().enumerate() {
        if matches!(layout.kind, LayoutKind::Captures | LayoutKind::Cell) {
            continue;
        }
        for (name, function) in &layout.methods {
            rows[name.index()].push((id, Place { key: name.0 | METHOD, number: function.0, ..Place::EMPTY }));
        }
        for (number, (field, slot)) in (0..).zip(layout.fields.iter().zip(Shape::of(layout).slots)) {
            let key = field.name.0 | if slot.payload > u16::MAX.into() { FAR_FIELD } else { 0 };
            let (tag, payload) = (slot.tag as u16, slot.payload as u16);
            rows[field.name.index()].push((id, Place { key, number, tag, payload, takes: takes(tables, field) }));
        }
    }
    rows
}

impl MemberTable {
    /// `texts` are the strings for the names.
    pub fn new(tables: &Tables, texts: &[Text]) -> MemberTable {
        let (rows, width) = (rows(tables), tables.layouts.len());
        let mut order: Vec<usize> = (0..rows.len()).filter(|name| !rows[*name].is_empty()).collect();
        order.sort_by_key(|name| std::cmp::Reverse(rows[*name].len()));
        let (mut starts, mut places, mut first_free) = (vec![0; rows.len()], vec![Place::EMPTY; width], width);
        for name in order {
            let (row, lowest) = (&rows[name], rows[name][0].0);
            let is_free = |at: usize| places.get(at).is_none_or(|place: &Place| place.key == Place::EMPTY.key);
            first_free = (first_free..).find(|at| is_free(*at)).unwrap_or(first_free);
            let fits = |start: &usize| row.iter().all(|(layout, _)| is_free(start + layout));
            let start = (first_free - lowest..).take(MOST_TRIES).find(fits).unwrap_or(places.len() - lowest);
            places.resize(places.len().max(start + row[row.len() - 1].0 + 1), Place::EMPTY);
            row.iter().for_each(|(layout, place)| places[start + layout] = *place);
            starts[name] = start;
        }
        places.resize(places.len() + width, Place::EMPTY);
        let name = |(text, start): (&Text, &usize)| Name { text: *text, row: places[*start..].as_ptr() };
        MemberTable { names: texts.iter().zip(&starts).map(name).collect(), starts, places }
    }

    pub fn names(&self) -> *const Name {
        self.names.as_ptr()
    }

    #[inline(always)]
    pub fn find(&self, layout: LayoutId, name: TextId) -> Option<Found> {
        let place = self.places.get(self.starts.get(name.index())? + layout.index())?;
        match place.key ^ name.0 {
            0 | FAR_FIELD => Some(Found::Field(place.number)),
            METHOD => Some(Found::Method(FunctionId(place.number))),
            _ => None,
        }
    }
}
