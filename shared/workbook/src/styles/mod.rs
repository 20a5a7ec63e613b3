//! The styles and theme parts, resolved to what each format looks like.

mod colors;
mod facets;
mod number_formats;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use xldiff_package::xml::{Element, decode_escapes};
use xldiff_snapshot::{Color, DateStyle, Facet, Font, Format, FormatId, Kind, Object};

use colors::Palette;
use facets::bounded;

/// What a cell's `s` attribute stands for.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellStyle {
    pub format: FormatId,
    pub number_format_id: u32,
    pub date: Option<DateStyle>,
}

pub struct Styles {
    /// For [`xldiff_snapshot::Snapshot::formats`].
    pub formats: Vec<Format>,
    /// For [`xldiff_snapshot::Snapshot::number_formats`].
    pub number_formats: Vec<(u32, String)>,
    /// Named styles and the theme.
    pub objects: Vec<Object>,
    cell_styles: Vec<CellStyle>,
    fonts: Vec<Arc<Font>>,
    differentials: Vec<String>,
    palette: Palette,
}

impl Styles {
    pub fn read(styles: Option<&Element>, theme: Option<&Element>) -> Self {
        let empty = Element::default();
        let root = styles.unwrap_or(&empty);
        let codes: BTreeMap<u32, String> = (root.list("numFmts").iter())
            .filter_map(|code| Some((code.number("numFmtId")?, code.attr("formatCode")?)))
            .map(|(id, code)| (id, number_formats::tidy(&bounded(&decode_escapes(code)))))
            .collect();
        let mut this = Self {
            formats: Vec::new(),
            number_formats: codes.into_iter().collect(),
            objects: theme.map(colors::theme).unwrap_or_default(),
            cell_styles: Vec::new(),
            fonts: Vec::new(),
            differentials: Vec::new(),
            palette: Palette::read(root, theme),
        };
        this.differentials = root
            .list("dxfs")
            .iter()
            .map(|dxf| this.describe(dxf))
            .collect();

        let palette = &this.palette;
        let fonts = Vec::from_iter(
            root.list("fonts")
                .iter()
                .map(|it| facets::font(it, palette)),
        );
        let fills = Vec::from_iter(
            root.list("fills")
                .iter()
                .map(|it| facets::fill(it, palette)),
        );
        let borders = root.list("borders").iter();
        let borders = Vec::from_iter(borders.map(|it| facets::border(it, palette)));
        let format = |xf: &Element| {
            let id = |name| xf.number(name).unwrap_or(0usize);
            Format {
                number: this
                    .number_format(xf.number("numFmtId").unwrap_or(0))
                    .to_owned(),
                font: fonts.get(id("fontId")).cloned().unwrap_or_default(),
                fill: fills.get(id("fillId")).cloned().unwrap_or_default(),
                border: borders.get(id("borderId")).cloned().unwrap_or_default(),
                align: facets::placement(xf),
                protection: xf
                    .child("protection")
                    .map(facets::protection)
                    .unwrap_or_default(),
            }
        };

        let (mut formats, mut cell_styles, mut ids) = (Vec::new(), Vec::new(), HashMap::new());
        for xf in root.list("cellXfs") {
            let look = format(xf);
            let date = DateStyle::of(&look.number);
            let format = *ids.entry(look).or_insert_with_key(|look| {
                formats.push(look.clone());
                FormatId(formats.len() as u32 - 1)
            });
            let number_format_id = xf.number("numFmtId").unwrap_or(0);
            cell_styles.push(CellStyle {
                format,
                number_format_id,
                date,
            });
        }
        if formats.is_empty() {
            formats.push(Format::default());
        }
        let named = root.list("cellStyles").iter().filter_map(|style| {
            let xf = root
                .list("cellStyleXfs")
                .get(style.number("xfId").unwrap_or(0usize))?;
            Some(named_style(style, &format(xf)))
        });
        let tables = root
            .list("tableStyles")
            .iter()
            .map(|style| this.table_style(style));
        let named: Vec<Object> = named.chain(tables).collect();
        this.objects.extend(named);
        Self {
            formats,
            cell_styles,
            fonts: fonts.into_iter().map(Arc::from).collect(),
            ..this
        }
    }

