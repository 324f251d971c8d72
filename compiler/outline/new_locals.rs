//! Lets a waiting frame move onto code that has gained a local whose first value must be computed.
//!
//! The frame comes with that register unset. Straight after the call that it stands in, the function
//! gets a copy of the declaration, which runs only then. So the value is computed by the thread itself,
//! with its other locals, when it next goes on.

use super::first_values::{earliest_jumps, is_whole, start_of};
use crate::ir::{Function, HandlerKind, Instruction, Liveness, Op, Operand, Pc, Reg, Tag, Test};

/// Gives whether it could.
pub fn compute_after(function: &mut Function, call: Pc, local: Reg) -> bool {
    let Some(declaration) = declaration(function, call, local) else { return false };
    let Instruction { handler, depth, .. } = function.code[call.index()];
    // The declaration's own registers, from the local's up, may hold other things by now.
    let moved = |register: Reg| if register < local { register } else { Reg(register.0 - local.0 + depth) };
    let (first, count) = (call.0 + 1, declaration.len() as u32 + 2);
    let mut copy = function.code[declaration.clone()].to_vec();
    for instruction in &mut copy {
        instruction.op.registers_mut().into_iter().for_each(|register| *register = moved(*register));
        instruction.op.position_mut().into_iter().for_each(|pc| pc.0 = pc.0 - declaration.start as u32 + first + 1);
        (instruction.handler, instruction.depth) = (handler, moved(Reg(instruction.depth)).0);
    }
    let place = copy[0].place;
    let skip =
        Op::Branch { test: Test::Tagged(Operand::Reg(local), Tag::Unset.into()), when: false, to: Pc(first + count) };
    copy.insert(0, Instruction { op: skip, place, handler, depth });
    let store = Op::Move { dst: local, value: Operand::Reg(moved(local)) };
    copy.push(Instruction { op: store, place, handler, depth: depth + 1 });

    let shift = |pc: &mut Pc| pc.0 = pc.0.saturating_add(if *pc > call { count } else { 0 });
    function.code.iter_mut().filter_map(|instruction| instruction.op.position_mut()).for_each(shift);
    function.variables.iter_mut().flat_map(|variable| [&mut variable.from, &mut variable.to]).for_each(shift);
    for handler in &mut function.handlers {
        if let HandlerKind::Catch(target) | HandlerKind::Finally(target) | HandlerKind::EndOn(target) =
            &mut handler.kind
        {
            shift(target);
        }
    }
    function.registers = copy.iter().map(|instruction| instruction.depth).fold(function.registers, u32::max);
    function.code.splice(first as usize..first as usize, copy);
    true
}

fn declaration(function: &Function, call: Pc, local: Reg) -> Option<std::ops::Range<usize>> {
    let variable =
        function.variables.iter().rfind(|each| each.register == local && each.from <= call && call < each.to)?;
    // A loop's variable and a caught error have no expression.
    function.code.get(variable.from.index().checked_sub(1)?).filter(|last| last.op.dst() == Some(local))?;
    let end = variable.from.index();
    let ops =
        start_of(function, &earliest_jumps(function), Operand::Reg(local), end, &|register| register < local)?..end;
    let handler = function.code[ops.start].handler;
    let is_plain = function.code[ops.clone()]
        .iter()
        .all(|each| each.handler == handler && !matches!(each.op, Op::Next { walk, .. } if walk < local));
    // If the wait ends in an error or a stop, the copy never runs.
    let liveness = Liveness::of(function);
    let mut landings = function.handlers_at(call).filter_map(|handler| handler.kind.target());
    (is_plain && is_whole(function, &ops) && !landings.any(|landing| liveness.is_live(landing, local))).then_some(ops)
}

/// A bit for each register that the operations after the call compute if it is unset.
pub fn computed_after(function: &Function, call: Pc) -> u64 {
    let (mut next, mut registers) = (Pc(call.0 + 1), 0);
    while let Some(Instruction {
        op: Op::Branch { test: Test::Tagged(Operand::Reg(local), tags), when: false, to },
        ..
    }) = function.code.get(next.index())
        && *tags == Tag::Unset.into()
        && matches!(function.op(Pc(to.0 - 1)), Op::Move { dst, .. } if dst == local)
    {
        (next, registers) = (*to, registers | 1_u64.checked_shl(local.0).unwrap_or(0));
    }
    registers
}
