//! What cannot be written: whole workbooks, single steps, and the steps behind a fault.

use xldiff_diff::{Alignment, ObjectEdit, Operation};
use xldiff_formula::Range;
use xldiff_package::{Container, ContentTypes, Format, Package};
use xldiff_snapshot::{Category, Kind, Object, ScriptKind, Snapshot};

use crate::verify::{About, Fault, is_derived};
use crate::{SourceWorkbook, WriteError, WriteStep};

const NOTHING_TO_COPY: &str =
    "it must be copied from a workbook that is stored in the same kind of XML";

/// Why this workbook cannot be changed, if it cannot.
pub fn unwritable(target: &Snapshot) -> Option<String> {
    let Some(original) = target.original.as_deref() else {
        return Some(
            "the snapshot has lost its original workbook, so there is nothing to write into".into(),
        );
    };
    let encrypted = "xldiff cannot write an encrypted workbook: save a copy without its password";
    if target.provenance.encrypted {
        return Some(encrypted.into());
    }
    match Container::open(original, &target.provenance.workbook_filename, None).map(|it| it.format) {
        Err(error) => Some(error.to_string()),
        Ok(Format::Xml) if !original.starts_with(b"PK") => Some(encrypted.into()),
        Ok(Format::Xml) => has_part(target, "_xmlsignatures/sig")
            .then(|| "the workbook is signed, and any change would break its signature: remove the signature in Excel first".into()),
        Ok(other) => Some(format!(
            "xldiff reads {} files but cannot write them: save the workbook as .xlsx or .xlsm",
            other.name()
        )),
    }
}

fn package(snapshot: &Snapshot) -> Option<Package<'_>> {
    Package::new(snapshot.original.as_deref()?).ok()
}

fn has_part(snapshot: &Snapshot, piece: &str) -> bool {
    package(snapshot).is_some_and(|it| it.parts().iter().any(|part| part.name.contains(piece)))
}

fn has_slicers(snapshot: &Snapshot) -> bool {
    has_part(snapshot, "slicerCaches/") || has_part(snapshot, "timelineCaches/")
}

fn main_content_type(package: &Package<'_>) -> Option<String> {
    let types = ContentTypes::read(package).ok()?;
    Some(types.of(&package.main_part().ok()??)?.to_string())
}

fn may_hold_macros(snapshot: &Snapshot) -> Option<bool> {
    Some(main_content_type(&package(snapshot)?)?.contains("macroEnabled"))
}

/// The extension under which Excel opens a package, if it is one of Excel's.
pub fn extension_for(bytes: &[u8]) -> Option<&'static str> {
    const EXTENSIONS: [(&str, &str); 6] = [
        (".sheet.main+xml", "xlsx"),
        (".sheet.macroEnabled.main+xml", "xlsm"),
        (".template.main+xml", "xltx"),
        (".template.macroEnabled.main+xml", "xltm"),
        (".addin.macroEnabled.main+xml", "xlam"),
        (".sheet.binary.macroEnabled.main", "xlsb"),
    ];
    let content_type = main_content_type(&Package::new(bytes).ok()?)?;
    let known = EXTENSIONS.iter().find(|it| content_type.ends_with(it.0));
    known.map(|it| it.1)
}

fn sheet_has_slicers(snapshot: &Snapshot, sheet: Option<usize>) -> bool {
    let mut shapes = snapshot
        .objects_of(Kind::Shape)
        .filter(|(on, _)| *on == sheet);
    shapes.any(|(_, shape)| {
        shape
            .fields
            .get("type")
            .is_some_and(|it| it.ends_with("slicer"))
    })
}

fn is_strict(snapshot: &Snapshot) -> bool {
    let links = package(snapshot).and_then(|it| it.read("_rels/.rels").ok());
    links.is_some_and(|it| memchr::memmem::find(&it, b"purl.oclc.org").is_some())
}

/// Whether it needs an XML map of its workbook.
fn is_mapped(table: &Object) -> bool {
    let has_path = table
        .fields
        .iter()
        .any(|it| it.key.starts_with("XML path of "));
    table.kind == Kind::Table && (has_path || table.ranges.is_empty())
}

