//! Runs one test body in each way that a host can get its scripts, under a watchdog.

use cogc::abi::TestMode;
use cogc::{Build, Engine, ErrorKind, LinkedScripts, LogLine, Result, Script, Value};
use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

/// Only a hang takes this long.
const WATCHDOG: Duration = Duration::from_secs(120);

pub type Declare<'a> = &'a dyn Fn(&Engine) -> Result<()>;

pub struct Way {
    pub is_built: bool,
    mode: TestMode,
    folder: tempfile::TempDir,
}

/// Runs `body` under the JIT in each test mode, and ahead of time.
pub fn every_way(body: fn(&Way) -> Result<()>) {
    both_ways(body);
    for mode in [TestMode::Exits, TestMode::Suspend, TestMode::Collect] {
        one_way(false, mode, body);
    }
    one_way(true, TestMode::Exits, body);
}

/// Leaves out the modes that pause at every step, for scripts that do a lot of work.
pub fn both_ways(body: fn(&Way) -> Result<()>) {
    jit_only(body);
    built_only(body);
}

pub fn jit_only(body: fn(&Way) -> Result<()>) {
    one_way(false, TestMode::Off, body);
    one_way(false, TestMode::Eager, body);
}

pub fn every_jit_way(body: fn(&Way) -> Result<()>) {
    jit_only(body);
    one_way(false, TestMode::Collect, body);
}

pub fn built_only(body: fn(&Way) -> Result<()>) {
    one_way(true, TestMode::Off, body);
}

fn one_way(is_built: bool, mode: TestMode, body: fn(&Way) -> Result<()>) {
    let name = format!("{} ({mode:?})", if is_built { "built" } else { "JIT" });
    let (done, outcome) = mpsc::channel();
    let run = move || done.send(body(&Way { is_built, mode, folder: tempfile::tempdir().unwrap() }));
    std::thread::Builder::new().name(name.clone()).spawn(run).unwrap();
    match outcome.recv_timeout(WATCHDOG) {
        Ok(result) => result.unwrap_or_else(|error| panic!("{name}: {error:?}")),
        Err(mpsc::RecvTimeoutError::Timeout) => panic!("{name}: it hangs"),
        Err(mpsc::RecvTimeoutError::Disconnected) => panic!("{name}: it panicked"),
    }
}

impl Way {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// Builds an object file of these scripts, for a host that declares this.
    pub fn object(&self, scripts: &[&Path], declare: Declare) -> Result<PathBuf> {
        let (declared, mut build, object) = (Engine::new(), Build::new(), self.path("scripts.o"));
        declare(&declared)?;
        scripts
            .iter()
            .fold(build.declarations_of(&declared).test_mode(self.mode), Build::script)
            .write_object(&object)?;
        Ok(object)
    }

    /// An engine that can load these scripts. `declare` may be called twice.
    pub fn engine(&self, scripts: &[&Path], declare: Declare) -> Result<(Engine, Log)> {
        let engine = match (self.is_built, self.mode) {
            (true, TestMode::Off) => Engine::linked(link(&self.object(scripts, declare)?)),
            (true, mode) => Engine::in_test_mode(Some(link(&self.object(scripts, declare)?)), mode),
            (false, TestMode::Off) => Engine::new(),
            (false, mode) => Engine::in_test_mode(None, mode),
        };
        let log = Log::of(&engine);
        declare(&engine).map(|()| (engine, log))
    }

    pub fn load(&self, source: &str) -> Result<Game> {
        self.load_with(source, &|_| Ok(()))
    }

    /// Loads `source` as `main.cog`.
    pub fn load_with(&self, source: &str, declare: Declare) -> Result<Game> {
        let path = self.write("main.cog", source);
        let (engine, log) = self.engine(&[&path], declare)?;
        Ok(Game { script: engine.load(&path)?, engine, log })
    }
}

/// One test binary cannot link a hundred objects that each define `cog_program`, so each becomes a shared library.
pub fn link(object: &Path) -> LinkedScripts {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let library = object.with_file_name(format!("scripts{}.so", COUNT.fetch_add(1, Ordering::Relaxed)));
    let linker = Command::new("cc")
        .args(["-shared", "-nostdlib", "-Wl,--whole-archive", "-o"])
        .arg(&library)
        .arg(object)
        .output()
        .unwrap();
    assert!(linker.status.success(), "{}", String::from_utf8_lossy(&linker.stderr));
    let path = CString::new(library.to_str().unwrap()).unwrap();
    // SAFETY: the library holds only what `cogc` wrote, and is never closed.
    unsafe {
        let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL);
        assert!(!handle.is_null(), "{:?}", std::ffi::CStr::from_ptr(libc::dlerror()));
        LinkedScripts::from_address(libc::dlsym(handle, c"cog_program".as_ptr()))
    }
}

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<LogLine>>>);

impl Log {
    pub fn of(engine: &Engine) -> Log {
        let log = Log::default();
        let lines = Arc::clone(&log.0);
        engine.on_log(move |line| lines.lock().unwrap().push(line.clone()));
        log
    }

    pub fn take_lines(&self) -> Vec<LogLine> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// The text of each line since the last time.
    pub fn take(&self) -> Vec<String> {
        self.take_lines().into_iter().map(|line| line.text).collect()
    }
}

pub struct Game {
    pub engine: Engine,
    pub script: Script,
    pub log: Log,
}

impl Game {
    pub fn call(&self, name: &str, args: &[Value]) -> Result<Value> {
        self.script.invoke(&self.script.function(name).unwrap_or_else(|| panic!("no function {name}")), args)
    }

    pub fn thread(&self, name: &str, args: &[Value]) -> Result<cogc::Thread> {
        self.script.call(&self.script.function(name).unwrap_or_else(|| panic!("no function {name}")), args.to_vec())
    }

    #[track_caller]
    pub fn get<T: cogc::FromValue>(&self, name: &str) -> T {
        let value = self.script.global(name).unwrap_or_else(|| panic!("no variable {name}"));
        value.to().unwrap_or_else(|| panic!("{name} is {value}"))
    }

    pub fn step(&self) -> Result<()> {
        self.engine.world().step(0.25)
    }
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("expected an error with '{words}'") };
    assert!(error.kind() == kind && error.to_string().contains(words), "expected {kind:?} with '{words}': {error:?}");
}

/// For a test about the whole process. Gives false after running the test again, by itself, with these variables.
pub fn is_alone(test: &str, variables: &[(&str, &str)]) -> bool {
    const ALONE: &str = "COG_TEST_ALONE";
    if std::env::var_os(ALONE).is_some() {
        return true;
    }
    let mut alone = Command::new(std::env::current_exe().unwrap());
    let output = alone.arg(test).env(ALONE, "1").envs(variables.iter().copied()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("ok. 1 passed"), "{text}");
    false
}
