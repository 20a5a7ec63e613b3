//! What every kind of drawing has: its place on the sheet, whether it shows, and what a click does.
//!
//! Its place is the cells under it. Where the file also gives its size or position on the page, that
//! is kept too: lines that come, go or grow change one of the two, and a person both.

use std::rc::Rc;

use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::Object;

use super::describe;
use super::secrets;
use crate::package::Relationships;
use crate::xml::Element;

pub fn cell_at(row: Option<i32>, column: Option<i32>) -> Option<Range> {
    CellRef::default().offset(row?, column?).map(Range::from)
}

#[derive(Clone, Default)]
pub struct Placing {
    cells: Option<Range>,
    /// Shared, since each member of a group starts with a copy.
    fields: Vec<(&'static str, Rc<str>)>,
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
        this.set("position", &position.unwrap_or_default());
        this.set(
            "size",
            &measure("ext", "ext", ["cx", "cy"]).unwrap_or_default(),
        );
        if anchor
            .child("clientData")
            .and_then(|it| it.flag("fPrintsWithSheet"))
            == Some(false)
        {
            this.set("printed", "no");
        }
        this
    }

    fn set(&mut self, key: &'static str, value: &str) {
        if !value.is_empty() {
            self.fields.retain(|field| field.0 != key);
            self.fields.push((key, value.into()));
        }
    }

    /// A thing has all that its anchor and its groups say, unless it says otherwise itself.
    pub fn of_member(&self, thing: &Element, links: &Relationships) -> Self {
        let mut this = self.clone();
        this.set("macro", macro_name(thing.attr("macro").unwrap_or_default()));
        let Some(properties) = thing.children.first().and_then(|it| it.child("cNvPr")) else {
            return this;
        };
        let click = properties.child("hlinkClick");
        if let Some(link) = click.and_then(|it| links.by_id(it.attr("r:id")?)) {
            this.set("link", &secrets::in_address(&link.target));
        }
        this.set("alt text", &describe::text(properties, "descr"));
        this.set("alt title", &describe::text(properties, "title"));
        if properties.flag("hidden") == Some(true) {
            this.set("hidden", "yes");
        }
        this
    }

    pub fn apply(&self, object: &mut Object) {
        object.ranges.extend(self.cells);
        for (key, value) in &self.fields {
            object.fields.text(key, value);
        }
    }
}

/// Without the `[0]!` that stands for this workbook.
pub fn macro_name(stored: &str) -> &str {
    stored.trim().trim_start_matches("[0]!")
}
