//! Puts the real names back into a text that speaks of a masked workbook.

use std::collections::BTreeMap;

use xldiff_formula::Prefix;

use crate::words::{Role, is_placeholder};

/// The text with its originals, and the placeholders in it that the map does not have.
pub struct Reversed {
    pub text: String,
    pub unknown: Vec<String>,
}

/// `map` is the content of [`crate::MAP`]. Placeholders are found in any letter case.
pub fn reverse(text: &str, map: &str) -> Result<Reversed, serde_json::Error> {
    let originals: BTreeMap<String, String> = serde_json::from_str(map)?;
    let originals = BTreeMap::from_iter(originals.iter().map(|(key, it)| (key.to_lowercase(), it)));
    let mut reversed = Reversed {
        text: String::with_capacity(text.len()),
        unknown: Vec::new(),
    };
    // Each piece is a word, and the character that ends it.
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let (word, end) = piece.split_at(
            piece
                .trim_end_matches(|c: char| !c.is_ascii_alphanumeric())
                .len(),
        );
        let is_sheet = word
            .to_lowercase()
            .starts_with(&Role::Sheet.prefix().to_lowercase());
        match originals.get(&word.to_lowercase()) {
            // In a formula, a sheet's real name may need quotes that its placeholder did not.
            Some(original) if is_sheet && end == "!" => {
                reversed.text += &Prefix::sheet(original).to_string()
            }
            Some(original) => reversed.text.extend([original, end]),
            None => {
                if is_placeholder(word) && !reversed.unknown.iter().any(|it| it == word) {
                    reversed.unknown.push(word.to_owned());
                }
                reversed.text += piece;
            }
        }
    }
    Ok(reversed)
}
