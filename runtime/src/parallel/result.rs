//! What a parallel call gives back, as bytes. They name code by its number in the workers' program.
//!
//! The world may have been reloaded since the call began. Then the value is built with the old
//! layouts and carried over, as an older save is.

use crate::heap::{Object, Value};
use crate::image::{FunctionId, LayoutId, Outline};
use crate::reload::{Carried, Census, Kept, Matching};
use crate::wire::{Audit, Decoder, Encoder, NoCodecs, Purpose, Reader, Refusal};
use crate::world::World;
use std::sync::Arc;

pub struct Packed {
    layouts: Vec<usize>,
    functions: Vec<usize>,
    bytes: Vec<u8>,
}

impl World {
    /// `states` are the copies that the call was given, and `name` is what an error calls the value.
    pub(super) fn pack_result(
        &mut self,
        value: Value,
        name: &'static str,
        states: &[Object],
    ) -> Result<Packed, Refusal> {
        let mut encoder = Encoder::new(self, Purpose::Message, &NoCodecs, states);
        encoder.root_name = name.into();
        encoder.root(value)?;
        let Encoder { mentions, out, .. } = encoder;
        Ok(Packed { layouts: mentions.layouts.order, functions: mentions.functions.order, bytes: out.0 })
    }

    /// `states` are those that the call had copies of. What was carried over must be given its first values next.
    pub(crate) fn unpack_result(
        &mut self,
        packed: &Packed,
        program: &Arc<Outline>,
        states: &[Object],
    ) -> Result<(Value, Option<Carried>), Refusal> {
        let current = Arc::clone(&self.image.outline);
        if Arc::ptr_eq(program, &current) {
            let value = self.read_result(packed, program, 0, states)?;
            return Audit::new(self, states).check(&[value]).map(|()| (value, None));
        }
        let base = self.admit_layouts(program)?;
        let read = self.read_result(packed, program, base, states);
        let mut roots = [read.inspect_err(|_| self.heap.replace_shapes(&self.image.tables.layouts))?];
        // The new code may need a state where the old did not.
        let others = self.scene.directory.all().filter_map(|entity| self.script_state(entity));
        let own: Vec<Object> = states.iter().copied().chain(others).collect();
        let census = Census::take(&self.heap, program, base, &roots, &own);
        let carried = self.carry_over(census, &Matching::new(program, &current, &[]), &Kept::default(), &mut roots)?;
        Audit::new(self, &own).check(&roots).map(|()| (roots[0], Some(carried)))
    }

    fn read_result(
        &mut self,
        packed: &Packed,
        program: &Outline,
        base: u32,
        states: &[Object],
    ) -> Result<Value, Refusal> {
        let forms = packed.layouts.iter().map(|id| self.form_in(program, LayoutId::new(*id), base)).collect();
        let mut decoder = Decoder::new(self, Purpose::Message, &NoCodecs, Reader(&packed.bytes));
        decoder.forms = forms;
        decoder.functions =
            packed.functions.iter().map(|id| (FunctionId::new(*id), program.functions[*id].kind)).collect();
        decoder.states = states.to_vec();
        decoder.root()
    }
}
