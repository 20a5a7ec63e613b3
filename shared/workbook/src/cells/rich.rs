//! The runs of text that is in more than one font (ECMA-376 part 1, 18.4.4), from any encoding.

use std::collections::HashMap;
use std::sync::Arc;

use xldiff_package::ReadError;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Facet, Font, TextRun, TextRuns, Texts};

use crate::limits::STYLES;
use crate::styles::Styles;

/// Shared strings are read while the styles are, so a run's font is resolved only later.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunFont {
    /// One of [`RunFonts`].
    Spelled(usize),
    /// By its place among the fonts of the styles part, as in a binary workbook.
    Listed(usize),
}

/// The distinct `<rPr>`s of a part.
#[derive(Default)]
pub struct RunFonts {
    places: HashMap<Vec<u8>, usize>,
    elements: Vec<Element>,
    described: Vec<Arc<Font>>,
}

impl RunFonts {
    pub(super) fn add(&mut self, xml: &[u8]) -> Result<RunFont, ReadError> {
        if let Some(&place) = self.places.get(xml) {
            return Ok(RunFont::Spelled(place));
        }
        let place = self.places.len();
        STYLES.check(place as u64)?;
        self.elements.push(Element::parse(xml)?);
        self.places.insert(xml.to_vec(), place);
        Ok(RunFont::Spelled(place))
    }

    /// Neighbours that look alike become one run, since programs split text as they like.
    pub fn runs(&mut self, text: &Marks, styles: &Styles) -> TextRuns {
        let new = self.elements.drain(..);
        self.described
            .extend(new.map(|font| styles.font(&font).into()));
        let mut runs: Vec<TextRun> = Vec::new();
        for &(start, end, font) in &text.runs {
            let font = match font {
                RunFont::Spelled(place) => self.described.get(place),
                RunFont::Listed(place) => styles.listed_font(place),
            };
            match (font.filter(|font| !font.is_default()), runs.last_mut()) {
                (Some(font), Some(last)) if last.end == start && last.font == *font => {
                    last.end = end;
                }
                (Some(font), _) => runs.push(TextRun {
                    start,
                    end,
                    font: Arc::clone(font),
                }),
                (None, _) => {}
            }
        }
        runs.into()
    }
}

/// Which characters of one text have a font of their own, counted as the snapshot has them.
#[derive(Default)]
pub struct Marks {
    runs: Vec<(u32, u32, RunFont)>,
    length: u32,
    after_return: bool,
}

impl Marks {
    /// Takes the next piece of the text, already free of escapes. With no font it has its cell's.
    pub fn push(&mut self, piece: &str, font: Option<RunFont>) {
        let start = self.length;
        for character in piece.chars() {
            // CR LF becomes one character.
            self.length += u32::from(!(self.after_return && character == '\n'));
            self.after_return = character == '\r';
        }
        let font = font.filter(|_| start < self.length);
        self.runs
            .extend(font.map(|font| (start, self.length, font)));
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }
}

/// The shared strings as a part has them.
#[derive(Default)]
pub struct RawStrings {
    pub texts: Texts,
    pub(super) fonts: RunFonts,
    marked: Vec<(usize, Marks)>,
}

impl RawStrings {
    pub fn push(&mut self, text: &str, marks: Marks) {
        if !marks.is_empty() {
            self.marked.push((self.texts.len(), marks));
        }
        self.texts.push(text);
    }

    pub fn finish(mut self, styles: &Styles) -> SharedStrings {
        let marked = self.marked.into_iter();
        let runs = marked
            .map(|(index, marks)| (index, self.fonts.runs(&marks, styles)))
            .collect();
        SharedStrings {
            texts: Arc::new(self.texts),
            runs,
        }
    }
}

#[derive(Default)]
pub struct SharedStrings {
    pub(super) texts: Arc<Texts>,
    /// By the string's index.
    pub(super) runs: foldhash::HashMap<usize, TextRuns>,
}
