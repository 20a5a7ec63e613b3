//! One thing that differs in an object or a format, and a sentence about several.

use serde::{Deserialize, Serialize};
use xldiff_snapshot::Fields;

use super::names::Action;

/// A sentence names this many fields, and counts the rest.
const MAX_FIELDS_IN_SENTENCE: usize = 6;
/// In characters: about a line of a terminal.
const LONGEST_VALUE: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldChange {
    pub field: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl FieldChange {
    pub fn new(field: impl Into<String>, old: Option<String>, new: Option<String>) -> Self {
        Self {
            field: field.into(),
            old,
            new,
        }
    }
}

/// Two long values are shown from just before where they part.
fn excerpts(old: &str, new: &str) -> [String; 2] {
    let common = old
        .chars()
        .zip(new.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let is_long = [old, new]
        .iter()
        .any(|text| text.chars().nth(LONGEST_VALUE).is_some());
    let skipped = if is_long {
        common.saturating_sub(LONGEST_VALUE / 4)
    } else {
        0
    };
    [old, new].map(|text| {
        let shown: String = text.chars().skip(skipped).take(LONGEST_VALUE).collect();
        let (before, after) = (
            skipped > 0,
            text.chars().nth(skipped + LONGEST_VALUE).is_some(),
        );
        format!(
            "{}{shown}{}",
            if before { "…" } else { "" },
            if after { "…" } else { "" }
        )
    })
}

/// Excel opens a note with its author's name on a line of its own.
fn on_one_line(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|it| !it.is_empty());
    Vec::from_iter(lines).join(" ")
}

/// Whether a field holds a hash of something that has no words. No person is shown one.
fn is_hash(field: &str) -> bool {
    let mut words = field.split(' ');
    field == "formatting" || words.any(|word| word.starts_with("sha256"))
}

fn hashed_thing(field: &str) -> &str {
    if field == "formatting" {
        field
    } else {
        "content"
    }
}

/// `title: Q2 → Q3; columns added: Region`
pub(super) fn sentence(fields: &[FieldChange], action: Action) -> Option<String> {
    let is_one_sided = matches!(action, Action::Added | Action::Removed);
    // Of an object that was added or removed, a hash says nothing.
    let fields = Vec::from_iter(
        fields
            .iter()
            .filter(|it| !(is_one_sided && is_hash(&it.field))),
    );
    let clause = |FieldChange { field, old, new }: &FieldChange| {
        // In JSON the list of a chart's series has been `seriess` since the first release.
        let field = field.replacen("seriess", "series", 1);
        let suffix = if action == Action::Added {
            " added"
        } else {
            " removed"
        };
        let field = field
            .strip_suffix(suffix)
            .filter(|_| is_one_sided)
            .unwrap_or(&field);
        let [before, after] = [old, new].map(|text| on_one_line(text.as_deref().unwrap_or("none")));
        let [before, after] = excerpts(&before, &after);
        match (old, new) {
            _ if is_hash(field) => format!("{} changed", hashed_thing(field)),
            (None, _) if is_one_sided || field.ends_with("s added") => format!("{field}: {after}"),
            (_, None) if is_one_sided || field.ends_with("s removed") => {
                format!("{field}: {before}")
            }
            _ if old == new => format!("{field}: still {after}, though its cells moved"),
            _ => format!("{field}: {before} → {after}"),
        }
    };
    let mut clauses: Vec<String> = fields
        .iter()
        .take(MAX_FIELDS_IN_SENTENCE)
        .copied()
        .map(clause)
        .collect();
    if fields.len() > clauses.len() {
        clauses.push(format!("and {} more", fields.len() - clauses.len()));
    }
    (!clauses.is_empty()).then(|| clauses.join("; "))
}

/// `title: Q3; legend: right`
pub fn describe_fields(fields: &Fields) -> Option<String> {
    let fields = fields
        .iter()
        .map(|it| FieldChange::new(&it.key, None, Some(it.value.as_str().to_owned())));
    sentence(&Vec::from_iter(fields), Action::Added)
}
