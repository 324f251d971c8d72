//! Shared arrays, and the guards that read and write several items as one step.

use super::Value;
use super::handle::{Container, Contents, Hold};
use crate::error::{Error, Result};
use crate::heap;
use crate::host::Raw;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::Arc;

/// An array that the host and scripts share. Each method is one step, safe from any OS thread.
#[derive(Clone)]
pub struct Array(pub(super) Arc<Container<Vec<Value>>>);

impl Contents for Vec<Value> {
    fn into_values(self) -> Vec<Value> {
        self
    }
}

impl PartialEq for Array {
    fn eq(&self, other: &Array) -> bool {
        self.0.is_same(&other.0)
    }
}

fn array_in(root: Raw) -> heap::Array {
    root.as_array().expect("an array's root holds an array")
}

fn check_index(index: usize, length: usize) -> Result<()> {
    if index < length {
        Ok(())
    } else {
        Err(Error::refused(format!("index {index} is out of range for an array of length {length}")))
    }
}

impl Array {
    /// See [`Value::array`].
    pub fn new(items: impl IntoIterator<Item = Value>) -> Array {
        Array(Container::detached(items.into_iter().collect()))
    }

    /// How many items it has.
    pub fn len(&self) -> usize {
        self.0.access(|_, array| array_in(array).len(), |items| items.len())
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`.
    pub fn get(&self, index: usize) -> Option<Value> {
        self.0.access(
            |core, array| array_in(array).item(index).map(|item| core.export(item)),
            |items| items.get(index).cloned(),
        )
    }

    /// Replaces the item at `index`, with a value of any type.
    pub fn set(&self, index: usize, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        self.0.access(
            |core, array| {
                check_index(index, array_in(array).len())?;
                let value = core.import_with_room(&value)?;
                // Importing can run a host's destructor, which could shorten the array.
                Ok(core.set_index(array, index.into(), value)?)
            },
            |items| check_index(index, items.len()).map(|()| items[index] = value.clone()),
        )
    }

    /// Adds an item at the end.
    pub fn push(&self, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        self.0.access(
            |core, array| {
                core.import_with_room(&value).and_then(|value| Ok(array_in(array).push(&mut core.heap, value)?))
            },
            |items| {
                items.push(value.clone());
                Ok(())
            },
        )
    }

    /// Removes the last item and gives it.
    pub fn pop(&self) -> Option<Value> {
        self.0.access(|core, array| array_in(array).pop().map(|item| core.export(item)), Vec::pop)
    }

    /// The items as they are now.
    pub fn to_vec(&self) -> Vec<Value> {
        self.0
            .access(|core, array| array_in(array).iter().map(|item| core.export(item)).collect(), |items| items.clone())
    }

    /// Replaces all the items. If one cannot enter the world, none is replaced.
    pub fn replace(&self, new: Vec<Value>) -> Result<()> {
        self.0.access(
            |core, array| {
                let new =
                    core.with_room(|core| new.iter().map(|item| core.import(item)).collect::<Result<Vec<Raw>>>())?;
                array_in(array).truncate(0);
                Ok(new.into_iter().try_for_each(|item| array_in(array).push(&mut core.heap, item))?)
            },
            |items| {
                items.clone_from(&new);
                Ok(())
            },
        )
    }

    /// Locks the array's world, so that several reads are one step. No script of that world runs until the guard is dropped.
    pub fn read(&self) -> Result<ArrayGuard<'_>> {
        let hold = self.0.hold();
        Ok(ArrayGuard { array: self, length: self.len(), pages: OnceCell::new(), whole: OnceCell::new(), _hold: hold })
    }

    /// As [`read`](Array::read), for writing too. The changes reach the array when the guard is dropped.
    pub fn write(&self) -> Result<ArrayWriteGuard<'_>> {
        Ok(ArrayWriteGuard { guard: self.read()?, changed: BTreeMap::new(), is_rewritten: false })
    }
}

const PAGE: usize = 64;
type Page = OnceCell<Box<[OnceCell<Value>]>>;

/// An array, locked. Indexing copies out one item, and using it as a `Vec` copies out all of them.
pub struct ArrayGuard<'array> {
    array: &'array Array,
    length: usize,
    pages: OnceCell<Box<[Page]>>,
    whole: OnceCell<Vec<Value>>,
    _hold: Hold<'array, Vec<Value>>,
}

fn empty_cells<T>(count: usize) -> Box<[OnceCell<T>]> {
    (0..count).map(|_| OnceCell::new()).collect()
}

impl ArrayGuard<'_> {
    /// How many items it has.
    pub fn len(&self) -> usize {
        self.whole.get().map_or(self.length, Vec::len)
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`.
    pub fn get(&self, index: usize) -> Option<&Value> {
        if self.whole.get().is_some() || index >= self.length {
            return self.whole.get()?.get(index);
        }
        let page = self.pages.get_or_init(|| empty_cells(self.length.div_ceil(PAGE)))[index / PAGE]
            .get_or_init(|| empty_cells(PAGE.min(self.length)));
        Some(page[index % PAGE].get_or_init(|| self.array.get(index).unwrap_or_default()))
    }
}

impl Deref for ArrayGuard<'_> {
    type Target = Vec<Value>;

