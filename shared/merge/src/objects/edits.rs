//! Decides what becomes of one of their edits to an object.

use super::blending::{blend, same, with_all_columns};
use super::scope::{Counterpart, Scope};
use crate::ledger::{Clash, Ledger, Spot};
use crate::widening::widest;
use std::collections::BTreeSet;
use xldiff_diff::{Action, Change, Flag, ObjectEdit, Operation, RuleOrder, broken_references};
use xldiff_formula::Range;
use xldiff_snapshot::{Anchor, Field, FieldValue, Fields, Kind, Object};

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

impl Scope<'_> {
    pub fn merge_edit(&self, change: &Change, edit: &ObjectEdit, ledger: &mut Ledger<'_>) {
        let theirs = edit.new.as_ref().and_then(|new| self.carried_theirs(new));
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
            _ if self.is_on_replaced_record(edit) => Some(crate::cells::REPLACED),
            (_, Some(theirs), _)
                if theirs.kind == Kind::MergedRange && self.hides_our_edit(theirs) =>
            {
                Some("their merged range would hide what we typed")
            }
            (Some(ours), Some(theirs), Some(_)) if self.only_widens(theirs, ours) => None,
            (Some(ours), Some(theirs), Some(_)) if self.only_widens(ours, theirs) => return,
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

    /// Whether it is a note or a link on a cell of a record that is another one in ours.
    fn is_on_replaced_record(&self, edit: &ObjectEdit) -> bool {
        let on_cell = edit
            .new
            .as_ref()
            .filter(|it| it.kind.info().anchor == Anchor::Cell);
        let place = self
            .their_sheet
            .zip(on_cell.and_then(|it| Some(it.ranges.first()?.first)));
        place.is_some_and(|place| self.output.records.dispute_at(place).is_some())
    }

    fn hides_our_edit(&self, merged: &Object) -> bool {
        let (us, sheet) = (
            &self.output.sides.ours,
            self.handle.as_ref().and_then(|it| it.new),
        );
        let typed = us
            .edited
            .iter()
            .filter(|&&(own, at)| us.snapshot.sheets[own].cells.get(at).is_some());
        let mut places =
            typed.filter_map(|&place| self.output.from_ours.alignment().forward(place));
        places.any(|(own, at)| {
            Some(own) == sheet
                && merged
                    .ranges
                    .iter()
                    .any(|range| range.contains(at) && range.first != at)
        })
    }

    /// Whether `wide` is `narrow` with its references stretched over lines that only one side has.
    fn only_widens(&self, wide: &Object, narrow: &Object) -> bool {
        let home = self.handle.as_ref().and_then(|it| it.new);
        let widens = |(wide, narrow): (&Field, &Field)| match (&wide.value, &narrow.value) {
            (FieldValue::Formula(a), FieldValue::Formula(b)) if wide.key == narrow.key => {
                [(a, b), (b, a)].into_iter().any(|(ours, theirs)| {
                    widest(self.output, home, ours, theirs).as_ref() == Some(a)
                })
            }
            _ => wide == narrow,
        };
        (&wide.name, &wide.ranges, wide.fields.0.len())
            == (&narrow.name, &narrow.ranges, narrow.fields.0.len())
            && wide.fields.iter().zip(narrow.fields.iter()).all(widens)
    }

    /// Their order of rules holds only if we left those rules alone.
    pub fn merge_order(&self, change: &Change, order: &RuleOrder, ledger: &mut Ledger<'_>) {
        let (Some(sheet), kind) = (self.handle.clone(), order.rules[0].kind) else {
            return;
        };
        let carried = order
            .rules
            .iter()
            .filter_map(|it| Some((it.clone(), self.carried_theirs(it)?)));
        let (written, rules): (Vec<Object>, Vec<Object>) = carried.unzip();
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
        let original = RuleOrder {
            rules: written,
            ..order.clone()
        };
        let source = Change {
            operation: Operation::ReorderRules(Box::new(original)),
            ..change.clone()
        };
        let order = RuleOrder {
            sheet,
            ranges,
            fields: order.fields.clone(),
            rules,
        };
        ledger.push(Operation::ReorderRules(Box::new(order)), Some(&source));
    }
}
