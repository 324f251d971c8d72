//! Input files: a line for each event, which starts with the frame that it comes before.

use super::{Event, Key};
use crate::geometry::FARTHEST;
use crate::project::files;
use kurbo::Point;
use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

const FORMAT: &str = "cog-input";
const VERSION: &str = "1";
const ACTIONS: [(&str, &str); 9] = [
    ("down", "down KEY"),
    ("up", "up KEY"),
    ("tap", "tap KEY"),
    ("move", "move X Y"),
    ("press", "press [X Y]"),
    ("release", "release [X Y]"),
    ("click", "click [X Y]"),
    ("wheel", "wheel X Y"),
    ("leave", "leave"),
];

#[derive(Default)]
pub struct Replay(VecDeque<(u64, Event)>);

impl Replay {
    pub fn read(path: &Path) -> Result<Replay, String> {
        let shown = path.display().to_string();
        let bytes = std::fs::read(path).map_err(|error| format!("cannot read the input file {shown}: {error}"))?;
        let mut events = Vec::new();
        for (line, number) in files::decode(&shown, &bytes)?.lines().zip(1..) {
            let words: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            events.extend(read_line(&words).map_err(|why| format!("{shown}:{number}: {why}"))?);
        }
        events.sort_by_key(|(frame, _)| *frame);
        Ok(Replay(events.into()))
    }

    pub fn last_frame(&self) -> Option<u64> {
        self.0.back().map(|(frame, _)| *frame)
    }

    pub fn take_until(&mut self, frame: u64) -> Vec<Event> {
        let count = self.0.partition_point(|(at, _)| *at <= frame);
        self.0.drain(..count).map(|(_, event)| event).collect()
    }
}

fn read_line(words: &[&str]) -> Result<Vec<(u64, Event)>, String> {
    let (frame, action, rest) = match *words {
        [] | [FORMAT, VERSION] => return Ok(Vec::new()),
        [FORMAT, version] => {
            return Err(format!("this is version {version} of the format, and the player reads {VERSION}"));
        }
        [frame, action, ref rest @ ..] if let Ok(frame) = frame.parse::<u64>() => (frame, action.to_lowercase(), rest),
        _ => return Err("a line is a frame's number and then an action, such as '10 down Right'".to_owned()),
    };
    let usage = ACTIONS[crate::position_of("action", &action, ACTIONS.iter().map(|(name, _)| *name))?].1;
    let number = |text: &str| {
        text.parse()
            .ok()
            .filter(|number: &f64| number.abs() <= FARTHEST)
            .ok_or_else(|| format!("'{text}' is not a number of pixels"))
    };
    let point = |x, y| Ok::<_, String>(Point::new(number(x)?, number(y)?));
    let (press, release) = (Event::Button(true), Event::Button(false));
    let events = match (action.as_str(), rest) {
        ("down" | "up", [key]) => vec![Event::Key(Key::named(key)?, action == "down")],
        ("tap", [key]) => vec![Event::Key(Key::named(key)?, true), Event::Key(Key::named(key)?, false)],
        ("move", [x, y]) => vec![Event::Move(point(x, y)?)],
        ("wheel", [x, y]) => vec![Event::Wheel(point(x, y)?.to_vec2())],
        ("leave", []) => vec![Event::Leave],
        ("press", []) => vec![press],
        ("release", []) => vec![release],
        ("click", []) => vec![press, release],
        ("press", [x, y]) => vec![Event::Move(point(x, y)?), press],
        ("release", [x, y]) => vec![Event::Move(point(x, y)?), release],
        ("click", [x, y]) => vec![Event::Move(point(x, y)?), press, release],
        _ => return Err(format!("'{action}' is written as 'FRAME {usage}'")),
    };
    Ok(events.into_iter().map(|event| (frame, event)).collect())
}

/// Writes each tick's events as they come, so that a game which is killed leaves its recording.
pub struct Recorder {
    file: File,
    path: PathBuf,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Recorder, String> {
        let file = File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        let mut recorder = Recorder { file, path: path.to_owned() };
        recorder.write(&format!("{FORMAT} {VERSION}\n")).map(|()| recorder)
    }

    fn write(&mut self, text: &str) -> Result<(), String> {
        self.file.write_all(text.as_bytes()).map_err(|error| format!("cannot write {}: {error}", self.path.display()))
    }

    pub fn record(&mut self, frame: u64, events: &[Event]) -> Result<(), String> {
        let line = |event: &Event| match *event {
            Event::Key(key, is_down) => format!("{frame} {} {}\n", if is_down { "down" } else { "up" }, key.name()),
            Event::Move(to) => format!("{frame} move {} {}\n", to.x, to.y),
            Event::Button(is_down) => format!("{frame} {}\n", if is_down { "press" } else { "release" }),
            Event::Wheel(by) => format!("{frame} wheel {} {}\n", by.x, by.y),
            Event::Leave => format!("{frame} leave\n"),
        };
        self.write(&events.iter().map(line).collect::<String>())
    }
}
