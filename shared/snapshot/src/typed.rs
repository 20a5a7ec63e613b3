//! Text without the differences that typing and saving bring.

/// Text without what people vary when they type it: letter case, spacing, and how accents are composed.
pub fn folded(text: &str) -> String {
    let composed: String = unicode_normalization::UnicodeNormalization::nfkc(text)
        .filter(|c| !matches!(c, '\u{feff}' | '\u{200b}'))
        .collect();
    composed
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}

pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
