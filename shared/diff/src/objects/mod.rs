//! Compares names, tables, charts, rules and all other objects, each kind in the same way.

mod drawings;
mod fields;
mod pairing;
mod priorities;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

use xldiff_snapshot::{Kind, Object, Snapshot};

pub(crate) use fields::describe;

use crate::references::{Host, Mapper};
use crate::{Action, Category, Change, FieldChange, Flag, PartOf, SheetDetails, patch};

/// The objects of one sheet, or of the workbook, on both sides.
#[derive(Clone, Copy)]
struct Scope<'a> {
    mapper: &'a Mapper<'a>,
    host: Host,
}

fn category(kind: Kind, is_on_sheet: bool) -> Category {
    match kind {
        Kind::MergedRange => Category::MergedRange,
        Kind::Validation => Category::Validation,
        Kind::Comment => Category::Comment,
        Kind::ConditionalFormat => Category::ConditionalFormat,
        Kind::Hyperlink => Category::Hyperlink,
        Kind::Filter => Category::Filter,
        Kind::Sparkline => Category::Sparkline,
        Kind::Print => Category::Print,
        Kind::Shape => Category::Shape,
        Kind::Image => Category::Image,
        Kind::QueryRange => Category::Query,
        Kind::Table => Category::Table,
        Kind::Chart => Category::Chart,
        Kind::Pivot => Category::Pivot,
        Kind::Name => Category::Name,
        Kind::Setting if is_on_sheet => Category::Sheet,
        Kind::Setting | Kind::Addin => Category::Workbook,
        Kind::Other => Category::File,
        Kind::ExternalLink => Category::ExternalLink,
        Kind::Connection => Category::Connection,
        Kind::VbaReference => Category::Vba,
        Kind::CellStyle | Kind::Theme => Category::Format,
    }
}

/// The objects of a sheet that is on one side or both; with no sheet, those of the workbook.
pub(crate) fn compare(
    mapper: &Mapper<'_>,
    old_sheet: Option<usize>,
    new_sheet: Option<usize>,
) -> Vec<Change> {
    fn of(snapshot: &Snapshot, sheet: Option<usize>, is_workbook: bool) -> &[Object] {
        match sheet {
            Some(sheet) => &snapshot.sheets[sheet].objects,
            None if is_workbook => &snapshot.objects,
            None => &[],
        }
    }
    let is_workbook = old_sheet.is_none() && new_sheet.is_none();
    let (old, new) = (
        of(mapper.old, old_sheet, is_workbook),
        of(mapper.new, new_sheet, is_workbook),
    );
    let scope = Scope {
        mapper,
        host: Host {
            old_sheet,
            new_sheet,
            ..Host::default()
        },
    };
    let mut changes = Vec::new();
    for kind in old
        .iter()
        .chain(new)
        .map(|object| object.kind)
        .collect::<BTreeSet<_>>()
    {
        let [old, new] = [old, new].map(|all| {
            all.iter()
                .filter(|object| object.kind == kind)
                .collect::<Vec<_>>()
        });
        let (pairs, kept) = scope.pairs(kind, old, new.clone());
        changes.extend(
            pairs
                .into_iter()
                .filter_map(|(old, new)| scope.entry(old, new)),
        );
        if kind == Kind::ConditionalFormat {
            changes.extend(scope.priorities(&kept, &new));
        }
    }
    changes
}

