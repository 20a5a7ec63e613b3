//! The version of the analyses' JSON.

/// It is raised only when a field goes or changes its meaning.
pub const SCHEMA_VERSION: u32 = 1;
