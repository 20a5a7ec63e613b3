//! A formula held relative to its cell, so that a filled run is one formula.

use crate::{Area, CellRef, TokenKind, tokenize};

/// Two cells have equal `Formula`s when copying one gives the other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula {
    /// The formula without its `=` and with its areas cut out.
    text: Box<str>,
    slots: Box<[Slot]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Slot {
    /// `text[prefix..at]` is the area's prefix, and the area goes in at `at`.
    prefix: u32,
    at: u32,
    area: Area,
}

/// One area of a formula.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    /// The text between the reference before and this one's prefix.
    pub before: &'a str,
    /// Such as `'Q1 plan'!`; empty for the formula's own sheet.
    pub prefix: &'a str,
    /// As if the formula stood in A1: see [`Area::placed_at`].
    pub area: Area,
}

impl Formula {
    /// Reads a formula, without its `=`, as it stands in `host`.
    pub fn parse(formula: &str, host: CellRef) -> Self {
        let mut text = String::with_capacity(formula.len());
        let mut slots = Vec::new();
        let mut prefix = 0;
        for token in tokenize(formula) {
            match token.kind {
                TokenKind::Area(area) => slots.push(Slot {
                    prefix,
                    at: text.len() as u32,
                    area: area.relative_to(host),
                }),
                _ => text.push_str(token.text),
            }
            prefix = text.len() as u32;
            if token.kind == TokenKind::Prefix {
                prefix -= token.text.len() as u32;
            }
        }
        Self {
            text: text.into(),
            slots: slots.into(),
        }
    }

    /// Appends the formula, without its `=`, as it reads in `host`.
    #[inline]
    pub fn write(&self, host: CellRef, out: &mut String) {
        let mut done = 0;
        for slot in &self.slots {
            out.push_str(&self.text[done..slot.at as usize]);
            slot.area.placed_at(host).write(out);
            done = slot.at as usize;
        }
        out.push_str(&self.text[done..]);
    }

    /// The formula as Excel shows it in `host`, with its `=`.
    pub fn text(&self, host: CellRef) -> String {
        let mut text = String::from("=");
        self.write(host, &mut text);
        text
    }

    /// Gives the formula, without its `=`, with each area as `change` makes it. `change` is given the
    /// area's prefix, and the area as it reads in `host`.
    pub fn with_areas(&self, host: CellRef, mut change: impl FnMut(&str, Area) -> Area) -> String {
        let mut text = String::new();
        for reference in self.references() {
            text.extend([reference.before, reference.prefix]);
            change(reference.prefix, reference.area.placed_at(host)).write(&mut text);
        }
        text + self.tail()
    }

    pub fn references(&self) -> impl ExactSizeIterator<Item = Reference<'_>> {
        let mut done = 0;
        self.slots.iter().map(move |slot| {
            let (prefix, at) = (slot.prefix as usize, slot.at as usize);
            Reference {
                before: &self.text[std::mem::replace(&mut done, at)..prefix],
                prefix: &self.text[prefix..at],
                area: slot.area,
            }
        })
    }

    /// The text after the last reference.
    pub fn tail(&self) -> &str {
        &self.text[self.slots.last().map_or(0, |slot| slot.at as usize)..]
    }

    /// All the text but the areas: what two formulas share if they differ only in their cells.
    /// To learn what a formula means, ask its [`Formula::tree`].
    pub fn without_areas(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copied(formula: &str, from: &str, to: &str) -> String {
        Formula::parse(formula, from.parse().unwrap()).text(to.parse().unwrap())
    }

    #[test]
    fn copying_moves_only_what_has_no_dollar() {
        assert_eq!(
            copied("B1+'Q1 B2'!$C1+C$1&\"B1\"+SUM(D:$D,5:$5)", "A1", "B3"),
            "=C3+'Q1 B2'!$C3+D$1&\"B1\"+SUM(E:$D,7:$5)"
        );
    }

    #[test]
    fn copying_keeps_the_dots_of_a_trimmed_range() {
        assert_eq!(
            copied("SUM(B:.B,A1.:B2,1.:.2)", "A1", "B3"),
            "=SUM(C:.C,B3.:C4,3.:.4)"
        );
    }

    #[test]
    fn references_wrap_at_the_edge() {
        assert_eq!(copied("A1", "B2", "A1"), "=XFD1048576");
    }

    #[test]
    fn a_filled_run_is_one_formula() {
        let at = |text, host: &str| Formula::parse(text, host.parse().unwrap());
        assert_eq!(at("C2*$D$1", "E2"), at("C9*$D$1", "E9"));
        assert_ne!(at("C2*$D$1", "E2"), at("C8*$D$1", "E9"));
    }
}
