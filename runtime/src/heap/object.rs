//! Objects with a layout: instances, maps, script states, captures.
//!
//! After the header comes one tag byte per field, and then the slots. A narrow slot is a payload.
//! A wide slot is a whole value, but for the tag, so that a vector loads as one register.
//! A map's second word points to the table of the keys added later, and its tags go around that.

use super::cell::{self, Header};
use super::{Cell, Heap, Marker, OutOfMemory, Table, Value};
use crate::image::{Field, Layout, LayoutId, LayoutKind};
use crate::tag::{Tag, Tags};
use std::ptr::NonNull;

pub const MAP_TABLE: usize = 8;

/// Where one field lies in its object, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub tag: u32,
    /// A wide slot has its head just before this.
    pub payload: u32,
    pub is_wide: bool,
}

/// Where a layout's fields lie. The compiler and the runtime both work it out from the layout.
#[derive(Clone, Debug)]
pub struct Shape {
    pub slots: Vec<Slot>,
    pub is_map: bool,
    pub bytes: u32,
}

impl Shape {
    pub fn of(layout: &Layout) -> Shape {
        const TABLE: u32 = MAP_TABLE as u32;
        let is_map = layout.kind == LayoutKind::Map;
        let tag_of = |index: u32| match size_of::<Header>() as u32 + index {
            offset if is_map && offset >= TABLE => offset + 8,
            offset => offset,
        };
        let tags_end = size_of::<Header>() as u32 + layout.fields.len() as u32 + if is_map { 8 } else { 0 };
        let mut bytes = tags_end.next_multiple_of(8);
        let slot = |(index, field): (u32, &Field)| {
            bytes += if field.wide { 16 } else { 8 };
            Slot { tag: tag_of(index), payload: bytes - 8, is_wide: field.wide }
        };
        let slots = (0..).zip(&layout.fields).map(slot).collect();
        Shape { slots, is_map, bytes }
    }
}

/// Holds a wide value that was stored in a narrow slot.
#[repr(C)]
struct BoxRecord {
    header: Header,
    value: Value,
}

/// Its header's detail byte is its tag: `Map` or `Object`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object(pub(super) NonNull<Header>);

impl Heap {
    /// Fields beyond `values` are unset.
    #[inline]
    pub fn new_object(&mut self, layout: LayoutId, values: &[Value]) -> Result<Object, OutOfMemory> {
        let Shape { is_map, bytes, ref slots } = self.shapes[layout.index()];
        let count = slots.len();
        let object = Object(self.allocate(bytes as usize)?.cast());
        let tag = if is_map { Tag::Map } else { Tag::Object };
        // SAFETY: the memory is new and has the shape's size. Every field is written below.
        unsafe {
            object.0.write(Header::young(layout.0 as u16, tag as u8));
            if is_map {
                object.part::<Option<Table>>(MAP_TABLE as u32).write(None);
            }
        }
        for index in 0..count {
            object.set(self, index, values.get(index).copied().unwrap_or(Value::UNSET));
        }
        Ok(object)
    }

    /// A new object with the same fields. A map's table is left out.
    #[inline]
    pub fn copy_fields(&mut self, source: Object) -> Result<Object, OutOfMemory> {
        let Shape { is_map, bytes, .. } = self.shapes[source.layout().index()];
        let copy = Object(self.allocate(bytes as usize)?.cast());
        // SAFETY: the memory is new and has the shape's size. A box never changes, so two objects can share one.
        unsafe {
            copy.0.cast::<u8>().copy_from_nonoverlapping(source.0.cast(), bytes as usize);
            copy.0.write(Header::young(source.layout().0 as u16, source.tag() as u8));
            if is_map {
                copy.part::<Option<Table>>(MAP_TABLE as u32).write(None);
            }
        }
        Ok(copy)
    }
}

impl Object {
    #[inline(always)]
    pub fn cell(self) -> Cell {
        Cell(self.0)
    }

    #[inline(always)]
    pub fn layout(self) -> LayoutId {
        LayoutId(self.cell().header().layout.into())
    }

