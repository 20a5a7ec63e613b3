//! `track`: commits a folder of copies to the Snapshot Repo, as the histories of its workbooks.

mod commit;
mod known;
mod memory;
mod options;
mod placing;
mod scan;
mod settings;
mod tracker;

pub use options::TrackOptions;
pub use tracker::{Tracked, Tracker};
