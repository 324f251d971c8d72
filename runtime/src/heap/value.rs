//! A value: a head word that holds the tag, and a payload.
//!
//! The head's upper half holds the `z` of a `Vec3` or the number of a function, so neither is
//! allocated. Read as four 32-bit lanes, a vector is (tag, z, x, y). A function's payload points
//! to its context. The payload of null is zero.

use super::{Array, Cell, Object, Text, Thread};
use crate::image::FunctionId;
use crate::tag::{Tag, Tags};
use std::ptr::NonNull;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value {
    pub(super) head: u64,
    pub(super) payload: u64,
}

/// A value taken apart, to match on.
#[derive(Clone, Copy)]
pub enum View {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Function(FunctionId),
    Class(FunctionId),
    Text(Text),
    Array(Array),
    Map(Object),
    Object(Object),
    Thread(Thread),
}

impl Value {
    pub const NULL: Value = Value::new(Tag::Null, 0);
    pub const UNSET: Value = Value::new(Tag::Unset, 0);

    #[inline(always)]
    pub(super) const fn new(tag: Tag, payload: u64) -> Value {
        Value { head: tag as u64, payload }
    }

    /// # Safety
    /// The two words are those of a value whose object, if it has one, is live.
    #[inline(always)]
    pub unsafe fn from_words(head: u64, payload: u64) -> Value {
        Value { head, payload }
    }

    #[inline(always)]
    pub(super) fn pointing(tag: Tag, cell: Cell) -> Value {
        Value::new(tag, cell.0.as_ptr().expose_provenance() as u64)
    }

    /// `tag` is `Function` or `Class`.
    #[inline]
    pub fn function(tag: Tag, function: FunctionId, context: Object) -> Value {
        assert!(Tags::CALLABLE.has(tag));
        Value::pointing(tag, context.cell()).with_upper(function.0)
    }

    #[inline(always)]
    pub(super) fn with_upper(self, upper: u32) -> Value {
        Value { head: self.head & 0xFF | u64::from(upper) << 32, ..self }
    }

    #[inline(always)]
    pub(super) fn upper(self) -> u32 {
        (self.head >> 32) as u32
    }

    #[inline(always)]
    pub fn tag(self) -> Tag {
        // SAFETY: every head is made from a `Tag`, here or by generated code, and has it in its low byte.
        unsafe { std::mem::transmute::<u8, Tag>(self.head as u8) }
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.tag() == Tag::Null
    }

    #[inline(always)]
    pub fn is_unset(self) -> bool {
        self.tag() == Tag::Unset
    }

    #[inline]
    pub fn is_truthy(self) -> bool {
        self.tag() > Tag::Bool || self.payload != 0
    }

    /// A copy, read a word at a time. Generated code has just written it that way, and one wide read would wait for both writes.
    #[inline(always)]
    pub fn word_by_word(&self) -> Value {
        // SAFETY: both are references.
        unsafe { Value { head: std::ptr::read_volatile(&self.head), payload: std::ptr::read_volatile(&self.payload) } }
    }

    /// Whether both have the same bits. For shared values that is identity.
    #[inline(always)]
    pub fn is_identical(self, other: Value) -> bool {
        self.head == other.head && self.payload == other.payload
    }

