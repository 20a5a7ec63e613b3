//! Carries over what their objects differ in although the diff lists no edit for it.
//!
//! A diff is lenient, since programs differ in how a rule spreads over new rows or a drawing follows its
//! cells. But the result must have what they really have. So each object is held against the base's,
//! and where only theirs has drifted from that, theirs is taken.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_diff::{Change, Operation, PartOf, RuleOrder};
use xldiff_snapshot::{Kind, Object};

use super::blending::same;
use super::scope::{Scope, overlap};
use crate::ledger::Ledger;

pub(super) const KINDS: [Kind; 9] = [
    Kind::Validation,
    Kind::ConditionalFormat,
    Kind::Hyperlink,
    Kind::Comment,
    Kind::MergedRange,
    Kind::Sparkline,
    Kind::Shape,
    Kind::Image,
    Kind::Chart,
];

/// Whether two objects of one kind may be versions of each other.
fn are_related(a: &Object, b: &Object) -> bool {
    match a.kind.is_known_by_place() {
        true => overlap(&a.ranges, &b.ranges),
        false => a.name == b.name,
    }
}

/// The objects of one side that have not been matched yet.
struct Pool<'a>(BTreeMap<&'a Object, usize>);

impl<'a> Pool<'a> {
    fn of(objects: impl Iterator<Item = &'a Object>) -> Self {
        let mut pool = Self(BTreeMap::new());
        objects.for_each(|it| *pool.0.entry(it).or_default() += 1);
        pool
    }

    fn take(&mut self, like: &Object) -> Option<&'a Object> {
        let is_alike =
            |it: &&&Object| like.kind.is_drawing() && it.name == like.name && same(it, like);
        let equal = self.0.get_key_value(like).map(|it| it.0);
        let found = *equal.or_else(|| {
            like.kind
                .is_drawing()
                .then(|| self.0.keys().find(is_alike))?
        })?;
        match self.0.remove(found)? {
            1 => {}
            count => _ = self.0.insert(found, count - 1),
        }
        Some(found)
    }

    fn rest(self) -> impl Iterator<Item = &'a Object> {
        self.0
            .into_iter()
            .flat_map(|(object, count)| std::iter::repeat_n(object, count))
    }
}

impl Scope<'_> {
    /// The steps from `first_step` on are those of this sheet's objects.
    pub fn carry_drift(
        &self,
        kind: Kind,
        base_sheet: usize,
        first_step: usize,
        ledger: &mut Ledger<'_>,
    ) {
        let sides = self.output.sides;
        let [our_objects, their_objects] =
            [self.ours, self.theirs()].map(|all| all.iter().filter(move |it| it.kind == kind));
        let (mut ours, mut theirs) = (Pool::of(our_objects), Pool::of(their_objects.clone()));
        // Our objects that are as in the base, while theirs are not.
        let mut outdated = Vec::new();
        for base in sides.base.sheets[base_sheet].objects_of(kind) {
            let [in_ours, in_theirs] =
                [&sides.ours, &sides.theirs].map(|it| it.from_base.carried(base, Some(base_sheet)));
            let kept_by_us = in_ours.and_then(|it| ours.take(&it));
            if in_theirs.is_some_and(|it| theirs.take(&it).is_none()) {
                outdated.extend(kept_by_us);
            }
        }
        let our_own = Vec::from_iter(ours.rest().filter_map(|it| self.carried(it)));
        let their_own = theirs
            .rest()
            .filter_map(|it| Some((it, self.carried_theirs(it)?)));
        let (disputed, mut missing): (Vec<_>, Vec<_>) =
            their_own.partition(|it| our_own.iter().any(|own| are_related(own, &it.1)));
        if kind.info().has_priority
            && our_own.is_empty()
            && their_objects.clone().next().is_some()
            && !(missing.is_empty() && outdated.is_empty())
        {
            return self.take_all_rules(their_objects, ledger);
        }

        let edits = ledger.steps[first_step..]
            .iter()
            .filter_map(|it| it.change.operation.object_edit());
        let replaced = BTreeSet::from_iter(edits.clone().filter_map(|it| it.old.as_ref()));
        let mut brought = Pool::of(edits.filter_map(|it| it.new.as_ref()));
        missing.retain(|it| brought.take(&it.1).is_none());
        let outdated = outdated.into_iter().filter(|it| !replaced.contains(it));
        let outdated = Vec::from_iter(outdated.filter_map(|it| Some((it, self.carried(it)?))));
        let mut steps = Vec::new();
        for (ours, now) in outdated {
            if let Some(equal) = missing.iter().position(|it| same(&it.1, &now)) {
                missing.remove(equal);
            } else if !disputed.iter().any(|it| are_related(&it.1, &now)) {
                steps.push((ours, now));
            }
        }
        for (ours, now) in steps {
            let successor = missing.iter().position(|it| are_related(&it.1, &now));
            self.take(
                Some(ours),
                successor.map(|index| missing.remove(index)),
                Some(PartOf::Save),
                ledger,
            );
        }
        for theirs in missing {
            self.take(None, Some(theirs), Some(PartOf::Save), ledger);
        }
    }

    /// Rules that overlap must also keep their order.
    fn take_all_rules<'o>(
        &self,
        theirs: impl Iterator<Item = &'o Object>,
        ledger: &mut Ledger<'_>,
    ) {
        let carried = theirs.filter_map(|it| Some((it.clone(), self.carried_theirs(it)?)));
        let (written, rules): (Vec<Object>, Vec<Object>) = carried.unzip();
        let order = |sheet, rules| {
            Operation::ReorderRules(Box::new(RuleOrder {
                sheet,
                ranges: Vec::new(),
                fields: Vec::new(),
                rules,
            }))
        };
        if let Some((own, their_own)) = self
            .handle
            .clone()
            .zip(self.their_handle())
            .filter(|_| !rules.is_empty())
        {
            let source = Change::new(order(their_own, written), Some(PartOf::Save));
            ledger.push(order(own, rules), Some(&source));
        }
    }
}
