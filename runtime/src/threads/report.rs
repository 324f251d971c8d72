//! The report of an error that nothing caught.

use super::unwind::Trace;
use crate::heap::Value;
use crate::image::{FunctionId, FunctionKind, Pc, Place};
use crate::ops::clipped;
use crate::world::{Channel, World};
use std::fmt::Write;

const LONGEST_MESSAGE: usize = 2000;

impl World {
    pub(super) fn report_thrown(&mut self, error: Value, trace: &Trace) {
        if !self.threads.reported.contains(&self.place_of(trace)) {
            let mut message = String::new();
            if self.write_str(&mut message, error).is_err() {
                message = self.describe(error);
            }
            self.report(&message, trace);
        }
    }

    fn place_of(&self, trace: &Trace) -> Option<Place> {
        trace.calls.first().map(|call| self.place_at(*call))
    }

    fn place_at(&self, (function, pc): (FunctionId, Pc)) -> Place {
        self.image.function(function).ops[pc.index()].place
    }

    /// Shows it, unless one from the same place has been shown.
    pub(super) fn report(&mut self, message: &str, trace: &Trace) {
        let place = self.place_of(trace);
        if !self.threads.reported.insert(place) {
            return;
        }
        let spell = |place: Place| format!("{}:{}", self.image.tables.files[place.file.index()], place.line);
        let mut text = place.map_or_else(|| "error: ".to_owned(), |place| format!("error: {}: ", spell(place)));
        text += &clipped(message, LONGEST_MESSAGE).replace("\r\n", "\n").replace(['\r', '\n'], "\n  ");
        for call in &trace.calls {
            let signature = &self.image.function(call.0).signature;
            let name = match (signature.kind, &signature.owner) {
                (FunctionKind::TopLevel, _) => "the top level".to_owned(),
                (FunctionKind::Lambda, _) => "a function without a name".to_owned(),
                (FunctionKind::ThreadStart, _) => "the start of a thread".to_owned(),
                (FunctionKind::Named, Some(owner)) => format!("{owner}.{}", signature.name),
                _ => signature.name.clone(),
            };
            let _ = write!(text, "\n    in {name} ({})", spell(self.place_at(*call)));
        }
        if trace.is_cut {
            text += "\n    and more calls";
        }
        self.console.write_line(Channel::Report, &text);
    }
}
