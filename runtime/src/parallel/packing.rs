//! A parallel call as bytes: the clock, a seed, the function, and then each copy of state that it needs.

use super::reach::Reach;
use crate::builtins::{BuiltinId, Owner, Random};
use crate::heap::{Object, Value};
use crate::image::{FunctionId, LayoutId, LayoutKind, UnitId};
use crate::wire::{Audit, Decoder, Encoder, NoCodecs, Purpose, Reader, Refusal};
use crate::world::World;

/// What comes next, after the function.
const END: u8 = 0;
const VARIABLE: u8 = 1;
const LEVEL: u8 = 2;
const GAME: u8 = 3;
const ARGUMENTS: u8 = 4;

impl World {
    /// Also gives the states that were copied, which the result may name.
    pub(crate) fn pack_job(&mut self, callee: Value) -> Result<(Vec<u8>, Vec<Object>), Refusal> {
        let (catalogue, clock, mut random) = (self.catalogue(), self.clock, Random(self.random.0));
        let mut encoder = Encoder::new(self, Purpose::Job, &NoCodecs, &[]);
        encoder.out.clock(clock);
        encoder.out.word(random.next());
        encoder.root_name = "the call".into();
        encoder.root(callee)?;
        // A copied variable may hold a function that uses more of them. For each state, `copied` counts those looked at.
        let (mut reach, mut copied, mut shared, mut length) = (Reach::default(), Vec::new(), 0, 0);
        while std::mem::replace(&mut length, encoder.out.0.len()) < length {
            let (tables, met) = (&encoder.world.image.tables, &encoder.mentions);
            reach.extend(&catalogue.survey, tables, &met.functions.order, &met.layouts.order);
            for (builtin, user) in &reach.shared[std::mem::replace(&mut shared, reach.shared.len())..] {
                encoder.global(*builtin, *user)?;
            }
            let modules = reach.variables.iter().filter_map(|(layout, _)| encoder.world.module_with(*layout));
            for module in modules.collect::<Vec<_>>() {
                let state = encoder.world.machine.module_state(module);
                if !encoder.states.iter().any(|known| Some(*known) == state.as_object()) {
                    encoder.variable(state, 0)?;
                }
            }
            copied.resize(encoder.states.len(), 0);
            for (index, copied) in copied.iter_mut().enumerate() {
                let (state, new) = (encoder.states[index], std::mem::replace(copied, reach.variables.len()));
                for (_, slot) in reach.variables[new..].iter().filter(|(layout, _)| *layout == state.layout()) {
                    encoder.variable(state.into(), *slot as usize)?;
                }
            }
        }
        encoder.out.byte(END);
        let mut bytes = encoder.names(None).0;
        bytes.extend_from_slice(&encoder.out.0);
        let states = encoder.states;
        self.random = random;
        Ok((bytes, states))
    }

    /// Whether the world has the code that a saved call was packed for.
    pub(crate) fn can_unpack_job(&mut self, bytes: &[u8]) -> bool {
        Decoder::new(self, Purpose::Job, &NoCodecs, Reader(bytes)).read_names(None).is_ok()
    }

    /// Makes the copies this world's own. Gives the function, and the states in the order that the result names them.
    pub(super) fn unpack_job(&mut self, bytes: &[u8]) -> Result<(Value, Vec<Object>), Refusal> {
        let mut decoder = Decoder::new(self, Purpose::Job, &NoCodecs, Reader(bytes));
        decoder.read_names(None)?;
        (decoder.world.clock, decoder.world.random) = (decoder.input.clock()?, Random(decoder.input.word()?));
        let (mut roots, mut globals) = (vec![decoder.root()?], Vec::new());
        loop {
            match decoder.input.byte()? {
                END => break,
                VARIABLE => decoder.variable()?,
                which => globals.push((which, *roots.push_mut(decoder.root()?))),
            }
        }
        let states = decoder.states;
        roots.extend(states.iter().copied().map(Value::from));
        Audit::new(self, &[]).check(&roots)?;
        for (which, value) in globals {
            self.heap.note_root(value);
            match (which, value.as_map(), value.as_array()) {
                (LEVEL, Some(map), _) => self.globals.level = map,
                (GAME, Some(map), _) => self.globals.game = map,
                (ARGUMENTS, _, Some(array)) => self.globals.arguments = array,
                _ => return Err(Refusal::Corrupt("a shared map is something else")),
            }
        }
        for state in &states {
            if let Some(module) = self.module_with(state.layout()) {
                self.heap.note_root((*state).into());
                self.machine.set_module_state(module, (*state).into());
            }
        }
        Ok((roots[0], states))
    }

    /// The module whose state has this layout.
    pub(crate) fn module_with(&self, state: LayoutId) -> Option<UnitId> {
        self.image.tables.units.iter().position(|unit| unit.is_module && unit.state == state).map(UnitId::new)
    }
}

impl Encoder<'_> {
    fn variable(&mut self, state: Value, slot: usize) -> Result<(), Refusal> {
        let Some(object) = state.as_object() else { return Ok(()) };
        let (tables, value) = (&self.world.image.tables, object.get(&self.world.heap, slot));
        let name = tables.text(tables.layout(object.layout()).fields[slot].name);
        self.root_name = name.trim_matches(['<', '>']).to_owned().into();
        self.out.byte(VARIABLE);
        self.value(state)?;
        self.out.count(slot);
        self.root(value)
    }

    fn global(&mut self, builtin: BuiltinId, user: FunctionId) -> Result<(), Refusal> {
        let (row, globals) = (builtin.row(), &self.world.globals);
        let (which, value) = match (row.owner, row.name) {
            (Owner::Global, "level") => (LEVEL, globals.level.into()),
            (Owner::Global, "game") => (GAME, globals.game.into()),
            (Owner::Global, "args") => (ARGUMENTS, globals.arguments.into()),
            (Owner::Global, _) => return Ok(()),
            _ => {
                let (user, used) = (&self.world.image.function(user).signature.name, row.full_name());
                let why = "the scene stays on this core; pass what the call needs of it as arguments";
                return Err(Refusal::of(format_args!("cannot run {user} in parallel, since it uses {used}: {why}")));
            }
        };
        self.root_name = row.name.into();
        self.out.byte(which);
        self.root(value)
    }
}

impl Decoder<'_> {
    fn variable(&mut self) -> Result<(), Refusal> {
        let state = self.value()?.as_object();
        let state = state.filter(|state| self.world.image.tables.layout(state.layout()).kind == LayoutKind::State);
        let state = state.ok_or(Refusal::Corrupt("a variable belongs to no script"))?;
        let slot = self.input.below(self.world.image.tables.layout(state.layout()).fields.len())?;
        let value = self.value_or_unset()?;
        state.set(&mut self.world.heap, slot, value);
        self.read_contents()
    }
}
