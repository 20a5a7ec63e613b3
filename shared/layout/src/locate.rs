//! Finds the cells that a person means: by address, by defined name, or by label.

use xldiff_formula::{Area, Axis, CellRef, Expr, MAX_ROWS, Prefix, Range};
use xldiff_graph::in_book;
use xldiff_snapshot::{Cells, Kind, Snapshot, folded};

use crate::place::{Captions, Spot};
use crate::totals::sums_up;

/// How many sheets or candidates a message lists.
const MOST_LISTED: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum PlaceError {
    #[error("there is no sheet {name:?}; the workbook has {known}")]
    Sheet { name: String, known: String },
    #[error(
        "{0:?} is neither a cell such as Sheet1!B2, nor a range, nor a name or a label for one"
    )]
    Address(String),
    #[error("say which sheet {0} is on, as in Sheet1!{0}")]
    NoSheet(String),
    #[error("{label:?} is the label of several places; give the address of one: {candidates}")]
    Ambiguous { label: String, candidates: String },
    #[error("{0} is both a cell and a label; write the cell as {1}, or the label in double quotes")]
    CellOrLabel(String, String),
}

pub fn find_sheet(snapshot: &Snapshot, name: &str) -> Result<usize, PlaceError> {
    snapshot.find_sheet(name).ok_or_else(|| {
        let sheets = snapshot.sheets.iter().take(MOST_LISTED);
        let known = Vec::from_iter(sheets.map(|sheet| format!("{:?}", sheet.name)));
        PlaceError::Sheet {
            name: name.to_owned(),
            known: known.join(", "),
        }
    })
}

/// The sheet and the range that a text means. It may be `Model!H101`, `'Q1 plan'!B2:B9`, a defined
/// name, or a label: `Net income`, `Net income · 2026`, `Summary!Net income, 2026`. With one
/// sheet, `H101` is enough. `FY24` is a label, if there is one and the cell FY24 is out of the question.
pub fn locate(snapshot: &Snapshot, text: &str) -> Result<(usize, Range), PlaceError> {
    find(snapshot, text).map(|(place, _)| place)
}

/// How a text names its cells.
#[derive(PartialEq)]
enum Naming {
    Name,
    Address,
    Label,
}

fn find(snapshot: &Snapshot, text: &str) -> Result<((usize, Range), Naming), PlaceError> {
    let text = text.trim().trim_start_matches('=');
    let (sheet, rest) = sheet_and_rest(snapshot, text)?;
    if let Some(found) = by_name(snapshot, sheet, rest) {
        return Ok((found, Naming::Name));
    }
    let range = rest.parse::<Range>().ok();
    let only_sheet = (snapshot.sheets.len() == 1).then_some(0);
    let address = sheet.or(only_sheet).zip(range);
    if !address.is_some_and(|it| sheet.is_some() || is_in_use(snapshot, it))
        && let Some(found) = by_label(snapshot, sheet, rest)?
    {
        return Ok((found, Naming::Label));
    }
    match (address, range) {
        (Some(address), _) => Ok((address, Naming::Address)),
        (None, Some(_)) => Err(PlaceError::NoSheet(text.to_owned())),
        (None, None) => Err(PlaceError::Address(text.to_owned())),
    }
}

/// Whether a range lies in the columns that its sheet uses.
fn is_in_use(snapshot: &Snapshot, (sheet, range): (usize, Range)) -> bool {
    let from_there = Range::lines(Axis::Column, range.first.col, Axis::Column.size() - 1);
    snapshot.sheets[sheet]
        .cells
        .within(from_there)
        .next()
        .is_some()
}

/// The cells that get a value which is given to a place.
pub struct Target {
    pub sheet: usize,
    /// There is at least one. They are several where totals stand among a label's values.
    pub ranges: Vec<Range>,
    pub is_label: bool,
}

/// As [`locate`], for cells that are to be changed. A label does not stand for its row's totals, and an
/// address that may well be meant as a label is refused.
pub fn locate_target(snapshot: &Snapshot, text: &str) -> Result<Target, PlaceError> {
    let (place @ (sheet, range), naming) = find(snapshot, text)?;
    let (named_sheet, rest) = sheet_and_rest(snapshot, text.trim().trim_start_matches('='))?;
    if naming == Naming::Address
        && (named_sheet.is_none() || !is_in_use(snapshot, place))
        && !matches!(by_label(snapshot, Some(sheet), rest), Ok(None))
    {
        let mut fixed = Prefix::sheet(&snapshot.sheets[sheet].name).to_string();
        Area::fixed(range).write(&mut fixed);
        return Err(PlaceError::CellOrLabel(rest.to_owned(), fixed));
    }
    let (cells, is_label) = (&snapshot.sheets[sheet].cells, naming == Naming::Label);
    let mut ranges = vec![range];
    if is_label {
        for total in cells
            .within(range)
            .filter(|it| sums_up(cells, it, range, Axis::Column))
        {
            ranges = ranges
                .iter()
                .flat_map(|it| it.without(total.at.into()))
                .collect();
        }
        ranges.sort_by_key(|it| it.first);
        ranges.extend(ranges.is_empty().then_some(range));
    }
    Ok(Target {
        sheet,
        ranges,
        is_label,
    })
}

