//! Calls of built-ins, in place where the table says how and the arguments allow it.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{HostId, Tag, Tags};
use crate::predict::Ty;
use crate::ssa::{Binary, Body, IntCC, Type, Width};
use cog_runtime::abi::{self, Helper};
use cog_runtime::builtins::{BuiltinId, Effect, Gives, Intrinsic};

impl Pass<'_> {
    /// A method's receiver is the first argument, and is proven to be one that has the method.
    pub(super) fn call_builtin(&mut self, builtin: BuiltinId, arguments: &[Val]) -> Flow {
        let inline = builtin
            .row()
            .intrinsic
            .and_then(|intrinsic| self.inline_builtin(builtin, intrinsic, arguments).transpose());
        let result = inline.unwrap_or_else(|| self.run_builtin(builtin, arguments))?;
        self.give(result)
    }

    /// A leaf can write to anything that the host has a handle to.
    pub(super) fn call_host(&mut self, function: HostId, arguments: &[Val], spreads: bool) -> Flow {
        self.spill(arguments);
        let addresses = [self.result_address(), self.arguments_address()];
        let helper = if spreads { Helper::HostSpread } else { Helper::Host };
        let status = self.run_helper(helper, &[function.index(), arguments.len()], &addresses);
        if !self.program.tables.host.functions[function.index()].is_leaf {
            return self.leave_in_call(status);
        }
        self.forget_all();
        self.check_call(status);
        let ty = self.shared.prediction.host_result(self.program, function);
        let result = self.load_result(Tags::ANY, ty);
        self.give(result)
    }

    fn builtin_type(&mut self, builtin: BuiltinId, arguments: &[Val]) -> Ty {
        let types: Vec<Ty> =
            arguments.iter().map(|argument| self.shared.prediction.types.narrow(argument.ty, argument.tags)).collect();
        match builtin.row().gives {
            Gives::Reply => self.predicted_result(),
            _ => self.shared.prediction.builtin_result(
                builtin,
                &types,
                crate::predict::Origin::Op(self.frame.id, self.frame.pc),
            ),
        }
    }

    pub(super) fn run_builtin(&mut self, builtin: BuiltinId, arguments: &[Val]) -> Flow<Val> {
        let row = builtin.row();
        self.spill(arguments);
        let addresses = [self.result_address(), self.arguments_address()];
        let status = self.run_helper(Helper::Builtin, &[builtin.index(), arguments.len()], &addresses);
        match row.effect {
            Effect::Unwinds => self.leave_in_call(status)?,
            Effect::MayUnwind => self.check_call(status),
            _ => self.require_success(status),
        }
        match row.effect {
            Effect::ChangesArray => self.forget_arrays(),
            Effect::ChangesMap => self.forget_maps(),
            _ => {}
        }
        if row.effect != Effect::None {
            self.note_effect();
        }
        let tags = match row.gives {
            Gives::Tags(tags) => tags,
            Gives::Number => Tags::NUMBER,
            Gives::ArrayOf(_) | Gives::Filled | Gives::Keys | Gives::Values | Gives::Entities => Tag::Array.into(),
            _ => Tags::ANY,
        };
        let ty = self.builtin_type(builtin, arguments);
        Ok(self.load_result(tags, ty))
    }

    /// Gives none, having emitted nothing, if the arguments are not the usual ones.
    fn inline_builtin(&mut self, builtin: BuiltinId, intrinsic: Intrinsic, arguments: &[Val]) -> Flow<Option<Val>> {
        let slow = |this: &mut Self| this.run_builtin(builtin, arguments);
        let result = match (intrinsic, arguments) {
            (Intrinsic::Strict(op), _) => self.strict(builtin, op, arguments)?,
            (Intrinsic::ReadWorld(offset, tag), _) => {
                let ty = if tag == Tag::Float { Type::F64 } else { Type::Int };
                let payload = self.builder.load_fixed(ty, Width::Whole, Body::WORLD, offset);
                self.tagged(tag, payload)
            }
            (Intrinsic::Assert, [ok, ..]) => {
                let holds = self.is_truthy(*ok);
                self.guard(holds)?;
                self.null()
            }
            (Intrinsic::RangeBound, [bound]) => {
                let int = self.as_whole(*bound)?;
                self.tagged(Tag::Int, int)
            }
            (Intrinsic::RangeCount, [start, end, step]) if step.is(Tag::Int) => {
                return self.range_count(*start, *end, *step);
            }
            (Intrinsic::Push, [array, value]) => {
                self.push(*array, *value)?;
                self.null()
            }
            (Intrinsic::Pop | Intrinsic::Last, [array]) => {
                let length = self.array_length(array.payload);
                let has_items = self.is_nonzero(length);
                self.guard(has_items)?;
                let last = self.builder.with_int(Binary::Subtract, length, 1);
                let item = self.load_item(*array, last)?;
                if matches!(intrinsic, Intrinsic::Pop) {
                    self.set_length(array.payload, last);
                }
                item
            }
            (Intrinsic::CodeAt, [text, index]) => {
                self.ascii_at(*text, *index, |this, code| Ok(this.tagged(Tag::Int, code)), slow)?
            }
            (Intrinsic::Clear, [array]) => {
                let zero = self.builder.int(0);
                self.set_length(array.payload, zero);
                self.null()
            }
            (Intrinsic::MapHas, [map, key]) => self.map_has(*map, *key)?,
            (Intrinsic::MapGet, [map, key, fallback @ ..]) => {
                let (fallback, ty) =
                    (fallback.first().copied().unwrap_or_else(|| self.null()), self.builtin_type(builtin, arguments));
                self.map_get((*map, *key), ty, &|_| Ok(fallback))?
            }
            (Intrinsic::TextContains, [text, part]) => return self.contains_character([*text, *part], slow),
            (Intrinsic::TypeOf, [value]) => self.type_of(*value, &slow)?,
            (Intrinsic::ToText, [value]) if value.expected().has(Tag::Text) => {
                let is_text = self.has_tags(*value, Tag::Text);
                self.either_value(is_text, |this| Ok(this.narrow(*value, Tag::Text.into())), slow)?
            }
            (Intrinsic::Character, [code]) if code.is(Tag::Int) => {
                let is_ascii =
                    self.builder.compare_int(IntCC::UnsignedLessThan, code.payload, abi::CHARACTER_COUNT as i64);
                self.either_value(is_ascii, |this| Ok(this.character(code.payload)), slow)?
            }
            _ => {
                return self
                    .inline_math(builtin, intrinsic, arguments)?
                    .map_or_else(|| self.inline_vector(intrinsic, arguments), |result| Ok(Some(result)));
            }
        };
        Ok(Some(result))
    }

    /// For a constant step, and bounds whose distance is an int.
    fn range_count(&mut self, start: Val, end: Val, step: Val) -> Flow<Option<Val>> {
        const LARGEST: i64 = 1 << 60;
        let Some(step) =
            self.builder.as_int(step.payload).filter(|step| (1..LARGEST as u64).contains(&step.unsigned_abs()))
        else {
            return Ok(None);
        };
        let (start, end) = (self.as_whole(start)?, self.as_whole(end)?);
        for bound in [start, end] {
            let shifted = self.builder.with_int(Binary::Add, bound, LARGEST);
            let is_small = self.builder.compare_int(IntCC::UnsignedLessThan, shifted, 2 * LARGEST);
            self.guard(is_small)?;
        }
        let (low, high) = if step > 0 { (start, end) } else { (end, start) };
        let distance = self.builder.binary(Binary::Subtract, high, low);
        let rounded_up = self.builder.with_int(Binary::Add, distance, step.abs() - 1);
        let count = self.builder.with_int(Binary::Divide, rounded_up, step.abs());
        let count = self.builder.with_int(Binary::Max, count, 0);
        Ok(Some(self.tagged(Tag::Int, count)))
    }
}
