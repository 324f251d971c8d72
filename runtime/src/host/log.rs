//! What scripts print, on its way to the host's sink.

use super::home::Tray;
use crate::error::Error;
use crate::world::Console;
use std::io::Write;
use std::sync::Arc;

/// Which of the `log` functions wrote a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LogLevel {
    /// `log.info` or `print`.
    Info,
    /// `log.warn`, or a warning about a script that was loaded.
    Warning,
    /// `log.error`, or an error that nothing caught.
    Error,
}

impl LogLevel {
    /// These differ from the labels of reports, which tools look for.
    pub(crate) fn label(self) -> &'static str {
        match self {
            LogLevel::Info => "",
            LogLevel::Warning => "[warn] ",
            LogLevel::Error => "[error] ",
        }
    }
}

/// One thing for the log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogLine {
    /// How serious it is.
    pub level: LogLevel,
    /// Without a line end. A report has several lines.
    pub text: String,
    /// The error as data, if this is the report of one.
    pub error: Option<Error>,
}

impl LogLine {
    pub(super) fn new(level: LogLevel, text: String) -> LogLine {
        LogLine { level, text, error: None }
    }

    pub(super) fn report(error: Error) -> LogLine {
        LogLine { level: LogLevel::Error, text: error.to_string(), error: Some(error) }
    }

    /// The sink that a host starts with.
    pub(super) fn print(&self) {
        let _ = match (self.level, &self.error) {
            (LogLevel::Info, _) => writeln!(std::io::stdout(), "{}", self.text),
            (_, Some(_)) => writeln!(std::io::stderr(), "error: {}", self.text),
            (level, None) => writeln!(std::io::stderr(), "{}{}", level.label(), self.text),
        };
    }
}

/// Lines wait here until the world's lock is released, so that a sink may take any lock it likes.
impl Console for Arc<Tray<LogLine>> {
    fn write_line(&mut self, level: LogLevel, line: &str) -> bool {
        self.put(LogLine::new(level, line.to_owned()));
        true
    }

    fn report(&mut self, error: Error) {
        self.put(LogLine::report(error));
    }

    fn flush(&mut self) -> bool {
        true
    }
}
