//! `xldiff serve` and `xldiff extract`, through real HTTP and real git.

mod access;
mod action;
mod archive;
mod bombs;
mod extract;
mod faults;
#[cfg(target_os = "linux")]
mod fence;
mod grafts;
mod issuer;
mod limits;
mod load;
mod mcp;
#[path = "../cli/pinned.rs"]
mod pinned;
mod pushes;
mod release;
mod remotes;
mod serve;
mod server;
mod sign_off;
mod suite;
mod support;
mod undoing;
mod waiting;
mod watch;

use server::Server;

/// What the shared suite runs against.
fn deployment() -> Server {
    Server::with(suite::SETTINGS)
}

/// For a test of the suite that needs settings of its own.
fn deployment_with(settings: &[(&str, &str)]) -> Server {
    Server::with(settings)
}
