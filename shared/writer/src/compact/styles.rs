//! Drops from the styles part what nothing points at.

use std::collections::BTreeSet;

use xldiff_package::xml::Element;

/// Keeps the items of a list that are `used`. Gives each old index's new one.
pub(super) fn prune(root: &mut Element, list: &str, used: &BTreeSet<usize>) -> Vec<usize> {
    let Some(list) = root.child_mut(list) else {
        return Vec::new();
    };
    let mut indexes = Vec::new();
    for (old, item) in std::mem::take(&mut list.children).into_iter().enumerate() {
        indexes.push(list.children.len());
        list.children.extend(used.contains(&old).then_some(item));
    }
    list.recount();
    indexes
}

/// Prunes a list that formats point into with the attribute `key`. Its first two items stay, since
/// Excel gives those of some lists a meaning.
pub(super) fn prune_unreferenced(root: &mut Element, list: &str, key: &str) {
    let pointers = root.descendants().filter_map(|node| node.number(key));
    let used: BTreeSet<usize> = pointers.chain([0, 1]).collect();
    let indexes = prune(root, list, &used);
    root.walk(&mut |node| {
        if let Some(new) = node.number(key).and_then(|old: usize| indexes.get(old)) {
            node.set(key, new);
        }
    });
}

/// The named styles, other than Excel's own, on which none of the `used` cell formats is based.
pub(super) fn unused_named_styles(root: &Element, used: &BTreeSet<usize>) -> BTreeSet<String> {
    let formats = used
        .iter()
        .filter_map(|&index| root.list("cellXfs").get(index));
    let bases: BTreeSet<usize> = formats
        .filter_map(|it| it.number("xfId"))
        .chain([0])
        .collect();
    let is_needed = |style: &&Element| {
        style.attr("builtinId").is_some() || bases.contains(&style.number("xfId").unwrap_or(0))
    };
    let (needed, unused): (Vec<&Element>, Vec<&Element>) =
        root.list("cellStyles").iter().partition(is_needed);
    let names =
        |styles: Vec<&Element>| BTreeSet::from_iter(styles.iter().map(|it| it.label("name")));
    &names(unused) - &names(needed)
}
