//! The styles part. A format is found by what it looks like, and added if the workbook lacks it.

pub(crate) mod elements;
mod named;

use foldhash::HashMap;
use xldiff_package::xml::{Element, escaped_text};
use xldiff_snapshot::{Background, Facet, Format};
use xldiff_workbook::Styles;

use crate::error::{Result, WriteError};

/// Lower ids are for the number formats that Excel has built in.
const FIRST_OWN_NUMBER_FORMAT: u32 = 164;
/// The built-in number formats that every locale has, and that Excel does not list in the file.
const BUILT_IN_NUMBER_FORMATS: [u32; 28] = [
    0, 1, 2, 3, 4, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 37, 38, 39, 40, 45, 46,
    47, 48, 49,
];
/// Excel does not open a workbook with more.
const MOST_CELL_FORMATS: usize = 65_490;

pub(crate) struct StyleSheet {
    pub root: Element,
    theme: Option<Element>,
    reader: Styles,
    /// Of each of `cellXfs`.
    looks: Vec<Format>,
    first_with_look: HashMap<Format, u32>,
    /// For `fonts`, `fills` and `borders`, the first item with each look.
    facets: HashMap<&'static str, HashMap<String, usize>>,
    own_numbers: HashMap<String, u32>,
}

impl StyleSheet {
    pub fn new(root: Element, theme: Option<Element>) -> Self {
        let reader = Styles::read(Some(&root.plain()), theme.as_ref());
        let look = |index| reader.formats[reader.cell_style(index).format.0 as usize].clone();
        let count = root.list("cellXfs").len().max(1) as u32;
        let looks: Vec<Format> = (0..count).map(look).collect();
        let places = looks.iter().cloned().enumerate().rev();
        let index_of = |list| {
            let items = root.list(list).iter().enumerate().rev();
            let items = items.map(|(index, item)| (reader.facet(&item.plain()), index));
            (list, items.collect())
        };
        let numbers = reader.number_formats.iter();
        Self {
            first_with_look: places.map(|(index, look)| (look, index as u32)).collect(),
            facets: ["fonts", "fills", "borders"]
                .map(index_of)
                .into_iter()
                .collect(),
            own_numbers: numbers.map(|(id, code)| (code.clone(), *id)).collect(),
            looks,
            reader,
            theme,
            root,
        }
    }

    pub fn has_look(&self, index: u32, look: &Format) -> bool {
        self.looks.get(index as usize) == Some(look)
    }

    /// The index of a cell format with this look.
    pub fn index_of(&mut self, look: &Format, source: Option<&StyleSheet>) -> Result<u32> {
        if let Some(&index) = self.first_with_look.get(look) {
            return Ok(index);
        }
        if self.looks.len() >= MOST_CELL_FORMATS {
            return Err(WriteError::Unsound(
                "the workbook would have more cell formats than Excel can open".into(),
            ));
        }
        if self.root.list("cellXfs").is_empty() {
            let plain = self.make_format(&Format::default(), None);
            self.root.append_to("cellXfs", plain);
        }
        let mut format = self.make_format(look, source);
        let style = source.and_then(|source| self.same_named_style(look, source));
        if !self.root.list("cellStyleXfs").is_empty() {
            format.set("xfId", style.unwrap_or(0));
        }
        let index = self.root.append_to("cellXfs", format) as u32;
        self.looks.push(look.clone());
        self.first_with_look.insert(look.clone(), index);
        Ok(index)
    }

    /// An `<xf>`. Each of its facets may come from another place.
    fn make_format(&mut self, look: &Format, source: Option<&StyleSheet>) -> Element {
        // Excel takes the first two fills to be these, whatever the file says.
        for reserved in ["", "gray125"].iter().skip(self.root.list("fills").len()) {
            self.add_facet(
                "fills",
                reserved,
                elements::fill(&Background::parse(reserved)),
            );
        }
        let font = self.facet("fonts", &look.font, source, |it| elements::font("font", it));
        let fill = self.facet("fills", &look.fill, source, elements::fill);
        let border = self.facet("borders", &look.border, source, elements::border);
        let mut format = Element::new("xf")
            .with_attr("numFmtId", self.number_format(&look.number))
            .with_attr("fontId", font)
            .with_attr("fillId", fill)
            .with_attr("borderId", border);
        for facet in [
            "NumberFormat",
            "Font",
            "Fill",
            "Border",
            "Alignment",
            "Protection",
        ] {
            format.set(&format!("apply{facet}"), 1);
        }
        format.children = vec![
            elements::alignment(&look.align),
            elements::protection(look.protection),
        ];
        format.children.retain(|child| !child.attributes.is_empty());
        if look.align.checkbox {
            // It points into the workbook's bag of features, which is ours if we have one, and else the source's.
            let formats = [Some(&*self), source]
                .into_iter()
                .flatten()
                .flat_map(|it| it.root.list("cellXfs"));
            let extension = formats
                .filter_map(|it| it.child("extLst"))
                .find(|it| it.find("xfComplement").is_some());
            format.children.extend(extension.cloned());
        }
        format
    }

