//! What an edit feeds, and how the results that it reaches moved.

use std::collections::HashSet;

use xldiff_diff::{Change, Doubt, Output};
use xldiff_formula::Prefix;

use super::invisible::visible;
use super::text::{counted, shortened};

/// An edit names this many of the results that it reaches.
const MAX_OUTPUTS: usize = 3;
/// A report that must be brief names this many in all.
const MAX_MENTIONED: usize = 12;
/// In characters, so that both values fit one line.
const LONGEST_RESULT: usize = 40;

/// `Net income (Model!AB42)`
pub(crate) fn output_name(output: &Output) -> String {
    let place = format!("{}{}", Prefix::sheet(&output.sheet), output.cell);
    output
        .label
        .as_ref()
        .map_or(place.clone(), |label| format!("{label} ({place})"))
}

/// `535,215 → 499,400`
pub(crate) fn movement(output: &Output, doubt: Option<Doubt>) -> String {
    let shown = |value: &Option<String>| match value.as_deref()? {
        "" => Some("empty".to_owned()),
        value => Some(visible(&shortened(value, LONGEST_RESULT)).into_owned()),
    };
    match (shown(&output.old), shown(&output.new)) {
        (Some(old), Some(new)) if old != new => format!("{old} → {new}"),
        (Some(_), Some(new)) if doubt.is_some() => {
            format!("still {new} as stored, which may be stale")
        }
        (Some(_), Some(new)) => format!("still {new}"),
        (Some(old), None) => format!("was {old}; no result is stored now"),
        (None, Some(new)) => format!("now {new}"),
        (None, None) => "no stored result".to_owned(),
    }
}

/// Words the impact of edit after edit, and gives each result's movement only once.
pub(crate) struct ImpactWriter {
    doubt: Option<Doubt>,
    mentioned: HashSet<String>,
    /// How many results it may mention in all.
    room: usize,
}

impl ImpactWriter {
    pub fn new(doubt: Option<Doubt>, is_brief: bool) -> Self {
        Self {
            doubt,
            mentioned: HashSet::new(),
            room: if is_brief { MAX_MENTIONED } else { usize::MAX },
        }
    }

    /// What an edit feeds, then the results that it reaches. Nothing if it surely feeds nothing.
    pub fn lines(&mut self, change: &Change) -> Vec<String> {
        let Some(impact) = change
            .impact
            .as_deref()
            .filter(|it| it.cells + it.unresolved > 0)
        else {
            return Vec::new();
        };
        let mut head = match (impact.cells, impact.complete) {
            (0, _) => "feeds no cell that can be traced".to_owned(),
            (cells, true) => format!("feeds {}", counted(cells, "cell")),
            (cells, false) => format!("feeds at least {}", counted(cells, "cell")),
        };
        if impact.output_count > impact.outputs.len().min(MAX_OUTPUTS) {
            head += &format!(
                ", {} among them",
                counted(impact.output_count, "final output")
            );
        }
        if impact.unresolved > 0 {
            head += &format!(" ({} unresolved)", counted(impact.unresolved, "formula"));
        }
        let mut lines = vec![head];
        for output in impact.outputs.iter().take(MAX_OUTPUTS) {
            let name = output_name(output);
            if self.mentioned.len() < self.room && self.mentioned.insert(name.clone()) {
                lines.push(format!("reaches {name}: {}", movement(output, self.doubt)));
            }
        }
        lines
    }
}
