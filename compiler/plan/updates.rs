//! The loop that calls `update` on every entity, written in IR so that it is specialised and the hooks are inlined.

use crate::ir::{Arithmetic, Comparison, Constant, FunctionId, Op, Operand};
use crate::ir::{Pc, Place, Program, Reg, Signature, Tag, Test, TextId};
use cog_runtime::guess::wrong_count;
use cog_runtime::image::Updates;

/// Adds nothing to a program without the hook. `earlier` is what was added before more units were linked in.
pub fn add_updates(program: &mut Program, earlier: Option<Updates>) -> Option<Updates> {
    let tables = &program.tables;
    let declared =
        tables.units.iter().map(|unit| tables.layout(unit.state).method(TextId::UPDATE).filter(|_| !unit.is_module));
    let declared: Vec<Option<FunctionId>> = declared.collect();
    let place = program.functions[declared.iter().flatten().next()?.index()].code[0].place;
    let (run, mut hooks) = earlier.map_or((None, Vec::new()), |earlier| (Some(earlier.run), earlier.hooks));
    for update in declared.into_iter().skip(hooks.len()) {
        hooks.push(update.map(|update| adapted(program, update)));
    }
    Some(Updates { run: run.unwrap_or_else(|| add_loop(program, place)), hooks })
}

fn add_loop(program: &mut Program, place: Place) -> FunctionId {
    let one = program.add_constant(Constant::Int(1));
    let [list, next, end, dt, hook] = [Reg(1), Updates::NEXT, Reg(3), Reg(4), Reg(5)];
    let (header, repeat, done) = (Pc(2), Pc(8), Pc(9));
    let ops = vec![
        Op::Loop { end: done },
        Op::Branch {
            test: Test::Compare(Comparison::Less, Operand::Reg(next), Operand::Reg(end)),
            when: false,
            to: done,
        },
        Op::GetIndex { dst: hook, object: Operand::Reg(list), index: Operand::Reg(next) },
        Op::Arithmetic { dst: next, op: Arithmetic::Add, left: Operand::Reg(next), right: one },
        Op::Branch { test: Test::Tagged(Operand::Reg(hook), Tag::Null.into()), when: true, to: repeat },
        Op::CallValue { dst: hook, callee: Operand::Reg(hook), arguments: vec![Operand::Reg(dt)] },
        Op::Repeat { header },
        // The driver reads the position from the frame at any pause, so it must be live to the end.
        Op::Return { value: Operand::Reg(next) },
    ];
    program.add_function("updates", 4, hook.0 + 1, place, ops)
}

/// A function that takes just `dt`, and calls `update` with as many arguments as it declares.
fn adapted(program: &mut Program, update: FunctionId) -> FunctionId {
    let function = &program.functions[update.index()];
    let (Signature { required, parameters, .. }, place) = (function.signature.clone(), function.code[0].place);
    let (state, dt) = (Reg(0), Reg(1));
    let ops = match (required, parameters) {
        (_, 1) => return update,
        (2.., _) => {
            let message = wrong_count("update", required as usize, Some(parameters as usize), 1);
            let text = program.add_text(&message);
            vec![Op::Throw { value: program.add_constant(Constant::Text(text)) }]
        }
        _ => {
            let unset = std::iter::repeat(program.add_constant(Constant::Unset));
            let arguments = [Operand::Reg(dt)].into_iter().chain(unset).take(parameters as usize).collect();
            vec![
                Op::Call { dst: dt, function: update, context: Operand::Reg(state), arguments },
                Op::Return { value: Operand::Reg(dt) },
            ]
        }
    };
    program.add_function("update", 1, 2, place, ops)
}
