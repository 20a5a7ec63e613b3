//! A formula refers to cells that were deleted, by itself or through a name.
//!
//! `=B2*#REF!` is found even if `IFERROR` covers it up. A broken name that nothing uses is passed over.
//!
//! Point the reference at the cells that have taken their place.

use std::collections::BTreeSet;

use xldiff_formula::Expr;
use xldiff_snapshot::{Kind, Snapshot};

use crate::audit::Audit;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    let broken_names = broken_names(audit.graph.snapshot);
    for run in audit.runs() {
        let mut names = audit.graph.links(&run).names.iter();
        let message = match names.find(|name| broken_names.contains(name.as_str())) {
            _ if audit.tree(run).is_some_and(Expr::is_broken) => {
                "the formula refers to cells that were deleted (#REF!)".to_owned()
            }
            Some(name) => format!("the name {name} refers to cells that were deleted (#REF!)"),
            None => continue,
        };
        let cells = audit.within((run.sheet, run.range));
        faults.extend(
            cells.map(|cell| Fault::at(Rule::BrokenReference, (run.sheet, cell.at), &message)),
        );
    }
}

/// The names that are broken in every scope. A sheet's own copy is often broken and never used.
fn broken_names(snapshot: &Snapshot) -> BTreeSet<&str> {
    let (mut broken, mut sound) = (BTreeSet::new(), BTreeSet::new());
    for (_, name) in snapshot.objects_of(Kind::Name) {
        let tree = Expr::parse(name.as_name().refers_to);
        match tree.is_ok_and(|tree| tree.is_broken()) {
            true => broken.insert(name.name.as_str()),
            false => sound.insert(name.name.as_str()),
        };
    }
    &broken - &sound
}
