//! Keeps the targets of `.ci/fuzz/run` working. What a fuzzer finds becomes a test of its own, beside its subject.

mod targets;

use super::formats::envelope;
use std::path::Path;

/// A target that refused everything would find nothing, however long it ran.
#[test]
fn each_target_takes_its_samples_and_survives_damaged_ones() {
    for target in targets::ALL {
        let samples = (target.samples)(Path::new(env!("CARGO_MANIFEST_DIR")));
        let mut taken = 0;
        for sample in samples.iter().step_by(samples.len().div_ceil(8)) {
            taken += usize::from((target.run)(sample));
            (target.run)(&sample[..sample.len() * 2 / 3]);
        }
        assert!(taken > 0, "{}", target.name);
    }
}
