//! openpyxl draws each chart and picture again from the little that it knows of it, under another name.
//! So the original's are kept, and only new ones are taken.

use xldiff_diff::{Action, ObjectEdit, Operation};
use xldiff_snapshot::{Field, Kind, Object};

use super::takings::{Sides, Takings, sheet_ref};
use crate::Outcome;
use crate::wording::object_on;

/// It writes these in its own way.
const REWRITTEN: [&str; 9] = [
    "formatting",
    "size",
    "offset",
    "end offset",
    "position",
    "follows cells",
    "alt text",
    "alt title",
    "file",
];

pub(super) fn is_read(object: &Object) -> bool {
    matches!(object.kind, Kind::Chart | Kind::Image)
}

pub(super) fn take_new(sides: &Sides<'_>, takings: &mut Takings) -> Outcome {
    for pair in sides.alignment.pairs() {
        let (old, new) = (
            &sides.original.sheets[pair.old],
            &sides.copy.sheets[pair.new],
        );
        let [mut lost, mut gained] =
            [old, new].map(|it| Vec::from_iter(it.objects.iter().filter(|it| is_read(it))));
        gained.retain(|new| {
            let is_it = |old: &&Object| is_at_one_place(old, new) && news(old, new).is_none();
            let found = lost.iter().position(is_it);
            let Some(own) = found.map(|index| lost.remove(index)) else {
                return true;
            };
            // A colour that the script gave it cannot be told from those that the save took.
            if own.kind == Kind::Chart
                && own.fields.get("formatting") != new.fields.get("formatting")
            {
                let chart = object_on(own, Some(&old.name));
                takings.kept.push(format!("the look of {chart}"));
            }
            false
        });
        for added in gained {
            let is_related = |old: &&&Object| is_at_one_place(old, added) || shows_same(old, added);
            if let Some(changed) = lost.iter().find(is_related) {
                return Err(format!(
                    "the copy changes the {} of {}, whose look its save destroyed; leave that edit out of the script, and make it in Excel",
                    news(changed, added).unwrap_or("place"),
                    object_on(changed, Some(&old.name))
                ));
            }
            takings.take(Operation::ReplaceObject(Box::new(ObjectEdit {
                sheet: Some(sheet_ref(sides.copy, pair)),
                old: None,
                new: Some(added.clone()),
                action: Action::Added,
                ranges: added.ranges.clone(),
                fields: Vec::new(),
            })));
        }
        for object in lost {
            takings.lost_drawings.push(ObjectEdit {
                sheet: Some(sheet_ref(sides.copy, pair)),
                old: Some(object.clone()),
                new: None,
                action: Action::Removed,
                ranges: object.ranges.clone(),
                fields: Vec::new(),
            });
        }
    }
    Ok(())
}

/// It leaves a drawing where it is when lines are inserted, and one in a group takes the place of the group.
fn is_at_one_place(old: &Object, new: &Object) -> bool {
    let [before, after] = [old, new].map(|it| it.ranges.first().map(|it| it.first));
    old.kind == new.kind && (before == after || before.is_none())
}

fn shows_same(old: &Object, new: &Object) -> bool {
    let is_same =
        |key| old.fields.get(key).is_some() && old.fields.all(key).eq(new.fields.all(key));
    old.kind == new.kind && ["series", "sha256"].into_iter().any(is_same)
}

/// The first field of the copy's drawing that the save cannot have made of the original's.
fn news<'a>(old: &Object, new: &'a Object) -> Option<&'a str> {
    let is_by_save = |field: &Field| {
        let (key, value) = (field.key.as_str(), field.value.as_str());
        // It spells out a chart's grouping, and makes a category axis of a date axis.
        let spells_out = |before: &str| key.starts_with("type") && value.starts_with(before);
        let as_date_axis = key.replace("category axis", "date axis");
        old.fields.0.contains(field)
            || REWRITTEN.contains(&key)
            || key.ends_with("number format")
            || matches!(value, "" | "None")
            || old.fields.all(key).any(spells_out)
            || (as_date_axis != key && old.fields.get("date axis").is_some())
    };
    let said = new.fields.iter().find(|it| !is_by_save(it));
    let has_text = |it: &Object| !matches!(it.fields.get("title"), None | Some("" | "(automatic)"));
    let series = |it: &Object| it.fields.all("series").count();
    (said.map(|it| it.key.as_str()))
        .or((series(new) < series(old)).then_some("series"))
        .or((has_text(old) && new.fields.get("title").is_none()).then_some("title"))
}