    #[inline(always)]
    fn pointer<T>(self) -> NonNull<T> {
        // SAFETY: only called for the tags in `REFERENCE`, whose payload is the address of an object.
        unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(self.payload as usize)) }
    }

    #[inline(always)]
    pub fn cell(self) -> Option<Cell> {
        Tags::REFERENCE.has(self.tag()).then(|| Cell(self.pointer()))
    }

    #[inline(always)]
    pub fn view(self) -> View {
        let (x, y) = (f32::from_bits(self.payload as u32), f32::from_bits((self.payload >> 32) as u32));
        match self.tag() {
            Tag::Null | Tag::Unset | Tag::Boxed => View::Null,
            Tag::Bool => View::Bool(self.payload != 0),
            Tag::Int => View::Int(self.payload as i64),
            Tag::Float => View::Float(f64::from_bits(self.payload)),
            Tag::Vec2 => View::Vec2([x, y]),
            Tag::Vec3 => View::Vec3([x, y, f32::from_bits(self.upper())]),
            Tag::Function => View::Function(FunctionId(self.upper())),
            Tag::Class => View::Class(FunctionId(self.upper())),
            Tag::Text => View::Text(Text(self.pointer())),
            Tag::Array => View::Array(Array(self.pointer())),
            Tag::Map => View::Map(Object(self.pointer())),
            Tag::Object => View::Object(Object(self.pointer())),
            Tag::Thread => View::Thread(Thread(self.pointer())),
        }
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        (self.tag() == Tag::Int).then_some(self.payload as i64)
    }

    /// An int or a float, as a float.
    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.tag() {
            Tag::Float => Some(f64::from_bits(self.payload)),
            Tag::Int => Some(self.payload as i64 as f64),
            _ => None,
        }
    }

    /// A number as a vector uses it: rounded to 32 bits.
    #[inline(always)]
    pub fn as_part(self) -> Option<f32> {
        self.as_int().map(|int| int as f32).or(self.as_number().map(|float| float as f32))
    }

    /// An int, or a float with a whole value that fits one.
    #[inline(always)]
    pub fn as_whole(self) -> Option<i64> {
        match self.tag() {
            Tag::Int => Some(self.payload as i64),
            Tag::Float => crate::number::whole(f64::from_bits(self.payload)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn as_text(self) -> Option<Text> {
        (self.tag() == Tag::Text).then(|| Text(self.pointer()))
    }

    /// Zero for anything but a string.
    #[inline(always)]
    pub fn text_bytes(self) -> usize {
        self.as_text().map_or(0, |text| text.as_str().len())
    }

    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        (self.tag() == Tag::Array).then(|| Array(self.pointer()))
    }

    #[inline(always)]
    pub fn as_map(self) -> Option<Object> {
        (self.tag() == Tag::Map).then(|| Object(self.pointer()))
    }

    /// Anything with a layout, maps included.
    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        Tags::WITH_LAYOUT.has(self.tag()).then(|| Object(self.pointer()))
    }

    #[inline(always)]
    pub fn as_thread(self) -> Option<Thread> {
        (self.tag() == Tag::Thread).then(|| Thread(self.pointer()))
    }

    /// The function that calling this runs, and its context.
    #[inline(always)]
    pub fn as_callable(self) -> Option<(FunctionId, Value)> {
        Tags::CALLABLE.has(self.tag()).then(|| (FunctionId(self.upper()), Value::new(Tag::Object, self.payload)))
    }

    /// Twelve bytes that the collector passes over.
    #[inline(always)]
    pub fn opaque(small: u32, big: u64) -> Value {
        Value::new(Tag::Vec3, big).with_upper(small)
    }

    #[inline(always)]
    pub fn opaque_parts(self) -> (u32, u64) {
        (self.upper(), self.payload)
    }
}

macro_rules! conversions {
    ($($from:ty => |$name:ident| $value:expr,)*) => {
        $(impl From<$from> for Value {
            #[inline(always)]
            fn from($name: $from) -> Value {
                $value
            }
        })*
    };
}

conversions! {
    () => |_nothing| Value::NULL,
    bool => |truth| Value::new(Tag::Bool, truth.into()),
    i64 => |int| Value::new(Tag::Int, int as u64),
    usize => |count| Value::new(Tag::Int, count as u64),
    f64 => |float| Value::new(Tag::Float, float.to_bits()),
    f32 => |float| Value::from(f64::from(float)),
    [f32; 2] => |parts| Value::new(Tag::Vec2, u64::from(parts[0].to_bits()) | u64::from(parts[1].to_bits()) << 32),
    [f32; 3] => |parts| Value::opaque(parts[2].to_bits(), Value::from([parts[0], parts[1]]).payload),
    Text => |text| Value::pointing(Tag::Text, text.cell()),
    Array => |array| Value::pointing(Tag::Array, array.cell()),
    Thread => |thread| Value::pointing(Tag::Thread, thread.cell()),
    Object => |object| Value::pointing(object.tag(), object.cell()),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::NULL, Into::into)
    }
}
