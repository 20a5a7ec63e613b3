//! Defined names, with those that Excel keeps for itself: print areas, filters and queries.

use std::collections::BTreeSet;

use xldiff_package::xml::{Element, escaped_text};
use xldiff_snapshot::{DefinedName, Kind, Object};
use xldiff_workbook::query_key;

use crate::error::Result;
use crate::input::InputPackage;
use crate::plan::{Output, Plan};

/// A snapshot leaves out the `_xlnm.` before these (ECMA-376 part 1, 18.2.5).
const BUILT_IN: [&str; 7] = [
    "Print_Area",
    "Print_Titles",
    "Criteria",
    "Extract",
    "Consolidate_Area",
    "Database",
    "Sheet_Title",
];

fn shown_name(defined: &Element) -> String {
    defined
        .label("name")
        .trim_start_matches("_xlnm.")
        .to_owned()
}

fn scope_of(defined: &Element, side: &InputPackage) -> Option<usize> {
    defined
        .number("localSheetId")
        .filter(|&sheet| sheet < side.snapshot.sheets.len())
}

pub(super) fn write(plan: &Plan, output: &mut Output) -> Result<()> {
    let alignment = plan.target.to_output.alignment();
    let edits = plan
        .steps
        .iter()
        .filter_map(|step| Some((step, step.operation.object_edit()?)));
    let edits: Vec<_> = edits
        .filter(|(_, edit)| edit.object().kind == Kind::Name)
        .collect();
    let replaced = edits.iter().filter_map(|(_, edit)| {
        Some((
            edit.sheet.as_ref().and_then(|it| it.old),
            edit.old.as_ref()?.name.as_str(),
        ))
    });
    let replaced: BTreeSet<_> = replaced.collect();

    let mut names = Vec::new();
    for defined in plan.target.workbook.list("definedNames") {
        let old_scope = scope_of(defined, &plan.target);
        let scope = old_scope.map(|old| alignment.of_old(old).map(|pair| pair.new));
        if scope != Some(None) && !replaced.contains(&(old_scope, shown_name(defined).as_str())) {
            names.push(carried(defined, &plan.target, scope.flatten(), output)?);
        }
    }
    if let Some(source) = &plan.source {
        for defined in source.workbook.list("definedNames") {
            output.speller.learn(&defined.text);
            // An added sheet, and the output of a query, also bring the names that its snapshot does not list.
            let Some(sheet) = scope_of(defined, source) else {
                continue;
            };
            let is_listed = || {
                source.snapshot.sheets[sheet]
                    .objects_of(Kind::Name)
                    .any(|it| it.name == shown_name(defined))
            };
            let added = plan.tabs.iter().find(|tab| tab.copied_from == Some(sheet));
            let Some(tab) = added.or_else(|| {
                plan.tabs
                    .get(source.to_output.alignment().of_old(sheet)?.new)
            }) else {
                continue;
            };
            let name = defined.label("name");
            let is_query = output
                .copied_queries
                .iter()
                .any(|it| query_key(it) == query_key(&name));
            if (tab.copied_from == Some(sheet) || is_query) && !is_listed() {
                names.retain(|it| {
                    it.label("name") != name || it.number("localSheetId") != Some(tab.index)
                });
                names.push(carried(defined, source, Some(tab.index), output)?);
            }
        }
    }
    for (step, edit) in edits {
        if let Some(new) = &edit.new {
            names.push(made(new, step.sheet_in(plan.intended, alignment), output)?);
        }
    }
    follow_filters(plan, &mut names);
    if names != plan.target.workbook.list("definedNames") {
        output.workbook.set_list("definedNames", names);
    }
    Ok(())
}

fn carried(
    defined: &Element,
    side: &InputPackage,
    scope: Option<usize>,
    output: &mut Output,
) -> Result<Element> {
    let mut defined = defined.clone();
    let old_scope = scope_of(&defined, side);
    side.carry_formula(&mut defined.text, old_scope, &mut output.speller)?;
    defined.set_or_unset("localSheetId", scope);
    Ok(defined)
}

fn made(name: &Object, scope: Option<usize>, output: &Output) -> Result<Element> {
    let is_built_in = scope.is_some() && BUILT_IN.contains(&name.name.as_str());
    let marker = if is_built_in { "_xlnm." } else { "" };
    let mut defined =
        Element::new("definedName").with_attr("name", format!("{marker}{}", name.name));
    defined.set_or_unset("localSheetId", scope);
    for field in name.fields.iter() {
        let value = field.value.as_str();
        match field.key.as_str() {
            DefinedName::REFERS_TO => defined.text = escaped_text(&output.speller.store(value)?),
            "hidden" | "function" | "vb procedure" | "xlm" | "workbook parameter" => {
                defined.set(&attribute_name(&field.key), 1);
            }
            key => defined.set(&attribute_name(key), escaped_text(value)),
        }
    }
    Ok(defined)
}

/// `shortcut key` as `shortcutKey`.
fn attribute_name(key: &str) -> String {
    let mut words = key.split(' ');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| {
        let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
        name + &initial.to_uppercase() + rest
    })
}

/// Points the hidden name of each filter that a step changes at its range.
fn follow_filters(plan: &Plan, names: &mut Vec<Element>) {
    const NAME: &str = "_xlnm._FilterDatabase";
    for (tab, sheet) in plan.tabs.iter().zip(&plan.intended.sheets) {
        let mut edits = tab.operations().filter_map(|it| it.object_edit());
        if !edits.any(|edit| edit.object().kind == Kind::Filter) {
            continue;
        }
        names.retain(|it| {
            it.attr("name") != Some(NAME) || it.number("localSheetId") != Some(tab.index)
        });
        if let Some(filter) = sheet
            .objects_of(Kind::Filter)
            .find(|it| it.fields.is_empty())
        {
            let mut cells = xldiff_formula::Prefix::sheet(&sheet.name).to_string();
            xldiff_formula::Area::fixed(filter.ranges[0]).write(&mut cells);
            let defined = Element::new("definedName")
                .with_attr("name", NAME)
                .with_attr("localSheetId", tab.index);
            names.push(defined.with_attr("hidden", 1).with_text(cells));
        }
    }
}
