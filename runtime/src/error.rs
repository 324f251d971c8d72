//! The one error type of the host API.

use crate::ops::clipped;
use std::fmt::{self, Display, Formatter};

const LONGEST_SHOWN: usize = 2000;

/// A result whose error is Cog's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where in a script. Printing it gives the report that `cogc` would show.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
    trace: Vec<TraceEntry>,
    is_trace_cut: bool,
    mistakes: Vec<Error>,
    /// The mistakes with their source excerpts.
    listing: Option<String>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A script could not be read, has mistakes, or was built for another host or runtime.
    Load,
    /// A host's declaration is malformed, or clashes with another.
    Declaration,
    /// A script threw something, or made a run-time error, and did not catch it.
    Script,
    /// An [`Interrupter`](crate::Interrupter) ended the script.
    Interrupted,
    /// The world reached its memory limit, and the script could not go on.
    OutOfMemory,
    /// A script called `quit`. [`World::quit_status`](crate::World::quit_status) has its code.
    Quit,
    /// The host asked for something that cannot be done, such as assigning a constant. Nothing was changed.
    Refused,
    /// A [`TypedFunction`](crate::TypedFunction) ran, and gave another type than the host expected.
    WrongResult,
}

/// A place in a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The path or name that the script was loaded with.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1. Only mistakes found at load have one.
    pub column: Option<u32>,
}

/// One call that was under way when an error happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceEntry {
    /// As a report names it: `hit`, `Unit.hit`, `the top level`.
    pub function: String,
    /// Where that function stood.
    pub place: Place,
}

impl Place {
    #[doc(hidden)]
    pub fn new(file: String, line: u32, column: Option<u32>) -> Place {
        Place { file, line, column }
    }
}

impl Error {
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        let (message, trace, mistakes) = (message.into(), Vec::new(), Vec::new());
        Error(Box::new(Details { kind, message, place: None, trace, is_trace_cut: false, mistakes, listing: None }))
    }

    pub(crate) fn refused(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Refused, message)
    }

    pub(crate) fn in_script(kind: ErrorKind, message: String, trace: Vec<TraceEntry>, is_trace_cut: bool) -> Error {
        let mut error = Error::new(kind, message).at(trace.first().map(|entry| entry.place.clone()));
        (error.0.trace, error.0.is_trace_cut) = (trace, is_trace_cut);
        error
    }

    #[doc(hidden)]
    pub fn at(mut self, place: Option<Place>) -> Error {
        self.0.place = place;
        self
    }

    /// Takes its message and place from the first.
    #[doc(hidden)]
    pub fn from_mistakes(mistakes: Vec<Error>, listing: String) -> Error {
        let mut error = mistakes.first().cloned().unwrap_or_else(|| Error::new(ErrorKind::Load, listing.clone()));
        (error.0.mistakes, error.0.listing) = (mistakes, Some(listing));
        error
    }

    /// Which kind it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message alone. For a thrown value it is the value's `str`.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it happened, if that was in a script.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The calls that were under way, innermost first. A deep stack gives only its first twelve.
    pub fn trace(&self) -> &[TraceEntry] {
        &self.0.trace
    }

    /// Every mistake of a script that did not load, in the order of their places.
    pub fn mistakes(&self) -> &[Error] {
        &self.0.mistakes
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)?;
        self.column.map_or(Ok(()), |column| write!(out, ":{column}"))
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(listing) = &self.0.listing {
            return out.write_str(listing.strip_prefix("error: ").unwrap_or(listing).trim_end());
        }
        self.place().map_or(Ok(()), |place| write!(out, "{place}: "))?;
        out.write_str(&clipped(self.message(), LONGEST_SHOWN).replace("\r\n", "\n").replace(['\r', '\n'], "\n  "))?;
        self.trace().iter().try_for_each(|entry| write!(out, "\n    in {} ({})", entry.function, entry.place))?;
        out.write_str(if self.0.is_trace_cut { "\n    and more calls" } else { "" })
    }
}

/// As `Display`, so that `main` returning one, or `unwrap`, shows a readable report.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
