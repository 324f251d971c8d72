//! A console over standard output and standard error.

use crate::error::Error;
use crate::host::LogLevel;
use crate::world::Console;
use std::io::{BufWriter, ErrorKind, IsTerminal, Stdout, Write};

/// Writes a line to standard error. `eprintln!` would panic if that is closed or full.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub struct StandardStreams {
    output: BufWriter<Stdout>,
    is_terminal: bool,
    is_broken: bool,
}

impl StandardStreams {
    pub fn new() -> StandardStreams {
        let stdout = std::io::stdout();
        StandardStreams { is_terminal: stdout.is_terminal(), output: BufWriter::new(stdout), is_broken: false }
    }

    fn write_to_error_stream(&mut self, label: &str, line: &str) -> bool {
        let is_open = self.flush();
        let _ = std::io::stderr().write_all(format!("{label}{line}\n").as_bytes());
        is_open
    }

    fn check(&mut self, written: std::io::Result<()>) -> bool {
        if let Err(error) = written
            && !std::mem::replace(&mut self.is_broken, true)
            && error.kind() != ErrorKind::BrokenPipe
        {
            say(&format!("error: cannot write to standard output: {error}"));
        }
        !self.is_broken
    }
}

impl Console for StandardStreams {
    fn write_line(&mut self, level: LogLevel, line: &str) -> bool {
        if level != LogLevel::Info {
            return self.write_to_error_stream(level.label(), line);
        }
        let written = self.output.write_all(line.as_bytes()).and_then(|()| self.output.write_all(b"\n"));
        self.check(written) && (!self.is_terminal || self.flush())
    }

    fn write_bytes(&mut self, bytes: &[u8]) -> Option<bool> {
        let written = self.output.write_all(bytes);
        Some(self.check(written) && (!self.is_terminal || self.flush()))
    }

    fn report(&mut self, error: Error) {
        self.write_to_error_stream("error: ", &error.to_string());
    }

    fn warn(&mut self, error: Error) {
        self.write_to_error_stream("warning: ", &error.to_string());
    }

    fn flush(&mut self) -> bool {
        let flushed = self.output.flush();
        self.check(flushed)
    }
}
