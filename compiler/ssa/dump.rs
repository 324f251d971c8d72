//! A body as text, for `--emit ir`. Only what will be compiled is shown.

use super::{Block, Body, Edge, End, Op, SideExitId, Type, Usage, V, usage};
use std::fmt::{Display, Formatter, Result};

impl Body {
    fn spell(&self, value: V) -> String {
        match (self.node(value).op, self.ty(value)) {
            (Op::Constant(bits), Type::Bool) => (bits != 0).to_string(),
            (Op::Constant(bits), Type::Int) => (bits as i64).to_string(),
            (Op::Constant(bits), Type::F64) => format!("{:?}", f64::from_bits(bits as u64)),
            (Op::Constant(bits), Type::F32) => format!("{:?}f", f32::from_bits(bits as u32)),
            (Op::Constant(bits), _) => {
                format!("{:?}", [0, 32, 64, 96].map(|shift| f32::from_bits((bits >> shift) as u32)))
            }
            _ => format!("v{}", value.0),
        }
    }

    fn spell_all(&self, values: impl IntoIterator<Item = V>) -> String {
        values.into_iter().map(|value| self.spell(value)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn spell_node(&self, value: V) -> String {
        let node = self.node(value);
        let name = match node.op {
            Op::Unary(op) => format!("{op:?}"),
            Op::Binary(op) => format!("{op:?}"),
            Op::Compare(code) => format!("Compare {code}"),
            Op::CompareFloats(code) => format!("CompareFloats {code}"),
            Op::Load(width, offset) => format!("Load {width:?} {offset:+}"),
            Op::Store(width, offset) => format!("Store {width:?} {offset:+}"),
            Op::Call(call) => format!("Call {:?}", self.calls[call as usize].callee),
            Op::Guard(_) => "Guard".to_owned(),
            other => format!("{other:?}"),
        };
        let result = if node.ty == Type::Void { String::new() } else { format!("v{}: {:?} = ", value.0, node.ty) };
        format!("{result}{name} {}", self.spell_all(self.inputs(value)))
    }

    fn spell_edge(&self, usage: &Usage, edge: &Edge) -> String {
        let passed =
            edge.arguments.iter().zip(&self.block(edge.to).parameters).filter(|pair| usage.is_in_place(*pair.1));
        format!("block{}({})", edge.to.0, self.spell_all(passed.map(|pair| *pair.0)))
    }

    fn spell_exit(&self, usage: &Usage, exit: SideExitId) -> String {
        let exit = &self.exits[exit.index()];
        format!("exit [{}] {}", self.spell_all(exit.dump.iter().copied()), self.spell_edge(usage, &exit.edge))
    }
}

impl Display for Body {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let usage = usage(self);
        for (index, block) in self.blocks.iter().enumerate().filter(|(index, _)| usage.is_reached[*index]) {
            let parameters = block.parameters.iter().filter(|parameter| usage.is_in_place(**parameter));
            let parameters: Vec<String> =
                parameters.map(|value| format!("v{}: {:?}", value.0, self.ty(*value))).collect();
            writeln!(out, "  block{index}({}){}:", parameters.join(", "), if block.is_cold { " cold" } else { "" })?;
            for value in block.nodes.iter().filter(|value| usage.is_needed(**value)) {
                match self.node(*value).op {
                    Op::Guard(exit) => {
                        writeln!(out, "    {} else {}", self.spell_node(*value), self.spell_exit(&usage, exit))?
                    }
                    _ => writeln!(out, "    {}", self.spell_node(*value))?,
                }
            }
            let name = |block: &Block| format!("block{}", block.0);
            let end = match &block.end {
                End::Open => "Open".to_owned(),
                End::Jump(edge) => format!("Jump {}", self.spell_edge(&usage, edge)),
                End::Branch(condition, yes, no) => {
                    format!("Branch {}, {}, {}", self.spell(*condition), name(yes), name(no))
                }
                End::Table(index, blocks) => {
                    format!(
                        "Table {}, [{}]",
                        self.spell(*index),
                        blocks.iter().map(name).collect::<Vec<_>>().join(", ")
                    )
                }
                End::Exit(exit) => format!("Leave by {}", self.spell_exit(&usage, *exit)),
                End::Return(values) => format!("Return {}", self.spell_all(values.iter().copied())),
            };
            writeln!(out, "    {end}")?;
        }
        Ok(())
    }
}
