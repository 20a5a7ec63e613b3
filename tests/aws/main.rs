//! The Lambda functions, in a stack that an emulator on loopback creates from `infra/template.yaml`.

mod delivery;
mod drops;
mod stack;
#[allow(
    clippy::needless_borrow,
    reason = "for `xldiff serve`, a deployment is no reference"
)]
#[path = "../service/suite/mod.rs"]
mod suite;
#[allow(dead_code, reason = "the tests of `xldiff serve` use the rest")]
#[path = "../service/support/mod.rs"]
mod support;

use std::sync::LazyLock;

use stack::Stack;

/// One stack for all the tests that leave it whole. It ends with this process.
fn deployment() -> &'static Stack {
    static STACK: LazyLock<Stack> = LazyLock::new(|| Stack::with(suite::SETTINGS));
    &STACK
}

/// For a test of the suite that needs settings of its own.
fn deployment_with(settings: &[(&str, &str)]) -> Stack {
    Stack::with(settings)
}
