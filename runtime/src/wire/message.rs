//! One value, with the names of its code, as a whole message.

use super::{Audit, Codecs, Decoder, Encoder, Envelope, Purpose, Refusal};
use crate::heap::{Object, Value};
use crate::image::UnitId;
use crate::world::World;

const MESSAGE: Envelope = Envelope { magic: *b"COGW", version: 1, noun: "message", most_bytes: 64 << 20 };

/// Who is sending or receiving.
#[derive(Clone, Copy)]
pub struct Party<'a> {
    pub unit: UnitId,
    pub states: &'a [Object],
    pub codecs: &'a dyn Codecs,
}

impl World {
    pub(crate) fn write_message(&mut self, sender: Party, value: Value) -> Result<Vec<u8>, Refusal> {
        let mut encoder = Encoder::new(self, Purpose::Message, sender.codecs, sender.states);
        encoder.root(value)?;
        MESSAGE.seal(&[&encoder.names(Some(sender.unit)).0, &encoder.out.0])
    }

    pub(crate) fn read_message(&mut self, receiver: Party, bytes: &[u8]) -> Result<Value, Refusal> {
        let mut decoder = Decoder::new(self, Purpose::Message, receiver.codecs, MESSAGE.open(bytes)?);
        let has_code = decoder.read_names(Some(receiver.unit))?;
        decoder.states.extend(receiver.states.iter().filter(|_| has_code));
        let value = decoder.root()?;
        decoder.finish()?;
        if has_code {
            Audit::new(self, receiver.states).check(&[value])?;
        }
        Ok(value)
    }
}
