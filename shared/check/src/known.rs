//! Tells the faults that an earlier version had too.

use std::collections::HashSet;

use xldiff_graph::Place;

use crate::{Fault, Rule};

pub(crate) type Known = HashSet<Identity>;

/// What makes a fault the same in two versions: its rule, and a corner of its cells or else its message.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Corner(Rule, Place),
    Message(Rule, String),
}

pub(crate) fn identities(
    fault: &Fault,
    place_now: impl Fn(Place) -> Option<Place>,
) -> Vec<Identity> {
    let Some((sheet, range)) = fault.cells else {
        return vec![Identity::Message(fault.rule, fault.message.clone())];
    };
    let corners = [range.first, range.last]
        .into_iter()
        .filter_map(|at| place_now((sheet, at)));
    corners
        .map(|place| Identity::Corner(fault.rule, place))
        .collect()
}

/// A rule that tests nothing is never excused.
pub(crate) fn is_unknown(fault: &Fault, known: &Known) -> bool {
    fault.rule == Rule::NothingMatched
        || !identities(fault, Some).iter().any(|it| known.contains(it))
}
