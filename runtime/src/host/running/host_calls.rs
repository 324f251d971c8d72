//! Calls a host function for a running script, and gives the script its answer, at once or by a later reply.

use super::Running;
use crate::declarations::HostId;
use crate::heap::Ticket;
use crate::host::Core;
use crate::host::callbacks::{Call, Callback};
use crate::host::values::Value;
use crate::world::Unwind;
use std::sync::Arc;

impl Running<'_> {
    /// Queues the replies that have been sent, to run first and in the order they came.
    pub fn take_mail(&mut self) {
        self.take_abandoned();
        let tray = &self.world.home().mail;
        for (call, result) in tray.take().into_iter().rev() {
            self.with(|core| match core.host.open_calls.contains(&call) {
                // The host function that will make the thread wait has not returned yet.
                true => tray.put((call, result)),
                false => core.deliver_reply(call, result),
            });
        }
    }

    /// Goes on for as long as the script does nothing but call the host.
    #[inline(never)]
    pub(super) fn call_host(&mut self, first: HostId) {
        let number = self.with(|core| {
            core.host.last_call += 1;
            *core.host.open_calls.push_mut(core.host.last_call)
        });
        let args = self.with(|core| std::mem::take(&mut core.host.spare_values));
        let (mut call, mut next) =
            (Call { args, world: self.world, number, run: self.run, waits: false, unusual: None }, Some(first));
        while let Some(function) = next {
            let callback = self.with(|core| {
                (0..core.host.arguments.len())
                    .for_each(|index| core.export_onto(core.host.arguments[index], &mut call.args));
                core.host.arguments.clear();
                Arc::as_ptr(&core.host.callbacks[function.index()])
            });
            // SAFETY: the engine's registry never lets go of a callback, and this world keeps the registry alive.
            let Callback::General(callback) = (unsafe { &*callback }) else {
                unreachable!("a leaf is called directly")
            };
            let plain = self.unlocked(|| callback(&mut call));
            if call.args.iter().all(|argument| argument.to_plain().is_some()) {
                call.args.drain(..).for_each(std::mem::forget);
            } else {
                call.args.clear();
            }
            next = self.with(|core| match (call.waits, &call.unusual) {
                (false, None) => core.finish_host_call(plain),
                _ => core.finish_unusual_call(function, &mut call),
            });
        }
        self.with(|core| {
            core.host.open_calls.retain(|open| *open != number);
            core.host.spare_values = call.args;
        });
    }
}

impl Core {
    /// A call that waits is the last under its number.
    fn finish_unusual_call(&mut self, function: HostId, call: &mut Call) -> Option<HostId> {
        match call.unusual.take().unwrap_or(Ok(Value::Null)) {
            Ok(_) if call.waits => self.postpone(call.number),
            result => {
                match result.map_err(|fault| self.explain(function, fault)).and_then(|value| self.import_answer(&value))
                {
                    Ok(value) => return self.finish_host_call(value),
                    Err(unwind) => self.fail_host_call(unwind),
                }
            }
        }
        None
    }

    fn postpone(&mut self, call: u64) {
        if let Some(ticket) = self.postpone_host_call() {
            let root = self.host.roots.add(ticket.to_value());
            self.host.postponed.insert(call, root);
        }
    }

    fn deliver_reply(&mut self, call: u64, result: Result<Value, String>) {
        let Some(root) = self.host.postponed.remove(&call) else { return };
        // The ticket keeps its root until the import, which may collect, is over.
        let outcome =
            result.map_err(|message| Unwind::Error(message.into())).and_then(|value| self.import_answer(&value));
        if let Some(ticket) = Ticket::from_value(self.host.roots.remove(root)) {
            self.answer_ticket(ticket, outcome);
        }
    }
}
