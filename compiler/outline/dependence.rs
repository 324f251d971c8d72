//! What a computed first value depends on, so that a reload works it out again only if that has been edited.
//!
//! That is the constants that it reads and the functions that it runs. It is not the classes that it makes, nor the
//! functions that it only keeps: those take on an edit by themselves.

use super::Outliner;
use super::digest::Digest;
use crate::ir::{FunctionId, FunctionKind, LayoutKind, Op, Operand};
use cog_runtime::image::FirstValue;
use rustc_hash::FxHashSet;

impl Outliner<'_> {
    /// The digest of the function alone, and the others that it depends on.
    pub(super) fn dependence(&self, id: FunctionId) -> (Digest, Vec<FunctionId>) {
        let (function, mut digest, mut used) = (&self.program.functions[id.index()], Digest(0), Vec::new());
        let mut runs_values = None;
        for (_, op) in function.ops() {
            // Registers shift when a field is added before this one, and a call's context and defaults are its callee's affair.
            let operands = op.operands().into_iter().skip(matches!(op, Op::Call { .. }).into());
            digest = operands.fold(digest.and(self.label(op)), |digest, operand| match operand {
                _ if self.is_unset(operand) => digest,
                Operand::Constant(id) => digest.and(self.constant_digest(id)),
                Operand::Reg(_) => digest.and(false),
            });
            match *op {
                Op::GetSlot { layout, slot, .. } if self.outline.layout(layout).kind == LayoutKind::State => {
                    let field = &self.outline.layout(layout).fields[slot as usize];
                    match field.first {
                        _ if !field.is_constant => {}
                        Some(FirstValue::Computed { function, .. }) => used.push(function),
                        _ => digest = digest.and(field.digest),
                    }
                }
                Op::Call { function, .. } => used.push(function),
                Op::NewFunction { function, .. } if *runs_values.get_or_insert_with(|| self.runs_values(id)) => {
                    used.push(function)
                }
                _ => {}
            }
        }
        used.retain(|callee| self.outline.function(*callee).kind != FunctionKind::Constructor);
        if function.signature.kind != FunctionKind::TopLevel {
            digest = digest.and(self.outline.function(id).digest);
        }
        (digest, used)
    }

    /// Whether it, or a function that it calls by name, calls a function value or gives one to `map` or its kin.
    fn runs_values(&self, first: FunctionId) -> bool {
        let (mut pending, mut seen) = (vec![first], FxHashSet::default());
        while let Some(id) = pending.pop() {
            for (_, op) in self.program.functions[id.index()].ops() {
                match *op {
                    Op::CallValue { .. } | Op::CallMethod { on_array: Some(_), .. } => return true,
                    Op::Call { function, .. } if seen.insert(function) => pending.push(function),
                    _ => {}
                }
            }
        }
        false
    }
}
