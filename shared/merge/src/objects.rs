//! Carries over their names, tables, charts, rules, notes and settings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use xldiff_diff::{
    Action, Change, Flag, ObjectEdit, Operation, PartOf, RuleOrder, SheetRef, broken_references,
};
use xldiff_formula::Range;
use xldiff_snapshot::{Anchor, Field, FieldValue, Fields, Kind, Object};

use crate::blending::{blend, same, with_all_columns};
use crate::layout::{Kinship, SheetLayout};
use crate::ledger::{Clash, Ledger, Spot};
use crate::output::Output;

/// The objects of one sheet or, with none, of the workbook.
pub(crate) fn merge(output: &Output<'_>, sheet: Option<&SheetLayout>, ledger: &mut Ledger<'_>) {
    let (us, them) = (&output.sides.ours, &output.sides.theirs);
    let [our_sheet, their_sheet] = [
        sheet.and_then(|it| it.tab.ours),
        sheet.and_then(|it| it.tab.theirs),
    ];
    let changes = match sheet {
        None => &them.on_workbook[..],
        Some(sheet) => their_sheet
            .filter(|_| sheet.tab.kinship != Kinship::KeepOurs)
            .map_or(&[][..], |own| them.on_sheet(own)),
    };
    // A sheet that they did not add, and that comes back, has no changes for its objects.
    let restored =
        their_sheet.filter(|&own| our_sheet.is_none() && them.diff.alignment.of_new(own).is_some());
    if restored.is_none()
        && changes.iter().all(|it| {
            it.operation.object_edit().is_none()
                && !matches!(it.operation, Operation::ReorderRules(_))
        })
    {
        return;
    }
    let our_changes = us
        .diff
        .changes
        .iter()
        .filter(|it| it.operation.sheet().map(|it| it.new) == sheet.map(|_| our_sheet));
    let scope = Scope {
        output,
        handle: sheet.map(|it| Arc::clone(&it.handle)),
        our_sheet,
        their_sheet,
        takes_all: sheet.is_some_and(|it| it.tab.kinship == Kinship::TakeTheirs),
        ours: if sheet.is_none() {
            &us.snapshot.objects
        } else {
            our_sheet.map_or(&[], |own| &us.snapshot.sheets[own].objects)
        },
        our_edits: our_changes
            .filter_map(|it| Some((it.operation.object_edit()?.old.as_ref()?, it)))
            .collect(),
    };
    if let Some(own) = restored {
        for object in &them.snapshot.sheets[own].objects {
            let handle = SheetRef {
                name: them.snapshot.sheets[own].name.clone(),
                old: None,
                new: Some(own),
                visibility: Default::default(),
            };
            let edit = ObjectEdit {
                sheet: Some(Arc::new(handle)),
                old: None,
                new: Some(object.clone()),
                action: Action::Added,
                ranges: object.ranges.clone(),
                fields: Vec::new(),
            };
            let change = Change::new(
                Operation::ReplaceObject(Box::new(edit.clone())),
                Some(PartOf::Sheet),
            );
            scope.merge_edit(&change, &edit, ledger);
        }
        return;
    }
    for &change in changes {
        match (&change.operation, change.operation.object_edit()) {
            (Operation::ReorderRules(order), _) => scope.merge_order(change, order, ledger),
            // What went with their deleted lines goes with ours, or stays with them.
            (_, Some(edit)) if edit.new.is_none() && change.is_carried() => {}
            (_, Some(edit)) => scope.merge_edit(change, edit, ledger),
            _ => {}
        }
    }
}

struct Scope<'a> {
    output: &'a Output<'a>,
    handle: Option<Arc<SheetRef>>,
    our_sheet: Option<usize>,
    their_sheet: Option<usize>,
    takes_all: bool,
    ours: &'a [Object],
    /// By the base's object.
    our_edits: BTreeMap<&'a Object, &'a Change>,
}

/// What we have where they changed an object.
struct Counterpart<'a> {
    object: Option<&'a Object>,
    /// Unless we left it alone.
    edit: Option<&'a Change>,
}

fn overlap(a: &[Range], b: &[Range]) -> bool {
    a.iter()
        .any(|a| b.iter().any(|b| a.intersection(*b).is_some()))
}

fn broken(object: &Object) -> usize {
    let formulas = object
        .fields
        .iter()
        .filter(|it| matches!(it.value, FieldValue::Formula(_)));
    formulas
        .map(|it| broken_references(it.value.as_str()))
        .sum()
}

/// For a conflict: those of its fields that `other` lacks.
fn told(object: Option<&Object>, other: Option<&Object>) -> Option<String> {
    let object = object?;
    let is_own = |field: &&Field| other.is_none_or(|other| !other.fields.0.contains(field));
    let own = Fields(object.fields.iter().filter(is_own).cloned().collect());
    let place = (other.is_none_or(|other| other.ranges != object.ranges)
        && !object.ranges.is_empty())
    .then(|| format!("at {}", object.place()));
    let name = other
        .filter(|other| other.name != object.name)
        .map(|_| format!("named \"{}\"", object.name));
    Some(
        Vec::from_iter(
            name.into_iter()
                .chain(place)
                .chain(xldiff_diff::describe_fields(&own)),
        )
        .join("; "),
    )
}

