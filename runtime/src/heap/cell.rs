//! The header that every heap object starts with.

use std::ptr::NonNull;

pub const FLAGS: usize = 0;
/// A byte whose meaning is the object's own: an array's kind, a string's flags.
pub const DETAIL: usize = 1;
pub const LAYOUT: usize = 2;

/// Zero while the object is young; after that, the colour of the last major collection that reached it.
pub const COLOUR_MASK: u8 = 0b11;
/// The object is old and not in the remembered set, so a store into it may have to be logged.
pub const WATCHED: u8 = 1 << 2;
/// Threads wait on the object, and the marker's side table has their lists.
pub(super) const HAS_WAITERS: u8 = 1 << 3;

/// Layout numbers from here on are the heap's own records.
pub const FIRST_RESERVED_LAYOUT: u16 = u16::MAX - 4;
pub(super) const TEXT: u16 = FIRST_RESERVED_LAYOUT;
pub(super) const ARRAY: u16 = FIRST_RESERVED_LAYOUT + 1;
pub(super) const TABLE: u16 = FIRST_RESERVED_LAYOUT + 2;
pub(super) const THREAD: u16 = FIRST_RESERVED_LAYOUT + 3;
pub(super) const BOX: u16 = FIRST_RESERVED_LAYOUT + 4;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Header {
    pub flags: u8,
    pub detail: u8,
    pub layout: u16,
}

impl Header {
    pub fn young(layout: u16, detail: u8) -> Header {
        Header { flags: 0, detail, layout }
    }
}

/// Any heap object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Cell(pub(super) NonNull<Header>);

impl Cell {
    #[inline(always)]
    pub(super) fn header(self) -> Header {
        // SAFETY: handles are live, and every object starts with a header.
        unsafe { self.0.read() }
    }

    #[inline(always)]
    pub(super) fn set_flags(self, flags: u8) {
        // SAFETY: as for `header`; no reference to a header is ever held.
        unsafe { (*self.0.as_ptr()).flags = flags }
    }

    #[inline(always)]
    pub(super) fn colour(self) -> u8 {
        self.header().flags & COLOUR_MASK
    }

    #[inline(always)]
    pub(super) fn is_young(self) -> bool {
        self.colour() == 0
    }

    #[inline(always)]
    pub(super) fn is_watched(self) -> bool {
        self.header().flags & WATCHED != 0
    }

    /// Tells objects apart. Scripts must never see it, nor an order that follows from it.
    #[inline]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }
}

/// Gives a handle `cell`, and `get` and `update` for the record that it points to.
macro_rules! record_handle {
    ($handle:ident, $record:ident) => {
        impl $handle {
            #[inline(always)]
            pub fn cell(self) -> $crate::heap::Cell {
                $crate::heap::Cell(self.0.cast())
            }

            #[inline(always)]
            fn get(self) -> $record {
                // SAFETY: handles are live, and this kind of handle is only made for this kind of record.
                unsafe { self.0.read() }
            }

            /// `change` only assigns fields: it must not reach the record through a handle.
            #[inline(always)]
            fn update(self, change: impl FnOnce(&mut $record)) {
                // SAFETY: as for `get`. References to records exist only here, so this is the only one.
                change(unsafe { &mut *self.0.as_ptr() })
            }
        }
    };
}
pub(super) use record_handle;
