//! Where a game that `cogc build DIR` made starts. Its few flags are parsed by hand, to keep a parser library out of it.

use super::{NOT_STARTED, Options, play};
use crate::game::say;
use crate::project::{Project, files::Files};
use cog_runtime::{Engine, LinkedScripts};
use std::ffi::{c_char, c_int};
use std::io::Write;
use std::time::Duration;

const USAGE: &str =
    "[--headless] [--frames N] [--input FILE] [--record FILE] [--screenshot OUT.png] [--timeout SECONDS] [--stats]";

/// # Safety
/// `packed` is the address of a count of bytes, in
/// eight bytes with the lowest first, and then of that many bytes that never change.
#[unsafe(no_mangle)]
unsafe extern "C" fn cog_run_built_game(
    _argc: c_int,
    _argv: *const *const c_char,
    packed: *const [u8; 8],
    scripts: Option<LinkedScripts>,
) -> c_int {
    // On every target of ours, the standard library finds these without a Rust `main`.
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    // SAFETY: the caller's promise about `packed`.
    let packed = unsafe { std::slice::from_raw_parts(packed.add(1).cast(), u64::from_le_bytes(*packed) as usize) };
    run(&words, scripts, packed).into()
}

fn run(words: &[String], scripts: Option<LinkedScripts>, packed: &[u8]) -> u8 {
    let usage = format!("Usage: {} {USAGE}", words.first().map_or("game", String::as_str));
    let failure = match (parse(words.get(1..).unwrap_or_default()), Files::unpack(packed).map(Project::of)) {
        (Ok(None), _) => return writeln!(std::io::stdout(), "{usage}").map_or(1, |()| 0),
        (Ok(Some(options)), Some(Ok(project))) => {
            return play(&project, scripts.map_or_else(Engine::new, Engine::linked), &options);
        }
        (Err(message), _) => format!("{message}\n  {usage}"),
        _ => "the game's files are damaged".to_owned(),
    };
    say(&format!("error: {failure}"));
    NOT_STARTED
}

/// Gives none when asked for help.
fn parse(words: &[String]) -> Result<Option<Options>, String> {
    let (mut options, mut words) = (Options::default(), words.iter());
    while let Some(word) = words.next() {
        let (flag, attached) = word.split_once('=').map_or((word.as_str(), None), |(flag, text)| (flag, Some(text)));
        let mut value = || attached.or_else(|| words.next().map(String::as_str)).ok_or(format!("{flag} needs a value"));
        match (flag, attached) {
            ("--headless", None) => options.headless = true,
            ("--stats", None) => options.stats = true,
            ("--input", _) => options.input = Some(value()?.into()),
            ("--record", _) => options.record = Some(value()?.into()),
            ("--screenshot", _) => options.screenshot = Some(value()?.into()),
            ("--frames", _) => {
                options.frames = Some(value()?.parse().map_err(|_| "--frames takes a whole number, 0 or more")?)
            }
            ("--timeout", _) => {
                let timeout = value()?.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                options.timeout = Some(
                    timeout
                        .filter(|timeout| !timeout.is_zero())
                        .ok_or("--timeout takes a number of seconds above 0")?,
                );
            }
            ("--help" | "-h", None) => return Ok(None),
            _ => {
                let flags = USAGE.split(['[', ' ', ']']).filter(|word| word.starts_with("--"));
                return Err(format!("unexpected argument '{word}'{}", cog_runtime::did_you_mean(flag, flags)));
            }
        }
    }
    Ok(Some(options))
}
