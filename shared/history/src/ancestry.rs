//! Which versions descend from which. A version's index is always lower than its parents'.

use std::collections::BTreeSet;

/// The newest version that is an ancestor of both. Each counts as its own ancestor.
pub(crate) fn common_ancestor(
    one: usize,
    other: usize,
    parents: impl Fn(usize) -> Vec<usize>,
) -> Option<usize> {
    let mut from_one = BTreeSet::from([one]);
    let mut from_other = BTreeSet::from([other]);
    loop {
        let (&next_of_one, &next_of_other) = (from_one.first()?, from_other.first()?);
        if next_of_one == next_of_other {
            return Some(next_of_one);
        }
        // The newer of the two cannot be an ancestor of anything that the other side has yet to visit.
        let ahead = match next_of_one < next_of_other {
            true => &mut from_one,
            false => &mut from_other,
        };
        let version = ahead.pop_first()?;
        ahead.extend(parents(version));
    }
}

#[test]
fn the_common_ancestor_is_the_newest_one() {
    let graph = [
        vec![1, 2],
        vec![3],
        vec![4, 3],
        vec![5],
        vec![5],
        vec![],
        vec![],
    ];
    let common = |one, other| common_ancestor(one, other, |index| graph[index].clone());
    assert_eq!(common(1, 2), Some(3));
    assert_eq!(common(1, 4), Some(5));
    assert_eq!(common(0, 4), Some(4));
    assert_eq!(common(0, 6), None);
}
