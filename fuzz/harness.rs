//! Joins libFuzzer to the targets, which live with the tests so that `cargo test` runs them too.

#[path = "../shared/workbook/tests/support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;

pub use support::fuzzing::Target;

/// Writes a target's seeds where libFuzzer will look for them.
pub fn prepare(target: &Target) {
    // Handing each input to another thread would take longer than reading it.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global().unwrap();

    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let folder = corpus.join(target.name);
    fs::create_dir_all(&folder).unwrap();
    for (number, seed) in (target.seeds)().iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
    }
}

/// The fuzz target that has the name of the binary.
#[macro_export]
macro_rules! target {
    () => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::prepare($crate::Target::named(env!("CARGO_BIN_NAME"))),
            |input: &[u8]| ($crate::Target::named(env!("CARGO_BIN_NAME")).run)(input)
        );
    };
}
