//! Checks the executable that would be shipped.

const GAME: &str = env!("CARGO_BIN_EXE_game-host-shipped");

#[test]
fn it_runs_far_from_its_scripts() {
    let output = std::process::Command::new(GAME).current_dir(std::env::temp_dir()).output().unwrap();
    assert!(output.stdout.ends_with(b"You won\n"), "{output:?}");
}

#[test]
fn it_has_the_runtime_and_no_compiler() {
    let bytes = std::fs::read(GAME).unwrap();
    let has = |name: &str| bytes.windows(name.len()).any(|window| window == name.as_bytes());
    assert!(has("cog_runtime"), "a stripped executable would prove nothing");
    assert!(!has("cranelift_codegen"));
}