impl Scope<'_> {
    fn entry(&self, old: Option<&Object>, new: Option<&Object>) -> Option<Change> {
        let object = new.or(old)?;
        let kind = object.kind;
        // Excel adds its own styles as they are used, and names them in the saver's language.
        if old.zip(new).is_none()
            && kind == Kind::CellStyle
            && object.fields.get("built in").is_some()
        {
            return None;
        }
        let sheet = (self
            .host
            .new_sheet
            .map(|sheet| &self.mapper.new.sheets[sheet]))
        .or(self
            .host
            .old_sheet
            .map(|sheet| &self.mapper.old.sheets[sheet]));
        let mut fields = self.field_changes(old, new);
        let moved = old.zip(new).filter(|(old, new)| !self.same_place(old, new));
        let renamed = old
            .zip(new)
            .filter(|(old, new)| old.name != new.name && !kind.is_known_by_place());
        let action = match (old, new) {
            _ if kind == Kind::Setting || kind == Kind::Print => Action::Modified,
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ if !fields.is_empty() => Action::Modified,
            _ if renamed.is_some() && kind != Kind::ExternalLink => Action::Renamed,
            (Some(old), Some(new))
                if moved.is_some()
                    && drawings::floats(kind)
                    && !self.starts_where_it_did(old, new) =>
            {
                Action::Moved
            }
            _ if moved.is_some() || renamed.is_some() => Action::Modified,
            _ => return None,
        };
        if let Some((old, new)) = moved {
            let place = |object: &Object| Some(object.place()).filter(|place| !place.is_empty());
            fields.insert(
                0,
                FieldChange {
                    field: "range".to_owned(),
                    old: place(old),
                    new: place(new),
                },
            );
        }
        if fields.is_empty()
            && renamed.is_none()
            && action == Action::Modified
            && old.zip(new).is_some()
        {
            return None;
        }

        let mut change = Change::new(
            category(kind, sheet.is_some()),
            action,
            sheet.map(|sheet| sheet.name.as_str()),
        );
        change.ranges = object.ranges.clone();
        change.old_ranges = old
            .map(|old| old.ranges.clone())
            .filter(|ranges| *ranges != change.ranges)
            .unwrap_or_default();
        if let (Some(old), None) = (old, new) {
            self.place_removed(old, &mut change);
        }
        if matches!(kind, Kind::Comment | Kind::Hyperlink) {
            change.cell = change
                .place()
                .filter(|range| range.cell_count() == 1)
                .map(|range| range.first);
        }
        if moved.is_none() && self.only_columns_followed(old, new, &fields) {
            change.part_of = Some(PartOf::Column);
        }
        let has_project = |snapshot: &Snapshot| snapshot.vba_project.is_some();
        if kind == Kind::VbaReference
            && has_project(self.mapper.old) != has_project(self.mapper.new)
        {
            change.part_of = Some(PartOf::Vba);
        }
        change.flag(
            Flag::StaleReference,
            fields.iter().any(|field| field.old == field.new),
        );
        let broken = |side: &Option<String>| {
            side.as_deref()
                .map_or(0, |text| text.matches("#REF!").count())
        };
        change.flag(
            Flag::BrokenReference,
            fields
                .iter()
                .any(|field| broken(&field.new) > broken(&field.old)),
        );
        change.flag(
            Flag::NewExternalLink,
            kind == Kind::ExternalLink && action != Action::Removed,
        );
        change.flag(
            Flag::NewConnection,
            kind == Kind::Connection && action == Action::Added,
        );
        let about = change.about_mut();
        about.name = Some(object.name.clone()).filter(|name| !name.is_empty());
        about.old_name = renamed.map(|(old, _)| old.name.clone());
        match kind {
            Kind::Setting if sheet.is_some() => {
                about.sheet = Some(SheetDetails::default());
                fields
                    .iter_mut()
                    .for_each(|field| field.field = format!("{} {}", object.name, field.field));
            }
            Kind::VbaReference => about.name = Some(format!("reference to {}", object.name)),
            Kind::CellStyle => about.name = Some(format!("style {}", object.name)),
            Kind::Theme => about.name = Some(format!("theme {}", object.name)),
            Kind::Other => {
                let text = |side: Option<&Object>| {
                    side.iter()
                        .flat_map(|o| o.fields.iter())
                        .map(|f| format!("{}: {}\n", f.key, f.value))
                        .collect::<String>()
                };
                about.diff = Some(patch::hunks(&text(old), &text(new), 3));
            }
            _ => {}
        }
        describe(&mut change, fields);
        Some(change)
    }

    /// Whether a table differs only by the sheet's columns that were inserted, deleted or moved in it.
    fn only_columns_followed(
        &self,
        old: Option<&Object>,
        new: Option<&Object>,
        fields: &[FieldChange],
    ) -> bool {
        let pair = self
            .host
            .old_sheet
            .and_then(|sheet| self.mapper.alignment.of_old(sheet));
        let tables = old
            .zip(new)
            .filter(|(old, new)| old.kind == Kind::Table && old.name == new.name);
        let (Some(pair), Some((old, new))) = (pair, tables) else {
            return false;
        };
        let [old, new] = [old, new].map(|table| {
            let first = table.ranges.first().map_or(0, |range| range.first.col);
            (first..)
                .zip(table.fields.all("column"))
                .collect::<BTreeMap<u32, &str>>()
        });
        let lost: Vec<&str> = old
            .iter()
            .filter(|(col, _)| pair.columns.forward(**col).is_none())
            .map(|(_, name)| *name)
            .collect();
        let gained = new
            .iter()
            .filter(|(col, _)| pair.columns.backward(**col).is_none())
            .map(|(_, name)| *name);
        let touched: Vec<&str> = gained.chain(lost).collect();
        let kept_names = old.iter().all(|(col, name)| {
            let now = pair.columns.forward(*col).and_then(|col| new.get(&col));
            now.is_none_or(|now| now == name || now.is_empty())
        });
        let follows = |field: &FieldChange| {
            field.field.contains("columns") || touched.iter().any(|name| field.field.contains(name))
        };
        !pair.columns.is_identity() && kept_names && fields.iter().all(follows)
    }

    /// A removed object is told where it would be now, unless it went with its rows or columns.
    fn place_removed(&self, old: &Object, change: &mut Change) {
        let Some(pair) = self
            .host
            .old_sheet
            .and_then(|sheet| self.mapper.alignment.of_old(sheet))
        else {
            return;
        };
        let now = self.mapped(old);
        match old.ranges.first() {
            Some(range) if now.is_empty() => {
                let by_rows = pair
                    .rows
                    .span(range.span(xldiff_formula::Axis::Row))
                    .is_none();
                change.part_of = Some(if by_rows { PartOf::Row } else { PartOf::Column });
            }
            // A merged range that shrinks to one cell is gone.
            Some(range) if old.kind == Kind::MergedRange && now[0].cell_count() == 1 => {
                let lost_rows = range.extent(xldiff_formula::Axis::Row) > 1;
                change.part_of = Some(if lost_rows {
                    PartOf::Row
                } else {
                    PartOf::Column
                });
            }
            _ if now != old.ranges => {
                change.old_ranges = std::mem::replace(&mut change.ranges, now)
            }
            _ => {}
        }
    }
}