/// Why this one step cannot be written, if it cannot.
pub fn refusal(
    step: &WriteStep,
    target: &Snapshot,
    source: Option<&SourceWorkbook>,
) -> Option<String> {
    let source = source.map(|it| it.snapshot);
    let can_copy =
        || source.is_some_and(|it| step.original.is_some() && is_strict(it) == is_strict(target));
    let their_tables = || source.into_iter().flat_map(|it| it.objects_of(Kind::Table));
    let reason = match &step.operation {
        Operation::AddSheet { .. } if step.original.is_some() && !can_copy() => NOTHING_TO_COPY,
        Operation::AddSheet { .. }
            if their_tables().any(|(on, it)| on == step.source_sheet() && is_mapped(it)) =>
        {
            "a sheet that is tied to an XML map cannot be copied"
        }
        Operation::AddSheet { .. }
            if source.is_some_and(|it| sheet_has_slicers(it, step.source_sheet())) =>
        {
            "a sheet with a slicer cannot be copied"
        }
        Operation::RemoveSheet { sheet } => {
            let has_body = [Kind::Pivot, Kind::Table]
                .iter()
                .any(|&kind| target.objects_of(kind).any(|it| it.0 == sheet.old));
            let is_tied = sheet_has_slicers(target, sheet.old) || (has_body && has_slicers(target));
            is_tied.then_some("a sheet that slicers may depend on cannot be removed")?
        }
        Operation::ReplaceScript(edit)
            if edit.script().kind != ScriptKind::Query
                && may_hold_macros(target) == Some(false) =>
        {
            "this kind of workbook cannot hold macros: save it as .xlsm"
        }
        operation => {
            let edit = operation.object_edit()?;
            object_refusal(edit, can_copy(), target)?
        }
    };
    Some(reason.to_owned())
}

fn object_refusal(edit: &ObjectEdit, has_source: bool, target: &Snapshot) -> Option<&'static str> {
    let object = edit.object();
    // All that is on a sheet comes and goes with its part.
    let is_with_sheet = edit
        .sheet
        .as_ref()
        .is_some_and(|it| it.new.is_none() || (it.old.is_none() && has_source));
    if object.kind == Kind::RichValue && edit.new.is_some() {
        return Some("a picture or a data type in a cell cannot be copied");
    }
    if is_with_sheet || is_derived(object, edit.sheet.is_some()) {
        return None;
    }
    let form = object.fields.get("type").unwrap_or_default();
    let is_repointed = edit
        .old
        .as_ref()
        .is_some_and(|old| crate::objects::is_repointed(old, object));
    Some(match object.kind {
        Kind::Shape if form.ends_with("slicer") || form == "diagram" => {
            "a slicer or a SmartArt diagram cannot be changed"
        }
        Kind::Pivot if has_slicers(target) => {
            "a pivot that slicers may depend on cannot be changed"
        }
        Kind::Table if edit.old.is_some() && !is_repointed && has_slicers(target) => {
            "a table that slicers may depend on cannot be changed"
        }
        Kind::Table if is_mapped(object) => "a table that is tied to an XML map cannot be changed",
        kind if kind.info().category == Category::DataModel => "a data model cannot be changed",
        Kind::QueryRange => "the range of a query cannot be changed",
        Kind::Setting if object.name == "custom views" => "custom views cannot be changed",
        Kind::Other => "xldiff does not know this content well enough to write it",
        Kind::Addin if form == "web add-in" => "a web add-in cannot be changed",
        Kind::Setting | Kind::Print if !has_source && object.ranges.is_empty() => NOTHING_TO_COPY,
        Kind::Name | Kind::Comment | Kind::Hyperlink | Kind::MergedRange => return None,
        _ if has_source || edit.new.is_none() || is_repointed => return None,
        _ if object.name == "frozen panes" || object.name.starts_with("page breaks") => {
            return None;
        }
        Kind::Table
            if edit
                .old
                .as_ref()
                .is_some_and(|old| crate::objects::has_other_columns(old, object)) =>
        {
            return None;
        }
        Kind::Filter if object.fields.is_empty() => return None,
        _ => NOTHING_TO_COPY,
    })
}

