//! Adds to a program what no front end wrote.

use super::{Constant, ConstantId, Function, FunctionId, FunctionKind, Instruction, Op, Operand, Place, Program};
use super::{Signature, TextId};

impl Program {
    pub fn add_text(&mut self, text: &str) -> TextId {
        let texts = &mut self.tables.texts;
        let known = texts.iter().position(|known| known == text);
        let id = TextId::new(known.unwrap_or(texts.len()));
        texts.extend(known.is_none().then(|| text.to_owned()));
        id
    }

    pub fn add_constant(&mut self, value: Constant) -> Operand {
        self.tables.constants.push(value);
        Operand::Constant(ConstantId::new(self.tables.constants.len() - 1))
    }

    /// Call traces leave it out.
    pub fn add_function(
        &mut self,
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
        let (handlers, hints, variables, waits, claims) = Default::default();
        self.functions.push(Function { signature, registers, code, handlers, hints, variables, waits, claims });
        FunctionId::new(self.functions.len() - 1)
    }
}
