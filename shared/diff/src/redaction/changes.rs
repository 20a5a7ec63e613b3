//! A change with only its place, kind and flags. Each type is taken apart in full here, so that a new
//! field cannot slip through.

use std::sync::Arc;

use crate::model::*;
use xldiff_formula::Range;
use xldiff_snapshot::{Category, Kind, Object, Script};

/// This stands for a value that may not be shown.
pub const HIDDEN: &str = "[hidden]";

impl Output {
    /// Two values that differ must not come to look the same.
    pub fn hide_values(&mut self) {
        let now = if self.old == self.new {
            HIDDEN
        } else {
            "[hidden, changed]"
        };
        self.old = self.old.take().map(|_| HIDDEN.to_owned());
        self.new = self.new.take().map(|_| now.to_owned());
    }
}

pub(super) fn result_list(ResultList { count, cells }: ResultList) -> ResultList {
    let hide = |MovedResult { output, reason: _ }| {
        let Output {
            sheet,
            cell,
            label: _,
            old,
            new,
        } = output;
        let mut output = Output {
            sheet,
            cell,
            label: None,
            old,
            new,
        };
        output.hide_values();
        MovedResult {
            output,
            reason: None,
        }
    };
    ResultList {
        count,
        cells: cells.into_iter().map(hide).collect(),
    }
}

pub(super) fn change(change: Change) -> Change {
    let Change {
        operation: own,
        part_of,
        group,
        flags,
        evidence,
        labels: _,
        impact,
    } = change;
    let evidence = evidence.map(|evidence| {
        let Evidence {
            broken,
            totals,
            stale,
            errors,
            checks,
            followed: _,
        } = *evidence;
        let is_address = |text: &str| {
            text.rsplit_once('!')
                .is_some_and(|(_, cells)| cells.parse::<Range>().is_ok())
        };
        let places = |list: Vec<String>| {
            list.into_iter()
                .map(|it| {
                    if is_address(&it) {
                        it
                    } else {
                        HIDDEN.to_owned()
                    }
                })
                .collect()
        };
        let [broken, totals, stale, errors, checks] =
            [broken, totals, stale, errors, checks].map(places);
        Box::new(Evidence {
            broken,
            totals,
            stale,
            errors,
            checks,
            followed: None,
        })
    });
    let impact = impact.map(|impact| {
        let Impact {
            cells,
            output_count,
            outputs: _,
            unresolved,
            complete,
        } = *impact;
        Arc::new(Impact {
            cells,
            output_count,
            outputs: Vec::new(),
            unresolved,
            complete,
        })
    });
    Change {
        operation: operation(own),
        part_of,
        group,
        flags,
        evidence,
        labels: Default::default(),
        impact,
    }
}

/// No report shows an operation's appearance, properties or format, which are there to apply it.
fn operation(operation: Operation) -> Operation {
    use Operation::*;
    let looks = |edit: FormatEdit| FormatEdit {
        fields: Vec::new(),
        ..edit
    };
    match operation {
        AddSheet { .. } | RemoveSheet { .. } | RenameSheet { .. } | MoveSheet { .. } => operation,
        InsertLines { .. }
        | DeleteLines { .. }
        | FillLines { .. }
        | EmptyLines { .. }
        | MoveLines { .. } => operation,
        SortLines { .. } | SetLineState { .. } | SortRange { .. } | MoveBlock { .. } => operation,
        SetCalendar { .. } | DropResults { .. } | ResizeLines(_) => operation,
        SetSheetProperties {
            sheet,
            properties,
            mut fields,
        } => {
            fields.retain(|it| it.field == "visibility");
            SetSheetProperties {
                sheet,
                properties,
                fields,
            }
        }
        SetCell(edit) => SetCell(cell(edit)),
        ChangeDisplay(edit) => ChangeDisplay(Box::new(cell(*edit))),
        SetFormats(edit) => SetFormats(looks(edit)),
        SetDefaultFormat {
            format,
            fields: _,
            sheets,
        } => SetDefaultFormat {
            format,
            fields: Vec::new(),
            sheets,
        },
        ReplaceObject(edit) => ReplaceObject(Box::new(object_edit(*edit))),
        ReorderRules(order) => {
            let RuleOrder {
                sheet,
                ranges,
                fields: _,
                rules,
            } = *order;
            ReorderRules(Box::new(RuleOrder {
                sheet,
                ranges,
                fields: Vec::new(),
                rules: rules.into_iter().map(|it| object(it, HIDDEN)).collect(),
            }))
        }
        Refresh(refresh) => {
            let crate::model::Refresh {
                sheet,
                name: _,
                is_pivot,
                ranges,
                lines,
                resized,
            } = *refresh;
            Refresh(Box::new(crate::model::Refresh {
                sheet,
                name: HIDDEN.to_owned(),
                is_pivot,
                ranges,
                lines,
                resized: resized.map(object_edit),
            }))
        }
        ReplaceScript(edit) => {
            let ScriptEdit {
                old,
                new,
                action,
                fields: _,
                is_case_only,
            } = *edit;
            let hide = |Script {
                            kind,
                            name: _,
                            code,
                            fields: _,
                        }| Script {
                kind,
                name: HIDDEN.to_owned(),
                code: code.map(|_| String::new()),
                fields: Default::default(),
            };
            ReplaceScript(Box::new(ScriptEdit {
                old: old.map(hide),
                new: new.map(hide),
                action,
                fields: Vec::new(),
                is_case_only,
            }))
        }
    }
}

fn cell(
    CellEdit {
        sheet,
        from,
        to,
        old,
        new,
    }: CellEdit,
) -> CellEdit {
    let old = old.map(|it| Content::hidden(it.kind(), ""));
    let has_same_type = |new: &Content| old.as_ref().is_some_and(|old| old.kind() == new.kind());
    let new =
        new.map(|it| Content::hidden(it.kind(), if has_same_type(&it) { "other " } else { "" }));
    CellEdit {
        sheet,
        from,
        to,
        old,
        new,
    }
}

fn object_edit(edit: ObjectEdit) -> ObjectEdit {
    let former = if edit.old_name().is_some() {
        "[hidden, earlier]"
    } else {
        HIDDEN
    };
    let ObjectEdit {
        sheet,
        old,
        new,
        action,
        ranges,
        fields: _,
    } = edit;
    ObjectEdit {
        sheet,
        old: old.map(|it| object(it, former)),
        new: new.map(|it| object(it, HIDDEN)),
        action,
        ranges,
        fields: Vec::new(),
    }
}

fn object(object: Object, stand_in: &str) -> Object {
    // The reader names these itself: `calculation`, `page setup`.
    let has_own_name = !(object.name.is_empty()
        || matches!(object.kind, Kind::Setting | Kind::Print | Kind::Theme));
    let mut hidden = Object::named(
        object.kind,
        if has_own_name { stand_in } else { &object.name },
    );
    if object.kind == Kind::RichValue && object.category(true) == Category::Image {
        hidden.fields.text("type", "picture");
    }
    Object {
        ranges: object.ranges,
        ..hidden
    }
}
