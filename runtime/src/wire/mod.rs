//! Graphs of values as bytes: for the wire, for `parallel` and for saves. docs/wire.md has the format.
//!
//! A value that is met for the first time gets the next number and is written with just enough to
//! allocate it. Its contents follow later, in the order of those numbers. So both directions are a
//! loop over a queue, and sharing and cycles need no more than a number.
//!
//! The bytes are not trusted. The decoder builds only what is well formed in itself, and `audit`
//! then checks all that generated code takes for granted. Nothing of a graph is used before that.

mod audit;
mod bytes;
mod decode;
mod encode;
mod message;
mod names;
mod numbering;
mod path;

pub use audit::{Audit, Mark};
pub use bytes::{Envelope, Reader, Writer};
pub use decode::{Decoder, Form};
pub use encode::Encoder;
pub use message::Party;
pub use names::{Catalogue, Met};
pub use numbering::Numbering;

use crate::error::Error;
use crate::heap::{Object, OutOfMemory};
use crate::world::{Unwind, World};

/// The first byte of a value.
mod code {
    pub const NULL: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    pub const INT: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const VEC2: u8 = 5;
    pub const VEC3: u8 = 6;
    pub const UNSET: u8 = 7;
    pub const SEEN: u8 = 8;
    pub const TEXT: u8 = 9;
    pub const ARRAY: u8 = 10;
    pub const OBJECT: u8 = 11;
    pub const FUNCTION: u8 = 12;
    pub const THREAD: u8 = 13;
    pub const HOST: u8 = 14;
    pub const NO_CONTEXT: u8 = 15;
    pub const STATE: u8 = 16;
    pub const ARGUMENTS: u8 = 17;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The states of scripts stay behind, and each side has a list of those that it may name.
    Message,
    /// As a message, but any state may be named, and the reader makes a blank one for it.
    Job,
    /// Everything is written, and code is named by its number.
    Save,
}

/// Why a graph was not written or read.
pub enum Refusal {
    Corrupt(&'static str),
    OutOfMemory,
    Other(Box<str>),
}

impl Refusal {
    #[cold]
    pub fn of(message: std::fmt::Arguments) -> Refusal {
        Refusal::Other(message.to_string().into())
    }

    /// `noun` is what the bytes were meant to be.
    pub fn into_unwind(self, noun: &str) -> Unwind {
        match self {
            Refusal::Corrupt(why) => Unwind::error(format_args!("the {noun} is corrupt: {why}")),
            Refusal::OutOfMemory => Unwind::OutOfMemory,
            Refusal::Other(message) => Unwind::Error(message),
        }
    }

    pub fn into_error(self, noun: &str) -> Error {
        self.into_unwind(noun).into()
    }
}

impl From<OutOfMemory> for Refusal {
    fn from(_: OutOfMemory) -> Refusal {
        Refusal::OutOfMemory
    }
}

#[inline(always)]
pub fn ensure(holds: bool, otherwise: &'static str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::Corrupt(otherwise)) }
}

/// How the host's own objects become bytes. An error says why one cannot.
pub trait Codecs {
    /// Gives none if the host has dropped the object.
    fn encode(&self, world: &mut World, object: Object) -> Result<Option<Vec<u8>>, String>;
    fn decode(&self, world: &mut World, type_name: &str, bytes: &[u8]) -> Result<Object, String>;
}

/// For a world that has no host.
pub struct NoCodecs;

impl Codecs for NoCodecs {
    fn encode(&self, _: &mut World, _: Object) -> Result<Option<Vec<u8>>, String> {
        Err("the host's objects stay where they are".to_owned())
    }

    fn decode(&self, _: &mut World, _: &str, _: &[u8]) -> Result<Object, String> {
        Err("there is no host here".to_owned())
    }
}
