//! A chart or a picture before and after an edit. A chart is given as its numbers, which the script draws.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use xldiff_diff::Change;
use xldiff_formula::{CellRef, Range};
use xldiff_layout::{Captions, locate};
use xldiff_package::Package;
use xldiff_snapshot::{Kind, Object, Snapshot, sha256};

/// In bytes: the pictures of one report.
const PICTURE_ROOM: u64 = 8 << 20;
const MOST_CHARTS: usize = 200;
const MOST_SERIES: usize = 24;
const MOST_POINTS: usize = 400;
/// A browser shows these, and none of them can hold a script.
const PICTURE_TYPES: [(&str, &str); 5] = [
    (".png", "png"),
    (".jpg", "jpeg"),
    (".jpeg", "jpeg"),
    (".gif", "gif"),
    (".bmp", "bmp"),
];

#[derive(Serialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(super) enum Drawing {
    /// The picture is a `data:` address, if it can be shown.
    Picture { address: Option<String> },
    Chart {
        types: Vec<String>,
        title: Option<String>,
        /// These are the ends of the value axis, where they are fixed.
        limits: [Option<f64>; 2],
        series: Vec<Series>,
        /// The chart has more series or points than are given.
        is_cut: bool,
    },
}

#[derive(Serialize)]
pub(super) struct Series {
    name: String,
    categories: Vec<Point>,
    values: Vec<Point>,
}

/// A cell's text as it is displayed, and its number.
type Point = (String, Option<f64>);

/// Parts a list at its commas, but not within quotes or brackets.
fn arguments(list: &str) -> Vec<&str> {
    let (mut depth, mut quote) = (0, None);
    let is_comma = |letter: char| {
        match (quote, letter) {
            (Some(open), _) => quote = (letter != open).then_some(open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '{') => depth += 1,
            (None, ')' | '}') => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && quote.is_none()
    };
    list.split(is_comma).collect()
}

/// `source` is a range, a name, a literal, or a list of those. One point more than is drawn shows that there are more.
fn points(captions: &Captions<'_>, source: &str) -> Vec<Point> {
    let list = source
        .strip_prefix(['(', '{'])
        .and_then(|it| it.strip_suffix([')', '}']));
    let of_part = |part: &str| {
        if part.starts_with('"') || part.parse::<f64>().is_ok() {
            return vec![(part.trim_matches('"').to_owned(), part.parse().ok())];
        }
        let place = (!part.is_empty()).then(|| locate(captions.snapshot, part).ok());
        let Some((sheet, Range { first, last })) = place.flatten() else {
            return Vec::new();
        };
        let row = |row| (first.col..=last.col).map(move |col| CellRef::new(row, col));
        let point = |at| {
            let cell = captions.snapshot.sheets[sheet].cells.get(at);
            let number = cell.and_then(|it| Some(it.value.number()?.to_f64()));
            (captions.value(sheet, at).unwrap_or_default(), number)
        };
        (first.row..=last.row)
            .flat_map(row)
            .take(MOST_POINTS + 1)
            .map(point)
            .collect()
    };
    let parts = arguments(list.unwrap_or(source)).into_iter();
    parts.flat_map(of_part).take(MOST_POINTS + 1).collect()
}

fn chart(captions: &Captions<'_>, object: &Object) -> Drawing {
    let words = |source: &str| {
        Vec::from_iter(points(captions, source).into_iter().map(|it| it.0)).join(" ")
    };
    let one = |formula: &str| {
        let parts = arguments(formula.strip_prefix("SERIES(")?.strip_suffix(')')?);
        let data = |index| {
            parts
                .get(index)
                .map_or(Vec::new(), |it: &&str| points(captions, it))
        };
        Some(Series {
            name: words(parts.first()?),
            categories: data(1),
            values: data(2),
        })
    };
    let fields = &object.fields;
    let series = Vec::from_iter(fields.all("series").take(MOST_SERIES).filter_map(one));
    let title = fields
        .iter()
        .find(|it| it.key == "title")
        .map(|it| match &it.value {
            xldiff_snapshot::FieldValue::Formula(source) => words(source),
            text => text.as_str().to_owned(),
        });
    Drawing::Chart {
        types: fields.all("type").map(str::to_owned).collect(),
        title,
        limits: ["value axis min", "value axis max"].map(|key| fields.get(key)?.parse().ok()),
        is_cut: fields.all("series").count() > MOST_SERIES
            || series.iter().any(|it| it.values.len() > MOST_POINTS),
        series,
    }
}

/// The name and the media type of each picture of a package, by its hash.
type Pictures = HashMap<String, (String, &'static str)>;

fn pictures(package: &Package<'_>) -> Pictures {
    let picture = |name: &str| {
        let (_, kind) = PICTURE_TYPES
            .iter()
            .find(|it| name.to_lowercase().ends_with(it.0))?;
        package.size(name).filter(|&size| size <= PICTURE_ROOM)?;
        Some((sha256(&package.read(name).ok()?), (name.to_owned(), *kind)))
    };
    package
        .parts()
        .iter()
        .filter_map(|part| picture(&part.name))
        .collect()
}

/// It draws only what the snapshots have. Those of a redacted report have no objects, and those with sensitive
/// cells have no package.
pub(super) struct Drawings<'a> {
    versions: [Captions<'a>; 2],
    packages: [Option<(Package<'a>, Pictures)>; 2],
    picture_room: u64,
    chart_room: usize,
}

impl<'a> Drawings<'a> {
    pub fn new(snapshots: [&'a Snapshot; 2]) -> Self {
        Self {
            versions: snapshots.map(Captions::new),
            packages: [None, None],
            picture_room: PICTURE_ROOM,
            chart_room: MOST_CHARTS,
        }
    }

    pub fn of(&mut self, change: &Change) -> Option<[Option<Drawing>; 2]> {
        let edit = change.operation.object_edit()?;
        let mut drawn = |side: usize, object: &Option<Object>| {
            let (captions, object) = (&self.versions[side], object.as_ref()?);
            let sheet = edit.sheet.as_ref().and_then(|it| [it.old, it.new][side])?;
            captions
                .snapshot
                .sheets
                .get(sheet)?
                .objects_of(object.kind)
                .next()?;
            match object.kind {
                Kind::Chart => {
                    self.chart_room = self.chart_room.checked_sub(1)?;
                    Some(chart(captions, object))
                }
                Kind::Image => Some(Drawing::Picture {
                    address: self.picture(side, object),
                }),
                _ => None,
            }
        };
        let pair = [drawn(0, &edit.old), drawn(1, &edit.new)];
        let is_whole =
            pair.each_ref().map(Option::is_some) == [edit.old.is_some(), edit.new.is_some()];
        is_whole.then_some(pair)
    }

    fn picture(&mut self, side: usize, object: &Object) -> Option<String> {
        if self.packages[side].is_none() {
            let package = Package::new(self.versions[side].snapshot.original.as_deref()?).ok()?;
            let found = pictures(&package);
            self.packages[side] = Some((package, found));
        }
        let (package, found) = self.packages[side].as_ref()?;
        let (name, kind) = found.get(object.fields.get("sha256")?)?;
        self.picture_room = self.picture_room.checked_sub(package.size(name)?)?;
        let content = BASE64_STANDARD.encode(package.read(name).ok()?);
        Some(format!("data:image/{kind};base64,{content}"))
    }
}
