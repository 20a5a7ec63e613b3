//! The palette and the theme. A colour is given outright, by its place in the one, or by its role in the other.

use xldiff_package::xml::Element;
use xldiff_snapshot::{BaseColor, Color, Kind, Object, THEME_ROLES};

/// ECMA-376 part 1, 18.8.27. Places 64 and up are the system's colours.
const INDEXED: [u32; 64] = [
    0x000000, 0xFFFFFF, 0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00, 0xFF00FF, 0x00FFFF, 0x000000,
    0xFFFFFF, 0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00, 0xFF00FF, 0x00FFFF, 0x800000, 0x008000,
    0x000080, 0x808000, 0x800080, 0x008080, 0xC0C0C0, 0x808080, 0x9999FF, 0x993366, 0xFFFFCC,
    0xCCFFFF, 0x660066, 0xFF8080, 0x0066CC, 0xCCCCFF, 0x000080, 0xFF00FF, 0xFFFF00, 0x00FFFF,
    0x800080, 0x800000, 0x008080, 0x0000FF, 0x00CCFF, 0xCCFFFF, 0xCCFFCC, 0xFFFF99, 0x99CCFF,
    0xFF99CC, 0xCC99FF, 0xFFCC99, 0x3366FF, 0x33CCCC, 0x99CC00, 0xFFCC00, 0xFF9900, 0xFF6600,
    0x666699, 0x969696, 0x003366, 0x339966, 0x003300, 0x333300, 0x993300, 0x993366, 0x333399,
    0x333333,
];

/// What formats may take from the workbook as a whole.
pub(super) struct Palette {
    colors: [u32; 64],
    major_font: Option<String>,
    minor_font: Option<String>,
}

fn rgb(text: &str) -> Option<u32> {
    u32::from_str_radix(text.trim().trim_start_matches('#'), 16).ok()
}

impl Palette {
    pub fn read(styles: &Element, theme: Option<&Element>) -> Self {
        let mut colors = INDEXED;
        let own = styles
            .child("colors")
            .map_or(&[][..], |colors| colors.list("indexedColors"));
        for (color, own) in colors.iter_mut().zip(own) {
            *color = own.attr("rgb").and_then(rgb).unwrap_or(*color);
        }
        let font = |name| Some(typeface(theme?, name)?.to_owned()).filter(|it| !it.is_empty());
        Self {
            colors,
            major_font: font("majorFont"),
            minor_font: font("minorFont"),
        }
    }

    /// The name of a font that follows the theme. Each locale's Excel stores another with the font itself.
    pub fn theme_font(&self, scheme: &str) -> Option<&str> {
        match scheme {
            "major" => self.major_font.as_deref(),
            "minor" => self.minor_font.as_deref(),
            _ => None,
        }
    }

    pub fn color(&self, color: &Element) -> Option<Color> {
        let base = match (color.number::<usize>("theme"), color.attr("rgb")) {
            (Some(role), _) => (role < THEME_ROLES.len()).then_some(BaseColor::Theme(role))?,
            (None, Some(text)) => Color::rgb(rgb(text)?).base,
            (None, None) => Color::rgb(*self.colors.get(color.number::<usize>("indexed")?)?).base,
        };
        let tint = (color.number("tint").unwrap_or(0.0f64) * 100.0).round() as i32;
        Some(Color { base, tint })
    }
}

fn typeface<'a>(theme: &'a Element, font: &str) -> Option<&'a str> {
    theme
        .path(&["themeElements", "fontScheme", font, "latin"])?
        .attr("typeface")
}

pub(super) fn theme(theme: &Element) -> Vec<Object> {
    let mut colors = Object::named(Kind::Theme, "colors");
    for role in THEME_ROLES {
        let scheme = theme.path(&["themeElements", "clrScheme", role]);
        let color = scheme.and_then(|role| role.children.first());
        // `lastClr` is what the saver's Windows had for a system colour.
        let value = color.and_then(|color| match color.attr("val") {
            Some("window") => Some("FFFFFF"),
            Some("windowText") => Some("000000"),
            value => color.attr("lastClr").or(value),
        });
        if let Some(color) = value.and_then(rgb) {
            colors.fields.text(role, Color::rgb(color).to_string());
        }
    }
    let mut fonts = Object::named(Kind::Theme, "fonts");
    for (key, name) in [("headings", "majorFont"), ("body", "minorFont")] {
        if let Some(typeface) = typeface(theme, name) {
            fonts.fields.text(key, typeface);
        }
    }
    vec![colors, fonts]
}