impl<'a> Scope<'a> {
    fn carried(&self, ours: &Object) -> Option<Object> {
        self.output.from_ours.carried(ours, self.our_sheet)
    }

    /// Our object for one of the base. `None` if we split or joined it so that it cannot be found.
    fn of_base(&self, base: &Object) -> Option<Counterpart<'a>> {
        if let Some(&change) = self.our_edits.get(base) {
            let object = change.operation.object_edit()?.new.as_ref();
            return Some(Counterpart {
                object,
                edit: (change.part_of != Some(PartOf::Save)).then_some(change),
            });
        }
        let alignment = &self.output.sides.ours.diff.alignment;
        let base_sheet = self
            .our_sheet
            .and_then(|own| Some(alignment.of_new(own)?.old));
        let moved = |range: &Range| match base.kind.info().anchor {
            Anchor::Cell if range.cell_count() == 1 => {
                Some(alignment.forward((base_sheet?, range.first))?.1.into())
            }
            _ => Some(alignment.range(base_sheet?, *range)?.1),
        };
        let now: Vec<Range> = base.ranges.iter().filter_map(moved).collect();
        let texts = |it: &Object| {
            Vec::from_iter(
                it.fields
                    .iter()
                    .filter(|it| matches!(it.value, FieldValue::Text(_)))
                    .cloned(),
            )
        };
        let is_it = |it: &&Object| {
            it.kind == base.kind
                && if base.kind.is_known_by_place() {
                    overlap(&it.ranges, &now) && texts(it) == texts(base)
                } else {
                    it.name == base.name
                }
        };
        let object = self.ours.iter().filter(is_it).min_by_key(|it| {
            (
                it.ranges != now,
                it.fields != base.fields,
                !overlap(&it.ranges, &now),
            )
        });
        // Excel's own styles come and go unlisted.
        (object.is_some() || base.kind == Kind::CellStyle)
            .then_some(Counterpart { object, edit: None })
    }

    /// An object of ours that cannot stand beside their new one.
    fn rival(&self, theirs: &Object) -> Option<&'a Object> {
        let info = theirs.kind.info();
        let mut others = self
            .ours
            .iter()
            .filter(|it| it.kind == theirs.kind)
            .filter_map(|it| Some((it, self.carried(it)?)));
        let is_rival = |(_, ours): &(&Object, Object)| match info.anchor {
            // Any number of these can lie on each other.
            _ if info.has_priority || info.anchor == Anchor::Drawing => same(ours, theirs),
            Anchor::Body => {
                ours.name.eq_ignore_ascii_case(&theirs.name)
                    || overlap(&ours.ranges, &theirs.ranges)
            }
            _ if theirs.kind.is_known_by_place() => overlap(&ours.ranges, &theirs.ranges),
            _ => ours.name.to_lowercase() == theirs.name.to_lowercase(),
        };
        others.find(is_rival).map(|(ours, _)| ours)
    }

    /// Whether they replace this object of ours too, so that it is in no one's way.
    fn is_replaced(&self, ours: &Object) -> bool {
        let changes = self
            .their_sheet
            .map_or(&self.output.sides.theirs.on_workbook[..], |own| {
                self.output.sides.theirs.on_sheet(own)
            });
        let mut olds = changes
            .iter()
            .filter_map(|it| it.operation.object_edit()?.old.as_ref())
            .filter(|it| it.kind == ours.kind);
        olds.any(|base| {
            self.of_base(base)
                .is_some_and(|it| it.edit.is_none() && it.object == Some(ours))
        })
    }

    fn merge_edit(&self, change: &Change, edit: &ObjectEdit, ledger: &mut Ledger<'_>) {
        let theirs = edit
            .new
            .as_ref()
            .and_then(|new| self.output.from_theirs.carried(new, self.their_sheet));
        if edit.new.is_some() && theirs.is_none() {
            // Its cells are gone from ours, and that conflict is noted with the lines.
            return;
        }
        let counterpart = match (&edit.old, &theirs) {
            (Some(base), _) => self.of_base(base),
            (None, theirs) => Some(Counterpart {
                object: theirs
                    .as_ref()
                    .and_then(|it| self.rival(it))
                    .filter(|it| !self.is_replaced(it)),
                edit: None,
            }),
        };
        let clash = |reason: &str, ours: Option<&Object>| {
            let key = format!(
                "{:?} {} {} on {:?}",
                edit.object().kind,
                edit.object().name,
                edit.object().place(),
                change.sheet_name()
            );
            let place = ours
                .or(theirs.as_ref())
                .and_then(|it| it.ranges.iter().copied().reduce(Range::union));
            let spot = self
                .handle
                .as_ref()
                .and_then(|it| it.new)
                .map_or(Spot::Workbook, |sheet| Spot::Output(sheet, place));
            let mut clash = Clash::new(change.category(), key, spot, reason);
            clash.name = change.operation.name().map(String::from);
            clash.between(
                told(edit.old.as_ref(), edit.new.as_ref().or(ours)),
                told(ours, theirs.as_ref()),
                told(theirs.as_ref(), ours),
            )
        };
        let Some(Counterpart {
            object,
            edit: our_change,
        }) = counterpart
        else {
            ledger.decide(clash("we split or joined what they changed", None).only_ours());
            return;
        };
        let ours = object.and_then(|it| self.carried(it));
        let theirs_whole = theirs.clone().map(|theirs| {
            with_all_columns(
                self.output,
                theirs,
                ours.as_ref(),
                edit.new.as_ref().zip(self.their_sheet),
                object.zip(self.our_sheet),
            )
        });
        let mut new = theirs_whole.clone();
        let objection = match (
            &ours,
            &theirs_whole,
            our_change.and_then(|it| it.operation.object_edit()),
        ) {
            (None, None, _) => return,
            (Some(ours), Some(theirs), _) if same(ours, theirs) => return,
            _ if self.takes_all => None,
            _ if change.flags.contains(&Flag::ContentLost) => {
                Some("the program that saved theirs probably lost it, and no person removed it")
            }
            (Some(ours), Some(theirs), our_edit) if our_edit.is_some() || edit.old.is_none() => {
                match blend(ours, our_edit, theirs, edit) {
                    Some(blended) if same(&blended, ours) => return,
                    Some(blended) => {
                        new = Some(blended);
                        None
                    }
                    None => Some(if edit.old.is_some() {
                        "both changed it"
                    } else {
                        "both added one here, with different content"
                    }),
                }
            }
            (_, _, Some(_)) => Some("one removed it, and the other changed it"),
            (Some(ours), None, _)
                if matches!(ours.kind, Kind::Name | Kind::Table)
                    && self.output.sides.ours.uses_name(&ours.name) =>
            {
                Some("they removed it, and we wrote a formula that uses it")
            }
            (_, Some(theirs), _)
                if edit
                    .new
                    .as_ref()
                    .is_some_and(|written| broken(theirs) > broken(written)) =>
            {
                Some("theirs refers to what we deleted")
            }
            _ => None,
        };
        if objection.is_some_and(|reason| !ledger.takes_theirs(clash(reason, ours.as_ref()))) {
            return;
        }
        let action = match (object, &new) {
            _ if edit.object().kind.info().has_defaults => Action::Modified,
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ if edit.action == Action::Added => Action::Modified,
            _ => edit.action,
        };
        let ranges = new
            .as_ref()
            .or(ours.as_ref())
            .map(|it| it.ranges.clone())
            .unwrap_or_default();
        let step = ObjectEdit {
            sheet: self.handle.clone(),
            old: object.cloned(),
            new,
            action,
            ranges,
            fields: edit.fields.clone(),
        };
        let source = Change {
            operation: Operation::ReplaceObject(Box::new(edit.clone())),
            ..change.clone()
        };
        ledger.push(Operation::ReplaceObject(Box::new(step)), Some(&source));
    }

    /// Their order of rules holds only if we left those rules alone.
    fn merge_order(&self, change: &Change, order: &RuleOrder, ledger: &mut Ledger<'_>) {
        let (Some(sheet), kind) = (self.handle.clone(), order.rules[0].kind) else {
            return;
        };
        let rules: Vec<Object> = order
            .rules
            .iter()
            .filter_map(|rule| self.output.from_theirs.carried(rule, self.their_sheet))
            .collect();
        let ours: Vec<Object> = self
            .ours
            .iter()
            .filter(|it| it.kind == kind)
            .filter_map(|it| self.carried(it))
            .collect();
        let our_changes = self
            .our_sheet
            .iter()
            .flat_map(|&own| self.output.sides.ours.on_sheet(own));
        let categories: BTreeSet<_> = our_changes.map(|it| it.category()).collect();
        let ranges = Vec::from_iter(order.ranges.iter().filter_map(|&it| {
            Some(
                self.output
                    .from_theirs
                    .alignment()
                    .range(self.their_sheet?, it)?
                    .1,
            )
        }));
        let spot = Spot::Output(sheet.new.unwrap_or_default(), ranges.first().copied());
        let clash = Clash::new(
            change.category(),
            format!("order of rules on {:?}", change.sheet_name()),
            spot,
            "they changed the priority of rules, and we changed rules too",
        );
        if rules.is_empty()
            || rules == ours
            || (categories.contains(&change.category())
                && !ledger.takes_theirs(clash.between(None, None, change.operation.details())))
        {
            return;
        }
        ledger.push(
            Operation::ReorderRules(Box::new(RuleOrder {
                sheet,
                ranges,
                fields: order.fields.clone(),
                rules,
            })),
            Some(change),
        );
    }
}
