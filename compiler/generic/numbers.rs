//! The numbers in a generic body that an edit somewhere else can change: ids, and offsets that follow from them.
//!
//! They are part of the code, unless the program may be reloaded. Then the body reads them from a list
//! of its own, so that the machine code of a function which was not edited can be used again.

use super::Emitter;
use crate::ir::{Constant, ConstantId, FunctionId, Tag, UnitId};
use crate::ssa::{Binary, Callee, Type, V, Words};
use cog_runtime::abi;

pub struct Numbers {
    /// Stands for the address of the list, until `Body::fill_in` is given that.
    pub address: V,
    pub list: Vec<usize>,
}

impl Emitter<'_> {
    pub(super) fn number(&mut self, number: usize) -> V {
        let Some(Numbers { address, list }) = &mut self.numbers else { return self.builder.size(number) };
        list.push(number);
        self.builder.load(*address, (list.len() - 1) * size_of::<usize>())
    }

    /// The same address, as a base and an offset that may be part of the code.
    pub(super) fn displaced(&mut self, base: V, offset: usize) -> (V, usize) {
        if self.numbers.is_none() {
            return (base, offset);
        }
        let offset = self.number(offset);
        (self.builder.binary(Binary::Add, base, offset), 0)
    }

    /// A word of an array that the world points to at `table`.
    fn word_of(&mut self, table: usize, offset: usize) -> V {
        let table = self.builder.world_word(table);
        let (base, offset) = self.displaced(table, offset);
        self.builder.load(base, offset)
    }

    pub(super) fn constant_address(&mut self, id: ConstantId) -> V {
        let constants = self.builder.world_word(abi::CONSTANTS);
        let (base, offset) = self.displaced(constants, id.index() * abi::VALUE_SIZE);
        self.builder.offset(base, offset)
    }

    pub(super) fn constant_words(&mut self, id: ConstantId) -> Words {
        match self.plan.program.tables.constants[id.index()] {
            Constant::Text(_) => {
                [self.builder.tag(Tag::Text), self.word_of(abi::CONSTANTS, id.index() * abi::VALUE_SIZE + abi::PAYLOAD)]
            }
            _ => self.builder.constant_words(&self.plan.program, id),
        }
    }

    pub(super) fn module_state(&mut self, unit: UnitId) -> V {
        self.word_of(abi::MODULE_STATES, unit.index() * abi::VALUE_SIZE + abi::PAYLOAD)
    }

    pub(super) fn function_head(&mut self, function: FunctionId) -> V {
        self.number(function.index() << 32 | self.plan.program.callable_tag(function) as usize)
    }

    /// Calls a function's generic body on a frame, and gives the status.
    pub(super) fn call_generic(&mut self, function: FunctionId, frame: V) -> V {
        let code = self.word_of(abi::ENTRIES, function.index() * abi::ENTRY_SIZE + abi::ENTRY_CODE);
        let resume = self.number(function.index() << 32);
        self.builder.call(Callee::Address, vec![code, frame, resume], &[Type::Int])[0]
    }
}
