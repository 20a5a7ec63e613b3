//! Why a file is large, and what it depends on. This alone looks at the package itself.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xldiff_formula::Range;
use xldiff_graph::Graph;
use xldiff_package::{Container, ContentTypes, Format, Package, ReadError};
use xldiff_snapshot::{FormatId, Kind, ScriptKind, Sheet, Snapshot};
use xldiff_workbook::Inventory;

use crate::dependencies::{Dependency, dependencies};

#[derive(Debug, Default, Serialize)]
pub struct Audit {
    pub schema_version: u32,
    pub file_bytes: u64,
    /// Stored bytes by what they are for: `sheets`, `images`, `pivot caches`.
    pub bytes_by_kind: BTreeMap<&'static str, u64>,
    /// Largest first.
    pub parts: Vec<Part>,
    pub sheets: Vec<SheetAudit>,
    pub styles: StyleAudit,
    /// Largest first. Nothing is changed; these are estimates.
    pub savings: Vec<Saving>,
    pub dependencies: Vec<Dependency>,
    /// What could not be measured or followed.
    pub unresolved: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Part {
    pub name: String,
    pub kind: &'static str,
    /// As stored, and inflated.
    pub bytes: u64,
    pub inflated_bytes: u64,
}

#[derive(Debug, Serialize)]
pub struct SheetAudit {
    pub name: String,
    pub bytes: Option<u64>,
    pub formulas: usize,
    pub values: usize,
    pub content_extent: Option<Range>,
    /// Of formats given to cells; those of whole rows and columns cost next to nothing.
    pub format_extent: Option<Range>,
    /// Formatted cells below or to the right of all content.
    pub formatted_beyond_content: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct StyleAudit {
    /// Cell formats in the file. Excel takes 65,490.
    pub stored: Option<usize>,
    /// Those that look just like another.
    pub duplicate: Option<usize>,
    /// Distinct looks that no cell, row or column has.
    pub unused: usize,
    pub named: usize,
    pub named_unused: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Saving {
    pub action: String,
    pub bytes: u64,
}

/// The cells, strings and styles may have any name. All else is told by the folder that Excel puts
/// it in, so that a drawing's relationships count with the drawing.
fn kind_of(part: &str, content_type: Option<&str>) -> &'static str {
    match content_type.and_then(|name| name.rsplit('.').next()) {
        Some("worksheet+xml") => return "sheets",
        Some("sharedStrings+xml") => return "strings",
        Some("styles+xml") => return "styles",
        _ => {}
    }
    const KINDS: [(&str, &str); 14] = [
        ("sheets/", "sheets"),
        ("sharedstrings", "strings"),
        ("xl/styles", "styles"),
        ("/media/", "images"),
        ("pivotcache", "pivot caches"),
        ("externallinks/", "caches of linked workbooks"),
        ("vbaproject", "macros"),
        ("/model/", "data model"),
        ("embeddings/", "embedded files"),
        ("calcchain", "calculation chain"),
        ("charts/", "charts and drawings"),
        ("drawings/", "charts and drawings"),
        ("customxml/", "queries and custom XML"),
        ("printersettings/", "printer settings"),
    ];
    let part = part.to_ascii_lowercase();
    KINDS
        .iter()
        .find(|(mark, _)| part.contains(mark))
        .map_or("other", |&(_, kind)| kind)
}

/// `password` opens an encrypted original. `reveal` shows paths, servers and commands; never passwords.
pub fn audit(snapshot: &Snapshot, password: Option<&str>, reveal: bool) -> Audit {
    let mut audit = Audit {
        schema_version: xldiff_snapshot::SCHEMA_VERSION,
        file_bytes: snapshot
            .original
            .as_ref()
            .map_or(0, |bytes| bytes.len() as u64),
        sheets: snapshot.sheets.iter().map(sheet_audit).collect(),
        warnings: snapshot.warnings.clone(),
        ..Audit::default()
    };
    let used: BTreeSet<FormatId> = snapshot
        .sheets
        .iter()
        .flat_map(used_formats)
        .chain([FormatId::DEFAULT])
        .collect();
    audit.styles.unused = snapshot.formats.len() - used.len();
    audit.styles.named = snapshot.objects_of(Kind::CellStyle).count();
    match snapshot
        .original
        .as_deref()
        .map(|bytes| audit.measure(snapshot, bytes, password, used.len()))
    {
        Some(Ok(())) => {}
        Some(Err(error)) => audit
            .unresolved
            .push(format!("the sizes of the parts: {error}")),
        None => audit
            .unresolved
            .push("the sizes of the parts: the snapshot has no original".to_owned()),
    }
    audit.estimate();
    let graph = Graph::new(snapshot);
    audit.dependencies = dependencies(&graph, reveal);
    if let count @ 1.. = graph.unresolved_count() {
        audit.unresolved.push(format!(
            "{count} formulas use INDIRECT, OFFSET or an undefined name, \
             and may reach other cells or files"
        ));
    }
    if snapshot
        .scripts
        .iter()
        .any(|script| script.kind != ScriptKind::Query)
    {
        audit
            .unresolved
            .push("what the macros open or connect to".to_owned());
    }
    audit
}

fn used_formats(sheet: &Sheet) -> impl Iterator<Item = FormatId> {
    let formats = &sheet.formats;
    let runs = formats
        .bands()
        .iter()
        .flat_map(|band| formats.runs(band))
        .chain(formats.columns());
    runs.map(|run| run.format)
        .chain(formats.bands().iter().filter_map(|band| band.row_format))
}

fn sheet_audit(sheet: &Sheet) -> SheetAudit {
    let (content_extent, ranges) = (sheet.cells.extent(), sheet.formats.cell_ranges());
    let used = content_extent.map(|extent| Range {
        first: Default::default(),
        last: extent.last,
    });
    let beyond = |range: Range| {
        range.cell_count()
            - used
                .and_then(|used| used.intersection(range))
                .map_or(0, Range::cell_count)
    };
    SheetAudit {
        name: sheet.name.clone(),
        bytes: None,
        formulas: sheet
            .cells
            .iter()
            .filter(|cell| cell.formula.is_some())
            .count(),
        values: sheet
            .cells
            .iter()
            .filter(|cell| cell.is_hardcoded())
            .count(),
        content_extent,
        format_extent: ranges.iter().map(|&(range, _)| range).reduce(Range::union),
        formatted_beyond_content: ranges.iter().map(|&(range, _)| beyond(range)).sum(),
    }
}

impl Audit {
    fn measure(
        &mut self,
        snapshot: &Snapshot,
        bytes: &[u8],
        password: Option<&str>,
        used: usize,
    ) -> Result<(), ReadError> {
        let container = Container::open(bytes, &snapshot.provenance.workbook_filename, password)?;
        if !container.format.is_package() {
            let format = container.format.name();
            let article = if container.format == Format::Delimited {
                "a"
            } else {
                "an"
            };
            self.unresolved.push(format!(
                "the sizes of the parts: {article} {format} file has none"
            ));
            return Ok(());
        }
        let package = Package::new(&container.bytes)?;
        let content_types = ContentTypes::read(&package).unwrap_or_default();
        for part in package.parts() {
            let kind = kind_of(&part.name, content_types.of(&part.name));
            let bytes = part.compressed_size();
            *self.bytes_by_kind.entry(kind).or_default() += bytes;
            self.parts.push(Part {
                name: part.name.clone(),
                kind,
                bytes,
                inflated_bytes: part.size,
            });
        }
        self.parts
            .sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.name.cmp(&b.name)));
        if container.format == Format::Ods {
            self.unresolved
                .push("the sizes of the sheets: an .ods file keeps them in one part".to_owned());
            return Ok(());
        }
        let inventory = Inventory::read(&container.bytes)?;
        for (sheet, part) in self.sheets.iter_mut().zip(inventory.sheet_parts) {
            sheet.bytes = part.and_then(|part| Some(package.part(&part)?.compressed_size()));
        }
        if container.format == Format::Xlsb {
            let what = "duplicate formats and unused named styles of an .xlsb file";
            self.unresolved.push(what.to_owned());
        }
        if let Some(styles) = inventory.styles {
            // A stored snapshot keeps only the looks in use, and cannot tell the unused from the duplicate.
            let distinct = snapshot.formats.len().max(used);
            self.styles.stored = Some(styles.cell_formats);
            self.styles.duplicate = Some(styles.cell_formats.saturating_sub(distinct));
            self.styles.named_unused = Some(styles.unused_named_styles);
        }
        Ok(())
    }

