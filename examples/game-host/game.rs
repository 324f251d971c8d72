//! The host. It is the same whether its scripts are compiled as it runs or were built into it.

use super::cog::{Array, Engine, Result};
use std::sync::{Arc, Mutex};

/// From the folder of either crate.
const SCRIPT: &str = "../scripts/arena.cog";

/// Plays ten frames, and gives what was shown.
pub fn play(engine: &Engine) -> Result<Vec<String>> {
    let tracked: Arc<Mutex<Vec<Array>>> = Arc::default();
    let shown: Arc<Mutex<Vec<String>>> = Arc::default();

    let (keep, screen) = (Arc::clone(&tracked), Arc::clone(&shown));
    engine.constant("GOAL_LINE", 100)?;
    engine.typed_function(
        "/// Has the engine move this position every frame.\nfn track(position)",
        move |position: Array| keep.lock().unwrap().push(position),
    )?;
    engine.typed_function("fn hud.show!(text)", move |text: String| screen.lock().unwrap().push(text))?;
    engine.typed_leaf("fn ground_height(x: float) -> float", |x: f64| x / 8.0)?;

    let script = engine.load(SCRIPT)?;
    for _ in 0..10 {
        for position in tracked.lock().unwrap().iter() {
            let mut position = position.write()?;
            for (axis, speed) in [25.0, 1.0].into_iter().enumerate() {
                position[axis] = (position[axis].to::<f64>().unwrap_or_default() + speed).into();
            }
        }
        engine.world().step(1.0 / 60.0)?;
    }

    let verdict = script.typed_function::<(i64,), String>("verdict")?.call((2,))?;
    let mut lines = shown.lock().unwrap().clone();
    lines.push(format!("You {verdict}"));
    Ok(lines)
}

#[cfg(test)]
pub const EXPECTED: [&str; 4] =
    ["Kick-off", "Goal in frame 4, at height 0.5", "Goal in frame 8, at height 1", "You won"];
