//! The only use of the compiler.

use cog_runtime::Engine;

pub(crate) fn engine() -> Engine {
    cogc::keep_jit_linked();
    Engine::new()
}
