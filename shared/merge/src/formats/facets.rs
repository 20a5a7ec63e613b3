//! One format out of three, facet by facet.

use xldiff_snapshot::Format;

fn facets(format: &Format) -> [&String; 6] {
    [
        &format.number,
        &format.font,
        &format.fill,
        &format.border,
        &format.align,
        &format.protection,
    ]
}

/// The facets of `format` that differ from `other`.
pub(super) fn told(format: &Format, other: &Format) -> String {
    let differing = facets(format)
        .into_iter()
        .zip(facets(other))
        .filter(|(a, b)| a != b);
    Vec::from_iter(differing.map(|(look, _)| if look.is_empty() { "none" } else { look }))
        .join("; ")
}

/// Each facet as the side has it that changed it, or as `winner` has it where both did.
pub(super) fn blend([base, ours, theirs]: [&Format; 3], winner: &Format) -> Format {
    let [base, ours, theirs, winner] = [base, ours, theirs, winner].map(facets);
    let [number, font, fill, border, align, protection] = std::array::from_fn(|index| match () {
        _ if theirs[index] == base[index] => ours[index].clone(),
        _ if ours[index] == base[index] => theirs[index].clone(),
        _ => winner[index].clone(),
    });
    Format {
        number,
        font,
        fill,
        border,
        align,
        protection,
    }
}
