//! The commands that work on the records of a Snapshot Repo: `status`, `approve`, `evidence` and
//! `configure`. Only a front end that can reach such a repo offers them.

pub mod approve;
mod assess;
pub mod configure;
pub mod evidence;
mod packing;
mod recorded;
mod report;
pub mod status;
mod verify;
mod versions;

pub use recorded::Recorded;
pub use versions::Versions;

use crate::AnyCommand;

/// Adds these commands to some others.
pub fn with_sign_off(mut commands: Vec<AnyCommand>) -> Vec<AnyCommand> {
    commands.extend([
        AnyCommand::of::<status::Status>(),
        AnyCommand::of::<approve::Approve>(),
        AnyCommand::of::<evidence::Evidence>(),
        AnyCommand::of::<configure::Configure>(),
    ]);
    commands
}
