//! What a save holds for GSC outside the heap. Its top level, which sets these, does not run again.

use crate::builtins::gsc::{GscDialect, State};
use crate::wire::{Reader, Refusal, Writer};
use crate::world::World;
use std::time::Duration;

const DIALECTS: [GscDialect; 3] = [GscDialect::Cod1, GscDialect::Cod2, GscDialect::Cod4];

pub fn write(out: &mut Writer, state: &State) {
    out.byte(state.guard.check.is_some().into());
    if state.guard.check.is_some() {
        out.count(DIALECTS.iter().position(|dialect| *dialect == state.dialect).unwrap_or(0));
        out.byte(state.is_lenient.into());
        out.float(state.guard.limit.as_secs_f64());
        out.bytes(&state.open_line);
        out.count(state.cvars.len());
        state.cvars.iter().flat_map(|(name, value)| [name, value]).for_each(|text| out.text(text));
    }
}

/// Gives none for a world that has run no GSC.
pub fn read(input: &mut Reader) -> Result<Option<State>, Refusal> {
    if !input.flag()? {
        return Ok(None);
    }
    let mut state = State::default();
    (state.dialect, state.is_lenient) = (DIALECTS[input.below(DIALECTS.len())?], input.flag()?);
    state.guard.limit = Duration::try_from_secs_f64(input.seconds()?).unwrap_or(Duration::MAX);
    state.open_line = input.bytes()?.to_vec();
    for _ in 0..input.count()? {
        state.cvars.insert(input.text()?.to_owned(), input.text()?.to_owned());
    }
    Ok(Some(state))
}

pub fn take(world: &mut World, state: State) {
    world.threads.gsc = state;
    world.guard_loops(world.threads.gsc.guard.limit);
}