/// The error for some faults, with the steps that may have caused the first that any step did.
pub(crate) fn blame(
    faults: Vec<Fault>,
    steps: &[WriteStep],
    intended: &Snapshot,
    alignment: &Alignment,
) -> WriteError {
    let among = |is_it: &dyn Fn(&WriteStep) -> bool| {
        Vec::from_iter((0..steps.len()).filter(|&index| is_it(&steps[index])))
    };
    let direct = faults.iter().map(|fault| {
        (
            fault,
            among(&|step| is_direct(step, fault, intended, alignment)),
        )
    });
    // Failing those, it is what reshaped the sheet, and then all that was done to it.
    let indirect = [true, false].into_iter().flat_map(|only_shifts| {
        faults.iter().map(move |fault| {
            let sheet = match &fault.about {
                About::Column(_, table) => intended
                    .objects_of(Kind::Table)
                    .find(|it| *it.1 == **table)
                    .and_then(|it| it.0),
                _ => fault.sheet,
            };
            let shifts = |step: &WriteStep| {
                matches!(
                    step.operation.category(),
                    Category::Row | Category::Column | Category::Range
                )
            };
            (
                fault,
                among(&|step| {
                    sheet.is_some()
                        && step.sheet_in(intended, alignment) == sheet
                        && (shifts(step) || !only_shifts)
                }),
            )
        })
    });
    match direct.chain(indirect).find(|(_, steps)| !steps.is_empty()) {
        Some((fault, steps)) => WriteError::Refused {
            steps,
            reason: fault.text.clone(),
        },
        None => WriteError::Unsound(
            faults
                .into_iter()
                .next()
                .map(|it| it.text)
                .unwrap_or_default(),
        ),
    }
}

fn is_direct(step: &WriteStep, fault: &Fault, intended: &Snapshot, alignment: &Alignment) -> bool {
    let meets = |ours: &[Range], theirs: &[Range]| {
        ours.iter()
            .any(|a| theirs.iter().any(|b| a.intersection(*b).is_some()))
    };
    let (operation, is_here) = (
        &step.operation,
        step.sheet_in(intended, alignment) == fault.sheet,
    );
    match (&fault.about, operation) {
        (About::Column(_, table), Operation::ReplaceObject(edit)) => {
            edit.new.as_ref() == Some(table)
        }
        (About::Cell(at) | About::Column(at, _), Operation::SetCell(edit)) => {
            is_here && edit.to == Some(*at)
        }
        (About::Look(at), Operation::SetFormats(edit)) => {
            is_here && meets(&edit.ranges, &[(*at).into()])
        }
        (About::Object(object), Operation::SetCell(edit)) if object.kind == Kind::Table => {
            let header = object.ranges.first().zip(edit.to);
            is_here
                && header.is_some_and(|(range, at)| range.contains(at) && at.row == range.first.row)
        }
        (About::Cell(at), Operation::ReplaceObject(edit)) => {
            let is_body = matches!(edit.object().kind, Kind::Table | Kind::MergedRange);
            is_here && is_body && meets(&edit.object().ranges, &[(*at).into()])
        }
        (About::Object(object), Operation::ReorderRules(order)) => {
            is_here && order.rules[0].kind == object.kind
        }
        (About::Object(object), _) => operation.object_edit().is_some_and(|edit| {
            let own = edit.object();
            let are_bodies = [own.kind, object.kind]
                .iter()
                .all(|it| matches!(it, Kind::Table | Kind::MergedRange | Kind::Filter));
            let is_same_name =
                !own.name.is_empty() && own.name.to_lowercase() == object.name.to_lowercase();
            let is_there = is_here && meets(&own.ranges, &object.ranges);
            ((own.kind == object.kind || are_bodies) && is_there)
                || (is_same_name && (is_here || own.kind == Kind::Table))
        }),
        (About::Sheets, Operation::SetSheetProperties { .. } | Operation::RenameSheet { .. }) => {
            true
        }
        (About::Sheets, Operation::RemoveSheet { .. }) => fault.sheet.is_none(),
        (About::Look(_), Operation::SetDefaultFormat { .. }) => true,
        _ => false,
    }
}
