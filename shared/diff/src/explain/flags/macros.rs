//! Whether a change to a VBA module brings a macro, or takes code away.

use std::collections::BTreeSet;

use xldiff_snapshot::{Script, ScriptKind};

use crate::model::ScriptEdit;

/// The names of a module's `Sub`s, which are what Excel calls macros.
fn macros(script: &Script) -> impl Iterator<Item = &str> {
    script.body().filter_map(|line| {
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

pub(super) fn adds_macro(edit: &ScriptEdit) -> bool {
    let Some(new) = edit
        .new
        .as_ref()
        .filter(|new| new.kind != ScriptKind::Query)
    else {
        return false;
    };
    let old = edit.old.as_ref();
    let known: BTreeSet<String> = old
        .into_iter()
        .flat_map(macros)
        .map(str::to_lowercase)
        .collect();
    (new.has_code() && !old.is_some_and(Script::has_code))
        || macros(new).any(|name| !known.contains(&name.to_lowercase()))
}

/// Whether a module that had code is gone, or has none left.
pub(super) fn removes_macros(edit: &ScriptEdit) -> bool {
    let has_code = |side: &Option<Script>| side.as_ref().is_some_and(Script::has_code);
    edit.script().kind != ScriptKind::Query && has_code(&edit.old) && !has_code(&edit.new)
}
