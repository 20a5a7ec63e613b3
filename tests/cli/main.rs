//! The command line, run as a user runs it.

mod analyses;
mod compare;
mod contract;
mod git;
mod outside_cells;
mod snapshots;
mod support;
