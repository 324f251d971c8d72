//! Reads a graph of values. Time and memory stay in proportion to the bytes.

use super::{Codecs, Purpose, Reader, Refusal, code, ensure};
use crate::heap::{Object, Table, Text, ThreadState, Value, View};
use crate::image::{FunctionId, FunctionKind, LayoutId, LayoutKind};
use crate::ops::{clipped, normal_form};
use crate::saves::Loading;
use crate::scene::is_of_scene;
use crate::tag::Tag;
use crate::world::World;

/// How many steps of searching hash tables each byte pays for. Keys chosen to collide would take far more.
const PROBES_PER_BYTE: usize = 64;

/// A layout as the bytes name it.
pub struct Form {
    pub layout: LayoutId,
    pub kind: LayoutKind,
    pub fields: usize,
    /// Those of a map literal that this program does not have. They go to the map's table.
    pub keys: Vec<Text>,
}

pub struct Decoder<'w> {
    pub world: &'w mut World,
    pub input: Reader<'w>,
    purpose: Purpose,
    codecs: &'w dyn Codecs,
    pub forms: Vec<Form>,
    pub functions: Vec<(FunctionId, FunctionKind)>,
    /// The states that can be named.
    pub states: Vec<Object>,
    /// By number. An object of the script's has its form beside it.
    nodes: Vec<(Value, Option<u32>)>,
    /// How many of them have their contents.
    filled: usize,
    /// The fields of the objects that are still to be filled. Each will take a byte at least.
    owed: usize,
    probes_left: usize,
    /// What only a save has.
    pub loading: Loading,
}

