//! Calls whose callee is only known when they run.
//!
//! The caller has put the callee or the receiver at the start of a new frame, and the arguments
//! after it. The result is left at the start of that frame.

use super::GenericBody;
use crate::abi::{MAX_ARGUMENTS, RETURNED, UNWINDING};
use crate::guess::wrong_count;
use crate::heap::Value;
use crate::image::{FunctionId, FunctionKind, Pc, Signature, TextId};
use crate::ops::Callee;
use crate::tag::Tag;
use crate::world::{Outcome, Unwind, World, fail};

/// What every function's entry points to until its first call.
pub(super) unsafe extern "C" fn compile_and_run(world: *mut World, frame: *mut Value, resume: u64) -> u64 {
    let function = FunctionId((resume >> 32) as u32);
    // SAFETY: the calling contract; and `Code::new` promises that the code is this function's generic body.
    unsafe {
        let code = match (*world).machine.body_of(function) {
            Ok(code) => std::mem::transmute::<*mut u8, GenericBody>(code.0.as_ptr()),
            Err(why) => {
                (*world).begin_unwinding(Unwind::Error(why.into()));
                (*world).save_frame(function, frame, Pc(resume as u32));
                return UNWINDING;
            }
        };
        (*world).machine.entries.items_mut()[function.index()].code = code;
        code(world, frame, resume)
    }
}

impl Signature {
    pub(crate) fn check_count(&self, count: usize) -> Outcome<()> {
        if count >= self.required as usize && (self.variadic || count <= self.parameters as usize) {
            return Ok(());
        }
        let name = if self.kind == FunctionKind::Lambda { "the function" } else { &self.name };
        let most = (!self.variadic).then_some(self.parameters as usize);
        fail!("{}", wrong_count(name, self.required as usize, most, count))
    }
}

impl World {
    /// # Safety
    /// `frame` meets the calling contract, and starts with the callee and `count` arguments.
    #[inline]
    pub(super) unsafe fn call_value(&mut self, frame: *mut Value, count: usize) -> Outcome<u64> {
        // SAFETY: the caller's promise.
        unsafe {
            let Some((function, context)) = frame.read().as_callable() else {
                return fail!("cannot call {}", self.describe(frame.read()));
            };
            frame.write(context);
            self.call_function(function, frame, count)
        }
    }

    /// # Safety
    /// As for `call_value`, with the receiver in place of the callee.
    #[inline]
    pub(super) unsafe fn call_method(
        &mut self,
        frame: *mut Value,
        count: usize,
        name: TextId,
        on_array: Option<FunctionId>,
    ) -> Outcome<u64> {
        // SAFETY: the caller's promise.
        unsafe {
            let receiver = frame.read();
            let callee = match on_array {
                Some(function) if receiver.tag() == Tag::Array => Callee::Method(function),
                _ => self.callee(receiver, name)?,
            };
            match callee {
                Callee::Method(function) => self.call_function(function, frame, count),
                Callee::Value(value) if value.as_callable().is_none() => {
                    fail!("cannot call '{}': it holds {}", self.text(name).as_str(), self.describe(value))
                }
                Callee::Value(value) => {
                    frame.write(value);
                    self.call_value(frame, count)
                }
                Callee::Host(method) => {
                    frame.write(self.call_host_method(method, std::slice::from_raw_parts(frame, count + 1))?);
                    Ok(RETURNED)
                }
                Callee::Builtin(builtin) => {
                    builtin.row().check_count(count)?;
                    frame.write(builtin.run(self, std::slice::from_raw_parts(frame, count + 1))?);
                    Ok(RETURNED)
                }
            }
        }
    }

    /// # Safety
    /// As for `call_value`, with the function's context in place of the callee.
    #[inline]
    unsafe fn call_function(&mut self, function: FunctionId, frame: *mut Value, count: usize) -> Outcome<u64> {
        if self.machine.entries.items()[function.index()].parameters != count as u64 {
            let signature = &self.image.function(function).signature;
            signature.check_count(count)?;
            assert!((signature.parameters as usize) < MAX_ARGUMENTS);
            // SAFETY: `count` arguments are set, and there is room for `MAX_ARGUMENTS` values past any frame.
            unsafe {
                if signature.variadic {
                    let all = self.heap.array_of((1..=count).map(|index| frame.add(index).read()))?;
                    frame.add(1).write(all.into());
                } else {
                    (count + 1..=signature.parameters as usize).for_each(|index| frame.add(index).write(Value::UNSET));
                }
            }
        }
        // SAFETY: the frame now holds the context and one value for each parameter.
        Ok(unsafe { self.run_generic(function, frame, Pc(0)) })
    }
}
