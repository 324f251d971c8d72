//! The wire as a host uses it: values as bytes, fingerprints, and codecs for its own objects.

use super::Core;
use super::callbacks::{Fault, contained};
use super::link::AnyObject;
use super::script::Script;
use super::values::Value;
use super::world::World;
use crate::error::Result;
use crate::heap::Object;
use crate::wire::{Codecs, Party};
use crate::world::Unwind;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

/// A digest of a script's code, and of the modules and scripts that it names. Printing it gives 64 hex digits.
///
/// It does not depend on the platform, on line ends, on the script's own path, or on whether it was built ahead of time.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// For sending it.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    /// The one that gave these bytes.
    pub fn from_bytes(bytes: [u8; 32]) -> Fingerprint {
        Fingerprint(bytes)
    }
}

impl Display for Fingerprint {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "Fingerprint({self})")
    }
}

type Encode = dyn Fn(&AnyObject) -> Vec<u8> + Send + Sync;
type Decode = dyn Fn(&[u8]) -> Result<Arc<AnyObject>, String> + Send + Sync;

pub(super) struct Codec {
    pub type_name: String,
    pub encode: Box<Encode>,
    pub decode: Box<Decode>,
}

pub(super) struct HostCodecs(Vec<Arc<Codec>>);

impl World {
    pub(super) fn add_codec(&self, codec: Codec) {
        self.host().registry.lock().codecs.push(Arc::new(codec));
    }

    pub(super) fn codecs(&self) -> HostCodecs {
        HostCodecs(self.host().registry.lock().codecs.clone())
    }
}

impl HostCodecs {
    fn of(&self, type_name: &str) -> Result<&Codec, String> {
        let codec = self.0.iter().rfind(|codec| codec.type_name == type_name);
        codec.map(|codec| &**codec).ok_or_else(|| "the host has given that type no codec".to_owned())
    }
}

/// A codec runs as a leaf does.
fn run_codec<T>(core: &mut Core, work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    core.lend(|| contained(|| work().map_err(Fault::Error))).map_err(|fault| match fault {
        Fault::Error(why) => why,
        Fault::Panic(message) => format!("its codec panicked: {message}"),
        _ => "its codec failed".to_owned(),
    })
}

impl Codecs for HostCodecs {
    fn encode(&self, core: &mut Core, object: Object) -> Result<Option<Vec<u8>>, String> {
        let (codec, held) = (self.of(core.type_name(object.into())), core.host_object(object));
        run_codec(core, || held.upgrade().map(|held| Ok((codec?.encode)(&*held))).transpose())
    }

    fn decode(&self, core: &mut Core, type_name: &str, bytes: &[u8]) -> Result<Object, String> {
        let codec = self.of(type_name)?;
        let held = run_codec(core, || match (codec.decode)(bytes)? {
            alone if Arc::strong_count(&alone) == 1 => {
                Err("its codec kept no Arc of it, and a script's handle does not keep it alive".to_owned())
            }
            held => Ok(held),
        })?;
        let made = core.object_for(&held);
        run_codec(core, || {
            drop(held);
            Ok(())
        })?;
        made.ok().flatten().ok_or_else(|| Unwind::OUT_OF_MEMORY.to_owned())
    }
}

impl Script {
    /// Equal on two machines just when both have loaded the same code.
    pub fn fingerprint(&self) -> Fingerprint {
        self.world().home().access(|core| {
            let (unit, _) = self.unit_and_state(core);
            Fingerprint(core.catalogue().survey.fingerprints[unit.index()])
        })
    }

    /// A copy of a value and all that it holds, as bytes for [`from_wire`](Script::from_wire).
    ///
    /// The error for something that cannot cross, such as an entity or a host object without a
    /// [codec](crate::HostType::codec), names the path to it.
    pub fn to_wire(&self, value: &Value) -> Result<Vec<u8>> {
        let codecs = self.world().codecs();
        self.world().home().access(|core| {
            let (unit, state) = self.unit_and_state(core);
            let mut written = None;
            // Refusing the value leaves the host's own containers free to enter any world.
            let imported = core.import_then(value, |core, value| {
                written = Some(core.write_message(Party { unit, states: state.as_slice(), codecs: &codecs }, value));
                Err::<Vec<u8>, _>(Unwind::Requested)
            });
            written.map_or(imported, |written| written.map_err(|refusal| refusal.into_error("message")))
        })
    }

    /// The value that [`to_wire`](Script::to_wire) gave these bytes for. Its functions use this script's variables.
    ///
    /// Bytes that are damaged, or that hold code from a script with another [`fingerprint`](Script::fingerprint), are refused.
    #[allow(clippy::wrong_self_convention, reason = "it is the counterpart of `to_wire`")]
    pub fn from_wire(&self, bytes: &[u8]) -> Result<Value> {
        let codecs = self.world().codecs();
        self.world().home().access(|core| {
            core.with_room(|core| {
                let (unit, state) = self.unit_and_state(core);
                let value = core.read_message(Party { unit, states: state.as_slice(), codecs: &codecs }, bytes);
                Ok(core.export(value.map_err(|refusal| refusal.into_error("message"))?))
            })
        })
    }
}
