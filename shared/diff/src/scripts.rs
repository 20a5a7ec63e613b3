//! VBA modules and queries, as diffs of their code.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_snapshot::{Script, ScriptKind, Snapshot};

use crate::objects::describe;
use crate::{Action, Category, Change, FieldChange, Flag, hunks};

/// The lines that the editor shows, which leave out the module's name.
fn body(script: &Script) -> impl Iterator<Item = &str> {
    let lines = script.code.as_deref().unwrap_or_default().lines();
    lines.filter(|line| !line.starts_with("Attribute ") && !line.trim().is_empty())
}

fn has_code(script: &Script) -> bool {
    script.code.is_none() || body(script).any(|line| !line.starts_with("Option "))
}

/// Whether three quarters of the lines of each are in the other.
fn is_mostly(old: &Script, new: &Script) -> bool {
    let [old, new] = [old, new].map(|script| BTreeSet::from_iter(body(script)));
    4 * old.intersection(&new).count() >= 3 * old.len().max(new.len())
}

/// The names of a module's `Sub`s, which are what Excel calls macros.
fn macros(script: &Script) -> impl Iterator<Item = &str> {
    body(script).filter_map(|line| {
        let is_modifier = |word: &&str| {
            ["Public", "Private", "Friend", "Static"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word))
        };
        let words = line.split([' ', '\t', '(']).filter(|word| !word.is_empty());
        let mut words = words.skip_while(is_modifier);
        words
            .next()
            .filter(|word| word.eq_ignore_ascii_case("Sub"))?;
        words.next()
    })
}

fn has_new_macro(old: Option<&Script>, new: &Script) -> bool {
    let known: BTreeSet<String> = old
        .into_iter()
        .flat_map(macros)
        .map(str::to_lowercase)
        .collect();
    (has_code(new) && !old.is_some_and(has_code))
        || macros(new).any(|name| !known.contains(&name.to_lowercase()))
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

pub(crate) fn compare(old: &Snapshot, new: &Snapshot) -> Vec<Change> {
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
    const MOST_TRIES: usize = 10_000;
    let mut tries = 0;
    for before in olds.into_values() {
        let mut is_renamed = |after: &Script| {
            tries += 1;
            tries <= MOST_TRIES
                && after.kind == before.kind
                && has_code(after)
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
        .filter_map(|(old, new)| entry(old, new, same_project))
        .collect()
}

fn entry(old: Option<&Script>, new: Option<&Script>, same_project: bool) -> Option<Change> {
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
        matches!(script.kind, ScriptKind::Sheet | ScriptKind::Workbook) && !has_code(script);
    let action = match (old, new) {
        (None, _) | (_, None) if is_bare => return None,
        (None, _) => Action::Added,
        (_, None) => Action::Removed,
        (Some(old), Some(new)) if old.name != new.name && body(old).eq(body(new)) => {
            Action::Renamed
        }
        _ if before != after || !fields.is_empty() || (is_unreadable && !same_project) => {
            Action::Modified
        }
        _ => return None,
    };
    let mut change = Change::new(
        if is_query {
            Category::Query
        } else {
            Category::Vba
        },
        action,
        None,
    );
    let is_case_only = !is_query
        && before != after
        && fields.is_empty()
        && before
            .lines()
            .map(with_plain_identifiers)
            .eq(after.lines().map(with_plain_identifiers));
    change.flag(Flag::CaseOnly, is_case_only);
    change.flag(
        Flag::NewMacro,
        !is_query && new.is_some_and(|new| has_new_macro(old, new)),
    );
    let fields = fields.into_iter().map(|(field, [old, new])| FieldChange {
        field: field.to_owned(),
        old,
        new,
    });
    describe(&mut change, fields.collect());
    let about = change.about_mut();
    about.name = Some(script.name.clone());
    about.old_name = old
        .map(|old| old.name.clone())
        .filter(|name| *name != script.name);
    about.diff = Some(hunks::between(before, after));
    if is_unreadable {
        about.details = Some("its code cannot be read, and the project's bytes differ".to_owned());
    } else if is_case_only {
        about.details = Some("only the letter case of identifiers differs".to_owned());
    }
    Some(change)
}
