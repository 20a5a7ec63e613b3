//! The key outputs and their bridges, with which the report opens.

use serde::Serialize;
use xldiff_diff::{Diff, Doubt, Edit};

use crate::reconcile::{ORDER_NOTE, Row, bars, no_bridge, rows};
use crate::wording::output_name;

#[derive(Serialize)]
pub(super) struct KeyOutputs {
    outputs: Vec<KeyOutput>,
    order_note: &'static str,
    /// Why the new values are not simply those that the workbook stored, or not to be trusted.
    caveat: Option<&'static str>,
}

#[derive(Serialize)]
struct KeyOutput {
    name: String,
    old: Option<String>,
    new: Option<String>,
    change: Option<String>,
    bridge: Vec<(Row, Bar)>,
    /// Why `bridge` is empty.
    no_bridge: Option<String>,
}

/// Its class, then its left edge and its width in percent.
type Bar = (&'static str, f64, f64);

impl KeyOutputs {
    /// `edits` are in the order of the diff.
    pub fn new(diff: &Diff, edits: &[Edit<'_>]) -> Self {
        let outputs = diff.results.outputs.iter().map(|bridge| {
            let rows = rows(bridge, edits).unwrap_or_default();
            let bars = bars(&rows);
            KeyOutput {
                name: output_name(&bridge.output),
                old: bridge.output.old.clone(),
                new: bridge.output.new.clone(),
                change: bridge.total.as_ref().map(|total| total.shown.clone()),
                no_bridge: rows.is_empty().then(|| no_bridge(bridge)),
                bridge: rows.into_iter().zip(bars).collect(),
            }
        });
        Self {
            outputs: outputs.collect(),
            order_note: ORDER_NOTE,
            caveat: diff.results.doubt.map(|doubt| match doubt {
                Doubt::Missing => "calculated here",
                Doubt::Manual | Doubt::Unmoved => "as stored, which may be stale",
            }),
        }
    }
}
