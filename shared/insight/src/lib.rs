//! What a snapshot tells beyond its content. All of it is read-only.
//!
//! [`compare`] is the diff with each edit's impact. [`trace`], [`check`], [`audit`] and [`describe`]
//! each give a value that serialises to the JSON of the subcommand and the job of that name.

mod audit;
mod calculation;
mod check;
mod contract;
mod dependencies;
mod describe;
mod finding;
mod impact;
mod inputs;
mod likeness;
mod links;
mod locate;
mod named_outputs;
mod outputs;
mod place;
mod schema;
mod sensitivity;
mod settings;
mod tables;
mod template;
mod trace;
mod truth;
mod yaml;

pub use audit::{Audit, Part, Saving, SheetAudit, StyleAudit, audit};
pub use calculation::{
    CalcError, CalcOptions, CalcSummary, Calculation, Cause, CellResult, Digest, ReasonCount,
    ShownCell, calculate, typed_content,
};
pub use check::{Check, check, new_findings};
pub use contract::{Contract, ContractError, Draft, Drafts, Trial, draft_rules};
pub use dependencies::Dependency;
pub use describe::{Chunk, ChunkKind, Description, Flow, Item, Passage, SheetOutline, describe};
pub use finding::{Finding, Rule, Severity};
pub use impact::{compare, compare_outputs, reconcile};
pub use likeness::{Sketch, renames};
pub use links::{
    LinkCache, LinkMap, LinkStatus, StaleValue, Target, Targets, Verdict, WorkbookLink, link_caches,
};
pub use locate::{PlaceError, locate};
pub use outputs::{KeyOutput, key_outputs};
pub use place::Spot;
pub use schema::SCHEMA_VERSION;
pub use sensitivity::{InputEffect, NamedCell, OutputSensitivity, Sensitivity, sensitivity};
pub use settings::{Settings, SettingsError, SettingsFile, followed, is_address, propose};
pub use template::{InputCells, Template};
pub use trace::{Direction, Node, NodeKind, Trace, TraceOptions, Unresolved, trace};
pub use xldiff_calc::{Scalar, Status};
pub use yaml::read as read_yaml;
