//! The tag that says what a value's payload means, and sets of tags.

use serde::{Deserialize, Serialize};
use std::ops::{BitAnd, BitOr, Sub};

/// The order is part of the ABI: generated code tests ranges of tags with one compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(u8)]
pub enum Tag {
    Null,
    Bool,
    Int,
    Float,
    Vec2,
    Vec3,
    Function,
    Class,
    Text,
    Array,
    Map,
    /// Anything else with a layout: an instance, an entity, a script's state, captured variables.
    Object,
    Thread,
    /// Only in a narrow field: the payload points to a value that needs all 16 bytes.
    Boxed,
    /// An argument left out, or a field or variable with no value yet. Scripts never see it.
    Unset,
}

impl Tag {
    pub const ALL: [Tag; 15] = {
        use Tag::*;
        [Null, Bool, Int, Float, Vec2, Vec3, Function, Class, Text, Array, Map, Object, Thread, Boxed, Unset]
    };

    /// The name that `type_of` gives.
    pub fn name(self) -> &'static str {
        match self {
            Tag::Null | Tag::Boxed | Tag::Unset => "null",
            Tag::Bool => "bool",
            Tag::Int => "int",
            Tag::Float => "float",
            Tag::Vec2 => "Vec2",
            Tag::Vec3 => "Vec3",
            Tag::Function => "function",
            Tag::Class => "class",
            Tag::Text => "string",
            Tag::Array => "array",
            Tag::Map => "map",
            Tag::Object => "instance",
            Tag::Thread => "thread",
        }
    }

    /// Whether a value uses the upper half of its head, and so does not fit in 8 bytes.
    #[inline]
    pub fn is_wide(self) -> bool {
        Tags::WIDE.has(self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tags(pub u16);

impl Tags {
    pub const NONE: Tags = Tags(0);
    /// Every tag that a script can see.
    pub const ANY: Tags = Tags((1 << Tag::Boxed as u16) - 1);
    pub const NUMBER: Tags = Tags::of(&[Tag::Int, Tag::Float]);
    pub const VECTOR: Tags = Tags::of(&[Tag::Vec2, Tag::Vec3]);
    pub const CALLABLE: Tags = Tags::of(&[Tag::Function, Tag::Class]);
    pub const WITH_LAYOUT: Tags = Tags::of(&[Tag::Map, Tag::Object]);
    pub const WIDE: Tags = Tags::of(&[Tag::Vec3, Tag::Function, Tag::Class]);
    /// The payload points into the heap.
    pub const REFERENCE: Tags = Tags((1 << Tag::Unset as u16) - (1 << Tag::Function as u16));

    pub const fn of(tags: &[Tag]) -> Tags {
        let (mut bits, mut i) = (0, 0);
        while i < tags.len() {
            bits |= 1 << tags[i] as u16;
            i += 1;
        }
        Tags(bits)
    }

    #[inline]
    pub fn has(self, tag: Tag) -> bool {
        self.0 >> tag as u16 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: impl Into<Tags>) -> bool {
        !(self & other).is_empty()
    }

    pub fn within(self, other: impl Into<Tags>) -> bool {
        (self - other).is_empty()
    }

    /// The set's one tag, if it has exactly one.
    pub fn only(self) -> Option<Tag> {
        (self.0.count_ones() == 1).then(|| Tag::ALL[self.0.trailing_zeros() as usize])
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Tag> {
        Tag::ALL.into_iter().filter(move |tag| self.has(*tag))
    }
}

impl From<Tag> for Tags {
    fn from(tag: Tag) -> Tags {
        Tags(1 << tag as u16)
    }
}

impl<T: Into<Tags>> BitOr<T> for Tags {
    type Output = Tags;
    fn bitor(self, other: T) -> Tags {
        Tags(self.0 | other.into().0)
    }
}

impl<T: Into<Tags>> BitAnd<T> for Tags {
    type Output = Tags;
    fn bitand(self, other: T) -> Tags {
        Tags(self.0 & other.into().0)
    }
}

impl<T: Into<Tags>> Sub<T> for Tags {
    type Output = Tags;
    fn sub(self, other: T) -> Tags {
        Tags(self.0 & !other.into().0)
    }
}
