//! The errors of a game, each shown once: on standard error, and over the frame.

use cog_runtime::{LogLevel, LogLine};
use std::collections::HashSet;
use std::io::Write;

/// A script can log a new error in every frame.
const MOST_KEPT: usize = 256;

#[derive(Default)]
pub struct Console {
    errors: Vec<String>,
    seen: HashSet<String>,
    pub is_hidden: bool,
    pub has_failed: bool,
}

pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

impl Console {
    pub fn log(&mut self, line: &LogLine) {
        match (line.level, &line.error) {
            (LogLevel::Info, _) => _ = writeln!(std::io::stdout(), "{}", line.text),
            (_, Some(_)) => self.report(&line.text),
            (LogLevel::Error, None) => {
                say(&format!("[error] {}", line.text));
                self.add(&line.text);
            }
            _ => say(&format!("[warn] {}", line.text)),
        }
    }

    pub fn report(&mut self, error: &str) {
        self.has_failed = true;
        if self.add(error) {
            say(&format!("error: {error}"));
        }
    }

    /// Gives whether it is new.
    fn add(&mut self, error: &str) -> bool {
        if self.seen.contains(error) {
            return false;
        }
        if self.errors.len() == MOST_KEPT {
            self.seen.remove(&self.errors.remove(0));
        }
        self.errors.push(error.to_owned());
        self.is_hidden = false;
        self.seen.insert(error.to_owned())
    }

    /// After an edit, which may have mended them.
    pub fn clear(&mut self) {
        self.errors.clear();
        self.seen.clear();
    }

    pub fn shown(&self) -> &[String] {
        if self.is_hidden { &[] } else { &self.errors }
    }
}
