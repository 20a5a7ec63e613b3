//! The command line, run as a user runs it.

mod alignment;
mod analyses;
mod compare;
mod contract;
mod flags;
mod git;
mod merged_history;
mod outside_cells;
mod pinned;
mod release;
mod safe_output;
mod snapshots;
mod support;
