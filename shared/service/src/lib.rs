//! The service: its routes, its jobs and their runner. It knows storage only as the traits in
//! [`backend`], so `xldiff serve` and the Lambda functions run the same code.

mod accept;
pub mod backend;
mod failure;
pub mod http;
pub mod job;
mod logging;
mod net;
mod outcome;
pub mod request;
mod runner;
pub mod sandbox;
mod service;
mod settings;
mod share;
mod users;
mod view;

pub use accept::{Caller, NewJob};
pub use logging::start_logging;
pub use net::install_tls;
pub use runner::{MOST_WAITING, Pool, Worker};
pub use service::{Lookups, Service};
pub use settings::{Settings, VERSION};
pub use xldiff_snapshot::folder::Scratch;