fn sheet_name(prefix: Prefix) -> String {
    prefix
        .book
        .map_or(prefix.sheet.clone(), |book| in_book(&book, &prefix.sheet))
}

fn sheet_and_rest<'t>(
    snapshot: &Snapshot,
    text: &'t str,
) -> Result<(Option<usize>, &'t str), PlaceError> {
    Ok(match text.rsplit_once('!') {
        Some((sheet, rest)) if !rest.is_empty() => {
            let name = sheet_name(Prefix::parse(sheet.trim()));
            (Some(find_sheet(snapshot, &name)?), rest.trim())
        }
        _ => (None, text),
    })
}

/// Every place that a text may mean. Unlike [`locate`], it takes a label wherever that stands, and a
/// header for the column under it.
pub fn locate_all(snapshot: &Snapshot, text: &str) -> Result<Vec<(usize, Range)>, PlaceError> {
    let (only_sheet, rest) = sheet_and_rest(snapshot, text.trim().trim_start_matches('='))?;
    let mut found = Vec::from_iter(by_name(snapshot, only_sheet, rest));
    let (captions, wanted) = (
        Captions::new(snapshot),
        as_label(rest.trim_matches(['"', '\''])),
    );
    let sheets = (0..snapshot.sheets.len()).filter(|&it| only_sheet.is_none_or(|only| only == it));
    for sheet in sheets.filter(|_| only_sheet.is_none() || !is_address(text)) {
        for label in cells_saying(&snapshot.sheets[sheet].cells, &wanted) {
            let ranges = meanings(&captions, sheet, label);
            found.extend(ranges.into_iter().flatten().map(|range| (sheet, range)));
        }
    }
    if found.is_empty() {
        found.push(locate(snapshot, text)?);
    } else if only_sheet.is_none() && snapshot.sheets.len() == 1 {
        // `Q1` may be a cell as well as a label.
        found.extend(rest.parse().map(|range| (0, range)));
    }
    Ok(found)
}

/// The column under a text and the values beside it, where each may be what the text names.
fn meanings(captions: &Captions<'_>, sheet: usize, at: CellRef) -> [Option<Range>; 2] {
    let cells = &captions.snapshot.sheets[sheet].cells;
    let Some(below) = at.offset(1, 0) else {
        return [None, None];
    };
    let is_amount = |at: Option<CellRef>| {
        let cell = at.and_then(|at| cells.get(at));
        cell.is_some_and(|cell| cell.value.text().is_none())
    };
    let tops_amounts = is_amount(Some(below)) && !is_amount(at.offset(0, 1));
    let header = captions.labels(sheet).column(below);
    let own_text = cells.get(at).and_then(|cell| cell.value.text());
    let is_header = tops_amounts || header.as_deref().map(as_label) == own_text.map(as_label);
    // `IBAN | DE89…` at the top of a form cannot be told from two headers.
    let may_be_label = !is_header
        || (!tops_amounts && cells.row(at.row).is_some_and(|row| row.cells().len() == 2));
    let column = Range::new(below, CellRef::new(MAX_ROWS - 1, at.col));
    let beside = may_be_label.then(|| values_beside(captions, sheet, at, |_| true));
    [is_header.then_some(column), beside.flatten()]
}

/// A defined name that stands for one range. That of the given sheet comes first.
fn by_name(snapshot: &Snapshot, sheet: Option<usize>, typed: &str) -> Option<(usize, Range)> {
    let wanted = folded(typed);
    let mut names = Vec::from_iter(snapshot.objects_of(Kind::Name));
    names.retain(|(_, name)| folded(&name.name) == wanted);
    names.sort_by_key(|&(scope, _)| scope != sheet);
    names.into_iter().find_map(|(_, name)| {
        let Expr::Area { prefix, area } = Expr::parse(name.as_name().refers_to).ok()? else {
            return None;
        };
        let prefix = Some(Prefix::parse(prefix)).filter(|it| it.last_sheet.is_none())?;
        Some((snapshot.sheet_index(&sheet_name(prefix))?, area.range()))
    })
}

