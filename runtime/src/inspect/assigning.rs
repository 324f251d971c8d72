//! Sets variables and items for a debugger.
//!
//! In GSC an array is a value, which its holders share until one changes it. So the holder that an
//! array was read from gets its own copy first, as it would in the script.

use super::values::Slot;
use super::{Held, Inspector, Variable};
use crate::heap::Value;
use crate::world::Unwind;
use std::path::Path;

impl Inspector<'_> {
    /// Gives the value as it was stored, which a field's type may have converted.
    pub fn set(&mut self, variable: &Variable, value: Held) -> Result<Held, String> {
        match variable.slot {
            Slot::Constant => Err(format!("cannot assign to the constant '{}'", variable.name)),
            Slot::Index(container, key) => self.set_index(container, key, value).map(|()| value),
            slot => self.store(slot, self.shared(value)).map(|stored| self.hold(stored)),
        }
    }

    pub fn set_index(&mut self, container: Held, key: Held, value: Held) -> Result<(), String> {
        let value = self.shared(value);
        self.unshare(container)?;
        self.store(Slot::Index(container, key), value).map(drop)
    }

    fn store(&mut self, slot: Slot, value: Value) -> Result<Value, String> {
        let stored = match slot {
            Slot::Constant => return Err("cannot assign to a constant".to_owned()),
            Slot::Register(frame, register) => return self.set_register(&frame, register, value).map(|()| value),
            Slot::Index(container, key) => {
                self.world.set_index(self.raw(container), self.raw(key), value).map(|()| value)
            }
            Slot::Member(object, name) => self.world.set_field(self.raw(object), name, value).map(|()| value),
            Slot::Field(holder, slot) => {
                let object = self.raw(holder).as_object().ok_or(Unwind::OUT_OF_MEMORY)?;
                let checked = self.world.checked_for_field(object.layout(), slot, value);
                checked.and_then(|value| self.world.set_slot(object, slot, value, false).map(|()| value))
            }
        };
        stored.map_err(|unwind| self.explain(unwind))
    }

    /// The outermost array comes first, since copying one shares its items.
    pub(super) fn unshare(&mut self, container: Held) -> Result<(), String> {
        let is_gsc = |file: &String| Path::new(file).extension().is_some_and(|it| it.eq_ignore_ascii_case("gsc"));
        if !self.world.image.tables.files.iter().any(is_gsc) {
            return Ok(());
        }
        let outer = |held: &Held| match self.origins.get(held)? {
            Slot::Index(outer, _) | Slot::Member(outer, _) => Some(*outer),
            _ => None,
        };
        for held in std::iter::successors(Some(container), outer).collect::<Vec<_>>().into_iter().rev() {
            let Some(&slot) = self.origins.get(&held).filter(|_| self.raw(held).is_shared()) else { continue };
            let copy = self.world.own_array(self.raw(held)).map_err(|unwind| self.explain(unwind))?;
            self.store(slot, copy)?;
            self.held.set(&mut self.world.heap, held.0, copy).map_err(|_| Unwind::OUT_OF_MEMORY)?;
        }
        Ok(())
    }
}
