//! The ranges that a formula reads. `Jan:Dec!B2` is held once, however many sheets it spans.

use xldiff_formula::Area;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub sheet: usize,
    /// As if its formula stood in A1.
    pub area: Area,
}

/// One area on each of some neighbouring sheets.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// Never empty.
    pub sheets: std::ops::Range<usize>,
    pub area: Area,
}

impl From<Link> for Span {
    fn from(Link { sheet, area }: Link) -> Self {
        let sheets = sheet..sheet + 1;
        Self { sheets, area }
    }
}

#[derive(Clone, Debug, Default)]
pub struct LinkList {
    pub spans: Vec<Span>,
}

impl LinkList {
    /// A link for each sheet of each span.
    pub fn iter(&self) -> impl Iterator<Item = Link> {
        self.spans.iter().flat_map(|span| {
            let area = span.area;
            span.sheets.clone().map(move |sheet| Link { sheet, area })
        })
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }
}
