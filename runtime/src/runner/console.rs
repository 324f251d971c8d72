//! A console over standard output and standard error.

use crate::world::{Channel, Console};
use std::io::{BufWriter, ErrorKind, IsTerminal, Stdout, Write};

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

    fn check(&mut self, written: std::io::Result<()>) -> bool {
        if let Err(error) = written
            && !std::mem::replace(&mut self.is_broken, true)
            && error.kind() != ErrorKind::BrokenPipe
        {
            let _ = writeln!(std::io::stderr(), "error: cannot write to standard output: {error}");
        }
        !self.is_broken
    }
}

impl Console for StandardStreams {
    fn write_line(&mut self, channel: Channel, line: &str) -> bool {
        // The labels differ from those of reports, which tools look for.
        let label = match channel {
            Channel::Info => {
                let written = self.output.write_all(line.as_bytes()).and_then(|()| self.output.write_all(b"\n"));
                return self.check(written) && (!self.is_terminal || self.flush());
            }
            Channel::Warning => "[warn] ",
            Channel::Error => "[error] ",
            Channel::Report => "",
        };
        let is_open = self.flush();
        let _ = std::io::stderr().write_all(format!("{label}{line}\n").as_bytes());
        is_open
    }

    fn flush(&mut self) -> bool {
        let flushed = self.output.flush();
        self.check(flushed)
    }
}
