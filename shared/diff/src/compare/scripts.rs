//! VBA modules and queries, as diffs of their code.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_snapshot::{Script, ScriptKind, Snapshot};

use crate::limits::{Limit, Limits};
use crate::model::{Action, FieldChange, Operation, ScriptEdit};

/// Whether three quarters of the lines of each are in the other.
fn is_mostly(old: &Script, new: &Script) -> bool {
    let [old, new] = [old, new].map(|script| BTreeSet::from_iter(script.body()));
    4 * old.intersection(&new).count() >= 3 * old.len().max(new.len())
}

/// A line of VBA with its identifiers in lower case. Strings and comments keep theirs.
fn with_plain_identifiers(line: &str) -> String {
    let (mut in_string, mut in_comment) = (false, line.trim_start().starts_with("Rem "));
    let fold = |c: char| {
        in_string ^= c == '"' && !in_comment;
        in_comment |= c == '\'' && !in_string;
        if in_string || in_comment {
            c
        } else {
            c.to_lowercase().next().unwrap_or(c)
        }
    };
    line.chars().map(fold).collect()
}

pub(crate) fn compare(old: &Snapshot, new: &Snapshot, limits: &Limits) -> Vec<Operation> {
    let key = |script: &Script| (script.kind == ScriptKind::Query, script.name.to_lowercase());
    let mut olds: BTreeMap<_, &Script> = old
        .scripts
        .iter()
        .map(|script| (key(script), script))
        .collect();
    let mut pairs: Vec<_> = new
        .scripts
        .iter()
        .map(|script| (olds.remove(&key(script)), Some(script)))
        .collect();
    const MAX_TRIES: usize = 10_000;
    let mut tries = 0;
    for before in olds.into_values() {
        let mut is_renamed = |after: &Script| {
            tries += 1;
            limits.allow(Limit::RenamedScripts, tries <= MAX_TRIES)
                && after.kind == before.kind
                && after.has_code()
                && is_mostly(before, after)
        };
        match pairs
            .iter_mut()
            .find(|(old, new)| old.is_none() && new.is_some_and(&mut is_renamed))
        {
            Some(pair) => pair.0 = Some(before),
            None => pairs.push((Some(before), None)),
        }
    }
    let same_project = old.vba_project == new.vba_project;
    pairs
        .into_iter()
        .filter_map(|(old, new)| operation(old, new, same_project))
        .collect()
}

fn operation(old: Option<&Script>, new: Option<&Script>, same_project: bool) -> Option<Operation> {
    let script = new.or(old)?;
    let is_query = script.kind == ScriptKind::Query;
    let [before, after] = [old, new].map(|side| {
        side.and_then(|script| script.code.as_deref())
            .unwrap_or_default()
    });
    let is_unreadable = [old, new]
        .iter()
        .flatten()
        .any(|script| script.code.is_none());
    let mut fields: BTreeMap<&str, [Option<String>; 2]> = BTreeMap::new();
    for (side, script) in [old, new].into_iter().enumerate() {
        for field in script.iter().flat_map(|script| script.fields.iter()) {
            fields.entry(&field.key).or_default()[side] = Some(field.value.to_string());
        }
    }
    fields.retain(|_, [old, new]| old != new);
    // Each sheet has a module, with or without code, and it comes and goes with the sheet.
    let is_bare =
        matches!(script.kind, ScriptKind::Sheet | ScriptKind::Workbook) && !script.has_code();
    let action = match (old, new) {
        (None, _) | (_, None) if is_bare => return None,
        (None, _) => Action::Added,
        (_, None) => Action::Removed,
        (Some(old), Some(new)) if old.name != new.name && old.body().eq(new.body()) => {
            Action::Renamed
        }
        _ if before != after || !fields.is_empty() || (is_unreadable && !same_project) => {
            Action::Modified
        }
        _ => return None,
    };
    let is_case_only = !is_query
        && before != after
        && fields.is_empty()
        && before
            .lines()
            .map(with_plain_identifiers)
            .eq(after.lines().map(with_plain_identifiers));
    let fields = fields
        .into_iter()
        .map(|(field, [old, new])| FieldChange::new(field, old, new));
    Some(Operation::ReplaceScript(Box::new(ScriptEdit {
        old: old.cloned(),
        new: new.cloned(),
        action,
        fields: fields.collect(),
        is_case_only,
    })))
}
