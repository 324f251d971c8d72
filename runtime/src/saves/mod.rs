//! Saves: a whole world as bytes. docs/saves.md has the format.
//!
//! A save holds its program's outline, and names code by its number there. A world with that same
//! outline takes the graph as it is. Any other builds it with the old layouts, and `reload` carries it over.
//!
//! The scene and the threads each write and read their own part, in their `saving` modules. A load
//! changes nothing that lasts until all of it has been read and audited.

mod left_behind;
mod load;
mod loading;

pub use load::Units;
pub use loading::Loading;

use crate::heap::Thread;
use crate::wire::{Codecs, Encoder, Envelope, Purpose, Refusal, Writer};
use crate::world::World;

const SAVE: Envelope = Envelope { magic: *b"COGS", version: 1, noun: "save", most_bytes: u32::MAX as usize };

/// The frame and the time from which a host's steps have all had one length.
pub type SteadySince = (i64, f64);

impl World {
    /// `unanswered` are the threads that wait for a host's reply.
    pub(crate) fn write_save(
        &mut self,
        codecs: &dyn Codecs,
        since: SteadySince,
        unanswered: &[Thread],
    ) -> Result<Vec<u8>, Refusal> {
        self.store_caller_of_host();
        let (catalogue, clock, seed) = (self.catalogue(), self.clock, self.random.0);
        let mut encoder = Encoder::new(self, Purpose::Save, codecs, &[]);
        (encoder.out, encoder.paused) = (Writer::for_envelope(), encoder.world.threads.paused());
        encoder.out.bytes(catalogue.outline_bytes.get_or_init(|| catalogue.outline.to_bytes()));
        encoder.out.clock(clock);
        encoder.out.number(since.0 as u64);
        encoder.out.float(since.1);
        encoder.out.word(seed);
        encoder.scene()?;
        encoder.threads(unanswered)?;
        SAVE.seal_in_place(encoder.out)
    }
}
