//! What a grid draws of a cell: its text, its formula and its look.

use std::collections::HashMap;

use serde::Serialize;
use xldiff_diff::Place;
use xldiff_snapshot::{Format, FormatId, Formatter, Kind, Snapshot, Value};

use super::model::Side;
use crate::wording::shortened;

/// In characters: the longest formula that Excel takes.
const LONGEST: usize = 8192;
/// Once the cells have taken so many bytes, those that did not change are cut at `SHORT` characters.
const ROOM: usize = 20 << 20;
const SHORT: usize = 200;

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Look {
    fill: Option<[u8; 3]>,
    color: Option<[u8; 3]>,
    bold: bool,
    italic: bool,
    underline: bool,
    strike: bool,
    align: Option<&'static str>,
    /// Top, right, bottom and left.
    borders: [Option<Border>; 4],
}

/// A width and a style as CSS writes them, and a colour unless it is black.
type Border = (&'static str, Option<[u8; 3]>);

/// `#RRGGBB` or `theme:accent1`, lightened or darkened by `+40%`.
fn rgb(snapshot: &Snapshot, color: &str) -> Option<[u8; 3]> {
    let (base, tint) = color.split_at(color.find(['+', '-']).unwrap_or(color.len()));
    let themed = |role| {
        snapshot
            .objects_of(Kind::Theme)
            .find_map(|(_, theme)| theme.fields.get(role))
    };
    let hex = base
        .strip_prefix("theme:")
        .map_or(Some(base), themed)?
        .strip_prefix('#')?;
    let [_, red, green, blue] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
    let tint = tint.trim_end_matches('%').parse::<f32>().unwrap_or(0.0) / 100.0;
    Some(
        [red, green, blue]
            .map(|part| (f32::from(part) * (1.0 - tint.abs()) + 255.0 * tint.max(0.0)) as u8),
    )
}

/// `facet` is such as `left thin, bottom double #FF0000`.
fn border(snapshot: &Snapshot, facet: &str, edge: &str) -> Option<Border> {
    let mut lines = facet.split(", ");
    let line = lines.find_map(|line| line.strip_prefix(edge)?.strip_prefix(' '))?;
    let (style, color) = line.split_once(' ').unwrap_or((line, ""));
    let stroke = match style {
        "double" => "3px double",
        "thick" => "3px solid",
        "medium" => "2px solid",
        "hair" | "dotted" => "1px dotted",
        _ if style.starts_with("medium") => "2px dashed",
        _ if style.starts_with("dash") => "1px dashed",
        _ => "1px solid",
    };
    Some((stroke, rgb(snapshot, color).filter(|&it| it != [0; 3])))
}

impl Look {
    fn of(snapshot: &Snapshot, format: &Format) -> Self {
        let color = |facet: &str| facet.split(", ").find_map(|word| rgb(snapshot, word));
        let has = |wanted: &str| {
            let mut words = format.font.split(", ").skip(1);
            words.any(|word| word.starts_with(wanted))
        };
        Self {
            fill: color(&format.fill),
            color: color(&format.font).filter(|&color| color != [0; 3]),
            bold: has("bold"),
            italic: has("italic"),
            underline: has("underline"),
            strike: has("strikethrough"),
            align: ["left", "center", "right"]
                .into_iter()
                .find(|way| format.align.starts_with(way)),
            borders: ["top", "right", "bottom", "left"]
                .map(|edge| border(snapshot, &format.border, edge)),
        }
    }
}

/// Paints the cells of one or two versions of a workbook, and numbers their looks. The first look is
/// the plain one.
pub(crate) struct Painter<'a> {
    versions: Vec<(&'a Snapshot, Formatter)>,
    by_format: HashMap<(usize, FormatId), usize>,
    numbers: HashMap<Look, usize>,
    bytes: usize,
}

impl<'a> Painter<'a> {
    pub fn new(versions: &[&'a Snapshot]) -> Self {
        Self {
            versions: (versions.iter().map(|&it| (it, Formatter::new(it)))).collect(),
            by_format: HashMap::new(),
            numbers: HashMap::from([(Look::default(), 0)]),
            bytes: 0,
        }
    }

    /// Whether long texts are still given whole in the cells that did not change.
    pub fn has_room(&self) -> bool {
        self.bytes < ROOM
    }

    pub fn cell(&mut self, version: usize, (sheet, at): Place, is_whole: bool) -> Option<Side> {
        let (snapshot, formatter) = &self.versions[version];
        let sheet = &snapshot.sheets[sheet];
        let format = sheet.formats.at(at);
        let look = *self.by_format.entry((version, format)).or_insert_with(|| {
            let (look, count) = (
                Look::of(snapshot, snapshot.format(format)),
                self.numbers.len(),
            );
            *self.numbers.entry(look).or_insert(count)
        });
        let Some(cell) = sheet.cells.get(at) else {
            return (look > 0).then(|| (String::new(), None, look, false));
        };
        let longest = if is_whole { LONGEST } else { SHORT };
        let formula =
            (cell.formula).map(|id| shortened(&sheet.cells.formula(id).text(at), longest));
        let text = match cell.value {
            Value::Empty => String::new(),
            // Where there is no text at all the script shows the formula, as one with no result.
            value => match formatter.display(value, format) {
                text if text.is_empty() && formula.is_some() => " ".to_owned(),
                text => shortened(&text, longest),
            },
        };
        self.bytes += text.len() + formula.as_ref().map_or(0, String::len);
        Some((text, formula, look, cell.value.number().is_some()))
    }

    pub fn looks(self) -> Vec<Look> {
        let mut looks: Vec<(Look, usize)> = self.numbers.into_iter().collect();
        looks.sort_by_key(|&(_, number)| number);
        looks.into_iter().map(|(look, _)| look).collect()
    }
}
