//! A thrifty plan's gate at the start of a function: it calls the function's own specialised body, rather than repeat it.

use super::{Dead, Flow, Pass};
use crate::ir::{Pc, Reg, Tags};
use crate::predict::Ty;
use crate::ssa::{Binary, Body, End, IntCC};
use cog_runtime::abi;

/// The operation after `Enter` and `Start`.
pub(super) const BODY: Pc = Pc(2);

impl Pass<'_> {
    /// The gate's frame has been loaded. The callee takes the call over, so this frame is never saved.
    pub(super) fn forward(&mut self) -> Flow {
        let Some((frame, _)) = self.gate_frame else { return Err(Dead) };
        let count = self.frame.function.signature.parameters as usize + 1;
        let (function, arguments) = (self.frame.id, self.env.registers[..count].to_vec());
        let (id, parts) = self.pass_to_body(function, arguments)?;
        // Generic code has paid for the call. Paying twice, a thread with one unit at a time would never get in.
        let fuel = self.builder.load(Body::WORLD, abi::FUEL);
        let refunded = self.builder.with_int(Binary::Add, fuel, 1);
        self.builder.store(Body::WORLD, abi::FUEL, refunded);

        let (status, usual) = self.call_body(id, parts);
        let is_usual = self.builder.compare_int(IntCC::Equal, status, abi::RETURNED as i64);
        let result = self.either_value(
            is_usual,
            |_| Ok(usual),
            |this| {
                let has_returned = this.builder.compare_int(IntCC::NotEqual, status, abi::UNWINDING as i64);
                this.unless(has_returned, |this| {
                    this.builder.end(End::Return(vec![status]));
                    Err(Dead)
                })?;
                Ok(this.load_result(Tags::ANY, Ty::UNKNOWN))
            },
        )?;
        self.store_all(frame, Reg(0).index(), &[result]);
        let returned = self.builder.int(abi::RETURNED as i64);
        self.builder.end(End::Return(vec![returned]));
        Err(Dead)
    }

    /// Hands a call to generic code beyond its gate, which might lead back here.
    pub(super) fn bridge(&mut self) -> Flow {
        self.run(Ok(()), Pc(0), BODY)?;
        self.leave_for(BODY)
    }
}
