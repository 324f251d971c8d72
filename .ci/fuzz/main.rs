//! Gives libFuzzer's inputs to the target that `COG_FUZZ_TARGET` names. Start it with `run`, beside this file.

#![no_main]

#[path = "../../tests/embedding/formats/envelope.rs"]
mod envelope;
#[path = "../../tests/embedding/fuzzing/targets.rs"]
mod targets;

use std::path::Path;
use std::sync::LazyLock;

static TARGET: LazyLock<&targets::Target> = LazyLock::new(|| {
    let name = std::env::var("COG_FUZZ_TARGET").unwrap_or_default();
    targets::ALL.iter().find(|target| target.name == name).expect("COG_FUZZ_TARGET should name a target")
});

libfuzzer_sys::fuzz_target!(
    init: {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        for (index, sample) in (TARGET.samples)(&here.join("../..")).iter().enumerate() {
            std::fs::write(here.join(format!("corpus/{}/sample-{index}", TARGET.name)), sample).unwrap();
        }
    },
    |input: &[u8]| {
        (TARGET.run)(input);
    }
);