    /// An index that the workbook does not have is the default style.
    #[inline]
    pub fn cell_style(&self, index: u32) -> CellStyle {
        self.cell_styles
            .get(index as usize)
            .copied()
            .unwrap_or_default()
    }

    /// The code of a number format, built in or the workbook's own.
    pub fn number_format(&self, id: u32) -> &str {
        match self.number_formats.binary_search_by_key(&id, |(id, _)| *id) {
            Ok(index) => &self.number_formats[index].1,
            Err(_) => number_formats::built_in(id),
        }
    }

    pub fn listed_font(&self, index: usize) -> Option<&Arc<Font>> {
        self.fonts.get(index)
    }

    /// What the font of a run of text looks like.
    pub fn font(&self, font: &Element) -> Font {
        facets::font(font, &self.palette)
    }

    /// The text form of a `<font>`, a `<fill>` or a `<border>`.
    pub fn facet(&self, facet: &Element) -> String {
        match facet.name.as_str() {
            "font" => self.font(facet).text(),
            "fill" => facets::fill(facet, &self.palette).text(),
            _ => facets::border(facet, &self.palette).text(),
        }
    }

    /// What a `dxfId` looks like: `font: bold, #9C0006; fill: #FFC7CE`.
    pub fn differential(&self, index: usize) -> Option<&str> {
        self.differentials.get(index).map(String::as_str)
    }

    /// What a `<dxf>` looks like, for the ones that stand outside the styles part.
    pub fn describe(&self, dxf: &Element) -> String {
        let facets = dxf.children.iter().filter_map(|facet| {
            let (name, look) = match facet.name.as_str() {
                "numFmt" => ("number", number_formats::tidy(facet.attr("formatCode")?)),
                "font" => ("font", self.facet(facet)),
                "fill" => (
                    "fill",
                    facets::differential_fill(facet, &self.palette).text(),
                ),
                "border" => ("border", self.facet(facet)),
                "alignment" => ("align", facets::alignment(facet).text()),
                "protection" => ("protection", facets::protection(facet).text()),
                _ => return None,
            };
            (!look.is_empty()).then(|| format!("{name}: {look}"))
        });
        bounded(&facets.collect::<Vec<_>>().join("; "))
    }

    /// `None` for the automatic colour.
    pub fn color(&self, color: &Element) -> Option<Color> {
        self.palette.color(color)
    }

    fn table_style(&self, style: &Element) -> Object {
        let name = format!("{} (table style)", style.attr("name").unwrap_or_default());
        let mut object = Object::named(Kind::CellStyle, name);
        for part in &style.children {
            let look = part.number("dxfId").and_then(|id| self.differential(id));
            object.fields.text(
                part.attr("type").unwrap_or_default(),
                look.unwrap_or_default(),
            );
        }
        object
    }
}

fn named_style(style: &Element, format: &Format) -> Object {
    let name = decode_escapes(style.attr("name").unwrap_or_default());
    let mut object = Object::named(Kind::CellStyle, name);
    if style.attr("builtinId").is_some() || object.name == "Normal" {
        object.fields.text("built in", "yes");
    }
    format.add_to_style(&mut object.fields);
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_that_look_alike_are_one_whatever_their_ids() {
        let xml = r#"<styleSheet>
            <numFmts><numFmt numFmtId="170" formatCode="0.00"/></numFmts>
            <fonts><font><name val="Arial"/></font>
                   <font><b/><i val="0"/><sz val="12.0"/><color indexed="10"/><name val="Arial"/></font></fonts>
            <fills><fill/><fill><patternFill patternType="solid"><fgColor theme="4" tint="0.39997"/></patternFill></fill></fills>
            <cellXfs><xf/><xf numFmtId="2" fontId="1" fillId="1"/><xf numFmtId="170" fontId="1" fillId="1">
                <alignment horizontal="general" vertical="bottom" wrapText="false"/><protection locked="1"/></xf></cellXfs>
        </styleSheet>"#;
        let styles = Styles::read(Some(&Element::parse(xml.as_bytes()).unwrap()), None);
        assert_eq!(styles.cell_style(1).format, styles.cell_style(2).format);
        assert_eq!(styles.formats[1].font.text(), "Arial, 12, bold, #FF0000");
        assert_eq!(styles.formats[1].fill.text(), "theme:accent1+40%");
    }
}
