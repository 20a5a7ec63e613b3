//! `rules list`

use serde_json::{Value, json};
use xldiff_rules::Listing;

use super::registry::Registry;
use crate::error::Result;

/// Show each rule's status, its state, and what keeps it from being reused
#[derive(clap::Args)]
pub struct List {
    /// Only these rules
    #[arg(value_name = "RULE")]
    pub rules: Vec<String>,
    /// Only the rules in this state
    #[arg(long, value_parser = ["draft", "in_review", "rejected", "approved", "published", "deprecated"])]
    pub state: Option<String>,
    /// Only the rules with this status
    #[arg(long, value_parser = ["unverified", "verified", "failed"])]
    pub status: Option<String>,
}

impl List {
    pub fn run(self, registry: &Registry) -> Result<Listing> {
        let fits =
            |wanted: &Option<String>, own: Value| wanted.as_ref().is_none_or(|it| own == **it);
        let mut rules = Vec::from_iter(
            registry
                .select(&self.rules)?
                .into_iter()
                .map(|it| &registry.rules[it]),
        );
        rules.retain(|rule| {
            fits(&self.state, json!(rule.state())) && fits(&self.status, json!(rule.status()))
        });
        Ok(Listing::of_rules(&rules))
    }
}
