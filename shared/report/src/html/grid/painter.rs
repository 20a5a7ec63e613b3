//! What a grid draws of a cell: its text, its formula and its look.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde::Serialize;
use xldiff_diff::Place;
use xldiff_graph::Graph;
use xldiff_snapshot::{Color, Edge, Format, FormatId, Formatter, Kind, Snapshot, Theme, Value};

use super::conditions::{Effect, effects};
use super::model::CellVersion;
use super::scales::{Graphic, Rgb};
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
    wrap: bool,
    /// A conditional format draws these two: a bar with its length in percent, and a sign.
    bar: Option<(u8, Rgb)>,
    icon: Option<(char, Rgb)>,
    /// Top, right, bottom and left.
    borders: [Option<Border>; 4],
}

/// A width and a style as CSS writes them, and a colour unless it is black.
type Border = (&'static str, Option<[u8; 3]>);

fn border(theme: &Theme, format: &Format, edge: Edge) -> Option<Border> {
    let line = format.border.0.iter().find(|line| line.edge == edge)?;
    let style = line.style.as_str();
    let stroke = match style {
        "double" => "3px double",
        "thick" => "3px solid",
        "medium" => "2px solid",
        "hair" | "dotted" => "1px dotted",
        _ if style.starts_with("medium") => "2px dashed",
        _ if style.starts_with("dash") => "1px dashed",
        _ => "1px solid",
    };
    Some((stroke, unless_black(theme, line.color)))
}

fn unless_black(theme: &Theme, color: Option<Color>) -> Option<[u8; 3]> {
    theme.resolve(color?).filter(|&it| it != [0; 3])
}

impl Look {
    fn of(snapshot: &Snapshot, format: &Format) -> Self {
        let (theme, font) = (Theme::of(snapshot), &format.font);
        let horizontal = format.align.horizontal.as_deref().unwrap_or_default();
        Self {
            fill: format
                .fill
                .colors()
                .iter()
                .find_map(|&it| theme.resolve(it)),
            color: unless_black(&theme, font.color),
            bold: font.bold,
            italic: font.italic,
            underline: font.underline.is_some(),
            strike: font.strikethrough,
            align: ["left", "center", "right"]
                .into_iter()
                .find(|way| horizontal.starts_with(way)),
            wrap: format.align.wrap,
            bar: None,
            icon: None,
            borders: [Edge::Top, Edge::Right, Edge::Bottom, Edge::Left]
                .map(|edge| border(&theme, format, edge)),
        }
    }

    fn apply(&mut self, snapshot: &Snapshot, effect: &Effect) {
        match effect {
            Effect::Graphic(Graphic::Fill(color)) => self.fill = Some(*color),
            Effect::Graphic(Graphic::Bar(length, color)) => self.bar = Some((*length, *color)),
            Effect::Graphic(Graphic::Icon(sign, color)) => self.icon = Some((*sign, *color)),
            Effect::Format(format) => {
                let over = Self::of(snapshot, format);
                self.fill = over.fill.or(self.fill);
                if format.font.color.is_some() {
                    self.color = over.color;
                }
                self.bold |= over.bold;
                self.italic |= over.italic;
                self.underline |= over.underline;
                self.strike |= over.strike;
                self.borders = [0, 1, 2, 3].map(|edge| over.borders[edge].or(self.borders[edge]));
            }
        }
    }
}

/// Paints the cells of one or two versions of a workbook, and numbers their looks. The first look is
/// the plain one.
pub(crate) struct Painter<'a> {
    versions: Vec<(&'a Snapshot, Formatter)>,
    by_format: HashMap<(usize, FormatId), usize>,
    /// These are the looks of the cells that a conditional format changes.
    by_place: HashMap<(usize, Place), usize>,
    graphs: [OnceCell<Graph<'a>>; 2],
    numbers: HashMap<Look, usize>,
    bytes: usize,
}

impl<'a> Painter<'a> {
    pub fn new(versions: &[&'a Snapshot]) -> Self {
        Self {
            versions: (versions.iter().map(|&it| (it, Formatter::new(it)))).collect(),
            by_format: HashMap::new(),
            by_place: HashMap::new(),
            graphs: Default::default(),
            numbers: HashMap::from([(Look::default(), 0)]),
            bytes: 0,
        }
    }

    /// Whether long texts are still given whole in the cells that did not change.
    pub fn has_room(&self) -> bool {
        self.bytes < ROOM
    }

    /// The cells of these rows and columns are from now on painted with their conditional formats.
    pub fn apply_conditions(&mut self, version: usize, index: usize, lines: &[Vec<u32>; 2]) {
        let snapshot = self.versions[version].0;
        let sheet = &snapshot.sheets[index];
        if sheet.objects_of(Kind::ConditionalFormat).next().is_none() {
            return;
        }
        let graph = self.graphs[version].get_or_init(|| Graph::new(snapshot));
        for (at, effects) in effects(snapshot, graph, index, lines) {
            let mut look = Look::of(snapshot, snapshot.format(sheet.formats.at(at)));
            effects.iter().rev().for_each(|it| look.apply(snapshot, it));
            let count = self.numbers.len();
            let number = *self.numbers.entry(look).or_insert(count);
            self.by_place.insert((version, (index, at)), number);
        }
    }

    /// A cell as [`Self::cell`] gave it, with another value.
    pub fn with_value(
        &self,
        cell: Option<CellVersion>,
        (sheet, at): Place,
        value: Value<&str>,
    ) -> CellVersion {
        let (snapshot, formatter) = &self.versions[0];
        let text = formatter.display(value, snapshot.sheets[sheet].formats.at(at));
        let (_, formula, look, _) = cell.unwrap_or_default();
        let is_blank = text.is_empty() && value != Value::Empty;
        let text = if is_blank {
            " ".to_owned()
        } else {
            shortened(&text, LONGEST)
        };
        (text, formula, look, value.number().is_some())
    }

    pub fn cell(
        &mut self,
        version: usize,
        (sheet, at): Place,
        is_whole: bool,
    ) -> Option<CellVersion> {
        let (snapshot, formatter) = &self.versions[version];
        let conditional = self.by_place.get(&(version, (sheet, at))).copied();
        let sheet = &snapshot.sheets[sheet];
        let format = sheet.formats.at(at);
        let look = *self.by_format.entry((version, format)).or_insert_with(|| {
            let (look, count) = (
                Look::of(snapshot, snapshot.format(format)),
                self.numbers.len(),
            );
            *self.numbers.entry(look).or_insert(count)
        });
        let look = conditional.unwrap_or(look);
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
