//! Arrays, maps and strings with insertions. Each may be of any length, and uses a bounded number of registers.

use super::functions::Body;
use super::internal;
use crate::cog::check::tree::{Expression, ExpressionKind, Literal};
use crate::cog::lex::Format;
use crate::ir::{Constant, LayoutId, MAX_OPERANDS, Op, Operand, Reg, Tag, Tags, Test, TextId};

/// Longer arrays of constants are copied from the table.
const SHORT_ARRAY: usize = 8;
/// The items after these are pushed one by one.
const MOST_ITEMS_AT_ONCE: usize = 64;
const MOST_KEYS_IN_LAYOUT: usize = 32;
/// The values whose text can change while they stay the same value.
const MUTABLE: Tags = Tags::of(&[Tag::Array, Tag::Map, Tag::Object]);

impl Body<'_, '_> {
    pub(super) fn array(&mut self, items: &[Expression], line: u32, dst: Option<Reg>) -> Operand {
        let mark = self.code.mark();
        if items.len() > SHORT_ARRAY
            && let Some(literals) =
                items.iter().map(|item| self.checked.named_constant(item)).collect::<Option<Vec<_>>>()
        {
            let (first, count) = (self.output.interner.constant_run(&literals), literals.len() as u32);
            return self.code.result(mark, dst, |dst| Op::ConstantArray { dst, first, count });
        }
        let (first, rest) = items.split_at(items.len().min(MOST_ITEMS_AT_ONCE));
        let items = self.operands(first.iter());
        let array = self.result(line, mark, dst.filter(|_| rest.is_empty()), |dst| Op::NewArray { dst, items });
        for item in rest {
            let mark = self.code.mark();
            let (arguments, name) = (vec![self.value(item)], self.text("push"));
            self.result(item.line, mark, None, |dst| Op::CallMethod {
                dst,
                receiver: array,
                name,
                arguments,
                on_array: None,
            });
            self.code.release(mark);
        }
        array
    }

    pub(super) fn map(&mut self, entries: &[(Expression, Expression)], line: u32, dst: Option<Reg>) -> Operand {
        let mark = self.code.mark();
        if let Some(keys) = self.layout_keys(entries) {
            let (layout, values) =
                (self.output.interner.map_layout(keys), self.operands(entries.iter().map(|(_, value)| value)));
            return self.result(line, mark, dst, |dst| Op::NewObject { dst, layout, values });
        }
        let object =
            self.code.result(mark, None, |dst| Op::NewObject { dst, layout: LayoutId::EMPTY_MAP, values: Vec::new() });
        for (key, value) in entries {
            let mark = self.code.mark();
            let (index, value) = (self.operand(key, value.assigns_locals), self.value(value));
            self.at(key.line);
            self.code.emit(Op::SetIndex { object, index, value });
            self.code.release(mark);
        }
        object
    }

    fn layout_keys(&mut self, entries: &[(Expression, Expression)]) -> Option<Vec<TextId>> {
        let mut keys = Vec::new();
        for (key, _) in entries {
            let ExpressionKind::Literal(Literal::Text(text)) = &key.kind else { return None };
            let key = self.text(text);
            // A field whose name starts with `<` would be hidden.
            if text.starts_with('<') || keys.contains(&key) || keys.len() == MOST_KEYS_IN_LAYOUT {
                return None;
            }
            keys.push(key);
        }
        Some(keys)
    }

    pub(super) fn interpolation(
        &mut self,
        pieces: &[(Expression, Option<Format>)],
        line: u32,
        dst: Option<Reg>,
    ) -> Operand {
        let (mark, builtin) = (self.code.mark(), internal("concat"));
        let last_effect = pieces.iter().rposition(|(value, _)| value.has_effects).unwrap_or(0);
        let mut arguments = Vec::new();
        for (index, (value, format)) in pieces.iter().enumerate() {
            if arguments.len() == MAX_OPERANDS {
                arguments = vec![self.result(line, mark, None, |dst| Op::Builtin { dst, builtin, arguments })];
            }
            arguments.push(match format {
                Some(format) => self.formatted(value, *format),
                None if index < last_effect => self.snapshot(value),
                None => self.value(value),
            });
        }
        self.result(line, mark, dst, |dst| Op::Builtin { dst, builtin, arguments })
    }

    fn formatted(&mut self, value: &Expression, format: Format) -> Operand {
        let (mark, builtin) = (self.code.mark(), internal("format"));
        let (width, decimals) = (self.int(format.width.into()), self.int(format.decimals.map_or(-1, i64::from)));
        let arguments = vec![self.value(value), width, decimals, self.constant(Constant::Bool(format.zeros))];
        self.result(value.line, mark, None, |dst| Op::Builtin { dst, builtin, arguments })
    }

    /// In `"{items} {items.pop()}"` the array must become text before it changes.
    fn snapshot(&mut self, value: &Expression) -> Operand {
        let value = self.operand(value, true);
        if let Operand::Reg(dst) = value {
            let done = self.code.new_label();
            self.code.emit(Op::Branch { test: Test::Tagged(value, MUTABLE), when: false, to: done });
            self.code.emit(Op::Builtin { dst, builtin: internal("concat"), arguments: vec![value] });
            self.code.place_label(done);
        }
        value
    }
}
