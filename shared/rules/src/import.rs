//! Takes rules from outside, such as a colleague's or a language model's: all of a batch, or none.

use serde_json::{Value, json};
use xldiff_contract::read_yaml;

use crate::error::{Refusal, Result};
use crate::leaks;
use crate::rule::{Rule, Written, slug};

/// A rule comes in as a draft, whatever it says of itself.
const RECORDS: [&str; 3] = ["verification", "reviews", "publication"];

/// The text is one rule, a list of rules, or a contract. `name` is its file's, without the extension.
/// No refusal repeats an amount or an identifier.
pub fn import(name: &str, text: &str) -> Result<Vec<Rule>> {
    let whole: Value = read_yaml(text).map_err(|why| match leaks::in_text(&why) {
        Some(_) => Refusal::of("it is not valid YAML"),
        None => Refusal(why),
    })?;
    let is_contract = ["tables", "balances", "roll_forwards"]
        .iter()
        .any(|key| whole.get(key).is_some());
    let mut entries = match whole {
        Value::Array(entries) => entries,
        contract if is_contract => {
            let title = contract["description"].as_str().unwrap_or(name);
            vec![
                json!({"id": slug(name), "title": title, "owner": contract["owner"], "contract": contract}),
            ]
        }
        Value::Object(mut rule) => {
            rule.entry("id").or_insert(slug(name).into());
            vec![rule.into()]
        }
        _ => Vec::new(),
    };
    if entries.is_empty() {
        return Err(Refusal::of("it holds no rule"));
    }
    let mut found = Vec::new();
    for (number, entry) in (1..).zip(&mut entries) {
        entry
            .as_object_mut()
            .into_iter()
            .for_each(|keys| keys.retain(|key, _| !RECORDS.contains(&&**key)));
        found.extend(
            leaks::in_value(entry, "")
                .iter()
                .map(|leak| format!("rule {number}, {leak}")),
        );
    }
    if !found.is_empty() {
        return Err(Refusal(format!(
            "it holds data, which does not belong in a rule: {}",
            found.join("; ")
        )));
    }
    let numbered =
        |(number, entry)| rule(entry).map_err(|why| Refusal(format!("rule {number}: {why}")));
    (1..).zip(entries).map(numbered).collect()
}

fn rule(mut entry: Value) -> Result<Rule> {
    let id = entry
        .as_object_mut()
        .and_then(|keys| keys.shift_remove("id"));
    let written: Written = serde_json::from_value(entry).map_err(Refusal::of)?;
    let id = id
        .as_ref()
        .and_then(Value::as_str)
        .map_or_else(|| slug(&written.title), String::from);
    Rule::new(&id, &written)
}
