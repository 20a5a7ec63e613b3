//! The list of sheets.

use xldiff_package::editing::Link;
use xldiff_package::xml::{Element, escaped_text};
use xldiff_snapshot::Visibility;

use crate::error::{Result, WriteError};
use crate::import;
use crate::plan::{Output, Plan, Tab};

/// Lists the sheets in their new order, and gives the name of each one's part.
pub(super) fn arrange(plan: &Plan, output: &mut Output) -> Result<Vec<Option<String>>> {
    let target = &plan.target;
    let before = target.workbook.list("sheets");
    let mut last_id = before
        .iter()
        .filter_map(|it| it.number::<u32>("sheetId"))
        .max()
        .unwrap_or(0);
    let (mut entries, mut parts) = (Vec::new(), Vec::new());
    for (tab, sheet) in plan.tabs.iter().zip(&plan.intended.sheets) {
        let old = tab.old.map(|old| &target.snapshot.sheets[old]);
        let mut entry = tab
            .old
            .map_or(Element::new("sheet"), |old| before[old].clone());
        if old.is_none_or(|old| old.name != sheet.name) {
            entry.set("name", escaped_text(&sheet.name));
        }
        if old.is_none_or(|old| old.visibility != sheet.visibility) {
            entry.set_or_unset(
                "state",
                match sheet.visibility {
                    Visibility::Visible => None,
                    Visibility::Hidden => Some("hidden"),
                    Visibility::VeryHidden => Some("veryHidden"),
                },
            );
        }
        if let Some(old) = tab.old {
            parts.push(target.sheet_link(old)?.map(|link| link.target));
        } else {
            let link = new_part(plan, tab, output)?;
            parts.push(Some(link.target.clone()));
            last_id = last_id.saturating_add(1);
            entry.set("sheetId", last_id);
            entry.set("r:id", output.parts.add_link(&target.main, link)?);
        }
        entries.push(entry);
    }
    let alignment = target.to_output.alignment();
    for (_, gone) in before
        .iter()
        .enumerate()
        .filter(|(old, _)| alignment.of_old(*old).is_none())
    {
        output
            .parts
            .remove_links(&target.main, |link| gone.attr("r:id") == Some(&link.id))?;
    }
    output.workbook.set_list("sheets", entries);
    keep_active_tab(plan, &mut output.workbook);
    Ok(parts)
}

fn new_part(plan: &Plan, tab: &Tab, output: &mut Output) -> Result<Link> {
    const WORKSHEET: &str =
        "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml";
    let Some(sheet) = tab.copied_from else {
        let part = output.parts.add("xl/worksheets/sheet1.xml", WORKSHEET);
        return Ok(Link::to_part(&plan.target.link_type("worksheet"), &part));
    };
    let missing = || WriteError::Unsound("an added sheet has no part to copy".into());
    let theirs = plan.source()?.sheet_link(sheet)?.ok_or_else(missing)?;
    Ok(Link::to_part(
        &theirs.type_uri,
        &import::shell(plan, &theirs, output)?,
    ))
}

/// The sheet in front stays in front. If it is gone or hidden, the first visible one is.
fn keep_active_tab(plan: &Plan, workbook: &mut Element) {
    let is_visible = |index: &usize| plan.intended.sheets[*index].visibility == Visibility::Visible;
    let first_visible = (0..plan.tabs.len()).find(is_visible).unwrap_or(0);
    let is_as_before = plan.tabs.len() == plan.target.snapshot.sheets.len()
        && plan.tabs.iter().all(|tab| tab.old == Some(tab.index));
    for view in workbook
        .child_mut("bookViews")
        .into_iter()
        .flat_map(|it| &mut it.children)
    {
        let before = view.number("activeTab").unwrap_or(0usize);
        let now = plan.tabs.iter().position(|tab| tab.old == Some(before));
        let now = now.filter(is_visible).unwrap_or(first_visible);
        if now != before {
            view.set("activeTab", now);
        }
        if !is_as_before {
            view.unset("firstSheet");
        }
    }
}
