//! What every kind of drawing has: its place on the sheet, whether it shows, and what a click does.
//!
//! Its place is the cells under it. Where the file also gives its size or position on the page, that
//! is kept too: lines that come, go or grow change one of the two, and a person both.

use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{Fields, Object};

use super::describe::{self, add_text};
use super::secrets;
use crate::package::Relationships;
use crate::xml::Element;

pub fn cell_at(row: Option<i32>, column: Option<i32>) -> Option<Range> {
    CellRef::default().offset(row?, column?).map(Range::from)
}

#[derive(Clone, Default)]
pub struct Placing {
    cells: Option<Range>,
    fields: Fields,
}

impl Placing {
    pub fn of(anchor: &Element) -> Self {
        const EMU_PER_CM: f64 = 360_000.0;
        let corner = |name| {
            let line = |axis| anchor.path(&[name, axis])?.text.trim().parse().ok();
            cell_at(line("row"), line("col"))
        };
        // A chart's frame has zeros for these.
        let frame = anchor.find("xfrm").filter(|frame| {
            let size = frame.child("ext");
            size.is_some_and(|size| size.attributes.iter().any(|(_, value)| value != "0"))
        });
        let measure = |own, framed, keys: [&str; 2]| {
            let pair = anchor.child(own).or_else(|| frame?.child(framed))?;
            let [x, y] = keys.map(|key| pair.number::<f64>(key).map(|emu| emu / EMU_PER_CM));
            Some(format!("{:.1} x {:.1} cm", x?, y?))
        };
        // A thing that does not move with cells is over different ones after each insertion.
        let is_fixed = anchor.name == "absoluteAnchor" || anchor.attr("editAs") == Some("absolute");
        let position = measure("pos", "off", ["x", "y"]).filter(|_| is_fixed);
        let cells =
            corner("from").map(|first| corner("to").map_or(first, |last| first.union(last)));
        let mut this = Self {
            cells: cells.filter(|_| position.is_none()),
            ..Self::default()
        };
        add_text(&mut this.fields, "position", position.unwrap_or_default());
        add_text(
            &mut this.fields,
            "size",
            measure("ext", "ext", ["cx", "cy"]).unwrap_or_default(),
        );
        if anchor
            .child("clientData")
            .and_then(|it| it.flag("fPrintsWithSheet"))
            == Some(false)
        {
            this.fields.text("printed", "no");
        }
        this
    }

    /// A thing has all that its anchor and its groups say, unless it says otherwise itself.
    pub fn of_member(&self, thing: &Element, links: &Relationships) -> Self {
        let mut this = self.clone();
        let mut set = |key: &str, value: &str| {
            if !value.is_empty() {
                this.fields.0.retain(|field| field.key != key);
                this.fields.text(key, value);
            }
        };
        set("macro", macro_name(thing.attr("macro").unwrap_or_default()));
        if let Some(properties) = thing.children.first().and_then(|it| it.child("cNvPr")) {
            let link = properties
                .child("hlinkClick")
                .and_then(|it| links.by_id(it.attr("r:id")?));
            set(
                "link",
                &link
                    .map(|it| secrets::in_address(&it.target))
                    .unwrap_or_default(),
            );
            set("alt text", &describe::text(properties, "descr"));
            set("alt title", &describe::text(properties, "title"));
            if properties.flag("hidden") == Some(true) {
                set("hidden", "yes");
            }
        }
        this
    }

    pub fn apply(&self, object: &mut Object) {
        object.ranges.extend(self.cells);
        object.fields.0.extend(self.fields.iter().cloned());
    }
}

/// Without the `[0]!` that stands for this workbook.
pub fn macro_name(stored: &str) -> &str {
    stored.trim().trim_start_matches("[0]!")
}
