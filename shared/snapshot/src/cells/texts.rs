//! Many strings in one allocation.

/// A string that a [`crate::CellsBuilder`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextId(pub(super) u32);

#[derive(Clone, Debug, Default)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    /// Adds a string, with its line ends as `\n`.
    #[inline]
    pub fn push(&mut self, text: &str) {
        if text.as_bytes().contains(&b'\r') {
            self.joined.push_str(&crate::typed::with_line_feeds(text));
        } else {
            self.joined.push_str(text);
        }
        self.ends.push(self.joined.len());
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start..self.ends[index]]
    }
}
