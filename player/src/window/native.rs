//! A window on Windows and macOS, through minifb.

use super::Fit;
use crate::input::{Event, Key};
use kurbo::{Point, Vec2};
use minifb::{KeyRepeat, MouseButton, MouseMode, WindowOptions};
use tiny_skia::Pixmap;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub struct Window {
    inner: minifb::Window,
    title: String,
    is_decorated: bool,
    icon: Option<Pixmap>,
    fit: Fit,
    pointer: Option<Point>,
    is_button_held: bool,
    pixels: Vec<[u8; 4]>,
}

fn open(title: &str, [width, height]: [u32; 2], is_decorated: bool) -> Outcome<minifb::Window> {
    let options =
        WindowOptions { borderless: !is_decorated, title: is_decorated, resize: true, ..WindowOptions::default() };
    let mut window = minifb::Window::new(title, width as usize, height as usize, options)?;
    // The game keeps its own time.
    window.set_target_fps(0);
    Ok(window)
}

fn key_of(key: minifb::Key) -> Option<Key> {
    let name = format!("{key:?}");
    let name = match name.as_str() {
        "LeftShift" | "RightShift" => "Shift",
        "LeftCtrl" | "RightCtrl" => "Control",
        "LeftAlt" | "RightAlt" => "Alt",
        "NumPadEnter" => "Enter",
        name => name.trim_start_matches("Key"),
    };
    Key::named(name).ok()
}

impl Window {
    pub fn open(title: &str, size: [u32; 2]) -> Outcome<Window> {
        Ok(Window {
            inner: open(title, size, true)?,
            title: title.to_owned(),
            is_decorated: true,
            icon: None,
            fit: Fit { stage: size, window: size },
            pointer: None,
            is_button_held: false,
            pixels: Vec::new(),
        })
    }

    pub fn set_title(&mut self, title: &str) -> Outcome {
        title.clone_into(&mut self.title);
        self.inner.set_title(title);
        Ok(())
    }

    /// minifb chooses a window's frame only as it opens one.
    pub fn set_decorated(&mut self, is_decorated: bool) -> Outcome {
        if std::mem::replace(&mut self.is_decorated, is_decorated) == is_decorated {
            return Ok(());
        }
        let (x, y) = self.inner.get_position();
        self.inner = open(&self.title, self.fit.window, is_decorated)?;
        self.inner.set_position(x, y);
        self.icon.take().map_or(Ok(()), |icon| self.set_icon(&icon))
    }

    /// A window on macOS has no icon of its own.
    pub fn set_icon(&mut self, icon: &Pixmap) -> Outcome {
        self.icon = Some(icon.clone());
        if cfg!(windows) {
            // minifb takes only the path of an icon file. This is one with a single image, which is a PNG.
            let (png, path) =
                (icon.encode_png()?, std::env::temp_dir().join(format!("cog-{}.ico", std::process::id())));
            let header = [0, 0, 1, 0, 1, 0, icon.width() as u8, icon.height() as u8, 0, 0, 1, 0, 32, 0];
            std::fs::write(
                &path,
                [&header[..], &(png.len() as u32).to_le_bytes(), &22u32.to_le_bytes(), &png].concat(),
            )?;
            let wide: Vec<u16> = path.to_string_lossy().encode_utf16().chain([0]).collect();
            self.inner.set_icon(minifb::Icon::Path(wide.as_ptr()));
            std::fs::remove_file(path)?;
        }
        Ok(())
    }

    pub fn show(&mut self, frame: &Pixmap) -> Outcome {
        let (width, height) = self.inner.get_size();
        self.fit =
            Fit { stage: [frame.width(), frame.height()], window: [width, height].map(|side| side.max(1) as u32) };
        self.fit.fill(frame, &mut self.pixels);
        let pixels: Vec<u32> = self.pixels.iter().copied().map(u32::from_le_bytes).collect();
        Ok(self.inner.update_with_buffer(&pixels, width.max(1), height.max(1))?)
    }

    /// Adds what `show` has found to have happened. Gives false once the window has been closed.
    pub fn poll(&mut self, events: &mut Vec<Event>) -> Outcome<bool> {
        for (keys, is_down) in
            [(self.inner.get_keys_pressed(KeyRepeat::No), true), (self.inner.get_keys_released(), false)]
        {
            events.extend(keys.into_iter().filter_map(key_of).map(|key| Event::Key(key, is_down)));
        }
        let pointer =
            self.inner.get_unscaled_mouse_pos(MouseMode::Discard).map(|(x, y)| Point::new(x.into(), y.into()));
        if std::mem::replace(&mut self.pointer, pointer) != pointer {
            events.push(pointer.map_or(Event::Leave, |pointer| Event::Move(self.fit.to_stage(pointer))));
        }
        let is_held = self.inner.get_mouse_down(MouseButton::Left);
        if std::mem::replace(&mut self.is_button_held, is_held) != is_held {
            events.push(Event::Button(is_held));
        }
        let notch = |amount: f32| if amount == 0.0 { 0.0 } else { f64::from(amount.signum()) };
        events.extend(self.inner.get_scroll_wheel().map(|(x, y)| Event::Wheel(Vec2::new(notch(x), notch(y)))));
        Ok(self.inner.is_open())
    }
}