    #[inline(always)]
    pub(super) fn tag(self) -> Tag {
        if self.cell().header().detail == Tag::Map as u8 { Tag::Map } else { Tag::Object }
    }

    /// # Safety
    /// `offset` comes from this object's shape.
    #[inline(always)]
    unsafe fn part<T>(self, offset: u32) -> NonNull<T> {
        // SAFETY: the caller's promise keeps it inside the object.
        unsafe { self.0.byte_add(offset as usize).cast() }
    }

    /// The field as it is stored, which may be a box.
    ///
    /// # Safety
    /// `slot` comes from this object's shape.
    #[inline(always)]
    unsafe fn stored(self, slot: Slot) -> Value {
        // SAFETY: every field is written when the object is made.
        unsafe {
            let upper = match slot.is_wide {
                true => self.part::<u32>(slot.payload - 4).read(),
                false => 0,
            };
            Value::new(self.part::<Tag>(slot.tag).read(), self.part::<u64>(slot.payload).read()).with_upper(upper)
        }
    }

    /// May be unset.
    #[inline(always)]
    pub fn get(self, heap: &Heap, index: usize) -> Value {
        // SAFETY: the slot is from this object's shape, and a `Boxed` tag goes with a pointer to a box.
        unsafe {
            let value = self.stored(heap.shapes[self.layout().index()].slots[index]);
            match value.cell() {
                Some(boxed) if value.tag() == Tag::Boxed => boxed.0.cast::<BoxRecord>().as_ref().value,
                _ => value,
            }
        }
    }

    #[inline]
    pub fn set(self, heap: &mut Heap, index: usize, mut value: Value) {
        let slot = heap.shapes[self.layout().index()].slots[index];
        if !slot.is_wide && value.tag().is_wide() {
            let boxed = heap.place(BoxRecord { header: Header::young(cell::BOX, 0), value });
            value = Value::pointing(Tag::Boxed, Cell(boxed.cast()));
        }
        // SAFETY: the slot is from this object's shape.
        unsafe {
            self.part::<Tag>(slot.tag).write(value.tag());
            self.part::<u64>(slot.payload).write(value.payload);
            if slot.is_wide {
                self.part::<u64>(slot.payload - 8).write(u64::from(value.upper()) << 32);
            }
        }
        heap.note_store(self.cell(), value);
    }

    /// A map's table, once it has one.
    #[inline(always)]
    pub fn table(self) -> Option<Table> {
        // SAFETY: every map has that word, and it is written when the map is made.
        (self.tag() == Tag::Map).then(|| unsafe { self.part(MAP_TABLE as u32).read() })?
    }

    /// The object is a map.
    #[inline]
    pub fn table_or_new(self, heap: &mut Heap) -> Table {
        self.table().unwrap_or_else(|| {
            let table = heap.new_table();
            self.set_table(heap, table);
            table
        })
    }

    /// The object is a map, and nothing else has the table.
    #[inline]
    pub fn set_table(self, heap: &mut Heap, table: Table) {
        assert_eq!(self.tag(), Tag::Map);
        // SAFETY: every map has that word.
        unsafe { self.part(MAP_TABLE as u32).write(Some(table)) };
        heap.note_reference(self.cell(), table.cell());
    }

    #[inline(always)]
    pub(super) fn trace(self, shape: &Shape, marker: &mut Marker) {
        // SAFETY: the marker passes this object's shape.
        unsafe {
            marker.keep(self.0.cast(), shape.bytes as usize);
            for slot in &shape.slots {
                if Tags::REFERENCE.has(self.part::<Tag>(slot.tag).read()) {
                    marker.visit_cell(self.part::<Cell>(slot.payload).read());
                }
            }
            if shape.is_map
                && let Some(table) = self.part::<Option<Table>>(MAP_TABLE as u32).read()
            {
                marker.visit_cell(table.cell());
            }
        }
    }
}

pub(super) fn trace_box(boxed: Cell, marker: &mut Marker) {
    // SAFETY: the marker found a box's header there.
    unsafe {
        marker.keep(boxed.0.cast(), size_of::<BoxRecord>());
        marker.visit(boxed.0.cast::<BoxRecord>().as_ref().value);
    }
}