    fn deref(&self) -> &Vec<Value> {
        self.whole.get_or_init(|| self.array.to_vec())
    }
}

/// An array, locked for writing. Indexing copies one item out and back, and using it as a `Vec` copies all of them.
pub struct ArrayWriteGuard<'array> {
    guard: ArrayGuard<'array>,
    /// The items that were written, and those pushed after the end.
    changed: BTreeMap<usize, Value>,
    /// The whole of it was lent out to be changed.
    is_rewritten: bool,
}

impl ArrayWriteGuard<'_> {
    /// How many items it has.
    pub fn len(&self) -> usize {
        self.changed.last_key_value().map_or(0, |(last, _)| last + 1).max(self.guard.len())
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`.
    pub fn get(&self, index: usize) -> Option<&Value> {
        self.changed.get(&index).or_else(|| self.guard.get(index))
    }

    /// Adds an item at the end.
    pub fn push(&mut self, value: Value) {
        match self.guard.whole.get() {
            Some(_) => self.deref_mut().push(value),
            None => _ = self.changed.insert(self.len(), value),
        }
    }

    /// Writes the changes back, and says if one was refused. Dropping the guard does the same, and sends a refusal to the log.
    pub fn commit(mut self) -> Result<()> {
        self.write_back()
    }

    fn write_back(&mut self) -> Result<()> {
        let (array, changed) = (self.guard.array, std::mem::take(&mut self.changed));
        if std::mem::take(&mut self.is_rewritten) {
            return array.replace(self.guard.whole.take().unwrap_or_default());
        }
        let write = |(index, value): (usize, Value)| {
            if index < self.guard.length { array.set(index, value) } else { array.push(value) }
        };
        // One refused item does not cost the others.
        changed.into_iter().map(write).collect::<Vec<_>>().into_iter().collect()
    }
}

impl Deref for ArrayWriteGuard<'_> {
    type Target = Vec<Value>;

    fn deref(&self) -> &Vec<Value> {
        self.guard.whole.get_or_init(|| {
            let mut items = self.guard.array.to_vec();
            items.resize(self.changed.last_key_value().map_or(0, |(last, _)| last + 1).max(items.len()), Value::Null);
            self.changed.iter().for_each(|(index, value)| items[*index] = value.clone());
            items
        })
    }
}

impl DerefMut for ArrayWriteGuard<'_> {
    fn deref_mut(&mut self) -> &mut Vec<Value> {
        let _ = Deref::deref(self);
        self.changed.clear();
        self.is_rewritten = true;
        self.guard.whole.get_mut().expect("it was just copied out")
    }
}

impl Drop for ArrayWriteGuard<'_> {
    fn drop(&mut self) {
        let written = self.write_back();
        self.guard.array.0.log_refusal(written);
    }
}

fn out_of_range(index: usize, length: usize) -> ! {
    panic!("index {index} is out of range for an array of length {length}")
}

impl Index<usize> for ArrayGuard<'_> {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        self.get(index).unwrap_or_else(|| out_of_range(index, self.len()))
    }
}

impl Index<usize> for ArrayWriteGuard<'_> {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        self.get(index).unwrap_or_else(|| out_of_range(index, self.len()))
    }
}

impl IndexMut<usize> for ArrayWriteGuard<'_> {
    fn index_mut(&mut self, index: usize) -> &mut Value {
        if self.guard.whole.get().is_some() {
            return &mut self.deref_mut()[index];
        }
        let current = self[index].clone();
        self.changed.entry(index).or_insert(current)
    }
}
