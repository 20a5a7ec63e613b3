//! What differs between two formats, in words.

use xldiff_snapshot::Format;

use crate::model::FieldChange;

const NUMBER_FORMAT: &str = "number format";

fn facets(format: &Format) -> impl Iterator<Item = (&'static str, &str)> {
    [(NUMBER_FORMAT, format.number.as_str())]
        .into_iter()
        .chain(format.facets())
}

/// Programs differ in which literal characters of a number format they escape.
fn unescaped(code: &str) -> String {
    let literals = " -/():$+.,".chars();
    literals.fold(code.replace("\"$\"", "$"), |code, literal| {
        code.replace(&format!("\\{literal}"), &literal.to_string())
    })
}

/// What was lost and what was gained. Of a font, a border or an alignment, that is only some of its words.
fn lost_and_gained<'a>(facet: &str, looks: [&'a str; 2]) -> [Vec<&'a str>; 2] {
    let [old, new] = looks.map(|look| match facet {
        NUMBER_FORMAT | "fill" => vec![look],
        _ => look.split(", ").collect(),
    });
    [(&old, &new), (&new, &old)].map(|(own, other)| {
        let is_own = |word: &&str| !word.is_empty() && !other.contains(word);
        own.iter().copied().filter(is_own).collect()
    })
}

/// A facet before and after, unless it is the same or only followed the change of what it `inherits`.
pub(super) fn facet_change(
    facet: &str,
    looks: [&str; 2],
    inherits: Option<[&str; 2]>,
) -> Option<[Option<String>; 2]> {
    let [old, new] = looks;
    if old == new || (facet == NUMBER_FORMAT && unescaped(old) == unescaped(new)) {
        return None;
    }
    let own = lost_and_gained(facet, looks);
    let inherited = inherits
        .map(|looks| lost_and_gained(facet, looks))
        .unwrap_or_default();
    let follows = (0..2).all(|side| own[side].iter().all(|word| inherited[side].contains(word)));
    (!follows).then(|| own.map(|words| (!words.is_empty()).then(|| words.join(", "))))
}

/// What followed a change of the `defaults` is left out: that is reported once, for the workbook.
pub(super) fn differences(
    old: &Format,
    new: &Format,
    defaults: Option<[&Format; 2]>,
) -> Vec<FieldChange> {
    let change = |(index, ((facet, old), (_, new))): (usize, ((&str, _), (_, _)))| {
        let inherits =
            defaults.map(|both| both.map(|it| facets(it).nth(index).unwrap_or_default().1));
        let [old, new] = facet_change(facet, [old, new], inherits)?;
        Some(FieldChange {
            field: facet.to_owned(),
            old,
            new,
        })
    };
    facets(old)
        .zip(facets(new))
        .enumerate()
        .filter_map(change)
        .collect()
}
