//! The keyboard and the mouse, as events from a window or a replay, and as the state that scripts read.

mod replay;

pub use replay::{Recorder, Replay};

use kurbo::{Point, Vec2};

const KEY_NAMES: &str = "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z 0 1 2 3 4 5 6 7 8 9 \
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 Left Right Up Down Space Enter Escape Tab Backspace Delete \
    Shift Control Alt Home End PageUp PageDown Minus Equal Comma Period Slash";

/// A position in `KEY_NAMES`.
#[derive(Clone, Copy, PartialEq)]
pub struct Key(u8);

impl Key {
    /// Letter case does not count.
    pub fn named(name: &str) -> Result<Key, String> {
        let names = KEY_NAMES.split(' ');
        let found = names.clone().position(|known| known.eq_ignore_ascii_case(name));
        found.map_or_else(|| crate::position_of("key", name, names), Ok).map(|index| Key(index as u8))
    }

    pub fn name(self) -> &'static str {
        KEY_NAMES.split(' ').nth(self.0.into()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Keys(u128);

impl Keys {
    pub fn of(names: &[&str]) -> Keys {
        names
            .iter()
            .filter_map(|name| Key::named(name).ok())
            .fold(Keys(0), |keys, key| Keys(keys.0 | Keys::from(key).0))
    }

    pub fn meets(self, other: Keys) -> bool {
        self.0 & other.0 != 0
    }
}

impl From<Key> for Keys {
    fn from(key: Key) -> Keys {
        Keys(1 << key.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Key(Key, bool),
    /// In the window's coordinates, scaled to the stage's size.
    Move(Point),
    /// The left button.
    Button(bool),
    Wheel(Vec2),
    Leave,
}

impl Event {
    /// Whether nothing is left of what an earlier event did to the state.
    pub fn supersedes(self, earlier: Event) -> bool {
        match (self, earlier) {
            (Event::Key(key, _), Event::Key(other, _)) => key == other,
            (Event::Button(_), Event::Button(_)) | (Event::Move(_) | Event::Leave, Event::Move(_) | Event::Leave) => {
                true
            }
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Input {
    held: Keys,
    /// Those that went down in this tick.
    pub pressed: Keys,
    pub pointer: Point,
    pub is_inside: bool,
    pub is_button_held: bool,
    /// That of the last wheel event of this tick.
    pub wheel: Vec2,
}

impl Input {
    pub fn set_key(&mut self, key: Key, is_down: bool) {
        let bit = Keys::from(key).0;
        if is_down {
            self.pressed.0 |= bit & !self.held.0;
            self.held.0 |= bit;
        } else {
            self.held.0 &= !bit;
        }
    }

    /// A tap that is shorter than a tick counts as held for that tick.
    pub fn held(&self) -> Keys {
        Keys(self.held.0 | self.pressed.0)
    }

    pub fn end_tick(&mut self) {
        (self.pressed, self.wheel) = Default::default();
    }
}