    fn estimate(&mut self) {
        let of = |kind: &str| self.bytes_by_kind.get(kind).copied().unwrap_or(0);
        let share =
            |bytes: u64, part: f64, whole: f64| (bytes as f64 * part / whole.max(1.0)) as u64;
        let mut savings: Vec<(String, u64)> = Vec::new();
        for sheet in &self.sheets {
            // A cell with content takes about twice the stored bytes of an empty one.
            let (empty, full) = (
                sheet.formatted_beyond_content as f64,
                2.0 * (sheet.formulas + sheet.values) as f64,
            );
            savings.push((
                format!("clear the formats beyond the content of {}", sheet.name),
                share(sheet.bytes.unwrap_or(0), empty, empty + full),
            ));
        }
        let StyleAudit {
            stored,
            duplicate,
            unused,
            named,
            named_unused,
        } = self.styles;
        let spare = unused + duplicate.unwrap_or(0) + 2 * named_unused.unwrap_or(0);
        savings.push((
            "remove unused and duplicate styles".to_owned(),
            stored.map_or(0, |stored| {
                share(of("styles"), spare as f64, (stored + 2 * named) as f64)
            }),
        ));
        let records = self
            .parts
            .iter()
            .filter(|part| part.name.contains("pivotCacheRecords"))
            .map(|part| part.bytes)
            .sum();
        savings.push((
            "do not save source data with pivots, and refresh them on opening".to_owned(),
            records,
        ));
        savings.push((
            "do not save the values of external links".to_owned(),
            of("caches of linked workbooks"),
        ));
        savings.retain(|&(_, bytes)| bytes >= 1024);
        savings.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        self.savings = savings
            .into_iter()
            .map(|(action, bytes)| Saving { action, bytes })
            .collect();
    }
}