    /// The source's own element is better than a new one, since a snapshot rounds a tint and does not
    /// say that a font follows the theme. But under our palette or theme it may look different.
    fn facet<T: Facet>(
        &mut self,
        list: &'static str,
        facet: &T,
        source: Option<&StyleSheet>,
        make: fn(&T) -> Element,
    ) -> usize {
        let look = &*facet.text();
        if let Some(&index) = self.facets[list].get(look) {
            return index;
        }
        let theirs = source.and_then(|it| it.root.list(list).get(*it.facets[list].get(look)?));
        let theirs = theirs.filter(|node| {
            node.is_strict() == self.root.is_strict() && self.reader.facet(&node.plain()) == look
        });
        self.add_facet(list, look, theirs.cloned().unwrap_or_else(|| make(facet)))
    }

    fn add_facet(&mut self, list: &'static str, look: &str, node: Element) -> usize {
        let index = self.root.append_to(list, node);
        self.facets
            .entry(list)
            .or_default()
            .insert(look.to_owned(), index);
        index
    }

    fn number_format(&mut self, code: &str) -> u32 {
        let mut built_in = BUILT_IN_NUMBER_FORMATS.into_iter();
        let known = built_in.find(|&id| self.reader.number_format(id) == code);
        if let Some(id) = known.or(self.own_numbers.get(code).copied()) {
            return id;
        }
        // Differential formats spell out their own number formats, with ids from the same series.
        let used = self
            .root
            .all("numFmt")
            .filter_map(|it| it.number::<u32>("numFmtId"));
        let id = used.fold(FIRST_OWN_NUMBER_FORMAT, |free, id| {
            free.max(id.saturating_add(1))
        });
        let format = Element::new("numFmt").with_attr("numFmtId", id);
        self.root.append_to(
            "numFmts",
            format.with_attr("formatCode", escaped_text(code)),
        );
        self.own_numbers.insert(code.to_owned(), id);
        id
    }

    /// Makes this the look of every cell that names no format.
    pub fn set_default(&mut self, look: &Format, source: Option<&StyleSheet>) -> Result<()> {
        // Excel measures columns in the first font.
        let font = self.facet("fonts", &look.font, source, |it| elements::font("font", it));
        let fonts = &mut self.root.ensure("fonts").children;
        fonts[0] = fonts[font].clone();
        self.read_again();
        let index = self.index_of(look, source)?;
        let formats = &mut self.root.ensure("cellXfs").children;
        formats[0] = formats[index as usize].clone();
        self.read_again();
        Ok(())
    }

    fn read_again(&mut self) {
        *self = Self::new(std::mem::take(&mut self.root), self.theme.take());
    }

    /// Copies what an element of the source, and those below it, point at in its styles: differential
    /// formats, the number formats of a pivot, and the font of phonetic guides.
    pub fn adopt(&mut self, node: &mut Element, source: &StyleSheet) {
        node.walk(&mut |node| {
            if let Some(id) = node
                .number("numFmtId")
                .filter(|&id| id >= FIRST_OWN_NUMBER_FORMAT && node.name != "numFmt")
            {
                node.set(
                    "numFmtId",
                    self.number_format(source.reader.number_format(id)),
                );
            }
            let font = node.number("fontId").filter(|_| node.name == "phoneticPr");
            if let Some(font) = font.map(|id| source.reader.listed_font(id)) {
                let font = font.map(|it| (**it).clone()).unwrap_or_default();
                node.set(
                    "fontId",
                    self.facet("fonts", &font, Some(source), |it| {
                        elements::font("font", it)
                    }),
                );
            }
            for (key, value) in &mut node.attributes {
                if (key == "dxfId" || key.ends_with("DxfId"))
                    && let Ok(index) = value.parse::<usize>()
                {
                    let empty = Element::new("dxf");
                    let theirs = source.root.list("dxfs").get(index).unwrap_or(&empty);
                    *value = self.differential(theirs.clone(), source).to_string();
                }
            }
        });
    }

    fn differential(&mut self, mut format: Element, source: &StyleSheet) -> usize {
        if let Some(number) = format.child_mut("numFmt") {
            number.set("numFmtId", self.number_format(&number.label("formatCode")));
        }
        format.walk(&mut |color| {
            let [theirs, ours] = [source, &*self].map(|sheet| match color.attr("indexed") {
                Some(_) => sheet.reader.color(&color.plain()),
                None => None,
            });
            if let Some(look) = theirs.filter(|&look| Some(look) != ours) {
                color.attributes = elements::color("color", look).attributes;
            }
        });
        let element = format.plain();
        let known =
            self.root.list("dxfs").iter().position(|it| {
                it.children.len() == element.children.len() && it.plain() == element
            });
        known.unwrap_or_else(|| self.root.append_to("dxfs", format))
    }
}
