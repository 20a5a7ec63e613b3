//! Turns any element into fields or a fingerprint, leaving out what `defaults.txt` says is no change.
//!
//! An attribute that the list does not know is described, so new features are never silently dropped.

use std::collections::HashMap;
use std::sync::LazyLock;

use xldiff_package::fingerprint;
use xldiff_package::xml::{Element, decode_escapes};
use xldiff_snapshot::{Fields, Number};

/// For an element and an attribute, the default, or `None` if the attribute never matters.
type Rules = HashMap<(&'static str, &'static str), Option<&'static str>>;

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let mut rules = Rules::new();
    for line in include_str!("defaults.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
    {
        let mut words = line.split(' ');
        let element = words.next().unwrap_or_default();
        for word in words {
            let (name, default) = word
                .split_once('=')
                .map_or((word, None), |(n, d)| (n, Some(d)));
            rules.insert((element, name), default);
        }
    }
    rules
});

const CONTAINERS: [&str; 17] = [
    "ext", "extLst", "spPr", "layout", "dLbls", "floor", "sideWall", "backWall", "txPr", "bodyPr",
    "p", "pPr", "defRPr", "rPr", "avLst", "marker", "fillRect",
];

pub fn is_noise(element: &Element) -> bool {
    RULES.contains_key(&(element.name.as_str(), "*"))
}

/// An attribute as text, with its escapes undone.
pub fn text(element: &Element, name: &str) -> String {
    decode_escapes(element.attr(name).unwrap_or_default()).into_owned()
}

/// The attributes that say something, sorted, with keys in plain words.
pub fn settings(element: &Element) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    for (name, value) in &element.attributes {
        let rule = |element| RULES.get(&(element, name.as_str())).copied();
        let default = match rule(&element.name).or_else(|| rule("*")) {
            Some(None) => continue,
            Some(default) => default,
            None => None,
        };
        if is_password(name) {
            let is_hash = name.to_lowercase().ends_with("password") || name.ends_with("ashValue");
            if is_hash && !value.trim_matches('0').is_empty() {
                settings.push(("password".to_owned(), "set".to_owned()));
            }
            continue;
        }
        let value = match (default, value.as_str()) {
            (Some("yes" | "no"), "1") | (_, "true") => "yes".to_owned(),
            (Some("yes" | "no"), "0") | (_, "false") => "no".to_owned(),
            (Some(_), value) => number(value),
            (None, value) => decode_escapes(value).into_owned(),
        };
        if !value.is_empty() && Some(value.as_str()) != default {
            settings.push((words(name), value));
        }
    }
    settings.sort();
    settings.dedup();
    settings
}

/// The hash that protects a sheet or workbook, and what goes with it. We keep only that there is one.
fn is_password(attribute: &str) -> bool {
    let ends = ["ashValue", "altValue", "pinCount", "lgorithmName"];
    let hashes = [
        "password",
        "workbookPassword",
        "revisionsPassword",
        "reservationPassword",
    ];
    hashes.contains(&attribute) || ends.iter().any(|end| attribute.ends_with(end))
}

/// A number in the one spelling that the snapshot has for it. Other text stays as it is.
pub fn number(text: &str) -> String {
    let Some(number) = Number::parse(text.as_bytes()) else {
        return text.to_owned();
    };
    let mut spelled = String::new();
    number.write(&mut spelled);
    spelled
}

/// `showGridLines` as `show grid lines`.
pub fn words(name: &str) -> String {
    let mut words = String::new();
    let mut after_lower = false;
    for character in name.chars() {
        if character.is_uppercase() && after_lower {
            words.push(' ');
        }
        after_lower = character.is_lowercase();
        words.extend(character.to_lowercase());
    }
    words
}

/// Adds the element's own settings.
pub fn add_settings(element: Option<&Element>, fields: &mut Fields) {
    for (key, value) in element.map(settings).unwrap_or_default() {
        fields.text(key, value);
    }
}

/// The element's own settings in one line: `operator: equal, val: 5`.
pub fn summary(element: &Element) -> String {
    let settings = settings(element).into_iter();
    let settings: Vec<_> = settings
        .map(|(key, value)| format!("{key}: {value}"))
        .collect();
    settings.join(", ")
}

/// Adds one field for the element and for each below it that says something.
pub fn add_tree(element: &Element, fields: &mut Fields) {
    if is_noise(element) {
        return;
    }
    let parts = [summary(element), element.text.trim().to_owned()];
    let said: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    if !said.is_empty() {
        fields.text(words(&element.name), said.join(", "));
    }
    for child in &element.children {
        add_tree(child, fields);
    }
}

/// A fingerprint of the elements, without the parts named in `described`, which have fields of their own.
pub fn look<'a>(elements: impl IntoIterator<Item = &'a Element>, described: &[&str]) -> String {
    let mut canonical = String::new();
    for element in elements {
        write_canonical(element, described, &mut canonical);
    }
    fingerprint(canonical.as_bytes())
}

fn write_canonical(element: &Element, described: &[&str], out: &mut String) {
    if is_noise(element) || described.contains(&element.name.as_str()) {
        return;
    }
    let start = out.len();
    out.extend(["<", &element.name, " "]);
    let content = out.len();
    out.extend([&summary(element), element.text.trim()]);
    for child in &element.children {
        write_canonical(child, described, out);
    }
    // Each version of Excel spells out more of the switches that are off, and of the empty containers.
    let says_nothing = match &out[content..] {
        "" => {
            !element.attributes.is_empty() && element.attr("val").is_some()
                || CONTAINERS.contains(&element.name.as_str())
        }
        said => said == "val: 0" || said == "val: no",
    };
    if says_nothing {
        out.truncate(start);
    } else {
        out.push('>');
    }
}

/// The text of DrawingML's paragraphs, one to a line.
pub fn paragraphs(body: &Element) -> String {
    let line = |paragraph: &Element| -> String {
        let pieces = paragraph
            .descendants()
            .map(|piece| match piece.name.as_str() {
                "t" => piece.text.as_str(),
                "br" => "\n",
                _ => "",
            });
        pieces.collect()
    };
    let lines: Vec<String> = body.children("p").map(line).collect();
    lines.join("\n").trim_end().to_owned()
}

/// Adds a field unless its text is empty.
pub fn add_text(fields: &mut Fields, key: &str, text: impl AsRef<str>) {
    if !text.as_ref().is_empty() {
        fields.text(key, text);
    }
}
