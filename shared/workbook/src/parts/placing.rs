//! What every kind of drawing has: its place on the sheet, whether it shows, and what a click does.
//!
//! Its place is the cells under it. Where the file also gives its size or position on the page, that
//! is kept too: lines that come, go or grow change one of the two, and a person both.

use xldiff_formula::{CellRef, Range};
use xldiff_package::Relationships;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Object};

use super::describe::{self, add_text};
use super::secrets;

pub fn cell_at(row: Option<i32>, column: Option<i32>) -> Option<Range> {
    CellRef::default().offset(row?, column?).map(Range::from)
}

#[derive(Default)]
pub struct Placing {
    pub cells: Option<Range>,
    fields: Fields,
}

/// The frame of a thing or a group. A chart's is all zeros unless it is in a group.
fn frame(thing: &Element) -> Option<&Element> {
    let own = thing.children.iter().find_map(|it| it.child("xfrm"));
    thing
        .child("xfrm")
        .or(own)
        .filter(|it| pair(it.child("ext"), ["cx", "cy"]) != Some([0.0; 2]))
}

fn pair(element: Option<&Element>, [x, y]: [&str; 2]) -> Option<[f64; 2]> {
    Some([element?.number(x)?, element?.number(y)?])
}

fn centimetres(emu: Option<[f64; 2]>) -> String {
    const EMU_PER_CM: f64 = 360_000.0;
    emu.map_or_else(String::new, |[x, y]| {
        format!("{:.1} x {:.1} cm", x / EMU_PER_CM, y / EMU_PER_CM)
    })
}

impl Placing {
    /// `holder` is the thing's anchor or its group.
    pub fn of(thing: &Element, holder: &Element, links: &Relationships) -> Self {
        let mut this = Self::default();
        if holder.name == "grpSp" {
            this.in_group(thing, holder);
        } else {
            this.anchored(thing, holder);
        }
        let fields = &mut this.fields;
        if let Some(frame) = frame(thing) {
            const PER_DEGREE: f64 = 60_000.0;
            let degrees = (frame.number::<f64>("rot").unwrap_or(0.0) / PER_DEGREE)
                .round()
                .rem_euclid(360.0);
            if degrees != 0.0 {
                fields.text("rotation", format!("{degrees}°"));
            }
            for (flip, key) in [
                ("flipH", "flipped sideways"),
                ("flipV", "flipped upside down"),
            ] {
                if frame.flag(flip) == Some(true) {
                    fields.text(key, "yes");
                }
            }
        }
        add_text(
            fields,
            "macro",
            macro_name(thing.attr("macro").unwrap_or_default()),
        );
        if let Some(properties) = thing.children.first().and_then(|it| it.child("cNvPr")) {
            let click = properties.child("hlinkClick");
            if let Some(link) = click.and_then(|it| links.by_id(it.attr("r:id")?)) {
                fields.text("link", secrets::in_address(&link.target));
            }
            add_text(fields, "alt text", describe::text(properties, "descr"));
            add_text(fields, "alt title", describe::text(properties, "title"));
            if properties.flag("hidden") == Some(true) {
                fields.text("hidden", "yes");
            }
        }
        this
    }

    fn anchored(&mut self, thing: &Element, anchor: &Element) {
        // An anchor's own elements come before the thing, however many there are of those.
        let own = |name: &str| anchor.children.iter().take(3).find(|it| it.name == name);
        let number = |corner, name| own(corner)?.child(name)?.text.trim().parse::<i32>().ok();
        let corner = |name| cell_at(number(name, "row"), number(name, "col"));
        self.cells =
            corner("from").map(|first| corner("to").map_or(first, |last| first.union(last)));
        let follows = match (anchor.name.as_str(), anchor.attr("editAs")) {
            ("absoluteAnchor", _) | (_, Some("absolute")) => "no",
            ("oneCellAnchor", _) | (_, Some("oneCell")) => "in place only",
            _ => "",
        };
        let measure = |name, framed, keys| {
            centimetres(pair(
                own(name).or_else(|| frame(thing)?.child(framed)),
                keys,
            ))
        };
        let fields = &mut self.fields;
        add_text(fields, "size", measure("ext", "ext", ["cx", "cy"]));
        for (key, corner) in [("offset", "from"), ("end offset", "to")] {
            let offset = number(corner, "colOff").zip(number(corner, "rowOff"));
            let offset = centimetres(offset.map(|(x, y)| [x.into(), y.into()]));
            if offset != centimetres(Some([0.0; 2])) {
                add_text(fields, key, offset);
            }
        }
        add_text(fields, "follows cells", follows);
        if follows == "no" {
            add_text(fields, "position", measure("pos", "off", ["x", "y"]));
        }
        if anchor
            .children
            .last()
            .and_then(|it| it.flag("fPrintsWithSheet"))
            == Some(false)
        {
            fields.text("printed", "no");
        }
    }

    /// In hundredths of the group, which stay as they are when the group is moved or resized.
    fn in_group(&mut self, thing: &Element, group: &Element) -> Option<()> {
        let (own, whole) = (
            frame(thing)?,
            group
                .children
                .iter()
                .take(2)
                .find_map(|it| it.child("xfrm"))?,
        );
        let ([x, y], [left, top]) = (
            pair(own.child("off"), ["x", "y"])?,
            pair(whole.child("chOff"), ["x", "y"])?,
        );
        let [width, height] = pair(whole.child("chExt"), ["cx", "cy"])?.map(|emu| emu.max(1.0));
        let size = pair(own.child("ext"), ["cx", "cy"])?;
        for (key, [x, y]) in [
            ("offset in group", [x - left, y - top]),
            ("size in group", size),
        ] {
            self.fields.text(
                key,
                format!("{:.0} x {:.0} %", 100.0 * x / width, 100.0 * y / height),
            );
        }
        Some(())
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
