//! What is sensitive in one version, as the reports ask about it.

use std::sync::Arc;

use xldiff_diff::Output;
use xldiff_formula::Range;
use xldiff_graph::Place;
use xldiff_layout::Captions;
use xldiff_snapshot::Snapshot;

use super::calculated::Spread;
use super::sets::Places;
use super::shown::Sieve;
use super::telltales::Telltales;

pub struct Secrets {
    pub(super) sieve: Sieve,
    resting: Places,
    /// The workbook without what is sensitive. Any report may be made from it.
    pub shown: Snapshot,
}

impl Secrets {
    pub(super) fn new(spread: Spread<'_>, telltales: Arc<Telltales>) -> Self {
        let snapshot = spread.snapshot();
        let sieve = Sieve::new(
            snapshot,
            spread.named,
            spread.named_cells,
            spread.hidden,
            telltales,
        );
        Self {
            shown: sieve.shown(snapshot),
            resting: spread.resting,
            sieve,
        }
    }

    pub fn hides_value(&self, place: Place) -> bool {
        self.sieve.hidden.contains(&place)
    }

    /// The formula of a cell that is only calculated from sensitive ones may be shown.
    pub fn hides_content(&self, place: Place) -> bool {
        self.sieve.whole.contains(&place)
    }

    /// Whether some of a range is hidden, or would be if it held anything.
    pub fn touch(&self, sheet: usize, range: Range) -> bool {
        self.sieve.touches(&self.shown, sheet, range)
    }

    /// Whether a cell is hidden, or is calculated from one that is. The stored value of a public
    /// cell may be shown, but how it answers to a change would give its inputs away.
    pub fn are_under(&self, place: Place) -> bool {
        self.resting.contains(&place)
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.sieve.telltales.are_in(text)
    }

    /// Gives the labels that the shown workbook has. They quote nothing that is hidden.
    pub fn captions(&self) -> Captions<'_> {
        Captions::new(&self.shown)
    }

    pub fn hide_in_warnings(&self, warnings: &mut [String]) {
        for warning in warnings.iter_mut().filter(|it| self.are_in(it)) {
            "a warning is hidden, since it quotes a sensitive value".clone_into(warning);
        }
    }

    pub(super) fn place_of(&self, output: &Output) -> Option<Place> {
        Some((self.shown.sheet_index(&output.sheet)?, output.cell))
    }

    /// Of a cell that was cleared, an output still has the old result.
    pub(super) fn hides_output(&self, output: &Output) -> bool {
        self.place_of(output).is_none_or(|place @ (sheet, at)| {
            self.hides_value(place) || self.shown.sheets[sheet].cells.get(at).is_none()
        })
    }

    pub(super) fn hide_output(&self, captions: &Captions<'_>, output: &mut Output) {
        let place = self.place_of(output);
        output.label = output
            .label
            .take()
            .and_then(|_| captions.label(place?.0, output.cell.into()));
        if self.hides_output(output) {
            output.hide_values();
        }
    }
}
