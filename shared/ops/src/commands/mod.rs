//! The operations. To add one, write its file and give it a line here.

use crate::command::Command;

macro_rules! register {
    ($($module:ident::$operation:ident,)*) => {
        $(pub mod $module;)*

        /// Every command, in the order of `xldiff --help`.
        pub fn all() -> Vec<Command> {
            vec![$(Command::of::<$module::$operation>(),)*]
        }
    };
}

register! {
    flatten::Flatten,
    compare::Compare,
    trace::Trace,
    check::Check,
    audit::Audit,
    describe::Describe,
    grid::Grid,
    calc::Calc,
    sensitivity::Sensitivity,
    reconcile::Reconcile,
    merge::Merge,
    compact::Compact,
    mask::Mask,
    log::Log,
    blame::Blame,
}
