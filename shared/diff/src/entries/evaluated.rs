//! The cells whose displayed text differs.

use xldiff_snapshot::{Formatter, Value};

use super::cells::with_content;
use crate::references::Mapper;
use crate::structure::Structure;
use crate::{Category, Change, Place, SheetPair};

pub(super) fn compare(mapper: &Mapper<'_>, pair: &SheetPair, structure: &Structure) -> Vec<Change> {
    let formatters = [mapper.old, mapper.new].map(Formatter::new);
    let shown = |side: usize, place: Option<Place>| {
        let sheet = &[mapper.old, mapper.new][side].sheets[place?.0];
        let cell = sheet
            .cells
            .get(place?.1)
            .filter(|cell| cell.value != Value::Empty)?;
        Some((
            formatters[side].display(cell.value, sheet.formats.at(cell.at)),
            cell.value.value_type()?,
        ))
    };
    let olds = mapper.old.sheets[pair.old]
        .cells
        .iter()
        .map(|cell| (pair.old, cell.at));
    let news = mapper.new.sheets[pair.new]
        .cells
        .iter()
        .map(|cell| (pair.new, cell.at));
    let was_empty = |from: Option<Place>| {
        from.is_none_or(|(sheet, at)| mapper.old.sheets[sheet].cells.get(at).is_none())
    };
    let places = (olds.map(|from| (Some(from), mapper.alignment.forward(from)))).chain(
        news.map(|to| (mapper.alignment.backward(to), Some(to)))
            .filter(|&(from, _)| was_empty(from)),
    );
    let entry = |(from, to): (Option<Place>, Option<Place>)| {
        let (old, new) = (shown(0, from), shown(1, to));
        if old.as_ref().map(|old| &old.0) == new.as_ref().map(|new| &new.0) {
            return None;
        }
        let (at, sheet) = (
            to.or(from)?.1,
            &mapper.new.sheets[to.map_or(pair.new, |to| to.0)].name,
        );
        let mut change = with_content(Category::ValueEvaluated, sheet, at, old, new);
        change.old_cell = from.map(|from| from.1).filter(|&from| from != at);
        change.part_of = to
            .and_then(|to| structure.came(to.1.into()))
            .or_else(|| structure.went(from?.1.into()));
        Some(change)
    };
    places.filter_map(entry).collect()
}
