//! Builds a script for another platform and runs it there. `tools/test-target` sets the variables that say which:
//!
//! ```text
//! COG_TARGET           its triple
//! COG_TARGET_RUNTIME   the runtime's archive for it
//! COG_TARGET_RUNNER    the command that runs its executables, such as `wine`
//! ```

use super::process::{Outcome, cogc, execute};
use super::script::Script;
use std::path::Path;
use std::process::Command;

/// Enough for most scripts to be caught with threads that are waiting.
const FRAMES_BEFORE_SAVING: &str = "2";

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run this test with tools/test-target"))
}

/// The flags for `cogc build`.
pub fn flags() -> [String; 4] {
    ["--target".to_owned(), setting("COG_TARGET"), "--runtime".to_owned(), setting("COG_TARGET_RUNTIME")]
}

pub fn runner(program: &Path) -> Command {
    let runner = setting("COG_TARGET_RUNNER");
    let mut words = runner.split_whitespace().map(Path::new).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

/// The program must print the same and save the same bytes there as its script does when built for this machine.
pub fn compare_saves(script: &Script, path: &Path, program: &Path) -> Result<(), String> {
    let save = program.with_file_name("slot");
    let saving = |command: &mut Command| -> Result<(Outcome, Option<Vec<u8>>), String> {
        if !script.run_flags.iter().any(|flag| flag == "--frames") {
            command.args(["--frames", FRAMES_BEFORE_SAVING]);
        }
        let outcome =
            execute(command.current_dir(program.with_file_name("")).args(["--save", "slot"]).args(&script.run_flags))?;
        let bytes = std::fs::read(&save).ok();
        let _ = std::fs::remove_file(&save);
        Ok((outcome, bytes))
    };
    // Not `cogc run`: its saves mean the same, but keep locals that specialised code has no more use for.
    let native = program.with_file_name("native");
    execute(cogc().arg("build").arg(path).arg("-o").arg(&native).args(&script.build_flags))?;
    let (here, saved_here) = saving(&mut Command::new(native))?;
    let (there, saved_there) = saving(&mut runner(program))?;
    if there != here {
        return Err(format!("there it gave {there:?}, and here {here:?}"));
    }
    if saved_here.is_none() && here.status == 0 {
        return Err("it wrote no save".to_owned());
    }
    if saved_there != saved_here {
        let [there, here] = [saved_there, saved_here].map(Option::unwrap_or_default);
        let same = there.iter().zip(&here).take_while(|(a, b)| a == b).count();
        return Err(format!("its save of {} bytes differs from this one's {} at byte {same}", there.len(), here.len()));
    }
    Ok(())
}
