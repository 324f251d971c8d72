//! The IR as text, for `--emit ir`.

use super::{Constant, Function, FunctionId, Op, Operand, Program, Tags, Test};
use std::fmt::Write;

fn spell_tags(tags: Tags) -> String {
    if Tags::ANY.within(tags) {
        return "any".to_owned();
    }
    tags.iter().map(|tag| format!("{tag:?}").to_lowercase()).collect::<Vec<_>>().join("|")
}

impl Program {
    /// A name that is unique in the program.
    pub fn label(&self, id: FunctionId) -> String {
        let signature = &self.functions[id.index()].signature;
        let owner = signature.owner.as_ref().map_or_else(String::new, |owner| format!("{owner}."));
        format!("{owner}{}#{}", signature.name, id.0)
    }

    pub fn dump_function(&self, id: FunctionId, out: &mut String) {
        let function: &Function = &self.functions[id.index()];
        let _ = writeln!(out, "fn {}, {} parameters:", self.label(id), function.signature.parameters);
        for (pc, instruction) in function.code.iter().enumerate() {
            let dst = instruction.op.dst().map_or_else(String::new, |dst| format!("r{} = ", dst.0));
            let operands: Vec<String> =
                instruction.op.operands().into_iter().map(|operand| self.spell(operand)).collect();
            let target = instruction.op.jump_target().map_or_else(String::new, |to| format!(" -> {}", to.0));
            let text = format!("{dst}{} {}{target}", self.mnemonic(&instruction.op), operands.join(", "));
            let _ = writeln!(out, "{pc:>5}  {:<56} ; line {}", text.trim_end(), instruction.place.line);
        }
        for handler in &function.handlers {
            let _ = writeln!(out, "       handler {:?} with r{}", handler.kind, handler.register.0);
        }
    }

    fn spell(&self, operand: Operand) -> String {
        match operand {
            Operand::Reg(register) => format!("r{}", register.0),
            Operand::Constant(id) => match self.tables.constants[id.index()] {
                Constant::Int(int) => int.to_string(),
                Constant::Float(float) => format!("{float:?}"),
                Constant::Bool(truth) => truth.to_string(),
                Constant::Text(text) => format!("{:?}", self.tables.text(text)),
                other => format!("{other:?}").to_lowercase(),
            },
        }
    }

    fn mnemonic(&self, op: &Op) -> String {
        let tables = &self.tables;
        let slot_name = |layout, slot: u32| tables.text(tables.layout(layout).fields[slot as usize].name);
        match op {
            Op::Branch { test, when, .. } => {
                let test = match test {
                    Test::Truthy(_) => "truthy".to_owned(),
                    Test::Tagged(_, tags) => spell_tags(*tags),
                    Test::Compare(op, ..) => op.symbol().to_owned(),
                    Test::Lacks { name, .. } => format!("lacks {:?}", tables.text(*name)),
                };
                format!("{} {test}", if *when { "if" } else { "unless" })
            }
            Op::Unary { op, .. } => op.symbol().to_owned(),
            Op::Arithmetic { op, .. } => op.symbol().to_owned(),
            Op::Compare { op, .. } => op.symbol().to_owned(),
            Op::Is { rule, .. } => format!("is {}", tables.types[rule.index()].name),
            Op::Coerce { rule, .. } => format!("coerce {}", tables.types[rule.index()].name),
            Op::NewObject { layout, .. } => format!("new {}#{}", tables.layout(*layout).name, layout.0),
            Op::NewFunction { function, .. } => format!("function {}", self.label(*function)),
            Op::ModuleState { unit, .. } => format!("module {}", tables.units[unit.index()].name),
            Op::GetSlot { layout, slot, .. } => format!("get_slot {:?}", slot_name(*layout, *slot)),
            Op::SetSlot { layout, slot, .. } => format!("set_slot {:?}", slot_name(*layout, *slot)),
            Op::GetField { name, .. } => format!("get_field {:?}", tables.text(*name)),
            Op::SetField { name, .. } => format!("set_field {:?}", tables.text(*name)),
            Op::Call { function, .. } => format!("call {}", self.label(*function)),
            Op::CallMethod { name, .. } => format!("call_method {:?}", tables.text(*name)),
            Op::Builtin { builtin, .. } => format!("builtin {}", builtin.row().full_name()),
            Op::Host { function, spreads, .. } => {
                let name = tables.host.functions[function.index()].full_name();
                format!("host {name}{}", if *spreads { " spreading" } else { "" })
            }
            Op::Next { key: Some(key), item, .. } => format!("r{}, r{} = next", key.0, item.0),
            Op::Next { item, .. } => format!("r{} = next", item.0),
            Op::ConstantArray { count, .. } => format!("constant_array {count}"),
            Op::Enter => "enter".to_owned(),
            Op::Start => "start".to_owned(),
            Op::Loop { end } => format!("loop until {}", end.0),
            Op::Repeat { .. } => "repeat".to_owned(),
            Op::Jump { .. } => "jump".to_owned(),
            Op::Return { .. } => "return".to_owned(),
            Op::Throw { .. } => "throw".to_owned(),
            Op::Move { .. } => "move".to_owned(),
            Op::NewArray { .. } => "new_array".to_owned(),
            Op::GetIndex { .. } => "get_index".to_owned(),
            Op::SetIndex { .. } => "set_index".to_owned(),
            Op::CallValue { .. } => "call_value".to_owned(),
        }
    }
}
