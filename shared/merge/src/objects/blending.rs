//! One object out of two, where the sides changed different things in it.

use std::collections::BTreeMap;

use xldiff_diff::{ObjectEdit, Rewriter, is_same_drawing};
use xldiff_snapshot::{Field, FieldValue, Fields, Kind, Object, Table};

use crate::output::Output;

/// Whether two objects, both as they read in the result, are the same for a person.
pub(crate) fn same(a: &Object, b: &Object) -> bool {
    match a.kind.is_drawing() {
        true => is_same_drawing(a, b),
        false => (&a.name, &a.ranges, &a.fields) == (&b.name, &b.ranges, &b.fields),
    }
}

fn values<'a>(object: Option<&'a Object>, key: &str) -> Vec<&'a FieldValue> {
    let fields = object.iter().flat_map(|object| object.fields.iter());
    fields
        .filter(|field| field.key == key)
        .map(|field| &field.value)
        .collect()
}

/// Whether an edit changed a field. A formula that only followed its cells did not change.
fn changes(edit: &ObjectEdit, key: &str) -> bool {
    let [old, new] = [&edit.old, &edit.new].map(|side| values(side.as_ref(), key));
    let is_formula = old
        .iter()
        .chain(&new)
        .all(|value| matches!(value, FieldValue::Formula(_)));
    old != new && (!is_formula || edit.fields.iter().any(|it| it.field.contains(key)))
}

/// Ours with their changes. `None` if both changed one thing differently, or the kind is taken whole.
/// With no edit of ours, both sides added the object.
pub(crate) fn blend(
    ours: &Object,
    our_edit: Option<&ObjectEdit>,
    theirs: &Object,
    their_edit: &ObjectEdit,
) -> Option<Object> {
    let mut blended = ours.clone();
    let has_moved =
        |edit: &ObjectEdit| edit.old.is_none() || edit.fields.iter().any(|it| it.field == "range");
    if ours.ranges != theirs.ranges && has_moved(their_edit) {
        blended.ranges = match (&ours.ranges[..], &theirs.ranges[..]) {
            _ if our_edit.is_some_and(|edit| !has_moved(edit)) => theirs.ranges.clone(),
            // Each added records.
            ([a], [b])
                if matches!(ours.kind, Kind::Table | Kind::Filter)
                    && our_edit.is_some()
                    && a.first == b.first =>
            {
                vec![a.union(*b)]
            }
            _ => return None,
        };
    }
    if ours.name != theirs.name
        && their_edit
            .old
            .as_ref()
            .is_none_or(|old| old.name != theirs.name)
    {
        our_edit.filter(|edit| edit.old_name().is_none())?;
        blended.name.clone_from(&theirs.name);
    }
    let mut keys = Vec::from_iter(
        ours.fields
            .iter()
            .chain(theirs.fields.iter())
            .map(|field| field.key.as_str()),
    );
    keys.sort_unstable();
    keys.dedup();
    for key in keys {
        let [our_values, their_values] = [ours, theirs].map(|it| values(Some(it), key));
        if our_values == their_values || !changes(their_edit, key) {
            continue;
        }
        // Their list of columns already has ours in it.
        let is_ours = our_edit.map_or(!our_values.is_empty(), |edit| changes(edit, key));
        if is_ours
            && !(ours.kind == Kind::Table
                && key == Table::COLUMN
                && our_values.iter().all(|it| their_values.contains(it)))
        {
            return None;
        }
        blended.fields = with_values(&blended.fields, key, their_values.into_iter().cloned());
    }
    let can_mix = matches!(
        ours.kind,
        Kind::Table | Kind::Filter | Kind::Setting | Kind::Print | Kind::Name
    );
    if same(&blended, theirs) {
        return Some(theirs.clone());
    }
    (can_mix || same(&blended, ours)).then_some(blended)
}

fn with_values(fields: &Fields, key: &str, values: impl Iterator<Item = FieldValue>) -> Fields {
    let place = fields
        .iter()
        .position(|field| field.key == key)
        .unwrap_or(fields.0.len());
    let mut fields = fields.0.clone();
    fields.retain(|field| field.key != key);
    fields.splice(
        place..place,
        values.map(|value| Field {
            key: key.to_owned(),
            value,
        }),
    );
    Fields(fields)
}

/// Their table as it reads in the result, where it may span columns that only we have. `written` and
/// `own` are the table as each side has it, with its sheet.
pub(crate) fn with_all_columns(
    output: &Output<'_>,
    mut theirs: Object,
    ours: Option<&Object>,
    written: Option<(&Object, usize)>,
    own: Option<(&Object, usize)>,
) -> Object {
    let Some(mut range) = theirs
        .ranges
        .first()
        .copied()
        .filter(|_| theirs.kind == Kind::Table)
    else {
        return theirs;
    };
    let columns = |table: Option<(&Object, usize)>, rewriter: &Rewriter<'_>| {
        let pair = table.and_then(|(_, sheet)| rewriter.alignment().of_old(sheet));
        let columns = table
            .iter()
            .flat_map(|(table, _)| table.as_table().columns());
        Vec::from_iter(
            columns.filter_map(|(col, name)| Some((pair?.columns.forward(col)?, name.to_owned()))),
        )
    };
    let names: BTreeMap<u32, String> = columns(own, output.from_ours)
        .into_iter()
        .chain(columns(written, output.from_theirs))
        .collect();
    // Both added columns at its right end.
    if let Some(&own) = ours.and_then(|it| it.ranges.first()).filter(|own| {
        own.first == range.first
            && output
                .from_theirs
                .alignment()
                .backward((
                    written
                        .and_then(|(_, sheet)| output.from_theirs.alignment().of_old(sheet))
                        .map_or(0, |it| it.new),
                    own.last,
                ))
                .is_none()
    }) {
        range.last.col = range.last.col.max(own.last.col);
    }
    let names = (range.first.col..=range.last.col).map(|col| {
        names
            .get(&col)
            .cloned()
            .unwrap_or_else(|| format!("Column{}", col - range.first.col + 1))
    });
    theirs.fields = with_values(&theirs.fields, Table::COLUMN, names.map(FieldValue::Text));
    theirs.ranges = vec![range];
    theirs
}
