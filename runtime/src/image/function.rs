//! What the runtime knows of a function: how to call it, and how to read and unwind its frames.

use super::{FileId, GateId, HandlerId, Pc, Reg};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    /// Declared with `fn`. Prints as `<fn name>`.
    Named,
    /// Written in place. Prints as `<fn>`.
    Lambda,
    /// Makes an instance. Its name is the class's, and its value is the class.
    Constructor,
    TopLevel,
    /// A built-in used as a value, or a prelude method. Call traces leave it out.
    Builtin,
    /// Makes the call that `thread` or `async` wrote. A trace shows it only when the error is its own.
    ThreadStart,
}

/// How a function is called. Register 0 is its context, and its parameters follow.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    /// The class or behavior of a method.
    pub owner: Option<String>,
    pub kind: FunctionKind,
    /// How many arguments a call must give. The parameters left out arrive unset.
    pub required: u32,
    pub parameters: u32,
    /// Its one parameter receives all the arguments, as an array.
    pub variadic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: FileId,
    pub line: u32,
}

/// A region of a function that unwinding cannot simply pass. Regions nest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub kind: HandlerKind,
    /// The register that `kind` speaks of.
    pub register: Reg,
    pub parent: Option<HandlerId>,
}

impl Handler {
    /// One of a function's regions, and then those around it.
    #[inline]
    pub fn outward(handlers: &[Handler], innermost: Option<HandlerId>) -> impl Iterator<Item = &Handler> {
        let handler = |id: Option<HandlerId>| id.map(|id| &handlers[id.index()]);
        std::iter::successors(handler(innermost), move |inner| handler(inner.parent))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HandlerKind {
    /// An error's value goes to the register, and the function goes on there. A stop passes by.
    Catch(Pc),
    /// A record of the error or stop goes to the register, and the function goes on there.
    Finally(Pc),
    /// Covers the body of a `finally`, whose register it shares. Nothing may wait here, a stop is
    /// put off, and an error does not replace a stop under way.
    Cleanup,
    /// Covers a function that calls `endon`. The register holds null until the first such call,
    /// and the event sends the function there, to return null.
    EndOn(Pc),
}

impl HandlerKind {
    pub fn target(self) -> Option<Pc> {
        match self {
            HandlerKind::Catch(target) | HandlerKind::Finally(target) | HandlerKind::EndOn(target) => Some(target),
            HandlerKind::Cleanup => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionInfo {
    pub signature: Signature,
    pub registers: u32,
    pub handlers: Vec<Handler>,
    pub ops: Vec<OpInfo>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct OpInfo {
    pub place: Place,
    /// The innermost region that it is in.
    pub handler: Option<HandlerId>,
    /// How many registers are in use.
    pub depth: u32,
    /// Where the result goes, if it is a call.
    pub result: Option<Reg>,
    /// Leads into specialised code when a thread resumes after this call.
    pub gate: Option<GateId>,
    /// Generic code can be entered at it, to try it again after a collection.
    pub can_be_done_over: bool,
}

impl FunctionInfo {
    /// The regions around an operation, innermost first.
    #[inline]
    pub fn handlers_at(&self, pc: Pc) -> impl Iterator<Item = &Handler> {
        Handler::outward(&self.handlers, self.ops[pc.index()].handler)
    }
}
