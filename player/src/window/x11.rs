//! A window on an X server, or on Wayland's stand-in for one. It speaks the protocol itself, so a game needs no library.

use super::Fit;
use crate::input::{Event, Key};
use kurbo::{Point, Vec2};
use tiny_skia::Pixmap;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event as Message;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, CreateGCAux, CreateWindowAux, EventMask, ImageFormat, ImageOrder, PropMode,
    WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const DEPTH: u8 = 24;
#[rustfmt::skip]
const KEYSYMS: &[(u32, &str)] = &[
    (0xFF51, "Left"), (0xFF52, "Up"), (0xFF53, "Right"), (0xFF54, "Down"), (0x20, "Space"), (0xFF0D, "Enter"),
    (0xFF8D, "Enter"), (0xFF1B, "Escape"), (0xFF09, "Tab"), (0xFF08, "Backspace"), (0xFFFF, "Delete"),
    (0xFFE1, "Shift"), (0xFFE2, "Shift"), (0xFFE3, "Control"), (0xFFE4, "Control"), (0xFFE9, "Alt"), (0xFFEA, "Alt"),
    (0xFF50, "Home"), (0xFF57, "End"), (0xFF55, "PageUp"), (0xFF56, "PageDown"),
    (0x2D, "Minus"), (0x3D, "Equal"), (0x2C, "Comma"), (0x2E, "Period"), (0x2F, "Slash"),
];
const FUNCTION_KEYS: u32 = 0xFFBE;

pub struct Window {
    connection: RustConnection,
    id: u32,
    context: u32,
    close: Atom,
    fit: Fit,
    /// By keycode.
    keys: Vec<Option<Key>>,
    held: Vec<Key>,
    pixels: Vec<[u8; 4]>,
}

fn key_of(keysym: u32) -> Option<Key> {
    let name = match KEYSYMS.iter().find(|(known, _)| *known == keysym) {
        Some((_, name)) => (*name).to_owned(),
        None if keysym >= FUNCTION_KEYS => format!("F{}", keysym - FUNCTION_KEYS + 1),
        None => char::from_u32(keysym)?.to_string(),
    };
    Key::named(&name).ok()
}

impl Window {
    pub fn open(title: &str, size: [u32; 2]) -> Outcome<Window> {
        let (connection, screen) = x11rb::connect(None)?;
        let (screen, id, context) =
            (&connection.setup().roots[screen], connection.generate_id()?, connection.generate_id()?);
        if screen.root_depth != DEPTH || connection.setup().image_byte_order != ImageOrder::LSB_FIRST {
            return Err("the display does not have 24-bit colour".into());
        }
        let keyboard = EventMask::KEY_PRESS | EventMask::KEY_RELEASE | EventMask::FOCUS_CHANGE;
        let mouse =
            EventMask::BUTTON_PRESS | EventMask::BUTTON_RELEASE | EventMask::POINTER_MOTION | EventMask::LEAVE_WINDOW;
        let settings = CreateWindowAux::new().event_mask(keyboard | mouse | EventMask::STRUCTURE_NOTIFY);
        let [width, height] = size.map(|side| side as u16);
        connection
            .create_window(DEPTH, id, screen.root, 0, 0, width, height, 0, WindowClass::INPUT_OUTPUT, 0, &settings)?
            .check()?;
        connection.create_gc(context, id, &CreateGCAux::new())?;
        let (fit, keys, held, pixels) = (Fit { stage: size, window: size }, Vec::new(), Vec::new(), Vec::new());
        let mut window = Window { connection, id, context, close: 0, fit, keys, held, pixels };

        window.close = window.atom("WM_DELETE_WINDOW")?;
        window.set_numbers("WM_PROTOCOLS", AtomEnum::ATOM.into(), &[window.close])?;
        window.connection.change_property8(
            PropMode::REPLACE,
            id,
            AtomEnum::WM_CLASS,
            AtomEnum::STRING,
            b"cog\0Cog\0",
        )?;
        window.set_title(title)?;
        window.read_keyboard()?;
        window.connection.map_window(id)?;
        Ok(window)
    }

