//! `a[i]`, and the turns of a `for` loop.

use crate::heap::{OutOfMemory, Text, Value, View};
use crate::world::{Outcome, World, fail};

impl World {
    /// A position below `length` in `container`.
    #[inline]
    pub(crate) fn position(&self, container: Value, index: Value, length: usize) -> Outcome<usize> {
        match index.as_whole() {
            Some(whole) if (whole as u64) < length as u64 => Ok(whole as usize),
            _ => self.bad_position(container, index),
        }
    }

    #[cold]
    fn bad_position(&self, container: Value, index: Value) -> Outcome<usize> {
        let (kind, length) = match container.view() {
            View::Array(array) => ("an array", array.len()),
            _ => ("a string", container.as_text().map_or(0, Text::len)),
        };
        match index.as_whole() {
            Some(whole) => fail!("index {whole} is out of range for {kind} of length {length}"),
            None => fail!("an index into {kind} must be a whole number, got {}", self.describe(index)),
        }
    }

    #[inline]
    pub(crate) fn get_index(&mut self, container: Value, index: Value) -> Outcome {
        match container.view() {
            View::Map(map) => {
                self.heap.fuel.charge_for(index.text_bytes());
                Ok(self.map_get(map, index).into())
            }
            View::Array(array) => Ok(array.at(self.position(container, index, array.len())?)),
            View::Text(text) => {
                let position = self.position(container, index, text.len())?;
                let offset = self.heap.byte_offset(text, position);
                Ok(self.character_at(text, offset)?.into())
            }
            _ => fail!("cannot index {}", self.describe(container)),
        }
    }

    #[inline]
    pub(crate) fn set_index(&mut self, container: Value, index: Value, value: Value) -> Outcome<()> {
        match container.view() {
            View::Map(map) => {
                self.heap.fuel.charge_for(index.text_bytes());
                self.map_set(map, index, value)
            }
            View::Array(array) => {
                let position = self.position(container, index, array.len())?;
                Ok(array.set(&mut self.heap, position, value)?)
            }
            View::Text(_) => fail!("cannot assign to a character: strings never change"),
            _ => fail!("cannot index {}", self.describe(container)),
        }
    }

    #[inline]
    pub(crate) fn character(&mut self, character: char) -> Result<Text, OutOfMemory> {
        match u8::try_from(character).ok().and_then(|code| self.heap.ascii_character(code)) {
            Some(text) => Ok(text),
            None => self.heap.new_text(character.encode_utf8(&mut [0; 4])),
        }
    }

    /// The character at a byte offset, if the string goes that far.
    #[inline]
    fn character_at(&mut self, text: Text, offset: usize) -> Result<Option<Text>, OutOfMemory> {
        let character = text.as_str().get(offset..).and_then(|rest| rest.chars().next());
        character.map(|character| self.character(character)).transpose()
    }

    /// The next key and item of a loop. `walk` is the collection, a position, and a mark: the
    /// length that the last turn found in an array, or the byte offset in a string.
    #[inline]
    pub(crate) fn next_turn(&mut self, walk: &mut [Value; 3]) -> Outcome<Option<(Value, Value)>> {
        let [position, mark] = [walk[1], walk[2]].map(|value| value.as_int().unwrap_or(0) as usize);
        let (turn, position, mark) = match walk[0].view() {
            View::Array(array) if array.len() < mark => {
                return fail!(
                    "the array got shorter during its loop, so an item would be skipped: loop over a copy() of it, or use filter"
                );
            }
            View::Array(array) => (array.item(position).map(|item| (position.into(), item)), position + 1, array.len()),
            View::Text(text) => match self.character_at(text, mark)? {
                Some(item) => (Some((position.into(), item.into())), position + 1, mark + item.as_str().len()),
                None => return Ok(None),
            },
            View::Map(map) => match self.next_entry(map, position as u64) {
                Some((key, value, next)) => (Some((key, value)), next as usize, 0),
                None => return Ok(None),
            },
            _ => return fail!("cannot loop over {}: 'for' takes an array, a string or a map", self.describe(walk[0])),
        };
        (walk[1], walk[2]) = (position.into(), mark.into());
        Ok(turn)
    }
}
