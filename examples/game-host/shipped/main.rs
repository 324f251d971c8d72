//! The game as it ships: `build.rs` compiled its scripts, and there is no compiler in it.

use cog_runtime as cog;

#[path = "../game.rs"]
mod game;

fn main() -> cog::Result<()> {
    let engine = cog::Engine::linked(cog::linked_scripts!());
    println!("{}", game::play(&engine)?.join("\n"));
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn it_plays_far_from_its_scripts_without_writable_code() -> cog::Result<()> {
    std::env::set_current_dir(std::env::temp_dir()).unwrap();
    let engine = cog::Engine::linked(cog::linked_scripts!());
    assert_eq!(game::play(&engine)?, game::EXPECTED);
    for mapping in std::fs::read_to_string("/proc/self/maps").unwrap().lines() {
        let columns: Vec<&str> = mapping.split_whitespace().collect();
        let (is_code, is_writable, has_name) = (columns[1].contains('x'), columns[1].contains('w'), columns.len() > 5);
        assert!(!is_code || (has_name && !is_writable), "{mapping}");
    }
    Ok(())
}

#[test]
fn it_has_the_runtime_and_no_compiler() {
    let bytes = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    // The names are put together here, or this test's own text would be found.
    let has = |words: [&str; 2]| {
        let name = words.join("_");
        bytes.windows(name.len()).any(|window| window == name.as_bytes())
    };
    assert!(has(["cog", "runtime"]), "a stripped executable would prove nothing");
    assert!(!has(["cranelift", "codegen"]));
}
