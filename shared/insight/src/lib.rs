//! What a snapshot tells beyond its content. All of it is read-only, and nothing is computed.
//!
//! [`compare`] is the diff with each edit's impact. [`trace`], [`check`], [`audit`] and [`describe`]
//! each give a value that serialises to the JSON of the subcommand and the job of that name.

mod audit;
mod check;
mod contract;
mod dependencies;
mod describe;
mod impact;
mod place;
mod trace;

pub use audit::{Audit, Part, Saving, SheetAudit, StyleAudit, audit};
pub use check::{Check, Finding, Rule, Severity, check};
pub use contract::{Contract, ContractError};
pub use dependencies::Dependency;
pub use describe::{Chunk, ChunkKind, Description, Flow, Item, SheetOutline, describe};
pub use impact::compare;
pub use place::{PlaceError, Spot, locate};
pub use trace::{Direction, Node, NodeKind, Trace, TraceOptions, Unresolved, trace};

/// Of the JSON of every analysis.
pub const SCHEMA_VERSION: u32 = 1;
