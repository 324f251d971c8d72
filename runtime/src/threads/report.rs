//! An error that nothing caught, as the data that a host or a console is given.

use super::unwind::Trace;
use crate::error::{Error, ErrorKind, Place, TraceEntry};
use crate::heap::{Thread, Value};
use crate::image::{self, FunctionId, FunctionKind, Pc};
use crate::world::World;

impl World {
    /// Shows it, unless one from the same place has been shown.
    pub(super) fn report_thrown(&mut self, error: Value, trace: &Trace) {
        if self.is_first_at(trace) {
            self.console.report(self.error_from(error, trace));
        }
    }

    pub(super) fn is_first_at(&mut self, trace: &Trace) -> bool {
        self.threads.has_failed = true;
        self.threads.reported.insert(trace.calls.first().map(|call| self.place_at(*call)))
    }

    fn place_at(&self, (function, pc): (FunctionId, Pc)) -> image::Place {
        self.image.function(function).ops[pc.index()].place
    }

    /// The error that ended a thread, if one did.
    pub(crate) fn failure_of(&self, thread: Thread) -> Option<Error> {
        self.error_of(thread).map(|(error, trace)| self.error_from(error, &trace))
    }

    pub(super) fn error_from(&self, thrown: Value, trace: &Trace) -> Error {
        let mut message = String::new();
        if self.write_str(&mut message, thrown).is_err() {
            message = self.describe(thrown);
        }
        self.error_at(ErrorKind::Script, message, trace)
    }

    pub(super) fn error_at(&self, kind: ErrorKind, message: String, trace: &Trace) -> Error {
        let entry = |call: &(FunctionId, Pc)| {
            let (signature, place) = (&self.image.function(call.0).signature, self.place_at(*call));
            let function = match (signature.kind, &signature.owner) {
                (FunctionKind::TopLevel, _) => "the top level".to_owned(),
                (FunctionKind::Lambda, _) => "a function without a name".to_owned(),
                (FunctionKind::ThreadStart, _) => "the start of a thread".to_owned(),
                (FunctionKind::Named, Some(owner)) => format!("{owner}.{}", signature.name),
                _ => signature.name.clone(),
            };
            TraceEntry {
                function,
                place: Place::new(self.image.tables.files[place.file.index()].clone(), place.line, None),
            }
        };
        Error::in_script(kind, message, trace.calls.iter().map(entry).collect(), trace.is_cut)
    }
}
