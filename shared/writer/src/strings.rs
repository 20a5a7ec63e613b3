//! Where new text goes. It stands in its cell, so that the shared strings need not be written again.
//! But a workbook that has no shared strings yet gets some, as it would in Excel.

use foldhash::HashMap;
use xldiff_package::xml::{Element, escaped_text, push_escaped};
use xldiff_snapshot::TextRun;

use crate::error::Result;
use crate::input::InputPackage;
use crate::styles::elements;

/// In bytes. A longer part has strings.
const LONGEST_EMPTY_TABLE: u64 = 4096;

/// The first shared strings of a workbook.
#[derive(Default)]
pub(crate) struct FirstStrings {
    indexes: HashMap<String, usize>,
    xml: String,
}

impl FirstStrings {
    /// `None` if the target has shared strings.
    pub fn if_needed(target: &InputPackage) -> Result<Option<Self>> {
        let part = target.parts.related(&target.main, "sharedStrings")?;
        let part = part.as_deref().unwrap_or("xl/sharedStrings.xml");
        let size = target.parts.package.size(part).unwrap_or(0);
        let has_no_string = || {
            target
                .parts
                .xml(part)
                .is_ok_and(|it| it.child("si").is_none())
        };
        let is_empty = size == 0 || (size <= LONGEST_EMPTY_TABLE && has_no_string());
        Ok(is_empty.then(Self::default))
    }

    pub(crate) fn index_of(&mut self, text: &str, fonts: &[TextRun]) -> usize {
        let (mut item, next) = (String::new(), self.indexes.len());
        push_text("si", "", text, fonts, &mut item);
        *self.indexes.entry(item).or_insert_with_key(|item| {
            self.xml += item;
            next
        })
    }

    /// The part with this root, unless there are no strings.
    pub fn into_document(self, root: Element) -> Option<String> {
        let document = root.with_text("\0").to_document();
        (!self.indexes.is_empty()).then(|| document.replace('\0', &self.xml))
    }
}

/// Appends an `<is>` or an `<si>` (ECMA-376 part 1, 18.4.8).
pub(crate) fn push_text(
    element: &str,
    prefix: &str,
    text: &str,
    fonts: &[TextRun],
    out: &mut String,
) {
    let plain = |text: &str, out: &mut String| {
        out.extend(["<", prefix, "t xml:space=\"preserve\">"]);
        push_escaped(&escaped_text(text), out);
        out.extend(["</", prefix, "t>"]);
    };
    out.extend(["<", prefix, element, ">"]);
    if fonts.is_empty() {
        plain(text, out);
    } else {
        let (mut characters, mut done) = (text.chars(), 0);
        let ends = fonts
            .iter()
            .flat_map(|run| [(run.start, None), (run.end, Some(&run.font))]);
        for (end, font) in ends.chain([(u32::MAX, None)]) {
            let piece: String = characters
                .by_ref()
                .take(end.saturating_sub(done) as usize)
                .collect();
            done = end;
            if !piece.is_empty() {
                out.extend(["<", prefix, "r>"]);
                out.extend(
                    font.map(|it| elements::font("rPr", it).to_xml(prefix.trim_end_matches(':'))),
                );
                plain(&piece, out);
                out.extend(["</", prefix, "r>"]);
            }
        }
    }
    out.extend(["</", prefix, element, ">"]);
}
