//! A colour, which is given outright or by its role in the workbook's theme.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Kind, Snapshot};

/// A cell numbers the roles in this order. Unlike the theme part, it has light before dark.
pub const THEME_ROLES: [&str; 12] = [
    "lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6",
    "hlink", "folHlink",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BaseColor {
    Rgb([u8; 3]),
    /// A place in [`THEME_ROLES`].
    Theme(usize),
}

/// Its text form is `#FFCC00`, `theme:accent1` or `theme:accent1+40%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Color {
    pub base: BaseColor,
    /// In percent, how far the colour is moved towards white or, if negative, towards black.
    pub tint: i32,
}

impl Color {
    /// The colour `0xRRGGBB`.
    pub const fn rgb(hex: u32) -> Self {
        let [_, red, green, blue] = hex.to_be_bytes();
        Self {
            base: BaseColor::Rgb([red, green, blue]),
            tint: 0,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.base {
            BaseColor::Rgb([red, green, blue]) => write!(f, "#{red:02X}{green:02X}{blue:02X}")?,
            BaseColor::Theme(role) => write!(f, "theme:{}", THEME_ROLES[role])?,
        }
        match self.tint {
            0 => Ok(()),
            tint => write!(f, "{tint:+}%"),
        }
    }
}

impl FromStr for Color {
    type Err = ();

    /// It takes only what [`Color`] prints, so that other words are never changed by being read.
    fn from_str(word: &str) -> Result<Self, ()> {
        let read = || {
            let (base, tint) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
            let base = match base.strip_prefix("theme:") {
                Some(role) => BaseColor::Theme(THEME_ROLES.iter().position(|it| *it == role)?),
                None => Self::rgb(u32::from_str_radix(base.strip_prefix('#')?, 16).ok()?).base,
            };
            let tint = tint.trim_end_matches('%').parse().unwrap_or(0);
            Some(Self { base, tint })
        };
        read().filter(|color| color.to_string() == word).ok_or(())
    }
}

/// The colour that a workbook gives to each role.
#[derive(Clone, Debug, Default)]
pub struct Theme([Option<Color>; THEME_ROLES.len()]);

impl Theme {
    pub fn of(snapshot: &Snapshot) -> Self {
        Self(THEME_ROLES.map(|role| {
            let mut themes = snapshot.objects_of(Kind::Theme);
            themes.find_map(|(_, theme)| theme.fields.get(role)?.parse().ok())
        }))
    }

    /// The red, green and blue that Excel draws. `None` for a role that the theme lacks.
    pub fn resolve(&self, color: Color) -> Option<[u8; 3]> {
        let base = match color.base {
            BaseColor::Theme(role) => self.0[role]?.base,
            base => base,
        };
        match base {
            BaseColor::Rgb(channels) => Some(tinted(channels, f64::from(color.tint) / 100.0)),
            BaseColor::Theme(_) => None,
        }
    }
}

/// A tint moves the lightness of HSL towards black or white, and keeps hue and saturation
/// (ECMA-376 part 1, 18.8.19). For each channel that is the same as mixing in black or white only
/// on one side of middle grey, so the channels are scaled around the lightness.
fn tinted(color: [u8; 3], tint: f64) -> [u8; 3] {
    let color = color.map(f64::from);
    let lowest = color.into_iter().fold(255.0, f64::min);
    let before = lowest.midpoint(color.into_iter().fold(0.0, f64::max));
    let after = before + tint * if tint < 0.0 { before } else { 255.0 - before };
    let room = |lightness: f64| lightness.min(255.0 - lightness);
    let scale = match room(before) > 0.0 {
        true => room(after) / room(before),
        false => 0.0,
    };
    color.map(|channel| (after + (channel - before) * scale).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tinted_role_is_the_colour_that_excel_draws() {
        let mut theme = Theme::default();
        theme.0[4] = Some(Color::rgb(0x4472C4));
        let drawn = |word: &str| theme.resolve(word.parse().unwrap());
        assert_eq!(drawn("theme:accent1+40%"), Some([0x8F, 0xAA, 0xDC]));
        assert_eq!(drawn("theme:accent1-50%"), Some([0x20, 0x38, 0x64]));
        assert_eq!(drawn("theme:accent2"), None);
    }
}
