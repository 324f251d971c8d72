//! The loop that calls `update` on every entity, written in IR so that it is specialised and the hooks are inlined.

use crate::ir::{
    Arithmetic, Comparison, Constant, ConstantId, Function, FunctionId, FunctionKind, Instruction, Op, Operand,
};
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
    let one = constant(program, Constant::Int(1));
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
    add_function(program, "updates", 4, hook.0 + 1, place, ops)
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
            let known = program.tables.texts.iter().position(|text| *text == message);
            let text = TextId::new(known.unwrap_or(program.tables.texts.len()));
            program.tables.texts.extend(known.is_none().then_some(message));
            vec![Op::Throw { value: constant(program, Constant::Text(text)) }]
        }
        _ => {
            let unset = std::iter::repeat(constant(program, Constant::Unset));
            let arguments = [Operand::Reg(dt)].into_iter().chain(unset).take(parameters as usize).collect();
            vec![
                Op::Call { dst: dt, function: update, context: Operand::Reg(state), arguments },
                Op::Return { value: Operand::Reg(dt) },
            ]
        }
    };
    add_function(program, "update", 1, 2, place, ops)
}

fn constant(program: &mut Program, value: Constant) -> Operand {
    program.tables.constants.push(value);
    Operand::Constant(ConstantId::new(program.tables.constants.len() - 1))
}

fn add_function(
    program: &mut Program,
    name: &str,
    parameters: u32,
    registers: u32,
    place: Place,
    body: Vec<Op>,
) -> FunctionId {
    let (name, kind) = (name.to_owned(), FunctionKind::Builtin);
    let signature = Signature { name, owner: None, kind, required: parameters, parameters, variadic: false };
    let entry = [Op::Enter, Op::Start].into_iter().map(|op| (op, parameters + 1));
    let ops = entry.chain(body.into_iter().map(|op| (op, registers)));
    let code = ops.map(|(op, depth)| Instruction { op, place, handler: None, depth }).collect();
    program.functions.push(Function { signature, registers, code, handlers: Vec::new(), hints: Vec::new() });
    FunctionId::new(program.functions.len() - 1)
}
