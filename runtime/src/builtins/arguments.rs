//! A built-in's arguments, read with the types that it needs.

use super::Builtin;
use crate::heap::{Array, Object, Text, Thread, Value};
use crate::world::{Outcome, World, fail};

pub(crate) struct Arguments<'call> {
    pub row: &'static Builtin,
    pub values: &'call [Value],
}

impl Arguments<'_> {
    /// Null if it was left out.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Value {
        self.given(index).unwrap_or(Value::NULL)
    }

    #[inline(always)]
    pub fn given(&self, index: usize) -> Option<Value> {
        self.values.get(index).copied().filter(|value| !value.is_unset())
    }

    #[cold]
    pub fn wrong<T>(&self, world: &World, index: usize, wanted: &str) -> Outcome<T> {
        let name = self.row.parameters.split(", ").nth(index.saturating_sub(self.row.is_method().into()));
        let name = name.unwrap_or_default().trim_end_matches(['?', '.']);
        fail!("{} needs {wanted} for '{name}', got {}", self.row.full_name(), world.describe(self.at(index)))
    }

    #[inline(always)]
    pub fn read<T>(
        &self,
        world: &World,
        index: usize,
        wanted: &str,
        read: impl FnOnce(Value) -> Option<T>,
    ) -> Outcome<T> {
        match self.values.get(index).and_then(|value| read(*value)) {
            Some(value) => Ok(value),
            None => self.wrong(world, index, wanted),
        }
    }

    #[inline(always)]
    pub fn number(&self, world: &World, index: usize) -> Outcome<f64> {
        self.read(world, index, "a number", Value::as_number)
    }

    #[inline(always)]
    pub fn whole(&self, world: &World, index: usize) -> Outcome<i64> {
        self.read(world, index, "a whole number", Value::as_whole)
    }

    #[inline(always)]
    pub fn count(&self, world: &World, index: usize) -> Outcome<usize> {
        self.read(world, index, "a whole number, 0 or more,", |value| value.as_whole()?.try_into().ok())
    }

    #[inline(always)]
    pub fn text(&self, world: &World, index: usize) -> Outcome<Text> {
        self.read(world, index, "a string", Value::as_text)
    }

    #[inline(always)]
    pub fn str(&self, world: &World, index: usize) -> Outcome<&str> {
        self.text(world, index).map(Text::as_str)
    }

    #[inline(always)]
    pub fn array(&self, world: &World, index: usize) -> Outcome<Array> {
        self.read(world, index, "an array", Value::as_array)
    }

    #[inline(always)]
    pub fn object(&self, world: &World, index: usize) -> Outcome<Object> {
        self.read(world, index, "a map or an instance", Value::as_object)
    }

    #[inline(always)]
    pub fn thread(&self, world: &World, index: usize) -> Outcome<Thread> {
        self.read(world, index, "a thread", Value::as_thread)
    }

    /// The positions that `slice` gives for a length. Negative ones count from the end.
    pub fn slice_bounds(&self, world: &World, length: usize) -> Outcome<std::ops::Range<usize>> {
        let length = length as i64;
        let position = |at: i64| (if at < 0 { at + length } else { at }).clamp(0, length) as usize;
        let start = position(self.whole(world, 1)?);
        let end = if self.at(2).is_null() { length } else { self.whole(world, 2)? };
        Ok(start..position(end).max(start))
    }
}
