//! A colour of the theme is the same as the RGB colour that it stands for.

use std::collections::HashMap;

use xldiff_snapshot::{Kind, Snapshot};

/// Programs round a tint differently, and a snapshot keeps it in whole percent.
const CHANNEL_DRIFT: f64 = 4.0;

type Rgb = [f64; 3];

pub(super) enum Word<'a> {
    Color(Rgb),
    Other(&'a str),
}

/// The colour of each role, such as `accent1`.
pub(super) struct Theme(HashMap<String, Rgb>);

fn rgb(text: &str) -> Option<Rgb> {
    let [_, red, green, blue] = u32::from_str_radix(text.strip_prefix('#')?, 16)
        .ok()?
        .to_be_bytes();
    Some([red, green, blue].map(f64::from))
}

/// A tint moves the lightness of HSL towards black or white, and keeps hue and saturation
/// (ECMA-376 part 1, 18.8.19). For each channel that is the same as mixing in black or white only
/// on one side of middle grey, so the channels are scaled around the lightness.
fn tinted(color: Rgb, tint: f64) -> Rgb {
    let (lowest, highest) = (
        color.into_iter().fold(255.0, f64::min),
        color.into_iter().fold(0.0, f64::max),
    );
    let before = lowest.midpoint(highest);
    let after = if tint < 0.0 {
        before * (1.0 + tint)
    } else {
        before + (255.0 - before) * tint
    };
    let room = |lightness: f64| lightness.min(255.0 - lightness);
    let scale = if room(before) > 0.0 {
        room(after) / room(before)
    } else {
        0.0
    };
    color.map(|channel| after + (channel - before) * scale)
}

impl Theme {
    pub fn of(snapshot: &Snapshot) -> Self {
        let fields = snapshot
            .objects_of(Kind::Theme)
            .flat_map(|(_, theme)| theme.fields.iter());
        Self(
            fields
                .filter_map(|it| Some((it.key.clone(), rgb(it.value.as_str())?)))
                .collect(),
        )
    }

    /// Reads `#FFCC00`, `theme:accent1` or `theme:accent1+40%`.
    fn color(&self, word: &str) -> Option<Rgb> {
        let (base, tint) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
        let base = rgb(base).or_else(|| self.0.get(base.strip_prefix("theme:")?).copied())?;
        match tint.strip_suffix('%') {
            Some(percent) => Some(tinted(base, percent.parse::<f64>().ok()? / 100.0)),
            None => Some(base),
        }
    }

    /// The words of a look, such as `left thin theme:accent1, top thin`.
    pub fn words<'a>(&self, look: &'a str, without_black: bool) -> Vec<Word<'a>> {
        let words = look.split([' ', ',', ';']).filter(|word| !word.is_empty());
        let words = words.map(|word| self.color(word).map_or(Word::Other(word), Word::Color));
        words
            .filter(|word| !(without_black && matches!(word, Word::Color([0.0, 0.0, 0.0]))))
            .collect()
    }
}

pub(super) fn same_look(old: &[Word<'_>], new: &[Word<'_>]) -> bool {
    let same = |pair: (&Word<'_>, &Word<'_>)| match pair {
        (Word::Color(a), Word::Color(b)) => {
            a.iter().zip(b).all(|(a, b)| (a - b).abs() <= CHANNEL_DRIFT)
        }
        (Word::Other(a), Word::Other(b)) => a == b,
        _ => false,
    };
    old.len() == new.len() && old.iter().zip(new).all(same)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tinted_role_is_the_colour_that_excel_draws() {
        let theme = Theme(HashMap::from([(
            "accent1".to_owned(),
            rgb("#4472C4").unwrap(),
        )]));
        let same = |a, b| same_look(&theme.words(a, false), &theme.words(b, false));
        assert!(same("top thin theme:accent1+40%", "top thin #8FAADC"));
        assert!(same("theme:accent1-50%", "#203864"));
        assert!(!same("theme:accent1+40%", "#B4C7E7"));
    }
}
