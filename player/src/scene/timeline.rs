//! Timelines, with their labels and frame scripts, and the keys that move things along them.

use super::Context;
use crate::geometry::lerp;
use crate::project::reader::{Item, Table};

pub const LAST_FRAME: u32 = 1_000_000;

pub struct Timeline {
    pub length: u32,
    pub loops: bool,
    /// In the order of their frames.
    pub labels: Vec<(u32, String)>,
    /// Each runs on the frames from its first number to its second.
    pub scripts: Vec<([u32; 2], String)>,
}

impl Default for Timeline {
    fn default() -> Timeline {
        Timeline { length: 1, loops: true, labels: Vec::new(), scripts: Vec::new() }
    }
}

impl Timeline {
    pub fn read(item: Item, context: &Context) -> Option<Timeline> {
        let table = item.table("a timeline")?;
        let given = table.get("frames").and_then(|frames| frames.whole(1..=LAST_FRAME));
        let mut timeline =
            Timeline { length: given.unwrap_or(1), loops: table.flag("loop", true), ..Timeline::default() };
        let last = given.map_or(LAST_FRAME, |length| length - 1);
        for frame in table.tables("frame", "a frame") {
            let at = frame.need("at").and_then(|at| at.whole(0..=last)).unwrap_or(0);
            let until = frame.get("until").and_then(|until| until.whole(at..=last)).unwrap_or(at);
            timeline.length = timeline.length.max(until + 1);
            timeline
                .scripts
                .extend(frame.get("script").and_then(|script| Some(([at, until], context.script(script)?))));
            let Some((item, label)) = frame.get("label").and_then(|item| Some((item, item.text()?))) else { continue };
            if label.bytes().all(|letter| letter.is_ascii_digit()) {
                item.report::<()>("a label cannot be only digits, since a jump takes those as a frame's number");
            } else if timeline.labels.iter().any(|(_, other)| other == label) {
                item.report::<()>(format_args!("the label '{label}' is declared twice"));
            }
            timeline.labels.push((at, label.to_owned()));
        }
        timeline.labels.sort_by_key(|(frame, _)| *frame);
        Some(timeline)
    }

    pub fn frame_of(&self, label: &str) -> Result<u32, String> {
        let labels = self.labels.iter().map(|(_, name)| name.as_str());
        crate::position_of("label", label, labels).map(|index| self.labels[index].0)
    }

    /// The last label at or before the frame.
    pub fn label_at(&self, frame: u32) -> Option<&str> {
        self.labels.iter().rfind(|(at, _)| *at <= frame).map(|(_, label)| label.as_str())
    }

    pub fn scripts_at(&self, frame: u32) -> impl Iterator<Item = &str> {
        self.scripts.iter().filter(move |([from, to], _)| (*from..=*to).contains(&frame)).map(|(_, name)| name.as_str())
    }

    /// A frame's number, or a label.
    pub fn read_frame(&self, item: Item) -> Option<u32> {
        match item.is_text() {
            true => self.frame_of(item.text()?).map_or_else(|message| item.report(message), Some),
            false => item.whole(0..=self.length - 1),
        }
    }
}

type Ease = fn(f64) -> f64;

const EASES: &[(&str, Ease)] = &[
    ("linear", |part| part),
    ("smooth", |part| part * part * (3.0 - 2.0 * part)),
    ("in", |part| part * part),
    ("out", |part| part * (2.0 - part)),
    ("step", |_| 0.0),
];

/// For each of `N` numbers, the frames that give it a value, with how it gets there from the key before.
pub struct Keys<const N: usize>([Vec<(u32, f64, Ease)>; N]);

impl<const N: usize> Default for Keys<N> {
    fn default() -> Keys<N> {
        Keys(std::array::from_fn(|_| Vec::new()))
    }
}

impl<const N: usize> Keys<N> {
    pub fn read(owner: &Table, timeline: &Timeline, values: fn(&Table) -> [Option<f64>; N]) -> Keys<N> {
        let mut keys = Keys::default();
        for key in owner.tables("keys", "a key") {
            let frame = key.need("at").and_then(|at| timeline.read_frame(at)).unwrap_or(0);
            let ease = key.choice("ease", EASES);
            for (track, value) in keys.0.iter_mut().zip(values(&key)) {
                track.extend(value.map(|value| (frame, value, ease)));
            }
        }
        keys.0.iter_mut().for_each(|track| track.sort_by_key(|key| key.0));
        keys
    }

    /// Before its first key a number goes from `rest`, which it has at frame 0.
    pub fn value(&self, number: usize, frame: u32, rest: f64) -> f64 {
        let track = &self.0[number];
        let next = track.partition_point(|key| key.0 <= frame);
        let (from_frame, from) = track[..next].last().map_or((0, rest), |key| (key.0, key.1));
        track.get(next).map_or(from, |(to_frame, to, ease)| {
            lerp(from, *to, ease(f64::from(frame - from_frame) / f64::from(to_frame - from_frame)))
        })
    }

    pub fn moves(&self, number: usize) -> bool {
        !self.0[number].is_empty()
    }
}
