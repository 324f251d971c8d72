//! Compiles the scripts into the game.

fn main() -> cogc::Result<()> {
    cogc::Build::new().declarations_file("../scripts/host.cogd").script("../scripts/arena.cog").compile()
}
