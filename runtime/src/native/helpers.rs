//! The functions that generated code calls. Each takes the world and up to five words, and gives one.
//!
//! Operands are passed by pointer. Those that can fail give `UNWINDING` when they do, and
//! otherwise `RETURNED` or an answer of 0 or 1.

use crate::abi::{CONTINUE, RETURNED, SUSPENDED, UNWINDING};
use crate::builtins::{BuiltinId, Intrinsic};
use crate::declarations::HostId;
use crate::heap::{Array, Cell, Object, Table, Text, Value};
use crate::image::{ExitId, FunctionId, GateId, LayoutId, Pc, TextId, TypeId};
use crate::operator::{Arithmetic, Comparison, Unary};
use crate::tag::Tag;
use crate::threads::Request;
use crate::world::{Outcome, World};
use std::slice;

type In = *const Value;
type Out = *mut Value;

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident($world:ident $(, $parameter:ident: $type:ty)*) $body:block)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper { $($(#[$doc])* $name),* }

        impl Helper {
            pub(super) const COUNT: usize = [$(Helper::$name),*].len();

            pub(super) fn addresses() -> [*const (); Helper::COUNT] {
                [$({
                    #[allow(non_snake_case, unused_unsafe)]
                    unsafe extern "C" fn $name($world: &mut World $(, $parameter: $type)*) -> u64 {
                        // SAFETY: the calling contract covers every pointer. Operands are read
                        // before a result is written, because the two may be one register.
                        unsafe { $body }
                    }
                    $name as *const ()
                }),*]
            }
        }
    };
}

impl World {
    #[inline(always)]
    fn status(&mut self, outcome: Outcome<u64>) -> u64 {
        outcome.unwrap_or_else(|unwind| {
            self.begin_unwinding(unwind);
            UNWINDING
        })
    }

    /// # Safety
    /// `dst` can be written.
    #[inline(always)]
    unsafe fn give(&mut self, dst: Out, work: impl FnOnce(&mut World) -> Outcome) -> u64 {
        let outcome = work(self).map(|value| {
            // SAFETY: the caller's promise.
            unsafe { dst.write(value) };
            RETURNED
        });
        self.status(outcome)
    }

    #[inline(always)]
    fn perform(&mut self, work: impl FnOnce(&mut World) -> Outcome<()>) -> u64 {
        let outcome = work(self);
        self.status(outcome.map(|()| RETURNED))
    }

    /// # Safety
    /// `frame` holds the function's registers as they are at `pc`.
    #[inline]
    pub(super) unsafe fn save_frame(&mut self, function: FunctionId, frame: In, pc: Pc) {
        let op = self.image.function(function).ops[pc.index()];
        let registers = self.threads.unwound.push(function, pc, op.result.is_some(), op.depth as usize);
        for (index, value) in registers.iter_mut().enumerate() {
            // SAFETY: the registers below the depth are set.
            *value = unsafe { (*frame.add(index)).word_by_word() };
        }
    }
}

helpers! {
    Unary(world, op: usize, dst: Out, value: In) {
        world.give(dst, |world| world.unary(Unary::ALL[op], *value))
    }
    Arithmetic(world, op: usize, dst: Out, left: In, right: In) {
        world.give(dst, |world| world.arithmetic(Arithmetic::ALL[op], *left, *right))
    }
    Compare(world, op: usize, left: In, right: In) {
        if let Some((a, b)) = (*left).as_text().zip((*right).as_text()) {
            world.heap.fuel.charge_for(a.len().min(b.len()));
        }
        let answer = world.compare(Comparison::ALL[op], *left, *right);
        world.status(answer.map(u64::from))
    }
    Is(world, rule: usize, value: In) {
        world.is(*value, TypeId::new(rule)).into()
    }
    Lacks(world, name: usize, is_call: usize, value: In) {
        world.lacks(*value, TextId::new(name), is_call != 0).into()
    }
    Coerce(world, rule: usize, name: usize, dst: Out, value: In) {
        world.give(dst, |world| world.coerce(*value, TypeId::new(rule), TextId::new(name)))
    }
    NewArray(world, count: usize, dst: Out, items: In) {
        world.give(dst, |world| Ok(world.heap.array_of(slice::from_raw_parts(items, count).iter().map(Value::word_by_word))?.into()))
    }
    NewObject(world, layout: usize, count: usize, dst: Out, values: In) {
        let values = slice::from_raw_parts(values, count);
        world.give(dst, |world| Ok(world.heap.new_object(LayoutId::new(layout), values)?.into()))
    }
    GetSlot(world, object: Object, slot: usize, dst: Out) {
        world.give(dst, |world| world.get_slot(object, slot))
    }
    SetSlot(world, object: Object, slot: usize, is_first: usize, value: In) {
        world.perform(|world| world.set_slot(object, slot, *value, is_first != 0))
    }
    GetField(world, name: usize, dst: Out, object: In) {
        world.give(dst, |world| world.get_field(*object, TextId::new(name)))
    }
    SetField(world, name: usize, object: In, value: In) {
        world.perform(|world| world.set_field(*object, TextId::new(name), *value))
    }
    GetIndex(world, dst: Out, container: In, index: In) {
        world.give(dst, |world| world.get_index(*container, *index))
    }
    SetIndex(world, container: In, index: In, value: In) {
        world.perform(|world| world.set_index(*container, *index, *value))
    }
    /// Answers whether there was another turn. `key` is null if the loop has no use for one.
    Next(world, walk: *mut [Value; 3], key: Out, item: Out) {
        let is_map = (*walk)[0].tag() == Tag::Map;
        let turn = world.next_turn(&mut *walk);
        if let Ok(Some((next_key, next_item))) = turn {
            item.write(if key.is_null() && is_map { next_key } else { next_item });
            if !key.is_null() {
                key.write(next_key);
            }
        }
        world.status(turn.map(|turn| turn.is_some().into()))
    }
    CallValue(world, frame: Out, count: usize) {
        let status = world.call_value(frame, count);
        world.status(status)
    }
    /// `on_array` is a function's number plus one, or zero.
    CallMethod(world, frame: Out, count: usize, name: usize, on_array: usize) {
        let status = world.call_method(frame, count, TextId::new(name), on_array.checked_sub(1).map(FunctionId::new));
        world.status(status)
    }
    Builtin(world, builtin: usize, count: usize, dst: Out, arguments: In) {
        world.give(dst, |world| BuiltinId::new(builtin).run(world, slice::from_raw_parts(arguments, count)))
    }
    Host(world, function: usize, count: usize, dst: Out, arguments: In) {
        world.give(dst, |world| world.call_host(HostId::new(function), slice::from_raw_parts(arguments, count)))
    }
    /// As `Host`, where the one argument is an array of the arguments.
    HostSpread(world, function: usize, _count: usize, dst: Out, arguments: In) {
        world.give(dst, |world| world.call_host_spread(HostId::new(function), *arguments))
    }
    Throw(world, value: In) {
        world.perform(|world| world.request(Request::Throw(*value)))
    }
    /// Always gives `UNWINDING`.
    SaveFrame(world, function: usize, pc: usize, frame: In) {
        world.save_frame(FunctionId::new(function), frame, Pc::new(pc));
        UNWINDING
    }
    /// `next` is where generic code goes on if the gate has no body.
    TryGate(world, gate: usize, next: u64, frame: Out) {
        match world.try_gate(frame, GateId::new(gate)) {
            Some(status @ SUSPENDED..) => {
                world.save_frame(world.image.gates[gate], frame, Pc(status as u32));
                UNWINDING
            }
            status => status.unwrap_or(CONTINUE + next),
        }
    }
    Leave(world, exit: usize, gate_frame: Out, call_status: u64) {
        world.leave(ExitId::new(exit), gate_frame, call_status)
    }
    ForcesExit(world, chance: usize) {
        world.forces_exit(chance).into()
    }
    /// Gives a cell of the class.
    Refill(world, class: usize) {
        world.heap.refill(class).as_ptr().expose_provenance() as u64
    }
    /// The slow part of the write barrier.
    NoteReference(world, owner: Cell, stored: Cell) {
        world.heap.note_reference(owner, stored);
        RETURNED
    }
    Push(world, array: Array, value: In) {
        world.perform(|world| Ok(array.push(&mut world.heap, *value)?))
    }
    /// Gives a copy of a shared array, or zero when there is no room for one.
    Unshare(world, array: Array) {
        world.heap.unshared(array).map_or(0, |copy| copy.cell().address() as u64)
    }
    TextsEqual(world, left: Text, right: Text) {
        world.heap.fuel.charge_for(left.len());
        left.equals(right).into()
    }
    /// Gives -1, 0 or 1.
    TextOrder(world, left: Text, right: Text) {
        world.heap.fuel.charge_for(left.len().min(right.len()));
        left.order(right) as i64 as u64
    }
    /// Gives the address of the key's entry, or zero.
    FindText(world, table: Table, key: Text) {
        world.heap.fuel.charge_for(key.len());
        table.entry_address(&mut world.heap, key.into()) as u64
    }
    /// Gives the new string, or zero when there is no room for it.
    Concatenate(world, start: Text, end: Text) {
        world.heap.concatenate(start, end).map_or(0, |text| text.cell().address() as u64)
    }
    /// Answers whether the key is there, and only then writes its value.
    MapGet(world, map: Object, head: u64, payload: u64, dst: Out) {
        let key = Value::from_words(head, payload);
        world.heap.fuel.charge_for(key.text_bytes());
        world.map_get(map, key).map(|value| dst.write(value)).is_some().into()
    }
    MapSet(world, map: Object, key_head: u64, key_payload: u64, head: u64, payload: u64) {
        let key = Value::from_words(key_head, key_payload);
        world.heap.fuel.charge_for(key.text_bytes());
        world.perform(|world| world.map_set(map, key, Value::from_words(head, payload)))
    }
    /// Takes and gives the bits of floats.
    Math(_world, builtin: usize, a: u64, b: u64) {
        match BuiltinId::new(builtin).row().intrinsic {
            Some(Intrinsic::Math(function)) => function(f64::from_bits(a), f64::from_bits(b)).to_bits(),
            _ => f64::NAN.to_bits(),
        }
    }
    /// Takes and gives the bits of floats.
    FloatRemainder(_world, a: u64, b: u64) {
        libm::fmod(f64::from_bits(a), f64::from_bits(b)).to_bits()
    }
}
