//! Runs a game to its end: against the clock in a window, or as fast as it goes without one.

mod live;
mod outputs;
mod shipped;
mod stats;
mod watchdog;

use crate::draw::Painter;
use crate::game::{Game, say};
use crate::input::{Event, Recorder, Replay};
use crate::project::Project;
use crate::window::{self, Window};
use cog_runtime::{Engine, Storage};
use live::Live;
use stats::Stats;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use watchdog::Watchdog;

const UNCAUGHT_ERROR: u8 = 1;
const NOT_STARTED: u8 = 2;
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
/// A game that is further behind than this many ticks slows down rather than catch up.
const MOST_CATCHING_UP: u32 = 16;

/// How to [`play`]. Each field is the flag of that name of `cogc play`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Run without a window, without waiting for the clock, and with storage that starts empty and is not saved.
    pub headless: bool,
    /// Stop after this many frames that follow frame 0.
    pub frames: Option<u64>,
    /// An input file to replay.
    pub input: Option<PathBuf>,
    /// Where to write the input, for a later replay.
    pub record: Option<PathBuf>,
    /// Where to write the last frame, as a PNG.
    pub screenshot: Option<PathBuf>,
    /// How long a tick may take before its script is ended. Without it, ten seconds.
    pub timeout: Option<Duration>,
    /// Draw every frame, and end by printing how long frames took.
    pub stats: bool,
}

/// Plays a project on a new engine, and gives the exit status: 0, 1 after an uncaught error, 2 if
/// it could not start, or what a script gave to `quit`. Messages go to the standard streams.
///
/// In a window, a project that was opened from a folder takes in edits to its files as it runs.
pub fn play(project: &Project, engine: Engine, options: &Options) -> u8 {
    try_to_play(project, engine, options).unwrap_or_else(|message| {
        say(&format!("error: {}", message.replace('\n', "\n  ")));
        NOT_STARTED
    })
}

fn try_to_play(project: &Project, engine: Engine, options: &Options) -> Result<u8, String> {
    let replay = options.input.as_deref().map(Replay::read).transpose()?;
    let last = match (options.frames, options.headless) {
        (Some(frames), _) => frames,
        (None, false) => u64::MAX,
        (None, true) => {
            replay.as_ref().and_then(Replay::last_frame).ok_or("--headless needs --frames N, to know when to stop")?
        }
    };
    outputs::check(options, project)?;
    let Some(game) = Game::new(project, engine) else { return Ok(NOT_STARTED) };
    // What an earlier run stored must not change a replay, nor a replay what is stored.
    let is_replay = options.headless || replay.is_some() || options.record.is_some();
    game.world.set_storage(if is_replay { Storage::in_memory() } else { Storage::of_game(&project.0.settings.name) });

    let settings = &project.0.settings;
    let window =
        (!options.headless).then(|| Window::open(&settings.title, [settings.width, settings.height])).transpose();
    let window =
        window.map_err(|error| format!("cannot open a window: {error}\n--headless --frames N runs without one"))?;
    let mut session = Session {
        watchdog: Watchdog::start(game.world.interrupter(), options.timeout.unwrap_or(USUAL_TIMEOUT))?,
        game,
        painter: Painter::default(),
        recorder: options.record.as_deref().map(Recorder::create).transpose()?,
        replay: replay.unwrap_or_default(),
        frame: 0,
        last,
        stats: options.stats.then(Stats::start),
    };
    session.watchdog.watch(|| session.game.begin(project));
    match window {
        Some(window) => session.run_in(window).map_err(|error| format!("the game cannot go on: {error}"))?,
        None => session.run_headless()?,
    }

    if let Some(path) = &options.screenshot {
        let png = session.painter.draw(&session.game).encode_png().map_err(|error| error.to_string())?;
        std::fs::write(path, png).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    session.stats.into_iter().for_each(|stats| say(&stats.summary()));
    let (status, has_failed) = (session.game.world.quit_status().unwrap_or(0), session.game.console.lock().has_failed);
    Ok(if status == 0 && has_failed { UNCAUGHT_ERROR } else { status })
}

struct Session {
    game: Game,
    painter: Painter,
    watchdog: Watchdog,
    replay: Replay,
    recorder: Option<Recorder>,
    frame: u64,
    last: u64,
    stats: Option<Stats>,
}

impl Session {
    fn is_over(&self) -> bool {
        self.frame >= self.last || self.game.world.quit_status().is_some()
    }

    fn tick(&mut self, mut events: Vec<Event>) -> Result<(), String> {
        self.frame += 1;
        events.splice(0..0, self.replay.take_until(self.frame));
        self.recorder.iter_mut().try_for_each(|recorder| recorder.record(self.frame, &events))?;
        self.watchdog.watch(|| self.game.tick(&events));
        Ok(())
    }

    fn run_headless(&mut self) -> Result<(), String> {
        self.stats.iter_mut().for_each(Stats::resume);
        while !self.is_over() && !self.game.is_stuck.get() {
            self.tick(Vec::new())?;
            if let Some(stats) = &mut self.stats {
                self.painter.draw(&self.game);
                stats.end_frame(self.frame);
            }
        }
        Ok(())
    }

    fn run_in(&mut self, mut window: Window) -> Result<(), Box<dyn std::error::Error>> {
        let mut live = (!self.game.project().0.files.is_packed).then(|| Live::new(&self.game));
        let (mut due, mut events, mut appearance) = (Instant::now(), Vec::new(), None);
        while !self.is_over() && window.poll(&mut events)? {
            if let Some(live) = &mut live
                && live.has_edits()
            {
                let mut changed = None;
                self.watchdog.watch(|| changed = live.take_edits(&mut self.game));
                changed.into_iter().for_each(|project| self.watchdog.watch(|| self.game.begin(&project)));
                window.set_title(&self.game.project().0.settings.title)?;
                (due, appearance) = (Instant::now(), None);
            }
            self.stats.iter_mut().for_each(Stats::resume);
            let (began, project) = (Instant::now(), self.game.project());
            let step = Duration::from_secs(1) / project.0.settings.fps;
            due = due.max(began.checked_sub(step * (MOST_CATCHING_UP - 1)).unwrap_or(began));
            while due <= began && !self.is_over() {
                due += step;
                // A game that is stuck shows its console until an edit mends it.
                if self.game.is_stuck.get() {
                    self.game.put_off(&mut events);
                } else {
                    self.tick(std::mem::take(&mut events))?;
                }
            }
            let state = self.game.state.lock();
            let wanted @ (is_decorated, icon) = (state.is_decorated, state.icon);
            drop(state);
            if appearance.replace(wanted) != Some(wanted) {
                window.set_decorated(is_decorated)?;
                let bitmap = icon.and_then(|icon| project.0.assets.bitmaps.get(icon));
                window.set_icon(&window::icon(bitmap.map(|(_, bitmap)| &**bitmap)))?;
            }
            window.show(self.painter.draw(&self.game))?;
            self.stats.iter_mut().for_each(|stats| stats.end_frame(self.frame));
            if self.game.is_stuck.get() && (self.last != u64::MAX || live.is_none()) {
                break;
            }
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }
}