/// A row's label, and perhaps a column's header, both folded.
struct Wanted {
    row: String,
    column: Option<String>,
}

fn by_label(
    snapshot: &Snapshot,
    sheet: Option<usize>,
    typed: &str,
) -> Result<Option<(usize, Range)>, PlaceError> {
    let captions = Captions::new(snapshot);
    let typed = typed.trim_matches(['"', '\'']);
    let splits = ['·', ',', ' '].map(|separator| typed.rsplit_once(separator));
    let splits = splits
        .into_iter()
        .flatten()
        .map(|(row, column)| (row, Some(column)));
    for (row, column) in [(typed, None)].into_iter().chain(splits) {
        let wanted = Wanted {
            row: as_label(row),
            column: column.map(as_label),
        };
        let sheets = (0..snapshot.sheets.len()).filter(|&it| sheet.is_none_or(|sheet| sheet == it));
        let found = sheets.flat_map(|sheet| {
            let ranges = labelled(&captions, sheet, &wanted);
            ranges.into_iter().map(move |range| (sheet, range))
        });
        match Vec::from_iter(found)[..] {
            [] => {}
            [only] => return Ok(Some(only)),
            ref several => return Err(ambiguous(snapshot, typed, several)),
        }
    }
    Ok(None)
}

fn as_label(text: &str) -> String {
    folded(text.trim().trim_end_matches(':'))
}

/// `label` is folded.
fn cells_saying<'a>(cells: &'a Cells, label: &'a str) -> impl Iterator<Item = CellRef> {
    // Folding every text of a large sheet would take seconds, and one in ASCII folds as it is.
    let may_match = move |text: &str| {
        let mut words = text.split_whitespace();
        let comes_next = |wanted: &str| {
            let start = words.next().and_then(|word| word.get(..wanted.len()));
            start.is_some_and(|start| start.eq_ignore_ascii_case(wanted))
        };
        !text.is_ascii() || label.split_whitespace().all(comes_next)
    };
    cells
        .texts()
        .filter_map(move |(at, text)| (may_match(text) && as_label(text) == label).then_some(at))
}

/// For each cell with the wanted label, the values that it labels. Gives up soon after a list is full.
fn labelled(captions: &Captions<'_>, sheet: usize, wanted: &Wanted) -> Vec<Range> {
    let is_in_column = |at: CellRef| {
        wanted.column.as_ref().is_none_or(|column| {
            let header = captions.labels(sheet).column(at);
            header.is_some_and(|it| as_label(&it) == *column)
        })
    };
    let labels = cells_saying(&captions.snapshot.sheets[sheet].cells, &wanted.row);
    let values = labels.filter_map(|label| values_beside(captions, sheet, label, is_in_column));
    values.take(MOST_LISTED + 1).collect()
}

fn values_beside(
    captions: &Captions<'_>,
    sheet: usize,
    label: CellRef,
    is_wanted: impl Fn(CellRef) -> bool,
) -> Option<Range> {
    let row = captions.snapshot.sheets[sheet].cells.row(label.row)?;
    let right = row.between(label.col + 1, u32::MAX).cells();
    let own_label = captions.labels(sheet).row(right.clone().next()?.at);
    let own = right.take_while(|cell| captions.labels(sheet).row(cell.at) == own_label);
    let own = Vec::from_iter(own.filter(|cell| is_wanted(cell.at)));
    // Units and notes stand among the values. Text is the value only where there is no other.
    let values = own
        .iter()
        .filter(|cell| cell.value.text().is_none() || cell.formula.is_some());
    let values = values.map(|cell| Range::from(cell.at)).reduce(Range::union);
    values.or(own.first().map(|cell| cell.at.into()))
}

/// The message gives addresses alone, since the values there may be sensitive.
fn ambiguous(snapshot: &Snapshot, label: &str, found: &[(usize, Range)]) -> PlaceError {
    let spell = |&(sheet, range): &(usize, Range)| Spot::new(snapshot, sheet, range).to_string();
    let mut candidates = Vec::from_iter(found.iter().take(MOST_LISTED).map(spell));
    if found.len() > MOST_LISTED {
        candidates.push("and more".to_owned());
    }
    PlaceError::Ambiguous {
        label: label.to_owned(),
        candidates: candidates.join(", "),
    }
}

/// Whether a place is given by its address, which inserts and deletes make stale.
pub fn is_address(place: &str) -> bool {
    place
        .rsplit('!')
        .next()
        .is_some_and(|cells| cells.trim().parse::<Range>().is_ok())
}
