//! One file of the text form, rendered only as it is written.

use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;

/// One file of a snapshot. Large ones are rendered only as they are written.
pub struct File<'a> {
    /// From the snapshot's root, with `/`.
    pub path: String,
    /// False for what is recorded but never a change, such as results and who saved.
    pub is_compared: bool,
    pub(super) content: Content<'a>,
}

type RenderPiece<'a> = Box<dyn Fn(usize, &mut String) + Send + Sync + 'a>;

pub(super) enum Content<'a> {
    Whole(Cow<'a, [u8]>),
    /// So many pieces, which can be rendered side by side.
    Pieces(usize, RenderPiece<'a>),
}

impl<'a> File<'a> {
    pub(super) fn text(path: impl Into<String>, text: String) -> Self {
        Self::new(path, Content::Whole(text.into_bytes().into()))
    }

    pub(super) fn bytes(path: impl Into<String>, bytes: &'a [u8]) -> Self {
        Self::new(path, Content::Whole(bytes.into()))
    }

    pub(super) fn new(path: impl Into<String>, content: Content<'a>) -> Self {
        Self {
            path: path.into(),
            is_compared: true,
            content,
        }
    }

    pub(super) fn recorded_only(self) -> Self {
        Self {
            is_compared: false,
            ..self
        }
    }

    pub fn write_to(&self, out: &mut (impl Write + Send)) -> io::Result<()> {
        const BATCH: usize = 4;
        let (count, render) = match &self.content {
            Content::Whole(bytes) => return out.write_all(bytes),
            Content::Pieces(count, render) => (*count, render),
        };
        // One batch is written while the next is rendered.
        let mut ready: [String; BATCH] = Default::default();
        let mut next = ready.clone();
        for start in (0..count + BATCH).step_by(BATCH) {
            let write = || {
                ready
                    .iter()
                    .try_for_each(|text| out.write_all(text.as_bytes()))
            };
            let fill = |(index, text): (usize, &mut String)| {
                text.clear();
                if start + index < count {
                    render(start + index, text);
                }
            };
            rayon::join(write, || next.par_iter_mut().enumerate().for_each(fill)).0?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    }

    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        match &self.content {
            Content::Whole(bytes) => Cow::Borrowed(bytes),
            Content::Pieces(..) => self.pieces().collect::<String>().into_bytes().into(),
        }
    }

    /// The text a few whole lines at a time, so that a large file is never in memory.
    pub fn pieces(&self) -> Box<dyn Iterator<Item = String> + '_> {
        match &self.content {
            Content::Whole(bytes) => Box::new([String::from_utf8_lossy(bytes).into()].into_iter()),
            Content::Pieces(count, render) => Box::new((0..*count).map(|index| {
                let mut text = String::new();
                render(index, &mut text);
                text
            })),
        }
    }
}
