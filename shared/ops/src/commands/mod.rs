//! The commands. To add one, write its file and give it a line here.

use crate::any_command::AnyCommand;

mod diff_options;

pub use diff_options::DiffOptions;

macro_rules! register {
    ($($module:ident::$command:ident,)*) => {
        $(pub mod $module;)*

        /// Every command, in the order of `xldiff --help`.
        pub fn all() -> Vec<AnyCommand> {
            vec![$(AnyCommand::of::<$module::$command>(),)*]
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
    read::Read,
    grid::Grid,
    order::Order,
    calc::Calc,
    sensitivity::Sensitivity,
    reconcile::Reconcile,
    edit::Edit,
    merge::Merge,
    compact::Compact,
    mask::Mask,
    log::Log,
    blame::Blame,
}
