//! The workbook's settings and properties, and what Excel must do on opening it.

use xldiff_diff::Operation;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Calendar, Kind, Object};

use crate::error::Result;
use crate::import;
use crate::objects::take_settings;
use crate::plan::{Output, Plan};

/// The properties that a person types: the key of each in a snapshot, and its element.
const TYPED: [(&str, &str); 8] = [
    ("title", "title"),
    ("subject", "subject"),
    ("description", "description"),
    ("keywords", "keywords"),
    ("category", "category"),
    ("content status", "contentStatus"),
    ("manager", "Manager"),
    ("hyperlink base", "HyperlinkBase"),
];

pub(super) fn write(plan: &Plan, output: &mut Output, is_stale: bool) -> Result<()> {
    for (step, edit) in plan
        .workbook_edits()
        .filter(|it| it.1.object().kind == Kind::Setting)
    {
        let element = match edit.object().name.as_str() {
            "calculation" => "calcPr",
            "options" => "workbookPr",
            "protection" => "workbookProtection",
            "write protection" => "fileSharing",
            "properties" => {
                properties(plan, edit.old.as_ref(), edit.new.as_ref(), output)?;
                continue;
            }
            _ => continue,
        };
        take_settings(
            &mut output.workbook,
            &plan.source()?.workbook,
            &[element],
            step,
        );
    }
    if plan.intended.calendar != plan.target.snapshot.calendar {
        let is_1904 = plan.intended.calendar == Calendar::From1904;
        output
            .workbook
            .ensure("workbookPr")
            .set_or_unset("date1904", is_1904.then_some(1));
    }
    if is_stale {
        output.workbook.ensure("calcPr").set("fullCalcOnLoad", 1);
    }
    // Excel offers to repair a chain that lists a cell with no formula, and makes a new one if there is none.
    let moves_formulas = !plan.target.to_output.changes_nothing()
        || plan.steps.iter().any(|step| match &step.operation {
            Operation::SetCell(edit) => edit.has_formula(),
            operation => matches!(operation, Operation::AddSheet { .. }),
        });
    if moves_formulas {
        let is_record = |kind: &str| matches!(kind, "calcChain" | "volatileDependencies");
        output
            .parts
            .remove_links(&plan.target.main, |link| is_record(link.kind()))?;
    }
    Ok(())
}

/// Takes from the source each property that the edit changes.
fn properties(
    plan: &Plan,
    old: Option<&Object>,
    new: Option<&Object>,
    output: &mut Output,
) -> Result<()> {
    let source = plan.source()?;
    let is_changed = |node: &Element| {
        let key = match TYPED.iter().find(|(_, element)| *element == node.name) {
            Some((key, _)) => (*key).to_owned(),
            None => format!("custom {}", node.label("name")),
        };
        old.and_then(|it| it.fields.get(&key)) != new.and_then(|it| it.fields.get(&key))
    };
    let is_list =
        |link: &xldiff_package::editing::Link| link.kind().to_lowercase().ends_with("properties");
    let offered = Vec::from_iter(source.parts.links("")?.into_iter().filter(is_list));
    let ours = Vec::from_iter(output.parts.links("")?.into_iter().filter(is_list));
    for theirs in offered
        .iter()
        .filter(|it| ours.iter().all(|link| link.kind() != it.kind()))
    {
        let link = import::link(plan, theirs, output)?;
        output.parts.add_link("", link)?;
    }
    for link in ours {
        let mut root = output.parts.xml(&link.target)?;
        root.children.retain(|node| !is_changed(node));
        if let Some(theirs) = offered.iter().find(|it| it.kind() == link.kind()) {
            root.children.extend(
                source
                    .parts
                    .xml(&theirs.target)?
                    .children
                    .into_iter()
                    .filter(is_changed),
            );
        }
        // The ids of custom properties start at 2.
        for (id, property) in (2..).zip(root.children.iter_mut().filter(|it| it.name == "property"))
        {
            property.set("pid", id);
        }
        output.parts.update_xml(&link.target, &root)?;
    }
    Ok(())
}
