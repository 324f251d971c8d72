//! The options of a run, and the command line of a built executable.
//!
//! The few flags are parsed by hand here to keep a parser library out of every shipped game.

use super::NOT_STARTED;
use super::say;
use crate::abi::TestMode;
use std::io::Write;
use std::time::Duration;

#[derive(Debug, Default, PartialEq)]
pub struct Options {
    /// How many frames to run after frame 0.
    pub frames: Option<u64>,
    pub realtime: bool,
    pub timeout: Option<Duration>,
    /// The folder to grant, in place of the one that the program was built with.
    pub root: Option<String>,
    /// The file to save to at the end, and the one to go on from.
    pub save: Option<String>,
    pub load: Option<String>,
    /// What scripts see as `args`.
    pub arguments: Vec<String>,
    pub test_mode: TestMode,
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "it must be a number of seconds above 0".to_owned())
}

impl Options {
    /// `words` starts with the executable's name. Gives an exit status if there is nothing to run.
    pub(crate) fn from_command_line(words: &[String]) -> Result<Options, u8> {
        let name = words.first().map_or("game", String::as_str);
        let usage = format!(
            "Usage: {name} [--frames N] [--realtime] [--timeout SECONDS] [--root DIR] [--save FILE] [--load FILE] [-- ARGS]"
        );
        match Options::parse(words.get(1..).unwrap_or_default()) {
            Ok(Some(options)) => Ok(options),
            Ok(None) => Err(writeln!(std::io::stdout(), "{usage}").map_or(1, |()| 0)),
            Err(message) => {
                say(&format!("error: {message}\n  {usage}"));
                Err(NOT_STARTED)
            }
        }
    }

    /// Gives none when asked for help.
    fn parse(words: &[String]) -> Result<Option<Options>, String> {
        let (mut options, mut words) = (Options::default(), words.iter());
        while let Some(word) = words.next() {
            let (flag, attached) =
                word.split_once('=').map_or((word.as_str(), None), |(flag, text)| (flag, Some(text)));
            let mut value =
                || attached.or_else(|| words.next().map(String::as_str)).ok_or(format!("{flag} needs a value"));
            let invalid = |text: &str, why: &str| format!("invalid value '{text}' for {flag}: {why}");
            match (flag, attached) {
                ("--frames", _) => {
                    let text = value()?;
                    options.frames =
                        Some(text.parse().map_err(|_| invalid(text, "it must be a whole number, 0 or more"))?);
                }
                ("--timeout", _) => {
                    let text = value()?;
                    options.timeout = Some(parse_seconds(text).map_err(|why| invalid(text, &why))?);
                }
                ("--root", _) => options.root = Some(value()?.to_owned()),
                ("--save", _) => options.save = Some(value()?.to_owned()),
                ("--load", _) => options.load = Some(value()?.to_owned()),
                ("--realtime", None) => options.realtime = true,
                ("--help" | "-h", None) => return Ok(None),
                ("--", None) => options.arguments = words.by_ref().cloned().collect(),
                _ => return Err(format!("unexpected argument '{word}'; the script's own arguments go after --")),
            }
        }
        Ok(Some(options))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Option<Options>, String> {
        Options::parse(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn flags_end_at_the_double_dash() {
        let options = parse("--frames=3 --timeout 0.5 -- --realtime a=b").unwrap().unwrap();
        assert_eq!((options.frames, options.realtime), (Some(3), false));
        assert_eq!(options.timeout, Some(Duration::from_millis(500)));
        assert_eq!(options.arguments, ["--realtime", "a=b"]);
    }

    #[test]
    fn mistakes_name_the_flag() {
        for line in ["--frames", "--frames -1", "--timeout nan", "--timeout 0", "--fast"] {
            assert!(parse(line).unwrap_err().contains(line.split(' ').next().unwrap()), "{line}");
        }
    }
}
