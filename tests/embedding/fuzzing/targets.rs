//! What the fuzzer feeds. Each target uses its input as a host would, and gives whether it was accepted.
//!
//! A finding is a panic, a crash, a loop that no interrupt ends, or memory far past the limit.

#[path = "edits.rs"]
mod edits;

use super::envelope::{contents, sealed};
use cogc::abi::TestMode;
use cogc::{Engine, Script, Value};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]) -> bool,
    /// Inputs to start from, given the repository's folder.
    pub samples: fn(&Path) -> Vec<Vec<u8>>,
}

pub const ALL: &[Target] = &[
    Target { name: "cog", run: |input| script("main.cog", input), samples: |root| files(&root.join("tests"), "cog") },
    Target { name: "gsc", run: |input| script("main.gsc", input), samples: |root| files(&root.join("tests"), "gsc") },
    Target { name: "q0", run: |input| script("main.q0l", input), samples: |root| files(&root.join("tests"), "q0l") },
    Target { name: "json", run: json, samples: |_| vec![JSON.into()] },
    Target { name: "wire", run: wire, samples: |_| vec![contents(include_bytes!("../formats/message_v1.bin")).into()] },
    Target { name: "save", run: save, samples: |_| vec![contents(include_bytes!("../formats/save_v1.bin")).into()] },
    Target { name: "reload", run: edits::run, samples: |_| edits::samples() },
    #[cfg(feature = "player")]
    Target { name: "project", run: project, samples: projects },
];

const GAME: &str = include_str!("../formats/game.cog");
const JSON: &str = r#"{"a": [1, -2.5e3, true, null, {"": "é\n\u00e9\ud83d\ude00"}], "b": 9223372036854775808}"#;
const MEMORY_LIMIT: usize = 16 << 20;
const PATIENCE: Duration = Duration::from_millis(100);

fn files(folder: &Path, extension: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: &Path| match path.extension() {
        Some(found) if found == extension => vec![std::fs::read(path).unwrap()],
        _ => files(path, extension),
    };
    paths.iter().flat_map(|path| read(path)).collect()
}

fn new_engine(mode: TestMode) -> Engine {
    let engine = Engine::in_test_mode(None, mode);
    engine.on_log(|_| {});
    engine.world().set_memory_limit(MEMORY_LIMIT);
    engine
}

/// Does the work with the watchdog that the manual asks of a host that runs mods.
fn watched<T>(engine: &Engine, work: impl FnOnce() -> T) -> T {
    let (interrupter, (is_working, end)) = (engine.world().interrupter(), channel::<()>());
    std::thread::spawn(move || {
        while end.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            interrupter.interrupt();
        }
    });
    (work(), is_working).0
}

fn play(engine: &Engine) {
    let world = engine.world();
    let _ = (0..4).try_for_each(|_| world.step(0.5));
    let _ = world.collect_garbage();
}

fn script(name: &str, input: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, input).unwrap();
    let engine = new_engine([TestMode::Eager, TestMode::Exits, TestMode::Off][input.len() % 3]);
    engine.world().compile(&path).is_ok() && watched(&engine, || (engine.load(&path).is_ok(), play(&engine)).0)
}

fn call(script: &Script, name: &str, argument: Value) -> cogc::Result<Value> {
    script.invoke(&script.function(name).unwrap(), &[argument])
}

fn json(input: &[u8]) -> bool {
    thread_local!(static SCRIPT: Script = {
        let source = "fn decode(text) { return json.decode(text) }\nfn encode(value) { return json.encode(value) }";
        new_engine(TestMode::Off).load_source("main", source).unwrap()
    });
    SCRIPT.with(|script| {
        let tidy = |text: Value| call(script, "encode", call(script, "decode", text)?);
        let Ok(text) = tidy(String::from_utf8_lossy(input).into_owned().into()) else { return false };
        assert_eq!(tidy(text.clone()).unwrap(), text);
        true
    })
}

/// The input has no envelope, since a fuzzer would not get past the checksum.
fn wire(input: &[u8]) -> bool {
    thread_local!(static SCRIPT: Script = new_engine(TestMode::Eager).load_source("main.cog", GAME).unwrap());
    SCRIPT.with(|script| {
        let Ok(value) = script.from_wire(&sealed(b"COGW", input)) else { return false };
        script.from_wire(&script.to_wire(&value).unwrap()).unwrap();
        let thread = script.call(&script.function("open").unwrap(), vec![value]);
        let _ = thread.and_then(|mut thread| thread.run(10_000));
        true
    })
}

fn save(input: &[u8]) -> bool {
    thread_local!(static ENGINE: Engine = {
        let engine = new_engine(TestMode::Eager);
        engine.load_source("main.cog", GAME).unwrap();
        engine
    });
    ENGINE.with(|engine| {
        watched(engine, || {
            let is_taken = engine.world().restore(&sealed(b"COGS", input)).is_ok();
            if is_taken {
                play(engine);
                let _ = engine.world().snapshot().and_then(|again| engine.world().restore(&again));
            }
            is_taken
        })
    })
}

/// The input is these files, with a form feed between each two.
#[cfg(feature = "player")]
const PROJECT_FILES: [&str; 5] = ["cog.toml", "scenes/main.toml", "scenes/shared/part.toml", "input.txt", "main.cog"];

#[cfg(feature = "player")]
fn projects(_: &Path) -> Vec<Vec<u8>> {
    vec![include_str!("project.txt").into()]
}

#[cfg(feature = "player")]
fn project(input: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir_all(path("scenes/shared")).unwrap();
    for (name, bytes) in PROJECT_FILES.iter().zip(input.split(|byte| *byte == b'\x0c')) {
        std::fs::write(path(name), bytes).unwrap();
    }
    // The compiler reads `cog.toml` too, and a declarations file is a project's as well.
    let engine = new_engine(TestMode::Off);
    String::from_utf8_lossy(input).lines().rev().take(6).for_each(|line| _ = engine.declare(line));
    let _ = engine.world().compile_source(path("empty.cog").to_str().unwrap(), "");

    let Ok(project) = cog_player::Project::open(folder.path()) else { return false };
    let mut options = cog_player::Options::default();
    (options.headless, options.frames, options.timeout) = (true, Some(4), Some(PATIENCE * 10));
    (options.input, options.screenshot) = (Some(path("input.txt")), Some(path("last.png")));
    cog_player::play(&project, new_engine(TestMode::Off), &options) == 0
}
