//! The steps that colour a workbook's cells and give them notes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use xldiff_diff::{Action, Appearance, FormatEdit, ObjectEdit, Operation, SheetRef};
use xldiff_formula::{CellRef, Range};
use xldiff_report::{Mark, Tone};
use xldiff_snapshot::{Background, BaseColor, Color, Facet, THEME_ROLES};
use xldiff_snapshot::{Format, FormatId, FormatsBuilder, Kind, Object, Sheet, SheetKind, Snapshot};
use xldiff_writer::WriteStep;

/// Excel is slow to open a workbook with many more notes.
const MOST_NOTES: usize = 10_000;
const MOST_COLORED_CELLS: usize = 1_000_000;
/// In characters.
const LONGEST_NOTE: usize = 2000;
const AUTHOR: &str = "xldiff";

pub(crate) fn color(tone: Tone) -> &'static str {
    match tone {
        Tone::Added => "#C6EFCE",
        Tone::Changed => "#FFEB9C",
        Tone::Alarm => "#FFC7CE",
    }
}

pub(crate) struct Marking {
    pub steps: Vec<WriteStep>,
    /// Says so if some marks were left out.
    pub shortfall: Option<String>,
}

/// The marks of one sheet, cell by cell.
#[derive(Default)]
struct Marked<'a> {
    tones: BTreeMap<CellRef, Tone>,
    notes: BTreeMap<CellRef, Vec<&'a str>>,
}

/// The steps are for an output that has one more sheet in front.
pub(crate) fn steps(workbook: &Snapshot, marks: &[Mark]) -> Marking {
    let mut by_sheet: BTreeMap<usize, Marked<'_>> = BTreeMap::new();
    let extents = Vec::from_iter(workbook.sheets.iter().map(|it| it.cells.extent()));
    let (mut cells_left, mut notes_left, mut is_cut) = (MOST_COLORED_CELLS, MOST_NOTES, false);
    // The gravest come last, so backwards they are the last to find no room.
    for mark in marks.iter().rev() {
        if workbook.sheets[mark.sheet].kind != SheetKind::Worksheet {
            continue;
        }
        let Range { first, last } = mark.range;
        // A whole row is coloured only as far as the sheet has content.
        let end = extents[mark.sheet].map_or(first, |extent| extent.last);
        let rows = first.row..=last.row.min(end.row.max(first.row));
        let columns = first.col..=last.col.min(end.col.max(first.col));
        let marked = by_sheet.entry(mark.sheet).or_default();
        let cells = rows.flat_map(|row| columns.clone().map(move |col| CellRef::new(row, col)));
        for at in cells.take(cells_left) {
            marked.tones.entry(at).or_insert(mark.tone);
            cells_left -= 1;
        }
        match &mark.note {
            Some(_) if notes_left == 0 => is_cut = true,
            Some(note) => {
                marked.notes.entry(first).or_default().push(note);
                notes_left -= 1;
            }
            None => {}
        }
    }
    let mut steps = Vec::new();
    for (index, marked) in by_sheet {
        let sheet = &workbook.sheets[index];
        let place = Arc::new(SheetRef {
            name: sheet.name.clone(),
            old: Some(index),
            new: Some(index + 1),
            visibility: sheet.visibility,
        });
        steps.extend(coloring(workbook, sheet, &place, &marked.tones).map(WriteStep::from));
        steps.extend(noting(sheet, &place, &marked.notes).map(WriteStep::from));
    }
    let shortfall =
        format!("Only {MOST_NOTES} cells get a note, and {MOST_COLORED_CELLS} a colour.");
    Marking {
        steps,
        shortfall: (is_cut || cells_left == 0).then_some(shortfall),
    }
}

fn coloring(
    workbook: &Snapshot,
    sheet: &Sheet,
    place: &Arc<SheetRef>,
    tones: &BTreeMap<CellRef, Tone>,
) -> Option<Operation> {
    let mut looks = vec![workbook.formats[0].clone()];
    let mut ids: HashMap<(FormatId, &str), FormatId> = HashMap::new();
    let mut runs: Vec<(Range, FormatId)> = Vec::new();
    for (&at, &tone) in tones {
        let before = sheet.formats.at(at);
        let id = *ids.entry((before, color(tone))).or_insert_with(|| {
            looks.push(colored(workbook.format(before), tone));
            FormatId(looks.len() as u32 - 1)
        });
        match runs.last_mut() {
            Some((range, last)) if *last == id && range.last.offset(0, 1) == Some(at) => {
                range.last = at
            }
            _ => runs.push((at.into(), id)),
        }
    }
    runs.first()?;
    Some(Operation::SetFormats(FormatEdit {
        sheet: Arc::clone(place),
        ranges: runs.iter().map(|run| run.0).collect(),
        origin: Default::default(),
        fields: Vec::new(),
        appearance: Arc::new(Appearance {
            formats: FormatsBuilder::of_rectangles(runs),
            format_table: looks.into(),
            rich_text: sheet.rich_text.clone(),
            rows: Vec::new(),
            columns: Vec::new(),
        }),
    }))
}

/// White text on a dark fill could not be read on our light one, so a cell with a fill loses its font's colour.
fn colored(format: &Format, tone: Tone) -> Format {
    let is_light = |color: &Color| match color.base {
        BaseColor::Rgb(channels) => channels == [0xFF; 3],
        BaseColor::Theme(role) => THEME_ROLES[role].starts_with("lt"),
    };
    let mut marked = format.clone();
    marked
        .font
        .color
        .take_if(|color| is_light(color) || format.fill != Background::None);
    marked.fill = Background::parse(color(tone));
    marked
}

/// A cell has only one note, so one that is there already is quoted in ours.
fn noting<'a>(
    sheet: &'a Sheet,
    place: &'a Arc<SheetRef>,
    notes: &'a BTreeMap<CellRef, Vec<&str>>,
) -> impl Iterator<Item = Operation> + 'a {
    let comments = sheet.objects_of(Kind::Comment);
    let existing =
        HashMap::<_, _>::from_iter(comments.filter_map(|it| Some((it.ranges.first()?.first, it))));
    notes.iter().map(move |(&at, texts)| {
        let old = existing.get(&at).copied();
        let mut text = String::from_iter(texts.join("\n").chars().take(LONGEST_NOTE));
        if let Some(old) = old.map(Object::as_note) {
            let author = old.author.map(|name| format!(" by {name}"));
            text += &format!("\n\nNote{}:", author.unwrap_or_default());
            for said in [old.text].into_iter().chain(old.replies) {
                text += &format!("\n{said}");
            }
        }
        let mut note = Object::at(Kind::Comment, vec![at.into()]);
        note.fields.text("text", text).text("author", AUTHOR);
        Operation::ReplaceObject(Box::new(ObjectEdit {
            sheet: Some(Arc::clone(place)),
            action: old.map_or(Action::Added, |_| Action::Modified),
            old: old.cloned(),
            ranges: note.ranges.clone(),
            new: Some(note),
            fields: Vec::new(),
        }))
    })
}
