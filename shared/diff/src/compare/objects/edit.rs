//! The operation for an object that was added, was removed or differs.

use xldiff_formula::Range;
use xldiff_snapshot::{Kind, Object};

use super::drawings::{STACKING, restacked};
use super::scope::Scope;
use crate::model::{Action, FieldChange, ObjectEdit};

impl Scope<'_> {
    /// `None` if the two are the same.
    pub(super) fn edit(&self, old: Option<&Object>, new: Option<&Object>) -> Option<ObjectEdit> {
        let object = new.or(old)?;
        let (kind, sheet) = (object.kind, self.sheet());
        let mut fields = match (kind, object.name.as_str()) {
            (Kind::Setting, STACKING) => vec![restacked(old?, new?)?],
            _ => self.field_changes(old, new),
        };
        let is_moved = old
            .zip(new)
            .is_some_and(|(old, new)| !self.same_place(old, new));
        let is_renamed =
            old.is_some_and(|old| old.name != object.name) && !kind.is_known_by_place();
        let has_defaults = kind.info().has_defaults;
        let action = match (old, new) {
            (Some(_), Some(_)) if fields.is_empty() && !is_moved && !is_renamed => return None,
            // Excel adds its own styles as they are used, and names them in the saver's language.
            (None, _) | (_, None)
                if kind == Kind::CellStyle && object.fields.get("built in").is_some() =>
            {
                return None;
            }
            _ if has_defaults => Action::Modified,
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ if !fields.is_empty() => Action::Modified,
            _ if is_renamed && kind != Kind::ExternalLink => Action::Renamed,
            (Some(old), Some(new)) if kind.is_drawing() && !self.starts_where_it_did(old, new) => {
                Action::Moved
            }
            _ => Action::Modified,
        };
        if is_moved || (has_defaults && fields.is_empty()) {
            let [old, new] =
                [old, new].map(|side| side.map(Object::place).filter(|it| !it.is_empty()));
            if old != new || is_moved {
                fields.insert(0, FieldChange::new("range", old, new));
            }
        }
        // The entry of a sheet's setting has the sheet's name, so its fields say which setting.
        if kind == Kind::Setting && sheet.is_some() {
            for field in &mut fields {
                field.field = format!("{} {}", object.name, field.field);
            }
        }
        let ranges = match new {
            Some(new) => new.ranges.clone(),
            None => self.ranges_of_removed(object),
        };
        Some(ObjectEdit {
            sheet,
            old: old.cloned(),
            new: new.cloned(),
            action,
            ranges,
            fields,
        })
    }

    /// Where the object would be now, unless it went with its rows or columns.
    fn ranges_of_removed(&self, old: &Object) -> Vec<Range> {
        match self.pair() {
            Some(pair) if self.mapper.deleted_with(old, pair).is_none() => self.mapped(old),
            _ => old.ranges.clone(),
        }
    }
}
