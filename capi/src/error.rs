//! Errors as data, with their text ready for C.

use crate::text::CogCString;
use cog_runtime::{Error, ErrorKind, Place};
use std::ffi::{CString, c_char};

/// One of `COG_ERROR_*`. Later versions may add kinds.
pub type CogErrorKind = u32;
/// The kind of a null error.
pub const COG_ERROR_NONE: CogErrorKind = 0;
/// A script could not be read, has mistakes, or was built for another host or runtime.
pub const COG_ERROR_LOAD: CogErrorKind = 1;
/// A declaration is malformed, or clashes with another.
pub const COG_ERROR_DECLARATION: CogErrorKind = 2;
/// A script threw something, or made a run-time error, and did not catch it.
pub const COG_ERROR_SCRIPT: CogErrorKind = 3;
/// `cog_engine_interrupt` ended the script.
pub const COG_ERROR_INTERRUPTED: CogErrorKind = 4;
/// The engine reached its memory limit.
pub const COG_ERROR_OUT_OF_MEMORY: CogErrorKind = 5;
/// A script called `quit`. See `cog_engine_quit_status`.
pub const COG_ERROR_QUIT: CogErrorKind = 6;
/// The host asked for something that cannot be done. Nothing was changed.
pub const COG_ERROR_REFUSED: CogErrorKind = 7;
/// A bug in Cog. Free the engine: it may not be usable.
pub const COG_ERROR_INTERNAL: CogErrorKind = 8;

/// What went wrong. Its strings end with a zero byte, are never null, and last until it is freed.
pub struct CogError {
    kind: CogErrorKind,
    message: CString,
    text: CString,
    place: Spot,
    trace: Vec<Spot>,
}

#[derive(Default)]
struct Spot {
    function: CString,
    file: CString,
    line: u32,
    column: u32,
}

/// A place in a script. The strings are borrowed from the error. What is unknown is "" or 0.
#[repr(C)]
pub struct CogPlace {
    /// Only the entries of a trace have one.
    function: *const c_char,
    file: *const c_char,
    /// Counted from 1.
    line: u32,
    /// Counted from 1. Only mistakes found at load have one.
    column: u32,
}

/// A script can throw text with a zero in it, which would hide the rest from C.
fn terminated(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

fn borrowed(text: Option<&CString>) -> *const c_char {
    text.map_or(c"".as_ptr(), |text| text.as_ptr())
}

impl Spot {
    fn new(function: &str, place: &Place) -> Spot {
        let (function, file) = (terminated(function), terminated(&place.file));
        Spot { function, file, line: place.line, column: place.column.unwrap_or(0) }
    }
}

fn place_of(spot: Option<&Spot>) -> CogPlace {
    CogPlace {
        function: borrowed(spot.map(|spot| &spot.function)),
        file: borrowed(spot.map(|spot| &spot.file)),
        line: spot.map_or(0, |spot| spot.line),
        column: spot.map_or(0, |spot| spot.column),
    }
}

pub(crate) fn refused(message: impl AsRef<str>) -> Box<CogError> {
    CogError::plain(COG_ERROR_REFUSED, message.as_ref())
}

impl CogError {
    pub(crate) fn plain(kind: CogErrorKind, message: &str) -> Box<CogError> {
        let message = terminated(message);
        Box::new(CogError { kind, text: message.clone(), message, place: Spot::default(), trace: Vec::new() })
    }

    pub(crate) fn message(&self) -> String {
        self.message.to_string_lossy().into_owned()
    }
}

impl From<Error> for Box<CogError> {
    fn from(error: Error) -> Box<CogError> {
        let kind = match error.kind() {
            ErrorKind::Load => COG_ERROR_LOAD,
            ErrorKind::Declaration => COG_ERROR_DECLARATION,
            ErrorKind::Script => COG_ERROR_SCRIPT,
            ErrorKind::Interrupted => COG_ERROR_INTERRUPTED,
            ErrorKind::OutOfMemory => COG_ERROR_OUT_OF_MEMORY,
            ErrorKind::Quit => COG_ERROR_QUIT,
            ErrorKind::Refused => COG_ERROR_REFUSED,
            _ => COG_ERROR_INTERNAL,
        };
        Box::new(CogError {
            kind,
            message: terminated(error.message()),
            text: terminated(&error.to_string()),
            place: error.place().map(|place| Spot::new("", place)).unwrap_or_default(),
            trace: error.trace().iter().map(|entry| Spot::new(&entry.function, &entry.place)).collect(),
        })
    }
}

/// Makes an error for a host function to return. The caller owns it. Bytes that are not UTF-8 are replaced.
#[unsafe(no_mangle)]
pub extern "C" fn cog_error_new(message: CogCString) -> Box<CogError> {
    CogError::plain(COG_ERROR_SCRIPT, &String::from_utf8_lossy(message.bytes().unwrap_or(b"a host function failed")))
}

/// Frees an error that the caller owns.
#[unsafe(no_mangle)]
pub extern "C" fn cog_error_free(error: Option<Box<CogError>>) {
    drop(error);
}

/// Which kind it is.
#[unsafe(no_mangle)]
pub extern "C" fn cog_error_kind(error: Option<&CogError>) -> CogErrorKind {
    error.map_or(COG_ERROR_NONE, |error| error.kind)
}

/// The message alone, borrowed from the error.
#[unsafe(no_mangle)]
pub extern "C" fn cog_error_message(error: Option<&CogError>) -> *const c_char {
    borrowed(error.map(|error| &error.message))
}

/// The report that `cogc` would show, with the trace or with every mistake. It is borrowed from the error.
#[unsafe(no_mangle)]
pub extern "C" fn cog_error_text(error: Option<&CogError>) -> *const c_char {
    borrowed(error.map(|error| &error.text))
}

/// Where it happened, borrowed from the error.
#[unsafe(no_mangle)]
pub extern "C" fn cog_error_place(error: Option<&CogError>) -> CogPlace {
    place_of(error.map(|error| &error.place))
}

/// How many calls its trace has. A deep stack gives only its innermost calls.
#[unsafe(no_mangle)]
pub extern "C" fn cog_error_trace_length(error: Option<&CogError>) -> usize {
    error.map_or(0, |error| error.trace.len())
}

/// One call that was under way, innermost first, borrowed from the error. Past the end it is an unknown place.
#[unsafe(no_mangle)]
pub extern "C" fn cog_error_trace(error: Option<&CogError>, index: usize) -> CogPlace {
    place_of(error.and_then(|error| error.trace.get(index)))
}