impl<'w> Decoder<'w> {
    pub fn new(world: &'w mut World, purpose: Purpose, codecs: &'w dyn Codecs, input: Reader<'w>) -> Decoder<'w> {
        Decoder {
            forms: Vec::new(),
            functions: Vec::new(),
            states: Vec::new(),
            nodes: Vec::new(),
            filled: 0,
            owed: 0,
            probes_left: input.0.len().saturating_mul(PROBES_PER_BYTE),
            loading: Loading::default(),
            world,
            input,
            purpose,
            codecs,
        }
    }

    /// Reads a value, and then the contents of all that it leads to.
    pub fn root(&mut self) -> Result<Value, Refusal> {
        let value = self.value()?;
        self.read_contents().map(|()| value)
    }

    pub fn read_contents(&mut self) -> Result<(), Refusal> {
        while let Some(&(node, form)) = self.nodes.get(self.filled) {
            self.filled += 1;
            match node.view() {
                View::Array(array) => {
                    for _ in 0..self.input.count()? {
                        let item = self.value()?;
                        array.push(&mut self.world.heap, item)?;
                    }
                }
                View::Map(object) | View::Object(object) => self.fields(object, form)?,
                View::Thread(thread) if self.purpose == Purpose::Save => self.thread_contents(thread)?,
                View::Thread(thread) => {
                    let function = self.value()?;
                    ensure(function.as_callable().is_some(), "an async call has no function")?;
                    thread.set_result(&mut self.world.heap, function);
                }
                _ => {}
            }
            self.world.heap.check_room(1)?;
        }
        Ok(())
    }

    /// Gives the next number to an entity that the bytes do not spell out.
    pub fn number(&mut self, entity: Object) {
        self.nodes.push((entity.into(), None));
    }

    pub fn finish(&self) -> Result<(), Refusal> {
        ensure(self.input.0.is_empty(), "there is more after its end")
    }

    pub fn value(&mut self) -> Result<Value, Refusal> {
        let value = self.value_or_unset()?;
        ensure(!value.is_unset(), "a value is missing").map(|()| value)
    }

    pub fn value_or_unset(&mut self) -> Result<Value, Refusal> {
        let code = self.input.byte()?;
        let mut part = || self.input.array().map(f32::from_le_bytes);
        Ok(match code {
            code::NULL => Value::NULL,
            code::FALSE | code::TRUE => (code == code::TRUE).into(),
            code::VEC2 => [part()?, part()?].into(),
            code::VEC3 => [part()?, part()?, part()?].into(),
            code::INT => self.input.int()?.into(),
            code::FLOAT => self.input.float()?.into(),
            code::UNSET => Value::UNSET,
            code::FUNCTION => self.function()?,
            _ => self.shared(code)?,
        })
    }

    fn function(&mut self) -> Result<Value, Refusal> {
        let ((function, kind), code) = (self.functions[self.input.below(self.functions.len())?], self.input.byte()?);
        // A function that has no use for a context has an empty map.
        let is_context = |value: &Value| value.as_map().is_none_or(|map| map.layout() == LayoutId::EMPTY_MAP);
        let context = Some(self.shared(code)?).filter(is_context).and_then(Value::as_object);
        let Some(context) = context.filter(|_| kind != FunctionKind::TopLevel) else {
            return Err(Refusal::Corrupt("a function is not one that a script can hold"));
        };
        Ok(Value::function(
            if kind == FunctionKind::Constructor { Tag::Class } else { Tag::Function },
            function,
            context,
        ))
    }

    /// A value that is in the heap.
    fn shared(&mut self, code: u8) -> Result<Value, Refusal> {
        let (is_save, heap) = (self.purpose == Purpose::Save, &mut self.world.heap);
        let node: (Value, _) = match code {
            code::SEEN => return Ok(self.nodes[self.input.below(self.nodes.len())?].0),
            code::NO_CONTEXT => return Ok(self.world.machine.no_context.into()),
            code::STATE if !is_save => return self.state().map(Value::from),
            code::ARGUMENTS if is_save => return Ok(self.loading.arguments.into()),
            code::TEXT => (heap.new_text(self.input.text()?)?.into(), None),
            code::ARRAY => (heap.new_array().into(), None),
            code::THREAD if is_save => (self.thread_header()?.into(), None),
            code::THREAD => (heap.new_thread(ThreadState::Unstarted, None).into(), None),
            code::HOST => {
                let object = self.host_object()?;
                if is_save {
                    self.loading.borrow(&mut self.world.heap, object);
                }
                (object.into(), None)
            }
            code::OBJECT => {
                let number = self.input.below(self.forms.len())?;
                let Form { layout, kind, fields, .. } = self.forms[number];
                self.owed += fields;
                ensure(self.owed <= self.input.0.len(), "it ends too soon")?;
                let is_copied =
                    kind != LayoutKind::Host && (is_save || kind != LayoutKind::State && !is_of_scene(layout));
                ensure(is_copied, "an object is of a kind that is never copied")?;
                (heap.new_object(layout, &[])?.into(), Some(number as u32))
            }
            _ => return Err(Refusal::Corrupt("a value is of no known kind")),
        };
        if self.nodes.len().is_multiple_of(1024) {
            self.world.heap.check_room(1)?;
        }
        // In a language whose arrays are values, any of these may be held twice.
        node.0.share();
        Ok(self.nodes.push_mut(node).0)
    }

    fn state(&mut self) -> Result<Object, Refusal> {
        let number = self.input.below(self.states.len() + usize::from(self.purpose == Purpose::Job))?;
        if number == self.states.len() {
            let form = &self.forms[self.input.below(self.forms.len())?];
            ensure(form.kind == LayoutKind::State, "a script's state is something else")?;
            self.world.heap.check_room(1)?;
            self.states.push(self.world.heap.new_object(form.layout, &[Value::NULL])?);
        }
        Ok(self.states[number])
    }

    #[cold]
    fn host_object(&mut self) -> Result<Object, Refusal> {
        let name = self.input.text()?;
        let made = match (self.input.flag()?, self.world.image.tables.host_layout(name)) {
            (_, None | Some(LayoutId::ENTITY)) => Err("the host has not declared that type".to_owned()),
            (true, _) => self.codecs.decode(self.world, name, self.input.bytes()?),
            (false, Some(layout)) => Ok(self.world.heap.new_object(layout, &[Value::NULL])?),
        };
        made.map_err(|why| Refusal::of(format_args!("cannot make an object of the type {}: {why}", clipped(name, 60))))
    }

    fn fields(&mut self, object: Object, form: Option<u32>) -> Result<(), Refusal> {
        if is_of_scene(object.layout()) {
            self.scene_object(object)?;
        } else if let Some(form) = form.map(|form| form as usize) {
            let Form { kind, fields, .. } = self.forms[form];
            self.owed -= fields;
            for slot in 0..fields {
                match (self.value_or_unset()?, self.forms[form].keys.get(slot).copied()) {
                    (value, _) if value.is_unset() => {}
                    (value, None) => object.set(&mut self.world.heap, slot, value),
                    (value, Some(key)) => {
                        let table = object.table_or_new(&mut self.world.heap);
                        self.add_entry(table, key.into(), value)?;
                    }
                }
            }
            if kind == LayoutKind::Map {
                self.entries(object)?;
            }
        }
        if self.purpose == Purpose::Save { self.waiters(object) } else { Ok(()) }
    }

    fn entries(&mut self, map: Object) -> Result<(), Refusal> {
        let number = self.input.below(self.input.0.len() + 2)?;
        let (count, has_gaps) = (number >> 1, number & 1 != 0);
        if number == 0 {
            return Ok(());
        }
        let table = map.table().map_or_else(|| self.world.heap.new_table_for(count), Ok)?;
        map.set_table(&mut self.world.heap, table);
        for index in 0..=count {
            if has_gaps {
                let serial = table.next_serial().saturating_add(self.input.number()?);
                ensure(serial < 1 << 62, "a map has had too many keys")?;
                table.skip_to(serial);
            }
            if index < count {
                let (key, value) = (self.value()?, self.value()?);
                self.add_entry(table, key, value)?;
            }
        }
        Ok(())
    }

    pub fn add_entry(&mut self, table: Table, key: Value, value: Value) -> Result<(), Refusal> {
        let (key, count) = (normal_form(key).ok_or(Refusal::Corrupt("a key is null or nan"))?, table.count());
        let cost = table.probes_for(key) * (1 + key.as_text().map_or(0, |text| text.as_str().len() / 1024));
        self.probes_left = self.probes_left.checked_sub(cost).ok_or(Refusal::Corrupt("its keys collide too often"))?;
        table.insert(&mut self.world.heap, key, value)?;
        ensure(table.count() > count, "a map has a key twice")
    }
}
