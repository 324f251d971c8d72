//! The game during development: scripts are read from disk and compiled as it runs.

use cogc as cog;

#[path = "../game.rs"]
mod game;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR"))?;
    let engine = cog::Engine::new();
    println!("{}", game::play(&engine)?.join("\n"));
    Ok(())
}

#[test]
fn it_plays_and_the_declarations_file_is_current() -> cog::Result<()> {
    let engine = cog::Engine::new();
    assert_eq!(game::play(&engine)?, game::EXPECTED);
    assert_eq!(engine.declarations(), include_str!("../scripts/host.cogd"));
    Ok(())
}
