//! `xldiff serve` and `xldiff extract`, through real HTTP and real git.

mod access;
mod action;
mod archive;
mod bombs;
mod extract;
mod faults;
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
mod suite;
mod support;
mod waiting;

use server::Server;

/// What the shared suite runs against.
fn deployment() -> Server {
    Server::with(suite::SETTINGS)
}
