//! The entry for an object that came, went or differs.

use xldiff_formula::Axis;
use xldiff_snapshot::{Kind, Object};

use super::drawings::{STACKING, floats, restacked};
use super::{Scope, describe};
use crate::{Action, Category, Change, FieldChange, Flag, PartOf, SheetDetails, hunks};

/// The fields that say where a connection gets its data.
const SOURCES: [&str; 4] = ["connection string", "url", "source file", "odc file"];

fn category(object: &Object, is_on_sheet: bool) -> Category {
    match object.kind {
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
        Kind::RichValue if object.fields.get("type") == Some("picture") => Category::Image,
        Kind::QueryRange => Category::Query,
        Kind::Table => Category::Table,
        Kind::Chart => Category::Chart,
        Kind::Pivot => Category::Pivot,
        Kind::Name => Category::Name,
        Kind::Setting if is_on_sheet => Category::Sheet,
        Kind::Setting | Kind::Addin => Category::Workbook,
        Kind::Other | Kind::RichValue => Category::File,
        Kind::ExternalLink => Category::ExternalLink,
        Kind::Connection => Category::Connection,
        Kind::VbaReference => Category::Vba,
        Kind::CellStyle | Kind::Theme => Category::Format,
    }
}

fn flag(change: &mut Change, kind: Kind, fields: &[FieldChange]) {
    let broken = |side: &Option<String>| {
        side.as_deref()
            .map_or(0, |text| text.matches("#REF!").count())
    };
    let is_stale = |field: &FieldChange| field.old == field.new;
    let breaks = |field: &FieldChange| broken(&field.new) > broken(&field.old);
    let repoints = |field: &FieldChange| field.new.is_some() && SOURCES.contains(&&*field.field);
    let action = change.action;
    change.flag(Flag::StaleReference, fields.iter().any(is_stale));
    change.flag(Flag::BrokenReference, fields.iter().any(breaks));
    change.flag(
        Flag::NewExternalLink,
        kind == Kind::ExternalLink && action != Action::Removed,
    );
    change.flag(
        Flag::NewConnection,
        kind == Kind::Connection && (action == Action::Added || fields.iter().any(repoints)),
    );
}

/// Kinds that share a category with others say what they are.
fn name(object: &Object) -> Option<String> {
    let name = &object.name;
    match object.kind {
        Kind::VbaReference => Some(format!("reference to {name}")),
        Kind::CellStyle => Some(format!("style {name}")),
        Kind::Theme => Some(format!("theme {name}")),
        Kind::RichValue if category(object, true) == Category::File => Some("data type".to_owned()),
        _ => (!name.is_empty()).then(|| name.clone()),
    }
}

fn listing(object: Option<&Object>) -> String {
    let fields = object.iter().flat_map(|object| object.fields.iter());
    fields
        .map(|field| format!("{}: {}\n", field.key, field.value))
        .collect()
}

impl Scope<'_> {
    pub(super) fn entry(&self, old: Option<&Object>, new: Option<&Object>) -> Option<Change> {
        let object = new.or(old)?;
        let (kind, sheet) = (object.kind, self.sheet_name());
        let mut fields = match (kind, object.name.as_str()) {
            (Kind::Setting, STACKING) => vec![restacked(old?, new?)?],
            _ => self.field_changes(old, new),
        };
        let moved = old
            .zip(new)
            .is_some_and(|(old, new)| !self.same_place(old, new));
        let old_name = old
            .map(|old| &old.name)
            .filter(|&name| *name != object.name && !kind.is_known_by_place());
        let is_always_there = matches!(kind, Kind::Setting | Kind::Print);
        let action = match (old, new) {
            (Some(_), Some(_)) if fields.is_empty() && !moved && old_name.is_none() => return None,
            // Excel adds its own styles as they are used, and names them in the saver's language.
            (None, _) | (_, None)
                if kind == Kind::CellStyle && object.fields.get("built in").is_some() =>
            {
                return None;
            }
            _ if is_always_there => Action::Modified,
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ if !fields.is_empty() => Action::Modified,
            _ if old_name.is_some() && kind != Kind::ExternalLink => Action::Renamed,
            (Some(old), Some(new)) if floats(kind) && !self.starts_where_it_did(old, new) => {
                Action::Moved
            }
            _ => Action::Modified,
        };
        if moved || (is_always_there && fields.is_empty()) {
            let [old, new] =
                [old, new].map(|side| side.map(Object::place).filter(|it| !it.is_empty()));
            if old != new || moved {
                fields.insert(
                    0,
                    FieldChange {
                        field: "range".to_owned(),
                        old,
                        new,
                    },
                );
            }
        }

        let mut change = Change::new(category(object, sheet.is_some()), action, sheet);
        self.place(old, new, &mut change);
        if let (Kind::Table, Some(old), Some(new), None) = (kind, old, new, old_name)
            && !moved
        {
            change.part_of = self.cause_of_columns(old, new, &fields);
        }
        let has_project = [self.mapper.old, self.mapper.new].map(|side| side.vba_project.is_some());
        if kind == Kind::VbaReference && has_project[0] != has_project[1] {
            change.part_of = Some(PartOf::Vba);
        }
        flag(&mut change, kind, &fields);
        let about = change.about_mut();
        (about.name, about.old_name) = (name(object), old_name.cloned());
        if kind == Kind::Setting && sheet.is_some() {
            about.sheet = Some(SheetDetails::default());
            for field in &mut fields {
                field.field = format!("{} {}", object.name, field.field);
            }
        }
        about.diff = (kind == Kind::Other).then(|| hunks::between(&listing(old), &listing(new)));
        describe(&mut change, fields);
        Some(change)
    }

    fn place(&self, old: Option<&Object>, new: Option<&Object>, change: &mut Change) {
        let [old_ranges, ranges] =
            [old, new.or(old)].map(|side| side.map(|it| it.ranges.clone()).unwrap_or_default());
        if old_ranges != ranges {
            change.old_ranges = old_ranges;
        }
        change.ranges = ranges;
        if let (Some(old), None) = (old, new) {
            self.place_removed(old, change);
        }
        let is_on_cell = |object: &Object| {
            matches!(
                object.kind,
                Kind::Comment | Kind::Hyperlink | Kind::RichValue
            )
        };
        if new.or(old).is_some_and(is_on_cell) {
            let cell = change.place().filter(|range| range.cell_count() == 1);
            change.cell = cell.map(|range| range.first);
        }
    }

    /// A removed object is told where it would be now, unless it went with its rows or columns.
    fn place_removed(&self, old: &Object, change: &mut Change) {
        let Some(pair) = self.pair() else {
            return;
        };
        let now = self.mapped(old);
        match old.ranges.first() {
            Some(range) if now.is_empty() => {
                let by_rows = pair.rows.span(range.span(Axis::Row)).is_none();
                change.part_of = Some(if by_rows { PartOf::Row } else { PartOf::Column });
            }
            // A merged range that shrinks to one cell is gone.
            Some(range) if old.kind == Kind::MergedRange && now[0].cell_count() == 1 => {
                let lost_rows = range.extent(Axis::Row) > 1;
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