    fn atom(&self, name: &str) -> Outcome<Atom> {
        Ok(self.connection.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }

    fn set_numbers(&self, property: &str, kind: Atom, numbers: &[u32]) -> Outcome {
        Ok(self
            .connection
            .change_property32(PropMode::REPLACE, self.id, self.atom(property)?, kind, numbers)?
            .check()?)
    }

    fn read_keyboard(&mut self) -> Outcome {
        let (first, last) = (self.connection.setup().min_keycode, self.connection.setup().max_keycode);
        let mapping = self.connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        // With a layout that is not Latin, the letter may be among a key's later symbols.
        let keys = mapping.keysyms.chunks(mapping.keysyms_per_keycode.max(1).into());
        let keys = keys.map(|symbols| symbols.iter().find_map(|symbol| key_of(*symbol)));
        self.keys = std::iter::repeat_n(None, first.into()).chain(keys).collect();
        Ok(())
    }

    pub fn set_title(&mut self, title: &str) -> Outcome {
        let text = self.atom("UTF8_STRING")?;
        let old_kind = if title.is_ascii() { AtomEnum::STRING.into() } else { text };
        for (property, kind) in [("WM_NAME", old_kind), ("_NET_WM_NAME", text)] {
            self.connection.change_property8(
                PropMode::REPLACE,
                self.id,
                self.atom(property)?,
                kind,
                title.as_bytes(),
            )?;
        }
        Ok(())
    }

    pub fn set_decorated(&mut self, is_decorated: bool) -> Outcome {
        const HINTS: &str = "_MOTIF_WM_HINTS";
        const HAS_DECORATIONS: u32 = 2;
        self.set_numbers(HINTS, self.atom(HINTS)?, &[HAS_DECORATIONS, 0, is_decorated.into(), 0, 0])
    }

    pub fn set_icon(&mut self, icon: &Pixmap) -> Outcome {
        let colors = icon.pixels().iter().map(|pixel| pixel.demultiply());
        let colors = colors.map(|color| u32::from_be_bytes([color.alpha(), color.red(), color.green(), color.blue()]));
        let numbers: Vec<u32> = [icon.width(), icon.height()].into_iter().chain(colors).collect();
        self.set_numbers("_NET_WM_ICON", AtomEnum::CARDINAL.into(), &numbers)
    }

    pub fn show(&mut self, frame: &Pixmap) -> Outcome {
        const HEADER: usize = 32;
        self.fit.stage = [frame.width(), frame.height()];
        self.fit.fill(frame, &mut self.pixels);
        let width = self.fit.window[0] as usize;
        let rows = ((self.connection.maximum_request_bytes() - HEADER) / (width * 4)).max(1);
        for (index, band) in self.pixels.chunks(rows * width).enumerate() {
            let (height, top) = ((band.len() / width) as u16, (index * rows) as i16);
            self.connection.put_image(
                ImageFormat::Z_PIXMAP,
                self.id,
                self.context,
                width as u16,
                height,
                0,
                top,
                0,
                DEPTH,
                band.as_flattened(),
            )?;
        }
        Ok(self.connection.flush()?)
    }

    /// Adds what has happened since the last call. Gives false once the window has been closed.
    pub fn poll(&mut self, events: &mut Vec<Event>) -> Outcome<bool> {
        let mut messages = Vec::new();
        while let Some(message) = self.connection.poll_for_event()? {
            messages.push(message);
        }
        let mut messages = messages.into_iter().peekable();
        while let Some(message) = messages.next() {
            match message {
                Message::KeyPress(press) => self.set_key(press.detail, true, events),
                Message::KeyRelease(release) => {
                    // A held key repeats as a release and a press at the same time.
                    let is_repeat = |next: &Message| matches!(next, Message::KeyPress(press) if (press.detail, press.time) == (release.detail, release.time));
                    if messages.next_if(is_repeat).is_none() {
                        self.set_key(release.detail, false, events);
                    }
                }
                Message::FocusOut(_) => events.extend(self.held.drain(..).map(|key| Event::Key(key, false))),
                Message::MotionNotify(motion) => {
                    events.pop_if(|last| matches!(last, Event::Move(_)));
                    events
                        .push(Event::Move(self.fit.to_stage(Point::new(motion.event_x.into(), motion.event_y.into()))));
                }
                Message::LeaveNotify(leave) if leave.mode == x11rb::protocol::xproto::NotifyMode::NORMAL => {
                    events.push(Event::Leave)
                }
                Message::ButtonPress(press) => {
                    // The window may have opened under a pointer that has not moved since.
                    let at = Event::Move(self.fit.to_stage(Point::new(press.event_x.into(), press.event_y.into())));
                    events.extend(Some(at).filter(|at| events.last() != Some(at)));
                    let notch = |x, y| Some(Event::Wheel(Vec2::new(x, y)));
                    events.extend(match press.detail {
                        1 => Some(Event::Button(true)),
                        4 => notch(0.0, 1.0),
                        5 => notch(0.0, -1.0),
                        6 => notch(-1.0, 0.0),
                        7 => notch(1.0, 0.0),
                        _ => None,
                    });
                }
                Message::ButtonRelease(release) if release.detail == 1 => events.push(Event::Button(false)),
                Message::ConfigureNotify(new) => {
                    self.fit.window = [new.width, new.height].map(|side| side.max(1).into())
                }
                Message::MappingNotify(_) => self.read_keyboard()?,
                Message::ClientMessage(request) if request.data.as_data32()[0] == self.close => return Ok(false),
                Message::DestroyNotify(_) => return Ok(false),
                _ => {}
            }
        }
        Ok(true)
    }

    fn set_key(&mut self, keycode: u8, is_down: bool, events: &mut Vec<Event>) {
        if let Some(&Some(key)) = self.keys.get(usize::from(keycode)) {
            self.held.retain(|held| *held != key);
            self.held.extend(is_down.then_some(key));
            events.push(Event::Key(key, is_down));
        }
    }
}
