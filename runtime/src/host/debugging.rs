//! How `cogc::DebugServer` reaches a world. Each of these waits until no script code is running.

use super::Core;
use super::world::World;
use crate::inspect::Debugger;

#[doc(hidden)]
impl World {
    pub fn attach_debugger(&self, debugger: Box<dyn Debugger>) -> Result<(), String> {
        self.home().access(|core| core.attach_debugger(debugger))
    }

    pub fn call_idle_debugger(&self) {
        self.home().access(Core::call_idle_debugger);
    }

    pub fn detach_debugger(&self) {
        self.home().access(Core::detach_debugger);
    }

    pub fn has_compiler(&self) -> bool {
        self.host().linked.is_none()
    }
}
