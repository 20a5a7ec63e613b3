//! The short hash by which content is compared that is not modelled.

/// Enough of a SHA-256 to tell two contents apart, and short enough to read past.
pub fn fingerprint(bytes: &[u8]) -> String {
    let mut hash = xldiff_snapshot::sha256(bytes);
    hash.truncate(16);
    hash
}
