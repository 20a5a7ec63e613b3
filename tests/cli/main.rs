//! The command line, run as a user runs it.

mod alignment;
mod analyses;
mod approving;
mod calc;
mod compact;
mod compare;
mod contract;
mod edit;
mod edit_lists;
mod edit_typing;
mod excel_report;
mod flags;
mod folders;
mod git;
#[cfg(feature = "server")]
mod guide;
mod layers;
mod links;
mod manual;
mod mask;
mod merge;
mod merge_in_git;
#[cfg(unix)]
mod merge_judged;
mod merged_history;
mod outside_cells;
mod periods;
mod pinned;
mod redact;
mod release;
mod row_rules;
mod rules;
mod safe_output;
mod secrets;
mod settings;
mod snapshots;
mod support;
#[cfg(feature = "server")]
mod track;
