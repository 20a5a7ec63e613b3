//! The VBA project and the queries.

use xldiff_diff::Operation;
use xldiff_package::editing::{Link, Parts};
use xldiff_snapshot::{Kind, Script, ScriptKind, Snapshot};

use super::links::take_whole;
use crate::error::{Result, WriteError};
use crate::import;
use crate::plan::{Output, Plan};

fn scripts(snapshot: &Snapshot, of_queries: bool) -> Vec<&Script> {
    let all = snapshot.scripts.iter();
    all.filter(|it| (it.kind == ScriptKind::Query) == of_queries)
        .collect()
}

/// Modules without code come and go with their project, and no operation says so.
pub(crate) fn settle_project(intended: &mut Snapshot, target: &Snapshot, source: &Snapshot) {
    let [had_code, has_code] =
        [target, intended].map(|it| scripts(it, false).into_iter().any(Script::has_code));
    if had_code && !has_code && source.vba_project.is_none() {
        intended.scripts.retain(|it| it.kind == ScriptKind::Query);
        intended.objects.retain(|it| it.kind != Kind::VbaReference);
    } else if has_code && target.vba_project.is_none() {
        let mut empty = scripts(source, false);
        empty.retain(|it| !it.has_code() && !intended.scripts.contains(it));
        intended.scripts.extend(empty.into_iter().cloned());
        intended.put_in_order();
    }
}

pub(super) fn write(plan: &Plan, output: &mut Output) -> Result<()> {
    let steps = |of_queries: bool| {
        let is_one = |index: &usize| match &plan.steps[*index].operation {
            Operation::ReplaceScript(edit) => {
                (edit.script().kind == ScriptKind::Query) == of_queries
            }
            other => {
                !of_queries
                    && other
                        .object_edit()
                        .is_some_and(|it| it.object().kind == Kind::VbaReference)
            }
        };
        Vec::from_iter((0..plan.steps.len()).filter(is_one))
    };
    let is_as_in_source = |of_queries| {
        let source = plan.source.as_ref();
        source.is_some_and(|it| {
            scripts(it.snapshot, of_queries) == scripts(plan.intended, of_queries)
        })
    };
    let refused = |steps, reason: String| WriteError::Refused { steps, reason };
    match steps(true) {
        steps if steps.is_empty() => {}
        _ if is_as_in_source(true) => take_queries(plan, output)?,
        steps => {
            return Err(refused(
                steps,
                "both changed the queries, which are stored as one".into(),
            ));
        }
    }
    let steps = steps(false);
    if steps.is_empty() {
        return Ok(());
    }
    let references = |it| Vec::from_iter(Snapshot::objects_of(it, Kind::VbaReference));
    if is_as_in_source(false) && references(plan.source()?.snapshot) == references(plan.intended) {
        take_whole(plan, "vbaProject", output)?;
    } else {
        blend(plan, output).map_err(|error| {
            refused(steps, format!("the VBA projects cannot be joined: {error}"))
        })?;
    }
    let their_name = plan
        .source
        .as_ref()
        .and_then(|it| it.workbook.child("workbookPr")?.attr("codeName"));
    if let Some(name) = their_name {
        output.workbook.ensure("workbookPr").set("codeName", name);
    }
    Ok(())
}

/// Writes the intended modules into whichever project has the intended references.
fn blend(plan: &Plan, output: &mut Output) -> Result<()> {
    let references = |it| Vec::from_iter(Snapshot::objects_of(it, Kind::VbaReference));
    let sides = [
        Some(plan.target.snapshot),
        plan.source.as_ref().map(|it| it.snapshot),
    ];
    let sides = Vec::from_iter(
        sides
            .into_iter()
            .flatten()
            .filter(|it| it.vba_project.is_some()),
    );
    let base = sides
        .iter()
        .find(|it| references(it) == references(plan.intended));
    let base = base.ok_or_else(|| WriteError::Unwritable("both changed its references".into()))?;
    let project = crate::vba::with_modules(base, &sides, &scripts(plan.intended, false))?;
    if output.parts.related(&output.main, "vbaProject")?.is_none() {
        take_whole(plan, "vbaProject", output)?;
    }
    let part = output
        .parts
        .related(&output.main, "vbaProject")?
        .unwrap_or_default();
    output.parts.put(&part, project);
    // The signatures of the old code.
    Ok(output.parts.remove_links(&part, |_| true)?)
}

fn mashup(parts: &Parts, main: &str) -> Result<Option<Link>> {
    let is_it = |link: &Link| {
        parts
            .xml(&link.target)
            .is_ok_and(|root| root.name == "DataMashup")
    };
    Ok(parts.links_of(main, "customXml")?.into_iter().find(is_it))
}

fn take_queries(plan: &Plan, output: &mut Output) -> Result<()> {
    let (source, main) = (plan.source()?, &plan.target.main);
    match (
        mashup(&output.parts, main)?,
        mashup(&source.parts, &source.main)?,
    ) {
        (Some(ours), Some(theirs)) => output
            .parts
            .put(&ours.target, source.parts.read(&theirs.target)?),
        (Some(ours), None) => output.parts.remove_links(main, |link| link.id == ours.id)?,
        (None, Some(theirs)) => {
            let link = import::link(plan, &theirs, output)?;
            output.parts.add_link(main, link)?;
        }
        (None, None) => {}
    }
    Ok(())
}
