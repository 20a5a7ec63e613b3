//! A table's columns follow the sheet's columns and its own header cells.

use std::collections::BTreeMap;

use xldiff_formula::CellRef;
use xldiff_snapshot::Object;

use crate::mapping::{Mapper, SheetPair};
use crate::model::{FieldChange, PartOf};

/// What explains all the `fields` in which a table differs: columns that were inserted, deleted or
/// moved in it, or header cells that were typed over.
pub(super) fn cause_of_columns(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    [old, new]: [&Object; 2],
    fields: &[FieldChange],
) -> Option<PartOf> {
    let header = |col| {
        let at = CellRef::new(new.ranges.first()?.first.row, col);
        let after = mapper.new.sheets[pair.new].cells.get(at);
        let before = mapper.old.sheets[pair.old].cells.get(pair.backward(at)?);
        Some([before, after].map(|cell| cell.map(|cell| cell.value.plain())))
    };
    let is_retyped =
        |col| new.as_table().header_rows > 0 && header(col).is_some_and(|[old, new]| old != new);

    let [olds, news] = [old, new].map(|table| BTreeMap::from_iter(table.as_table().columns()));
    let gained = news
        .iter()
        .filter(|(col, _)| pair.columns.backward(**col).is_none());
    let mut touched: Vec<&str> = gained.map(|(_, name)| *name).collect();
    let mut cause = (!pair.columns.is_identity()).then_some(PartOf::Column);
    for (&col, &name) in &olds {
        match pair.columns.forward(col).map(|col| (col, news.get(&col))) {
            None => touched.push(name),
            Some((col, Some(&now))) if now != name && is_retyped(col) => {
                touched.extend([name, now]);
                cause = Some(PartOf::Cell);
            }
            // LibreOffice leaves some names empty after an insert.
            Some((_, Some(&now))) if now != name && !now.is_empty() => return None,
            Some(_) => {}
        }
    }
    let is_about = |field: &FieldChange, name: &str| {
        !name.is_empty()
            && field
                .field
                .strip_suffix(name)
                .is_some_and(|key| key.ends_with(' '))
    };
    let follows = |field: &FieldChange| {
        field.field.starts_with("column")
            || field.field.ends_with("of columns")
            || field.field.starts_with("own column")
            || touched.iter().any(|name| is_about(field, name))
    };
    cause.filter(|_| fields.iter().all(follows))
}
