//! Reads the expectations that a script carries as comments.
//!
//! ```text
//! // expect: TEXT          the next line of standard output, in file order
//! // error: TEXT           a load error for this line; exit status 2
//! // warning: TEXT         a warning for this line; the script still runs
//! // runtime error: TEXT   an uncaught error for this line, reported once; exit status 1
//! // flags: --frames 3     extra arguments, parted by spaces
//! ```
//!
//! A report must contain TEXT, which may be empty. An error for a line that expects none is a failure; an extra
//! warning is not, so that the checker may learn to prove more.

use std::path::Path;

/// The extension of each language's files, with what starts a marker there.
pub const LANGUAGES: &[(&str, &str)] = &[("cog", "// "), ("gsc", "// "), ("q0l", "# "), ("q0lang", "# ")];

/// The compiler's flags that take a value. A `--root` is taken from the script's folder.
const BUILD_OPTIONS: [&str; 3] = ["--dialect", "--root", "--externs"];
const BUILD_SWITCHES: [&str; 2] = ["--developer", "--lenient"];

/// None for a file that is no script.
pub fn comment_opener(path: &Path) -> Option<&'static str> {
    LANGUAGES.iter().find(|(extension, _)| path.extension().is_some_and(|own| own == *extension)).map(|row| row.1)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Output,
    LoadError,
    Warning,
    RuntimeError,
    Flags,
}

impl Kind {
    const ALL: [Kind; 5] = [Kind::Output, Kind::LoadError, Kind::Warning, Kind::RuntimeError, Kind::Flags];

    pub fn label(self) -> &'static str {
        match self {
            Kind::Output => "expect",
            Kind::LoadError => "error",
            Kind::Warning => "warning",
            Kind::RuntimeError => "runtime error",
            Kind::Flags => "flags",
        }
    }
}

pub struct Marker {
    pub kind: Kind,
    pub line: usize,
    pub text: String,
}

pub struct Script {
    pub file_name: String,
    pub opener: &'static str,
    /// The flags for the compiler, and those for the running program.
    pub build_flags: Vec<String>,
    pub run_flags: Vec<String>,
    markers: Vec<Marker>,
}

impl Script {
    pub fn read(path: &Path) -> Result<Script, String> {
        let bytes = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let source = decode(&bytes).replace("\r\n", "\n");
        let opener = comment_opener(path).unwrap_or("// ");
        let markers: Vec<Marker> = (1..)
            .zip(source.split(['\n', '\r']))
            .filter_map(|(line, code)| {
                split_marker(code, opener).map(|(_, kind, text)| Marker { kind, line, text: text.into() })
            })
            .collect();

        let (mut build_flags, mut run_flags) = (Vec::new(), Vec::<String>::new());
        let flag_lines = markers.iter().filter(|marker| marker.kind == Kind::Flags);
        let mut flags = flag_lines.flat_map(|marker| marker.text.split_whitespace());
        while let Some(flag) = flags.next() {
            let is_for_compiler = (BUILD_SWITCHES.contains(&flag) || BUILD_OPTIONS.contains(&flag))
                && !run_flags.iter().any(|earlier| earlier == "--");
            if is_for_compiler { &mut build_flags } else { &mut run_flags }.push(flag.to_owned());
            if is_for_compiler && BUILD_OPTIONS.contains(&flag) {
                let value = flags.next().ok_or_else(|| format!("{flag} has no value"))?;
                let folder = if flag == "--root" { path.parent() } else { None };
                build_flags.push(folder.unwrap_or(Path::new("")).join(value).display().to_string());
            }
        }
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Script { file_name, opener, build_flags, run_flags, markers })
    }

    pub fn markers(&self, kind: Kind) -> impl Iterator<Item = &Marker> {
        self.markers.iter().filter(move |marker| marker.kind == kind)
    }

    pub fn expects(&self, kind: Kind) -> bool {
        self.markers(kind).next().is_some()
    }

    pub fn loads(&self) -> bool {
        !self.expects(Kind::LoadError)
    }
}

/// Parts a line that ends in a marker into the code before it, its kind and its text.
pub fn split_marker<'a>(line: &'a str, opener: &str) -> Option<(&'a str, Kind, &'a str)> {
    line.match_indices(opener).find_map(|(start, opener)| {
        Kind::ALL.into_iter().find_map(|kind| {
            let rest = line[start + opener.len()..].strip_prefix(kind.label())?.strip_prefix(':')?;
            let text = if rest.is_empty() { rest } else { rest.strip_prefix(' ')? };
            Some((&line[..start], kind, text))
        })
    })
}

/// Lossy, because a case about broken encodings still has markers to read.
fn decode(bytes: &[u8]) -> String {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes).into_owned(),
    };
    String::from_utf16_lossy(&bytes[2..].as_chunks().0.iter().copied().map(unit).collect::<Vec<u16>>())
}
