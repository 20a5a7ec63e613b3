//! The workbook as a whole: its sheets, names, links, settings and code.

mod code;
mod code_names;
mod links;
mod names;
mod remnants;
mod settings;
mod sheets;

pub(crate) use code::settle_project;
pub(crate) use code_names::CodeNames;
use xldiff_diff::Operation;
use xldiff_package::Effort;
use xldiff_package::editing::Parts;
use xldiff_snapshot::Kind;

use crate::error::Result;
use crate::formulas::Speller;
use crate::objects;
use crate::plan::{NewPart, Output, Plan};
use crate::strings::FirstStrings;

/// The new package. `is_stale` says that some results have been dropped or calculated by us.
pub(crate) fn write<'a>(plan: &'a Plan<'a>, is_stale: bool) -> Result<Vec<u8>> {
    let target = &plan.target;
    let parts = Parts::new(target.snapshot.original.as_deref().unwrap_or_default())?;
    let mut output = Output {
        styles: target.styles(&parts)?,
        parts,
        main: target.main.clone(),
        workbook: target.workbook.clone(),
        speller: Speller::new(Vec::new(), Vec::new(), []),
        renumbers_links: false,
        copied: Default::default(),
        copying: 0,
        first_strings: FirstStrings::if_needed(target)?,
        spill_metadata: None,
        last_table_id: None,
        copied_queries: Vec::new(),
    };
    let styles_before = output.styles.root.clone();
    let links = links::external(plan, &mut output)?;
    let sheets = plan.intended.sheets.iter().map(|sheet| sheet.name.clone());
    let names = plan
        .intended
        .objects_of(Kind::Name)
        .map(|(_, it)| it.name.as_str());
    output.speller = Speller::new(links, sheets.collect(), names);
    links::connections(plan, &mut output)?;
    links::carry_pivot_caches(plan, &mut output)?;
    styles(plan, &mut output)?;

    let sheet_parts = sheets::arrange(plan, &mut output)?;
    for (tab, part) in plan.tabs.iter().zip(&sheet_parts) {
        if let Some(part) = part {
            objects::write(plan, tab, part, &mut output)?;
        }
    }
    save_strings(plan, &mut output)?;
    remnants::clear_strings(plan, &mut output)?;
    remnants::refresh_charts(plan, &sheet_parts, &mut output)?;
    links::drop_unused_pivot_caches(plan, &mut output)?;
    names::write(plan, &mut output)?;
    settings::write(plan, &mut output, is_stale)?;
    code::write(plan, &mut output)?;

    if output.styles.root != styles_before {
        const FEATURES: &str = "FeaturePropertyBag";
        if output.styles.root.find("xfComplement").is_some()
            && output.parts.related(&target.main, FEATURES)?.is_none()
        {
            links::take_whole(plan, FEATURES, &mut output)?;
        }
        let new = NewPart {
            name: "xl/styles.xml",
            content_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml",
            link_type: target.link_type("styles"),
            root: target.new_root("styleSheet"),
        };
        let part = output.ensure_part(&target.main, &new)?;
        output.parts.put_xml(&part, &output.styles.root);
    }
    output.parts.update_xml(&output.main, &output.workbook)?;
    Ok(output.parts.finish(Effort::Small)?)
}

fn save_strings(plan: &Plan, output: &mut Output) -> Result<()> {
    let new = NewPart {
        name: "xl/sharedStrings.xml",
        content_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml",
        link_type: plan.target.link_type("sharedStrings"),
        root: plan.target.new_root("sst"),
    };
    if let Some(document) = output
        .first_strings
        .take()
        .and_then(|it| it.into_document(new.root.clone()))
    {
        let part = output.ensure_part(&plan.target.main, &new)?;
        output.parts.put(&part, document.into_bytes());
    }
    Ok(())
}

/// The theme, the default format and the named styles, on which the looks of cells rest.
fn styles(plan: &Plan, output: &mut Output) -> Result<()> {
    let has_new_theme = plan
        .workbook_edits()
        .any(|(_, edit)| edit.object().kind == Kind::Theme);
    if has_new_theme {
        links::take_whole(plan, "theme", output)?;
        output.styles = plan.target.styles(&output.parts)?;
    }
    let changes_default =
        |step: &crate::WriteStep| matches!(step.operation, Operation::SetDefaultFormat { .. });
    let default = &plan.intended.formats[0];
    let restyles_all = has_new_theme || plan.steps.iter().any(changes_default);
    if restyles_all && !output.styles.has_look(0, default) {
        output.styles.set_default(default, plan.source_styles())?;
    }
    for (_, edit) in plan
        .workbook_edits()
        .filter(|it| it.1.object().kind == Kind::CellStyle)
    {
        output
            .styles
            .replace_style(edit.old.as_ref(), edit.new.as_ref(), plan.source_styles());
    }
    if restyles_all {
        output
            .styles
            .restore_styles(&plan.intended.objects, plan.source_styles());
    }
    Ok(())
}
