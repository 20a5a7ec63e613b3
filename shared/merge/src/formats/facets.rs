//! One format out of three, facet by facet.

use xldiff_snapshot::Format;

/// The facets of `format` that differ from `other`.
pub(super) fn told(format: &Format, other: &Format) -> String {
    let number = (format.number != other.number).then(|| format.number.clone());
    let facets = format.facets().into_iter().zip(other.facets());
    let differing = facets
        .filter(|(a, b)| a != b)
        .map(|((_, words), _)| match words.is_empty() {
            true => "none".to_owned(),
            false => words.join(", "),
        });
    Vec::from_iter(number.into_iter().chain(differing)).join("; ")
}

/// `fill and font`
pub(super) fn differing_names(format: &Format, other: &Format) -> String {
    let number = (format.number != other.number).then_some("number format");
    let facets = format.facets().into_iter().zip(other.facets());
    let names = facets
        .filter(|(a, b)| a != b)
        .map(|((name, _), _)| match name {
            "align" => "alignment",
            name => name,
        });
    Vec::from_iter(number.into_iter().chain(names)).join(" and ")
}

fn pick<T: Clone + PartialEq>([base, ours, theirs, winner]: [&T; 4]) -> T {
    match () {
        _ if theirs == base => ours.clone(),
        _ if ours == base => theirs.clone(),
        _ => winner.clone(),
    }
}

/// Each facet as the side has it that changed it, or as `winner` has it where both did.
pub(super) fn blend([base, ours, theirs]: [&Format; 3], winner: &Format) -> Format {
    let all = [base, ours, theirs, winner];
    Format {
        number: pick(all.map(|it| &it.number)),
        font: pick(all.map(|it| &it.font)),
        fill: pick(all.map(|it| &it.fill)),
        border: pick(all.map(|it| &it.border)),
        align: pick(all.map(|it| &it.align)),
        protection: pick(all.map(|it| &it.protection)),
    }
}
