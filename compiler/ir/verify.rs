//! Checks the invariants that the later stages rely on. A failure is a fault in a front end.

use super::{Function, LayoutId, MAX_OPERANDS, Op, Operand, Pc, Program};

pub fn verify(program: &Program) -> Result<(), String> {
    program.functions.iter().try_for_each(|function| {
        let loops = function.enclosing_loops();
        let in_function = |fault: String| format!("{}: {fault}", function.signature.name);
        check_outline(function).map_err(|fault| in_function(fault.to_owned()))?;
        function.ops().try_for_each(|(pc, op)| {
            let checked = check_operands(program, function, pc).and(check_jumps(function, &loops, pc));
            checked.map_err(|fault| in_function(format!("{fault}, at {}: {op:?}", pc.0)))
        })
    })
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn check_outline(function: &Function) -> Result<(), &'static str> {
    let [enter, start, .., last] = &function.code[..] else { return Err("it is too short") };
    require(matches!((&enter.op, &start.op), (Op::Enter, Op::Start)), "it must begin with Enter and Start")?;
    require(enter.depth == function.signature.parameters + 1, "Enter must hold just the context and the parameters")?;
    require(!last.op.falls_through(), "it runs off its end")
}

fn check_operands(program: &Program, function: &Function, pc: Pc) -> Result<(), &'static str> {
    let (op, depth) = (function.op(pc), function.code[pc.index()].depth);
    require(depth <= function.registers, "the depth is beyond the frame")?;
    require(op.reads().chain(op.writes()).all(|register| register.0 < depth), "a register is beyond the depth")?;
    let is_known =
        |operand: &Operand| !matches!(operand, Operand::Constant(id) if id.index() >= program.tables.constants.len());
    require(op.operands().iter().all(is_known), "a constant is not in the table")?;
    let fields = |layout: &LayoutId| program.tables.layout(*layout).fields.len();
    match op {
        Op::NewObject { layout, values, .. } => require(values.len() == fields(layout), "a field has no value"),
        Op::GetSlot { layout, slot, .. } | Op::SetSlot { layout, slot, .. } => {
            require((*slot as usize) < fields(layout), "the layout has no such slot")
        }
        Op::Call { function: callee, arguments, .. } => {
            let parameters = program.functions[callee.index()].signature.parameters;
            require(arguments.len() == parameters as usize, "a parameter has no argument")
        }
        Op::Host { function: callee, arguments, spreads, .. } => {
            let declared = program.tables.host.functions.get(callee.index()).ok_or("the host has no such function")?;
            let is_right = match declared.most() {
                Some(most) => !spreads && arguments.len() == most,
                None if *spreads => arguments.len() == 1,
                None => (declared.required()..=MAX_OPERANDS).contains(&arguments.len()),
            };
            require(is_right, "the host's function takes other arguments")
        }
        _ => require(op.operands().len() <= MAX_OPERANDS, "there are too many operands"),
    }
}

fn check_jumps(function: &Function, loops: &[Option<Pc>], pc: Pc) -> Result<(), &'static str> {
    match *function.op(pc) {
        Op::Loop { end } => {
            let last = function.code.get(end.index().wrapping_sub(1)).map(|instruction| &instruction.op);
            require(matches!(last, Some(Op::Repeat { header }) if *header == pc), "the loop does not end in its Repeat")
        }
        Op::Repeat { header } => require(loops[pc.index()] == Some(header), "the loops do not nest"),
        ref op => {
            let handlers = function.handlers_at(pc).filter_map(|handler| handler.kind.target());
            op.jump_target().into_iter().chain(handlers).try_for_each(|target| {
                require(target > pc && target.index() < function.code.len(), "a jump does not go forward")?;
                require(
                    loops[target.index()].is_none_or(|header| header < pc || header == target),
                    "a jump enters a loop",
                )
            })
        }
    }
}
