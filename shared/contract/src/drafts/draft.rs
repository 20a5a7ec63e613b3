//! One rule that a workbook suggests.

use serde_json::Value as Json;

pub struct Draft {
    /// Such as `Orders Amount`. It is the same for next month's workbook.
    pub name: String,
    pub title: String,
    /// A contract with this one rule.
    pub contract: Json,
    /// Of a row rule.
    pub formula: Option<String>,
    /// What only a person can say about it.
    pub questions: Vec<String>,
}
