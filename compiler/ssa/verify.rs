//! Checks a body's types and dominance. A failure is a fault in the stage that built it.

use super::{Binary, Block, Body, Edge, End, Op, SideExitId, Type, Unary, V, Width, usage};

pub fn verify(body: &Body) -> Result<(), String> {
    let usage = usage(body);
    for block in (0..body.blocks.len()).map(Block::new).filter(|block| usage.is_reached[block.index()]) {
        let is_left_out = |value: &V| body.node(*value).op == Op::Placeholder && !usage.is_needed(*value);
        for value in body.block(block).nodes.iter().filter(|value| !is_left_out(value)) {
            check_node(body, block, *value).map_err(|fault| format!("{fault}: {}", body.spell_node(*value)))?;
        }
        check_end(body, block).map_err(|fault| format!("{fault}: the end of block{}", block.0))?;
    }
    Ok(())
}

type Checked = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Nodes are numbered as they are made, so within a block an input has the lower number.
fn check_available(body: &Body, block: Block, user: V, inputs: &[V]) -> Checked {
    let is_available = |input: &V| match (body.node(*input).op, body.homes[input.index()]) {
        (Op::Constant(_), _) => true,
        (op, home) if home == block => op == Op::Parameter || *input < user,
        (_, home) => body.dominates(home, block),
    };
    require(inputs.iter().all(is_available), "a value does not dominate its use")
}

fn check_node(body: &Body, block: Block, value: V) -> Checked {
    use Type::{Bool, F32, F64, Int, Vector, Void};
    let node = body.node(value);
    check_available(body, block, value, &body.inputs(value))?;
    let operands: Vec<Type> = node.operands().map(|operand| body.ty(operand)).collect();
    let is_well_typed = match (node.op, &operands[..], node.ty) {
        (Op::Unary(Unary::Convert), [Bool], Int) | (Op::Unary(Unary::Convert), [Int | F32 | F64], Int | F32 | F64) => {
            true
        }
        (Op::Unary(Unary::Reinterpret), [Int], F64) | (Op::Unary(Unary::Reinterpret), [F64], Int) => true,
        (Op::Unary(Unary::Splat), [F32], Vector) | (Op::Unary(Unary::Lane(0..4)), [Vector], F32) => true,
        (Op::Unary(Unary::Half(0..2)), [Vector], Int) => true,
        (Op::Unary(Unary::Negate | Unary::Abs), [a], ty) => *a == ty && ty != Bool,
        (Op::Unary(Unary::Sqrt | Unary::Floor | Unary::Ceil | Unary::Truncate), [a], ty @ (F32 | F64)) => *a == ty,
        (Op::Binary(op), [a, b], ty) if *a == ty && *b == ty => match op {
            Binary::And | Binary::Or | Binary::Xor => matches!(ty, Bool | Int),
            Binary::Remainder | Binary::ShiftLeft | Binary::ShiftRight | Binary::ShiftRightUnsigned => ty == Int,
            Binary::CopySign => ty == F64,
            _ => ty != Bool,
        },
        (Op::Compare(_), [Int, Int], Bool) | (Op::CompareFloats(_), [F64, F64] | [F32, F32], Bool) => true,
        (Op::Select, [Bool, a, b], ty) => *a == ty && *b == ty,
        (Op::WithLane(0..4), [Vector, F32], Vector) | (Op::Pack, [Int, Int], Vector) | (Op::StackPointer, [], Int) => {
            true
        }
        (Op::Load(width, _), [Int], ty) | (Op::Store(width, _), &[Int, ty], Void) => {
            ty == Int || width == Width::Whole && matches!(ty, F64 | Vector)
        }
        (Op::Call(call), [], ty) => body.calls[call as usize].results[0] == ty,
        (Op::Result(_), [_], _) => matches!(body.node(node.operands[0]).op, Op::Call(_)),
        (Op::Guard(exit), [Bool], Void) => return check_exit(body, block, value, exit),
        _ => false,
    };
    require(is_well_typed, "the types do not fit")
}

fn check_exit(body: &Body, block: Block, user: V, exit: SideExitId) -> Checked {
    let exit = &body.exits[exit.index()];
    check_available(body, block, user, &exit.dump)?;
    require(
        exit.dump.iter().all(|value| matches!(body.ty(*value), Type::Int | Type::F64)),
        "a dumped value is not a word",
    )?;
    check_edge(body, block, user, &exit.edge)
}

fn check_edge(body: &Body, block: Block, user: V, edge: &Edge) -> Checked {
    check_available(body, block, user, &edge.arguments)?;
    let types = |values: &[V]| values.iter().map(|value| body.ty(*value)).collect::<Vec<_>>();
    require(types(&edge.arguments) == types(&body.block(edge.to).parameters), "arguments do not fit a block")?;
    require(body.dominates(body.block(edge.to).dominator, block), "an edge goes around a dominator")
}

fn check_end(body: &Body, block: Block) -> Checked {
    let choose = |value: V, ty: Type, targets: &[Block]| {
        check_available(body, block, V::NONE, &[value])?;
        require(body.ty(value) == ty, "the choice has the wrong type")?;
        targets.iter().try_for_each(|to| check_edge(body, block, V::NONE, &Edge { to: *to, arguments: Vec::new() }))
    };
    match &body.block(block).end {
        End::Open => Err("a block has no end"),
        End::Jump(edge) => check_edge(body, block, V::NONE, edge),
        End::Branch(condition, yes, no) => choose(*condition, Type::Bool, &[*yes, *no]),
        End::Table(index, targets) => choose(*index, Type::Int, targets),
        End::Exit(exit) => check_exit(body, block, V::NONE, *exit),
        End::Return(values) => {
            check_available(body, block, V::NONE, values)?;
            require(
                values.iter().map(|value| body.ty(*value)).eq(body.results.iter().copied()),
                "the results do not fit",
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Builder, Convention, IntCC};
    use super::*;

    fn diamond(result: impl FnOnce(&mut Builder, V, V) -> V) -> Result<(), String> {
        let (mut builder, parameters) = Builder::new(Convention::C, &[Type::Int], vec![Type::Int]);
        let is_zero = builder.compare_int(IntCC::Equal, parameters[0], 0);
        let no = builder.branch(is_zero);
        let loaded = builder.load(Body::WORLD, 0);
        let meeting = builder.meeting_block(&[builder.current, no]);
        for block in [builder.current, no] {
            builder.current = block;
            builder.jump(meeting, Vec::new());
        }
        builder.current = meeting;
        let result = result(&mut builder, parameters[0], loaded);
        builder.end(End::Return(vec![result]));
        verify(&builder.body)
    }

    #[test]
    fn accepts_a_sound_body() {
        assert_eq!(diamond(|builder, parameter, _| builder.offset(parameter, 1)), Ok(()));
    }

    #[test]
    fn refuses_a_value_from_one_arm() {
        assert!(diamond(|_, _, loaded| loaded).unwrap_err().contains("dominate"));
    }

    #[test]
    fn refuses_mixed_types() {
        let add_a_float = |builder: &mut Builder, parameter, _| {
            let half = builder.float(0.5);
            builder.binary(Binary::Add, parameter, half)
        };
        assert!(diamond(add_a_float).unwrap_err().contains("types"));
    }
}
